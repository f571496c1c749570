package officetext

import (
	"cmp"
	"context"
	"encoding/json"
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

// ValuesShown is a line of such a block if the chart had its values written on it.
const ValuesShown = "# The values were written on the chart.\n"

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
	categoryCode := all[0].ChildText("cat", "numRef", "numCache", "formatCode")
	var formats []string
	shownValues := ""
	header := []string{title}
	rows := map[int][]string{}
	for at, category := range categories {
		rows[at] = []string{p.name(inFormat(category, categoryCode))}
	}
	for i, series := range all {
		values := p.points(series.Child("val"))
		if !maps.Equal(p.categories(series.Child("cat")), categories) || len(p.typedLabels(series)) > 0 {
			return shown, nil
		}
		header = append(header, p.seriesName(series, i))
		code, ok := labelFormat(series, kind)
		if !ok {
			return shown, nil
		}
		quoted, _ := json.Marshal(code) // A string cannot fail.
		formats = append(formats, string(quoted))
		if slices.ContainsFunc(labelsOf(series).Find("showVal"), (*ooxml.Node).On) {
			shownValues = ValuesShown
		}
		for at, row := range rows {
			rows[at] = append(row, formatted(values[at], code))
			delete(values, at)
		}
		if len(values) > 0 { // These have no category.
			return shown, nil
		}
	}
	indexes := slices.Sorted(maps.Keys(rows))
	// A line must not be drawn across a point that has neither a name nor a value.
	if kind == "line" && len(indexes) > 0 && indexes[len(indexes)-1]-indexes[0] >= len(indexes) {
		return shown, nil
	}
	var out strings.Builder
	out.WriteString(markdown.Row(header) + markdown.Separator(len(header)))
	for _, at := range indexes {
		out.WriteString(markdown.Row(rows[at]))
	}
	fmt.Fprintf(&out, "\n```chart\n%sformats: %s\ntype: %s\ntitle: %s\n```\n",
		OwnData+shownValues, strings.Join(formats, ", "), kind, title)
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

// labelsOf returns the settings of a series' labels, which are its own or those of its plot.
func labelsOf(series *ooxml.Node) *ooxml.Node {
	return cmp.Or(series.Child("dLbls"), series.Parent.Child("dLbls"))
}

// labelFormat returns the number format in which a chart shows the values of a series, if they all have the same.
func labelFormat(series *ooxml.Node, kind string) (code string, ok bool) {
	labels := labelsOf(series)
	forShares := kind == "pie" && (labels.Child("showPercent").On() || !labels.Child("showVal").On())
	if own := ownFormat(labels); own != "" && !forShares {
		return own, true
	}
	code = "General"
	for _, stored := range series.Child("val").Find("formatCode") {
		code = cmp.Or(stored.Text, code)
	}
	for _, point := range series.Child("val").Find("pt") {
		if cmp.Or(point.Attr("formatCode"), code) != code {
			return "", false
		}
	}
	// Fractions often have no format but that of their axis.
	if axis := ownFormat(series.Parent.Parent.Child("valAx")); code == "General" && numfmt.Parse(axis).IsPercent() {
		return axis, true
	}
	return code, true
}

// ownFormat returns the number format of labels or of an axis, or "" if they follow the data's.
func ownFormat(n *ooxml.Node) string {
	format := n.Child("numFmt")
	if linked := format.Attr("sourceLinked"); linked == "1" || linked == "true" {
		return ""
	}
	return format.Attr("formatCode")
}

// inFormat returns a stored value as its number format shows it.
func inFormat(value, code string) string {
	number, err := strconv.ParseFloat(value, 64)
	format := numfmt.Parse(code)
	if err != nil || math.IsNaN(number) || math.IsInf(number, 0) || !format.IsForNumbers() {
		return value
	}
	return cmp.Or(strings.TrimSpace(format.Show(number)), value)
}

// formatted returns a stored value in its number format, unless that would round it.
func formatted(value, code string) string {
	number, err := strconv.ParseFloat(value, 64)
	if err != nil {
		return value
	}
	shown := inFormat(value, code)
	if cell := table.Parse(shown); cell.Kind == table.Number && cell.Number == number {
		return shown
	}
	if numfmt.Parse(code).IsPercent() {
		return strconv.FormatFloat(100*number, 'g', 15, 64) + "%"
	}
	return value
}
