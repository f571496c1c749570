package document

import (
	"encoding/base64"
	"errors"
	"io"
	"strings"
	"testing"

	"golang.org/x/text/encoding/simplifiedchinese"

	"github.com/kidglove/kidglove"
	"github.com/kidglove/kidglove/backend/memory"
	"github.com/kidglove/kidglove/internal/docops"
	"github.com/kidglove/kidglove/internal/fault"
	"github.com/kidglove/kidglove/internal/table"
	"github.com/kidglove/kidglove/tool/files"
)

func inGBK(text string) string {
	encoded, _ := simplifiedchinese.GBK.NewEncoder().String(text)
	return encoded
}

func gbkBase64(text string) string { return base64.StdEncoding.EncodeToString([]byte(inGBK(text))) }

const exportedPage = `

<html><head><meta charset="gb2312"><style>.t{mso-number-format:"\@"}</style></head>
<h2>销售 a_b 1&lt;2 m<sup>2</sup></h2>
<table><tr><th rowspan=2>编号<th colspan=2>金额<tr><th>甲<th>乙
<tr><td>00123<td>1,200.50<td x:num="0.125">13%
<tr><td class=t>456<td>2026/1/5<td><ul><li>a|b<li>c</ul></table></html>`

const exportedXML = `<?xml version="1.0" encoding="GB2312"?>
<Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet" xmlns:ss="urn:schemas-microsoft-com:office:spreadsheet">
<Styles><Style ss:ID="p"><NumberFormat ss:Format="Percent"/></Style></Styles>
<Worksheet ss:Name="账"><Table><Column ss:Index="3" ss:Hidden="1"/>
<Row><Cell ss:MergeAcross="1"><Data ss:Type="String">00123</Data><Comment><Data>核对</Data></Comment></Cell>
<Cell ss:StyleID="p"><Data ss:Type="Number">0.125</Data></Cell></Row>
<Row ss:Index="4"><Cell ss:Index="2"><Data ss:Type="DateTime">2026-01-05T00:00:00.000</Data></Cell>
<Cell><Data ss:Type="Number">110101199003071234</Data></Cell></Row></Table></Worksheet></Workbook>`

func mixedMail() string {
	// The subject's second character is split between its two words.
	subject := []byte(inGBK("对账"))
	return "From: " + inGBK("李四") + " <l@example.com>\r\n" +
		"Subject: =?gb2312?B?" + base64.StdEncoding.EncodeToString(subject[:3]) + "?=\r\n" +
		" =?gb2312?B?" + base64.StdEncoding.EncodeToString(subject[3:]) + "?=\r\n" +
		"Content-Type: multipart/mixed; boundary=x\r\n\r\n" +
		"--x\r\nContent-Type: multipart/alternative; boundary=y\r\n\r\n" +
		"--y\r\n\r\nSee the HTML.\r\n" +
		"--y\r\nContent-Type: text/html; charset=gb2312\r\nContent-Transfer-Encoding: base64\r\n\r\n" +
		gbkBase64("<table><tr><td>尾款<td>8600<table><tr><td>12<td>34</table></table>") + "\r\n--y--\r\n" +
		"--x\r\nContent-Type: application/pdf\r\nContent-Transfer-Encoding: base64\r\n" +
		"Content-Disposition: attachment; filename*0*=utf-8''%E5%8F%91%E7%A5%A8; filename*1=\".pdf\"\r\n\r\n" +
		"AAAAAAAA\r\n--x--\r\n"
}

func TestTextIsReadAsWhatItIs(t *testing.T) {
	webArchive := "MIME-Version: 1.0\nContent-Type: multipart/related; boundary=x\n\n--x\n" +
		"Content-Type: text/html\nContent-Transfer-Encoding: base64\n\n" + gbkBase64(exportedPage) + "\n--x--\n"
	sheet := []string{
		"| 3 | 00123 | 1,200.50 | 13% (0.125) |", `| 4 | 456 | 2026-01-05 | a\|b<br>c |`, "Merged: A1:A2, B1:C1", "销售 a_b",
	}
	page := []string{"## 销售 a_b 1<2 m^2^", "| 编号 | 金额 |  |\n|---|---|---|\n|  | 甲 | 乙 |", `| - a\|b<br>- c |`}
	for _, c := range []struct {
		name, content string
		want          []string
	}{
		{"page.xls", inGBK(exportedPage), sheet},
		{"wrong label.xlsx", exportedPage, sheet},
		{"archive.xls", webArchive, sheet},
		{"page.doc", inGBK(exportedPage), page},
		{"archive.doc", webArchive, page},
		{"page.html", exportedPage, []string{exportedPage}},
		{"comma.xls", "<table><tr><td>1.200<tr><td>1.200,50</table>", []string{"| 1 | 1,200 |"}},
		{"memo.doc", "Subject: a\nRoom: b\n", []string{"Subject: a\nRoom: b\n"}},
		{"2003.xls", inGBK(exportedXML), []string{
			"## 账", "C (hidden)", "| 1 | 00123 |  | 12.50% |", "| 4 |  | 2026-01-05 | 110101199003071234 |", "A1:B1", "A1: 核对",
		}},
		{"mixed.eml", mixedMail(), []string{
			"- From: 李四 <l@example.com>\n- Subject: 对账\n- Attachment: 发票.pdf (application/pdf, 6 bytes)\n\n尾款\n\n8600\n",
			"| 12 | 34 |",
		}},
		{"raw.eml", inGBK("Subject: 会议通知\n\n明天上午开会\n"), []string{"- Subject: 会议通知\n\n明天上午开会\n"}},
		{"cut.eml", mixedMail()[:strings.Index(mixedMail(), "Content-Disposition")], []string{"cut short", "尾款"}},
	} {
		var got strings.Builder
		err := New(nil).Read(t.Context(), c.name, []byte(c.content), &got)
		for _, want := range c.want {
			if err != nil || !strings.Contains(got.String(), want) {
				t.Errorf("%s lacks %q: %v\n%s", c.name, want, err, got.String())
			}
		}
	}
}

