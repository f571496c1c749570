package files

import (
	"context"
	"fmt"

	"github.com/kidglove/kidglove"
)

const editHelp = "Use to change part of an existing file (text, .docx, .xlsx or .pptx): " +
	"replaces old_str with new_str and keeps every other byte. Read the file first."

type editArgs struct {
	Path     string `json:"file_path" alias:"path"`
	Old      string `json:"old_str" alias:"old_string,old_text" help:"Text copied from the file, long enough to be unique"`
	New      string `json:"new_str" alias:"new_string,new_text"`
	All      bool   `json:"replace_all,omitempty"`
	Encoding string `json:"encoding,omitempty" help:"Only if misdetected"`
	Track    bool   `json:"track,omitempty" help:"As a tracked change (.docx)"`
	Comment  string `json:"comment,omitempty" help:"Attached to old_str (.docx)"`
}

type editResult struct {
	Path         string   `json:"file_path"`
	Replacements int      `json:"replacements_made"`
	Diff         string   `json:"diff"`
	DiffCut      bool     `json:"diff_truncated,omitempty"`
	Tolerance    string   `json:"tolerance,omitempty"`
	Split        bool     `json:"hard_link_split,omitempty"`
	Notes        []string `json:"notes,omitempty"`
	outcome
}

func (r editResult) Text() string {
	if r.DiffCut {
		return lines(r.text, r.Diff, "[The diff is too long to show in full. The edit is complete.]")
	}
	return lines(r.text, r.Diff)
}

func (ts *toolset) edit(ctx context.Context, in editArgs) (out editResult, err error) {
	done, err := ts.update(ctx, "edit_file", given(in.Path), func(tx *kidglove.Tx) (plan, error) {
		old, err := ts.inspect(ctx, tx, in.Path, false)
		if err != nil {
			return plan{}, err
		}
		edited, notes, err := ts.stageEdit(ctx, tx, in, old)
		if err != nil {
			return plan{}, err
		}
		p, err := ts.planRewrite(ctx, tx, in.Path, old, false)
		if err != nil {
			return plan{}, err
		}
		out = editResult{Path: p.paths[0], Replacements: edited.Replacements, Tolerance: edited.Tolerance, Split: old.Links > 1}
		out.Notes = notes
		out.Diff, out.DiffCut = ts.briefHunks(out.Path, edited.Diff)
		p.summary = fmt.Sprintf("Edited %s (%s).", shown(out.Path), count(out.Replacements, "replacement", "replacements"))
		if out.Tolerance != "" {
			p.summary += fmt.Sprintf(" The match was not exact: it ignored %s.", out.Tolerance)
		}
		if old.stale() {
			p.summary += " The file had also changed since you read it, perhaps by a command that you ran."
		}
		p.summary += old.splitNotice() + afterSentence(notes)
		return p, nil
	})
	out.outcome = done
	out.Split = out.Split && done.paths != nil // An edit that changed nothing split no link.
	return out, err
}
