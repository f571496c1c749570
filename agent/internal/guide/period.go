package guide

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

const monthNames = "january february march april may june july august september october november december"

var (
	// period matches a day, a month or a year. Its groups are named for what they hold.
	period = lazyPattern(`(?P<y>\d{4})[-/.](?P<m>\d\d?)(?:[-/.](?P<d>\d\d?))?\b|` +
		`(?:(?P<y>\d{4}) ?年 ?)?(?P<m>\d\d?) ?月份?(?: ?(?P<d>\d\d?) ?[日号])?|` +
		`\b(?:(?P<d>\d\d?)(?:st|nd|rd|th)? )?(?P<m>` + strings.ReplaceAll(monthNames, " ", "|") + `)\b` +
		`(?: (?P<d>\d\d?)(?:st|nd|rd|th)?\b)?(?:,? (?P<y>\d{4}))?|` +
		`(?P<y>(?:19|20)\d\d) ?年|\b(?P<y>(?:19|20)\d\d)\b`)
	// beforeYear tells a year that stands alone from an amount.
	beforeYear = lazyPattern(`\b(in|for|of|during|since|before|after|until) $`)
	rangeJoint = lazyPattern(`^ *(to|through|until|[-–~到至]) *$`)
	openEnded  = lazyPattern(`\b(before|after|since|until|till|up to|onwards?|from)\b|[以之][前后来]|[日号月年][前后起]|截[至止]`)
)

// partOfYear matches a quarter or a half, with the year before or after it.
var partOfYear = lazyPattern(`(?:(\d{4}) ?年? ?的?)?(?:\bq([1-4])\b|第?([一二三四1-4])季度|\b(first|second|third|fourth) quarter|` +
	`([上下])半年|\b(first|second) half(?: of the year)?)(?: (?:of )?(\d{4}))?`)

// withMonths spells each quarter or half of the calendar year as a range of months.
func withMonths(words string) string {
	return partOfYear().ReplaceAllStringFunc(words, func(said string) string {
		match := partOfYear().FindStringSubmatch(said)
		months := 3
		if match[5]+match[6] != "" {
			months = 6
		}
		ordinal := strings.NewReplacer("上", "1", "下", "2").Replace(strings.Join(match[2:7], ""))
		n, _ := strconv.Atoi(inDigits(ordinal))
		year := ""
		if match[1]+match[7] != "" {
			year = cmp.Or(match[1], match[7]) + "年"
		}
		return fmt.Sprintf(" %[1]s%[2]d月到%[1]s%[3]d月 ", year, (n-1)*months+1, n*months)
	})
}

// A span is a day, a month or a year, as the part of an ISO date that it fixes.
type span struct {
	text       string
	start, end int // its place in the request
}

// of returns the part of a date column that the span is compared with.
func (s span) of(c column) string {
	start := 1
	if len(s.text) == len("01") || len(s.text) == len("01-31") {
		start += len("2000-")
	}
	return fmt.Sprintf("substr(%s, %d, %d)", quoteName(c.name), start, len(s.text))
}

func spansIn(words string) []span {
	var spans []span
	for _, match := range period().FindAllStringSubmatchIndex(words, -1) {
		parts := map[string]int{}
		for i, name := range period().SubexpNames() {
			if name == "" || match[2*i] < 0 {
				continue
			}
			text := words[match[2*i]:match[2*i+1]]
			n, _ := strconv.Atoi(text)
			parts[name] = cmp.Or(n, 1+slices.Index(strings.Fields(monthNames), text))
		}
		var fields []string
		for _, name := range []string{"y", "m", "d"} {
			if parts[name] > 0 {
				fields = append(fields, fmt.Sprintf("%02d", parts[name]))
			}
		}
		said := words[match[0]:match[1]]
		isAmount := numeral().MatchString(said) && (len(fields) > 1 || !beforeYear().MatchString(words[:match[0]]))
		if parts["m"] <= 12 && len(fields) > 0 && !isAmount {
			spans = append(spans, span{strings.Join(fields, "-"), match[0], match[1]})
		}
	}
	return spans
}

// choosePeriods makes a condition of the dates that the request gives.
func (q *planner) choosePeriods(ctx context.Context) error {
	for _, name := range q.from.names() {
		if number().MatchString(name) { // as in "2025 budget"
			q.take(strings.ToLower(name))
		}
	}
	dated := filter(q.from.columns, func(c column) bool { return c.dated })
	if len(dated) > 0 {
		q.words = withMonths(q.words)
	}
	q.words = withDigits(q.words)
	spans := spansIn(q.words)
	if len(dated) == 0 || len(spans) == 0 {
		return nil
	}
	names := relation{columns: dated}.names()
	name, err := q.pick(ctx, "Which column of dates does the request go by?", "dates", names...)
	if err != nil {
		return err
	}
	c := dated[slices.Index(names, name)]
	test := func(s span, sign string) term {
		label := c.name
		if len(s.text) == len("01") {
			label = fmt.Sprintf(q.job.request.localized("month of %s", "月份（%s）"), c.name)
		}
		return term{label + " " + sign + " " + s.text, s.of(c) + " " + operator(sign) + " " + quoteText(s.text)}
	}
	var labels, tests []string
	for i, s := range spans {
		sign, err := q.periodSign(ctx, spans, i)
		if err != nil {
			return err
		}
		t := test(s, sign)
		if sign != "=" {
			q.conditions = append(q.conditions, condition{term: t})
			continue
		}
		labels = append(labels, t.label)
		tests = append(tests, t.sql)
	}
	if len(tests) > 0 {
		either := term{strings.Join(labels, " / "), strings.Join(tests, " OR ")}
		q.conditions = append(q.conditions, condition{term: either})
	}
	for _, s := range slices.Backward(spans) {
		q.words = q.words[:s.start] + " " + q.words[s.end:]
	}
	return nil
}

// periodSign says how dates are compared with one of the spans.
func (q *planner) periodSign(ctx context.Context, spans []span, i int) (string, error) {
	startsRange := func(i int) bool {
		between := q.words[spans[i].end:spans[i+1].start]
		return rangeJoint().MatchString(between) || strings.HasSuffix(q.words[:spans[i].start], "between ")
	}
	switch {
	case i+1 < len(spans) && startsRange(i):
		return "≥", nil
	case i > 0 && startsRange(i-1):
		return "≤", nil
	case !openEnded().MatchString(q.words) && !negation().MatchString(q.words):
		return "=", nil
	}
	options := []string{"in", "before", "after", "in or after", "in or before", "not in"}
	question := fmt.Sprintf("Which dates does the request want, compared with %q?", q.words[spans[i].start:spans[i].end])
	chosen, err := q.pick(ctx, question, "when", options...)
	if err != nil {
		return "", err
	}
	return []string{"=", "<", ">", "≥", "≤", "≠"}[slices.Index(options, chosen)], nil
}
