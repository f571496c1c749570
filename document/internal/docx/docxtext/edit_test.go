package docxtext

import (
	"context"
	"errors"
	"regexp"
	"strings"
	"testing"

	"github.com/kidglove/kidglove/document/internal/ooxml"
	"github.com/kidglove/kidglove/internal/fault"
	"github.com/kidglove/kidglove/internal/text"
)

// Edit makes an edit that asks for no tracking and no comment.
func Edit(ctx context.Context, p *ooxml.Package, e text.Edit) ([]byte, int, error) {
	result, err := Revise(ctx, p, Request{Edit: e, Author: "us"})
	return result.Data, result.Count, err
}

func clauses(items ...string) (xml string) {
	for _, s := range items {
		xml += item("1", "0", s)
	}
	return xml
}

// Each edit is made plainly and as a tracked change, and must read the same both ways.
func TestStructuralEdits(t *testing.T) {
	grid := table(row(plain("a"), plain("b")), row(plain("c"), plain("d")))
	const shownGrid = "| a | b |\n|---|---|\n| c | d |"
	superscript := `<w:r><w:rPr><w:vertAlign w:val="superscript"/></w:rPr><w:t>6</w:t></w:r>`
	equation := `<m:oMath><m:r><m:t>x=1</m:t></m:r></m:oMath>`
	link := `<w:hyperlink r:id="l">` + run("site") + "</w:hyperlink>"
	for _, c := range []struct{ body, old, new, want, xml, note string }{
		{body: plain("one"), old: "one", new: "one\ntwo", want: "one\n\ntwo"},
		{body: plain("one"), old: "one", new: "# top\n\none", want: "# top\n\none", xml: `<w:pStyle w:val="1"/>`},
		{body: plain("one"), old: "one", new: "## one", want: "## one"},
		{body: plain("one") + plain("two"), old: "one\n\ntwo", new: "one two", want: "one two"},
		{body: plain("one") + plain("two"), old: "one\n\n", new: "", want: "two"},
		{body: plain("one") + plain("two"), old: "one\n\ntwo", new: "two\n\none", want: "two\n\none"},
		{body: plain("one"), old: "one", new: "one\n\n**注意：**a_b", want: "one\n\n注意：a_b", xml: "<w:b/>"},
		{body: plain("one"), old: "one", new: "**1**", want: "**1**", note: "as characters"},
		{body: plain("one"), old: "one", new: "one\n- a\n  - b\n\n1. c\n2. d", want: "one\n\n- a\n   - b\n1. c\n2. d"},
		{body: plain("1. one"), old: "1. one", new: "1. one\n2. two", want: "1. one\n\n2. two", xml: ">2. two<"},
		{body: clauses("甲", "乙"), old: "甲", new: "甲\n第十一条 丙", want: "第十条 甲\n第十一条 丙\n第十二条 乙"},
		{body: clauses("甲"), old: "甲", new: "甲\n第一条 丙", want: "第十条 甲\n第十一条 丙", note: "numbers the items"},
		{body: clauses("甲", "乙"), old: "第十条 甲\n", new: "", want: "第十条 乙"},
		{body: grid, old: "| c | d |", new: "| c | d |\n| e\\|f | |", want: shownGrid + "\n| e\\|f |  |"},
		{body: grid, old: "| c | d |", new: "| e | f |\n| c | d |", want: "| a | b |\n|---|---|\n| e | f |\n| c | d |"},
		{body: grid, old: "| c | d |", new: "| c | d |\n\nend", want: shownGrid + "\n\nend"},
		{body: grid, old: "| c | d |", new: "| c | d |\n| --- | --- |", want: shownGrid + "\n| --- | --- |"},
		{body: grid, old: "\n| c | d |", new: "", want: "| a | b |\n|---|---|"},
		{body: grid + plain("end"), old: shownGrid, new: "", want: "end"},
		{body: grid + plain("gap") + grid, old: "gap", new: "", want: shownGrid + "\n\n" + shownGrid, xml: "</w:tbl><w:p"},
		{body: plain("one"), old: "one", new: "one\n\n" + shownGrid, want: "one\n\n" + shownGrid},
		{body: para("<w:pPr><w:sectPr/></w:pPr>", run("one")) + plain("two"), old: "one", new: "", want: "two", xml: "sectPr"},
		{body: para(run("10"), superscript, run(" m")), old: "10^6^ m", new: "20^7^ km\nx", want: "20^7^ km\n\nx"},
		{body: para(run("if "), equation), old: "if $x=1$", new: "when $x=1$ ok\nx", want: "when $x=1$ ok\n\nx"},
		{body: para(equation), old: "$x=1$", new: "$x=1$\n\nso", want: "$x=1$\n\nso"},
		{body: para(`<w:r><w:drawing></w:drawing></w:r>`) + plain("two"), old: "![](drawing)", new: "", want: "two"},
		{
			body: plain("one") + para("<w:r><w:rPr><w:b/></w:rPr><w:t>two</w:t></w:r>"),
			old:  "one\n\ntwo", new: "one, one and two!", want: "one, one and two!", note: "format",
		},
		{body: para(link) + plain("two"), old: "[site](https://example.com)\n\n", new: "", want: "two"},
		{body: plain("one"), old: "one", new: "one\n[a](https://a.example)", want: "one\n\n[a](https://a.example)", xml: "<w:hyperlink"},
	} {
		for _, track := range []bool{false, true} {
			request := Request{Edit: text.Edit{Old: c.old, New: c.new}, Track: track, Author: "us"}
			result, err := Revise(t.Context(), build(c.body), request)
			if err != nil {
				t.Errorf("%+v: %v", request, err)
				continue
			}
			p := must(ooxml.Open(result.Data, 1<<30))
			xml := string(must(p.Read("word/document.xml")))
			if got := read(t, p); got != c.want || !strings.Contains(xml, c.xml) {
				t.Errorf("%+v: got %q in\n%s", request, got, xml)
			}
			if !strings.Contains(strings.Join(result.Notes, " "), c.note) {
				t.Errorf("%+v: notes %q", request, result.Notes)
			}
		}
	}
}

