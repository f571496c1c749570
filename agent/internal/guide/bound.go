package guide

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Each number in a request for a query is a bound on a column or a figure, or the length of a ranking.

func operator(sign string) string {
	return strings.NewReplacer("≥", ">=", "≤", "<=", "≠", "<>").Replace(sign)
}

var (
	// chineseNumeral matches a number in characters. A lone 一 is more often part of a word, as in 一共.
	chineseNumeral = lazyPattern(`[一二两三四五六七八九十][一二两三四五六七八九十百千万零]+|[二两三四五六七八九十]|一月`)
	englishNumber  = lazyPattern(`\b(two|three|four|five|six|seven|eight|nine|ten|eleven|twelve)\b`)
	// tableCount matches a number that counts the job's files, and so is no condition.
	tableCount = lazyPattern(`\d+ ?(份|[个张]?([月周天]的)?(表|文件|工作表)|(tables|files|sheets|lists|workbooks)\b)`)
	bound      = lazyPattern(`(\B-)?(\d{1,3}(?:,\d{3})+|\d+)(\.\d+)? ?(%|[千万亿]|k\b|thousand\b|million\b)?`)
)

// withDigits turns the numbers that a text spells out into digits.
func withDigits(text string) string {
	text = englishNumber().ReplaceAllStringFunc(text, func(word string) string {
		isWord := func(spellings string) bool { return strings.HasPrefix(spellings, word+" ") }
		return strconv.Itoa(1 + slices.IndexFunc(spelledNumbers[:], isWord))
	})
	return chineseNumeral().ReplaceAllStringFunc(text, func(word string) string {
		if word == "一月" {
			return "1月"
		}
		total, digit, scale := 0, 0, 1 // a last digit counts in tenths of the unit before it, as in 一万五
		for _, r := range strings.ReplaceAll(word, "两", "二") {
			switch unit := map[rune]int{'十': 10, '百': 100, '千': 1000, '万': 10000}[r]; {
			case r == '万':
				total, digit, scale = (total+digit)*unit, 0, unit/10
			case unit > 0:
				total, digit, scale = total+max(digit, 1)*unit, 0, unit/10
			case r == '零':
				scale = 1
			default:
				digit = slices.Index([]rune("零一二三四五六七八九"), r)
			}
		}
		return strconv.Itoa(total + digit*scale)
	})
}

// A comparison is a sign, with the words before or after a number that stand for it.
type comparison struct{ sign, before, after string }

// comparisons are tried in order, since "not more than" ends in "more than". A small model confuses > with ≥.
func comparisons() []comparison {
	return []comparison{
		{
			"≥", `at least|at or (above|over)|minimum of|not? (less|fewer) than|not (below|under)|between|>=|≥|不[低少小]于|` +
				`至少|大于等于|达到|满`,
			`\+|or (more|above|over|higher|longer|older)|and (above|over|up)|及?以上|[到至~] ?\d`,
		},
		{"≤", `at most|at or (below|under)|within|not? (more|greater) than|not (above|over|exceeding)|up to|` +
			`between \S+ and|<=|≤|` +
			`[不未没]有?(超过|[高多大]于)|至多|小于等于|\d\pL{0,2} ?[到至~]`, `or (less|fewer|below|under|lower)|及?以[下内]`},
		{">", `(more|greater|higher|larger|bigger|longer|heavier|older|dearer|expensive) than|over|above|beyond|` +
			`in excess of|exceed\w*|>|超[过出]?了?|[大高多][于过]`, ""},
		{"<", `(less|fewer|lower|smaller|shorter|lighter|younger|cheaper) than|under|below|<|[小低少]于|不[足到满]`, ""},
		{"≠", `not|!=|≠|不等于|不[是为]`, ""},
	}
}

// signOf returns the sign that the words around a number give, if they give one. The longest wording wins.
func signOf(before, after string) string {
	sign, longest := "", 0
	for _, c := range comparisons() {
		wording := lazyPattern(`(` + c.before + `)[ $€£¥￥]*$`)().FindString(before)
		if len(wording) > longest {
			sign, longest = c.sign, len(wording)
		}
		if sign == "" && c.after != "" && lazyPattern(`^ ?(\p{Han}{0,2}|[a-z]+) ?(`+c.after+`)`)().MatchString(after) {
			sign = c.sign
		}
	}
	return sign
}

