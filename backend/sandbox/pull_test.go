package sandbox

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/kidglove/kidglove"
	"github.com/kidglove/kidglove/backend/local"
	"github.com/kidglove/kidglove/internal/wire"
)

func TestPull(t *testing.T) {
	for _, c := range []struct {
		name                     string
		start, there, here, want tree // want is nil if the pull fails
		err                      error
		kept                     bool // though the pull succeeds
	}{
		{
			name: "files", start: tree{"a": "1", "d/b": "2", "same": "3"}, there: tree{"a": "changed", "d": gone, "新/报告.txt": "\xc4\xe3", "e": emptyFolder},
			want: tree{"a": "changed", "same": "3", "新/报告.txt": "\xc4\xe3", "e": emptyFolder},
		},
		{
			name: "kinds", start: tree{"f": "1", "d/x": "2", "l": "-> d", "m": "-> f"}, there: tree{"f": gone, "f/x": "3", "d/": gone, "d": "4", "l": gone, "l/x": "5", "m/": gone, "m": "-> d"},
			want: tree{"f/x": "3", "d": "4", "l/x": "5", "m": "-> d"},
		},
		{name: "other files on the host", start: tree{"a": "1", "d/b": "2"}, there: tree{"d": gone}, here: tree{"a": "mine", "d/c": "mine"}, want: tree{"a": "mine", "d/c": "mine"}},
		{name: "the same on both", start: tree{"a": "1", "b": "1"}, there: tree{"a": "2", "b": gone, "c": "3"}, here: tree{"a": "2", "b": gone}, want: tree{"a": "2", "c": "3"}},
		{
			name: "renamed to a look-alike", start: tree{"报告 1": "1", "第 2/a": "2", "readme": "3"}, there: tree{"报告 1": gone, "报告1": "1", "第 2": gone, "第2/a": "2", "readme": gone, "README": "3"},
			want: tree{"报告1": "1", "第2/a": "2", "README": "3"},
		},
		{
			name: "names that look alike", start: tree{"报告 1": "1", "报告1": "2", "报告\u00a01": "3", "第 2/a": "4", "第2/a": "5"}, there: tree{"报告1": gone, "第2/a": "6"},
			want: tree{"报告 1": "1", "报告\u00a01": "3", "第 2/a": "4", "第2/a": "6"},
		},
		{name: "newly ignored is not deleted", start: tree{"d/a": "1"}, there: tree{".gitignore": "d"}, want: tree{"d/a": "1", ".gitignore": "d"}},
		{
			name: "the host's ignores hold", start: tree{".gitignore": "out\n*.log", "out/x": "mine"}, there: tree{".gitignore": "", "out/x": "1", "out/y": "1", "d/a.log": "1", "d/a": "1"},
			want: tree{".gitignore": "", "out/x": "mine", "d/a": "1"}, kept: true,
		},
		{name: "git and secrets", start: tree{".env": "mine"}, there: tree{".git/hooks/x": "1", "d/.GIT/x": "1", ".env": "1", "d/a": "1"}, want: tree{".env": "mine", "d/a": "1"}},
		{name: "links inside", start: tree{"a": "1", "old": "-> ../elsewhere"}, there: tree{"d/l": "-> ../a"}, want: tree{"a": "1", "old": "-> ../elsewhere", "d/l": "-> ../a"}},

		{name: "both modified", start: tree{"a": "1"}, there: tree{"a": "2", "b": "2"}, here: tree{"a": "3"}, err: kidglove.ErrConflict},
		{name: "both created", there: tree{"a": "2"}, here: tree{"a": "3"}, err: kidglove.ErrConflict},
		{name: "deleted there", start: tree{"a": "1"}, there: tree{"a": gone}, here: tree{"a": "3"}, err: kidglove.ErrConflict},
		{name: "deleted here", start: tree{"a": "1"}, there: tree{"a": "2"}, here: tree{"a": gone}, err: kidglove.ErrConflict},
		{name: "through the host's link", start: tree{"d/a": "1", "e/a": "1"}, there: tree{"d/b": "2"}, here: tree{"d/": gone, "d": "-> e"}, err: kidglove.ErrConflict},
		{name: "beside a look-alike", start: tree{"报告 1": "1"}, there: tree{"报告1": "2"}, err: kidglove.ErrConflict},
		{name: "a look-alike that the host has changed", start: tree{"报告 1": "1"}, there: tree{"报告 1": gone, "报告1": "1"}, here: tree{"报告 1": "2"}, err: kidglove.ErrConflict},
		{name: "a look-alike with a secret", start: tree{"第 2/a": "1", "第 2/.env": "1"}, there: tree{"第 2": gone, "第2/a": "1"}, err: kidglove.ErrConflict},
		{name: "absolute link", there: tree{"a": "1", "l": "-> /nowhere"}, err: kidglove.ErrOutside},
		{name: "link out", there: tree{"d/l": "-> ../../x"}, err: kidglove.ErrOutside},
		{name: "link out by a later link", there: tree{"l": "-> later/.."}, err: kidglove.ErrOutside},
		{name: "link out by the host's link", start: tree{"old": "-> .."}, there: tree{"l": "-> old/x"}, err: kidglove.ErrOutside},
		{name: "link to a secret", start: tree{".env": "1"}, there: tree{"l": "-> .env"}, err: kidglove.ErrOutside},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := newRig(t, c.start)
			s := r.start()
			c.there.write(t, r.inside())
			c.here.write(t, r.host)
			before := readTree(t, r.host)
			diff, err := s.Diff(r.ctx)
			fails(t, err, c.err)
			holds(t, r.host, before)
			change, err := s.Pull(r.ctx)
			fails(t, err, c.err)
			must(t, s.Close())
			if s.Kept() != (c.kept || c.err != nil) || len(diff.Files) != len(change.Files) {
				t.Fatalf("kept: %v; shown %v; pulled %v", s.Kept(), diff.Files, change.Files)
			}
			if c.err == nil {
				holds(t, r.host, c.want)
				host, err := local.Open(r.host, &r.options.Options)
				must(t, err)
				defer host.Close()
				must(t, second(host.Undo(r.ctx, kidglove.UndoOptions{})))
			}
			holds(t, r.host, before)
		})
	}
}

