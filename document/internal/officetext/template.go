package officetext

import (
	"fmt"
	"strings"

	"github.com/kidglove/kidglove/document/internal/markdown"
	"github.com/kidglove/kidglove/document/internal/ooxml"
	"github.com/kidglove/kidglove/internal/display"
)

// Characters returns the text of a paragraph of a Word file or a deck, without marks or slide numbers.
func Characters(paragraph *ooxml.Node) string {
	var text strings.Builder
	for _, t := range paragraph.Find("t") {
		if t.Parent.Name != "fld" {
			text.WriteString(t.Text)
		}
	}
	return text.String()
}

// LeftOut names the pictures of a template and those of its lines that the new content does not
// repeat, in words such as `its pictures and the text "A", "B"`. It returns "" if there are none.
func LeftOut(lines []string, hasPictures bool, content []markdown.Block) string {
	const mostNamed = 4
	seen := map[string]bool{"": true}
	addLines(seen, content)
	var lost []string
	for _, line := range lines {
		line = OneLine(line)
		if !seen[line] {
			seen[line] = true
			lost = append(lost, fmt.Sprintf("%.30q", line))
		}
	}
	if len(lost) > mostNamed { // a letterhead comes first, and a signature last
		more := display.Join(lost[len(lost)-1:], len(lost)-mostNamed)
		lost = append(lost[:mostNamed-1], more)
	}
	var parts []string
	if hasPictures {
		parts = append(parts, "its pictures or drawings")
	}
	if len(lost) > 0 {
		parts = append(parts, "the text "+strings.Join(lost, ", "))
	}
	return strings.Join(parts, " and ")
}

func addLines(lines map[string]bool, blocks []markdown.Block) {
	for _, b := range blocks {
		lines[OneLine(markdown.Plain(b.Spans))] = true
		for _, row := range b.Rows {
			for _, cell := range row {
				lines[OneLine(markdown.Plain(cell))] = true
			}
		}
		addLines(lines, b.Blocks)
	}
}
