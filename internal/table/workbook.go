package table

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/kidglove/kidglove/internal/fault"
)

// The size of an Excel sheet.
const (
	MaxRows    = 1 << 20
	MaxColumns = 1 << 14
)

// A Workbook is an open file of sheets. It is not safe for concurrent use.
type Workbook interface {
	// Sheets lists the sheets in order, without their sizes.
	Sheets() []Sheet
	// Rows visits the rows of the sheet with this index.
	Rows(ctx context.Context, sheet int, visit Visit) (Layout, error)
	Close()
}

// A Sheet describes one sheet of a workbook.
type Sheet struct {
	Name          string
	Hidden        bool
	Chart         bool // whether it is a chart, and has no cells
	Rows, Columns int  // the last row and column that hold something
}

// A Layout is what is known about a sheet once its rows have been read.
type Layout struct {
	Sheet         string   // its name
	Others        []string // the names of the other visible sheets, which may leave out unused ones
	Area          Area     // what was read; a row's first cell is in its column Left
	Merged        []Area   // each has its value in its first cell
	HiddenColumns []int    // from 1, in order
	Notes         []string
}

// An Area is a rectangle of cells. Its edges count from 1, and belong to it.
type Area struct{ Top, Left, Bottom, Right int }

// WholeSheet returns the area of all cells.
func WholeSheet() Area { return Area{Top: 1, Left: 1, Bottom: MaxRows, Right: MaxColumns} }

// Has reports whether a cell is in the area.
func (a Area) Has(row, column int) bool {
	return row >= a.Top && row <= a.Bottom && column >= a.Left && column <= a.Right
}

// ColumnName returns the letters of a column, which counts from 1.
func ColumnName(column int) string {
	if column <= 0 {
		return ""
	}
	return ColumnName((column-1)/26) + string(rune('A'+(column-1)%26))
}

// ParseArea reads B2, A3:F90, A:C, 3:90 or A3:F.
func ParseArea(text string) (Area, bool) {
	from, to, isRange := strings.Cut(strings.ReplaceAll(text, "$", ""), ":")
	if !isRange {
		to = from
	}
	top, left, fromOK := ParseCorner(from)
	bottom, right, toOK := ParseCorner(to)
	if !fromOK || !toOK || (!isRange && (top == 0 || left == 0)) {
		return Area{}, false
	}
	if bottom == 0 {
		bottom = MaxRows
	}
	if right == 0 {
		right = MaxColumns
	}
	top, left = max(top, 1), max(left, 1)
	return Area{Top: min(top, bottom), Left: min(left, right), Bottom: max(top, bottom), Right: max(left, right)}, true
}

// ParseAddress reads the address of one cell, such as B2. It returns zeros for anything else.
func ParseAddress(text string) (row, column int) {
	row, column, ok := ParseCorner(text)
	if !ok || row == 0 || column == 0 {
		return 0, 0
	}
	return row, column
}

// ParseCorner reads an address, and returns 0 for a row or a column that it leaves out.
func ParseCorner(text string) (row, column int, ok bool) {
	const lower = 0x20 // the bit that makes a letter lower case
	for text != "" && text[0]|lower >= 'a' && text[0]|lower <= 'z' && column <= MaxColumns {
		column = column*26 + int(text[0]|lower-'a') + 1
		text = text[1:]
	}
	if text == "" {
		return 0, column, column > 0 && column <= MaxColumns
	}
	row, err := strconv.Atoi(text)
	signed := text[0] == '+'
	return row, column, err == nil && !signed && row > 0 && row <= MaxRows && column <= MaxColumns
}

// Locate finds the sheet and the area that where names. It is a sheet's name, an area such
// as A3:F90, or both as Sheet2!A3:F90. Without a name it means the first visible sheet.
func Locate(sheets []Sheet, where string) (sheet int, area Area, err error) {
	if i := findSheet(sheets, where); i >= 0 {
		return i, WholeSheet(), nil
	}
	name, cells := "", where
	if i := strings.LastIndex(where, "!"); i >= 0 {
		name, cells = where[:i], where[i+1:]
	}
	area, ok := ParseArea(strings.TrimSpace(cells))
	switch {
	case cells == "":
		area = WholeSheet()
	case !ok && name == "":
		name = cells
	case !ok:
		return 0, area, fault.Invalid.Errorf("%q is not a range of cells; give one such as A3:F90", cells)
	}
	if sheet := findSheet(sheets, name); sheet >= 0 {
		return sheet, area, nil
	}
	names := make([]string, len(sheets))
	for i, s := range sheets {
		names[i] = strconv.Quote(s.Name)
	}
	return 0, area, fault.NotFound.Errorf("there is no sheet %q; the sheets are %s", name, strings.Join(names, ", "))
}

// findSheet returns the index of a sheet, or -1. The name may be quoted as in a formula.
func findSheet(sheets []Sheet, name string) int {
	if len(name) > 2 && name[0] == '\'' && name[len(name)-1] == '\'' {
		name = strings.ReplaceAll(name[1:len(name)-1], "''", "'")
	}
	similar := -1
	for i, s := range sheets {
		if s.Name == name || (name == "" && !s.Hidden && !s.Chart) {
			return i
		}
		if similar < 0 && (name == "" || strings.EqualFold(Trim(s.Name), Trim(name))) {
			similar = i
		}
	}
	return similar
}

// ReadArea visits the rows in the part of a workbook that where names, as for [Locate].
func ReadArea(ctx context.Context, book Workbook, where string, visit Visit) (Layout, error) {
	sheets := book.Sheets()
	sheet, area, err := Locate(sheets, where)
	if err != nil {
		return Layout{}, err
	}
	layout, err := book.Rows(ctx, sheet, func(row Row) error {
		if row.Number < area.Top || row.Number > area.Bottom || len(row.Cells) < area.Left {
			return nil
		}
		row.Cells = row.Cells[area.Left-1 : min(area.Right, len(row.Cells))]
		return visit(row)
	})
	layout.Sheet, layout.Area = sheets[sheet].Name, area
	for i, s := range sheets {
		if i != sheet && !s.Hidden && !s.Chart && (where != "" || !isUnused(ctx, book, i, s.Name)) {
			layout.Others = append(layout.Others, s.Name)
		}
	}
	return layout, err
}

// isUnused reports whether a sheet is one of the empty ones that a new workbook comes with.
// Sheets that were given a name are not opened.
func isUnused(ctx context.Context, book Workbook, sheet int, name string) bool {
	if name != "Sheet2" && name != "Sheet3" {
		return false
	}
	_, err := book.Rows(ctx, sheet, func(row Row) error {
		if slices.ContainsFunc(row.Cells, func(c Cell) bool { return c.Kind != Blank }) {
			return errors.New("the sheet is in use")
		}
		return nil
	})
	return err == nil
}

// Measure returns the sheets with their sizes, for which it reads them all.
func Measure(ctx context.Context, book Workbook) ([]Sheet, error) {
	sheets := book.Sheets()
	for i := range sheets {
		s := &sheets[i]
		_, err := book.Rows(ctx, i, func(row Row) error {
			for j, c := range row.Cells {
				if c.Kind != Blank {
					s.Rows, s.Columns = max(s.Rows, row.Number), max(s.Columns, j+1)
				}
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return sheets, nil
}
