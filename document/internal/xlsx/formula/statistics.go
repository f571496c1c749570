package formula

import (
	"math"
	"slices"
)

// A statistic sums up a list of numbers, which it may reorder.
type statistic func([]float64) Value

func (r registry) addStatistics() {
	for names, f := range map[string]statistic{
		"AVERAGE": average, "MAX": largest, "MIN": smallest, "PRODUCT": product, "MEDIAN": median,
		"SUMSQ": sumOfSquares, "GEOMEAN": geometricMean,
		"VAR VAR.S": variance(1), "VARP VAR.P": variance(0), "STDEV STDEV.S": deviation(1), "STDEVP STDEV.P": deviation(0),
	} {
		r.add(names, "m*m", func(c *call) Value { return f(c.numbers(c.args...)) })
	}
	for name, f := range map[string]statistic{"AVERAGEA": average, "MAXA": largest, "MINA": smallest} {
		r.add(name, "m*m", func(c *call) Value { return f(c.valuesAsNumbers()) })
	}
	r.add("MODE MODE.SNGL", "m*m", func(c *call) Value {
		for _, arg := range c.args { // unlike the others, it refuses a single value that is no number
			giveUpIf(arg.asGrid().isSingle() && arg.asGrid().at(0, 0).Kind != Number)
		}
		return mode(c.numbers(c.args...))
	})
	r.add("SUM", "m*m", sumOf)
	r.add("COUNT", "m*m", count)
	r.add("COUNTA", "m*m", countFilled)
	r.add("COUNTBLANK", "r", countBlank)
	for names, f := range map[string]func([]float64, float64) Value{
		"LARGE": kthLargest, "SMALL": kthSmallest, "PERCENTILE PERCENTILE.INC": percentile,
		"PERCENTILE.EXC": exclusivePercentile, "QUARTILE QUARTILE.INC": quartile, "QUARTILE.EXC": exclusiveQuartile,
	} {
		r.add(names, "mv", func(c *call) Value { return f(c.sorted(c.args[0]), c.number(1)) })
	}
	r.add("RANK RANK.EQ", "vr/v", rank(0))
	r.add("RANK.AVG", "vr/v", rank(0.5))
	r.add("SUBTOTAL", "nr*r", subtotal)
	r.add("AGGREGATE", "nna*m", aggregate)
	r.add("CORREL PEARSON", "aa", func(c *call) Value {
		f := c.fit(0)
		return divide(f.xy, math.Sqrt(f.xx*f.yy))
	})
	r.add("SLOPE", "aa", func(c *call) Value { return number(c.fit(0).slope()) })
	r.add("INTERCEPT", "aa", func(c *call) Value { return c.fit(0).at(0) })
	r.add("FORECAST FORECAST.LINEAR", "vaa", func(c *call) Value {
		x := c.number(0)
		return c.fit(1).at(x)
	})
}

// valuesAsNumbers returns the arguments as AVERAGEA counts them: in a range, text is 0 and TRUE is 1.
func (c *call) valuesAsNumbers() (all []float64) {
	for _, arg := range c.args {
		if arg.Kind != many {
			giveUpIf(arg.Kind == Text || arg.Kind == Blank)
			all = append(all, c.toNumber(arg))
			continue
		}
		c.each(arg.grid, func(v Value) {
			giveUpIf(v.checked().Kind != Number && !arg.grid.isRange() || len(all) > maxArrayBytes/valueBytes)
			switch v.Kind {
			case Number, Bool:
				all = append(all, v.Number)
			case Text:
				all = append(all, 0)
			}
		})
	}
	return all
}

// A total adds numbers in order, as Excel does.
type total struct{ before, last float64 }

func (t *total) add(x float64) { t.before, t.last = t.before+t.last, x }
func (t *total) value() Value  { return number(addLast(t.before, t.last)) }

func sum(list []float64) Value {
	var t total
	for _, x := range list {
		t.add(x)
	}
	return t.value()
}

func average(list []float64) Value { return divide(sum(list).checked().Number, float64(len(list))) }

func largest(list []float64) Value {
	if len(list) == 0 {
		return number(0)
	}
	return number(slices.Max(list))
}

func smallest(list []float64) Value {
	if len(list) == 0 {
		return number(0)
	}
	return number(slices.Min(list))
}

func product(list []float64) Value {
	p := float64(min(len(list), 1))
	for _, x := range list {
		p *= x
	}
	return number(p)
}

func sumOfSquares(list []float64) Value {
	for i, x := range list {
		list[i] = x * x
	}
	return sum(list)
}

func geometricMean(list []float64) Value {
	raiseIf(smallest(list).Number <= 0, errNumber)
	for i, x := range list {
		list[i] = math.Log(x)
	}
	return number(math.Exp(average(list).Number))
}

