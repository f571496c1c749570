package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/kidglove/kidglove"
	"github.com/kidglove/kidglove/backend/local"
	"github.com/kidglove/kidglove/internal/backend"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"kidglove": main}) }

func TestScripts(t *testing.T) { testscript.Run(t, scripts(t, "testdata")) }

func scripts(t *testing.T, dir string) testscript.Params {
	t.Helper()
	return testscript.Params{
		Dir: dir,
		Setup: func(env *testscript.Env) error {
			env.Setenv("KIDGLOVE_STATE_DIR", filepath.Join(t.TempDir(), "state"))
			env.Setenv("KIDGLOVE_CONFIG", "off")
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			return nil
		},
		Condition: func(name string) (bool, error) {
			if name != "confined" {
				return false, fmt.Errorf("there is no condition %q", name)
			}
			ws, err := local.Open(t.TempDir(), &kidglove.Options{StateDir: t.TempDir()})
			if err != nil {
				return false, err
			}
			defer ws.Close()
			return ws.Terminal().Shell(t.Context()).Confinement == kidglove.Confined, nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "model": model, "only-kidglove": onlyKidglove},
	}
}

// exits STATUS ARGS... runs kidglove and checks its exit status.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	if err := ts.Exec("kidglove", args[1:]...); err == nil || err.Error() != "exit status "+args[0] {
		ts.Fatalf("got %v, want exit status %s", err, args[0])
	}
}

// model FILE sets up an endpoint that answers step N with line N of FILE, a
// message in JSON, and with status 400 when there is none.
func model(ts *testscript.TestScript, _ bool, args []string) {
	replies := strings.Split(strings.TrimSpace(ts.ReadFile(args[0])), "\n")
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request struct{ Messages []struct{ Role string } }
		err, step := json.NewDecoder(r.Body).Decode(&request), 0
		for _, m := range request.Messages {
			if m.Role == "assistant" {
				step++
			}
		}
		if err != nil || step >= len(replies) {
			http.Error(w, "the script has ended", http.StatusBadRequest)
			return
		}
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprintf(w, "data: {\"choices\":[{\"delta\":%s,\"finish_reason\":\"stop\"}]}\n\ndata: [DONE]\n\n", replies[step])
	}))
	ts.Defer(server.Close)
	ts.Setenv("KIDGLOVE_MODEL", "openai/scripted")
	ts.Setenv("KIDGLOVE_BASE_URL", server.URL)
}

// Every request to a model carries the tool list, so its size is a running cost.
func TestToolListIsSmallAndSaysWhenToUseEach(t *testing.T) {
	cmd := exec.CommandContext(t.Context(), "kidglove", "-C", t.TempDir(), "tools", "--format", "mcp")
	cmd.Env = append(os.Environ(), "KIDGLOVE_CONFIG=off", "KIDGLOVE_STATE_DIR="+t.TempDir())
	printed, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	var list bytes.Buffer
	if err := json.Compact(&list, printed); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"read_file", "retrieve", "execute_command"} {
		if !strings.Contains(list.String(), `"name":"`+name+`"`) {
			t.Errorf("%s is not in the list", name)
		}
	}
	var offered []struct{ Name, Description string }
	if err := json.Unmarshal(printed, &offered); err != nil || len(offered) == 0 {
		t.Fatal(offered, err)
	}
	for _, tool := range offered {
		if !strings.HasPrefix(tool.Description, "Use ") {
			t.Errorf("the description of %s does not start by saying when to use it: %s", tool.Name, tool.Description)
		}
	}
	const envelope = 200 // JSON-RPC's, round the list
	t.Logf("%d bytes", list.Len())
	if list.Len()+envelope >= 12_500 {
		t.Errorf("the tools take %d bytes", list.Len())
	}
}

func TestWorkspaceLimitsHaveTheLibrarysDefaults(t *testing.T) {
	l, err := parseLimits(nil)
	if want := backend.OrDefaults(kidglove.Limits{}); err != nil || l.workspace != want {
		t.Errorf("got %+v, %v; want %+v", l.workspace, err, want)
	}
}
