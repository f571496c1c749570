package mcpserver_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"

	"github.com/kidglove/kidglove/backend/memory"
	"github.com/kidglove/kidglove/mcpserver"
	"github.com/kidglove/kidglove/tool"
	"github.com/kidglove/kidglove/tool/files"
)

// A program that an MCP client starts.
func ExampleServe() {
	ctx := context.Background()
	ws, err := memory.New(nil)
	if err != nil {
		log.Fatal(err)
	}
	defer ws.Close()

	if err := mcpserver.Serve(ctx, files.Tools(ws, nil), os.Stdin, os.Stdout, nil); err != nil {
		log.Fatal(err)
	}
}

func ExampleDescribe() {
	greet := tool.New("greet", "Use to say hello.", tool.Reads, func(context.Context, struct{}) (string, error) {
		return "Hello.", nil
	})
	list, err := mcpserver.Describe(tool.NewSet(greet), nil)
	if err != nil {
		log.Fatal(err)
	}
	var tools []struct{ Name, Description string }
	if err := json.Unmarshal(list, &tools); err != nil {
		log.Fatal(err)
	}
	fmt.Println(tools)
	// Output: [{greet Use to say hello.}]
}
