package chart

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/kidglove/kidglove/document/internal/ooxml"
	"github.com/kidglove/kidglove/internal/table"
)

const (
	chartNS    = "http://schemas.openxmlformats.org/drawingml/2006/chart"
	drawingNS  = "http://schemas.openxmlformats.org/drawingml/2006/main"
	relationNS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
	xmlHeader  = `<?xml version="1.0" encoding="UTF-8" standalone="yes"?>` + "\n"

	// ContentType is that of a chart part.
	ContentType = "application/vnd.openxmlformats-officedocument.drawingml.chart+xml"
	// RelationType is that of the relation to a chart part.
	RelationType = relationNS + "/chart"
)

// Graphic returns the a:graphic element that shows a chart part, given the ID of the relation to it.
func Graphic(relation string) string {
	return fmt.Sprintf(`<a:graphic xmlns:a="%s"><a:graphicData uri="%s">`+
		`<c:chart xmlns:c="%[2]s" xmlns:r="%s" r:id="%s"/></a:graphicData></a:graphic>`,
		drawingNS, chartNS, relationNS, relation)
}

// Part returns a chart part for a workbook, in which the chart's table begins at A1 of a sheet.
func (c *Chart) Part(sheet string) []byte {
	return part{Chart: c, sheet: sheet, textSize: TextSize}.bytes()
}

// A part writes a chart as DrawingML.
type part struct {
	*Chart
	sheet    string
	textSize float64
	workbook string // the ID of the relation to an embedded workbook, or ""
}

func (p part) bytes() []byte {
	external := ""
	if p.workbook != "" {
		external = `<c:externalData r:id="` + p.workbook + `"><c:autoUpdate val="0"/></c:externalData>`
	}
	return fmt.Appendf(nil, xmlHeader+`<c:chartSpace xmlns:c="%s" xmlns:a="%s" xmlns:r="%s">`+
		`<c:date1904 val="0"/><c:roundedCorners val="0"/><c:chart>%s<c:plotArea><c:layout/>%s</c:plotArea>%s`+
		`<c:plotVisOnly val="1"/><c:dispBlanksAs val="gap"/></c:chart>`+
		`<c:spPr>%s<a:ln><a:noFill/></a:ln></c:spPr>%s%s</c:chartSpace>`,
		chartNS, drawingNS, relationNS, p.title(), p.plot(), p.legend(), fill(white), p.textStyle(""), external)
}

func fill(c Color) string {
	return `<a:solidFill><a:srgbClr val="` + c.String() + `"/></a:solidFill>`
}

func outline(c Color, points float64) string {
	return fmt.Sprintf(`<a:ln w="%.0f" cap="rnd">%s<a:round/></a:ln>`, points*12700, fill(c))
}

// textStyle returns the style of labels. The attributes are those of their box.
func (p part) textStyle(attributes string) string {
	return fmt.Sprintf(`<c:txPr><a:bodyPr%s/><a:lstStyle/><a:p><a:pPr><a:defRPr sz="%.0f" b="0">%s</a:defRPr></a:pPr>`+
		`<a:endParaRPr lang="en-US"/></a:p></c:txPr>`, attributes, 100*p.textSize, fill(muted))
}

func (p part) title() string {
	if p.shownTitle() == "" {
		return `<c:autoTitleDeleted val="1"/>`
	}
	style := fmt.Sprintf(`sz="%.0f" b="1">%s`, 100*p.textSize*titleScale, fill(ink))
	return fmt.Sprintf(`<c:title><c:tx><c:rich><a:bodyPr/><a:lstStyle/><a:p><a:pPr><a:defRPr %s</a:defRPr></a:pPr>`+
		`<a:r><a:rPr %[1]s</a:rPr><a:t>%s</a:t></a:r></a:p></c:rich></c:tx><c:overlay val="0"/></c:title>`+
		`<c:autoTitleDeleted val="0"/>`, style, ooxml.Escape(p.shownTitle()))
}

func (p part) legend() string {
	position := "b"
	if p.kind == pie {
		position = "r"
	} else if !p.showsLegend() {
		return ""
	}
	return `<c:legend><c:legendPos val="` + position + `"/><c:overlay val="0"/>` + p.textStyle("") + `</c:legend>`
}

