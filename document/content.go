package document

import (
	"context"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/kidglove/kidglove/document/internal/html/htmltext"
	"github.com/kidglove/kidglove/document/internal/markdown"
	"github.com/kidglove/kidglove/document/internal/ooxml"
	"github.com/kidglove/kidglove/document/internal/reading"
	"github.com/kidglove/kidglove/document/internal/xlsx/xlsxtext"
	"github.com/kidglove/kidglove/internal/docops"
	"github.com/kidglove/kidglove/internal/fault"
	"github.com/kidglove/kidglove/internal/table"
)

// maxContent bounds the Markdown of one document that is converted.
const maxContent = 64 << 20

// An exporter says how a format is read for making another document. The zero value takes its usual reading.
type exporter struct {
	// read is like the usual reading, but each picture names its part of the package.
	read func(context.Context, *ooxml.Package, io.Writer) error
	// open returns that package, for a file that is not one itself.
	open    translation
	escapes bool // whether read escapes the text
	page    bool // whether the file is HTML
}

// A content is what one source gives to a new document.
type content struct {
	reading.Document
	name    string
	plain   string // the text of a source that is neither Markdown nor a document
	laidOut bool   // whether the source had a layout of its own
	image   func(name string) ([]byte, error)
	office  *ooxml.Package // nil if the source is not such a package
}

// whole returns the body with the header before it and the footer after it, less the numbers of pages.
func (c content) whole() string {
	parts := []string{withoutPageNumbers(c.Header), c.Body, withoutPageNumbers(c.Footer)}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n\n")
}

// isParsedFor reports whether making a file with this extension parses the content, and does not just copy it.
func (c content) isParsedFor(target string) bool {
	switch target {
	case ".md":
		return strings.Contains(c.Body, "![")
	case ".txt":
		return c.plain == ""
	}
	return true
}

// pageNumbers matches the number of a page, with the words and signs that only go with it.
var pageNumbers = sync.OnceValue(func() *regexp.Regexp {
	number := "[" + markdown.PageNumber + markdown.PageCount + "]"
	filler := `(?:\b[Pp]age\b|\bof\b|[第共页頁 \t\\/,，–—-])*`
	return regexp.MustCompile(filler + "(?:" + number + filler + ")+")
})

func withoutPageNumbers(margin string) string {
	if !strings.ContainsAny(margin, markdown.PageNumber+markdown.PageCount) {
		return margin
	}
	margin = strings.ReplaceAll(margin, "**", "")
	return strings.TrimSpace(pageNumbers().ReplaceAllString(margin, " "))
}

// contentOf returns a source's content, for a file with the extension target.
func (c *Converter) contentOf(ctx context.Context, s docops.Source, target string) (content, error) {
	out := content{name: s.Name, image: s.Image}
	if out.image == nil {
		out.image = func(string) ([]byte, error) { return nil, errors.New("no images were given") }
	}
	switch ext := extension(s.Name); {
	case s.Tables != nil:
		out.Body = tablesMarkdown(s.Tables)
	case s.Data != nil:
		return out, c.readContent(ctx, s, target, &out)
	case ext == ".md" || ext == ".markdown":
		out.Body = s.Text
	case (ext == ".txt" || ext == "") && target == ".md": // Notes in a text file are often Markdown already.
		out.Body = s.Text
	case target == ".txt":
		out.plain = s.Text
	case len(s.Text) > markdown.MaxBytes && target != ".md": // It will be refused, so it need not be escaped.
		out.Body = s.Text
	case ext == ".txt" || ext == "":
		out.plain, out.Body = s.Text, proseMarkdown(s.Text)
	default:
		out.plain, out.Body = s.Text, codeMarkdown(s.Text)
	}
	return out, nil
}

