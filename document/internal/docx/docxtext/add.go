package docxtext

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kidglove/kidglove/document/internal/markdown"
	"github.com/kidglove/kidglove/document/internal/officetext"
	"github.com/kidglove/kidglove/document/internal/ooxml"
	"github.com/kidglove/kidglove/internal/fault"
)

const movedTextNote = "Text that went into another paragraph has that paragraph's format, " +
	"and not its old bold or the like."

// An adder writes new paragraphs and rows at one place.
type adder struct {
	*patch
	window window
	at     int                 // the index of the unit that they go before
	models map[role]formatting // for the roles met so far
	list   string              // the ID of the list of the item before, if there is one
	rule   []string            // the cells of the line under the header of the new table
}

// A formatting is the properties of a paragraph, and of its text.
type formatting struct {
	paragraph, text properties
	list            string
}

// add records new entries before the unit at an index. It changes each entry to what will be read there.
func (ed *editor) add(w window, at int, entries []entry) error {
	if len(entries) == 0 {
		return nil
	}
	behind := at > w.first // whether they go behind a unit of the window, and not before one
	beside := ed.units[at-min(at-w.first, 1)]
	p, err := ed.patchFor(beside)
	if err != nil {
		return err
	}
	p.noteBox(beside.node)
	a := adder{patch: p, window: w, at: at, models: map[role]formatting{}}
	if behind && beside.isItem() {
		a.list = ed.styles.resolve(beside.format).list
	}
	// Rows that border on a table join it, and the rest goes between the tables.
	above, below := a.rowAt(at-1), a.rowAt(at)
	if above != nil && below != nil && above.table == below.table && a.allGoneAbove(above.table) {
		above, behind = nil, false
	}
	head, tail := 0, len(entries)
	for above != nil && head < tail && entries[head].row {
		head++
	}
	for below != nil && tail > head && entries[tail-1].row {
		tail--
	}
	if head < tail && above != nil && below != nil && above.table == below.table {
		return fault.Unsupported.Errorf("a paragraph cannot go between the rows of a table; " +
			"write the line as a row, with a bar at each end, or put it after the last row")
	}
	if head > 0 {
		if err := a.addRows(above, above.node.End, entries[:head]); err != nil {
			return err
		}
	}
	if head < tail {
		xml, err := a.blocks(entries[head:tail])
		if err != nil {
			return err
		}
		outer := outerBlock(beside)
		if behind {
			p.insert(outer.End, xml)
		} else {
			p.insert(outer.Start, xml)
		}
	}
	if tail < len(entries) {
		return a.addRows(below, below.node.Start, entries[tail:])
	}
	return nil
}

// outerBlock returns what new paragraphs go beside: a row's table, or a control that holds just one value.
func outerBlock(u *unit) *ooxml.Node {
	if u.row {
		return ancestor(u.node, "tbl")
	}
	if control := u.node.Parent.Parent; control != nil && control.Name == "sdt" {
		for _, name := range []string{"text", "date", "comboBox", "dropDownList", "checkbox", "picture"} {
			if control.Child("sdtPr", name) != nil {
				return control
			}
		}
	}
	return u.node
}

// blocks returns the XML of paragraphs, and of whole tables.
func (a *adder) blocks(entries []entry) (string, error) {
	var all strings.Builder
	for len(entries) > 0 {
		rows := 0
		for rows < len(entries) && entries[rows].row {
			rows++
		}
		var xml string
		var err error
		switch {
		case rows > 0:
			xml, err = a.newTable(entries[:rows])
		case entries[0].chart:
			xml, err = a.newChart(entries[0].drawing)
		default:
			e := &entries[0]
			a.noteMovedText(e.body)
			xml, e.body, err = a.paragraph(a.formattingOf(*e), e.body)
		}
		if err != nil {
			return "", err
		}
		all.WriteString(xml)
		entries = entries[max(rows, 1):]
	}
	return all.String(), nil
}

// noteMovedText says if a new line is text from an old one whose characters differed in format.
func (a *adder) noteMovedText(body string) {
	for _, u := range a.units[a.window.first : a.window.last+1] {
		if body == "" || !strings.Contains(a.body(u), body) {
			continue
		}
		formats := map[string]bool{}
		for _, run := range u.node.Find("r") {
			formats[a.runProperties(run, "lang", "rFonts", "noProof")] = true
		}
		if len(formats) > 1 {
			a.note(movedTextNote)
		}
	}
}

