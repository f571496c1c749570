package anthropic

import (
	"bytes"
	"encoding/json"
	"image"
	"image/png"
	"strings"
	"testing"

	"github.com/kidglove/kidglove/agent"
	"github.com/kidglove/kidglove/tool"
)

const mark = `"cache_control":{"type":"ephemeral"},`

var tools = []agent.ToolSpec{{Name: "f", Description: "d", Schema: []byte("{}")}}

func user(text string) agent.Message { return agent.Message{Role: agent.User, Text: text} }

// advance adds a reply and its calls' results to request, and takes it through JSON as saving does.
func advance(t *testing.T, client *Client, request agent.Request) (next agent.Request) {
	reply, err := client.Reply(t.Context(), request, nil)
	if err != nil {
		t.Fatal(err)
	}
	request.Messages = append(request.Messages, reply.Message)
	for _, call := range reply.Message.Calls {
		request.Messages = append(request.Messages, agent.Message{Role: agent.Tool, CallID: call.ID, Text: "ok"})
	}
	saved, _ := json.Marshal(request)
	if err := json.Unmarshal(saved, &next); err != nil {
		t.Fatal(err)
	}
	return next
}

func TestSavedMessagesGoBackAsReceived(t *testing.T) {
	client, requests := scripted(t, answer{200, step(t)}, answer{200, stop("end_turn")})
	request := advance(t, client, agent.Request{System: "s", Tools: tools, Messages: []agent.Message{user("a"), user("b")}})
	request.Messages[3].Image = &tool.Image{MediaType: "image/png", Data: []byte{1}}
	request.Messages[4].Failed = true
	request.Messages = append(request.Messages, user("c"))
	advance(t, client, request)
	<-requests
	want := `{"max_tokens":32000,"messages":[{"role":"user","content":[{"text":"a","type":"text"},{` + mark + `"text":"b","type":"text"}]},` +
		`{"role":"assistant","content":[{"signature":"c2ln","thinking":"先读\n","type":"thinking"},{"data":"ZGF0YQ==","type":"redacted_thinking"},` +
		`{"text":"Let me look.","type":"text"},{"id":"toolu_1","input":{"x":"日"},"name":"f","type":"tool_use"},` +
		`{"signature":"dHdv","thinking":"","type":"thinking"},{"id":"toolu_2","input":{},"name":"g","type":"tool_use"}]},` +
		`{"role":"user","content":[{"content":[{"text":"ok","type":"text"},{"source":{"data":"AQ==","media_type":"image/png","type":"base64"},"type":"image"}],"tool_use_id":"toolu_1","type":"tool_result"},` +
		`{"content":[{"text":"ok","type":"text"}],"is_error":true,"tool_use_id":"toolu_2","type":"tool_result"},{` + mark + `"text":"c","type":"text"}]}],` +
		`"model":"m","stream":true,"system":[{` + mark + `"text":"s","type":"text"}],"tools":[{` + mark + `"description":"d","input_schema":{},"name":"f"}]}`
	if got := <-requests; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestRefusedThinkingStaysOut(t *testing.T) {
	refusal := failure("invalid_request_error", "messages.1.content.0: Invalid `signature` in `thinking` block. The block is bound to a different conversation.")
	client, requests := scripted(t, answer{200, step(t)}, answer{400, refusal}, answer{200, strings.ReplaceAll(step(t), "c2ln", "bmV3")}, answer{200, stop("end_turn")})
	request := agent.Request{System: "s", Tools: tools, Messages: []agent.Message{user("a")}}
	for range 3 {
		request = advance(t, client, request)
	}
	for i, want := range []struct{ old, fresh bool }{{false, false}, {true, false}, {false, false}, {false, true}} {
		if got := <-requests; strings.Contains(got, "c2ln") != want.old || strings.Contains(got, "bmV3") != want.fresh || strings.Count(got, "cache_control") > 4 {
			t.Errorf("request %d: %s", i, got)
		}
	}
}

func TestAnotherProvidersConversation(t *testing.T) {
	messages := []agent.Message{user("a")}
	for _, id := range []string{"functions.f:0", "call_0", "call_0", "functions.f:0"} {
		extra := map[string]json.RawMessage{"reasoning_content": []byte(`"foreign"`)}
		messages = append(messages,
			agent.Message{Role: agent.Assistant, Extra: extra, Calls: []agent.Call{{ID: id, Name: "f", Arguments: "{}", Extra: extra}}},
			agent.Message{Role: agent.Tool, CallID: id})
	}
	sent := body("m", agent.Request{Tools: tools, Messages: messages}, 0)
	turns, seen := sent["messages"].([]turn), map[string]bool{}
	for i := 1; i < len(turns); i += 2 {
		id := turns[i].Content[0]["id"].(string)
		if !legalID().MatchString(id) || seen[id] || turns[i+1].Content[0]["tool_use_id"] != id {
			t.Errorf("turn %d: %v", i, turns[i:i+2])
		}
		seen[id] = true
	}
	if got, _ := json.Marshal(sent); len(seen) != 4 || !seen["call_0"] || bytes.Contains(got, []byte("foreign")) {
		t.Errorf("got %s", got)
	}
}

func TestWhatWouldBeRefusedIsNotSent(t *testing.T) {
	var tall bytes.Buffer
	if err := png.Encode(&tall, image.NewGray(image.Rect(0, 0, 1, 8001))); err != nil {
		t.Fatal(err)
	}
	thought := map[string]json.RawMessage{extraKey: []byte(`{"version":1,"blocks":[{"type":"thinking","signature":"s"}]}`)}
	call := agent.Message{Role: agent.Assistant, Extra: thought, Calls: []agent.Call{{ID: "1", Name: "f", Arguments: "{}"}}}
	result := func(mediaType string, data []byte) agent.Message {
		return agent.Message{Role: agent.Tool, CallID: "1", Text: "t", Image: &tool.Image{MediaType: mediaType, Data: data}}
	}
	for _, c := range []struct {
		name       string
		tools      []agent.ToolSpec
		messages   []agent.Message
		has, lacks string
	}{
		{"blank text", tools, []agent.Message{{Role: agent.Assistant, Text: " \n"}, user("b")}, `"b"`, "assistant"},
		{"only thinking", tools, []agent.Message{{Role: agent.Assistant, Extra: thought}, user("b")}, `"b"`, "assistant"},
		{"text before a result", tools, []agent.Message{call, user("b"), result("", nil)}, `"tool_result"},{` + mark + `"text":"b"`, `"source"`},
		{"calls without tools", nil, []agent.Message{call, result("", nil)}, "[Call 1: f {}]", "tool"},
		{"thinking beside such calls", nil, []agent.Message{call, result("", nil)}, `[Result of 1]\nt`, "thinking"},
		{"another kind of image", tools, []agent.Message{call, result("image/bmp", nil)}, "cannot see", `"source"`},
		{"a heavy image", tools, []agent.Message{call, result("image/png", make([]byte, 4<<20))}, "cannot see", `"source"`},
		{"a tall image", tools, []agent.Message{call, result("image/png", tall.Bytes())}, "cannot see", `"source"`},
	} {
		got, _ := json.Marshal(body("m", agent.Request{Tools: c.tools, Messages: append([]agent.Message{user("a")}, c.messages...)}, 0))
		if !bytes.Contains(got, []byte(c.has)) || bytes.Contains(got, []byte(c.lacks)) {
			t.Errorf("%s: got %.600s", c.name, got)
		}
	}
}

func TestSchemaKeepsItsOrderWithoutRefusedBounds(t *testing.T) {
	client, requests := scripted(t, answer{200, stop("end_turn")})
	const schema = `{"anyOf":[{"type":"object","properties":{"z":{"const":"a"},"maxLength":{"type":"string","maxLength":9},` +
		`"a":{"type":"array","minItems":2,"maxItems":3,"items":{"type":"integer","minimum":1}}}}]}`
	const want = `"output_config":{"format":{"schema":{"anyOf":[{"type":"object","properties":{"z":{"const":"a"},"maxLength":{"type":"string"},` +
		`"a":{"type":"array","minItems":1,"items":{"type":"integer"}}},"additionalProperties":false}]},"type":"json_schema"}}`
	advance(t, client, agent.Request{Schema: []byte(schema)})
	if got := <-requests; !strings.Contains(got, want) {
		t.Errorf("got %s", got)
	}
	if _, err := client.Reply(t.Context(), agent.Request{Schema: []byte(`{"a":`)}, nil); err == nil {
		t.Error("a broken schema was accepted")
	}
}

func TestReplyLimit(t *testing.T) {
	for _, c := range []struct {
		chosen, room int
		want         string
	}{{0, 90_000, "32000"}, {0, 900, "900"}, {64_000, 0, "64000"}, {500, 900, "500"}} {
		client, requests := scripted(t, answer{200, stop("end_turn")})
		client.endpoint.ReplyTokens = c.chosen
		advance(t, client, agent.Request{MaxTokens: c.room})
		if got := <-requests; !strings.HasPrefix(got, `{"max_tokens":`+c.want+",") {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}
