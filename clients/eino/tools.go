package main

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"

	"github.com/cloudwego/eino/components/tool"
	"github.com/cloudwego/eino/schema"
	"github.com/eino-contrib/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// toolsOf returns an MCP server's tools as Eino's.
func toolsOf(ctx context.Context, session *mcp.ClientSession) ([]tool.BaseTool, error) {
	var tools []tool.BaseTool
	for t, err := range session.Tools(ctx, nil) {
		if err != nil {
			return nil, err
		}
		tools = append(tools, mcpTool{session, t})
	}
	return tools, nil
}

type mcpTool struct {
	session *mcp.ClientSession
	*mcp.Tool
}

func (t mcpTool) Info(context.Context) (*schema.ToolInfo, error) {
	data, err := json.Marshal(t.InputSchema)
	if err != nil {
		return nil, err
	}
	var params jsonschema.Schema
	if err := json.Unmarshal(data, &params); err != nil {
		return nil, err
	}
	return &schema.ToolInfo{Name: t.Name, Desc: t.Description, ParamsOneOf: schema.NewParamsOneOfByJSONSchema(&params)}, nil
}

// InvokableRun returns a failed call as text for the model to mend, since an error ends Eino's run.
func (t mcpTool) InvokableRun(ctx context.Context, arguments string, _ ...tool.Option) (string, error) {
	var args map[string]json.RawMessage
	if err := json.Unmarshal([]byte(cmp.Or(arguments, "{}")), &args); err != nil {
		return "The arguments must be a JSON object: " + err.Error(), nil
	}
	result, err := t.session.CallTool(ctx, &mcp.CallToolParams{Name: t.Name, Arguments: args})
	if err != nil {
		return "", err
	}
	var parts []string
	for _, content := range result.Content {
		if part, ok := content.(*mcp.TextContent); ok {
			parts = append(parts, part.Text)
		} else { // A model that is not told may describe a picture that it never saw.
			parts = append(parts, "[The image is not passed on, so you cannot see it.]")
		}
	}
	return strings.Join(parts, "\n"), nil
}
