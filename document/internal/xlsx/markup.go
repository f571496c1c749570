package xlsx

import (
	"encoding/xml"
	"fmt"
	"html"
	"regexp"
	"strings"
	"sync"

	"github.com/kidglove/kidglove/document/internal/ooxml"
)

// lazy compiles a pattern when it is first used, not when the program starts.
func lazy(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// needsHex matches what must be stored as _xHHHH_: a character that XML cannot
// hold, and the start of text that would itself be read as such an escape.
var needsHex = lazy(`_x[0-9A-Fa-f]{4}|[\x00-\x08\x0b\x0c\x0e-\x1f\x{fffe}\x{ffff}]`)

// escape returns the XML of a cell's text.
func escape(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return r == '_' || r < ' ' || r >= 0xfffe }) {
		text = needsHex().ReplaceAllStringFunc(text, func(match string) string {
			runes := []rune(match)
			return fmt.Sprintf("_x%04X_%s", runes[0], string(runes[1:]))
		})
	}
	return ooxml.Escape(text)
}

// unescape returns the text that the XML content of an element stands for.
func unescape(source string) string {
	if strings.Contains(source, "<![CDATA[") {
		_ = xml.Unmarshal([]byte("<t>"+source+"</t>"), &source) // it has been parsed once already
	} else {
		source = html.UnescapeString(source)
	}
	return ooxml.DecodeHex(source)
}

// appendTo adds children to the first element called parent. Each is given
// without its "<", since it must take the parent's prefix.
func appendTo(source, parent string, children ...string) (string, error) {
	found := ooxml.Elements(source, parent)
	if len(found) == 0 {
		return "", ooxml.Damaged(fmt.Errorf("it has no %s", parent))
	}
	n := found[0]
	var added strings.Builder
	for _, child := range children {
		added.WriteString("<" + n.Tag(child))
	}
	return replaceNode(source, n, n.Rebuild(n.AttrsExcept("count"), n.Content+added.String())), nil
}

// replaceNode returns source with other XML in place of n, which was found in it.
func replaceNode(source string, n *ooxml.Node, replacement string) string {
	return source[:n.Start] + replacement + source[n.End:]
}
