package terminal_test

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kidglove/kidglove"
	"github.com/kidglove/kidglove/backend/local"
	"github.com/kidglove/kidglove/tool"
	"github.com/kidglove/kidglove/tool/terminal"
)

// sandboxed returns a rig with the full sandbox. Beside its workspace are the folders home, state and other.
func sandboxed(t *testing.T, options terminal.Options) *rig {
	root := t.TempDir()
	r := &rig{T: t, ctx: t.Context(), dir: root + "/ws"}
	for _, name := range []string{"ws", "home", "state", "other"} {
		r.must(os.Mkdir(filepath.Join(root, name), 0o755))
	}
	t.Setenv("HOME", root+"/home")
	t.Setenv("XDG_CONFIG_HOME", "")
	r.put("../home/.gitconfig", "[user]\nname = n\nemail = n@example.com\n[init]\ndefaultBranch = main\n")
	r.reopen(root+"/state", options)
	return r
}

func (r *rig) reopen(state string, options terminal.Options) {
	closed := []string{filepath.Join(state, "../settings/kidglove.toml")}
	ws, err := local.Open(r.dir, &kidglove.Options{StateDir: state, NeverRead: closed})
	r.must(err)
	r.Cleanup(func() { ws.Close() })
	if shell := ws.Terminal().Shell(r.ctx); shell.Confinement != kidglove.Confined {
		if os.Getenv("CI") == "true" {
			r.Fatal("needs the full sandbox: " + shell.Reason)
		}
		r.Skip("needs the full sandbox: " + shell.Reason)
	}
	runner, err := terminal.New(ws, &options)
	r.must(err)
	r.ws, r.tools = ws, tool.NewSet(runner.Tools(r.ctx)...)
}

var granting = terminal.Options{Approve: func(_ context.Context, q terminal.Request) (bool, error) {
	q.Grant.Once()
	return true, nil
}}

func needing(line string, needs ...string) args { return args{"command": line, "needs": needs} }

// outside runs a line as the user would, with no sandbox.
func (r *rig) outside(line string) string {
	r.Helper()
	cmd := exec.Command("sh", "-c", line)
	cmd.Dir = r.dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		r.Fatalf("%s: %v\n%s", line, err, out)
	}
	return string(out)
}

func (r *rig) succeeds(line string, needs ...string) {
	r.Helper()
	r.expect("execute_command", needing(line+" && echo it worked", needs...), "it worked")
}

func TestOnlyAnExplicitAnswerGrantsNeeds(t *testing.T) {
	yes := func(context.Context, terminal.Request) (bool, error) { return true, nil }
	for _, options := range []terminal.Options{{}, {ApproveAll: true}, {Approve: yes}} {
		r := sandboxed(t, options)
		r.ctx = tool.WithCaller(r.ctx, tool.Caller{Ask: func(context.Context, string) (bool, error) { return true, nil }})
		r.expect("execute_command", needing("touch ran", "git"), "denied", "Sandbox.AllowWrite .git")
		r.expect("execute_command", needing("touch ran", "write:../other"), "denied", "/other")
		r.expect("execute_command", needing("touch ran", "https://Example.test/x"), "denied", "example.test")
		r.expect("execute_command", needing("touch ran", "network"), "write:PATH")
		r.expect("execute_command", needing("touch ran", "*.test:80"), "invalid_argument")
		r.expect("execute_command", needing("touch ran", "mirror:8081"), "denied", "Sandbox.AllowDomain mirror:8081")
		r.expect("execute_command", needing("touch ran", "localhost"), "invalid_argument", "127.0.0.1:PORT")
		r.expect("execute_command", needing("touch ran", "http://localhost:81/"), "invalid_argument", "127.0.0.1:PORT")
		r.outside("test ! -e ran")
		r.succeeds("touch ran", "write:ran")
	}
}

func TestNeedsAreGrantedOnceOrForTheRun(t *testing.T) {
	r := sandboxed(t, terminal.Options{})
	r.outside("ln -s ../other link")
	answers := []tool.Permission{tool.Refuse, tool.PermitOnce, tool.PermitForRun}
	r.ctx = tool.WithCaller(r.ctx, tool.Caller{Permit: func(_ context.Context, question string) (tool.Permission, error) {
		if len(answers) == 0 || !strings.Contains(question, filepath.Dir(r.dir)+`/other"`) {
			t.Fatalf("with %d answers left: %s", len(answers), question)
		}
		answer := answers[0]
		answers = answers[1:]
		return answer, nil
	}})
	r.expect("execute_command", needing("echo no >> link/f", "write:link"), "did not approve")
	for range 3 {
		r.succeeds("echo yes >> link/f", "write:link")
	}
	r.expect("execute_command", needing("touch ../home/f"), `needs ["write:PATH"]`)
	r.expect("execute_command", needing("echo no >> link/f"), "Command failed")
	if got := r.outside("cat link/f"); got != "yes\nyes\nyes\n" || len(answers) != 0 {
		t.Errorf("%q, with %d answers left", got, len(answers))
	}
}

func TestNeedsNeverOpenClosedPlaces(t *testing.T) {
	r := sandboxed(t, granting)
	r.outside("git init -q; git init -q ../other; mkdir ../settings; echo made-up | tee .env ../other/.env; ln -s ../state s")
	for _, path := range []string{
		"~", "~/.ssh", "~/.gitconfig", "~/.config/kidglove", "../settings", "../state", "s", "..",
		".env", ".git/hooks", ".git/config", "../other/.env", "../other/.git/hooks",
	} {
		r.expect("execute_command", needing("true", "write:"+path), "needs never opens")
	}
	r.succeeds("cd ../other && touch a && ! cat .env && ! touch .git/hooks/x && ! git config a.b c", "write:../other")
}

