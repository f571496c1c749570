package xlsx

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/kidglove/kidglove/document/internal/ooxml"
	formulas "github.com/kidglove/kidglove/document/internal/xlsx/formula"
	"github.com/kidglove/kidglove/internal/fault"
)

// Put writes one table into a workbook at a range such as Sheet1!B2 or B2:C3.
func Put(ctx context.Context, p *ooxml.Package, at, content string) (data []byte, notes []string, err error) {
	place, err := parsePlacement(at, content, false)
	if err != nil {
		return nil, nil, err
	}
	b, err := open(ctx, p)
	if err != nil {
		return nil, nil, err
	}
	s, sheetNotes, err := b.targetSheet(place.sheet, at)
	if err != nil {
		return nil, nil, err
	}
	replaced, err := b.put(ctx, s, place.table, place.area)
	if err != nil {
		return nil, nil, err
	}
	notes = []string{place.describe(s)}
	if replaced != nil {
		notes = append(notes, fmt.Sprintf("It replaced what was in %s; "+
			"if new rows were meant, undo this and set insert.", listSome(replaced)))
	}
	data, saveNotes, err := b.save(ctx)
	return data, slices.Concat(notes, place.notes, sheetNotes, saveNotes), err
}

// Insert is like Put, but first makes room: the table goes into new rows above the first row of the range.
func Insert(ctx context.Context, p *ooxml.Package, at, content string) (data []byte, notes []string, err error) {
	place, err := parsePlacement(at, content, true)
	if err != nil {
		return nil, nil, err
	}
	b, err := open(ctx, p)
	if err != nil {
		return nil, nil, err
	}
	s, sheetNotes, err := b.targetSheet(place.sheet, at)
	if err != nil {
		return nil, nil, err
	}
	if sheetNotes != nil {
		return nil, nil, fault.Invalid.Errorf("there is no sheet %q to insert rows in; "+
			"check its name, or leave out insert to add it", place.sheet)
	}
	rows := place.area.rows()
	if b, s, err = b.insertRows(ctx, s, rows.top, place.area.height()); err != nil {
		return nil, nil, err
	}
	if _, err := b.put(ctx, s, place.table, place.area); err != nil {
		return nil, nil, err
	}
	if err := b.fillCalculatedColumns(s, rows); err != nil {
		return nil, nil, err
	}
	notes = []string{place.describe(s), fmt.Sprintf("What was row %d is now row %d.", rows.top, rows.bottom+1)}
	notes = append(notes, s.insertionNotes(rows)...)
	data, saveNotes, err := b.save(ctx)
	return data, slices.Concat(notes, place.notes, saveNotes), err
}

// A placement is a table and the cells that it goes into.
type placement struct {
	sheet      string
	area       area
	table      table
	notes      []string
	mayBeSplit bool // whether the content may be one value with commas in it
}

// maxFill is the most cells that one formula is filled through.
const maxFill = 500_000

func parsePlacement(at, content string, inserting bool) (place placement, err error) {
	name, ref := splitSheet(strings.TrimSpace(at))
	if inserting && digitsOnly().MatchString(ref) {
		ref = "A" + ref
	}
	room, ok := parseArea(ref)
	if !ok {
		return place, fault.Invalid.Errorf("the range %q names no cell; "+
			"write it like Sheet1!B2, 'My sheet'!B2:C3 or B2", at)
	}
	bounded := strings.Contains(ref, ":") // otherwise it names only the first cell
	t, notes, err := parseOne(content, bounded && !inserting)
	if err != nil {
		return place, err
	}
	if len(t.rows) == 1 && len(t.rows[0]) == 1 && t.rows[0][0].kind == formulaValue {
		if t, err = fill(t.rows[0][0], room); err != nil {
			return place, err
		}
	}
	if err := t.fits(room.from); err != nil {
		return place, err
	}
	last := point{row: room.from.row + len(t.rows) - 1, col: room.from.col + t.columns() - 1}
	place = placement{sheet: name, area: area{from: room.from, to: last}, table: t, notes: notes}
	if inserting { // there is room for any number of rows
		room.to.row = maxRows
	}
	if bounded && !room.has(last) {
		return place, fault.Invalid.Errorf("the content needs %s and does not fit %s; "+
			"widen the range, or give only its first cell", place.area, ref)
	}
	splitAsCSV := len(t.rows) == 1 && t.columns() > 1 && !strings.ContainsAny(content, "|[\t")
	place.mayBeSplit = splitAsCSV && !bounded && !inserting
	return place, nil
}

