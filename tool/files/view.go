package files

import (
	"context"
	"io"

	"github.com/kidglove/kidglove/internal/docops"
)

// A view says what to show of a document. The zero view is the whole of it.
type view struct {
	where     string // a workbook's range
	pages     string
	revisions bool
}

// convert writes a view of a document as Markdown. Before that, it passes the notes on it to note.
func (ts *toolset) convert(
	ctx context.Context, name string, data []byte, v view, note func(...string), w io.Writer,
) error {
	if ts.ops == nil {
		if v.revisions {
			note("These tools cannot show tracked changes.")
		}
		return ts.options.Documents.Read(ctx, name, data, w)
	}
	r := docops.View{Name: name, Data: data, Range: v.where, Pages: v.pages, Revisions: v.revisions}
	notes, err := ts.ops.Notes(ctx, r)
	if err != nil { // If the file cannot be read at all, reading it says why.
		notes = []string{"It could not be checked for tracked changes: " + err.Error()}
	}
	note(notes...)
	if v == (view{}) { // A program may embed a converter and replace its Read.
		return ts.options.Documents.Read(ctx, name, data, w)
	}
	return ts.ops.ReadView(ctx, r, w)
}
