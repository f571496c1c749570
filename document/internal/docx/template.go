package docx

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/kidglove/kidglove/document/internal/markdown"
	"github.com/kidglove/kidglove/document/internal/officetext"
	"github.com/kidglove/kidglove/document/internal/ooxml"
	"github.com/kidglove/kidglove/internal/fault"
)

// A template is a Word file that lends its page, styles and numbering to a new body.
// The result is a new package, into which only the parts that are needed are copied.
// So nothing of the old body can stay behind.
type template struct {
	*ooxml.Package
	main                        string
	links                       []link // of the main part
	document, styles, numbering tree
	section                     *ooxml.Node   // the sectPr that the result takes
	margins                     []*ooxml.Node // its references to headers and footers
	notes                       []string
}

// A tree is a parsed part. It is zero if there is no such part.
type tree struct {
	source []byte
	root   *ooxml.Node
}

func (t tree) xml(n *ooxml.Node) string {
	if n == nil {
		return ""
	}
	return string(t.source[n.Start:n.End])
}

// children returns the XML of those children of n that have one of the names.
func (t tree) children(n *ooxml.Node, names ...string) string {
	return t.join(n, func(child *ooxml.Node) bool { return slices.Contains(names, child.Name) })
}

// childrenExcept returns the XML of the other children.
func (t tree) childrenExcept(n *ooxml.Node, names ...string) string {
	return t.join(n, func(child *ooxml.Node) bool { return !slices.Contains(names, child.Name) })
}

func (t tree) join(n *ooxml.Node, wanted func(*ooxml.Node) bool) string {
	var out strings.Builder
	for _, child := range n.All() {
		if wanted(child) {
			out.WriteString(t.xml(child))
		}
	}
	return out.String()
}

// with returns the part with other content in its root.
func (t tree) with(content string) []byte {
	return part(t.root.Tag(t.root.Name), t.root.AttrsExcept(), content)
}

func parseTree(ctx context.Context, source []byte) (tree, error) {
	const mostElements, deepest = 1 << 20, 256
	source = bytes.TrimPrefix(source, []byte("\ufeff"))
	parser := ooxml.Parser{
		TextIn:    []string{"t"},
		Malformed: ooxml.Damaged,
		Limit: func(size ooxml.Size) error {
			if size.Elements > mostElements || size.Attrs > 4*mostElements || size.Depth > deepest {
				return fault.TooLarge.Errorf("the template is too long; save a copy with most of its text removed")
			}
			return nil
		},
	}
	root, err := parser.Parse(ctx, bytes.NewReader(source))
	return tree{source, root}, err
}

// RenderInto is like [Render], but the file has the page set-up, header, footer, styles,
// numbering and theme of a template, which is a .docx or .dotx.
func RenderInto(
	ctx context.Context, p *ooxml.Package, blocks []markdown.Block, images markdown.Images,
) (data []byte, notes []string, err error) {
	t, err := openTemplate(ctx, p)
	if err != nil {
		return nil, nil, err
	}
	t.noteBody(blocks)
	d := design{inTemplate: true}
	d.width, d.height = t.textSize()
	for _, n := range t.numbering.root.All() {
		d.lastNumbering = max(d.lastNumbering, n.Int("numId"), n.Int("abstractNumId"))
	}
	allStyles, err := t.mergeStyles(ctx, &d)
	if err != nil {
		return nil, nil, err
	}
	w := newWriter(d, images)
	if err := w.writeBody(ctx, blocks); err != nil {
		return nil, nil, err
	}
	parts, err := t.assemble(ctx, w, allStyles)
	if err != nil {
		return nil, nil, err
	}
	data, err = ooxml.Build(parts)
	return data, append(t.notes, w.notes...), err
}

