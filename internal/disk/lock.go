package disk

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"sync"
	"sync/atomic"
)

// A Lock is held by one goroutine at a time and, if it has a file, by one
// process. The system frees it when its holder dies.
//
// It is flock(2) on Unix, and LockFileEx on the file's first byte on Windows.
// That must not change, or two releases would no longer exclude each other.
//
// It does not use github.com/gofrs/flock, which opens the file by its path each
// time it locks. The store locks for every read, so all reads would fail once the
// state folder was deleted. That library can also cancel a wait only by polling,
// which lets a busy process starve the others.
type Lock struct {
	turn    chan struct{} // full while a goroutine of this process holds the lock, or waits for the file
	file    *os.File      // nil for a lock of this process alone
	waiting atomic.Bool   // a goroutine is blocked in the system's wait
	closing sync.Once
}

// A lockMode says how a file is to be locked.
type lockMode int

const (
	exclusiveOrFail lockMode = iota // fails with errLockHeld instead of waiting
	exclusive
	shared
	sharedOrFail
)

// NewLock returns a lock for this process alone.
func NewLock() *Lock { return &Lock{turn: make(chan struct{}, 1)} }

// OpenLock returns a lock that is shared with every process that opens this path.
func OpenLock(path string) (*Lock, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	l := NewLock()
	l.file = file
	return l, nil
}

// Acquire waits for the lock until ctx ends.
func (l *Lock) Acquire(ctx context.Context) error {
	select {
	case l.turn <- struct{}{}:
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	if l.file == nil || lockFile(l.file, exclusiveOrFail) == nil {
		return nil
	}
	// The system's wait is fair but cannot be cancelled. So if the caller gives up,
	// the wait goes on in the background, and frees the lock as soon as it gets it.
	locked := make(chan error)
	l.waiting.Store(true)
	go func() {
		err := lockFile(l.file, exclusive)
		l.waiting.Store(false)
		select {
		case locked <- err:
		case <-ctx.Done():
			l.Release()
		}
	}()
	select {
	case err := <-locked:
		if err != nil {
			<-l.turn
		}
		return err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// AcquireShared waits for the lock, and holds it together with others who share
// it. The lock must have a file, and each sharer must open its own.
func (l *Lock) AcquireShared() error {
	l.turn <- struct{}{}
	err := lockFile(l.file, shared)
	if err != nil {
		<-l.turn
	}
	return err
}

// TryAcquire takes the lock if it is free. That someone else holds it is not an error.
func (l *Lock) TryAcquire() (acquired bool, err error) {
	select {
	case l.turn <- struct{}{}:
	default:
		return false, nil
	}
	if l.file == nil {
		return true, nil
	}
	err = lockFile(l.file, exclusiveOrFail)
	if err == nil {
		return true, nil
	}
	<-l.turn
	if errors.Is(err, errLockHeld) {
		return false, nil
	}
	return false, err
}

// Try is [Lock.TryAcquire] for a caller that takes a failure to mean that the lock is held.
func (l *Lock) Try() bool {
	acquired, _ := l.TryAcquire()
	return acquired
}

// Release frees the lock.
func (l *Lock) Release() {
	if l.file != nil {
		unlockFile(l.file)
	}
	<-l.turn
}

// Stat describes the lock's file, which may no longer be the one at its path.
func (l *Lock) Stat() (fs.FileInfo, error) { return l.file.Stat() }

// Close frees the lock's file for other processes, and closes it. A second call does nothing.
func (l *Lock) Close() (err error) {
	if l.file == nil {
		return nil
	}
	l.closing.Do(func() {
		if l.waiting.Load() {
			go l.file.Close() // on Windows, Close blocks until the wait has ended
			return
		}
		// Closing alone can free the lock late, as when a child that is starting shares the descriptor.
		unlockFile(l.file)
		err = l.file.Close()
	})
	return err
}

// control keeps the file's descriptor from being closed while call uses it.
func control(file *os.File, call func(fd uintptr) error) error {
	raw, err := file.SyscallConn()
	if err != nil {
		return err
	}
	var callErr error
	if err := raw.Control(func(fd uintptr) { callErr = call(fd) }); err != nil {
		return err
	}
	return callErr
}
