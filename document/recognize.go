package document

import (
	"archive/zip"
	"bytes"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/kidglove/kidglove/document/internal/compound"
	"github.com/kidglove/kidglove/internal/text"
)

// formatOfFile returns the row for what a file is, which may differ from what its name says.
// The name's own row is asked first, and is also the answer if no row recognises the file.
func formatOfFile(name string, data []byte) format {
	byName := formatOf(name)
	file := newSample(name, data)
	if byName.is != nil && byName.is(file) {
		return byName
	}
	for _, f := range formats {
		if f.is != nil && f.is(file) {
			return f
		}
	}
	return byName
}

func (operations) KindOf(name string, data []byte) string {
	f, own := formatOfFile(name, data), extension(name)
	switch {
	case slices.Contains(f.extensions, own):
		return own
	case f.extensions != nil:
		return f.extensions[0]
	case f.workbook != nil: // It is an export in XML or HTML, which programs name so.
		return ".xls"
	}
	return own
}

// A sample is a file that the rows of the table are asked to recognise. Its container is opened once.
type sample struct {
	name string
	data []byte
	// members are those of a zip, by their names in lower case.
	members func() map[string]*zip.File
	// compound is the container of the old Office formats, or nil.
	compound func() *compound.File
	// head is the decoded start of a text. It is "" for a binary file, and for one that is named as plain text.
	head func() string
}

func newSample(name string, data []byte) *sample {
	return &sample{
		name:     name,
		data:     data,
		members:  sync.OnceValue(func() map[string]*zip.File { return zipMembers(data) }),
		compound: sync.OnceValue(func() *compound.File { return openCompound(data) }),
		head:     sync.OnceValue(func() string { return textHead(name, data) }),
	}
}

func zipMembers(data []byte) map[string]*zip.File {
	if !bytes.HasPrefix(data, []byte("PK")) {
		return nil
	}
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil
	}
	members := map[string]*zip.File{}
	for _, f := range archive.File {
		members[strings.ToLower(strings.TrimPrefix(strings.ReplaceAll(f.Name, `\`, "/"), "/"))] = f
	}
	return members
}

func openCompound(data []byte) *compound.File {
	if !compound.Is(data) {
		return nil
	}
	file, err := compound.Open(data)
	if err != nil {
		return nil
	}
	return file
}

func textHead(name string, data []byte) string {
	if f := formatOf(name); f.plainText && f.read == nil {
		return ""
	}
	// A page made from a template can begin with many blank lines.
	head, _, err := text.Decode(data[:min(len(data), 32<<10)], text.Hint{})
	if err != nil {
		return ""
	}
	return head
}

// The functions below fill the table's column "is".

func startsWith(signature string) func(*sample) bool {
	return func(s *sample) bool { return bytes.HasPrefix(s.data, []byte(signature)) }
}

// zipWith recognises a zip by a member, which is named in lower case.
func zipWith(member string) func(*sample) bool {
	return func(s *sample) bool { return s.members()[member] != nil }
}

// compoundWith recognises a compound file that has one of these streams.
func compoundWith(streams ...string) func(*sample) bool {
	return func(s *sample) bool { return s.compound() != nil && slices.ContainsFunc(streams, s.compound().Has) }
}

// openDocument recognises an OpenDocument file of a kind such as "text", or a template for one.
func openDocument(kind string) func(*sample) bool {
	return func(s *sample) bool {
		member := s.members()["mimetype"]
		if member == nil {
			return false
		}
		r, err := member.Open()
		if err != nil {
			return false
		}
		defer r.Close()
		mediaType, err := io.ReadAll(io.LimitReader(r, 128))
		return err == nil && strings.HasPrefix(string(mediaType), "application/vnd.oasis.opendocument."+kind)
	}
}
