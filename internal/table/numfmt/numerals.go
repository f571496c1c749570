package numfmt

import (
	"cmp"
	"strings"
)

// numerals are the characters in which a number is written. The zero value stands for the usual digits.
type numerals struct {
	digits []rune // from 0 to 9
	units  []rune // ten, hundred and thousand, and then the powers of ten thousand
}

// numeralsOf returns the numerals of [DBNum1] to [DBNum3]. Without a language they are Chinese.
// Japanese and Korean have rules of their own, so their numbers keep the usual digits.
func numeralsOf(kind int, language uint64) numerals {
	const simplified, singapore, taiwan, hongKong, macao = 0x804, 0x1004, 0x404, 0xc04, 0x1404
	var capitals, large string
	switch language {
	case 0, simplified, singapore:
		capitals, large = "零壹贰叁肆伍陆柒捌玖", "万亿兆"
	case taiwan, hongKong, macao:
		capitals, large = "零壹貳參肆伍陸柒捌玖", "萬億兆"
	default:
		return numerals{}
	}
	switch kind {
	case 1:
		return numerals{[]rune("〇一二三四五六七八九"), []rune("十百千" + large)}
	case 2:
		return numerals{[]rune(capitals), []rune("拾佰仟" + large)}
	case 3:
		return numerals{digits: []rune("０１２３４５６７８９")}
	}
	return numerals{}
}

// replace writes each digit of a text as its numeral.
func (n numerals) replace(text string) string {
	if n.digits == nil {
		return text
	}
	return strings.Map(func(r rune) rune {
		if '0' <= r && r <= '9' {
			return n.digits[r-'0']
		}
		return r
	}, text)
}

// spell writes a number as General does, which names the units: 105 is 壹佰零伍.
func (n numerals) spell(whole, fraction string) string {
	const maxDigits = 16 // the units go no further
	if n.units != nil && len(whole) <= maxDigits {
		whole = n.withUnits(whole)
	}
	whole = cmp.Or(whole, "0")
	if fraction == "" {
		return n.replace(whole)
	}
	return n.replace(whole + "." + fraction)
}

// withUnits puts its unit after each digit, and leaves one zero for each run of them between digits.
func (n numerals) withUnits(whole string) string {
	var out []rune
	afterZero, groupHasDigits := false, false
	for i, digit := range whole {
		power := len(whole) - 1 - i
		if digit != '0' {
			if afterZero {
				out = append(out, '0')
			}
			out = append(out, digit)
			if power%4 > 0 {
				out = append(out, n.units[power%4-1])
			}
			groupHasDigits = true
		}
		afterZero = digit == '0'
		if power > 0 && power%4 == 0 && groupHasDigits {
			out = append(out, n.units[2+power/4])
			afterZero, groupHasDigits = false, false
		}
	}
	return string(out)
}
