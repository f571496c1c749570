package sandbox

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/kidglove/kidglove"
	"github.com/kidglove/kidglove/internal/fault"
)

// admit separates the differences that the host's ignore and deny rules let in from the rest.
// It uses the rules that the host has now, whatever the sandbox has done to its own ignore files.
func admit(
	ctx context.Context, host *kidglove.Workspace, all []difference, extras pathSet, raw rawPaths,
) (accepted []difference, leftOut []string, err error) {
	all = slices.DeleteFunc(all, func(d difference) bool { return extras.covers(d.path) || inGit(d.path) })
	if len(all) == 0 {
		return nil, nil, nil
	}
	// Only a search applies the rules, and it finds only what exists. So the new
	// names are made, as empty files and folders, in a transaction that is never committed.
	trial := host.Begin()
	defer trial.Rollback()
	allowed, _, err := unignored(ctx, trial)
	if err != nil {
		return nil, nil, err
	}
	deleted, refused := pathSet{}, pathSet{}
	for _, d := range all {
		deleted[d.path] = !d.after.exists()
	}
	for _, d := range all {
		if deleted[d.path] || refused.covers(d.path) {
			continue
		}
		clearOldName(ctx, trial, d.path, deleted)
		if err := tryName(ctx, trial, d, raw.onHost(d.path)); errors.Is(err, fs.ErrPermission) && !host.ReadOnly() {
			refused[d.path] = true
		} else if err != nil {
			return nil, nil, err
		}
	}
	allowedAfter, _, err := unignored(ctx, trial)
	if err != nil {
		return nil, nil, err
	}
	for _, d := range all {
		ok := allowedAfter[d.path] && !refused[d.path]
		if !d.after.exists() {
			_, err := host.Lstat(ctx, d.path)
			ok = allowed[d.path] || errors.Is(err, fs.ErrNotExist)
		}
		if ok {
			accepted = append(accepted, d)
		} else {
			leftOut = append(leftOut, d.path)
		}
	}
	return accepted, leftOut, nil
}

// clearOldName makes way for an entry that was renamed to what the host takes for
// the same name, as "README" is for "readme" on macOS and Windows.
func clearOldName(ctx context.Context, trial *kidglove.Tx, p string, deleted pathSet) {
	if old, err := trial.Lstat(ctx, p); err == nil && deleted[old.Path] && !isIgnoreFile(old.Path) {
		// If this fails, the old entry stays and is reported as a conflict.
		_ = trial.Remove(ctx, old.Path, &kidglove.RemoveOptions{Recursive: true, Permanent: true})
	}
}

func isIgnoreFile(p string) bool {
	return slices.Contains([]string{".gitignore", ".ignore"}, strings.ToLower(path.Base(p)))
}

// tryName gives a path the kind of entry that the sandbox has there. A new entry is made as name.
func tryName(ctx context.Context, trial *kidglove.Tx, d difference, name string) error {
	info, err := lookAt(ctx, trial, d.path)
	switch {
	case err != nil:
		return err
	case d.after.isDir() && isIgnoreFile(d.path):
		return fs.ErrPermission // a folder in its place would take the file's rules away
	case info.Type == "" && !d.after.isDir():
		return trial.WriteFile(ctx, name, nil)
	case !d.after.isDir():
		return nil
	case info.Type != "" && info.Type != kidglove.TypeDirectory:
		if err := trial.Remove(ctx, d.path, nil); err != nil {
			return err
		}
	}
	return trial.Mkdir(ctx, name)
}

// lookAt describes the entry that has exactly this path, with no link on the way
// to it. The Info is empty if there is none.
func lookAt(ctx context.Context, tx *kidglove.Tx, p string) (kidglove.Info, error) {
	info, err := tx.Lstat(ctx, p)
	if (err == nil && info.Path != p) || errors.Is(err, kidglove.ErrOutside) {
		return info, conflict(p, "on the host this name leads elsewhere")
	}
	if !errors.Is(err, fs.ErrNotExist) {
		return info, err
	}
	if parent := path.Dir(p); parent != "." {
		above, err := lookAt(ctx, tx, parent)
		if err == nil && above.Type != "" && above.Type != kidglove.TypeDirectory {
			err = conflict(parent, "it is no longer a folder on the host")
		}
		return kidglove.Info{}, err
	}
	return kidglove.Info{}, nil
}

func conflict(p, why string) error {
	return fault.At("pull", p, fault.Conflict.Errorf("%s; make the two sides agree, "+
		"or take the change back on one of them", why))
}
