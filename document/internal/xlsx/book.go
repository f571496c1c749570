// Package xlsx writes and edits Excel workbooks. It changes the XML of cells
// itself, so that charts, images and all it does not know stay as they were.
//
// [Render], [Put] and [Edit] all work on a book (book.go), which holds the cells of
// each sheet (sheet.go). They change cells through book.set (value.go), and end with
// book.save, which has package formula calculate what the change affects (formulas.go,
// calculate.go). Reading is in package xlsxtext.
package xlsx

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/kidglove/kidglove/document/internal/ooxml"
	"github.com/kidglove/kidglove/internal/fault"
)

const (
	mainNS     = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
	relationNS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
	typePrefix = "application/vnd.openxmlformats-officedocument.spreadsheetml."
	typesPart  = "[Content_Types].xml"
)

// A book is held in memory, where a cell takes some hundred bytes.
const (
	maxCells      = 5_000_000
	maxSheetBytes = 256 << 20 // of the XML of all the sheets that are opened
)

// A book is a workbook being changed.
type book struct {
	pkg     *ooxml.Package
	main    string            // the name of the workbook part
	related map[string]string // the names of the parts that it refers to, by their type
	added   map[string][]byte // the other parts that are new or have changed

	workbook string // the XML of the workbook part
	rels     string // of its relations
	types    string // of the content types
	unlisted listings
	styles   styles
	date1904 *bool // whether its calendar begins in 1904; nil until a date is written

	sheets []*sheet
	byName map[string]*sheet // in lower case; a chart sheet has an entry that is nil
	opened int               // the cells that were read from the file
	lastID int               // the highest ID of a sheet

	written      []sheetCell
	recalculated []sheetArea
	warnings     warnings
	lostFormula  bool // whether a cell with a formula was overwritten
}

// A sheetCell is a cell together with the sheet that it is on.
type sheetCell struct {
	sheet *sheet
	*cell
}

func (b *book) relsPart() string { return relationsOf(b.main) }

// relationsOf returns the name of the part that holds the relations of another.
func relationsOf(part string) string {
	return path.Join(path.Dir(part), "_rels", path.Base(part)+".rels")
}

func open(ctx context.Context, p *ooxml.Package) (*book, error) {
	main, err := p.Main()
	if err != nil {
		return nil, err
	}
	relations, err := p.Relations(main)
	if err != nil {
		return nil, err
	}
	b := &book{pkg: p, main: main, related: map[string]string{}, byName: map[string]*sheet{}}
	worksheets := map[string]string{}
	for _, r := range relations {
		b.related[r.Type] = r.Target
		if r.Type == "worksheet" {
			worksheets[r.ID] = r.Target
		}
	}
	if err := b.readXML(); err != nil {
		return nil, err
	}
	if len(ooxml.Tags(b.workbook, "sheets")) == 0 {
		return nil, ooxml.Damaged(errors.New("it is not a workbook"))
	}
	if err := b.readSheets(ctx, worksheets); err != nil {
		return nil, err
	}
	return b, nil
}

// readXML reads the parts that the book holds as strings.
func (b *book) readXML() error {
	fields := map[string]*string{b.main: &b.workbook, b.relsPart(): &b.rels, typesPart: &b.types}
	if b.pkg.Has(b.related["styles"]) {
		fields[b.related["styles"]] = &b.styles.xml
	}
	for name, field := range fields {
		data, err := b.pkg.Read(name)
		if err != nil {
			return err
		}
		*field = string(data)
	}
	return nil
}

// readSheets parses each worksheet, given the names of their parts by relation ID.
func (b *book) readSheets(ctx context.Context, worksheets map[string]string) error {
	var size int64
	for _, part := range worksheets {
		size += b.pkg.Size(part)
	}
	if size > maxSheetBytes {
		return errTooLargeToChange(fmt.Sprintf("%d MiB of XML", maxSheetBytes>>20))
	}
	for _, n := range ooxml.Tags(b.workbook, "sheet") {
		s := &sheet{name: n.Attr("name"), part: worksheets[n.Attr("id")]}
		b.lastID = max(b.lastID, n.Int("sheetId"))
		if s.part == "" { // it has no cells, but its name is taken
			b.byName[strings.ToLower(s.name)] = nil
			continue
		}
		data, err := b.pkg.Read(s.part)
		if err != nil {
			return err
		}
		if err := s.parse(ctx, data, &b.opened); err != nil {
			return err
		}
		b.register(s)
	}
	return nil
}

func errTooLargeToChange(limit string) error {
	return fault.TooLarge.Errorf("its sheets have over %s, which is too much to change in place; "+
		"save the rows that you need with query", limit)
}

