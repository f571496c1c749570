package document

import (
	"context"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/kidglove/kidglove/document/internal/chart"
	"github.com/kidglove/kidglove/document/internal/docx"
	"github.com/kidglove/kidglove/document/internal/docx/docxtext"
	"github.com/kidglove/kidglove/document/internal/export"
	"github.com/kidglove/kidglove/document/internal/html"
	"github.com/kidglove/kidglove/document/internal/html/htmltext"
	"github.com/kidglove/kidglove/document/internal/mail"
	"github.com/kidglove/kidglove/document/internal/markdown"
	"github.com/kidglove/kidglove/document/internal/ods"
	"github.com/kidglove/kidglove/document/internal/ooxml"
	"github.com/kidglove/kidglove/document/internal/pdf"
	"github.com/kidglove/kidglove/document/internal/pdf/pdftext"
	"github.com/kidglove/kidglove/document/internal/pptx"
	"github.com/kidglove/kidglove/document/internal/pptx/deck"
	"github.com/kidglove/kidglove/document/internal/xls"
	"github.com/kidglove/kidglove/document/internal/xlsx"
	"github.com/kidglove/kidglove/document/internal/xlsx/xlsxtext"
	"github.com/kidglove/kidglove/internal/docops"
	"github.com/kidglove/kidglove/internal/fault"
	"github.com/kidglove/kidglove/internal/table"
	"github.com/kidglove/kidglove/internal/text"
	"github.com/kidglove/kidglove/tool/files"
)

