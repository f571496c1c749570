// Package memory provides a workspace whose files and history are in memory. It
// behaves like a local one, and writes nothing to disk.
package memory

import (
	"io"
	"io/fs"
	"path"

	"github.com/kidglove/kidglove"
	"github.com/kidglove/kidglove/internal/backend"
	"github.com/kidglove/kidglove/internal/disk"
	"github.com/kidglove/kidglove/internal/fault"
	"github.com/kidglove/kidglove/internal/statedir"
	"github.com/kidglove/kidglove/internal/store"
	"github.com/kidglove/kidglove/internal/text"
)

// New returns an empty workspace. Options may be nil.
func New(options *kidglove.Options) (*kidglove.Workspace, error) {
	return open(config(options))
}

// Load returns a workspace that starts as a copy of dir, with no history. An
// absolute path inside dir names the copy. A
// folder of more than Limits.TxBytes is refused. Options may be nil.
func Load(dir string, options *kidglove.Options) (_ *kidglove.Workspace, err error) {
	c := config(options)
	if c.Roots, err = statedir.Roots(dir); err != nil {
		return nil, err
	}
	source, err := disk.OpenFolder(c.Roots[0])
	if err != nil {
		return nil, fault.At("open workspace", dir, err)
	}
	defer source.Close()
	if top, err := statedir.Dir(c.Options.StateDir); err == nil {
		if top, err = disk.RealPath(top); err == nil {
			c.StatePath = statedir.Inside(c.Roots[0], top)
		}
	}
	files := disk.NewMemory()
	c.Disk = files
	l := loader{from: source, to: files, skip: c.StatePath, room: backend.OrDefaults(c.Options.Limits).TxBytes}
	if err := l.copyDir("."); err != nil {
		return nil, err
	}
	return open(c)
}

func config(options *kidglove.Options) store.Config {
	c := store.Config{Disk: disk.NewMemory(), State: disk.NewMemory(), Lock: disk.NewLock()}
	if options != nil {
		c.Options = *options
	}
	return c
}

func open(c store.Config) (*kidglove.Workspace, error) {
	s, err := store.New(c)
	if err != nil {
		return nil, err
	}
	return kidglove.New(s), nil
}

// A loader copies a folder into memory.
type loader struct {
	from disk.Disk
	to   *disk.Memory
	skip string // the state folder, if that lies inside
	room int64  // how many more bytes it may copy
}

func (l *loader) copyDir(dir string) error {
	entries, err := disk.List(l.from, dir)
	if err != nil {
		return err
	}
	for _, e := range entries {
		p := path.Join(dir, e.Name)
		if p == l.skip {
			continue
		}
		if err := l.copy(p); err != nil && !disk.Absent(err) { // an entry may go away meanwhile
			return fault.At("load", text.Name(p), err)
		}
	}
	return nil
}

func (l *loader) copy(p string) error {
	info, err := l.from.Lstat(p)
	if err != nil {
		return err
	}
	attrs := disk.Attrs{Mode: &info.Mode}
	switch {
	case info.Mode.IsDir():
		if err := l.to.Mkdir(p, attrs); err != nil {
			return err
		}
		return l.copyDir(p)
	case info.Mode.IsRegular():
		return l.copyFile(p, attrs)
	case info.Mode.Type() == fs.ModeSymlink:
		target, err := l.from.Readlink(p)
		if err != nil {
			return err
		}
		return l.to.Symlink(target, p)
	}
	return l.to.AddSpecial(p, info.Mode)
}

func (l *loader) copyFile(p string, attrs disk.Attrs) error {
	source, err := l.from.Open(p)
	if err != nil {
		return err
	}
	defer source.Close()
	l.room -= source.Info().Size
	if l.room < 0 {
		return fault.TooLarge.Errorf("the folder is too large to copy into memory; choose a smaller one, " +
			"or raise the limit tx-bytes")
	}
	data := make([]byte, source.Info().Size)
	if _, err := io.ReadFull(disk.Content(source), data); err != nil {
		return err
	}
	file, err := l.to.Create(p, attrs)
	if err != nil {
		return err
	}
	if _, err := file.WriteAt(data, 0); err != nil {
		return err
	}
	return l.to.SetLinks(p, source.Info().Links)
}
