package compat

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/kidglove/kidglove/agent"
)

// recordGuided makes a conversation that has an overview, a guided job, and a result with several images.
func (r *rig) recordGuided(dir string) {
	r.run("call", "apply_changes", `{"changes": [{"op": "copy", "file_path": "dot.png", "destination": "dot2.png"}]}`)
	r.run("convert", "dot.png", "dot2.png", "scan.pdf")
	r.script(
		calling("", "read_file", `{"file_path": "scan.pdf", "image": true}`),
		saying("Both pages are black."),
		saying(`{"action": "move"}`),
	)
	r.run("run", "--model", "openai/scripted", "Look at the scan.")
	r.run("run", "--model", "openai/scripted", "--continue", "--guided", "Rename draft.md to final.md")
	r.keep(dir)
}

func TestStoredGuidedConversationGoesOn(t *testing.T) {
	eachPart(t, "guided", func(t *testing.T, r *rig, dir string) {
		requests := r.script(saying("Done."))
		r.run("run", "--continue", "--model", "openai/scripted", "--tools", "read_file", "Go on.")
		wantInOrder(t, string(<-requests),
			"Look at the scan.", "Both pages are black.", "Rename draft.md to final.md", "move_file", "Go on.")
		r.run("undo", "--run")
		if _, back := contents(t, r.workspace)["draft.md"]; !back {
			t.Errorf("BREAK: the guided job of %s was not undone", dir)
		}
	})
}

// A conversation is replaced whole at each save, so a field that is not read would be lost.
func TestStoredConversationsLoseNothingWhenSavedAgain(t *testing.T) {
	for _, part := range []string{".", "guided"} {
		files, err := filepath.Glob(filepath.Join("testdata", "stored", "*", part, "state", "conversations", "*.json"))
		if err != nil || len(files) == 0 {
			t.Fatalf("the part %s has no conversation: %v", part, err)
		}
		for _, file := range files {
			stored, err := os.ReadFile(file)
			must(t, err)
			saved, err := json.Marshal(decode[agent.Conversation](t, string(stored)))
			must(t, err)
			if !reflect.DeepEqual(decode[any](t, string(saved)), decode[any](t, string(stored))) {
				t.Errorf("BREAK: %s is saved again as %.2000s", file, saved)
			}
		}
	}
}
