package store

import (
	"path"
	"strings"

	"github.com/kidglove/kidglove/internal/disk"
)

// shallow is the depth up to which walking from the root is as cheap as keeping a folder open.
const shallow = 4

// A cursor keeps open the folder that a resolver has come to. Without it, each name
// of a deep path would be looked up by a walk from the root.
type cursor struct {
	path string
	dir  disk.Dir // nil if none is open
}

// lstat describes the entry of this name in a folder on the disk.
func (t *tree) lstat(folder, name string) (disk.Info, error) {
	if t.cursor != nil && strings.Count(folder, "/") >= shallow && t.cursor.moveTo(t.disk(), folder) {
		return t.cursor.dir.Lstat(name)
	}
	return t.disk().Lstat(join(folder, name))
}

// join is [path.Join] for a clean path and one name, which need no cleaning.
func join(folder, name string) string {
	if folder == "." {
		return name
	}
	return folder + "/" + name
}

// moveTo opens a folder, and reports whether it could. One that may be entered but not listed cannot be opened.
func (c *cursor) moveTo(d disk.Disk, folder string) bool {
	if c.dir != nil && c.path == folder {
		return true
	}
	var next disk.Dir
	var err error
	if c.dir != nil && c.path == parentOf(folder) {
		next, err = c.dir.OpenDir(path.Base(folder))
	} else {
		next, err = d.OpenDir(folder)
	}
	c.close()
	if err == nil {
		c.path, c.dir = folder, next
	}
	return err == nil
}

func (c *cursor) close() {
	if c.dir != nil {
		_ = c.dir.Close()
		c.dir = nil
	}
}
