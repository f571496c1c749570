package store

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/kidglove/kidglove/internal/backend"
	"github.com/kidglove/kidglove/internal/disk"
	"github.com/kidglove/kidglove/internal/store/capture"
	"github.com/kidglove/kidglove/internal/store/journal"
)

// An observation scans the workspace, and logs its difference from a command's baseline
// as a change that has already happened.
type observation struct {
	*Store
	cache        *capture.Cache
	mark         *capture.Mark
	before       *capture.Scan
	line         commandLine // the command, if this process runs it
	besideJobs   []*job      // those that ran during it, oldest first
	stillRunning bool
	interrupted  bool

	// record fills in the rest.
	base      *baseline
	after     *capture.Scan
	fromLog   map[string][]byte  // the baseline's contents that had to be read from the log, by path
	remaining int64              // how many more bytes may be saved in the log
	logged    map[[2]string]bool // see wasLogged
	effects   []effect
	change    backend.Change // empty if there was nothing to log

	uncovered []rawPath // what was lost, and undo cannot restore
	output    []rawPath // the caches and ignored folders that it filled
	others    []rawPath // the files that something else is writing
}

var errNothingCovered = errors.New("nothing to record")

// record needs the lock, so that no commit falls between the scan and the log.
func (o *observation) record(ctx context.Context) (err error) {
	if o.after, err = o.scan(ctx, o.cache, o.before.Snapshot); err != nil {
		return err
	}
	if o.base, err = o.baselineOf(ctx, o.before.Snapshot, o.mark.After); err != nil {
		return err
	}
	paths := slices.Collect(capture.Differing(o.before.Snapshot, o.after.Snapshot))
	paths = slices.AppendSeq(paths, maps.Keys(o.base.later)) // the command may have reverted another's change
	slices.Sort(paths)
	paths = slices.DeleteFunc(slices.Compact(paths), func(p string) bool { return !o.changed(p) })
	o.findOthers(ctx, paths)
	if err := ctx.Err(); err != nil { // it may have read only a part of the log, and so blamed a job
		return err
	}
	// Until a command ends, it may be the writer itself.
	if !o.stillRunning {
		paths = slices.DeleteFunc(paths, o.isAnothers)
	}
	if len(paths) == 0 {
		return nil
	}
	if err := o.loadFromLog(ctx, paths); err != nil {
		return err
	}
	return o.logChange(paths)
}

// changed reports whether there is something to log of a path. One that did change
// but was not captured is added to the uncovered ones, or to the output.
func (o *observation) changed(p string) bool {
	was, now := o.base.at(p), stateOf(o.after.Snapshot[p])
	if o.isInOpaque(p) && !o.isTracked(p) {
		return false
	}
	if !was.opaque && !now.opaque {
		return differ(was.image, now.image)
	}
	switch o.loss(p, was, now) {
	case capture.Lost:
		o.uncovered = append(o.uncovered, rawPath(p))
	case capture.Output:
		o.output = append(o.output, rawPath(p))
	}
	return false
}

func (o *observation) loss(p string, was, now pathState) capture.Loss {
	if _, touched := o.base.later[p]; !touched {
		return capture.LossAt(p, o.before, o.after)
	}
	// Another change has put it here, and history knows no more of it than its type and size.
	if was.image != nil && now.image != nil && was.image.Type == now.image.Type && was.image.Size == now.image.Size {
		return capture.Untouched
	}
	return capture.Lost
}

// isInOpaque reports whether a folder above p was not captured, at the start or now.
func (o *observation) isInOpaque(p string) bool {
	for dir := range foldersAbove(p) {
		if now := o.after.Snapshot[dir]; now != nil && now.Opaque {
			return true
		}
	}
	return o.base.isInOpaque(p)
}

// isTracked reports whether p, which lies in an opaque folder, is a file that both scans looked for.
func (o *observation) isTracked(p string) bool {
	start := baseline{snapshot: o.before.Snapshot}
	if o.before.Snapshot[p] == nil || !start.isInOpaque(p) {
		return false
	}
	if o.after.Snapshot[p] != nil {
		return true
	}
	_, err := o.disk.Lstat(p) // its folder may only have become unreadable
	return disk.Absent(err)
}

func differ(a, b *image) bool {
	if a == nil || b == nil {
		return a != b
	}
	return !a.sameContent(b) || effect{Before: a, After: b}.modeChanged()
}

