package reading

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kidglove/kidglove/document/internal/markdown"
	"github.com/kidglove/kidglove/internal/display"
)

// ChartAsTable is the note on a chart that is not drawn.
const ChartAsTable = "A chart is given as the table of its data."

// unmark returns text with each mark replaced by what a document would show for it.
func (r *restorer) unmark(text string) string {
	var out strings.Builder
	var pages pageRemarks
	for {
		i := strings.IndexAny(text, `\[!<`)
		if i < 0 {
			pages.report(r)
			return out.String() + text
		}
		out.WriteString(text[:i])
		text = text[i:]
		shown, size := text[:1], 1
		switch {
		case text[0] == '\\' && r.Escaped && len(text) > 1:
			shown, size = text[:2], 2
		case strings.HasPrefix(text, "<!-- "):
			line, _, _ := strings.Cut(text, "\n")
			if remark, _, closed := strings.Cut(line[len("<!-- "):], " -->"); closed {
				shown, size = pages.take(remark, r.SlideBreak), len("<!--  -->")+len(remark)
			}
		case strings.HasPrefix(text, "!["):
			shown, size = r.picture(text)
		case text[0] == '[':
			shown, size = r.bracket(text, strings.HasSuffix(out.String(), "\n"))
		}
		out.WriteString(shown)
		text = text[size:]
	}
}

// pageRemarks gathers a reader's comments on pages or slides.
type pageRemarks struct {
	unit, number string // of the page that is being read
	remarks      []string
	numbers      map[string][]string // by remark
}

// take returns what stands in a comment's place.
func (p *pageRemarks) take(remark string, slideBreak bool) string {
	words := strings.Fields(remark)
	if len(words) == 4 && words[2] == "of" {
		p.unit, p.number = words[0], words[1]
		if slideBreak && p.unit == "slide" && p.number != "1" {
			return markdown.PageBreakBlock
		}
		return ""
	}
	if p.numbers == nil {
		p.numbers = map[string][]string{}
	}
	if p.numbers[remark] == nil {
		p.remarks = append(p.remarks, remark)
	}
	p.numbers[remark] = append(p.numbers[remark], p.number)
	return ""
}

func (p *pageRemarks) report(r *restorer) {
	for _, remark := range p.remarks {
		if p.unit == "" {
			r.note("Its reader says: " + remark + ".")
			continue
		}
		r.note(fmt.Sprintf("Of %s %s its reader says: %s.", p.unit, display.Some(p.numbers[remark], 10), remark))
	}
}

// inside returns what lies between the bracket that text starts with and its partner.
func (r *restorer) inside(text string) (content string, closed bool) {
	depth := 0
	for i := 0; i < len(text) && !r.unclosed; i++ {
		switch text[i] {
		case '\\':
			if r.Escaped {
				i++
			}
		case '[':
			depth++
		case ']':
			depth--
			if depth == 0 {
				return text[1:i], true
			}
		}
	}
	r.unclosed = true
	r.note("A mark such as [hidden: has no end, so it and those after it are shown as text.")
	return "", false
}

// picture drops a picture that has no bytes. It returns the text to show and the size of what that replaces.
func (r *restorer) picture(text string) (shown string, size int) {
	const longest = 4096
	line, _, _ := strings.Cut(text[:min(len(text), longest)], "\n")
	description, rest, _ := strings.Cut(line, "](")
	for _, kind := range []string{"picture", "drawing"} {
		if strings.HasPrefix(rest, kind+")") {
			r.leaveOut(kind + "s that could not be carried over")
			return "", len(description) + len("]()") + len(kind)
		}
	}
	return "!", 1
}

// The marks in brackets, by what becomes of them.
var (
	keptMarks = []string{
		"drawn text", "chart", "text on the chart", "diagram", "Typed on the page", "Field",
		"category axis", "value axis", "right value axis", "x axis", "y axis", "axis",
	}
	droppedMarks = []string{
		"hidden", "not read", "field", "shape", "picture", "video", "sound", "On the layout", "On the notes page",
		"An embedded document is not shown; save the file in Word to merge it", "Comment", "Reply", "Note", "Stamp",
	}
)

// bracket is like picture, for text that starts with a bracket.
func (r *restorer) bracket(text string, atLineStart bool) (shown string, size int) {
	const longestName = 80
	head := text[1:min(len(text), longestName)]
	end := strings.IndexAny(head, ":]")
	if end < 0 || strings.HasPrefix(text[1+end:], "](") && head[0] != '^' {
		return "[", 1
	}
	name := head[:end]
	if number, isNote := strings.CutPrefix(name, "^"); isNote && head[end] == ']' {
		return r.noteMark(number, text[end+2:])
	}
	name = kindOf(name, atLineStart && head[end] == ':')
	if !slices.Contains(keptMarks, name) && !slices.Contains(droppedMarks, name) {
		return "[", 1
	}
	content, closed := r.inside(text)
	if !closed {
		return "[", 1
	}
	size = len(content) + len("[]")
	_, detail, _ := strings.Cut(content, ": ")
	switch name {
	case "chart":
		r.note(ChartAsTable)
	case "diagram":
		r.note("A diagram is given as the list of its text.")
	case "hidden":
		r.leaveOut("hidden text")
	case "not read":
		r.leaveOut(detail)
	case "picture":
		r.leaveOut("pictures that could not be carried over")
	case "On the layout", "On the notes page":
		r.leaveOut("text " + strings.ToLower(name))
	case "Comment", "Reply", "Note":
		r.leaveOut("comments")
	case "Field":
		detail = strings.TrimPrefix(content, "Field ")
	case "field", "shape", "video", "sound", "Stamp":
		r.leaveOut(strings.ToLower(name) + "s")
	default:
		if slices.Contains(droppedMarks, name) {
			r.leaveOut("an embedded document")
		}
	}
	if slices.Contains(droppedMarks, name) {
		return "", size
	}
	return detail, size
}

// kindOf returns a mark's name without the author or the field that it names. Such a mark has a line of its own.
func kindOf(name string, atLineStart bool) string {
	for _, kind := range []string{"Comment", "Reply", "Note", "Stamp", "Field", "Typed on the page"} {
		if name != kind && !strings.HasPrefix(name, kind+" ") {
			continue
		}
		if !atLineStart {
			return ""
		}
		return kind
	}
	return name
}

// noteMark replaces the mark of a footnote, an endnote or a comment. The rest is the text after it.
func (r *restorer) noteMark(number, rest string) (shown string, size int) {
	digits := strings.TrimLeft(number, "ec")
	if digits == "" || strings.Trim(digits, "0123456789") != "" {
		return "[", 1
	}
	size = len("[^]") + len(number)
	switch {
	case number[0] == 'c':
		return "", size
	case r.Footnotes:
		return "[^" + number + "]", size
	case strings.HasPrefix(rest, ": "):
		size++
	}
	return "<sup>(" + number + ")</sup>", size
}
