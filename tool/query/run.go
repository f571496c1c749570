package query

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"golang.org/x/text/width"

	"github.com/kidglove/kidglove"
	"github.com/kidglove/kidglove/internal/display"
	"github.com/kidglove/kidglove/internal/fault"
	"github.com/kidglove/kidglove/internal/table"
	"github.com/kidglove/kidglove/tool/query/internal/engine"
	"github.com/kidglove/kidglove/tool/query/internal/statement"
)

// An execution is one statement on its way through SQLite.
type execution struct {
	*querier
	files     kidglove.Files // the querier's, or a transaction on them
	output    string         // the true path of the file that the rows will replace, if there is one
	statement *statement.Statement
	db        *engine.DB
	tables    []*source
	found     []selection // what the tables' names stood for before their files were read
	notes     []string
}

func (e *execution) note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(e.notes, note) {
		e.notes = append(e.notes, note)
	}
}

var errTablesChanged = errors.New("a table changed while the tables were read")

// run returns the first keep rows of a statement, and counts the rest. Its files are read one after another, so it
// starts again if one of them changes meanwhile: a total could otherwise count half of someone's commit.
func (q *querier) run(ctx context.Context, files kidglove.Files, sql string, keep int, output string) (result, error) {
	const attempts = 3
	for attempt := 1; ; attempt++ {
		e := &execution{querier: q, files: files, output: output, statement: statement.Parse(sql)}
		out, err := e.run(ctx, keep, attempt == attempts)
		if !errors.Is(err, errTablesChanged) {
			return out, err
		}
	}
}

// run makes one attempt. The last goes on with tables that have changed, since a log may never stand still.
func (e *execution) run(ctx context.Context, keep int, isLast bool) (result, error) {
	if !e.statement.IsOneSelect() {
		return result{}, fault.Invalid.Errorf("%w; for example: SELECT * FROM 'sales.csv' LIMIT 5", engine.ErrNotSelect)
	}
	db, err := engine.Open(ctx, e.options.Bytes)
	if err != nil {
		return result{}, err
	}
	defer db.Close()
	e.db = db
	err = e.prepare(ctx)
	if name := e.changedTable(ctx); name != "" {
		if !isLast {
			return result{}, errTablesChanged
		}
		e.note("'%s' kept changing while the files were read, so some rows may be from before a change "+
			"and some from after it.", name)
	}
	if err != nil {
		return result{}, e.explain(err)
	}
	out, err := e.collect(keep)
	if err != nil {
		return result{}, e.explain(err)
	}
	e.noteTraps()
	out.Notes = e.notes
	return out, nil
}

// prepare compiles the statement, and loads each table as SQLite misses it.
func (e *execution) prepare(ctx context.Context) error {
	for {
		err := e.db.Prepare(e.statement.SQL())
		name, missing := engine.MissingTable(err)
		if !missing || slices.ContainsFunc(e.tables, func(t *source) bool { return t.name == name }) {
			return e.loadForError(ctx, err)
		}
		if !e.statement.Quotes(name) {
			return fault.Invalid.Errorf("there is no table %s; a table is a file's path in single quotes, "+
				"as in FROM 'sales.csv'", display.Quote(name))
		}
		if other := e.statement.OtherSpelling(name); other != "" {
			return fault.Invalid.Errorf("SQL cannot tell '%s' from '%s'; spell one file the same each time, "+
				"or put ./ before one of two files", name, other)
		}
		t, err := e.load(ctx, name)
		if err != nil {
			return err
		}
		e.tables = append(e.tables, t)
		if err := e.db.AddTable(name, t.rows, e.columns(t)); err != nil {
			return err
		}
	}
}

// loadForError returns err. SQLite finds a syntax error before it misses any table,
// so the tables that the statement seems to name are loaded here, for the message to show their columns.
func (e *execution) loadForError(ctx context.Context, err error) error {
	if _, ok := errors.AsType[engine.Error](err); !ok || e.tables != nil {
		return err
	}
	for _, name := range e.statement.Tables() {
		if t, err := e.load(ctx, name); err == nil {
			e.tables = append(e.tables, t)
		}
	}
	return err
}

// explain adds to SQLite's complaint what the tables look like.
func (e *execution) explain(err error) error {
	complaint, ok := errors.AsType[engine.Error](err)
	if !ok {
		return err
	}
	message := display.Safe(statement.Restore(string(complaint)))
	if errors.Is(err, engine.ErrNotSelect) {
		return fault.Invalid.Errorf("%s", message)
	}
	missing, isColumn := strings.CutPrefix(message, "no such column: ")
	// SQLite's advice would turn a misspelt name into text, and so the error into a wrong answer.
	missing, _, _ = strings.Cut(missing, " - should this be")
	if isColumn {
		message = "no such column: " + missing
	}
	switch similar := e.similarColumns(missing); {
	case isColumn && similar != nil:
		message += "; did you mean " + display.List(similar, 3) + "?"
	case isColumn || strings.HasSuffix(message, "syntax error"):
		message += `. A column's name with spaces or signs goes in "double quotes", and text in 'single quotes'.`
	}
	if !strings.Contains(message, "did you mean") && strings.ContainsAny(string(complaint), "，（）；＝‘’“”") {
		message += "\nSQL needs the plain signs , ( ) = and ', not the full-width or curly ones."
	}
	for _, t := range e.tables {
		message += "\n\n" + t.preview()
	}
	if e.notes != nil {
		message += "\n\n" + strings.Join(e.notes, "\n")
	}
	return fault.Invalid.Errorf("%s", message)
}

