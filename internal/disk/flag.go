package disk

import (
	"context"
	"errors"
	"os"
	"sync"
	"time"
)

// A Flag is raised by one process at a time, and any process can see that without waiting.
// It is a lock on a file, so the system lowers it when its holder dies.
//
// The zero value is a flag for this process alone.
type Flag struct {
	mu     sync.Mutex // the system would take a look and a raise on one descriptor for the same lock
	raised bool
	file   *os.File
}

// OpenFlag returns a flag that is shared with every process that opens this path.
func OpenFlag(path string) (*Flag, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	return &Flag{file: file}, nil
}

// Raise raises the flag. It waits, until ctx ends, for another process that is looking at it or has it raised.
func (f *Flag) Raise(ctx context.Context) error {
	for !f.Try() {
		select {
		case <-time.After(100 * time.Microsecond):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	return nil
}

// Try is [Flag.Raise] without the wait, and reports whether it raised the flag.
func (f *Flag) Try() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	// After any other error, only this process sees the flag.
	f.raised = f.file == nil || !errors.Is(lockFile(f.file, exclusiveOrFail), errLockHeld)
	return f.raised
}

// Lower lowers the flag, if this process has raised it.
func (f *Flag) Lower() {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.raised && f.file != nil {
		unlockFile(f.file)
	}
	f.raised = false
}

// Raised reports whether some process has the flag raised. It is false where that cannot be told.
func (f *Flag) Raised() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.raised || f.file == nil {
		return f.raised
	}
	err := lockFile(f.file, sharedOrFail)
	if err == nil {
		unlockFile(f.file)
	}
	return errors.Is(err, errLockHeld)
}

// Close closes the flag's file.
func (f *Flag) Close() error {
	if f.file == nil {
		return nil
	}
	return f.file.Close()
}
