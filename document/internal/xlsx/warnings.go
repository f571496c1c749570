package xlsx

import (
	"fmt"
	"slices"
	"strings"

	formulas "github.com/kidglove/kidglove/document/internal/xlsx/formula"
	"github.com/kidglove/kidglove/internal/display"
	cells "github.com/kidglove/kidglove/internal/table"
)

// warnings lists the cells that were written as given, though that is probably not what was meant.
type warnings struct {
	bareFormulas []string // text that looks like a formula
	uncounted    []string // text such as 1200元 or (7) that a formula calculates with
}

var (
	bareFormula = lazy("^`?=.*([A-Za-z]\\(|[A-Z]\\$?\\d)")
	figure      = lazy(`^[-+−(（\p{Sc} ]*\p{Nd}[\p{Nd}.,，\p{Zs}]*\D{0,4}$`)
	arithmetic  = lazy(`(?i)^(SUM|AVERAGE|MEDIAN|MIN|MAX|PRODUCT|ROUND|ABS)\($`)
)

// checkText notes text that looks like a formula.
func (w *warnings) checkText(c sheetCell, text string) {
	if strings.Contains(text[:min(2, len(text))], "=") && bareFormula().MatchString(text) {
		w.bareFormulas = append(w.bareFormulas, c.sheet.address(c.point))
	}
}

// checkOperands notes the written cells that formulas do arithmetic with, if they hold text that looks like a number.
func (w *warnings) checkOperands(calc *calculation, stale []calculated) {
	const most = 1000
	var suspects []sheetCell
	for _, c := range calc.book.written {
		if c.kind == "inlineStr" && len(suspects) < most && figure().MatchString(plainText(c.value)) {
			suspects = append(suspects, c)
		}
	}
	for _, reader := range stale {
		if len(suspects) == 0 || !needsNumbers(reader.formula.text) {
			continue
		}
		calc.model.Reads(reader.model, func(s *formulas.Sheet, a formulas.Area) {
			suspects = slices.DeleteFunc(suspects, func(c sheetCell) bool {
				isRead := c.row >= a.Top && c.row <= a.Bottom && c.col >= a.Left && c.col <= a.Right && calc.sheet(c.sheet) == s
				if isRead {
					w.uncounted = append(w.uncounted, c.sheet.address(c.point))
				}
				return isRead
			})
		})
	}
}

// needsNumbers reports whether a formula does arithmetic and nothing else.
func needsNumbers(formula string) bool {
	if !strings.ContainsAny(formula, "+-*/(") || strings.ContainsAny(formula, `&"=<>`) {
		return false
	}
	for _, word := range formulaWords().FindAllString(formula, -1) {
		if strings.HasSuffix(word, "(") && !arithmetic().MatchString(word) {
			return false
		}
	}
	return true
}

func (w *warnings) notes() (notes []string) {
	if w.bareFormulas != nil {
		notes = append(notes, fmt.Sprintf("What looks like a formula was kept as text in %s; "+
			"a formula needs backticks, as `=SUM(B2:B4)`, alone or in a Markdown table.", listSome(w.bareFormulas)))
	}
	if w.uncounted != nil {
		notes = append(notes, fmt.Sprintf("Formulas calculate with %s, where there is text and not a number, "+
			"so their results may be wrong; give bare numbers, with any unit in the header.", listSome(w.uncounted)))
	}
	return notes
}

// listSome lists the first few items, and counts the rest.
func listSome(items []string) string {
	const shown = 10
	return display.List(items, shown)
}

// hasGridLabels reports whether a table has the letters and numbers that reading a sheet adds.
func (t table) hasGridLabels() bool {
	header := t.rows[0]
	return len(header) > 1 && header[0].text == "Row" && !slices.ContainsFunc(header[1:], func(v value) bool {
		p, ok := parsePoint(v.text)
		return !ok || v.text != cells.ColumnName(p.col)
	})
}