// loadFromLog reads the contents that the paths had, where an earlier change wrote them.
func (o *observation) loadFromLog(ctx context.Context, paths []string) error {
	wanted := map[int64][]string{}
	for _, p := range paths {
		if was := o.base.at(p); was.isFile() && was.entry == nil {
			wanted[was.change] = append(wanted[was.change], p)
		}
	}
	if len(wanted) == 0 {
		return nil
	}
	o.fromLog = map[string][]byte{}
	for change, err := range o.loggedChanges(ctx) {
		if err != nil || change.id <= o.mark.After {
			return err
		}
		for _, p := range wanted[change.id] {
			if data, err := change.entry.Load(o.base.at(p).image.Blob); err == nil {
				o.fromLog[p] = data
			}
		}
	}
	return nil
}

// logChange logs what happened to the paths.
func (o *observation) logChange(paths []string) error {
	o.remaining = min(o.settings.Limits.TxBytes, o.settings.Limits.HistoryBytes)
	in := &intent{header: header{
		Label:       o.mark.Label,
		Author:      o.mark.Author,
		Command:     o.mark.ID(),
		Unfinished:  o.stillRunning,
		Interrupted: o.interrupted,
		BesideJobs:  len(o.besideJobs) > 0,
	}}
	for _, earlier := range slices.Backward(o.base.changes) {
		if earlier.Command == in.Command {
			in.Earlier = append(in.Earlier, earlier.id)
		}
	}
	// The scan that ends a command judges the opaque entries, for its whole run.
	if o.stillRunning {
		o.uncovered = nil
	}
	err := o.logIntent(in, func() error {
		for _, p := range paths {
			if err := o.add(p); err != nil {
				return logFailed(err)
			}
		}
		// What an unfinished command lost has to be logged, or its result could not name it.
		if o.effects == nil && !o.stillRunning {
			return errNothingCovered // which cancels the change in the log
		}
		slices.Sort(o.uncovered)
		in.Effects = o.effects
		in.Uncovered = o.uncovered[:min(len(o.uncovered), maxNamed)]
		return nil
	})
	if errors.Is(err, errNothingCovered) {
		return nil
	}
	if err != nil {
		return err
	}
	_ = o.log.Append(journal.Done, in.id, nil) // an intent without steps is done in any case
	_ = o.log.Prune(o.budget(), o.now())       // if this fails, the next commit tries again
	o.change = in.change()
	return nil
}

// add saves a path's contents before and after in the log, and adds its effects. If a
// content is too large or cannot be loaded, the path is uncovered instead.
func (o *observation) add(p string) error {
	states := [2]pathState{o.base.at(p), stateOf(o.after.Snapshot[p])}
	contents, ok := o.loadContents(p, states)
	if !ok {
		o.uncovered = append(o.uncovered, rawPath(p))
		return nil
	}
	for i, state := range states {
		if !state.isFile() {
			continue
		}
		saved := *state.image
		var err error
		if saved.Blob, err = o.log.Save(section(contents[i])); err != nil {
			return err
		}
		states[i].image = &saved
	}

	was, now := states[0].image, states[1].image
	at := rawPath(p)
	shared := o.isAnothers(p)
	if was != nil && now != nil && was.Type == now.Type {
		onlyMode := states[1].isDir()
		o.effects = append(o.effects, effect{From: at, To: at, Before: was, After: now, Kept: onlyMode, Shared: shared})
		return nil
	}
	if was != nil {
		o.effects = append(o.effects, effect{From: at, Before: was, Shared: shared})
	}
	if now != nil {
		o.effects = append(o.effects, effect{To: at, After: now, Shared: shared})
	}
	return nil
}

// loadContents loads those of a path's states that are files, and counts them against what may be saved.
func (o *observation) loadContents(p string, states [2]pathState) (contents [2][]byte, ok bool) {
	var size int64
	for i, state := range states {
		if !state.isFile() {
			continue
		}
		size += state.image.Size
		if size > o.remaining {
			return contents, false
		}
		if contents[i], ok = o.content(p, state); !ok {
			return contents, false
		}
	}
	o.remaining -= size
	return contents, true
}

func (o *observation) content(p string, state pathState) (data []byte, ok bool) {
	if state.entry == nil {
		data, ok = o.fromLog[p]
		return data, ok
	}
	data, err := o.cache.Load(state.entry)
	return data, err == nil
}
