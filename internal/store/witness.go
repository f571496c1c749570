package store

import (
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/kidglove/kidglove/internal/disk"
)

// A witness notes where one run of a read looks, while someone else holds the lock. See beside.go.
type witness struct {
	store    *Store
	settled  int64        // the newest change whose renames were over when the read began
	renaming []*footprint // of a later change that was renaming by then

	// discard closes what the run has left open, if it must be repeated. It may be nil.
	discard func()

	searched string // the path that a search starts from, or ""

	mu         sync.Mutex // a search looks from several goroutines
	seen       []sighting
	everything bool  // the read reached the workspace by another way, so its looks are unknown
	refused    int64 // the change for whose sake a look was refused, or 0
}

func (s *Store) newWitness() (*witness, error) {
	settled, isLast, err := s.lastSettled()
	w := &witness{store: s, settled: settled}
	if err != nil || isLast {
		return w, err
	}
	begun, err := s.lastBegun()
	if err == nil {
		w.renaming, err = s.footprintsBetween(settled, begun)
	}
	return w, err
}

var errRenaming = errors.New("a commit is renaming it")

// admit notes a look. It refuses one that is known to be in vain, and every look after that. This ends a search
// early, and on Windows keeps it from holding open a folder that the commit must move.
func (w *witness) admit(at sighting) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.seen = append(w.seen, at)
	for _, f := range w.renaming {
		if w.refused == 0 && f.disturbs(at) {
			w.refused = f.change
		}
	}
	if w.refused != 0 {
		return errRenaming
	}
	return nil
}

// disturbedBy returns the newest change whose renames the read may have seen half done, or 0.
func (w *witness) disturbedBy() (int64, error) {
	if w.refused != 0 {
		return w.refused, nil
	}
	begun, err := w.store.lastBegun()
	if err != nil {
		return 0, err
	}
	footprints, err := w.store.footprintsBetween(w.settled, begun)
	for _, f := range footprints {
		if w.everything || slices.ContainsFunc(w.seen, f.disturbs) {
			return f.change, nil
		}
	}
	return 0, err
}

// look makes one look at the disk before the witness.
func look[T any](w *witness, at sighting, op func() (T, error)) (result T, err error) {
	if err := w.admit(at); err != nil {
		return result, err
	}
	return op()
}

// A witnessedDisk is the workspace's disk, for reading before a witness.
type witnessedDisk struct {
	disk.Disk
	*witness
}

func (d witnessedDisk) Lstat(p string) (disk.Info, error) {
	return look(d.witness, sighting{path: p}, func() (disk.Info, error) { return d.Disk.Lstat(p) })
}

func (d witnessedDisk) Readlink(p string) (string, error) {
	return look(d.witness, sighting{path: p}, func() (string, error) { return d.Disk.Readlink(p) })
}

func (d witnessedDisk) Open(p string) (disk.File, error) {
	return look(d.witness, sighting{path: p}, func() (disk.File, error) { return d.Disk.Open(p) })
}

func (d witnessedDisk) OpenDir(p string) (disk.Dir, error) {
	return d.openDir(p, func() (disk.Dir, error) { return d.Disk.OpenDir(p) })
}

// openDir takes a folder that a search opens for listed, because the search may have its entries in a cache.
func (w *witness) openDir(p string, open func() (disk.Dir, error)) (disk.Dir, error) {
	isSearched := w.searched == "." || w.searched != "" && strings.HasPrefix(p+"/", w.searched+"/")
	at := sighting{path: p, listed: isSearched}
	dir, err := look(w, at, open)
	if err != nil {
		return nil, err
	}
	return witnessedDir{Dir: dir, witness: w, at: at}, nil
}

type witnessedDir struct {
	disk.Dir
	witness *witness
	at      sighting
}

// List leaves out temporary entries, which a read under the lock would not meet.
func (d witnessedDir) List() ([]disk.Entry, error) {
	entries, err := look(d.witness, sighting{path: d.at.path, listed: true}, d.Dir.List)
	return slices.DeleteFunc(entries, func(e disk.Entry) bool { return strings.HasPrefix(e.Name, tempPrefix) }), err
}

func (d witnessedDir) Lstat(name string) (disk.Info, error) {
	if d.at.listed { // which covers its entries
		return d.Dir.Lstat(name)
	}
	return look(d.witness, d.entry(name), func() (disk.Info, error) { return d.Dir.Lstat(name) })
}

func (d witnessedDir) Open(name string) (disk.File, error) {
	if d.at.listed {
		return d.Dir.Open(name)
	}
	return look(d.witness, d.entry(name), func() (disk.File, error) { return d.Dir.Open(name) })
}

func (d witnessedDir) OpenDir(name string) (disk.Dir, error) {
	return d.witness.openDir(d.entry(name).path, func() (disk.Dir, error) { return d.Dir.OpenDir(name) })
}

func (d witnessedDir) entry(name string) sighting { return sighting{path: join(d.at.path, name)} }
