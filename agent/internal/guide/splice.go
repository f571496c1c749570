package guide

import (
	"fmt"
	"slices"
	"sort"
	"strings"
	"unicode/utf8"

	"github.com/kidglove/kidglove/agent/internal/tokens"
)

// A line is one that an edit can pick.
type line struct {
	label string // how the model names it; no two lines of a file have the same
	text  string // with its indentation, without its end
	start int    // its offset in the file's text
	final bool   // no line end follows
}

type lines []line

// linesOf splits a text into lines, and labels each with its first words. It tells equal
// lines apart by the heading above them, or failing that by their number.
func linesOf(text string) lines {
	const labelTokens = 40
	var all lines
	count := map[string]int{}
	start := 0
	for whole := range strings.Lines(text) {
		l := line{text: strings.TrimSuffix(whole, "\n"), start: start, final: !strings.HasSuffix(whole, "\n")}
		l.label, _ = tokens.Split(strings.TrimSpace(l.text), labelTokens)
		count[l.label]++
		all = append(all, l)
		start += len(whole)
	}
	taken := map[string]bool{}
	var heading string
	for i, l := range all {
		if l.label != "" && count[l.label] > 1 {
			all[i].label = fmt.Sprintf("%s (under %s)", l.label, heading)
		} else if isHeading(l.text) || heading == "" {
			heading = l.label
		}
		if taken[all[i].label] && l.label != "" {
			all[i].label = fmt.Sprintf("%s (line %d)", l.label, i+1)
		}
		taken[all[i].label] = true
	}
	return all
}

// labels returns the labels of the lines that shown has too.
func (all lines) labels(shown string) []string {
	isShown := map[string]bool{}
	for text := range strings.SplitSeq(shown, "\n") {
		isShown[text] = true
	}
	var labels []string
	for _, l := range all {
		// A lone brace is never what a request means, and a small model picks it for coming first.
		if len(units(l.label)) > 0 && isShown[l.text] {
			labels = append(labels, l.label)
		}
	}
	return labels
}

// find returns the line of a label. If that lacks part, the model has named the heading
// or a neighbour, and meant the only line that has part, or the next one.
func (all lines) find(label, part string) line {
	at := slices.IndexFunc(all, func(l line) bool { return l.label == label })
	hasPart := func(l line) bool { return containsWord(l.text, part) }
	if part == "" || strings.Contains(all[at].text, part) {
		return all[at]
	}
	if having := filter(all, hasPart); len(having) == 1 {
		return having[0]
	}
	if next := slices.IndexFunc(all[at:], hasPart); next >= 0 && isHeading(all[at].text) {
		return all[at+next]
	}
	return all[at]
}

// at returns the line in which an offset of the text lies.
func (all lines) at(offset int) line {
	return all[sort.Search(len(all), func(i int) bool { return all[i].start > offset })-1]
}

// A splice replaces a span of a file's text.
type splice struct {
	start, end int
	text       string
}

func (s splice) overlaps(other splice) bool { return s.start < other.end && other.start < s.end }

// splice replaces old, which must occur once in the line. If nothing but a list's mark
// would be left, it removes the whole line.
func (l line) splice(old, replacement string) (s splice, flaw string) {
	if strings.TrimSpace(old) != old && !strings.Contains(l.text, old) {
		old = strings.TrimSpace(old)
		replacement = strings.TrimSpace(replacement)
	}
	positions := wordPositions(l.text, old)
	if len(positions) == 0 && old != "" && strings.Count(l.text, old) == 1 {
		positions = []int{strings.Index(l.text, old)}
	}
	if len(positions) != 1 {
		return s, fmt.Sprintf("%q stands %d times in that line, and must stand there once", old, len(positions))
	}
	before := l.text[:positions[0]]
	after := l.text[positions[0]+len(old):]
	if strings.TrimSpace(withoutMarks(before+replacement+after)) != "" {
		start := l.start + len(before)
		return splice{start: start, end: start + len(old), text: replacement}, ""
	}
	s = splice{start: l.start, end: l.start + len(l.text)}
	if !l.final {
		s.end++
	}
	return s, ""
}

var spacedWord = lazyPattern(`\S+`)

// splicesAcrossLines serves a model that quotes several lines, with whatever spaces, where it should name
// a part of one. It returns a splice for each word that differs, or none if the quotation is not in text just once.
func splicesAcrossLines(text, old, replacement string) []splice {
	spans := spacedWord().FindAllStringIndex(text, -1)
	words := spacedWord().FindAllString(text, -1)
	before := spacedWord().FindAllString(old, -1)
	after := spacedWord().FindAllString(replacement, -1)
	var places []int
	for i := 0; len(before) > 1 && i+len(before) <= len(words); i++ {
		if slices.Equal(words[i:i+len(before)], before) {
			places = append(places, i)
		}
	}
	if len(places) != 1 {
		return nil
	}
	spans = spans[places[0]:]
	var splices []splice
	if len(before) == len(after) {
		for i := range before {
			if before[i] != after[i] {
				splices = append(splices, splice{spans[i][0], spans[i][1], after[i]})
			}
		}
		return splices
	}
	head, tail := commonEnds(before, after)
	if head+tail == len(before) {
		return nil // nothing shows on which line the new words belong
	}
	start, end := spans[head][0], spans[len(before)-tail-1][1]
	l := linesOf(text).at(start)
	if end > l.start+len(l.text) {
		return nil
	}
	only, flaw := l.splice(text[start:end], strings.Join(after[head:len(after)-tail], " "))
	if flaw != "" {
		return nil
	}
	return []splice{only}
}

// commonEnds counts the items that two lists share at their start, and then at their end.
func commonEnds(a, b []string) (head, tail int) {
	most := min(len(a), len(b))
	for head < most && a[head] == b[head] {
		head++
	}
	for head+tail < most && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	return head, tail
}

// spliced returns text with the splices made.
func spliced(text string, splices []splice) string {
	for _, sp := range slices.SortedFunc(slices.Values(splices), func(a, b splice) int { return b.start - a.start }) {
		text = text[:sp.start] + sp.text + text[sp.end:]
	}
	return text
}

// editSteps turns splices into steps for apply_changes. It goes from the last to the
// first, so that each still finds its text where it was read.
func editSteps(s source, splices []splice) []arguments {
	slices.SortFunc(splices, func(a, b splice) int { return b.start - a.start })
	var steps []arguments
	text := s.text
	for _, sp := range splices {
		from, to := uniqueSpan(text, sp.start, sp.end)
		replacement := text[from:sp.start] + sp.text + text[sp.end:to]
		step := arguments{"op": "edit", "file_path": s.name, "old_str": text[from:to], "new_str": replacement}
		steps = append(steps, step)
		text = text[:sp.start] + sp.text + text[sp.end:]
	}
	return steps
}

// uniqueSpan widens a span until its text stands only once in the file. It keeps within the line
// while it can, since in a Word file the next line is another paragraph.
func uniqueSpan(text string, start, end int) (from, to int) {
	from, to = start, end
	for step := 1; strings.Index(text, text[from:to]) != strings.LastIndex(text, text[from:to]); step *= 2 {
		low := strings.LastIndexByte(text[:start], '\n') + 1
		high := len(text)
		if i := strings.IndexByte(text[end:], '\n'); i >= 0 {
			high = end + i
		}
		if from <= low && to >= high {
			low, high = 0, len(text)
		}
		from = max(from-step, low)
		to = min(to+step, high)
		for !utf8.RuneStart(text[from]) {
			from--
		}
		for to < len(text) && !utf8.RuneStart(text[to]) {
			to++
		}
	}
	return from, to
}
