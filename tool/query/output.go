package query

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"path"
	"strings"

	"github.com/kidglove/kidglove"
	"github.com/kidglove/kidglove/internal/display"
	"github.com/kidglove/kidglove/internal/docops"
	"github.com/kidglove/kidglove/internal/fault"
	"github.com/kidglove/kidglove/internal/table"
)

// An encoder returns a file with all the rows of a result, and notes on it.
type encoder func(ctx context.Context, out *result) (data []byte, notes []string, err error)

func (q *querier) encoderFor(name string) (encoder, error) {
	switch extension := strings.ToLower(path.Ext(name)); {
	case extension == ".xlsx" && q.options.Documents == nil:
		return nil, fault.Unsupported.Errorf("this tool was made without documents; save as .csv, .md or .json")
	case extension == ".xlsx":
		return q.encodeWorkbook, nil
	case extension == ".csv":
		return encodeCSV, nil
	case extension == ".md":
		return encodeMarkdown, nil
	case extension == ".json":
		return encodeJSON, nil
	}
	return nil, fault.Invalid.Errorf("output must be a path that ends in .xlsx, .csv, .md or .json, not %s; "+
		"leave it out to only see the rows", display.Quote(name))
}

// save reads the tables and writes the output in one transaction, which fails if one of them changes meanwhile.
func (q *querier) save(ctx context.Context, in arguments) (out result, err error) {
	if q.files.ReadOnly() {
		err := fault.Denied.Errorf("the workspace is read-only, so nothing can be saved")
		return out, fault.WithHint(err, "leave out output, or start without %s", fault.ReadOnly)
	}
	encode, err := q.encoderFor(in.Output)
	if err != nil {
		return out, err
	}
	var file kidglove.Info
	change, err := q.files.Update(ctx, func(tx *kidglove.Tx) error {
		old, err := tx.Stat(ctx, in.Output)
		switch {
		case err == nil && !in.Overwrite:
			return fault.Exists.Errorf("%s exists; choose another output, or set overwrite to replace all of it",
				display.Quote(old.Path))
		case err != nil && !errors.Is(err, fs.ErrNotExist):
			return err
		}
		var data []byte
		err = q.withinLimits(ctx, func(ctx context.Context) (err error) {
			out, err = q.run(ctx, tx, in.SQL, math.MaxInt, old.Path)
			if err != nil {
				return err
			}
			var notes []string
			data, notes, err = encode(ctx, &out)
			out.Notes = append(out.Notes, notes...)
			return err
		})
		if err != nil {
			return err
		}
		if err := tx.WriteFile(ctx, in.Output, data); err != nil {
			return err
		}
		file, err = tx.Stat(ctx, in.Output)
		tx.SetLabel("query " + file.Path)
		return err
	})
	if err != nil {
		return out, err
	}

	out.Change = change.ID
	out.saved = fmt.Sprintf("Saved %s to %s.", count(out.TotalRows, "row"), display.Quote(file.Path))
	out.changed = []string{file.Path}
	switch _, pending := q.files.(*kidglove.Tx); {
	case change.ID != 0:
		out.saved += fmt.Sprintf(" Change %d.", change.ID)
	case !pending:
		out.saved = fmt.Sprintf("Nothing changed: %s already has these rows.", display.Quote(file.Path))
		out.changed = nil
	}
	return out, nil
}

func (q *querier) encodeWorkbook(ctx context.Context, out *result) ([]byte, []string, error) {
	rows := make([][]table.Cell, 1, len(out.Rows)+1)
	formats := make([]string, len(out.Columns))
	for i, name := range out.Columns {
		rows[0] = append(rows[0], table.Cell{Kind: table.Text, Text: name})
		formats[i] = numberFormat(out.Rows, i)
	}
	for _, row := range out.Rows {
		cells := make([]table.Cell, len(row))
		for i, value := range row {
			cells[i] = cellOf(value, formats[i])
		}
		rows = append(rows, cells)
	}
	return docops.Of(q.options.Documents).WriteSheets(ctx, []table.Grid{{Name: "Sheet1", Rows: rows}})
}

// numberFormat returns the format for a column that looks like money, so that its decimal points line up.
func numberFormat(rows [][]any, column int) (format string) {
	for _, row := range rows {
		if n, ok := row[column].(float64); ok && n != math.Trunc(n) {
			if math.Round(n*100)/100 != n {
				return ""
			}
			format = "#,##0.00"
		}
	}
	return format
}

func cellOf(value any, format string) table.Cell {
	const longestNumber = 999_999_999_999_999 // a spreadsheet would lose the last digits of a longer one
	switch value := value.(type) {
	case nil:
		return table.Cell{}
	case float64:
		return table.Cell{Kind: table.Number, Number: value, Format: format}
	case int64:
		if -longestNumber <= value && value <= longestNumber {
			return table.Cell{Kind: table.Number, Number: float64(value), Format: format}
		}
	case string:
		if cell := table.Parse(value); cell.Kind == table.Date && cell.String() == value {
			return cell
		}
	}
	return table.Cell{Kind: table.Text, Text: plain(value)}
}

// plainCells returns the rows for a file of text, in which a date or a long integer needs no other form.
func plainCells(values [][]any) [][]table.Cell {
	rows := make([][]table.Cell, len(values))
	for i, row := range values {
		rows[i] = make([]table.Cell, len(row))
		for j, value := range row {
			switch value := value.(type) {
			case int64:
				rows[i][j] = table.Cell{Kind: table.Number, Number: float64(value), Text: plain(value)}
			case float64:
				rows[i][j] = table.Cell{Kind: table.Number, Number: value}
			case string:
				rows[i][j] = table.Cell{Kind: table.Text, Text: value}
			}
		}
	}
	return rows
}

func encodeCSV(_ context.Context, out *result) ([]byte, []string, error) {
	header := make([]any, len(out.Columns))
	for i, name := range out.Columns {
		header[i] = name
	}
	data, notes := table.WriteCSV(plainCells(append([][]any{header}, out.Rows...)))
	return data, notes, nil
}

func encodeMarkdown(_ context.Context, out *result) ([]byte, []string, error) {
	pairs := []string{"\r\n", "<br>", "\n", "<br>", "\r", "<br>"}
	for _, sign := range "\\|*_`[]<>&~^$" {
		pairs = append(pairs, string(sign), `\`+string(sign))
	}
	escape := strings.NewReplacer(pairs...).Replace
	data := bytes.NewBufferString(markdownHeader(out.Columns, escape))
	for _, row := range out.Rows {
		data.WriteString(markdownRow(row, escape))
	}
	return data.Bytes(), nil, nil
}

// encodeJSON writes an array with an object on each line, whose keys are in the order of the columns.
func encodeJSON(_ context.Context, out *result) ([]byte, []string, error) {
	seen := map[string]bool{}
	for _, name := range out.Columns {
		if seen[name] {
			return nil, nil, fault.Invalid.Errorf("two columns are named %s, and a JSON object would keep only one; "+
				"rename one with AS", quote(name))
		}
		seen[name] = true
	}
	return table.WriteJSON(out.Columns, plainCells(out.Rows)), nil, nil
}
