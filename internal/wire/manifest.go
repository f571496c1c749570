package wire

import (
	"cmp"
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/kidglove/kidglove/internal/backend"
	"github.com/kidglove/kidglove/internal/disk"
	"github.com/kidglove/kidglove/internal/fault"
	"github.com/kidglove/kidglove/internal/search"
)

// Manifest describes every entry that the glob ** finds, sorted by path. It adds the
// paths in also that exist under that very name, and not by way of a link. An entry
// that cannot be read is an error, since its absence would pass for a deletion.
func Manifest(ctx context.Context, view backend.View, also []string) ([]Entry, error) {
	found, err := view.Glob(ctx, search.GlobQuery{Pattern: "**"})
	if err != nil {
		return nil, err
	}
	if unreadable := found.Skipped.Unreadable; len(unreadable) > 0 {
		return nil, fault.Denied.Errorf(
			"%s cannot be read; give it read permission, or ignore it in .gitignore", unreadable[0])
	}
	paths := slices.Concat(found.Matches, also)
	slices.Sort(paths)
	paths = slices.Compact(paths)

	entries := make([]Entry, len(paths))
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(8)
	for i := 0; i < len(paths) && running.Err() == nil; i++ {
		group.Go(func() (err error) {
			entries[i], err = describe(running, view, paths[i])
			return err
		})
	}
	if err := group.Wait(); err != nil || ctx.Err() != nil {
		return nil, cmp.Or(err, ctx.Err())
	}
	return slices.DeleteFunc(entries, func(e Entry) bool { return e.Path == "" }), nil
}

// describe returns the zero Entry if there is none at path.
func describe(ctx context.Context, view backend.View, path string) (Entry, error) {
	info, err := view.Stat(ctx, path, backend.StatQuery{NoFollow: true})
	if err == nil && info.Type == disk.TypeFile && info.Path == path {
		info, err = view.Stat(ctx, path, backend.StatQuery{Version: true})
	}
	if err != nil {
		if code := fault.CodeOf(err); code == fault.NotFound || code == fault.Outside || code == fault.Ambiguous {
			err = nil
		}
		return Entry{}, err
	}
	if info.Path != path || path == "." {
		return Entry{}, nil
	}
	e := Entry{Path: path, Type: info.Type, Mode: info.Mode, Target: info.Target}
	e.RawPath, e.RawTarget = info.RawPath, info.RawTarget
	if e.Type == disk.TypeFile {
		e.Size, e.Version = info.Size, info.Version
	}
	return e, nil
}
