package docxtext

import (
	"slices"
	"strings"

	"github.com/kidglove/kidglove/internal/fault"
)

const maxPairs = 4 << 20 // of an old and a new line, that are compared

// A window is the units that some sites touch, from first to last.
type window struct {
	first, last int
	sites       []site
}

func (ed *editor) windows(sites []site) (all []window) {
	for _, s := range sites {
		first, last := ed.unitAt(s.start), ed.unitAt(s.end)
		if n := len(all); n > 0 && first <= all[n-1].last {
			all[n-1].last = last
			all[n-1].sites = append(all[n-1].sites, s)
		} else {
			all = append(all, window{first, last, []site{s}})
		}
	}
	return all
}

// editWindow records the changes to a window, and returns what should then be read there.
func (ed *editor) editWindow(w window) ([]entry, error) {
	old := ed.units[w.first : w.last+1]
	near := ed.units[max(w.first-1, 0):min(w.last+2, len(ed.units))]
	whole := extent{old[0].start, max(old[len(old)-1].end, w.sites[len(w.sites)-1].end)}
	if whole.end > old[len(old)-1].end && ed.shown[whole.end-1] != '\n' { // it ends in the rule under a header
		whole.end += max(strings.IndexByte(ed.shown[whole.end:], '\n'), 0)
	}
	edited := ed.edited(whole, w.sites)
	for _, u := range old {
		if u.lead != "" && !strings.Contains(edited, u.lead) {
			return nil, fault.Unsupported.Errorf("%q is not the document's text; keep it in new_str", u.lead)
		}
		edited = strings.Replace(edited, u.lead, "", 1)
	}
	if body, ok := ed.withinUnit(w, edited); ok {
		return []entry{{role: old[0].role, body: body}}, ed.editText(w)
	}
	entries := ed.entries(edited, old, near)
	if slices.ContainsFunc(old, func(u *unit) bool { return u.row }) && slices.ContainsFunc(entries, isBrokenRow) {
		return nil, fault.Unsupported.Errorf("a row of a table is one line with a bar at each end; " +
			"write <br> for a line break in a cell, and put other text on a line of its own")
	}
	if err := ed.makeCharts(w, entries); err != nil {
		return nil, err
	}
	if !ed.sameStructure(old, entries) {
		return ed.restructure(w, entries)
	}
	for i, u := range old {
		if entries[i].role == (role{}) && u.label != "" {
			ed.note("A heading or list item keeps its kind when new_str leaves out its mark.")
		}
		entries[i].role = u.role
	}
	return entries, ed.editText(w)
}

func isBrokenRow(e entry) bool {
	bars := strings.Count(e.body, "|")
	return !e.row && !e.chart && (bars > 1 || strings.HasPrefix(e.body, "|") || strings.HasSuffix(e.body, "|"))
}

// withinUnit returns the new body of a unit whose beginning stays, and which gains no line.
func (ed *editor) withinUnit(w window, edited string) (string, bool) {
	u := ed.units[w.first]
	body, kept := strings.CutPrefix(edited, u.label)
	was := ed.body(u)
	if w.first != w.last || !kept || strings.TrimSpace(body) == "" || w.sites[len(w.sites)-1].end > u.end {
		return "", false
	}
	sameRole := u.label != "" || ed.entryOf(body).role == ed.entryOf(was).role
	sameRole = sameRole && (!u.row || ed.entryOf(body).row) && hasChart(body) == hasChart(was)
	return body, sameRole && strings.Count(body, "\n") <= strings.Count(was, "\n")
}

// sameStructure reports whether each entry is the unit in its place, with other text.
func (ed *editor) sameStructure(old []*unit, entries []entry) bool {
	if len(old) != len(entries) {
		return false
	}
	places := map[string]int{}
	for i, u := range old {
		places[ed.body(u)] = i
	}
	for i, u := range old {
		e := entries[i]
		_, known := places[e.body]
		moved := known && e.body != ed.body(u)
		markLeftOut := e.role == role{} && !u.row && len(old) == 1 && !known
		// What is left of a number that was tampered with must not become text.
		numberBroken := e.role == role{} && u.shape != "" && !known && strings.HasSuffix(e.body, ed.body(u))
		if moved || (!e.is(u.role) && !markLeftOut && !numberBroken) {
			return false
		}
	}
	return true
}

