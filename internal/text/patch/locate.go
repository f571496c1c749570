package patch

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/kidglove/kidglove/internal/fault"
	"github.com/kidglove/kidglove/internal/text"
)

// The budget is how many lines the searches in one file may compare: a base, and more
// for each line of the file and of the patch. It keeps the time linear even where the
// file repeats itself.
const (
	baseBudget    = 50_000_000
	budgetPerLine = 64
)

// A locator finds the places of a file's hunks, one after another.
type locator struct {
	buffer  *text.Buffer
	lines   []string
	indexes map[text.Likeness]*index
	cursor  int // the line after the last change
	drift   int // how far the last numbered hunk was from its line number
	budget  int // the comparisons that are left
}

// An index numbers the lines of a file so that those alike are equal.
func newLocator(file textFile) *locator {
	return &locator{
		buffer:  file.Buffer,
		lines:   file.lines,
		indexes: map[text.Likeness]*index{},
		budget:  baseBudget + budgetPerLine*len(file.lines),
	}
}

// An index gives each line of a file an id, which is the same for lines that are alike.
type index struct {
	ids    map[string]int // by the key of a line
	lines  []int          // the id of each line
	places [][]int        // for each id, the lines that have it
}

// index returns the file's index under one likeness, and builds it at the first use.
func (l *locator) index(like text.Likeness) *index {
	if l.indexes[like] == nil {
		x := &index{ids: map[string]int{}, lines: make([]int, len(l.lines))}
		for i, line := range l.lines {
			key := like.Key(line)
			id, known := x.ids[key]
			if !known {
				id = len(x.places)
				x.places = append(x.places, nil)
				x.ids[key] = id
			}
			x.lines[i] = id
			x.places[id] = append(x.places[id], i)
		}
		l.indexes[like] = x
	}
	return l.indexes[like]
}

// locate returns how many lines come before h, whose old side is old. It also returns
// the strictest likeness under which h fits.
func (l *locator) locate(ctx context.Context, h hunk, old []string) (at int, like text.Likeness, err error) {
	l.budget += budgetPerLine * len(h.lines)
	from, err := l.passAnchors(h)
	if err != nil {
		return 0, like, err
	}
	if len(old) == 0 {
		at, err = l.insertion(h, from)
		return at, like, err
	}
	// A correct patch fits where it says, and needs no index.
	if stated := h.start + l.drift; h.numbered && !h.atEnd && l.hasExactly(stated, old) {
		return stated, like, nil
	}
	for _, like := range text.Likenesses() {
		found := l.choose(h, l.search(like, old), from)
		switch {
		case ctx.Err() != nil:
			return 0, like, ctx.Err()
		case l.budget < 0:
			return 0, like, errOverBudget()
		case len(found) == 1:
			return found[0], like, nil
		case len(found) > 1:
			return 0, like, fault.Ambiguous.Errorf(
				"fits more than one place, such as lines %d and %d; add context, or give its line number",
				found[0]+1, found[1]+1)
		}
	}
	where := "in the file"
	if h.atEnd {
		where = "at the end of the file"
	} else if len(h.anchors) > 0 {
		where = fmt.Sprintf("after %.80q", h.anchors[len(h.anchors)-1])
	}
	return 0, like, l.noMatch("has context or removed lines that are not "+where, strings.Join(old, "\n"))
}

// hasExactly reports whether the file has these very lines, starting at line at.
func (l *locator) hasExactly(at int, lines []string) bool {
	return at >= 0 && at+len(lines) <= len(l.lines) && slices.Equal(l.lines[at:at+len(lines)], lines)
}

func errOverBudget() error {
	return fault.TooLarge.Errorf(
		"takes too long to place, since the file repeats itself; give exact line numbers, or split the patch")
}

// noMatch returns an error that shows the lines most like want, if there are any.
func (l *locator) noMatch(problem, want string) error {
	if near := l.buffer.Nearest(want); near != "" {
		return fault.NoMatch.Errorf("%s; copy from the nearest lines:\n%s", problem, near)
	}
	return fault.NoMatch.Errorf("%s; read the file again", problem)
}

// passAnchors returns the first line at which h may start.
func (l *locator) passAnchors(h hunk) (from int, err error) {
	from = l.cursor
	for _, anchor := range h.anchors {
		at := l.anchor(anchor, from)
		if l.budget < 0 {
			return 0, errOverBudget()
		}
		if at < 0 {
			return 0, l.noMatch(fmt.Sprintf("follows %.80q, which is not in the file", anchor), anchor)
		}
		from = at + 1
	}
	// A hunk may repeat the line that anchors it.
	if len(h.anchors) > 0 && h.lines[0].kind != '+' && strings.Contains(h.lines[0].text, h.anchors[len(h.anchors)-1]) {
		from--
	}
	return from, nil
}

