package docxtext

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/kidglove/kidglove/document/internal/markdown"
	"github.com/kidglove/kidglove/document/internal/officetext"
	"github.com/kidglove/kidglove/document/internal/ooxml"
)

// Export is like [Read], for making another document. The text is escaped, bold text is marked,
// each picture names its part, and a page's number is [markdown.PageNumber].
func Export(ctx context.Context, p *ooxml.Package, w io.Writer) error {
	var e exporter
	r := &renderer{exporting: true, emit: e.add}
	if err := r.render(ctx, p); err != nil {
		return err
	}
	e.endBold("")
	_, err := w.Write(e.out)
	return err
}

// An exporter writes pieces as Markdown that is parsed back to the same text.
type exporter struct {
	out     []byte
	start   int    // of the latest paragraph in out
	bold    []byte // the stretch that is not yet written
	script  bool   // whether raised or lowered text is open
	midLine bool   // whether the line has text, so that a sign cannot begin a block
	section int    // where the latest section starts in out

	rule      string // under a table's header, until the row after it ends
	ruleStart int    // in out
	column    int    // of that row
}

func (e *exporter) add(_ string, p piece) error {
	shown := p.shown
	if p.kind == label && !p.inCell {
		e.endBold("")
		e.start = len(e.out)
	}
	switch {
	case p.kind == inside && p.node.Name == "p" && !p.inCell:
		e.endBold("")
		e.align(p.node.Val("pPr", "jc"))
		return nil
	case p.kind == inside && p.node.Name == "p":
		e.alignColumn(p.node)
		return nil
	case p.kind == after && p.node.Name == "sectPr":
		e.endSection(p.node)
		return nil
	case shown == "":
		return nil
	case p.kind == chars:
		shown = markdown.Escape(p.text)
		if !e.midLine && !p.inCell {
			shown = markdown.EscapeStart(strings.TrimLeft(shown, " \t"))
		}
		if isBold(p.node.Parent) || (e.bold != nil && strings.TrimSpace(shown) == "") {
			e.bold = append(e.bold, shown...)
			e.midLine = e.midLine || shown != ""
			return nil
		}
	case p.kind == mark && p.text == officetext.Superscript:
		shown = e.scriptTag("sup")
	case p.kind == mark && p.text == officetext.Subscript:
		shown = e.scriptTag("sub")
	}
	e.endBold(shown)
	if p.kind == mark && !p.inCell {
		e.followTable(shown)
	}
	e.out = append(e.out, shown...)
	if p.kind == label || strings.HasSuffix(shown, "\n") {
		e.midLine = strings.HasPrefix(shown, "#")
	} else if strings.TrimSpace(shown) != "" {
		e.midLine = true
	}
	return nil
}

// align centres the paragraph that has just ended, or sets it right, as a title, a signature or a date is.
func (e *exporter) align(side string) {
	line := string(e.out[e.start:])
	if (side != "center" && side != "right") || strings.TrimSpace(line) == "" || strings.Contains(line, "\n") {
		return
	}
	if marks, title, _ := strings.Cut(line, " "); side == "center" && marks != "" && strings.Trim(marks, "#") == "" {
		e.out = append(e.out[:e.start], marks+" <center>"+title+"</center>"...)
		return
	}
	if markdown.EscapeStart(line) != line || line[0] == ' ' || strings.HasPrefix(line, "[^") { // It has a label.
		return
	}
	e.out = append(e.out[:e.start], `<p align="`+side+`">`+line+"</p>"...)
}

func isBold(run *ooxml.Node) bool { return run.Child("rPr", "b").On() }

// scriptTag stands for a mark such as ^, which Markdown takes for text wherever it is in doubt.
func (e *exporter) scriptTag(name string) string {
	e.script = !e.script
	if e.script {
		return "<" + name + ">"
	}
	return "</" + name + ">"
}

// endBold writes the bold stretch, which next will follow. Where Markdown would show the stars, it has none.
func (e *exporter) endBold(next string) {
	stretch := string(e.bold)
	e.bold = nil
	text := strings.TrimSpace(stretch)
	if text == "" {
		e.out = append(e.out, stretch...)
		return
	}
	lead, trail, _ := strings.Cut(stretch, text)
	e.out = append(e.out, lead...)
	before, _ := utf8.DecodeLastRune(e.out)
	first, _ := utf8.DecodeRuneInString(text)
	last, _ := utf8.DecodeLastRuneInString(text)
	after, _ := utf8.DecodeRuneInString(cmp.Or(trail, next))
	opens := !isWordly(before) || isWordly(first)
	closes := !isWordly(after) || isWordly(last) || isWide(last) || isWide(after)
	if opens && closes && !strings.ContainsRune("，。、；）", first) {
		text = "**" + text + "**"
	}
	e.out = append(e.out, text+trail...)
}

