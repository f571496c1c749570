package store

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/kidglove/kidglove/internal/backend"
	"github.com/kidglove/kidglove/internal/fault"
	"github.com/kidglove/kidglove/internal/search"
	"github.com/kidglove/kidglove/internal/store/capture"
	"github.com/kidglove/kidglove/internal/store/journal"
)

// A Survey is what a command's sandbox must protect.
type Survey = capture.Survey

// Folder resolves the folder in which a command is to start.
func (s *Store) Folder(ctx context.Context, name string) (resolved string, err error) {
	err = s.withPlace(ctx, "start in", name, followLinks, func(_ *tree, p place) error {
		resolved = p.path()
		if !p.node().isDir() {
			return fault.Invalid.Errorf("it is not a folder")
		}
		return nil
	}, doNothing)
	return resolved, err
}

// Survey finds what the sandbox must protect, for a command whose changes are not recorded.
func (s *Store) Survey(ctx context.Context) (Survey, error) {
	return searchIn(ctx, s.view, "scan", ".", 0, func(ctx context.Context, scope search.Scope, _ int) (Survey, error) {
		return capture.Look(ctx, scope)
	}, nil)
}

// A Watch is a command whose changes are to be recorded. It holds no lock.
type Watch struct {
	Survey Survey

	store  *Store
	line   string
	jobs   []*job // those that ran at its start
	mark   *capture.Mark
	before *capture.Scan
}

// A Record is what became of a command's work.
type Record struct {
	// Changes hold it, oldest first. There are several only if another call overlapped the command.
	Changes []backend.Change

	Uncovered []string // paths where something was lost that undo cannot restore
	Output    []string // caches and ignored folders that it filled, which are not recorded
	Others    []string // files that changed, but that something else is writing
	NewGit    []string // the entries named .git that were not there before it

	Overlapping    []int64  // other commands' changes, which may hold some of its work
	Reverted       []string // paths of those changes, or of its own, that were reverted while it ran
	BesideCommands bool     // another command is still running, so Changes may hold some of that one's work
}

func (s *Store) captureDir() string { return filepath.Join(s.folder, "capture") }

// withCapture runs fn under the capture cache's lock, which is always taken before the store's.
func (s *Store) withCapture(ctx context.Context, fn func(*capture.Cache) error) error {
	cache, err := s.openCapture()
	if err != nil {
		return logFailed(err)
	}
	if err := s.checkCapture(); err != nil {
		return err
	}
	return cache.Locked(ctx, func() error { return fn(cache) })
}

// openCapture returns the capture cache, which it opens the first time.
func (s *Store) openCapture() (*capture.Cache, error) {
	s.captureMu.Lock()
	defer s.captureMu.Unlock()
	if s.capture != nil {
		return s.capture, nil
	}
	limits := capture.Limits{FileBytes: s.settings.Limits.CaptureFileBytes, TotalBytes: s.settings.Limits.CaptureBytes}
	workspace := ""
	if len(s.roots) > 0 {
		workspace = s.roots[0]
	}
	cache, err := capture.Open(s.captureDir(), workspace, limits, s.now)
	if err != nil {
		return nil, err
	}
	s.capture = cache
	return cache, nil
}

// scan captures the workspace. After a command, before is the snapshot from its start; otherwise it is nil.
func (s *Store) scan(ctx context.Context, cache *capture.Cache, before capture.Snapshot) (*capture.Scan, error) {
	defer s.signatures.Pause()()
	root, err := s.disk.OpenDir(".")
	if err != nil {
		return nil, err
	}
	defer root.Close()
	scan, err := cache.Take(ctx, s.disk, s.scope(root, "."), before)
	if err != nil && ctx.Err() == nil {
		err = fmt.Errorf("copying the workspace to the state folder, for undo: %w", err)
	}
	return scan, err
}

// Watch captures the workspace before the command line runs. End must follow.
func (s *Store) Watch(ctx context.Context, label, line string) (*Watch, error) {
	w := &Watch{store: s, line: line, jobs: s.jobs.list()}
	err := s.withCapture(ctx, func(cache *capture.Cache) error {
		if err := s.recordInterrupted(ctx, cache); err != nil {
			return err
		}
		if err := cache.Tidy(); err != nil {
			return logFailed(err)
		}
		running, err := newestCommand(cache)
		if err != nil {
			return err
		}
		if running != nil {
			return w.beginBeside(ctx, running, label)
		}
		return w.beginAlone(ctx, cache, label)
	})
	if err != nil {
		return nil, err
	}
	w.Survey = w.before.Survey
	return w, nil
}

