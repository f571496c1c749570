package markdown

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"
)

// script parses 10^6^ and H~2~O. Both marks are common in ordinary text, as in
// x^2+y^2 and 3~5天,7~9天, so whatever is in doubt stays as it was written.
type script struct{}

func (script) Trigger() []byte { return []byte("^~") }

func (script) Parse(_ ast.Node, block text.Reader, _ parser.Context) ast.Node {
	line, segment := block.PeekLine()
	if face := []byte("^_^"); bytes.HasPrefix(line, face) { // two of these must not pair up as emphasis
		block.Advance(len(face))
		return ast.NewText(firstBytes(segment, len(face)))
	}
	size := scriptSize(block.PrecedingCharacter(), line)
	if size == 0 {
		return nil
	}
	block.Advance(size)
	return &literal{mark: line[0], text: unescaped(line[1 : size-1])}
}

// scriptSize returns the length, with its marks, of the script that a line begins with, or 0.
// The line begins with ^ or ~.
func scriptSize(before rune, line []byte) int {
	const longest = 48
	mark := line[0]
	size := bytes.IndexByte(line[1:min(len(line), longest)], mark)
	if size <= 0 || line[size] == '\\' {
		return 0
	}
	content := string(line[1 : 1+size])
	after, _ := utf8.DecodeRune(line[size+2:])
	if before == rune(mark) || strings.ContainsAny(content, "`_<>|") || strings.ContainsFunc(content, unicode.IsSpace) {
		return 0
	}
	isScript := isSuperscript
	if mark == '~' {
		isScript = isSubscript
	}
	if !isScript(before, content, after) {
		return 0
	}
	return size + 2
}

func isSuperscript(before rune, content string, after rune) bool {
	switch {
	case unicode.IsDigit(after) || after == '{' || before == '[':
		return false // The second mark begins another power, or the first a footnote.
	case unicode.IsSpace(before) || before == '(':
		return isIndex(content) && unicode.IsLetter(after) // as in ^14^C
	case alphanumeric(after) || after == '(' || after == '-':
		return isIndex(content)
	}
	return !strings.Contains(content, "**") && !strings.ContainsAny(content, "，。；")
}

func isSubscript(before rune, content string, after rune) bool {
	digits := strings.Trim(content, "0123456789") == ""
	switch {
	case wide(before):
		return digits && !unicode.IsDigit(after)
	case !unicode.IsLetter(before) && !strings.ContainsRune(")]^*", before):
		return false
	case alphanumeric(after):
		return digits || (isIndex(content) && content == strings.ToLower(content) && unicode.IsUpper(after))
	case wide(after) && strings.ContainsFunc(content, wide):
		return !strings.ContainsFunc(content, unicode.IsPunct) && !strings.ContainsFunc(content, alphanumeric)
	}
	return !strings.ContainsAny(content, "*，。；、")
}

// isIndex reports whether s is digits and at most one letter, with or without a sign.
func isIndex(s string) bool {
	rest := strings.Trim(s, "0123456789+-−.")
	return rest == "" || (len(rest) == 1 && alphanumeric(rune(rest[0])) && strings.HasSuffix(s, rest))
}

// scriptText writes a number in the forms that are given for its digits and signs, and other text between marks.
func scriptText(text, mark, forms string) string {
	const plain = "0123456789+-"
	if strings.Trim(text, plain) != "" {
		return mark + text + mark
	}
	runes := []rune(forms)
	return strings.Map(func(r rune) rune { return runes[strings.IndexRune(plain, r)] }, text)
}
