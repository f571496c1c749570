package guide

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// A result that ignores a part of the request would pass for right. So each word that the plan does not
// account for (vocabulary.go) either ends the job, or is named in the answer.

const (
	picksRows     = "condition"
	changesFigure = "calculation"
	namesData     = "synonym"
	isRemark      = "remark"
)

// unusedExamples stand before the table in the prompt, so that a server can keep them in its cache.
const unusedExamples = `Each phrase of a request about a table is one of these:
- synonym: another word for the table's rows or for a column, or a verb for what every row records
- remark: politeness, or why, for whom or in what form the result is wanted
- condition: only some of the rows are meant
- calculation: the figure must be converted, or worked out in a special way
Examples:
How many damaged parcels did DHL deliver? {"damaged parcels":"condition","deliver":"synonym"}
The auditor comes on Friday, so total the outlay by shop {"auditor comes on friday":"remark","outlay":"synonym"}
Total the sales by shop, net of discounts {"net of discounts":"calculation"}
Count the customer calls by agent, I am writing a memo {"customer calls":"synonym","writing a memo":"remark"}
How many loans were extended? {"were extended":"condition"}
How much labour did each site put in? {"labour":"synonym"}
What is the range of prices in each shop? {"range of prices":"calculation"}
Count the returned orders of each shop {"returned orders":"condition"}
各车间夜班的产量合计 {"夜班":"condition"}
老板急着要，各门店的营收合计，不用带序号 {"老板急着要":"remark","营收":"synonym","不用带序号":"remark"}
张伟一共签了几份合同 {"签":"synonym","合同":"synonym"}
各车间的产量合计，折合成吨 {"折合成吨":"calculation"}
新会员的消费总额 {"新会员":"condition","消费":"synonym"}

`

var relativePeriod = lazyPattern(`\b(this|last|next|past|previous|current) (\d+ )?(day|week|month|quarter|year)|` +
	`\b(today|yesterday|quarter)|[本上下这]个?(周|星期|月)|[今去昨][年天]|季度|半年|最近`)

// checkPeriods ends a job that gives dates only in relation to today.
func (q *planner) checkPeriods(context.Context) error {
	if said := relativePeriod().FindString(q.words); said != "" {
		return notDone("the guided loop cannot tell which dates %q means; give them, as in 2026-01 to 2026-03", said)
	}
	return nil
}

var (
	onlyOr    = lazyPattern(`^(or|或者?)$`)
	leavesOut = lazyPattern(`^(except|exclud|ignor|去掉|[排剔扣]除|除[了去]|不算)`)
	forEach   = lazyPattern(`^((per|each) |[各每])`)
)

// checkUnused has the model say what the words are for that the finished plan does not account for.
func (q *planner) checkUnused(ctx context.Context) error {
	q.unused = q.leftOver()
	if len(q.unused) == 0 {
		return nil
	}
	if slices.ContainsFunc(q.unused, onlyOr().MatchString) {
		return notDone(`the guided loop can join only the values of one column by "or"; ask for each case by itself`)
	}
	if groups := filter(q.unused, forEach().MatchString); len(groups) > 0 && len(q.measures) > 0 && len(q.groups) == 0 {
		return notDone("%s has no column for %q; name the column in the request", q.from.label, groups[0])
	}
	var fields []property
	for _, phrase := range q.unused {
		fields = append(fields, property{phrase, oneOf(namesData, isRemark, picksRows, changesFigure)})
	}
	var kinds map[string]string
	prompt := q.job.prompt(unusedExamples+q.material, q.focus+"What is each of these phrases? "+toJSON(q.unused))
	if err := q.job.ask(ctx, prompt, object(fields...), choiceTokens, &kinds); err != nil {
		return err
	}
	for _, phrase := range q.unused {
		switch {
		case kinds[phrase] == picksRows || leavesOut().MatchString(phrase) || q.looksLikeValue(phrase):
			return notDone("the request has %q, which is no value of %s; write the value as the table has it, "+
				"give a column and a number, or leave the words out", phrase, q.from.label)
		case kinds[phrase] == changesFigure:
			return notDone("the guided loop cannot work %q into a calculation; ask for a total, a count, an average "+
				"or a ranking of a column of %s, or leave the words out", phrase, q.from.label)
		}
	}
	return nil
}

var (
	properName = lazyPattern(`[\pL,] (\p{Lu}\p{Ll}+)`)
	calling    = lazyPattern(`\b(columns?|head(ed|ers?|ings?)|titled?|sheet|tab)\b`) // the capitals may then be of new names
)

// looksLikeValue reports whether a phrase starts with a proper name, or ends as all the values of a column do,
// as 销售部 beside 研发部 and 市场部. The model takes those for synonyms.
func (q *planner) looksLikeValue(phrase string) bool {
	for _, match := range properName().FindAllStringSubmatch(q.job.request.words(), -1) {
		if slices.Contains(wordPositions(phrase, strings.ToLower(match[1])), 0) && !calling().MatchString(q.words) {
			return true
		}
	}
	letters := []rune(phrase)
	ending := string(letters[len(letters)-1])
	differs := func(value string) bool { return !strings.HasSuffix(value, ending) }
	return isChinese(phrase) && len(letters) > 1 && slices.ContainsFunc(q.from.columns, func(c column) bool {
		return len(c.samples) > 1 && !slices.ContainsFunc(c.samples, differs)
	})
}

// describeUnused names the words that had no effect on the result, if there are any.
func (p plan) describeUnused(r *request) string {
	if len(p.unused) == 0 {
		return ""
	}
	return fmt.Sprintf(r.localized(` These words were not used: "%s".`, "这些词没有用到：“%s”。"),
		strings.Join(p.unused, r.localized(`", "`, "”、“")))
}