func isWide(r rune) bool {
	return unicode.Is(unicode.Han, r) || strings.ContainsRune("：，。；！？）】》", r)
}

func isWordly(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// exportedText returns the text of a "t" element, or what stands for it if it is a page's number in a margin.
func (l *line) exportedText(n *ooxml.Node) string {
	code := ""
	if n.Parent.Parent != nil && n.Parent.Parent.Name == "fldSimple" {
		code = n.Parent.Parent.Attr("instr")
	} else if len(l.fields) > 0 {
		code = string(l.fields[len(l.fields)-1].code)
	}
	return cmp.Or(l.pageField(code), n.Text)
}

// pageField returns what stands for a field with this code, or "" if it is not a page's number in a margin.
func (l *line) pageField(code string) string {
	words := fieldWords(code)
	if !l.exporting || !l.inMargin || len(words) == 0 {
		return ""
	}
	switch strings.ToUpper(words[0]) {
	case "PAGE":
		return markdown.PageNumber
	case "NUMPAGES", "SECTIONPAGES":
		return markdown.PageCount
	}
	return ""
}

// exportedPictures returns the Markdown for the pictures of a drawing that are in the package.
func (l *line) exportedPictures(d drawing) (shown string) {
	for _, id := range d.embedded {
		if l.exporting && l.links[id] != "" {
			shown += "![" + markdown.Escape(oneLine(d.description)) + "](<" + l.links[id] + ">)"
		}
	}
	// A group may also have pictures that are not, and those must leave their mark.
	if shown != "" && slices.ContainsFunc(d.embedded, func(id string) bool { return l.links[id] == "" }) {
		shown += "![](picture)"
	}
	return shown
}

// alignColumn gives a column the alignment of its cell in the first row below the header.
func (e *exporter) alignColumn(paragraph *ooxml.Node) {
	row := ancestor(paragraph, "tr")
	if row == nil || ancestor(row, "tc") != nil || e.column >= len(e.rule)/len("|---") {
		return
	}
	dashes := e.out[e.ruleStart+e.column*len("|---")+1:]
	switch paragraph.Val("pPr", "jc") {
	case "center":
		copy(dashes, ":-:")
	case "right", "end":
		copy(dashes, "--:")
	}
}

// followTable notes where a table's rule is, and which column of the row after it is being written.
func (e *exporter) followTable(shown string) {
	switch {
	case strings.HasPrefix(shown, "|---"):
		e.rule, e.ruleStart, e.column = shown, len(e.out), 0
	case shown == " | ":
		e.column++
	case shown == " |", shown == "\n\n":
		e.rule = ""
	}
}

// endSection puts a page break before the section that ends here, unless it went on from the page before.
func (e *exporter) endSection(section *ooxml.Node) {
	if kind := section.Val("type"); e.section > 0 && kind != "continuous" && kind != "nextColumn" {
		e.out = slices.Insert(e.out, e.section, []byte("\n\n"+markdown.PageBreakBlock)...)
	}
	e.section = len(e.out)
}

// inBody reports whether an element stands in the body itself, and not in a table, a text box or a note.
func (r *renderer) inBody(n *ooxml.Node) bool { return !r.inMargin && topLevel(n) }

// exportBreaks is called before a paragraph is added. It adds the page break that stands before its text, and
// returns a function that adds the one after it.
func (r *renderer) exportBreaks(paragraph *ooxml.Node, pieces []piece, add func(block)) (finish func()) {
	if !r.exporting || !r.inBody(paragraph) {
		return func() {}
	}
	pageBreak := block{pieces: []piece{marked(markdown.PageBreakBlock)}}
	at := slices.IndexFunc(pieces, func(p piece) bool { return p.kind == symbol && p.node.Attr("type") == "page" })
	leads := at >= 0 && blank(pieces[:at])
	if leads || paragraph.Child("pPr", "pageBreakBefore").On() {
		add(pageBreak)
	}
	return func() {
		if at >= 0 && !leads {
			add(pageBreak)
		}
		r.exportSection(paragraph.Child("pPr", "sectPr"))
	}
}

// exportSection tells an exporter that a section ends, if there is one.
func (r *renderer) exportSection(section *ooxml.Node) {
	if r.exporting && section != nil {
		r.write(piece{kind: after, node: section})
	}
}
