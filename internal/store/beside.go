package store

import (
	"context"
	"time"

	"github.com/kidglove/kidglove/internal/store/journal"
)

// A read that finds the lock taken does not wait for it. It reads all the same, notes where it looked, and then
// asks the log whether a commit was renaming anything there meanwhile. If so, it waits for those renames and
// reads again. That is sound because every kidglove, of any release, logs a commit's paths before it touches them.
//
// The log does not say when the renames begin, nor when a commit record has been synced. So a commit raises the
// steady flag while it works on temporary entries alone: before its renames, and after them. A commit that does
// not, because it has crashed or is an older release's, counts as renaming from its intent to its end.
//
// A draft's reads and operations do wait for the lock. Its commit has to anyway, and what it saw of the old files
// meanwhile would end in a conflict, or, since listings are not validated, in a result built on half a commit.

const (
	maxAttempts = 4 // how often commits may disturb a read before it queues for the lock
	firstPause  = 100 * time.Microsecond
	maxPause    = 5 * time.Millisecond // the longest wait between two looks at the log
)

// A readFunc looks at the workspace through w, which is nil under the lock. It may run several times, and
// only its last run counts.
type readFunc func(w *witness) error

// withCommitted runs a short read on the workspace as whole commits have left it.
func (s *Store) withCommitted(ctx context.Context, read readFunc) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if s.lock.Try() {
		return s.holdingLock(func() error { return read(nil) })
	}
	return s.besideCommits(ctx, read)
}

// besideCommits runs read without the lock until no commit has disturbed it. It falls back on the lock if
// commits keep doing so, or if the log cannot be read.
func (s *Store) besideCommits(ctx context.Context, read readFunc) error {
	for range maxAttempts {
		if err := s.checkOpen(); err != nil {
			return err
		}
		w, err := s.newWitness()
		if err != nil {
			break
		}
		readErr := read(w)
		if readErr != nil && ctx.Err() != nil {
			return context.Cause(ctx)
		}
		change, err := w.disturbedBy()
		if err == nil && change == 0 {
			return readErr
		}
		if w.discard != nil {
			w.discard() // Windows cannot move a folder that holds an open file
		}
		if err != nil {
			break
		}
		if err := s.awaitRenames(ctx, change); err != nil {
			return err
		}
	}
	return s.withLock(ctx, func() error { return read(nil) })
}

// lastSettled returns the newest change that has done or taken back all its renames, and whether no
// later one is logged. It comes before a look.
func (s *Store) lastSettled() (change int64, isLast bool, err error) {
	last, err := journal.Peek(s.state)
	// The flag is asked second. Raised, it is then either this commit's after its renames, or a later one's.
	if !isUnfinished(last) || last.Kind == journal.Commit && s.steady.Raised() {
		return last.Change, true, err
	}
	return last.Change - 1, false, err
}

// lastBegun returns the newest change that may have begun its renames. It comes after a look.
func (s *Store) lastBegun() (int64, error) {
	// The flag is asked first. Raised, it is then either this commit's before its renames, or an earlier one's.
	steady := s.steady.Raised()
	last, err := journal.Peek(s.state)
	if steady && last.Kind == journal.Intent {
		return last.Change - 1, err
	}
	return last.Change, err
}

// awaitRenames waits until a change has no renames left to do or to take back. It polls, because in the queue
// for the lock it would also wait for the commits that come next.
func (s *Store) awaitRenames(ctx context.Context, change int64) error {
	ctx, cancel := context.WithTimeoutCause(ctx, lockWait, errLockBusy)
	defer cancel()
	for pause := firstPause; ; pause = min(2*pause, maxPause) {
		settled, _, err := s.lastSettled()
		if err != nil || settled >= change {
			return nil // the next attempt meets the error again, if it lasts
		}
		if s.lock.Try() { // so the commit has ended, or has crashed and is now recovered
			return s.holdingLock(func() error { return nil })
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// raiseSteady tells readers that the commit under way is leaving the visible entries alone. It needs the lock.
func (s *Store) raiseSteady(ctx context.Context) error {
	if s.steady.Try() {
		return nil
	}
	ctx, cancel := context.WithTimeoutCause(ctx, lockWait, errLockBusy)
	defer cancel()
	return s.steady.Raise(ctx)
}
