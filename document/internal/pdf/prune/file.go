package prune

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
)

var errSyntax = errors.New("the PDF is not laid out as PDFium saves one")

// maxDepth bounds both the nesting of values and a chain of references.
const maxDepth = 2000

type kind int

const (
	atom kind = iota // a name, a number, a string or a keyword
	reference
	array
	dictionary
)

// A value is a PDF object, direct or not.
type value struct {
	kind    kind
	text    []byte // of an atom or a reference, as written
	number  int    // of the object that a reference names
	items   []*value
	entries []*entry
	byKey   map[string]*entry
	stream  []byte // the encoded data of a dictionary that has some, or else nil

	reached bool // it is written
	visited bool // and so is all that it needs, which for a list of resources is everything
}

type entry struct {
	key   []byte // as written
	value *value
	kept  bool
}

// A file is a PDF as PDFium saves a new one: each object in plain text, of generation 0, and then one table of them.
type file struct {
	header  []byte
	objects map[int]*value
	trailer *value
}

// resolve returns what a reference names. Whatever is missing is an empty atom.
func (f *file) resolve(v *value) *value {
	if v != nil && v.kind == reference {
		v = f.objects[v.number]
	}
	if v == nil {
		return &value{}
	}
	return v
}

// get returns the resolved value of a dictionary's key.
func (f *file) get(v *value, key string) *value {
	if e := v.byKey[key]; e != nil {
		return f.resolve(e.value)
	}
	return &value{}
}

// list returns the resolved items of an array, or else the value itself, unless that is missing.
func (f *file) list(v *value) (items []*value) {
	if v.kind == dictionary || v.text != nil {
		return []*value{v}
	}
	for _, item := range v.items {
		items = append(items, f.resolve(item))
	}
	return items
}

func parse(data []byte) (*file, error) {
	s := scanner{data: data}
	s.skipSpace() // The header is a comment.
	f := &file{header: data[:s.at], objects: map[int]*value{}}
	for {
		word := s.token()
		if string(word) == "xref" {
			break
		}
		number, err := strconv.Atoi(string(word))
		if err != nil || !s.take("0") || !s.take("obj") {
			return nil, errSyntax
		}
		if f.objects[number], err = s.object(); err != nil {
			return nil, err
		}
	}
	for !s.take("trailer") {
		if len(s.token()) == 0 {
			return nil, errSyntax
		}
	}
	var err error
	f.trailer, err = s.value(0)
	return f, err
}

type scanner struct {
	data []byte
	at   int
}

func isSpace(b byte) bool {
	return b == ' ' || b == '\n' || b == '\r' || b == '\t' || b == '\f' || b == 0
}

// wordSize returns the size of the run of regular characters that data starts with.
func wordSize(data []byte) int {
	for i, b := range data {
		switch b {
		case ' ', '\n', '\r', '\t', '\f', 0, '(', ')', '<', '>', '[', ']', '{', '}', '/', '%':
			return i
		}
	}
	return len(data)
}

// decodeName returns a name without its slash, and with each #XX as the byte that it stands for.
func decodeName(written []byte) string {
	name := make([]byte, 0, len(written))
	for i := 1; i < len(written); i++ {
		b := written[i]
		if b == '#' && i+2 < len(written) {
			if code, err := strconv.ParseUint(string(written[i+1:i+3]), 16, 8); err == nil {
				b = byte(code)
				i += 2
			}
		}
		name = append(name, b)
	}
	return string(name)
}

func (s *scanner) skipSpace() {
	for inComment := false; s.at < len(s.data); s.at++ {
		switch b := s.data[s.at]; {
		case b == '%':
			inComment = true
		case b == '\n' || b == '\r':
			inComment = false
		case !inComment && !isSpace(b):
			return
		}
	}
}

// token returns the next token, which is empty at the end of the data or if it is not closed.
func (s *scanner) token() []byte {
	s.skipSpace()
	rest := s.data[s.at:]
	size := 0
	switch {
	case len(rest) == 0:
	case bytes.HasPrefix(rest, []byte("<<")), bytes.HasPrefix(rest, []byte(">>")):
		size = 2
	case rest[0] == '<':
		size = bytes.IndexByte(rest, '>') + 1
	case rest[0] == '(':
		size = stringSize(rest)
	case rest[0] == '/':
		size = 1 + wordSize(rest[1:])
	default:
		size = max(wordSize(rest), 1)
	}
	s.at += size
	return rest[:size]
}

