package xlsx

import (
	"bytes"
	"cmp"
	"context"
	"encoding/xml"
	"errors"
	"fmt"

	"github.com/kidglove/kidglove/document/internal/ooxml"
	formulas "github.com/kidglove/kidglove/document/internal/xlsx/formula"
)

// A sheetParser reads the XML of a worksheet into a sheet.
type sheetParser struct {
	sheet   *sheet
	data    []byte
	decoder *xml.Decoder
	row     *row             // the last one begun
	cell    *cell            // likewise
	kind    string           // of that cell
	at      point            // where they are; a row or cell without an address follows the last
	masters map[string]*cell // for each shared formula, the cell that holds its text
}

// parse fills the sheet from its part, and adds its cells to the count of the whole book.
func (s *sheet) parse(ctx context.Context, data []byte, cellCount *int) error {
	p := sheetParser{sheet: s, data: data, decoder: xml.NewDecoder(bytes.NewReader(data)), masters: map[string]*cell{}}
	for ctx.Err() == nil {
		offset := p.decoder.InputOffset()
		token, err := p.decoder.RawToken()
		if err != nil {
			return ooxml.Damaged(fmt.Errorf("sheet %s: %w", s.name, err))
		}
		switch token := token.(type) {
		case xml.StartElement:
			if token.Name.Local == "c" {
				*cellCount++
			}
			if *cellCount > maxCells {
				return errTooLargeToChange(fmt.Sprint(maxCells, " cells"))
			}
			if err := p.element(ooxml.NodeOf(token), offset); err != nil {
				return ooxml.Damaged(err)
			}
		case xml.EndElement:
			if token.Name.Local == "sheetData" {
				s.tail = string(data[p.decoder.InputOffset():])
				s.merged = mergedAreas(s.tail)
				return nil
			}
		}
	}
	return ctx.Err()
}

// element reads the element whose start tag is at offset.
func (p *sheetParser) element(n *ooxml.Node, offset int64) (err error) {
	switch {
	case n.Name == "sheetData":
		p.sheet.head = string(p.data[:offset])
		p.sheet.prefix = n.Tag("")
	case p.sheet.head == "": // the cells have not begun
	case n.Name == "row":
		p.beginRow(n)
	case n.Name == "c" && p.row != nil:
		p.beginCell(n)
	case p.cell == nil:
	case n.Name == "v" && p.kind == "str":
		p.cell.kind = p.kind
		p.cell.value, err = p.content()
	case n.Name == "is", n.Name == "v" && p.cell.kind != "inlineStr":
		p.cell.value, err = p.content()
	case n.Name == "f":
		err = p.formula(n, offset)
	}
	if p.at.row < 0 || p.at.row > maxRows || p.at.col > maxColumns {
		return errors.New("a cell lies outside its sheet")
	}
	return err
}

func (p *sheetParser) beginRow(n *ooxml.Node) {
	p.at = point{row: cmp.Or(n.Int("r"), p.at.row+1)}
	p.row = p.sheet.row(p.at.row)
	p.row.attrs = n.AttrsExcept("r", "spans")
	if custom := n.Attr("customFormat"); custom == "1" || custom == "true" {
		p.row.style = n.Int("s")
	}
}

func (p *sheetParser) beginCell(n *ooxml.Node) {
	p.at.col++
	if a, ok := parseArea(n.Attr("r")); ok {
		p.at.col = a.from.col
	}
	p.cell, _ = p.row.cell(p.at.col)
	p.cell.style = n.Int("s")
	p.kind = n.Attr("t")
	if p.kind != "str" { // that kind may be empty, so it counts only once a value is seen
		p.cell.kind = p.kind
	}
	p.cell.attrs = n.AttrsExcept("r", "s", "t")
}

func (p *sheetParser) formula(n *ooxml.Node, offset int64) error {
	source, err := p.content()
	if err != nil {
		return err
	}
	f := &formula{text: unescape(source), xml: string(p.data[offset:p.decoder.InputOffset()])}
	p.cell.formula = f
	if n.Attr("t") != "shared" {
		if a, ok := parseArea(n.Attr("ref")); ok {
			f.spills = &a
		}
		return nil
	}
	f.group = n.Attr("si")
	if source != "" {
		p.masters[f.group] = p.cell
	} else if master := p.masters[f.group]; master != nil {
		f.text = formulas.Shift(master.formula.text, p.at.row-master.row, p.at.col-master.col)
	}
	return nil
}

// content reads to the end of the element that was just opened, and returns the XML inside it.
func (p *sheetParser) content() (string, error) {
	from, to, err := ooxml.SkipContent(p.decoder)
	return string(p.data[from:to]), err
}

func mergedAreas(source string) (areas []area) {
	for _, n := range ooxml.Tags(source, "mergeCell") {
		if a, ok := parseArea(n.Attr("ref")); ok {
			areas = append(areas, a)
		}
	}
	return areas
}