func (p part) plot() string {
	const axisIDs = `<c:axId val="1"/><c:axId val="2"/>`
	var all strings.Builder
	for i, s := range p.series {
		all.WriteString(p.oneSeries(i, s))
	}
	switch p.kind {
	case pie:
		return `<c:pieChart><c:varyColors val="1"/>` + all.String() + `<c:firstSliceAng val="0"/></c:pieChart>`
	case line:
		return `<c:lineChart><c:grouping val="standard"/><c:varyColors val="0"/>` + all.String() +
			`<c:marker val="1"/>` + axisIDs + `</c:lineChart>` + p.axes()
	}
	direction := "col"
	if p.sideways() {
		direction = "bar"
	}
	return fmt.Sprintf(`<c:barChart><c:barDir val="%s"/><c:grouping val="clustered"/><c:varyColors val="0"/>%s`+
		`<c:gapWidth val="%.0f"/>%s</c:barChart>%s`, direction, &all, 100*barGap, axisIDs, p.axes())
}

func (p part) oneSeries(i int, s series) string {
	var look, end string
	format := cmp.Or(s.format, "General")
	switch p.kind {
	case bar:
		look = `<c:spPr>` + fill(color(i)) + `</c:spPr><c:invertIfNegative val="0"/>` + p.labels(s, format, "outEnd")
	case line:
		marker := `<c:symbol val="none"/>`
		if p.showsMarkers() || s.hasLonePoint() {
			marker = fmt.Sprintf(`<c:symbol val="circle"/><c:size val="%.0f"/><c:spPr>%s%s</c:spPr>`,
				p.markerSize(), fill(color(i)), outline(color(i), 0.75))
		}
		look = `<c:spPr>` + outline(color(i), p.lineWidth()) + `</c:spPr><c:marker>` + marker + `</c:marker>`
		look += p.labels(s, format, "t")
		end = `<c:smooth val="0"/>`
	case pie:
		for j := range s.values {
			look += fmt.Sprintf(`<c:dPt><c:idx val="%d"/><c:bubble3D val="0"/><c:spPr>%s%s</c:spPr></c:dPt>`,
				j, fill(color(j)), outline(white, 1))
		}
		look += p.labels(s, "0.0%", "outEnd")
	}
	return fmt.Sprintf(`<c:ser><c:idx val="%d"/><c:order val="%[1]d"/><c:tx>%s</c:tx>%s<c:cat>%s</c:cat>`+
		`<c:val>%s</c:val>%s</c:ser>`, i, p.texts(s.column, []int{0}, []string{s.name}), look,
		p.texts(0, p.rows, p.categories), p.numbers(s, format), end)
}

// labels returns what is written at each bar, point or slice.
func (p part) labels(s series, format, position string) string {
	format = cmp.Or(s.labelFormat, format)
	if p.kind != pie && !p.showsValues() {
		return ""
	}
	var exceptions strings.Builder
	for i := range s.values {
		if p.kind == line && s.dipsAt(i) {
			fmt.Fprintf(&exceptions, `<c:dLbl><c:idx val="%d"/>%s</c:dLbl>`, i, p.labelStyle(format, "b"))
		}
	}
	return `<c:dLbls>` + exceptions.String() + p.labelStyle(format, position) + `</c:dLbls>`
}

func (p part) labelStyle(format, position string) string {
	value, percent := 1, 0
	if p.kind == pie {
		value, percent = 0, 1
	}
	return fmt.Sprintf(`<c:numFmt formatCode="%s" sourceLinked="0"/>`+
		`<c:spPr><a:noFill/><a:ln><a:noFill/></a:ln></c:spPr>%s<c:dLblPos val="%s"/><c:showLegendKey val="0"/>`+
		`<c:showVal val="%d"/><c:showCatName val="0"/><c:showSerName val="0"/><c:showPercent val="%d"/>`+
		`<c:showBubbleSize val="0"/>`, ooxml.Escape(format), p.textStyle(` wrap="none"`), position, value, percent)
}

