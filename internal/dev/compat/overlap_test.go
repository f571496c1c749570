package compat

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"
)

// recordOverlaps makes the changes whose intents have the optional fields: a checked one, a partial undo,
// a command that another call overlaps, and a command beside a job.
func (r *rig) recordOverlaps(dir string) {
	r.env = append(r.env, "KIDGLOVE_UNCONFINED=true", "KIDGLOVE_YES=true")
	r.run("call", "apply_changes", `{"check": "true", "changes": [
		{"op": "write", "file_path": "a.txt", "content": "a"}, {"op": "write", "file_path": "b.txt", "content": "b"}]}`)
	r.run("undo", "--path", "a.txt")

	slow := r.command("call", "execute_command",
		"command=echo one>c.txt; until grep -q two c.txt; do sleep 0.1; done; echo three>>c.txt")
	must(r.t, slow.Start())
	for contents(r.t, r.workspace)["c.txt"] != "one\n" {
		time.Sleep(10 * time.Millisecond)
	}
	r.run("call", "edit_file", "file_path=c.txt", "old_str=one", "new_str=two")
	must(r.t, slow.Wait())

	r.script(
		calling("", "execute_command", `{"command": "exec 3>job.log; echo up; sleep 60", "background": true}`),
		calling("", "job", `{"id": 1, "wait": 1}`),
		calling("", "execute_command", `{"command": "echo d>d.txt; echo line>>job.log"}`),
		saying("Done."),
	)
	r.run("run", "--model", "openai/scripted", "Work beside a job.")
	r.keep(dir)

	seen, err := json.MarshalIndent(r.undoAll(), "", " ")
	must(r.t, err)
	must(r.t, os.WriteFile(filepath.Join(dir, "undoing.json"), append(seen, '\n'), 0o644))
}

// An undoing is a workspace's history, and its text files after each undo.
type undoing struct {
	History []string
	Files   []map[string]string
}

// undoAll undoes change after change, until that fails.
func (r *rig) undoAll() undoing {
	u := undoing{History: r.history()}
	for r.command("undo").Run() == nil {
		files := map[string]string{}
		for path, content := range contents(r.t, r.workspace) {
			if _, untouched := firstFiles(r.t)[path]; !untouched && !strings.HasSuffix(path, "/") {
				files[path] = content
			}
		}
		u.Files = append(u.Files, files)
	}
	return u
}

func TestStoredOverlapsAreUndoneAsTheirReleaseDid(t *testing.T) {
	eachPart(t, "overlapped", func(t *testing.T, r *rig, dir string) {
		want := decode[undoing](t, contents(t, dir)["undoing.json"])
		if got := r.undoAll(); !reflect.DeepEqual(got, want) {
			t.Errorf("BREAK: undoing gives\n%q\nwant\n%q", got, want)
		}
	})
}
