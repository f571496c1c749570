package store

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/kidglove/kidglove/internal/disk"
	"github.com/kidglove/kidglove/internal/display"
	"github.com/kidglove/kidglove/internal/fault"
	"github.com/kidglove/kidglove/internal/store/journal"
	"github.com/kidglove/kidglove/internal/text"
)

// A commit is a logged intent that is being carried out or rolled back.
type commit struct {
	*Store
	*intent
	wave  int                // the current wave; those before it are done and durable, those after it not begun
	left  []rawPath          // what a rollback left alone, because someone else had changed it
	saved map[rawPath]*image // the images before the change, by path; made when first needed

	stranded []rawPath // what permissions kept a rollback from putting back or removing
}

// run carries out the intent. When it fails the workspace is as it was, unless
// the error is an unknown outcome.
func (c *commit) run(ctx context.Context, p *plan) error {
	if err := c.prepare(ctx, p); err != nil {
		_ = c.abandon() // only temporary entries exist so far, and the next call tries again
		return err
	}
	c.steady.Lower()
	// What remains is quick, so it goes on even if ctx is cancelled.
	if err := c.publish(); err != nil {
		if fault.CodeOf(err) == fault.UnknownOutcome {
			return err
		}
		if backErr := c.rollBack(); errors.Is(backErr, errStranded) {
			return fault.UnknownOutcome.Errorf("%v; %v", err, backErr)
		} else if backErr != nil {
			return unknownOutcome(errors.Join(err, backErr))
		}
		if len(c.left) > 0 {
			return fault.CodeOf(err).Errorf("%w; %s", err, leftAloneMessage(c.left))
		}
		return err
	}
	// The change holds now. If the cleaning up fails, the log has no done record, and
	// the next call tries again. For a single rename, publish has cleaned up already.
	if !c.isSingleRename() {
		if c.Unlocked == nil {
			c.steady.Try() // if this fails, reads of the changed paths wait for the cleaning up too
		}
		if err := c.removeTemps(true); err != nil && c.Unlocked != nil {
			return unknownOutcome(err) // folders may still have the wrong mode
		} else if err != nil {
			return nil
		}
	}
	_ = c.log.Append(journal.Done, c.id, nil)
	return nil
}

func unknownOutcome(cause error) error {
	return fault.UnknownOutcome.Errorf("the disk failed in mid-commit (%w); the next call that reads these files, "+
		"or writes any, first makes the change whole or absent, so read them before trying again", cause)
}

// isSingleRename reports whether the commit is one rename that takes effect at once.
// It needs no commit record, since recovery can see whether it happened.
func (c *commit) isSingleRename() bool {
	if len(c.Waves) != 1 || len(c.Waves[0]) != 1 || c.Unlocked != nil {
		return false
	}
	before := c.Effects[c.Waves[0][0].Effect].Before
	return before == nil || before.Type != disk.TypeDirectory
}

// prepare makes the new entries under their temporary names.
func (c *commit) prepare(ctx context.Context, p *plan) error {
	if err := c.unlock(); err != nil {
		return err
	}
	return inParallel(c.workers, slices.Concat(c.Waves...), func(st step) error {
		n := p.made[st.Effect]
		placesEntry := st.Do == stepPlace || st.Do == stepSwap
		if n == nil || !placesEntry {
			return nil
		}
		e := c.Effects[st.Effect]
		cancelled := ctx.Err()
		err := c.createTemp(p.tree, n, e, string(st.Temp))
		return cmp.Or(cancelled, fault.At("write", e.To.shown(), err))
	})
}

// createTemp makes the entry that n stands for, under the name temp.
func (c *commit) createTemp(t *tree, n *node, e effect, temp string) error {
	want := e.After
	attrs := n.attrs
	switch {
	case n.isLink():
		return c.disk.Symlink(string(n.data), temp)
	case n.isDir():
		if restrictsOwner(want) { // the last wave sets its real mode, once its entries are in it
			attrs.Mode = new(*attrs.Mode | 0o700)
		}
		return c.disk.Mkdir(temp, attrs)
	}
	source, err := t.open(n)
	if err != nil {
		return err
	}
	defer source.Close()
	attrs.Modified = c.distinctTime(e)
	file, err := c.disk.Create(temp, attrs)
	if err != nil {
		return err
	}
	defer file.Close()
	buffer := make([]byte, min(want.Size+1, 1<<20))
	if _, err := io.CopyBuffer(io.NewOffsetWriter(file, 0), disk.Content(source), buffer); err != nil {
		return err
	}
	if err := file.Sync(); err != nil {
		return err
	}
	if n.source == "" {
		return nil
	}
	// The content was copied from a file on the disk, which may have changed since it was logged.
	return c.expectAt(temp, want, n.source)
}

