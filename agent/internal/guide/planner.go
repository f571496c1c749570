package guide

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

const groupQuestion = `Does the request want one figure overall, or one for each value of a column?
Say "overall", or name the column whose values it compares or breaks the figure down by.`

const orderQuestion = `Does the request rank or sort?
- unsorted: it asks for no order
- largest first, smallest first: it asks to sort or rank, or for the top or bottom few
- only the largest, only the smallest: it asks which single one is the most or the least`

// overall is the model's choice for a figure that is not broken down.
const overall = "overall"

// makePlan has the model say, one question at a time, what the words asked want from a relation.
// Of one that is a result already, they can only keep some rows.
func (j *job) makePlan(ctx context.Context, from relation, asked string, isResult bool) (plan, error) {
	q := &planner{job: j, plan: plan{from: from}, material: from.String(), words: asked}
	if asked != j.Request {
		q.focus = fmt.Sprintf("Only this part matters now: %q\n", asked)
	}
	q.words = j.request.withoutNames(q.words)
	for _, n := range j.request.folders {
		q.words = strings.ReplaceAll(q.words, n.text, " ")
	}
	q.words = strings.ToLower(q.words)
	q.takeDecimals()
	steps := []func(context.Context) error{
		q.chooseMeasures, q.chooseGroups, q.chooseValues, q.choosePeriods, q.chooseBounds, q.checkLimits, q.chooseOrder,
	}
	if isResult {
		steps = []func(context.Context) error{q.chooseValues, q.choosePeriods, q.chooseBounds}
	}
	for _, step := range steps {
		if err := step(ctx); err != nil {
			return plan{}, err
		}
	}
	if q.top > 0 && q.sortBy.sql == "" {
		return plan{}, errNothingToRank()
	}
	return q.plan, nil
}

func errNothingToRank() error {
	return notDone("the model found nothing to rank; name the column to rank by in the request")
}

// A planner is a plan in the making.
type planner struct {
	plan
	job      *job
	material string // the relation, as the model sees it
	focus    string // which part of the request to go by
	words    string // the request in lower case, less its files and what has been accounted for
	decimals *int   // the places to round figures to, if the request says
}

func (q *planner) prompt(question string) string { return q.job.prompt(q.material, q.focus+question) }

func (q *planner) pick(ctx context.Context, question, field string, options ...string) (string, error) {
	return q.job.choose(ctx, q.prompt(question), field, distinct(options)...)
}

// pickSome has the model pick from one to most of options.
func (q *planner) pickSome(ctx context.Context, question, field string, most int, options []string) ([]string, error) {
	if len(options) == 1 {
		return options, nil
	}
	var reply map[string][]string
	shape := object(property{field, listOf(oneOf(distinct(options)...), 1, most)})
	err := q.job.ask(ctx, q.prompt(question), shape, choiceTokens, &reply)
	return distinct(reply[field]), err
}

func (q *planner) mentions(c column) bool {
	name := strings.ToLower(c.name)
	return containsWord(q.words, name) || overlap(name, q.words) > 0.5
}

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
		return money().MatchString(strings.ToLower(c.name)) || asksFor("sum", strings.ToLower(c.name)) || strings.EqualFold(c.name, "amount")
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
		return []term{{named[0].name, named[0].value()}}
	}
	return q.amounts()
}

func product(a, b column) term { return term{a.name + " × " + b.name, a.value() + " * " + b.value()} }

// measure returns a calculation over a term.
func (q *planner) measure(calculation string, of term) term {
	form := map[string]struct{ english, chinese, sql string }{
		"sum":      {"Total %s", "%s合计", "SUM(%s)"},
		"average":  {"Average %s", "平均%s", "AVG(%s)"},
		"maximum":  {"Highest %s", "最高%s", "MAX(%s)"},
		"minimum":  {"Lowest %s", "最低%s", "MIN(%s)"},
		"distinct": {"Different values of %s", "不同%s的个数", "COUNT(DISTINCT %s)"},
	}[calculation]
	label := q.job.request.localized(form.english, form.chinese)
	sql := fmt.Sprintf(form.sql, of.sql)
	switch {
	case q.decimals != nil:
		sql = fmt.Sprintf("ROUND(%s, %d)", sql, *q.decimals)
	case calculation == "average": // a small one keeps more places, or nothing might be left of it
		sql = fmt.Sprintf("ROUND(%[1]s, IIF(ABS(%[1]s) < 1, 6, 2))", sql)
	}
	return term{fmt.Sprintf(label, of.label), sql}
}

