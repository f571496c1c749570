// Package officetext renders what Word and PowerPoint files share: DrawingML text, charts
// and SmartArt, equations, symbol fonts, and the marks that both readers use.
package officetext

import (
	"context"
	"fmt"
	"io"

	"github.com/kidglove/kidglove/document/internal/ooxml"
	"github.com/kidglove/kidglove/internal/fault"
)

// These are the limits of one part, which is held in memory whole.
const (
	maxBytes = 32 << 20
	maxNodes = 500_000 // elements and attributes
	maxDepth = 200
)

// A Part is a parsed member of the package, such as a slide or a chart.
type Part struct {
	file      *ooxml.Package
	Root      *ooxml.Node
	Relations map[string]ooxml.Relation // by ID

	// Signs are escaped in the names of a chart's table, since Markdown would take them for marks.
	Signs string
}

// Load parses a part and its relations.
func Load(ctx context.Context, file *ooxml.Package, name string) (*Part, error) {
	content, err := file.Open(name)
	if err != nil {
		return nil, err
	}
	defer content.Close()
	root, err := parse(ctx, name, content)
	if err != nil {
		return nil, err
	}
	relations, err := file.Relations(name)
	if err != nil {
		return nil, err
	}
	p := &Part{file: file, Root: root, Relations: map[string]ooxml.Relation{}}
	for _, r := range relations {
		p.Relations[r.ID] = r
	}
	return p, nil
}

// Follow loads the part that one of p's relations leads to.
func (p *Part) Follow(ctx context.Context, id string) (*Part, error) {
	r, ok := p.Relations[id]
	if !ok {
		return nil, ooxml.Damaged(fmt.Errorf("it has no relation %q", id))
	}
	return Load(ctx, p.file, r.Target)
}

func parse(ctx context.Context, name string, content io.Reader) (*ooxml.Node, error) {
	parser := ooxml.Parser{
		Namespaces: true,
		TextIn:     []string{"t", "v", "formatCode", "pt", "text"},
		Limit: func(held ooxml.Size) error {
			if held.Elements+held.Attrs > maxNodes || held.Depth >= maxDepth {
				return tooLarge(name)
			}
			return nil
		},
		Malformed: func(cause error) error { return ooxml.Damaged(fmt.Errorf("%s: %w", name, cause)) },
	}
	limited := &io.LimitedReader{R: content, N: maxBytes + 1}
	root, err := parser.Parse(ctx, limited)
	if limited.N == 0 { // the parser took the limit for the end of the part
		return nil, tooLarge(name)
	}
	return root, err
}

func tooLarge(name string) error {
	return fault.TooLarge.Errorf("%s is too large or too deeply nested; "+
		"simplify that slide or chart, or export the file as a PDF", name)
}
