package mcpserver

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/kidglove/kidglove/internal/display"
	"github.com/kidglove/kidglove/tool"
)

const (
	// From this protocol on a server sends no requests: it returns its question
	// as the call's result, and the client repeats the call with the answer.
	roundTripProtocol = "2026-07-28"
	answerKey         = "approval" // names our one question in a round trip
	maxOpenQuestions  = 256
	answerTime        = 30 * time.Minute // a client that has vanished must not hold a call for good
	progressColumns   = 200
)

// callers makes the [tool.Caller] of each request, and remembers the questions that await an answer.
type callers struct {
	listening context.Context // ends when no answer can come any more

	mu   sync.Mutex
	open []openQuestion // oldest first
}

// An openQuestion ties the state that a client echoes to what it was asked.
type openQuestion struct {
	state  string
	digest [sha256.Size]byte
}

// inputRequired ends a call that the client is to repeat with an answer.
type inputRequired struct{ result *mcp.CallToolResult }

func (inputRequired) Error() string { return "the user's answer is needed" }

// forRequest returns a caller that reports progress and asks the user, as far as the client supports each.
func (c *callers) forRequest(ctx context.Context, request *mcp.CallToolRequest) (caller tool.Caller) {
	if token := request.Params.GetProgressToken(); token != nil {
		caller.Progress = func(elapsed time.Duration, line string) {
			_ = request.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{
				ProgressToken: token, Progress: elapsed.Seconds(), Message: display.Line(line, progressColumns),
			})
		}
	}
	if showsForms(request.ClientCapabilities()) {
		ask := func(ctx context.Context, f form, question string) (tool.Permission, error) {
			if request.ProtocolVersion() >= roundTripProtocol {
				return c.roundTrip(request.Params, f, question)
			}
			return c.elicit(ctx, request.Session, f, question)
		}
		approval := emptyForm
		if !fillsNoField(request.ClientInfo()) {
			approval = approvalForm
			caller.Permit = func(ctx context.Context, question string) (tool.Permission, error) {
				return ask(ctx, permissionForm, question)
			}
		}
		caller.Ask = func(ctx context.Context, question string) (bool, error) {
			permission, err := ask(ctx, approval, question)
			return permission != tool.Refuse, err
		}
	}
	return caller
}

// showsForms reports whether a client can show its user a form. One that names
// no mode of elicitation can, since forms were the only mode in older protocols.
func showsForms(client *mcp.ClientCapabilities) bool {
	if client == nil || client.Elicitation == nil {
		return false
	}
	return client.Elicitation.Form != nil || client.Elicitation.URL == nil
}

// elicit asks the user through a request to the client, as protocols before roundTripProtocol do.
func (c *callers) elicit(
	ctx context.Context, session *mcp.ServerSession, f form, question string,
) (tool.Permission, error) {
	ctx, cancel := context.WithTimeout(ctx, answerTime)
	defer cancel()
	defer context.AfterFunc(c.listening, cancel)()
	answer, err := session.Elicit(ctx, f.asking(question))
	if err != nil && c.listening.Err() != nil {
		err = errors.New("the client left without an answer")
	}
	if err != nil {
		return tool.Refuse, err
	}
	return f.read(answer)
}

// roundTrip returns the answer that a repeated call carries, or else an inputRequired error with
// the question. An answer counts only once, and only for the very question that it was given to.
func (c *callers) roundTrip(call *mcp.CallToolParamsRaw, f form, question string) (tool.Permission, error) {
	asked := openQuestion{state: call.RequestState, digest: sha256.Sum256([]byte(call.Name + "\x00" + question))}
	c.mu.Lock()
	defer c.mu.Unlock()
	if i := slices.Index(c.open, asked); i >= 0 {
		c.open = slices.Delete(c.open, i, i+1)
		answer, _ := call.InputResponses[answerKey].(*mcp.ElicitResult)
		return f.read(answer)
	}
	asked.state = rand.Text()
	dropped := max(0, len(c.open)+1-maxOpenQuestions)
	c.open = append(c.open[dropped:], asked)
	return tool.Refuse, inputRequired{&mcp.CallToolResult{
		InputRequests: mcp.InputRequestMap{answerKey: f.asking(question)},
		RequestState:  asked.state,
	}}
}