func termsOf(columns []column) []term {
	var found []term
	for _, c := range columns {
		found = append(found, term{c.name, quoteName(c.name)})
	}
	return found
}

func (q *planner) chooseMeasures(ctx context.Context) error {
	calculations, err := q.chooseCalculations(ctx)
	if err != nil {
		return err
	}
	for _, calculation := range without(calculations, []string{"list"}) {
		candidates := q.likelyAmounts(calculation)
		question := fmt.Sprintf("Of which column does the request want the %s?", calculation)
		switch calculation {
		case "count":
			q.measures = append(q.measures, term{q.job.request.localized("Count", "条数"), "COUNT(*)"})
			continue
		case "distinct":
			candidates = termsOf(q.from.columns)
			if counted := q.counted(); len(counted) > 0 {
				candidates = termsOf(counted[:1])
			}
			question = "Of which column are the different values counted?"
		}
		most := max(1, len(filter(q.from.numbers(), q.mentions)))
		chosen, err := q.pickSome(ctx, question, "of", most, termLabels(candidates))
		if err != nil {
			return err
		}
		for _, of := range labelled(candidates, chosen...) {
			q.measures = append(q.measures, q.measure(calculation, of))
		}
	}
	return nil
}

// groupWord is a word that asks for a figure for each of something.
const groupWord = `\b(by|per|each|every|which|top|bottom)\b|[按各每哪]`

var (
	grouping   = lazyPattern(groupWord + `|\b(who|whose|rank\w*|break\w*|compare)\b|分别|分组|谁|排[名行]|前|对比`)
	personName = lazyPattern(`(?i)name|\brep|person|employee|staff|customer|client|owner|agent|author|driver|user|seller|` +
		`[人员者生]$|姓名|员工|客户|司机|经理`)
	// beforeGroup matches what comes before the name of a column to group by, as in "for each" or "按每个".
	beforeGroup = lazyPattern(`(` + groupWord + `)(照|个|位|名|家|种|[ ]*(\d+|the))? *`)
)

// A dateGroup is a way of grouping by a column of dates, with the words that ask for it.
type dateGroup struct {
	english, chinese string
	length           int // of the ISO date's start
	words            string
}

func dateGroups() []dateGroup {
	return []dateGroup{
		{"day of %s", "日（%s）", len("2000-01-31"), `daily|(by|per|each|every|which) day|[按每各逐哪]一?[天日]`},
		{"month of %s", "月份（%s）", len("2000-01"), `monthly|\bmonths?\b|[按每各逐哪]个?月|月度`},
		{"year of %s", "年份（%s）", len("2000"), `yearly|annual|\byears?\b|[按每各逐哪]一?年|年度`},
	}
}

// chooseGroups offers only what the request gives grounds for, since a small model groups by any column that it sees.
func (q *planner) chooseGroups(ctx context.Context) error {
	if len(q.measures) == 0 {
		return nil
	}
	var certain, named, periods, others []term
	grouped := append(q.groupedThings(), q.rankedThings()...)
	for _, c := range q.from.columns {
		t := term{c.name, quoteName(c.name)}
		if slices.ContainsFunc(q.measures, func(m term) bool { return strings.Contains(m.sql, t.sql) }) {
			continue
		}
		switch {
		case slices.ContainsFunc(grouped, func(other column) bool { return other.name == c.name }):
			certain = append(certain, t)
		case q.from.isKey(c) && len(q.from.columns) > 2: // each group would be one row
		case q.mentions(c) && !c.isAmount():
			named = append(named, t)
		case !c.numeric && !c.dated:
			others = append(others, t)
		}
		for _, g := range dateGroups() {
			if c.dated && lazyPattern(g.words)().MatchString(q.words) {
				label := fmt.Sprintf(q.job.request.localized(g.english, g.chinese), c.name)
				periods = append(periods, term{label, fmt.Sprintf("substr(%s, 1, %d)", t.sql, g.length)})
			}
		}
	}
	if len(periods) == 1 {
		certain, periods = append(certain, periods...), nil
	}
	candidates := slices.Concat(periods, named)
	most := min(max(len(candidates), 1), 3)
	if len(certain) == 0 && grouping().MatchString(q.words) {
		candidates = append(candidates, others...)
	}
	question := groupQuestion
	if len(certain) > 0 {
		question = fmt.Sprintf("The figure is broken down by %s. Name a further column to break it down by, "+
			"if the request has one, or say %q.", shortList(termLabels(certain)), overall)
	}
	people := filter(candidates, func(t term) bool { return personName().MatchString(t.label) })
	if len(certain) == 0 && len(people) > 0 && q.ranksPeople() {
		candidates = people
	}
	options := termLabels(candidates)
	if len(certain) > 0 || len(options) == 0 || !q.ranksPeople() {
		options = append([]string{overall}, options...)
	}
	chosen, err := q.pickSome(ctx, question, "per", most, options)
	q.groups = q.from.withNames(append(certain, labelled(candidates, chosen...)...))
	return err
}

