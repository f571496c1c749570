// Package docxtext shows a Word file as Markdown, and edits the text that it shows.
//
// Both start from render, which turns the document into a stream of pieces of
// Markdown. A piece is either text, which knows the element that it came from, or a
// mark, such as the "# " of a heading or the bar between cells. [Read] only prints
// the pieces. [Revise] finds the matches (find.go), and pairs the paragraphs and rows
// that they touch with the new lines (structure.go). It adds and removes those that have
// no partner, shares the new text out among the pieces of the others (align.go), splices
// it into the bytes of the part (patch.go, track.go), and reads the result (check.go).
package docxtext

import (
	"bufio"
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/kidglove/kidglove/document/internal/officetext"
	"github.com/kidglove/kidglove/document/internal/ooxml"
)

// A kind says what an edit can do to a piece.
type kind int

const (
	mark   kind = iota // shows structure; the new text must repeat it
	label              // starts a heading, list item or note; the new text may leave out a Markdown one
	chars              // is text of a "t" element, and can be changed
	symbol             // is an element that stands for one character, and can be removed
	inside             // is empty; a run can be added at the end of its node
	after              // is empty; a run can be added after its node
)

// A piece is a stretch of the Markdown.
type piece struct {
	kind   kind
	shown  string
	text   string // shown, without the escapes that a table cell needs
	node   *ooxml.Node
	offset int // of text in the node's text
	inCell bool
}

func marked(s string) piece { return piece{shown: s} }

// Read streams the document as Markdown, with tracked changes as if accepted.
func Read(ctx context.Context, p *ooxml.Package, w io.Writer) error {
	return new(renderer).print(ctx, p, w)
}

// ReadRevisions is like [Read], but marks each tracked change and names its author.
func ReadRevisions(ctx context.Context, p *ooxml.Package, w io.Writer) error {
	return (&renderer{revisions: true}).print(ctx, p, w)
}

func (r *renderer) print(ctx context.Context, p *ooxml.Package, w io.Writer) error {
	out := bufio.NewWriter(w)
	r.emit = func(_ string, p piece) error {
		_, err := out.WriteString(p.shown)
		return err
	}
	if err := r.render(ctx, p); err != nil {
		return err
	}
	return out.Flush()
}

// A renderer turns parts into pieces.
type renderer struct {
	emit      func(part string, p piece) error
	revisions bool // whether tracked changes are shown, and not taken as accepted
	exporting bool // whether the Markdown is for making another document
	styles    styles
	lists     map[string]*list
	notes     map[string]string // the marks of the notes referred to so far, by kind and ID
	counts    map[string]int    // of those notes, by kind

	part        string            // the one being rendered
	inMargin    bool              // whether it is a header or a footer
	links       map[string]string // its addresses, by relation ID
	figure      figureFunc        // for its charts and diagrams
	prefix      string            // is written before the next block, to name its part or note
	carried     []piece           // text that joins the next paragraph, since its own paragraph mark is deleted
	lastTable   *ooxml.Node       // the table that the last block was a row of, if any
	lastWasItem bool              // whether the last block was a list item
	begun       bool              // whether any block has been written
	err         error             // the first from emit
}

// render passes each piece of the document to emit: the body first, then notes, headers and footers.
func render(ctx context.Context, p *ooxml.Package, emit func(part string, p piece) error) error {
	return (&renderer{emit: emit}).render(ctx, p)
}

// storyKinds returns the kinds of part that hold text, in the order they are shown.
func storyKinds() []string {
	return []string{"document", "footnotes", "endnotes", "comments", "header", "footer"}
}

func (r *renderer) render(ctx context.Context, p *ooxml.Package) error {
	parts, err := partsByKind(p)
	if err != nil {
		return err
	}
	styleRoot, err := definitions(ctx, p, parts["styles"])
	if err != nil {
		return err
	}
	listRoot, err := definitions(ctx, p, parts["numbering"])
	if err != nil {
		return err
	}
	r.styles = newStyles(styleRoot)
	r.lists = newLists(listRoot)
	r.notes = map[string]string{}
	r.counts = map[string]int{}
	for _, kind := range storyKinds() {
		for _, part := range parts[kind] {
			if err := r.story(ctx, p, kind, part); err != nil {
				return err
			}
		}
	}
	if r.begun {
		r.write(marked("\n"))
	}
	return r.err
}

