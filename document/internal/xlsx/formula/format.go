package formula

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/kidglove/kidglove/internal/table/numfmt"
)

// A piece is part of a number format: literal text, or a code such as 0, % or yyyy in lower case.
type piece = numfmt.Piece

var (
	formatPieces = lazy(`(?is)"[^"]*"|[\\_].|\[[^\]]*\]|general|am/pm|y+|m+|d+|h+|s+|.`)
	colour       = lazy(`^\[(black|blue|cyan|green|magenta|red|white|yellow)\]$`)
	elapsed      = lazy(`^\[(h+|m+|s+)\]$`)
)

// sections splits a format at its semicolons, and gives up on codes that are not modelled.
func sections(code string) [][]piece {
	giveUpIf(length(code) > maxLiteral || strings.Contains(code, "上午"))
	all := [][]piece{nil}
	for _, s := range formatPieces().FindAllString(code, -1) {
		lower := strings.ToLower(s)
		p := piece{Text: s}
		switch {
		case s == ";":
			all = append(all, nil)
			continue
		case colour().MatchString(lower):
			continue
		case len(s) > 1 && s[0] == '"':
			p.Text = s[1 : len(s)-1]
		case len(s) > 1 && s[0] == '\\':
			p.Text = s[1:]
		case len(s) > 1 && s[0] == '_':
			p.Text = " "
		case strings.Contains("0#?.,%@/ymdhs", lower[:1]), lower == "general", lower == "am/pm", elapsed().MatchString(lower):
			p = piece{Text: lower, IsCode: true}
		default:
			giveUpIf(s[0] <= unicode.MaxASCII && !strings.Contains("$-+():^&'~{}<>= ", s))
		}
		all[len(all)-1] = append(all[len(all)-1], p)
	}
	giveUpIf(len(all) > 4)
	return all
}

func hasCode(section []piece, firsts string) bool {
	return slices.ContainsFunc(section, func(p piece) bool { return p.IsCode && strings.Contains(firsts, p.Text[:1]) })
}

// format returns a value as TEXT does.
func (c *call) format(v Value, code string) string {
	c.spend(16 * len(code))
	if strings.EqualFold(code, "[$-804]aaaa") { // without the language's number, aaaa depends on the user's
		giveUpIf(v.Kind != Number || v.Number < march1900 || v.Number >= lastSerial-shift1904)
		giveUpIf(v.Number-math.Floor(v.Number) > 1-0.5/secondsPerDay)
		return "星期" + string([]rune("日一二三四五六")[c.weekday(int(v.Number))])
	}
	all := sections(code)
	last := all[len(all)-1]
	x, how := v.Number, sureNumber
	if v.Kind == Text {
		x, how = c.readNumber(v.Text)
	}
	giveUpIf(how == maybeNumber)
	if how == noNumber || v.Kind == Bool {
		if len(all) == 4 || hasCode(last, "@") {
			return fillIn(last, "@", toText(v))
		}
		return toText(v)
	}
	if hasCode(last, "@") {
		giveUpIf(v.Kind != Number || len(all) == 1 && len(last) > 1)
		if len(all) == 1 {
			return general(x)
		}
		all = all[:len(all)-1]
	}
	section, minus := all[0], x < 0
	if x < 0 && len(all) > 1 {
		section, minus = all[1], false
	} else if x == 0 && len(all) > 2 {
		section = all[2]
	}
	switch {
	case hasCode(section, "ymdhs[a"):
		giveUpIf(x < 0)
		return c.formatDate(x, section)
	case hasCode(section, "g"):
		giveUpIf(minus && len(section) > 1)
		if !minus {
			x = math.Abs(x)
		}
		return fillIn(section, "general", general(x))
	}
	shown, isZero := formatNumber(math.Abs(x), section)
	giveUpIf(x < 0 && isZero && (len(all) > 1 || !hasCode(section, "0#?")) && shown != "")
	if minus && !isZero {
		return "-" + shown
	}
	return shown
}