func median(list []float64) Value {
	slices.Sort(list)
	return percentile(list, 0.5)
}

// mode returns the first of the commonest numbers.
func mode(list []float64) Value {
	counts := map[float64]int{}
	for _, x := range list {
		counts[x]++
	}
	best, most := failure(errMissing), 1
	for _, x := range list {
		if counts[x] > most {
			best, most = number(x), counts[x]
		}
	}
	return best
}

// variance is of a sample if lost is 1, and of a whole population if it is 0.
func variance(lost int) statistic {
	return func(list []float64) Value {
		mean := average(list).checked().Number
		squares := 0.0
		for _, x := range list {
			squares += (x - mean) * (x - mean)
		}
		return divide(squares, float64(len(list)-lost))
	}
}

func deviation(lost int) statistic {
	return func(list []float64) Value { return number(math.Sqrt(variance(lost)(list).checked().Number)) }
}

func count(c *call) Value {
	n := 0
	for _, arg := range c.args {
		if arg.Kind == many {
			c.each(arg.grid, func(v Value) {
				if v.Kind == Number {
					n++
				}
			})
		} else if try(func() Value { return number(c.toNumber(arg)) }).Kind == Number {
			n++
		}
	}
	return integer(n)
}

func countFilled(c *call) Value {
	n := 0
	for _, arg := range c.args {
		if arg.Kind != many {
			n++
			continue
		}
		c.each(arg.grid, func(v Value) {
			giveUpIf(v.Kind == Blank && !arg.grid.isRange())
			if v.Kind != Blank {
				n++
			}
		})
	}
	return integer(n)
}

func countBlank(c *call) Value {
	g := c.cells(0)
	n := float64(g.rows) * float64(g.cols)
	c.each(g, func(v Value) {
		if v.Kind != Blank && (v.Kind != Text || v.Text != "") {
			n--
		}
	})
	return number(n)
}

// sorted returns the numbers of an argument in order. Those of a large range are kept for the next formula.
func (c *call) sorted(arg Value) []float64 {
	var kept *index
	if arg.Kind == many {
		kept = c.indexOf(arg.grid)
	}
	if kept != nil && kept.sorted != nil {
		return kept.sorted
	}
	list := c.numbers(arg)
	c.spend(16 * len(list))
	slices.Sort(list)
	if kept != nil {
		kept.sorted = list
	}
	return list
}

func kthSmallest(sorted []float64, k float64) Value {
	giveUpIf(k != math.Trunc(k))
	raiseIf(k < 1 || k > float64(len(sorted)), errNumber)
	return number(sorted[int(k)-1])
}

func kthLargest(sorted []float64, k float64) Value {
	return kthSmallest(sorted, float64(len(sorted)+1)-k)
}

// interpolate returns the number at a position, counted from 0, that may lie between two.
func interpolate(sorted []float64, position float64) Value {
	position = round15(position)
	raiseIf(position < 0 || position > float64(len(sorted)-1), errNumber)
	low, high := sorted[int(position)], sorted[int(math.Ceil(position))]
	return number(low + (position-math.Floor(position))*(high-low))
}

func percentile(sorted []float64, p float64) Value {
	raiseIf(p < 0 || p > 1, errNumber)
	return interpolate(sorted, p*float64(len(sorted)-1))
}

func exclusivePercentile(sorted []float64, p float64) Value {
	return interpolate(sorted, round15(p*float64(len(sorted)+1))-1)
}

func quartile(sorted []float64, q float64) Value { return percentile(sorted, math.Floor(q)/4) }

func exclusiveQuartile(sorted []float64, q float64) Value {
	return exclusivePercentile(sorted, math.Floor(q)/4)
}

// rank makes a function in which each tie adds so much to the rank.
func rank(perTie float64) func(*call) Value {
	return func(c *call) Value {
		x := c.number(0)
		list := try(func() Value { return integer(len(c.sorted(c.cells(1).value()))) })
		giveUpIf(list.Kind == Error)
		sorted := c.sorted(c.args[1])
		from, found := slices.BinarySearch(sorted, x)
		to, _ := slices.BinarySearch(sorted, math.Nextafter(x, math.Inf(1)))
		giveUpIf(from > 0 && compareNumbers(sorted[from-1], x) == 0)
		giveUpIf(to < len(sorted) && compareNumbers(sorted[to], x) == 0)
		raiseIf(!found, errMissing)
		ahead := len(sorted) - to
		if c.truthOr(2, false) {
			ahead = from
		}
		return number(float64(ahead+1) + perTie*float64(to-from-1))
	}
}

