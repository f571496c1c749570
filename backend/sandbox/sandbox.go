// Package sandbox opens a copy of a folder, in a container or a pod, as a
// workspace. Nothing reaches the folder until [Sandbox.Pull], which checks all
// that the sandbox says, since commands in it may have tampered with anything.
//
// [Start] makes a sandbox or takes one up again. Work in it as in any workspace,
// review the result with [Sandbox.Diff], and bring it to this machine, the host,
// with [Sandbox.Pull]. [List] and [Remove] manage the sandboxes that are left.
//
// The sandbox runs a Linux kidglove binary, the guest. It is the image's
// /usr/local/bin/kidglove if that speaks the same protocol, else the first of
// [Options.Guest], $KIDGLOVE_GUEST, a file kidglove-linux-ARCH beside this program, and this
// program if it is kidglove for Linux.
package sandbox

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/kidglove/kidglove"
	"github.com/kidglove/kidglove/backend/sandbox/internal/engine"
	"github.com/kidglove/kidglove/internal/disk"
	"github.com/kidglove/kidglove/internal/fault"
	"github.com/kidglove/kidglove/internal/wire"
)

// Options configure a sandbox. The zero value gives the defaults. Those that
// shape the container or the copy count only when the sandbox is made.
type Options struct {
	// Deny and Reveal stay with the sandbox, and Sandbox.Network gives it a network.
	// With a Deny rule that it was made without, no command runs.
	kidglove.Options
	// Name is lower-case letters, digits and hyphens. The default is a random one.
	Name string
	// Copy holds globs of ignored paths to send along. They are never pulled.
	Copy []string
	// Guest is the path of a kidglove binary for Linux.
	Guest string

	Lifetime    time.Duration // after which the sandbox stops; 24 hours
	MemoryBytes int64         // 2 GiB
	Processes   int           // 512

	RuntimeClass string // a container runtime, or a pod's runtime class
	PodTemplate  []byte // a pod, in JSON or YAML, that kidglove's is laid over

	// Progress, if set, is called as the copy is made.
	Progress func(doneBytes, totalBytes int64)
}

// A Sandbox is a workspace in a container or a pod. Its Workspace.Diff shows a
// change made there, as [Sandbox.Diff] shows what differs from the host.
type Sandbox struct {
	*kidglove.Workspace
	guest   *wire.Client
	engine  engine.Engine
	slot    slot
	dir     string
	roots   []string         // dir, and the path with links by which it was given
	options kidglove.Options // of the host's workspace
	user    *disk.Lock       // a shared lock, held by every program that has the sandbox open

	lateDeny string // a Deny rule that was added after the copy was made, if there is one

	mu       sync.Mutex
	reviewed string // the digest of what Diff last showed, until that is pulled
	closed   bool
	removed  bool
}

// closeTime bounds the work of Close, which has no context.
const closeTime = 2 * time.Minute

// Name returns the name by which [Start] takes the sandbox up again.
func (s *Sandbox) Name() string { return s.slot.name }

// Close ends the sandbox's commands and removes it. It keeps the sandbox if that
// has, or may have, changes that are not yet pulled, or if another program has it open.
// A file that a transaction wrote counts even if the host ignores it, and so would not take it.
func (s *Sandbox) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), closeTime)
	defer cancel()
	unlock, err := s.slot.lock(ctx)
	if err != nil {
		return errors.Join(err, s.disconnect())
	}
	defer unlock()
	// A Deny rule that came late also hides files from the search for changes, so there may be some.
	disposable := s.lateDeny == "" && s.endJobs(ctx) == nil && s.nothingToPull(ctx)
	err = s.disconnect()
	if !disposable || s.slot.inUse() {
		return err
	}
	err = s.slot.discard(ctx, s.engine)
	s.removed = err == nil
	return err
}

// Kept reports whether the sandbox is still there after [Sandbox.Close].
func (s *Sandbox) Kept() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return !s.removed
}

// Remove closes and removes the sandbox, with whatever was not pulled.
func (s *Sandbox) Remove(ctx context.Context) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.removed {
		return nil
	}
	if !s.closed {
		_ = s.disconnect() // a guest that fails must not keep its sandbox alive
	}
	if err := s.slot.remove(ctx); err != nil && !errors.Is(err, fault.NotFound) {
		return err
	}
	s.removed = true
	return nil
}

func (s *Sandbox) disconnect() error {
	s.closed = true
	return errors.Join(s.Workspace.Close(), s.user.Close())
}

// endJobs kills the running jobs, so that none can write after the last search for changes.
func (s *Sandbox) endJobs(ctx context.Context) error {
	jobs, err := s.guest.Jobs(ctx)
	for _, job := range jobs {
		if job.Running && err == nil {
			_, err = s.guest.Job(ctx, kidglove.JobRequest{ID: job.ID, Kill: true})
		}
	}
	return err
}
