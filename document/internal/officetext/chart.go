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
	"time"

	"github.com/kidglove/kidglove/document/internal/markdown"
	"github.com/kidglove/kidglove/document/internal/ooxml"
	"github.com/kidglove/kidglove/internal/table/numfmt"
)

// Chart renders a chart part: its titles, for each series a table of the values that it has stored,
// and the text boxes on it.
func (p *Part) Chart(ctx context.Context) (string, error) {
	var out strings.Builder
	if title := p.label(p.Root.Child("chart", "title", "tx")); title != "" {
		out.WriteString("[chart: " + title + "]\n")
	} else {
		out.WriteString("[chart]\n")
	}
	plot := p.Root.Child("chart", "plotArea")
	for _, axis := range plot.All() {
		if title := p.label(axis.Child("title", "tx")); title != "" {
			out.WriteString("[" + axisName(axis) + ": " + title + "]\n")
		}
	}
	// The newer kinds of chart, such as a waterfall, keep the data apart from the series.
	data := map[string]*ooxml.Node{}
	for _, n := range p.Root.Child("chartData").Named("data") {
		data[n.Attr("id")] = n
	}
	for i, series := range slices.Concat(p.Root.Find("ser"), plot.Find("series")) {
		name := p.seriesName(series, i)
		if strings.HasPrefix(series.Parent.Name, "filtered") || series.Attr("hidden") == "1" {
			name = HiddenStart + name + HiddenEnd
		}
		out.WriteString("\n" + p.series(name, series, data[series.Val("dataId")]))
		if out.Len() > maxBytes {
			return "", tooLarge("a chart")
		}
	}
	for _, id := range slices.Sorted(maps.Keys(p.Relations)) {
		if p.Relations[id].Type != "chartUserShapes" {
			continue
		}
		shapes, err := p.Follow(ctx, id)
		if err != nil {
			return "", err
		}
		for _, body := range shapes.Root.Find("txBody") {
			if text := OneLine(shapes.Text(body)); text != "" {
				out.WriteString("\n[text on the chart: " + text + "]\n")
			}
		}
		break
	}
	return out.String(), nil
}

func (p *Part) seriesName(series *ooxml.Node, i int) string {
	return cmp.Or(p.name(p.label(series.Child("tx"))), fmt.Sprint("Series ", i+1))
}

// name returns a category or the name of a series for a table's cell.
func (p *Part) name(text string) string {
	if strings.Contains(p.Signs, "<") {
		text = strings.ReplaceAll(text, `<\!--`, "<!--")
	}
	return markdown.EscapeOnly(text, p.Signs)
}

func axisName(axis *ooxml.Node) string {
	side := axis.Val("axPos")
	switch {
	case axis.Name == "catAx" || axis.Name == "dateAx":
		return "category axis"
	case axis.Parent.Child("scatterChart") != nil || axis.Parent.Child("bubbleChart") != nil:
		if side == "b" || side == "t" {
			return "x axis"
		}
		return "y axis"
	case axis.Name == "valAx" && side == "r":
		return "right value axis"
	case axis.Name == "valAx":
		return "value axis"
	}
	return "axis"
}

// series renders one series as a table. Only the newer kinds of chart have data.
func (p *Part) series(name string, series, data *ooxml.Node) string {
	categories := p.categories(cmp.Or(series.Child("cat"), series.Child("xVal"), data.Child("strDim")))
	values := p.points(cmp.Or(series.Child("val"), series.Child("yVal"), data.Child("numDim")))
	header := []string{"", name}
	columns := []map[int]string{values}
	if sizes := p.points(series.Child("bubbleSize")); len(sizes) > 0 {
		header = append(header, "Size")
		columns = append(columns, sizes)
	}
	if labels := p.typedLabels(series); len(labels) > 0 {
		header = append(header, "Label")
		columns = append(columns, labels)
	}
	rows := map[int]string{}
	maps.Copy(rows, categories)
	for _, column := range columns {
		maps.Copy(rows, column)
	}
	var out strings.Builder
	out.WriteString(markdown.Row(header) + markdown.Separator(len(header)))
	for _, at := range slices.Sorted(maps.Keys(rows)) {
		cells := []string{cmp.Or(p.name(categories[at]), strconv.Itoa(at+1))}
		for _, column := range columns {
			cells = append(cells, column[at])
		}
		out.WriteString(markdown.Row(cells))
	}
	if len(values) == 0 {
		out.WriteString("\n" + Unread("values that the chart does not store") + "\n")
	}
	return out.String()
}

