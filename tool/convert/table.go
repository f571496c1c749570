package convert

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/kidglove/kidglove"
	"github.com/kidglove/kidglove/internal/display"
	"github.com/kidglove/kidglove/internal/fault"
	"github.com/kidglove/kidglove/internal/table"
)

// maxCells bounds the memory for the tables of one source.
const maxCells = 10_000_000

func isJSON(name string) bool {
	return slices.Contains([]string{".json", ".jsonl", ".ndjson"}, extension(name))
}

func (c *call) isTable(s source) bool {
	isText := s.kind == ".csv" || s.kind == ".tsv" || isJSON(s.Path)
	return s.Type == kidglove.TypeFile && (isText || c.documents.HoldsSheets(s.kind))
}

// A gatherer keeps the rows that a reader visits.
type gatherer struct {
	rows      [][]table.Cell
	cells     *int // of all the sources of one file
	last      int  // the number of the last row
	hidden    int
	valueless []string // the addresses of formulas without a value
}

func (g *gatherer) add(row table.Row) error {
	cells := row.Cells
	for len(cells) > 0 && cells[len(cells)-1].Kind == table.Blank {
		cells = cells[:len(cells)-1]
	}
	if len(cells) == 0 {
		return nil
	}
	gap := 0 // of blank rows, which part one table from the next
	if len(g.rows) > 0 {
		gap = max(row.Number-g.last-1, 0)
	}
	*g.cells += len(cells) + gap
	if *g.cells > maxCells {
		return fault.TooLarge.Errorf("the file to make would have over %d cells; "+
			"convert fewer sources at once, or save a part of the rows with query", maxCells)
	}
	cells = slices.Clone(cells)
	for i, cell := range cells {
		if cell.Kind == table.NoValue {
			g.valueless = append(g.valueless, table.ColumnName(i+1)+strconv.Itoa(row.Number))
			cells[i] = table.Cell{}
		}
	}
	g.rows = append(append(g.rows, make([][]table.Cell, gap)...), cells)
	g.last = row.Number
	if row.Hidden {
		g.hidden++
	}
	return nil
}

// grids returns the tables of a source: all of them, or only the first. It adds to the count of cells.
func (c *call) grids(
	ctx context.Context, s source, data []byte, all bool, cells *int,
) (grids []table.Grid, err error) {
	if c.documents.HoldsSheets(s.kind) {
		grids, err = c.sheets(ctx, s, data, all, cells)
	} else {
		grids, err = c.textTables(ctx, s, data, all, cells)
	}
	if err == nil && grids == nil {
		err = fault.Invalid.Errorf("it has no rows; leave it out of sources")
	}
	return grids, fault.At("convert", s.Path, err)
}

func (c *call) textTables(
	ctx context.Context, s source, data []byte, all bool, cells *int,
) (grids []table.Grid, err error) {
	content, err := c.text(s, data)
	if err != nil {
		return nil, err
	}
	read := table.ReadCSV
	members := []table.Member{{Name: stem(s.Path), Rows: content}}
	if isJSON(s.Path) {
		read = table.ReadJSON
		if several, others := table.Members(content); all && len(several) > 1 {
			members = several
			if others != nil {
				c.notes.addf(s.Path, "Members that are not rows were left out: %s.", display.Some(others, 5))
			}
		}
	}
	for _, member := range members {
		g := gatherer{cells: cells}
		notes, err := read(ctx, member.Rows, g.add)
		if err != nil {
			return nil, err
		}
		c.notes.add(s.Path, notes...)
		if g.rows != nil {
			grids = append(grids, table.Grid{Name: member.Name, Rows: g.rows})
		}
	}
	return grids, nil
}

func (c *call) sheets(
	ctx context.Context, s source, data []byte, all bool, cells *int,
) (grids []table.Grid, err error) {
	wanted := []string{s.where}
	if s.where == "" {
		wanted, err = c.visibleSheets(ctx, s, data)
		if err != nil {
			return nil, err
		}
	}
	if !all && len(wanted) > 1 {
		c.notes.addf(s.Path, "Only the sheet %s was converted. The others are %s; for one, add !%s to the source.",
			display.Quote(wanted[0]), display.Some(wanted[1:], 20), wanted[1])
		wanted = wanted[:1]
	}
	c.notes.add(s.Path, "Only the cells' values are converted, not formulas, charts, pictures, text boxes or comments.")
	for _, where := range wanted {
		g := gatherer{cells: cells}
		layout, err := c.documents.Rows(ctx, s.Path, data, where, g.add)
		if err != nil {
			return nil, err
		}
		c.notes.add(s.Path, layout.Notes...)
		name := display.Quote(layout.Sheet)
		if g.hidden > 0 || layout.HiddenColumns != nil {
			c.notes.addf(s.Path, "The hidden rows (%d) and columns (%d) of %s are included, and now show.",
				g.hidden, len(layout.HiddenColumns), name)
		}
		if g.valueless != nil {
			c.notes.addf(s.Path, "Formulas in %s have no stored value, and were left empty: %s. "+
				"Save the workbook in Excel to calculate them.", name, display.Some(g.valueless, 5))
		}
		if layout.Merged != nil {
			c.notes.add(s.Path, "Merged cells are split, with their value in the first.")
		}
		if g.rows != nil {
			grids = append(grids, table.Grid{Name: layout.Sheet, Rows: g.rows})
		}
	}
	return grids, nil
}

