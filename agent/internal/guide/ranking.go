package guide

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"
)

var (
	// beforeRanked matches what stands before the things that are ranked, as in "top 3" or "哪个".
	beforeRanked = lazyPattern(`\b(which|top|bottom|\d+|best|worst|\w+est|selling)( of (the|our))? |` +
		`(\d ?|哪|前)` + counters + `|哪|最\p{Han}的`)
	who       = lazyPattern(`\bwho\b|谁`)
	singleRow = lazyPattern(`\b(single|individual|one-off)\b|单[笔次条日]|一[笔次]|\d ?[笔次条]`)
)

// rankedThings returns the columns whose values the request ranks, if each value has many rows. To list
// the top rows would then answer another question.
func (q *planner) rankedThings() []column {
	words := boundWords().ReplaceAllString(withDigits(q.words), " ")
	if singleRow().MatchString(words) || (!direction().MatchString(words) && !strings.Contains(words, "top ")) {
		return nil
	}
	for _, at := range beforeRanked().FindAllStringIndex(words, -1) {
		things := filter(q.columnsAt(words[at[1]:]), func(c column) bool { return !c.isAmount() && !c.dated })
		if len(things) > 0 && !slices.ContainsFunc(things, q.from.isKey) {
			return things
		}
	}
	return nil
}

// ranksRows reports whether the request ranks things that have one row each.
func (q *planner) ranksRows() bool {
	words := boundWords().ReplaceAllString(withDigits(q.words), " ")
	if !direction().MatchString(words) && !strings.Contains(words, "top ") {
		return false
	}
	namesKey := slices.ContainsFunc(beforeRanked().FindAllStringIndex(words, -1), func(at []int) bool {
		return slices.ContainsFunc(q.columnsAt(words[at[1]:]), func(c column) bool { return !c.isAmount() && q.from.isKey(c) })
	})
	// The rows of shipments.csv are shipments.
	file, _, _ := strings.Cut(path.Base(q.from.label), ".")
	rows := regexp.MustCompile(`\d+ (\w+ ){0,2}` + regexp.QuoteMeta(strings.ToLower(file)) + `\b`)
	namesKey = namesKey || rows.MatchString(words)
	isByGroup := len(q.groupedThings()) > 0 && !namesKey
	return !isByGroup && (namesKey || singleRow().MatchString(words) || who().MatchString(words))
}

// ranksPeople reports whether the request asks who is first, of a table that has many rows for each person.
func (q *planner) ranksPeople() bool {
	hasOwnRow := slices.ContainsFunc(q.from.columns, func(c column) bool {
		return q.from.isKey(c) && len(c.samples) > 0 && !number().MatchString(c.samples[0])
	})
	return who().MatchString(q.words) && direction().MatchString(boundWords().ReplaceAllString(q.words, " ")) &&
		!singleRow().MatchString(q.words) && !hasOwnRow
}

var (
	// direction matches a word for an end of a ranking. Its first group is the small end.
	direction = lazyPattern(`(\b(?:bottom|least|fewest|lowest|smallest|cheapest|lightest|shortest|worst|earliest|ascending)\b|` +
		`最[低少小短差早]|最便宜|[从由][低少小早]到|升序|倒数)|` +
		`\b(?:most|highest|largest|biggest|heaviest|longest|best|latest|descending)\b|最[高多大长好贵晚]|[从由][高多大晚]到|降序`)
	ranking  = lazyPattern(`\b(top|rank\w*|sort\w*|order(ed)? by|\w{3,}est)\b|排[序名行列]|最`)
	sorting  = lazyPattern(`\b(rank\w*|sort\w*|(est|most) first|scending)\b|排[序名行列]|[升降]序|[从由]\p{Han}到`)
	whichOne = lazyPattern(`\b(who (is|has|had|was|\w+ed|sold|spent|made|took)|which \w*[^s\W] (is|has|had|was|` +
		`\w+ed|sold|spent|made|took))\b|` +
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
	case end != nil && (whichOne().MatchString(words) || q.namesOneGroup(words)):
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
		sortable = filter(sortable, func(c column) bool { return !c.isAmount() })
		candidates = slices.Concat(q.likelyAmounts("list"), termsOf(sortable))
	}
	// "By amount" means the figure that was worked out from that column.
	named := filter(q.measures, func(m term) bool {
		return slices.ContainsFunc(q.from.numbers(), func(c column) bool {
			return strings.Contains(m.sql, quoteName(c.name)) && (strings.Contains(q.words, "by "+strings.ToLower(c.name)) ||
				strings.Contains(q.words, "按"+strings.ToLower(c.name)))
		})
	})
	if len(named) > 0 {
		candidates = named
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

// namesOneGroup is true of words such as "the best-selling product", where the noun is not a plural.
func (q *planner) namesOneGroup(words string) bool {
	return slices.ContainsFunc(q.groups, func(g term) bool {
		noun := regexp.QuoteMeta(strings.ToLower(g.label))
		return regexp.MustCompile(`\bthe (best|worst|most|least|\w{3,}est)([- ]\w+)? ` + noun + `\b`).MatchString(words)
	})
}
