package formula

import (
	"context"
	"slices"
	"time"
)

const (
	// maxTime is when the remaining formulas are left for Excel to calculate.
	maxTime = 10 * time.Second
	// maxRounds bounds how often arrays may change size, each time with a new calculation.
	maxRounds = 8
	// maxResultBytes bounds the text and the arrays that the formulas of a book give.
	maxResultBytes = 256 << 20
)

// A run is one recalculation.
type run struct {
	*Book
	ctx      context.Context
	deadline time.Time
	stopped  bool
	work     int // since the clock was last looked at
	bytes    int // of the results

	ready   map[place]bool // large ranges in which all is calculated
	indexes map[place]*index
	indexed int // how many cells the indexes hold

	readyTo  map[runStart]int // the row down to which all is calculated
	totals   map[runStart]runningTotal
	searches map[runStart]int // how many ranges were searched without an index of their own
}

// Recalculate calculates the formulas that are stale or have no value. It fails only if ctx ends.
func (b *Book) Recalculate(ctx context.Context) error {
	run := &run{Book: b, ctx: ctx}
	for round := 1; ; round++ {
		if err := run.markStale(); err != nil {
			return err
		}
		if round == 1 {
			run.deadline = time.Now().Add(maxTime)
		}
		run.reset()
		for _, f := range b.formulas {
			if f.state == pending {
				run.calculate(f)
			}
		}
		if ctx.Err() != nil || !run.resizeArrays(round) {
			return ctx.Err()
		}
	}
}

func (run *run) reset() {
	run.ready, run.indexes = map[place]bool{}, map[place]*index{}
	run.readyTo, run.totals = map[runStart]int{}, map[runStart]runningTotal{}
	run.searches = map[runStart]int{}
	run.indexed, run.bytes = 0, 0
	for _, f := range run.formulas {
		if f.HasValue && !f.Stale {
			continue
		}
		f.state = pending
		if f.abandoned || run.rounded {
			f.state = unknown
		}
		for col := f.Area.Left; col <= f.Area.Right; col++ {
			f.sheet.columns[col-1].hasPending = true
		}
	}
}

// spend counts work, and gives up once the time is over or the caller has left.
func (run *run) spend(work int) {
	run.work += work
	if run.work > 1<<14 {
		run.work = 0
		run.stopped = run.ctx.Err() != nil || time.Now().After(run.deadline)
	}
	giveUpIf(run.stopped)
}

// A task is a formula that waits for the formulas in a range.
type task struct {
	formula  *Formula
	waitsFor place
	row, col int // how far the range has been gone through
}

// calculate works out a formula, and first those that it turns out to read. It keeps its own
// stack, so that a chain of any length needs no recursion.
func (run *run) calculate(f *Formula) {
	stack := []task{{formula: f}}
	for len(stack) > 0 {
		t := &stack[len(stack)-1]
		t.formula.state = active
		if !run.stopped {
			if next := t.nextPending(); next != nil {
				stack = append(stack, task{formula: next})
				continue
			}
		}
		if g := run.attempt(t.formula); g != nil {
			t.waitsFor, t.row, t.col = g.place, g.Top, g.Left
		} else {
			stack = stack[:len(stack)-1]
		}
	}
}

func (t *task) nextPending() *Formula {
	p := t.waitsFor
	for ; p.sheet != nil && t.col <= min(p.Right, len(p.sheet.columns)); t.row, t.col = p.Top, t.col+1 {
		for _, c := range p.sheet.columns[t.col-1].between(t.row, p.Bottom) {
			if c.owner != nil && c.owner.state == pending {
				t.row = c.row + 1
				return c.owner
			}
		}
	}
	return nil
}

// attempt evaluates a formula, or returns a range that must be calculated first.
func (run *run) attempt(f *Formula) (waitsFor *grid) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case blocked:
			waitsFor = cause.on
		case unsure:
			f.state = unknown
		default:
			panic(cause)
		}
	}()
	run.spend(len(f.Text) + 1)
	tree, err := parse(f.Text)
	giveUpIf(err != nil)
	e := &evaluator{run: run, formula: f, arrays: f.Storage != Plain}
	e.store(e.root(tree))
	f.state = known
	return nil
}

// store puts a result into the formula's cells.
func (e *evaluator) store(result Value) {
	f, g := e.formula, result.asGrid()
	if f.Storage == Dynamic && (g.rows != f.Area.rows() || g.cols != f.Area.cols()) {
		f.wants = Area{f.Area.Top, f.Area.Left, f.Area.Top + g.rows - 1, f.Area.Left + g.cols - 1}
		giveUp() // until the next round, when it has the cells
	}
	for row, col := range f.Area.Cells() {
		v := g.stretched(row-f.Area.Top, col-f.Area.Left)
		if v.Kind == Blank {
			v = number(0)
		}
		e.bytes += len(v.Text)
		giveUpIf(e.bytes > maxResultBytes || v.Kind == Unknown)
		f.sheet.Set(row, col, v)
	}
}

