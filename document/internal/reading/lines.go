package reading

import (
	"strconv"
	"strings"

	"github.com/kidglove/kidglove/document/internal/markdown"
	"github.com/kidglove/kidglove/document/internal/officetext"
)

// A level is a list that is open.
type level struct {
	indent    int    // in the reading
	margin    string // of its items in the Markdown
	label     string // of its last item in the Markdown, such as "3. "
	number    int    // of that item; -1 for a bullet
	delimiter string
}

// lines returns Markdown in which each line break stays, each item keeps its number, and text stays text.
func (r *restorer) lines(text string) string {
	var out []string
	var lists []level
	var fenced, inText bool
	blank := func() {
		if len(out) > 0 && out[len(out)-1] != "" {
			out = append(out, "")
		}
		inText = false
	}
	for line := range strings.SplitSeq(text, "\n") {
		content := strings.Trim(line, " \t")
		label, number := itemLabel(content)
		switch {
		case strings.HasPrefix(line, "```") || fenced:
			fenced = fenced != strings.HasPrefix(line, "```")
			out = append(out, line)
			lists, inText = nil, false
		case content == "" || (r.Escaped && strings.Trim(content, "#") == "") || isEmptyElement(content):
			blank()
		case content == markdown.PageBreakBlock && !r.Paged:
			blank()
		case content == markdown.PageBreakBlock:
			out, lists = append(out, content), nil
		case strings.HasPrefix(line, "| ") || isRule(line):
			if inText {
				blank()
			}
			out, lists = append(out, r.row(content)), nil
		case strings.HasPrefix(line, "#") && strings.HasPrefix(strings.TrimLeft(line, "#"), " "):
			if content == "## Speaker notes" {
				r.note("The speaker notes are included, after their slides.")
			}
			if title, centred := strings.CutSuffix(content, "</center>"); centred && r.Escaped && !r.Paged {
				content = strings.Replace(title, "<center>", "", 1)
			}
			out = append(out, r.inline(content))
			lists, inText = nil, false
		case label != "":
			var opens bool
			lists, opens = addItem(lists, strings.Index(line, content), number)
			if opens && number > 1 { // Only an item numbered 1 may interrupt a paragraph.
				blank()
			}
			last := lists[len(lists)-1]
			out = append(out, last.margin+last.label+r.paragraph(content[len(label):]))
			inText = true
		case inText:
			out[len(out)-1] += "  "
			out = append(out, r.paragraph(content))
		default:
			out = append(out, r.paragraph(content))
			lists, inText = nil, true
		}
	}
	return strings.TrimRight(strings.Join(out, "\n"), "\n")
}

func isRule(line string) bool {
	return strings.HasPrefix(line, "|---") || strings.HasPrefix(line, "|--:") || strings.HasPrefix(line, "|:-:")
}

// isEmptyElement reports an aligned paragraph that had nothing but marks.
func isEmptyElement(line string) bool {
	return line == `<p align="center"></p>` || line == `<p align="right"></p>`
}

// itemLabel returns the bullet or the number that a line starts with. The number of a bullet is -1.
func itemLabel(line string) (label string, number int) {
	if strings.HasPrefix(line, "- ") {
		return "- ", -1
	}
	digits, _, found := strings.Cut(line[:min(len(line), len("999999999. "))], ". ")
	number, err := strconv.Atoi(digits)
	if !found || err != nil || number < 0 || strconv.Itoa(number) != digits {
		return "", 0
	}
	return digits + ". ", number
}