var (
	beforeRank        = lazyPattern(`(\b(top|bottom|first|last|which)|[前后哪]|最\p{Han}的那?) ?$`)
	unknownComparison = lazyPattern(`(\bthan|[^等]于)[ $€£¥￥]*$`)
	afterRank         = lazyPattern(`^ ?(best|worst|most|least|top|\w{3,}est)\b`)
)

// chooseBounds accounts for each number that is left in the request, as a bound or as the length of a ranking.
// If one is neither, the job ends, since a result that ignores it would pass for right.
func (q *planner) chooseBounds(ctx context.Context) error {
	const length, neither = "how many of the top or bottom ones to show", "something else"
	words := tableCount().ReplaceAllString(q.words, " ")
	for _, at := range bound().FindAllStringIndex(words, -1) {
		said := strings.TrimSpace(words[at[0]:at[1]])
		value := boundValue(said)
		sign := signOf(words[:at[0]], words[at[1]:])
		candidates := append(q.amounts(), termsOf(filter(q.from.numbers(), func(c column) bool { return !c.isAmount() }))...)
		named, err := q.boundedColumns(words[:at[0]], words[at[1]:])
		if err != nil {
			return err
		}
		if sign == "" && unknownComparison().MatchString(words[:at[0]]) {
			return notDone(`the guided loop cannot tell how %s is compared; write "over" or "under" before it`, said)
		}
		if sign != "" && len(named) > 0 && (len(named) > 1 || len(q.groups) == 0) {
			for _, of := range valuesOf(named) {
				test := term{of.label + " " + sign + " " + value, of.sql + " " + operator(sign) + " " + value}
				q.conditions = append(q.conditions, condition{term: test})
			}
			continue
		}
		if len(q.groups) > 0 && sign != "" {
			candidates = append(candidates, q.measures...)
		}
		if sign == "" { // a bare number is a column's value only if that column's name comes just before it
			candidates = filter(candidates, func(c term) bool {
				name := regexp.QuoteMeta(strings.ToLower(c.label))
				return regexp.MustCompile(name + `( (is|of|equals?|exactly))*[ =:#为是等于正好]*$`).MatchString(words[:at[0]])
			})
		}
		var options []string
		for _, c := range candidates {
			options = append(options, c.label+" "+cmp.Or(sign, "=")+" "+value)
		}
		top, err := strconv.Atoi(value)
		mayRank := err == nil && top > 0 && sign == ""
		switch {
		case mayRank && (beforeRank().MatchString(words[:at[0]]) || afterRank().MatchString(words[at[1]:])):
			options = []string{length}
		case mayRank:
			options = append(options, length, neither)
		case sign == "" || len(options) == 0:
			options = append(options, neither)
		}
		chosen, err := q.pick(ctx, fmt.Sprintf("What does %s stand for in the request?", said), "number", options...)
		switch {
		case err != nil:
			return err
		case chosen == neither:
			return notDone("the request has %s, which fits no column of %s; name the column and the condition",
				said, q.from.label)
		case chosen == length:
			q.top = top
			continue
		}
		of := candidates[slices.Index(options, chosen)]
		test := term{chosen, of.sql + " " + operator(cmp.Or(sign, "=")) + " " + value}
		q.conditions = append(q.conditions, condition{term: test, onGroups: slices.Contains(q.measures, of)})
	}
	return nil
}

// boundValue returns a number that bound matched, such as "1.5万", in plain digits.
func boundValue(said string) string {
	match := bound().FindStringSubmatch(said)
	exponent := map[string]int{"%": -2, "千": 3, "k": 3, "thousand": 3, "万": 4, "million": 6, "亿": 8}[match[4]]
	digits := match[1] + strings.ReplaceAll(match[2], ",", "") + match[3]
	value, _ := strconv.ParseFloat(fmt.Sprintf("%se%d", digits, exponent), 64)
	return strconv.FormatFloat(value, 'f', -1, 64)
}
