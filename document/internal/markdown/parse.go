package markdown

import (
	"bytes"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	gfm "github.com/yuin/goldmark/v2/extension/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"
	"github.com/yuin/goldmark/v2/util"
)

// maxDepth is how deep quotes and lists nest. What lies deeper is kept, at that depth.
const maxDepth = 12

// Parse reads GitHub's Markdown, with emphasis that works in Chinese, the HTML that
// is written for layout, superscripts and subscripts, and LaTeX left as it stands.
func Parse(source string) []Block {
	source = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(source, "\ufeff"))
	d := document(padDelimiterRows(source))
	blocks := new(layoutPass).blocks(d.blocks(newParser().Parse(d), 0))
	linkCharts(blocks, nil)
	return blocks
}

// newParser returns a parser for one document. A lower priority is asked first.
func newParser() parser.Parser {
	return parser.New(
		parser.WithDefaultParsers(false),
		parser.WithBlockParsers(
			util.Prioritized[parser.BlockParser](displayMath{}, 50),
			util.Prioritized(parser.NewSetextHeadingParser(), 100),
			util.Prioritized(parser.NewThematicBreakParser(), 200),
			util.Prioritized(parser.NewListParser(), 300),
			util.Prioritized(parser.NewListItemParser(), 400),
			util.Prioritized(parser.NewCodeBlockParser(), 500),
			util.Prioritized(parser.NewATXHeadingParser(), 600),
			util.Prioritized(parser.NewFencedCodeBlockParser(), 700),
			util.Prioritized(parser.NewBlockquoteParser(), 800),
			util.Prioritized[parser.BlockParser](&layoutLine{BlockParser: parser.NewParagraphParser()}, 850),
			util.Prioritized(parser.NewHTMLBlockParser(), 900),
			util.Prioritized(parser.NewParagraphParser(), 1000),
		),
		parser.WithInlineParsers(
			util.Prioritized[parser.InlineParser](linkNamedX{parser.NewLinkParser()}, -1),
			util.Prioritized(parser.NewCodeSpanParser(), 100),
			util.Prioritized[parser.InlineParser](links{parser.NewLinkParser()}, 200),
			util.Prioritized(parser.NewAutoLinkParser(), 300),
			util.Prioritized(parser.NewRawHTMLParser(), 400),
			util.Prioritized[parser.InlineParser](inlineMath{}, 420),
			util.Prioritized[parser.InlineParser](script{}, 430),
			util.Prioritized[parser.InlineParser](emphasis{}, 450),
		),
		parser.WithParagraphTransformers(util.Prioritized[parser.ParagraphTransformer](definitions{}, 100)),
		parser.WithExtensions(extension.NewTaskListItemParser(), bareLinks(), extension.NewTableParser()),
	)
}

// padDelimiterRows gives a |---| line as many cells as the header above it.
// Models miscount them, and the table would become a paragraph.
func padDelimiterRows(source string) string {
	lines := strings.Split(source, "\n")
	fenced := false
	isRow := func(i int) bool { return i >= 0 && strings.HasPrefix(lines[i], "|") }
	cells := func(line string) int {
		line = strings.TrimSuffix(strings.TrimSpace(strings.ReplaceAll(line, `\|`, "")), "|")
		return strings.Count(line, "|")
	}
	for i, line := range lines {
		bare := strings.TrimSpace(line)
		if strings.HasPrefix(bare, "```") || strings.HasPrefix(bare, "~~~") {
			fenced = !fenced
			continue
		}
		secondRow := !fenced && isRow(i) && isRow(i-1) && !isRow(i-2)
		if secondRow && strings.Contains(line, "-") && strings.Trim(line, "|-: ") == "" {
			missing := max(0, cells(lines[i-1])-cells(line))
			lines[i] = strings.TrimSuffix(bare, "|") + strings.Repeat("|-", missing) + "|"
		}
	}
	return strings.Join(lines, "\n")
}

// definitions takes link definitions out of the text. CommonMark also takes a
// footnote, or a line such as "[备注]: 无", for one, and so loses it.
type definitions struct{}

func (definitions) Transform(p *ast.Paragraph, source text.Reader, context parser.Context) {
	for _, segment := range p.Source() {
		label, rest, found := bytes.Cut(bytes.TrimSpace(segment.Bytes(source.Source())), []byte("]:"))
		likeDefinition := found && bytes.HasPrefix(label, []byte("["))
		footnote := bytes.HasPrefix(label, []byte("[^"))
		if likeDefinition && (footnote || !isAddress(rest)) {
			return
		}
	}
	parser.LinkReferenceParagraphTransformer.Transform(p, source, context)
}

