package compat

import (
	"encoding/json"
	"fmt"
	"go/doc"
	"go/parser"
	"go/token"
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
			built, sources := t.TempDir(), "./internal/dev/compat/testdata/programs/"+release.Name()
			_, err := goTool("test", "-c", "-vet=off", "-buildvcs=false", "-ldflags=-s", "-o", built+"/",
				"-overlay", joinExamples(t, sources), sources, sources+"/weekly")
			if err != nil {
				t.Fatal("BREAK:", err)
			}
			programs, err := os.ReadDir(built)
			if err != nil || len(programs) != 2 {
				t.Fatal(programs, err)
			}
			for _, program := range programs {
				r := newRig(t)
				must(t, os.Mkdir(filepath.Join(r.workspace, "workspace"), 0o755)) // the examples of toolkit open it
				cmd := exec.CommandContext(t.Context(), filepath.Join(built, program.Name()), "-test.v")
				cmd.Dir, cmd.Env = r.workspace, r.env
				if printed, err := output(cmd); err != nil || !strings.Contains(printed, "--- PASS") {
					t.Errorf("BREAK: %s: %v\n%s", program.Name(), err, printed)
				}
			}
		})
	}
}

// joinExamples returns an overlay in which one package runs the examples of all the folders
// in sources. Linking a program for each would take ten times as long.
func joinExamples(t *testing.T, sources string) (overlay string) {
	files, err := filepath.Glob(filepath.Join(moduleDir, sources, "*", "example_test.go"))
	must(t, err)
	scratch := t.TempDir()
	joined := filepath.Join(scratch, "joined.go")
	replace := map[string]string{sources + "/joined_test.go": joined}
	var imports, examples strings.Builder
	for _, file := range files {
		name := filepath.Base(filepath.Dir(file))
		dir := sources + "/" + name
		replace[dir+"/example.go"] = dir + "/example_test.go" // so that it can be imported
		fmt.Fprintf(&imports, "import %s %q\n", name, module+strings.TrimPrefix(dir, "."))
		source, err := parser.ParseFile(token.NewFileSet(), file, nil, parser.ParseComments)
		must(t, err)
		for _, example := range doc.Examples(source) {
			var output string
			if example.Output != "" { // Without it, an example is only compiled.
				output = "// Output:\n// " + strings.ReplaceAll(example.Output, "\n", "\n// ")
			}
			fmt.Fprintf(&examples, "func Example_%s%s() {\n%[1]s.Example%[2]s()\n%s\n}\n", name, example.Name, output)
		}
	}
	must(t, os.WriteFile(joined, []byte("package joined\n"+imports.String()+examples.String()), 0o600))
	data, err := json.Marshal(map[string]any{"Replace": replace})
	must(t, err)
	overlay = filepath.Join(scratch, "overlay.json")
	must(t, os.WriteFile(overlay, data, 0o600))
	return overlay
}
