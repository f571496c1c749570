package formula

import (
	"slices"
	"strings"
	"unicode"
)

func (r registry) addCriteria() {
	r.add("COUNTIF", "rv", countIfs)
	r.add("COUNTIFS", "rv*rv", countIfs)
	r.add("SUMIF", "rv/p", withOneCriterion(sum))
	r.add("AVERAGEIF", "rv/p", withOneCriterion(average))
	r.add("SUMIFS", "rrv*rv", withCriteria(sum))
	r.add("AVERAGEIFS", "rrv*rv", withCriteria(average)) //nolint:misspell // it is the name of a function
	r.add("MAXIFS", "rrv*rv", withCriteria(largest))
	r.add("MINIFS", "rrv*rv", withCriteria(smallest))
}

// A criterion is a test, such as ">5", for the cells of a range.
type criterion struct {
	cells    *grid
	operator string // "" if none is written, which nearly means =
	operand  Value
	pattern  pattern // if the operand has wildcards
	unsure   bool    // whether Excel may read the operand, which is text, as a number
}

func (c *call) criterion(cells *grid, v Value) criterion {
	t := criterion{cells: cells, operand: v}
	if v.Kind == Blank {
		t.operand = number(0)
	}
	if v.Kind != Text {
		return t
	}
	giveUpIf(length(v.Text) > maxLiteral)
	for _, operator := range [...]string{"<>", "<=", ">=", "<", ">", "="} {
		if rest, found := strings.CutPrefix(v.Text, operator); found {
			t.operator, t.operand = operator, text(rest)
			break
		}
	}
	s := t.operand.Text
	x, how := c.readNumber(s)
	switch {
	case hasWildcards(s):
		t.pattern = newPattern(s)
	case how == sureNumber:
		t.operand = number(x)
	case how == maybeNumber:
		t.unsure = true
	case strings.EqualFold(s, "TRUE") || strings.EqualFold(s, "FALSE"):
		t.operand = truth(toTruth(t.operand))
	case s != "" && errorLength(s) == len(s):
		t.operand = failure(strings.ToUpper(s))
	}
	giveUpIf(t.orders() && (s == "" || t.unsure || t.pattern != nil || t.operand.Kind == Error))
	return t
}

func (t *criterion) isEquality() bool { return t.operator == "" || t.operator == "=" }
func (t *criterion) orders() bool     { return !t.isEquality() && t.operator != "<>" }

func (c *call) meets(t *criterion, v Value) bool {
	switch {
	case t.orders():
		return v.Kind == t.operand.Kind && holds(t.operator, compareStrictly(v, t.operand))
	case t.operand.Kind == Text && t.operand.Text == "":
		if t.operator == "" {
			return v.Kind == Blank || v.Kind == Text && v.Text == ""
		}
		return (v.Kind == Blank) == t.isEquality()
	case t.operand.Kind == Number && v.Kind == Text:
		if t.operator == "<>" { // Excel reads text as a number only to find it equal
			return true
		}
		x, how := c.readNumber(v.Text)
		giveUpIf(how == maybeNumber && t.operand.Number != 0 && mayRead(v.Text, t.operand.Number))
		return how == sureNumber && x == t.operand.Number
	}
	return c.isOperand(t, v) == t.isEquality()
}

// mayRead reports whether text that some countries take for a date, time or amount could be x.
func mayRead(s string, x float64) bool {
	const earliestDate = 366
	return x >= earliestDate || !strings.ContainsAny(s[1:], "-/年月")
}

func (c *call) isOperand(t *criterion, v Value) bool {
	switch {
	case t.pattern != nil:
		return v.Kind == Text && c.matches(t.pattern, []rune(fold(v.Text)))
	case v.Kind != t.operand.Kind:
		giveUpIf(t.unsure && v.Kind == Number)
		return false
	case v.Kind == Text || v.Kind == Error:
		same := strings.EqualFold(v.Text, t.operand.Text)
		if t.unsure && !same && !hasWord(v.Text) {
			giveUpIf(slices.Equal(digitGroups(v.Text), digitGroups(t.operand.Text)))
		}
		return same
	}
	return compareStrictly(v, t.operand) == 0
}

// digitGroups returns the numbers in text, without leading zeros.
func digitGroups(s string) []string {
	groups := strings.FieldsFunc(s, func(r rune) bool { return !unicode.IsDigit(r) })
	for i := range groups {
		groups[i] = strings.TrimLeft(groups[i], "0")
	}
	return groups
}

// criteria reads pairs of a range and a criterion, from one argument on.
func (c *call) criteria(first int) (tests []criterion) {
	for i := first; i < len(c.args); i += 2 {
		tests = append(tests, c.criterion(c.cells(i), c.args[i+1]))
		raiseIf(!c.cells(i).sameShape(c.cells(0)), errValue)
	}
	return tests
}

// eachMatch visits the positions in the first rows at which all criteria are met.
func (c *call) eachMatch(tests []criterion, rows int, visit func(int)) {
	test := func(i int) {
		c.spend(len(tests))
		for j := range tests {
			if !c.meets(&tests[j], tests[j].cells.item(i)) {
				return
			}
		}
		visit(i)
	}
	if candidates, ok := c.fewestCandidates(tests); ok {
		for _, i := range candidates {
			test(i)
		}
		return
	}
	for i := range rows * tests[0].cells.cols {
		test(i)
	}
}

func (c *call) fewestCandidates(tests []criterion) (fewest []int, ok bool) {
	for _, t := range tests {
		isPlainText := t.operand.Kind == Text && t.operand.Text != "" && t.pattern == nil && !t.unsure
		if !t.isEquality() || !isPlainText && t.operand.Kind != Number {
			continue
		}
		x := c.searchIndex(t.cells)
		if x == nil {
			x = c.runningIndex(t.cells)
		}
		if x == nil || x.unsure && !isPlainText {
			continue
		}
		candidates := x.candidates(t.operand)
		end, _ := slices.BinarySearch(candidates, t.cells.rows*t.cells.cols) // a running index goes on below the range
		candidates = candidates[:end]
		if !ok || len(candidates) < len(fewest) {
			fewest, ok = candidates, true
		}
	}
	return fewest, ok
}

func countIfs(c *call) Value {
	tests := c.criteria(0)
	g, stored := tests[0].cells, 0
	for _, t := range tests {
		stored = max(stored, t.cells.stored)
	}
	n := 0.0
	c.eachMatch(tests, stored, func(i int) {
		n++
		if i/g.cols == stored-1 { // the rows after it are alike
			n += float64(g.rows - stored)
		}
	})
	return number(n)
}

func (c *call) matching(values *grid, tests []criterion) (list []float64) {
	c.eachMatch(tests, values.stored, func(i int) {
		if v := values.item(i).checked(); v.Kind == Number {
			list = append(list, v.Number)
		}
	})
	return list
}

func withCriteria(f statistic) func(*call) Value {
	return func(c *call) Value { return f(c.matching(c.cells(0), c.criteria(1))) }
}

func withOneCriterion(f statistic) func(*call) Value {
	return func(c *call) Value {
		tested := c.cells(0)
		values := tested
		if len(c.args) == 3 && c.nodes[2].kind != omittedNode { // only its first cell counts
			values = c.part(c.cells(2), 0, 0, tested.rows, tested.cols).grid
			c.require(values)
		}
		return f(c.matching(values, []criterion{c.criterion(tested, c.args[1])}))
	}
}