func stringSize(data []byte) int {
	depth := 0
	for i := 0; i < len(data); i++ {
		switch data[i] {
		case '\\':
			i++
		case '(':
			depth++
		case ')':
			depth--
			if depth == 0 {
				return i + 1
			}
		}
	}
	return 0
}

// take passes the next token if it is the one given.
func (s *scanner) take(token string) bool {
	start := s.at
	if string(s.token()) == token {
		return true
	}
	s.at = start
	return false
}

// object reads what follows "obj".
func (s *scanner) object() (*value, error) {
	v, err := s.value(0)
	if err != nil {
		return nil, err
	}
	if s.take("stream") {
		rest, ok := bytes.CutPrefix(s.data[s.at:], []byte("\r\n"))
		if !ok || v.byKey["Length"] == nil {
			return nil, errSyntax
		}
		size, err := strconv.Atoi(string(v.byKey["Length"].value.text))
		if err != nil || size < 0 || size > len(rest) {
			return nil, errSyntax
		}
		v.stream = rest[:size]
		s.at += len("\r\n") + size
		if !s.take("endstream") {
			return nil, errSyntax
		}
	}
	if !s.take("endobj") {
		return nil, errSyntax
	}
	return v, nil
}

func (s *scanner) value(depth int) (*value, error) {
	token := s.token()
	switch {
	case len(token) == 0, depth > maxDepth:
		return nil, errSyntax
	case string(token) == "<<":
		return s.dictionary(depth)
	case string(token) == "[":
		return s.array(depth)
	case token[0] < '0' || token[0] > '9':
		return &value{text: token}, nil
	}
	end := s.at
	number, err := strconv.Atoi(string(token))
	if err == nil && s.take("0") && s.take("R") {
		return &value{kind: reference, number: number, text: s.data[end-len(token) : s.at]}, nil
	}
	s.at = end
	return &value{text: token}, nil
}

func (s *scanner) array(depth int) (*value, error) {
	v := &value{kind: array}
	for !s.take("]") {
		item, err := s.value(depth + 1)
		if err != nil {
			return nil, err
		}
		v.items = append(v.items, item)
	}
	return v, nil
}

func (s *scanner) dictionary(depth int) (*value, error) {
	v := &value{kind: dictionary, byKey: map[string]*entry{}}
	for !s.take(">>") {
		key := s.token()
		if len(key) == 0 || key[0] != '/' {
			return nil, errSyntax
		}
		content, err := s.value(depth + 1)
		if err != nil {
			return nil, err
		}
		e := &entry{key: key, value: content}
		v.entries = append(v.entries, e)
		v.byKey[decodeName(key)] = e
	}
	return v, nil
}

// write returns a PDF of the objects that were reached, with the entries that were kept. Objects keep their numbers.
func (f *file) write() []byte {
	out := bytes.NewBuffer(slices.Clone(f.header))
	offsets := map[int]int{}
	size := 1
	for _, number := range slices.Sorted(maps.Keys(f.objects)) {
		v := f.objects[number]
		if !v.reached {
			continue
		}
		offsets[number] = out.Len()
		size = number + 1
		fmt.Fprintf(out, "%d 0 obj\n", number)
		v.write(out)
		if v.stream != nil {
			out.WriteString("stream\r\n")
			out.Write(v.stream)
			out.WriteString("\r\nendstream")
		}
		out.WriteString("\nendobj\n")
	}
	table := out.Len()
	fmt.Fprintf(out, "xref\n0 %d\n", size)
	for number := range size {
		if offset, used := offsets[number]; used {
			fmt.Fprintf(out, "%010d 00000 n\r\n", offset)
		} else {
			out.WriteString("0000000000 65535 f\r\n")
		}
	}
	out.WriteString("trailer\n")
	f.get(f.trailer, "Size").text = []byte(strconv.Itoa(size))
	f.trailer.write(out)
	fmt.Fprintf(out, "\nstartxref\n%d\n%%%%EOF\n", table)
	return out.Bytes()
}

// write spaces a value as PDFium does: only where two tokens would run together.
func (v *value) write(out *bytes.Buffer) {
	switch v.kind {
	case array:
		out.WriteByte('[')
		for _, item := range v.items {
			item.write(out)
		}
		out.WriteByte(']')
	case dictionary:
		out.WriteString("<<")
		for _, e := range v.entries {
			if e.kept {
				out.Write(e.key)
				e.value.write(out)
			}
		}
		out.WriteString(">>")
	default:
		if wordSize(v.text) > 0 {
			out.WriteByte(' ')
		}
		out.Write(v.text)
	}
}
