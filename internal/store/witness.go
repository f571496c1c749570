package store

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/kidglove/kidglove/internal/disk"
)

// A witness notes where one run of a read looks, while someone else holds the lock. See beside.go.
type witness struct {
	store    *Store
	ctx      context.Context
	settled  int64        // the newest change whose renames were over when the read began
	pending  bool         // a later change was logged by then
	renaming []*footprint // of that change, if it was renaming

	// patient is for a draft's tree, which keeps what it sees, and so cannot simply read again. Each single look
	// then waits until it has seen a committed state.
	patient bool
	failure error // why such a look gave up; all later ones fail with it too

	searched string // the path that a search starts from, or ""

	mu         sync.Mutex // a search looks from several goroutines
	seen       []sighting
	everything bool  // the read reached the workspace by another way, so its looks are unknown
	refused    int64 // the change for whose sake a look was refused, or 0
}

func (s *Store) newWitness(ctx context.Context) (*witness, error) {
	settled, isLast, err := s.lastSettled()
	w := &witness{store: s, ctx: ctx, settled: settled, pending: !isLast}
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
	if w == nil {
		return nil
	}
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

var errAboutToChange = errors.New("a commit is about to change it")

// isAboutToChange reports whether the commit that was under way when the read began changes the entry at p.
func (w *witness) isAboutToChange(p string) bool {
	if w == nil || !w.pending {
		return false
	}
	footprints, _ := w.store.footprintsBetween(w.settled, w.settled+1) // without them, the look is checked like any other
	return len(footprints) > 0 && footprints[0].disturbs(sighting{path: p})
}

// missLooks notes that the read reaches the workspace by a way that the witness does not watch.
func (w *witness) missLooks() { w.everything, w.patient = true, false }

// gaveUp returns why a patient look gave up, for a caller that would take that error for an absent entry.
func (w *witness) gaveUp() error {
	if w == nil {
		return nil
	}
	return w.failure
}

// look makes one look at the disk before the witness.
func look[T any](w *witness, at sighting, op func() (T, error)) (result T, err error) {
	if w.patient {
		return lookPatiently(w, at, op)
	}
	if err := w.admit(at); err != nil {
		return result, err
	}
	return op()
}

func lookPatiently[T any](w *witness, at sighting, op func() (T, error)) (result T, err error) {
	if w.failure != nil {
		return result, w.failure
	}
	discard := func() {
		if opened, ok := any(result).(io.Closer); ok && err == nil {
			_ = opened.Close() // nothing was written
		}
		result = *new(T)
	}
	w.seen = append(w.seen, at)
	again := func() error {
		discard()
		result, err = op()
		return nil
	}
	w.failure = w.store.withCommitted(w.ctx, func(single *witness) error {
		if single.isAboutToChange(at.path) {
			return errAboutToChange
		}
		if refusal := single.admit(at); refusal != nil {
			return refusal
		}
		return again()
	})
	// The old entry would only lead the draft into a conflict. The queue for the lock gives every writer its turn.
	if errors.Is(w.failure, errAboutToChange) {
		w.failure = w.store.withLock(w.ctx, again)
	}
	if w.failure != nil {
		discard()
		return result, w.failure
	}
	return result, err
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
func (d witnessedDir) List() (entries []disk.Entry, err error) {
	list := d.Dir.List
	if d.witness.patient { // it may have to list again, which an open folder cannot
		list = func() ([]disk.Entry, error) { return disk.List(d.witness.store.disk, d.at.path) }
	}
	entries, err = look(d.witness, sighting{path: d.at.path, listed: true}, list)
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