// anchor finds the line that an anchor names, or returns -1. A line that is like the whole
// anchor is preferred to one that only contains it. Of either sort, it takes the first
// line from the given one on, or else the last before it.
func (l *locator) anchor(anchor string, from int) int {
	likes := text.Likenesses()
	loosest := likes[len(likes)-1]
	x := l.index(loosest)
	if id, ok := x.ids[loosest.Key(anchor)]; ok {
		i, _ := slices.BinarySearch(x.places[id], from)
		return x.places[id][min(i, len(x.places[id])-1)]
	}
	holds := func(i int) bool {
		l.budget -= 1 + len(l.lines[i])/64
		return strings.Contains(l.lines[i], anchor)
	}
	for i := from; i < len(l.lines); i++ {
		if holds(i) {
			return i
		}
	}
	for i := from - 1; i >= 0; i-- {
		if holds(i) {
			return i
		}
	}
	return -1
}

// insertion places a hunk that has nothing to match.
func (l *locator) insertion(h hunk, from int) (int, error) {
	switch {
	case h.atEnd:
	case h.numbered:
		return max(min(h.start+l.drift, len(l.lines)), 0), nil
	case len(h.anchors) > 0:
		return from, nil
	case !h.first && len(l.lines) > 0:
		return 0, fault.Ambiguous.Errorf("has neither context nor a line number; add the lines round it")
	}
	return len(l.lines), nil
}

// A search looks for a run of lines. It tries only the places where the run's rarest
// line occurs. The zero search finds nothing.
type search struct {
	*locator
	have   []int // the ids of the file's lines
	want   []int // the ids of the run's lines
	rarest int   // the index in want of the line that the file has least often
	places []int // where the file has that line
}

func (l *locator) search(like text.Likeness, old []string) search {
	x := l.index(like)
	s := search{locator: l, have: x.lines}
	for i, line := range old {
		id, ok := x.ids[like.Key(line)]
		if !ok {
			return search{}
		}
		s.want = append(s.want, id)
		if i == 0 || len(x.places[id]) < len(s.places) {
			s.rarest = i
			s.places = x.places[id]
		}
	}
	return s
}

func (s search) fits(at int) bool {
	if at < 0 || at+len(s.want) > len(s.have) {
		return false
	}
	for i, id := range s.want {
		s.budget--
		if s.have[at+i] != id {
			return false
		}
	}
	return true
}

// The directions of a scan.
const (
	forward  = 1
	backward = -1
)

// scan returns up to limit matches, nearest first: those that start at line from or
// after it, or going backward, those that start before it.
func (s search) scan(from, direction, limit int) (found []int) {
	i, _ := slices.BinarySearch(s.places, from+s.rarest)
	if direction == backward {
		i--
	}
	for ; 0 <= i && i < len(s.places) && len(found) < limit && s.budget >= 0; i += direction {
		if at := s.places[i] - s.rarest; s.fits(at) {
			found = append(found, at)
		}
	}
	return found
}

// choose returns the place that h means, or two that it could mean equally well.
func (l *locator) choose(h hunk, s search, from int) []int {
	if s.places == nil {
		return nil
	}
	if h.atEnd {
		if at := len(s.have) - len(s.want); s.fits(at) {
			return []int{at}
		}
		return nil
	}
	// The lines of context before its first change may overlap the previous hunk.
	lead := max(slices.IndexFunc(h.lines, func(l line) bool { return l.kind != ' ' }), 0)
	switch {
	case h.numbered:
		return s.nearest(h.start+l.drift, l.cursor-lead)
	case len(h.anchors) > 0:
		// An anchor that was passed already is a scope that several hunks share.
		if found := s.scan(max(from, l.cursor), forward, 1); found != nil {
			return found
		}
		return s.scan(from, forward, 1)
	}
	limit := 2 // a second match shows that the hunk is ambiguous
	if h.first {
		limit = 1
	}
	if found := s.scan(from, forward, limit); found != nil {
		return found
	}
	found := s.scan(from, backward, 2)
	slices.Sort(found)
	return found
}

// nearest returns the match closest to line to, or two if they are equally close. A
// match before line floor is taken only if there is no other.
func (s search) nearest(to, floor int) []int {
	after := s.scan(max(to, floor), forward, 1)
	before := s.scan(max(to, floor), backward, 1)
	switch {
	case before == nil:
		return after
	case after == nil:
		return before
	case before[0] < floor || after[0]-to < to-before[0]:
		return after
	case after[0]-to > to-before[0]:
		return before
	}
	return append(before, after...)
}
