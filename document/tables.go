package document

import (
	"context"
	"io"

	"github.com/kidglove/kidglove/document/internal/xlsx"
	"github.com/kidglove/kidglove/document/internal/xlsx/xlsxtext"
	"github.com/kidglove/kidglove/internal/table"
)

func (operations) HoldsSheets(name string) bool { return formatOf(name).workbook != nil }

func (c *Converter) openWorkbook(ctx context.Context, name string, data []byte) (table.Workbook, error) {
	f := formatOfFile(name, data)
	if f.workbook == nil {
		return nil, f.refusal(name, "this %s file is not a table, and has no sheets")
	}
	return f.workbook(ctx, c, data)
}

// readRange is like [Converter.Read] for a part of a workbook: a sheet, an area of the
// first visible sheet such as A3:F90, or both as Sheet2!A3:F90.
func (c *Converter) readRange(ctx context.Context, name string, data []byte, where string, w io.Writer) error {
	book, err := c.openWorkbook(ctx, name, data)
	if err != nil {
		return err
	}
	defer book.Close()
	return xlsxtext.Markdown(ctx, book, where, w)
}

func (c operations) Sheets(ctx context.Context, name string, data []byte) (_ []table.Sheet, err error) {
	defer reportPanic(&err)
	book, err := c.openWorkbook(ctx, name, data)
	if err != nil {
		return nil, err
	}
	defer book.Close()
	return table.Measure(ctx, book)
}

func (c operations) Rows(
	ctx context.Context, name string, data []byte, where string, visit table.Visit,
) (_ table.Layout, err error) {
	defer reportPanic(&err)
	book, err := c.openWorkbook(ctx, name, data)
	if err != nil {
		return table.Layout{}, err
	}
	defer book.Close()
	return table.ReadArea(ctx, book, where, visit)
}

func (operations) WriteSheets(ctx context.Context, sheets []table.Grid) (data []byte, notes []string, err error) {
	defer reportPanic(&err)
	data, notes, err = xlsx.RenderRows(ctx, sheets)
	if err != nil {
		return nil, nil, err
	}
	return seal(withZipComment(data, blankSeal)), notes, nil
}
