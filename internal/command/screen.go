package command

import (
	"bytes"
	"unicode/utf8"
)

// A screen makes terminal output plain. It removes escape sequences and keeps the
// last drawing of a line: text written after a carriage return or a backspace
// replaces all from there on.
type screen struct {
	to    sink
	noise int // how many meaningless control characters were left out

	line   []byte
	cursor int // in line
	shown  int // how much of line has been moved to out
	escape escape
	out    []byte // ready to be passed on
	last   []byte // the end of the last line that was not blank
}

const progressBytes = 240 // the most of a line that a progress report shows

func (s *screen) add(p []byte) {
	for len(p) > 0 {
		if s.escape.isOpen() {
			if s.inEscape(p[0]) {
				p = p[1:]
			}
			continue
		}
		n := plainPrefix(p)
		if n > 0 {
			s.print(p[:n])
		} else {
			var r rune
			r, n = utf8.DecodeRune(p)
			s.control(r)
		}
		p = p[n:]
	}
	if len(s.line) > longLine {
		s.show()
		s.line = s.line[:0]
		s.cursor, s.shown = 0, 0
	}
	s.pass()
}

// plainPrefix counts the bytes before the first control character but tab and newline.
func plainPrefix(p []byte) int {
	for i, b := range p {
		switch {
		case b < ' ' && b != '\n' && b != '\t', b == del,
			b == 0xc2 && i+1 < len(p) && p[i+1] < 0xa0, // U+0080 to U+009F
			b == 0xef && bytes.HasPrefix(p[i:], []byte("\ufeff")):
			return i
		}
	}
	return len(p)
}

func (s *screen) print(p []byte) {
	if p[0] != '\n' {
		s.erase()
	}
	if end := bytes.LastIndexByte(p, '\n') + 1; end > 0 {
		s.show()
		s.out = append(s.out, p[:end]...)
		s.line = s.line[:0]
		s.shown = 0
		p = p[end:]
	}
	s.line = append(s.line, p...)
	s.cursor = len(s.line)
}

// erase drops the line from the cursor on. What was passed on cannot be taken back,
// so the new drawing then gets a line of its own.
func (s *screen) erase() {
	s.line = s.line[:s.cursor]
	if s.cursor < s.shown {
		s.out = append(s.out, '\n')
		s.shown = 0
	}
}

func (s *screen) control(r rune) {
	switch r {
	case '\r':
		s.cursor = 0
	case '\b':
		_, size := utf8.DecodeLastRune(s.line[:s.cursor])
		s.cursor -= size
	case esc:
		s.escape.advance(r)
	case 0: // separates the names that find -print0 and git -z print
		s.print([]byte("␀"))
	case bell, '\f', '\v', 0x0e, 0x0f, '\ufeff': // ordinary in text, and invisible
	default:
		s.noise++
	}
}

// inEscape advances an escape sequence by b, and reports whether b belongs to it.
func (s *screen) inEscape(b byte) bool {
	role := s.escape.advance(rune(b))
	if role == endsControlSequence {
		switch b {
		case 'K': // erase in line
			s.erase()
		case 'G': // to a column, which in a redraw is the first
			s.cursor = 0
		}
	}
	return role != notInSequence
}

// show moves the part of the line that is new to out.
func (s *screen) show() {
	s.out = append(s.out, s.line[s.shown:]...)
	s.shown = len(s.line)
}

// pass hands out to the sink.
func (s *screen) pass() {
	if len(s.out) == 0 {
		return
	}
	if line := lastLine(s.out); len(line) > 0 {
		s.last = append(s.last[:0], line...)
	}
	s.to.add(s.out)
	s.out = s.out[:0]
}

// flush passes on the line that is being drawn.
func (s *screen) flush() {
	s.show()
	s.pass()
}

func (s *screen) unflushed() []byte { return s.line[s.shown:] }

func (s *screen) newestLine() string {
	if line := lastLine(s.line); len(line) > 0 {
		return string(line)
	}
	return string(s.last)
}

func lastLine(p []byte) []byte {
	p = lastBytes(bytes.TrimSpace(p), progressBytes)
	return p[bytes.LastIndexByte(p, '\n')+1:]
}
