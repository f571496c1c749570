package agent_test

import (
	"context"
	"fmt"
	"strings"

	"github.com/kidglove/kidglove/agent"
	"github.com/kidglove/kidglove/tool"
)

// parrot stands in for a real model, such as one from package openai.
// It passes the request to the first tool, and answers with the result.
type parrot struct{}

func (parrot) Reply(_ context.Context, request agent.Request, _ func(string)) (agent.Reply, error) {
	last := request.Messages[len(request.Messages)-1]
	if last.Role == agent.Tool {
		return agent.Reply{Message: agent.Message{Text: last.Text}}, nil
	}
	call := agent.Call{Name: request.Tools[0].Name, Arguments: fmt.Sprintf(`{"text": %q}`, last.Text)}
	return agent.Reply{Message: agent.Message{Calls: []agent.Call{call}}}, nil
}

func Example() {
	type Words struct {
		Text string `json:"text"`
	}
	shout := tool.New("shout", "Use to write in capitals.", tool.Reads, func(_ context.Context, in Words) (string, error) {
		return strings.ToUpper(in.Text), nil
	})
	a := agent.Agent{Model: parrot{}, Tools: tool.NewSet(shout), OnEvent: func(e agent.Event) {
		if e.Kind == agent.CallStarted {
			fmt.Println(e.Step, e.Call.Name, e.Call.Arguments)
		}
	}}
	outcome, err := a.Run(context.Background(), "hello")
	fmt.Println(outcome.Answer, outcome.Steps, err)
	// Output:
	// 1 shout {"text": "hello"}
	// HELLO 2 <nil>
}
