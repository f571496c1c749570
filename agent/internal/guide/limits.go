package guide

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// A result that ignores one of the request's conditions would pass for right. These checks end such a job.

var relativePeriod = lazyPattern(`\b(this|last|next|past|previous|current) (\d+ )?(day|week|month|quarter|year)|` +
	`\b(today|yesterday|quarter)|[本上下这]个?(周|星期|月)|[今去昨][年天]|季度|半年|最近`)

const limitQuestion = `Does the request count only certain rows, such as those of one person, place, product or status?
Examples:
Total the hours by project {"only":"no"}
How many tickets are still open? {"only":"yes"}
各门店的销量排名 {"only":"no"}
王芳一共报销了多少 {"only":"yes"}
哪个车间的产量最高 {"only":"no"}`

// checkLimits ends a job whose request limits the rows in words that no condition came from.
func (q *planner) checkLimits(ctx context.Context) error {
	if said := relativePeriod().FindString(q.words); said != "" {
		return notDone("the guided loop cannot tell which dates %q means; give them, as in 2026-01 to 2026-03", said)
	}
	if said := q.unusedLimit(); said != "" {
		return notDone("the request has %q, which is no value of %s; write the value as the table has it, "+
			"or give a column and a number", said, q.from.label)
	}
	if len(q.conditions) > 0 || q.top > 0 || strings.HasPrefix(q.from.from, "(SELECT * ") {
		return nil
	}
	only, err := q.pick(ctx, limitQuestion, "only", "no", "yes")
	if err != nil || only == "no" {
		return err
	}
	return notDone("the request seems to mean certain rows of %s, but has none of the table's values; "+
		"write the value as the table has it", q.from.label)
}

var (
	// stateWord matches a state that a table can only tell by a value of its own, or by a bound that the request must give.
	stateWord = lazyPattern(`\b(overdue|expired|late|failed|failing|unpaid|outstanding|(out of|low|low on|low in) stock)\b|` +
		`[及合]格|[逾过超]期|缺货|迟到|超标|未\p{Han}{2}`)
	properName = lazyPattern(`[\pL,] (\p{Lu}\p{Ll}+)`)
	calling    = lazyPattern(`\b(columns?|head(ed|ers?|ings?)|titled?|sheet|tab)\b`) // the capitals may then be of new names
	anyOne     = lazyPattern(`[各每哪全个些的按]`)
)

// unusedLimit returns a word of the request that picks rows, and from which no condition came: a state, a
// proper name, or a word with the ending of a column's values, as 销售部 beside 研发部 and 市场部.
func (q *planner) unusedLimit() string {
	used := q.from.label + " " + strings.Join(q.from.names(), " ")
	for _, c := range q.conditions {
		used += " " + c.label
	}
	hasBound := slices.ContainsFunc(q.conditions, func(c condition) bool { return strings.ContainsAny(c.label, "<>≤≥") })
	isComparison := strings.HasPrefix(q.from.from, "(SELECT * ")
	words := formatName().ReplaceAllString(q.withoutColumns(), " ")
	var suspects []string
	if !hasBound && !isComparison && !slices.ContainsFunc(q.conditions, func(c condition) bool { return c.isSimilar }) {
		suspects = stateWord().FindAllString(words, -1)
	}
	for _, match := range properName().FindAllStringSubmatch(q.job.request.words(), -1) {
		if containsWord(words, strings.ToLower(match[1])) && !calling().MatchString(words) {
			suspects = append(suspects, match[1])
		}
	}
	for _, c := range q.from.columns {
		if len(c.samples) < 2 || !isChinese(c.samples[0]) {
			continue
		}
		letters := []rune(c.samples[0])
		ending := string(letters[len(letters)-1])
		if slices.ContainsFunc(c.samples, func(value string) bool { return !strings.HasSuffix(value, ending) }) {
			continue
		}
		alike := regexp.MustCompile(fmt.Sprintf(`\p{Han}{1,%d}%s`, max(1, len(letters)-1), regexp.QuoteMeta(ending)))
		suspects = append(suspects, filter(alike.FindAllString(words, -1), func(word string) bool {
			return !anyOne().MatchString(word) && !slices.Contains(termLabels(q.groups), c.name)
		})...)
	}
	suspects = filter(suspects, func(word string) bool { return overlap(word, used) == 0 })
	return strings.Join(first(suspects, 1), "")
}