func TestGitWorksBesideHiddenFiles(t *testing.T) {
	for _, setup := range []string{"git init -q", "git init -q --object-format=sha256", "git init -q; git config index.version 4"} {
		r := sandboxed(t, granting)
		r.outside(setup + "; echo one | tee a mine .env.test; git add .; git commit -qm first; " +
			"git update-index --skip-worktree mine; echo two > a; echo made-up | tee .env.test .env")
		r.expect("execute_command", needing("git stash"), `needs ["git"]`)
		for _, line := range []string{
			"git stash -u && grep one a", "git stash pop && grep two a", "git switch -c next", "git add -A && git commit -m second",
			"echo three > a && git restore . && git reset --hard && git clean -fd && grep two a",
			"git switch main && git merge next", "! cat .env.test && ! cat .env",
			"! touch .git/hooks/x && ! git config a.b c && echo .. > .git/commondir",
			"git worktree add tree", "cd tree && ! cat .env.test && echo four > a && git commit -am third",
			"git worktree remove tree",
		} {
			r.succeeds(line, "git")
		}
		if text := r.expect("execute_command", needing("ls", "git")).Text; strings.Contains(text, "Undo does not cover") {
			t.Errorf("a command that changed nothing: %s", text)
		}
		r.expect("execute_command", needing("git switch -c topic --track main", "git"), "no upstream is tracked")
		got := r.outside("git fsck --no-dangling; cat .env .env.test; git show tree:.env.test tree:a; git status -s; git ls-files -v; ls")
		if want := "made-up\nmade-up\none\nfour\n M .env.test\n?? .env\nH .env.test\nH a\nS mine\na\nmine\n"; got != want {
			t.Errorf("%s:\n%s", setup, got)
		}
	}
}

func TestBranchesThatDifferInAHiddenFileLoseNothing(t *testing.T) {
	r := sandboxed(t, granting)
	r.outside("git init -q; echo one > .env; git add .; git commit -qm first; git branch old; " +
		"echo two > .env; git commit -qam second; echo made-up > .env")
	r.expect("execute_command", needing("git switch old", "git"), "Command failed", "Options.Reveal")
	if got := r.outside("cat .env; git branch --show-current; git status -s"); got != "made-up\nmain\n M .env\n" {
		t.Error(got)
	}
}

func TestOnlyRepositoriesThatCommandsMadeCanBeRemoved(t *testing.T) {
	r := sandboxed(t, granting)
	r.outside("git init -q users")
	r.succeeds("git init made")
	r.succeeds("! touch made/.git/hooks/x", "git")
	r.succeeds("rm -rf made")
	r.outside("git init -q made")
	r.expect("execute_command", needing("rm -rf users/.git/config made/.git/config", "git"), "No needs lifts that")
	r.outside("test -f users/.git/config && test -f made/.git/config")
}

func TestGitInAWorkspaceThatIsALinkedWorktree(t *testing.T) {
	r := sandboxed(t, granting)
	r.outside("cd ../other; git init -q; echo one | tee a .env; git add .; git commit -qm first; git worktree add -q ../ws")
	r.succeeds("echo two > a && git commit -am second && ! git config a.b c", "git")
	if got := r.outside("git show --name-only --format=%s; git ls-files -v"); got != "second\n\na\nH .env\nH a\n" {
		t.Error(got)
	}
}

func TestAHostIsOpenOnlyToTheCommandThatNeedsIt(t *testing.T) {
	for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "http_proxy", "https_proxy", "all_proxy"} {
		t.Setenv(name, "")
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, "served")
	}))
	defer server.Close()
	r := sandboxed(t, granting)
	line := "curl -fsS --noproxy '' " + server.URL
	r.expect("execute_command", needing(line, server.URL), "served")
	r.expect("execute_command", needing(line), "Command failed")
}

func TestHiddenFilesAreSkippedUntilTheLastCommandEnds(t *testing.T) {
	r := sandboxed(t, granting)
	r.outside("git init -q; echo one > .env; git add .; git commit -qm first")
	r.expect("execute_command", args{"command": "cat", "needs": []string{"git"}, "background": true}, "job 1")
	r.succeeds("git status", "git")
	during := r.outside("git ls-files -v")
	r.expect("job", args{"id": 1, "kill": true})
	if after := r.outside("git ls-files -v"); during != "S .env\n" || after != "H .env\n" {
		t.Errorf("during the job %q, after it %q", during, after)
	}
}

func TestWhatAnOptionHasOpenedIsNotAskedFor(t *testing.T) {
	r := sandboxed(t, terminal.Options{})
	r.outside("git init -q")
	sandbox := kidglove.SandboxOptions{AllowWrite: []string{".git", "../other"}, AllowDomain: []string{"*.example.test"}}
	ws, err := local.Open(r.dir, &kidglove.Options{StateDir: t.TempDir(), Sandbox: sandbox})
	r.must(err)
	defer ws.Close()
	needs := kidglove.Needs{Git: true, Write: []string{"../other"}, Hosts: []string{"a.example.test:80", "*.b.example.test"}}
	if missing, err := ws.Terminal().Missing(r.ctx, needs); err != nil || !missing.IsZero() {
		t.Errorf("%+v, %v", missing, err)
	}
	r.outside("git init -q nested")
	needs.Hosts = []string{"example.test"}
	if missing, err := ws.Terminal().Missing(r.ctx, needs); err != nil || !missing.Git || len(missing.Hosts) != 1 {
		t.Errorf("%+v, %v", missing, err)
	}
}
