package files

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/kidglove/kidglove"
	"github.com/kidglove/kidglove/internal/display"
	"github.com/kidglove/kidglove/internal/fault"
)

const historyHelp = "Use to see what was changed earlier. Lists changes, newest first."

const (
	defaultChanges = 20
	maxChanges     = 1000
	filesOfRow     = 10   // paths named for each change of a list
	filesOfChange  = 1000 // paths named for a change alone
	labelChars     = 200
)

// historyTools has history and undo. They need a whole workspace, since a transaction has no history.
type historyTools struct {
	*toolset
	workspace *kidglove.Workspace
}

type historyArgs struct {
	ID    int64  `json:"id,omitempty" help:"Show this change's diff"`
	Since *int64 `json:"since,omitempty" help:"Show one diff of all changes after this id"`
	Path  string `json:"path,omitempty" alias:"file_path" help:"File or folder, relative to the workspace; omit for all of it"`
	Limit int    `json:"limit,omitempty"`
}

// rows is how many changes to list.
func (in historyArgs) rows() int { return min(cmp.Or(in.Limit, defaultChanges), maxChanges) }

type historyResult struct {
	Changes   []pastChange `json:"changes"`
	Truncated bool         `json:"truncated,omitempty"`
	Diff      string       `json:"diff,omitempty"`
	DiffCut   bool         `json:"diff_truncated,omitempty"`
	Note      string       `json:"note,omitempty"`

	text string
}

func (r historyResult) Text() string { return r.text }

type pastChange struct {
	ID    int64  `json:"id"`
	Time  string `json:"time"`
	Label string `json:"label"`
	fileList
	UndoneBy int64  `json:"undone_by,omitempty"`
	Note     string `json:"note,omitempty"`
}

func (h historyTools) past(change kidglove.Change, files int) pastChange {
	label, _ := head(change.Label, labelChars)
	return pastChange{
		ID:       change.ID,
		Time:     change.Time.Local().Format(time.RFC3339),
		Label:    label,
		fileList: h.listFiles(change.Files, files),
		UndoneBy: change.UndoneBy,
		Note:     change.Note,
	}
}

func (p pastChange) title() string {
	title := fmt.Sprintf("Change %d, %s: %s", p.ID, p.Time, shown(p.Label))
	if p.UndoneBy != 0 {
		title += fmt.Sprintf(" [undone by %d]", p.UndoneBy)
	}
	if p.Note != "" {
		title += " [" + shown(p.Note) + "]"
	}
	return title
}

// A fileList is the first paths of a change.
type fileList struct {
	Files   []string `json:"files"`
	Omitted int      `json:"files_omitted,omitempty"`

	words []string // what happened to each
}

func (ts *toolset) listFiles(files []kidglove.FileChange, limit int) fileList {
	l := fileList{Files: []string{}}
	room := ts.options.ResultChars / 2
	for _, f := range files[:min(limit, len(files))] {
		words := string(f.Action) + " " + shown(f.Path)
		if f.Action == kidglove.Moved {
			words = "moved " + shown(f.From) + " to " + shown(f.Path)
		}
		room -= utf8.RuneCountInString(words)
		if room < 0 {
			break
		}
		l.Files = append(l.Files, f.Path)
		l.words = append(l.words, words)
	}
	l.Omitted = len(files) - len(l.Files)
	return l
}

func (l fileList) sentence() string { return display.Join(l.words, l.Omitted) }

