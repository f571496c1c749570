// Package pdf lays Markdown out on A4 pages.
//
// [Render] works in four steps. Spans become characters with glyphs (text.go), and
// those are wrapped into lines (line.go). Each block stacks its lines as strips, the
// slices across a page that are never split (block.go, table.go). Last, the strips
// are placed on pages and drawn (page.go).
//
// Package canvas writes the file, and package font finds the glyphs. Reading a PDF
// is the job of package pdftext.
package pdf

import (
	"context"
	"fmt"

	"github.com/go-text/typesetting/segmenter"

	"github.com/kidglove/kidglove/document/internal/markdown"
	"github.com/kidglove/kidglove/document/internal/pdf/canvas"
	"github.com/kidglove/kidglove/document/internal/pdf/font"
)

// The page, in points.
const (
	pageWidth, pageHeight = 595.28, 841.89
	marginX, marginY      = 60.0, 64.0
	bodyWidth             = pageWidth - 2*marginX
	bodyHeight            = pageHeight - 2*marginY
)

var (
	ink    = canvas.Color{31, 35, 40}
	muted  = canvas.Color{89, 99, 110}
	navy   = canvas.Color{23, 55, 94}
	blue   = canvas.Color{9, 90, 190}
	maroon = canvas.Color{150, 40, 60}
	border = canvas.Color{200, 207, 216}
	tint   = canvas.Color{232, 238, 246}
	shade  = canvas.Color{245, 247, 249}
)

// Options is what a document needs besides its text.
type Options struct {
	Fonts   *font.Set       // required
	Images  markdown.Images // if nil, images are shown as their descriptions
	Comment string          // stored in the file, not shown
	// Header and Footer are plain text for each page. They may have [markdown.PageNumber] and [markdown.PageCount].
	Header, Footer string
	Logo           string // the source of an image that stands left of the header
}

// A layout is a document in the making.
type layout struct {
	Options
	ctx       context.Context
	doc       *canvas.Document
	segmenter segmenter.Segmenter
	images    map[string]*canvas.Image // by source; nil if unusable
	strips    []strip
	gap       float64 // the space owed before the next strip
	pageBreak bool    // whether the next strip begins a page
	title     string
	losses    losses
}

// Render returns blocks as a PDF. The notes are sentences for the user: how
// many pages there are, and what could not be shown as it was written.
func Render(ctx context.Context, blocks []markdown.Block, o Options) (data []byte, notes []string, err error) {
	l := &layout{Options: o, ctx: ctx, doc: canvas.New(pageWidth, pageHeight), images: map[string]*canvas.Image{}}
	l.blocks(blocks, frame{x: marginX, width: bodyWidth, color: ink, spacing: blockGap})
	pages := l.paginate()
	l.number(pages)
	if err := ctx.Err(); err != nil {
		return nil, nil, err
	}
	if data, err = l.doc.Bytes(l.title, o.Comment); err != nil {
		return nil, nil, err
	}
	count := fmt.Sprintf("The PDF has %d pages.", len(pages))
	if len(pages) == 1 {
		count = "The PDF has 1 page."
	}
	return data, append([]string{count}, l.losses.notes()...), nil
}

// cancelled ends long loops early; Render then returns the reason.
func (l *layout) cancelled() bool { return l.ctx.Err() != nil }
