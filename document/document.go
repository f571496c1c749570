// Package document reads PDF, Word, Excel and PowerPoint files as Markdown, and
// renders Markdown as PDF, Word, Excel, PowerPoint and HTML. It needs no installed
// program or font. Hand a [Converter] to the file tools:
//
//	documents := document.New(nil)
//	defer documents.Close()
//	tools := files.Tools(ws, &files.Options{Documents: documents})
//
// The table in formats.go says what can be done with each format, and how to add one.
package document

import (
	"cmp"
	"context"
	"errors"
	"io"

	"github.com/kidglove/kidglove/document/internal/pdf/font"
	"github.com/kidglove/kidglove/document/internal/pdf/pdftext"
	"github.com/kidglove/kidglove/internal/docops"
	"github.com/kidglove/kidglove/internal/fault"
)

// Options configure a converter. A zero field takes its default.
type Options struct {
	// Font is the file or the family to prefer in a PDF, before the embedded font.
	Font string
	// Author is the name on tracked changes and comments in Word files. The default is "kidglove".
	Author string
	// CacheDir keeps the compiled PDF reader, which otherwise takes some seconds
	// in each process that reads a PDF. Nobody else must be able to write to it.
	CacheDir string
	// FileBytes is the size of the largest document that is read. The default is 100 MiB.
	FileBytes int64
	// UnpackedBytes is the most that an Office file may unpack to. The default is 1 GiB.
	UnpackedBytes int64
}

// A Converter is made by [New]. It is safe for concurrent use, and loads nothing until it needs to.
type Converter struct {
	link
	options Options
	fonts   *font.Set
	pdf     *pdftext.Reader
}

// New returns a converter. Options may be nil.
func New(options *Options) *Converter {
	o := *cmp.Or(options, &Options{})
	o.Author = cmp.Or(o.Author, "kidglove")
	o.FileBytes = cmp.Or(o.FileBytes, 100<<20)
	o.UnpackedBytes = cmp.Or(o.UnpackedBytes, 1<<30)
	c := &Converter{options: o, fonts: font.NewSet(o.Font), pdf: pdftext.NewReader(o.CacheDir)}
	c.link = docops.NewLink(operations{c})
	return c
}

// operations are what kidglove's tools can ask of a converter beyond its exported methods.
// [docops.Converter] says what each does.
type operations struct{ *Converter }

type link = docops.Link

func (c operations) Is(documents any) bool { return documents == c.Converter }

// Close frees the PDF reader.
func (c *Converter) Close() { c.pdf.Close() }

// Fonts returns the installed font families that have Chinese characters. They are
// used for what the embedded font lacks. The error says why Options.Font cannot be used.
func (c *Converter) Fonts() ([]string, error) { return font.Installed(), c.fonts.Check() }

// Holds reports whether a file of this name is a document.
func (*Converter) Holds(name string) bool { return !formatOf(name).plainText }

func (operations) Decodes(name string) bool {
	f := formatOf(name)
	return f.plainText && f.read != nil
}

// Admit refuses a document that is too large to read.
func (c *Converter) Admit(size int64) error {
	if size > c.options.FileBytes {
		return fault.TooLarge.Errorf("it has %d bytes, and the limit for a document is %d; "+
			"split it, or raise the limit document-bytes", size, c.options.FileBytes)
	}
	return nil
}

// Read writes a document to w as Markdown, a piece at a time, and stops if w fails.
// The content gives the format, and failing that the name.
func (c *Converter) Read(ctx context.Context, name string, data []byte, w io.Writer) (err error) {
	defer reportPanic(&err)
	f := formatOfFile(name, data)
	if f.read != nil {
		return f.read(ctx, c, data, w)
	}
	if f.plainText {
		if err := readText(ctx, c, data, w); !errors.Is(err, fault.NotText) {
			return err
		}
	}
	return f.refusal(name, "a %s file cannot be read")
}

// reportPanic turns a panic into an error, so that one strange file cannot end the
// process. The parsers return an error for damage that they know of, so a panic is a
// bug even when a damaged file set it off, and the message says so.
func reportPanic(err *error) {
	if cause := recover(); cause != nil {
		*err = fault.Unsupported.Errorf("the converter crashed (%v), which is a bug in kidglove; "+
			"if the file is damaged, open it in its program and save it again", cause)
	}
}
