package guide

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// A small model that is asked for conditions leaves some out and makes others up. So each condition starts from
// something in the request: a value of the table, a date or a number. The model only says what that is for.

// A condition is a test that rows must pass, or the figures of groups.
type condition struct {
	term
	onGroups bool
}

// take blanks a text out of the request's words, so that it is not read again as something else.
func (q *planner) take(text string) {
	for _, at := range wordPositions(q.words, text) {
		q.words = q.words[:at] + strings.Repeat(" ", len(text)) + q.words[at+len(text):]
	}
}

// A mention is a value of a column that the request has.
type mention struct {
	column column
	value  string
}

// mentionedValues returns the table's texts that stand in the request, the longest first.
func (q *planner) mentionedValues(ctx context.Context) ([]mention, error) {
	var found []mention
	for _, c := range q.from.columns {
		if c.numeric || c.dated {
			continue
		}
		values, err := q.job.lookUp(ctx, fmt.Sprintf(
			"SELECT DISTINCT %[1]s FROM %[2]s WHERE typeof(%[1]s) = 'text' AND instr(%[3]s, lower(%[1]s)) "+
				"ORDER BY length(%[1]s) DESC", quoteName(c.name), q.from.from, quoteText(q.words+"\n"+q.job.Request)))
		if err != nil {
			return nil, err
		}
		for _, value := range values {
			// A grade "A" or a state "IN" is also a word of any sentence, so its case has to match.
			isShort := len(value) < 3 && !containsWord(q.job.Request, value)
			if !isShort {
				found = append(found, mention{c, value})
			}
		}
	}
	slices.SortStableFunc(found, func(a, b mention) int { return len(b.value) - len(a.value) })
	return found, nil
}

var negation = lazyPattern(`\b(not|no|non|except|exclud\w+|without|other than|but|outside|apart|ignor\w+)\b|n't|` +
	`[不非除没未]|以外|之外|去掉`)

