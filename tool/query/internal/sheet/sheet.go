// Package sheet finds the table in the rows of a file as people save it: the header below the title (header.go),
// and the rows of data among totals, repeated headers and remarks (body.go). It says what it guessed or left out.
package sheet

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/kidglove/kidglove/internal/display"
	"github.com/kidglove/kidglove/internal/table"
)

// A Sheet is a table with named columns. It never changes, so it is safe for concurrent use.
type Sheet struct {
	Columns []Column
	Notes   []string
	Bytes   int64 // the memory that it takes, roughly

	rows []row
}

// A Column is a column of a sheet.
type Column struct {
	Name string

	place  int                  // among a row's cells
	letter string               // as a spreadsheet names it
	merged map[int32]table.Cell // by row number, for the lower cells of merged ones
}

// Rows returns the number of rows of data.
func (s *Sheet) Rows() int { return len(s.rows) }

// Cell returns a cell, with spaces round its text removed. For the lower part of a merged cell it returns
// the value of the whole, and repeated is true.
func (s *Sheet) Cell(row int, column *Column) (cell table.Cell, repeated bool) {
	r := &s.rows[row]
	cell = r.cell(column.place)
	if cell.Kind == table.Blank && column.merged != nil {
		cell, repeated = column.merged[r.number]
	}
	return cell, repeated
}

// Address returns a cell's address in its file, such as C7.
func (s *Sheet) Address(row int, column *Column) string {
	return column.letter + strconv.Itoa(int(s.rows[row].number))
}

// A Builder collects the rows of a file. The zero value is ready.
type Builder struct {
	rows   []row
	filled []bool // for each column, whether any cell of it holds something
	bytes  int64
	buffer []byte
}

// Add keeps a row, unless it is blank.
func (b *Builder) Add(r table.Row) {
	var packed row
	packed, b.buffer = pack(r, b.buffer)
	if packed.width == 0 {
		return
	}
	for len(b.filled) < int(packed.width) {
		b.filled = append(b.filled, false)
	}
	for i := range int(packed.width) {
		b.filled[i] = b.filled[i] || packed.kind(i) != table.Blank
	}
	if len(b.rows) == cap(b.rows) { // append grows a long slice by a quarter, and so copies it far more often
		b.rows = slices.Grow(b.rows, len(b.rows))
	}
	b.rows = append(b.rows, packed)
	b.bytes += rowOverhead + int64(len(packed.data))
}

// Bytes returns the memory that the rows take so far.
func (b *Builder) Bytes() int64 { return b.bytes }

// Sheet finds the table in the rows. If the user chose the layout's area by its first row, no title is looked for.
func (b *Builder) Sheet(layout table.Layout, chosen bool) *Sheet {
	f := finder{rows: b.rows, layout: layout, left: max(layout.Area.Left, 1)}
	s := &Sheet{Bytes: b.bytes}
	if len(b.rows) > 0 {
		header, body := f.splitHeader(chosen)
		s.rows = f.dataRows(header, body)
		s.Columns = f.columns(header, s.rows, b.filled)
		s.Bytes += f.fillMerged(s)
		f.noteHidden(s)
	}
	s.Notes = slices.Concat(layout.Notes, f.notes)
	return s
}

// A finder holds what is known while the table is looked for.
type finder struct {
	rows   []row
	layout table.Layout
	left   int // the sheet's column in which rows begin
	width  int // the most cells that one of the first rows fills
	notes  []string
}

func (f *finder) note(format string, args ...any) {
	f.notes = append(f.notes, fmt.Sprintf(format, args...))
}

// fillMerged gives each row that a merged cell spans the cell's value, and returns the memory that this takes.
func (f *finder) fillMerged(s *Sheet) (bytes int64) {
	const bytesPerCell = 96
	byPlace := map[int]*Column{}
	for i := range s.Columns {
		byPlace[s.Columns[i].place] = &s.Columns[i]
	}
	for _, area := range f.layout.Merged {
		column := byPlace[area.Left-f.left]
		first, found := search(f.rows, area.Top)
		if column == nil || !found || len(s.rows) == 0 || area.Top < int(s.rows[0].number) {
			continue
		}
		cell := f.rows[first].cell(column.place)
		for i := first + 1; i < len(f.rows) && int(f.rows[i].number) <= area.Bottom; i++ {
			if _, overlaps := column.merged[f.rows[i].number]; overlaps {
				break
			}
			if column.merged == nil {
				column.merged = map[int32]table.Cell{}
			}
			column.merged[f.rows[i].number] = cell
			bytes += bytesPerCell
		}
	}
	return bytes
}

func search(rows []row, number int) (int, bool) {
	return slices.BinarySearchFunc(rows, number, func(r row, number int) int { return int(r.number) - number })
}

func (f *finder) noteHidden(s *Sheet) {
	var hidden []row
	for _, r := range s.rows {
		if r.hidden {
			hidden = append(hidden, r)
		}
	}
	if hidden != nil {
		f.note("Included, although hidden or filtered out in the sheet: %s.", describe(hidden))
	}
}

// describe names the first few rows by their numbers and first cells.
func describe(rows []row) string {
	const most = 3
	var names []string
	for _, r := range rows[:min(len(rows), most)] {
		names = append(names, fmt.Sprintf("row %d (%s)", r.number, r.preview()))
	}
	return display.Join(names, len(rows)-len(names))
}