// restructure pairs the units of a window with its entries. It changes the text of
// each pair, removes the units that are left, and adds the entries that are left.
func (ed *editor) restructure(w window, entries []entry) ([]entry, error) {
	old := ed.units[w.first : w.last+1]
	partners, err := ed.pair(old, entries)
	if err != nil {
		return nil, err
	}
	ed.commentDue = ed.request.Comment != ""
	next := 0 // the first of the old units that has not been dealt with
	removeUpTo := func(end int) error {
		for ; next < end; next++ {
			if err := ed.remove(w.first+next, w.first+end, entries); err != nil {
				return err
			}
		}
		return nil
	}
	for i := 0; i < len(entries); {
		end := i
		for end < len(entries) && partners[end] < 0 {
			end++
		}
		partner := len(old)
		if end < len(entries) {
			partner = partners[end]
		}
		if err := removeUpTo(partner); err != nil {
			return nil, err
		}
		if err := ed.add(w, w.first+next, entries[i:end]); err != nil {
			return nil, err
		}
		if end < len(entries) {
			if err := ed.editUnit(old[partner], entries[end]); err != nil {
				return nil, err
			}
			next++
		}
		i = end + 1
	}
	if err := removeUpTo(len(old)); err != nil {
		return nil, err
	}
	if ed.commentDue {
		return nil, errNothingToComment()
	}
	return entries, nil
}

// pair returns, for each entry, the index of the unit that it is a version of, or -1.
// Of the pairings that keep the order, it finds the one whose pairs are most alike.
func (ed *editor) pair(old []*unit, entries []entry) ([]int, error) {
	if len(old)*len(entries) > maxPairs {
		return nil, fault.TooLarge.Errorf("the edit replaces %d lines by %d; make it in smaller steps",
			len(old), len(entries))
	}
	width := len(entries) + 1
	best := make([]float32, (len(old)+1)*width) // for the units from i on and the entries from j on
	for i := len(old) - 1; i >= 0; i-- {
		for j := len(entries) - 1; j >= 0; j-- {
			at := i*width + j
			best[at] = max(best[at+width], best[at+1])
			if score := ed.likeness(old[i], entries[j]); score > 0 {
				best[at] = max(best[at], score+best[at+width+1])
			}
		}
	}
	partners := slices.Repeat([]int{-1}, len(entries))
	for i, j := 0, 0; i < len(old) && j < len(entries); {
		at := i*width + j
		switch score := ed.likeness(old[i], entries[j]); {
		case score > 0 && best[at] == score+best[at+width+1]:
			partners[j] = i
			i, j = i+1, j+1
		case best[at] == best[at+width]:
			i++
		default:
			j++
		}
	}
	return partners, nil
}

// likeness is 0 if an entry cannot be made of a unit, and highest if it is the unit unchanged.
func (ed *editor) likeness(u *unit, e entry) float32 {
	was := strings.Trim(ed.body(u), "\n")
	switch {
	case !e.is(u.role):
		return 0
	case was == e.body:
		return 4
	case u.row && len(cellsOf(was)) != len(cellsOf(e.body)):
		return 0
	}
	head, tail := commonEnds(was, e.body)
	sharesWords := strings.ContainsFunc(was[:head]+was[len(was)-tail:], isWordly)
	if !sharesWords && strings.Contains(e.body, "**") {
		return 0 // it is a new line, in which the stars mean bold
	}
	for _, p := range u.pieces {
		if p.kind == mark && !isAddress(p) && !strings.Contains(e.body, strings.TrimSpace(p.shown)) {
			return 0
		}
	}
	return 0.1 + float32(head+tail)/float32(max(len(was), len(e.body)))
}

// editUnit gives a unit the text of an entry. Line and page breaks at its ends stay.
func (ed *editor) editUnit(u *unit, e entry) error {
	was := ed.body(u)
	bare := strings.Trim(was, "\n")
	if bare == e.body {
		return nil
	}
	start := u.bodyStart + len(was) - len(strings.TrimLeft(was, "\n"))
	match, err := ed.under(extent{start, start + len(bare)})
	if err != nil {
		return err
	}
	if u.node != nil && ed.commentDue && e.body != "" {
		if err := ed.commentOn(u); err != nil {
			return err
		}
	}
	ed.noteLiteral(bare, e.body)
	return replace(slices.DeleteFunc(match, func(p located) bool { return p.kind == label }), e.body)
}