// chooseValues makes a condition of each column whose values the request names.
func (q *planner) chooseValues(ctx context.Context) error {
	mentions, err := q.mentionedValues(ctx)
	if err != nil {
		return err
	}
	// A value that lies inside a column's name, as "paid" in "amount paid", is no condition.
	hidden := &planner{words: q.words}
	named := map[string][]string{}
	for _, m := range mentions {
		word := strings.ToLower(m.value)
		for _, name := range q.from.names() {
			if len(name) > len(word) {
				hidden.take(strings.ToLower(name))
			}
		}
		if !containsWord(hidden.words, word) {
			continue
		}
		alike := filter(mentions, func(other mention) bool { return strings.EqualFold(other.value, m.value) })
		var owners []string
		for _, other := range alike {
			owners = append(owners, other.column.name)
		}
		owner, err := q.pick(ctx, fmt.Sprintf("In which column does the request look for %q?", m.value), "in", owners...)
		if err != nil {
			return err
		}
		for _, other := range filter(alike, func(other mention) bool { return other.column.name == owner }) {
			named[owner] = append(named[owner], other.value)
		}
		hidden.take(word)
		q.take(word)
	}
	for _, c := range q.from.columns {
		if len(named[c.name]) > 0 {
			err = q.addValues(ctx, c, named[c.name])
		} else {
			err = q.chooseSimilarValue(ctx, c)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

var (
	yesOrNo  = lazyPattern(`(?i)^(yes|no|y|n|true|false|是|否)$`)
	yes      = lazyPattern(`(?i)^(yes|y|true|是)$`)
	unPrefix = lazyPattern(`\bun(\w{3,})`)
)

// chooseSimilarValue serves a request that words a category its own way, as "laptops" for Laptop or "还没付款" for 未付款.
// The model chooses among the values that share a word with the request, or for a column of yes and no, whose name does.
func (q *planner) chooseSimilarValue(ctx context.Context, c column) error {
	const mostValues = 40
	if c.numeric || c.dated || c.distinct > mostValues || q.from.isKey(c) || slices.Contains(termLabels(q.groups), c.name) {
		return nil
	}
	values, err := q.job.lookUp(ctx, fmt.Sprintf("SELECT DISTINCT %[1]s FROM %[2]s WHERE typeof(%[1]s) = 'text' ORDER BY 1",
		quoteName(c.name), q.from.from))
	if err != nil {
		return err
	}
	isSaid := func(text, words string) bool {
		plain := func(text string) []string { return terms(unPrefix().ReplaceAllString(strings.ToLower(text), "$1")) }
		return len(common(plain(text), plain(words))) > 0
	}
	words := q.withoutColumns()
	values = filter(values, func(value string) bool {
		return isSaid(value, words) || (yesOrNo().MatchString(value) && isSaid(strings.TrimPrefix(c.name, "是否"), q.words))
	})
	if len(values) == 0 {
		return nil
	}
	// A plural, or a Chinese name without its last character, leaves no doubt.
	certain := filter(values, func(value string) bool {
		letters := []rune(value)
		if isChinese(value) {
			return len(letters) > 2 && strings.Contains(words, string(letters[:len(letters)-1]))
		}
		singular := strings.TrimSuffix(strings.ToLower(value), "s")
		return containsWord(words, singular) || containsWord(words, singular+"s")
	})
	if len(certain) > 0 && len(certain) < c.distinct {
		return q.addValues(ctx, c, certain)
	}
	if c.isFlag() && len(values) == 2 && !negation().MatchString(q.words) && !unPrefix().MatchString(q.words) {
		return q.addValues(ctx, c, filter(values, yes().MatchString))
	}
	const all = "any"
	chosen, err := q.pick(ctx, fmt.Sprintf("Which %s do the rows have that the request asks about? If it does not say, say %q.",
		c.name, all), "value", append(values, all)...)
	if err != nil || chosen == all {
		return err
	}
	test := term{c.name + " = " + chosen, quoteName(c.name) + " = " + quoteText(chosen)}
	q.conditions = append(q.conditions, condition{term: test})
	return nil
}

// beforeExcluded and afterExcluded match the words that leave a value out. A small model overlooks them.
var (
	beforeExcluded = lazyPattern(`(\b(not|non|except|exclud\w+|without|other than|apart from|ignor\w+|leav\w+ out)|n't)` +
		`( (yet|for|the|any|in|from|counting|including|been))*[ "-]$|(不算|不含|不包[括含]|不是|[排剔扣]除|除[了去]|去掉|非)[ “]*$`)
	afterExcluded = lazyPattern(`^[ ”]*的?([以之除]外|不算|不计|不要)`)
)

// addValues keeps the rows that have one of the values, or none of them.
func (q *planner) addValues(ctx context.Context, c column, values []string) error {
	listed := strings.Join(values, " / ")
	options := []string{"only " + listed}
	if negation().MatchString(q.words) {
		options = append(options, "all except "+listed)
	}
	offered := options
	before, after, found := strings.Cut(strings.ToLower(q.job.Request), strings.ToLower(values[0]))
	if found && (beforeExcluded().MatchString(before) || afterExcluded().MatchString(after)) {
		offered = []string{"all except " + listed}
	}
	chosen, err := q.pick(ctx, fmt.Sprintf("Which rows does the request want, by %s?", c.name), "keep", offered...)
	if err != nil {
		return err
	}
	var quoted []string
	for _, value := range values {
		quoted = append(quoted, quoteText(value))
	}
	test := term{c.name + " = " + listed, quoteName(c.name) + " IN (" + strings.Join(quoted, ", ") + ")"}
	if chosen != options[0] {
		test = term{c.name + " ≠ " + listed, "(" + test.sql + ") IS NOT TRUE"}
	}
	q.conditions = append(q.conditions, condition{term: test})
	return nil
}
