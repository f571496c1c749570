package guide

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
)

// joined gives each row of one table the columns of its row in the other, as an order gets its customer's name.
// The other table must have each key only once, or rows would be counted twice.
func (j *job) joined(ctx context.Context, material string, a, b relation) (relation, error) {
	pairs, err := j.matchingPairs(ctx, a, b)
	if err != nil {
		return relation{}, err
	}
	pairs = filter(pairs, func(p pair) bool { return a.isKey(p.a) || b.isKey(p.b) })
	if len(pairs) == 0 {
		return relation{}, notDone("neither %s nor %s has just one row for each value that they share, "+
			"so one cannot be looked up in the other", a.label, b.label)
	}
	// A price and a quantity may have values in common by chance.
	likely := filter(pairs, func(p pair) bool { return !p.a.isAmount() || p.a.name == p.b.name })
	if len(likely) > 0 {
		pairs = likely
	}
	key, err := j.choosePair(ctx, j.prompt(material, keyQuestion), "key", pairs)
	if err != nil {
		return relation{}, err
	}
	if !b.isKey(key.b) {
		a, b, key = b, a, pair{a: key.b, b: key.a}
	}
	columns := []string{"ours.*"}
	var looked, names []string
	for _, c := range b.columns {
		name := c.name
		if name == key.b.name {
			continue
		}
		if slices.ContainsFunc(a.names(), func(ours string) bool { return strings.EqualFold(ours, name) }) {
			name = fmt.Sprintf("%s (%s)", name, b.label)
		}
		alias := fmt.Sprintf("_%d", len(looked))
		looked = append(looked, quoteName(c.name)+" AS "+alias)
		columns = append(columns, "theirs."+alias+" AS "+quoteName(name))
		if b.isKey(c) && !c.numeric && !c.dated {
			names = append(names, name)
		}
	}
	looked = append(looked, key.b.asText()+" AS _key")
	from := fmt.Sprintf("(SELECT %s FROM %s AS ours LEFT JOIN (SELECT %s FROM %s) AS theirs ON %s = _key)",
		strings.Join(columns, ", "), a.from, strings.Join(looked, ", "), b.from, key.a.asText())
	unmatched, err := j.count(ctx, fmt.Sprintf("%s WHERE (%s IN (SELECT %s FROM %s)) IS NOT TRUE",
		a.from, key.a.asText(), key.b.asText(), b.from), "COUNT(*)")
	if err != nil {
		return relation{}, err
	}
	if unmatched[0] > 0 {
		j.report("%d rows of %s have a %s that is not in %s, so its columns are blank for them.",
			"%[2]s 有 %[1]d 行的 %[3]s 在 %[4]s 中找不到，这些行的相应列为空。", unmatched[0], a.label, key.a.name, b.label)
	}
	label := j.request.localized("%s (with the columns of %s, by %s)", "%[1]s（按 %[3]s 关联 %[2]s）")
	r, err := j.profile(ctx, fmt.Sprintf(label, a.label, b.label, key), from)
	if at := slices.Index(r.names(), key.a.name); at >= 0 {
		file, _, _ := strings.Cut(path.Base(b.label), ".")
		r.columns[at].code = r.columns[at].numeric
		r.columns[at].nouns = []string{key.b.name, strings.TrimRight(file, "s表")}
	}
	if len(names) > 0 {
		r.nameOf = map[string]string{key.a.name: names[0]}
	}
	return r, err
}

// withNames adds to groups the name that each looked-up key stands for.
func (r relation) withNames(groups []term) []term {
	var all []term
	for _, g := range groups {
		all = append(all, g)
		if name := r.nameOf[g.label]; name != "" && !slices.Contains(termLabels(groups), name) {
			all = append(all, term{name, quoteName(name)})
		}
	}
	return all
}
