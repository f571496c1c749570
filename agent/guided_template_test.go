package agent_test

import (
	"archive/zip"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/kidglove/kidglove/agent"
)

// letterhead returns a Word file with the header ACME and a paragraph for each line.
func letterhead(t *testing.T, lines ...string) string {
	t.Helper()
	const (
		schemas   = "http://schemas.openxmlformats.org/"
		relations = schemas + "officeDocument/2006/relationships"
		spaces    = ` xmlns:w="` + schemas + `wordprocessingml/2006/main" xmlns:r="` + relations + `"`
		wordType  = "application/vnd.openxmlformats-officedocument.wordprocessingml."
	)
	link := func(kind, target string) string {
		return `<Relationships xmlns="` + schemas + `package/2006/relationships">` +
			`<Relationship Id="rId1" Type="` + relations + "/" + kind + `" Target="` + target + `"/></Relationships>`
	}
	paragraphs := func(lines ...string) string {
		return "<w:p><w:r><w:t>" + strings.Join(lines, "</w:t></w:r></w:p><w:p><w:r><w:t>") + "</w:t></w:r></w:p>"
	}
	var data strings.Builder
	archive := zip.NewWriter(&data)
	for name, xml := range map[string]string{
		"[Content_Types].xml": `<Types xmlns="` + schemas + `package/2006/content-types">` +
			`<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>` +
			`<Override PartName="/word/document.xml" ContentType="` + wordType + `document.main+xml"/>` +
			`<Override PartName="/word/header1.xml" ContentType="` + wordType + `header+xml"/></Types>`,
		"_rels/.rels":                  link("officeDocument", "word/document.xml"),
		"word/_rels/document.xml.rels": link("header", "header1.xml"),
		"word/header1.xml":             "<w:hdr" + spaces + ">" + paragraphs("ACME") + "</w:hdr>",
		"word/document.xml": "<w:document" + spaces + "><w:body>" + paragraphs(lines...) +
			`<w:sectPr><w:headerReference w:type="default" r:id="rId1"/></w:sectPr></w:body></w:document>`,
	} {
		part, err := archive.Create(name)
		if err == nil {
			_, err = io.WriteString(part, xml)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return data.String()
}

func templated(t *testing.T) folder {
	t.Helper()
	return folder{
		"corp.docx":    letterhead(t, "Sample 8800"),
		"模板/周报模板.docx": letterhead(t, "周报", "一、进展", "Sample", "二、风险", "Sample"),
		"form.docx":    letterhead(t, "Dear {{name}},", "You get {{pay}} euros."),
		"notes.md":     "Mia earns 540 euros.\n",
		"日报/0701.txt":  "联调 14 个接口。\n",
		"日报/0702.txt":  "上线。\n",
		"n.csv":        "who,n\nAnn,1\nAnn,2\n",
	}
}

func TestAGuidedJobWritesInTheTemplate(t *testing.T) {
	writing := func() *fields { return replying("action", `"write"`, "content", `"Mia gets 540."`) }
	for _, c := range []struct {
		request string
		model   *fields
		has     string
	}{
		{"Write up notes.md on our letterhead (corp.docx) as out.docx", writing(), "Mia gets 540."},
		{"参照 corp.docx 的样式，根据 notes.md 写一份说明，存为 out.docx", writing(), "Mia gets 540."},
		{"Using corp.docx as the template, turn notes.md into out.docx", replying("action", `"export"`), "Mia earns 540"},
		{"Write out.docx from notes.md in our style, see corp.docx", writing(), "Mia gets 540."},
		{"把 notes.md 写成汇报，格式照 corp.docx 来，输出 out.docx", writing(), "Mia gets 540."},
		{"Total n.csv by who in out.docx, with the template corp.docx", totalling(), "| Ann | 3 |"},
		{
			"用公司的周报模板把日报整理成周报，保存为 out.docx",
			replying("read", `"日报"`, "document", `"周报"`, "form", `"report"`, "title", `"周报"`, "headings", `["甲","乙"]`),
			"进展\n\n- 联调 14 个接口。",
		},
		{
			"Fill in the template form.docx from notes.md and save it as out.docx",
			replying("{{name}}", `"Mia"`, "{{pay}}", `"540 euros"`), "Dear Mia,\n\nYou get 540 euros.",
		},
	} {
		t.Run(c.request, func(t *testing.T) {
			a, _ := guided(t, c.model, templated(t))
			if _, err := a.Run(t.Context(), c.request); err != nil {
				t.Fatal(err)
			}
			read, err := a.Tools.Call(t.Context(), "read_file", []byte(`{"file_path":"out.docx"}`))
			if err != nil || !strings.Contains(read.Text, "ACME") || !strings.Contains(read.Text, c.has) ||
				strings.Contains(read.Text, "Sample") {
				t.Errorf("got %v and %s", err, read.Text)
			}
		})
	}
}

func TestAGuidedJobThatCannotFollowItsTemplateIsNotDone(t *testing.T) {
	for request, reason := range map[string]string{
		"Using corp.docx as the template, turn notes.md into out.pdf":          "makes .docx files",
		"Fill in the template form.docx from notes.md and save it as out.docx": "give {{pay}}",
	} {
		given := templated(t)
		a, dir := guided(t, replying("{{name}}", `"Mia"`, "{{pay}}", `"900"`), given)
		_, err := a.Run(t.Context(), request)
		if !errors.Is(err, agent.ErrNotDone) || !strings.Contains(err.Error(), reason) || len(contents(t, dir)) != len(given) {
			t.Errorf("%s: got %v", request, err)
		}
	}
}

func TestATemplateCanStillBeCopied(t *testing.T) {
	given := templated(t)
	a, dir := guided(t, replying("action", `"export"`), given)
	_, err := a.Run(t.Context(), "Copy the template corp.docx to out.docx")
	if err != nil || contents(t, dir)["out.docx"] != given["corp.docx"] {
		t.Errorf("got %v, or other bytes", err)
	}
}

func TestAGuidedJobAddsToTheEndOfADocument(t *testing.T) {
	for file, end := range map[string]string{"corp.docx": "Sample 8800\n\nBo 2", "n.xlsx": "| Ann | 1 |\n| 3 | Bo | 2 |"} {
		a, _ := guided(t, replying("action", `"append"`, "text", `"Bo 2"`, "who", `"Bo"`, "n", `"2"`), templated(t))
		if _, err := a.Tools.Call(t.Context(), "write_file", []byte(`{"file_path":"n.xlsx","content":"who,n\nAnn,1"}`)); err != nil {
			t.Fatal(err)
		}
		if _, err := a.Run(t.Context(), "Add Bo with 2 to the end of "+file); err != nil {
			t.Fatal(err)
		}
		read, err := a.Tools.Call(t.Context(), "read_file", []byte(`{"file_path":"`+file+`"}`))
		if err != nil || !strings.Contains(read.Text, end) {
			t.Errorf("got %v and %s", err, read.Text)
		}
	}
}
