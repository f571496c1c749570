package document_test

import (
	"bytes"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/kidglove/kidglove/document"
	"github.com/kidglove/kidglove/document/internal/markdown"
	"github.com/kidglove/kidglove/document/internal/ooxml"
	"github.com/kidglove/kidglove/internal/docops"
)

func TestRemadeWordFileKeepsItsMarginsAndLosesOurMarks(t *testing.T) {
	c := document.New(nil)
	defer c.Close()
	for _, from := range []string{"docx", "doc"} {
		source := docops.Source{Name: "a." + from, Data: savedAs(t, "notice.fodt", from)}
		for _, name := range []string{"b.docx", "b.pdf", "b.txt"} {
			made, err := docops.Of(c).Remake(t.Context(), docops.Remake{Name: name, Sources: []docops.Source{source}})
			if err != nil {
				t.Fatal(from, name, err)
			}
			var text strings.Builder
			if err := c.Read(t.Context(), name, made.Data, &text); err != nil {
				t.Fatal(from, name, err)
			}
			for _, kept := range []string{"差旅通知", "财务部", "内部资料", "A footnote.", "00123"} {
				if !strings.Contains(text.String(), kept) {
					t.Errorf("%s of a %s lacks %q:\n%s", name, from, kept, &text)
				}
			}
			for _, junk := range []string{"take 80", "hidden", "Check this", "[^", "←", "↑", "**", "align=", "twenty"} {
				if strings.Contains(text.String(), junk) {
					t.Errorf("%s of a %s has %q:\n%s", name, from, junk, &text)
				}
			}
			notes := strings.Join(made.Notes, "\n")
			for _, said := range []string{"made anew", "hidden text", "comments", "tracked"} {
				if !strings.Contains(notes, said) {
					t.Errorf("the notes on %s of a %s lack %q:\n%s", name, from, said, notes)
				}
			}
		}
	}
}

// remade returns what is read in the file that is made from a source, and the notes on it.
func (d *desk) remade(from string, data []byte, to string) (text, notes string) {
	d.t.Helper()
	sources := []docops.Source{{Name: from, Data: data}}
	made, err := docops.Of(d.Converter).Remake(d.t.Context(), docops.Remake{Name: to, Sources: sources})
	if err != nil {
		d.t.Fatal(from, to, err)
	}
	notes = strings.Join(made.Notes, "\n")
	if to == "b.md" || to == "b.txt" {
		return string(made.Data), notes
	}
	var out strings.Builder
	if err := d.Read(d.t.Context(), to, made.Data, &out); err != nil {
		d.t.Fatal(from, to, err)
	}
	return out.String(), notes
}

