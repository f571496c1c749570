package xlsx

import (
	"context"
	"errors"
	"math"

	cells "github.com/kidglove/kidglove/internal/table"
)

// RenderRows makes a workbook from sheets of typed rows, of which the first is the header.
func RenderRows(ctx context.Context, sheets []cells.Grid) (data []byte, notes []string, err error) {
	var tables []table
	count := 0
	for _, sheet := range sheets {
		count += countCells(sheet.Rows)
	}
	if err := checkCellCount(count); err != nil {
		return nil, nil, err
	}
	for _, sheet := range sheets {
		t := table{name: legalName(sheet.Name, maxName), rows: make([][]value, len(sheet.Rows))}
		for i, row := range sheet.Rows {
			t.rows[i] = make([]value, len(row))
			for j, c := range row {
				t.rows[i][j] = fromCell(c, literalValue)
			}
		}
		tables = append(tables, t)
	}
	return render(ctx, tables)
}

// fromCell returns the value for a typed cell. Text gets the kind that is given.
func fromCell(c cells.Cell, text valueKind) value {
	if c.Text == "" && c.Kind != cells.Bool {
		c.Text = c.String()
	}
	switch {
	case c.Kind == cells.Bool && c.Number != 0:
		return value{text: "true", kind: boolValue}
	case c.Kind == cells.Bool:
		return value{text: "false", kind: boolValue}
	case math.IsInf(c.Number, 0) || math.IsNaN(c.Number):
	case c.Kind == cells.Number || c.Kind == cells.Date:
		return value{text: c.Text, typed: c}
	}
	return value{text: c.Text, kind: text}
}

// A rowReader is [cells.ReadCSV] or [cells.ReadJSON].
type rowReader func(context.Context, string, cells.Visit) (notes []string, err error)

// readRows returns the values that a reader finds in content.
func readRows(read rowReader, content string) (rows [][]value, notes []string, err error) {
	enough := errors.New("one row too many is enough to refuse the table")
	count := 0
	// The work is bounded by the content, which is in memory already.
	notes, err = read(context.Background(), content, func(row cells.Row) error {
		if len(rows) > maxRows {
			return enough
		}
		count += len(row.Cells)
		if err := checkCellCount(count); err != nil {
			return err
		}
		values := make([]value, len(row.Cells))
		for i, c := range row.Cells {
			values[i] = fromCell(c, textValue)
		}
		rows = append(rows, values)
		return nil
	})
	if errors.Is(err, enough) {
		err = nil
	}
	return rows, notes, err
}