// require goes on only if every cell of a range has a sure value.
func (e *evaluator) require(g *grid) {
	for _, other := range g.others {
		e.require(other)
	}
	const large = 32
	if g.stored > large && e.ready[g.place] {
		return
	}
	e.spend(len(g.sheet.shadows))
	giveUpIf(g.inShadow(e.formula))
	for col := g.Left; col <= min(g.Right, len(g.sheet.columns)); col++ {
		c := &g.sheet.columns[col-1]
		if !c.hasPending {
			continue
		}
		start := runStart{g.sheet, g.Top, col}
		from := max(g.Top, e.readyTo[start]+1)
		if from > g.Bottom {
			continue
		}
		cells := c.between(from, g.Bottom)
		e.spend(len(cells) + 1)
		for i := range cells {
			owner := cells[i].owner
			if owner != nil && owner.state == pending {
				panic(blocked{g})
			}
			// One that is active is in a circular reference.
			giveUpIf(owner != nil && owner.state != known || cells[i].value.Kind == Unknown)
		}
		if from > g.Top || len(cells) > longRun {
			e.readyTo[start] = g.Bottom
		}
	}
	if g.stored > large {
		e.ready[g.place] = true
	}
}

// A shadow is the area into which an array of unknown size may spill.
type shadow struct {
	formula *Formula
	Area
}

// inShadow reports whether an array of unknown size, other than the reader's, may spill into a place.
func (p place) inShadow(reader *Formula) bool {
	return slices.ContainsFunc(p.sheet.shadows, func(s shadow) bool {
		both, meets := s.overlap(p.Area)
		if !meets || s.formula == reader {
			return false
		}
		// An array that reaches the place covers this cell, and cannot if it is taken.
		return s.formula.Storage != Dynamic || !p.sheet.find(both.Top, both.Left).obstructs(s.formula)
	})
}

func (c *cell) obstructs(f *Formula) bool {
	return c != nil && c.owner != f && (c.owner != nil || c.value.Kind != Blank)
}

// resizeArrays gives each dynamic array the cells that it has asked for. Once none asks,
// it marks where those without a value may spill. It reports whether another round is needed.
func (run *run) resizeArrays(round int) (again bool) {
	for _, f := range run.formulas {
		wants := f.wants
		f.wants = Area{}
		if wants == (Area{}) || run.KeepSizes || round >= maxRounds {
			continue
		}
		again = true
		f.abandoned = !f.resize(wants)
	}
	if again {
		return true
	}
	for _, f := range run.formulas {
		if f.Storage == Dynamic && f.state == unknown && !f.Blocked && !f.shadowed {
			f.castShadow()
			again = true
		}
	}
	return again
}

// resize moves the edges of a dynamic array, if the cells are free.
func (f *Formula) resize(wants Area) bool {
	s := f.sheet
	if wants.rows() > maxFilled/wants.cols() {
		return false
	}
	f.Blocked = wants.Bottom > MaxRows || wants.Right > MaxColumns
	if wants != wants.corner() {
		f.Blocked = f.Blocked || slices.ContainsFunc(s.Merged, wants.meets)
		for _, t := range s.book.tables {
			f.Blocked = f.Blocked || t.sheet == s && t.Area.meets(wants)
		}
	}
	for row, col := range wants.Cells() {
		f.Blocked = f.Blocked || s.find(row, col).obstructs(f)
	}
	if f.Blocked {
		wants = wants.corner()
	}
	old := f.Area
	if !s.claim(f, wants) {
		return false
	}
	for row, col := range old.Cells() {
		if row > wants.Bottom || col > wants.Right {
			*s.cell(row, col) = cell{row: row}
		}
	}
	f.Area = wants
	s.book.changed = append(s.book.changed, place{s, old}, place{s, wants})
	return !f.Blocked
}

// castShadow records that f may spill as far as the next cells in its row and its column.
func (f *Formula) castShadow() {
	s := f.sheet
	a := Area{f.Area.Top, f.Area.Left, MaxRows, MaxColumns}
	for col := len(s.columns); col > a.Left; col-- {
		if s.find(a.Top, col).obstructs(f) {
			a.Right = col - 1
		}
	}
	for _, c := range s.columns[a.Left-1].between(a.Top, MaxRows) {
		if c.obstructs(f) {
			a.Bottom = c.row - 1
			break
		}
	}
	f.shadowed, f.abandoned = true, true
	if a != f.Area {
		s.shadows = append(s.shadows, shadow{f, a})
	}
	if f.Stale {
		s.book.changed = append(s.book.changed, place{s, f.Area})
	}
}
