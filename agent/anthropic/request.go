package anthropic

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/kidglove/kidglove/agent"
	"github.com/kidglove/kidglove/agent/internal/endpoint"
)

type object = map[string]any

// defaultReplyTokens bounds a reply with its thinking.
// The protocol demands a bound, and every Claude since 4 allows this one.
const defaultReplyTokens = 32000

// body returns the request as the server takes it, without the thinking of messages before thinkingFrom.
// It has no thinking setting: no value suits every model, and the current ones think by default.
func body(model string, request agent.Request, thinkingFrom int) object {
	t := transcript{ids: map[string]string{}, used: map[string]bool{}}
	// Calls and results are refused in a request that defines no tools.
	hasCalls := slices.ContainsFunc(request.Messages, func(m agent.Message) bool { return len(m.Calls) > 0 })
	t.asProse = hasCalls && len(request.Tools) == 0
	shown := shownImages(request.Messages)
	for i, m := range request.Messages {
		switch m.Role {
		case agent.Assistant:
			t.add(agent.Assistant, t.reply(m, i >= thinkingFrom && !t.asProse))
		case agent.Tool:
			t.add(agent.User, t.result(m, shown[i]))
		default:
			t.add(agent.User, text(m.Text))
		}
	}
	t.finish()
	out := object{"model": model, "max_tokens": request.MaxTokens, "stream": true, "messages": t.turns}
	if len(request.Schema) > 0 {
		out["output_config"] = object{"format": object{"type": "json_schema", "schema": request.Schema}}
	}
	if system := text(request.System); system != nil {
		out["system"] = cached(system)
	}
	var tools []object
	for _, spec := range request.Tools {
		tools = append(tools, object{"name": spec.Name, "description": spec.Description, "input_schema": spec.Schema})
	}
	if tools != nil {
		out["tools"] = cached(tools)
	}
	return out
}

// cached asks for the request to be cached up to the end of blocks. Four such marks are allowed.
func cached(blocks []object) []object {
	blocks[len(blocks)-1]["cache_control"] = object{"type": "ephemeral"}
	return blocks
}

// text returns no block for blank text, which is refused.
func text(s string) []object {
	if strings.TrimSpace(s) == "" {
		return nil
	}
	return []object{{"type": "text", "text": s}}
}

// A transcript is a conversation as turns that alternate between user and assistant.
type transcript struct {
	turns   []turn
	asProse bool              // calls and results are told as text
	ids     map[string]string // a call's id as it was last sent
	used    map[string]bool   // the ids sent
}

type turn struct {
	Role    agent.Role `json:"role"`
	Content []object   `json:"content"`
}

// add extends the last turn if it has the same role, and otherwise starts a turn.
func (t *transcript) add(role agent.Role, blocks []object) {
	if len(blocks) == 0 {
		return
	}
	if last := len(t.turns) - 1; last >= 0 && t.turns[last].Role == role {
		t.turns[last].Content = append(t.turns[last].Content, blocks...)
		return
	}
	t.turns = append(t.turns, turn{Role: role, Content: blocks})
}

// finish puts results first in their turns, and marks the last two user turns for the cache:
// the older mark finds the previous step's entry however many blocks have come since.
func (t *transcript) finish() {
	marks := 0
	for _, turn := range slices.Backward(t.turns) {
		if turn.Role != agent.User {
			continue
		}
		var results, rest []object
		for _, b := range turn.Content {
			if b["type"] == "tool_result" {
				results = append(results, b)
			} else {
				rest = append(rest, b)
			}
		}
		copy(turn.Content, append(results, rest...))
		marks++
		if marks <= 2 {
			cached(turn.Content)
		}
	}
}

// reply returns the blocks of an assistant's message.
func (t *transcript) reply(m agent.Message, withThinking bool) (out []object) {
	calls := m.Calls
	end := 0 // just after the last block that is not thinking
	for _, b := range layout(m) {
		switch {
		case b.Type == "thinking" && withThinking:
			out = append(out, object{"type": b.Type, "thinking": b.Thinking, "signature": b.Signature})
		case b.Type == "redacted_thinking" && withThinking:
			out = append(out, object{"type": b.Type, "data": b.Data})
		case b.Type == "tool_use":
			out = append(out, t.call(calls[0])...)
			calls = calls[1:]
			end = len(out)
		case text(b.Text) != nil:
			out = append(out, text(b.Text)...)
			end = len(out)
		}
	}
	return out[:end] // a turn may not end in thinking, as one that was cut off does
}

var legalID = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[a-zA-Z0-9_-]+$`)
})

// call replaces an id that is illegal here, or that another service has used twice.
func (t *transcript) call(c agent.Call) []object {
	if t.asProse {
		return text(fmt.Sprintf("[Call %s: %s %s]", c.ID, c.Name, c.Arguments))
	}
	id := c.ID
	for n := len(t.used); !legalID().MatchString(id) || t.used[id]; n++ {
		id = endpoint.StandInID(fmt.Sprint(c.ID, " ", n))
	}
	t.ids[c.ID] = id
	t.used[id] = true
	return []object{{"type": "tool_use", "id": id, "name": c.Name, "input": json.RawMessage(c.Arguments)}}
}

func (t *transcript) result(m agent.Message, withImage bool) []object {
	if t.asProse {
		return text(fmt.Sprintf("[Result of %s]\n%s", m.CallID, endpoint.WithoutImage(m)))
	}
	out := object{"type": "tool_result", "tool_use_id": t.ids[m.CallID]}
	content := text(endpoint.WithoutImage(m))
	if m.Failed { // its content may only be text
		out["is_error"] = true
	} else if withImage {
		content = text(m.Text)
		for _, image := range m.Images() {
			source := object{"type": "base64", "media_type": image.MediaType, "data": image.Data}
			content = append(content, object{"type": "image", "source": source})
		}
	}
	if content != nil {
		out["content"] = content
	}
	return []object{out}
}
