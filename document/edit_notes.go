package document

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/kidglove/kidglove/document/internal/ooxml"
	"github.com/kidglove/kidglove/internal/docops"
)

// readings returns the Markdown of a file before and after an edit.
func (c *Converter) readings(ctx context.Context, read readFunc, old, edited []byte) (before, after string, err error) {
	var first, second strings.Builder
	if err := read(ctx, c, old, &first); err != nil {
		return "", "", err
	}
	err = read(ctx, c, edited, &second)
	return first.String(), second.String(), err
}

// noteStaleCharts adds a note if the edit changed a table that a chart seems to be made from.
// A chart in a Word file or a deck has its own copy of the data, and nothing ties it to the table.
func (c *Converter) noteStaleCharts(ctx context.Context, read readFunc, old *ooxml.Package, e *docops.Edited) error {
	types, err := old.Read("[Content_Types].xml")
	if err == nil && !bytes.Contains(types, []byte("chart")) {
		return nil
	}
	before, after, err := c.readings(ctx, read, old.Data, e.Data)
	if err != nil {
		return err
	}
	if stale := staleCharts(before, after); len(stale) > 0 {
		e.Notes = append(e.Notes, fmt.Sprintf("The table has changed, but %.200s has its own data and still shows "+
			"the old values; change them with Edit Data in Office, or write the file again with a chart block.",
			strings.Join(stale, ", ")))
	}
	return nil
}

// staleCharts returns the marks of the charts that share a category or a series name with a table that has changed.
func staleCharts(before, after string) (marks []string) {
	kept := map[string]int{}
	for block := range strings.SplitSeq(after, "\n\n") {
		kept[strings.TrimSpace(block)]++
	}
	var blocks []string
	changedCells := map[string]bool{}
	for block := range strings.SplitSeq(before, "\n\n") {
		block = strings.TrimSpace(block)
		blocks = append(blocks, block)
		kept[block]--
		if kept[block] < 0 && strings.HasPrefix(block, "|") {
			for cell := range strings.SplitSeq(block, "|") {
				changedCells[strings.TrimSpace(cell)] = true
			}
		}
	}
	hasChanged := func(label string) bool { return label != "" && changedCells[label] }
	chart := "" // the mark of the one whose series follow
	for _, block := range blocks {
		switch {
		case strings.HasPrefix(block, "[chart"):
			chart, _, _ = strings.Cut(block, "\n")
		case !strings.HasPrefix(block, "|  |"):
			chart = ""
		case chart != "" && slices.ContainsFunc(seriesLabels(block), hasChanged):
			marks = append(marks, chart)
			chart = ""
		}
	}
	return marks
}

// seriesLabels returns the name and the categories in the table that shows a series.
func seriesLabels(table string) (labels []string) {
	for i, row := range strings.Split(table, "\n") {
		first, _, _ := strings.Cut(strings.TrimLeft(row, "| "), "|")
		if i != 1 { // the line under the header
			labels = append(labels, strings.TrimSpace(first))
		}
	}
	return labels
}

// noteLiteralSigns adds a note if marks of scripts in the new text became characters.
func (c *Converter) noteLiteralSigns(
	ctx context.Context, read readFunc, old *ooxml.Package, newText string, e *docops.Edited,
) error {
	if !strings.ContainsAny(newText, "^~") {
		return nil
	}
	before, after, err := c.readings(ctx, read, old.Data, e.Data)
	if err != nil {
		return err
	}
	escapes := func(s string) int { return strings.Count(s, `\^`) + strings.Count(s, `\~`) }
	if escapes(after) > escapes(before) {
		e.Notes = append(e.Notes, "In a changed line, a new ^ or ~ is written as a character, and not as formatting.")
	}
	return nil
}
