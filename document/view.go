package document

import (
	"context"
	"fmt"
	"io"

	"github.com/kidglove/kidglove/document/internal/docx/docxtext"
	"github.com/kidglove/kidglove/document/internal/markdown"
	"github.com/kidglove/kidglove/document/internal/ooxml"
	"github.com/kidglove/kidglove/internal/display"
	"github.com/kidglove/kidglove/internal/docops"
	"github.com/kidglove/kidglove/internal/fault"
)

func (c operations) ReadView(ctx context.Context, r docops.View, w io.Writer) (err error) {
	defer reportPanic(&err)
	switch f := formatOfFile(r.Name, r.Data); {
	case r.Range != "" && f.workbook == nil && f.read != nil:
		return fault.Invalid.Errorf("range is for workbooks; use offset and limit for lines")
	case r.Range != "":
		return c.readRange(ctx, r.Name, r.Data, r.Range, w)
	case r.Pages != "" && f.pages == nil:
		return fault.Invalid.Errorf("pages is for PDFs and decks; use offset and limit for lines")
	case r.Pages != "":
		return f.pages(ctx, c.Converter, r, w)
	case r.Revisions && f.revisions != nil:
		return f.revisions(ctx, c.Converter, r.Data, w)
	}
	return c.Read(ctx, r.Name, r.Data, w)
}

func (c operations) Notes(ctx context.Context, r docops.View) (notes []string, err error) {
	defer reportPanic(&err)
	f := formatOfFile(r.Name, r.Data)
	if f.notes != nil {
		notes, err = f.notes(ctx, c.Converter, r)
	}
	if r.Revisions && f.revisions == nil {
		notes = append(notes, "Tracked changes are shown only for Word files.")
	}
	return notes, err
}

func (operations) PageNotes(name string, data []byte) func(page string) []string {
	f := formatOfFile(name, data)
	// What is read from a web page or a mail may have real emphasis.
	signsAreText := f.workbook != nil || (f.extensions != nil && !f.plainText && !f.packed)
	return func(page string) []string {
		if !signsAreText {
			return nil
		}
		line := markdown.FirstEmphasis(page)
		if line == "" {
			return nil
		}
		return []string{fmt.Sprintf(`Each * and _ is the file's own text, as in "%s". Copy them as they are for edit_file, `+
			`but write \* and \_ in Markdown for write_file, or they become formatting.`, display.Line(line, 40))}
	}
}

func docxNotes(ctx context.Context, c *Converter, r docops.View) ([]string, error) {
	p, err := ooxml.Open(r.Data, c.options.UnpackedBytes)
	if err != nil {
		return nil, err
	}
	return trackedNotes(ctx, p, r.Revisions, " For edit_file, copy text as it reads without revisions.")
}

// trackedNotes announces tracked changes. The advice follows if they are shown.
func trackedNotes(ctx context.Context, p *ooxml.Package, shown bool, advice string) ([]string, error) {
	switch changes, err := docxtext.Tracked(ctx, p); {
	case err != nil, changes == "" && !shown:
		return nil, err
	case changes == "":
		return []string{"It has no tracked changes."}, nil
	case shown:
		return []string{"It has " + changes + "." + advice}, nil
	default:
		return []string{"It has " + changes + ", read here as if accepted. " +
			"To see them, call read_file with revisions=true."}, nil
	}
}
