package files_test

import (
	"context"
	"fmt"
	"log"

	"github.com/kidglove/kidglove/backend/memory"
	"github.com/kidglove/kidglove/tool"
	"github.com/kidglove/kidglove/tool/files"
)

func ExampleTools() {
	ctx := context.Background()
	ws, err := memory.New(nil)
	if err != nil {
		log.Fatal(err)
	}
	defer ws.Close()
	tools := files.Tools(ws, nil)

	// The names and the arguments would come from a model.
	result, err := tools.Call(ctx, "write_file", []byte(`{"file_path": "plan.md", "content": "Ship on Friday."}`))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Changed)

	_, err = tools.Call(ctx, "read_file", []byte(`{"file_path": "../secret.txt"}`))
	fmt.Println(tool.ErrorCode(err))
	// Output:
	// [plan.md]
	// outside_workspace
}
