package document

import (
	"context"
	"io"
	"slices"
	"strings"

	"github.com/kidglove/kidglove/document/internal/export"
	"github.com/kidglove/kidglove/document/internal/html/htmltext"
	"github.com/kidglove/kidglove/document/internal/mail"
	"github.com/kidglove/kidglove/document/internal/xlsx/xlsxtext"
	"github.com/kidglove/kidglove/internal/docops"
	"github.com/kidglove/kidglove/internal/table"
	"github.com/kidglove/kidglove/internal/text"
)

// The functions here fit the formats that are text to the table: mail, and what programs export
// under the name of a document.

// textThat recognises text by its start, under the name of a document or of a mail.
func textThat(matches func(head string) bool) func(*sample) bool {
	return func(s *sample) bool { return s.head() != "" && matches(s.head()) }
}

// Lists of extensions. Plain text is read only under the name of an old format. Under that of
// a new one it is what a program wrote by mistake, and is reported as a damaged file.
const (
	oldWorkbookNames = " .xls .et .ods"
	workbookNames    = " .xlsx .xlsm" + oldWorkbookNames
	oldDocumentNames = " .doc .wps .odt .ppt .dps .odp"
	mailNames        = " .eml"
)

// named narrows a test to files that have one of some extensions.
func named(extensions string, is func(*sample) bool) func(*sample) bool {
	return func(s *sample) bool { return slices.Contains(strings.Fields(extensions), extension(s.name)) && is(s) }
}

func isText(s *sample) bool { return s.head() != "" || len(s.data) == 0 }

func htmlNotes(context.Context, *Converter, docops.View) ([]string, error) {
	return []string{"It is a web page, in spite of its name."}, nil
}

func readText(_ context.Context, _ *Converter, data []byte, w io.Writer) error {
	content, _, err := text.Decode(data, text.Hint{Prefer: text.FromLocale()})
	if err != nil {
		return err
	}
	_, err = io.WriteString(w, content)
	return err
}

func readHTML(ctx context.Context, _ *Converter, data []byte, w io.Writer) error {
	page, err := htmltext.Decode(data)
	if err != nil {
		return err
	}
	content, err := htmltext.Markdown(ctx, page)
	if err != nil {
		return err
	}
	_, err = io.WriteString(w, content)
	return err
}

func readMail(ctx context.Context, _ *Converter, data []byte, w io.Writer) error {
	return mail.Read(ctx, data, w)
}

func mailNotes(context.Context, *Converter, docops.View) ([]string, error) {
	return []string{"The mail is shown decoded. For its source, which edit_file changes, set encoding=utf-8."}, nil
}

// readSheets makes a reader of the function that opens a workbook.
func readSheets(open workbookFunc) readFunc {
	return func(ctx context.Context, c *Converter, data []byte, w io.Writer) error {
		book, err := open(ctx, c, data)
		if err != nil {
			return err
		}
		defer book.Close()
		return xlsxtext.Markdown(ctx, book, "", w)
	}
}

// openMarkup decodes HTML or XML for a reader of sheets.
func openMarkup(open func(context.Context, string) (table.Workbook, error)) workbookFunc {
	return func(ctx context.Context, _ *Converter, data []byte) (table.Workbook, error) {
		content, err := htmltext.Decode(data)
		if err != nil {
			return nil, err
		}
		return open(ctx, content)
	}
}

func openWebArchive(ctx context.Context, _ *Converter, data []byte) (table.Workbook, error) {
	pages, err := mail.Pages(ctx, data)
	if err != nil {
		return nil, err
	}
	return export.HTML(ctx, pages)
}

func openCSV(_ context.Context, _ *Converter, data []byte) (table.Workbook, error) {
	content, _, err := text.Decode(data, text.Hint{Prefer: text.FromLocale()})
	return export.CSV(content), err
}
