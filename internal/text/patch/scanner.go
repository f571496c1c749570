package patch

import (
	"slices"
	"strings"

	"github.com/kidglove/kidglove/internal/fault"
)

// A scanner is a position in the lines of a patch.
type scanner struct {
	lines []string
	at    int
}

func (s *scanner) more() bool { return s.at < len(s.lines) }

// peek returns the line so many ahead without its CR, and "" past the end.
func (s *scanner) peek(ahead int) string {
	if s.at+ahead >= len(s.lines) {
		return ""
	}
	return strings.TrimSuffix(s.lines[s.at+ahead], "\r")
}

// invalid returns an error about the current line.
func (s *scanner) invalid(problem string) error {
	return fault.Invalid.Errorf("line %d of the patch, %.80q, %s", s.at+1, s.peek(0), problem)
}

func (s *scanner) errUnmarked() error {
	return s.invalid(`is in a hunk, so it must start with a space, "-" or "+"`)
}

// lineCounts are the numbers of a hunk's lines before and after the change.
type lineCounts struct{ old, new int }

// unstatedCounts stands for a header without counts. No hunk has these.
var unstatedCounts = lineCounts{-1, -1}

// body reads a hunk's lines, up to a line that cannot be one of them or until ends
// returns true. It reports whether they are as many as the header stated.
func (s *scanner) body(h *hunk, stated lineCounts, ends func(seen lineCounts) bool) (complete bool) {
	var seen lineCounts
	trailingEmpty := 0
	for ; s.more() && !ends(seen); s.at++ {
		l := line{kind: ' ', text: s.lines[s.at]} // an empty line is context that has lost its space
		if s.peek(0) == "" {
			trailingEmpty++
		} else {
			l = line{kind: l.text[0], text: l.text[1:]}
			if !strings.Contains(` -+\`, string(l.kind)) {
				break
			}
			trailingEmpty = 0
		}
		if l.kind == '\\' { // "\ No newline at end of file", which is about the line before
			if len(h.lines) == 0 || !strings.HasPrefix(l.text, " ") {
				break
			}
			previous := h.lines[len(h.lines)-1].kind
			h.oldNoEOL = h.oldNoEOL || previous != '+'
			h.newNoEOL = h.newNoEOL || previous != '-'
			continue
		}
		h.lines = append(h.lines, l)
		if l.kind != '+' {
			seen.old++
		}
		if l.kind != '-' {
			seen.new++
		}
	}
	// Empty lines at the end only set the hunk apart, unless its counts include them.
	for ; trailingEmpty > 0 && seen != stated; trailingEmpty-- {
		h.lines = h.lines[:len(h.lines)-1]
		seen.old--
		seen.new--
	}
	h.atEnd = h.oldNoEOL || h.newNoEOL
	return seen == stated
}

func hasPrefix(s string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(p string) bool { return strings.HasPrefix(s, p) })
}

// isFence reports whether l is a Markdown code fence, which models put round a patch.
func isFence(l string) bool { return hasPrefix(l, "```", "~~~") }
