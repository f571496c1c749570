package docxtext

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/kidglove/kidglove/document/internal/officetext"
	"github.com/kidglove/kidglove/document/internal/ooxml"
)

// A drawing is what has been found in a drawing, a legacy picture or an embedded object.
type drawing struct {
	description string
	address     string
	marks       []string
	pictures    int
	embedded    []string // the relation IDs of those pictures
	isRule      bool
}

// drawing adds a mark for a drawing. The text boxes, charts and diagrams in it follow the paragraph.
func (l *line) drawing(n *ooxml.Node) {
	if l.inCode > 0 {
		return
	}
	var d drawing
	before := len(l.boxes)
	l.explore(n, &d)
	shown := strings.Join(d.marks, "")
	switch found := len(l.boxes) > before || shown != "" || d.isRule; {
	case l.exportedPictures(d) != "" && n.Name != "object":
		shown = l.exportedPictures(d) + shown
	case d.pictures > 0 && n.Name != "object", d.description != "" && !found:
		shown = "![" + oneLine(d.description) + "](picture)" + shown
	case (d.description != "" && !l.exporting) || !found:
		shown = "![" + oneLine(d.description) + "](drawing)" + shown
	}
	if d.address != "" {
		shown = "[" + cmp.Or(shown, "link") + "](" + oneLine(d.address) + ")"
	}
	if shown != "" {
		l.mark(shown, n)
	}
}

func (l *line) explore(parent *ooxml.Node, d *drawing) {
	for _, n := range parent.All() {
		switch n.Name {
		case "txbxContent", "chart", "relIds":
			l.boxes = append(l.boxes, n)
			continue
		case "AlternateContent":
			l.explore(officetext.Alternative(n), d)
			continue
		case "docPr":
			d.description = cmp.Or(n.Attr("descr"), n.Attr("title"))
		case "shape", "rect":
			d.description = cmp.Or(d.description, n.Attr("alt"))
			d.isRule = d.isRule || n.Attr("hr") == "t"
		case "hlinkClick":
			d.address = cmp.Or(d.address, l.links[n.Attr("id")])
		case "blip", "imagedata":
			if n.Attr("embed") != "" || n.Attr("link") != "" || n.Attr("id") != "" || n.Attr("src") != "" {
				d.pictures++
				d.embedded = append(d.embedded, cmp.Or(n.Attr("embed"), n.Attr("id")))
			}
		case "textpath": // WordArt, and so a watermark
			d.addText(n.Attr("string"))
		case "txBody":
			d.addText((*officetext.Part)(nil).Text(n))
		case "OLEObject", "objectEmbed", "objectLink":
			d.marks = append(d.marks, officetext.Embedded(cmp.Or(n.Attr("ProgID"), n.Attr("progId"))))
		case "control":
			d.marks = append(d.marks, officetext.Unread("form control "+n.Attr("name")))
		case "contentPart", "ink":
			d.marks = append(d.marks, officetext.Unread("handwriting"))
		}
		l.explore(n, d)
	}
}

func (d *drawing) addText(text string) {
	text = oneLine(text)
	if text != "" {
		d.marks = append(d.marks, "[drawn text: "+text+"]")
	}
}

// box renders a text box, a chart or a diagram. One that is hidden, or is part of a tracked change, says so first.
func (r *renderer) box(n *ooxml.Node, add func(block)) {
	var marks []piece
	for outer := n.Parent; outer != nil && outer.Name != "p"; outer = outer.Parent {
		if outer.Child("rPr", "vanish").On() || slices.Contains([]string{"1", "true"}, outer.Child("docPr").Attr("hidden")) {
			marks = append(marks, marked(officetext.HiddenStart+"the box that follows"+officetext.HiddenEnd))
		}
		if r.revisions && changesContent(outer.Name) {
			marks = append(marks, marked(revisionWrap(outer).round("the box that follows")))
		}
	}
	if marks != nil {
		add(block{pieces: marks})
	}
	if n.Name != "txbxContent" {
		paragraph := ancestor(n, "p")
		redraw := r.exporting && paragraph != nil && r.inBody(paragraph)
		add(block{pieces: []piece{marked(r.figure(n, redraw))}})
		return
	}
	r.blocks(n, add)
	r.flush(add)
}

// A figureFunc renders a chart or a diagram. With redraw, a chart becomes a chart block if it can.
type figureFunc func(n *ooxml.Node, redraw bool) string

// figures returns a function that renders the chart or the diagram that an element refers to.
// One that cannot be read leaves a mark, so that the text round it is still read.
func figures(ctx context.Context, p *ooxml.Package, relations []ooxml.Relation) figureFunc {
	targets := map[string]string{}
	for _, r := range relations {
		targets[r.ID] = r.Target
	}
	type key struct {
		target string
		redraw bool
	}
	rendered := map[key]string{} // a document may show one chart many times
	return func(n *ooxml.Node, redraw bool) string {
		k := key{targets[cmp.Or(n.Attr("dm"), n.Attr("id"))], redraw}
		if rendered[k] == "" {
			text, err := figure(ctx, p, k.target, redraw)
			if err != nil {
				text = officetext.Unread("a chart or diagram that is damaged or too large")
			}
			rendered[k] = strings.TrimRight(text, "\n")
		}
		return rendered[k]
	}
}

func figure(ctx context.Context, p *ooxml.Package, name string, redraw bool) (string, error) {
	part, err := officetext.Load(ctx, p, name)
	if err != nil {
		return "", err
	}
	if part.Root.Name == "dataModel" {
		return part.Diagram(), nil
	}
	if redraw {
		part.Signs = "\\*_`[]<&~^$" // A row escapes its own bars.
		return part.ExportChart(ctx)
	}
	return part.Chart(ctx)
}
