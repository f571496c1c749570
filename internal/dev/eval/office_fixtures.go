package main

import (
	"fmt"
	"html"
	"strconv"
	"strings"
)

// These files are built by hand, so that no job starts from what kidglove's own writers make.

const (
	xmlHeader     = `<?xml version="1.0" encoding="UTF-8" standalone="yes"?>` + "\n"
	xmlSchemas    = "http://schemas.openxmlformats.org/"
	relationTypes = xmlSchemas + "officeDocument/2006/relationships"
	wordSpaces    = `xmlns:w="` + xmlSchemas + `wordprocessingml/2006/main" xmlns:r="` + relationTypes + `"`
)

// contentTypes takes pairs of a part's name and the end of its type.
func contentTypes(pairs ...string) string {
	text := xmlHeader + `<Types xmlns="` + xmlSchemas + `package/2006/content-types">` +
		`<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>` +
		`<Default Extension="xml" ContentType="application/xml"/>`
	for i := 0; i < len(pairs); i += 2 {
		text += fmt.Sprintf(`<Override PartName="/%s" ContentType="application/vnd.openxmlformats-officedocument.%s+xml"/>`,
			pairs[i], pairs[i+1])
	}
	return text + `</Types>`
}

// relationships takes pairs of a type and a target, and gives them the IDs rId1, rId2 and so on.
func relationships(pairs ...string) string {
	text := xmlHeader + `<Relationships xmlns="` + xmlSchemas + `package/2006/relationships">`
	for i := 0; i < len(pairs); i += 2 {
		text += fmt.Sprintf(`<Relationship Id="rId%d" Type="%s/%s" Target="%s"/>`, i/2+1, relationTypes, pairs[i], pairs[i+1])
	}
	return text + `</Relationships>`
}

// docx returns a Word file with a paragraph for each line. A bar in a line starts a new run in bold,
// since Word often splits a sentence into runs.
func docx(text string) string { return zipped(wordParts(text, "")) }

// wordParts returns the parts of a Word file. section is the XML that ends its body.
func wordParts(text, section string) tree {
	var body strings.Builder
	for line := range strings.Lines(text) {
		body.WriteString("<w:p>")
		for i, run := range strings.Split(strings.TrimSuffix(line, "\n"), "|") {
			style := ""
			if i%2 == 1 {
				style = "<w:rPr><w:b/></w:rPr>"
			}
			fmt.Fprintf(&body, `<w:r>%s<w:t xml:space="preserve">%s</w:t></w:r>`, style, html.EscapeString(run))
		}
		body.WriteString("</w:p>")
	}
	return tree{
		"[Content_Types].xml": contentTypes("word/document.xml", "wordprocessingml.document.main"),
		"_rels/.rels":         relationships("officeDocument", "word/document.xml"),
		"word/document.xml": xmlHeader + `<w:document ` + wordSpaces + `><w:body>` +
			body.String() + section + `</w:body></w:document>`,
	}
}

// styledDocx returns a Word file as [docx] does, with a header on each page and a font in its styles.
func styledDocx(header, font, text string) string {
	parts := wordParts(text, `<w:sectPr><w:headerReference w:type="default" r:id="rId1"/>`+
		`<w:pgSz w:w="11906" w:h="16838"/></w:sectPr>`)
	parts["[Content_Types].xml"] = contentTypes("word/document.xml", "wordprocessingml.document.main",
		"word/header1.xml", "wordprocessingml.header", "word/styles.xml", "wordprocessingml.styles")
	parts["word/_rels/document.xml.rels"] = relationships("header", "header1.xml", "styles", "styles.xml")
	parts["word/header1.xml"] = xmlHeader + `<w:hdr ` + wordSpaces + `><w:p><w:r><w:t>` +
		html.EscapeString(header) + `</w:t></w:r></w:p></w:hdr>`
	parts["word/styles.xml"] = xmlHeader + `<w:styles ` + wordSpaces + `>` +
		`<w:style w:type="paragraph" w:default="1" w:styleId="Normal"><w:name w:val="Normal"/>` +
		fmt.Sprintf(`<w:rPr><w:rFonts w:ascii="%[1]s" w:eastAsia="%[1]s"/></w:rPr></w:style></w:styles>`, font)
	return zipped(parts)
}

// sheetOf returns a workbook with one sheet. Each line of rows is a row, with commas between its cells.
func sheetOf(rows string) string {
	var data strings.Builder
	for i, row := range strings.Split(strings.TrimSpace(rows), "\n") {
		fmt.Fprintf(&data, `<row r="%d">`, i+1)
		for k, value := range strings.Split(row, ",") {
			form := `<c r="%c%d"><v>%s</v></c>`
			if _, err := strconv.ParseFloat(value, 64); err != nil {
				form = `<c r="%c%d" t="inlineStr"><is><t>%s</t></is></c>`
			}
			fmt.Fprintf(&data, form, 'A'+k, i+1, html.EscapeString(value))
		}
		data.WriteString("</row>")
	}
	const spaces = `xmlns="` + xmlSchemas + `spreadsheetml/2006/main" xmlns:r="` + relationTypes + `"`
	return zipped(tree{
		"[Content_Types].xml": contentTypes("xl/workbook.xml", "spreadsheetml.sheet.main",
			"xl/worksheets/sheet1.xml", "spreadsheetml.worksheet"),
		"_rels/.rels":                relationships("officeDocument", "xl/workbook.xml"),
		"xl/_rels/workbook.xml.rels": relationships("worksheet", "worksheets/sheet1.xml"),
		"xl/workbook.xml": xmlHeader + `<workbook ` + spaces + `>` +
			`<sheets><sheet name="Sheet1" sheetId="1" r:id="rId1"/></sheets></workbook>`,
		"xl/worksheets/sheet1.xml": xmlHeader + `<worksheet ` + spaces + `><sheetData>` +
			data.String() + `</sheetData></worksheet>`,
	})
}

// pdfOf returns a PDF with one line of ASCII, which must have no brackets, on each page.
func pdfOf(pages ...string) string {
	objects := []string{"<</Type/Catalog/Pages 2 0 R>>", "", "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>"}
	var kids string
	for _, line := range pages {
		page := len(objects) + 1
		kids += fmt.Sprintf("%d 0 R ", page)
		stream := fmt.Sprintf("BT /F1 12 Tf 72 770 Td (%s) Tj ET", line)
		objects = append(objects,
			fmt.Sprintf("<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Resources<</Font<</F1 3 0 R>>>>/Contents %d 0 R>>",
				page+1),
			fmt.Sprintf("<</Length %d>>\nstream\n%s\nendstream", len(stream), stream))
	}
	objects[1] = fmt.Sprintf("<</Type/Pages/Kids[%s]/Count %d>>", kids, len(pages))
	file := "%PDF-1.4\n"
	index := fmt.Sprintf("xref\n0 %d\n0000000000 65535 f \n", len(objects)+1)
	for i, object := range objects {
		index += fmt.Sprintf("%010d 00000 n \n", len(file))
		file += fmt.Sprintf("%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	return file + index + fmt.Sprintf("trailer\n<</Size %d/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF\n", len(objects)+1, len(file))
}
