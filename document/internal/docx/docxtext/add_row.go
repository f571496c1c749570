package docxtext

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kidglove/kidglove/document/internal/ooxml"
	"github.com/kidglove/kidglove/internal/fault"
)

// rowAt returns the unit at an index if it is a row of the part, and otherwise nil.
func (a *adder) rowAt(i int) *unit {
	if i < 0 || i >= len(a.units) {
		return nil
	}
	if u := a.units[i]; u.row && u.node != nil && u.part == a.part {
		return u
	}
	return nil
}

// allGoneAbove reports whether the edit removes every row of a table that lies above the place of the new lines.
func (a *adder) allGoneAbove(table *ooxml.Node) bool {
	for i := a.at - 1; i >= 0 && a.units[i].table == table; i-- {
		if !a.gone[a.units[i]] {
			return false
		}
	}
	return true
}

// addRows records new rows at an offset beside a row of a table.
func (a *adder) addRows(beside *unit, offset int, entries []entry) error {
	isHeader := func(i int) bool { return i == 0 || a.units[i-1].table != beside.table }
	model, header := beside, true
	for _, i := range []int{a.at - 1, a.at} {
		if u := a.rowAt(i); u != nil && u.table == beside.table && header && !isHeader(i) {
			model, header = u, false
		}
	}
	if a.breaksMerge(a.at, entries[len(entries)-1].body) {
		return errMerged()
	}
	columns := len(cellsOf(a.body(model)))
	for i := range entries {
		cells := cellsOf(entries[i].body)
		if strings.Contains(entries[i].body, "|---") || strings.Contains(entries[i].body, "---|") {
			return fault.Unsupported.Errorf("the rule under a table's header is not text; leave it as it is")
		}
		if len(cells) != columns {
			return fault.Invalid.Errorf("the row %.60q has %d cells, and the table has %d; give it as many, "+
				`and write \| for a bar in a cell`, entries[i].body, len(cells), columns)
		}
		xml, err := a.newRow(model.node, header, &entries[i])
		if err != nil {
			return err
		}
		a.insert(offset, xml)
		a.rowCounts[beside.table]++
	}
	return nil
}

// newRow returns the XML of a row that looks like the model, if there is one. Of a header it takes no emphasis.
func (a *adder) newRow(model *ooxml.Node, header bool, e *entry) (string, error) {
	skipped := min(max(integer(model.Val("trPr", "gridBefore"), 0), 0), maxColumns)
	models := make([]*ooxml.Node, skipped) // the cell that covers each column
	for _, cell := range model.Find("tc") {
		models = append(models, slices.Repeat([]*ooxml.Node{cell}, spanOf(cell))...)
	}
	cells := cellsOf(e.body)
	models = append(models, make([]*ooxml.Node, len(cells))...)
	var content strings.Builder
	for column := skipped; column < len(cells); {
		span := 1
		for column+span < len(cells) && cells[column+span] == mergedLeft {
			span++
		}
		f := a.cellFormatting(models[column])
		if model == nil {
			f = a.plainCell(column, e.rule != "")
		}
		xml, shown, err := a.newCell(models[column], f, header, span, cells[column])
		if err != nil {
			return "", err
		}
		content.WriteString(xml)
		cells[column] = shown
		column += span
	}
	e.body = "| " + strings.Join(cells, " | ") + " |"
	all := a.propertiesOf(model.Child("trPr")).without("tblHeader", "cnfStyle", "hidden", "ins", "del", "trPrChange")
	exceptions := a.propertiesOf(model.Child("tblPrEx")).without("tblPrExChange").xml("tblPrEx")
	if model == nil && e.rule != "" {
		all = append(all, property{"tblHeader", "<w:tblHeader/>"})
	}
	all = append(all, property{"ins", a.insertionMark()})
	return "<w:tr>" + exceptions + all.xml("trPr") + content.String() + "</w:tr>", nil
}

func spanOf(cell *ooxml.Node) int {
	return min(max(integer(cell.Val("tcPr", "gridSpan"), 1), 1), maxColumns)
}

