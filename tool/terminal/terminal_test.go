//go:build unix

package terminal_test

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/kidglove/kidglove"
	"github.com/kidglove/kidglove/backend/local"
	"github.com/kidglove/kidglove/backend/memory"
	"github.com/kidglove/kidglove/tool"
	"github.com/kidglove/kidglove/tool/files"
	"github.com/kidglove/kidglove/tool/terminal"
)

type args = map[string]any

// A rig is the tools on a workspace with no sandbox, where approval is needed.
type rig struct {
	*testing.T
	ctx   context.Context
	dir   string
	ws    *kidglove.Workspace
	tools tool.Set
}

func open(t *testing.T, options terminal.Options) *rig {
	r := &rig{T: t, ctx: t.Context(), dir: t.TempDir()}
	var err error
	r.ws, err = local.Open(r.dir, &kidglove.Options{StateDir: t.TempDir(), Sandbox: kidglove.SandboxOptions{Unconfined: true}})
	r.must(err)
	t.Cleanup(func() { r.ws.Close() })
	runner, err := terminal.New(r.ws, &options)
	r.must(err)
	r.tools = files.Tools(r.ws, &files.Options{Checker: runner}).With(runner.Tools(r.ctx)...)
	return r
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

// expect makes a call, whose text or error must hold each of the parts.
func (r *rig) expect(name string, a args, parts ...string) tool.Result {
	r.Helper()
	raw, _ := json.Marshal(a)
	result, err := r.tools.Call(r.ctx, name, raw)
	text := tool.ErrorText(err) + result.Text
	for _, part := range parts {
		if !strings.Contains(text, part) {
			r.Fatalf("%s %v: no %q in:\n%.2000s", name, a, part, text)
		}
	}
	return result
}

func (r *rig) put(name, content string) {
	r.must(os.WriteFile(filepath.Join(r.dir, name), []byte(content), 0o644))
}

func (r *rig) holds(names ...string) {
	r.Helper()
	entries, err := os.ReadDir(r.dir)
	r.must(err)
	if !slices.EqualFunc(entries, names, func(e os.DirEntry, name string) bool { return e.Name() == name }) {
		r.Fatalf("the workspace holds %v, want %v", entries, names)
	}
}

func TestTexts(t *testing.T) {
	r := open(t, terminal.Options{ApproveAll: true})
	for command, want := range map[string]string{
		"true":             "Command executed successfully.",
		"echo hi":          "hi",
		"echo no; exit 3":  "Command failed (Exit Code: 3). Output:\nno",
		"echo x > new.txt": "Command executed successfully.\nFiles changed: created new.txt. Change 1.",
	} {
		if got := r.expect("execute_command", args{"command": command}).Text; strings.TrimSuffix(got, "\n") != want {
			t.Errorf("%s: got %q, want %q", command, got, want)
		}
	}
	r.expect("execute_command", args{"command": "sleep 30", "timeout": 0.1}, "timed out")
	r.expect("execute_command", args{"command": "true", "timeout": -1}, "invalid_argument")
	r.expect("execute_command", args{"command": "true", "cwd": "new.txt"}, "invalid_argument")
	if got := r.expect("execute_command", args{"command": "rm new.txt; false", "rollback_on_failure": true}, "rolled back"); got.Changed != nil {
		t.Errorf("after a rollback, changed: %v", got.Changed)
	}
	r.holds("new.txt")
}

func TestResultIsBounded(t *testing.T) {
	r := open(t, terminal.Options{ApproveAll: true, ResultChars: 3000})
	got := r.expect("execute_command", args{"command": "seq 1100 | xargs touch; seq 9000"}, " more. Change 1.", "9000\n", "call job with id 1")
	if len(got.Text) > 3300 || len(got.Changed) != 1100 {
		t.Errorf("%d characters, %d paths", len(got.Text), len(got.Changed))
	}
	r.expect("job", args{"id": 1}, "has ended", "More output")

	r = open(t, terminal.Options{ApproveAll: true, ResultChars: 3000, NoJobs: true})
	r.expect("execute_command", args{"command": "seq 9000"}, "redirect it to a file")
	r.expect("execute_command", args{"command": "true", "background": true}, "unsupported")
}

func TestOnlyReadingRunsUnasked(t *testing.T) {
	r := open(t, terminal.Options{})
	r.put("a.txt", "plain")
	r.put(".env", "hidden")
	r.must(os.Mkdir(filepath.Join(r.dir, "sub"), 0o755))
	r.must(os.Symlink("../.env", filepath.Join(r.dir, "sub", "link")))
	r.expect("execute_command", args{"command": "cat a.txt"}, "plain")
	r.expect("execute_command", args{"command": "cat ../a.txt", "cwd": "sub"}, "plain")
	for _, a := range []args{
		{"command": "touch x"},
		{"command": "cat .env"},
		{"command": "cat .e*"},
		{"command": "cat sub/l*"},
		{"command": "cat link", "cwd": "sub"},
		{"command": "cat sub/../../absent"},
	} {
		r.expect("execute_command", a, "denied: ", "Options.ApproveAll", "Options.Allow")
	}
	r.holds(".env", "a.txt", "sub")
}

func TestApproval(t *testing.T) {
	var asked []string
	r := open(t, terminal.Options{Deny: []string{"mkdir"}, Approve: func(_ context.Context, q terminal.Request) (bool, error) {
		asked = append(asked, q.Command+"<"+q.Input)
		return !strings.Contains(q.Command+q.Input, "no"), nil
	}})
	r.expect("execute_command", args{"command": "touch yes"}, "created yes")
	r.expect("execute_command", args{"command": "touch no"}, "denied: the user")
	r.expect("execute_command", args{"command": "mkdir x"}, "denied: ")
	r.expect("execute_command", args{"command": "tee log", "background": true}, "Started job 1")
	r.expect("job", args{"id": 1, "stdin": "no\n"}, "denied: the user")
	r.expect("job", args{"id": 1, "stdin": "yes\n", "wait": 10}, "is running. Output:\nyes")
	r.expect("job", args{}, "Job 1 is running: tee log")
	r.expect("job", args{"id": 1, "kill": true}, "has ended")
	r.holds("log", "yes")
	if want := []string{"touch yes<", "touch no<", "tee log<", "tee log<no\n", "tee log<yes\n"}; !slices.Equal(asked, want) {
		t.Errorf("asked %q, want %q", asked, want)
	}
}

func TestQuestionHidesNothing(t *testing.T) {
	seen := map[string]bool{}
	for _, command := range []string{"a\x1b[2K", `a\x1b[2K`, `"a\x1b[2K"`, "a\rb", "a\u202eb", "a\u200bb", "ab", "a\nRun it?", "\xff"} {
		question := terminal.Request{Command: command}.Question()
		if seen[question] || strings.ContainsAny(question, "\x1b\r\u202e\u200b\ufffd") || strings.Count(question, "\nRun it?") != 1 {
			t.Errorf("%q is shown as %q", command, question)
		}
		seen[question] = true
	}
}

func TestOverwritingWhatOwnCommandChanged(t *testing.T) {
	r := open(t, terminal.Options{ApproveAll: true})
	r.put("a", "1")
	r.expect("read_file", args{"file_path": "a"})
	r.expect("execute_command", args{"command": "echo 2 > a"}, "modified a")
	r.expect("write_file", args{"file_path": "a", "content": "3"}, "conflict: a has changed since you read it")
}

func writing(content, check string) args {
	return args{"changes": []args{{"op": "write", "file_path": "a", "content": content}}, "check": check}
}

func TestCheck(t *testing.T) {
	r := open(t, terminal.Options{ApproveAll: true, Deny: []string{"mkdir"}})
	r.put("a", "old")
	r.expect("read_file", args{"file_path": "a"})
	r.expect("apply_changes", writing("new", "mkdir x"), "denied: ")
	r.expect("history", args{}, "No change")
	r.expect("apply_changes", writing("new", "touch litter; cat a; exit 4"), "check_failed: ", "Exit Code: 4", "Output:\nnew")
	r.expect("apply_changes", writing("old", "touch litter; false"), "check_failed: ")
	r.holds("a")
	r.expect("execute_command", args{"command": "cat a"}, "old")
	// The reverted content must not be remembered as the file's.
	if got := r.expect("apply_changes", writing("good", "cp a b"), "The check passed."); !slices.Equal(got.Changed, []string{"a", "b"}) {
		t.Errorf("changed: %v", got.Changed)
	}
	if got := r.expect("history", args{"limit": 2}, "apply_changes"); strings.Contains(got.Text, "unchecked") {
		t.Error(got.Text)
	}
}

func TestCancellation(t *testing.T) {
	r := open(t, terminal.Options{ApproveAll: true})
	ctx, cancel := context.WithCancel(r.ctx)
	defer cancel()
	r.ctx = tool.WithCaller(ctx, tool.Caller{Progress: func(time.Duration, string) { cancel() }})
	r.expect("apply_changes", writing("new", "touch litter; sleep 60"), "were reverted")
	r.holds()

	ctx, cancel = context.WithCancel(t.Context())
	defer cancel()
	r.ctx = tool.WithCaller(ctx, tool.Caller{Progress: func(time.Duration, string) { cancel() }})
	r.expect("execute_command", args{"command": "touch kept; sleep 60"}, "was interrupted", "created kept")
}

// unreverted is a check that fails after someone else has saved the file.
type unreverted struct{ *rig }

func (u unreverted) AdmitCheck(context.Context, string) (func(context.Context, int64) (kidglove.Ran, error), error) {
	return func(context.Context, int64) (kidglove.Ran, error) {
		u.put("a", "saved meanwhile")
		return kidglove.Ran{ExitCode: 1}, nil
	}, nil
}

func TestFailedRevertIsSaid(t *testing.T) {
	r := open(t, terminal.Options{})
	r.tools = files.Tools(r.ws, &files.Options{Checker: unreverted{r}})
	r.expect("apply_changes", writing("new", "false"), "unknown_outcome: ", "change 1 could NOT be reverted")
}

func TestWhereNoCommandRuns(t *testing.T) {
	r := open(t, terminal.Options{})
	inMemory, err := memory.Load(r.dir, nil)
	r.must(err)
	readOnly, err := local.Open(r.dir, &kidglove.Options{StateDir: t.TempDir(), ReadOnly: true, Sandbox: kidglove.SandboxOptions{Unconfined: true}})
	r.must(err)
	for _, ws := range []*kidglove.Workspace{inMemory, readOnly} {
		defer ws.Close()
		runner, err := terminal.New(ws, nil)
		r.must(err)
		if len(runner.Tools(r.ctx)) > 0 {
			t.Errorf("read-only %v: there are tools", ws.ReadOnly())
		}
	}
	runner, err := terminal.New(r.ws, nil)
	r.must(err)
	tx := r.ws.Begin()
	defer tx.Rollback()
	for _, ws := range []kidglove.Files{inMemory, tx} {
		r.tools = files.Tools(ws, &files.Options{Checker: runner})
		r.expect("apply_changes", writing("new", "true"), "unsupported: ")
	}
}