// paragraph returns the XML of a new paragraph, and the Markdown that it will read as.
func (a *adder) paragraph(f formatting, body string) (xml, shown string, err error) {
	if object := objectMarks().FindString(body); object != "" {
		return "", "", errObject(object)
	}
	text := f.text.without("ins", "del", "moveFrom", "moveTo", "rPrChange", "vanish", "specVanish", "webHidden",
		"strike", "dstrike", "vertAlign")
	var runs, read strings.Builder
	for _, span := range spansOf(body, a.replaced()) {
		run, shown := a.span(text, span)
		runs.WriteString(run)
		read.WriteString(shown)
		a.noteLiteral("", span.Text)
	}
	content := runs.String()
	if a.commentDue {
		opening, closing, err := a.newComment()
		if err != nil {
			return "", "", err
		}
		content = opening + content + closing
	}
	ofMark := text.with("ins", a.insertionMark())
	all := append(f.paragraph.without("rPr", "sectPr", "pPrChange"), property{"rPr", ofMark.xml("rPr")})
	return "<w:p>" + all.xml("pPr") + content + "</w:p>", read.String(), nil
}

// replaced returns the Markdown of the lines that the edit touches.
func (a *adder) replaced() string {
	return a.shown[a.units[a.window.first].start:a.units[a.window.last].end]
}

// spansOf parses a line that has bold, struck, raised, lowered or linked text. Any other line is taken as it stands.
// Text that comes from the old lines keeps its * and _.
func spansOf(body, old string) []markdown.Span {
	asItStands := []markdown.Span{{Text: markdown.UnescapeSigns(body)}}
	hasMarks := strings.Contains(body, "](") || strings.Count(body, "**") > 1 || strings.Count(body, "~~") > 1
	if !hasMarks && !strings.ContainsAny(body, "^~<") {
		return asItStands
	}
	// The dash keeps the start of the line from being read as the mark of a block.
	const guard = "— "
	blocks := markdown.Parse(guard + strings.ReplaceAll(markdown.KeepSigns(body, old), "\n", "<br>"))
	if len(blocks) != 1 || len(blocks[0].Spans) == 0 || (!hasMarks && !markdown.HasScript(blocks[0].Spans)) {
		return asItStands
	}
	spans := blocks[0].Spans
	spans[0].Text = strings.TrimPrefix(spans[0].Text, guard)
	for i := range spans {
		if !strings.Contains(body, "]("+spans[i].Link) {
			spans[i].Link = ""
		}
	}
	return spans
}

func (a *adder) span(text properties, s markdown.Span) (xml, shown string) {
	if s.Text == "" {
		return "", ""
	}
	order := []string{
		"rStyle", "rFonts", "b", "bCs", "i", "iCs", "caps", "smallCaps", "strike", "dstrike", "outline", "shadow",
		"emboss", "imprint", "noProof", "snapToGrid", "vanish", "webHidden", "color", "spacing", "w", "kern",
		"position", "sz", "szCs", "highlight", "u", "effect", "bdr", "shd", "fitText", "vertAlign",
	}
	set := func(name, xml string) { text = text.with(name, xml, order[:slices.Index(order, name)]...) }
	shown = s.Text
	if s.Bold {
		set("b", "<w:b/>")
	}
	if s.Italic {
		set("i", "<w:i/>")
	}
	if s.Strike {
		set("strike", "<w:strike/>")
	}
	if s.Underline {
		set("u", valued("u", "single"))
	}
	switch {
	case s.Super:
		set("vertAlign", valued("vertAlign", "superscript"))
		shown = officetext.Superscript + shown + officetext.Superscript
	case s.Sub:
		set("vertAlign", valued("vertAlign", "subscript"))
		shown = officetext.Subscript + shown + officetext.Subscript
	}
	if style := a.styleIDs["hyperlink"]; s.Link != "" && style != "" {
		set("rStyle", valued("rStyle", style))
	}
	xml = a.inserted("<w:r>" + text.xml("rPr") + runContent(&ooxml.Node{Space: "w"}, s.Text) + "</w:r>")
	if s.Link != "" {
		return element("w:hyperlink", a.linkTo(s.Link), xml), "[" + shown + "](" + s.Link + ")"
	}
	return xml, shown
}

