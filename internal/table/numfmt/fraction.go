package numfmt

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
)

// fractionBar returns the place of the / in a section such as # ?/? or # ??/16, or -1.
func fractionBar(pieces []Piece) int {
	bar := find(pieces, "/")
	if bar < 1 || bar+1 == len(pieces) || !pieces[bar-1].isDigit() || !inDenominator(pieces[bar+1]) {
		return -1
	}
	return bar
}

func inDenominator(p Piece) bool {
	return p.isDigit() || len(p.Text) == 1 && '1' <= p.Text[0] && p.Text[0] <= '9'
}

// fraction shows x as a common fraction, after its whole part if the pieces have a place for that.
func fraction(x float64, pieces []Piece, bar int) (parts []string, isZero bool) {
	start, end := bar, bar+1 // of the fraction among the pieces
	for start > 0 && pieces[start-1].isDigit() {
		start--
	}
	for end < len(pieces) && inDenominator(pieces[end]) {
		end++
	}
	before := newLayout(pieces[:start])
	whole, rest := math.Modf(x)
	numerator, denominator := nearest(rest, strings.Join(texts(pieces[bar+1:end]), ""))
	if before.whole == nil {
		whole, numerator = 0, whole*denominator+numerator
	} else if numerator == denominator {
		whole, numerator = whole+1, 0
	}

	wholeDigits, _ := round(whole, 0, 0)
	middle := make([]string, end-start)
	if numerator == 0 && before.whole != nil {
		wholeDigits = cmp.Or(wholeDigits, "0")
	} else {
		copy(middle, newLayout(pieces[start:bar]).fill(strconv.FormatFloat(numerator, 'f', 0, 64), ""))
		middle[bar-start] = "/" + strconv.FormatFloat(denominator, 'f', 0, 64)
	}
	return slices.Concat(before.fill(wholeDigits, ""), middle, texts(pieces[end:])), whole+numerator == 0
}

// nearest returns the fraction that is nearest to x, which is below 1.
// The code is the denominator itself, or has a character for each digit that it may have.
func nearest(x float64, code string) (numerator, denominator float64) {
	if given, err := strconv.ParseUint(code, 10, 32); err == nil && given > 0 {
		return math.Round(x * float64(given)), float64(given)
	}
	limit := math.Pow10(min(len(code), precision/2)) - 1
	// The nearest is the last convergent of the continued fraction within the limit, or lies on the way to the next.
	lastNumerator, lastDenominator := 1.0, 0.0
	numerator, denominator = 0, 1
	for rest := x; rest > 0; {
		var term float64
		term, rest = math.Modf(1 / rest)
		steps := min(term, math.Floor((limit-lastDenominator)/denominator))
		n, d := lastNumerator+steps*numerator, lastDenominator+steps*denominator
		if steps < term {
			if math.Abs(n/d-x) < math.Abs(numerator/denominator-x) {
				return n, d
			}
			break
		}
		lastNumerator, lastDenominator, numerator, denominator = numerator, denominator, n, d
	}
	return numerator, denominator
}
