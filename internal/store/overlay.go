package store

import (
	"io/fs"
	"path"

	"github.com/kidglove/kidglove/internal/disk"
)

// openDir shows a folder of the tree as a folder of a disk, which is how one
// search engine serves a transaction too.
func (t *tree) openDir(n *node) (disk.Dir, error) {
	if !n.isDir() {
		return nil, fs.ErrNotExist
	}
	if n.origin == "" {
		return overlay{tree: t, node: n}, nil
	}
	base, err := t.disk().OpenDir(n.origin)
	if err != nil || !t.changed {
		return base, err
	}
	return overlay{tree: t, node: n, base: base}, nil
}

func (t *tree) list(n *node) ([]disk.Entry, error) {
	dir, err := t.openDir(n)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	return dir.List()
}

// An overlay is a [disk.Dir] that shows a folder of the tree: the children that the
// tree knows, and for all other names the entries on the disk.
type overlay struct {
	tree *tree
	node *node
	base disk.Dir // nil for a new folder
}

func (o overlay) List() (entries []disk.Entry, err error) {
	var below []disk.Entry
	if o.base != nil {
		below, err = o.base.List()
	}
	for _, e := range below {
		if _, known := o.node.children[e.Name]; !known {
			entries = append(entries, e)
		}
	}
	for name, child := range o.node.children {
		if child != nil {
			entries = append(entries, disk.Entry{Name: name, Type: child.info.Mode.Type()})
		}
	}
	return entries, err
}

// treeOrDisk asks the tree about a name that it knows, and the disk about any other.
func treeOrDisk[T any](
	o overlay, name string, inTree func(*node) (T, error), onDisk func(disk.Dir, string) (T, error),
) (none T, err error) {
	switch child, known := o.node.children[name]; {
	case child != nil:
		return inTree(child)
	case known || o.base == nil:
		return none, fs.ErrNotExist
	}
	return onDisk(o.base, name)
}

func (o overlay) Lstat(name string) (disk.Info, error) {
	return treeOrDisk(o, name, func(n *node) (disk.Info, error) { return n.stat(), nil }, disk.Dir.Lstat)
}

func (o overlay) Open(name string) (disk.File, error) {
	return treeOrDisk(o, name, o.tree.open, disk.Dir.Open)
}

func (o overlay) OpenDir(name string) (disk.Dir, error) {
	return treeOrDisk(o, name, o.tree.openDir, disk.Dir.OpenDir)
}

func (o overlay) Close() error {
	if o.base == nil {
		return nil
	}
	return o.base.Close()
}

// walk calls visit for everything below dir, a folder before its entries, and
// enters the folders for which visit returns true. It closes dir.
func walk(dir disk.Dir, prefix string, visit func(dir disk.Dir, p string, e disk.Entry) (bool, error)) error {
	defer dir.Close()
	entries, err := dir.List()
	if err != nil {
		return err
	}
	for _, e := range entries {
		p := path.Join(prefix, e.Name)
		enter, err := visit(dir, p, e)
		if err == nil && enter && e.Type.IsDir() {
			var below disk.Dir
			if below, err = dir.OpenDir(e.Name); err == nil {
				err = walk(below, p, visit)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}
