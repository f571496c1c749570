// This program has an Eino agent write the weekly report, with kidglove's tools over MCP.
//
//	go run . FOLDER
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"

	"github.com/cloudwego/eino-ext/components/model/openai"
	acl "github.com/cloudwego/eino-ext/libs/acl/openai"
	"github.com/cloudwego/eino/compose"
	"github.com/cloudwego/eino/flow/agent/react"
	"github.com/cloudwego/eino/schema"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const job = "把这 3 份日报合并成一份周报,存到 reports/week.md,再导出一份 Word"

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("Usage: go run . FOLDER")
	}
	answer, err := run(context.Background(), os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(answer)
}

func run(ctx context.Context, folder string) (string, error) {
	key := os.Getenv("MODEL_KEY")
	if key == "" {
		return "", errors.New("set MODEL_KEY to your provider's API key")
	}
	model, err := openai.NewChatModel(ctx, &openai.ChatModelConfig{
		APIKey:  key,
		BaseURL: cmp.Or(os.Getenv("MODEL_URL"), "https://api.deepseek.com"),
		Model:   cmp.Or(os.Getenv("MODEL_NAME"), "deepseek-flash"),
	})
	if err != nil {
		return "", err
	}

	server := exec.Command(cmp.Or(os.Getenv("KIDGLOVE"), "kidglove"), "mcp", "-C", folder)
	server.Stderr = os.Stderr
	client := mcp.NewClient(&mcp.Implementation{Name: "weekly", Version: "1"}, nil)
	session, err := client.Connect(ctx, &mcp.CommandTransport{Command: server}, nil)
	if err != nil {
		return "", err
	}
	defer session.Close()
	tools, err := toolsOf(ctx, session)
	if err != nil {
		return "", err
	}

	agent, err := react.NewAgent(ctx, &react.AgentConfig{
		ToolCallingModel: model,
		// A model that writes a file and then reads it means that order.
		ToolsConfig: compose.ToolsNodeConfig{Tools: tools, ExecuteSequentially: true},
		MaxStep:     100, // a reply and its calls are a step each
	})
	if err != nil {
		return "", err
	}
	answer, err := agent.Generate(ctx, []*schema.Message{schema.UserMessage(job)},
		react.WithChatModelOptions(acl.WithRequestPayloadModifier(withReasoning)))
	if err != nil {
		return "", err
	}
	return answer.Content, nil
}
