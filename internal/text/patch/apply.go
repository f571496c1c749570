package patch

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/kidglove/kidglove/internal/fault"
	"github.com/kidglove/kidglove/internal/text"
)

// Applied is a file after its hunks.
type Applied struct {
	Data      []byte
	Tolerance string // what the loosest match had to ignore; "" if all were exact
}

// A change replaces a range of a file's lines.
type change struct {
	hunk     int // the number of the hunk that makes it, from 1
	from, to int // the first line, from 0, and the line after the last
	lines    []string
}

// A textFile is a file as lines.
type textFile struct {
	*text.Buffer
	lines []string
	edges []int // where each line starts in Text, and where the last ends
}

func newTextFile(b *text.Buffer) textFile {
	t := textFile{Buffer: b, edges: []int{0}}
	for l := range strings.Lines(b.Text) {
		t.edges = append(t.edges, t.edges[len(t.lines)]+len(l))
		t.lines = append(t.lines, strings.TrimSuffix(l, "\n"))
	}
	return t
}

// noEOL reports whether the last line has no ending.
func (t textFile) noEOL() bool { return t.Text != "" && !strings.HasSuffix(t.Text, "\n") }

// Apply carries out the hunks on a file of any encoding, and leaves every other
// byte as it is. For a Delete, they must remove all of it.
func (f File) Apply(ctx context.Context, data []byte, hint text.Hint) (Applied, error) {
	buffer, err := text.NewBuffer(data, hint)
	if err != nil {
		return Applied{}, err
	}
	file := newTextFile(buffer)
	finder := newLocator(file)
	likenesses := text.Likenesses()
	var (
		changes   []change
		raw       = f.holdsRawBytes()
		noEOL     = file.noEOL()    // of the result
		lineCount = len(file.lines) // of the result
		loosest   = 0               // the last of likenesses that a hunk needed
	)
	for i, given := range f.hunks {
		if err := ctx.Err(); err != nil {
			return Applied{}, err
		}
		h, err := file.adapt(given, raw)
		if err != nil {
			return Applied{}, fmt.Errorf("hunk %d %w", i+1, err)
		}
		old := h.side('-')
		at, like, err := finder.locate(ctx, h, old)
		if err != nil {
			return Applied{}, fmt.Errorf("hunk %d %w", i+1, err)
		}
		finder.cursor = at + len(old)
		if h.numbered {
			finder.drift = at - h.start
		}
		result := like.Restyle(file.Text[file.edges[at]:], old, h.side('+'))
		for _, c := range h.changes(at, result) {
			c.hunk = i + 1
			changes = append(changes, c)
			finder.cursor = c.to
			lineCount += len(c.lines) - (c.to - c.from)
		}
		if h.oldNoEOL != h.newNoEOL {
			noEOL = h.newNoEOL
		}
		loosest = max(loosest, slices.Index(likenesses, like))
	}
	changes, err = merge(changes)
	if err != nil {
		return Applied{}, err
	}
	if f.Op == Delete && lineCount > 0 {
		return Applied{}, fault.NoMatch.Errorf(
			"the file has lines that the patch does not remove, so it is not deleted; read it again")
	}
	patched, err := buffer.Splice(slices.Values(file.spans(changes, noEOL)))
	return Applied{Data: patched, Tolerance: likenesses[loosest].Ignores()}, err
}

// holdsRawBytes reports whether the hunks hold the file's own bytes, as git prints them, and not UTF-8.
func (f File) holdsRawBytes() bool {
	return f.anyLine(func(l line) bool { return !utf8.ValidString(l.text) })
}

// adapt returns a hunk with its lines as the file's Text would hold them. If raw, they
// are in the file's encoding.
func (t textFile) adapt(given hunk, raw bool) (hunk, error) {
	h := given
	h.lines = make([]line, 0, len(given.lines))
	for _, l := range given.lines {
		s := l.text
		if raw && s != "" {
			var err error
			s, _, err = text.Decode([]byte(s), text.Hint{Force: t.Form.Encoding})
			if err != nil || (l.kind == '+' && strings.ContainsRune(s, utf8.RuneError)) {
				return h, fault.Encoding.Errorf(
					"is neither UTF-8 nor in the file's encoding, %s; convert the patch to UTF-8", t.Form.Encoding)
			}
		}
		if t.Form.BOM {
			s = strings.TrimPrefix(s, "\ufeff")
		}
		// The diff program takes a file whose lines end in CR for a single line, so it is split here.
		for part := range strings.SplitSeq(t.Normalize(strings.TrimSuffix(s, "\r")), "\n") {
			h.lines = append(h.lines, line{l.kind, part})
		}
	}
	changesNothing := h.oldNoEOL == h.newNoEOL && slices.Equal(h.side('-'), h.side('+'))
	if changesNothing && !slices.Equal(given.side('-'), given.side('+')) {
		return h, fault.Invalid.Errorf("changes only line endings or the byte order mark, which a patch keeps; " +
			"write the whole file and name its encoding")
	}
	return h, nil
}

// changes returns the runs of lines that h alters if it starts at line at. The new
// lines are taken from result, which is h's new side in the file's style.
func (h hunk) changes(at int, result []string) (changes []change) {
	inChange := false
	for _, l := range h.lines {
		if l.kind == ' ' {
			at++
			result = result[1:]
			inChange = false
			continue
		}
		if !inChange {
			changes = append(changes, change{from: at, to: at})
			inChange = true
		}
		c := &changes[len(changes)-1]
		if l.kind == '-' {
			at++
			c.to = at
		} else {
			c.lines = append(c.lines, result[0])
			result = result[1:]
		}
	}
	return changes
}

// merge sorts changes, and joins those that touch.
func merge(changes []change) (merged []change, err error) {
	slices.SortStableFunc(changes, func(a, b change) int { return cmp.Or(a.from-b.from, a.to-b.to) })
	for _, c := range changes {
		if len(merged) == 0 || merged[len(merged)-1].to < c.from {
			merged = append(merged, c)
			continue
		}
		last := &merged[len(merged)-1]
		if c.from < last.to {
			return nil, fault.Invalid.Errorf(
				"hunks %d and %d both change line %d; make them one", last.hunk, c.hunk, c.from+1)
		}
		last.hunk = c.hunk
		last.to = c.to
		last.lines = append(last.lines, c.lines...)
	}
	return merged, nil
}

// spans turns changes into spans of the text. If noEOL, the result's last line has no ending.
func (t textFile) spans(changes []change, noEOL bool) (spans []text.Span) {
	for _, c := range changes {
		start := t.edges[c.from]
		replacement := ""
		if len(c.lines) > 0 {
			replacement = strings.Join(c.lines, "\n") + "\n"
		}
		if c.from == len(t.lines) && t.noEOL() {
			replacement = "\n" + replacement
		}
		if c.to == len(t.lines) && noEOL {
			if replacement == "" {
				start = max(start-1, 0) // the line before becomes the last, and loses its ending
			}
			replacement = strings.TrimSuffix(replacement, "\n")
		}
		spans = append(spans, t.Narrow(start, t.edges[c.to], replacement)...)
	}
	return spans
}