func (h historyTools) history(ctx context.Context, in historyArgs) (historyResult, error) {
	if err := cmp.Or(notNegative("limit", in.Limit), notNegative("id", int(in.ID))); err != nil {
		return historyResult{}, err
	}
	switch {
	case in.ID != 0 && in.Since != nil && *in.Since != 0:
		return historyResult{}, fault.Invalid.Errorf("give id for one change, or since for all after it, but not both")
	case in.ID != 0:
		return h.showChange(ctx, in)
	case in.Since != nil:
		return h.showSince(ctx, in)
	}
	limit := in.rows()
	changes, err := h.workspace.History(ctx, kidglove.HistoryQuery{Path: in.Path, Limit: limit + 1})
	if err != nil {
		return historyResult{}, err
	}
	out := historyResult{Changes: []pastChange{}}
	room := h.options.ResultChars
	var rows []string
	for _, change := range changes[:min(limit, len(changes))] {
		p := h.past(change, filesOfRow)
		row := p.title() + "\n  " + p.sentence()
		room -= utf8.RuneCountInString(row) + 1
		if room < 0 && len(rows) > 0 {
			break
		}
		out.Changes = append(out.Changes, p)
		rows = append(rows, row)
	}
	out.Truncated = len(rows) < len(changes)
	switch {
	case len(rows) == 0 && in.Path != "":
		rows = append(rows, fmt.Sprintf("No change to %s is in history.", shown(in.Path)))
	case len(rows) == 0:
		rows = append(rows, "No change is in history.")
	case len(rows) == limit && limit < maxChanges && out.Truncated:
		rows = append(rows, "[There are older changes. To see them, raise limit.]")
	case out.Truncated:
		rows = append(rows, "[There are older changes. To see them, give a path or an id.]")
	}
	out.text = strings.Join(rows, "\n")
	return out, nil
}

func (h historyTools) showChange(ctx context.Context, in historyArgs) (historyResult, error) {
	d, err := h.workspace.Diff(ctx, in.ID)
	if err != nil {
		return historyResult{}, err
	}
	p := h.past(d.Change, filesOfChange)
	out := historyResult{Changes: []pastChange{p}}
	revisions := below(d.Revisions, in.Path)
	var notice string
	if len(revisions) == 0 && len(d.Revisions) > 0 {
		revisions = d.Revisions
		notice = fmt.Sprintf("[None of its paths is %s, so all are shown.]", shown(in.Path))
	}
	out.text = lines(p.title(), notice)
	h.addDiff(ctx, &out, revisions)
	return out, ctx.Err()
}

func (h historyTools) showSince(ctx context.Context, in historyArgs) (historyResult, error) {
	d, err := h.workspace.DiffSince(ctx, *in.Since)
	if err != nil {
		return historyResult{}, err
	}
	changes, err := h.workspace.History(ctx, kidglove.HistoryQuery{Path: in.Path, Limit: in.rows() + 1})
	if err != nil {
		return historyResult{}, err
	}
	changes = slices.DeleteFunc(changes, func(c kidglove.Change) bool { return c.ID <= *in.Since })
	out := historyResult{Changes: []pastChange{}, Truncated: len(changes) > in.rows(), Note: d.Note}
	for _, change := range changes[:min(in.rows(), len(changes))] {
		out.Changes = append(out.Changes, h.past(change, filesOfRow))
	}
	revisions := below(d.Revisions, in.Path)
	out.text = fmt.Sprintf("Since change %d: %s changed.", *in.Since, count(len(revisions), "path", "paths"))
	for _, remark := range []string{d.Label, d.Note} {
		if remark != "" {
			out.text += " [" + shown(remark) + "]"
		}
	}
	h.addDiff(ctx, &out, revisions)
	return out, ctx.Err()
}

// addDiff ends a result with the diff of the revisions.
func (h historyTools) addDiff(ctx context.Context, out *historyResult, revisions []kidglove.Revision) {
	out.Diff, out.DiffCut = h.diff(ctx, revisions, true)
	out.text = lines(out.text, out.Diff)
	switch {
	case out.DiffCut && len(revisions) == 1:
		out.text = lines(out.text, "[The rest of the diff is cut.]")
	case out.DiffCut:
		notice := fmt.Sprintf("[The diff of %d paths is too long to show. To see one file or folder, add path.]", len(revisions))
		out.text = lines(out.text, notice)
	}
}

// below keeps the revisions of a file or folder, named as results name it.
func below(revisions []kidglove.Revision, name string) (kept []kidglove.Revision) {
	root := path.Clean(strings.ReplaceAll(name, `\`, "/")) + "/"
	if root == "./" {
		return revisions
	}
	for _, r := range revisions {
		movedOut := r.From != "" && strings.HasPrefix(r.From+"/", root)
		if strings.HasPrefix(r.Path+"/", root) || movedOut {
			kept = append(kept, r)
		}
	}
	return kept
}
