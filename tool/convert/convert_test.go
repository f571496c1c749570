package convert_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"strings"
	"testing"

	"golang.org/x/text/encoding/simplifiedchinese"

	"github.com/kidglove/kidglove"
	"github.com/kidglove/kidglove/backend/local"
	"github.com/kidglove/kidglove/backend/memory"
	"github.com/kidglove/kidglove/document"
	"github.com/kidglove/kidglove/internal/text"
	"github.com/kidglove/kidglove/tool"
	"github.com/kidglove/kidglove/tool/convert"
	"github.com/kidglove/kidglove/tool/files"
)

type args = map[string]any

// A desk is a workspace with the file tools and convert.
type desk struct {
	*testing.T
	ws    *kidglove.Workspace
	tools tool.Set
}

func newDesk(t *testing.T, contents map[string]string) *desk {
	ws, err := local.Open(t.TempDir(), &kidglove.Options{StateDir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = ws.Close() })
	documents := document.New(nil)
	t.Cleanup(documents.Close)
	tools := files.Tools(ws, &files.Options{Documents: documents})
	d := &desk{T: t, ws: ws, tools: tools.With(convert.Tool(ws, &convert.Options{Documents: documents}))}
	for name, content := range contents {
		if _, err := ws.WriteFile(t.Context(), name, []byte(content)); err != nil {
			t.Fatal(err)
		}
	}
	return d
}

// want calls a tool, and checks that its text or its error has each of the parts.
func (d *desk) want(name string, in args, parts ...string) string {
	d.Helper()
	raw, _ := json.Marshal(in)
	result, err := d.tools.Call(d.Context(), name, raw)
	if err != nil {
		result.Text = tool.ErrorText(err)
	}
	for _, part := range parts {
		if !strings.Contains(result.Text, part) {
			d.Errorf("%s %s lacks %q:\n%s", name, raw, part, result.Text)
		}
	}
	return result.Text
}

func (d *desk) convert(sources any, destination string, parts ...string) string {
	d.Helper()
	return d.want("convert", args{"sources": sources, "destination": destination}, parts...)
}

// holds checks a file's bytes; "" stands for no file.
func (d *desk) holds(name, want string) {
	d.Helper()
	if got, _ := d.ws.ReadFile(d.Context(), name); string(got) != want {
		d.Errorf("%s is %q, want %q", name, got, want)
	}
}

func gbk(text string) string {
	encoded, _ := simplifiedchinese.GBK.NewEncoder().String(text)
	return encoded
}

func picture() string {
	var data bytes.Buffer
	_ = png.Encode(&data, image.NewGray(image.Rect(0, 0, 8, 8)))
	return data.String()
}

func TestManyFilesAreOneChange(t *testing.T) {
	d := newDesk(t, map[string]string{"in/10.md": "ten", "in/2.md": "two", "other/2.md": "again"})
	d.convert("in/*.md", "out/*.txt", "Made out/2.txt, out/10.txt")
	d.holds("out/10.txt", "ten\n")
	d.want("undo", args{})
	d.holds("out/2.txt", "")

	d.convert("**/*.md", "out/*.txt", "invalid_argument:", "would both become")
	d.convert("in/*.md", "in/all.md", "Made")
	d.convert("in/*.md", "in/all.md", "exists:")
	d.want("convert", args{"source": "in/*.md", "destination": "in/all.md", "overwrite": true}, "was not read")
	d.holds("in/all.md", "two\n\nten")
}

func TestRefusalsWriteNothing(t *testing.T) {
	d := newDesk(t, map[string]string{"a.md": "a", "b.docx": "PK\x03\x04\x00"})
	d.convert([]string{"a.md", "b.docx"}, "out/*.txt", "b.docx")
	d.holds("out/a.txt", "")
	d.convert("a.md", "a.mp3", "unsupported:", ".docx")
	d.convert("a.md", "../a.txt", "outside")
	d.convert(".env", "keys.txt", "denied:")
	d.convert("*.pdf", "a.txt", "not_found:")
	d.want("convert", args{"source": "a.md"}, "invalid_argument:")
	d.want("convert", args{"source": "a.md", "destination": "a.docx", "pages": "1"}, "invalid_argument:")
}

func TestInsideATransaction(t *testing.T) {
	d := newDesk(t, nil)
	tx := d.ws.Begin()
	defer tx.Rollback()
	if err := tx.WriteFile(t.Context(), "a.md", []byte("# One")); err != nil {
		t.Fatal(err)
	}
	d.tools = tool.NewSet(convert.Tool(tx, nil))
	d.convert("a.md", "a.txt", "Made a.txt")
	d.holds("a.txt", "")
	if _, err := tx.Commit(t.Context()); err != nil {
		t.Fatal(err)
	}
	d.holds("a.txt", "One\n")
}