func TestWhatCannotBeMadeIsRefused(t *testing.T) {
	merged := func(state string) string { return "<w:tcPr><w:vMerge" + state + "/></w:tcPr>" }
	p := build(table(row(plain("h"), plain("i")), row(merged(` w:val="restart"`)+plain("a"), plain("b")),
		row(merged("")+"<w:p/>", plain("c"))) + plain("one") + para(run("two"), `<w:r><w:footnoteReference w:id="7"/></w:r>`))
	for _, e := range []text.Edit{
		{Old: "| h | i |", New: "| h | i |\n| j | k | l |"},
		{Old: "| a | b |\n", New: ""},
		{Old: "| a | b |", New: "| a | b |\n| x | y |"},
		{Old: "| a | b |", New: "text\n| a | b |"},
		{Old: "one", New: "one\n![](a.png)"},
		{Old: "two[^1]", New: "## two[^1]"},
	} {
		if _, _, err := Edit(t.Context(), p, e); !errors.Is(err, fault.Unsupported) && !errors.Is(err, fault.Invalid) {
			t.Errorf("%+v: %v", e, err)
		}
	}
}

func TestAddressFollowsItsText(t *testing.T) {
	step := func(name string) string { return `<w:r><w:fldChar w:fldCharType="` + name + `"/></w:r>` }
	code := `<w:r><w:instrText>HYPERLINK "https://example.com"</w:instrText></w:r>`
	for _, link := range []string{
		`<w:hyperlink r:id="l">` + run("example.com") + "</w:hyperlink>",
		step("begin") + code + step("separate") + run("example.com") + step("end"),
	} {
		data, _, err := Edit(t.Context(), build(para(link)), text.Edit{Old: "example.com", New: "example.org"})
		if got := read(t, must(ooxml.Open(must(data, err), 1<<30))); got != "[example.org](https://example.org)" {
			t.Errorf("got %q", got)
		}
	}
}

