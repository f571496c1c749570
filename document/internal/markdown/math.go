package markdown

import (
	"bytes"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"
)

// The parsers in this file find LaTeX, so that its backslashes, stars and lines
// of "=" are not taken for Markdown.

// A literal is text in which nothing is Markdown. Its mark is $ for LaTeX, ^ for a
// superscript and ~ for a subscript.
type literal struct {
	ast.Text
	mark byte
	text []byte
}

// mathDelimiters returns what opens LaTeX at the start of source, and what would close it.
func mathDelimiters(source []byte) (opener, closer string) {
	for _, pair := range [...][2]string{{"$$", "$$"}, {"$", "$"}, {`\(`, `\)`}, {`\[`, `\]`}} {
		if bytes.HasPrefix(source, []byte(pair[0])) {
			return pair[0], pair[1]
		}
	}
	if rest, ok := bytes.CutPrefix(source, []byte(`\begin{`)); ok {
		const longestName = 20
		if name, _, closed := bytes.Cut(rest[:min(len(rest), longestName)], []byte("}")); closed {
			return `\begin{` + string(name) + "}", `\end{` + string(name) + "}"
		}
	}
	return "", ""
}

// mathLength returns the length of the LaTeX that source begins with, or 0. The search
// ends at the next opener of the same kind, so that no text is searched over and over.
func mathLength(source []byte) int {
	const longest = 16 << 10
	opener, closer := mathDelimiters(source)
	if opener == "" {
		return 0
	}
	for i := len(opener); i < min(len(source), longest); i++ {
		rest := source[i:]
		switch {
		case bytes.HasPrefix(rest, []byte(closer)):
			after, _ := utf8.DecodeRune(rest[len(closer):])
			if !isMath(opener, source[len(opener):i], after) {
				return 0
			}
			return i + len(closer)
		case bytes.HasPrefix(rest, []byte(opener)), rest[0] == '`':
			return 0
		case rest[0] == '\n' && opener == "$":
			return 0
		case rest[0] == '\\':
			i++
		}
	}
	return 0
}

// isMath tells LaTeX from prices, shell variables and brackets that were only escaped.
func isMath(opener string, content []byte, after rune) bool {
	if len(bytes.TrimSpace(content)) == 0 {
		return false
	}
	hasCommands := bytes.ContainsAny(content, `\^_{`)
	switch opener {
	case "$":
		spaceFirst, spaceLast := content[0] == ' ', content[len(content)-1] == ' '
		if alphanumeric(after) || after == '{' || spaceFirst != spaceLast {
			return false
		}
		prose := spaceFirst || bytes.ContainsFunc(content, wide) || bytes.HasSuffix(content, []byte("**"))
		return hasCommands || (!prose && bytes.ContainsFunc(content, unicode.IsLetter))
	case `\[`:
		return hasCommands || bytes.ContainsAny(content, "=+<>\n")
	}
	return true
}

func isPrice(line []byte) bool {
	return len(line) > 1 && line[0] == '$' && unicode.IsDigit(rune(line[1]))
}

// inlineMath parses LaTeX within a paragraph.
type inlineMath struct{}

func (inlineMath) Trigger() []byte { return []byte(`$\`) }

func (inlineMath) Parse(parent ast.Node, block text.Reader, _ parser.Context) ast.Node {
	if line, _ := block.PeekLine(); alphanumeric(block.PrecedingCharacter()) && isPrice(line) {
		return nil // as in US$5
	}
	_, start := block.Position()
	paragraph, ok := parent.(ast.BlockNode)
	if !ok {
		return nil
	}
	lines := paragraph.Source()
	size := mathLength(block.Source()[start.Start:lines[len(lines)-1].Stop])
	if size == 0 {
		return nil
	}
	// It is taken a line at a time, which leaves out the marks of a quote that it lies in.
	math := &literal{mark: '$'}
	for end := start.Start + size; ; block.AdvanceLine() {
		line, segment := block.PeekLine()
		if segment.Stop >= end {
			rest := len(line) - (segment.Stop - end)
			math.text = append(math.text, line[:rest]...)
			block.Advance(rest)
			return math
		}
		math.text = append(math.text, line...)
	}
}

// A mathBlock is LaTeX on lines of its own.
type mathBlock struct {
	ast.CodeBlock
	end int // in the source
}

// displayMath parses a mathBlock.
type displayMath struct{}

func (displayMath) Trigger() []byte { return []byte(`$\`) }

func (displayMath) Open(_ ast.Node, reader text.Reader, context parser.Context) (ast.Node, parser.State) {
	line, segment := reader.PeekLine()
	source := reader.Source()
	start := segment.Start + max(context.BlockOffset()-segment.Padding, 0)
	end := start + mathLength(source[start:])
	if end <= segment.Stop {
		return nil, parser.NoChildren // What ends on its first line is left to inlineMath.
	}
	// Blank lines may lie within it only if its opener stands alone, which no price does.
	opener, _ := mathDelimiters(source[start:])
	if string(bytes.TrimSpace(line)) != opener && bytes.Contains(source[start:end], []byte("\n\n")) {
		return nil, parser.NoChildren
	}
	math := &mathBlock{end: end}
	math.Value.AppendSegment(segment)
	reader.AdvanceToEOL()
	return math, parser.NoChildren
}

func (displayMath) Continue(node ast.Node, reader text.Reader, _ parser.Context) parser.State {
	_, segment := reader.PeekLine()
	math, ok := node.(*mathBlock)
	if !ok || segment.Start >= math.end {
		return parser.Close
	}
	math.Value.AppendSegment(segment)
	reader.AdvanceToEOL()
	return parser.Continue | parser.NoChildren
}

func (displayMath) Close(ast.Node, text.Reader, parser.Context) {}

func (displayMath) CanInterruptParagraph() bool { return true }

func (displayMath) CanAcceptIndentedLine() bool { return false }
