package files

import (
	"context"

	"github.com/kidglove/kidglove"
	"github.com/kidglove/kidglove/internal/diff"
	"github.com/kidglove/kidglove/internal/docops"
	"github.com/kidglove/kidglove/internal/fault"
	"github.com/kidglove/kidglove/internal/text"
)

func errNotTrackable() error {
	return fault.Unsupported.Errorf("track and comment are for .docx files; leave them out")
}

// stageEdit replaces text in a text file or in a document.
func (ts *toolset) stageEdit(
	ctx context.Context, tx *kidglove.Tx, in editArgs, old original,
) (edited kidglove.Edited, notes []string, err error) {
	edit := kidglove.Edit{Old: in.Old, New: in.New, All: in.All, Encoding: in.Encoding}
	if !old.exists() || !ts.isDocument(old.Path) {
		if old.exists() && (in.Track || in.Comment != "") {
			return edited, nil, fault.At("edit", in.Path, errNotTrackable())
		}
		edited, err = tx.Edit(ctx, in.Path, edit)
		return edited, nil, err
	}
	if edit.Old == "" {
		return edited, nil, fault.Invalid.Errorf("old_str is empty; give the text to replace")
	}
	before, err := ts.documentBytes(ctx, tx, old.Info)
	if err != nil {
		return edited, nil, err
	}
	after, err := ts.revise(ctx, docops.Edit{Name: old.Path, Data: before, Edit: edit, Track: in.Track, Comment: in.Comment})
	if err != nil {
		return edited, nil, fault.At("edit", in.Path, err)
	}
	edited = kidglove.Edited{Replacements: after.Replacements, Diff: "[The document is too long for a diff.]"}
	if was, ok := diff.DocumentText(ctx, ts.options.Documents, old.Path, before); ok {
		if is, ok := diff.DocumentText(ctx, ts.options.Documents, old.Path, after.Data); ok {
			edited.Diff = text.Diff(was, is)
		}
	}
	return edited, after.Notes, tx.WriteFile(ctx, in.Path, after.Data)
}

func (ts *toolset) revise(ctx context.Context, e docops.Edit) (edited docops.Edited, err error) {
	tracked := e.Track || e.Comment != ""
	switch {
	case ts.ops == nil && tracked:
		return edited, errNotTrackable()
	case ts.ops != nil && (tracked || ts.ops.Is(ts.options.Documents)):
		return ts.ops.Revise(ctx, e)
	}
	// A program may embed a converter and replace its Edit.
	var notes []string
	ctx = docops.GatherNotes(ctx, &notes)
	edited.Data, edited.Replacements, err = ts.options.Documents.Edit(ctx, e.Name, e.Data, e.Edit)
	edited.Notes = notes
	return edited, err
}
