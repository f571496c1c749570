package xlsx

import (
	"strconv"
	"strings"

	cells "github.com/kidglove/kidglove/internal/table"
)

// Excel's limits.
const (
	maxRows    = cells.MaxRows
	maxColumns = cells.MaxColumns
	maxText    = 32767 // in UTF-16 units, as is the next
	maxName    = 31
)

// A point is a cell's position, counted from 1.
type point struct{ row, col int }

func (p point) String() string { return cells.ColumnName(p.col) + strconv.Itoa(p.row) }

// An area includes both its corners.
type area struct{ from, to point }

func everywhere() area { return area{point{1, 1}, point{maxRows, maxColumns}} }

func (a area) String() string { return a.from.String() + ":" + a.to.String() }

func (a area) has(p point) bool { return a.meets(area{p, p}) }

func (a area) meets(b area) bool {
	return a.from.row <= b.to.row && b.from.row <= a.to.row && a.from.col <= b.to.col && b.from.col <= a.to.col
}

// parsePoint reads B2, B or 2; what is missing is 0.
func parsePoint(ref string) (p point, ok bool) {
	p.row, p.col, ok = cells.ParseCorner(strings.ReplaceAll(ref, "$", ""))
	return p, ok
}

// parseArea reads B2, B2:C3, B:C or 2:3.
func parseArea(ref string) (area, bool) {
	first, second, both := strings.Cut(ref, ":")
	p, ok := parsePoint(first)
	if !both || !ok {
		return area{p, p}, ok && p.row > 0 && p.col > 0
	}
	q, ok := parsePoint(second)
	if p.row == 0 && q.row == 0 {
		p.row, q.row = 1, maxRows
	} else if p.col == 0 && q.col == 0 {
		p.col, q.col = 1, maxColumns
	}
	a := area{point{min(p.row, q.row), min(p.col, q.col)}, point{max(p.row, q.row), max(p.col, q.col)}}
	return a, ok && a.from.row > 0 && a.from.col > 0
}

// splitSheet splits 'My sheet'!B2 into a plain name and the rest.
func splitSheet(ref string) (name, rest string) {
	i := strings.LastIndexByte(ref, '!')
	name, rest = ref[:max(i, 0)], ref[i+1:]
	if len(name) > 1 && name[0] == '\'' && name[len(name)-1] == '\'' {
		name = strings.ReplaceAll(name[1:len(name)-1], "''", "'")
	}
	return name, rest
}

func (s *sheet) address(p point) string {
	if plainName().MatchString(s.name) {
		return s.name + "!" + p.String()
	}
	return "'" + strings.ReplaceAll(s.name, "'", "''") + "'!" + p.String()
}

var (
	plainName = lazy(`^\pL[\pL\pN_]*$`)
	// formulaWords matches strings, errors, bracketed parts, and references, names
	// and numbers. A function's name comes with its parenthesis.
	formulaWords = lazy(`"(?:[^"]|"")*"|#[A-Z/0]+[!?]?|\[[^\]]*\]|(?:'(?:[^']|'')*'|[\w$.:!\\[:^ascii:]])+\(?`)
)
