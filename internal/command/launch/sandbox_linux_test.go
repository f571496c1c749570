package launch

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kidglove/kidglove/internal/backend"
)

func lacking(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatal("needs " + what)
	}
	t.Skip("needs " + what)
}

func needs(t testing.TB, programs ...string) {
	t.Helper()
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			lacking(t, program)
		}
	}
}

// confined runs a test under /tmp, which the sandbox replaces, and elsewhere.
func confined(t *testing.T, adjust func(*bench), test func(*bench)) {
	for _, parent := range []string{"/tmp", "/var/tmp"} {
		t.Run(parent, func(t *testing.T) { test(confinedBench(t, parent, adjust)) })
	}
}

func confinedBench(t *testing.T, parent string, adjust func(*bench)) *bench {
	b := newBench(t, parent, adjust)
	if shell := b.Shell(); shell.Confinement != backend.Confined {
		lacking(t, "the full sandbox: "+shell.Reason)
	}
	return b
}

// listen returns a line that connects to a new listener on the test's loopback.
func listen(t testing.TB) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	return fmt.Sprint("echo > /dev/tcp/127.0.0.1/", listener.Addr().(*net.TCPAddr).Port)
}

func (b *bench) git(args string) {
	b.Helper()
	cmd := exec.Command("sh", "-c", "git -c user.name=n -c user.email=n@example.com "+args)
	cmd.Dir = b.Workspace
	if out, err := cmd.CombinedOutput(); err != nil {
		b.Fatalf("git %s: %v\n%s", args, err, out)
	}
}

func TestSandboxWrites(t *testing.T) {
	confined(t, func(b *bench) { b.put("extra/a", ""); b.AllowWrite = []string{"../extra"} }, func(b *bench) {
		b.ok("touch in ../extra/b /dev/shm/a $XDG_CACHE_HOME/warm; echo kept > /tmp/note; grep Cap /proc/self/status", "CapPrm:\t0000000000000000")
		b.ok("cat /tmp/note; ls in", "kept")
		b.stopped("touch ../a", "Sandbox.AllowWrite")
		b.stopped("touch ~/a", "Sandbox.AllowWrite")
		b.stopped("chmod 700 ~", "Sandbox.AllowWrite")
		if !b.exists("extra/b") || !b.exists("ws/in") {
			b.Error("an allowed write was lost")
		}
		must(b, b.Close())
		b.ReadOnly = true
		b.Launcher = New(b.Config)
		b.ok("ls in $XDG_CACHE_HOME/warm && ! ls /tmp/note", "")
		b.stopped("rm in", "Options.ReadOnly")
	})
}

func TestSandboxHides(t *testing.T) {
	confined(t, nil, func(b *bench) {
		for _, name := range []string{"home/.ssh/id", "home/dotfiles/netrc", "state/note", "ws/.env", "ws/a/b/.env", "ws/private/x", "ws/\xd6\xd0/.env"} {
			b.put(name, "made-up")
		}
		b.put("home/.npmrc", "_authToken=made-up")
		b.put("home/.condarc", "channels: []")
		must(b, os.Symlink("dotfiles/netrc", b.home+"/.netrc"))
		b.spec.Hidden = []string{".env", "a/b/.env", "private", "\xd6\xd0/.env", "gone"}
		for _, line := range []string{"cat .env", "cat a/b/.env", "cat private/x", "cat \xd6\xd0/.env", "echo > .env", "mv .env e", "mv a/b a/c", "mv a c"} {
			b.stopped(line, "Options.Reveal")
		}
		for _, line := range []string{"cat ~/.ssh/id", "cat ~/.netrc", "cat ~/dotfiles/netrc", "cat ~/.npmrc", "cat ../state/note", "ln .env e", "mv " + b.root + " " + b.root + "x", "cat /proc/1/environ"} {
			b.stopped(line, "")
		}
		b.ok(`cat ~/.condarc; test -z "$(ls -A /run; find /dev -type b)"`, "channels")
		b.ok("touch a/b/f && ln a/b/f g", "") // a pinned folder is no other file system
	})
}

func TestSandboxHidesInAWorkspaceThatIsHome(t *testing.T) {
	confined(t, func(b *bench) { b.Workspace = b.root }, func(b *bench) {
		b.put("home/.config/gh/hosts.yml", "made-up")
		b.put("state/note", "made-up")
		for _, line := range []string{"cat ~/.config/gh/*", "mv ~/.config ~/c", "mv home h", "cat state/note", "mv state s"} {
			b.stopped(line, "")
		}
		b.ok("touch ~/.config/a", "")
	})
}

