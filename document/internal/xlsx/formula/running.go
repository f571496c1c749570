package formula

// A running total such as SUM(A$1:A9) covers one cell more in each row. Each takes up the work of
// the one above, or a column of them would take time by the square of its length.

// longRun is how many cells make a run worth remembering.
const longRun = 32

// A runStart is the first cell of ranges that go down one column.
type runStart struct {
	sheet    *Sheet
	row, col int
}

// A runningTotal is the sum from a runStart down to a row.
type runningTotal struct {
	total
	bottom int
}

func sumOf(c *call) Value {
	g := c.args[0].grid
	isColumn := len(c.args) == 1 && c.args[0].Kind == many && g.isRange() && g.others == nil && g.cols == 1
	if !isColumn || g.stored <= longRun {
		var t total
		c.eachNumber(c.args, t.add)
		return t.value()
	}
	start := runStart{g.sheet, g.Top, g.Left}
	sofar, known := c.totals[start]
	if !known || sofar.bottom > g.Bottom {
		sofar = runningTotal{bottom: g.Top - 1}
	}
	if sofar.bottom < g.Bottom {
		rest := place{g.sheet, Area{sofar.bottom + 1, g.Left, g.Bottom, g.Left}}
		c.eachNumber([]Value{rest.grid().value()}, sofar.add)
		sofar.bottom = g.Bottom
		c.totals[start] = sofar
	}
	return sofar.value()
}

// runningIndex serves a column of formulas such as COUNTIF(A$1:A9,A9). It returns the index of all the cells
// from a range's first one down, once many ranges have begun there and if none of those cells can change.
func (e *evaluator) runningIndex(g *grid) *index {
	isColumn := g.isRange() && g.others == nil && g.cols == 1 && g.Left <= len(g.sheet.columns)
	if !isColumn || g.stored <= longRun || g.sheet.columns[g.Left-1].hasPending {
		return nil
	}
	start := runStart{g.sheet, g.Top, g.Left}
	e.searches[start]++
	if e.searches[start] <= longRun {
		return nil
	}
	return e.searchIndex(place{g.sheet, Area{g.Top, g.Left, MaxRows, g.Left}}.grid())
}
