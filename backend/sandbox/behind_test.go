package sandbox

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/kidglove/kidglove"
	"github.com/kidglove/kidglove/internal/fault"
)

func TestEditOfAnExtraKeepsTheSandbox(t *testing.T) {
	r := newRig(t, tree{".gitignore": "deps", "deps/x": "1"})
	r.options.Copy = []string{"deps"}
	s := r.start()
	must(t, second(s.WriteFile(r.ctx, "deps/x", []byte("work"))))
	change, err := s.Pull(r.ctx)
	must(t, err)
	must(t, s.Close())
	if !s.Kept() || !strings.Contains(change.Note, "never pulled: deps/x;") {
		t.Fatalf("kept: %v; note: %q", s.Kept(), change.Note)
	}

	s = r.start()
	must(t, second(s.Update(r.ctx, func(tx *kidglove.Tx) error { return tx.Move(r.ctx, "deps/x", "x") })))
	must(t, second(s.Pull(r.ctx)))
	must(t, s.Close())
	holds(t, r.host, tree{".gitignore": "deps", "deps/x": "1", "x": "work"})
	holds(t, r.top, tree{})
}

func TestUndoneEditOfAnExtraKeepsNothing(t *testing.T) {
	r := newRig(t, tree{".gitignore": "deps", "deps/x": "1"})
	r.options.Copy = []string{"deps"}
	s := r.start()
	must(t, second(s.WriteFile(r.ctx, "deps/x", []byte("work"))))
	must(t, second(s.Undo(r.ctx, kidglove.UndoOptions{ID: 1})))
	must(t, s.Close())
	holds(t, r.top, tree{})
}

func TestFolderMovedToAnIgnoredPathKeepsTheSandbox(t *testing.T) {
	for _, destination := range []string{"out", "deps/d"} {
		r := newRig(t, tree{".gitignore": "deps\nout", "deps/x": "1", "d/a": "1"})
		r.options.Copy = []string{"deps"}
		s := r.start()
		must(t, second(s.Update(r.ctx, func(tx *kidglove.Tx) error { return tx.Move(r.ctx, "d", destination) })))
		change, err := s.Pull(r.ctx)
		must(t, err)
		must(t, s.Close())
		if !s.Kept() || !strings.Contains(change.Note, ": "+destination) {
			t.Errorf("kept: %v; note: %q", s.Kept(), change.Note)
		}
	}
}

func TestLeftBehind(t *testing.T) {
	r := newRig(t, tree{".gitignore": "out\n*.o", "d/a": "1", "out/mine": "1", ".env": "1", ".git/HEAD": "1"})
	s := r.start()
	for _, step := range []struct {
		made tree
		want string
	}{
		{tree{"new": "1", "d/.gitignore": "a"}, ""},
		{tree{"out/x/y": "1", "d/a.o": "1"}, "the ignored d/a.o, out."},
		{tree{".env": "1", ".git/HEAD": "1"}, "hidden paths such as .env (1), and the ignored .git, d/a.o, out."},
	} {
		step.made.write(t, r.inside())
		sentence, err := s.LeftBehind(r.ctx)
		if _, got, _ := strings.Cut(sentence, ": "); err != nil || got != step.want {
			t.Errorf("got %q, %v; want %q", sentence, err, step.want)
		}
	}
}

func TestNotFoundSaysThatAnIgnoredPathWasNotCopied(t *testing.T) {
	r := newRig(t, tree{".gitignore": "out", "deleted": "1", "out/a": "1", "private/a": "1"})
	r.options.Deny = []string{"private/"}
	s := r.start()
	tree{"deleted": gone}.write(t, r.inside())
	for name, want := range map[string]bool{
		"out/a": true, "./out": true, filepath.Join(r.host, "out", "a"): true,
		"out/b": false, "deleted": false, "private/a": false,
	} {
		_, err := s.ReadFile(r.ctx, name)
		if err == nil || strings.Contains(err.Error(), fault.Copy.String()) != want {
			t.Errorf("%s: %v", name, err)
		}
		if want {
			fails(t, err, fs.ErrNotExist)
		}
	}
}

func TestPullSaysThatItSplitsAHardLink(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("hard links are not checked on Windows")
	}
	r := newRig(t, tree{"a": "1"})
	must(t, os.Link(filepath.Join(r.host, "a"), filepath.Join(r.host, "b")))
	s := r.start()
	must(t, second(s.WriteFile(r.ctx, "a", []byte("2"))))
	change, err := s.Pull(r.ctx)
	if err != nil || !strings.HasSuffix(change.Note, "keep the old content: a") {
		t.Errorf("got %q, %v", change.Note, err)
	}
	holds(t, r.host, tree{"a": "2", "b": "1"})
}
