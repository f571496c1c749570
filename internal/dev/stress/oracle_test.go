//go:build linux

package stress

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const tempPrefix = ".kidglove-tmp-"

// boards are files in which every client has one line.
var boards = []string{"shared/left", "shared/right/board"}

// A share is what one client alone changes: the files in its folder, and its line of each board.
// A document stands for what [contentOf] finds in it.
type share map[string]string

func (s share) countTexts() (n int) {
	for path := range s {
		if strings.HasSuffix(path, ".txt") {
			n++
		}
	}
	return n
}

// shareOf reads the disk itself, so that no fault in kidglove can hide one.
func (s site) shareOf(client string) (share, error) {
	found := share{}
	err := fs.WalkDir(os.DirFS(s.workspace), client, func(path string, e fs.DirEntry, err error) error {
		if err != nil || e.IsDir() {
			return err
		}
		content, err := os.ReadFile(s.path(path))
		if err == nil {
			found[path], err = contentOf(path, content)
		}
		return err
	})
	for _, board := range boards {
		content, readErr := os.ReadFile(s.path(board))
		err = errors.Join(err, readErr)
		for line := range strings.Lines(string(content)) {
			if strings.HasPrefix(line, client+"=") {
				found[board] += line
			}
		}
	}
	return found, err
}

func inDoubt(outcome string) bool { return outcome == noAnswer || outcome == "unknown_outcome" }

// judge says whether a call that was to turn before into after has kept its promise.
func judge(outcome string, before, after, found share) error {
	switch absent, whole := maps.Equal(found, before), maps.Equal(found, after); {
	case outcome == ok && !whole:
		return fmt.Errorf("an acknowledged change is lost: %s", difference(after, found))
	case inDoubt(outcome) && !whole && !absent:
		return fmt.Errorf("a change is half done: %s", difference(after, found))
	case outcome != ok && !inDoubt(outcome) && !absent:
		return fmt.Errorf("a call that failed has changed something: %s", difference(before, found))
	}
	return nil
}

func difference(want, found share) (text string) {
	both := maps.Clone(want)
	maps.Copy(both, found)
	for _, path := range slices.Sorted(maps.Keys(both)) {
		if want[path] != found[path] {
			text += fmt.Sprintf("\n  %s has %d bytes, %.30q; want %d, %.30q", path, len(found[path]), found[path], len(want[path]), want[path])
		}
	}
	return text
}

// An appended is a line that was sent to the end of a file that others append to as well.
type appended struct{ path, line, outcome string }

// judgeAppends wants an acknowledged line once, a refused one never, and none twice.
func (s site) judgeAppends(all []appended) error {
	counts := map[string]map[string]int{}
	for _, a := range all {
		if counts[a.path] == nil {
			counts[a.path] = map[string]int{}
			content, _ := os.ReadFile(s.path(a.path)) // an absent file has no lines
			for line := range strings.Lines(string(content)) {
				counts[a.path][line]++
			}
		}
		if n := counts[a.path][a.line]; n > 1 || !inDoubt(a.outcome) && (n == 1) != (a.outcome == ok) {
			return fmt.Errorf("%s holds %q %d times, and its outcome was %s", a.path, a.line, n, a.outcome)
		}
	}
	return nil
}

// leftovers lists what commits, commands and rollbacks have left behind.
func (s site) leftovers() (paths []string, err error) {
	err = filepath.WalkDir(s.top, func(path string, e fs.DirEntry, err error) error {
		for _, sign := range []string{tempPrefix, ".recovered-", "running-", "output-"} {
			if err == nil && strings.Contains(e.Name(), sign) {
				paths = append(paths, path)
			}
		}
		return err
	})
	return paths, err
}

func TestOracleSeesEachBreach(t *testing.T) {
	before, after, half := share{"a": "1", "b": "1"}, share{"a": "2", "b": "2"}, share{"a": "2", "b": "1"}
	for outcome, allowed := range map[string][3]bool{ok: {false, true}, "io": {true}, noAnswer: {true, true}} {
		for i, found := range []share{before, after, half} {
			if err := judge(outcome, before, after, found); (err == nil) != allowed[i] {
				t.Errorf("%s with %v: %v", outcome, found, err)
			}
		}
	}
	s := newSite(t, t.TempDir())
	s.put(t, "log", "once\ntwice\ntwice\n")
	for _, a := range []appended{{"log", "lost\n", ok}, {"log", "once\n", "io"}, {"log", "twice\n", noAnswer}} {
		if s.judgeAppends([]appended{a}) == nil {
			t.Errorf("%q passes", a)
		}
	}
	s.put(t, "d/"+tempPrefix+"x.new", "")
	if left, err := s.leftovers(); len(left) != 1 {
		t.Errorf("leftovers: %q, %v", left, err)
	}
}