// addItem returns the open lists with one more item, and whether that begins a list.
func addItem(lists []level, indent, number int) (_ []level, opens bool) {
	for len(lists) > 0 && lists[len(lists)-1].indent > indent {
		lists = lists[:len(lists)-1]
	}
	if len(lists) == 0 || lists[len(lists)-1].indent < indent {
		next := level{indent: indent, number: -1, delimiter: ")"}
		if len(lists) > 0 {
			outer := lists[len(lists)-1]
			next.margin = outer.margin + strings.Repeat(" ", len(outer.label))
		}
		lists = append(lists, next)
	}
	last := &lists[len(lists)-1]
	opens = number >= 0 && (last.number < 0 || number != last.number+1)
	switch {
	case !opens:
	case last.number >= 0 && last.delimiter == ".": // Markdown counts on, unless another delimiter begins a new list.
		last.delimiter = ")"
	default:
		last.delimiter = "."
	}
	last.number, last.label = number, "- "
	if number >= 0 {
		last.label = strconv.Itoa(number) + last.delimiter + " "
	}
	return lists, opens
}

func (r *restorer) paragraph(text string) string {
	text = markdown.EscapeStart(r.inline(text))
	// Markdown would take these for a fence, or for the definition of a link, which it does not show.
	isDefinition := strings.HasPrefix(text, "[") && !strings.HasPrefix(text, "[^") && strings.Contains(text, "]:")
	if isDefinition || strings.HasPrefix(text, "~~~") {
		return `\` + text
	}
	return text
}

// SplitMerged empties the cells that merged cells cover, in Markdown that needs no other mending.
func SplitMerged(text string) string {
	r := restorer{Options: Options{Escaped: true}}
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = r.row(line)
	}
	return strings.Join(lines, "\n")
}

// row empties the cells that a merged cell covers.
func (r *restorer) row(line string) string {
	cells := strings.Split(strings.TrimSuffix(strings.TrimPrefix(line, "| "), " |"), " | ")
	if !strings.HasPrefix(line, "| ") || !strings.HasSuffix(line, " |") {
		return line
	}
	for i, cell := range cells {
		if cell == officetext.MergedLeft || cell == officetext.MergedUp {
			r.note("Merged cells are split, with their text in the first.")
			cell = ""
		}
		parts := strings.Split(cell, `\|`)
		for j, part := range parts {
			parts[j] = r.inline(part)
		}
		cells[i] = strings.Join(parts, `\|`)
	}
	return "| " + strings.Join(cells, " | ") + " |"
}

// inline escapes the signs that no reader writes as marks. Addresses and LaTeX stay as they are.
func (r *restorer) inline(text string) string {
	if r.Escaped {
		return text
	}
	text = strings.ReplaceAll(text, `<\!--`, "<!--")
	const signs = "\\*_`<&"
	// A link to anything but the web is not shown, so such text must not pass for one.
	escape := func(text string) string { return strings.ReplaceAll(markdown.EscapeOnly(text, signs), "](", `]\(`) }
	var out strings.Builder
	start := 0
	for i := 0; i < len(text); i++ {
		if size := markupSize(text[i:]); size > 0 {
			out.WriteString(escape(text[start:i]) + text[i:i+size])
			start = i + size
			i = start - 1
		}
	}
	return out.String() + escape(text[start:])
}

// markupSize returns the size of the tag, escape, address or equation that text starts with, or 0.
func markupSize(text string) int {
	const longest = 2048
	text = text[:min(len(text), longest)]
	switch text[0] {
	case '<':
		for _, tag := range []string{"<br>", "<sup>", "</sup>", "<sub>", "</sub>"} {
			if strings.HasPrefix(text, tag) {
				return len(tag)
			}
		}
	case '\\':
		if len(text) > 1 && strings.IndexByte("^~#", text[1]) >= 0 { // The readers escape these themselves.
			return 2
		}
	case ']':
		if strings.HasPrefix(text, "](http") || strings.HasPrefix(text, "](mailto:") || strings.HasPrefix(text, "](<") {
			return strings.IndexByte(text, ')') + 1
		}
	case '$':
		latex, _, closed := strings.Cut(text[1:], "$")
		if closed && strings.ContainsAny(latex, `\^_{`) && strings.TrimSpace(latex) == latex {
			return len(latex) + len("$$")
		}
	}
	return 0
}