// isAddress reports whether s looks like the address in a link definition. An empty
// s does, since the address may be on the next line.
func isAddress(s []byte) bool {
	s = bytes.TrimSpace(s)
	if len(s) == 0 || s[0] == '#' || s[0] == '<' {
		return true
	}
	isLatin := func(r rune) bool { return ('a' <= r && r <= 'z') || ('A' <= r && r <= 'Z') }
	return bytes.ContainsAny(s, "/.:") && bytes.ContainsFunc(s, isLatin)
}

// A document is the source that a syntax tree points into.
type document []byte

func (d document) blocks(parent ast.Node, depth int) (blocks []Block) {
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		var b Block
		switch n := n.(type) {
		case *ast.Paragraph:
			b.Spans = d.spans(n)
			if len(b.Spans) == 0 {
				continue
			}
		case *mathBlock:
			b.Spans = []Span{{Text: strings.TrimSpace(string(n.Value.Bytes(d))), Math: true}}
		case *ast.Heading:
			b = Block{Kind: Heading, Level: n.Level, Spans: d.spans(n)}
		case *ast.CodeBlock:
			b = Block{Kind: Code, Text: strings.TrimSuffix(string(n.Value.Bytes(d)), "\n") + "\n"}
			if d.isChart(n) {
				b.Kind = Chart
			}
		case *ast.HTMLBlock:
			raw := bytes.TrimSpace(n.Value.Bytes(d))
			_, rest, closed := bytes.Cut(raw, []byte("-->"))
			if n.HTMLBlockKind == ast.HTMLBlockKind2 && closed && len(rest) == 0 {
				continue // a comment, such as the page marks of a PDF that was read
			}
			b.Spans = []Span{{Text: string(raw)}}
		case *ast.ThematicBreak:
			b.Kind = Rule
		case *gfm.Table:
			b = d.table(n)
		case *ast.Blockquote, *ast.List, *ast.ListItem:
			if depth >= maxDepth {
				blocks = append(blocks, d.blocks(n, depth)...)
				continue
			}
			b = d.container(n, depth)
		default:
			continue
		}
		blocks = append(blocks, b)
	}
	return blocks
}

func (d document) container(n ast.Node, depth int) Block {
	switch n := n.(type) {
	case *ast.List:
		return Block{Kind: List, Ordered: n.IsOrdered(), Start: n.Start, Blocks: d.blocks(n, depth)}
	case *ast.ListItem:
		item := Block{Kind: Item, Blocks: d.blocks(n, depth+1)}
		if status, isTask := extension.TaskStatusOf(n); isTask {
			item.Task = Open
			if status == extension.TaskStatusCompleted {
				item.Task = Done
			}
		}
		return item
	}
	return Block{Kind: Quote, Blocks: d.blocks(n, depth+1)}
}

func (d document) table(n *gfm.Table) Block {
	table := Block{Kind: Table}
	aligns := map[gfm.Alignment]Align{gfm.AlignCenter: Center, gfm.AlignRight: Right} // Any other is Left.
	header := n.FirstChild()
	for child := header.FirstChild(); child != nil; child = child.NextSibling() {
		if cell, ok := child.(*gfm.TableCell); ok {
			table.Align = append(table.Align, aligns[cell.Alignment])
		}
	}
	table.Rows = [][]Cell{d.row(header)}
	if body := header.NextSibling(); body != nil {
		for row := body.FirstChild(); row != nil; row = row.NextSibling() {
			table.Rows = append(table.Rows, d.row(row))
		}
	}
	return table
}

// row returns the cells of a table's row, of which goldmark makes one for each column.
func (d document) row(n ast.Node) []Cell {
	cells := make([]Cell, 0, n.ChildCount())
	for cell := n.FirstChild(); cell != nil; cell = cell.NextSibling() {
		cells = append(cells, d.spans(cell))
	}
	if surplus := d.surplus(n.LastChild()); surplus != "" {
		last := len(cells) - 1
		cells[last] = append(cells[last], Span{Text: " | " + surplus})
	}
	return cells
}

// surplus is what a row has beyond the header's columns, which GitHub would drop.
func (d document) surplus(last ast.Node) string {
	cell, ok := last.(*gfm.TableCell)
	if !ok || len(cell.Source()) == 0 {
		return ""
	}
	rest, _, _ := bytes.Cut(d[cell.Source()[0].Stop:], []byte("\n"))
	return string(bytes.Trim(rest, "| \t"))
}