func TestPullAppliesOnlyWhatWasShown(t *testing.T) {
	r := newRig(t, tree{"a": "1"})
	s := r.start()
	tree{"a": "2"}.write(t, r.inside())
	must(t, second(s.Diff(r.ctx)))
	tree{"a": "3"}.write(t, r.inside())
	for range 2 {
		fails(t, second(s.Pull(r.ctx)), kidglove.ErrConflict)
	}
	if diff, err := s.Diff(r.ctx); err != nil || string(diff.Revisions[0].Before)+string(diff.Revisions[0].After) != "13" {
		t.Fatal(diff, err)
	}
	must(t, second(s.Pull(r.ctx)))
	tree{"a": "4"}.write(t, r.inside())
	must(t, second(s.Pull(r.ctx)))
	holds(t, r.host, tree{"a": "4"})
}

func TestPullNamesWhatItLeavesOut(t *testing.T) {
	r := newRig(t, tree{".git/info/exclude": "*.log"})
	s := r.start()
	tree{"a.log": "1"}.write(t, r.inside())
	if diff, err := s.Diff(r.ctx); err != nil || len(diff.Files) > 0 || !strings.Contains(diff.Note, "a.log") {
		t.Fatal(diff, err)
	}
}

func TestPullTamesModes(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no modes")
	}
	r := newRig(t, tree{"a": "1", "locked": "1"})
	must(t, os.Chmod(filepath.Join(r.host, "locked"), 0o444))
	s := r.start()
	must(t, os.Chmod(filepath.Join(r.inside(), "locked"), 0o640))
	must(t, os.Chmod(filepath.Join(r.inside(), "a"), 0o777|fs.ModeSetuid))
	tree{"locked": "2"}.write(t, r.inside())
	must(t, second(s.Pull(r.ctx)))
	for name, want := range map[string]fs.FileMode{"a": 0o775, "locked": 0o640} {
		if info, err := os.Stat(filepath.Join(r.host, name)); err != nil || info.Mode() != want {
			t.Error(name, info.Mode(), err)
		}
	}
}

