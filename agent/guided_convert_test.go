package agent_test

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/kidglove/kidglove/agent"
)

// converted runs requests in turn, each with the action that goes before it.
func converted(t *testing.T, given folder, actionsAndRequests ...string) (*agent.Agent, string) {
	t.Helper()
	a, dir := guided(t, nil, given)
	for pair := range slices.Chunk(actionsAndRequests, 2) {
		a.Model = replying("action", `"`+pair[0]+`"`, "folder", `"out"`)
		if _, err := a.Run(t.Context(), pair[1]); err != nil {
			t.Fatalf("%s: %v", pair[1], err)
		}
	}
	return a, dir
}

func TestGuidedRecoding(t *testing.T) {
	const note = "本周完成了支付接口的联调工作\r\n"
	for request, changed := range map[string]folder{
		"把 logs 文件夹里的文件都转成 UTF-8":                           {"logs/1.txt": note, "logs/8.log": note},
		"Convert the .txt files in logs/ from GBK to UTF-8": {"logs/1.txt": note},
		"Convert the files in logs/ to UTF-8, except 1.txt": {"logs/8.log": note},
		"把 a.txt 的编码改成带 BOM 的 UTF-8，现在是 GBK":                {"a.txt": "\ufeff" + note},
		"把 logs 目录下的 txt 文件转成 UTF-8，放到 out 目录，原文件不要动":       {"out/1.txt": note},
		"I can not read a.txt, as my editor expects UTF-8":  {"a.txt": note},
		"We need UTF-8, but a.txt is in GBK":                {"a.txt": note},
		"Save a.txt as b.txt in UTF-8":                      {"b.txt": note},
	} {
		for _, action := range []string{"convert", "export", "write"} {
			want := folder{"a.txt": gbk(note), "logs/1.txt": gbk(note), "logs/8.log": gbk(note), "logs/a.png": "\x89PNG\x00"}
			_, dir := converted(t, want, action, request)
			maps.Copy(want, changed)
			if got := contents(t, dir); !maps.Equal(got, want) {
				t.Errorf("%s, by %s: got %q", request, action, got)
			}
		}
	}
}

func TestGuidedExportsMergesAndCuts(t *testing.T) {
	a, _ := converted(t, folder{"in/a.md": "Alpha", "in/b.md": "Beta", "in/c.md": "Gamma", "in/d.txt": "Delta"},
		"export", "Convert all the Markdown files in in/ to PDF",
		"convert", "Merge c.pdf, a.pdf and b.pdf into all.pdf",
		"convert", "Make ba.pdf out of b.pdf and a.pdf",
		"convert", "Append a.pdf to the end of c.pdf and save the result as ca.pdf",
		"convert", "合并 a.pdf、b.pdf 和 c.pdf，存为 cab.pdf，c.pdf 放最前面",
		"write", "Combine b.md and d.txt into one PDF, bd.pdf",
		"convert", "Merge b.pdf, then c.pdf, and a.pdf into bca.pdf",
		"export", "b.md 转个 PDF，放到 输出 文件夹",
		"move", "Convert d.txt to d.docx",
		"convert", "把 in 文件夹里的 PDF 合并成 合集.pdf",
		"convert", "Save pages 2 to 3 of all.pdf as rest.pdf",
		"export", "把 all.pdf 的前两页存为 two.pdf",
		"convert", "把 all.pdf 的第 1 页和第 3 页存为 ends.pdf",
		"move", "Make PDFs of all the Markdown files in in/ and put them in a folder called more",
	)
	for file, want := range map[string]string{
		"all.pdf": "Gamma Alpha Beta", "合集.pdf": "Alpha Beta Gamma", "rest.pdf": "Alpha Beta",
		"two.pdf": "Gamma Alpha", "ends.pdf": "Gamma Beta", "ba.pdf": "Beta Alpha",
		"bca.pdf": "Beta Gamma Alpha", "输出/b.pdf": "Beta", "more/c.pdf": "Gamma",
		"ca.pdf": "Gamma Alpha", "cab.pdf": "Gamma Alpha Beta", "bd.pdf": "Beta Delta", "d.docx": "Delta", "in/d.txt": "Delta",
	} {
		result, err := a.Tools.Call(t.Context(), "read_file", []byte(`{"file_path":"`+file+`"}`))
		words := slices.DeleteFunc(strings.Fields(result.Text), func(word string) bool {
			return !slices.Contains([]string{"Alpha", "Beta", "Gamma", "Delta"}, word)
		})
		if got := strings.Join(words, " "); err != nil || got != want {
			t.Errorf("%s has %q, %v; want %q", file, got, err, want)
		}
	}
	for _, request := range []string{
		"Remove page 2 of all.pdf and save the rest as x.pdf",
		"把 all.pdf 的最后 2 页存为 x.pdf",
		"Save all.pdf from page 2 onward as x.pdf",
	} {
		a.Model = replying("action", `"convert"`)
		_, err := a.Run(t.Context(), request)
		if !errors.Is(err, agent.ErrNotDone) || !strings.Contains(err.Error(), "numbers") {
			t.Errorf("%s: got %v", request, err)
		}
	}
}

func TestGuidedPackingAndUnpacking(t *testing.T) {
	_, dir := converted(t, folder{"docs/a.txt": "1", "docs/sub/b.txt": "2", "c.txt": "3"},
		"convert", "把 docs 文件夹打包成 all.zip",
		"convert", "Unzip all.zip into out",
		"convert", "Zip c.txt",
		"convert", "解压 c.zip",
	)
	got := contents(t, dir)
	if got["out/docs/a.txt"] != "1" || got["out/docs/sub/b.txt"] != "2" || got["c/c.txt"] != "3" || len(got) != 8 {
		t.Errorf("got %q", slices.Sorted(maps.Keys(got)))
	}
}

func TestGuidedTablesChangeFormat(t *testing.T) {
	_, dir := converted(t, folder{"a.csv": gbk("编号,金额\r\n00123,5\r\n")},
		"export", "Turn a.csv into a.xlsx",
		"export", "把 a.xlsx 转成 JSON",
		"export", "Save a.xlsx as b.csv in GBK",
	)
	if got := contents(t, dir)["b.csv"]; !strings.HasPrefix(got, gbk("编号,金额")) {
		t.Errorf("got %q", got)
	}
	if got := contents(t, dir)["a.json"]; !strings.Contains(got, `"00123"`) || !strings.Contains(got, "金额") {
		t.Errorf("got %s", got)
	}
}

func TestOtherJobsDoNotSeeConvert(t *testing.T) {
	given := folder{"a.md": "x", "a.pdf": "%PDF-", "b.pdf": "%PDF-", "a.png": "x", "a.zip": "x", "a.ini": "charset=gbk"}
	for _, request := range []string{
		"把 a.md 导出为 notice.pdf",
		"Summarise a.pdf and b.pdf into one PDF, c.pdf",
		"How many pages has a.pdf?",
		"Copy a.png to b.png",
		"Rename a.zip to b.zip",
		"In a.ini change the charset to UTF-8",
	} {
		model := &script{turns: []any{errors.New("stop")}}
		a, _ := guided(t, model, given)
		_, _ = a.Run(t.Context(), request) // only the first question matters
		if menu := model.requests[0].Messages[0].Text; strings.Contains(menu, "convert") {
			t.Errorf("%s: %s", request, menu)
		}
	}
}
