package docxtext

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kidglove/kidglove/document/internal/officetext"
	"github.com/kidglove/kidglove/document/internal/ooxml"
)

// A block is a paragraph, or a row of a table.
type block struct {
	pieces []piece     // of a paragraph
	item   bool        // whether the paragraph is a list item
	table  *ooxml.Node // that a row belongs to
	cells  [][]piece   // of a row
}

// blocks renders the paragraphs and rows in n.
func (r *renderer) blocks(n *ooxml.Node, add func(block)) {
	switch n.Name {
	case "p":
		r.paragraph(n, add)
	case "tr":
		table := n.Parent
		for table.Name != "tbl" && table.Parent != nil {
			table = table.Parent
		}
		r.flush(add)
		if n.Child("trPr", "del") == nil || r.revisions {
			add(block{table: table, cells: r.cells(n)})
		}
	case "altChunk":
		add(block{pieces: []piece{marked("[An embedded document is not shown; save the file in Word to merge it]")}})
	case "r", "hyperlink", "fldSimple", "oMath", "oMathPara", "drawing", "pict", "object":
		r.stray(n, add)
	case "AlternateContent":
		r.blocks(cmp.Or(officetext.Alternative(n), new(ooxml.Node)), add)
	case "sectPr":
		r.exportSection(n)
	case "sdtPr", "sdtEndPr", "tblPr", "tcPr":
	default:
		if (n.Name == "del" || n.Name == "moveFrom") && !r.revisions {
			return
		}
		if unknown := officetext.Unknown(n); unknown != "" {
			add(block{pieces: []piece{marked(unknown)}})
		}
		for _, child := range n.Children {
			r.blocks(child, add)
		}
	}
}

// stray renders content that belongs in a paragraph, but stands between paragraphs.
func (r *renderer) stray(n *ooxml.Node, add func(block)) {
	l := line{renderer: r}
	if r.revisions && changesContent(n.Parent.Name) {
		l.changes = []wrap{revisionWrap(n.Parent)}
	}
	l.element(n)
	add(block{pieces: slices.DeleteFunc(l.pieces, func(p piece) bool { return p.kind == after })})
	for _, box := range l.boxes {
		r.box(box, add)
	}
}

// flush adds the carried text as a block of its own, where no paragraph follows that it could join.
func (r *renderer) flush(add func(block)) {
	if pieces := r.carried; pieces != nil {
		r.carried = nil
		add(block{pieces: pieces})
	}
}

func (r *renderer) paragraph(n *ooxml.Node, add func(block)) {
	l := line{renderer: r, pieces: r.carried}
	properties := n.Child("pPr")
	l.look = r.styles.resolve(formatOf(properties)).look
	l.children(n)
	for _, f := range slices.Backward(l.fields) { // a link may go on in the next paragraph
		l.closeLink(f.address, nil)
	}
	l.pieces = append(l.pieces, r.revised(properties.Child("rPr"), "¶")...)
	r.carried = nil
	// A tracked change that removes the paragraph mark joins the paragraph to the next.
	joined := properties.Child("rPr", "del") != nil || properties.Child("rPr", "moveFrom") != nil
	joined = joined && !r.revisions
	finish := r.exportBreaks(n, l.pieces, add)
	if !joined {
		prefix, item := r.label(properties, blank(l.pieces))
		pieces := make([]piece, 0, len(l.pieces)+2)
		pieces = append(pieces, piece{kind: label, shown: prefix})
		if !r.exporting { // An export escapes all the text itself.
			l.pieces = disambiguated(l.pieces)
		}
		pieces = append(pieces, l.pieces...)
		pieces = append(pieces, piece{kind: inside, node: n})
		add(block{item: item, pieces: pieces})
	}
	for _, box := range l.boxes {
		r.box(box, add)
	}
	finish()
	if joined {
		r.carried = l.pieces
	}
}

// label returns the marks before a paragraph, and whether they make it a list's item.
func (r *renderer) label(properties *ooxml.Node, empty bool) (prefix string, item bool) {
	f := r.styles.resolve(formatOf(properties))
	if !empty && f.heading() > 0 {
		prefix = strings.Repeat("#", f.heading()) + " "
	}
	list := r.lists[f.list]
	if list == nil {
		return prefix, false
	}
	depth := list.depth(f, properties.Val("pStyle"))
	switch number := list.next(depth); {
	case number == "":
		return prefix, false
	case prefix != "":
		return prefix + number + " ", false
	default:
		return strings.Repeat("   ", depth) + number + " ", true
	}
}
