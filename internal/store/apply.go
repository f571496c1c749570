package store

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"

	"github.com/kidglove/kidglove/internal/backend"
	"github.com/kidglove/kidglove/internal/fault"
	"github.com/kidglove/kidglove/internal/store/journal"
)

// Apply commits a batch.
func (s *Store) Apply(ctx context.Context, batch backend.Batch) (backend.Change, error) {
	return s.apply(ctx, headerFor(batch.Purpose), readSet{}, func(t *tree) error {
		for _, op := range batch.Ops {
			if _, err := t.stage(op, batch.Exact); err != nil {
				return err
			}
			if err := ctx.Err(); err != nil {
				return err
			}
		}
		return nil
	})
}

func headerFor(p backend.Purpose) *header { return &header{Label: p.Label, AwaitsCheck: p.AwaitsCheck} }

// apply is the one write path. Under the lock it validates the read set, lets stage
// change a fresh tree, and commits the tree's difference from the disk.
func (s *Store) apply(ctx context.Context, h *header, reads readSet, stage func(*tree) error) (backend.Change, error) {
	defer s.signatures.Pause()()
	var change backend.Change
	err := s.withCommandsKnown(ctx, func(running *runningCommand) error {
		if err := s.validate(reads); err != nil {
			return err
		}
		t := s.newTree(reads)
		if err := stage(t); err != nil {
			return err
		}
		p, err := t.plan(ctx)
		if err != nil {
			return err
		}
		if len(p.effects) == 0 && h.Undoes == nil { // an undo is logged even if it finds nothing left to do
			return nil
		}
		if err := s.checkNotTheJobs(p.effects); err != nil {
			return err
		}
		h.Author = s.author
		c := &commit{Store: s, intent: &intent{header: *h, Effects: p.effects, Waves: p.waves()}}
		if err := c.checkPermissions(ctx, p); err != nil {
			return err
		}
		defer s.steady.Lower()
		// If the last change's end could not be logged, readers would take the flag for that change's.
		if c.Unlocked == nil && !isUnfinished(s.log.Last()) {
			if err := s.raiseSteady(ctx); err != nil {
				return err
			}
		}
		if err := s.logPlan(ctx, c.intent, p, running); err != nil {
			return err
		}
		s.footprints.put(s.log.Last(), c.footprint())
		if err := c.run(ctx, p); err != nil {
			return err
		}
		change = c.change()
		_ = s.log.Prune(s.budget(), s.now()) // if this fails, the next commit tries again
		return nil
	})
	return change, err
}

func (s *Store) budget() journal.Budget {
	return journal.Budget{Bytes: s.settings.Limits.HistoryBytes, Age: s.settings.Limits.HistoryAge}
}

// logIntent begins a change in the log: it calls save to add the files' contents, and
// then appends the intent. When it succeeds all that is durable.
func (s *Store) logIntent(in *intent, save func() error) (err error) {
	in.Time = s.now().UTC()
	in.Root = s.disk.Identity()
	if in.id, err = s.log.Begin(s.budget(), in.Time); err != nil {
		return logFailed(err)
	}
	if err = save(); err == nil {
		err = logFailed(s.logRecord(journal.Intent, in.id, in))
	}
	if err != nil {
		s.log.Cancel()
		// Cancel has closed the log, and after these two the caller goes on under the same lock.
		if errors.Is(err, errUnrecorded) || errors.Is(err, errNothingCovered) {
			return cmp.Or(logFailed(s.log.Refresh()), err)
		}
	}
	return err
}

// logFailed words an error of the log, and passes nil through. It does not wrap the
// cause, whose code (such as "not found") would seem to be about the workspace.
func logFailed(err error) error {
	if err == nil {
		return nil
	}
	return fault.IO.Errorf("writing the history in the state folder (KIDGLOVE_STATE_DIR): %v", err)
}

// logRecord appends a record to the log, with value as its JSON payload, and syncs the log.
func (s *Store) logRecord(kind journal.Kind, id int64, value any) error {
	payload, err := json.Marshal(value)
	if err != nil {
		return err
	}
	if err := s.log.Append(kind, id, payload); err != nil {
		return err
	}
	return s.log.Sync()
}