func (c *Converter) readContent(ctx context.Context, s docops.Source, target string, out *content) error {
	f := formatOfFile(s.Name, s.Data)
	out.laidOut = true
	if f.export.page {
		return readPage(ctx, s.Data, out)
	}
	var text boundedText
	if err := c.export(ctx, f.export, s, out, &text); err != nil {
		return err
	}
	out.Document = reading.Restore(text.String(), reading.Options{
		Escaped:    f.export.escapes,
		Footnotes:  target == ".md",
		Paged:      target == ".pdf" || target == ".pptx" || target == ".docx",
		SlideBreak: target == ".pdf" || target == ".pptx",
	})
	if f.unexported != "" {
		out.Notes = append(out.Notes, f.unexported)
	}
	if f.revisions == nil {
		return nil
	}
	notes, err := operations{c}.Notes(ctx, docops.View{Name: s.Name, Data: s.Data})
	for _, note := range notes {
		note, _, _ = strings.Cut(note, " To see them,")
		out.Notes = append(out.Notes, note)
	}
	return err
}

// export writes a source's reading to w, and gives out the pictures that it names.
func (c *Converter) export(ctx context.Context, e exporter, s docops.Source, out *content, w io.Writer) (err error) {
	var p *ooxml.Package
	switch {
	case e.read == nil:
		return c.Read(ctx, s.Name, s.Data, w)
	case e.open != nil:
		p, err = e.open(ctx, c, s.Data)
	default:
		p, err = ooxml.Open(s.Data, c.options.UnpackedBytes)
		out.office = p
	}
	if err != nil {
		return err
	}
	out.image = p.Read
	return e.read(ctx, p, w)
}

// readPage takes the content of a web page, whose pictures are in it or are files beside it.
func readPage(ctx context.Context, data []byte, out *content) error {
	page, err := htmltext.Decode(data)
	if err != nil {
		return err
	}
	text, held, err := htmltext.Export(ctx, page)
	out.Body = reading.SplitMerged(strings.TrimSpace(text))
	out.Notes = []string{"The styles, scripts, drawings and hidden text of a web page do not come along."}
	beside := out.image
	out.image = func(name string) ([]byte, error) {
		if picture, ok := held[name]; ok {
			return picture, nil
		}
		return beside(name)
	}
	return err
}

type boundedText struct{ text strings.Builder }

func (b *boundedText) String() string { return b.text.String() }

func (b *boundedText) Write(p []byte) (int, error) {
	if b.text.Len()+len(p) > maxContent {
		return 0, fault.TooLarge.Errorf("its text is over %d bytes; split the file", maxContent)
	}
	return b.text.Write(p)
}

// proseMarkdown returns Markdown that shows plain text line by line.
func proseMarkdown(text string) string {
	lines := strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n")
	for i, line := range lines {
		content := strings.TrimLeft(line, " \t")
		if content == "" {
			lines[i] = ""
			continue
		}
		indent := strings.NewReplacer(" ", "&nbsp;", "\t", "&emsp;&emsp;").Replace(line[:len(line)-len(content)])
		lines[i] = indent + markdown.EscapeStart(markdown.Escape(content)) + "  "
	}
	return strings.Join(lines, "\n")
}

// codeMarkdown returns text as a block of code, in a fence that is longer than any in it.
func codeMarkdown(text string) string {
	longest, run := 2, 0
	for i := range len(text) {
		run++
		if text[i] != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	fence := strings.Repeat("`", longest+1)
	return fence + "\n" + strings.TrimRight(text, "\r\n") + "\n" + fence + "\n"
}

// tablesMarkdown returns a table for each grid, with the values as they are shown. Several get their names as headings.
func tablesMarkdown(grids []table.Grid) string {
	show := xlsxtext.Shower()
	breaks := strings.NewReplacer("\r\n", "<br>", "\n", "<br>", "\r", "<br>")
	var out strings.Builder
	for i, grid := range grids {
		if i > 0 {
			out.WriteString("\n")
		}
		if len(grids) > 1 {
			out.WriteString("## " + markdown.Escape(grid.Name) + "\n\n")
		}
		width := 0
		for _, row := range grid.Rows {
			width = max(width, len(row))
		}
		begun := false
		for _, row := range grid.Rows {
			if len(row) == 0 {
				continue
			}
			for _, cell := range row {
				text := cell.Text
				if cell.Format != "" || (text == "" && cell.Kind == table.Number) {
					text = show(cell)
				}
				out.WriteString("| " + breaks.Replace(markdown.Escape(text)) + " ")
			}
			out.WriteString(strings.Repeat("|  ", width-len(row)) + "|\n")
			if !begun {
				out.WriteString(markdown.Separator(width))
			}
			begun = true
		}
	}
	return out.String()
}
