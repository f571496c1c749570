package officetext

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/kidglove/kidglove/document/internal/markdown"
	"github.com/kidglove/kidglove/document/internal/ooxml"
	"github.com/kidglove/kidglove/internal/table"
	"github.com/kidglove/kidglove/internal/table/numfmt"
)

// OwnData is the first line of a chart block whose table was no part of the document, but holds the chart's values.
const OwnData = "# The table above holds this chart's data.\n"

// ExportChart is like [Part.Chart], for making another document. If a chart block can say all that
// the chart says, it gives a table and that block.
func (p *Part) ExportChart(ctx context.Context) (string, error) {
	const mostSeries = 20
	shown, err := p.Chart(ctx)
	kind, all := p.plainKind(), p.Root.Find("ser")
	// Any mark after the first is for an axis title, a hidden series, a text box or missing values.
	hasMarks := strings.Contains(shown, "\n[") || strings.Contains(shown, HiddenStart)
	if err != nil || kind == "" || hasMarks || len(all) == 0 || len(all) > mostSeries {
		return shown, err
	}
	title := p.label(p.Root.Child("chart", "title", "tx"))
	categories := p.categories(all[0].Child("cat"))
	header := []string{title}
	rows := map[int][]string{}
	for at, category := range categories {
		rows[at] = []string{category}
	}
	for i, series := range all {
		values := p.points(series.Child("val"))
		if !maps.Equal(p.categories(series.Child("cat")), categories) || len(p.typedLabels(series)) > 0 {
			return shown, nil
		}
		header = append(header, cmp.Or(p.label(series.Child("tx")), fmt.Sprint("Series ", i+1)))
		code := series.ChildText("val", "numRef", "numCache", "formatCode")
		for at, row := range rows {
			rows[at] = append(row, formatted(values[at], code))
			delete(values, at)
		}
		if len(values) > 0 { // These have no category.
			return shown, nil
		}
	}
	var out strings.Builder
	out.WriteString(markdown.Row(header) + markdown.Separator(len(header)))
	for _, at := range slices.Sorted(maps.Keys(rows)) {
		out.WriteString(markdown.Row(rows[at]))
	}
	fmt.Fprintf(&out, "\n```chart\n%stype: %s\ntitle: %s\n```\n", OwnData, kind, title)
	return out.String(), nil
}

// plainKind returns the type of the chart block that draws the values as this chart does, or "" if none does.
func (p *Part) plainKind() string {
	plot := p.Root.Child("chart", "plotArea")
	plots := slices.DeleteFunc(slices.Clone(plot.All()), func(n *ooxml.Node) bool {
		return !strings.HasSuffix(n.Name, "Chart")
	})
	if len(plots) != 1 || strings.Contains(strings.ToLower(plots[0].Val("grouping")), "stacked") {
		return ""
	}
	for _, name := range []string{"trendline", "errBars", "logBase", "dispUnits", "dateAx"} {
		if len(plot.Find(name)) > 0 {
			return ""
		}
	}
	kind := strings.TrimSuffix(strings.TrimSuffix(plots[0].Name, "Chart"), "3D")
	if kind != "bar" && kind != "line" && kind != "pie" {
		return ""
	}
	return kind
}

// formatted returns a stored value in its number format, unless that would round it.
func formatted(value, code string) string {
	number, err := strconv.ParseFloat(value, 64)
	if err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
		return value
	}
	if format := numfmt.Parse(code); format.IsForNumbers() {
		shown := strings.TrimSpace(format.Show(number))
		if cell := table.Parse(shown); cell.Kind == table.Number && cell.Number == number {
			return shown
		}
	}
	if strings.Contains(code, "%") {
		return strconv.FormatFloat(100*number, 'g', 15, 64) + "%"
	}
	return value
}