func general(x float64) string {
	s := toText(number(x))
	giveUpIf(len(s) > 10)
	return s
}

// fillIn returns a section with text in place of its only code.
func fillIn(section []piece, code, with string) string {
	var out strings.Builder
	for _, p := range section {
		giveUpIf(p.IsCode && p.Text != code)
		if p.IsCode {
			p.Text = with
		}
		out.WriteString(p.Text)
	}
	return out.String()
}

// formatNumber gives up on the sections and the numbers that Excel may show in another way than numfmt does.
func formatNumber(x float64, section []piece) (shown string, isZero bool) {
	shift, afterPoint := 0, false
	for i, p := range section {
		switch {
		case !p.IsCode:
		case p.Text == "%":
			shift += 2
		case p.Text == ".":
			giveUpIf(afterPoint)
			afterPoint = true
		case p.Text == ",":
			giveUpIf(i == 0 || !hasCode(section[i-1:i], "0#,"))
			if hasCode(section[i:], "0#?") {
				giveUpIf(afterPoint || !hasCode(section[i+1:i+2], "0#") || hasCode(section, "?"))
			} else {
				shift -= 3
			}
		default:
			giveUpIf(!strings.Contains("0#?", p.Text))
		}
	}
	giveUpIf(shiftPoint(x, shift) >= 1e21)
	return numfmt.Fixed(x, section)
}

func (c *call) formatDate(x float64, section []piece) string {
	giveUpIf(x >= lastSerial)
	seconds := int64(math.Round(x * secondsPerDay))
	days := int(seconds / secondsPerDay)
	giveUpIf(days != int(x) && !hasCode(section, "hs["))
	clock := time.Unix(seconds, 0).UTC()
	var out strings.Builder
	for i, p := range section {
		pad := func(n int) { fmt.Fprintf(&out, "%0*d", min(len(strings.Trim(p.Text, "[]")), 2), n) }
		switch unit := p.Text; {
		case !p.IsCode || unit == "/" || unit == "." || unit == ",":
			out.WriteString(unit)
		case unit == "am/pm":
			out.WriteString(clock.Format("PM"))
		case unit[0] == '[':
			pad(int(seconds / [...]int64{3600, 60, 1}[strings.IndexByte("hms", unit[1])]))
		case unit[0] == 'h' && hasCode(section, "a"):
			pad((clock.Hour()+11)%12 + 1)
		case unit[0] == 'h':
			pad(clock.Hour())
		case unit[0] == 's':
			pad(clock.Second())
		case isMinute(section, i):
			pad(clock.Minute())
		default:
			out.WriteString(c.dateUnit(days, unit))
		}
	}
	return out.String()
}

// isMinute reports whether a piece is an m that follows hours or comes before seconds.
func isMinute(section []piece, i int) bool {
	unit := func(step int) byte {
		for j := i + step; j >= 0 && j < len(section); j += step {
			if hasCode(section[j:j+1], "ymdhs[") {
				return strings.TrimPrefix(section[j].Text, "[")[0]
			}
		}
		return 0
	}
	return (section[i].Text == "m" || section[i].Text == "mm") && (unit(-1) == 'h' || unit(1) == 's')
}

func (c *call) dateUnit(days int, unit string) string {
	year, month, day := c.civil(days)
	switch unit {
	case "y", "yy":
		return fmt.Sprintf("%02d", year%100)
	case "yyy", "yyyy":
		return strconv.Itoa(year)
	case "m", "mm":
		return fmt.Sprintf("%0*d", len(unit), month)
	case "d", "dd":
		return fmt.Sprintf("%0*d", len(unit), day)
	case "mmm":
		return time.Month(month).String()[:3]
	case "mmmm":
		return time.Month(month).String()
	case "ddd":
		return c.weekday(days).String()[:3]
	}
	giveUpIf(unit != "dddd")
	return c.weekday(days).String()
}
