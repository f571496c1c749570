//go:build linux

package stress

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// The readers here share no code with kidglove's, so that a fault in those cannot hide one in what it writes.

// contentOf returns what a file holds: the paragraphs of a Word file or of a deck's first slide, the values
// of a workbook's first sheet as CSV, the entries of an archive, and the bytes of any other file.
func contentOf(name string, data []byte) (string, error) {
	read := map[string]func(*zip.Reader) (string, error){
		".docx": func(z *zip.Reader) (string, error) { return paragraphsOf(z, wordPart) },
		".pptx": func(z *zip.Reader) (string, error) { return paragraphsOf(z, slidePart) },
		".xlsx": valuesOf,
		".zip":  entriesOf,
	}[filepath.Ext(name)]
	if read == nil {
		return string(data), nil
	}
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return "", fmt.Errorf("%s: %w", name, err)
	}
	return read(archive)
}

// walkXML calls atEnd for each element when it ends, with the text after the last tag.
func walkXML(z *zip.Reader, part string, atEnd func(e xml.StartElement, text string)) error {
	file, err := z.Open(part)
	if err != nil {
		return err
	}
	defer file.Close()
	var open []xml.StartElement
	var text []byte
	for decoder := xml.NewDecoder(file); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return fmt.Errorf("%s: %w", part, err)
		}
		switch token := token.(type) {
		case xml.StartElement:
			open = append(open, token)
			text = text[:0]
		case xml.CharData:
			text = append(text, token...)
		case xml.EndElement:
			atEnd(open[len(open)-1], string(text))
			open = open[:len(open)-1]
			text = text[:0]
		}
	}
}

func paragraphsOf(z *zip.Reader, part string) (string, error) {
	var all strings.Builder
	err := walkXML(z, part, func(e xml.StartElement, text string) {
		switch e.Name.Local {
		case "t":
			all.WriteString(text)
		case "p", "br":
			all.WriteByte('\n')
		}
	})
	return all.String(), err
}

func valuesOf(z *zip.Reader) (string, error) {
	var shared, row []string
	var value string
	err := walkXML(z, "xl/sharedStrings.xml", func(e xml.StartElement, text string) {
		if e.Name.Local == "t" {
			shared = append(shared, text)
		}
	})
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	var all strings.Builder
	err = walkXML(z, sheetPart, func(e xml.StartElement, text string) {
		switch e.Name.Local {
		case "v", "t":
			value += text
		case "c":
			i, _ := strconv.Atoi(value)
			if slices.Contains(e.Attr, xml.Attr{Name: xml.Name{Local: "t"}, Value: "s"}) && i < len(shared) {
				value = shared[i]
			}
			row = append(row, value)
			value = ""
		case "row":
			all.WriteString(strings.Join(row, ",") + "\n")
			row = row[:0]
		}
	})
	return all.String(), err
}

func entriesOf(z *zip.Reader) (string, error) {
	entries := map[string]string{}
	for _, f := range z.File {
		if f.Mode().IsDir() {
			continue
		}
		content, err := fs.ReadFile(z, f.Name)
		if err != nil {
			return "", err
		}
		entries[f.Name] = string(content)
	}
	return listed(entries), nil
}

// listed puts a NUL after each name and each content.
func listed(entries map[string]string) string {
	var all strings.Builder
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		all.WriteString(name + "\x00" + entries[name] + "\x00")
	}
	return all.String()
}
