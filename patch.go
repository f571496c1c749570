package kidglove

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/kidglove/kidglove/internal/fault"
	"github.com/kidglove/kidglove/internal/text"
	"github.com/kidglove/kidglove/internal/text/patch"
)

// Patched is what [Tx.Patch] did.
type Patched struct {
	Files []PatchedFile // in the order in which they were patched
}

// A PatchedFile is what a patch did to one file.
type PatchedFile struct {
	FileChange
	Base      string // the version that the hunks were applied to, if there were any
	Tolerance string // what was disregarded to place them; empty for exact matches
}

// Patch applies a unified diff, or a patch in the "*** Begin Patch" format, to
// files of any encoding: all of it or nothing. Line numbers only choose among
// several matches. Wrong context is [ErrNoMatch], and a hunk of a unified diff
// that fits several places equally well is [ErrAmbiguous].
func (tx *Tx) Patch(ctx context.Context, diff string) (Patched, error) {
	files, err := patch.Parse(diff)
	if err != nil {
		return Patched{}, err
	}
	var patched Patched
	_, err = tx.Update(ctx, func(tx *Tx) error {
		for _, f := range files {
			done, err := tx.patchFile(ctx, f)
			if err = cmp.Or(err, ctx.Err()); err != nil {
				return fmt.Errorf("step %d of %d: %w", f.Step, len(files), fault.At("patch", f.Path, err))
			}
			patched.Files = append(patched.Files, done)
		}
		return nil
	})
	if err != nil {
		return Patched{}, err
	}
	return patched, nil
}

// patchFile applies one file's part of a patch: it adds, moves or copies the file,
// applies the hunks, and then deletes the file or sets its mode.
func (tx *Tx) patchFile(ctx context.Context, f patch.File) (done PatchedFile, err error) {
	var old Info
	f.Path, old, err = tx.findPatchTarget(ctx, f)
	path := old.Path // where the file is after the first step
	creates := errors.Is(err, fs.ErrNotExist) && (f.Op == patch.Add || f.MayCreate())
	switch {
	case creates:
		done.Action = Created
		path = f.Path
		err = tx.create(ctx, path, f.Mode, f.Content())
	case err != nil:
		err = withOp("patch", err)
	case f.Op == patch.Add:
		err = fault.Exists.Errorf("it exists, so it cannot be added; update it, or delete it first")
	case f.Op == patch.Move && f.Destination != f.Path:
		done.Action = Moved
		done.From = old.Path
		path = f.Destination
		err = tx.Move(ctx, old.Path, path)
	case f.Op == patch.Copy:
		done.Action = Created
		path = f.Destination
		err = tx.Copy(ctx, old.Path, path)
	default:
		done.Action = Modified
	}
	if err != nil {
		return done, err
	}

	if !creates && f.HasHunks() { // a new file has its hunks' content already
		if done.Base, done.Tolerance, err = tx.applyHunks(ctx, path, f); err != nil {
			return done, err
		}
	}
	if f.Op == patch.Delete {
		done.FileChange = FileChange{Path: path, Action: Deleted, Type: old.Type}
		return done, tx.Remove(ctx, f.Path, nil)
	}

	stat := tx.Lstat
	if done.Action == Modified && f.Mode != patch.Link {
		stat = tx.Stat // if the path is a link, the hunks changed the file that it leads to
	}
	result, err := stat(ctx, path)
	if err != nil {
		return done, err
	}
	done.Path = result.Path
	done.Type = result.Type
	return done, tx.giveMode(ctx, result, f.Mode)
}

// findPatchTarget returns the first path that exists, of those that the patch may mean.
// If none does, it returns the likeliest, with that one's error.
func (tx *Tx) findPatchTarget(ctx context.Context, f patch.File) (path string, info Info, err error) {
	info, err = tx.Lstat(ctx, f.Path)
	if !errors.Is(err, fs.ErrNotExist) {
		return f.Path, info, err
	}
	for _, other := range f.Others {
		if found, err := tx.Lstat(ctx, other); err == nil {
			return other, found, nil
		}
	}
	return f.Path, info, err
}

func (tx *Tx) create(ctx context.Context, path string, mode patch.Mode, data []byte) error {
	if mode == patch.Link {
		return tx.Symlink(ctx, string(data), path)
	}
	return tx.write(ctx, path, data)
}

func (tx *Tx) applyHunks(ctx context.Context, path string, f patch.File) (base, tolerance string, err error) {
	if f.Mode == patch.Link {
		return "", "", tx.retarget(ctx, path, f)
	}
	old, err := tx.readFor(ctx, "patch", path)
	if err != nil {
		return "", "", err
	}
	applied, err := f.Apply(ctx, old, text.Hint{Prefer: tx.settings.Encoding})
	if err != nil || f.Op == patch.Delete {
		return "", applied.Tolerance, err
	}
	if base, err = tx.Version(ctx, path); err != nil {
		return "", "", err
	}
	return base, applied.Tolerance, tx.write(ctx, path, applied.Data)
}

// retarget patches a link. Git treats a link's target as its content.
func (tx *Tx) retarget(ctx context.Context, path string, f patch.File) error {
	info, err := tx.Lstat(ctx, path)
	if err != nil {
		return err
	}
	if info.Type != TypeSymlink {
		return fault.NoMatch.Errorf("the patch is for a link, and this is a %s", info.Type)
	}
	applied, err := f.Apply(ctx, []byte(info.Target), text.Hint{})
	if err != nil || f.Op == patch.Delete {
		return err
	}
	if err := tx.Remove(ctx, path, nil); err != nil {
		return err
	}
	return tx.Symlink(ctx, string(applied.Data), path)
}

// giveMode sets or clears the right to execute, which is all that git records.
func (tx *Tx) giveMode(ctx context.Context, info Info, mode patch.Mode) error {
	perm := info.Mode.Perm()
	switch mode {
	case patch.Executable:
		perm |= (perm & 0o444) >> 2 // whoever may read it may execute it
	case patch.Plain:
		perm &^= 0o111
	}
	if info.Type != TypeFile || perm == info.Mode.Perm() {
		return nil
	}
	return tx.Chmod(ctx, info.Path, perm)
}