// leftOut says what SUBTOTAL or AGGREGATE passes over.
type leftOut struct{ hidden, filtered, errors, subtotals bool }

func subtotal(c *call) Value {
	code := c.integer(0)
	raiseIf(code < 1 || code > 111 || code > 11 && code < 101, errValue)
	var values []Value
	for i := 1; i < len(c.args); i++ {
		values = c.visible(values, c.cells(i), leftOut{hidden: code > 100, filtered: true, subtotals: true})
	}
	return c.summarize(code%100, values)
}

func aggregate(c *call) Value {
	code, options := c.integer(0), c.integer(1)
	raiseIf(code < 1 || code > 19 || options < 0 || options > 7, errValue)
	out := leftOut{hidden: options&1 != 0, errors: options&2 != 0, subtotals: options < 4}
	var values []Value
	if code <= 13 {
		for i := 2; i < len(c.args); i++ {
			values = c.visible(values, c.cells(i), out)
		}
		return c.summarize(code, values)
	}
	giveUpIf(len(c.args) != 4 || !c.grid(3).isSingle())
	sorted := c.sorted(listOf(c.visible(nil, c.grid(2), out)))
	f := [...]func([]float64, float64) Value{
		kthLargest, kthSmallest, percentile, quartile, exclusivePercentile, exclusiveQuartile,
	}[code-14]
	return f(sorted, c.toNumber(c.grid(3).at(0, 0)))
}

func listOf(values []Value) Value {
	return (&grid{rows: len(values), cols: 1, stored: len(values), values: values}).value()
}

// visible appends the values of a grid that are not blank or left out.
func (c *call) visible(values []Value, g *grid, out leftOut) []Value {
	rows := g.rows
	if g.isRange() {
		rows = g.stored
	}
	for row := range rows {
		c.spend(g.cols)
		if g.isRange() && g.sheet.leavesOut(g.Top+row, out) {
			continue
		}
		for col := range g.cols {
			v := g.at(row, col)
			if v.Kind == Blank || v.Kind == Error && out.errors {
				continue
			}
			if g.isRange() && out.subtotals {
				if owner := g.sheet.find(g.Top+row, g.Left+col).owner; owner != nil && owner.isSubtotal {
					// Whether SUBTOTAL passes over AGGREGATE is not documented.
					giveUpIf(out.filtered && owner.isAggregate)
					continue
				}
			}
			c.allocate(valueBytes)
			values = append(values, v)
		}
	}
	return values
}

func (s *Sheet) leavesOut(row int, out leftOut) bool {
	if !s.hidden[row] || out.hidden {
		return s.hidden[row]
	}
	if len(s.Filters) == 0 {
		return false
	}
	// A file does not say whether a filter or the user hid a row. Within a filter's range, Excel takes it as filtered.
	giveUpIf(!out.filtered || !slices.ContainsFunc(s.Filters, Area{row, 1, row, MaxColumns}.meets))
	return true
}

// summarize applies the function that SUBTOTAL and AGGREGATE know by a code.
func (c *call) summarize(code int, values []Value) Value {
	switch code {
	case 2:
		return integer(len(slices.DeleteFunc(values, func(v Value) bool { return v.Kind != Number })))
	case 3:
		return integer(len(values))
	}
	f := [...]statistic{
		1: average, 4: largest, smallest, product, deviation(1), deviation(0), sum, variance(1), variance(0), median, mode,
	}[code]
	return f(c.numbers(listOf(values)))
}

// A fit holds the means of pairs of numbers, and the sums of products of their deviations.
type fit struct{ x, y, xx, yy, xy float64 }

// fit reads the ys from an argument, and the xs from the next.
func (c *call) fit(first int) (f fit) {
	ys, xs := c.grid(first), c.grid(first+1)
	giveUpIf(!xs.sameShape(ys) || xs.isSingle() || xs.cols > maxFilled/xs.rows)
	c.spend(xs.rows * xs.cols)
	var listX, listY []float64
	for i := range xs.rows * xs.cols {
		if y, x := ys.item(i).checked(), xs.item(i).checked(); x.Kind == Number && y.Kind == Number {
			listX, listY = append(listX, x.Number), append(listY, y.Number)
		}
	}
	f.x, f.y = average(listX).checked().Number, average(listY).checked().Number
	for i := range listX {
		dx, dy := listX[i]-f.x, listY[i]-f.y
		f.xx += dx * dx
		f.yy += dy * dy
		f.xy += dx * dy
	}
	return f
}

func (f fit) slope() float64     { return divide(f.xy, f.xx).checked().Number }
func (f fit) at(x float64) Value { return number(f.y + f.slope()*(x-f.x)) }
