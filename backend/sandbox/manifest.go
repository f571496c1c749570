package sandbox

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"io/fs"
	"maps"
	"path"
	"runtime"
	"slices"
	"strings"

	"github.com/kidglove/kidglove"
	"github.com/kidglove/kidglove/internal/fault"
	"github.com/kidglove/kidglove/internal/wire"
)

const (
	maxEntries   = 1_000_000
	maxPathBytes = 4096
)

// An item is what a path holds. The zero item is nothing.
type item struct {
	Type    kidglove.Type
	Mode    fs.FileMode `json:",omitempty"` // of a file
	Size    int64       `json:",omitempty"`
	Version string      `json:",omitempty"`
	Target  string      `json:",omitempty"`
}

func (i item) exists() bool { return i.Type != "" }
func (i item) isDir() bool  { return i.Type == kidglove.TypeDirectory }

// sameContent disregards the mode, which not every host keeps.
func (i item) sameContent(other item) bool {
	return i.Type == other.Type && i.Version == other.Version && i.Target == other.Target
}

// versionOf returns the version that a workspace gives a file with this content.
func versionOf(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:8])
}

// A manifest is a tree, by path.
type manifest map[string]item

// writtenFiles returns the files that transactions in the guest have made or changed, as its history has them,
// and the folders that they have moved, whose files it does not list.
// A history that cannot be read must not stop a pull, so it counts as empty.
func writtenFiles(ctx context.Context, guest *wire.Client) pathSet {
	changes, _ := guest.History(ctx, kidglove.HistoryQuery{})
	written := pathSet{}
	for _, change := range changes {
		if change.ByCommand || change.Undoes != nil {
			continue
		}
		for _, f := range change.Files {
			if f.Action == kidglove.Moved || f.Type != kidglove.TypeDirectory && f.Action != kidglove.Deleted {
				written[f.Path] = true
			}
		}
	}
	return written
}

// askManifest returns the guest's files. It includes those in known and in written even if they are ignored there.
func askManifest(ctx context.Context, guest *wire.Client, known manifest, written pathSet) (manifest, rawPaths, error) {
	also := setOf(slices.Collect(maps.Keys(known)))
	for p := range written {
		for ; p != "." && !also[p]; p = path.Dir(p) {
			also[p] = true
		}
	}
	entries, err := guest.Manifest(ctx, slices.Sorted(maps.Keys(also)))
	if err != nil {
		return nil, nil, err
	}
	raw := rawPaths{}
	for _, e := range entries {
		// Only Linux can hold a name that is not Unicode.
		if e.RawPath+e.RawTarget != "" && runtime.GOOS == "linux" {
			raw[e.Path] = rawEntry{e.RawPath, e.RawTarget}
		}
	}
	m, err := newManifest(entries)
	return m, raw, err
}

// rawPaths has the bytes of each path or link's target that is not UTF-8, by the path as it is shown, with %XX.
type rawPaths map[string]rawEntry

type rawEntry struct{ path, target string }

// onHost returns the path under which the host makes an entry.
func (raw rawPaths) onHost(p string) string { return cmp.Or(raw[p].path, p) }

// newManifest accepts only what a real tree could give.
func newManifest(entries []wire.Entry) (manifest, error) {
	if len(entries) > maxEntries {
		return nil, fault.TooLarge.Errorf("the sandbox has more than %d files and folders; delete or ignore some",
			maxEntries)
	}
	m := make(manifest, len(entries))
	for _, e := range entries {
		validPath := fs.ValidPath(e.Path) && e.Path != "." && len(e.Path) <= maxPathBytes
		if !validPath || e.Size < 0 || m[e.Path].exists() {
			return nil, errImpossible(e.Path)
		}
		switch e.Type {
		case kidglove.TypeFile:
			m[e.Path] = item{Type: e.Type, Mode: e.Mode.Perm(), Size: e.Size, Version: e.Version}
		case kidglove.TypeSymlink:
			m[e.Path] = item{Type: e.Type, Target: e.Target}
		case kidglove.TypeDirectory:
			m[e.Path] = item{Type: e.Type}
		} // pipes, sockets and devices stay where they are
	}
	for p := range m {
		if parent := path.Dir(p); parent != "." && !m[parent].isDir() {
			return nil, errImpossible(p)
		}
	}
	return m, nil
}

func errImpossible(p string) error {
	return fault.Denied.Errorf("the sandbox's account of %.200q cannot be true; nothing is pulled from it, so remove it", p)
}

// A difference is a path that the sandbox changed.
type difference struct {
	path          string
	before, after item
}

// differences are in the order of their paths, so a folder precedes what is in it.
func differences(before, after manifest) (all []difference) {
	for p, is := range after {
		if is != before[p] {
			all = append(all, difference{path: p, before: before[p], after: is})
		}
	}
	for p, was := range before {
		if !after[p].exists() {
			all = append(all, difference{path: p, before: was})
		}
	}
	slices.SortFunc(all, func(a, b difference) int { return strings.Compare(a.path, b.path) })
	return all
}

// A pathSet is a set of clean, relative paths.
type pathSet map[string]bool

func setOf(paths []string) pathSet {
	set := make(pathSet, len(paths))
	for _, p := range paths {
		set[p] = true
	}
	return set
}

// covers reports whether p or a folder above it is in the set.
func (set pathSet) covers(p string) bool {
	for ; p != "."; p = path.Dir(p) {
		if set[p] {
			return true
		}
	}
	return false
}

func inGit(p string) bool { return strings.Contains("/"+strings.ToLower(p)+"/", "/.git/") }

// unignored returns the paths that are neither ignored, hidden nor git's.
func unignored(ctx context.Context, files kidglove.Files) (pathSet, kidglove.Skipped, error) {
	found, err := files.Glob(ctx, kidglove.GlobQuery{Pattern: "**"})
	return setOf(slices.DeleteFunc(found.Matches, inGit)), found.Skipped, err
}
