package document

import (
	"slices"
	"strings"

	"github.com/kidglove/kidglove/document/internal/chart"
	"github.com/kidglove/kidglove/document/internal/markdown"
	"github.com/kidglove/kidglove/document/internal/officetext"
	"github.com/kidglove/kidglove/document/internal/reading"
)

func isExportedChart(b markdown.Block) bool {
	return b.Kind == markdown.Chart && strings.HasPrefix(b.Text, officetext.OwnData)
}

// A redrawer chooses for each chart of the sources between its drawing and the table of its data.
type redrawer struct{ drawn int }

// choose keeps the drawing if that shows all of the data, and otherwise the table.
// It keeps both where the source gave figures that the drawing does not.
func (r *redrawer) choose(c *content, blocks []markdown.Block) (kept []markdown.Block) {
	note := func(sentence string) {
		if !slices.Contains(c.Notes, sentence) {
			c.Notes = append(c.Notes, sentence)
		}
	}
	for i, b := range blocks {
		switch {
		case !c.laidOut || i == 0 || blocks[i-1].Kind != markdown.Table || !isExportedChart(b):
			kept = append(kept, b)
		case chart.DrawsAll(b) && chart.CheckCount(r.drawn+1) == nil:
			if !strings.Contains(b.Text, officetext.ValuesShown) || chart.WritesValues(b) {
				kept = kept[:len(kept)-1]
			}
			kept = append(kept, b)
			r.drawn++
			note("Charts are drawn anew from their data, with other colours and scales.")
		default:
			note(reading.ChartAsTable)
		}
	}
	return kept
}
