package retrieve

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/kidglove/kidglove"
	"github.com/kidglove/kidglove/internal/docops"
	"github.com/kidglove/kidglove/internal/fault"
	"github.com/kidglove/kidglove/tool/retrieve/internal/index"
	"github.com/kidglove/kidglove/tool/retrieve/internal/words"
)

// A job is a file that may have changed since it was indexed.
type job struct {
	path     string
	stamp    kidglove.Stamp
	document bool
	old      index.File // zero if the file was never indexed
}

// cost orders jobs so that a call that runs out of time has done the most good.
func (j job) cost() int {
	switch {
	case j.old.ID != 0 && j.stamp.Key == 0:
		// The file changed too lately to have a stamp. One that is written all the time
		// never gets one, and must not starve the others.
		return 2
	case j.document:
		return 1
	}
	return 0
}

// refresh brings the index up to date with the files under path, and returns those
// for which it is. Nothing else is searched, whatever else the index holds.
func (r *Retriever) refresh(ctx context.Context, tx *index.Tx, path string, out *result) (index.Scope, error) {
	deadline := time.Now().Add(r.options.IndexTime)
	listed, err := r.ws.Glob(ctx, kidglove.GlobQuery{Pattern: "**/*", Path: path, Stamps: true})
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		failed.Op = "retrieve"
	}
	if err != nil {
		return nil, err
	}
	out.Skipped = skipped{Ignored: listed.Skipped.Ignored, Hidden: listed.Skipped.Hidden}
	out.Skipped.OnlineOnly = listed.Skipped.OnlineOnly
	out.notCopied = listed.Skipped.NotCopied
	for _, name := range listed.Skipped.Unreadable {
		out.Skipped.add(name, "it cannot be read")
	}
	scope := make(index.Scope, len(listed.Matches))
	include := func(f index.File) {
		scope[f.ID] = f
		out.Skipped.add(f.Path, f.Problem)
	}

	unlisted := tx.Files()
	var jobs []job
	for i, name := range listed.Matches {
		j := job{path: name, stamp: listed.Stamps[i], document: r.isDocument(name), old: unlisted[name]}
		delete(unlisted, name)
		err := r.checkSize(j)
		switch {
		case err != nil:
			out.Skipped.add(name, err.Error())
		case j.stamp.Key != 0 && j.stamp.Key == j.old.Stamp:
			include(j.old)
		default:
			jobs = append(jobs, j)
		}
	}
	slices.SortStableFunc(jobs, func(a, b job) int {
		return cmp.Or(a.cost()-b.cost(), cmp.Compare(a.stamp.Size, b.stamp.Size))
	})

	out.Unindexed = len(jobs)
	r.readAll(ctx, jobs, deadline, func(c content) bool {
		out.Unindexed--
		switch {
		case errors.Is(c.err, fault.NotFound): // It was deleted after it was listed.
		case c.err != nil:
			out.Skipped.add(c.path, c.err.Error())
		case c.version == c.old.Version:
			if c.old.Stamp != c.stamp.Key {
				c.old.Stamp = c.stamp.Key
				tx.Restamp(c.old)
			}
			include(c.old)
		default:
			if c.old.ID != 0 {
				tx.Drop(c.old)
			}
			file := index.File{Path: c.path, Stamp: c.stamp.Key, Version: c.version, Problem: c.problem}
			include(tx.Add(file, c.name, c.passages))
		}
		return !tx.Failed()
	})
	r.prune(ctx, tx, unlisted, deadline)
	return scope, ctx.Err()
}

func (r *Retriever) isDocument(name string) bool {
	// A mail is text to a write, but is shown decoded.
	if ops := docops.Of(r.options.Documents); ops != nil && ops.Decodes(name) {
		return true
	}
	return r.options.Documents != nil && r.options.Documents.Holds(name)
}

// readAll reads files in parallel, and calls store with one at a time until that
// returns false. After the deadline it starts no more files, except that the first
// is always read, so that every call makes progress.
func (r *Retriever) readAll(ctx context.Context, jobs []job, deadline time.Time, store func(content) bool) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var next atomic.Int64
	var storing sync.Mutex
	keep := func(c content) bool {
		storing.Lock()
		defer storing.Unlock()
		return ctx.Err() == nil && store(c)
	}
	var crash atomic.Pointer[any]
	var readers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), 4) {
		readers.Go(func() {
			defer func() {
				if cause := recover(); cause != nil {
					crash.Store(&cause)
					cancel()
				}
			}()
			var splitter words.Splitter
			for {
				i := int(next.Add(1) - 1)
				late := i > 0 && !time.Now().Before(deadline)
				if i >= len(jobs) || late || ctx.Err() != nil {
					return
				}
				if !keep(r.read(ctx, jobs[i], &splitter)) {
					cancel()
				}
			}
		})
	}
	readers.Wait()
	if cause := crash.Load(); cause != nil {
		// A reader's panic would end the process. Here, on the call's own goroutine,
		// package tool reports it as an error.
		panic(*cause)
	}
}

// maxKept is how many files that still exist prune looks at in one call.
const maxKept = 100

// prune drops from the index the unlisted files that are gone. A file that is only
// hidden, ignored or outside this call's path stays, for the calls that can see it.
// Since a map's order is random, later calls reach what this one does not.
func (r *Retriever) prune(ctx context.Context, tx *index.Tx, unlisted map[string]index.File, deadline time.Time) {
	kept := 0
	for path, f := range unlisted {
		if kept == maxKept || time.Now().After(deadline) {
			return
		}
		info, err := r.ws.Lstat(ctx, path)
		gone := errors.Is(err, fault.NotFound) || errors.Is(err, kidglove.ErrOutside)
		replaced := err == nil && (info.Path != path || info.Type != kidglove.TypeFile)
		if gone || replaced {
			tx.Drop(f)
		} else {
			kept++
		}
	}
}
