package search

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/kidglove/kidglove/internal/disk"
	"github.com/kidglove/kidglove/internal/fault"
	"github.com/kidglove/kidglove/internal/text"
)

// maxUnreadable is how many unreadable paths a result names.
const maxUnreadable = 10

// A selector says which entries of one folder a search is after.
type selector interface {
	// choose reports whether the entry with this shown name is wanted, and returns
	// the selector for its entries, or nil if none of them can be.
	choose(name string, mode fs.FileMode) (wanted bool, inside selector)
}

// A walker goes through a tree in the order of the shown paths. It follows no
// link, and the only files that it opens are ignore files.
type walker struct {
	scope      *Scope
	useIgnores bool // honour ignore files
	showNames  bool // visit entries that are NameOnly
	// examine, if set, does the slow part of a visit, on several entries at once.
	examine func(worker int, file candidate) examined
	// visit is called for each wanted entry, in order, with what examine returned.
	// The entry's parent stays open during the call. Returning false ends the walk.
	visit func(entry, examined) bool
	// signatures, if set, are asked about each file before it is examined.
	signatures *signatureFilter
	listings   *listings
	plans      *[maxWorkers][]step // a buffer for each worker
	tally
}

// A tally is what a part of a walk has met besides the entries that it visits.
type tally struct {
	skipped   Skipped
	anyWanted bool // some entry was wanted, even if examining it showed that it needs no visit
}

// A candidate is a file to examine.
type candidate struct {
	parent disk.Dir
	name   string
	slot   *slot // for its signature; nil if its folder is not cached
	// excluder is its signature, if that shows that it cannot match. It may be stale.
	excluder *signature
	shared   bool // other files wait for it in the same task
}

// examined is what a walker's examine function found out about one entry.
type examined struct {
	lines   int   // for a grep: the matching lines, as far as they were counted
	stamp   Stamp // for a glob that asks for stamps
	err     error
	noMatch bool // it needs no visit
	large   bool // it is too large for a shared task, and is still to be examined
}

// A step is the visit to an entry, or the descent into it. The two are sorted
// separately, because "a.txt" stands between "a" and "a/b".
type step struct {
	key    string    // to sort by
	index  int       // of the entry, in its folder's listing
	inside selector  // nil for a visit
	seen   *examined // nil until the entry is examined
}

// The kinds of step. Only steps of one kind share a task.
const (
	toDescend = iota
	toExamine
	toExamineAlone
	toVisit
)

func (w *walker) kindOf(s step) int {
	switch {
	case s.inside != nil:
		return toDescend
	case s.seen == nil && w.examine != nil:
		return toExamine
	case s.seen != nil && s.seen.large:
		return toExamineAlone
	}
	return toVisit
}

// stepsPerTask is how many files one task examines. The worker that lists a folder
// with no more steps than this also examines them, which is quicker than handing
// them to another processor, and leaves only those with a match to be kept and sorted.
const stepsPerTask = 64

// walk visits what sel chooses below t, which is a folder.
func (w *walker) walk(ctx context.Context, t *target, sel selector) error {
	w.listings = w.scope.Signatures.listings()
	w.plans = new([maxWorkers][]step)
	top, err := w.listings.list(folder{t.entry, t.dir})
	if err != nil {
		return fault.At("list", t.shown, err)
	}
	if w.useIgnores {
		top.rules = w.rulesForTarget(t, top.entries)
	}
	steps := w.plan(nil, top, sel)
	sortSteps(steps)
	// The top folder may be all there is, so its files are shared out among the workers.
	share := min(stepsPerTask, len(steps)/workers()+1)
	runTasks(ctx, w.tasks(top, steps, share))
	return ctx.Err()
}

// plan appends the steps for one folder's entries, in no order.
func (w *walker) plan(steps []step, f *listedFolder, sel selector) []step {
	for i, listed := range f.entries {
		// Most entries of a glob end here, before their paths are made.
		name := text.Name(listed.Name)
		wanted, inside := sel.choose(name, listed.Type)
		if !wanted && inside == nil {
			continue
		}
		path, isDir := f.pathOf(listed.Name), listed.Type.IsDir()
		switch visibility := w.visibility(path, isDir); {
		case visibility == Invisible:
			continue
		case visibility == NameOnly:
			if !w.showNames || inside != nil {
				w.skipped.Hidden++
			}
			wanted = wanted && w.showNames
			inside = nil
		case f.rules.ignores(path, isDir):
			w.skipped.Ignored++
			continue
		case listed.OnlineOnly && isForContent(sel):
			w.skipped.OnlineOnly++
			continue
		}
		if wanted {
			w.anyWanted = true
			steps = append(steps, step{key: name, index: i})
		}
		if inside != nil {
			steps = append(steps, step{key: name + "/", index: i, inside: inside})
		}
	}
	return steps
}

func sortSteps(steps []step) {
	slices.SortFunc(steps, func(a, b step) int { return strings.Compare(a.key, b.key) })
}

