package document_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/kidglove/kidglove"
	"github.com/kidglove/kidglove/document"
	"github.com/kidglove/kidglove/internal/dev/office"
	"github.com/kidglove/kidglove/internal/docops"
)

// A line is a paragraph of a style, or a row whose text is its two cells with " | " between them.
type line struct{ Style, Text string }

const rowStyle = "row"

type lines []line

func (all lines) markdown() string {
	var out strings.Builder
	number := 0
	for i, l := range all {
		isItem := func(l line) bool { return strings.HasPrefix(l.Style, "List") }
		continues := i > 0 && ((isItem(l) && isItem(all[i-1])) || (l.Style == rowStyle && all[i-1].Style == rowStyle))
		if continues {
			out.WriteString("\n")
		} else if i > 0 {
			out.WriteString("\n\n")
		}
		switch l.Style {
		case rowStyle:
			out.WriteString("| " + l.Text + " |")
			if !continues {
				out.WriteString("\n|---|---|")
			}
		case "List Number":
			number++
			fmt.Fprintf(&out, "%d. %s", number, l.Text)
		default:
			out.WriteString(map[string]string{"Heading 1": "# ", "Heading 2": "## ", "List Bullet": "- "}[l.Style] + l.Text)
		}
	}
	return out.String() + "\n"
}

// A typist makes up lines, no two of them alike.
type typist struct {
	*rand.Rand
	count int
}

func (t *typist) words() string {
	t.count++
	words := []string{"fee", "the seller", "甲方", "付款期限", "1,200.50", "<A&B>", "20%"}
	return fmt.Sprint(words[t.IntN(len(words))], " ", words[t.IntN(len(words))], t.count)
}

func (t *typist) line(style string) line {
	if style == rowStyle {
		return line{style, t.words() + " | " + t.words()}
	}
	return line{style, t.words()}
}

func (t *typist) paragraph() line {
	styles := []string{"Normal", "Normal", "Heading 1", "Heading 2", "List Bullet"}
	return t.line(styles[t.IntN(len(styles))])
}

// document has one numbered list and one table among its paragraphs.
func (t *typist) document() (all lines) {
	for _, style := range []string{"List Number", rowStyle} {
		for range 1 + t.IntN(3) {
			all = append(all, t.paragraph())
		}
		for range 2 + t.IntN(2) {
			all = append(all, t.line(style))
		}
	}
	return append(all, t.paragraph())
}

func (t *typist) change(all lines) lines {
	all = slices.Clone(all)
	for range 1 + t.IntN(3) {
		i := t.IntN(len(all))
		style := all[i].Style
		switch t.IntN(4) {
		case 0:
			all = slices.Delete(all, i, i+1)
		case 1:
			all[i].Text = strings.Replace(all[i].Text, " ", " "+t.words()+" ", 1)
		case 2:
			all = slices.Insert(all, i+t.IntN(2), t.line(style))
		case 3:
			if style != rowStyle {
				all = slices.Insert(all, i+t.IntN(2), t.paragraph())
			}
		}
	}
	return all
}

// editBetween returns an edit that covers where two texts differ, with enough around it to be unique.
func (t *typist) editBetween(before, after string) kidglove.Edit {
	a, b := []rune(before), []rune(after)
	head, tail := 0, 0
	for head < min(len(a), len(b)) && a[head] == b[head] {
		head++
	}
	for head+tail < min(len(a), len(b)) && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	for {
		head, tail = max(head-t.IntN(12), 0), max(tail-t.IntN(12), 0)
		old := string(a[head : len(a)-tail])
		if len(old) > 12 && strings.Index(before, old) == strings.LastIndex(before, old) {
			return kidglove.Edit{Old: old, New: string(b[head : len(b)-tail])}
		}
	}
}