// similarColumns returns the columns whose names differ from a missing one only in spaces and the width
// of signs, or else those whose names contain it. Each is written as SQL needs it.
func (e *execution) similarColumns(missing string) []string {
	fold := func(name string) string {
		return strings.ToLower(strings.Join(strings.Fields(width.Fold.String(name)), ""))
	}
	if _, name, qualified := strings.Cut(missing, "."); qualified && missing[0] != '"' {
		missing = name
	}
	missing = strings.Trim(missing, `"`)
	var alike, longer []string
	for _, t := range e.tables {
		for _, c := range t.columns {
			name := `"` + display.Safe(strings.ReplaceAll(c.name, `"`, `""`)) + `"`
			switch {
			case strings.EqualFold(c.name, missing), slices.Contains(alike, name), slices.Contains(longer, name):
			case fold(c.name) == fold(missing):
				alike = append(alike, name)
			case len(fold(missing)) > 2 && strings.Contains(fold(c.name), fold(missing)):
				longer = append(longer, name)
			}
		}
	}
	if alike != nil {
		return alike
	}
	return longer
}

func (e *execution) collect(keep int) (out result, err error) {
	const bytesPerValue = 64 // also what the value takes on its way into a file
	columns := e.db.Columns()
	for _, column := range columns {
		out.Columns = append(out.Columns, statement.Restore(column.Name))
	}
	for {
		more, err := e.db.Step()
		if !more || err != nil {
			e.removeNoise(out.Rows, columns)
			return out, err
		}
		out.TotalRows++
		if len(out.Rows) == keep {
			continue
		}
		row := make([]any, len(columns))
		bytes := bytesPerValue * len(row)
		for i := range row {
			row[i] = e.db.Column(i)
			switch value := row[i].(type) {
			case string:
				bytes += 2 * len(value)
			case float64:
				if math.IsInf(value, 0) {
					return out, fault.Invalid.Errorf("%s is too large a number in row %d", out.Columns[i], out.TotalRows)
				}
			}
		}
		if err := e.db.Reserve(int64(bytes)); err != nil {
			return out, err
		}
		out.Rows = append(out.Rows, row)
	}
}

// removeNoise rounds away the digits that come from computing in binary.
func (e *execution) removeNoise(rows [][]any, columns []engine.ResultColumn) {
	// A difference keeps the error of the larger numbers that it came from: 1200.5 - 1200.4 is 0.0999999999999091.
	// A quotient's digits are real, so less is taken for noise where there may be one.
	const places = 4
	noise := 0.0
	switch {
	case !e.statement.Has("-") && !e.statement.Has("+"):
	case e.statement.Has("/") || e.statement.Has("avg"):
		noise = min(0x1p-51*e.db.Largest, 1e-11)
	default:
		noise = min(0x1p-51*e.db.Largest, 1e-6)
	}
	written := e.writtenInFull(rows)
	for _, row := range rows {
		for i, value := range row {
			n, ok := value.(float64)
			if !ok || written[n] {
				continue
			}
			if columns[i].Computed && noise > 0 {
				n = engine.Snap(n, places, noise)
			}
			row[i] = engine.Significant(n) + 0 // Adding zero turns -0 into 0.
		}
	}
}

// writtenInFull returns those of the rows' numbers with more than 15 digits that a table has as text.
// Their last digits are the user's data, and no noise. It notes one that a float64 cannot hold.
func (e *execution) writtenInFull(rows [][]any) map[float64]bool {
	written := map[float64]bool{}
	for _, row := range rows {
		for _, value := range row {
			if n, ok := value.(float64); ok && engine.Significant(n) != n {
				written[n] = false
			}
		}
	}
	if len(written) == 0 {
		return nil
	}
	noted := false
	for _, t := range e.tables {
		for _, c := range t.columns {
			if e.statement.Use(c.name) == 0 {
				continue
			}
			for row := range t.rows {
				cell, _ := c.cell(row)
				if cell.Kind != table.Number || len(cell.Text) <= 15 {
					continue
				}
				if _, inResult := written[cell.Number]; !inResult {
					continue
				}
				written[cell.Number] = true
				if shown := plain(cell.Number); !noted && significantDigits(shown) != significantDigits(cell.Text) {
					e.note("Some numbers have more digits than SQL holds: %s became %s.", quote(cell.Text), shown)
					noted = true
				}
			}
		}
	}
	return written
}

// significantDigits returns the digits of a written number, without its exponent and the zeros at either end.
func significantDigits(number string) string {
	mantissa, _, _ := strings.Cut(strings.ToLower(number), "e")
	digits := slices.DeleteFunc([]byte(mantissa), func(b byte) bool { return b < '0' || b > '9' })
	return strings.Trim(string(digits), "0")
}

// noteTraps warns of SQL that is valid, but may not mean what was intended.
func (e *execution) noteTraps() {
	if e.db.PassedOver != "" {
		e.note("SUM and AVG passed over text that is not a number, such as %s.", quote(e.db.PassedOver))
	}
	if (e.statement.Has("strftime") || e.statement.Has("substr")) && e.statement.DividesByWholeNumber() {
		e.note("A division keeps its fraction. For a whole number, such as a quarter, write CAST(x / 3 AS INT).")
	}
}

// quote returns a value as a note shows it.
func quote(value string) string { return `"` + display.Line(value, 40) + `"` }
