package sandbox

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"path"
	"runtime"
	"slices"

	"github.com/kidglove/kidglove"
	"github.com/kidglove/kidglove/internal/backend"
	"github.com/kidglove/kidglove/internal/fault"
	"github.com/kidglove/kidglove/internal/wire"
)

// A batch of the copy is sent when it has this much.
const (
	batchBytes = 8 << 20
	batchOps   = 2000
)

// An upload is what is copied into a new sandbox.
type upload struct {
	host    *kidglove.Workspace
	entries []kidglove.Info // sorted by path
	bytes   int64
	extras  []string // the tops of the ignored trees among the entries
	ignored bool     // the workspace has ignored paths
}

// planUpload finds what to copy: all that is not ignored, and what the globs match.
// It runs before the sandbox is made, so that a failure leaves nothing to remove.
func planUpload(ctx context.Context, host *kidglove.Workspace, globs []string, limits kidglove.Limits) (*upload, error) {
	ordinary, skipped, err := unignored(ctx, host)
	if err != nil {
		return nil, err
	}
	u := &upload{host: host, ignored: skipped.Ignored > 0}
	all := maps.Clone(ordinary)
	for _, glob := range globs {
		paths, err := matchWithContents(ctx, host, glob)
		if err != nil {
			return nil, err
		}
		for _, p := range paths {
			for ; p != "." && !all[p]; p = path.Dir(p) {
				all[p] = true
				if path.Dir(p) == "." || ordinary[path.Dir(p)] {
					u.extras = append(u.extras, p)
				}
			}
		}
	}
	if len(all) > maxEntries {
		return nil, fault.TooLarge.Errorf("a sandbox takes at most %d files and folders; ignore some, "+
			"or choose a smaller workspace", maxEntries)
	}
	for _, p := range slices.Sorted(maps.Keys(all)) {
		info, err := host.Lstat(ctx, p)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			continue
		case err != nil:
			return nil, err
		case info.Size > limits.FileBytes:
			err := fault.TooLarge.Errorf("it has %d bytes, and the limit is %d", info.Size, limits.FileBytes)
			return nil, fault.At("copy", p, fault.WithHint(err, "leave it out with .ignore or %s", fault.Deny))
		}
		u.entries = append(u.entries, info)
		u.bytes += info.Size
	}
	return u, nil
}

// matchWithContents returns what a glob matches, ignored or not, and all that is in it.
func matchWithContents(ctx context.Context, host *kidglove.Workspace, glob string) (paths []string, err error) {
	for _, pattern := range []string{glob, path.Join(glob, "**")} {
		found, err := host.Glob(ctx, kidglove.GlobQuery{Pattern: pattern, IncludeIgnored: true})
		if err != nil {
			return nil, err
		}
		paths = append(paths, slices.DeleteFunc(found.Matches, inGit)...)
	}
	if len(paths) == 0 {
		return nil, fault.WithHint(fault.NotFound.Errorf("%s %s matches nothing that can be copied", fault.Copy, glob),
			"it is a glob from the workspace's root, a hidden path needs %s, and .git is never copied", fault.Reveal)
	}
	return paths, nil
}

// send makes the copy, and returns the baseline.
func (u *upload) send(ctx context.Context, guest *wire.Client, progress func(done, total int64)) (manifest, error) {
	batch := backend.Batch{Exact: true}
	var sent, pending int64
	baseline := manifest{}
	extras := setOf(u.extras)
	for i, info := range u.entries {
		it, ops, err := u.pack(ctx, info)
		if err != nil {
			return nil, err
		}
		if it.exists() && !extras.covers(info.Path) {
			baseline[info.Path] = it
		}
		batch.Ops = append(batch.Ops, ops...)
		pending += info.Size
		if pending < batchBytes && len(batch.Ops) < batchOps && i < len(u.entries)-1 {
			continue
		}
		if err := guest.Seed(ctx, batch); err != nil {
			return nil, err
		}
		sent += pending
		batch.Ops, pending = nil, 0
		if progress != nil {
			progress(sent, u.bytes)
		}
	}
	return baseline, confirm(ctx, guest, baseline)
}

// usualMode is what a file gets if nothing else is asked for.
const usualMode = 0o644

// pack returns the operations that make an entry, and what they make.
func (u *upload) pack(ctx context.Context, info kidglove.Info) (item, []backend.Op, error) {
	name := cmp.Or(info.RawPath, info.Path)
	switch info.Type {
	case kidglove.TypeDirectory:
		return item{Type: info.Type}, []backend.Op{{Kind: backend.Mkdir, Path: name}}, nil
	case kidglove.TypeSymlink:
		link := backend.Op{Kind: backend.Symlink, Path: name, Data: []byte(cmp.Or(info.RawTarget, info.Target))}
		return item{Type: info.Type, Target: info.Target}, []backend.Op{link}, nil
	case kidglove.TypeOther:
		return item{}, nil, nil
	}
	file := item{Type: info.Type, Mode: info.Mode.Perm() | 0o400}
	if runtime.GOOS == "windows" {
		file.Mode &= usualMode
	}
	data, err := u.host.ReadFile(ctx, info.Path)
	file.Size = int64(len(data))
	file.Version = versionOf(data)
	return file, []backend.Op{
		{Kind: backend.Write, Path: name, Data: data},
		{Kind: backend.Chmod, Path: name, Mode: file.Mode},
	}, err
}

// confirm checks the copy, since whatever differed would later pass for a change.
func confirm(ctx context.Context, guest *wire.Client, baseline manifest) error {
	arrived, _, err := askManifest(ctx, guest, baseline, nil)
	if err != nil {
		return err
	}
	for _, d := range differences(baseline, arrived) {
		if d.before.exists() {
			return fault.At("copy", d.path, fault.WithHint(fault.IO.Errorf("it did not arrive as it was sent"),
				"leave it out with %s", fault.Deny))
		}
	}
	return nil
}
