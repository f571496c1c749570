package tool_test

import (
	"context"
	"fmt"

	"github.com/kidglove/kidglove/tool"
)

func Example() {
	type Numbers struct {
		A int `json:"a" help:"The first number"`
		B int `json:"b,omitempty"`
	}
	type Sum struct {
		Sum int `json:"sum"`
	}
	add := tool.New("add", "Use for exact sums.", tool.Reads, func(_ context.Context, in Numbers) (Sum, error) {
		return Sum{in.A + in.B}, nil
	})
	fmt.Println(string(add.InputSchema()))

	tools := tool.NewSet(add)
	result, _ := tools.Call(context.Background(), "add", []byte(`{"a": "20", "b": 22}`))
	fmt.Println(result.Text)
	_, err := tools.Call(context.Background(), "add", []byte(`{"a": 1, "c": 2}`))
	fmt.Println(tool.ErrorText(err))
	// Output:
	// {"type":"object","properties":{"a":{"type":"integer","description":"The first number"},"b":{"type":"integer"}},"required":["a"]}
	// {"sum":42}
	// invalid_argument: unknown argument "c"; the valid ones are: a (required), b
}
