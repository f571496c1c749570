package patch

import (
	"strconv"
	"strings"

	"github.com/kidglove/kidglove/internal/fault"
)

const (
	gitHeader     = "diff --git "
	mailSignature = "-- " // ends a patch in a mail
)

// unified reads a unified diff, and passes over the prose round it.
func (s *scanner) unified() (files []File, err error) {
	inFile := false // the last file's part of the patch has not clearly ended
	for s.more() {
		var f File
		switch l := s.peek(0); {
		case hasPrefix(l, gitHeader):
			f, err = s.gitFile()
		case s.atNames():
			f = plainFile(s.names())
		case isBinary(l):
			return nil, s.errBinary()
		case hasPrefix(l, "@@") && len(files) == 0:
			return nil, s.invalid(`belongs to no file; put "--- a/NAME" and "+++ b/NAME" before it`)
		case hasPrefix(l, "@@"):
			if err := s.unifiedHunk(&files[len(files)-1]); err != nil {
				return nil, err
			}
			inFile = true
			continue
		case inFile && l != mailSignature && hasPrefix(l, "+", "-"):
			return nil, s.invalid(
				`is outside a hunk; start a hunk with "@@", and each of its lines with a space, "-" or "+"`)
		default:
			inFile = inFile && l != mailSignature && !isFence(l)
			s.at++
			continue
		}
		if err != nil {
			return nil, err
		}
		files = append(files, f)
		inFile = true
	}
	return files, nil
}

func isBinary(l string) bool {
	return l == "GIT binary patch" || (hasPrefix(l, "Binary files ") && strings.HasSuffix(l, " differ"))
}

func (s *scanner) errBinary() error {
	return fault.Unsupported.Errorf(
		"line %d of the patch, %.200q, is about a binary file; leave that file out", s.at+1, s.peek(0))
}

// atNames reports whether the next two lines are the "---" and "+++" of a file's header.
func (s *scanner) atNames() bool { return hasPrefix(s.peek(0), "--- ") && hasPrefix(s.peek(1), "+++ ") }

// peekNames returns the names in those two lines.
func (s *scanner) peekNames() (before, after name) {
	return readName(s.peek(0)[len("--- "):]), readName(s.peek(1)[len("+++ "):])
}

// names returns the names in those two lines, and moves past them.
func (s *scanner) names() (before, after name) {
	before, after = s.peekNames()
	s.at += 2
	return before, after
}

// gitFile reads a "diff --git" line and the header lines that follow it.
func (s *scanner) gitFile() (f File, err error) {
	f.Path = gitName(s.peek(0)[len(gitHeader):])
	for s.at++; s.more(); s.at++ {
		l := s.peek(0)
		words := strings.SplitN(l, " ", 3)
		switch {
		case hasPrefix(l, "rename from ", "copy from "):
			f.Path = unquote(words[2])
		case hasPrefix(l, "rename to "):
			f.Op = Move
			f.Destination = unquote(words[2])
		case hasPrefix(l, "copy to "):
			f.Op = Copy
			f.Destination = unquote(words[2])
		case hasPrefix(l, "new file mode ", "deleted file mode ", "new mode ", "index "):
			if err := s.readMode(&f); err != nil {
				return f, err
			}
		case hasPrefix(l, "old mode ", "similarity index ", "dissimilarity index "): // of no use here
		case isBinary(l):
			return f, s.errBinary()
		case s.atNames():
			// These two lines only fill in what git's own lines have left open.
			named := plainFile(s.names())
			if f.Destination == "" {
				if f.Path == "" {
					f.Path, f.Others = named.Path, named.Others
				}
				if named.Op != Update {
					f.Op, f.Destination = named.Op, named.Destination
				}
			}
			return f, nil
		default:
			return f, nil
		}
	}
	return f, nil
}

