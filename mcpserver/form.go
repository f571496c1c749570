package mcpserver

import (
	"encoding/json"
	"errors"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/kidglove/kidglove/tool"
)

// A form is the schema of what the user fills in to answer a question.
type form string

// The forms have a required field, because some clients accept a form without one and show nothing.
const (
	approveField  = `"approve":{"type":"boolean","title":"Allow this"}`
	rememberField = `"remember":{"type":"boolean","title":"Allow these needs for the rest of this run"}`

	approvalForm   form = `{"type":"object","required":["approve"],"properties":{` + approveField + `}}`
	permissionForm form = `{"type":"object","required":["approve"],"properties":{` + approveField + `,` + rememberField + `}}`

	// emptyForm is for the first release of kidglove's own TypeScript client, which fills in no field.
	// It accepts only when its program has said yes.
	emptyForm form = `{"type":"object","properties":{}}`
)

func fillsNoField(client *mcp.Implementation) bool {
	return client != nil && client.Name == "kidglove-typescript" && client.Version == "0.1.0"
}

func (f form) asking(question string) *mcp.ElicitParams {
	return &mcp.ElicitParams{Mode: "form", Message: question, RequestedSchema: json.RawMessage(f)}
}

// read returns what an answer to the form permits. The answer may be nil.
func (f form) read(answer *mcp.ElicitResult) (tool.Permission, error) {
	if answer == nil || answer.Action != "accept" {
		return tool.Refuse, nil
	}
	approve, filled := answer.Content["approve"]
	switch {
	case f == emptyForm:
		return tool.PermitOnce, nil
	case !filled: // A program that was written for a form without fields must learn why its yes does not count.
		return tool.Refuse, errors.New(`the client accepted the form without filling it in; a yes is {"approve": true}`)
	case approve != true:
		return tool.Refuse, nil
	case answer.Content["remember"] == true:
		return tool.PermitForRun, nil
	}
	return tool.PermitOnce, nil
}