// examineSteps examines those of at most stepsPerTask steps that wait for it, and removes those that need no visit.
func (w *walker) examineSteps(worker int, f *listedFolder, steps []step) []step {
	// In a loop without system calls, the processor fetches many signatures from memory at once.
	var excluders [stepsPerTask]*signature
	if w.signatures != nil && f.slots != nil {
		for i, s := range steps {
			excluders[i] = w.signatures.excluder(&f.slots[s.index])
		}
	}
	kept := steps[:0]
	for i, s := range steps {
		if kind := w.kindOf(s); kind == toExamine || kind == toExamineAlone {
			file := f.candidate(s.index)
			file.excluder = excluders[i]
			file.shared = kind == toExamine
			seen := w.examine(worker, file)
			if seen.noMatch {
				continue
			}
			s.seen = new(seen)
		}
		kept = append(kept, s)
	}
	return kept
}

// tasks turns sorted steps into tasks, of which none has more than most steps.
func (w *walker) tasks(f *listedFolder, steps []step, most int) (tasks []*task) {
	for len(steps) > 0 {
		kind := w.kindOf(steps[0])
		shares := kind == toExamine || kind == toVisit
		n := 1
		for shares && n < min(len(steps), most) && w.kindOf(steps[n]) == kind {
			n++
		}
		switch kind {
		case toDescend:
			tasks = append(tasks, w.descent(f, &steps[0]))
		case toVisit:
			tasks = append(tasks, w.visits(f, steps[:n]))
		default:
			tasks = append(tasks, w.examination(f, steps[:n]))
		}
		steps = steps[n:]
	}
	return tasks
}

// examination returns the task that examines the entries of steps. The tasks for what is left of them follow it.
func (w *walker) examination(f *listedFolder, steps []step) *task {
	return &task{run: func(worker int) []*task {
		return w.tasks(f, w.examineSteps(worker, f, steps), stepsPerTask)
	}}
}

// visits returns the task that visits the entries of steps.
func (w *walker) visits(f *listedFolder, steps []step) *task {
	return &task{finish: func() bool {
		for _, s := range steps {
			var seen examined
			if s.seen != nil {
				seen = *s.seen
			}
			if !w.visit(f.entryAt(s.index), seen) {
				return false
			}
		}
		return true
	}}
}

// descent returns the task that opens a folder in parent and plans the walk through it.
func (w *walker) descent(parent *listedFolder, s *step) *task {
	t := new(task)
	t.run = func(worker int) []*task {
		// The task keeps its tally in a walker of its own. That is added when the
		// task is finished, in order, so that a result does not depend on timing.
		local := walker{scope: w.scope, showNames: w.showNames}
		defer func() { t.finish = w.adding(local.tally) }()
		e := parent.entryAt(s.index)
		f, err := e.enter(w.listings)
		if err != nil {
			local.failed(e, err)
			return nil
		}
		f.rules = parent.rules
		if w.useIgnores && slices.ContainsFunc(f.entries, isIgnoreSource) {
			f.rules = local.readRules(f.folder).on(f.rules)
		}
		steps := local.plan(w.plans[worker][:0], f, s.inside)
		w.plans[worker] = steps
		if len(steps) <= stepsPerTask {
			steps = w.examineSteps(worker, f, steps)
		}
		if len(steps) == 0 {
			f.dir.Close()
			return nil
		}
		sortSteps(steps)
		return append(w.tasks(f, slices.Clone(steps), stepsPerTask), closeTask(f))
	}
	return t
}

// adding returns the finish of a task that adds a later part's tally to the walk's.
func (w *walker) adding(later tally) func() bool {
	return func() bool {
		w.skipped.add(later.skipped)
		w.anyWanted = w.anyWanted || later.anyWanted
		return true
	}
}

// add adds what was skipped in a later part of the walk.
func (s *Skipped) add(later Skipped) {
	s.Ignored += later.Ignored
	s.Hidden += later.Hidden
	s.Binary += later.Binary
	s.OnlineOnly += later.OnlineOnly
	n := min(maxUnreadable-len(s.Unreadable), len(later.Unreadable))
	s.Unreadable = append(s.Unreadable, later.Unreadable[:n]...)
}

// closeTask returns the task that closes f after the tasks that use it.
func closeTask(f *listedFolder) *task { return &task{release: func() { f.dir.Close() }} }

func (w *walker) visibility(path string, isDir bool) Visibility {
	if w.scope.Visibility == nil {
		return Visible
	}
	return w.scope.Visibility(path, isDir)
}

// failed notes an entry that could not be read. An entry that was deleted after it
// was listed is not noted, because the result is complete without it.
func (w *walker) failed(e entry, err error) {
	paths := w.skipped.Unreadable
	if !errors.Is(err, fs.ErrNotExist) && len(paths) < maxUnreadable && !slices.Contains(paths, e.shown) {
		w.skipped.Unreadable = append(paths, e.shown)
	}
}
