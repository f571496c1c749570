package sandbox

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/kidglove/kidglove/backend/sandbox/internal/engine"
	"github.com/kidglove/kidglove/internal/disk"
	"github.com/kidglove/kidglove/internal/fault"
	"github.com/kidglove/kidglove/internal/statedir"
)

const (
	recordVersion = 1
	recordSuffix  = ".json"
	longestName   = 63 - len("kidglove-")
)

// A record is what the host knows of a sandbox, and all that it trusts.
type record struct {
	Version             int
	Address, Dir, Owner string
	Created, Expires    time.Time
	Network             bool
	Deny, Reveal        []string
	Guest               string   // its path in the sandbox
	Ready               bool     // the copy is whole
	Extras              []string // the tops of the ignored trees that were sent along
	Ignored             bool     // the host had ignored paths when the copy was made
	Baseline            manifest // the files as both sides last had them
}

// indexIn finds the recorded sandbox in boxes, or returns -1. Another workspace's of the same name does not count.
func (r *record) indexIn(boxes []engine.Box, name string) int {
	return slices.IndexFunc(boxes, func(b engine.Box) bool { return b.Name == name && b.Owner == r.Owner })
}

func sameFolder(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}

// A slot is a sandbox's place in the state folder: its record and its locks.
type slot struct{ dir, name string }

func recordsDir(stateDir string) (string, error) {
	dir, err := statedir.Dir(stateDir)
	return filepath.Join(dir, "sandboxes"), err
}

func openSlot(stateDir, name string) (slot, error) {
	if !isLabel(name, longestName) {
		return slot{}, fault.Invalid.Errorf("%q cannot name a sandbox; use up to %d lower-case letters, "+
			"digits and inner hyphens", name, longestName)
	}
	dir, err := recordsDir(stateDir)
	if err == nil {
		err = stateFailed(os.MkdirAll(dir, 0o700))
	}
	return slot{dir: dir, name: name}, err
}

func stateFailed(err error) error {
	if err == nil {
		return nil
	}
	return fault.IO.Errorf("keeping the sandbox's record in the state folder (KIDGLOVE_STATE_DIR): %v", err)
}

func (s slot) file(suffix string) string { return filepath.Join(s.dir, s.name+suffix) }

// lock gives one caller at a time the right to change the record.
func (s slot) lock(ctx context.Context) (unlock func(), err error) {
	for ctx.Err() == nil {
		lock, err := disk.OpenLock(s.file(".lock"))
		if err != nil {
			return nil, stateFailed(err)
		}
		if err := lock.Acquire(ctx); err != nil {
			lock.Close()
			return nil, cmp.Or(ctx.Err(), stateFailed(err))
		}
		// The last holder may have removed the file, and a lock on a removed file excludes nobody.
		held, _ := lock.Stat()
		if named, err := os.Stat(s.file(".lock")); err == nil && os.SameFile(held, named) {
			return func() { s.unlock(lock) }, nil
		}
		lock.Close()
	}
	return nil, ctx.Err()
}

// unlock releases the lock, and removes the lock files if the sandbox is gone.
func (s slot) unlock(lock *disk.Lock) {
	if _, err := os.Stat(s.file(recordSuffix)); errors.Is(err, fs.ErrNotExist) {
		os.Remove(s.file(".users"))
		os.Remove(s.file(".lock"))
	}
	lock.Close()
}

// use marks the sandbox as open, until the result is closed or the process ends.
func (s slot) use() (*disk.Lock, error) {
	user, err := disk.OpenLock(s.file(".users"))
	if err != nil {
		return nil, stateFailed(err)
	}
	if err := user.AcquireShared(); err != nil {
		user.Close()
		return nil, stateFailed(err)
	}
	return user, nil
}

// inUse reports whether anyone has the sandbox open. If that cannot be told, it says yes.
func (s slot) inUse() bool {
	users, err := disk.OpenLock(s.file(".users"))
	if err != nil {
		return true
	}
	defer users.Close()
	return !users.Try()
}

func (s slot) load() (*record, error) {
	data, err := os.ReadFile(s.file(recordSuffix))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fault.NotFound.Errorf("there is no sandbox %s; see those that exist with: kidglove sandbox ls", s.name)
	}
	if err != nil {
		return nil, stateFailed(err)
	}
	var r record
	err = json.Unmarshal(data, &r)
	switch {
	case r.Version > recordVersion:
		return nil, fault.Unsupported.Errorf("the sandbox %s was made by a newer kidglove; use that one", s.name)
	case err != nil || r.Version != recordVersion:
		return nil, fault.IO.Errorf("%s is damaged; delete it, and remove the container or pod kidglove-%s",
			s.file(recordSuffix), s.name)
	}
	return &r, nil
}

// save replaces the record, whole or not at all.
func (s slot) save(r *record) error {
	r.Version = recordVersion
	return stateFailed(statedir.SaveJSON(s.file(recordSuffix), r))
}

// forget removes only the record.
func (s slot) forget() error { return stateFailed(os.Remove(s.file(recordSuffix))) }

// remove takes the lock, and removes the sandbox and its record.
func (s slot) remove(ctx context.Context) error {
	unlock, err := s.lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	r, err := s.load()
	if err != nil {
		return err
	}
	return s.discardRecorded(ctx, r)
}

// discardRecorded is like discard, but spares a container that has only its name in common with r.
func (s slot) discardRecorded(ctx context.Context, r *record) error {
	e, _, err := findEngine(r.Address)
	if err != nil {
		return err
	}
	boxes, err := e.List(ctx)
	if err != nil {
		return err
	}
	if r.indexIn(boxes, s.name) < 0 {
		return s.forget()
	}
	return s.discard(ctx, e)
}

// discard removes the sandbox and its record. The caller holds the lock.
func (s slot) discard(ctx context.Context, e engine.Engine) error {
	if err := e.Remove(ctx, s.name); err != nil && !errors.Is(err, fault.NotFound) {
		return err
	}
	return s.forget()
}
