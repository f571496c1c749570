package xlsx

import (
	"bytes"
	"fmt"
	"iter"
	"slices"
	"strconv"

	"github.com/kidglove/kidglove/document/internal/ooxml"
)

// A sheet is a worksheet's cells, and the XML round them as it was.
type sheet struct {
	name, part string
	head, tail string // the XML before and after the sheetData element
	prefix     string // of its elements, such as "x:"
	rows       []*row // in order
	merged     []area
	changed    bool
}

type row struct {
	number int
	attrs  string  // as XML, without its number
	style  int     // for a cell that is added to it
	cells  []*cell // in order
}

type cell struct {
	point
	style   int
	kind    string // the attribute t: "n" or "" for a number, "s" for a shared string, "inlineStr", "str", "b" or "e"
	attrs   string // any others
	value   string // the XML inside v, or of an inline string inside is
	formula *formula
}

type formula struct {
	text   string // for a shared formula, as it reads in this cell
	xml    string // the element as it was
	group  string // which shared formula it belongs to
	typed  bool   // whether it is new, and its text still as the user gave it
	spills *area  // the cells that an array formula or a data table fills
}

// hasValue reports whether the cell stores a value. The empty text that a formula gave is one.
func (c *cell) hasValue() bool { return c.value != "" || c.kind == "str" }

func (c *cell) isNumeric() bool { return c.kind == "" || c.kind == "n" }

// row returns a row, which it adds if need be.
func (s *sheet) row(n int) *row {
	i, found := slices.BinarySearchFunc(s.rows, n, func(r *row, n int) int { return r.number - n })
	if !found {
		s.rows = slices.Insert(s.rows, i, &row{number: n})
	}
	return s.rows[i]
}

// cell returns a cell, which it adds if need be.
func (r *row) cell(col int) (c *cell, found bool) {
	i, found := slices.BinarySearchFunc(r.cells, col, func(c *cell, n int) int { return c.col - n })
	if !found {
		r.cells = slices.Insert(r.cells, i, &cell{point: point{r.number, col}})
	}
	return r.cells[i], found
}

// within yields the cells that exist in an area.
func (s *sheet) within(a area) iter.Seq[*cell] {
	return func(yield func(*cell) bool) {
		i, _ := slices.BinarySearchFunc(s.rows, a.from.row, func(r *row, n int) int { return r.number - n })
		for ; i < len(s.rows) && s.rows[i].number <= a.to.row; i++ {
			for _, c := range s.rows[i].cells {
				if a.has(c.point) && !yield(c) {
					return
				}
			}
		}
	}
}

// element returns XML in the sheet's namespace.
func (s *sheet) element(name, attrs, content string) string {
	return "<" + s.prefix + name + attrs + ">" + content + "</" + s.prefix + name + ">"
}

var dimension = lazy(`(dimension ref=")[^"]*`)

// bytes returns the XML of the worksheet. It asks formulaXML for the element of each formula.
func (s *sheet) bytes(formulaXML func(*cell) string) []byte {
	const rowMarkup, cellMarkup = 24, 40 // at most, as a rule
	last, size := point{1, 1}, len(s.head)+len(s.tail)+rowMarkup
	for _, r := range s.rows {
		size += rowMarkup + len(r.attrs)
	}
	for c := range s.within(everywhere()) {
		size += cellMarkup + len(c.kind) + len(c.value)
		if c.formula != nil {
			size += len(c.formula.xml)
		}
		last = point{max(last.row, c.row), max(last.col, c.col)}
	}
	var out bytes.Buffer
	out.Grow(size) // doubling would hold the XML up to three times over
	out.WriteString(dimension().ReplaceAllString(s.head, "${1}A1:"+last.String()))
	out.WriteString("<" + s.prefix + "sheetData>")
	for _, r := range s.rows {
		fmt.Fprintf(&out, `<%srow r="%d"%s>`, s.prefix, r.number, r.attrs)
		for _, c := range r.cells {
			out.WriteString(s.cellXML(c, formulaXML))
		}
		out.WriteString("</" + s.prefix + "row>")
	}
	out.WriteString("</" + s.prefix + "sheetData>" + s.tail)
	return out.Bytes()
}

func (s *sheet) cellXML(c *cell, formulaXML func(*cell) string) string {
	attrs := ` r="` + c.String() + `"` + c.attrs
	if c.style != 0 {
		attrs += ` s="` + strconv.Itoa(c.style) + `"`
	}
	if c.kind != "" {
		attrs += ` t="` + ooxml.Escape(c.kind) + `"`
	}
	content := ""
	if c.formula != nil {
		content = formulaXML(c)
	}
	if c.kind == "inlineStr" {
		content += s.element("is", "", c.value)
	} else if c.hasValue() {
		content += s.element("v", "", c.value)
	}
	return s.element("c", attrs, content)
}
