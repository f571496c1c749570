package retrieve

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/kidglove/kidglove/internal/disk"
	"github.com/kidglove/kidglove/internal/fault"
	"github.com/kidglove/kidglove/tool/retrieve/internal/index"
)

// lockTimeout is how long a call waits for other calls that are using the index.
const lockTimeout = 2 * time.Minute

// olderTimeout is how long the first call waits for an earlier release to finish with its index.
const olderTimeout = 30 * time.Second

// A storage is where an index is kept: in a file or in memory. One call uses it at
// a time. The file is open only while its lock is held, so a damaged one can be
// deleted without another process having it open.
type storage struct {
	path   string     // empty for memory
	older  []string   // the paths that earlier releases used for it
	mu     *disk.Lock // among the calls of this process
	memory *index.Index
}

// newStorage gives each way of reading the files an index of its own, so that
// processes that differ in it do not undo each other's work.
func newStorage(dir, encoding string, documents bool) *storage {
	s := &storage{mu: disk.NewLock()}
	if !documents {
		encoding += "-plain"
	}
	if dir != "" {
		pathOf := func(version int) string { return filepath.Join(dir, fmt.Sprintf("%d-%s.db", version, encoding)) }
		s.path = pathOf(index.Version)
		for version := 1; version < index.Version; version++ {
			s.older = append(s.older, pathOf(version))
		}
	}
	return s
}

// use runs fn on the index. If the index proves damaged, it runs fn again on an empty one.
func (s *storage) use(ctx context.Context, fn func(*index.Tx) error) (rebuilt bool, err error) {
	busy := fault.Busy.Errorf("other calls are still indexing; try again, or use grep")
	ctx, cancel := context.WithTimeoutCause(ctx, lockTimeout, busy)
	defer cancel()
	if err := s.mu.Acquire(ctx); err != nil {
		return false, err
	}
	defer s.mu.Release()
	if s.path == "" {
		return false, s.useMemory(fn)
	}

	if err := os.MkdirAll(filepath.Dir(s.path), 0o700); err != nil {
		return false, s.unusable(err)
	}
	lock, err := disk.OpenLock(s.path + ".lock")
	if err != nil {
		return false, s.unusable(err)
	}
	defer lock.Close()
	if err := lock.Acquire(ctx); err != nil {
		return false, err
	}
	defer lock.Release()
	s.succeedOlder(ctx)
	fnErr, indexErr := s.useFile(fn)
	rebuilt = index.Damaged(indexErr)
	if rebuilt {
		if err := index.Remove(s.path); err != nil {
			return rebuilt, s.unusable(err)
		}
		s.succeedOlder(ctx)
		fnErr, indexErr = s.useFile(fn)
	}
	if indexErr != nil {
		return rebuilt, s.unusable(indexErr)
	}
	return rebuilt, fnErr
}

// succeedOlder takes over the vectors of an earlier release's index, which were paid for. It then deletes that one,
// which would keep the text of deleted files for good. After a failure the older index stays, for the next call.
func (s *storage) succeedOlder(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, olderTimeout)
	defer cancel()
	_, err := os.Stat(s.path)
	isFirst := err != nil // This call would embed everything again, so it is worth waiting.
	for _, path := range s.older {
		if _, err := os.Stat(path); err != nil {
			continue
		}
		lock, err := disk.OpenLock(path + ".lock")
		if err != nil {
			continue
		}
		locked := lock.Try() || (isFirst && lock.Acquire(ctx) == nil)
		if locked && index.CopyVectors(s.path, path) == nil {
			_ = index.Remove(path)
		}
		lock.Close()
	}
}

func (s *storage) useMemory(fn func(*index.Tx) error) error {
	if s.memory == nil {
		opened, err := index.Open("")
		if err != nil {
			return err
		}
		s.memory = opened
	}
	return s.memory.Use(fn)
}

// useFile returns fn's error apart from the index's own, which may mean damage.
func (s *storage) useFile(fn func(*index.Tx) error) (fnErr, indexErr error) {
	opened, err := index.Open(s.path)
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	indexErr = opened.Use(func(tx *index.Tx) error {
		fnErr = fn(tx)
		return nil
	})
	return fnErr, indexErr
}

func (s *storage) unusable(err error) error {
	return fault.IO.Errorf("the index cannot be kept (%v); make room in %s or delete it, and use grep meanwhile",
		err, filepath.Dir(s.path))
}

func (s *storage) close() error {
	if err := s.mu.Acquire(context.Background()); err != nil {
		return err
	}
	defer s.mu.Release()
	if s.memory == nil {
		return nil
	}
	err := s.memory.Close()
	s.memory = nil
	return err
}