// formats is the table of all document formats.
//
// To add a format, write a package for it under document/internal and give it a
// row here. A column that is left out is an operation that the format refuses.
// The file tools, grep, diffs and retrieval ask the [Converter] about each file,
// but an index remembers which files were binary, so raise its Version in
// tool/retrieve/internal/index. docs/architecture.md lists every step.
//
// A model learns of the formats from sentences, which are written by hand: the
// descriptions of read_file, write_file and edit_file in tool/files, and the
// refusals in [Converter.Write] and [Converter.Edit]. Name the format there if a
// model should choose it unprompted.
var formats = []format{
	{
		extensions: []string{".pdf"},
		is:         startsWith("%PDF-"),
		read:       readPDF,
		pages:      readPDFPages,
		draw:       drawPDF,
		write:      fromMarkdown(renderPDF),
		render:     renderPDF,
		unexported: "Only the text and tables of a PDF come along, not its pictures.",
	},
	{
		extensions: []string{".docx"},
		is:         zipWith("word/document.xml"),
		read:       readOOXML(docxtext.Read),
		revisions:  readOOXML(docxtext.ReadRevisions),
		notes:      docxNotes,
		export:     exporter{read: docxtext.Export, escapes: true},
		write:      fromMarkdown(renderDocx),
		render:     renderDocx,
		templates:  []string{".docx", ".dotx"},
		revise:     reviseDocx,
	},
	{
		extensions: []string{".xlsx"},
		is:         zipWith("xl/workbook.xml"),
		read:       readOOXML(xlsxtext.Read),
		workbook:   openXlsx,
		write:      writeXlsx,
		writeRange: writeXlsxRange,
		edit:       editXlsx,
	},
	{
		extensions: []string{".pptx"},
		is:         zipWith("ppt/presentation.xml"),
		read:       readOOXML(pptx.Read),
		export:     exporter{read: pptx.Export},
		pages:      readSlides,
		write:      fromMarkdown(renderDeck),
		render:     renderDeck,
		templates:  []string{".pptx", ".potx"},
		edit:       editDeck,
	},
	{
		extensions: []string{".docm"},
		is:         zipWith("word/document.xml"),
		read:       readOOXML(docxtext.Read),
		revisions:  readOOXML(docxtext.ReadRevisions),
		notes:      docxNotes,
		export:     exporter{read: docxtext.Export, escapes: true},
	},
	{
		extensions: []string{".xlsm"},
		is:         zipWith("xl/workbook.xml"),
		read:       readOOXML(xlsxtext.Read),
		workbook:   openXlsx,
	},
	{extensions: []string{".xls", ".et"}, is: isXls, read: readSheets(openXls), workbook: openXls},
	{extensions: []string{".ods"}, is: openDocument("spreadsheet"), read: readSheets(openOds), workbook: openOds},
	{
		extensions: []string{".doc", ".wps"},
		is:         compoundWith("WordDocument"),
		read:       translation(fromDoc).read(docxtext.Read),
		revisions:  translation(fromDoc).read(docxtext.ReadRevisions),
		notes:      translation(fromDoc).notes,
		export:     exporter{open: fromDocWithPictures, read: docxtext.Export, escapes: true},
		advice:     "it is in the old binary Office format; open the file and save it as .docx",
	},
	{
		extensions: []string{".odt"},
		is:         openDocument("text"),
		read:       translation(fromOdt).read(docxtext.Read),
		revisions:  translation(fromOdt).read(docxtext.ReadRevisions),
		notes:      translation(fromOdt).notes,
		export:     exporter{open: fromOdt, read: docxtext.Export, escapes: true},
		advice:     "it is in an OpenDocument format; open the file and save it as .docx",
	},
	{
		extensions: []string{".ppt", ".dps"},
		is:         compoundWith("PowerPoint Document"),
		read:       translation(fromPpt).read(pptx.Read),
		export:     exporter{open: fromPpt, read: pptx.Export},
		pages:      translation(fromPpt).slides,
		advice:     "it is in the old binary Office format; open the file and save it as .pptx",
	},
	{
		extensions: []string{".html", ".htm"},
		plainText:  true,
		write:      fromMarkdown(renderHTML),
		render:     renderHTML,
		export:     exporter{page: true},
	},
	{
		extensions: []string{".zip"},
		read:       listZip,
		packed:     true,
	},
	{
		extensions: []string{".eml"},
		is:         named(mailNames, textThat(mail.Is)),
		plainText:  true,
		read:       readMail,
		notes:      mailNotes,
		unexported: "Its attachments and pictures are named, and not converted.",
	},

	// These are listed so that the user is told how to convert them, and so that no
	// tool writes plain text under such a name.
	{
		extensions: []string{".odp"},
		is:         openDocument("presentation"),
		advice:     "it is in an OpenDocument format; open the file and save it as .pptx",
	},

	// These are found only under the name of another format.
	{
		is:     compoundWith("EncryptedPackage"),
		advice: "the file is encrypted; remove its password in its program, and save a copy",
	},
	{
		is:     isEarlyWord,
		advice: "it is in the format of Word 1 or Word 2, which is too old to read; open it and save it as .docx",
	},
	{
		is:     compoundWith("PP40"),
		advice: "it is in the format of PowerPoint 4, which is too old to read; open it and save it as .pptx",
	},
	{
		is:     startsWith(`{\rtf`),
		advice: "it is in Rich Text Format (RTF); open the file and save it as .docx",
	},
	{
		is:     zipWith("xl/workbook.bin"),
		advice: "it is a binary workbook (.xlsb); open the file and save it as .xlsx",
	},

	// These are the texts that programs export under the name of a document. The most general come last.
	{is: textThat(export.IsXML), read: readSheets(openMarkup(export.XML)), workbook: openMarkup(export.XML)},
	{
		is:       named(workbookNames, textThat(htmltext.Is)),
		read:     readSheets(openMarkup(export.HTML)),
		workbook: openMarkup(export.HTML),
	},
	{is: textThat(htmltext.Is), read: readHTML, notes: htmlNotes, export: exporter{page: true}},
	{is: named(workbookNames, textThat(mail.IsWebArchive)), read: readSheets(openWebArchive), workbook: openWebArchive},
	{is: textThat(mail.IsWebArchive), read: readMail},
	{is: named(oldWorkbookNames, isText), read: readText, workbook: openCSV},
	{is: named(oldDocumentNames+mailNames, isText), read: readText},
}