func TestPullFromALiar(t *testing.T) {
	for _, said := range []string{"../escaped", "/nowhere/x", "d/../xxxxx", "none/xxxxx", "link/xxxxx", "other-file"} {
		t.Run(said, func(t *testing.T) {
			entries := []wire.Entry{{Path: "link", Type: kidglove.TypeSymlink}, {Path: "other-file", Type: kidglove.TypeFile}, {Path: said, Type: kidglove.TypeFile}}
			fails(t, second(newManifest(entries)), fs.ErrPermission)

			r := newRig(t, tree{"d/a": "1", "link": "-> d"})
			s := r.start()
			tree{"plain-file": "1", "other-file": "1"}.write(t, r.inside())
			r.lies = []string{"plain-file", said}
			if _, err := s.Pull(r.ctx); err == nil || !strings.Contains(err.Error(), "cannot be true") {
				t.Fatal(err)
			}
			holds(t, r.host, tree{"d/a": "1", "link": "-> d"})
			must(t, s.Remove(r.ctx))
			holds(t, r.top, tree{})
		})
	}
	t.Run("content", func(t *testing.T) {
		r := newRig(t, nil)
		s := r.start()
		tree{"a": "1"}.write(t, r.inside())
		r.lies = []string{versionOf([]byte("1")), versionOf([]byte("2"))}
		fails(t, second(s.Pull(r.ctx)), kidglove.ErrConflict)
	})
	t.Run("size", func(t *testing.T) {
		r := newRig(t, nil)
		r.options.Limits.FileBytes = 3
		s := r.start()
		tree{"a": "1234"}.write(t, r.inside())
		fails(t, second(s.Pull(r.ctx)), kidglove.ErrTooLarge)
	})
}

func TestIgnoredFileThatWasWrittenIsNotLostInSilence(t *testing.T) {
	r := newRig(t, tree{".gitignore": "out\n"})
	s := r.start()
	must(t, second(s.WriteFile(r.ctx, "out/sub/report.md", []byte("work"))))
	change, err := s.Pull(r.ctx)
	must(t, err)
	must(t, s.Close())
	if !s.Kept() || !strings.Contains(change.Note, "out/sub/report.md") {
		t.Fatalf("kept: %v; note: %q", s.Kept(), change.Note)
	}
	holds(t, r.host, tree{".gitignore": "out\n"})

	tree{".gitignore": ""}.write(t, r.host)
	s = r.start()
	must(t, second(s.Pull(r.ctx)))
	holds(t, r.host, tree{".gitignore": "", "out/sub/report.md": "work"})
}

func TestBuildOutputDoesNotKeepASandbox(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a guest runs its commands in sh")
	}
	r := newRig(t, tree{".gitignore": "out\n*.o\n"})
	s := r.start()
	must(t, second(s.guest.Run(r.ctx, kidglove.Command{Line: "mkdir out; echo 1 > out/a; echo 1 > a.o"})))
	holds(t, r.inside(), tree{".gitignore": "out\n*.o\n", "out/a": "1\n", "a.o": "1\n"})
	must(t, s.Close())
	if s.Kept() {
		t.Error("the sandbox is kept")
	}
}

func TestNamesThatAreNotUTF8KeepTheirBytes(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux holds such names")
	}
	const bao, gao = "\xb1\xa8", "\xb8\xe6" // 报 and 告 in GBK
	r := newRig(t, tree{"d/" + bao: "1", bao + "/a": "2", "%B8%E6": "3", "l": "-> " + bao})
	s := r.start()
	holds(t, r.inside(), readTree(t, r.host))
	tree{"d": gone, "e/" + bao: "1", bao + "/a": "4", bao + "/" + gao + "/b": "5", "e/l" + gao: "-> " + bao, "e/%B8%E6": "6"}.
		write(t, r.inside())
	must(t, os.Chmod(filepath.Join(r.inside(), "e", bao), 0o755))
	must(t, second(s.Pull(r.ctx)))
	holds(t, r.host, readTree(t, r.inside()))
	must(t, s.Close())
	if s.Kept() {
		t.Error("something is left to pull")
	}
}