// groupedThings returns the columns that stand after a word such as "per".
func (q *planner) groupedThings() []column {
	words := withDigits(q.words)
	var found []column
	for _, at := range beforeGroup().FindAllStringIndex(words, -1) {
		found = append(found, q.columnsAt(words[at[1]:])...)
	}
	isCounted := func(c column) bool { return q.from.isKey(c) && !strings.Contains(q.words, strings.ToLower(c.name)) }
	return filter(found, func(c column) bool { return !c.isAmount() && !c.dated && !isCounted(c) })
}

var (
	// direction matches a word for an end of a ranking. Its first group is the small end.
	direction = lazyPattern(`(\b(?:bottom|least|fewest|lowest|smallest|cheapest|shortest|worst|earliest|ascending)\b|` +
		`最[低少小短差早]|最便宜|[从由][低少小早]到|升序|倒数)|` +
		`\b(?:most|highest|largest|biggest|longest|best|latest|descending)\b|最[高多大长好贵晚]|[从由][高多大晚]到|降序`)
	ranking  = lazyPattern(`\b(top|rank\w*|sort\w*|order(ed)? by|\w{3,}est)\b|排[序名行列]|最`)
	sorting  = lazyPattern(`\b(rank\w*|sort\w*|(est|most) first|scending)\b|排[序名行列]|[升降]序|[从由]\p{Han}到`)
	whichOne = lazyPattern(`\b(who (is|has|had|was|\w+ed|sold|spent|made|took)|which \w*[^s\W] (is|has|had|was|\w+ed|sold|spent|made|took))\b|` +
		`谁|哪一?[个位家名天月]`)
	boundWords = lazyPattern(`\bat (least|most)\b`)
)

// chooseOrder takes the direction from the request where it gives one, since a small model often reverses it.
func (q *planner) chooseOrder(ctx context.Context) error {
	if len(q.measures) > 0 && len(q.groups) == 0 {
		return nil
	}
	words := boundWords().ReplaceAllString(q.words, " ")
	end := direction().FindStringSubmatch(words)
	if end == nil && q.top == 0 && !ranking().MatchString(words) {
		return nil
	}
	options := []string{"largest first", "only the largest"}
	switch {
	case end != nil && end[1] != "":
		options = []string{"smallest first", "only the smallest"}
	case end == nil && q.top == 0:
		options = []string{"largest first", "smallest first", "unsorted"}
	}
	switch {
	case q.top > 0, end != nil && sorting().MatchString(words):
		options = options[:1]
	case end != nil && whichOne().MatchString(words):
		options = options[1:]
	}
	order, err := q.pick(ctx, orderQuestion, "order", options...)
	if err != nil || order == "unsorted" {
		return err
	}
	q.ascending = strings.Contains(order, "smallest")
	if strings.HasPrefix(order, "only") {
		q.top = 1
	}
	candidates := q.measures
	if len(candidates) == 0 {
		sortable := filter(q.from.columns, func(c column) bool { return c.dated || q.mentions(c) })
		candidates = slices.Concat(q.amounts(), termsOf(sortable))
	}
	if len(candidates) == 0 {
		return errNothingToRank()
	}
	by, err := q.pick(ctx, "By what does the request rank or sort?", "by", termLabels(candidates)...)
	if err != nil {
		return err
	}
	q.sortBy = labelled(candidates, by)[0]
	return nil
}
