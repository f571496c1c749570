package table

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/kidglove/kidglove/internal/display"
	"github.com/kidglove/kidglove/internal/table/numfmt"
)

// FormatNumber returns a number without separators, and with an exponent only if it is very large or small.
func FormatNumber(x float64) string {
	if size := math.Abs(x); size >= 1e21 || (size != 0 && size < 1e-9) {
		return strconv.FormatFloat(x, 'E', -1, 64)
	}
	return strconv.FormatFloat(x, 'f', -1, 64)
}

// WriteCSV returns rows as Excel opens them, and notes on what it would change.
func WriteCSV(rows [][]Cell) (data []byte, notes []string) {
	out := bytes.NewBufferString("\ufeff") // Without a BOM, Excel takes UTF-8 for the local encoding.
	writer := csv.NewWriter(out)
	writer.UseCRLF = true
	var formula, code, share string
	var fields []string
	parsed := formats{}
	for _, row := range rows {
		fields = fields[:0]
		for _, c := range row {
			field := c.written(parsed)
			switch {
			case c.Kind == Number && c.Text == "" && parsed.of(c).IsPercentage(c.Number):
				share = field
			case c.Kind == Number && len(field) > 1 && field[0] == '0' && isInteger(field):
				code = field
			case c.Kind != Text || field == "":
			case strings.Trim(field, "-") == "": // A dash for a missing value is no formula.
			case strings.ContainsAny(field[:1], "=+-@\t\r"):
				formula = field
				field = "'" + field
			case isInteger(field) && Parse(field).Kind == Text:
				code = field
			}
			fields = append(fields, field)
		}
		_ = writer.Write(fields) // Writing to memory cannot fail.
	}
	writer.Flush()
	if formula != "" {
		notes = append(notes, fmt.Sprintf("Text that a spreadsheet would run as a formula, such as %q, "+
			"was saved with ' before it. An .xlsx file keeps it as it is.", display.Line(formula, 40)))
	}
	if code != "" {
		notes = append(notes, fmt.Sprintf("Excel changes codes such as %q when it opens a CSV. "+
			"An .xlsx file keeps them.", display.Line(code, 40)))
	}
	if share != "" {
		notes = append(notes, fmt.Sprintf("Percentages are saved as fractions, such as %s.", share))
	}
	return out.Bytes(), notes
}

func isInteger(text string) bool {
	digits := strings.TrimPrefix(text, "-")
	return digits != "" && strings.Trim(digits, "0123456789") == ""
}

// written returns a cell as its source wrote it, unless that would now be read as another value,
// as a number with a decimal comma would.
func (c Cell) written(parsed formats) string {
	if c.Kind != Number && c.Kind != Date {
		return c.Text
	}
	again := Parse(c.Text)
	switch {
	case again.Kind == c.Kind && again.Number == c.Number:
		return c.Text
	case c.Kind == Number:
		return c.padded(parsed.of(c))
	}
	return c.String()
}

// padded returns a number with the zeros that its format adds, as in 0.10 or 00123. It is never rounded.
func (c Cell) padded(format *numfmt.Format) string {
	plain := c.digits()
	if c.Format == "" || strings.ContainsAny(plain, "EIN") { // an exponent, Inf or NaN
		return plain
	}
	whole, fraction, _ := strings.Cut(plain, ".")
	digits, places := format.Zeros(c.Number)
	switch {
	case places > len(fraction):
		return whole + "." + fraction + strings.Repeat("0", places-len(fraction))
	case digits > len(whole) && fraction == "" && whole[0] != '-':
		return strings.Repeat("0", digits-len(whole)) + whole
	}
	return plain
}

// formats holds the number formats that have been parsed, by their codes.
type formats map[string]*numfmt.Format

func (f formats) of(c Cell) *numfmt.Format {
	if f[c.Format] == nil {
		f[c.Format] = numfmt.Parse(c.Format)
	}
	return f[c.Format]
}

// digits returns a number in the form that JSON has. An integer keeps the digits that a float64 cannot hold.
func (c Cell) digits() string {
	if n, err := strconv.ParseInt(c.Text, 10, 64); err == nil && float64(n) == c.Number {
		return strconv.FormatInt(n, 10)
	}
	return FormatNumber(c.Number)
}

// WriteJSON returns an array with a row on each line: an object with these keys, or without keys an array.
// No row may be longer than the keys.
func WriteJSON(keys []string, rows [][]Cell) []byte {
	out := bytes.NewBufferString("[")
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	quote := func(text string) {
		_ = encoder.Encode(text) // A string always has an encoding.
		out.Truncate(out.Len() - len("\n"))
	}
	opening, closing := "\n  {", "}"
	if keys == nil {
		opening, closing = "\n  [", "]"
	}
	for n, row := range rows {
		if n > 0 {
			out.WriteString(",")
		}
		out.WriteString(opening)
		for i := range max(len(row), len(keys)) {
			if i > 0 {
				out.WriteString(", ")
			}
			if keys != nil {
				quote(keys[i])
				out.WriteString(": ")
			}
			switch {
			case i >= len(row), row[i].Kind == Blank, row[i].Kind == NoValue:
				out.WriteString("null")
			case row[i].Kind == Bool:
				out.WriteString(strconv.FormatBool(row[i].Number != 0))
			case row[i].Kind == Number && !math.IsInf(row[i].Number, 0) && !math.IsNaN(row[i].Number):
				out.WriteString(row[i].digits())
			default:
				quote(row[i].String())
			}
		}
		out.WriteString(closing)
	}
	out.WriteString("\n]\n")
	return out.Bytes()
}

// A Grid is the rows of a sheet or of a file, held in memory.
type Grid struct {
	Name string
	Rows [][]Cell
}
