package xlsx

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/kidglove/kidglove/document/internal/ooxml"
)

// Render makes a workbook of Markdown tables, CSV, TSV or JSON rows. The notes
// are sentences for the user.
func Render(ctx context.Context, content string) (data []byte, notes []string, err error) {
	tables, notes, err := parse(content)
	if err != nil {
		return nil, nil, err
	}
	data, more, err := render(ctx, tables)
	return data, append(notes, more...), err
}

func render(ctx context.Context, tables []table) (data []byte, notes []string, err error) {
	b := blank()
	count, hasCharts := 0, slices.ContainsFunc(tables, table.hasCharts)
	for i, t := range tables {
		count += countCells(t.rows)
		if err := cmp.Or(t.fits(point{1, 1}), checkCellCount(count)); err != nil {
			return nil, nil, err
		}
		name := cmp.Or(legalName(t.name, maxName), fmt.Sprint("Sheet", i+1))
		s := b.addSheet(b.freeName(name))
		if t.name != "" && s.name != t.name {
			note := fmt.Sprintf("The sheet for %q is named %q, to keep to Excel's rules for names.", t.name, s.name)
			notes = append(notes, note)
		}
		if err := b.fill(ctx, s, t); err != nil {
			return nil, nil, err
		}
		if !hasCharts {
			tables[i].rows = nil // their memory is free for saving
		}
	}
	if err := b.listSheets(); err != nil {
		return nil, nil, err
	}
	b.repeatHeaders()
	data, more, err := b.save(ctx)
	notes = append(notes, more...)
	if err != nil || !hasCharts {
		return data, notes, err
	}
	data, more, err = b.addCharts(ctx, tables, data)
	return data, append(notes, more...), err
}

const packageNS = "http://schemas.openxmlformats.org/package/2006/"

func relation(id int, kind, target string) string {
	return fmt.Sprintf(`<Relationship Id="rId%d" Type="%s/%s" Target="%s"/>`, id, relationNS, kind, target)
}

func relationList(relations string) string {
	return `<Relationships xmlns="` + packageNS + `relationships">` + relations + `</Relationships>`
}

// blank returns a workbook without sheets.
func blank() *book {
	return &book{
		pkg:      new(ooxml.Package),
		main:     "xl/workbook.xml",
		byName:   map[string]*sheet{},
		added:    map[string][]byte{"_rels/.rels": []byte(relationList(relation(1, "officeDocument", "xl/workbook.xml")))},
		related:  map[string]string{"styles": "xl/styles.xml"},
		styles:   styles{xml: newStyles},
		workbook: `<workbook xmlns="` + mainNS + `"><bookViews><workbookView/></bookViews><sheets/></workbook>`,
		rels:     relationList(relation(1, "styles", "styles.xml")),
		types: `<Types xmlns="` + packageNS + `content-types"><Default Extension="xml" ContentType="application/xml"/>` +
			`<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>` +
			`<Override PartName="/xl/workbook.xml" ContentType="` + typePrefix + `sheet.main+xml"/>` +
			`<Override PartName="/xl/styles.xml" ContentType="` + typePrefix + `styles+xml"/></Types>`,
	}
}

// fill lays a table out on a new sheet.
func (b *book) fill(ctx context.Context, s *sheet, t table) error {
	widths := make([]int, max(1, t.columns()))
	isText := t.textColumns()
	for i, values := range t.rows {
		if err := ctx.Err(); err != nil {
			return err
		}
		r := s.row(i + 1)
		isTotal := i == len(t.rows)-1 && t.endsInTotal()
		r.attrs = rowHeight(values, i == 0 || isTotal)
		if isTotal { // its band goes across the table
			values = append(values, make([]value, len(widths)-len(values))...)
		}
		for j, v := range values {
			c, _ := r.cell(j + 1)
			c.style = newStyle(i == 0, isTotal, v.bold, isText[j])
			if v.kind == formulaValue && j < len(t.rows[0]) && isShare(t.rows[0][j].text, v.text) {
				c.style = b.styles.withFormat(c.style, "0.0%")
			}
			if err := b.set(s, c, v); err != nil {
				return err
			}
			if v.kind != formulaValue {
				widths[j] = max(widths[j], textWidth(v.text))
			}
		}
	}
	b.widenForFormulas(s, widths)
	s.layOut(widths)
	return nil
}

// legalName returns a name that Excel allows for a sheet, or "".
func legalName(name string, limit int) string {
	name = strings.Map(func(r rune) rune {
		if strings.ContainsRune(`:\/?*[]`, r) || unicode.IsControl(r) {
			return ' '
		}
		return r
	}, name)
	name = strings.TrimLeft(name, " '")
	for i := range name {
		if _, size := utf8.DecodeRuneInString(name[i:]); utf16Len(name[:i+size]) > limit {
			name = name[:i]
			break
		}
	}
	name = strings.TrimRight(name, " '")
	if strings.EqualFold(name, "History") { // Excel reserves this name
		name += "_"
	}
	return name
}

// freeName numbers a name if a sheet has it already.
func (b *book) freeName(want string) string {
	for name, n := want, 2; ; n++ {
		if _, taken := b.byName[strings.ToLower(name)]; !taken {
			return name
		}
		suffix := fmt.Sprintf(" (%d)", n)
		name = legalName(want, maxName-len(suffix)) + suffix
	}
}