// A format says how one kind of file is recognised, read, written and edited.
type format struct {
	// extensions make a file of such a name a document, and say what to write. They are in lower case.
	extensions []string
	// is recognises the format by content, under the name of any document: see [formatOfFile].
	is func(*sample) bool
	// plainText marks a format whose files the tools treat as ordinary text. It is
	// rendered only when write_file is called with render. If it has read, that is what they show of it.
	plainText bool
	// packed marks an archive of other files.
	packed bool

	// read writes a file as Markdown.
	read readFunc
	// revisions is like read, with tracked changes marked.
	revisions readFunc
	// pages is like read, for a list of pages or slides.
	pages pagesFunc
	// draw makes pictures of pages.
	draw drawFunc
	// notes returns what the user should know about a reading.
	notes notesFunc
	// workbook opens a file of sheets, for its typed rows. xlsxtext.Markdown can make read of them.
	workbook workbookFunc
	// write makes a whole file. The file must have [blankSeal] near one of its ends.
	write writeFunc
	// render is write for content that is parsed already. It lets convert make the format.
	render renderFunc
	// export takes the place of read when convert makes another document of the file.
	export exporter
	// unexported says what that other document lacks, although the reading has no mark for it.
	unexported string
	// templates are the extensions of the files that write can take its styles and layout from.
	templates []string
	// writeRange puts a table into a part of the file that exists.
	writeRange writeFunc
	// edit replaces text, and keeps the rest of the file as it is.
	edit editFunc
	// revise takes the place of edit in a format that has tracked changes and comments.
	revise reviseFunc

	// advice replaces the usual refusal to read or edit.
	advice string
}

type (
	readFunc     func(ctx context.Context, c *Converter, data []byte, w io.Writer) error
	pagesFunc    func(ctx context.Context, c *Converter, r docops.View, w io.Writer) error
	drawFunc     func(ctx context.Context, c *Converter, r docops.View, d pdftext.Drawing) error
	notesFunc    func(ctx context.Context, c *Converter, r docops.View) ([]string, error)
	workbookFunc func(ctx context.Context, c *Converter, data []byte) (table.Workbook, error)
	writeFunc    func(ctx context.Context, c *Converter, w files.DocumentWrite) (data []byte, notes []string, err error)
	renderFunc   func(ctx context.Context, c *Converter, s source) (data []byte, notes []string, err error)
	reviseFunc   func(ctx context.Context, c *Converter, e docops.Edit) (docops.Edited, error)
	editFunc     func(ctx context.Context, c *Converter, data []byte, e text.Edit) (docops.Edited, error)
)

func extension(name string) string { return strings.ToLower(path.Ext(name)) }

// formatOf returns the row for a file's name. A name that has none is plain text.
func formatOf(name string) format {
	ext := extension(name)
	for _, f := range formats {
		if slices.Contains(f.extensions, ext) {
			return f
		}
	}
	return format{plainText: true}
}

// refusal is the error for an operation that the format lacks. The message's %s is
// the extension.
func (f format) refusal(name, message string) error {
	if f.packed {
		return fault.Unsupported.Errorf("it is an archive; use convert to unpack it into a folder, or to pack files")
	}
	if f.advice != "" {
		return fault.Unsupported.Errorf("%s", f.advice)
	}
	return fault.Unsupported.Errorf(message, extension(name))
}

// The functions below fit each format's package to the columns of the table.

func readPDF(ctx context.Context, c *Converter, data []byte, w io.Writer) error {
	return c.pdf.Read(ctx, data, w)
}

// readOOXML opens an Office file, within the converter's limit, for a reader.
func readOOXML(read func(context.Context, *ooxml.Package, io.Writer) error) readFunc {
	return func(ctx context.Context, c *Converter, data []byte, w io.Writer) error {
		p, err := ooxml.Open(data, c.options.UnpackedBytes)
		if err != nil {
			return err
		}
		return read(ctx, p, w)
	}
}

func isXls(s *sample) bool { return xls.IsBare(s.data) || compoundWith("Workbook", "Book")(s) }

// isEarlyWord recognises Word for Windows 1 and 2 by a signature and a version below 256. They had no container.
func isEarlyWord(s *sample) bool {
	return (startsWith("\x9b\xa5")(s) || startsWith("\xdb\xa5")(s)) && len(s.data) > 3 && s.data[3] == 0
}

func openXls(ctx context.Context, _ *Converter, data []byte) (table.Workbook, error) {
	return xls.Open(ctx, data)
}

func openOds(ctx context.Context, c *Converter, data []byte) (table.Workbook, error) {
	p, err := ooxml.Open(data, c.options.UnpackedBytes)
	if err != nil {
		return nil, err
	}
	return ods.Open(ctx, p)
}