// readMode reads a header line of git's that may end in a mode.
func (s *scanner) readMode(f *File) error {
	l := strings.TrimSpace(s.peek(0))
	switch {
	case hasPrefix(l, "new file"):
		f.Op = Add
	case hasPrefix(l, "deleted"):
		f.Op = Delete
	}
	switch mode := l[strings.LastIndexByte(l, ' ')+1:]; {
	case mode == "160000":
		return fault.Unsupported.Errorf("%.200q is a git submodule; leave it out of the patch", f.Path)
	case mode == "120000":
		f.Mode = Link
	case hasPrefix(l, "index"): // states a mode that stays
	case hasPrefix(mode, "1007"):
		f.Mode = Executable
	case hasPrefix(mode, "100"):
		f.Mode = Plain
	default:
		return s.invalid("has an unknown mode; use 100644 or 100755")
	}
	return nil
}

// unifiedHunk reads a hunk from its "@@" line on, and adds it to f.
func (s *scanner) unifiedHunk(f *File) error {
	var h hunk
	stated := h.readHeader(s.peek(0))
	s.at++
	complete := s.body(&h, stated, func(seen lineCounts) bool { return s.endsHunk(seen, stated) })
	// Wrong counts are forgiven if the hunk is followed by something that can follow one.
	if !complete && s.more() && !mayFollowHunk(s.peek(0)) {
		return s.errUnmarked()
	}
	if len(h.lines) == 0 {
		return nil
	}
	// A header names the hunk's first line, or the line before if the hunk has no old lines.
	if h.numbered && len(h.side('-')) > 0 {
		h.start = max(h.start-1, 0)
	}
	f.hunks = append(f.hunks, h)
	return nil
}

// endsHunk reports whether the current line ends a hunk although it looks like a removed
// line: it begins the next file's header, or the signature of a mail.
func (s *scanner) endsHunk(seen, stated lineCounts) bool {
	if s.atNames() && hasPrefix(s.peek(2), "@@") {
		// A hunk may itself end by turning "-- x" into "++ y". Only its counts can tell.
		wouldComplete := lineCounts{old: seen.old + 1, new: seen.new + 1} == stated
		return !wouldComplete || related(s.peekNames())
	}
	if seen != stated || s.peek(0) != mailSignature {
		return false
	}
	next := s.peek(1)
	return next != "" && !hasPrefix(next, " ", "-", "+", "@@")
}

func mayFollowHunk(l string) bool {
	return isFence(l) || isBinary(l) || hasPrefix(l, "@@", "--- ", "diff ", "Index: ", "Only in ", endPatch)
}

// readHeader reads "@@ -1,2 +1,3 @@ heading", of which all but "@@" may be missing.
func (h *hunk) readHeader(l string) (stated lineCounts) {
	rest := strings.TrimSpace(strings.TrimLeft(l, "@"))
	ranges, heading, closed := strings.Cut(rest, "@@")
	before, after, _ := strings.Cut(strings.TrimSpace(ranges), " ")
	if start, count, ok := readRange(before, "-"); ok {
		h.numbered = true
		h.start = start
		_, newCount, _ := readRange(after, "+")
		return lineCounts{old: count, new: newCount}
	}
	// Without numbers the heading is an anchor. It may also stand in place of the ranges,
	// as in "@@ func f()" and "@@ func f() @@".
	textInRanges := strings.Trim(ranges, " .,+-?") != "" && !hasPrefix(ranges, "-")
	if !closed || textInRanges {
		heading = strings.TrimSuffix(rest, "@@")
	}
	heading = strings.TrimSpace(heading)
	if strings.Trim(heading, ".") != "" { // "@@ ... @@" names no line
		h.anchors = append(h.anchors, heading)
	}
	return unstatedCounts
}

// readRange reads a range such as "-12,3", which must begin with sign.
func readRange(s, sign string) (start, count int, ok bool) {
	s, signed := strings.CutPrefix(s, sign)
	first, length, counted := strings.Cut(s, ",")
	number, err := strconv.ParseUint(first, 10, 30)
	count = 1
	if counted {
		count, _ = strconv.Atoi(length) // a count is only a hint
	}
	return int(number), count, signed && err == nil
}