// publish runs the waves, and returns once the change is durable.
func (c *commit) publish() error {
	for wave, steps := range c.Waves {
		if wave > 0 {
			c.wave = wave
			if err := c.logRecord(journal.Wave, c.id, wave); err != nil {
				return logFailed(err)
			}
		}
		for _, st := range steps {
			if err := c.doStep(st); err != nil {
				return fault.At("commit", c.target(st).shown(), err)
			}
		}
		if c.isSingleRename() && steps[0].Do != stepPlace {
			// One sync covers the rename and the removal of what it displaced.
			// After that removal there is no way back.
			if err := c.removeTemps(true); err != nil {
				return unknownOutcome(err)
			}
			return nil
		}
		if err := c.syncDirs(steps); err != nil {
			return err
		}
	}
	if c.isSingleRename() || len(c.Waves) == 0 {
		return nil
	}
	return logFailed(c.logRecord(journal.Commit, c.id, nil))
}

// target returns the path in the workspace that a step acts on.
func (c *commit) target(st step) rawPath {
	if st.Do == stepAside || st.Do == stepChmodFirst {
		return c.Effects[st.Effect].From
	}
	return c.Effects[st.Effect].To
}

// displacedName returns where a swap puts the old file on a disk that cannot exchange.
func displacedName(temp string) string { return strings.TrimSuffix(temp, ".new") + ".old" }

// doStep takes a step. It never discards what the log has not saved: whatever it
// displaces is verified under its temporary name, where nobody else will change it.
func (c *commit) doStep(st step) error {
	e := c.Effects[st.Effect]
	target, temp := string(c.target(st)), string(st.Temp)
	switch st.Do {
	case stepChmodFirst, stepChmodLast:
		return c.disk.Chmod(target, *e.After.mode())
	case stepPlace:
		return c.rename(temp, target, target)
	case stepAside:
		if err := c.rename(target, temp, target); err != nil {
			return err
		}
		if e.Kept { // it is only being moved, so nothing in it can be lost
			return nil
		}
		return c.verify(temp, st.Effect)
	}
	return c.swap(temp, target, st.Effect)
}

// swap puts the new entry at temp in place of the old one at target.
func (c *commit) swap(temp, target string, effectIndex int) error {
	switch err := c.disk.Exchange(temp, target); {
	case disk.Absent(err):
		return changedMeanwhile(target)
	case errors.Is(err, errors.ErrUnsupported):
		return c.swapByRenames(temp, target, effectIndex)
	case err != nil:
		return err
	}
	err := c.verify(temp, effectIndex)
	if err != nil {
		// If this fails too, the rollback gives the displaced file a visible name.
		_ = c.reverseExchange(temp, target, c.Effects[effectIndex].After)
	}
	return err
}

// swapByRenames is swap for a disk that cannot exchange two entries at once.
func (c *commit) swapByRenames(temp, target string, effectIndex int) error {
	old := displacedName(temp)
	if err := c.rename(target, old, target); err != nil {
		return err
	}
	if err := c.verify(old, effectIndex); err != nil {
		return err
	}
	return c.rename(temp, target, target)
}

// rename reports a missing source or a taken destination as a conflict about blamed.
func (c *commit) rename(from, to, blamed string) error {
	err := c.disk.Rename(from, to)
	if errors.Is(err, fs.ErrExist) || disk.Absent(err) {
		return changedMeanwhile(blamed)
	}
	return err
}

// syncDirs makes steps durable.
func (c *commit) syncDirs(steps []step) error {
	var dirs []string
	for _, st := range steps {
		target := string(c.target(st))
		if st.Temp == "" { // the step changes the folder's own mode
			dirs = append(dirs, target)
		} else {
			dirs = append(dirs, path.Dir(target), path.Dir(string(st.Temp)))
		}
	}
	return c.syncEach(dirs)
}

func (c *commit) syncEach(dirs []string) error {
	slices.Sort(dirs)
	return inParallel(c.workers, slices.Compact(dirs), func(dir string) error {
		if err := c.disk.SyncDir(dir); !disk.Absent(err) {
			return fault.At("sync", text.Name(dir), err)
		}
		return nil
	})
}

func leftAloneMessage(paths []rawPath) string {
	return "left as someone else made them: " + listPaths(paths)
}

func listPaths(paths []rawPath) string {
	return display.Some(shownPaths(paths), 10)
}
