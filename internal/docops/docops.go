// Package docops declares the operations on documents that only kidglove's own tools use. Package document
// implements them, and the tools reach them through [Of]. They are not methods of document.Converter, because
// those are promised for good, and these must be free to change with the tools.
package docops

import (
	"context"
	"io"

	"github.com/kidglove/kidglove/internal/table"
)

// A Converter is all that the tools can ask of package document. Notes are sentences on what the user should know.
type Converter interface {
	// Holds and Admit are those of document.Converter.
	Holds(name string) bool
	Admit(size int64) error
	// Is reports whether documents is the document.Converter itself, and not a program's type that embeds it.
	Is(documents any) bool
	// Decodes reports whether a file of this name is shown as Markdown, though it is written and edited as text.
	// A mail is.
	Decodes(name string) bool
	// KindOf returns the extension that a document should have: ".xlsx" for a workbook that is named .doc.
	// If the content does not tell, it is the name's own, in lower case.
	KindOf(name string, data []byte) string

	// ReadView writes the chosen part of a document as Markdown, a piece at a time, and stops if w fails.
	ReadView(ctx context.Context, v View, w io.Writer) error
	// Notes returns the notes on a reading, such as that the file has tracked changes.
	Notes(ctx context.Context, v View) ([]string, error)
	// PageNotes returns a function that gives the notes on one page of a reading.
	PageNotes(name string, data []byte) func(page string) []string
	// Revise changes a document as the edit changes its Markdown.
	Revise(ctx context.Context, e Edit) (Edited, error)
	// Remake joins the content of the sources, and lays it out anew in the format that the name says.
	Remake(ctx context.Context, r Remake) (Remade, error)
	// Remakes returns the extensions of the files that Remake makes.
	Remakes() []string

	workbooks
	pages
	archives
}

type workbooks interface {
	// HoldsSheets reports whether a file of this name is a workbook whose rows can be read.
	HoldsSheets(name string) bool
	// Sheets lists the sheets of a workbook. It reads them all to find their sizes.
	Sheets(ctx context.Context, name string, data []byte) ([]table.Sheet, error)
	// Rows visits the typed rows in a part of a workbook: a sheet, an area such as A3:F90,
	// both as Sheet2!A3:F90, or with "" the first visible sheet.
	Rows(ctx context.Context, name string, data []byte, where string, visit table.Visit) (table.Layout, error)
	// WriteSheets returns an .xlsx file. The first row of each sheet is its header.
	// Each cell keeps its kind, so text never becomes a number or a formula.
	WriteSheets(ctx context.Context, sheets []table.Grid) (data []byte, notes []string, err error)
}

type pages interface {
	// DrawPages returns images of the first few of a PDF's chosen pages, in at most maxBytes together.
	DrawPages(ctx context.Context, v View, maxBytes int) (Pictures, error)
	// FitImage returns a PNG, JPEG, GIF or WebP file upright, under 2,000 pixels a side and in at most maxBytes.
	FitImage(data []byte, maxBytes int) (Pictures, error)
	// JoinPDFs returns one PDF of the Pages of each source, as they are and in order, and notes
	// on what did not come along, such as bookmarks. One source with Pages cuts a file.
	JoinPDFs(ctx context.Context, sources []View) (data []byte, notes []string, err error)
	// PagesAsPNG passes each of a PDF's Pages to use, with its number, at 150 pixels to the inch.
	PagesAsPNG(ctx context.Context, v View, use func(page int, png []byte) error) error
	// PicturesAsPDF returns a PDF with a page for each picture. The page has the picture's shape, and
	// is as large as fits on A4. No pixel is lost, and a photo stands as the camera saw it.
	PicturesAsPDF(ctx context.Context, pictures []View) (data []byte, notes []string, err error)
}

type archives interface {
	// Pack returns a zip, of at most limit bytes, of the files that fill passes to add.
	Pack(limit int64, fill func(add func(Packed) error) error) ([]byte, error)
	// Unpack visits the entries of a zip, and returns notes on what it guessed or left out. It visits none
	// if one is a link, is encrypted, has over fileBytes, would leave the folder or has the name of another.
	// The encoding is that of the names which the zip does not mark as UTF-8, or "" to detect it.
	Unpack(ctx context.Context, data []byte, encoding string, fileBytes int64, visit func(Packed) error) ([]string, error)
}

// A Link is embedded in document.Converter. Its one method is unexported, so it leads [Of] to the
// operations, also through a type that embeds the converter in turn, and shows a program nothing.
type Link struct{ converter Converter }

// NewLink returns a link that leads to c.
func NewLink(c Converter) Link { return Link{c} }

func (l *Link) follow() Converter { return l.converter }

// Of returns the operations of a document.Converter, or of a type that embeds one. For anything else it returns nil.
func Of(documents any) Converter {
	if link, ok := documents.(interface{ follow() Converter }); ok {
		return link.follow()
	}
	return nil
}
