package guide

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A wrong calculation gives a figure that looks right. So where the request's words name the
// calculation, they decide, and the model chooses only where they leave it open.

const calculationQuestion = `What does the request ask to work out from the table?
- list: show the rows themselves, filtered or sorted
- sum: add up amounts, to get totals
- count: count how many rows
- average: get the mean
- distinct: count how many different values
- maximum, minimum: get the single highest or lowest value
- other: something else, such as a share, a growth rate or a median
Examples:
How much did each team spend? {"calculate":["sum"]}
每个班有多少人 {"calculate":["count"]}
Which shop earned the most in all? {"calculate":["sum"]}
找出分数低于 60 的学生 {"calculate":["list"]}
Show the five longest calls {"calculate":["list"]}
各车间的平均产量 {"calculate":["average"]}
用量最大的三个车间 {"calculate":["sum"]}`

// counters are the Chinese words that stand between a number and the things that it counts.
const counters = `[笔条个人次单行位名家张份种款]`

// calculationWords are those by which a request asks for each calculation.
func calculationWords() map[string]string {
	return map[string]string{
		"sum": `\b(totals?|totall?ed|sums?|add(ed|s)? up|combined)\b|合计|累计|总[额和计金]|求和|加起来|加总|` +
			`[一总]共[^，、]{0,8}多少[钱元]|and how much|` +
			`总(  |时长|工时|销|费用|收入|支出|成本|量)`,
		"count":    `\b(how many|counts?|number of|headcount)\b|[笔条个人次单行]数|(多少|几)` + counters,
		"average":  `\b(averages?|mean|avg)\b|平均|均[值价]|人均`,
		"distinct": `\b(distinct|different|unique|how many)\b|不同|不重复|去重|[几少][种个位家人]`,
		"maximum":  `\b(max\w*|highest|largest|biggest)\b|最[高大]`,
		"minimum":  `\b(min|minimum|lowest|smallest)\b|最[低小]`,
	}
}

func asksFor(calculation, words string) bool {
	return regexp.MustCompile(calculationWords()[calculation]).MatchString(words)
}

var (
	// otherCalculation matches the calculations that a plan cannot hold. A small model would put a total in their place.
	otherCalculation = lazyPattern(`\b(median|percent(age)?|share|proportion|ratio|growth|variance|deviation|cumulative|` +
		`running total|weighted|duplicate[sd]?|(above|below|than)[ -](the )?average)\b|` +
		`中位数|占比|百分[比之]|比例|增长|同比|环比|方差|标准差|加权|[^不]重复|(于|超过)平均|[格成过勤货]率`)
	// averageOfTotals matches an average over days or months, which is not one over rows.
	averageOfTotals = lazyPattern(`average (daily|weekly|monthly)|(daily|weekly|monthly) average|` +
		`average .*\b(per|a) (day|week)\b|` +
		`[日周月]均|平均每个?[天日周月]`)
	totalCount = lazyPattern(`\btotal (number|count)\b|\bin total\b|(合计|总计|累计)有?(多少|几)` + counters)
	howMany    = lazyPattern(`(\b(?:how many|number of|count(?: of| the)?)|(?:多少|` +
		`几)` + counters + `?) *(?:different |distinct |unique |不同的?)?`)
	listingWord  = lazyPattern(`\b(list|rows|pull|filter|pick|copy|extract)\b|筛|列出|挑出|名单|明细|哪些`)
	differentOne = lazyPattern(`\b(distinct|different|unique)\b|不同|不重复|去重`)
	// besideAnother matches a highest or lowest value that is one of several figures, and so ranks nothing.
	besideAnother = lazyPattern(`(\band (the )?|[、和及与])(max|highest|largest|min|lowest|smallest|最[高大低小])`)
	tableWork     = lazyPattern(`\b(how much|top \d+|rank\w*|break\w* ?down|most|fewest)\b|统计|一共|总共|排[名行序]|最[多少]|前\s*\d`)
)

// asksCalculation reports whether words ask for a figure that no cell of a table holds.
func asksCalculation(words string) bool {
	words = withDigits(strings.ToLower(words))
	return tableWork().MatchString(words) || otherCalculation().MatchString(words) ||
		slices.ContainsFunc([]string{"sum", "count", "average", "maximum", "minimum"}, func(calculation string) bool {
			return asksFor(calculation, words)
		})
}

// withoutColumns blanks the columns' names, since one may be called "total" or "share".
func (q *planner) withoutColumns() string {
	hidden := &planner{words: q.words}
	for _, name := range q.from.names() {
		hidden.take(strings.ToLower(name))
		hidden.take(withoutUnit(name))
	}
	return hidden.words
}

// nounSuffix matches the end of a column's name that leaves the thing itself, as in "customer_id".
var nounSuffix = lazyPattern(`[ _-](id|name|no\.?|number|code)$|名称|编号|编码|姓名$|[名号]$`)

// columnsAt returns the columns whose noun starts a text, as "customers" is that of customer_name.
func (q *planner) columnsAt(text string) []column {
	return filter(q.from.columns, func(c column) bool {
		var forms []string
		for _, name := range append([]string{c.name}, c.nouns...) {
			name = strings.ToLower(name)
			noun := cmp.Or(strings.ReplaceAll(nounSuffix().ReplaceAllString(name, ""), "_", " "), name)
			forms = append(forms, name, noun, noun+"s", noun+"es", strings.TrimSuffix(noun, "y")+"ies")
		}
		return slices.ContainsFunc(forms, func(form string) bool { return slices.Contains(wordPositions(text, form), 0) })
	})
}

