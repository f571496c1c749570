package guide

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

const comparisonQuestion = `What does the request do with the two tables?
- missing: finds the rows of one table that the other lacks
- shared: finds the rows that are in both tables
- differences: reconciles them, to find where their amounts do not agree
- lookup: computes from one table, with names, prices or groups that the other has for its rows
- together: takes the rows of both as one table
- other: something else`

// combine makes one relation of several tables. Their differences are a result, with no figures left to work out.
func (j *job) combine(ctx context.Context, tables []relation) (r relation, isResult bool, err error) {
	if len(tables) == 1 {
		return tables[0], false, nil
	}
	a, b := tables[0], tables[1]
	alike := !slices.ContainsFunc(tables, func(t relation) bool {
		return len(t.columns) != len(a.columns) || len(without(t.names(), a.names())) > 0
	})
	var options []string
	if len(tables) == 2 {
		options = filter([]string{"missing", "shared", "differences"}, j.request.mentionsComparison)
	}
	switch {
	case alike:
		options = append(options, "together")
	case len(tables) == 2 && (len(options) == 0 || asksCalculation(j.request.words())):
		options = append(options, "lookup")
	case len(options) == 0:
		options = []string{"other"}
	}
	material := a.String() + b.String()
	comparison, err := j.choose(ctx, j.prompt(material, comparisonQuestion), "comparison", options...)
	if err != nil {
		return r, false, err
	}
	switch comparison {
	case "other":
		return r, false, unfitf("the guided loop can compare two tables, or take tables with the same columns " +
			"together, and the request asks for something else")
	case "together":
		r, err = j.together(ctx, tables)
	case "lookup":
		r, err = j.joined(ctx, material, a, b)
	case "differences":
		r, err = j.differences(ctx, material, a, b)
	default:
		r, err = j.matching(ctx, material, a, b, comparison == "missing")
	}
	r.isComparison = comparison != "together" && comparison != "lookup"
	return r, comparison == "differences", err
}

// comparisonWords are those by which a request asks for each comparison.
func comparisonWords() map[string]string {
	return map[string]string{
		"missing": `\b(not|no|never|missing|without|lack\w*|absent|yet|un\w+ed|unpaid|only in|new|gone|dropped)\b|n't|` +
			`[没未缺漏]|不在|新增|少了|多了`,
		"shared":      `\b(both|also|common|appears?|overlap\w*|as well|too)\b|[都也][有在出]|同时|共同|重合|交集|既`,
		"differences": `reconcil|differ|match|agree|compar|discrepan|against|changed|核对|对[账一不比]|差[异额别]|不一[致样]|不符|比[对较]|变化`,
	}
}

// mentionsComparison reports whether the request has a word for a comparison. Without one the model is not offered it.
func (r *request) mentionsComparison(comparison string) bool {
	return regexp.MustCompile(`(?i)` + comparisonWords()[comparison]).MatchString(r.words())
}

var (
	beforeLacking = lazyPattern(`(?i)(\b(not|n't|never)( \w+){0,2} (in|on)|n't( \w+){0,2} (in|on)|\b(missing|absent) (from|in)|` +
		`\bno( \w+){1,3} in|不在|[没未]有?(出现)?在)( the)? *$`)
	afterLacking = lazyPattern(`^ *[里中]?面?[却还]?(没|缺|找不到|查不到)`)
)

// lacks reports whether the request says that a table is the one without the rows.
func (r *request) lacks(table relation) bool {
	return slices.ContainsFunc(r.existing(), func(n name) bool {
		file, _, _ := strings.Cut(table.label, "!")
		return n.path == file && (beforeLacking().MatchString(r.text[:n.start]) || afterLacking().MatchString(r.text[n.end:]))
	})
}

// together stacks tables that have the same columns, in whatever order.
func (j *job) together(ctx context.Context, tables []relation) (relation, error) {
	var columns, selects, labels []string
	for _, name := range tables[0].names() {
		columns = append(columns, quoteName(name))
	}
	for _, t := range tables {
		selects = append(selects, "SELECT "+strings.Join(columns, ", ")+" FROM "+t.from)
		labels = append(labels, t.label)
	}
	return j.profile(ctx, strings.Join(labels, " + "), "("+strings.Join(selects, " UNION ALL ")+")")
}

// A pair is a column of each of two tables.
type pair struct {
	a, b  column
	share float64 // how much of the column with fewer values the other has too
}

func (p pair) String() string {
	if p.a.name == p.b.name {
		return p.a.name
	}
	return p.a.name + " / " + p.b.name
}

func (j *job) choosePair(ctx context.Context, prompt, field string, pairs []pair) (pair, error) {
	var options []string
	for _, p := range pairs {
		options = append(options, p.String())
	}
	chosen, err := j.choose(ctx, prompt, field, options...)
	if err != nil {
		return pair{}, err
	}
	return pairs[slices.Index(options, chosen)], nil
}

// chooseKey returns the columns by which rows of two tables are matched. They must have values in common.
func (j *job) chooseKey(ctx context.Context, material string, a, b relation) (pair, error) {
	pairs, err := j.matchingPairs(ctx, a, b)
	if err != nil {
		return pair{}, err
	}
	return j.choosePair(ctx, j.prompt(material, keyQuestion), "key", pairs)
}

