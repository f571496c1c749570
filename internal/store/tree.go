package store

import (
	"bytes"
	"io"
	"io/fs"
	"maps"

	"github.com/kidglove/kidglove/internal/disk"
)

// A tree is the workspace as it would be after some operations. It reads the disk
// as it needs to, and never writes it.
type tree struct {
	store *Store
	root  *node
	// removed holds, by origin, the disk's entries that were deleted, replaced or moved.
	removed map[string]*node
	// reads holds what the disk had where the tree looked. It is nil for a tree that
	// will not be committed.
	reads readSet
	// cursor is set while a path is resolved.
	cursor *cursor
	// witness is set while the tree is read without the store's lock.
	witness *witness

	exceptions exceptions // of an undo

	changed  bool  // the tree may differ from the disk
	ops      int   // operations so far, against Limits.TxOps
	written  int64 // bytes so far, against Limits.TxBytes
	compared int   // names compared for suggestions so far, against maxCompared
}

// A node is an entry of a tree: one that is on the disk, in its place or moved,
// or one to be made. A changed file is a new node in place of the old one.
type node struct {
	origin string    // its path on the disk; empty if it is to be made
	info   disk.Info // as on the disk; of a new node, the type and size

	attrs  disk.Attrs // of a new node; of a folder on the disk, a new mode
	data   []byte     // of a new file, or the target of a new link
	source string     // the file on the disk that has the data instead

	children     map[string]*node    // the names looked up so far; nil for absent
	byFoldedName map[string][]string // the names that folding changes; see lookAlikes
	stored       map[string]string   // the names as the disk spells them; see storedName

	// These say how a removed node is to be deleted.
	unsaved   bool // without a copy in the log
	onlyEmpty bool // only if the folder is still empty
}

func (s *Store) newTree(reads readSet) *tree {
	root := &node{origin: ".", info: disk.Info{Mode: fs.ModeDir | 0o755}}
	return &tree{store: s, root: root, removed: map[string]*node{}, reads: maps.Clone(reads)}
}

// disk returns the disk through which the tree reads. No witness watches that of a readable folder.
func (t *tree) disk() disk.Disk {
	if t.witness == nil || t.witness.store != t.store {
		return t.store.disk
	}
	return witnessedDisk{t.store.disk, t.witness}
}

// newNode returns an entry to be made; a kind of 0 is a regular file. It shows the
// usual permissions, since the real ones depend on the umask at the commit.
func newNode(kind fs.FileMode, data []byte) *node {
	usual := fs.FileMode(0o644)
	switch kind {
	case fs.ModeDir:
		usual = 0o755
	case fs.ModeSymlink:
		usual = 0o777
	}
	return &node{info: disk.Info{Mode: kind | usual, Size: int64(len(data)), Links: 1}, data: data}
}

func (n *node) isDir() bool  { return n != nil && n.info.Mode.IsDir() }
func (n *node) isFile() bool { return n != nil && n.info.Mode.IsRegular() }
func (n *node) isLink() bool { return n != nil && n.info.Mode.Type() == fs.ModeSymlink }

// stat returns the node's info, with the mode that the node will have.
func (n *node) stat() disk.Info {
	info := n.info
	if n.attrs.Mode != nil {
		info.Mode = info.Mode.Type() | *n.attrs.Mode
	}
	return info
}

// replacementAttrs returns the attributes of a file that takes n's place.
func (n *node) replacementAttrs() disk.Attrs {
	if n.origin == "" {
		return n.attrs
	}
	mode := n.stat().Mode & disk.ModeBits
	return disk.Attrs{Mode: &mode, Owner: &n.info.Owner, Like: n.origin, Encrypted: n.info.Encrypted}
}

// onDisk returns the path on the disk that has n's content, or "" if none has.
func (n *node) onDisk() string {
	if n.origin != "" {
		return n.origin
	}
	return n.source
}

func (t *tree) open(n *node) (disk.File, error) {
	if origin := n.onDisk(); origin != "" {
		return t.disk().Open(origin)
	}
	if !n.isFile() {
		return nil, disk.ErrNotRegular
	}
	return pendingFile{bytes.NewReader(n.data), n.stat()}, nil
}

func (t *tree) readlink(n *node) (string, error) {
	if n.origin != "" {
		return t.disk().Readlink(n.origin)
	}
	return string(n.data), nil
}

// set puts n, or nothing, under a name that has been looked up.
func (t *tree) set(dir *node, name string, n *node) {
	if old := dir.children[name]; old != nil && old.origin != "" {
		t.removed[old.origin] = old
	}
	t.changed = true
	dir.remember(name, n)
	if n != nil && dir.byFoldedName != nil {
		dir.indexName(name)
	}
}

func (n *node) remember(name string, child *node) {
	if n.children == nil {
		n.children = map[string]*node{}
	}
	n.children[name] = child
}

// A pendingFile is a [disk.File] on content that is not yet committed.
type pendingFile struct {
	io.ReaderAt
	info disk.Info
}

func (f pendingFile) Info() disk.Info { return f.info }
func (pendingFile) Close() error      { return nil }
