package sandbox

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/kidglove/kidglove"
)

func TestTheCopy(t *testing.T) {
	r := newRig(t, tree{".gitignore": "out\ndeps", "a": "1", "e": emptyFolder, "out/x": "1", "deps/m/x": "1", ".env": "1", "private/x": "1", ".git/HEAD": "1"})
	r.options.Deny, r.options.Copy, r.options.ReadOnly = []string{"private/"}, []string{"deps"}, true
	var done, total int64
	r.options.Progress = func(d, t int64) { done, total = d, t }
	s := r.start()
	holds(t, r.inside(), tree{".gitignore": "out\ndeps", "a": "1", "e": emptyFolder, "deps/m/x": "1"})
	if history, err := s.History(r.ctx, kidglove.HistoryQuery{}); err != nil || len(history) > 0 || done != 10 || total != 10 {
		t.Fatal(history, err, done, total)
	}
	must(t, s.Close())
	holds(t, r.top, tree{})

	r.options.Copy = []string{"mistyped"}
	fails(t, second(Start(r.ctx, address, r.host, &r.options)), fs.ErrNotExist)
}

func TestExtrasAreNeverPulled(t *testing.T) {
	r := newRig(t, tree{".gitignore": "deps", "deps/x": "1"})
	r.options.Copy = []string{"deps/*"}
	s := r.start()
	tree{".gitignore": "", "deps/x": "2", "deps/y": "2"}.write(t, r.inside())
	for range 2 {
		must(t, second(s.Pull(r.ctx)))
	}
	holds(t, r.host, tree{".gitignore": "", "deps/x": "1"})
}

func TestANameInGBKComesHome(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux has names that are not Unicode")
	}
	r := newRig(t, nil)
	name := filepath.Join(r.host, "\xb1\xa8.txt")
	must(t, os.WriteFile(name, []byte("1"), 0o644))
	s := r.start()
	must(t, second(s.WriteFile(r.ctx, "%B1%A8.txt", []byte("2"))))
	must(t, second(s.Pull(r.ctx)))
	if data, err := os.ReadFile(name); string(data) != "2" {
		t.Fatal(data, err)
	}
}

func TestKeptAndTakenUpAgain(t *testing.T) {
	r := newRig(t, tree{".env": "1"})
	r.options.Reveal = []string{".env"}
	s := r.start()
	must(t, second(s.WriteFile(r.ctx, ".env", []byte("2"))))
	must(t, s.Close())
	if all, err := List(r.ctx, r.options.StateDir); err != nil || !s.Kept() || len(all) != 1 || all[0].Name != "one" || !all[0].Running {
		t.Fatal(all, err, s.Kept())
	}
	r.options.Reveal = nil
	fails(t, second(Start(r.ctx, "", t.TempDir(), &r.options)), fs.ErrExist)
	fails(t, second(Start(r.ctx, "docker://other", r.host, &r.options)), fs.ErrExist)
	s, err := Start(r.ctx, "", r.host, &r.options)
	must(t, err)
	must(t, second(s.Pull(r.ctx)))
	must(t, s.Close())
	holds(t, r.host, tree{".env": "2"})
	holds(t, r.top, tree{})
	fails(t, second(Start(r.ctx, "", r.host, &r.options)), fs.ErrNotExist)
}

func TestNoCommandReadsWhatIsHiddenAfterTheCopy(t *testing.T) {
	r := newRig(t, tree{"early": "1", "late": "1"})
	r.options.Deny = []string{"early"}
	r.start()
	echo := kidglove.Command{Line: "echo"}
	must(t, second(r.start().Terminal().Run(r.ctx, echo)))

	r.options.Deny = []string{"early", "late"}
	s := r.start()
	fails(t, second(s.Terminal().Run(r.ctx, echo)), fs.ErrPermission)
	fails(t, second(s.Terminal().Start(r.ctx, echo)), fs.ErrPermission)
	must(t, second(s.WriteFile(r.ctx, "new", []byte("2"))))
	fails(t, second(s.Pull(r.ctx)), fs.ErrPermission)
	must(t, s.Close())

	r.options.Deny = nil
	must(t, second(r.start().Pull(r.ctx)))
	holds(t, r.host, tree{"early": "1", "late": "1", "new": "2"})
}

func TestWorkThatIsHiddenLaterKeepsItsSandbox(t *testing.T) {
	r := newRig(t, nil)
	first := r.start()
	must(t, second(first.WriteFile(r.ctx, "work", []byte("1"))))
	must(t, first.Close())

	r.options.Deny = []string{"work"}
	must(t, r.start().Close())
	r.options.Deny = nil
	must(t, second(r.start().Pull(r.ctx)))
	holds(t, r.host, tree{"work": "1"})
}

func TestWorkThatIsRevealedLaterIsPulled(t *testing.T) {
	r := newRig(t, nil)
	r.start()
	r.options.Reveal = []string{".env"}
	must(t, second(r.start().WriteFile(r.ctx, ".env", []byte("1"))))
	r.options.Reveal = nil
	must(t, second(r.start().Pull(r.ctx)))
	holds(t, r.host, tree{".env": "1"})
}

