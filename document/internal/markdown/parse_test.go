package markdown

import (
	"reflect"
	"strings"
	"testing"
)

func TestSpans(t *testing.T) {
	for source, want := range map[string][]Span{
		"**注意：**这里":                             {{Text: "注意：", Bold: true}, {Text: "这里"}},
		"见**“方案”**和~~（旧）~~案":                    {{Text: "见"}, {Text: "“方案”", Bold: true}, {Text: "和"}, {Text: "（旧）", Strike: true}, {Text: "案"}},
		"1~3 天，4~5 天; 2 * 3 * 4":                {{Text: "1~3 天，4~5 天; 2 * 3 * 4"}},
		"***a*** `x\\*y` \\* &lt;":              {{Text: "a", Bold: true, Italic: true}, {Text: " "}, {Text: `x\*y`, Code: true}, {Text: " * <"}},
		`&amp;#xA; \&amp; &#20013; a&b &`:       {{Text: "&#xA; &amp; 中 a&b &"}},
		"2*3*4，138****1234 或 139****5678，张*、李*": {{Text: "2*3*4，138****1234 或 139****5678，张*、李*"}},
		"[^1]: x.txt\n[^2]: two":                {{Text: "[^1]: x.txt\n[^2]: two"}},
		"[备注]: 无":                               {{Text: "[备注]: 无"}},
		"[a][1]\n\n[1]: https://x.example":      {{Text: "a", Link: "https://x.example"}},
		"见 https://x.example/a?b=1，再议":          {{Text: "见 "}, {Text: "https://x.example/a?b=1", Link: "https://x.example/a?b=1"}, {Text: "，再议"}},
		"a <b>x</b><br/>b":                      {{Text: "a <b>x</b>\nb"}},
		"one\r\ntwo\r\n第三\r\n第四":                {{Text: "one two\n第三\n第四"}},
		"[a](https://x.example)[b](js:go)":      {{Text: "a", Link: "https://x.example"}, {Text: "b"}},
		`![图](img\a.png)![](img\a.png)`:         {{Text: "图", Image: `img\a.png`}, {Image: `img\a.png`}},
	} {
		if got := Parse(source); len(got) != 1 || !reflect.DeepEqual(got[0].Spans, want) {
			t.Errorf("%q: got %+v", source, got)
		}
	}
}

func TestBlocks(t *testing.T) {
	got := Parse("\ufeff## 标题\n3. [x] a\n   - b\n\n> q\n\n```go\nx\n```\n| h | i |\n|:-:|--:|\n| `a\\|b` |\n| 1 | 2 | 3 |\n\n<div>\nraw\n</div>\n\n---")
	text := func(s string) []Span { return []Span{{Text: s}} }
	want := []Block{
		{Kind: Heading, Level: 2, Spans: text("标题")},
		{Kind: List, Ordered: true, Start: 3, Blocks: []Block{{Kind: Item, Task: Done, Blocks: []Block{
			{Spans: text("a")}, {Kind: List, Blocks: []Block{{Kind: Item, Blocks: []Block{{Spans: text("b")}}}}},
		}}}},
		{Kind: Quote, Blocks: []Block{{Spans: text("q")}}},
		{Kind: Code, Text: "x\n"},
		{Kind: Table, Align: []Align{Center, Right}, Rows: [][]Cell{
			{text("h"), text("i")}, {{{Text: "a|b", Code: true}}, nil}, {text("1"), {{Text: "2"}, {Text: " | 3"}}},
		}},
		{Spans: text("<div>\nraw\n</div>")},
		{Kind: Rule},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestDeepNestingKeepsItsText(t *testing.T) {
	blocks, depth := Parse(strings.Repeat("> ", 100)+"deep"), 0
	for ; blocks[0].Kind == Quote; depth++ {
		blocks = blocks[0].Blocks
	}
	if depth != maxDepth || Plain(blocks[0].Spans) != "deep" {
		t.Errorf("at depth %d: %+v", depth, blocks)
	}
}

func TestMiscountedTableAndComment(t *testing.T) {
	for _, delimiter := range []string{"|--:|-|", "|--:|-|-|", "|--:|-"} {
		table := "| a | b\\|c | d |\n" + delimiter + "\n| 1 | 2 | 3 |\n"
		got := Parse("<!-- page 1 of 2 -->\n" + table + "\n```\n" + table + "```")
		if len(got) != 2 || !reflect.DeepEqual(got[0].Align, []Align{Right, Left, Left}) || got[1].Text != table {
			t.Errorf("%s: %+v", delimiter, got)
		}
	}
}

func TestALinkNamedXIsNoTaskBox(t *testing.T) {
	item := Parse("- [X](https://x.example)")[0].Blocks[0]
	want := Block{Kind: Item, Blocks: []Block{{Spans: []Span{{Text: "X", Link: "https://x.example"}}}}}
	if !reflect.DeepEqual(item, want) {
		t.Errorf("got %+v", item)
	}
}

func TestABareAddressKeepsItsWholeHost(t *testing.T) {
	for _, address := range []string{"https://a.xn--fiqs8s/x", "http://oa.corp1:81/x", "https://www.x.EXAMPLE/x"} {
		if got := Parse(address + ".")[0].Spans[0].Link; got != address {
			t.Errorf("%s links to %s", address, got)
		}
	}
}
