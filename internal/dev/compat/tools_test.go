package compat

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"testing"
)

const initialize = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"compat","version":"1"}}}`

type listedTool struct {
	Name, Description         string
	Annotations               map[string]any
	InputSchema, OutputSchema schema
}

type schema struct {
	Type, Description           string
	Enum, Required              []string
	Items, AdditionalProperties *schema
	Properties                  properties
}

// properties keep the order of the schema.
type properties []property

type property struct {
	name string
	schema
}

func (p *properties) UnmarshalJSON(data []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields() // a new keyword must not go unlisted
	_, err := decoder.Token()
	for err == nil && decoder.More() {
		name, _ := decoder.Token() // data is a valid object
		*p = append(*p, property{name: name.(string)})
		err = decoder.Decode(&(*p)[len(*p)-1].schema)
	}
	return err
}

// listTools returns what an MCP client is offered, by name.
func listTools(t *testing.T) []listedTool {
	cmd := newRig(t).command("mcp", "--structured", "--unconfined", "--yes")
	cmd.Stdin = strings.NewReader(initialize + `
{"jsonrpc":"2.0","method":"notifications/initialized"}
{"jsonrpc":"2.0","id":2,"method":"tools/list"}
`)
	out, err := output(cmd)
	must(t, err)
	var tools []listedTool
	for line := range strings.Lines(out) {
		tools = append(tools, decode[struct{ Result struct{ Tools []listedTool } }](t, line).Result.Tools...)
	}
	slices.SortFunc(tools, func(a, b listedTool) int { return strings.Compare(a.Name, b.Name) })
	return tools
}

func TestTools(t *testing.T) {
	var f features
	for _, tool := range listTools(t) {
		for name, value := range tool.Annotations {
			f.add("%s annotation %s %v", tool.Name, name, value)
		}
		f.addSchema(tool.Name+" input", tool.InputSchema, demands)
		f.addSchema(tool.Name+" output", tool.OutputSchema, " always has ")
	}
	f.check(t, "tools.txt")
}

func (f *features) addSchema(path string, s schema, requires string) {
	f.add("%s is %s", path, cmp.Or(s.Type, "anything"))
	for _, value := range s.Enum {
		f.add("%s may be %q", path, value)
	}
	for _, name := range s.Required {
		f.add("%s%s%s", path, requires, name)
	}
	for _, p := range s.Properties {
		f.addSchema(path+"."+p.name, p.schema, requires)
	}
	if s.Items != nil {
		f.addSchema(path+"[]", *s.Items, requires)
	}
	if s.AdditionalProperties != nil {
		f.addSchema(path+".*", *s.AdditionalProperties, requires)
	}
}

// The schemas do not show the other names and forms in which arguments are taken.
func TestOtherSpellingsOfArguments(t *testing.T) {
	r := newRig(t)
	for _, call := range []string{
		`write_file {"path": "a", "content": "1\n", "append": null}`,
		`read_file {"path": "a", "limit": "20"}`,
		`edit_file {"path": "a", "old_string": "1", "new_string": "2"}`,
		`edit_file {"path": "a", "oldText": "2", "newText": "3"}`,
		`apply_changes {"changes": [{"op": "edit", "path": "a", "old_string": "3", "new_string": "4"}]}`,
		`apply_changes {"changes": [{"op": "edit", "source": "a", "old_text": "4", "new_text": "5"}]}`,
		`apply_changes {"diff": "--- a/a\n+++ b/a\n@@ -1 +1 @@\n-5\n+6\n"}`,
		`ls {"file_path": "."}`,
		`glob {"file_path": ".", "pattern": "*"}`,
		`grep {"file_path": "a", "pattern": "6"}`,
		`retrieve {"file_path": "a", "query": "6"}`,
		`history {"file_path": "a"}`,
		`move_file {"path": "a", "destination": "b"}`,
		`move_file {"file_path": "b", "destination": "c"}`,
		`delete_file {"path": "c"}`,
		`execute_command {"cmd": "echo", "workdir": ".", "run_in_background": false}`,
	} {
		name, arguments, _ := strings.Cut(call, " ")
		if _, err := output(r.command("--unconfined", "--yes", "call", name, arguments)); err != nil {
			t.Errorf("BREAK: %v", err)
		}
	}
}
