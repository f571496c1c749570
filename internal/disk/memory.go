package disk

import (
	"io/fs"
	"os"
	"path"
	"strings"
	"sync"
	"syscall"
	"time"
)

// Memory is a disk in memory. Permissions are kept but not enforced.
type Memory struct {
	// Now is the disk's clock. Set it, if at all, before the first use.
	Now func() time.Time

	mu       sync.RWMutex
	root     *inode
	owner    Owner
	inodes   uint64    // how many have been made
	unsynced *unsynced // nil unless the disk can crash
}

type inode struct {
	info    Info
	data    []byte // a file's content or a link's target
	entries map[string]*inode
}

// A slot is a name in a folder, taken or not.
type slot struct {
	dir  *inode
	name string
}

func (s slot) get() *inode { return s.dir.entries[s.name] }

func (s slot) set(n *inode) {
	if n == nil {
		delete(s.dir.entries, s.name)
	} else {
		s.dir.entries[s.name] = n
	}
}

// NewMemory returns an empty disk.
func NewMemory() *Memory {
	m := &Memory{Now: time.Now, owner: Owner{UID: os.Geteuid(), GID: os.Getegid()}}
	m.root = m.newInode(fs.ModeDir|0o755, Attrs{})
	return m
}

func (m *Memory) newInode(mode fs.FileMode, attrs Attrs) *inode {
	m.inodes++
	n := &inode{info: Info{Mode: mode, Inode: m.inodes, Links: 1, Owner: m.owner}}
	n.info.Encrypted = attrs.Encrypted
	if attrs.Mode != nil {
		n.info.Mode = mode.Type() | *attrs.Mode&ModeBits
	}
	if attrs.Owner != nil {
		n.info.Owner = *attrs.Owner
	}
	if mode.IsDir() {
		n.entries = map[string]*inode{}
	}
	m.touch(n)
	return n
}

func (m *Memory) touch(n *inode) {
	n.info.Modified = m.Now().UnixNano()
	n.info.Changed = n.info.Modified
}

func (n *inode) stat() Info {
	info := n.info
	info.Size = int64(len(n.data))
	return info
}

// find returns what p leads to from n.
func (n *inode) find(p string) (*inode, error) {
	if p == "." {
		return n, nil
	}
	for name := range strings.SplitSeq(p, "/") {
		if !n.info.Mode.IsDir() {
			return nil, syscall.ENOTDIR
		}
		n = n.entries[name]
		if n == nil {
			return nil, fs.ErrNotExist
		}
	}
	return n, nil
}

func (n *inode) findDir(p string) (*inode, error) {
	n, err := n.find(p)
	if err == nil && !n.info.Mode.IsDir() {
		return nil, syscall.ENOTDIR
	}
	return n, err
}

// slot returns the slot for p. It fails unless p exists if taken is set, and is absent if not.
func (m *Memory) slot(p string, taken bool) (slot, error) {
	dir, err := m.root.findDir(path.Dir(p))
	if err != nil {
		return slot{}, err
	}
	s := slot{dir: dir, name: path.Base(p)}
	switch {
	case taken && s.get() == nil:
		return s, fs.ErrNotExist
	case !taken && (s.get() != nil || p == "."):
		return s, fs.ErrExist
	}
	return s, nil
}

// assign changes slots, all at once.
func (m *Memory) assign(values map[slot]*inode) {
	m.unsynced.noteAssignment(values)
	for s, n := range values {
		s.set(n)
		m.touch(s.dir)
	}
}

func (m *Memory) add(p string, mode fs.FileMode, attrs Attrs, data []byte) (*inode, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	s, err := m.slot(p, false)
	if err != nil {
		return nil, err
	}
	n := m.newInode(mode, attrs)
	n.data = data
	m.assign(map[slot]*inode{s: n})
	return n, nil
}

func (m *Memory) Lstat(p string) (Info, error)  { return memoryDir{m, m.root}.Lstat(p) }
func (m *Memory) Open(p string) (File, error)   { return memoryDir{m, m.root}.Open(p) }
func (m *Memory) OpenDir(p string) (Dir, error) { return memoryDir{m, m.root}.OpenDir(p) }
func (m *Memory) Identity() string              { return "memory" }
func (m *Memory) Close() error                  { return nil }

func (m *Memory) Readlink(p string) (string, error) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	n, err := m.root.find(p)
	if err != nil {
		return "", err
	}
	if n.info.Mode.Type() != fs.ModeSymlink {
		return "", fs.ErrInvalid
	}
	return string(n.data), nil
}

func (m *Memory) Create(p string, attrs Attrs) (Writer, error) {
	n, err := m.add(p, 0o644, attrs, nil)
	if err != nil {
		return nil, err
	}
	return &memoryFile{disk: m, inode: n, modified: attrs.Modified}, nil
}

func (m *Memory) Reopen(p string) (Writer, error) {
	f, err := m.Open(p)
	if err != nil {
		return nil, err
	}
	return f.(*memoryFile), nil
}

func (m *Memory) Mkdir(p string, attrs Attrs) error {
	_, err := m.add(p, fs.ModeDir|0o755, attrs, nil)
	return err
}

func (m *Memory) Symlink(target, p string) error {
	_, err := m.add(p, fs.ModeSymlink|0o777, Attrs{}, []byte(target))
	return err
}

func (m *Memory) Chmod(p string, mode fs.FileMode) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	n, err := m.root.findDir(p)
	if err != nil {
		return err
	}
	m.unsynced.noteChmod(n)
	n.info.Mode = fs.ModeDir | mode&ModeBits
	return nil
}

func (m *Memory) Rename(from, to string) error { return m.swap(from, to, false) }
func (m *Memory) Exchange(a, b string) error   { return m.swap(a, b, true) }

// swap trades the contents of two slots; a rename is a swap with a free one.
func (m *Memory) swap(a, b string, bTaken bool) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	from, err := m.slot(a, true)
	if err != nil {
		return err
	}
	to, err := m.slot(b, bTaken)
	if err != nil {
		return err
	}
	if strings.HasPrefix(b, a+"/") || strings.HasPrefix(a, b+"/") {
		return fs.ErrInvalid
	}
	m.assign(map[slot]*inode{from: to.get(), to: from.get()})
	return nil
}

func (m *Memory) Remove(p string) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	s, err := m.slot(p, true)
	if err != nil {
		return err
	}
	if len(s.get().entries) > 0 {
		return syscall.ENOTEMPTY
	}
	m.assign(map[slot]*inode{s: nil})
	return nil
}

func (m *Memory) SyncDir(p string) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	n, err := m.root.findDir(p)
	if err == nil {
		m.unsynced.syncDir(n)
	}
	return err
}

// AddSpecial makes a pipe, socket or device, which has a name and a mode but cannot be opened.
func (m *Memory) AddSpecial(p string, mode fs.FileMode) error {
	_, err := m.add(p, mode, Attrs{}, nil)
	return err
}

// SetLinks gives a file the count of hard links that its original has.
// The names need not share their content, since a commit writes no file in place.
func (m *Memory) SetLinks(p string, links int) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	n, err := m.root.find(p)
	if err == nil {
		n.info.Links = links
	}
	return err
}
