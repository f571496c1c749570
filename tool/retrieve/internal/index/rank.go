package index

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/kidglove/kidglove/tool/retrieve/internal/words"
)

// The usual constants of BM25.
const (
	saturation   = 1.2  // k1
	lengthEffect = 0.75 // b
)

// A Scope is the files that a call may see, by their IDs.
type Scope map[int64]File

// A Hit is a passage with its score, the higher the better.
type Hit struct {
	ID    ID
	Score float64
}

// Best returns the n hits with the highest scores. Equal ones go by path and place.
func (s Scope) Best(scores map[ID]float64, n int) []Hit {
	order := func(a, b Hit) int {
		if a.Score != b.Score {
			return cmp.Compare(b.Score, a.Score)
		}
		return cmp.Or(strings.Compare(s[a.ID.File()].Path, s[b.ID.File()].Path), cmp.Compare(a.ID, b.ID))
	}
	var best []Hit
	for id, score := range scores {
		hit := Hit{ID: id, Score: score}
		if len(best) < n || order(hit, best[n-1]) < 0 {
			i, _ := slices.BinarySearchFunc(best, hit, order)
			best = slices.Insert(best[:min(len(best), n-1)], i, hit)
		}
	}
	return best
}

// ByWords returns the n best passages by BM25, and the share of the query's terms
// that was found anywhere. A term in a file's name adds to the scores of its passages.
//
// FTS5's own bm25 counts the whole table, so its scores would betray which words
// are in files that another process indexed and this one hides.
func (t *Tx) ByWords(scope Scope, query []words.Term, n int) (hits []Hit, share float64) {
	var passages, terms float64
	for _, f := range scope {
		passages += float64(f.passages)
		terms += float64(f.terms)
	}
	var sought float64         // the weight of all terms that were looked up
	scores := map[ID]float64{} // of passages
	names := map[ID]float64{}  // the scores of files' names
	found := map[string]bool{}
	for _, term := range query {
		if slices.ContainsFunc(term.Unless, func(other string) bool { return found[other] }) {
			continue
		}
		inText, inName := t.occurrences(scope, term.Text)
		sought += term.Weight
		found[term.Text] = len(inText)+len(inName) > 0
		if found[term.Text] {
			share += term.Weight
		}
		weight := term.Weight * rarity(len(inText), passages)
		if len(scores) == 0 { // Growing a map step by step would take longer than filling it.
			scores = make(map[ID]float64, len(inText))
		}
		for _, o := range inText {
			relativeLength := float64(o.id.length()) * passages / terms
			lengthNorm := 1 - lengthEffect + lengthEffect*relativeLength
			scores[o.id] += weight * o.times * (saturation + 1) / (o.times + saturation*lengthNorm)
		}
		// A word that is common in the text says little in a name, too.
		weight = term.Weight * rarity(max(len(inName), len(inText)), passages)
		for _, o := range inName {
			names[o.id] += weight
		}
	}

	unmatched := maps.Clone(names)
	for id := range scores {
		if score, named := names[id.name()]; named {
			scores[id] += score
			delete(unmatched, id.name())
		}
	}
	// A file that matches only by its name is represented by its first passage.
	for _, name := range scope.Best(unmatched, n) {
		var first ID
		nextFile := idOf(name.ID.File()+1, 0, 0)
		t.each(`SELECT id FROM passages WHERE id > ? AND id < ? ORDER BY id LIMIT 1`,
			[]any{name.ID, nextFile}, []any{&first}, func() { scores[first] = name.Score })
	}
	return scope.Best(scores, n), share / sought
}

// rarity is BM25's inverse document frequency of a term that is in some of all passages.
func rarity(some int, all float64) float64 {
	return math.Log(1 + (max(all-float64(some), 0)+0.5)/(float64(some)+0.5))
}
