// Package chart draws a table as a bar, line or pie chart.
//
// [New] reads the settings of a chart block (settings.go) and the table before it
// (data.go). For an Office file, [Chart.Embed] gives the parts of a native chart with a
// workbook of its own, and [Chart.Part] one that refers to a sheet. For other files,
// [Chart.Draw] draws it on a [Surface] (draw.go, plot.go). All follow the
// choices in look.go, which keep a chart legible.
package chart

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/kidglove/kidglove/document/internal/markdown"
	"github.com/kidglove/kidglove/internal/fault"
	"github.com/kidglove/kidglove/internal/table"
	"github.com/kidglove/kidglove/internal/table/numfmt"
)

// A Chart is what is to be drawn.
type Chart struct {
	Title string   // may be empty
	Notes []string // sentences for the user on what was left out

	kind       kind
	heading    string // of the categories' column
	categories []string
	dateFormat string // of the categories, if they are dates
	rows       []int  // for each category its row in the table, where the header is 0
	series     []series
}

type kind string

const (
	bar  kind = "bar"
	line kind = "line"
	pie  kind = "pie"
)

// A series is a column of numbers.
type series struct {
	name   string
	column int          // in the table, from 0
	values []table.Cell // one for each category; any but a Number is a gap
	format string       // an Excel number format, or "" for General

	labelFormat string   // the block's own, or ""
	labels      []string // what is written at each value
}

// New returns the chart of a block of the kind [markdown.Chart].
func New(b markdown.Block) (*Chart, error) {
	rows := make([][]table.Cell, len(b.Rows))
	for i, row := range b.Rows {
		for _, spans := range row {
			text := markdown.Plain(spans.WithStrikeMarks())
			cell := table.Parse(text)
			cell.Text = text
			rows[i] = append(rows[i], cell)
		}
	}
	return FromCells(b.Text, rows)
}

// FromCells returns the chart that the text of a chart block makes of some rows. The header comes
// first, and all are of one length. The Text of a cell is what a label shows.
func FromCells(block string, rows [][]table.Cell) (*Chart, error) {
	s, err := parseSettings(block)
	if err != nil {
		return nil, err
	}
	c := &Chart{Title: s.title, kind: s.kind}
	if err := c.read(rows, s.columns); err != nil {
		return nil, err
	}
	for i := range c.series {
		c.series[i].label(s.formats)
	}
	return c, nil
}

// label words the values as the table has them, or in the column's format. They are still drawn exactly.
func (s *series) label(formats []string) {
	var format *numfmt.Format
	if s.column <= len(formats) {
		format = numfmt.Parse(formats[s.column-1])
		if format.IsForNumbers() {
			s.labelFormat = formats[s.column-1]
		}
	}
	for _, v := range s.values {
		text := v.Text
		switch {
		case !isNumber(v) || s.labelFormat == "":
		case strings.EqualFold(s.labelFormat, "General"):
			const digits = 10 // as many as General shows
			text = format.Show(v.Number)
			if math.Abs(v.Number) < math.Pow10(digits) {
				short, _ := strconv.ParseFloat(strconv.FormatFloat(v.Number, 'g', digits, 64), 64)
				text = strconv.FormatFloat(short, 'f', -1, 64)
			}
		default:
			text = format.Show(v.Number)
		}
		s.labels = append(s.labels, table.Trim(text))
	}
}

// Check returns the notes of all the charts in a document, or the error of the first that
// cannot be drawn. After it, a renderer need not report either.
func Check(blocks []markdown.Block) (notes []string, err error) {
	found := find(blocks)
	if err := CheckCount(len(found)); err != nil {
		return nil, err
	}
	for _, b := range found {
		c, err := New(b)
		if err != nil {
			return nil, err
		}
		notes = append(notes, c.Notes...)
	}
	return notes, nil
}

func find(blocks []markdown.Block) (charts []markdown.Block) {
	for _, b := range blocks {
		if b.Kind == markdown.Chart {
			charts = append(charts, b)
		}
		charts = append(charts, find(b.Blocks)...)
	}
	return charts
}

// CheckCount refuses too many charts in one file, since a few bytes of a block copy a whole table.
func CheckCount(charts int) error {
	const most = 200
	if charts > most {
		return fault.TooLarge.Errorf("there are %d charts, and a file may have %d; split it", charts, most)
	}
	return nil
}

// CheckOnSheet is for a chart that refers to its table's own cells. Excel takes any text there for 0.
func (c *Chart) CheckOnSheet() error {
	for _, s := range c.series {
		for i, v := range s.values {
			switch {
			case v.Kind != table.Text:
			case c.kind == line:
				return c.errorf("would fall to 0 in Excel at the text %q, in the column %.40q and the row %.40q; "+
					"leave the cell empty for a gap", v.Text, s.name, c.categories[i])
			default:
				c.notef("may be labelled 0 in Excel where a cell has text such as %q; an empty cell is not", v.Text)
				return nil
			}
		}
	}
	return nil
}

// Description says what the chart shows, for those who cannot see it.
func (c *Chart) Description() string {
	if c.Title != "" {
		return c.Title
	}
	return fmt.Sprintf("A %s chart of %s", c.kind, c.series[0].name)
}

// name tells the chart from others in a message. It follows the word "the".
func (c *Chart) name() string {
	if c.Title == "" {
		return string(c.kind) + " chart"
	}
	return fmt.Sprintf("chart %.40q", c.Title)
}

func (c *Chart) errorf(format string, args ...any) error {
	return fault.Invalid.Errorf("the %s %s", c.name(), fmt.Sprintf(format, args...))
}

func (c *Chart) notef(format string, args ...any) {
	c.Notes = append(c.Notes, fmt.Sprintf("The %s %s.", c.name(), fmt.Sprintf(format, args...)))
}

// DrawsAll reports whether a chart block can be drawn, with each row and column of its table.
func DrawsAll(b markdown.Block) bool {
	c, err := New(b)
	return err == nil && len(c.rows) == len(b.Rows)-1 && len(c.series) == len(b.Rows[0])-1
}

// WritesValues reports whether the drawing of a chart block gives each value in figures. A pie gives only shares.
func WritesValues(b markdown.Block) bool {
	c, err := New(b)
	return err == nil && c.kind != pie && c.showsValues()
}
