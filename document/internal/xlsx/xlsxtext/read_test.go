package xlsxtext

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/kidglove/kidglove/document/internal/ooxml"
	"github.com/kidglove/kidglove/internal/table"
)

const (
	office = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
	spaces = ` xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main" xmlns:r="` + office + `"`
)

// A fixture is the XML inside the parts of a workbook with one sheet.
type fixture struct{ book, state, rows, after, shared, styles, relations, comments, drawing string }

func relation(kind, target string) string {
	return fmt.Sprintf(`<Relationship Id="%s" Type="%s/%[1]s" Target="%[3]s"/>`, kind, office, target)
}

func (f fixture) open(t testing.TB) *ooxml.Package {
	t.Helper()
	parts := map[string][]byte{}
	add := func(name, root, content string) {
		parts[name] = []byte("<" + root + spaces + ">" + content + "</" + root + ">")
	}
	relate := func(name, content string) {
		parts[name] = []byte(`<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">` + content + `</Relationships>`)
	}
	relate("_rels/.rels", relation("officeDocument", "xl/workbook.xml"))
	relate("xl/_rels/workbook.xml.rels", relation("worksheet", "worksheets/sheet1.xml")+relation("styles", "styles.xml")+relation("sharedStrings", "sharedStrings.xml"))
	relate("xl/worksheets/_rels/sheet1.xml.rels", f.relations)
	add("xl/workbook.xml", "workbook", f.book+`<sheets><sheet name="表" sheetId="1" state="`+f.state+`" r:id="worksheet"/></sheets>`)
	add("xl/worksheets/sheet1.xml", "worksheet", `<dimension ref="A1:XFD1048576"/><sheetData>`+f.rows+`</sheetData>`+f.after)
	add("xl/sharedStrings.xml", "sst", f.shared)
	add("xl/styles.xml", "styleSheet", f.styles)
	add("xl/comments.xml", "comments", f.comments)
	add("xl/drawing.xml", "wsDr", f.drawing)
	data, err := ooxml.Build(parts)
	if err != nil {
		t.Fatal(err)
	}
	p, err := ooxml.Open(data, 1<<30)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func (f fixture) read(t *testing.T) string {
	t.Helper()
	var out strings.Builder
	if err := Read(t.Context(), f.open(t), &out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func (f fixture) shows(t *testing.T, want string) {
	t.Helper()
	if got := f.read(t); !strings.Contains(got, "| "+want+" |\n") {
		t.Errorf("want %q in\n%s", want, got)
	}
}

func TestSheet(t *testing.T) {
	got := fixture{
		state:  "hidden",
		shared: `<si><t>007</t></si><si/><!-- <si/> --><x:si><r><t>東</t></r><r><t>京</t></r><rPh><t>トウ</t></rPh></x:si><si><t><![CDATA[a|</si>]]>_x000A_&amp;_x005F_x0041_</t></si>`,
		rows: `<row r="2"><c r="B2" t="s"><v>0</v></c><c t="s"><v>2</v></c><c r="XFD2" t="s"><v>3</v></c></row><row><c t="s"><v>1</v></c></row>` +
			`<row r="900000"><c r="B900000" t="b"><v>1</v></c><c t="e"><v>#REF!</v></c></row><row><c r="C900001" t="inlineStr"><is><t>in</t></is></c></row>`,
		after:     `<mergeCells><mergeCell ref="C2:D4"/></mergeCells><hyperlinks><hyperlink ref="B2" r:id="hyperlink"/><hyperlink ref="C2" location="表!A1"/></hyperlinks>`,
		relations: relation("comments", "../comments.xml") + `<Relationship Id="hyperlink" Target="https://example.com/" TargetMode="External"/>`,
		comments:  `<commentList><comment ref="B2"><text><r><t>check&#10;this</t></r></text></comment></commentList>`,
	}.read(t)
	want := `Sheets: 表 (900001 rows, 16384 columns, hidden)

## 表 (hidden)

| Row | B | C | XFD |
|---|---|---|---|
| 2 | 007 | 東京 | a\|</si><br>&_x0041_ |
| 900000 | TRUE | #REF! |  |
| 900001 |  | in |  |

Merged: C2:D4

Comments:
- B2: check this

Links:
- B2: https://example.com/
- C2: 表!A1
`
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestNumbersAndDates(t *testing.T) {
	for _, c := range []struct {
		id                int
		code, value, want string
	}{
		{0, "", "0.30000000000000004", "0.3"},
		{0, "", "3.141592653589793", "3.141592653589793"},
		{0, "", "123456789012345678", "123456789012345678"},
		{0, "", "1.38E+10", "13800000000"},
		{2, "", "1.2345", "1.23 (1.2345)"},
		{4, "", "-1234.5", "-1,234.50"},
		{10, "", "0.07", "7.00%"},
		{9, "", "0.075", "8% (0.075)"},
		{200, "00000", "123", "00123"},
		{200, "0;[Red]0", "-5", "5 (-5)"},
		{200, `0"(元)";[Red]0"(元)"`, "-5", "5(元) (-5)"},
		{200, `0"(元)"`, "-5", "-5(元)"},
		{200, `0_);\(0\)`, "-5", "(5)"},
		{200, ";;;", "5", "5"},
		{200, `"￥"#,##0.00`, "1.11", "￥1.11"},
		{200, `0" days"`, "3", "3 days"},
		{200, `0.00E+00`, "12345", "1.23E+04 (12345)"},
		{200, `0.0e-0`, "12345", "1.2e4 (12345)"},
		{200, `G/通用格式`, "12345", "12345"},
		{200, `[DBNum2][$-804]General`, "105", "壹佰零伍 (105)"},
		{200, `[ss].00`, "0.5", "12:00:00"},
		{14, "", "43831", "2020-01-01"},
		{14, "", "59", "1900-02-28"},
		{14, "", "1E+300", "1E+300"},
		{200, "yy/m/d", "43831.5", "2020-01-01 12:00:00"},
		{200, `[$-F800]dddd\,\ mmmm\ dd\,\ yyyy`, "43831", "2020-01-01"},
		{200, `[DBNum1][$-804]yyyy"年"m"月"d"日"`, "43831", "2020年1月1日"},
		{200, `yyyy年mm月dd日`, "43831", "2020年01月01日"},
		{58, "", "43831", "1月1日 (2020-01-01)"},
		{56, "", "0.75", "下午6时00分00秒"},
		{20, "", "0.354166666666667", "08:30:00"},
		{46, "", "1.5", "36:00:00"},
	} {
		styles := fmt.Sprintf(`<numFmts><numFmt numFmtId="200" formatCode="%s"/></numFmts><cellXfs><xf numFmtId="%d"/></cellXfs>`, ooxml.Escape(c.code), c.id)
		fixture{styles: styles, rows: "<row><c><v>" + c.value + "</v></c></row>"}.shows(t, c.want)
	}
	fixture{book: `<workbookPr date1904="1"/>`, styles: `<cellXfs><xf numFmtId="14"/></cellXfs>`, rows: "<row><c><v>42369</v></c></row>"}.shows(t, "2020-01-01")
}

func TestFormulas(t *testing.T) {
	row := func(cell string) string { return `<row r="1"><c r="A1"><v>21</v></c><c r="B1">` + cell + `</c></row>` }
	for cell, want := range map[string]string{
		"<f>A1*2</f><v>7</v>":       "7",
		"<f>A1*2</f><v/>":           "42",
		"<f>SUM(2:1000000)</f>":     "0",
		"<f>SUM(A:A)</f>":           "21",
		`<f>"1e5"</f>`:              "1e5",
		"<f>A1>2</f>":               "TRUE",
		`<f>"00"&amp;A1</f>`:        "0021",
		"<f>A1/0</f>":               "#DIV/0!",
		"<f>NOSUCH(A1)</f>":         "`=NOSUCH(A1)` (no stored value)",
		"<f>SUM(C1:XFD1000000)</f>": "0",
	} {
		fixture{rows: row(cell)}.shows(t, want)
	}
	fixture{book: `<calcPr fullCalcOnLoad="1"/>`, rows: row("<f>A1*2</f><v>0</v>")}.shows(t, "42")
	fixture{rows: row("<f>A1*2</f>") + `<row r="1000000"/>`}.shows(t, "42")
}

func TestSharedAndArrayFormulasWithoutValues(t *testing.T) {
	rows := `<row r="1"><c r="A1"><v>2</v></c><c r="B1"><f t="shared" si="0" ref="B1:C1">A1*3</f></c>` +
		`<c r="C1"><f t="shared" si="0"/></c><c r="D1"><f t="array" ref="D1:E1">A1:B1+1</f><v>0</v></c>` +
		`<c r="E1"><v>0</v></c></row>`
	fixture{book: `<calcPr fullCalcOnLoad="1"/>`, rows: rows}.shows(t, "2 | 6 | 18 | 3 | 7")
}

func TestReadTurnsAPanicIntoAnError(t *testing.T) {
	if err := Read(t.Context(), nil, io.Discard); err == nil || !strings.Contains(err.Error(), "nil pointer") {
		t.Errorf("Read returned %v", err)
	}
}

func TestSparseSheetStaysSmall(t *testing.T) {
	var rows strings.Builder
	for i := 1; i <= 5000; i++ {
		fmt.Fprintf(&rows, `<row r="%d"><c r="%s%[1]d" t="str"><v>值</v></c></row>`, i, table.ColumnName(i))
	}
	if got := (fixture{rows: rows.String()}).read(t); len(got) > 2<<20 || strings.Count(got, "值") != 5000 {
		t.Errorf("%d bytes, %d cells", len(got), strings.Count(got, "值"))
	}
}

func TestDamage(t *testing.T) {
	for _, rows := range []string{`<row><c><v>1</c>`, `<row><c t="s"><v>9</v></c></row>`, `<row><c r="?"/></row>`, `<row><c r="ZZZZZ1"/></row>`} {
		if err := Read(t.Context(), fixture{rows: rows}.open(t), io.Discard); err == nil || !strings.Contains(err.Error(), "damaged") {
			t.Errorf("%s: %v", rows, err)
		}
	}
}

// A page fails once it has so many lines.
type page struct{ lines int }

func (p *page) Write(text []byte) (int, error) {
	p.lines -= strings.Count(string(text), "\n")
	if p.lines < 0 {
		return 0, io.ErrClosedPipe
	}
	return len(text), nil
}

// large has five columns of text, stored column by column, and five of numbers.
func large(n int) fixture {
	var rows, shared strings.Builder
	for i := range n {
		fmt.Fprintf(&rows, `<row r="%d">`, i+1)
		for j := range 5 {
			fmt.Fprintf(&shared, `<si><t>客户 %d</t></si>`, i*5+j)
			fmt.Fprintf(&rows, `<c r="%c%d" t="s"><v>%d</v></c><c r="%c%[2]d" s="%[5]d"><v>%d.25</v></c>`, 'A'+2*j, i+1, j*n+i, 'B'+2*j, j%3, i)
		}
		rows.WriteString("</row>")
	}
	return fixture{rows: rows.String(), shared: shared.String(), styles: `<cellXfs><xf/><xf numFmtId="4"/><xf numFmtId="14"/></cellXfs>`}
}

func TestStopsEarly(t *testing.T) {
	f := large(1500)
	f.after = "<damage that is never reached"
	if err := Read(t.Context(), f.open(t), &page{10}); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("after the writer failed: %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := Read(ctx, f.open(t), io.Discard); !errors.Is(err, context.Canceled) {
		t.Errorf("after cancelling: %v", err)
	}
}

func BenchmarkFirstPageOf100000Rows(b *testing.B) {
	p := large(100_000).open(b)
	b.ReportAllocs()
	for b.Loop() {
		if err := Read(b.Context(), p, &page{2000}); !errors.Is(err, io.ErrClosedPipe) {
			b.Fatal(err)
		}
	}
}

func TestWhatIsDrawnOnASheetLeavesAMark(t *testing.T) {
	const box = `<sp><txBody><p><r><t>Tax </t></r><fld><t>13%</t></fld><br/><r><t>is</t></r></p><p><r><t>in</t></r></p></txBody></sp>`
	got := fixture{
		relations: relation("drawing", "../drawing.xml"),
		drawing: `<pic/><grpSp><pic/><sp/>` + box + `</grpSp><graphicData uri="a/chart"/>` +
			`<AlternateContent><Choice><graphicData uri="a/slicer"/></Choice><Fallback>` + box + `</Fallback></AlternateContent>`,
	}.read(t)
	if want := "Text boxes:\n- Tax 13% is in\n\nNot read:\n- 2 pictures\n- 2 other objects\n"; !strings.HasSuffix(got, want) {
		t.Errorf("want %q at the end of\n%s", want, got)
	}
}
