package document

import (
	"context"
	"strings"
	"time"

	"github.com/kidglove/kidglove"
	"github.com/kidglove/kidglove/document/internal/docx/docxtext"
	"github.com/kidglove/kidglove/document/internal/ooxml"
	"github.com/kidglove/kidglove/document/internal/pptx"
	"github.com/kidglove/kidglove/document/internal/pptx/deckedit"
	"github.com/kidglove/kidglove/internal/docops"
	"github.com/kidglove/kidglove/internal/text"
)

// Edit replaces text in a document, keeps its formatting, and returns its new bytes and
// the number of replacements.
func (c *Converter) Edit(ctx context.Context, name string, data []byte, edit kidglove.Edit) ([]byte, int, error) {
	edited, err := operations{c}.Revise(ctx, docops.Edit{Name: name, Data: data, Edit: edit})
	docops.PassNotes(ctx, edited.Notes)
	return edited.Data, edited.Replacements, err
}

func (c operations) Revise(ctx context.Context, e docops.Edit) (edited docops.Edited, err error) {
	defer reportPanic(&err)
	f := formatOfFile(e.Name, e.Data)
	switch {
	case f.revise != nil:
		return f.revise(ctx, c.Converter, e)
	case f.edit == nil:
		return edited, f.refusal(e.Name,
			"a %s file cannot be edited; read it, and write the changed text to a .pdf, .docx or .xlsx")
	case e.Track || e.Comment != "":
		return edited, f.refusal(e.Name, "track and comment are for .docx files; leave them out for a %s file")
	}
	return f.edit(ctx, c.Converter, e.Data, textEdit(e.Edit))
}

func textEdit(e kidglove.Edit) text.Edit { return text.Edit{Old: e.Old, New: e.New, All: e.All} }

func reviseDocx(ctx context.Context, c *Converter, e docops.Edit) (docops.Edited, error) {
	p, err := ooxml.Open(e.Data, c.options.UnpackedBytes)
	if err != nil {
		return docops.Edited{}, err
	}
	result, err := docxtext.Revise(ctx, p, docxtext.Request{
		Edit: textEdit(e.Edit), Track: e.Track, Comment: e.Comment, Author: c.options.Author, Time: time.Now(),
	})
	if err != nil {
		return docops.Edited{}, err
	}
	edited := docops.Edited{Data: result.Data, Replacements: result.Count, Notes: result.Notes}
	err = c.noteStaleCharts(ctx, readOOXML(docxtext.Read), p, &edited)
	return edited, err
}

func editDeck(ctx context.Context, c *Converter, data []byte, e text.Edit) (edited docops.Edited, err error) {
	p, err := ooxml.Open(data, c.options.UnpackedBytes)
	if err != nil {
		return edited, err
	}
	edited.Data, edited.Replacements, err = deckedit.Edit(ctx, p, e)
	if err != nil {
		return edited, err
	}
	if strings.Count(e.New, "\n") > strings.Count(e.Old, "\n") {
		edited.Notes = []string{"Added lines stay on their slide, and run off it if it is full."}
	}
	read := readOOXML(pptx.Read)
	if err := c.noteLiteralSigns(ctx, read, p, e.New, &edited); err != nil {
		return edited, err
	}
	err = c.noteStaleCharts(ctx, read, p, &edited)
	return edited, err
}