// typedLabels returns the labels of a series that were typed or taken from cells, by index.
func (p *Part) typedLabels(series *ooxml.Node) map[int]string {
	labels := map[int]string{}
	for _, n := range series.Child("dLbls").Named("dLbl") {
		at, _ := strconv.Atoi(n.Val("idx"))
		if text := p.label(n.Child("tx")); text != "" {
			labels[at] = text
		}
	}
	for _, cells := range series.Find("datalabelsRange") {
		for at, text := range p.points(cells) {
			labels[at] = strings.ReplaceAll(cmp.Or(labels[at], text), "[CELLRANGE]", text)
		}
	}
	return labels
}

// label returns the text of a title or a series name, which is either typed in or taken from cells.
func (p *Part) label(tx *ooxml.Node) string {
	var cells []string
	for _, v := range tx.Find("v") {
		cells = append(cells, Clean(v.Text))
	}
	return OneLine(cmp.Or(p.Text(tx.Child("rich")), strings.Join(cells, " ")))
}

// categories returns the categories of a series by index, each after its parents, as in "2026 / Spring".
func (p *Part) categories(data *ooxml.Node) map[int]string {
	levels := data.Find("lvl") // the innermost comes first
	if len(levels) < 2 {
		return p.points(data)
	}
	names := p.points(levels[0])
	indexes := slices.Sorted(maps.Keys(names))
	for _, level := range levels[1:min(len(levels), maxIndent)] {
		parents := p.points(level)
		parent := "" // is stored only with its first child
		for _, at := range indexes {
			parent = cmp.Or(parents[at], parent)
			if parent != "" {
				names[at] = fmt.Sprintf("%.255s / %s", parent, names[at])
			}
		}
	}
	return names
}

// points returns the values or categories of a series, by index.
func (p *Part) points(data *ooxml.Node) map[int]string {
	code := timeFormat(data)
	epoch := time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)
	if code != "" && uses1904(p.Root) {
		epoch = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
	}
	values := map[int]string{}
	for _, point := range data.Find("pt") {
		value := Clean(cmp.Or(point.ChildText("v"), strings.TrimSpace(point.Text)))
		if days, err := strconv.ParseFloat(value, 64); code != "" && err == nil && days >= 0 && days <= lastDay {
			value = timeOf(days, epoch, code)
		}
		if point.Parent.Name != "strCache" && point.Parent.Name != "strLit" {
			value = rounded(value)
		}
		values[point.Int("idx")] = value
	}
	return values
}

// rounded gives a stored fraction the 15 digits that Office shows, so 4.4000000000000004 is 4.4.
func rounded(value string) string {
	number, err := strconv.ParseFloat(value, 64)
	if err != nil || len(value) <= 16 || !strings.Contains(value, ".") {
		return value
	}
	return strconv.FormatFloat(number, 'g', 15, 64)
}

// lastDay is the last day of the year 9999.
const lastDay = 2958465

// timeFormat returns the number format of the data in lower case if it is for dates or times, or else "".
func timeFormat(data *ooxml.Node) string {
	formats := data.Find("formatCode")
	if len(formats) == 0 || !numfmt.Parse(formats[len(formats)-1].Text).IsForTimes() {
		return ""
	}
	return strings.ToLower(formats[len(formats)-1].Text)
}

// timeOf returns a count of days as a date, or as hours and minutes if its format shows no date.
func timeOf(days float64, epoch time.Time, code string) string {
	const day = 24 * 60 * 60
	seconds := int64(math.Round(days * day))
	date := epoch.AddDate(0, 0, int(seconds/day)).Format(time.DateOnly)
	isClock := strings.ContainsAny(code, "hs") && !strings.ContainsAny(code, "yd")
	isDuration := isClock && (strings.Contains(code, "[h") || strings.Contains(code, "[m") || strings.Contains(code, "[s"))
	if !isDuration {
		seconds %= day
	}
	clock := strings.TrimSuffix(fmt.Sprintf("%02d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60), ":00")
	switch {
	case isDuration, isClock && days < 1:
		return clock
	case seconds == 0:
		return date
	}
	return date + " " + clock
}

// uses1904 reports whether a chart counts its days from 1904.
func uses1904(space *ooxml.Node) bool {
	flag := space.Child("date1904")
	return flag != nil && flag.Val() != "0" && flag.Val() != "false"
}
