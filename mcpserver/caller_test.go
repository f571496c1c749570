package mcpserver_test

import (
	"bytes"
	"context"
	"io"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/kidglove/kidglove/mcpserver"
	"github.com/kidglove/kidglove/tool"
)

func asking() tool.Set {
	return tool.NewSet(tool.New("ask", "Use to ask.", tool.Runs, func(ctx context.Context, in words) (string, error) {
		caller := tool.CallerOf(ctx)
		if caller.Progress != nil {
			caller.Progress(2*time.Second, "half\x1b way")
		}
		if caller.Ask == nil {
			return "nobody", nil
		}
		yes, err := caller.Ask(ctx, in.Text)
		return map[bool]string{true: "yes", false: "no"}[yes], err
	}))
}

func join(t *testing.T, protocol string, options *mcp.ClientOptions) *mcp.ClientSession {
	return joinAs(t, mcp.Implementation{Name: "test", Version: "1"}, protocol, options)
}

func joinAs(t *testing.T, client mcp.Implementation, protocol string, options *mcp.ClientOptions) *mcp.ClientSession {
	serverIn, clientOut := io.Pipe()
	clientIn, serverOut := io.Pipe()
	go func() { serverOut.CloseWithError(mcpserver.Serve(t.Context(), asking(), serverIn, serverOut, nil)) }()
	session, err := mcp.NewClient(&client, options).
		Connect(t.Context(), &mcp.IOTransport{Reader: clientIn, Writer: clientOut}, &mcp.ClientSessionOptions{ProtocolVersion: protocol})
	if err != nil || session.InitializeResult().ProtocolVersion != protocol {
		t.Fatal(protocol, err)
	}
	t.Cleanup(func() { session.Close() })
	return session
}

// outcome is a call's text, or "asks" with the state to echo.
func outcome(t *testing.T, session *mcp.ClientSession, params mcp.CallToolParams) (text, state string) {
	t.Helper()
	params.Name = "ask"
	result, err := session.CallTool(t.Context(), &params)
	if err != nil {
		t.Fatal(err)
	}
	if result.NeedsInput() {
		return "asks", result.RequestState
	}
	return result.Content[0].(*mcp.TextContent).Text, ""
}

// parrot answers with the action that the question names.
func parrot(_ context.Context, request *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
	return &mcp.ElicitResult{Action: request.Params.Message, Content: map[string]any{"approve": true}}, nil
}

func TestAskingAndProgress(t *testing.T) {
	for _, protocol := range []string{"2025-06-18", "2025-11-25", "2026-07-28"} {
		session := join(t, protocol, &mcp.ClientOptions{ElicitationHandler: parrot})
		for action, want := range map[string]string{"accept": "yes", "decline": "no", "cancel": "no"} {
			if got, _ := outcome(t, session, mcp.CallToolParams{Arguments: words{action}}); got != want {
				t.Errorf("%s, %s: got %q", protocol, action, got)
			}
		}
		progress := make(chan *mcp.ProgressNotificationParams, 1)
		session = join(t, protocol, &mcp.ClientOptions{
			ProgressNotificationHandler: func(_ context.Context, r *mcp.ProgressNotificationClientRequest) { progress <- r.Params },
		})
		if got, _ := outcome(t, session, mcp.CallToolParams{Meta: mcp.Meta{"progressToken": "t"}}); got != "nobody" {
			t.Errorf("%s, a client that cannot ask: got %q", protocol, got)
		}
		if p := <-progress; p.ProgressToken != "t" || p.Progress != 2 || p.Message != `half\x1b way` {
			t.Errorf("%s: progress %+v", protocol, p)
		}
	}
}

func TestOnlyTheFirstTypeScriptClientApprovesWithAnEmptyForm(t *testing.T) {
	fillNothing := func(_ context.Context, request *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
		return &mcp.ElicitResult{Action: request.Params.Message}, nil
	}
	for _, c := range []struct{ version, protocol, action, want string }{
		{"0.1.0", "2025-11-25", "accept", "^yes$"},
		{"0.1.0", "2025-11-25", "decline", "^no$"},
		{"0.2.0", "2025-11-25", "accept", "approve"},
		{"0.2.0", "2026-07-28", "accept", "approve"},
	} {
		client := mcp.Implementation{Name: "kidglove-typescript", Version: c.version}
		session := joinAs(t, client, c.protocol, &mcp.ClientOptions{ElicitationHandler: fillNothing})
		got, _ := outcome(t, session, mcp.CallToolParams{Arguments: words{c.action}})
		if !regexp.MustCompile(c.want).MatchString(got) {
			t.Errorf("%v: got %q", c, got)
		}
	}
}

func TestAnswerCountsOnceAndOnlyForItsQuestion(t *testing.T) {
	session := join(t, "2026-07-28", &mcp.ClientOptions{ElicitationHandler: parrot, MultiRoundTrip: &mcp.MultiRoundTripOptions{Disabled: true}})
	_, state := outcome(t, session, mcp.CallToolParams{Arguments: words{"one"}})
	yes := mcp.InputResponseMap{"approval": &mcp.ElicitResult{Action: "accept", Content: map[string]any{"approve": true}}}
	for i, step := range []struct{ question, state, want string }{
		{"one", "", "asks"}, {"one", "made up", "asks"}, {"two", state, "asks"}, {"one", state, "yes"}, {"one", state, "asks"},
	} {
		if got, _ := outcome(t, session, mcp.CallToolParams{Arguments: words{step.question}, RequestState: step.state, InputResponses: yes}); got != step.want {
			t.Errorf("step %d: got %q, want %q", i, got, step.want)
		}
	}
}

func TestEndOfInputEndsAQuestion(t *testing.T) {
	in := `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{"elicitation":{}},"clientInfo":{"name":"t","version":"1"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"ask","arguments":{"text":"well?"}}}
`
	var out bytes.Buffer
	if err := mcpserver.Serve(t.Context(), asking(), strings.NewReader(in), &out, nil); err != nil || !strings.Contains(out.String(), "left without an answer") {
		t.Errorf("%v: %s", err, &out)
	}
}
