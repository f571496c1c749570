//go:build unix

package terminal_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/kidglove/kidglove"
	"github.com/kidglove/kidglove/backend/local"
	"github.com/kidglove/kidglove/tool"
	"github.com/kidglove/kidglove/tool/terminal"
)

func Example() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	ws, err := local.Open(dir, &kidglove.Options{StateDir: filepath.Join(dir, ".state")})
	if err != nil {
		log.Fatal(err)
	}
	defer ws.Close()

	// Only echo runs, and it needs no approval.
	runner, err := terminal.New(ws, &terminal.Options{Allow: []string{"echo"}})
	if err != nil {
		log.Fatal(err)
	}
	tools := tool.NewSet(runner.Tools(ctx)...)

	result, err := tools.Call(ctx, "execute_command", []byte(`{"command": "echo hello > hello.txt"}`))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Changed)

	_, err = tools.Call(ctx, "execute_command", []byte(`{"command": "mkdir build"}`))
	fmt.Println(tool.ErrorCode(err))
	// Output:
	// [hello.txt]
	// denied
}
