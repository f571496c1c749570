package xlsx

import (
	"strings"

	"github.com/kidglove/kidglove/document/internal/markdown"
	"github.com/kidglove/kidglove/internal/fault"
	cells "github.com/kidglove/kidglove/internal/table"
)

// A table is rows of values, which may differ in length.
type table struct {
	name   string
	rows   [][]value
	charts []string // the text of each chart block that draws it
}

func (t table) columns() (n int) {
	for _, row := range t.rows {
		n = max(n, len(row))
	}
	return n
}

// checkCellCount refuses rows that are too many to hold as a book.
func checkCellCount(count int) error {
	if count > maxCells {
		return fault.TooLarge.Errorf("the workbook would have over %d cells; split it, or write a .csv", maxCells)
	}
	return nil
}

func countCells[Cell any](rows [][]Cell) (count int) {
	for _, row := range rows {
		count += len(row)
	}
	return count
}

// fits checks the table against Excel's limits, with its first cell at p.
func (t table) fits(p point) error {
	if p.row+len(t.rows)-1 > maxRows {
		return fault.TooLarge.Errorf("the table passes row %d, the last of an Excel sheet; "+
			"split it, or write a .csv", maxRows)
	}
	if p.col+t.columns()-1 > maxColumns {
		return fault.TooLarge.Errorf("the table passes column %d, the last of an Excel sheet; "+
			"split it, or write a .csv", maxColumns)
	}
	return nil
}

var (
	delimiterRow = lazy(`(?m)^[ \t>]*(\|[ \t]*:?-|:?-+:?[ \t]*\|)[-:| \t]*\r?$`)
	headingFirst = lazy(`^\s*#{1,6} [^,;\t\n]*(\n|$)`)
	barredRows   = lazy(`^\s*(\|.*\|\s*)+$`)
	chartFence   = lazy("(?im)^(```|~~~) *chart\\s*$")
	formulaSpan  = lazy("^`(=[^`\n]+)`$")
)

// parse finds the tables in Markdown, CSV, TSV or JSON.
func parse(content string) (tables []table, notes []string, err error) {
	if chartFence().MatchString(content) && !delimiterRow().MatchString(content) {
		return nil, nil, errStrayChart()
	}
	content, notes, err = unwrap(strings.TrimPrefix(content, "\ufeff"))
	if err != nil {
		return nil, nil, err
	}
	tables, more, err := parseUnwrapped(content)
	return tables, append(notes, more...), err
}

func parseUnwrapped(content string) (tables []table, notes []string, err error) {
	if m := formulaSpan().FindStringSubmatch(strings.TrimSpace(content)); m != nil { // Markdown for one cell
		return oneTable([][]value{{{text: m[1], kind: formulaValue}}}, nil)
	}
	if cells.IsJSON(content) {
		return parseJSON(content)
	}
	if barredRows().MatchString(content) && !delimiterRow().MatchString(content) {
		content = withDelimiterRow(content)
	}
	if strings.Contains(content, "|") && delimiterRow().MatchString(content) {
		if tables, notes, err := fromMarkdown(content); len(tables) > 0 || err != nil {
			return tables, notes, err
		}
	}
	rows, notes, err := readRows(cells.ReadCSV, strings.TrimLeft(content, "\r\n"))
	// Text under a heading is prose. But if it ends in even rows, it is CSV with a comment on top.
	if headingFirst().MatchString(content) && !endsEvenly(rows) {
		return oneTable(nil, nil)
	}
	if err != nil {
		return nil, nil, err
	}
	return oneTable(rows, append(notes, raggedNotes(rows)...))
}

// parseJSON reads rows, or one object whose members are arrays of rows, each for a sheet.
func parseJSON(content string) (tables []table, notes []string, err error) {
	members, others := cells.Members(content)
	if members == nil {
		rows, notes, err := readRows(cells.ReadJSON, content)
		if err != nil {
			return nil, nil, err
		}
		return oneTable(rows, notes)
	}
	for _, member := range members {
		rows, more, err := readRows(cells.ReadJSON, member.Rows)
		if err != nil {
			return nil, nil, err
		}
		tables = append(tables, table{name: member.Name, rows: rows})
		notes = append(notes, more...)
	}
	if others != nil {
		notes = append(notes, "These members of the JSON object hold no rows, and were left out: "+listSome(others)+".")
	}
	return tables, notes, nil
}

// oneTable returns rows as the result of parse. It is an error if they have no cells.
func oneTable(rows [][]value, notes []string) ([]table, []string, error) {
	t := table{rows: rows}
	if t.columns() == 0 {
		return nil, nil, fault.Invalid.Errorf("the content has no table; " +
			"give a Markdown table (with its |---| line), CSV, TSV or JSON rows")
	}
	return []table{t}, notes, nil
}

// withDelimiterRow makes a table of rows that have no header, as for the middle of a sheet.
func withDelimiterRow(rows string) string {
	first, rest, _ := strings.Cut(strings.TrimSpace(rows), "\n")
	bars := strings.Count(first, "|") - strings.Count(first, `\|`)
	return first + "\n" + markdown.Separator(bars-1) + rest
}

// endsEvenly reports whether the last two rows have the same number of fields, and more than one.
func endsEvenly(rows [][]value) bool {
	n := len(rows)
	return n > 2 && len(rows[n-1]) > 1 && len(rows[n-1]) == len(rows[n-2])
}
