package store

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"sync"
	"sync/atomic"
	"time"

	"github.com/kidglove/kidglove/internal/backend"
	"github.com/kidglove/kidglove/internal/disk"
	"github.com/kidglove/kidglove/internal/fault"
	"github.com/kidglove/kidglove/internal/search"
	"github.com/kidglove/kidglove/internal/store/capture"
	"github.com/kidglove/kidglove/internal/store/journal"
	"github.com/kidglove/kidglove/internal/text"
)

// Config is what a store is made of. The store closes the disks, the lock and the flag.
type Config struct {
	Disk  disk.Disk  // the workspace
	State disk.Disk  // holds the log
	Lock  *disk.Lock // shared by every store on the same workspace
	// Steady is shared likewise; see beside.go. If it is nil, reads in other processes wait for more of a commit.
	Steady *disk.Flag

	Folder    string   // the absolute path of State, if commands are to be watched
	Roots     []string // the workspace's absolute paths, the one without links first
	StatePath string   // where kidglove's state lies inside the workspace, if it does
	Options   backend.Options

	// Private lists the absolute paths that Options.AllowRead does not open. Without it, that option is refused.
	Private func() []string

	Site   *Site    // nil for disks that have no path
	Former []string // the identities of the folders that had the workspace's path before
}

// A Store is a [backend.Backend]: the files of one workspace, and their history.
type Store struct {
	view
	disk, state disk.Disk
	lock        *disk.Lock
	steady      *disk.Flag
	site        *Site
	former      []string
	roots       []string
	author      string
	rules       *rules
	settings    backend.Settings
	signatures  *search.Signatures

	readable []*readable
	private  func() []string
	prefix   string // set only in the store of a readable folder's tree, to that folder's path

	now     func() time.Time
	workers int // how many files are written or synced at once

	folder    string
	captureMu sync.Mutex
	capture   *capture.Cache // nil until a command is watched

	captureLock fs.FileInfo // as it was opened; the site's mutex guards it

	jobs       runningJobs
	footprints footprintCache
	closed     atomic.Bool

	log *journal.Log // the lock guards it
}

// lockWait is how long a call waits for other commits.
const lockWait = 2 * time.Minute

// New returns a store. It touches no disk until its first call.
func New(c Config) (*Store, error) {
	rules, err := newRules(c.Options, c.StatePath)
	if err != nil {
		return nil, err
	}
	encoding, err := text.Lookup(c.Options.Encoding)
	if err != nil {
		return nil, err
	}
	if encoding == "" {
		encoding = text.FromLocale()
	}
	s := &Store{
		disk:   c.Disk,
		state:  c.State,
		lock:   c.Lock,
		steady: cmp.Or(c.Steady, new(disk.Flag)),
		site:   c.Site,
		former: c.Former,
		roots:  c.Roots,
		author: c.Options.Author,
		rules:  rules,
		settings: backend.Settings{
			ReadOnly: c.Options.ReadOnly,
			Encoding: encoding,
			Limits:   backend.OrDefaults(c.Options.Limits),
		},
		now:     time.Now,
		workers: 16,
		folder:  c.Folder,
		log:     journal.New(c.State),
	}
	s.private = c.Private
	if err := s.openReadable(c.Options.AllowRead); err != nil {
		s.closeReadable()
		return nil, err
	}
	s.signatures = &search.Signatures{
		Disk: s.disk, Prefer: encoding, Bytes: s.settings.Limits.SignatureBytes, Now: time.Now,
	}
	s.view = view{store: s}
	return s, nil
}

// Settings returns what the store was opened with.
func (s *Store) Settings() backend.Settings { return s.settings }

// Close waits for a commit that is under way, and then closes the disks and the lock.
func (s *Store) Close() error {
	if s.lock.Acquire(context.Background()) != nil {
		return nil // an earlier Close has closed the lock's file
	}
	wasClosed := s.closed.Swap(true)
	s.log.Close()
	s.lock.Release()
	if wasClosed {
		return nil
	}
	s.captureMu.Lock()
	defer s.captureMu.Unlock()
	if s.capture != nil {
		s.capture.Close()
	}
	s.closeReadable()
	s.signatures.Close()
	return errors.Join(s.disk.Close(), s.state.Close(), s.lock.Close(), s.steady.Close())
}

var errClosed = fault.Invalid.Errorf("the workspace is closed: %w", fs.ErrClosed)

// withLock runs fn under the store's lock. First it finishes or rolls back a commit
// that a crash cut short, in any process, so fn never sees one half done.
func (s *Store) withLock(ctx context.Context, fn func() error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	wait, cancel := context.WithTimeoutCause(ctx, lockWait, errLockBusy)
	defer cancel()
	if err := s.lock.Acquire(wait); err != nil {
		return cmp.Or(s.site.Lost(), err)
	}
	return s.holdingLock(fn)
}

// checkOpen fails if the store is closed, or its folders are no longer at their paths.
func (s *Store) checkOpen() error {
	if s.closed.Load() {
		return cmp.Or(s.site.Lost(), errClosed)
	}
	return s.site.Check()
}

// holdingLock is the rest of withLock, for a caller that has just taken the lock. It frees the lock.
func (s *Store) holdingLock(fn func() error) error {
	defer s.lock.Release()
	// This comes after the wait, since a lock whose file has gone meanwhile excludes nobody.
	if err := s.checkOpen(); err != nil {
		return err
	}
	// After a panic the log may hold half a change in memory. Closing the log drops
	// that, and the next call recovers as it would after a crash.
	returned := false
	defer func() {
		if !returned {
			s.log.Close()
		}
	}()
	err := s.recoverLastChange()
	if err == nil {
		err = fn()
	}
	returned = true
	return err
}

var errLockBusy = fault.Busy.Errorf("another kidglove has held this workspace's lock for %v; try again, or end it", lockWait)
