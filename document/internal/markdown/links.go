package markdown

import (
	"bytes"
	"regexp"
	"sync"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"
)

// bareAddress matches an address in running text. It ends where ASCII does: GitHub's goes on
// to the next space, which in Chinese takes in the rest of the paragraph.
var bareAddress = sync.OnceValue(func() *regexp.Regexp {
	const (
		host = `[\w.:@%+~=-]{1,253}\.[a-zA-Z][a-zA-Z\d]*(?:-+[a-zA-Z\d]+)*(?::\d+)?`
		path = `[/?#][\w.,:;!?@#$%&+=~^/'()\[\]{}-]*`
	)
	return regexp.MustCompile(`^(?:https?://|ftp://|www\.)` + host + `(?:` + path + `)?`)
})

// bareLinks makes links of the addresses in running text.
func bareLinks() parser.Extension {
	return extension.NewLinkifyParser(extension.WithURLRegexp(bareAddress()), extension.WithWWWRegexp(bareAddress()))
}

// links is goldmark's parser of links, kept from going through the whole paragraph for each one.
type links struct{ parser.InlineParser }

func (l links) Parse(paragraph ast.Node, block text.Reader, context parser.Context) ast.Node {
	return l.InlineParser.Parse(paragraph, directReader{block}, context)
}

func (l links) CloseBlock(paragraph ast.Node, block text.Reader, context parser.Context) {
	if closer, ok := l.InlineParser.(parser.CloseBlocker); ok {
		closer.CloseBlock(paragraph, block, context)
	}
}

// linkNamedX is asked before the parser of task boxes, which would take
// the start of [X](https://x.com) for a box that is checked.
type linkNamedX struct{ parser.InlineParser }

func (l linkNamedX) Parse(paragraph ast.Node, block text.Reader, context parser.Context) ast.Node {
	const start = "[x](http"
	line, _ := block.PeekLine()
	if !bytes.EqualFold(line[:min(len(line), len(start))], []byte(start)) {
		return nil
	}
	return l.InlineParser.Parse(paragraph, block, context)
}

// A directReader gives text that lies on one line without first searching for that line.
type directReader struct{ text.Reader }

func (r directReader) ValueBetween(start, stop int) text.MultiLineValue {
	if bytes.Contains(r.Source()[start:stop], []byte("\n")) {
		return r.Reader.ValueBetween(start, stop)
	}
	return text.NewMultiLineValueFromIndex(text.NewIndex(start, stop), r.Decoder())
}
