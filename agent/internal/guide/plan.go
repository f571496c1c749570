package guide

import (
	"fmt"
	"slices"
	"strings"
)

// A plan is a query in the terms that the model chooses in.
type plan struct {
	from       relation
	conditions []condition
	groups     []term
	measures   []term // none if rows are listed
	sortBy     term   // none if the order is the table's, or the groups'
	ascending  bool
	top        int // how many ranks are kept; zero for all

	unused []string // the request's phrases that the plan does not account for
}

// A term is an expression in SQL, with its name in words.
type term struct{ label, sql string }

func termLabels(terms []term) []string {
	var labels []string
	for _, t := range terms {
		labels = append(labels, t.label)
	}
	return labels
}

// labelled returns the terms that have the labels, in the labels' order.
func labelled(terms []term, labels ...string) []term {
	var found []term
	for _, label := range distinct(labels) {
		if i := slices.Index(termLabels(terms), label); i >= 0 {
			found = append(found, terms[i])
		}
	}
	return found
}

func (p plan) changesNothing() bool {
	return len(p.conditions)+len(p.measures) == 0 && p.sortBy == term{}
}

// clause joins the conditions on rows, or those on the figures of groups, after a keyword.
func (p plan) clause(keyword string, onGroups bool) string {
	var tests []string
	for _, c := range p.conditions {
		if c.onGroups == onGroups {
			tests = append(tests, "("+c.sql+")")
		}
	}
	if len(tests) == 0 {
		return ""
	}
	return keyword + strings.Join(tests, " AND ")
}

func (p plan) where() string { return p.clause(" WHERE ", false) }

// sql returns the plan as one statement. Rows that tie for the last place kept are all kept.
func (p plan) sql() string {
	var selected, names, groups []string
	for _, t := range slices.Concat(p.groups, p.measures) {
		selected = append(selected, t.sql+" AS "+quoteName(t.label))
		names = append(names, quoteName(t.label))
	}
	if len(selected) == 0 {
		for _, name := range p.from.names() {
			names = append(names, quoteName(name))
		}
		selected = names
	}
	for _, g := range p.groups {
		groups = append(groups, g.sql)
	}
	rest := " FROM " + p.from.from + p.where()
	if len(groups) > 0 {
		rest += " GROUP BY " + strings.Join(groups, ", ") + p.clause(" HAVING ", true)
	}
	order := strings.Join(groups, ", ")
	if p.sortBy.sql != "" {
		order = p.sortBy.sql + " DESC"
		if p.ascending {
			order = p.sortBy.sql + " NULLS LAST"
		}
	}
	if p.top > 0 {
		return fmt.Sprintf("SELECT %s FROM (SELECT %s, RANK() OVER (ORDER BY %s) AS _rank%s) "+
			"WHERE _rank <= %d ORDER BY _rank, 1",
			strings.Join(names, ", "), strings.Join(selected, ", "), order, rest, p.top)
	}
	if order != "" {
		rest += " ORDER BY " + order
	}
	return "SELECT " + strings.Join(selected, ", ") + rest
}

// describe says in the request's language what the plan computes, so that a misunderstanding shows.
func (p plan) describe(r *request, matched int) string {
	var clauses []string
	say := func(english, chinese string, args ...any) {
		clauses = append(clauses, fmt.Sprintf(r.localized(english, chinese), args...))
	}
	list := func(terms []term) string { return strings.Join(termLabels(terms), r.localized(" and ", "、")) }
	var onRows, onGroups []term
	for _, c := range p.conditions {
		if c.onGroups {
			onGroups = append(onGroups, c.term)
		} else {
			onRows = append(onRows, c.term)
		}
	}
	if len(onRows) == 0 {
		say("From %s: all %d rows", "%s：全部 %d 行", p.from.label, p.from.rows)
	} else {
		say("From %s: the %d of %d rows where %s", "%[1]s：%[3]d 行中满足 %[4]s 的 %[2]d 行",
			p.from.label, matched, p.from.rows, strings.Join(termLabels(onRows), r.localized(" and ", " 且 ")))
	}
	switch {
	case len(p.groups) > 0:
		say("%s for each %s", "按%[2]s分组求%[1]s", list(p.measures), list(p.groups))
	case len(p.measures) > 0:
		say("%s", "求%s", list(p.measures))
	}
	if len(onGroups) > 0 {
		say("only where %s", "只保留 %s 的", list(onGroups))
	}
	switch {
	case p.sortBy.sql == "":
	case p.ascending:
		say("sorted by %s, smallest first", "按%s从小到大排序", p.sortBy.label)
	default:
		say("sorted by %s, largest first", "按%s从大到小排序", p.sortBy.label)
	}
	if p.top > 0 {
		say("the first %d, with any ties", "取前 %d 名（含并列）", p.top)
	}
	return strings.Join(clauses, r.localized("; ", "，")) + r.localized(".", "。")
}
