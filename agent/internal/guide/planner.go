package guide

import (
	"cmp"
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
		q.checkTopics, q.chooseMeasures, q.chooseGroups,
		q.chooseValues, q.choosePeriods, q.chooseBounds, q.checkPeriods, q.chooseOrder,
	}
	if isResult {
		steps = []func(context.Context) error{q.chooseValues, q.choosePeriods, q.chooseBounds}
	}
	for _, step := range append(steps, q.checkUnused) {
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

var unitInName = lazyPattern(`[(（].*[)）]`)

// withoutUnit returns a column's name as a request has it: "weight" for "Weight (kg)".
func withoutUnit(name string) string {
	return strings.ToLower(cmp.Or(strings.TrimSpace(unitInName().ReplaceAllString(name, "")), name))
}

func (q *planner) mentions(c column) bool {
	name := withoutUnit(c.name)
	return containsWord(q.words, name) || overlap(name, q.words) > 0.5
}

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
	inAll = lazyPattern(`\b(in (total|all)|altogether|overall)\b|[一总]共`)
	// beforeGroup matches what comes before the name of a column to group by, as in "for each" or "按每个".
	beforeGroup = lazyPattern(`(` + groupWord + `)(照|个|位|名|家|种|[ ]*(\d+|the))? *`)
)

// A dateGroup is a way of grouping by a column of dates, with the words that ask for it.
type dateGroup struct {
	english, chinese string
	length           int // of the ISO date's start
	words            string
}

// made reports whether a group is of this kind.
func (g dateGroup) made(group term) bool {
	return strings.HasSuffix(group.sql, fmt.Sprintf(", 1, %d)", g.length))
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
	isOverall := inAll().MatchString(q.words) && !grouping().MatchString(q.words) && !direction().MatchString(q.words)
	if len(q.measures) == 0 || isOverall {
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
	// 人 is a colleague sooner than a customer.
	own := filter(people, func(t term) bool { return strings.Contains(t.label, "人") })
	if len(own) > 0 && strings.Contains(q.words, "人") {
		people = own
	}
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
