package toolkit_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"testing"

	"github.com/kidglove/kidglove"
	"github.com/kidglove/kidglove/agent"
	"github.com/kidglove/kidglove/agent/openai"
	"github.com/kidglove/kidglove/backend/memory"
	"github.com/kidglove/kidglove/tool"
	"github.com/kidglove/kidglove/tool/terminal"
	"github.com/kidglove/kidglove/toolkit"
)

// TestMain gives the examples a folder named workspace, and a state folder, that are thrown away.
func TestMain(m *testing.M) {
	scratch, err := os.MkdirTemp("", "toolkit-")
	check(err)
	defer os.RemoveAll(scratch)
	check(os.Chdir(scratch))
	check(os.Mkdir("workspace", 0o700))
	check(os.Setenv("KIDGLOVE_STATE_DIR", "state"))
	m.Run()
	check(os.Chdir(".."))
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func Example() {
	ctx := context.Background()
	kit, err := toolkit.Open(ctx, "workspace", nil)
	check(err)
	defer kit.Close()

	schemas := toolkit.OpenAI(kit.Tools) // send these to your model
	run, err := kit.StartRun(ctx)
	check(err)

	// Pass on each call that the model makes.
	result, err := kit.Tools.Call(ctx, "write_file", []byte(`{"file_path": "week.docx", "content": "# 周报"}`))
	check(err)

	undone, err := run.Undo(ctx) // takes the whole job back
	check(err)
	fmt.Println(schemas[0]["type"], result.Changed, undone.Files[0].Action)
	// Output: function [week.docx] deleted
}

func ExampleOptions() {
	kit, err := toolkit.Open(context.Background(), "workspace", &toolkit.Options{
		Workspace: kidglove.Options{Deny: []string{"secrets/"}},
		Tools:     []string{"read_file", "grep", "execute_command"},
		Terminal:  terminal.Options{Allow: []string{"go test"}},
	})
	check(err)
	defer kit.Close()

	_, err = kit.Tools.Call(context.Background(), "read_file", []byte(`{"file_path": "secrets/key"}`))
	fmt.Println(tool.ErrorCode(err)) // tool.ErrorText(err) is what to send to the model
	// Output: denied
}

func ExampleNew() {
	ctx := context.Background()
	options := toolkit.Options{Workspace: kidglove.Options{Author: toolkit.NewAuthor()}}
	ws, err := memory.New(&options.Workspace)
	check(err)
	defer ws.Close()

	kit, err := toolkit.New(ctx, ws, &options)
	check(err)
	defer kit.Close()

	result, err := kit.Tools.Call(ctx, "write_file", []byte(`{"file_path": "a.txt", "content": "hi"}`))
	check(err)
	fmt.Println(result.Changed)
	// Output: [a.txt]
}

func ExampleAnthropic() {
	kit, err := toolkit.Open(context.Background(), "workspace", &toolkit.Options{Tools: []string{"ls"}})
	check(err)
	defer kit.Close()

	body, err := json.Marshal(toolkit.Anthropic(kit.Tools))
	check(err)
	var sent []struct {
		Name   string
		Schema struct{ Type string } `json:"input_schema"`
	}
	check(json.Unmarshal(body, &sent))
	fmt.Println(sent)
	// Output: [{ls {object}}]
}

// This needs DEEPSEEK_API_KEY, so the tests only compile it.
func Example_agent() {
	ctx := context.Background()
	kit, err := toolkit.Open(ctx, "workspace", nil)
	check(err)
	defer kit.Close()

	type Numbers struct {
		A int `json:"a"`
		B int `json:"b"`
	}
	add := tool.New("add", "Use for exact sums.", tool.Reads, func(_ context.Context, in Numbers) (int, error) {
		return in.A + in.B, nil
	})

	model, err := openai.New(openai.Config{Provider: "deepseek"})
	check(err)
	a := agent.Agent{Model: model, Tools: kit.Tools.With(add)}
	outcome, err := a.Run(ctx, "Total the invoices in 发票/")
	check(err)
	fmt.Println(outcome.Answer)
}

func Example_approval() {
	ctx := context.Background()
	kit, err := toolkit.Open(ctx, "workspace", &toolkit.Options{
		Workspace: kidglove.Options{Sandbox: kidglove.SandboxOptions{Unconfined: true}},
		Terminal: terminal.Options{
			Deny: []string{"git push"},
			Approve: func(_ context.Context, request terminal.Request) (bool, error) {
				fmt.Println("asked about:", request.Command) // show request.Question() to your user
				return false, nil
			},
		},
	})
	check(err)
	defer kit.Close()

	_, err = kit.Tools.Call(ctx, "execute_command", []byte(`{"command": "mkdir build"}`))
	fmt.Println(tool.ErrorCode(err))
	// Output:
	// asked about: mkdir build
	// denied
}
