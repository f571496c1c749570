package convert

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/kidglove/kidglove/internal/fault"
	"github.com/kidglove/kidglove/internal/text"
)

// decode returns a source's text, and whether some of its bytes are not of its encoding.
func (c *call) decode(s source, data []byte) (content string, damaged bool, err error) {
	content, form, err := text.Decode(data, text.Hint{Prefer: text.Encoding(c.tx.Encoding())})
	if err != nil {
		return "", false, fault.At("convert", s.Path, err)
	}
	if form.Guessed {
		c.notes.addf(s.Path, "The encoding was taken to be %s.", form.Encoding)
	}
	if strings.Contains(content, "\uFFFD") { // The file may really have that character.
		same, _, err := text.Overwrite(data, content, text.Hint{Prefer: form.Encoding})
		damaged = err != nil || !bytes.Equal(same, data)
	}
	return content, damaged, nil
}

// text is like decode, for a source that stays as it is, so that damage loses nothing.
func (c *call) text(s source, data []byte) (string, error) {
	content, damaged, err := c.decode(s, data)
	if damaged {
		c.notes.add(s.Path, "Some characters are damaged, and show as \uFFFD.")
	}
	return content, err
}

// encode returns UTF-8 text in the encoding that the call asks for, if it asks for one.
func (c *call) encode(name string, data []byte) ([]byte, error) {
	if c.encoding == "" {
		return data, nil
	}
	return c.encodeString(name, string(data))
}

func (c *call) encodeString(name, content string) ([]byte, error) {
	data, _, err := text.Overwrite(nil, strings.TrimPrefix(content, "\ufeff"), text.Hint{Force: c.encoding})
	if errors.Is(err, fault.Encoding) { // The usual advice is for a write.
		cause, _, _ := strings.Cut(err.Error(), "; leave it out")
		err = fault.Encoding.Errorf("%s; choose an encoding that holds every character, such as utf-8 or gb18030", cause)
	}
	return data, fault.At("convert", name, err)
}

// reencode saves the same text in another encoding.
func (c *call) reencode(ctx context.Context, j job) error {
	s := j.sources[0]
	if c.documents.Holds(s.Path) {
		return fault.At("convert", s.Path, fault.Unsupported.Errorf(
			"it is a document, and only text has an encoding; leave it out of sources, or make a .txt or .csv of it"))
	}
	old, err := c.read(ctx, s.Info)
	if err != nil {
		return err
	}
	content, damaged, err := c.decode(s, old)
	if err != nil {
		return err
	}
	if damaged {
		return fault.At("convert", s.Path, fault.Encoding.Errorf("some of its bytes are not of its encoding, and would be lost; "+
			"it may mix two encodings; mend what read_file shows as \uFFFD, or leave it out of sources"))
	}
	data, err := c.encodeString(s.Path, content)
	if err != nil {
		return err
	}
	changes := !bytes.Equal(data, old)
	if changes && declaresEncoding(content) {
		c.notes.add(s.Path, "Its first lines name an encoding, and were not changed; make them agree with edit_file.")
	}
	if changes && c.encoding == text.UTF8 && extension(s.Path) == ".csv" {
		c.notes.add("", "Excel takes a CSV for UTF-8 only if it is saved as utf-8-bom.")
	}
	switch {
	case c.Destination != "":
		return c.create(ctx, j.destination, data)
	case changes:
		return c.write(ctx, j.destination, data)
	}
	c.notes.addf(s.Path, "Already in %s.", c.encoding)
	return nil
}

// declaresEncoding reports whether text starts as HTML, XML, CSS or a script that names its own encoding.
func declaresEncoding(content string) bool {
	head := strings.ToLower(content[:min(len(content), 1024)])
	signs := []string{"charset=", "@charset", "coding:", "coding="}
	return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(head, sign) })
}
