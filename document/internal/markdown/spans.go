package markdown

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/v2/ast"
	gfm "github.com/yuin/goldmark/v2/extension/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"
	"github.com/yuin/goldmark/v2/util"
)

// A spanList joins neighbouring text of one style.
type spanList struct {
	spans []Span
	style Span
	text  []byte
}

func (l *spanList) add(style Span, text []byte) {
	if style != l.style || style.tag {
		l.flush()
	}
	l.style = style
	l.text = append(l.text, text...)
}

func (l *spanList) flush() {
	span := l.style
	if len(l.text) > 0 || span.Image != "" {
		span.Text = string(l.text)
		l.spans = append(l.spans, span)
	}
	l.style = Span{}
	l.text = l.text[:0]
}

func (d document) spans(parent ast.Node) []Span {
	var list spanList
	d.inline(parent, Span{}, &list)
	list.flush()
	return list.spans
}

func (d document) inline(parent ast.Node, style Span, list *spanList) {
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		inner := style
		switch n := n.(type) {
		case *ast.Text:
			list.add(style, d.text(n))
		case *ast.RawHTML:
			raw := n.Value.Bytes(d)
			// The tag br is honoured because it is the only way to break a line in a table.
			if strings.EqualFold(strings.Trim(string(raw), "<>/ "), "br") {
				raw = []byte("\n")
			}
			inner.tag = isLayoutName(parseTag(string(raw)).name)
			list.add(inner, raw)
		case *literal:
			inner.Math, inner.Super, inner.Sub = n.mark == '$', n.mark == '^', n.mark == '~'
			list.add(inner, n.text)
		case *ast.AutoLink:
			inner.Link = link(n.Destination.Bytes(d))
			list.add(inner, n.Label.Bytes(d))
		case *ast.Image:
			description := Plain(d.spans(n))
			inner.Image = string(n.Destination.Bytes(d)) // Not unescaped, since a Windows path has backslashes.
			list.add(inner, []byte(description))
			list.flush()
			continue
		case *ast.CodeSpan:
			inner.Code = true
			list.add(inner, []byte(n.Value.Value(d)))
		case *ast.Emphasis:
			inner.Italic = true
		case *ast.Strong:
			inner.Bold = true
		case *gfm.Strikethrough:
			inner.Strike = true
		case *ast.Link:
			inner.Link = link(unescaped(n.Destination.Bytes(d)))
		}
		d.inline(n, inner, list)
	}
}

func (d document) text(n *ast.Text) []byte {
	value := slices.Clip(unescaped(n.Value.Bytes(d))) // it may be part of the source, which append must not change
	switch {
	case n.HardLineBreak():
		return append(value, '\n')
	case !n.SoftLineBreak():
		return value
	case d.meansNewLine(n.Value.Index().Stop):
		return append(value, '\n')
	}
	return append(value, ' ')
}

// meansNewLine reports whether the line break at an offset is meant to be seen, though
// CommonMark would make it a space. Nobody wraps Chinese by hand, and a line that
// starts in bold or as a footnote is an entry of its own.
func (d document) meansNewLine(offset int) bool {
	before, _ := utf8.DecodeLastRune(bytes.TrimRight(d[:offset], "*_~` "))
	next := bytes.TrimLeft(d[offset:], "\n\t >")
	after, _ := utf8.DecodeRune(next)
	startsEntry := bytes.HasPrefix(next, []byte("**")) || bytes.HasPrefix(next, []byte("[^"))
	return wide(before) || wide(after) || startsEntry
}

// unescaped resolves escapes and entities. It returns its argument if that has none.
func unescaped(source []byte) []byte { return text.NewDecoder().Decode(source) }

// firstBytes returns the value of the first n bytes of a segment.
func firstBytes(segment text.Segment, n int) text.SingleLineValue {
	return text.NewSingleLineValueFromSegment(segment.WithStop(segment.Start+n), text.IdentityDecoder)
}

// link drops an address that could run something when it is clicked.
func link(address []byte) string {
	scheme, _, _ := bytes.Cut(address, []byte(":"))
	switch strings.ToLower(string(scheme)) {
	case "http", "https", "mailto":
		return string(address)
	}
	return ""
}

// wide reports whether r is of a script that is written without spaces, or its punctuation.
func wide(r rune) bool {
	return (0x2e80 <= r && r <= 0xd7ff) || (0xf900 <= r && r <= 0xffef) || (0x20000 <= r && r <= 0x3ffff)
}

// emphasis parses *, _ and ~~. CommonMark wants a space between punctuation and the
// text outside the marks, which Chinese never has: **注意：**这里.
type emphasis struct{}

func (emphasis) Trigger() []byte { return []byte("*_~") }

func (emphasis) Parse(_ ast.Node, block text.Reader, context parser.Context) ast.Node {
	before := block.PrecedingCharacter()
	line, segment := block.PeekLine()
	char := line[0]
	length := 1
	for length < len(line) && line[length] == char {
		length++
	}
	if char == '~' && (length != 2 || before == '~') {
		return nil // Only two tildes strike through: 1~3 is a range.
	}
	after := ' '
	if length < len(line) {
		after, _ = utf8.DecodeRune(line[length:])
	}
	opens, closes := parser.IsLeftFlankingDelimiterRun(before, after), parser.IsRightFlankingDelimiterRun(before, after)
	switch {
	case char == '_': // CommonMark's rules stand, by which it does nothing within a word.
		opens, closes = opens && (!closes || util.IsPunctRune(before)), closes && (!opens || util.IsPunctRune(after))
	case length != 2 && alphanumeric(before) && alphanumeric(after):
		// These stars are text, as in 2*3*4 or 138****1234.
		opens, closes = false, false
	case wide(before) || wide(after):
		// A star before closing punctuation masks a name, as in 张*、李*.
		opens = !unicode.IsSpace(after) && !strings.ContainsRune("，。、；）", after)
		closes = !unicode.IsSpace(before)
	}
	marks := parser.NewDelimiter(opens, closes, length, char, mark(char))
	marks.Value = firstBytes(segment, length)
	block.Advance(length)
	context.PushDelimiter(marks)
	return marks
}

func alphanumeric(r rune) bool {
	return r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r))
}

// A mark is * or ~ as goldmark's [parser.DelimiterProcessor].
type mark byte

func (m mark) IsDelimiter(b byte) bool { return b == byte(m) }

func (mark) CanOpenCloser(opener, closer *parser.Delimiter) bool { return opener.Char == closer.Char }

func (m mark) OnMatch(consumes int) ast.Node {
	if m == '~' {
		return gfm.NewStrikethrough()
	}
	if consumes == 2 {
		return ast.NewStrong()
	}
	return ast.NewEmphasis()
}