// partsByKind returns the main part and those that it refers to, each of them once.
func partsByKind(p *ooxml.Package) (map[string][]string, error) {
	main, err := p.Main()
	if err != nil {
		return nil, err
	}
	relations, err := p.Relations(main)
	if err != nil {
		return nil, err
	}
	parts := map[string][]string{"document": {main}}
	seen := map[string]bool{strings.ToLower(main): true}
	for _, r := range relations {
		name := strings.ToLower(r.Target)
		if r.Mode != "External" && p.Has(name) && !seen[name] {
			parts[r.Type] = append(parts[r.Type], r.Target)
			seen[name] = true
		}
	}
	return parts, nil
}

// definitions parses the first of the parts, if there is one, which defines styles or
// lists. It drops the character and table formatting that is never shown, which is bulky.
func definitions(ctx context.Context, p *ooxml.Package, parts []string) (*ooxml.Node, error) {
	if len(parts) == 0 {
		return nil, nil
	}
	return scan(ctx, p, parts[0], func(n *ooxml.Node) (bool, error) {
		return (n.Parent.Name == "rPr" && !isLook(n.Name)) || n.Name == "tblStylePr", nil
	})
}

// story renders a part that holds text, which Word calls a story.
func (r *renderer) story(ctx context.Context, p *ooxml.Package, kind, part string) error {
	relations, err := p.Relations(part)
	if err != nil {
		return err
	}
	r.part = part
	r.inMargin = kind == "header" || kind == "footer"
	r.figure = figures(ctx, p, relations)
	r.prefix = map[string]string{"header": "[Header] ", "footer": "[Footer] "}[kind]
	r.links = map[string]string{}
	for _, link := range relations {
		if link.Type == "hyperlink" || (r.exporting && link.Type == "image" && link.Mode != "External") {
			r.links[link.ID] = link.Target
		}
	}
	root, err := scan(ctx, p, part, r.take)
	if err != nil {
		return err
	}
	if kind == "document" && root.Name != "document" {
		return ooxml.Damaged(errors.New("its main part is not a Word document"))
	}
	r.flush(r.block)
	return r.err
}

// take renders each note, paragraph and table row as soon as it is parsed, so that only one is held at a time.
func (r *renderer) take(n *ooxml.Node) (taken bool, err error) {
	switch n.Name {
	case "footnote", "endnote", "comment":
		r.note(n)
	case "p", "tr", "tbl", "sdt", "customXml", "bookmarkStart", "bookmarkEnd", "altChunk", "AlternateContent":
		if !topLevel(n) {
			return false, nil
		}
		r.blocks(n, r.block)
	default:
		if !slices.Contains([]string{"body", "hdr", "ftr"}, n.Parent.Name) {
			return false, nil
		}
		r.blocks(n, r.block)
	}
	return true, r.err
}

// topLevel reports whether n lies in the body, a header or a footer, and not in a row or a paragraph there.
func topLevel(n *ooxml.Node) bool {
	for n = n.Parent; n != nil; n = n.Parent {
		switch n.Name {
		case "body", "hdr", "ftr":
			return true
		case "tbl", "sdt", "sdtContent", "customXml":
		default:
			return false
		}
	}
	return false
}

func (r *renderer) note(n *ooxml.Node) {
	name, referred := r.notes[n.Name+n.Attr("id")]
	if !referred && n.Name != "comment" {
		return // a separator, or the note of deleted text
	}
	if !referred {
		name = r.refer(n.Name, n.Attr("id"))
	}
	r.prefix = name + ": "
	if n.Name == "comment" {
		r.prefix += strings.TrimSpace("Comment "+oneLine(n.Attr("author"))) + ": "
	}
	r.blocks(n, r.block)
	r.flush(r.block)
	r.prefix = ""
}

// block writes a block, set apart from the one before.
func (r *renderer) block(b block) {
	if b.table == nil && blank(b.pieces) {
		return
	}
	sameTable := b.table != nil && b.table == r.lastTable
	sameList := b.item && r.lastWasItem && r.prefix == ""
	if sameTable || sameList {
		r.write(marked("\n"))
	} else if r.begun {
		r.write(marked("\n\n"))
	}
	if r.prefix != "" {
		if b.table != nil {
			r.prefix = strings.TrimSpace(r.prefix) + "\n\n"
		}
		r.write(piece{kind: label, shown: r.prefix})
	}
	if b.table != nil {
		r.row(b, !sameTable)
	} else {
		r.write(b.pieces...)
	}
	r.prefix = ""
	r.lastTable = b.table
	r.lastWasItem = b.item
	r.begun = true
}

func (r *renderer) write(pieces ...piece) {
	for _, p := range pieces {
		if r.err == nil {
			r.err = r.emit(r.part, p)
		}
	}
}

func blank(pieces []piece) bool {
	for _, p := range pieces {
		if strings.TrimSpace(p.shown) != "" {
			return false
		}
	}
	return true
}

func oneLine(s string) string { return officetext.OneLine(s) }