func TestExportsGiveTypedRows(t *testing.T) {
	for _, content := range []string{
		"00123\t1,200.50\t2026/1/5\r\n00124\t2\t2026/1/6\r\n",
		"<table><tr><td>00123<td>1,200.50<td>2026/1/5</table>",
	} {
		var first []table.Cell
		_, err := docops.Of(New(nil)).Rows(t.Context(), "a.xls", []byte(content), "", func(r table.Row) error {
			first = append(first, r.Cells...)
			return nil
		})
		if err != nil || first[0].Text != "00123" || first[1].Number != 1200.5 || first[2].Kind != table.Date {
			t.Errorf("%q gave %v, %v", content, first, err)
		}
	}
}

func TestWhatCannotBeReadSaysWhy(t *testing.T) {
	for _, c := range []struct{ name, content, want string }{
		{"a.doc", `{\rtf1 text}`, "RTF"},
		{"a.doc", "\xdb\xa5\x2d\x00\x00\x00\x09\x04", "Word 2, which is too old"},
		{"a.xls", "<html><frameset><frame src=a.files/sheet001.htm></frameset>", "folder beside it"},
		{"a.xls", "<table><tr><td>12", "cut short"},
		{"a.xls", exportedXML[:len(exportedXML)-30], "damaged"},
		{"a.xls", "<table><tr>" + strings.Repeat("<td colspan=1000>a", 17), "columns"},
		{"a.doc", "<table>" + strings.Repeat("<tr><td colspan=1000>a", 9000), "cells"},
		{"a.doc", strings.Repeat("<div>", 9000), "cannot be read"},
		{"a.eml", "Subject: a\n" + strings.Repeat("Content-Type: message/rfc822\n\n", 99), "nested"},
		{"a.zip", "Rar!\x1a\x07\x00", "RAR"},
	} {
		err := New(nil).Read(t.Context(), c.name, []byte(c.content), io.Discard)
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.40q gave %v, and not %q", c.content, err, c.want)
		}
	}
}

func TestAMisnamedFileIsReadAndEditedAsWhatItIs(t *testing.T) {
	c := New(nil)
	for made, names := range map[string][]string{
		"a.docx": {"a.doc", "a.xlsx", "a.pdf"}, "a.xlsx": {"a.xls", "a.docx"}, "a.pptx": {"a.ppt"},
	} {
		data, _, err := c.Write(t.Context(), files.DocumentWrite{Name: made, Content: "| fruit |\n|---|\n| apple |\n"})
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range names {
			edited, _, err := c.Edit(t.Context(), name, data, kidglove.Edit{Old: "apple", New: "pear"})
			var got strings.Builder
			if err := errors.Join(err, c.Read(t.Context(), made, edited, &got)); err != nil || !strings.Contains(got.String(), "pear") {
				t.Errorf("%s named %s gave %q, %v", made, name, got.String(), err)
			}
			if made == "a.docx" {
				_, _, err = c.Write(t.Context(), files.DocumentWrite{Name: name, Content: "1", Range: "A1", Old: data})
				if !errors.Is(err, fault.Unsupported) {
					t.Errorf("a range of %s named %s gave %v", made, name, err)
				}
			}
		}
	}
}

func TestAMailIsShownDecodedAndIsTextToAllElse(t *testing.T) {
	ws, err := memory.New(nil)
	if err != nil {
		t.Fatal(err)
	}
	defer ws.Close()
	tools := files.Tools(ws, &files.Options{Documents: New(nil)})
	source := `Subject: =?utf-8?B?5a+56LSm?=\n` + strings.Repeat(`X-Relay: needle\n`, 50) + `\nbody\n`
	for _, step := range [][3]string{
		{"write_file", `{"file_path":"a.eml","content":"` + source + `"}`, "a.eml"},
		{"write_file", `{"file_path":"z.txt","content":"needle"}`, "z.txt"},
		{"edit_file", `{"file_path":"a.eml","old_str":"body","new_str":"letter"}`, "+letter"},
		{"read_file", `{"file_path":"a.eml"}`, "- Subject: 对账\n\nletter"},
		{"read_file", `{"file_path":"a.eml","encoding":"utf-8"}`, "5a+56LSm"},
		{"grep", `{"pattern":"letter"}`, "a.eml:53:letter"},
		{"grep", `{"pattern":"对账","path":"a.eml"}`, "a.eml:1:"},
		{"grep", `{"pattern":"对账","glob":"*.eml"}`, "a.eml:1:"},
		{"grep", `{"pattern":"needle","glob":"*.{eml,txt}","limit":3}`, "z.txt:1:needle"},
	} {
		got, err := tools.Call(t.Context(), step[0], []byte(step[1]))
		if err != nil || !strings.Contains(got.Text, step[2]) {
			t.Errorf("%s %s gave %q, %v", step[0], step[1], got.Text, err)
		}
	}
}

func FuzzReadText(f *testing.F) {
	for _, seed := range []string{exportedPage, exportedXML, mixedMail(), "a,b\n1,2\n"} {
		f.Add([]byte(seed))
	}
	c := New(nil)
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, name := range []string{"a.xls", "a.doc", "a.eml"} {
			if err := c.Read(t.Context(), name, data, io.Discard); err != nil && strings.Contains(err.Error(), "crashed") {
				t.Error(name, err)
			}
		}
	})
}