func openTemplate(ctx context.Context, p *ooxml.Package) (t *template, err error) {
	t = &template{Package: p}
	if t.main, err = p.Main(); err != nil {
		return nil, err
	}
	if t.links, err = readLinks(p, t.main); err != nil {
		return nil, err
	}
	if t.document, err = t.parse(ctx, t.main); err != nil {
		return nil, err
	}
	if t.styles, err = t.parseLinked(ctx, "styles"); err != nil {
		return nil, err
	}
	if t.numbering, err = t.parseLinked(ctx, "numbering"); err != nil {
		return nil, err
	}
	t.chooseSection()
	return t, nil
}

func (t *template) parse(ctx context.Context, name string) (tree, error) {
	source, err := t.Read(name)
	if err != nil {
		return tree{}, err
	}
	parsed, err := parseTree(ctx, source)
	if err == nil && (parsed.root.Space != "w" || parsed.root.Attr("w") != wordML) {
		err = fault.Unsupported.Errorf("the template is not an ordinary Word file; " +
			"open it and save it as a Word Document (.docx), not as Strict Open XML")
	}
	return parsed, err
}

// parseLinked parses the main part's one part of a kind, if it has one.
func (t *template) parseLinked(ctx context.Context, kind string) (tree, error) {
	for _, l := range t.links {
		if l.Type == kind && t.Has(l.Target) {
			return t.parse(ctx, l.Target)
		}
	}
	return tree{}, nil
}

// chooseSection takes the section with the most text, since the first may be a cover and
// the last an appendix. A section inherits each header and footer that it does not name.
func (t *template) chooseSection() {
	var margins []*ooxml.Node
	var sections, length, longest int
	for _, block := range t.document.root.Child("body").All() {
		length += textLength(block)
		ends := block.Find("sectPr")
		if block.Name == "sectPr" {
			ends = []*ooxml.Node{block}
		}
		for _, section := range ends {
			for _, own := range slices.Concat(section.Named("headerReference"), section.Named("footerReference")) {
				margins = slices.DeleteFunc(margins, func(n *ooxml.Node) bool {
					return n.Name == own.Name && n.Attr("type") == own.Attr("type")
				})
				margins = append(margins, own)
			}
			if length >= longest {
				t.section, t.margins, longest = section, slices.Clone(margins), length
			}
			sections++
			length = 0
		}
	}
	if sections > 1 {
		t.notes = append(t.notes, fmt.Sprintf(
			"The template has %d sections; the page set-up, header and footer are those of the longest.", sections))
	}
}

// noteBody names what stood in the template's body and is not in the new one. It may have
// been sample text, but it may as well have been a letterhead, a form or a line to sign on.
func (t *template) noteBody(blocks []markdown.Block) {
	body := t.document.root.Child("body")
	var lines []string
	for _, paragraph := range body.Find("p") {
		lines = append(lines, officetext.Characters(paragraph))
	}
	drawings := len(body.Find("drawing")) + len(body.Find("pict")) + len(body.Find("object"))
	if lost := officetext.LeftOut(lines, drawings > 0, blocks); lost != "" {
		t.notes = append(t.notes, "The template's own body was left out, with "+lost+". "+
			"To keep a cover, a letterhead or a form that stands there, copy the template (apply_changes, op copy) "+
			"and fill it in with edit_file, which can add tables and charts too.")
	}
}

func textLength(n *ooxml.Node) (length int) {
	for _, text := range n.Find("t") {
		length += len(text.Text)
	}
	return length
}

// textSize returns the room for text in one column of a page.
func (t *template) textSize() (width, height int) {
	size, margins, columns := t.section.Child("pgSz"), t.section.Child("pgMar"), t.section.Child("cols")
	twips := func(n *ooxml.Node, name string) int {
		value, _ := strconv.ParseFloat(n.Attr(name), 64)
		return int(max(value, -value))
	}
	width = twips(size, "w") - twips(margins, "left") - twips(margins, "right") - twips(margins, "gutter")
	height = twips(size, "h") - twips(margins, "top") - twips(margins, "bottom")
	if count := columns.Int("num"); count > 1 {
		width = (width - (count-1)*twips(columns, "space")) / count
	}
	if margins == nil || width < step || height < step {
		return textWidth, textHeight
	}
	return width, height
}
