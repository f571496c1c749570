// Package numfmt shows a number as one of Excel's number formats says, such as #,##0.00;[Red](#,##0.00).
// Dates and times are left to its callers, which each show them in their own way.
package numfmt

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// A Format is a parsed number format.
type Format struct {
	sections []section // those for numbers
}

// A section is the part of a format between semicolons.
type section struct {
	pieces   []Piece
	when     condition
	numerals int    // the n of [DBNumn], or 0
	language uint64 // the 804 of [$-804], or 0
}

// A Piece is part of a section: literal text, or a code such as 0, % or general, in lower case.
type Piece struct {
	Text   string
	IsCode bool
}

func (p Piece) is(code string) bool { return p.IsCode && p.Text == code }

// isDigit reports whether the piece stands for a digit of the number.
func (p Piece) isDigit() bool { return p.is("0") || p.is("#") || p.is("?") }

func find(pieces []Piece, codes ...string) int {
	return slices.IndexFunc(pieces, func(p Piece) bool { return p.IsCode && slices.Contains(codes, p.Text) })
}

// A condition is the [>=100] that chooses a section. The zero value holds for every number.
type condition struct {
	operator string
	limit    float64
}

func (c condition) holds(x float64) bool {
	switch {
	case c.operator == "":
		return true
	case x < c.limit:
		return strings.Contains(c.operator, "<")
	case x > c.limit:
		return strings.Contains(c.operator, ">")
	}
	return strings.Contains(c.operator, "=")
}

func (c condition) onlyNegative() bool {
	return !strings.Contains(c.operator, ">") && c.limit <= 0 && !c.holds(0)
}

// IsForNumbers reports whether the format is plainly not for dates: its first section shows digits, and no unit of time.
func (f *Format) IsForNumbers() bool {
	if len(f.sections) == 0 {
		return false
	}
	pieces := f.sections[0].pieces
	return find(pieces, "0", "#", "?", "general") >= 0 && find(pieces, "date") < 0
}

// IsPercent reports whether the format shows a hundred times the number. A sign in quotes, as in 0"%", is only text.
func (f *Format) IsPercent() bool {
	return len(f.sections) > 0 && find(f.sections[0].pieces, "%") >= 0
}

// IsForTimes reports whether the format shows a date, a time of day or a duration.
func (f *Format) IsForTimes() bool {
	return len(f.sections) > 0 && find(f.sections[0].pieces, "date") >= 0
}

// Show returns a finite number as the format shows it, without colours and without the characters that fill a cell.
// It returns "" if the format hides the number, or has no section for it that can be shown.
func (f *Format) Show(x float64) string {
	s, showsSign := f.choose(x)
	if s == nil {
		return ""
	}
	shown, isZero := s.show(math.Abs(x))
	if x < 0 && showsSign && !isZero {
		return "-" + shown
	}
	return shown
}

// choose returns the section for a number, and whether a minus sign goes before it.
// A section that only negative numbers reach shows their sign in its own way.
func (f *Format) choose(x float64) (s *section, showsSign bool) {
	if len(f.sections) == 0 {
		return nil, false
	}
	first := f.sections[0].when
	switch {
	case first.operator != "":
	case len(f.sections) == 2 && f.sections[1].when.operator == "":
		first.operator = ">="
	case len(f.sections) > 1:
		first.operator = ">"
	}
	if first.holds(x) {
		return &f.sections[0], !first.onlyNegative()
	}
	if len(f.sections) == 1 {
		return nil, false
	}
	second := f.sections[1].when
	if second.operator == "" && len(f.sections) > 2 {
		second.operator = "<"
	}
	if second.holds(x) {
		restIsNegative := first.limit <= 0 && (first.operator == ">" || first.operator == ">=")
		return &f.sections[1], !second.onlyNegative() && !restIsNegative
	}
	if len(f.sections) == 2 {
		return nil, false
	}
	return &f.sections[2], true
}

// show returns a number that is not negative, and whether it shows as zero or not at all.
func (s *section) show(x float64) (shown string, isZero bool) {
	numerals := numeralsOf(s.numerals, s.language)
	general, exponent, slash := find(s.pieces, "general"), find(s.pieces, "e+", "e-"), fractionBar(s.pieces)
	var parts []string // one for each piece
	switch {
	case find(s.pieces, "date") >= 0:
		return "", true
	case general >= 0:
		parts = texts(s.pieces)
		whole, fraction := round(x, 0, maxPlaces)
		parts[general] = numerals.spell(whole, fraction)
		return strings.Join(parts, ""), x == 0
	case exponent >= 0:
		parts, isZero = scientific(x, s.pieces, exponent), x == 0
	case slash >= 0:
		parts, isZero = fraction(x, s.pieces, slash)
	default:
		parts, isZero = fixed(x, s.pieces)
		dropBarePoint(parts, s.pieces)
	}
	for i, p := range s.pieces {
		if p.IsCode {
			parts[i] = numerals.replace(parts[i])
		}
	}
	return strings.Join(parts, ""), isZero
}