func TestInMemory(t *testing.T) {
	ws, err := memory.New(nil)
	if err != nil {
		t.Fatal(err)
	}
	defer ws.Close()
	d := &desk{T: t, ws: ws, tools: files.Tools(ws, nil).With(convert.Tool(ws, nil))}
	d.want("write_file", args{"file_path": "a.md", "content": "# One"})
	d.convert("a.md", "a.txt", "Change 2.")
	d.holds("a.txt", "One\n")
}

func TestOnlyTheEncodingChanges(t *testing.T) {
	const text = "本周完成了支付接口的联调工作\r\n下周上线\n没有换行"
	mixed := strings.Repeat(text, 9) + gbk("下周")
	d := newDesk(t, map[string]string{"a.txt": gbk(text), "b.txt": text, "mixed.log": mixed, "smile.md": "好😀"})
	d.want("convert", args{"source": "*.txt", "encoding": "utf-8"}, "Saved a.txt as utf-8", "b.txt: Already in")
	d.holds("a.txt", text)
	d.want("convert", args{"source": "a.txt", "destination": "c.txt", "encoding": "gbk"})
	d.holds("c.txt", gbk(text))
	d.want("convert", args{"source": "mixed.log", "encoding": "utf-16"}, "encoding:")
	d.holds("mixed.log", mixed)
	d.want("convert", args{"source": "smile.md", "encoding": "gbk"}, "encoding:", "gb18030")
}

func TestTextSurvivesEachFormat(t *testing.T) {
	lines := []string{
		`a *b* _c_ C:\x\*.txt &amp; <b>d</b> [e](f)`, "# no heading", "7. seven", "[hidden: shown]", "> 5", "x^2^ $5 and $6",
	}
	text := strings.Join(lines, "\n\n") + "\n"
	d := newDesk(t, map[string]string{"a.txt": text})
	for _, kind := range []string{"docx", "html"} {
		d.convert("a.txt", "a."+kind, "Made")
		d.convert("a."+kind, kind+".txt", "layout is made anew")
	}
	d.holds("docx.txt", text)
	d.want("read_file", args{"file_path": "html.txt"}, lines...)
}

func TestPicturesComeAlong(t *testing.T) {
	d := newDesk(t, map[string]string{"in/a.md": "# One\n\n**Bold** text\n\n![logo](p.png)\n", "in/p.png": picture()})
	for _, kind := range []string{"docx", "pptx", "html"} {
		d.convert("in/a.md", "a."+kind, "Made")
		d.convert("a."+kind, kind+".md", "Made")
		d.holds(kind+"_files/image1.png", picture())
		text := d.want("read_file", args{"file_path": kind + ".md"}, "# One", fmt.Sprintf("![logo](%s_files/image1.png)", kind))
		if strings.Contains(text, "<!--") {
			t.Errorf("a mark is left in %s", text)
		}
	}
	d.want("read_file", args{"file_path": "docx.md"}, "**Bold** text")
}

func TestTablesKeepTheirValues(t *testing.T) {
	d := newDesk(t, map[string]string{
		"a.csv": gbk("编号,金额,日期,备注\r\n00123,\"1,200.50\",2026/1/5,=1+1\r\n"),
		"b.csv": "金额;编号\n3,5;X\n1.200,25;Y\n",
	})
	d.convert("a.csv", "a.xlsx", "Made")
	d.convert("a.xlsx", "a.json", "Made")
	d.holds("a.json", "[\n  "+`{"编号": "00123", "金额": 1200.5, "日期": "2026-01-05", "备注": "=1+1"}`+"\n]\n")
	d.convert([]string{"a.xlsx", "b.csv"}, "all.csv", "b.csv: Its columns differ", "' before it")
	d.holds("all.csv", "\ufeff编号,金额,日期,备注\r\n00123,1200.50,2026-01-05,'=1+1\r\nX,3.5,,\r\nY,1200.25,,\r\n")

	d.convert([]string{"a.csv", "b.csv"}, "two.xlsx", "sheet of its own")
	d.convert("two.xlsx", "first.csv", "Only the sheet a was converted")
	d.convert("two.xlsx!b", "b.json", "Made")
	d.want("read_file", args{"file_path": "b.json"}, `{"金额": 3.5, "编号": "X"}`)
}

