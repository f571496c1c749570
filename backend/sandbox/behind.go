package sandbox

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/kidglove/kidglove"
	"github.com/kidglove/kidglove/internal/display"
	"github.com/kidglove/kidglove/internal/fault"
)

// This file finds what stays on one side, so that a user can be told: what no pull brings, and what the copy lacks.

// LeftBehind says in a sentence which paths in the sandbox are ignored, hidden or git's, and so are never
// pulled, or returns "" if it has none. What commands wrote there does not keep the sandbox at [Sandbox.Close].
func (s *Sandbox) LeftBehind(ctx context.Context) (string, error) {
	ordinary, skipped, err := unignored(ctx, s.Workspace)
	if err != nil {
		return "", err
	}
	var paths []string
	if skipped.Ignored > 0 {
		if paths, err = s.ignoredTops(ctx, ordinary); err != nil {
			return "", err
		}
	}
	if _, err := s.Lstat(ctx, ".git"); err == nil {
		paths = slices.Insert(paths, 0, ".git")
	}
	const fate = "Not pulled, and lost when the sandbox is removed: "
	hidden := fmt.Sprintf("hidden paths such as .env (%d)", skipped.Hidden)
	switch {
	case len(paths) > 0 && skipped.Hidden > 0:
		return fate + hidden + ", and the ignored " + display.Some(paths, 5) + ".", nil
	case len(paths) > 0:
		return fate + "the ignored " + display.Some(paths, 5) + ".", nil
	case skipped.Hidden > 0:
		return fate + hidden + ".", nil
	}
	return "", nil
}

// ignoredTops returns the tops of the sandbox's ignored trees, given the paths that are not ignored.
func (s *Sandbox) ignoredTops(ctx context.Context, ordinary pathSet) ([]string, error) {
	r, err := s.slot.load()
	if err != nil {
		return nil, err
	}
	all, err := s.Glob(ctx, kidglove.GlobQuery{Pattern: "**", IncludeIgnored: true, Limit: maxEntries})
	return slices.DeleteFunc(all.Matches, func(p string) bool {
		parent := path.Dir(p)
		isTop := !ordinary[p] && (parent == "." || ordinary[parent])
		return !isTop || inGit(p) || r.Baseline[p].exists() // a copied path is pulled whatever the sandbox ignores
	}), err
}

// editedExtras returns, sorted, the written paths under the extras at which the sandbox has what the host has not.
func editedExtras(
	ctx context.Context, host *kidglove.Workspace, inSandbox manifest, written, extras pathSet,
) (edited []string) {
	for p := range written {
		if !extras.covers(p) || !inSandbox[p].exists() {
			continue
		}
		info, err := host.Lstat(ctx, p)
		onHost := item{Type: info.Type, Target: info.Target}
		if err == nil && info.Type == kidglove.TypeFile {
			onHost.Version, err = host.Version(ctx, p)
		}
		if err != nil || !onHost.sameContent(inSandbox[p]) {
			edited = append(edited, p)
		}
	}
	slices.Sort(edited)
	return edited
}

// whyNotCopied explains that the sandbox lacks a path which the host has, or returns "".
func (s *Sandbox) whyNotCopied(ctx context.Context, r *record, p string) string {
	if !fs.ValidPath(p) || r.Baseline[p].exists() || inGit(p) {
		return ""
	}
	// Every new file is first looked for, so the host's workspace is opened only if something is there.
	if _, err := os.Lstat(filepath.Join(s.dir, p)); err != nil {
		return ""
	}
	host, err := s.openHost()
	if err != nil {
		return ""
	}
	defer host.Close()
	info, err := host.Lstat(ctx, p)
	switch {
	case err != nil || r.Baseline[info.Path].exists():
		return ""
	case info.Type == kidglove.TypeOther:
		return "the user's folder has a pipe, socket or device there, and a container gets none of those"
	case r.Ignored:
		return fmt.Sprintf("the user's folder has it, but a container starts without the ignored paths "+
			"unless the user sends them with %s", fault.Copy)
	}
	return ""
}