const makeDocuments = `
import base64, io, json, docx
made = []
for lines in json.load(open("lines.json")):
    document, table = docx.Document(), None
    for line in lines:
        if line["Style"] == "row":
            table = table or document.add_table(0, 2, "Table Grid")
            for cell, text in zip(table.add_row().cells, line["Text"].split(" | ")):
                cell.text = text
        else:
            paragraph = document.add_paragraph(line["Text"][:5], line["Style"])
            paragraph.add_run(line["Text"][5:]).italic = True
    out = io.BytesIO()
    document.save(out)
    made.append(base64.b64encode(out.getvalue()).decode())
print(json.dumps(made))
`

const judgeEdits = `
import json, re, zipfile, docx
from docx.table import Table

def lines(name, drop):
    """Returns the lines of a file once the revisions of one kind are taken out."""
    document = docx.Document(name)
    body = document.element.body
    for gone in body.xpath(f"//w:tr[w:trPr/w:{drop}] | //w:{drop}[w:r]"):
        gone.getparent().remove(gone)
    text = lambda e: "".join(e.xpath(".//w:t/text() | .//w:delText/text()"))
    found, carried = [], ""
    for block in document.iter_inner_content():
        if isinstance(block, Table):
            found += [{"Style": "row", "Text": " | ".join(text(c._tc) for c in row.cells)} for row in block.rows]
        elif block._p.xpath(f"w:pPr/w:rPr/w:{drop}"):
            carried += text(block._p)
        else:
            found.append({"Style": block.style.name, "Text": carried + text(block._p)})
            carried = ""
    assert not carried and not body.xpath("//w:br"), name
    return found

for name, case in json.load(open("cases.json")).items():
    assert lines(name, "del") == case["After"], (name, lines(name, "del"), case)
    assert not case["Track"] or lines(name, "ins") == case["Before"], (name, lines(name, "ins"), case)
    old, new = zipfile.ZipFile(case["Original"]), zipfile.ZipFile(name)
    assert old.namelist() == new.namelist(), name
    assert [n for n in old.namelist() if old.read(n) != new.read(n)] == ["word/document.xml"], name
    blocks = re.findall(rb"<w:tr>.*?</w:tr>|<w:p>.*?</w:p>", old.read("word/document.xml"))
    for line, xml in zip(case["Before"], blocks, strict=True):
        assert line not in case["After"] or xml in new.read("word/document.xml"), (name, line)
`

func TestRandomEditsOfWordFiles(t *testing.T) {
	type edited struct {
		Original      string
		Before, After lines
		Track         bool
	}
	random := &typist{Rand: rand.New(rand.NewPCG(5, 6))}
	originals := make([]lines, 12)
	for i := range originals {
		originals[i] = random.document()
	}
	described, err := json.Marshal(originals)
	var made [][]byte
	check(t, err, json.Unmarshal(office.Python(t, makeDocuments, map[string][]byte{"lines.json": described}), &made))

	converter := document.New(nil)
	defer converter.Close()
	folder, cases := map[string][]byte{}, map[string]edited{}
	for n := range 60 {
		i := n % len(originals)
		c := edited{fmt.Sprint("original", i, ".docx"), originals[i], random.change(originals[i]), random.IntN(2) == 0}
		if slices.Equal(c.Before, c.After) {
			continue
		}
		name, edit := fmt.Sprint(n, ".docx"), random.editBetween(c.Before.markdown(), c.After.markdown())
		result, err := docops.Of(converter).Revise(t.Context(), docops.Edit{Name: name, Data: made[i], Edit: edit, Track: c.Track})
		if err != nil {
			t.Fatalf("%q to %q: %v", edit.Old, edit.New, err)
		}
		var got strings.Builder
		check(t, converter.Read(t.Context(), name, result.Data, &got))
		if got.String() != c.After.markdown() {
			t.Fatalf("%q to %q: got\n%s\nwant\n%s", edit.Old, edit.New, &got, c.After.markdown())
		}
		folder[c.Original], folder[name], cases[name] = made[i], result.Data, c
	}
	folder["cases.json"], err = json.Marshal(cases)
	check(t, err)
	office.Python(t, judgeEdits, folder)
}
