package compat

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Each folder in testdata/programs has the examples of a release, as they were. They must compile, and print the same.
func TestProgramsOfEachReleaseRun(t *testing.T) {
	_, err := packages()
	must(t, err)
	releases, err := os.ReadDir("testdata/programs")
	must(t, err)
	for _, release := range releases {
		t.Run(release.Name(), func(t *testing.T) {
			built := t.TempDir()
			sources := "./internal/dev/compat/testdata/programs/" + release.Name() + "/..."
			_, err := goTool("test", "-c", "-vet=off", "-buildvcs=false", "-ldflags=-s", "-o", built+"/", sources)
			if err != nil {
				t.Fatal("BREAK:", err)
			}
			programs, err := os.ReadDir(built)
			must(t, err)
			passed := 0
			for _, program := range programs {
				r := newRig(t)
				cmd := exec.CommandContext(t.Context(), filepath.Join(built, program.Name()), "-test.v")
				cmd.Dir, cmd.Env = r.workspace, r.env
				printed, err := output(cmd)
				if err != nil {
					t.Errorf("BREAK: %s: %v\n%s", program.Name(), err, printed)
				}
				passed += strings.Count(printed, "--- PASS")
			}
			if passed == 0 {
				t.Error("no example ran")
			}
		})
	}
}
