package docxtext

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/kidglove/kidglove/internal/fault"
	"github.com/kidglove/kidglove/internal/text"
)

// sites returns the places that the request changes, and the number of its matches.
func (ed *editor) sites() (sites []site, count int, err error) {
	e, starts, err := ed.find(ed.request.Edit)
	if err != nil {
		return nil, 0, err
	}
	count = len(starts)
	if int64(count)*int64(len(e.New)) > maxGrowth {
		return nil, 0, fault.TooLarge.Errorf("%d replacements would add more than 64 MiB to the document; "+
			"make old_str more specific", count)
	}
	end := 0
	for _, start := range ed.withLinks(e, starts) {
		if start >= end {
			end = start + len(e.Old)
			sites = append(sites, site{extent{start, end}, e.New})
		}
	}
	return ed.widen(sites), count, nil
}

// inAddresses returns where old starts inside the addresses of links, if it looks like an address.
func (ed *editor) inAddresses(old string) (starts []int) {
	if !strings.ContainsAny(old, ".@/") || !strings.ContainsFunc(old, unicode.IsLetter) {
		return nil
	}
	for _, a := range ed.addresses {
		if i := strings.Index(ed.shown[a.start:a.end], old); i >= 0 {
			starts = append(starts, a.start+i)
		}
	}
	return starts
}

// withLinks adds the matches in addresses that go with those in the text: all of them
// with replace_all, and otherwise that of the link whose text is the match.
func (ed *editor) withLinks(e text.Edit, starts []int) []int {
	first := starts[0]
	for _, at := range ed.inAddresses(e.Old) {
		address, _ := ed.addressAt(at)
		sameLink := first < address.start && !strings.Contains(ed.shown[first:address.start], "[")
		switch {
		case e.Old == e.New || (!e.All && !sameLink):
		case ed.request.Track || strings.ContainsAny(e.New, " \n") || e.New == "":
			ed.note("The link still leads to the old address; to change it, edit the address without tracking.")
		default:
			starts = append(starts, at)
		}
	}
	slices.Sort(starts)
	return starts
}

// widen makes sites cover whole labels and addresses and, in a tracked change, whole words.
// It joins those that then overlap.
func (ed *editor) widen(sites []site) (wide []site) {
	for i := 0; i < len(sites); {
		at := ed.widened(sites[i].extent)
		end := i + 1
		for ; end < len(sites) && ed.widened(sites[end].extent).start < at.end; end++ {
			at.end = ed.widened(sites[end].extent).end
		}
		wide = append(wide, site{at, ed.edited(at, sites[i:end])})
		i = end
	}
	return wide
}

func (ed *editor) widened(at extent) extent {
	if address, ok := ed.addressAt(at.start); ok {
		at.start = address.start
	}
	if address, ok := ed.addressAt(at.end); ok {
		at.end = address.end
	}
	if u := ed.units[ed.unitAt(at.start)]; at.start < u.bodyStart {
		at.start = u.start
	}
	if u := ed.units[ed.unitAt(at.end)]; u.start < at.end && at.end < u.bodyStart {
		at.end = u.bodyStart
	}
	if ed.request.Track {
		const longestWord = 64
		for from := at.start; from-at.start < longestWord && insideWord(ed.shown, at.start); {
			at.start = previousRune(ed.shown, at.start)
		}
		for from := at.end; at.end-from < longestWord && insideWord(ed.shown, at.end); {
			at.end = nextRune(ed.shown, at.end)
		}
	}
	return at
}

// edited returns a stretch of the Markdown with the sites in it carried out.
func (o *outline) edited(at extent, sites []site) string {
	var out strings.Builder
	for _, s := range sites {
		out.WriteString(o.shown[at.start:s.start])
		out.WriteString(s.text)
		at.start = s.end
	}
	return out.String() + o.shown[at.start:at.end]
}

// mapEdit applies f to both the old and the new text.
func mapEdit(e text.Edit, f func(string) string) text.Edit {
	return text.Edit{Old: f(e.Old), New: f(e.New), All: e.All}
}

