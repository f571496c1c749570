package guide

import (
	"context"
	"regexp"
	"slices"
	"strings"
)

// amounts returns what can be added up: the columns of numbers, and their products, as of a price and a quantity.
// A product is left out if the request names one of its columns and not the other.
func (q *planner) amounts() []term {
	const mostFactors = 3
	numbers := filter(q.from.columns, column.isAmount)
	var found []term
	for _, c := range numbers {
		found = append(found, term{c.name, c.value()})
	}
	named := filter(numbers, q.mentions)
	if len(named) > 0 {
		numbers = named
	}
	for i, a := range numbers {
		for _, b := range numbers[i+1:] {
			if len(numbers) <= mostFactors {
				found = append(found, product(a, b))
			}
		}
	}
	return found
}

var (
	priceName = lazyPattern(`(?i)price|rate|unit.?cost|单价|价格|售价|时薪`)
	money     = lazyPattern(`\b(revenue|turnover|takings|income|value|worth|money|spen[dt]|earn\w*|times|multipl\w+)\b|` +
		`销售额|营业额|金额|总额|货值|价值|总价|收入|钱|[乘×*]`)
	beforeBound = lazyPattern(`^ *(is |of |was )?(over|above|under|below|more|less|at least|at most|between|greater|[<>≥≤]|` +
		`不?[大小高低多少]于|不?超过|在|达到|\d)`)
)

// likelyAmounts narrows the amounts to those that the request's words point at, if they point at any.
func (q *planner) likelyAmounts(calculation string) []term {
	numbers := filter(q.from.columns, column.isAmount)
	prices := filter(numbers, func(c column) bool { return priceName().MatchString(c.name) })
	quantities := filter(numbers, func(c column) bool { return quantityName().MatchString(c.name) })
	hasSum := slices.ContainsFunc(numbers, func(c column) bool {
		name := strings.ToLower(c.name)
		return money().MatchString(name) || asksFor("sum", name) || name == "amount"
	})
	named := filter(numbers, func(c column) bool {
		_, after, _ := strings.Cut(q.words, strings.ToLower(c.name))
		return q.mentions(c) && !beforeBound().MatchString(after)
	})
	if len(prices) == 1 && len(quantities) == 1 && !hasSum && money().MatchString(q.withoutColumns()) {
		both := filter(numbers, func(c column) bool { return c.name == prices[0].name || c.name == quantities[0].name })
		if len(both) == 2 && (calculation == "sum" || len(named) != 1) {
			return []term{product(both[0], both[1])}
		}
	}
	if len(named) == 1 && !money().MatchString(q.withoutColumns()) {
		return valuesOf(named)
	}
	if found := q.onTopic(); len(found) > 0 && len(named) == 0 && len(prices)*len(quantities) == 0 {
		return found
	}
	return q.amounts()
}

func product(a, b column) term { return term{a.name + " × " + b.name, a.value() + " * " + b.value()} }

// A topic is a kind of amount, with the words for it in a request and in a column's name.
type topic struct {
	said, named string
	isExact     bool // a table without such a column cannot serve the request
}

func topics() []topic {
	return []topic{
		{`\bages?\b|how old|年龄`, `\bage|年龄|岁`, true},
		{`weigh|heav[yi]|重量|多重`, `weigh|mass|\b(kg|lbs?|tons?)\b|重|吨`, true},
		{`salar|\bwages?\b|工资|薪`, `salar|wage|pay|gross|net|工资|薪|[应实]发`, true},
		{`profit|利润|毛利`, `profit|margin|利`, true},
		{`how long|\btime\b|duration|longest|shortest|多久|多长时间|时长|工时`, `hour|day|minute|\bmin|sec|time|duration|时|天|分钟`, false},
		{
			`\b(pa(y|id)|costs?|spen[dt]|earn\w*|revenue|money|invoiced?|billed|owe[ds]?|worth|expensive|cheap\w*)\b|[钱花费贵]|便宜`,
			`cost|amount|price|total|fee|salar|pay|paid|value|revenue|sales|spend|额|费|款|价|工资|成本|收入`, false,
		},
	}
}

// onTopic returns the amounts of the kind that the request speaks of in its own words, as "pay" does of a column Cost.
func (q *planner) onTopic() []term {
	words := q.withoutColumns()
	for _, t := range topics() {
		found := q.columnsOn(t)
		if len(found) > 0 && regexp.MustCompile(t.said).MatchString(words) {
			return valuesOf(found)
		}
	}
	return nil
}

func (q *planner) columnsOn(t topic) []column {
	named := regexp.MustCompile(`(?i)` + t.named)
	return filter(q.from.columns, func(c column) bool { return c.isAmount() && named.MatchString(c.name) })
}

// checkTopics ends a job that asks for an amount which the table lacks, since the model would take another.
func (q *planner) checkTopics(context.Context) error {
	words := q.withoutColumns()
	if slices.ContainsFunc(q.from.columns, func(c column) bool { return c.isAmount() && q.mentions(c) }) {
		return nil
	}
	for _, t := range topics() {
		said := regexp.MustCompile(t.said).FindString(words)
		isTable := overlap(said, q.from.label) > 0 // as in "the salary sheet"
		if said != "" && t.isExact && !isTable && len(q.columnsOn(t)) == 0 {
			return notDone("%s has no column for %q; name the column in the request", q.from.label, said)
		}
	}
	return nil
}

func valuesOf(columns []column) []term {
	var found []term
	for _, c := range columns {
		found = append(found, term{c.name, c.value()})
	}
	return found
}

var (
	clauseEnd = lazyPattern(`[，。；,;.?？]|\d`)
	eachOf    = lazyPattern(`\bboth\b|[都均]`)
	eitherOf  = lazyPattern(`\b(or|either)\b|或`)
	lastUnit  = lazyPattern(`^ ?([a-z]+|\p{Han}{1,2})`)
)

// boundedColumns returns the columns that the words round a number name: those in its own clause, or that of its unit.
// It returns several only if the bound holds for each, as in "both a and b over 90".
func (q *planner) boundedColumns(before, after string) ([]column, error) {
	clauses := clauseEnd().Split(before, -1)
	clause := clauses[len(clauses)-1]
	named := filter(q.from.numbers(), func(c column) bool { return containsWord(clause, strings.ToLower(c.name)) })
	switch {
	case len(named) > 1 && eitherOf().MatchString(clause):
		return nil, notDone(`the guided loop cannot join conditions on two columns by "or"`)
	case len(named) > 1 && eachOf().MatchString(clause):
		return named, nil
	}
	if unit := lastUnit().FindStringSubmatch(after); unit != nil {
		found := filter(q.from.numbers(), func(c column) bool { return containsWord(strings.ToLower(c.name), unit[1]) })
		if len(found) == 1 {
			return found, nil
		}
	}
	return filter(named, func(c column) bool {
		name := strings.ToLower(c.name)
		rest := (before + "0")[strings.LastIndex(before, name)+len(name):]
		return len(q.groups) == 0 && beforeBound().MatchString(rest) && len(bound().FindAllString(rest, -1)) == 1 &&
			!slices.ContainsFunc(named, func(other column) bool { return containsWord(rest, strings.ToLower(other.name)) })
	}), nil
}