func (b *book) register(s *sheet) {
	b.sheets = append(b.sheets, s)
	b.byName[strings.ToLower(s.name)] = s
}

// addSheet adds an empty sheet, whose name must be legal and free. [book.listSheets] must follow.
func (b *book) addSheet(name string) *sheet {
	s := &sheet{name: name, changed: true, head: `<worksheet xmlns="` + mainNS + `">`, tail: "</worksheet>"}
	var target, id string
	for s.part == "" || b.pkg.Has(s.part) || strings.Contains(b.rels, `"`+id+`"`) {
		b.lastID++
		target = fmt.Sprintf("worksheets/sheet%d.xml", b.lastID)
		id = fmt.Sprintf("rIdSheet%d", b.lastID)
		s.part = path.Join(path.Dir(b.main), target)
	}
	b.unlisted.sheets = append(b.unlisted.sheets,
		fmt.Sprintf(`sheet xmlns:r="%s" name="%s" sheetId="%d" r:id="%s"/>`, relationNS, ooxml.Escape(name), b.lastID, id))
	b.unlisted.relations = append(b.unlisted.relations,
		fmt.Sprintf(`Relationship Id="%s" Type="%s/worksheet" Target="%s"/>`, id, relationNS, target))
	b.unlisted.types = append(b.unlisted.types,
		fmt.Sprintf(`Override PartName="/%s" ContentType="%sworksheet+xml"/>`, ooxml.Escape(s.part), typePrefix))
	b.register(s)
	return s
}

// listings are the elements that name new sheets in three parts of a workbook.
type listings struct{ sheets, relations, types []string }

// listSheets names the added sheets in the workbook's XML, all at once, since that parses it.
func (b *book) listSheets() error {
	var errs [3]error
	b.workbook, errs[0] = appendTo(b.workbook, "sheets", b.unlisted.sheets...)
	b.rels, errs[1] = appendTo(b.rels, "Relationships", b.unlisted.relations...)
	b.types, errs[2] = appendTo(b.types, "Types", b.unlisted.types...)
	b.unlisted = listings{}
	return errors.Join(errs[:]...)
}

// parts returns the parts that may have changed, other than the sheets.
func (b *book) parts() map[string][]byte {
	parts := map[string][]byte{b.main: []byte(b.workbook), b.relsPart(): []byte(b.rels), typesPart: []byte(b.types)}
	maps.Copy(parts, b.added)
	if b.styles.xml != "" {
		parts[b.related["styles"]] = []byte(b.styles.xml)
	}
	return parts
}

// save brings the formulas up to date and returns the file.
func (b *book) save(ctx context.Context) (data []byte, notes []string, err error) {
	if notes, err = b.refresh(ctx); err != nil {
		return nil, nil, err
	}
	copyNotes, err := b.dropStaleCopies(ctx)
	if err != nil {
		return nil, nil, err
	}
	data, err = b.write()
	return data, slices.Concat(b.warnings.notes(), notes, copyNotes), err
}

// write returns the file as it stands.
func (b *book) write() ([]byte, error) {
	parts := b.parts()
	// The calculation chain lists the cells that have formulas. Excel reports damage if
	// one of them has none, but rebuilds a chain that is missing.
	if chain := b.related["calcChain"]; chain != "" && b.lostFormula {
		parts[chain] = nil
		parts[b.relsPart()] = withoutChain(b.rels, "Relationship", "Type")
		parts[typesPart] = withoutChain(b.types, "Override", "ContentType")
	}
	for _, s := range b.sheets {
		if s.changed {
			parts[s.part] = s.bytes(func(c *cell) string { return c.formula.xml })
		}
	}
	return b.pkg.Rewrite(parts)
}

func withoutChain(source, element, attribute string) []byte {
	for _, e := range ooxml.Elements(source, element) {
		if strings.Contains(e.Attr(attribute), "calcChain") {
			return []byte(replaceNode(source, e, ""))
		}
	}
	return []byte(source)
}

// calculateOnLoad has Excel calculate every formula when it opens the file.
func (b *book) calculateOnLoad() {
	// The schema fixes the order of elements, and only these may stand between sheets and calcPr.
	found := ooxml.Elements(b.workbook, "sheets", "functionGroups", "externalReferences", "definedNames", "calcPr")
	if len(found) == 0 {
		return
	}
	e := found[len(found)-1]
	start, attrs := e.End, ""
	if e.Name == "calcPr" {
		start, attrs = e.Start, e.AttrsExcept("fullCalcOnLoad")
	}
	b.workbook = b.workbook[:start] + "<" + e.Tag("") + "calcPr" + attrs + ` fullCalcOnLoad="1"/>` + b.workbook[e.End:]
}