// visibleSheets returns the names of the sheets that show and have cells.
func (c *call) visibleSheets(ctx context.Context, s source, data []byte) (names []string, err error) {
	sheets, err := c.documents.Sheets(ctx, s.Path, data)
	var hidden []string
	for _, sheet := range sheets {
		switch {
		case sheet.Rows == 0:
		case sheet.Hidden:
			hidden = append(hidden, sheet.Name)
		default:
			names = append(names, sheet.Name)
		}
	}
	if hidden != nil {
		c.notes.addf(s.Path, "Hidden sheets were left out: %s. For one, add !%s to the source.",
			display.Some(hidden, 5), hidden[0])
	}
	return names, err
}

// tables returns the tables of a job's sources, and for each the path that it came from.
func (c *call) tables(ctx context.Context, j job, all bool) (grids []table.Grid, paths []string, err error) {
	if err := c.admit(ctx, j.destination); err != nil {
		return nil, nil, err
	}
	cells := 0
	for _, s := range j.sources {
		data, err := c.read(ctx, s.Info)
		if err != nil {
			return nil, nil, err
		}
		own, err := c.grids(ctx, s, data, all, &cells)
		if err != nil {
			return nil, nil, err
		}
		if len(own) == 1 && len(j.sources) > 1 && s.where == "" { // Many workbooks have just a Sheet1.
			own[0].Name = stem(s.Path)
		}
		grids = append(grids, own...)
		paths = append(paths, slices.Repeat([]string{s.Path}, len(own))...)
	}
	return grids, paths, nil
}

func (c *call) makeWorkbook(ctx context.Context, j job) error {
	grids, _, err := c.tables(ctx, j, true)
	if err != nil {
		return err
	}
	if len(j.sources) > 1 {
		c.notes.add("", "Each table has a sheet of its own. To put all the rows on one, use query with a glob and output.")
	}
	data, notes, err := c.documents.WriteSheets(ctx, grids)
	if err != nil {
		return fault.At("convert", j.destination, err)
	}
	c.notes.add(j.destination, notes...)
	return c.write(ctx, j.destination, data)
}

func (c *call) makeCSV(ctx context.Context, j job) error {
	rows, err := c.stackedRows(ctx, j)
	if err != nil {
		return err
	}
	width := widthOf(rows)
	if err := checkGrid(len(rows), width); err != nil {
		return err
	}
	for i, row := range rows {
		rows[i] = append(row, make([]table.Cell, width-len(row))...)
	}
	data, notes := table.WriteCSV(rows)
	c.notes.add(j.destination, notes...)
	return c.writeText(ctx, j.destination, data)
}

// checkGrid refuses rows that are too many cells once the short ones are filled out.
func checkGrid(rows, columns int) error {
	if rows*columns > maxCells {
		return fault.TooLarge.Errorf("%d rows of %d columns are too many cells; save a part of them with query",
			rows, columns)
	}
	return nil
}

func (c *call) makeJSON(ctx context.Context, j job) error {
	rows, err := c.stackedRows(ctx, j)
	if err != nil {
		return err
	}
	rows = slices.DeleteFunc(rows, func(row []table.Cell) bool { return len(row) == 0 })
	keys := headerOf(rows)
	if keys == nil {
		c.notes.add(j.destination, "The first row does not name each column once, so each row is an array. "+
			"query finds a header under a title, and saves objects with output.")
	} else {
		rows = rows[1:]
	}
	return c.writeText(ctx, j.destination, table.WriteJSON(keys, rows))
}

func (c *call) writeText(ctx context.Context, name string, data []byte) error {
	data, err := c.encode(name, data)
	if err != nil {
		return err
	}
	return c.write(ctx, name, data)
}

func widthOf(rows [][]table.Cell) (width int) {
	for _, row := range rows {
		width = max(width, len(row))
	}
	return width
}

// headerOf returns the names in the first row, or nil unless that gives each column a name of its own.
func headerOf(rows [][]table.Cell) (names []string) {
	if len(rows[0]) < widthOf(rows) || rows[0][0].Kind != table.Text {
		return nil
	}
	seen := map[string]bool{"": true}
	for _, cell := range rows[0] {
		name := table.Trim(cell.Text)
		if name == "" {
			name = cell.String()
		}
		if seen[strings.TrimSpace(name)] {
			return nil
		}
		seen[name] = true
		names = append(names, name)
	}
	return names
}

// stackedRows returns the rows of all the sources under one header. Columns are matched by their names.
func (c *call) stackedRows(ctx context.Context, j job) ([][]table.Cell, error) {
	grids, paths, err := c.tables(ctx, j, false)
	if err != nil {
		return nil, err
	}
	if len(grids) == 1 {
		return grids[0].Rows, nil
	}
	rows := [][]table.Cell{nil}
	places := map[string]int{}
	for i, grid := range grids {
		names := headerOf(grid.Rows)
		if names == nil {
			return nil, fault.At("convert", paths[i], fault.Invalid.Errorf("its first row does not name each column once, "+
				"so its rows cannot be joined to others; use query with a glob and output, or make an .xlsx"))
		}
		known := len(places)
		for _, name := range names {
			if _, placed := places[name]; !placed {
				places[name] = len(places)
				rows[0] = append(rows[0], table.Cell{Kind: table.Text, Text: name})
			}
		}
		if i > 0 && (len(places) > known || len(names) < known) {
			c.notes.add(paths[i], "Its columns differ from those before it; a row is empty where its file has no such column.")
		}
		if err := checkGrid(len(rows)+len(grid.Rows)-1, len(places)); err != nil {
			return nil, err
		}
		for n, row := range grid.Rows[1:] {
			grid.Rows[1+n] = nil // so that the rows are not held twice
			if len(row) == 0 {
				continue
			}
			placed := make([]table.Cell, len(places))
			for column, cell := range row {
				placed[places[names[column]]] = cell
			}
			rows = append(rows, placed)
		}
	}
	return rows, nil
}
