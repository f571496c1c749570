package guide

import (
	"context"
	"encoding/csv"
	"fmt"
	"strings"

	"github.com/kidglove/kidglove/agent/internal/tokens"
)

const (
	maxColumns = 12
	maxRows    = 200
)

// draftTable asks for the columns first, so that a schema can then hold every row to them.
// Sources that do not fit in one prompt give their rows part by part.
func (j *job) draftTable(ctx context.Context, output string, sources []source) (string, error) {
	parts := [][]source{sources}
	if tokens.Count(render(sources)) > j.sourceBudget() {
		parts = nil
		for _, s := range sources {
			if tokens.Count(s.String()) > j.sourceBudget() {
				return "", notDone("%s is too long for the model to read whole, "+
					"and a part would give a wrong table", s.name)
			}
			parts = append(parts, []source{s})
		}
	}
	var head struct{ Columns []string }
	question := "Name the columns of the table that the request asks for. " + j.request.language()
	shape := object(property{"columns", listOf(anyText, 1, maxColumns)})
	if err := j.ask(ctx, j.prompt(render(parts[0]), question), shape, choiceTokens, &head); err != nil {
		return "", err
	}
	table := [][]string{distinct(head.Columns)}
	for _, part := range parts {
		rows, err := j.draftRows(ctx, output, table[0], part)
		if err != nil {
			return "", err
		}
		table = append(table, rows...)
	}
	liftUnits(table)
	return formatTable(output, table), nil
}

var quantity = lazyPattern(`^(-?(?:[1-9][\d,]*|0)(?:\.\d+)?) ?(\pL{1,12})$`)

// liftUnits moves a unit that every cell of a column has into its heading, so that the cells are numbers.
func liftUnits(table [][]string) {
	for column, heading := range table[0] {
		var numbers, units []string
		for _, row := range table[1:] {
			if match := quantity().FindStringSubmatch(row[column]); match != nil {
				numbers = append(numbers, match[1])
				units = append(units, match[2])
			}
		}
		if len(numbers) < max(2, len(table)-1) || len(distinct(units)) > 1 {
			continue
		}
		if strings.ContainsAny(units[0], "年月日号") { // these are dates, and not quantities
			continue
		}
		if !strings.Contains(strings.ToLower(heading), strings.ToLower(units[0])) {
			table[0][column] = fmt.Sprintf("%s (%s)", heading, units[0])
		}
		for i, row := range table[1:] {
			row[column] = numbers[i]
		}
	}
}

// draftRows has the model fill the columns from sources, and sends the rows back once if they have a flaw.
func (j *job) draftRows(ctx context.Context, output string, columns []string, sources []source) ([][]string, error) {
	var cells []property
	for _, column := range columns {
		cells = append(cells, property{column, anyText})
	}
	shape := object(property{"rows", listOf(object(cells...), 1, maxRows)})
	question := fmt.Sprintf("Give all the rows of the table, with the columns %s. Copy names and figures exactly. "+
		"Write a number without its unit, and leave a cell empty if the files do not say.", toJSON(columns))
	var complaint string
	for attempt := 1; ; attempt++ {
		var reply struct{ Rows []map[string]string }
		prompt := j.prompt(render(sources), question+complaint)
		if err := j.ask(ctx, prompt, shape, 2*j.replyTokens(sources), &reply); err != nil {
			return nil, err
		}
		if len(reply.Rows) == maxRows {
			return nil, notDone("%s was not written, since it would have %d rows or more", output, maxRows)
		}
		var rows [][]string
		var text strings.Builder
		for _, fields := range reply.Rows {
			var row []string
			for _, column := range columns {
				row = append(row, strings.TrimSpace(fields[column]))
			}
			rows = append(rows, row)
			text.WriteString("| " + strings.Join(row, " | ") + "\n")
		}
		flaw := j.flawOf(output, text.String(), sources)
		if flaw != "" && attempt == 2 {
			return nil, notDone("%s was not written, since the model's table %s", output, flaw)
		}
		if flaw == "" {
			flaw = omissions(text.String(), sources)
		}
		if flaw == "" || attempt == 2 {
			return rows, nil
		}
		complaint = fmt.Sprintf("\nYour last table %s. Give the rows again.", flaw)
	}
}

// formula is what a spreadsheet would run when it opens a CSV file.
var formula = lazyPattern(`^([=@]|[+-].*[\pL(|])`)

// formatTable returns CSV or TSV, with a quote before each cell that would run as a formula.
// A workbook needs no such quote: it is given as TSV, in which write_file keeps all text as text.
func formatTable(output string, table [][]string) string {
	var text strings.Builder
	w := csv.NewWriter(&text)
	if extension(output) != ".csv" {
		w.Comma = '\t'
	}
	for _, row := range table {
		for i, cell := range row {
			if extension(output) != ".xlsx" && formula().MatchString(cell) {
				row[i] = "'" + cell
			}
		}
	}
	_ = w.WriteAll(table) // a Builder cannot fail
	return text.String()
}

// cellsOf returns the cells of a row of a Markdown table.
func cellsOf(row string) []string {
	const escapedBar = "\x00"
	row = strings.TrimSuffix(strings.TrimPrefix(strings.ReplaceAll(row, `\|`, escapedBar), "|"), "|")
	cells := strings.Split(row, "|")
	for i, cell := range cells {
		cells[i] = strings.ReplaceAll(strings.TrimSpace(cell), escapedBar, "|")
	}
	return cells
}
