package document_test

import (
	"strings"
	"testing"

	"github.com/kidglove/kidglove/document/internal/ooxml"
)

func (d *desk) part(file, name string) string {
	d.t.Helper()
	data, err := d.ws.ReadFile(d.t.Context(), file)
	if err != nil {
		d.t.Fatal(err)
	}
	p, err := ooxml.Open(data, 1<<30)
	if err != nil {
		d.t.Fatal(err)
	}
	source, err := p.Read(name)
	if err != nil {
		d.t.Fatal(err)
	}
	return string(source)
}

func TestAnAddedChartNamesTheRowsOfAMergedCell(t *testing.T) {
	d := newDesk(t, nil)
	data := d.render("a.docx", "| k | n |\n|---|---|\n| East | 1 |\n| COVERED | 2 |\n\nEnd")
	const body = "word/document.xml"
	if _, err := d.ws.WriteFile(t.Context(), "a.docx", data); err != nil {
		t.Fatal(err)
	}
	source := d.part("a.docx", body)
	end := strings.Index(source, "COVERED") + len("COVERED")
	cell := source[strings.LastIndex(source[:end], "</w:tcPr>"):end]
	data = changed(t, data, body, cell, "<w:vMerge/>"+strings.TrimSuffix(cell, "COVERED"))
	if _, err := d.ws.WriteFile(t.Context(), "a.docx", data); err != nil {
		t.Fatal(err)
	}
	d.want("read_file", args{"file_path": "a.docx"}, "| ↑ | 2 |")
	d.want("edit_file", args{"file_path": "a.docx", "old_str": "End", "new_str": "```chart\ntype: bar\n```\nEnd"},
		"+| East | 2 |")
}

func TestAnEditAddsTablesAndCharts(t *testing.T) {
	d := templateDesk(t)
	d.written(args{"file_path": "a.docx", "template": "t.dotx", "content": "封面\n\n此处填写。\n\n结语"})
	edit := func(old, text string, track bool, parts ...string) {
		t.Helper()
		d.want("edit_file", args{"file_path": "a.docx", "old_str": old, "new_str": text, "track": track}, parts...)
	}
	edit("结语", salesChart+"结语", false, "no table before it")
	edit("此处填写。", "售出**很多**。\n\n"+strings.Replace(salesTable, "|---|---|", "|---|--:|", 1)+salesChart, false,
		"Edited", `totals: "小计"`, "+售出很多。", "+[chart: 销量 </text><b>]", "+| 华东 | 1200.5 |")
	edit("结语", "```chart\ntype: pie\n```\n结语", false, "negative")
	edit("结语", "```chart\ntype: line\ntitle: 旧表\n```\n结语", true, "tracked change", "+[chart: 旧表]")
	edit("| A&B | -7 |", "| A&B | -7 |\n| 西南 | 8.50 |\n```chart\ntype: bar\ntitle: 加行\n```", false,
		"+[chart: 加行]", "+| 华东 | 1200.5 |", "+| 西南 | 8.5 |")
	edit("示例公司", "示例公司\n"+salesChart, false, "only to the body")

	body := d.part("a.docx", "word/document.xml")
	// The template's text is 9000 twips wide.
	hasAll(t, body, `<wp:extent cx="5715000"`, `<wp:docPr id="3"`, "<w:tblHeader/>",
		`<w:ind w:firstLine="0" w:firstLineChars="0"/><w:jc w:val="right"/>`)
	hasAll(t, d.part("a.docx", "[Content_Types].xml"), "/word/charts/chart3.xml")
	hasAll(t, d.part("a.docx", "word/charts/chart2.xml"), "lineChart", "1200.5")
}
