package search

import (
	"context"
	"errors"
	"io/fs"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/kidglove/kidglove/internal/disk"
	"github.com/kidglove/kidglove/internal/fault"
)

// maxContext bounds the lines that are held for each match.
const maxContext = 1000

// Grep returns the lines that match a pattern, the files that have one, or their number.
func Grep(ctx context.Context, s Scope, q GrepQuery) (GrepResult, error) {
	results, err := newCollector(q)
	if err != nil {
		return GrepResult{}, err
	}
	m, err := newMatcher(q, s.Prefer)
	if err != nil {
		return GrepResult{}, err
	}
	t, err := openTarget(s)
	if err != nil {
		return GrepResult{}, err
	}
	defer t.close()
	filter, err := compileFileFilter(q.Glob, t.shown)
	if err != nil {
		return GrepResult{}, err
	}

	// First pass: workers count the matching lines of several files at once.
	var counters [maxWorkers]*counter
	enough := results.enough()
	defer func() {
		for _, counter := range counters {
			counter.close()
		}
	}()
	signatures := s.Signatures.begin(m.filter)
	defer signatures.end()
	// Once the page is full, no worker need read its file to the end.
	reading, stopReading := context.WithCancel(ctx)
	defer stopReading()
	w := walker{scope: &s, useIgnores: !q.IncludeIgnored, signatures: signatures}
	w.examine = func(worker int, file candidate) examined {
		if counters[worker] == nil {
			counters[worker] = m.newCounter()
		}
		return counters[worker].examine(reading, file, signatures, enough)
	}

	// Second pass: a file with matches on the page is read again, line by line.
	var describer *counter
	collect := func(e entry, counted examined) error {
		found := findings{count: counted.lines}
		if counted.err == nil && results.output == Lines && counted.lines > results.page.skip {
			if describer == nil {
				describer = m.newCounter()
			}
			found, counted.err = describer.describe(ctx, e, request{skip: results.page.skip, keep: results.page.room})
		}
		if counted.err == nil {
			results.add(e, found)
		}
		return counted.err
	}
	if !t.isDir() {
		if err := collect(t.entry, w.examine(0, t.candidate())); err != nil {
			if errors.Is(err, disk.ErrNotRegular) {
				err = fault.Unsupported.Errorf("it is a pipe, socket or device, not a regular file")
			}
			return GrepResult{}, fault.At("grep", t.shown, err)
		}
		return results.finish(Skipped{}), nil
	}

	w.visit = func(e entry, counted examined) bool {
		err := collect(e, counted)
		if errors.Is(err, fault.NotText) {
			w.skipped.Binary++
			results.noteBinary(e)
		} else if err != nil {
			w.failed(e, err)
		}
		if results.page.truncated {
			stopReading()
		}
		return !results.page.truncated
	}
	if err := w.walk(ctx, t, regularFiles{filter.start}); err != nil {
		return GrepResult{}, err
	}
	if !w.anyWanted && filter.flaw != nil {
		return GrepResult{}, filter.flaw
	}
	return results.finish(w.skipped), nil
}

// regularFiles narrows a selector to regular files, while it enters the same folders.
type regularFiles struct{ selector }

// isForContent reports whether the files that sel chooses are going to be read.
func isForContent(sel selector) bool {
	_, ok := sel.(regularFiles)
	return ok
}

func (s regularFiles) choose(name string, mode fs.FileMode) (bool, selector) {
	wanted, inside := s.selector.choose(name, mode)
	if inside != nil {
		inside = regularFiles{inside}
	}
	return wanted && mode.IsRegular(), inside
}

// A collector builds a result from the findings of files, taken in sorted order.
type collector struct {
	output Output
	page   page
	result GrepResult
}

func newCollector(q GrepQuery) (*collector, error) {
	page, err := newPage(q.Offset, q.Limit)
	c := &collector{output: q.Output, page: page}
	switch q.Output {
	case Lines:
		c.result.Matches = []Match{}
	case Files:
		c.result.Files = []string{}
	case Count:
	default:
		return nil, fault.Invalid.Errorf("output %d is unknown: ask for lines, files or a count", q.Output)
	}
	return c, err
}

// enough returns how many matching lines of a file are worth counting. For Lines,
// one more than the offset shows that the file may have a match on the page.
func (c *collector) enough() int {
	switch c.output {
	case Files:
		return 1
	case Count:
		return math.MaxInt
	default:
		return min(c.page.skip, math.MaxInt-1) + 1
	}
}

func (c *collector) add(e entry, found findings) {
	switch c.output {
	case Files:
		if found.count > 0 && c.page.take() {
			c.result.Files = append(c.result.Files, e.shown)
		}
	case Count:
		c.result.Total += found.count
	default:
		for range found.count {
			c.page.take()
		}
		c.result.Matches = append(c.result.Matches, found.matches...)
	}
}

// noteBinary keeps the extension of a binary file, from which a caller can tell whether it was a document.
func (c *collector) noteBinary(e entry) {
	const mostKept = 100
	extension := strings.ToLower(path.Ext(e.shown))
	kept := c.result.BinaryExtensions
	if extension != "" && len(kept) < mostKept && !slices.Contains(kept, extension) {
		c.result.BinaryExtensions = append(kept, extension)
	}
}

func (c *collector) finish(skipped Skipped) GrepResult {
	c.result.Truncated = c.page.truncated
	c.result.Skipped = skipped
	return c.result
}