// dropBarePoint takes the point away if #.## leaves no digit after it. Excel shows "12.", which reads as cut off.
func dropBarePoint(parts []string, pieces []Piece) {
	if l := newLayout(pieces); l.fraction != nil && parts[l.fraction[0]] == "" {
		parts[l.point] = strings.TrimSuffix(parts[l.point], ".")
	}
}

func texts(pieces []Piece) []string {
	all := make([]string, len(pieces))
	for i, p := range pieces {
		all[i] = p.Text
	}
	return all
}

// Parse reads a format. Like Excel, it takes a character that is no code for itself.
func Parse(code string) *Format {
	sections := []section{{}}
	for code != "" {
		if code[0] == ';' {
			sections = append(sections, section{})
			code = code[1:]
			continue
		}
		code = sections[len(sections)-1].read(code)
	}
	const forNumbers = 3 // the fourth section is for text, and so is a last one that has @
	if last := len(sections) - 1; find(sections[last].pieces, "@") >= 0 {
		sections = sections[:last]
	}
	return &Format{sections: sections[:min(len(sections), forNumbers)]}
}

// read adds the first piece of code to the section, and returns the rest.
func (s *section) read(code string) (rest string) {
	first, rest := cutRune(code)
	lower := strings.ToLower(code[:min(len(code), len(chineseGeneral))]) // No code is longer.
	piece := Piece{Text: first}
	switch {
	case first == `"`:
		piece.Text, rest, _ = strings.Cut(rest, `"`)
	case first == `\`:
		piece.Text, rest = cutRune(rest)
	case first == "_" || first == "*": // room as wide as the next character, or as the cell has left
		_, rest = cutRune(rest)
		piece.Text = ""
		if first == "_" {
			piece.Text = " "
		}
	case first == "[":
		var inside string
		inside, rest, _ = strings.Cut(rest, "]")
		piece = s.readBracket(inside)
	case strings.HasPrefix(lower, "general"):
		piece, rest = Piece{"general", true}, code[len("general"):]
	case strings.HasPrefix(lower, chineseGeneral):
		piece, rest = Piece{"general", true}, code[len(chineseGeneral):]
	case strings.HasPrefix(lower, "e+"), strings.HasPrefix(lower, "e-"):
		s.pieces = append(s.pieces, Piece{Text: first})
		piece, rest = Piece{lower[:2], true}, code[2:]
	case strings.Contains("0#?.,%/@", first):
		piece.IsCode = true
	case strings.Contains("ymdhs", lower[:1]):
		piece = Piece{"date", true}
	}
	s.pieces = append(s.pieces, piece)
	return rest
}

// chineseGeneral is what a Chinese Excel calls General. Other programs copy it into files.
const chineseGeneral = "g/通用格式"

func cutRune(s string) (first, rest string) {
	_, size := utf8.DecodeRuneInString(s)
	return s[:size], s[size:]
}

// readBracket notes what stands in square brackets, and returns what it shows, such as a currency's symbol.
func (s *section) readBracket(inside string) Piece {
	lower := strings.ToLower(inside)
	number := strings.TrimLeft(inside, "<=>")
	switch {
	case strings.HasPrefix(inside, "$"):
		symbol, locale, _ := strings.Cut(inside[1:], "-")
		id, _ := strconv.ParseUint(locale, 16, 64) // 0 stands for no language
		s.language = id & 0xffff                   // the higher bits choose a calendar
		return Piece{Text: symbol}
	case strings.HasPrefix(lower, "dbnum"):
		s.numerals, _ = strconv.Atoi(lower[len("dbnum"):]) // 0 stands for the usual digits
	case number != inside:
		if limit, err := strconv.ParseFloat(strings.TrimSpace(number), 64); err == nil {
			s.when = condition{operator: strings.TrimSuffix(inside, number), limit: limit}
		}
	case inside != "" && strings.Trim(lower, "hms") == "": // a duration
		return Piece{"date", true}
	}
	return Piece{}
}
