package compat

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

const (
	module    = "github.com/kidglove/kidglove"
	moduleDir = "../../.."
)

var buildDir string

func TestMain(m *testing.M) {
	var err error
	if buildDir, err = os.MkdirTemp("", "kidglove-compat"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(buildDir)
	m.Run()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func output(cmd *exec.Cmd) (string, error) {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%s: %w\n%s", strings.Join(cmd.Args[1:], " "), err, &stderr)
	}
	return string(out), err
}

func goTool(args ...string) (string, error) {
	cmd := exec.Command("go", args...)
	cmd.Dir, cmd.Env = moduleDir, append(os.Environ(), "CGO_ENABLED=0")
	return output(cmd)
}

// packages lists the module's packages, but for programs. It also opens each one's
// folder: go test does not see what a child process reads, and would replay a cached pass.
var packages = sync.OnceValues(func() (paths []string, _ error) {
	out, err := goTool("list", "-f", `{{if .GoFiles}}{{.Name}} {{.ImportPath}}{{end}}`, "./...")
	for line := range strings.Lines(out) {
		name, path, _ := strings.Cut(strings.TrimSpace(line), " ")
		if _, err := os.ReadDir(moduleDir + strings.TrimPrefix(path, module)); err != nil {
			return nil, err
		}
		if name != "main" {
			paths = append(paths, path)
		}
	}
	return paths, err
})

// binary builds kidglove with one more file, since its help does not give the flags' types.
var binary = sync.OnceValues(func() (string, error) {
	if _, err := packages(); err != nil {
		return "", err
	}
	program, overlay := filepath.Join(buildDir, "kidglove.exe"), filepath.Join(buildDir, "overlay.json")
	const added = `{"Replace": {"cmd/kidglove/list_commands.go": "internal/dev/compat/testdata/list_commands.go"}}`
	if err := os.WriteFile(overlay, []byte(added), 0o600); err != nil {
		return "", err
	}
	_, err := goTool("build", "-buildvcs=false", "-ldflags=-s", "-overlay", overlay, "-o", program, "./cmd/kidglove")
	return program, err
})

// A rig runs the binary on a workspace and a state folder of its own, without the user's settings.
type rig struct {
	t                *testing.T
	workspace, state string
	env              []string
}

func newRig(t *testing.T) *rig {
	workspace, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	r := &rig{t: t, workspace: workspace, state: t.TempDir()}
	r.env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "KIDGLOVE_STATE_DIR=" + r.state, "KIDGLOVE_CONFIG=off"}
	return r
}

func (r *rig) program() string {
	r.t.Helper()
	if *recorder != "" {
		return *recorder
	}
	program, err := binary()
	must(r.t, err)
	return program
}

func (r *rig) command(args ...string) *exec.Cmd {
	r.t.Helper()
	cmd := exec.CommandContext(r.t.Context(), r.program(), args...)
	cmd.Dir, cmd.Env = r.workspace, r.env
	return cmd
}

func (r *rig) run(args ...string) string {
	r.t.Helper()
	out, err := output(r.command(args...))
	must(r.t, err)
	return out
}

// shell has execute_command run a line, on a machine with or without a sandbox.
func (r *rig) shell(line string) {
	r.t.Helper()
	r.run("--unconfined", "--yes", "call", "execute_command", "command="+line)
}

// script starts an endpoint that gives these replies, each a message in JSON, and yields the requests.
func (r *rig) script(replies ...string) <-chan []byte {
	left, requests := make(chan string, len(replies)), make(chan []byte, len(replies))
	for _, reply := range replies {
		left <- reply
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		select {
		case reply := <-left:
			body, _ := io.ReadAll(request.Body) // the test finds a short one wanting
			requests <- body
			w.Header().Set("Content-Type", "text/event-stream")
			fmt.Fprintf(w, "data: {\"choices\":[{\"delta\":%s,\"finish_reason\":\"stop\"}]}\n\ndata: [DONE]\n\n", reply)
		default:
			http.Error(w, "the script has ended", http.StatusBadRequest)
		}
	}))
	r.t.Cleanup(server.Close)
	r.env = append(r.env, "KIDGLOVE_BASE_URL="+server.URL)
	return requests
}

// calling is a reply that reasons, and then calls a tool once with each of the arguments.
func calling(reasoning, tool string, arguments ...string) string {
	var calls []string
	for i, a := range arguments {
		calls = append(calls, fmt.Sprintf(`{"index":%d,"id":"%s-%[1]d","function":{"name":%[2]q,"arguments":%q}}`, i, tool, a))
	}
	return fmt.Sprintf(`{"reasoning_content":%q,"tool_calls":[%s]}`, reasoning, strings.Join(calls, ","))
}

func saying(text string) string { return fmt.Sprintf(`{"content":%q}`, text) }

func decode[T any](t *testing.T, data string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(data), &value); err != nil {
		t.Fatalf("%v in %s", err, data)
	}
	return value
}
