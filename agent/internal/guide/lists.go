package guide

import (
	"regexp"
	"slices"
	"sync"
)

// compiled holds the patterns that have been used, by their expression.
var compiled sync.Map

// lazyPattern compiles on first use, so that a start without the agent does not pay for it. The patterns
// share one cache, since a sync.OnceValue for each would cost every start some 20 KB.
func lazyPattern(expression string) func() *regexp.Regexp {
	return func() *regexp.Regexp {
		pattern, found := compiled.Load(expression)
		if !found {
			pattern, _ = compiled.LoadOrStore(expression, regexp.MustCompile(expression))
		}
		return pattern.(*regexp.Regexp)
	}
}

// distinct keeps the first of equal items.
func distinct(items []string) []string {
	seen := map[string]bool{}
	return filter(items, func(item string) bool {
		first := !seen[item]
		seen[item] = true
		return first
	})
}

// without returns the items that are not among unwanted.
func without(items, unwanted []string) []string {
	drop := map[string]bool{}
	for _, item := range unwanted {
		drop[item] = true
	}
	return filter(items, func(item string) bool { return !drop[item] })
}

// common returns the items that others has too.
func common(items, others []string) []string { return without(items, without(items, others)) }

// filter returns the wanted items in a new slice.
func filter[T any](items []T, wanted func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !wanted(item) })
}

// first returns the first n items, or all if there are fewer.
func first[T any](items []T, n int) []T { return items[:min(len(items), n)] }