// markdownPrefix returns the heading or list mark that s begins with.
func markdownPrefix(s string) string {
	if !strings.ContainsAny(s[:min(len(s), 1)], "#-*+0123456789") {
		return ""
	}
	return prefixPattern().FindString(s)
}

var prefixPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(#{1,6}|[-*+]|\d{1,3}\.) `) })

// variants returns the edit, and then what it would be without each slip that is common in copying Markdown.
func variants(e text.Edit) []text.Edit {
	trimLineEnds := func(s string) string { return strings.Trim(s, "\n") }
	padEmptyCells := func(s string) string {
		return strings.ReplaceAll(strings.ReplaceAll(s, "| |", "|  |"), "| |", "|  |") // twice, since they overlap
	}
	separateParagraphs := func(s string) string { return strings.ReplaceAll(s, "\n", "\n\n") }
	dropPrefix := func(s string) string { return s[len(markdownPrefix(s)):] }

	all := []text.Edit{e, mapEdit(e, trimLineEnds), mapEdit(e, padEmptyCells), mapEdit(e, separateParagraphs)}
	if markdownPrefix(e.Old) != "" {
		all = append(all, mapEdit(e, dropPrefix))
	}
	return all
}

// find returns the first variant of the edit that matches, and where its matches start.
func (ed *editor) find(e text.Edit) (text.Edit, []int, error) {
	shown := ed.shown
	for _, variant := range variants(e) {
		starts := ed.outsideCharts(occurrences(shown, ed.editable, variant))
		if len(starts) == 0 {
			starts = ed.inAddresses(variant.Old)
		}
		if len(starts) > 1 && !variant.All {
			return variant, nil, fault.Ambiguous.Errorf("old_str matches %s; "+
				"include more of the text around the one you mean, or set replace_all", describeMatches(shown, starts))
		}
		if len(starts) > 0 {
			return variant, starts, nil
		}
	}
	return e, nil, notFound(shown, e.Old)
}

// outsideCharts drops the matches in a chart's data, which repeats its table's rows and
// cannot be edited. If there are no others it keeps them, so that the refusal names the chart.
func (o *outline) outsideCharts(starts []int) []int {
	outside := slices.DeleteFunc(slices.Clone(starts), func(at int) bool {
		return slices.ContainsFunc(o.charts, func(c extent) bool { return c.start < at && at < c.end })
	})
	if len(outside) == 0 || len(starts) > maxListed { // the search may have stopped early
		return starts
	}
	return outside
}

// notFound says why old has no match that can be edited.
func notFound(shown, old string) error {
	if strings.Contains(shown, old) {
		return fault.Unsupported.Errorf("old_str is not the document's text but stands for a number, link, picture, " +
			"form field or layout; change that in Word")
	}
	return (&text.Buffer{Text: shown}).NoMatch(old, "document")
}

// occurrences returns where the old text starts. It leaves out matches that hold
// neither text, a cell nor a whole line, such as a "1" in a list's number.
func occurrences(shown string, editable []bool, e text.Edit) (starts []int) {
	for at := 0; e.Old != "" && (e.All || len(starts) <= maxListed); {
		i := strings.Index(shown[at:], e.Old)
		if i < 0 {
			break
		}
		at += i
		found := strings.Contains(e.Old, "|") || slices.Contains(editable[at:at+len(e.Old)], true) ||
			isWholeLine(shown, at, e.Old)
		if found {
			starts = append(starts, at)
		}
		if found && e.All {
			at += len(e.Old)
		} else {
			at++
		}
	}
	return starts
}

// isWholeLine reports whether a match is all of a line, such as one that has only a picture.
func isWholeLine(shown string, at int, old string) bool {
	bare := strings.Trim(old, "\n")
	at += strings.Index(old, bare)
	return bare != "" && (at == 0 || shown[at-1] == '\n') && strings.HasPrefix(shown[at+len(bare):], "\n")
}

// describeMatches returns words such as "3 places, at lines 1, 4".
func describeMatches(shown string, starts []int) string {
	count := fmt.Sprint(len(starts))
	if len(starts) > maxListed {
		count = fmt.Sprint("more than ", maxListed)
	}
	return fmt.Sprintf("%s places, at %s", count, text.LinesAt(shown, starts[:min(len(starts), maxListed)]))
}