// beginAlone scans without the store's lock, since a first scan is slow.
func (w *Watch) beginAlone(ctx context.Context, cache *capture.Cache, label string) error {
	s := w.store
	var newest int64
	err := s.withLock(ctx, func() error {
		newest = s.log.Newest()
		return nil
	})
	if err != nil {
		return err
	}
	if w.before, err = s.scan(ctx, cache, nil); err != nil {
		return err
	}
	return s.withLock(ctx, func() (err error) {
		// If a commit ran beside the scan, that may have seen steps that were then
		// rolled back, and their return would be blamed on the command.
		if s.log.Newest() != newest {
			if w.before, err = s.scan(ctx, cache, nil); err != nil {
				return err
			}
		}
		return w.placeMark(cache, label)
	})
}

// beginBeside first records what the running commands have done. The scan that shows
// it is this command's start, so that no write can fall between the two.
func (w *Watch) beginBeside(ctx context.Context, running *runningCommand, label string) error {
	return w.store.withLock(ctx, func() (err error) {
		if w.before, err = w.store.recordSoFar(ctx, running); err != nil {
			return err
		}
		return w.placeMark(running.cache, label)
	})
}

// placeMark needs the store's lock, under which every commit looks for marks.
func (w *Watch) placeMark(cache *capture.Cache, label string) (err error) {
	w.mark, err = cache.Mark(label, w.store.author, w.store.log.Newest())
	return logFailed(err)
}

// End records what has changed since Watch. If it fails, a later call records an interrupted change.
func (w *Watch) End(ctx context.Context) (record Record, err error) {
	defer w.mark.Abandon()
	s := w.store
	err = s.withCapture(ctx, func(cache *capture.Cache) error {
		o := &observation{Store: s, cache: cache, mark: w.mark, before: w.before, line: splitLine(w.line)}
		o.besideJobs = append(w.jobs, s.jobs.list()...)
		if err := s.withLock(ctx, func() error { return o.record(ctx) }); err != nil {
			return err
		}
		record = o.summary()
		if o.after != nil {
			wasThere := func(git string) bool { return slices.Contains(w.Survey.Git, git) }
			record.NewGit = slices.DeleteFunc(slices.Clone(o.after.Survey.Git), wasThere)
		}
		return logFailed(w.mark.Remove())
	})
	return record, err
}

// summary joins an observation that ends a command with the parts of its work that were logged earlier.
func (o *observation) summary() Record {
	record := Record{Output: shownPaths(o.output), Others: shownPaths(o.others), BesideCommands: o.cache.Count() > 1}
	uncovered := o.uncovered
	for _, earlier := range o.base.changes {
		switch earlier.Command {
		case "":
		case o.mark.ID():
			record.Changes = append(record.Changes, earlier.change())
			uncovered = append(uncovered, earlier.Uncovered...)
		default:
			record.Overlapping = append(record.Overlapping, earlier.id)
		}
	}
	if o.change.ID != 0 {
		record.Changes = append(record.Changes, o.change)
	}
	record.Uncovered = shownPaths(uncovered)
	record.Reverted = shownPaths(o.revertedMeanwhile())
	return record
}

// revertedMeanwhile returns the paths at which an undo or a rollback took back
// something that was written while the command ran, and so may have been its work.
func (o *observation) revertedMeanwhile() (paths []rawPath) {
	observed := map[int64]bool{}
	for _, change := range o.base.changes {
		observed[change.id] = change.isObserved()
		if !slices.ContainsFunc(change.Undoes, func(id int64) bool { return observed[id] }) {
			continue
		}
		for _, e := range change.Effects {
			paths = append(paths, e.path())
		}
	}
	return paths
}

// shownPaths returns paths as users see them, sorted, and each once.
func shownPaths(paths []rawPath) (shown []string) {
	for _, p := range paths {
		shown = append(shown, p.shown())
	}
	slices.Sort(shown)
	return slices.Compact(shown)
}

func (s *Store) recordInterrupted(ctx context.Context, cache *capture.Cache) error {
	return cache.Interrupted(func(m *capture.Mark, before capture.Snapshot) error {
		o := &observation{Store: s, cache: cache, mark: m, before: &capture.Scan{Snapshot: before}, interrupted: true}
		return s.withLock(ctx, func() error { return o.record(ctx) })
	})
}

// hasMarks reports whether a command is running, or was when its process died.
func (s *Store) hasMarks() bool { return s.folder != "" && capture.Marked(s.captureDir()) }

// completeHistory records the commands that a crash cut short.
func (s *Store) completeHistory(ctx context.Context) error {
	if !s.hasMarks() {
		return nil
	}
	return s.withCapture(ctx, func(cache *capture.Cache) error { return s.recordInterrupted(ctx, cache) })
}

// Checked notes that a change's check has passed.
func (s *Store) Checked(ctx context.Context, change int64) error {
	return s.withLock(ctx, func() error {
		// Begin makes sure that a segment is open. The record is no change of its own, so
		// it takes the number of the last one.
		next, err := s.log.Begin(s.budget(), s.now())
		if err == nil {
			err = s.logRecord(journal.Checked, next-1, change)
		}
		return logFailed(err)
	})
}
