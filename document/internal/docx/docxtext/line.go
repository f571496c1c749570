package docxtext

import (
	"slices"
	"strconv"
	"strings"

	"github.com/kidglove/kidglove/document/internal/officetext"
	"github.com/kidglove/kidglove/document/internal/ooxml"
)

// A line gathers the content of a paragraph.
type line struct {
	*renderer
	pieces []piece
	boxes  []*ooxml.Node // text boxes, charts and diagrams, which are shown after the paragraph
	fields []field       // that are open
	inCode int           // how many of them are still in their field code, which is not shown

	look     look   // of the paragraph's style
	font     string // of the run being added
	changes  []wrap // for the tracked changes that are open, if revisions are shown
	wraps    []wrap // round the latest run
	wrapsEnd int    // how many pieces there were after that run
}

func (l *line) add(p piece) {
	if l.inCode == 0 {
		p.text = p.shown
		l.pieces = append(l.pieces, p)
	}
}

// mark adds something that is not text, and a place to write after it.
func (l *line) mark(shown string, n *ooxml.Node) {
	l.add(marked(shown))
	for n != nil && n.Name != "r" && n.Name != "hyperlink" && n.Name != "fldSimple" {
		n = n.Parent
	}
	if n != nil {
		l.add(piece{kind: after, node: n})
	}
}

func (l *line) children(n *ooxml.Node) {
	for _, child := range n.All() {
		l.element(child)
	}
}

func (l *line) element(n *ooxml.Node) {
	switch n.Name {
	case "pPr", "rPr", "sdtPr", "sdtEndPr", "fldData":
	case "ins", "del", "moveFrom", "moveTo":
		l.change(n)
	case "t", "delText":
		l.characters(n)
	case "instrText", "delInstrText":
		l.fieldCode(n.Text)
	case "fldSimple":
		l.simpleField(n)
	case "br", "cr":
		l.add(piece{kind: symbol, shown: "\n", node: n})
	case "tab", "ptab":
		l.add(piece{kind: symbol, shown: "\t", node: n})
	case "noBreakHyphen":
		l.add(piece{kind: symbol, shown: "-", node: n})
	case "sym":
		l.add(piece{kind: symbol, shown: officetext.Glyph(n.Attr("font"), n.Attr("char")), node: n})
	case "r":
		l.run(n)
	case "fldChar":
		l.field(n)
	case "footnoteReference", "endnoteReference", "commentReference":
		l.mark(l.refer(strings.TrimSuffix(n.Name, "Reference"), n.Attr("id")), n)
	case "hyperlink":
		if address := withAnchor(l.links[n.Attr("id")], n.Attr("anchor")); address != "" && !l.allDeleted(n) {
			l.add(marked("["))
			l.children(n)
			l.mark("]("+oneLine(address)+")", n)
		} else {
			l.children(n)
		}
	case "sdtContent":
		before := len(l.pieces)
		l.children(n)
		if len(l.pieces) == before { // an empty content control is a place to write
			l.add(piece{kind: inside, node: n})
		}
	case "AlternateContent":
		l.alternative(n)
	case "symEx": // an emoji
		l.mark(officetext.Glyph(n.Attr("font"), n.Attr("char")), n)
	case "drawing", "pict", "object":
		l.drawing(n)
	case "oMath", "oMathPara":
		l.equation(n)
	case "ruby":
		l.ruby(n)
	default:
		if unknown := officetext.Unknown(n); unknown != "" {
			l.mark(unknown, n)
		}
		l.children(n)
	}
}

// change adds a tracked change: as if accepted, or marked if revisions are shown.
func (l *line) change(n *ooxml.Node) {
	switch {
	case l.revisions:
		l.changes = append(l.changes, revisionWrap(n))
		l.children(n)
		l.changes = l.changes[:len(l.changes)-1]
	case n.Name == "ins" || n.Name == "moveTo":
		l.children(n)
	}
}

// allDeleted reports whether tracked changes, which are taken as accepted, delete all the text in n.
func (l *line) allDeleted(n *ooxml.Node) bool {
	return !l.revisions && len(n.Find("delText")) > 0 && len(n.Find("t")) == 0
}

// alternative adds the first choice, or the fallback if that choice shows nothing.
func (l *line) alternative(n *ooxml.Node) {
	pieces, boxes := len(l.pieces), len(l.boxes)
	choice := n.Child("Choice")
	l.children(choice)
	if len(l.pieces) > pieces || len(l.boxes) > boxes {
		return
	}
	l.children(n.Child("Fallback"))
	for i := pieces; i < len(l.pieces) && choice != nil; i++ {
		if p := &l.pieces[i]; p.shown != "" {
			p.kind = mark // Word shows the choice, so an edit of the fallback would not be seen
		}
	}
}

// equation adds an equation as one mark. A tracked change inside it shows as a change of the whole.
func (l *line) equation(n *ooxml.Node) {
	shown := officetext.Equation(n)
	if l.revisions {
		if former := officetext.FormerEquation(n); former != shown {
			author := byline(slices.Concat(n.Find("ins"), n.Find("del"), n.Find("moveTo"), n.Find("moveFrom"))[0])
			shown = wrap{"{--", "--}" + author}.round(former) + wrap{"{++", "++}" + author}.round(shown)
		}
	}
	for _, w := range slices.Backward(l.changes) {
		shown = w.round(shown)
	}
	if shown != "" {
		l.add(marked(shown))
		place := *n
		place.Space = n.Parent.Space // a run that is written here belongs to the text, not to the equation
		l.add(piece{kind: after, node: &place})
	}
}

// ruby adds text that has a phonetic guide, and then the guide in brackets.
func (l *line) ruby(n *ooxml.Node) {
	l.children(n.Child("rubyBase"))
	var guide strings.Builder
	for _, t := range n.Child("rt").Find("t") {
		guide.WriteString(t.Text)
	}
	if guide.Len() > 0 {
		l.mark("("+oneLine(guide.String())+")", n)
	}
}

// refer returns the mark of a note or comment. They are numbered as they are met.
func (r *renderer) refer(kind, id string) string {
	if r.notes[kind+id] == "" {
		r.counts[kind]++
		letter := map[string]string{"endnote": "e", "comment": "c"}[kind] // a footnote has none
		r.notes[kind+id] = "[^" + letter + strconv.Itoa(r.counts[kind]) + "]"
	}
	return r.notes[kind+id]
}
