package numfmt

import (
	"slices"
	"strings"
)

// Zeros returns the least numbers of digits that the format shows of x before and after its point.
// Both are 0 where it shows another number, such as x in thousands or as a percentage.
// Leading digits are counted only for a code, such as 00000 or 000-0000.
func (f *Format) Zeros(x float64) (whole, fraction int) {
	pieces := f.digitsFor(x)
	l := newLayout(pieces)
	if l.shift != 0 || find(pieces, "e+", "e-", "/", "general", "date") >= 0 {
		return 0, 0
	}
	for n, i := range l.fraction {
		if pieces[i].is("0") {
			fraction = n + 1
		}
	}
	first := find(pieces, "0")
	if l.point >= 0 || first < 0 {
		return 0, fraction
	}
	for _, p := range pieces[first : slices.Max(l.whole)+1] {
		if p.isDigit() {
			whole++
		} else if strings.Trim(p.Text, "- ") != "" { // 0\.0000"万" only makes room for a unit.
			return 0, 0
		}
	}
	return whole, 0
}

// IsPercentage reports whether the format shows x as a percentage.
func (f *Format) IsPercentage(x float64) bool { return find(f.digitsFor(x), "%") >= 0 }

// digitsFor returns the pieces that say which digits x has. A zero that is shown
// as a dash, or not at all, has those of a positive number.
func (f *Format) digitsFor(x float64) []Piece {
	s, _ := f.choose(x)
	switch {
	case s == nil:
		return nil
	case x == 0 && find(s.pieces, "0") < 0:
		return f.sections[0].pieces
	}
	return s.pieces
}
