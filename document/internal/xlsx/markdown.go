package xlsx

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/kidglove/kidglove/document/internal/markdown"
)

// fromMarkdown returns the tables, each named by the heading above it, and notes on what else there was.
func fromMarkdown(content string) (tables []table, notes []string, err error) {
	if err := markdown.CheckSize(content); err != nil {
		return nil, nil, err
	}
	var c tableCollector
	c.walk(markdown.Parse(content))
	c.endSection()
	if c.strayChart {
		return nil, nil, errStrayChart()
	}
	if slices.ContainsFunc(c.tables, table.hasGridLabels) {
		notes = append(notes, "The Row column and the column letters became cells too; "+
			"if they only came from reading a workbook, write it again without them.")
	}
	if c.surplus != nil {
		notes = append(notes, fmt.Sprintf("Some rows have more cells than the header, so their last cells were joined "+
			"as text: %s.", listSome(c.surplus)))
	}
	return c.tables, append(notes, c.proseNotes()...), nil
}

// A tableCollector gathers the tables of a Markdown document.
type tableCollector struct {
	tables        []table
	leftOut       []string // the first words of each block that has no place in a workbook
	surplus       []string // the cells that hold what their rows have beyond the header
	heading       string   // the last one
	strayChart    bool     // whether a chart has no table before it
	headingUnused bool     // whether no table has taken its name yet
}

func (c *tableCollector) walk(blocks []markdown.Block) {
	for _, block := range blocks {
		switch block.Kind {
		case markdown.Heading:
			c.endSection()
			c.heading = markdown.Plain(block.Spans)
			c.headingUnused = true
		case markdown.Table:
			t := table{name: c.heading, rows: make([][]value, len(block.Rows))}
			for i, row := range block.Rows {
				for _, spans := range row {
					t.rows[i] = append(t.rows[i], fromSpans(spans.WithStrikeMarks()))
				}
			}
			c.noteSurplus(block)
			c.tables = append(c.tables, t)
			c.headingUnused = false
		case markdown.Chart:
			c.addChart(block.Text)
		default:
			c.leaveOut(markdown.Plain(block.Spans) + block.Text)
			c.walk(block.Blocks)
		}
	}
}

// addChart gives a chart to the last table.
func (c *tableCollector) addChart(settings string) {
	if len(c.tables) == 0 {
		c.strayChart = true
		return
	}
	last := &c.tables[len(c.tables)-1]
	last.charts = append(last.charts, settings)
}

// noteSurplus finds the rows that are longer than the header. The parser has joined their last cells with bars.
func (c *tableCollector) noteSurplus(block markdown.Block) {
	for _, row := range block.Rows {
		last := row[len(row)-1]
		if len(last) > 0 && strings.HasPrefix(last[len(last)-1].Text, " | ") {
			c.surplus = append(c.surplus, strconv.Quote(markdown.Plain(last)))
		}
	}
}

// endSection counts a heading with no table under it as prose.
func (c *tableCollector) endSection() {
	if c.headingUnused {
		c.leaveOut(c.heading)
	}
}

func (c *tableCollector) proseNotes() []string {
	if len(c.leftOut) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("Prose outside the tables was left out of the workbook: %s.", listSome(c.leftOut))}
}

func (c *tableCollector) leaveOut(text string) {
	const shown = 20
	runes := []rune(strings.TrimSpace(text))
	if len(runes) > shown {
		runes = append(runes[:shown], '…')
	}
	if len(runes) > 0 {
		c.leftOut = append(c.leftOut, strconv.Quote(string(runes)))
	}
}

// fromSpans returns the value of a table's cell. A link's address follows its text,
// and code that begins with "=" is a formula.
func fromSpans(spans []markdown.Span) value {
	v := value{bold: len(spans) > 0}
	var text strings.Builder
	for i, s := range spans {
		text.WriteString(s.Plain())
		endsLink := s.Link != "" && (i+1 == len(spans) || spans[i+1].Link != s.Link)
		if endsLink && !strings.HasSuffix(s.Link, s.Text) {
			text.WriteString(" (" + s.Link + ")")
		}
		v.bold = v.bold && s.Bold
	}
	v.text = text.String()
	onlyCode := len(spans) == 1 && spans[0].Code
	if onlyCode && len(v.text) > 1 && v.text[0] == '=' {
		v.kind = formulaValue
	}
	return v
}
