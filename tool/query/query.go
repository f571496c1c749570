// Package query offers a tool that answers SQL over the tables of a workspace: CSV, TSV and JSON files, and workbooks.
//
//	tools := files.Tools(ws, nil).With(query.Tool(ws, &query.Options{Documents: document.New(nil)}))
//
// A call has SQLite compile the statement (run.go). Each table that SQLite misses is a path, whose files are found
// (files.go) and read (read.go) or taken from the cache (cache.go). The columns that the statement uses get their
// types (columns.go), and the rows are shown (result.go) or saved (output.go).
package query

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/kidglove/kidglove"
	"github.com/kidglove/kidglove/document"
	"github.com/kidglove/kidglove/internal/fault"
	"github.com/kidglove/kidglove/tool"
	"github.com/kidglove/kidglove/tool/query/internal/engine"
)

// Options configure the tool. A zero field takes its default.
type Options struct {
	// Documents read and write workbooks. Without them, only tables in text are read and written.
	Documents *document.Converter

	Time        time.Duration // what one call may take; 60 s
	Bytes       int64         // memory for one call's tables, work and rows; 1 GiB. A quarter of it keeps tables between calls
	ResultChars int           // characters of a result's text; 30,000
}

const help = "Use to total, count, filter or join CSV, JSON or Excel tables. One SQLite SELECT; a table is a quoted path: " +
	"FROM 'a.csv', 'b.xlsx!Sheet2' or '2026/*.csv'. " +
	"To see its columns, start with SELECT * and limit 5. Dates are ISO text; 7/2 is 3.5."

const defaultRows = 100

type arguments struct {
	SQL       string `json:"sql" alias:"query"`
	Output    string `json:"output,omitempty" help:"Save all rows to this .xlsx, .csv, .md or .json"`
	Overwrite bool   `json:"overwrite,omitempty"`
	Limit     int    `json:"limit,omitempty" help:"Rows shown; default 100"`
}

type querier struct {
	files   kidglove.Files
	options Options
	cache   *cache
}

// Tool returns the tool named query, for a workspace or a transaction. Options may be nil.
// The tool is safe for concurrent use, and holds nothing that needs closing.
func Tool(files kidglove.Files, options *Options) *tool.Tool {
	o := *cmp.Or(options, new(Options))
	o.Time = cmp.Or(max(o.Time, 0), time.Minute)
	o.Bytes = cmp.Or(max(o.Bytes, 0), 1<<30)
	o.ResultChars = cmp.Or(max(o.ResultChars, 0), 30_000)
	q := &querier{files: files, options: o, cache: newCache(o.Bytes / 4)}
	effect := tool.Writes
	if files.ReadOnly() {
		effect = tool.Reads
	}
	return tool.New("query", help, effect, q.query)
}

func (q *querier) query(ctx context.Context, in arguments) (result, error) {
	if in.Limit < 0 {
		return result{}, fault.Invalid.Errorf("limit must be 0 or more, not %d", in.Limit)
	}
	in.Limit = cmp.Or(in.Limit, defaultRows)
	var out result
	var err error
	if in.Output == "" {
		err = q.withinLimits(ctx, func(ctx context.Context) (err error) {
			out, err = q.run(ctx, q.files, in.SQL, in.Limit, "")
			return err
		})
	} else {
		out, err = q.save(ctx, in)
	}
	if err != nil {
		return result{}, err
	}
	out.fit(in.Limit, q.options.ResultChars)
	return out, nil
}

// withinLimits does work in the time that a call may take, and names the limit that it passes.
func (q *querier) withinLimits(ctx context.Context, work func(context.Context) error) error {
	limited, cancel := context.WithTimeout(ctx, q.options.Time)
	defer cancel()
	switch err := work(limited); {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case limited.Err() != nil:
		return fault.TooLarge.Errorf("the query took more than %v, which is the limit query-seconds; "+
			"join tables on equal columns, and give a recursion an end", q.options.Time)
	case errors.Is(err, engine.ErrMemory):
		return fault.TooLarge.Errorf("the query needs more than %d bytes of memory, which is the limit query-bytes; "+
			"use fewer files, rows or columns", q.options.Bytes)
	default:
		return err
	}
}
