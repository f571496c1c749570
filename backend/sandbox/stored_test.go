package sandbox

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/kidglove/kidglove"
	"github.com/kidglove/kidglove/backend/sandbox/internal/engine"
	"github.com/kidglove/kidglove/internal/statedir"
)

// Each release has left both sides of a Podman sandbox, with three changes that were not pulled.
func TestSandboxOfEachReleaseIsTakenUp(t *testing.T) {
	dirs, err := filepath.Glob("../../internal/dev/compat/testdata/stored/*/sandbox")
	if err != nil || len(dirs) == 0 {
		t.Fatal("no sandbox is stored", err)
	}
	for _, dir := range dirs {
		t.Run(filepath.Base(filepath.Dir(dir)), func(t *testing.T) {
			stored, first := readTree(t, dir), readTree(t, filepath.Join(dir, "..", "first"))
			r := newRig(t, first)
			r.restore(dir, stored["one.json"])
			aged := &agedEngine{rig: r, greeting: stored["greeting"]}
			findEngine = func(string) (engine.Engine, string, error) { return aged, "image", nil }
			r.options.Guest = bareProgram(t)
			s, err := Start(r.ctx, "", r.host, &r.options)
			must(t, err)
			defer s.Close()

			must(t, second(s.Undo(r.ctx, kidglove.UndoOptions{ID: 3})))
			must(t, second(s.Pull(r.ctx)))
			holds(t, r.host, tree{
				"gbk.txt": stored["last/gbk.txt"], "build.txt": "built\n", "draft.md": "A draft.\n", "dot.png": first["dot.png"],
			})
		})
	}
}

// restore puts a stored sandbox into the rig, with a record that names the rig's folder.
func (r *rig) restore(dir, stored string) {
	must(r, os.CopyFS(r.inside(), os.DirFS(filepath.Join(dir, "last"))))
	roots, err := statedir.Roots(r.inside())
	must(r, err)
	state, err := statedir.Open(filepath.Join(r.top, "one", "state"), roots[0])
	must(r, err)
	must(r, os.CopyFS(state.Path, os.DirFS(filepath.Join(dir, "state"))))

	host, err := json.Marshal(r.host)
	must(r, err)
	stored = regexp.MustCompile(`"Dir":"[^"]*"`).ReplaceAllLiteralString(stored, `"Dir":`+string(host))
	tree{"sandboxes/one.json": stored}.write(r, r.options.StateDir)
	var was record
	must(r, json.Unmarshal([]byte(stored), &was))
	r.boxes["one"] = engine.Box{Name: "one", Owner: was.Owner}
}