// fill returns a table the size of an area, with a formula dragged from its first cell through the rest.
func fill(first value, a area) (t table, err error) {
	width := a.to.col - a.from.col + 1
	if a.height() == maxRows || width == maxColumns || a.height() > maxFill/width {
		return t, fault.TooLarge.Errorf("a formula is filled through at most %d cells, and not through whole "+
			"rows or columns; name the first and the last cell, as in D2:D90", maxFill)
	}
	t.rows = make([][]value, a.height())
	for i := range t.rows {
		t.rows[i] = make([]value, width)
		for j := range t.rows[i] {
			t.rows[i][j] = first
			t.rows[i][j].text = "=" + formulas.Shift(first.text[1:], i, j)
		}
	}
	return t, nil
}

func (place placement) describe(s *sheet) string {
	filled := "The content went into " + s.address(place.area.from)
	if place.area.to != place.area.from {
		filled += ":" + place.area.to.String()
	}
	if place.mayBeSplit {
		filled += "; if it was meant for one cell, undo this and put it in double quotes"
	}
	return filled + "."
}

// parseOne returns the only table in content. For a single cell, empty content means an empty value.
func parseOne(content string, bounded bool) (table, []string, error) {
	if content == "" && !bounded {
		return table{rows: [][]value{make([]value, 1)}}, nil, nil
	}
	tables, notes, err := parse(content)
	if err != nil {
		return table{}, nil, err
	}
	if len(tables) > 1 {
		return table{}, nil, fault.Invalid.Errorf("the content has %d tables, and a range takes one; "+
			"write each on its own", len(tables))
	}
	if tables[0].hasCharts() {
		return table{}, nil, fault.Unsupported.Errorf("a chart cannot be put into a range; " +
			"leave out the chart block, or write the table and its chart as a new workbook")
	}
	return tables[0], notes, nil
}

// targetSheet returns the sheet that the range at names, or the first if it names none.
// It adds one that does not exist, and says so in a note.
func (b *book) targetSheet(name, at string) (s *sheet, notes []string, err error) {
	s, taken := b.byName[strings.ToLower(name)]
	switch {
	case name == "" && len(b.sheets) > 0:
		return b.sheets[0], nil, nil
	case s != nil:
		return s, nil, nil
	case taken || name == "":
		return nil, nil, fault.Invalid.Errorf("the range %q is not on a sheet with cells; name another sheet", at)
	case legalName(name, maxName) != name:
		return nil, nil, fault.Invalid.Errorf(`there is no sheet %q, and Excel does not allow that name; `+
			`use up to %d characters, without : \ / ? * [ ]`, name, maxName)
	}
	var others []string
	for _, other := range b.sheets {
		others = append(others, other.name)
	}
	note := fmt.Sprintf("There was no sheet %q, so it was added after %s.", name, listSome(others))
	s = b.addSheet(name)
	return s, []string{note}, b.listSheets()
}

// put writes a table into the area a, which has the table's size. It returns the cells that held something.
func (b *book) put(ctx context.Context, s *sheet, t table, a area) (replaced []string, err error) {
	w, err := b.newWriter(s)
	if err != nil {
		return nil, err
	}
	if err := w.write(ctx, t, a); err != nil {
		return nil, err
	}
	w.finish()
	return w.replaced, nil
}

// A writer puts tables into a sheet.
type writer struct {
	book         *book
	sheet        *sheet
	headers      map[point]string
	arrays       []area          // those that array formulas fill
	brokenGroups map[string]bool // the shared formulas that lose a cell
	replaced     []string        // the cells that held something
}

func (b *book) newWriter(s *sheet) (*writer, error) {
	headers, err := b.headers(s)
	if err != nil {
		return nil, err
	}
	w := &writer{book: b, sheet: s, headers: headers, brokenGroups: map[string]bool{}}
	for c := range s.within(everywhere()) {
		if c.formula != nil && c.formula.spills != nil {
			w.arrays = append(w.arrays, *c.formula.spills)
		}
	}
	return w, nil
}

