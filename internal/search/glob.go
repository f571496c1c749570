package search

import (
	"context"

	"github.com/kidglove/kidglove/internal/fault"
)

// Glob returns the paths that match a pattern. A trailing slash asks for folders.
func Glob(ctx context.Context, s Scope, q GlobQuery) (GlobResult, error) {
	page, err := newPage(q.Offset, q.Limit)
	if err != nil {
		return GlobResult{}, err
	}
	pattern, err := compileGlob(q.Pattern)
	if err != nil {
		return GlobResult{}, err
	}
	t, err := openTarget(s)
	if err != nil {
		return GlobResult{}, err
	}
	defer t.close()
	if q.Stamps {
		return stampFiles(ctx, s, t, pattern.start, page, !q.IncludeIgnored)
	}
	if !t.isDir() {
		return GlobResult{}, fault.Invalid.Errorf(
			"%s is not a folder: give the folder to search as path, and the name as pattern", t.shown)
	}

	matches := []string{}
	w := walker{scope: &s, useIgnores: !q.IncludeIgnored}
	w.visit = func(e entry, _ examined) bool {
		if page.take() {
			matches = append(matches, e.shown)
		}
		return !page.truncated
	}
	if err := w.walk(ctx, t, pattern.start); err != nil {
		return GlobResult{}, err
	}
	if !w.anyWanted && pattern.flaw != nil {
		return GlobResult{}, pattern.flaw
	}
	return GlobResult{Matches: matches, Truncated: page.truncated, Skipped: w.skipped}, nil
}