func openXlsx(_ context.Context, c *Converter, data []byte) (table.Workbook, error) {
	p, err := ooxml.Open(data, c.options.UnpackedBytes)
	if err != nil {
		return nil, err
	}
	return xlsxtext.Open(p)
}

func editXlsx(ctx context.Context, c *Converter, data []byte, e text.Edit) (edited docops.Edited, err error) {
	p, err := ooxml.Open(data, c.options.UnpackedBytes)
	if err != nil {
		return edited, err
	}
	edited.Data, edited.Replacements, edited.Notes, err = xlsx.Edit(ctx, p, e)
	return edited, err
}

// A source is what a renderer makes a file from.
type source struct {
	blocks []markdown.Block
	image  func(name string) ([]byte, error)
	// template is nil if there is none.
	template *ooxml.Package
	// header and footer are plain text for each page of a PDF.
	header, footer string
	logo           string // names an image for the header
}

// fromMarkdown parses the content for a renderer, and adds notes on its HTML and LaTeX.
func fromMarkdown(render renderFunc) writeFunc {
	return func(ctx context.Context, c *Converter, w files.DocumentWrite) ([]byte, []string, error) {
		if err := markdown.CheckSize(w.Content); err != nil {
			return nil, nil, err
		}
		blocks := markdown.Parse(w.Content)
		template, err := c.openTemplate(w)
		if err != nil {
			return nil, nil, err
		}
		chartNotes, err := chart.Check(blocks)
		if err != nil {
			return nil, nil, err
		}
		data, notes, err := render(ctx, c, source{blocks: blocks, image: w.Image, template: template})
		return data, slices.Concat(notes, chartNotes, markdown.Notes(blocks)), err
	}
}

// openTemplate returns nil if the call names no template.
func (c *Converter) openTemplate(w files.DocumentWrite) (*ooxml.Package, error) {
	if w.Template == nil {
		return nil, nil
	}
	template, err := ooxml.Open(w.Template, c.options.UnpackedBytes)
	return template, fault.At("read", w.TemplateName, err)
}

func renderPDF(ctx context.Context, c *Converter, s source) ([]byte, []string, error) {
	if err := c.fonts.Check(); err != nil {
		return nil, nil, err
	}
	return pdf.Render(ctx, s.blocks, pdf.Options{
		Fonts: c.fonts, Images: s.image, Comment: blankSeal, Header: s.header, Footer: s.footer, Logo: s.logo,
	})
}

func renderDocx(ctx context.Context, _ *Converter, s source) (data []byte, notes []string, err error) {
	if s.template == nil {
		data, notes, err = docx.Render(ctx, s.blocks, s.image)
	} else {
		data, notes, err = docx.RenderInto(ctx, s.template, s.blocks, s.image)
	}
	if err != nil {
		return nil, nil, err
	}
	return withZipComment(data, blankSeal), notes, nil
}

func renderDeck(ctx context.Context, _ *Converter, s source) ([]byte, []string, error) {
	data, notes, err := deck.Render(ctx, s.blocks, s.image, s.template)
	if err != nil {
		return nil, nil, err
	}
	return withZipComment(data, blankSeal), notes, nil
}

func renderHTML(ctx context.Context, _ *Converter, s source) ([]byte, []string, error) {
	data, notes, err := html.Render(ctx, s.blocks, s.image)
	if err != nil {
		return nil, nil, err
	}
	return append(data, "<!-- "+blankSeal+" -->\n"...), notes, nil
}

// writeXlsx passes the content on unparsed, since it may also be CSV or JSON.
func writeXlsx(ctx context.Context, _ *Converter, w files.DocumentWrite) ([]byte, []string, error) {
	data, notes, err := xlsx.Render(ctx, w.Content)
	if err != nil {
		return nil, nil, err
	}
	return withZipComment(data, blankSeal), notes, nil
}

func writeXlsxRange(ctx context.Context, c *Converter, w files.DocumentWrite) ([]byte, []string, error) {
	p, err := ooxml.Open(w.Old, c.options.UnpackedBytes)
	if err != nil {
		return nil, nil, err
	}
	if w.Insert {
		return xlsx.Insert(ctx, p, w.Range, w.Content)
	}
	return xlsx.Put(ctx, p, w.Range, w.Content)
}