func TestWhatASheetLacksIsSaid(t *testing.T) {
	d := newDesk(t, map[string]string{"titled.csv": "Sales\nname,n\nAnn,1\n"})
	d.want("write_file", args{"file_path": "a.xlsx", "content": "| n | m |\n|-|-|\n| 1 | `=BESSELJ(A2,1)` |\n"})
	d.convert("a.xlsx", "a.csv", "no stored value", "B2")
	d.convert("titled.csv", "titled.json", "each row is an array")
	d.want("read_file", args{"file_path": "titled.json"}, `["Sales"]`, `["Ann", 1]`)
}

func TestAMisnamedDocumentIsConvertedAsWhatItIs(t *testing.T) {
	d := newDesk(t, nil)
	for made, name := range map[string]string{"a.xlsx": "book.doc", "a.docx": "letter.xls", "a.pdf": "pages.doc"} {
		d.want("write_file", args{"file_path": made, "content": "| id | n |\n|---|---|\n| 007 | 2 |\n"}, made)
		data, _ := d.ws.ReadFile(t.Context(), made)
		if _, err := d.ws.WriteFile(t.Context(), name, data); err != nil {
			t.Fatal(err)
		}
	}
	d.convert("book.doc", "book.json", "Made")
	d.want("read_file", args{"file_path": "book.json"}, `"007"`)
	d.convert("book.doc!A2:B2", "row.csv", "Made")
	d.want("read_file", args{"file_path": "row.csv"}, "007,2")
	d.want("read_file", args{"file_path": "book.doc", "range": "A2:A2"}, "| 007 |\n")
	d.convert("letter.xls", "letter.md", "Made")
	d.convert("letter.xls!A1", "part.md", "not a workbook")
	d.want("read_file", args{"file_path": "letter.xls", "range": "A1"}, "range is for workbooks")
	d.convert("pages.doc", "pages.png", "Made")
	d.want("read_file", args{"file_path": "pages.doc", "pages": "1"}, "007")
	d.want("read_file", args{"file_path": "pages.doc", "image": true}, "page 1 of 1")
}

func TestANameInGBKIsDecoded(t *testing.T) {
	report := text.Name(gbk("季度报告")) + ".txt"
	d := newDesk(t, map[string]string{
		"资料/" + text.Name(gbk("财务部")) + "/" + report: "a", "fine/5%20%E6%8A%A5 100%.txt": "b",
		"twins/" + report: "c", "twins/季度报告.txt": "d",
	})
	d.convert("资料", "in.zip", "taken to be gbk")
	d.convert("in.zip", "back/", "Made")
	d.holds("back/资料/财务部/季度报告.txt", "a")
	d.convert("资料/*/*.txt", "out/*.md", "Made out/季度报告.md", "taken to be gbk")
	d.convert("twins", "twins.zip", "twins/"+report+": The name was passed on with %XX")
	if said := d.convert("fine", "fine.zip", "Made"); strings.Contains(said, "%XX") {
		t.Error(said)
	}
}

func TestZerosSurviveAWorkbook(t *testing.T) {
	const rows = "price,rate\r\n0.10,12%\r\n0.125,\r\n12.00,\r\n"
	d := newDesk(t, map[string]string{"a.csv": rows})
	d.convert("a.csv", "a.xlsx", "Made")
	d.convert("a.xlsx", "b.csv", "Percentages are saved as fractions, such as 0.12.")
	d.holds("b.csv", "\ufeff"+strings.Replace(rows, "12%", "0.12", 1))
}

func TestADocumentsOwnStarsAreNotLost(t *testing.T) {
	const (
		own  = "长*宽*高, **a** and __init__"
		note = "Each * and _ is the file's own text"
	)
	escaped := strings.NewReplacer("*", `\*`, "_", `\_`).Replace(own)
	d := newDesk(t, nil)
	for _, name := range []string{"a.docx", "a.pptx"} {
		read := args{"file_path": name}
		d.want("write_file", args{"file_path": name, "content": "# T\n\n- " + escaped + "\n- one\n- two\n- three\n"}, "Created")
		d.want("read_file", read, note, "- "+own)
		d.want("edit_file", args{
			"file_path": name, "old_str": "- " + own + "\n- one\n- two", "new_str": "- one\n- two\n- " + own + "\n- **new**",
		}, "Edited")
		d.want("read_file", read, "- one\n- two\n- "+own+"\n- new\n")
		d.convert(name, name+".txt", "Made")
		d.want("read_file", args{"file_path": name + ".txt"}, own)
	}
	for cell, noted := range map[string]bool{escaped: true, "2*3*4 snake_case_name 张*、李*": false} {
		d.want("write_file", args{"file_path": "a.xlsx", "content": "| \\*a | b\\* |\n|---|---|\n| " + cell + " | 1 |"}, "a.xlsx")
		if said := d.want("read_file", args{"file_path": "a.xlsx"}); strings.Contains(said, note) != noted {
			t.Error(said)
		}
	}
}