func (p part) axes() string {
	order, categorySide, valueSide, crosses := "minMax", "b", "l", "autoZero"
	if p.sideways() { // The first row is on top, as in the table, and the numbers stay below.
		order, categorySide, valueSide, crosses = "maxMin", "l", "b", "max"
	}
	step := ""
	if p.labelStep() > 1 || p.sideways() {
		step = fmt.Sprintf(`<c:tickLblSkip val="%d"/>`, p.labelStep())
	}
	level := "" // Long labels wrap when they may not slant.
	if p.labelStep() == 1 {
		level = ` rot="0" vert="horz"`
	}
	// Without a format of their own, LibreOffice shows the dates of a sheet as numbers.
	format := `formatCode="General" sourceLinked="1"`
	if p.dateFormat != "" && p.workbook == "" {
		format = `formatCode="` + ooxml.Escape(p.dateFormat) + `" sourceLinked="0"`
	}
	// Excel would start bars of nearly one length above zero, and so overstate their differences.
	zero := ""
	if p.kind == bar && p.scale().low == 0 && p.isLevel() {
		zero = `<c:min val="0"/>`
	}
	const noTicks = `<c:majorTickMark val="none"/><c:minorTickMark val="none"/>`
	categories := fmt.Sprintf(`<c:catAx><c:axId val="1"/><c:scaling><c:orientation val="%s"/></c:scaling>`+
		`<c:delete val="0"/><c:axPos val="%s"/><c:numFmt %s/>%s`+
		`<c:tickLblPos val="low"/><c:spPr>%s</c:spPr>%s<c:crossAx val="2"/><c:crosses val="autoZero"/>`+
		`<c:auto val="0"/><c:lblOffset val="100"/>%s<c:noMultiLvlLbl val="1"/></c:catAx>`,
		order, categorySide, format, noTicks, outline(axis, 0.75), p.textStyle(level), step)
	return categories + fmt.Sprintf(`<c:valAx><c:axId val="2"/><c:scaling><c:orientation val="minMax"/>%s</c:scaling>`+
		`<c:delete val="0"/><c:axPos val="%s"/><c:majorGridlines><c:spPr>%s</c:spPr></c:majorGridlines>`+
		`<c:numFmt formatCode="%s" sourceLinked="0"/>%s<c:tickLblPos val="nextTo"/>`+
		`<c:spPr><a:ln><a:noFill/></a:ln></c:spPr>%s<c:crossAx val="1"/><c:crosses val="%s"/>`+
		`<c:crossBetween val="between"/></c:valAx>`,
		zero, valueSide, outline(grid, 0.5), ooxml.Escape(p.tickFormat()), noTicks, p.textStyle(""), crosses)
}

// isLevel reports whether no value is in the lower half of the scale.
func (c *Chart) isLevel() bool {
	half := c.scale().high / 2
	isLow := func(v table.Cell) bool { return isNumber(v) && v.Number < half }
	return !slices.ContainsFunc(c.series, func(s series) bool { return s.count(isLow) > 0 })
}

// reference returns the formula for some rows of a column. Both count from 0.
func (p part) reference(column int, rows []int) string {
	sheet := "'" + strings.ReplaceAll(p.sheet, "'", "''") + "'!"
	letters := table.ColumnName(column + 1)
	var areas []string
	for len(rows) > 0 {
		n := 1
		for n < len(rows) && rows[n] == rows[0]+n {
			n++
		}
		area := fmt.Sprintf("%s$%s$%d", sheet, letters, rows[0]+1)
		if n > 1 {
			area += fmt.Sprintf(":$%s$%d", letters, rows[0]+n)
		}
		areas = append(areas, area)
		rows = rows[n:]
	}
	formula := strings.Join(areas, ",")
	if len(areas) > 1 {
		formula = "(" + formula + ")"
	}
	return "<c:f>" + ooxml.Escape(formula) + "</c:f>"
}

func (p part) texts(column int, rows []int, texts []string) string {
	var points strings.Builder
	for i, text := range texts {
		fmt.Fprintf(&points, `<c:pt idx="%d"><c:v>%s</c:v></c:pt>`, i, ooxml.Escape(text))
	}
	return fmt.Sprintf(`<c:strRef>%s<c:strCache><c:ptCount val="%d"/>%s</c:strCache></c:strRef>`,
		p.reference(column, rows), len(texts), &points)
}

func (p part) numbers(s series, format string) string {
	var points strings.Builder
	for i, v := range s.values {
		if isNumber(v) {
			fmt.Fprintf(&points, `<c:pt idx="%d"><c:v>%s</c:v></c:pt>`, i, stored(v.Number))
		}
	}
	return fmt.Sprintf(`<c:numRef>%s<c:numCache><c:formatCode>%s</c:formatCode><c:ptCount val="%d"/>%s`+
		`</c:numCache></c:numRef>`, p.reference(s.column, p.rows), ooxml.Escape(format), len(s.values), &points)
}

func stored(number float64) string { return strconv.FormatFloat(number, 'f', -1, 64) }