func TestSandboxGit(t *testing.T) {
	needs(t, "git")
	confined(t, nil, func(b *bench) {
		for _, name := range []string{"a", "config/.env", "config/z", "private/x"} {
			b.put("ws/"+name, "one\n")
		}
		b.git("init -q && git add .")
		b.git("commit -qm first")
		b.put("ws/a", "two\n")
		b.spec = Spec{Git: []string{".git"}, Hidden: []string{"config/.env", "private"}}
		for _, version := range []string{"2", "4"} {
			b.git("update-index --index-version " + version)
			if out := b.ok("git status --short -uno && git diff --name-only", ""); out != " M a\na\n" {
				b.Errorf("index version %s: %q", version, out)
			}
		}
		b.ok("git diff", "+two")
		for _, line := range []string{"git add a", "mv .git moved", "touch .git/hooks/x"} {
			b.stopped(line, "Sandbox.AllowWrite .git")
		}
		b.spec.Hidden = nil
		for _, allowed := range [][]string{{".git"}, {".git", ".git/hooks"}} {
			must(b, b.Close())
			must(b, os.RemoveAll(b.Workspace+"/.git/hooks"))
			b.AllowWrite = allowed
			b.Launcher = New(b.Config)
			b.ok("echo >> a; git -c user.name=n -c user.email=n@example.com commit -am next", "next")
			b.stopped("git config a.b c", "")
			b.stopped("mv .git moved", "")
			if _, exit := b.run("mkdir -p .git/hooks; touch .git/hooks/x"); (exit.Code == 0) != (len(allowed) == 2) {
				b.Errorf("writing a hook with %v: status %d", allowed, exit.Code)
			}
		}
	})
}

func TestSandboxNetwork(t *testing.T) {
	dial := listen(t)
	confinedBench(t, "", nil).stopped(dial, "Sandbox.Network")
	confinedBench(t, "", func(b *bench) { b.Network = true }).ok(dial, "")
}

func TestSandboxToolsUnderTmp(t *testing.T) {
	confinedBench(t, "/tmp", func(b *bench) {
		b.put("tool/bin/greet", "#!/bin/sh\ncat ${0%/*}/../lib/text")
		b.put("tool/lib/text", "hello")
		t.Setenv("PATH", b.root+"/tool/bin:"+os.Getenv("PATH"))
	}).ok("greet", "hello")
}

func TestSandboxRefusesBadAllowWrite(t *testing.T) {
	for path, want := range map[string]string{"../gone": "create it", "link": "through a link", "/": "Sandbox.Unconfined"} {
		b := confinedBench(t, "", func(b *bench) {
			must(t, os.Symlink("../outside", b.Workspace+"/link"))
			b.AllowWrite = []string{path}
		})
		if _, err := b.Start(t.Context(), Spec{Line: "true", Dir: b.Workspace, Output: os.Stderr}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", path, err)
		}
	}
}

func TestEverydayWork(t *testing.T) {
	needs(t, "go", "npm", "python3")
	home := os.Getenv("HOME") // version managers live there
	b := confinedBench(t, "", func(*bench) { t.Setenv("HOME", home) })

	b.put("ws/package.json", `{"scripts": {"test": "node -e \"console.log(6 * 7)\""}}`)
	b.ok("npm test", "42")
	b.ok(`python3 -c 'import multiprocessing as m, os; os.openpty(); print(m.Pool(1).map(abs, [-42]))'`, "[42]")

	b.put("ws/page", "served")
	server, r := b.begin("python3 -m http.server 8000 --bind 127.0.0.1")
	awaitOutput(t, r)
	b.ok(`exec 3<>/dev/tcp/127.0.0.1/8000; printf 'GET /page HTTP/1.0\r\n\r\n' >&3; cat <&3`, "served")
	server.Kill()
	b.finish(server, r)

	socket := filepath.Join(b.home, "s")
	listener, err := net.Listen("unix", socket)
	must(t, err)
	defer listener.Close()
	b.stopped(`python3 -c 'import socket; socket.socket(socket.AF_UNIX).connect("`+socket+`")'`, "")

	// A package with no imports keeps the cold build short.
	b.put("ws/go.mod", "module m\n")
	b.put("ws/m.go", "package m\n")
	b.ok("go build -v", "m\n")
	if out := b.ok("go build -v", ""); out != "" {
		t.Errorf("the cache was cold: %s", out)
	}
}

func TestSandboxExplainsItsOwnTmp(t *testing.T) {
	hosts, err := os.MkdirTemp("/tmp", "kidglove")
	must(t, err)
	defer os.RemoveAll(hosts)
	confined(t, nil, func(b *bench) {
		b.stopped("echo x > "+hosts+"/a", "Sandbox.AllowWrite")
		for _, line := range []string{"cat " + hosts + "-nowhere/a", "cat $PWD/absent"} {
			out, _ := b.run(line)
			if notes := b.Explain(line, out); len(notes) > 0 {
				b.Errorf("%s: %q", line, notes)
			}
		}
	})
	confined(t, func(b *bench) { b.AllowWrite = []string{hosts} }, func(b *bench) { b.ok("echo x > "+hosts+"/a", "") })
}