// formattingOf returns the formatting of the nearest paragraph of an entry's kind, or else the document's own for that kind.
func (a *adder) formattingOf(e entry) formatting {
	if !e.isItem() {
		a.list = ""
	}
	restarts := e.isItem() && e.number == "1." && !a.continues(e)
	f, known := a.models[e.role]
	if !known || restarts {
		model := a.nearest(func(u *unit) bool { return u.role == e.role && a.isModel(u) })
		if model == nil {
			model = a.nearest(func(u *unit) bool { return u.is(e.role) && a.isModel(u) })
		}
		switch {
		case model != nil:
			f = a.formattingOfUnit(model)
			if restarts {
				f = f.inList(a.newList(false, 1), e.depth)
			}
		case e.heading > 0:
			f = a.headingFormatting(e.heading)
		case e.isItem():
			f = a.itemFormatting(e)
		}
		a.models[e.role] = f
	}
	if e.isItem() {
		a.list = f.list
	}
	return f
}

// continues reports whether an item belongs to a list that it borders on.
func (a *adder) continues(e entry) bool {
	if a.list != "" {
		return true
	}
	return slices.ContainsFunc(a.units[a.window.first:min(a.window.last+2, len(a.units))], func(u *unit) bool {
		return u.role == e.role
	})
}

func (a *adder) formattingOfUnit(u *unit) formatting {
	return formatting{
		paragraph: a.propertiesAt(u.properties),
		text:      a.propertiesAt(u.textProperties),
		list:      a.styles.resolve(u.format).list,
	}
}

// isModel reports whether a paragraph is an ordinary one of its kind, unlike a title or a caption.
func (a *adder) isModel(u *unit) bool {
	for _, name := range []string{"title", "subtitle", "caption", "toc heading", "toc 1", "toc 2", "toc 3"} {
		if id := a.styleIDs[name]; id != "" && id == u.format.basedOn {
			return false
		}
	}
	return u.hasText || u.isItem()
}

// nearest returns the nearest unit of the part that fits, or nil. Those of the window come first.
func (a *adder) nearest(fits func(*unit) bool) *unit {
	for _, bounds := range []extent{{a.window.first, a.window.last + 1}, {0, len(a.units)}} {
		for up, down := a.at-1, a.at; up >= bounds.start || down < bounds.end; up, down = up-1, down+1 {
			for _, i := range []int{up, down} {
				if i >= bounds.start && i < bounds.end && a.units[i].part == a.part && fits(a.units[i]) {
					return a.units[i]
				}
			}
		}
	}
	return nil
}

func styled(id string) formatting {
	return formatting{paragraph: properties{{"pStyle", valued("pStyle", id)}}}
}

func (a *adder) headingFormatting(level int) formatting {
	if id := cmp.Or(a.styleIDs[fmt.Sprint("heading ", level)], a.styleIDs[fmt.Sprint("标题 ", level)]); id != "" {
		return styled(id)
	}
	halfPoints := max(36-4*level, 22)
	return formatting{
		paragraph: properties{{"keepNext", "<w:keepNext/>"}, {"outlineLvl", valued("outlineLvl", fmt.Sprint(level-1))}},
		text:      properties{{"b", "<w:b/>"}, {"sz", valued("sz", fmt.Sprint(halfPoints))}},
	}
}

// itemFormatting is for an item whose like the document does not have: a level of the list that it is in, or a new list.
func (a *adder) itemFormatting(e entry) formatting {
	fits := func(id string) bool {
		l := a.lists[id]
		return l != nil && l.levels[e.depth].pattern != "" && (l.levels[e.depth].numeral == "bullet") == (e.shape == "-")
	}
	name := "list number"
	if e.shape == "-" {
		name = "list bullet"
	}
	var f formatting
	model := a.nearest(func(u *unit) bool { return u.isItem() == (a.list != "") && u.heading == 0 && a.isModel(u) })
	if model != nil {
		f.text = a.formattingOfUnit(model).text
	}
	style := cmp.Or(a.styleIDs[name], a.styleIDs["list paragraph"])
	if style != "" {
		f.paragraph = styled(style).paragraph
	}
	ofStyle := a.styles.resolve(format{basedOn: style}).list
	switch {
	case fits(a.list):
		return f.inList(a.list, e.depth)
	case e.shape == "-" && fits(ofStyle):
		return f.inList(ofStyle, e.depth)
	}
	return f.inList(a.newList(e.shape == "-", integer(strings.TrimSuffix(e.number, "."), 1)), e.depth)
}

func (f formatting) inList(id string, depth int) formatting {
	xml := "<w:numPr>" + valued("ilvl", fmt.Sprint(depth)) + valued("numId", id) + "</w:numPr>"
	f.paragraph = f.paragraph.with("numPr", xml,
		"pStyle", "keepNext", "keepLines", "pageBreakBefore", "framePr", "widowControl")
	f.list = id
	return f
}
