package search

import (
	"io/fs"
	"strings"

	"github.com/kidglove/kidglove/internal/disk"
	"github.com/kidglove/kidglove/internal/fault"
	"github.com/kidglove/kidglove/internal/text"
)

const gitFolder = ".git"

// An entry is a name in a folder that is open.
type entry struct {
	parent disk.Dir // nil for the root
	name   string
	path   string // from the root, as the disk has it
	shown  string // the path as results have it
	mode   fs.FileMode
}

// rootEntry returns the entry of the workspace's root.
func rootEntry() entry { return entry{name: ".", path: ".", shown: ".", mode: fs.ModeDir} }

func (e entry) isDir() bool { return e.mode.IsDir() }

// shownName is the name as results have it.
func (e entry) shownName() string { return e.shown[strings.LastIndexByte(e.shown, '/')+1:] }

// pathOf returns the path of a name in the folder e.
func (e *entry) pathOf(name string) string {
	if e.path == "." {
		return name
	}
	return e.path + "/" + name
}

// child returns an entry of the folder e, which is open as dir.
func (e entry) child(dir disk.Dir, name string, mode fs.FileMode) entry {
	c := entry{parent: dir, name: name, path: e.pathOf(name), shown: text.Name(name), mode: mode}
	if c.shown == name && e.shown == e.path {
		c.shown = c.path // the usual case, which saves an allocation
	} else if e.path != "." {
		c.shown = e.shown + "/" + c.shown
	}
	return c
}

// enter opens and lists the folder that e is. The caller closes it.
func (e entry) enter(known *listings) (*listedFolder, error) {
	dir, err := e.parent.OpenDir(e.name)
	if err != nil {
		return nil, err
	}
	f, err := known.list(folder{e, dir})
	if err != nil {
		dir.Close()
	}
	return f, err
}

// A folder is an entry that is open.
type folder struct {
	entry
	dir disk.Dir
}

// A listedFolder is a folder with its entries.
type listedFolder struct {
	folder
	entries []disk.Entry // may be the cache's, and must not be changed
	slots   []slot       // one for each entry, or none if the folder is not cached
	rules   *ruleStack   // in force in the folder
}

func (f *listedFolder) entryAt(index int) entry {
	return f.child(f.dir, f.entries[index].Name, f.entries[index].Type)
}

func (f *listedFolder) candidate(index int) candidate {
	c := candidate{parent: f.dir, name: f.entries[index].Name}
	if f.slots != nil {
		c.slot = &f.slots[index]
	}
	return c
}

// candidate returns a file that a search names, to be examined by itself.
func (e entry) candidate() candidate { return candidate{parent: e.parent, name: e.name} }

// A target is the file or folder that a search names.
type target struct {
	entry
	dir   disk.Dir // the target itself, if it is a folder
	above []folder // from the root down to its parent
}

// openTarget opens each folder from the root to the scope's path.
func openTarget(s Scope) (*target, error) {
	t := &target{entry: rootEntry(), dir: s.Root}
	if s.Path == "" || s.Path == "." {
		return t, nil
	}
	for name := range strings.SplitSeq(s.Path, "/") {
		if err := t.descend(name); err != nil {
			t.close()
			return nil, fault.At("search", text.Name(s.Path), err)
		}
	}
	return t, nil
}

// descend moves t to its entry of this name, and leaves the folders above it open.
func (t *target) descend(name string) error {
	if t.dir == nil {
		return fault.NotFound.Errorf("%s is not a folder", t.shown)
	}
	info, err := t.dir.Lstat(name)
	if err != nil {
		return err
	}
	var dir disk.Dir
	if info.Mode.IsDir() {
		if dir, err = t.dir.OpenDir(name); err != nil {
			return err
		}
	}
	t.above = append(t.above, folder{t.entry, t.dir})
	t.entry = t.child(t.dir, name, info.Mode.Type())
	t.dir = dir
	return nil
}

// close closes all but the root, which is the caller's.
func (t *target) close() {
	if len(t.above) == 0 {
		return
	}
	for _, f := range t.above[1:] {
		_ = f.dir.Close()
	}
	if t.dir != nil {
		_ = t.dir.Close()
	}
}
