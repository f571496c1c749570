package files

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/kidglove/kidglove/internal/text"
)

// maxWriters is how many calls of one set stage their changes at once. It bounds the memory that they take.
const maxWriters = 4

// wholeWorkspace is the path to claim for a call beside which no other may write.
const wholeWorkspace = "."

// claims order the writing calls of one set. A call claims the paths that it is about, and runs once every
// earlier call that claims one of them, or a folder above, has ended. So the seen versions of a file change in
// the order of its commits, and no call computes a change that another of the set makes useless.
type claims struct {
	mu    sync.Mutex
	queue []*claim // running and waiting, oldest first
}

// A claim is one call's place in the queue. The mutex of the claims guards it.
type claim struct {
	paths   pathSet
	granted chan struct{} // closed when it may run
	running bool
	missed  []pathSet // of the claims that ended while it ran
}

// take waits until the paths are the caller's. After an error there is nothing to release.
func (cs *claims) take(ctx context.Context, paths []string) (*claim, error) {
	c := &claim{paths: newPathSet(paths), granted: make(chan struct{})}
	cs.mu.Lock()
	cs.queue = append(cs.queue, c)
	cs.grant()
	cs.mu.Unlock()
	if err := c.wait(ctx); err != nil {
		cs.release(c)
		return nil, err
	}
	return c, nil
}

func (c *claim) wait(ctx context.Context) error {
	select {
	case <-c.granted:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (cs *claims) release(c *claim) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	cs.queue = slices.DeleteFunc(cs.queue, func(other *claim) bool { return other == c })
	for _, other := range cs.queue {
		if c.running && other.running {
			other.missed = append(other.missed, c.paths)
		}
	}
	cs.grant()
}

// grant starts the claims that have nothing left to wait for. It needs the mutex.
func (cs *claims) grant() {
	running := slices.DeleteFunc(slices.Clone(cs.queue), func(c *claim) bool { return !c.running })
	for i, c := range cs.queue {
		if len(running) >= maxWriters {
			return
		}
		// A later claim may be running on these paths too, if it has widened.
		if c.running || overlapsAny(running, c.paths) || overlapsAny(cs.queue[:i], c.paths) {
			continue
		}
		c.running = true
		running = append(running, c)
		close(c.granted)
	}
}

func overlapsAny(others []*claim, paths pathSet) bool {
	return slices.ContainsFunc(others, func(c *claim) bool { return c.paths.overlaps(paths) })
}

// widen adds resolved paths to a running claim, which may have had them by other names, such as links. It reports
// whether the claim may go on. If another call has had one of them since the claim was granted, or comes first,
// what was staged is void, and the claim must wait again. It keeps its place, so that a later undo stays later.
func (cs *claims) widen(c *claim, paths []string) bool {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	paths = slices.DeleteFunc(slices.Clone(paths), func(p string) bool { return c.paths.relatesTo(claimKey(p)) })
	if len(paths) == 0 {
		return true
	}
	more := newPathSet(paths)
	for _, p := range paths {
		c.paths.add(p)
	}
	earlier := cs.queue[:slices.Index(cs.queue, c)]
	holds := func(other *claim) bool { return other.running && other != c && other.paths.overlaps(more) }
	if !overlapsAny(earlier, more) && !slices.ContainsFunc(cs.queue, holds) && !slices.ContainsFunc(c.missed, more.overlaps) {
		return true
	}
	c.running = false
	c.missed = nil
	c.granted = make(chan struct{})
	cs.grant()
	return false
}

// A pathSet maps each of its paths to true, and the folders above them to false.
type pathSet map[string]bool

func newPathSet(paths []string) pathSet {
	set := pathSet{}
	for _, p := range paths {
		set.add(p)
	}
	return set
}

// claimKey gives one form to the usual spellings of a path. Where case matters, that can only add a wait.
func claimKey(p string) string {
	return strings.ToLower(text.Fold(path.Clean("./" + filepath.ToSlash(p))))
}

// folderOf returns the folder that a key is in.
func folderOf(key string) string {
	if i := strings.LastIndexByte(key, '/'); i >= 0 {
		return key[:i]
	}
	return wholeWorkspace
}

func (s pathSet) add(p string) {
	const deepest = 32 // the folders and endings of a deeper path would be slow to add
	key := claimKey(p)
	if strings.Count(key, "/") > deepest {
		key = wholeWorkspace
	}
	s.addKey(key)
	if filepath.IsLocal(p) {
		return
	}
	// It begins with one of the workspace's own paths, which only the backend knows. So any ending may be meant.
	for i := range len(key) {
		if key[i] == '/' {
			s.addKey(key[i+1:])
		}
	}
}

func (s pathSet) addKey(key string) {
	s[key] = true
	for key != wholeWorkspace {
		key = folderOf(key)
		if _, known := s[key]; known {
			return
		}
		s[key] = false
	}
}

// relatesTo reports whether a key is one of the paths, or lies above or below one.
func (s pathSet) relatesTo(key string) bool {
	if _, known := s[key]; known {
		return true
	}
	for key != wholeWorkspace {
		key = folderOf(key)
		if s[key] {
			return true
		}
	}
	return false
}

func (s pathSet) overlaps(other pathSet) bool {
	if len(other) < len(s) {
		s, other = other, s
	}
	for key, isPath := range s {
		if otherIsPath, shared := other[key]; shared && (isPath || otherIsPath) {
			return true
		}
	}
	return false
}
