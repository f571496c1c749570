package markdown

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// These stand for a page's number and the number of pages, in a header or a footer.
// They are noncharacters, which no text has.
const (
	PageNumber = "\uFDD0"
	PageCount  = "\uFDD1"
)

// PageBreakBlock is a block of Markdown that begins a new page.
const PageBreakBlock = `<div style="page-break-after: always"></div>`

// Escape returns Markdown that shows text as it is, anywhere but at the start of a line.
func Escape(text string) string { return EscapeOnly(text, "\\*_`[]<&~^$|") }

// EscapeOnly is like [Escape] for some of the signs.
func EscapeOnly(text, signs string) string {
	if !strings.ContainsAny(text, signs) {
		return text
	}
	var out strings.Builder
	var before rune
	for i, r := range text {
		after, _ := utf8.DecodeRuneInString(text[i+1:])
		harmless := (r == '_' && isWordly(before) && isWordly(after)) || (after == ' ' && (r == '&' || r == '<'))
		if !harmless && strings.ContainsRune(signs, r) {
			out.WriteByte('\\')
		}
		out.WriteRune(r)
		before = r
	}
	return out.String()
}

func isWordly(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// EscapeStart keeps the start of a line from being taken for a heading, a quote, a list or a rule.
func EscapeStart(line string) string {
	if line != "" && strings.IndexByte("#>+-=", line[0]) >= 0 {
		return `\` + line
	}
	rest := strings.TrimLeft(line, "0123456789")
	if rest == line || rest == "" || (rest[0] != '.' && rest[0] != ')') {
		return line
	}
	if len(rest) > 1 && rest[1] != ' ' && rest[1] != '\t' {
		return line
	}
	return line[:len(line)-len(rest)] + `\` + rest
}

// Text returns blocks as plain text. A table's cells are parted by tabs.
func Text(blocks []Block) string {
	var parts []string
	for _, b := range blocks {
		if text := b.text(); text != "" {
			parts = append(parts, text)
		}
	}
	return strings.Join(parts, "\n\n")
}

func (b Block) text() string {
	var lines []string
	switch b.Kind {
	case Paragraph, Heading:
		return spanText(b.Spans)
	case Code:
		return strings.TrimSuffix(b.Text, "\n")
	case Quote:
		return "> " + strings.ReplaceAll(Text(b.Blocks), "\n", "\n> ")
	case Rule:
		return "----------"
	case List:
		for i, item := range b.Blocks {
			label := "- "
			if b.Ordered {
				label = strconv.Itoa(b.Start+i) + ". "
			}
			lines = append(lines, label+strings.ReplaceAll(item.text(), "\n", "\n"+strings.Repeat(" ", len(label))))
		}
	case Item:
		for _, inner := range b.Blocks {
			lines = append(lines, inner.text())
		}
		return []string{NoTask: "", Open: "☐ ", Done: "☒ "}[b.Task] + strings.Join(lines, "\n")
	case Table:
		for _, row := range b.Rows {
			cells := make([]string, len(row))
			for i, cell := range row {
				cells[i] = strings.NewReplacer("\n", " ", "\t", " ").Replace(spanText(cell))
			}
			lines = append(lines, strings.Join(cells, "\t"))
		}
	}
	return strings.Join(lines, "\n")
}

// spanText keeps what a style alone would say: where a link leads, and that text is struck out.
func spanText(spans []Span) string {
	var text strings.Builder
	for i, s := range spans {
		if s.Strike {
			s.Text = "~~" + s.Text + "~~"
		}
		text.WriteString(s.Plain())
		endsLink := s.Link != "" && (i == len(spans)-1 || spans[i+1].Link != s.Link)
		if endsLink && !strings.HasSuffix(s.Link, s.Text) {
			text.WriteString(" (" + s.Link + ")")
		}
	}
	return text.String()
}

// VisitSpans calls visit with each span of the blocks, which it may change.
func VisitSpans(blocks []Block, visit func(*Span)) {
	for _, b := range blocks {
		for i := range b.Spans {
			visit(&b.Spans[i])
		}
		if b.Kind != Chart { // A chart shares the rows of its table.
			for _, row := range b.Rows {
				for _, cell := range row {
					for i := range cell {
						visit(&cell[i])
					}
				}
			}
		}
		VisitSpans(b.Blocks, visit)
	}
}
