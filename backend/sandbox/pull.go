package sandbox

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/kidglove/kidglove"
	"github.com/kidglove/kidglove/internal/fault"
)

// Diff shows what [Sandbox.Pull] would do to the host, and fails where that would.
// Its Note names changes that are left out because the host ignores or hides them,
// and files under [Options.Copy] that a transaction has changed.
func (s *Sandbox) Diff(ctx context.Context) (diff kidglove.Diff, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	err = s.withPlan(ctx, func(p *plan) (err error) {
		if diff, err = p.tx.Diff(ctx); err == nil {
			s.reviewed = p.digest()
			diff.Note = p.note(diff.Note)
		}
		return err
	})
	return diff, err
}

// Pull brings the sandbox's changes to the host, as one change that can be undone
// there. It fails with [kidglove.ErrConflict] if the host has changed one of the
// same files, or if it would do other than what [Sandbox.Diff] last showed.
//
// Paths that the host ignores or hides, and .git, are left out. A link that is
// absolute or leads out is refused. Files lose set-id bits and world write, and
// a folder's mode is not brought.
func (s *Sandbox) Pull(ctx context.Context) (change kidglove.Change, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	err = s.withPlan(ctx, func(p *plan) (err error) {
		if s.reviewed != "" && s.reviewed != p.digest() {
			return fault.Conflict.Errorf("the files have changed since the diff was shown; look at it again")
		}
		p.tx.SetLabel("pull from sandbox " + s.Name())
		if change, err = p.tx.Commit(ctx); err != nil {
			return err
		}
		s.reviewed = ""
		change.Note = p.note(change.Note)
		for _, d := range p.accepted {
			if d.after.exists() {
				p.record.Baseline[d.path] = d.after
			} else {
				delete(p.record.Baseline, d.path)
			}
		}
		// If the baseline cannot be saved the change still stands, and the next pull finds its files already there.
		if err := s.slot.save(p.record); err != nil {
			change.Note = strings.TrimPrefix(fmt.Sprintf("%s; %v", change.Note, err), "; ")
		}
		return nil
	})
	return change, err
}

// withPlan calls use with a pull that is staged but not committed.
func (s *Sandbox) withPlan(ctx context.Context, use func(*plan) error) error {
	if s.closed {
		return fault.Invalid.Errorf("the sandbox %s is closed; take it up again", s.Name())
	}
	unlock, err := s.slot.lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	return s.stage(ctx, &plan{}, use)
}

func (s *Sandbox) nothingToPull(ctx context.Context) bool {
	return s.stage(ctx, &plan{stopAtFirst: true}, func(*plan) error { return nil }) == nil
}

// stage fills in p, and calls use before it rolls p's transaction back. The caller holds the slot's lock.
func (s *Sandbox) stage(ctx context.Context, p *plan, use func(*plan) error) (err error) {
	if p.record, err = s.slot.load(); err != nil {
		return err
	}
	written := writtenFiles(ctx, s.guest)
	inSandbox, raw, err := askManifest(ctx, s.guest, p.record.Baseline, written)
	if err != nil {
		return err
	}
	host, err := s.openHost()
	if err != nil {
		return err
	}
	defer host.Close()
	p.guest = s.guest
	p.raw = raw
	p.limits = host.Limits()
	p.tx = host.Begin()
	defer p.tx.Rollback()
	changed := differences(p.record.Baseline, inSandbox)
	if p.accepted, p.leftOut, err = admit(ctx, host, changed, setOf(p.record.Extras), raw); err != nil {
		return err
	}
	p.editedExtras = editedExtras(ctx, host, inSandbox, written, setOf(p.record.Extras))
	isWritten := func(path string) bool { return written[path] }
	if p.stopAtFirst && (len(p.editedExtras) > 0 || slices.ContainsFunc(p.leftOut, isWritten)) {
		return errPending // unlike a build's output, such a file cannot be made again
	}
	if err := p.stage(ctx); err != nil {
		return err
	}
	return use(p)
}
