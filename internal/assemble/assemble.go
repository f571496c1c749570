// Package assemble puts together the backend of a folder on this machine: a store and a terminal.
package assemble

import (
	"errors"
	"io"
	"path/filepath"
	"sync"

	"github.com/kidglove/kidglove/internal/backend"
	"github.com/kidglove/kidglove/internal/command"
	"github.com/kidglove/kidglove/internal/command/launch"
	"github.com/kidglove/kidglove/internal/disk"
	"github.com/kidglove/kidglove/internal/fault"
	"github.com/kidglove/kidglove/internal/statedir"
	"github.com/kidglove/kidglove/internal/store"
)

// Open returns the backend of dir, which must exist.
func Open(dir string, o backend.Options) (*Backend, error) {
	return OpenWrapped(dir, o, func(d disk.Disk) disk.Disk { return d })
}

// OpenWrapped is [Open] with each of the store's two disks passed through wrap, so that
// a caller can change how they behave. A sandbox's guest skips their syncs in this way.
func OpenWrapped(dir string, o backend.Options, wrap func(disk.Disk) disk.Disk) (*Backend, error) {
	first, err := openParts(dir, o, wrap)
	if err != nil {
		return nil, err
	}
	// The process may have another current folder by the time that the workspace is opened again.
	if o.StateDir, err = statedir.Dir(o.StateDir); err != nil {
		return nil, errors.Join(err, first.close())
	}
	path := first.path
	return &Backend{parts: first, reopen: func() (*parts, error) { return openParts(path, o, wrap) }}, nil
}

func openParts(dir string, o backend.Options, wrap func(disk.Disk) disk.Disk) (_ *parts, err error) {
	p := &parts{}
	assembled := make(chan struct{})
	defer close(assembled)
	p.close = sync.OnceValue(func() error {
		<-assembled
		if p.terminal == nil {
			return nil
		}
		// The commands end first, since what they changed goes into the store.
		return errors.Join(p.terminal.Close(), p.store.Close())
	})
	c := store.Config{Options: o}
	var opened []io.Closer
	defer func() {
		if err != nil {
			for _, part := range opened {
				part.Close()
			}
		}
	}()

	if err := launch.CheckNetwork(o.Sandbox); err != nil {
		return nil, err
	}
	if c.Roots, err = statedir.Roots(dir); err != nil {
		return nil, err
	}
	root := c.Roots[0] // the path without links
	if c.Site, err = store.NewSite(c.Roots, func() { _ = p.close() }); err != nil {
		return nil, fault.At("open workspace", dir, err)
	}
	if c.Disk, err = disk.OpenFolder(root); err != nil {
		return nil, fault.At("open workspace", dir, err)
	}
	opened = append(opened, c.Disk)

	folder, err := statedir.Open(c.Options.StateDir, root)
	if err != nil {
		return nil, err
	}
	c.Folder = folder.Path
	c.Private = func() []string { return privatePaths(folder.Top, o.NeverRead) }
	c.StatePath = statedir.Inside(root, folder.Top)
	if c.State, err = disk.OpenFolder(folder.Path); err != nil {
		return nil, fault.At("open", folder.Path, err)
	}
	opened = append(opened, c.State)
	if c.Lock, err = disk.OpenLock(folder.LockPath()); err != nil {
		return nil, err
	}
	opened = append(opened, c.Lock)
	// Reads must work on a full disk, where the flag's file cannot be made.
	if steady, err := disk.OpenFlag(folder.SteadyPath()); err == nil {
		c.Steady = steady
		opened = append(opened, steady)
	}
	lockFile, err := c.Lock.Stat()
	if err != nil {
		return nil, err
	}
	c.Site.AddLock(folder.LockPath(), lockFile)
	cache := filepath.Join(folder.Path, "cache")
	c.Site.AddCache(cache)
	occupant, err := occupy(folder, c.Disk.Identity())
	if err != nil {
		return nil, err
	}
	c.Former = occupant.Former

	c.Disk, c.State = wrap(c.Disk), wrap(c.State)
	s, err := store.New(c)
	if err != nil {
		return nil, err
	}
	if !occupant.Settled {
		settle(s, c.Site, folder, occupant.Identity)
	}
	launcher := launch.New(launch.Config{
		SandboxOptions: c.Options.Sandbox,
		Workspace:      root,
		ReadOnly:       c.Options.ReadOnly,
		State:          folder.Top,
		Cache:          cache,
		HiddenAbove:    s.HiddenAbove,
		Hides:          s.Hides,
		Closed:         c.Options.NeverRead,
	})
	terminal := command.New(command.Config{
		Store: s, Launcher: launcher, Workspace: root, Folder: folder.Path,
		AllowWrite: o.Sandbox.AllowWrite,
	})
	p.store, p.terminal = s, terminal
	p.site, p.path = c.Site, c.Roots[len(c.Roots)-1]
	return p, nil
}

// parts are a store and a terminal on one folder. They close themselves when their site is lost.
type parts struct {
	store    *store.Store
	terminal *command.Terminal
	site     *store.Site
	path     string       // the workspace's absolute path, as it was given
	close    func() error // every call waits for the first
}