func TestTheLastToCloseRemoves(t *testing.T) {
	r := newRig(t, nil)
	first, last := r.start(), r.start()
	must(t, errors.Join(first.Close(), last.Close()))
	if !first.Kept() || last.Kept() {
		t.Fatal(first.Kept(), last.Kept())
	}
}

func TestALostGuestKeepsItsSandbox(t *testing.T) {
	r := newRig(t, nil)
	s := r.start()
	s.guest.Close()
	s.Close()
	if !s.Kept() {
		t.Fatal("it was removed unseen")
	}
	must(t, Remove(r.ctx, r.options.StateDir, "one"))
	holds(t, r.top, tree{})
}

func TestAHalfMadeCopyIsNotTakenUp(t *testing.T) {
	files := tree{"a": strings.Repeat("x", batchBytes), "b": "1"}
	r := newRig(t, files)
	ctx, cancel := context.WithCancel(r.ctx)
	defer cancel()
	var atCrash []byte
	record := slot{filepath.Join(r.options.StateDir, "sandboxes"), "one"}.file(recordSuffix)
	r.options.Progress = func(_, _ int64) {
		atCrash, _ = os.ReadFile(record)
		cancel()
	}
	fails(t, second(Start(ctx, address, r.host, &r.options)), context.Canceled)
	holds(t, r.top, tree{})

	r.options.Progress = nil
	s := r.start()
	tree{"b": gone}.write(t, r.inside())
	must(t, errors.Join(s.Close(), os.WriteFile(record, atCrash, 0o600)))
	r.start()
	holds(t, r.inside(), files)
}

func TestBadInput(t *testing.T) {
	o := Options{Options: kidglove.Options{StateDir: t.TempDir()}}
	for _, address := range []string{"", "busybox", "lxc://x", "docker://", "podman://--privileged", "k8s://busybox", "k8s://-n/x"} {
		fails(t, second(Start(t.Context(), address, t.TempDir(), &o)), fs.ErrInvalid)
	}
	for _, name := range []string{"../x", "Big", "a b", "-x", strings.Repeat("x", 55)} {
		fails(t, Remove(t.Context(), o.StateDir, name), fs.ErrInvalid)
	}
}

func TestAMissingGuestSaysHowToGetOne(t *testing.T) {
	t.Setenv("KIDGLOVE_GUEST", "")
	for _, given := range []string{"", "absent", "guest.go"} {
		if _, err := openGuest(given, machines["aarch64"]); err == nil || !strings.Contains(err.Error(), "GOARCH=arm64 go build") {
			t.Error(given, err)
		}
	}
}

func TestHostsPathsMeanTheCopy(t *testing.T) {
	r := newRig(t, tree{"d/a": "1"})
	s := r.start()
	at := func(name string) string { return filepath.Join(r.host, name) }
	must(t, second(s.WriteFile(r.ctx, at("d/b"), []byte("2"))))
	must(t, second(s.Update(r.ctx, func(tx *kidglove.Tx) error { return tx.Move(r.ctx, at("d/a"), at("c")) })))
	must(t, second(s.ReadFile(r.ctx, at("c"))))
	must(t, second(s.Stat(r.ctx, r.host)))
	must(t, second(s.List(r.ctx, kidglove.ListQuery{Path: at("d")})))
	must(t, second(s.Grep(r.ctx, kidglove.GrepQuery{Pattern: "2", Path: at("d")})))
	must(t, second(s.History(r.ctx, kidglove.HistoryQuery{Path: at("d")})))
	found, err := s.Glob(r.ctx, kidglove.GlobQuery{Pattern: at("d/*"), Path: "d"})
	if err != nil || len(found.Matches) != 1 || found.Matches[0] != "d/b" {
		t.Errorf("got %v, %v", found.Matches, err)
	}
	holds(t, r.inside(), tree{"c": "1", "d/b": "2"})
	holds(t, r.host, tree{"d/a": "1"})
	must(t, second(s.Undo(r.ctx, kidglove.UndoOptions{ID: 1, Path: at("d/b")})))
	if runtime.GOOS != "windows" { // to a guest, a drive's letter is only an odd name
		fails(t, second(s.ReadFile(r.ctx, r.host+"-other/c")), kidglove.ErrOutside)
		fails(t, second(s.ReadFile(r.ctx, r.host+"/../c")), kidglove.ErrOutside)
	}
}

func TestEmptySearchSaysThatIgnoredPathsWereNotCopied(t *testing.T) {
	for _, rules := range []string{"", "out"} {
		r := newRig(t, tree{".gitignore": rules, "a": "here", "out/b": "there"})
		s := r.start()
		for pattern, want := range map[string]bool{"here": false, "there": rules != ""} {
			found, err := s.Grep(r.ctx, kidglove.GrepQuery{Pattern: pattern, IncludeIgnored: true})
			if err != nil || found.Skipped.NotCopied != want {
				t.Errorf("%q under the rules %q: got %+v, %v", pattern, rules, found.Skipped, err)
			}
		}
		found, err := s.Glob(r.ctx, kidglove.GlobQuery{Pattern: "out/*"})
		if err != nil || found.Skipped.NotCopied != (rules != "") {
			t.Errorf("under the rules %q: got %+v, %v", rules, found.Skipped, err)
		}
	}
}