// counted returns the columns whose things the request asks the number of.
func (q *planner) counted() []column {
	at := howMany().FindStringIndex(q.words)
	if at == nil {
		return nil
	}
	// In "how many billable hours" the first word only describes the hours.
	rest := q.words[at[1]:]
	_, next, _ := strings.Cut(rest, " ")
	if amounts := filter(q.columnsAt(next), column.isAmount); len(amounts) > 0 && !isChinese(rest) {
		return amounts
	}
	return filter(q.columnsAt(rest), func(c column) bool { return !c.isFlag() })
}

// namedCalculations returns those of sum, count, distinct and average that the request's words ask for.
func (q *planner) namedCalculations() []string {
	words := totalCount().ReplaceAllString(q.withoutColumns(), "number of")
	if !asksFor("count", q.withoutColumns()) && !strings.Contains(q.words, "total number") {
		words = q.withoutColumns()
	}
	named := filter([]string{"count", "sum", "average"}, func(calculation string) bool { return asksFor(calculation, words) })
	if len(q.amounts()) == 0 {
		named = common(named, []string{"count"})
	}
	if len(named) == 0 || named[0] != "count" {
		return named
	}
	counted := q.counted()
	switch {
	case slices.ContainsFunc(counted, column.isAmount): // "how many units" adds them up
		if slices.Contains(named, "average") {
			return named[1:]
		}
		named[0] = "sum"
	case len(counted) > 0 && !slices.ContainsFunc(counted, q.from.isKey), differentOne().MatchString(words):
		named[0] = "distinct"
	}
	return distinct(named)
}

var summing = lazyPattern(`summar|多少|汇总`)

// onlyCopiesRows is true of words that ask to pick or to merge rows, with no hint of a figure.
func onlyCopiesRows(words string) bool {
	hintsAtFigure := asksCalculation(words) || grouping().MatchString(words) || summing().MatchString(words)
	return !hintsAtFigure && (joining().MatchString(words) || listingWord().MatchString(words))
}

// chooseCalculations returns what to work out.
func (q *planner) chooseCalculations(ctx context.Context) ([]string, error) {
	words := q.withoutColumns()
	unsupported := notDone("the guided loop works out totals, counts, averages, rankings and filters, " +
		"and the request asks for something else")
	repeatsDates := slices.ContainsFunc(q.from.columns, func(c column) bool { return c.dated && !q.from.isKey(c) })
	if otherCalculation().MatchString(words) || (repeatsDates && averageOfTotals().MatchString(words)) {
		return nil, unsupported
	}
	var extremes []string
	if len(q.amounts()) > 0 {
		extremes = filter([]string{"maximum", "minimum"}, func(calculation string) bool { return asksFor(calculation, words) })
	}
	ranksGroups := len(q.rankedThings()) > 0 || q.ranksPeople()
	named := q.namedCalculations()
	options := first(named, 1)
	switch {
	case len(named) == 0 && !ranksGroups && (q.ranksRows() || onlyCopiesRows(words)):
		options = []string{"list"}
	case len(named) == 0:
		options = []string{"count", "other"}
		if len(q.amounts()) > 0 {
			options = append(options, "sum")
		}
		if !ranksGroups {
			options = slices.Concat([]string{"list"}, options, extremes)
		}
	case listingWord().MatchString(words) && !ranksGroups:
		options = []string{named[0], "list"}
	}
	// "How many pens were sold" counts rows or adds up a quantity, and only the columns tell which.
	isOpen := slices.Equal(named, []string{"count"}) && len(q.counted()) == 0 && slices.ContainsFunc(q.from.numbers(),
		func(c column) bool { return quantityName().MatchString(c.name) })
	if isOpen && !rowCount().MatchString(words) {
		options = append(options, "sum")
	}
	chosen, err := q.pickSome(ctx, calculationQuestion, "calculate", 1, options)
	switch {
	case err != nil:
		return nil, err
	case chosen[0] == "other":
		return nil, unsupported
	case slices.Contains(named, chosen[0]):
		chosen = named
	}
	if chosen[0] != "list" && besideAnother().MatchString(words) {
		chosen = append(chosen, extremes...)
	}
	return distinct(chosen), nil
}

var (
	quantityName = lazyPattern(`(?i)qty|quantity|units|stock|sold|[数销产用]量|件数|库存`)
	rowCount     = lazyPattern(`\b(rows|records|entries|lines|orders|times)\b|[笔条次单行种]`)
	decimals     = lazyPattern(`(?:\b(?:round\w* )?to |\bwith )?\b(\d|one) decimals?(?: places?)?|` +
		`(?:保留|精确到)?(?:小数点后) ?([\d一]) ?位|(?:保留|精确到)? ?([\d一]) ?位小数|(\b(?:nearest )?whole number|取整|保留整数)`)
)

// takeDecimals reads how figures are to be rounded, so that the number is not taken for a condition.
func (q *planner) takeDecimals() {
	words := withDigits(q.words)
	match := decimals().FindStringSubmatch(words)
	if match == nil {
		return
	}
	places, _ := strconv.Atoi(inDigits(match[1] + match[2] + match[3])) // a whole number has none
	q.decimals = &places
	q.words = strings.Replace(words, match[0], " ", 1)
}