func (w *writer) write(ctx context.Context, t table, a area) error {
	s := w.sheet
	if err := s.checkMerged(t, a); err != nil {
		return err
	}
	w.dropSpills(a)
	if err := w.checkArrays(a); err != nil {
		return err
	}
	columnStyles := s.columnStyles(a)
	for i, values := range t.rows {
		if err := ctx.Err(); err != nil {
			return err
		}
		r := s.row(a.from.row + i)
		for j, v := range values {
			c, found := r.cell(a.from.col + j)
			if name, isHeader := w.headers[c.point]; isHeader {
				if name != v.text {
					return headerError(s, c.point)
				}
				continue
			}
			if !found {
				c.style = cmp.Or(r.style, columnStyles[c.col])
			}
			w.noteReplaced(c)
			if err := w.book.set(s, c, v); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *writer) noteReplaced(c *cell) {
	switch {
	case c.formula != nil:
		w.replaced = append(w.replaced, c.withFormula())
		if c.formula.group != "" {
			w.brokenGroups[c.formula.group] = true
		}
	case !c.isEmpty():
		w.replaced = append(w.replaced, c.String())
	}
}

// finish must follow the last write.
func (w *writer) finish() { w.sheet.unshare(w.brokenGroups) }

// columnStyles returns the style that a new cell takes in each column of an area.
func (s *sheet) columnStyles(a area) map[int]int {
	byColumn := map[int]int{}
	for _, n := range ooxml.Tags(s.head, "col") {
		for col := max(n.Int("min"), a.from.col); col <= min(n.Int("max"), a.to.col); col++ {
			byColumn[col] = n.Int("style")
		}
	}
	return byColumn
}

// unshare gives each cell of these shared formulas its own copy, since the one
// cell that held the text may have been overwritten.
func (s *sheet) unshare(groups map[string]bool) {
	for c := range s.within(everywhere()) {
		if f := c.formula; f != nil && groups[f.group] {
			f.group = ""
			f.xml = s.element("f", "", ooxml.Escape(f.text))
		}
	}
}

// checkMerged refuses a value that would be hidden, since merged cells show only the first of them.
func (s *sheet) checkMerged(t table, a area) error {
	for _, merged := range s.merged {
		for row := max(merged.from.row, a.from.row); row <= min(merged.to.row, a.to.row); row++ {
			values := t.rows[row-a.from.row]
			lastCol := min(merged.to.col, a.from.col+len(values)-1)
			for col := max(merged.from.col, a.from.col); col <= lastCol; col++ {
				p := point{row, col}
				if p != merged.from && values[col-a.from.col].text != "" {
					return fault.Invalid.Errorf("%s is hidden in the merged range %s; "+
						"put the value in %s, and leave the others empty", s.address(p), merged, merged.from)
				}
			}
		}
	}
	return nil
}

// checkArrays refuses an area that covers only some of the cells of an array formula.
func (w *writer) checkArrays(a area) error {
	for _, array := range w.arrays {
		covered := a.has(array.from) && a.has(array.to)
		if a.meets(array) && !covered {
			return fault.Invalid.Errorf("%s is filled by the array formula in %s; "+
				"replace all of it or none", array, w.sheet.address(array.from))
		}
	}
	return nil
}

// headers returns the column names of a sheet's Excel tables. Excel calls the
// file damaged if their cells say anything else.
func (b *book) headers(s *sheet) (map[point]string, error) {
	relations, err := b.pkg.Relations(s.part)
	if err != nil {
		return nil, err
	}
	names := map[point]string{}
	for _, r := range relations {
		if r.Type != "table" {
			continue
		}
		data, err := b.pkg.Read(r.Target)
		if err != nil {
			return nil, err
		}
		for _, t := range ooxml.Tags(string(data), "table") {
			if a, ok := parseArea(t.Attr("ref")); ok && t.Attr("headerRowCount") != "0" {
				for i, column := range ooxml.Tags(string(data), "tableColumn") {
					names[point{a.from.row, a.from.col + i}] = column.Attr("name")
				}
			}
		}
	}
	return names, nil
}

func headerError(s *sheet, p point) error {
	return fault.Unsupported.Errorf("%s names a column of an Excel table, which formulas may refer to; "+
		"leave that cell as it is, or rename the column in Excel", s.address(p))
}
