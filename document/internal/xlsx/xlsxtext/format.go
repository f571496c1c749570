package xlsxtext

import (
	"math"
	"strconv"
	"strings"

	"github.com/kidglove/kidglove/document/internal/ooxml"
	"github.com/kidglove/kidglove/internal/table"
	"github.com/kidglove/kidglove/internal/table/numfmt"
)

// formats shows numbers as a workbook's styles say.
type formats struct {
	date1904 bool
	byStyle  []*format // nil where numbers are shown as they are
	byCode   map[string]*format
}

// A format is a number format, such as #,##0.00.
type format struct {
	code   string
	number *numfmt.Format // nil until the code is parsed
	date   *dateFormat    // nil unless it is for dates or times
}

func (f *format) parse() {
	f.number = numfmt.Parse(f.code)
	if !f.number.IsForNumbers() { // the parser of dates would take the e of 0.0e-0 or the G of G/通用格式 for an era
		f.date = parseDateFormat(f.code)
	}
}

// isPlain reports whether numbers are to be shown as they are stored.
func (f *format) isPlain() bool {
	const maxCode = 255 // Excel's own limit
	return f.code == "" || f.code == "@" || strings.EqualFold(f.code, "General") || len(f.code) > maxCode
}

func (f *formats) load(p *ooxml.Package, part string) error {
	type numberFormat struct {
		ID   int    `xml:"numFmtId,attr"`
		Code string `xml:"formatCode,attr"`
	}
	var styles struct {
		Custom []numberFormat `xml:"numFmts>numFmt"`
		Cells  []numberFormat `xml:"cellXfs>xf"`
	}
	if err := p.Decode(part, &styles); err != nil {
		return err
	}
	byID := map[int]*format{}
	for _, custom := range styles.Custom {
		byID[custom.ID] = &format{code: custom.Code}
	}
	for _, style := range styles.Cells {
		if byID[style.ID] == nil {
			byID[style.ID] = &format{code: builtIn(style.ID)}
		}
		use := byID[style.ID]
		if use.isPlain() {
			use = nil
		}
		f.byStyle = append(f.byStyle, use)
	}
	return nil
}

// builtIn returns the code of a format that files name only by number. The East
// Asian ones are read as Chinese, and currencies, which depend on the reader's
// country, have no symbol.
func builtIn(id int) string {
	switch id {
	case 1:
		return "0"
	case 2:
		return "0.00"
	case 3, 5, 6, 37, 38, 41, 42:
		return "#,##0"
	case 4, 7, 8, 39, 40, 43, 44:
		return "#,##0.00"
	case 9:
		return "0%"
	case 10:
		return "0.00%"
	case 14, 15, 16, 17, 30, 71, 72, 73, 74, 81:
		return "yyyy-mm-dd"
	case 18, 19, 20, 21, 45, 47, 75, 76, 78, 80:
		return "hh:mm:ss"
	case 22, 77:
		return "yyyy-mm-dd hh:mm:ss"
	case 46, 79:
		return "[h]:mm:ss"
	case 27, 36, 50, 52, 57:
		return `yyyy"年"m"月"`
	case 28, 29, 51, 53, 54, 58:
		return `m"月"d"日"`
	case 31:
		return `yyyy"年"m"月"d"日"`
	case 32:
		return `h"时"mm"分"`
	case 33:
		return `h"时"mm"分"ss"秒"`
	case 34, 55:
		return `上午/下午h"时"mm"分"`
	case 35, 56:
		return `上午/下午h"时"mm"分"ss"秒"`
	}
	return ""
}

// of returns the format of a style, or nil if it shows numbers as they are.
func (f *formats) of(style int) *format {
	if style < 0 || style >= len(f.byStyle) {
		return nil
	}
	use := f.byStyle[style]
	if use != nil && use.number == nil {
		use.parse()
	}
	return use
}

// withCode returns the format that has a code, or nil if it shows numbers as they are.
func (f *formats) withCode(code string) *format {
	use, known := f.byCode[code]
	if known {
		return use
	}
	use = &format{code: code}
	if use.isPlain() {
		return nil
	}
	if f.byCode == nil {
		f.byCode = map[string]*format{}
	}
	use.parse()
	f.byCode[code] = use
	return use
}

// showDate returns a date as ISO, unless its format spells it out.
func (f *formats) showDate(c table.Cell) string {
	const march1900 = 61 // before it, Excel's days are one behind
	use := f.withCode(c.Format)
	if use != nil && use.date != nil && use.date.spelledOut && (c.Number < 1 || c.Number >= march1900) {
		if text, ok := use.date.show(c.Number, false); ok {
			return text
		}
	}
	return c.Text
}

// show returns a number as displayed, and the value beside it if that hides some of it.
func (f *formats) show(value float64, use *format) string {
	stored := decimal(value)
	if use == nil {
		return stored
	}
	if use.date != nil {
		if text, ok := use.date.show(value, f.date1904); ok {
			return text
		}
		return stored
	}
	shown := strings.TrimSpace(use.number.Show(value))
	switch {
	case shown == "" || shown == stored:
		return stored
	case showsDigits(shown, stored) && (value >= 0 || minusSigns(shown) > minusSigns(use.number.Show(-value))):
		return shown
	}
	return shown + " (" + stored + ")"
}

// decimal writes a number in full, without the noise of binary fractions: 0.3 and not 0.30000000000000004.
func decimal(value float64) string {
	// Excel keeps 15 digits. If those end in zeros, what follows them is noise.
	rounded := strconv.FormatFloat(value, 'e', 14, 64)
	if strings.Contains(rounded, "00e") && value != math.Trunc(value) {
		value, _ = strconv.ParseFloat(rounded, 64)
	}
	if size := math.Abs(value); size != 0 && (size < 1e-12 || size >= 1e21) {
		return strconv.FormatFloat(value, 'E', -1, 64)
	}
	return strconv.FormatFloat(value, 'f', -1, 64)
}

// minusSigns counts the characters that may say that a number is negative. They say
// nothing if the positive number has them too, as with the unit in 5.00(元).
func minusSigns(shown string) int { return strings.Count(shown, "-") + strings.Count(shown, "(") }

// showsDigits reports whether a displayed number has all the digits of the stored one.
func showsDigits(shown, stored string) bool {
	digits := strings.Map(func(r rune) rune {
		if r == '.' || '0' <= r && r <= '9' {
			return r
		}
		return -1
	}, shown)
	whole, fraction, _ := strings.Cut(digits, ".")
	if strings.Contains(shown, "%") { // move the point two places to the left
		whole = "00" + whole
		whole, fraction = whole[:len(whole)-2], whole[len(whole)-2:]+fraction
	}
	wantWhole, wantFraction, _ := strings.Cut(stored, ".")
	sameWhole := strings.TrimLeft(whole, "0") == strings.TrimLeft(wantWhole, "-0")
	sameFraction := strings.TrimRight(fraction, "0") == wantFraction
	return digits != "" && sameWhole && sameFraction
}
