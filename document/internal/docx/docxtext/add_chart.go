package docxtext

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/kidglove/kidglove/document/internal/chart"
	"github.com/kidglove/kidglove/document/internal/markdown"
	"github.com/kidglove/kidglove/document/internal/officetext"
	"github.com/kidglove/kidglove/document/internal/ooxml"
	"github.com/kidglove/kidglove/internal/fault"
)

// opensChart reports whether a line begins a chart block.
func opensChart(line string) bool {
	language, fenced := strings.CutPrefix(strings.TrimSpace(line), "```")
	return fenced && strings.EqualFold(strings.Trim(language, "` "), "chart")
}

func hasChart(text string) bool { return slices.ContainsFunc(strings.Split(text, "\n"), opensChart) }

// chartEntry reads the lines after one that opens a chart block, and returns how many belong to the block.
func chartEntry(lines []string) (e entry, taken int) {
	end := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), "```") })
	if end < 0 {
		end = len(lines)
	}
	return entry{role: role{chart: true}, body: strings.Join(lines[:end], "\n")}, min(end+1, len(lines))
}

// makeCharts gives each chart block of a window its chart, drawn from the last table before it.
func (ed *editor) makeCharts(w window, entries []entry) error {
	for i := range entries {
		if !entries[i].chart {
			continue
		}
		ed.newCharts++
		if err := chart.CheckCount(ed.newCharts); err != nil {
			return err
		}
		block := markdown.Block{Kind: markdown.Chart, Text: entries[i].body}
		if rows := ed.lastTable(w, entries[:i]); rows != nil {
			rule := strings.TrimSpace(markdown.Separator(len(cellsOf(rows[0]))))
			table := strings.Join(slices.Insert(rows, 1, rule), "\n")
			block.Rows = markdown.Parse(passingMarks().ReplaceAllString(table, ""))[0].Rows
			nameMerged(block.Rows)
		}
		c, err := chart.New(block)
		if err != nil {
			return err
		}
		entries[i].drawing = c
		ed.notes = append(ed.notes, c.Notes...)
	}
	return nil
}

// nameMerged gives a category or a heading that a merged cell covers the text of that cell, in place of its arrow.
func nameMerged(rows [][]markdown.Cell) {
	for i, row := range rows {
		for j, cell := range row {
			switch text := markdown.Plain(cell.WithStrikeMarks()); {
			case j == 0 && i > 0 && text == officetext.MergedUp:
				row[j] = rows[i-1][j]
			case i == 0 && j > 0 && text == officetext.MergedLeft:
				row[j] = row[j-1]
			}
		}
	}
}

// lastTable returns the rows of the last table in some entries of a window, or else before the window.
func (ed *editor) lastTable(w window, entries []entry) (rows []string) {
	defer func() { slices.Reverse(rows) }()
	for _, e := range slices.Backward(entries) {
		if e.row {
			rows = append(rows, e.body)
		}
		if e.rule != "" || (!e.row && rows != nil) {
			return rows
		}
	}
	var table *ooxml.Node
	if rows != nil { // They are the end of a table that begins before the window.
		table = ed.units[w.first].table
		if table == nil {
			return rows
		}
	}
	for _, u := range slices.Backward(ed.units[:w.first]) {
		if u.row && (table == nil || u.table == table) {
			table = u.table
			rows = append(rows, ed.body(u))
		} else if rows != nil {
			break
		}
	}
	return rows
}

// newChart returns the XML of a paragraph with a native chart that is as wide as the text.
func (a *adder) newChart(c *chart.Chart) (string, error) {
	const emusPerTwip, emusPerPoint = 635, 12700
	beside := a.units[a.window.first].node
	if a.part != a.parts["document"][0] || (beside != nil && ancestor(beside, "txbxContent") != nil) {
		return "", fault.Unsupported.Errorf("a chart can be added only to the body, and not to a header, a note or a text box")
	}
	if strings.HasPrefix(a.wordSpace, "http://purl.oclc.org/") {
		return "", fault.Unsupported.Errorf("a chart cannot be added to a Strict Open XML file; " +
			"open it and save it as a Word Document (.docx)")
	}
	folder := path.Dir(a.part)
	taken := func(name string) bool { return a.file.Has(name) || a.changed[name] != nil }
	embedded, err := c.Embed(folder, taken, chart.TextSize)
	if err != nil {
		return "", err
	}
	maps.Copy(a.changed, embedded.Parts)
	if err := a.extend("[Content_Types].xml", embedded.Types); err != nil {
		return "", err
	}
	graphic := chart.Graphic(a.relate(a.part, "chart", strings.TrimPrefix(embedded.Name, folder+"/")))
	run := a.inserted(fmt.Sprintf(`<w:r><w:drawing><wp:inline `+
		`xmlns:wp="http://schemas.openxmlformats.org/drawingml/2006/wordprocessingDrawing">`+
		`<wp:extent cx="%d" cy="%.0f"/><wp:docPr id="%d" name="Chart %[3]d" descr="%s"/>%s</wp:inline></w:drawing></w:r>`,
		a.textWidth(extentOf(beside).start)*emusPerTwip, c.Height()*emusPerPoint, a.newDrawingID(),
		ooxml.Escape(c.Description()), graphic))
	if a.commentDue {
		opening, closing, err := a.newComment()
		if err != nil {
			return "", err
		}
		run = opening + run + closing
	}
	// A style's exact line height would cut the chart off, and its indent would push it past the margin.
	return `<w:p><w:pPr><w:spacing w:before="120" w:after="120" w:line="240" w:lineRule="auto"/>` +
		`<w:ind w:left="0" w:firstLine="0" w:firstLineChars="0"/><w:jc w:val="center"/>` +
		properties{}.with("ins", a.insertionMark()).xml("rPr") + "</w:pPr>" + run + "</w:p>", nil
}

// newDrawingID returns an ID that no drawing has.
func (a *adder) newDrawingID() int {
	if a.lastDrawing == 0 {
		for _, kind := range storyKinds() {
			for _, part := range a.parts[kind] {
				source, _ := a.file.Read(part) // it has been read for its text already
				for _, n := range ooxml.Tags(string(source), "docPr") {
					a.lastDrawing = max(a.lastDrawing, n.Int("id"))
				}
			}
		}
	}
	a.lastDrawing++
	return a.lastDrawing
}

// textWidth returns the width in twips of a column of text, in the section that an offset of the body lies in.
func (a *adder) textWidth(offset int) int {
	const usual, least = 8300, 1000
	sections := ooxml.Elements(string(a.source[offset:]), "sectPr")
	if len(sections) == 0 {
		return usual
	}
	value := func(tag, name string) int {
		if found := ooxml.Tags(sections[0].Content, tag); len(found) > 0 {
			return found[0].Int(name)
		}
		return 0
	}
	width := value("pgSz", "w") - value("pgMar", "left") - value("pgMar", "right") - value("pgMar", "gutter")
	columns := max(value("cols", "num"), 1)
	width = (width - (columns-1)*value("cols", "space")) / columns
	if width < least || value("pgMar", "left") == 0 {
		return usual
	}
	return width
}

// asRead returns what is expected, with each new chart as the two units that show it: its drawing and its data.
func asRead(want []expectation) (all []expectation) {
	for _, e := range want {
		if e.chart {
			all = append(all, expectation{e.part, entry{body: "![" + oneLine(e.drawing.Description()) + "](drawing)"}})
		}
		all = append(all, e)
	}
	return all
}
