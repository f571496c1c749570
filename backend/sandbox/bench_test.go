package sandbox

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/kidglove/kidglove"
	"github.com/kidglove/kidglove/backend/local"
)

// compare runs one operation on a folder and on its copy in a real sandbox.
func compare(b *testing.B, dir string, do func(*kidglove.Workspace) error) {
	s, o := inEngine(b, dir)
	here, err := local.Open(dir, &o.Options)
	must(b, err)
	defer here.Close()
	time.Sleep(3 * time.Second) // a search keeps no signature of a file that has just changed
	for i, ws := range []*kidglove.Workspace{here, s.Workspace} {
		b.Run([]string{"local", "sandbox"}[i], func(b *testing.B) {
			must(b, errors.Join(do(ws), do(ws)))
			time.Sleep(time.Second) // signatures are made after the second search, while no call runs
			for b.Loop() {
				must(b, do(ws))
			}
		})
	}
}

func BenchmarkEngineRead(b *testing.B) {
	dir := b.TempDir()
	tree{"a": strings.Repeat("x", 4096)}.write(b, dir)
	compare(b, dir, func(ws *kidglove.Workspace) error { return second(ws.ReadFile(b.Context(), "a")) })
}

func BenchmarkEngineGrep(b *testing.B) {
	root, err := exec.Command("go", "env", "GOROOT").Output()
	must(b, err)
	dir := b.TempDir()
	must(b, os.CopyFS(dir, os.DirFS(filepath.Join(strings.TrimSpace(string(root)), "src"))))
	compare(b, dir, func(ws *kidglove.Workspace) error {
		return second(ws.Grep(b.Context(), kidglove.GrepQuery{Pattern: `func \w+Timeout\(`}))
	})
}
