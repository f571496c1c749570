package markdown

import (
	"bytes"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"
)

// A tag is an HTML tag, with what its attributes ask for.
type tag struct {
	name                    string // in lower case
	closing, empty          bool   // written as </p>, or as <p/>
	layout                  Layout
	breakBefore, breakAfter bool
}

func isInlineName(name string) bool { return name == "u" || name == "sup" || name == "sub" }

func isLayoutName(name string) bool {
	return isInlineName(name) || headingLevel(name) > 0 || slices.Contains([]string{"center", "div", "p"}, name)
}

// headingLevel returns 0 if the name is not that of a heading.
func headingLevel(name string) int {
	if len(name) == 2 && name[0] == 'h' && '1' <= name[1] && name[1] <= '6' {
		return int(name[1] - '0')
	}
	return 0
}

func (t tag) asksForLayout() bool {
	return t.layout.Aligned || t.layout.Indented || t.breakBefore || t.breakAfter
}

// parseTag reads a tag with its angle brackets.
func parseTag(source string) tag {
	var t tag
	source = strings.ToLower(strings.Trim(source, "<>"))
	source, t.closing = strings.CutPrefix(source, "/")
	source, t.empty = strings.CutSuffix(source, "/")
	source = strings.Join(strings.Fields(source), " ")
	t.name, source, _ = strings.Cut(source, " ")
	if t.name == "center" {
		t.set("text-align", "center")
	}
	for source != "" {
		var name, value string
		name, value, source = cutAttribute(source)
		switch name {
		case "align":
			t.set("text-align", value)
		case "class":
			t.breakAfter = t.breakAfter || value == "page-break" || value == "pagebreak"
		case "style":
			for declaration := range strings.SplitSeq(value, ";") {
				property, setting, _ := strings.Cut(declaration, ":")
				setting, _, _ = strings.Cut(setting, "!")
				t.set(strings.TrimSpace(property), strings.TrimSpace(setting))
			}
		}
	}
	return t
}

func cutAttribute(source string) (name, value, rest string) {
	name, rest, _ = strings.Cut(source, "=")
	name = strings.TrimSpace(name)
	name = name[strings.LastIndexByte(name, ' ')+1:]
	rest = strings.TrimSpace(rest)
	end := " "
	if strings.HasPrefix(rest, `"`) || strings.HasPrefix(rest, "'") {
		end, rest = rest[:1], rest[1:]
	}
	value, rest, _ = strings.Cut(rest, end)
	return name, value, rest
}

// set applies a property of CSS.
func (t *tag) set(property, value string) {
	known := true
	switch property {
	case "":
	case "text-align":
		align := slices.Index([]string{Left: "left", Center: "center", Right: "right", Justify: "justify"}, value)
		known = align >= 0
		t.layout.Align, t.layout.Aligned = Align(max(align, 0)), known
	case "text-indent":
		t.layout.Indent, known = ems(value)
		t.layout.Indented = known
	case "page-break-before", "break-before":
		t.breakBefore = value == "always" || value == "page"
	case "page-break-after", "break-after":
		t.breakAfter = value == "always" || value == "page"
	default:
		known = false
	}
	if !known {
		t.layout.Ignored = property
	}
}

// ems converts a length of CSS, taking an em to be 12 points as browsers do.
func ems(length string) (size float64, ok bool) {
	const widest = 20
	number := strings.TrimRight(length, "abcdefghijklmnopqrstuvwxyz")
	units := map[string]float64{"": 16, "em": 1, "rem": 1, "ch": 2, "px": 16, "pt": 12, "cm": 0.423, "mm": 4.23, "in": 1.0 / 6}
	perEm, known := units[length[len(number):]]
	size, err := strconv.ParseFloat(number, 64)
	if err != nil || !known || size < 0 || size/perEm > widest {
		return 0, false
	}
	return math.Round(100*size/perEm) / 100, true
}

// layoutLine starts a paragraph at a line that begins with a tag for layout.
// CommonMark would start a block of HTML there, in which nothing is Markdown.
type layoutLine struct {
	parser.BlockParser      // of paragraphs
	seen               bool // whether a tag has asked for layout; a plain <p> may then lie within it
}

func (*layoutLine) Trigger() []byte { return []byte("<") }

func (*layoutLine) CanInterruptParagraph() bool { return true }

func (l *layoutLine) Open(parent ast.Node, reader text.Reader, context parser.Context) (ast.Node, parser.State) {
	line, _ := reader.PeekLine()
	source, rest, closed := bytes.Cut(bytes.TrimSpace(line), []byte(">"))
	t := parseTag(string(source))
	block := isLayoutName(t.name) && !isInlineName(t.name)
	l.seen = l.seen || (block && t.asksForLayout())
	loneBreak := t.name == "br" && len(rest) == 0 && !ast.IsParagraph(context.LastOpenedBlock().Node)
	if closed && ((block && l.seen) || loneBreak) {
		return l.BlockParser.Open(parent, reader, context)
	}
	return nil, parser.NoChildren
}