// changed returns an Office file with a piece of one part replaced.
func changed(t *testing.T, data []byte, part, old, replacement string) []byte {
	t.Helper()
	p, err := ooxml.Open(data, 1<<30)
	if err != nil {
		t.Fatal(err)
	}
	source, err := p.Read(part)
	if err != nil || !bytes.Contains(source, []byte(old)) {
		t.Fatalf("%s lacks %q: %v", part, old, err)
	}
	data, err = p.Rewrite(map[string][]byte{part: bytes.ReplaceAll(source, []byte(old), []byte(replacement))})
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func hasAll(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

func TestPlainChartsAreDrawnAgain(t *testing.T) {
	d := newDesk(t, nil)
	for from, part := range map[string]string{"a.docx": "word/charts/chart1.xml", "a.pptx": "ppt/charts/chart1.xml"} {
		data := d.render(from, salesTable+"```chart\ntype: bar\ntitle: 销量\n```\n")
		text, notes := d.remade(from, data, "b.pdf")
		hasAll(t, text+notes, "销量", "1,000", "drawn anew") // 1,000 is on the axis
		if strings.Contains(notes, "Left out") || strings.Contains(notes, "table of its data") {
			t.Errorf("the chart of %s is said to be lost: %s", from, notes)
		}
		text, _ = d.remade(from, data, "b.docx")
		hasAll(t, text, "| 小计 | 1,259.50 |\n| A&B | -7 |\n\n![销量](drawing)\n\n[chart: 销量]", "| 华东 | 1200.5 |")
		text, _ = d.remade(from, data, "b.md")
		hasAll(t, text, "| 销量 | 台数 |\n|---|---|\n| 华东 | 1,200.50 |", "type: bar\ntitle: 销量\n```")
		text, notes = d.remade(from, data, "b.txt")
		hasAll(t, text+notes, "销量\t台数", "table of its data")

		// A chart block would draw these otherwise, or leave a row out.
		for old, replacement := range map[string]string{"clustered": "stacked", "barChart": "areaChart", "华南": "合计"} {
			text, notes = d.remade(from, changed(t, data, part, old, replacement), "b.docx")
			hasAll(t, notes, "table of its data")
			if strings.Contains(text, "[chart") || strings.Count(text, "| A&B |") != 2 {
				t.Errorf("with %s, the chart of %s is not a table:\n%s", replacement, from, text)
			}
		}
	}
}

func TestARedrawnChartFollowsItsNumberFormats(t *testing.T) {
	const part, general = "word/charts/chart1.xml", "<c:formatCode>General</c:formatCode>"
	d := newDesk(t, nil)
	chartOf := func(kind string) []byte {
		data := d.render("a.docx", "| k | n |\n|---|---|\n| FIRST | 777 |\n| b | -2 |\n\n```chart\ntype: "+kind+"\n```\n")
		return changed(t, data, part, ">777<", ">0.33333333333333331<")
	}
	for code, label := range map[string]string{
		"0.0%": " 33.3% ", "General": " 0.3333333333 ", "0.0&quot;%&quot;": " -2.0% ", `0.0\m;[Red]-0.0\m`: " -2.0m ",
	} {
		data := changed(t, chartOf("bar"), part, general, "<c:formatCode>"+code+"</c:formatCode>")
		linked := changed(t, data, part, `sourceLinked="0"`, `sourceLinked="1"`)
		own := changed(t, chartOf("bar"), part, `formatCode="General"`, `formatCode="`+code+`"`)
		for _, source := range [][]byte{linked, own} {
			text, _ := d.remade("a.docx", source, "b.pdf")
			hasAll(t, strings.Join(strings.Fields(text), " ")+" ", label)
			text, _ = d.remade("a.docx", source, "b.docx")
			hasAll(t, text, "| FIRST | 0.333333333333333 |\n| b | -2 |") // Only the label is rounded.
		}
	}

	for _, c := range []struct{ code, stored, want string }{
		{"m月", "46023.0", "2026-01-01"},
		{"h:mm", "0.375", "09:00"},
		{"[h]:mm", "1.5", "36:00"},
		{"0%", "0.05", "5%"},
		{"@", "*a* x^2^ &lt;b&gt; a|b", "*a* x^2^ <b> a|b"},
	} {
		data := changed(t, chartOf("line"), part, "strRef>", "numRef>")
		data = changed(t, data, part, "<c:strCache>", "<c:numCache><c:formatCode>"+c.code+"</c:formatCode>")
		data = changed(t, changed(t, data, part, "</c:strCache>", "</c:numCache>"), part, "FIRST", c.stored)
		text, _ := d.remade("a.docx", data, "b.txt")
		hasAll(t, text, c.want+"\t0.33")
	}

	_, notes := d.remade("a.docx", changed(t, chartOf("line"), part, `<c:pt idx="1"`, `<c:pt idx="2"`), "b.pdf")
	hasAll(t, notes, "table of its data") // The line has a hole.
	deck := d.render("a.pptx", "| k | n |\n|---|---|\n| FIRST | 1 |\n\n```chart\ntype: bar\n```\n")
	text, _ := d.remade("a.pptx", changed(t, deck, "ppt/charts/chart1.xml", "FIRST", "*a* x^2^"), "b.txt")
	hasAll(t, text, "*a* x^2^\t1")

	pie := d.render("a.docx", "| k | n |\n|---|---|\n| a | 777 |\n| b | 223 |\n\n```chart\ntype: pie\n```\n")
	for showsValues, count := range map[string]int{"0": 1, "1": 2} { // The document has a table of its own.
		text, _ := d.remade("a.docx", changed(t, pie, part, `showVal val="0"`, `showVal val="`+showsValues+`"`), "b.pdf")
		if strings.Count(text, "777") != count || !strings.Contains(text, "77.7%") {
			t.Errorf("want the pie, and its amount %d times:\n%s", count, text)
		}
	}
}

func TestRemadeWordFileKeepsPagesAndAlignment(t *testing.T) {
	const body = "word/document.xml"
	d := newDesk(t, nil)
	data := d.render("a.docx", "# <center>封面</center>\n\nBREAK\n\n| a | b | c |\n|:-:|---|--:|\n| 1 | 2 | 3 |\n")
	text, _ := d.remade("a.docx", data, "b.md")
	hasAll(t, text, "# 封面\n", "|:-:|---|--:|\n| 1 |")
	_, notes := d.remade("a.docx", data, "b.docx")
	hasAll(t, notes, "exact copy")
	for breaking, pages := range map[string]string{
		`<w:br w:type="page"/>`: "2 pages", `<w:br/>`: "1 page",
		`</w:r></w:p><w:p><w:pPr><w:pageBreakBefore/></w:pPr><w:r>`: "2 pages",
		`</w:r></w:p><w:p><w:pPr><w:sectPr/></w:pPr><w:r>`:          "2 pages",
	} {
		source := changed(t, data, body, "BREAK</w:t>", "</w:t>"+breaking)
		_, notes := d.remade("a.docx", source, "b.pdf")
		hasAll(t, notes, pages)
		if text, _ := d.remade("a.docx", source, "b.md"); strings.Contains(text, "page-break") {
			t.Errorf("Markdown has a page break:\n%s", text)
		}
		if strings.Contains(breaking, "sectPr") {
			source = changed(t, source, body, "<w:pgSz", `<w:type w:val="continuous"/><w:pgSz`)
			_, notes = d.remade("a.docx", source, "b.pdf")
			hasAll(t, notes, "1 page")
		}
	}
}

func TestAHeadersLogoIsOnEachPageOfAPDF(t *testing.T) {
	if _, err := exec.LookPath("pdfimages"); err != nil && os.Getenv("CI") != "true" {
		t.Skip("pdfimages is not installed")
	}
	d := templateDesk(t)
	data := d.written(args{"file_path": "a.docx", "template": "t.dotx", "content": "a\n\n" + markdown.PageBreakBlock + "\n\nb"})
	data = changed(t, data, "word/header1.xml", "</w:t>", `</w:t><w:pict><imagedata r:id="rId1"/></w:pict>`)
	sources := []docops.Source{{Name: "a.docx", Data: data}}
	made, err := docops.Of(d.Converter).Remake(t.Context(), docops.Remake{Name: "b.pdf", Sources: sources})
	if err != nil {
		t.Fatal(err)
	}
	list := exec.CommandContext(t.Context(), "pdfimages", "-list", "-")
	list.Stdin = bytes.NewReader(made.Data)
	out, err := list.CombinedOutput()
	if err != nil || strings.Count(string(out), " rgb ") != 2 {
		t.Errorf("want a picture on each of two pages: %v\n%s", err, out)
	}
}
