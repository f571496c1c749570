package query

import (
	"context"
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/kidglove/kidglove/internal/display"
	"github.com/kidglove/kidglove/internal/fault"
	"github.com/kidglove/kidglove/internal/table"
	"github.com/kidglove/kidglove/tool/query/internal/sheet"
)

const (
	// fileColumn tells the rows of a glob's files apart.
	fileColumn = "_file"
	// maxColumns is SQLite's limit.
	maxColumns = 2000
)

// A source is a table of the statement: the rows of one file, or of a glob's files one after another.
type source struct {
	name    string
	parts   []part
	columns []*column
	rows    int
}

type part struct {
	path  string
	sheet *sheet.Sheet
	start int // its first row in the source
}

// A column of a source is the columns of that name in its parts.
type column struct {
	name   string
	source *source
	parts  []*sheet.Column // one for each part, nil where it has none; no slice at all for the file column
}

// locate returns the part that holds a row, and the row's place in it.
func (t *source) locate(row int) (index, place int) {
	if len(t.parts) > 1 {
		index = sort.Search(len(t.parts), func(i int) bool { return t.parts[i].start > row }) - 1
	}
	return index, row - t.parts[index].start
}

// cell is like [sheet.Sheet.Cell].
func (c *column) cell(row int) (cell table.Cell, repeated bool) {
	index, place := c.source.locate(row)
	p := &c.source.parts[index]
	switch {
	case c.parts == nil:
		return table.Cell{Kind: table.Text, Text: p.path}, false
	case c.parts[index] == nil:
		return table.Cell{}, false
	}
	return p.sheet.Cell(place, c.parts[index])
}

// address returns where a cell that is not blank stands, such as C7, with its file if there are several.
func (c *column) address(row int) string {
	index, place := c.source.locate(row)
	p := &c.source.parts[index]
	if c.parts == nil {
		return fileColumn
	}
	address := p.sheet.Address(place, c.parts[index])
	if len(c.source.parts) > 1 {
		return address + " of " + display.Quote(p.path)
	}
	return address
}

// load reads the table of this name.
func (e *execution) load(ctx context.Context, name string) (*source, error) {
	found, err := e.find(ctx, name)
	if err != nil {
		return nil, err
	}
	e.found = append(e.found, found)
	t := &source{name: name}
	for _, file := range found.files {
		s, err := e.sheetOf(ctx, file, found.where)
		if err != nil {
			return nil, fault.At("query", file.Path, err)
		}
		if err := e.db.Reserve(s.Bytes); err != nil {
			return nil, err
		}
		t.parts = append(t.parts, part{path: file.Path, sheet: s, start: t.rows})
		t.rows += s.Rows()
	}
	e.noteParts(t)
	if err := t.matchColumns(); err != nil {
		return nil, err
	}
	if len(t.columns) == 0 {
		return nil, fault.Invalid.Errorf("%s", strings.Join(append([]string{"'" + name + "' is empty."}, e.notes...), " "))
	}
	if found.glob {
		t.addFileColumn()
	}
	return t, nil
}

func (t *source) matchColumns() error {
	byName := map[string]*column{}
	for i, p := range t.parts {
		for j, own := range p.sheet.Columns {
			key := strings.ToLower(own.Name)
			if byName[key] == nil {
				byName[key] = &column{name: own.Name, source: t, parts: make([]*sheet.Column, len(t.parts))}
				t.columns = append(t.columns, byName[key])
			}
			byName[key].parts[i] = &p.sheet.Columns[j]
			if len(t.columns) >= maxColumns {
				return fault.TooLarge.Errorf("'%s' has %d columns or more, which is too many for SQLite; "+
					"name a range of them, such as '%s!A:Z'", t.name, maxColumns, p.path)
			}
		}
	}
	return nil
}

// addFileColumn adds _file. A column that the files have by that name, as a saved result may, gets another.
func (t *source) addFileColumn() {
	named := func(name string) int {
		return slices.IndexFunc(t.columns, func(c *column) bool { return strings.EqualFold(c.name, name) })
	}
	for n := 2; named(fileColumn) >= 0; n++ {
		if name := fmt.Sprintf("%s_%d", fileColumn, n); named(name) < 0 {
			t.columns[named(fileColumn)].name = name
		}
	}
	t.columns = append(t.columns, &column{name: fileColumn, source: t})
}

// preview shows the columns and the first rows, for an error.
func (t *source) preview() string {
	const mostRows, cellWidth = 3, 40
	var names []string
	for _, c := range t.columns {
		names = append(names, c.name)
	}
	text := fmt.Sprintf("'%s' has %s:\n%s", t.name, count(t.rows, "row"), markdownHeader(names, showCell))
	for row := range min(t.rows, mostRows) {
		var values []any
		for _, c := range t.columns {
			cell, _ := c.cell(row)
			values = append(values, display.Line(cell.String(), cellWidth))
		}
		text += markdownRow(values, showCell)
	}
	return strings.TrimSuffix(text, "\n")
}