func TestRevisions(t *testing.T) {
	theirs := `<w:ins w:id="1" w:author="them">` + run("a fee of 2% a day") + "</w:ins>"
	tracking := []string{"settings", "<w:settings><w:trackRevisions/></w:settings>"}
	for _, c := range []struct {
		file           *ooxml.Package
		old, new, want string
	}{
		{build(plain("pay in 30 days"), tracking...), "0", "5", "pay in -30+35 days"},
		{
			build(plain("the seller pays all fees"), tracking...), "seller pays all fee", "sellers pays all cost",
			"the -seller+sellers pays all -fees+costs",
		},
		{build(plain("甲方应于十日内付款"), tracking...), "甲方应于十日内付", "甲方须于五日内付", "甲方-应于十+须于五日内付款"},
		{build(para(theirs)), "2", "15", "(a fee of -2%)+15%( a day)"},
	} {
		data, _, err := Edit(t.Context(), c.file, text.Edit{Old: c.old, New: c.new})
		got := string(must(must(ooxml.Open(must(data, err), 1<<30)).Read("word/document.xml")))
		for _, rule := range [][2]string{
			{`<w:ins [^>]*"them">(.*?)</w:ins>`, "($1)"}, {`<w:ins [^>]*"us"`, "+<"}, {`<w:del [^>]*"us"`, "-<"}, {`<[^>]*>`, ""},
		} {
			got = regexp.MustCompile(rule[0]).ReplaceAllString(got, rule[1])
		}
		if got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestComments(t *testing.T) {
	for e, want := range map[text.Edit]string{
		{Old: "two", New: "two"}:        "one two[^c1] three",
		{Old: "two", New: "2"}:          "one 2[^c1] three",
		{Old: "three", New: "three\nx"}: "one two three\n\nx[^c1]",
	} {
		for _, track := range []bool{false, true} {
			p := build(plain("one two three"), "comments", "<w:comments/>")
			result := must(Revise(t.Context(), p, Request{Edit: e, Track: track, Comment: "<why>", Author: "us"}))
			if got := read(t, must(ooxml.Open(result.Data, 1<<30))); got != want+"\n\n[^c1]: Comment us: <why>" {
				t.Errorf("%+v: got %q", e, got)
			}
		}
	}
}

func TestRemovedLineTakesItsNote(t *testing.T) {
	reference := func(id string) string { return `<w:r><w:footnoteReference w:id="` + id + `"/></w:r>` }
	note := func(id, s string) string { return `<w:footnote w:id="` + id + `">` + plain(s) + "</w:footnote>" }
	p := build(para(run("one"), reference("1"))+para(run("two"), reference("2")),
		"footnotes", "<w:footnotes>"+note("1", "first")+note("2", "second")+"</w:footnotes>")
	data, _, err := Edit(t.Context(), p, text.Edit{Old: "one[^1]"})
	got := string(must(must(ooxml.Open(must(data, err), 1<<30)).Read("word/footnotes.xml")))
	if got != "<w:footnotes>"+note("2", "second")+"</w:footnotes>" {
		t.Errorf("got %s", got)
	}
}

func TestTheAddressOfASimpleFieldChanges(t *testing.T) {
	p := build(para(`<w:fldSimple w:instr="HYPERLINK &quot;https://a.example/x&quot;">`, run("a.example"), "</w:fldSimple>"))
	data, _, err := Edit(t.Context(), p, text.Edit{Old: "a.example", New: "b.example"})
	if err != nil {
		t.Fatal(err)
	}
	if got := read(t, must(ooxml.Open(data, 1<<20))); strings.TrimSpace(got) != "[b.example](https://b.example/x)" {
		t.Errorf("got %q", got)
	}
}
