package numfmt

import (
	"slices"
	"strconv"
	"strings"
)

const (
	precision = 15  // the digits that Excel keeps of a number
	maxPlaces = 340 // more than any number has after its point
)

// significant returns the digits that Excel keeps of x, and the power of ten of the first.
func significant(x float64) (digits string, exponent int) {
	mantissa, power, _ := strings.Cut(strconv.FormatFloat(x, 'e', precision-1, 64), "e")
	exponent, _ = strconv.Atoi(power)
	return mantissa[:1] + mantissa[2:], exponent
}

// round returns the digits of x times ten to the shift, rounded to some places, without leading or trailing zeros.
// It rounds the decimal digits, as Excel does: in binary, 1.005 is a little less and would be rounded down.
func round(x float64, shift, places int) (whole, fraction string) {
	digits, exponent := significant(x)
	point := exponent + shift + 1 // how many digits stand before it
	kept := point + places
	if kept < 0 {
		return "", ""
	}
	if kept < precision {
		n, _ := strconv.ParseInt(digits[:kept+1], 10, 64)
		digits = strconv.FormatInt((n+5)/10, 10)
		point = len(digits) - places
	}
	digits = strings.Repeat("0", max(0, -point)) + digits + strings.Repeat("0", max(0, point-len(digits)))
	point = max(0, point)
	return strings.TrimLeft(digits[:point], "0"), strings.TrimRight(digits[point:], "0")
}

// A layout is what the codes of a section say about the digits of a number.
type layout struct {
	pieces          []Piece
	whole, fraction []int // the places of the digits among the pieces
	point           int   // likewise, or -1
	commas          []int // likewise, of those that are not shown where they stand
	shift           int   // by how many places % and trailing commas move the point
	grouped         bool
}

func newLayout(pieces []Piece) layout {
	l := layout{pieces: pieces, point: -1}
	for i, p := range pieces {
		switch {
		case p.is("%"):
			l.shift += 2
		case p.is(".") && l.point < 0:
			l.point = i
		case p.is(",") && l.whole == nil && l.point < 0:
		case p.is(","):
			l.commas = append(l.commas, i)
			if i+1 == len(pieces) || !pieces[i+1].isDigit() {
				l.shift -= 3
			} else if l.point < 0 {
				l.grouped = true
			}
		case p.isDigit() && l.point < 0:
			l.whole = append(l.whole, i)
		case p.isDigit():
			l.fraction = append(l.fraction, i)
		}
	}
	return l
}

// padding returns what a code for a digit shows where the number has none.
func padding(code string) string { return [...]string{"0", " ", ""}[strings.Index("0?#", code)] }

// fill returns what each piece shows of a number's digits. The first takes all that the others leave.
func (l layout) fill(whole, fraction string) []string {
	parts := texts(l.pieces)
	for _, i := range l.commas {
		parts[i] = ""
	}
	for n, i := range l.fraction {
		parts[i] = padding(l.pieces[i].Text)
		if n < len(fraction) {
			parts[i] = fraction[n : n+1]
		}
	}
	if l.whole == nil && l.point >= 0 {
		parts[l.point] = whole + "."
	}
	written := 0 // digits, from the right
	for n, i := range slices.Backward(l.whole) {
		digits := padding(l.pieces[i].Text)
		if whole != "" {
			cut := len(whole) - 1
			if n == 0 {
				cut = 0
			}
			whole, digits = whole[:cut], whole[cut:]
		}
		var part []byte // backwards
		for _, d := range slices.Backward([]byte(digits)) {
			if l.grouped && written > 0 && written%3 == 0 && d != ' ' {
				part = append(part, ',')
			}
			part = append(part, d)
			written++
		}
		slices.Reverse(part)
		parts[i] = string(part)
	}
	return parts
}

// Fixed shows a number that is not negative by a section with neither an exponent nor a fraction bar.
// It also reports whether the number shows as zero, or not at all.
func Fixed(x float64, section []Piece) (shown string, isZero bool) {
	parts, isZero := fixed(x, section)
	return strings.Join(parts, ""), isZero
}

func fixed(x float64, pieces []Piece) (parts []string, isZero bool) {
	l := newLayout(pieces)
	whole, fraction := round(x, l.shift, len(l.fraction))
	return l.fill(whole, fraction), whole+fraction == "" || l.whole == nil && l.point < 0
}

// scientific shows x by pieces such as 0.00E+00, of which the one at sign is the exponent's.
func scientific(x float64, pieces []Piece, sign int) []string {
	mantissa := newLayout(pieces[:sign])
	step := len(mantissa.whole) // with ##0, the exponent is a multiple of three
	power := 0
	if x != 0 {
		_, power = significant(x)
		if step == 0 {
			power++
		} else {
			power -= (power%step + step) % step
		}
	}
	whole, fraction := round(x, -power, len(mantissa.fraction))
	if len(whole) > step { // it was rounded up to the next power
		power += max(step, 1)
		whole, fraction = round(x, -power, len(mantissa.fraction))
	}
	if x == 0 && step > 0 {
		whole = "0"
	}
	signText := ""
	if power < 0 {
		signText, power = "-", -power
	} else if pieces[sign].is("e+") {
		signText = "+"
	}
	exponent := newLayout(pieces[sign+1:]).fill(strconv.Itoa(power), "")
	return slices.Concat(mantissa.fill(whole, fraction), []string{signText}, exponent)
}