func (a *adder) cellFormatting(model *ooxml.Node) formatting {
	first := model.Child("p")
	return formatting{
		paragraph: a.propertiesOf(first.Child("pPr")).without("numPr", "cnfStyle"),
		text:      a.propertiesOf(cmp.Or(mainRun(first), first.Child("pPr")).Child("rPr")),
	}
}

// plainCell returns the formatting of a cell in a new table. The indent and the spacing of prose do not suit one.
func (a *adder) plainCell(column int, heads bool) (f formatting) {
	f.paragraph = properties{
		{"spacing", `<w:spacing w:before="40" w:after="40"/>`},
		{"ind", `<w:ind w:firstLine="0" w:firstLineChars="0"/>`},
	}
	if column < len(a.rule) && strings.HasSuffix(a.rule[column], ":") {
		side := "right"
		if strings.HasPrefix(a.rule[column], ":") {
			side = "center"
		}
		f.paragraph = append(f.paragraph, property{"jc", valued("jc", side)})
	}
	if heads {
		f.paragraph = f.paragraph.with("keepNext", "<w:keepNext/>")
		f.text = properties{{"b", "<w:b/>"}}
	}
	return f
}

func (a *adder) newCell(
	model *ooxml.Node, f formatting, header bool, span int, body string,
) (xml, shown string, err error) {
	all := a.propertiesOf(model.Child("tcPr")).
		without("cnfStyle", "hMerge", "vMerge", "cellIns", "cellDel", "cellMerge", "tcPrChange")
	if span != spanOf(model) {
		all = all.without("tcW", "gridSpan")
		if span > 1 {
			all = all.with("gridSpan", valued("gridSpan", fmt.Sprint(span)))
		}
	}
	if header {
		all, f.text = all.without("shd"), f.text.without("b", "bCs", "color")
	}
	if body == mergedUp {
		if model.Child("tcPr", "vMerge") == nil {
			return "", "", fault.Unsupported.Errorf("an edit cannot merge cells; write text or nothing in place of %s", body)
		}
		all = all.with("vMerge", "<w:vMerge/>", "tcW", "gridSpan")
		xml, _, err = a.paragraph(f, "")
		return "<w:tc>" + all.xml("tcPr") + xml + "</w:tc>", body, err
	}
	xml, shown, err = a.paragraph(f, strings.NewReplacer(`\|`, "|", "<br>", "\n").Replace(body))
	return "<w:tc>" + all.xml("tcPr") + xml + "</w:tc>", shown, err
}

// newTable returns the XML of a table as wide as the text, in the style of the nearest one or else with plain rules.
func (a *adder) newTable(entries []entry) (string, error) {
	const textWidth = 8300 // in twentieths of a point; only a first guess, since the width is set in percent
	columns := len(cellsOf(entries[0].body))
	a.rule = cellsOf(entries[0].rule)
	var rows strings.Builder
	for i := range entries {
		if n := len(cellsOf(entries[i].body)); n != columns || n >= maxColumns {
			return "", fault.Invalid.Errorf("the row %.60q has %d cells; give each row of a table as many, and at most %d",
				entries[i].body, n, maxColumns-1)
		}
		xml, err := a.newRow(nil, false, &entries[i])
		if err != nil {
			return "", err
		}
		rows.WriteString(xml)
	}
	var rules strings.Builder
	for _, side := range []string{"top", "left", "bottom", "right", "insideH", "insideV"} {
		rules.WriteString("<w:" + side + ` w:val="single" w:sz="4" w:color="auto"/>`)
	}
	all := properties{{"tblBorders", element("w:tblBorders", "", rules.String())}}
	if model := a.nearest(func(u *unit) bool { return u.table != nil }); model != nil {
		all = a.propertiesOf(model.table.Child("tblPr")).without("tblpPr", "tblCaption", "tblDescription", "tblPrChange")
	}
	all = all.with("tblW", `<w:tblW w:w="5000" w:type="pct"/>`,
		"tblStyle", "tblOverlap", "bidiVisual", "tblStyleRowBandSize", "tblStyleColBandSize")
	grid := strings.Repeat(fmt.Sprintf(`<w:gridCol w:w="%d"/>`, textWidth/columns), columns)
	return "<w:tbl>" + all.xml("tblPr") + element("w:tblGrid", "", grid) + rows.String() + "</w:tbl>", nil
}
