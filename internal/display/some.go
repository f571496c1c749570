package display

import (
	"strconv"
	"strings"
)

// Some names the first few paths, each quoted if need be, and counts the rest.
func Some(paths []string, most int) string {
	var shown []string
	for _, p := range paths[:min(len(paths), most)] {
		shown = append(shown, Quote(p))
	}
	return Join(shown, len(paths)-len(shown))
}

// List joins the first few items as they are, and counts the rest.
func List(items []string, most int) string {
	shown := items[:min(len(items), most)]
	return Join(shown, len(items)-len(shown))
}

// Join words a list from which some items were left out, as in "a, b and 3 more".
func Join(shown []string, leftOut int) string {
	switch {
	case leftOut == 0:
		return strings.Join(shown, ", ")
	case len(shown) == 0:
		return strconv.Itoa(leftOut) + " not shown"
	}
	return strings.Join(shown, ", ") + " " + More(leftOut)
}

// More is the end of a shortened list, for one that has each item on a line.
func More(leftOut int) string { return "and " + strconv.Itoa(leftOut) + " more" }
