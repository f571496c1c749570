package query

import (
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"path"
	"strings"

	"github.com/kidglove/kidglove"
	"github.com/kidglove/kidglove/internal/display"
	"github.com/kidglove/kidglove/internal/docops"
	"github.com/kidglove/kidglove/internal/fault"
	"github.com/kidglove/kidglove/internal/table"
	"github.com/kidglove/kidglove/internal/text"
	"github.com/kidglove/kidglove/tool/query/internal/engine"
	"github.com/kidglove/kidglove/tool/query/internal/sheet"
)

const formats = "CSV, TSV, JSON rows, JSON Lines and workbooks"

// sheetOf returns the table in a file, from the cache if the file is known to be the same.
func (e *execution) sheetOf(ctx context.Context, file kidglove.Info, where string) (*sheet.Sheet, error) {
	key := cacheKey{file.Path, where}
	old, known := e.cache.get(key)
	// The stamp comes first, so that a change during the read makes it out of date.
	stamp := e.stamp(ctx, file.Path)
	if known && stamp != 0 && stamp == old.stamp {
		return old.sheet, nil
	}

	if e.isWorkbook(file.Path) {
		if err := e.options.Documents.Admit(file.Size); err != nil {
			return nil, err
		}
	}
	if file.Size > e.db.FreeBytes() {
		return nil, engine.ErrMemory
	}
	data, err := e.files.ReadFile(ctx, file.Path)
	if err != nil {
		return nil, err
	}
	entry := cached{key: key, stamp: stamp, digest: maphash.Bytes(e.cache.seed, data), sheet: old.sheet}
	if !known || entry.digest != old.digest {
		entry.sheet, err = e.parse(ctx, file.Path, data, where)
		if err != nil {
			return nil, err
		}
	}
	e.cache.put(entry)
	return entry.sheet, nil
}

// stamp returns a number that changes when the file does, or 0 if the file must be read to tell.
func (e *execution) stamp(ctx context.Context, name string) int64 {
	// A transaction must read the file, so that its commit fails if someone changes it.
	if _, inTransaction := e.files.(*kidglove.Tx); inTransaction {
		return 0
	}
	found, err := e.files.Glob(ctx, kidglove.GlobQuery{Pattern: "*", Path: name, Stamps: true, IncludeIgnored: true})
	if err != nil || len(found.Stamps) != 1 || found.Matches[0] != name {
		return 0
	}
	return found.Stamps[0].Key
}

// isWorkbook is true of any document, since only its content tells whether it has sheets.
func (e *execution) isWorkbook(name string) bool {
	return e.options.Documents != nil && e.options.Documents.Holds(name)
}

func (e *execution) parse(ctx context.Context, name string, data []byte, where string) (*sheet.Sheet, error) {
	var builder sheet.Builder
	// The file and its decoded text are held beside the rows.
	room := e.db.FreeBytes() - 2*int64(len(data))
	add := func(row table.Row) error {
		builder.Add(row)
		if builder.Bytes() > room {
			return engine.ErrMemory
		}
		return nil
	}
	var layout table.Layout
	var err error
	if e.isWorkbook(name) {
		layout, err = e.readWorkbook(ctx, name, data, where, add, func() { builder = sheet.Builder{} })
	} else {
		layout, err = e.readText(ctx, name, data, where, add)
	}
	if err != nil {
		return nil, err
	}
	rangeGiven := layout.Area.Top > 1 || layout.Area.Bottom < table.MaxRows || strings.Contains(where, "1:")
	return builder.Sheet(layout, rangeGiven), nil
}

// readWorkbook calls restart if it is going to add all the rows again.
func (e *execution) readWorkbook(
	ctx context.Context, name string, data []byte, where string, add table.Visit, restart func(),
) (table.Layout, error) {
	// Exports often store numbers and dates as text. They mean what they would in a CSV.
	var texts table.Texts
	visit := func(row table.Row) error {
		texts.Parse(row)
		return add(row)
	}
	layout, err := docops.Of(e.options.Documents).Rows(ctx, name, data, where, visit)
	if err == nil && texts.NeedsSecondPass() {
		restart()
		layout, err = docops.Of(e.options.Documents).Rows(ctx, name, data, where, visit)
	}
	layout.Notes = append(layout.Notes, texts.Notes()...)
	if where == "" && layout.Others != nil {
		layout.Notes = append(layout.Notes, fmt.Sprintf("Only the sheet %s was read. The others are %s; write '%s!%s'.",
			display.Quote(layout.Sheet), display.Some(layout.Others, 20), name, layout.Others[0]))
	}
	return layout, err
}

func (e *execution) readText(
	ctx context.Context, name string, data []byte, where string, add table.Visit,
) (layout table.Layout, err error) {
	extension := strings.ToLower(path.Ext(name))
	content, form, err := text.Decode(data, text.Hint{Prefer: text.Encoding(e.files.Encoding())})
	markup := extension == ".md" || extension == ".html" || extension == ".htm" || extension == ".xml"
	switch {
	case markup:
		return layout, fault.Unsupported.Errorf("it is not a table; query reads %s", formats)
	case errors.Is(err, fault.NotText):
		return layout, fault.NotText.Errorf("it has NUL or other bytes that text does not have; query reads %s", formats)
	case err != nil:
		return layout, err
	}

	layout.Area = table.WholeSheet()
	if extension == ".json" || extension == ".jsonl" || extension == ".ndjson" || table.IsJSON(content) {
		layout.Notes, err = readJSON(ctx, content, where, add)
	} else {
		layout, err = readCSV(ctx, content, where, add)
	}
	if form.Guessed {
		layout.Notes = append(layout.Notes, fmt.Sprintf("The encoding was taken to be %s.", form.Encoding))
	}
	if strings.Contains(content, "\uFFFD") {
		layout.Notes = append(layout.Notes, "Some characters are damaged, and show as \uFFFD.")
	}
	return layout, err
}

// readJSON takes where for the name of one of an object's arrays.
func readJSON(ctx context.Context, content, where string, add table.Visit) (notes []string, err error) {
	if where == "" {
		return table.ReadJSON(ctx, content, add)
	}
	members, _ := table.Members(content)
	for _, member := range members {
		if member.Name == where {
			return table.ReadJSON(ctx, member.Rows, add)
		}
	}
	return nil, fault.NotFound.Errorf("it has no array of rows named %q", where)
}

// readCSV takes where for a range, as a spreadsheet would show the file.
func readCSV(ctx context.Context, content, where string, add table.Visit) (layout table.Layout, err error) {
	if where == "" {
		layout.Area = table.WholeSheet()
		layout.Notes, err = table.ReadCSV(ctx, content, add)
		return layout, err
	}
	area, ok := table.ParseArea(where)
	if !ok {
		return layout, fault.Invalid.Errorf("it has no sheets, and %q is not a range such as A3:F90", where)
	}
	layout.Area = area
	layout.Notes, err = table.ReadCSV(ctx, content, func(row table.Row) error {
		// An open range goes on past the last row that a sheet can have.
		below := row.Number > area.Bottom && area.Bottom < table.MaxRows
		if row.Number < area.Top || below || len(row.Cells) < area.Left {
			return nil
		}
		row.Cells = row.Cells[area.Left-1 : min(area.Right, len(row.Cells))]
		return add(row)
	})
	return layout, err
}
