package markdown

import (
	"strings"

	"github.com/yuin/goldmark/v2/ast"
)

// isChart reports whether n is a fenced block whose language is chart.
func (d document) isChart(n *ast.CodeBlock) bool {
	language, _ := n.Language(d)
	return strings.EqualFold(language, "chart")
}

// linkCharts gives each chart the rows of the last table before it. It takes the rows
// of the last table before the blocks, and returns those of the last one in them.
func linkCharts(blocks []Block, last [][]Cell) [][]Cell {
	for i, b := range blocks {
		switch b.Kind {
		case Table:
			last = b.Rows
		case Chart:
			blocks[i].Rows = last
		default:
			last = linkCharts(b.Blocks, last)
		}
	}
	return last
}
