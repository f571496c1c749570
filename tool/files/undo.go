package files

import (
	"bytes"
	"context"
	"fmt"

	"github.com/kidglove/kidglove"
	"github.com/kidglove/kidglove/internal/display"
)

const undoHelp = "Use when the user asks to take back a change. Reverts the latest one by default; undoing an undo redoes."

type undoArgs struct {
	ID       int64  `json:"id,omitempty" help:"A change's number"`
	AndLater bool   `json:"and_later,omitempty" help:"Also all after id"`
	Path     string `json:"path,omitempty" alias:"file_path" help:"Only this file or folder"`
	Merge    bool   `json:"merge,omitempty" help:"Keep later edits to other lines"`
	DryRun   bool   `json:"dry_run,omitempty"`
}

type undoResult struct {
	fileList
	Diff    string `json:"diff"`
	DiffCut bool   `json:"diff_truncated,omitempty"`
	Note    string `json:"note,omitempty"`
	outcome
}

func (h historyTools) undo(ctx context.Context, in undoArgs) (out undoResult, err error) {
	// Its paths are not known yet, and "the latest change" must count the calls that came before it.
	c, err := h.claims.take(ctx, []string{wholeWorkspace})
	if err != nil {
		return out, err
	}
	defer h.claims.release(c)
	options := kidglove.UndoOptions{ID: in.ID, AndLater: in.AndLater, DryRun: in.DryRun, Path: in.Path, Merge: in.Merge}
	d, err := h.workspace.Undo(ctx, options)
	if err != nil {
		return out, err
	}
	ctx = context.WithoutCancel(ctx) // it is done, and must be reported as done
	out.fileList = h.listFiles(d.Files, filesOfChange)
	out.Diff, out.DiffCut = h.diff(ctx, d.Revisions, in.DryRun)
	what := display.Undone(d.Undoes, in.Path)
	paths := count(len(d.Files), "path", "paths")
	switch {
	case in.DryRun:
		out.text = fmt.Sprintf("Dry run, nothing changed. Undoing %s would change %s.", what, paths)
	case d.ID == 0:
		out.text = "Nothing changed: the files are already as they were before."
	default:
		out.Change = d.ID
		out.text = fmt.Sprintf("Undid %s (%s). Change %d; undo that id to redo.", what, paths, d.ID)
		for _, f := range d.Files {
			if f.Action == kidglove.Moved {
				out.paths = append(out.paths, f.From)
			}
			out.paths = append(out.paths, f.Path)
		}
		h.updateSeen(ctx, d.Revisions)
	}
	if d.Note != "" {
		out.Note = d.Note
		out.text = lines(out.text, "Note: "+d.Note+".")
	}
	out.text = lines(out.text, out.Diff)
	if out.DiffCut {
		out.text = lines(out.text, "[The diff is too long to show in full.]")
	}
	return out, nil
}

// updateSeen brings the seen versions up to date after an undo. As with an edit, a
// file's new version counts as seen only if the model had read the old one.
func (h historyTools) updateSeen(ctx context.Context, revisions []kidglove.Revision) {
	moves := map[string]string{}
	for _, r := range revisions {
		switch r.Action {
		case kidglove.Deleted:
			h.seen.note(r.Path, "")
		case kidglove.Moved:
			moves[r.From] = r.Path
		}
	}
	h.seen.moveAll(moves)
	for _, r := range revisions {
		known := h.seen.version(r.Path)
		hasBothSides := r.Type == kidglove.TypeFile && r.Action != kidglove.Deleted && r.Action != kidglove.Created
		if known == "" || !hasBothSides || bytes.Equal(r.Before, r.After) {
			continue
		}
		if before, after, err := h.versions(ctx, r); err == nil && known == before {
			h.seen.note(r.Path, after)
		}
	}
}

// versions returns the versions of both sides of a revision. It gets them from a
// transaction that it never commits, because the file itself may already hold what
// someone else has saved.
func (h historyTools) versions(ctx context.Context, r kidglove.Revision) (before, after string, err error) {
	tx := h.workspace.Begin()
	defer tx.Rollback()
	versionOf := func(data []byte) (string, error) {
		if err := tx.WriteFile(ctx, r.Path, data); err != nil {
			return "", err
		}
		return tx.Version(ctx, r.Path)
	}
	if before, err = versionOf(r.Before); err == nil {
		after, err = versionOf(r.After)
	}
	return before, after, err
}