const keyQuestion = "Which column identifies a row, so that the rows of the two tables can be matched?"

// matchingPairs returns one or more pairs of columns that have values in common.
func (j *job) matchingPairs(ctx context.Context, a, b relation) ([]pair, error) {
	var pairs []pair
	for _, ours := range a.columns {
		for _, theirs := range b.columns {
			// Amounts and dates are often equal by chance, so columns of those need the same name or to be unique.
			byChance := (ours.numeric || ours.dated) && ours.distinct < a.rows && theirs.distinct < b.rows
			if ours.name != theirs.name && (byChance || ours.numeric != theirs.numeric) {
				continue
			}
			shared, err := j.count(ctx, fmt.Sprintf("(SELECT %s AS k FROM %s INTERSECT SELECT %s FROM %s)",
				ours.asText(), a.from, theirs.asText(), b.from), "COUNT(k)")
			if err != nil {
				return nil, err
			}
			if shared[0] > 0 {
				pairs = append(pairs, pair{ours, theirs, float64(shared[0]) / float64(min(ours.distinct, theirs.distinct))})
			}
		}
	}
	if len(pairs) == 0 {
		return nil, notDone("%s and %s have no column with values in common, so their rows cannot be matched",
			a.label, b.label)
	}
	// Numbers under different names have a few values in common by chance.
	most := slices.MaxFunc(pairs, func(p, q pair) int { return cmp.Compare(p.share, q.share) }).share
	pairs = filter(pairs, func(p pair) bool { return !p.a.numeric || p.a.name == p.b.name || p.share == most })
	slices.SortStableFunc(pairs, func(p, q pair) int { return cmp.Compare(q.a.distinct, p.a.distinct) })
	return pairs, nil
}

// matching returns the rows of one table whose key the other table has, or lacks.
func (j *job) matching(ctx context.Context, material string, a, b relation, missing bool) (relation, error) {
	test := "%s IN (SELECT %s FROM %s)"
	label := j.request.localized("%s (rows whose %s is in %s)", "%s（%s 在 %s 中也有的行）")
	if missing {
		options := []string{
			fmt.Sprintf("in %s but not in %s", a.label, b.label),
			fmt.Sprintf("in %s but not in %s", b.label, a.label),
		}
		offered := options
		switch aLacks, bLacks := j.request.lacks(a), j.request.lacks(b); {
		case bLacks && !aLacks:
			offered = options[:1]
		case aLacks && !bLacks:
			offered = options[1:]
		}
		side, err := j.choose(ctx, j.prompt(material, "Which rows does the request ask for?"), "side", offered...)
		if err != nil {
			return relation{}, err
		}
		if side != options[0] {
			a, b = b, a
		}
		test = "(" + test + ") IS NOT TRUE" // NOT IN would find nothing if one key is blank
		label = j.request.localized("%s (rows whose %s is not in %s)", "%s（%s 在 %s 中没有的行）")
	}
	key, err := j.chooseKey(ctx, material, a, b)
	if err != nil {
		return relation{}, err
	}
	where := fmt.Sprintf(test, key.a.asText(), key.b.asText(), b.from)
	return j.profile(ctx, fmt.Sprintf(label, a.label, key, b.label), "(SELECT * FROM "+a.from+" WHERE "+where+")")
}

// differences returns each key that only one table has, or whose amounts differ. It totals a key's rows
// first, since an invoice may be paid in parts.
func (j *job) differences(ctx context.Context, material string, a, b relation) (relation, error) {
	key, err := j.chooseKey(ctx, material, a, b)
	if err != nil {
		return relation{}, err
	}
	var pairs []pair
	for _, ours := range a.numbers() {
		for _, theirs := range b.numbers() {
			if ours.name != key.a.name && theirs.name != key.b.name {
				pairs = append(pairs, pair{a: ours, b: theirs})
			}
		}
	}
	if len(pairs) == 0 {
		return relation{}, notDone("%s and %s have no amounts to compare; ask which rows of one the other lacks",
			a.label, b.label)
	}
	amount, err := j.choosePair(ctx, j.prompt(material, "Which amounts should agree?"), "amounts", pairs)
	if err != nil {
		return relation{}, err
	}
	sides := fmt.Sprintf("SELECT %s AS k, %s AS a, NULL AS b, 1 AS side FROM %s UNION ALL SELECT %s, NULL, %s, 2 FROM %s",
		key.a.asText(), amount.a.value(), a.from, key.b.asText(), amount.b.value(), b.from)
	const difference = "ROUND(TOTAL(a) - TOTAL(b), 6)"
	from := fmt.Sprintf("(SELECT k AS %s, SUM(a) AS %s, SUM(b) AS %s, %s AS %s FROM (%s) "+
		"GROUP BY k HAVING %[4]s <> 0 OR MIN(side) = MAX(side) ORDER BY k)",
		quoteName(key.a.name), quoteName(a.label+" "+amount.a.name), quoteName(b.label+" "+amount.b.name),
		difference, quoteName(j.request.localized("Difference", "差额")), sides)
	label := j.request.localized("%s and %s (each %s that one lacks, or whose total of %s differs)",
		"%s 与 %s（按 %s 核对，只在一边出现或 %s 合计不一致的）")
	return j.profile(ctx, fmt.Sprintf(label, a.label, b.label, key, amount), from)
}
