package agent_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/simplifiedchinese"

	"github.com/kidglove/kidglove/agent"
	"github.com/kidglove/kidglove/agent/internal/tokens"
	"github.com/kidglove/kidglove/document"
	"github.com/kidglove/kidglove/tool/convert"
	"github.com/kidglove/kidglove/tool/files"
	"github.com/kidglove/kidglove/tool/query"
	"github.com/kidglove/kidglove/tool/retrieve"
	"github.com/kidglove/kidglove/tool/terminal"
)

// These tests show what the loop does with given replies. What a real model replies is for the evaluation to show.

type folder = map[string]string

// fields is a scripted model for the guided loop. It gives each property of a schema its next value, in
// JSON, and then repeats the last. For a property that it has no value for, it takes the first choice.
type fields struct {
	values   map[string][]string
	requests []agent.Request
}

func replying(pairs ...string) *fields {
	f := &fields{values: map[string][]string{}}
	for i := 0; i < len(pairs); i += 2 {
		f.values[pairs[i]] = append(f.values[pairs[i]], pairs[i+1])
	}
	return f
}

func (f *fields) Reply(_ context.Context, request agent.Request, _ func(string)) (agent.Reply, error) {
	f.requests = append(f.requests, request)
	var schema struct {
		Properties map[string]struct{ Enum []json.RawMessage }
	}
	if err := json.Unmarshal(request.Schema, &schema); err != nil {
		return agent.Reply{}, err
	}
	reply := map[string]json.RawMessage{}
	for name, property := range schema.Properties {
		values := f.values[name]
		switch {
		case len(values) > 0:
			reply[name] = json.RawMessage(values[0])
			f.values[name] = values[min(1, len(values)-1):]
		case len(property.Enum) > 0:
			reply[name] = property.Enum[0]
		default:
			return agent.Reply{}, fmt.Errorf("the script has no %s for: %s", name, request.Messages[0].Text)
		}
	}
	text, err := json.Marshal(reply)
	return says(string(text)), err
}

func guided(t *testing.T, model agent.Model, given folder) (*agent.Agent, string) {
	t.Helper()
	ws, dir := workspace(t, given)
	documents := document.New(nil)
	retriever := retrieve.New(ws, &retrieve.Options{Documents: documents})
	t.Cleanup(func() {
		retriever.Close()
		documents.Close()
	})
	runner, err := terminal.New(ws, &terminal.Options{ApproveAll: true})
	if err != nil {
		t.Fatal(err)
	}
	tools := files.Tools(ws, &files.Options{Documents: documents, Checker: runner})
	tools = tools.With(retriever.Tool(), query.Tool(ws, &query.Options{Documents: documents})).With(runner.Tools(t.Context())...)
	tools = tools.With(convert.Tool(ws, &convert.Options{Documents: documents}))
	return &agent.Agent{Model: model, Tools: tools, Guided: true}, dir
}

func contents(t *testing.T, dir string) folder {
	t.Helper()
	found := folder{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(filepath.Join(dir, name))
		found[name] = string(data)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func gbk(text string) string {
	encoded, _ := simplifiedchinese.GBK.NewEncoder().String(text)
	return encoded
}

func TestGuidedActions(t *testing.T) {
	for _, c := range []struct {
		request     string
		model       *fields
		given, want folder
	}{
		{
			"把 conf.ini 里缓存的端口改成 6400",
			replying("action", `"edit"`, "changes", `[{"file":"conf.ini","line":"端口=80 (under [缓存])","old":"80","new":"6400"}]`),
			folder{"conf.ini": gbk("[数据库]\r\n端口=80\r\n[缓存]\r\n端口=80\r\n")},
			folder{"conf.ini": gbk("[数据库]\r\n端口=80\r\n[缓存]\r\n端口=6400\r\n")},
		},
		{
			"In menu.md change USD to EUR",
			replying("action", `"edit"`, "changes", `[{"file":"menu.md","line":"Tea 4 USD","old":"4 USD","new":"4 EUR"}]`),
			folder{"menu.md": "Tea 4 USD\nCake 7 USD\n"},
			folder{"menu.md": "Tea 4 EUR\nCake 7 EUR\n"},
		},
		{
			"In menu.md change USD to EUR for tea",
			replying("action", `"edit"`, "changes", `[{"file":"menu.md","line":"Tea 4 USD","old":"4 USD","new":"4 EUR"}]`),
			folder{"menu.md": "Tea 4 USD\nCake 7 USD\n"},
			folder{"menu.md": "Tea 4 EUR\nCake 7 USD\n"},
		},
		{
			"Fix the typo in a.md",
			replying("action", `"edit"`, "changes", `[{"file":"a.md","line":"We recieve it","old":"recieve","new":"receive"}]`), //nolint:misspell // the typo is the input
			folder{"a.md": "We recieve it\n"}, //nolint:misspell // the typo is the input
			folder{"a.md": "We receive it\n"},
		},
		{
			"In db.ini set the host to b2 and the size to 25",
			replying("action", `"edit"`,
				"changes", `[{"file":"db.ini","line":"host=a1","old":"a1","new":"b2"}]`,
				"changes", `[{"file":"db.ini","line":"[db]","old":"host=a1 port=5 size=10","new":"host=b2 port=5 size=25"}]`),
			folder{"db.ini": "[db]\nhost=a1\nport=5\nsize=10\n"},
			folder{"db.ini": "[db]\nhost=b2\nport=5\nsize=25\n"},
		},
		{
			"In plan.md the deadline moved from 3 May to 17 May",
			replying("action", `"edit"`, "changes", `[{"file":"plan.md","line":"Due 3 May.","old":"3","new":"17"}]`),
			folder{"plan.md": "Due 3 May.\n3 copies\nNone after 3 May.\n"},
			folder{"plan.md": "Due 17 May.\n3 copies\nNone after 17 May.\n"},
		},
		{
			"Bump the version in a.json to 2",
			replying("action", `"edit"`,
				"changes", `[{"file":"a.json","line":"{\"version\": 1}","old":"1}","new":"2"}]`,
				"changes", `[{"file":"a.json","line":"{\"version\": 1}","old":"1","new":"2"}]`),
			folder{"a.json": `{"version": 1}`},
			folder{"a.json": `{"version": 2}`},
		},
		{
			"看看 a.ini 的端口哪里错了，并改成 81",
			replying("action", `"send"`, "action", `"finish"`, "changes", `[{"file":"a.ini","line":"port=80","old":"80","new":"81"}]`),
			folder{"a.ini": "port=80\n"},
			folder{"a.ini": "port=81\n"},
		},
		{
			"When does the lease end? Write the year to end.txt",
			replying("from", `"request"`, "read", `"lease"`, "content", `"2028"`),
			folder{"lease.txt": "It ends in 2028."},
			folder{"lease.txt": "It ends in 2028.", "end.txt": "2028\n"},
		},
		{
			"Draft a reply to tom.txt and save it as reply.txt",
			replying("action", `"write"`, "content", `"Sorry about order 55."`),
			folder{"tom.txt": "Order 55 broke."},
			folder{"tom.txt": "Order 55 broke.", "reply.txt": "Sorry about order 55.\n"},
		},
		{
			"Turn talk.txt into minutes, out.md",
			replying("action", `"write"`, "content", `"We launch on 22 June. Raj orders badges."`),
			folder{"talk.txt": "launch 22 June\nRaj orders badges\nnewsletter paused\n"},
			folder{
				"talk.txt": "launch 22 June\nRaj orders badges\nnewsletter paused\n",
				"out.md":   "We launch on 22 June. Raj orders badges.\n\n## Also in the notes\n\n- newsletter paused\n",
			},
		},
		{
			"Save only the Ann rows of a.csv as b.csv",
			replying("action", `"export"`, "calculate", `["list"]`),
			folder{"a.csv": "who,n\nAnn,1\nBob,2\n"},
			folder{"a.csv": "who,n\nAnn,1\nBob,2\n", "b.csv": "\ufeffwho,n\r\nAnn,1\r\n"},
		},
		{
			"Remove the line about the fax from a.md",
			replying("action", `"edit"`,
				"changes", `[{"file":"a.md","line":"# Office","old":"# Office","new":""}]`,
				"changes", `[{"file":"a.md","line":"The fax is broken","old":"fax","new":""}]`),
			folder{"a.md": "# Office\nThe fax is broken\nTea\n"},
			folder{"a.md": "# Office\nTea\n"},
		},
		{
			"Mark the dentist as done in a.md",
			replying("action", `"edit"`, "changes", `[{"file":"a.md","line":"- [ ] Dentist","old":"Dentist","new":""}]`),
			folder{"a.md": "- [ ] Milk\n- [ ] Dentist\n"},
			folder{"a.md": "- [ ] Milk\n- [x] Dentist\n"},
		},
		{
			"Add *.log to .gitignore",
			replying("action", `"append"`, "text", `".gitignore\n*/*.log"`),
			folder{".gitignore": "dist\n"},
			folder{".gitignore": "dist\n*.log\n"},
		},
		{
			"在 a.md 最后加一条：交预算",
			replying("action", `"append"`, "text", `"提交"`),
			folder{"a.md": "9. 订会议室\n"},
			folder{"a.md": "9. 订会议室\n10. 交预算\n"},
		},
		{
			"把 临时 文件夹改名为 草稿",
			replying("action", `"move"`),
			folder{"临时/a.txt": "1", "临时/子/b.txt": "2"},
			folder{"草稿/a.txt": "1", "草稿/子/b.txt": "2"},
		},
		{
			"Move the folder tmp into old",
			replying("action", `"move"`),
			folder{"tmp/sub/b.txt": "2", "old/a.txt": "1"},
			folder{"old/tmp/sub/b.txt": "2", "old/a.txt": "1"},
		},
		{
			"把 a.txt 复制为 6月月报.txt",
			replying("action", `"export"`),
			folder{"a.txt": "x", "旧/月报.txt": "y"},
			folder{"a.txt": "x", "旧/月报.txt": "y", "6月月报.txt": "x"},
		},
		{
			"Add Bo to the guest list, a.txt",
			replying("action", `"write"`, "text", `"Bo"`),
			folder{"a.txt": "Al\n"},
			folder{"a.txt": "Al\nBo\n"},
		},
		{
			"File a.txt under deals as b.txt",
			replying("action", `"move"`),
			folder{"a.txt": "x", "deals/c.txt": "y"},
			folder{"deals/b.txt": "x", "deals/c.txt": "y"},
		},
		{
			"a.h 里缓冲区大小改成 2048",
			replying("action", `"edit"`, "changes", `[{"file":"a.h","line":"#define BUF_SIZE 512","old":"BUF_SIZE","new":"2048"}]`),
			folder{"a.h": "#define BUF_SIZE 512\n"},
			folder{"a.h": "#define BUF_SIZE 2048\n"},
		},
		{
			"给 a.ini 做个备份",
			replying("action", `"export"`),
			folder{"a.ini": "x=1"},
			folder{"a.ini": "x=1", "a.ini.bak": "x=1"},
		},
		{
			"Take Bo out of list.md",
			replying("action", `"edit"`, "changes", `[{"file":"list.md","line":"- Bo","old":"Bo","new":""}]`),
			folder{"list.md": "- Bob\n- Bo\n- Cy\n"},
			folder{"list.md": "- Bob\n- Cy\n"},
		},
		{
			"Rename load to load_all everywhere",
			replying("action", `"replace"`, "old", `"load"`, "new", `"load_all"`),
			folder{"a.py": "def load(): download()\n", "d/b.py": "load(); load()\n", "c.py": "reload()\n"},
			folder{"a.py": "def load_all(): download()\n", "d/b.py": "load_all(); load_all()\n", "c.py": "reload()\n"},
		},
		{
			`Add the line "Call Ann" to todo.txt`,
			replying("action", `"append"`, "text", `"Buy milk\ncall ann"`),
			folder{"todo.txt": "Buy milk"},
			folder{"todo.txt": "Buy milk\nCall Ann\n"},
		},
		{
			"把草稿.txt改名为终稿.txt",
			replying("action", `"move"`),
			folder{"d/草稿.txt": "x"},
			folder{"d/终稿.txt": "x"},
		},
		{
			"Move all the .log files into the logs folder",
			replying("action", `"move"`, "folder", `"logs"`),
			folder{"a.log": "1", "b.log": "2", "c.txt": "3"},
			folder{"logs/a.log": "1", "logs/b.log": "2", "c.txt": "3"},
		},
		{
			"Delete the .tmp files in cache/ except b.tmp",
			replying("action", `"delete"`),
			folder{"cache/a.tmp": "1", "cache/b.tmp": "2", "cache/c.dat": "3", "d.tmp": "4"},
			folder{"cache/b.tmp": "2", "cache/c.dat": "3", "d.tmp": "4"},
		},
		{
			"Copy 旧.txt to new.txt",
			replying("action", `"export"`),
			folder{"旧.txt": gbk("中文的内容\r\n")},
			folder{"旧.txt": gbk("中文的内容\r\n"), "new.txt": gbk("中文的内容\r\n")},
		},
		{
			"Copy a.txt and name it site plan.txt",
			replying("action", `"export"`),
			folder{"a.txt": "x", "plan.txt": "y"},
			folder{"a.txt": "x", "plan.txt": "y", "site plan.txt": "x"},
		},
		{
			"Rename a.txt to Q3 Site Plan.txt",
			replying("action", `"move"`),
			folder{"a.txt": "x"},
			folder{"Q3 Site Plan.txt": "x"},
		},
		{
			"把 a.txt 复制到 备份/第3周 记录.txt",
			replying("action", `"export"`),
			folder{"a.txt": "x"},
			folder{"a.txt": "x", "备份/第3周 记录.txt": "x"},
		},
		{
			"Copy a.txt to site plan.txt",
			replying("action", `"export"`, "name", `"site plan.txt"`),
			folder{"a.txt": "x"},
			folder{"a.txt": "x", "site plan.txt": "x"},
		},
		{
			"Set the port to 90 for a.ini",
			replying("action", `"edit"`, "changes", `[{"file":"a.ini","line":"port=80","old":"80","new":"90"}]`),
			folder{"a.ini": "port=80\n"},
			folder{"a.ini": "port=90\n"},
		},
		{
			"Make a copy of a.txt. Plain text, Site plan.txt",
			replying("action", `"export"`),
			folder{"a.txt": "x"},
			folder{"a.txt": "x", "Site plan.txt": "x"},
		},
		{
			"Boil the nightly door logs down to a digest, in out.txt",
			replying("action", `"write"`, "from", `"files"`, "read", `"nightly door"`, "document", `"digest"`, "form", `"join"`),
			folder{"door/N1 gala.txt": "Old Mill Hall door log\n1\n", "door/N2 talk.txt": "Old Mill Hall door log\n2\n", "door/keys.txt": "9"},
			folder{
				"door/N1 gala.txt": "Old Mill Hall door log\n1\n", "door/N2 talk.txt": "Old Mill Hall door log\n2\n", "door/keys.txt": "9",
				"out.txt": "Old Mill Hall door log\n1\n\nOld Mill Hall door log\n2\n",
			},
		},
		{
			"把汇报按顺序拼接起来，存到 out.txt",
			replying("action", `"write"`, "from", `"files"`, "read", `"汇报"`, "document", `"全文"`, "form", `"join"`),
			folder{"四月九日汇报.txt": "9\n", "四月十日汇报.txt": "10\n", "四月十一日汇报.txt": "11\n"},
			folder{"四月九日汇报.txt": "9\n", "四月十日汇报.txt": "10\n", "四月十一日汇报.txt": "11\n", "out.txt": "9\n\n10\n\n11\n"},
		},
		{
			"Copy a.txt as text file b.txt",
			replying("action", `"export"`),
			folder{"a.txt": "x"},
			folder{"a.txt": "x", "b.txt": "x"},
		},
		{
			"The shift notes are all there, so write up the week in week.txt",
			replying("action", `"write"`, "from", `"request"`, "document", `"week"`, "form", `"join"`, "read", `"shift notes"`),
			folder{"shift notes 1.txt": "one\n", "shift notes 2.txt": "two\n"},
			folder{"shift notes 1.txt": "one\n", "shift notes 2.txt": "two\n", "week.txt": "one\n\ntwo\n"},
		},
		{
			"We meet in the library. Save the place in place.txt",
			replying("action", `"write"`, "from", `"request"`, "content", `"Saved place.txt."`, "content", `"library"`),
			folder{},
			folder{"place.txt": "library\n"},
		},
		{
			"Concatenate a.txt and b.txt into c.txt, then delete a.txt",
			replying("action", `"write"`, "action", `"delete"`, "document", `"text"`, "form", `"join"`),
			folder{"a.txt": "one\n", "b.txt": "two\n"},
			folder{"b.txt": "two\n", "c.txt": "one\n\ntwo\n"},
		},
		{
			"Put the prices from offer.txt into prices.csv",
			replying("action", `"write"`, "columns", `["item","price"]`,
				"rows", `[{"item":"=tea","price":"4 EUR"},{"item":"cake, big","price":"17 EUR"}]`),
			folder{"offer.txt": "Tea is 4 EUR, a big cake 17."},
			folder{"offer.txt": "Tea is 4 EUR, a big cake 17.", "prices.csv": "item,price (EUR)\n'=tea,4\n\"cake, big\",17\n"},
		},
		{
			"Save the total from bill.txt in total.txt",
			replying("action", `"write"`, "content", `"418"`, "content", `"481"`),
			folder{"bill.txt": "Total: 481"},
			folder{"bill.txt": "Total: 481", "total.txt": "481\n"},
		},
	} {
		t.Run(c.request, func(t *testing.T) {
			a, dir := guided(t, c.model, c.given)
			outcome, err := a.Run(t.Context(), c.request)
			if err != nil || outcome.Answer == "" {
				t.Fatalf("got %+v, %v", outcome, err)
			}
			if got := contents(t, dir); !maps.Equal(got, c.want) {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestAGuidedJobThatCannotBeDoneSaysSoAndChangesNothing(t *testing.T) {
	given := folder{"bill.txt": "Total: 481\n", "x/a.txt": "", "y/a.txt": "", ".env": "KEY=1\n", "old.md": "mine\n"}
	given["app.conf"] = "port = 80\n"
	writing := func(content string) *fields { return replying("action", `"write"`, "content", content) }
	editing := func(old, replacement string) *fields {
		change := fmt.Sprintf(`[{"file":"bill.txt","line":"Total: 481","old":%q,"new":%q}]`, old, replacement)
		return replying("action", `"edit"`, "changes", change)
	}
	for _, c := range []struct {
		request string
		model   agent.Model
		reason  string
	}{
		{"Summarise report.txt into short.md", replying(), "no file report.txt"},
		{"Copy the key from .env into key.txt", replying(), "denied"},
		{"Delete a.txt", replying(), "x/a.txt, y/a.txt"},
		{"把这 3 份日报合并成周报,存到 week.md", replying("read", `"日报"`), "not found"},
		{"Save the total from bill.txt in total.txt", writing(`"418"`), "418"},
		{"Save the total from bill.txt in total.json", writing(`"{481"`), "not valid JSON"},
		{"Save the total from bill.txt in ../total.txt", writing(`"481"`), "outside_workspace"},
		{"Save the total from bill.txt to old.md", writing(`"481"`), "old.md exists"},
		{"Pack bill.txt into bill.tar", writing(`"481"`), ".tar"},
		{"Make a UTF-16 copy of bill.txt", replying("action", `"convert"`), "asks for a copy"},
		{"Email bill.txt to my boss", replying("action", `"send"`), "no action"},
		{"Email bill.txt to my boss", replying("action", `"export"`), "no name, format or folder"},
		{"Fix the typo in bill.txt", editing("Total", "Amount"), "does not ask for amount"},
		{"Change the timeout in app.conf to 60", replying("action", `"edit"`,
			"changes", `[{"file":"app.conf","line":"port = 80","old":"80","new":"60"}]`), "does not speak of port"},
		{"按公司模板把 bill.txt 做成 a.docx", replying(), "template that the request speaks of was not found"},
		{"Book me a flight", replying("action", `"answer"`), "no action"},
		{"把王总的纪要翻译成英文，存成 en.md", replying("from", `"request"`), "not found"},
		{"Who sent bill.txt? Save the name in who.txt", writing(`"Not specified."`), "do not have the answer"},
		{"Sort bill.txt", editing("Total: 481", ""), "does not ask to remove"},
		{"Turn the standups into a summary, week.md", replying("from", `"request"`), "not found"},
		{"Add up bill.txt", replying("action", `"compute"`, "action", `"answer"`, "command", `"awk '{n+=$1}'"`, "answer", `"7"`), "7"},
		{"What does bill.txt come to?", replying("action", `"answer"`, "answer", `"500"`), "500"},
		{"What does bill.txt come to?", &script{turns: []any{says(`{"action":"dance"}`)}}, "schema"},
		{"What does bill.txt come to?", &script{turns: []any{truncated(says(`{"action":"delete"}`))}}, "did not come to an end"},
	} {
		t.Run(c.request, func(t *testing.T) {
			a, dir := guided(t, c.model, given)
			_, err := a.Run(t.Context(), c.request)
			if !errors.Is(err, agent.ErrNotDone) || !strings.Contains(err.Error(), c.reason) {
				t.Errorf("got %v, want a word of %q", err, c.reason)
			}
			if got := contents(t, dir); !maps.Equal(got, given) {
				t.Errorf("the files are now %q", got)
			}
		})
	}
}

func TestAGuidedJobWithOneOfTwoOutputsIsNotDone(t *testing.T) {
	a, dir := guided(t, replying("action", `"write"`, "from", `"request"`, "content", `"Closed"`), nil)
	outcome, err := a.Run(t.Context(), "Write the word Closed to sign.txt and to ../sign.txt")
	if !errors.Is(err, agent.ErrNotDone) || !strings.Contains(outcome.Answer, "sign.txt") || contents(t, dir)["sign.txt"] != "Closed\n" {
		t.Errorf("got %+v, %v", outcome, err)
	}
}

func TestAFileThatIsOnlyReadIsNotOfferedForEditing(t *testing.T) {
	model := replying("content", `"报价单"`)
	a, _ := guided(t, model, folder{"记录.txt": "张敏负责报价单。"})
	if _, err := a.Run(t.Context(), "从 记录.txt 里提取待办事项，存到 待办.md"); err != nil {
		t.Fatal(err)
	}
	if offered := string(model.requests[0].Schema); !strings.Contains(offered, `"write"`) || strings.Contains(offered, `"edit"`) {
		t.Errorf("the model may choose %s", offered)
	}
}

func TestAnExportedTextKeepsItsLinesAndSigns(t *testing.T) {
	for _, writer := range []string{"convert", "write_file"} {
		a, dir := guided(t, replying("action", `"export"`), folder{"memo.txt": "To: *all*\n# 2 <b>\n"})
		a.Tools, _ = a.Tools.Only("glob", "read_file", "write_file", writer)
		if _, err := a.Run(t.Context(), "Export memo.txt as HTML"); err != nil {
			t.Fatal(err)
		}
		page := contents(t, dir)["memo.html"]
		if !strings.Contains(page, "To: *all*<br>") || !strings.Contains(page, "# 2 &lt;b&gt;") {
			t.Errorf("with %s, got %s", writer, page)
		}
	}
}

func TestTheNamedCheckJudgesAGuidedFix(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("the check needs sh")
	}
	attempt := func(line string) string { return fmt.Sprintf(`[{"file":"v.txt","line":"red","new_line":%q}]`, line) }
	for second, want := range map[string]string{"green": "green\n", "pink": "red\n"} {
		model := replying("action", `"edit"`, "cause", `"the colour"`, "changes", attempt("blue"), "changes", attempt(second))
		a, dir := guided(t, model, folder{"v.txt": "red\n", "check.sh": "grep -q green v.txt\n"})
		_, err := a.Run(t.Context(), "Fix v.txt so that sh check.sh passes")
		if got := contents(t, dir)["v.txt"]; got != want || errors.Is(err, agent.ErrNotDone) != (second == "pink") {
			t.Errorf("after %s the file is %q, with %v", second, got, err)
		}
	}
}

func TestAGuidedMergeKeepsEverySentenceWithinASmallContext(t *testing.T) {
	const contextTokens = 4096
	given := folder{"模板/日报模板.txt": "日报\n今日完成：\n", "旧/周报-49.md": "# 周报\n上周处理了 777 单。\n"}
	for n := range 2000 {
		given[fmt.Sprintf("订单/%04d.txt", n)] = fmt.Sprintf("订单 %d 已发货", n)
	}
	model := replying("action", `"write"`, "read", `"日报"`, "document", `"周报"`, "form", `"report"`,
		"title", `"周报"`, "headings", `["成果","问题"]`)
	a, dir := guided(t, model, given)
	a.ContextTokens = contextTokens
	var sentences []string
	for day := 8; day <= 10; day++ {
		text := fmt.Sprintf("# 日报 12-%d\n\n## 今日完成\n\n", day)
		for n := range 60 {
			sentence := fmt.Sprintf("第 %d 天检修了 %d 号机组，更换轴承与密封圈，振动恢复正常。", day, n)
			sentences = append(sentences, sentence)
			text += "- " + sentence + "\n"
		}
		arguments, _ := json.Marshal(map[string]string{"file_path": fmt.Sprintf("班组/日报-12-%d.docx", day), "content": text})
		if _, err := a.Tools.Call(t.Context(), "write_file", arguments); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := a.Run(t.Context(), "把日报合成一份周报,存到 out/week.md"); err != nil {
		t.Fatal(err)
	}
	report := contents(t, dir)["out/week.md"]
	rest := report
	for _, sentence := range sentences {
		var found bool
		_, rest, found = strings.Cut(rest, sentence)
		if !found {
			t.Fatalf("%q is missing or out of order in:\n%s", sentence, report)
		}
	}
	if strings.Contains(report, "777") || strings.Contains(report, "模板") {
		t.Errorf("another file got into:\n%s", report)
	}
	for _, request := range model.requests {
		if size := tokens.Count(request.System+request.Messages[0].Text) + request.MaxTokens; size > contextTokens {
			t.Errorf("a step may take %d tokens", size)
		}
	}
}

// A small model may take any phrase of the request for the name of the sources.
func TestAReportFindsTheSeriesThatTheRequestNames(t *testing.T) {
	given := folder{
		"锅炉房/巡检记录 03-02 甲.txt": "巡检记录\n压力 11 巴。\n",
		"锅炉房/巡检记录 03-03 乙.txt": "巡检记录\n压力 22 巴。\n",
		"锅炉房/巡检记录 03-04 甲.txt": "巡检记录\n压力 33 巴。\n",
		"锅炉房/电话.txt":           "分机 99。\n",
		"旧/简报-1.txt":           "简报\n压力 99 巴。\n",
		"旧/简报-2.txt":           "简报\n压力 99 巴。\n",
	}
	for i := range 30 {
		given[fmt.Sprintf("锅炉房/领料/单-%d.txt", i)] = "领料 99 件。\n"
	}
	for _, subject := range []string{"巡检记录", "锅炉房", "简报", "能不能"} {
		t.Run(subject, func(t *testing.T) {
			model := replying("action", `"write"`, "read", `"`+subject+`"`,
				"document", `"简报"`, "form", `"report"`, "title", `"简报"`, "headings", `["情况","问题"]`)
			a, dir := guided(t, model, given)
			_, err := a.Run(t.Context(), "能不能把锅炉房的巡检记录合并成一份简报？存到 out.md")
			if err != nil {
				t.Fatal(err)
			}
			report := contents(t, dir)["out.md"]
			for figure, want := range map[string]bool{"11": true, "22": true, "33": true, "99": false} {
				if strings.Contains(report, figure) != want {
					t.Errorf("has %s: %v, in:\n%s", figure, !want, report)
				}
			}
		})
	}
}

func TestEitherLoopContinuesAGuidedConversation(t *testing.T) {
	a, dir := guided(t, replying("action", `"export"`, "from", `"request"`, "content", `"Room 302"`), nil)
	var calls []string
	a.OnEvent = func(e agent.Event) {
		if e.Kind == agent.CallFinished {
			calls = append(calls, e.Call.Name)
		}
	}
	var past agent.Conversation
	for _, request := range []string{"Note in room.md that we meet in room 302", "Now copy that to b.md"} {
		if _, err := a.Continue(t.Context(), &past, request); err != nil {
			t.Fatal(err)
		}
	}
	if got := contents(t, dir)["b.md"]; got != "Room 302\n" || strings.Join(calls, " ") != "write_file apply_changes" {
		t.Errorf("the copy is %q, after the calls %q", got, calls)
	}

	ordinary := &script{turns: []any{says("ok")}}
	a.Model, a.Guided = ordinary, false
	if _, err := a.Continue(t.Context(), &past, "Thanks"); err != nil {
		t.Fatal(err)
	}
	messages := ordinary.requests[0].Messages
	if messages[1].Calls[0].ID != messages[2].CallID || !strings.Contains(messages[2].Text, "room.md") {
		t.Errorf("the ordinary loop is shown %+v", messages)
	}
}

func TestWhatACommandPrintsIsNotRetypedOrGuessed(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("the commands need sh")
	}
	a, dir := guided(t, replying(), folder{"gen.sh": "echo 'row  1'; echo 2\n", "app.log": "a\nb\nc\n"})
	if _, err := a.Run(t.Context(), "Run sh gen.sh and save what it prints to out.txt"); err != nil {
		t.Fatal(err)
	}
	if got := contents(t, dir)["out.txt"]; got != "row  1\n2\n" {
		t.Errorf("got %q", got)
	}
	a.Model = replying("action", `"answer"`, "command", `"grep -c '' app.log"`)
	outcome, err := a.Run(t.Context(), "How many lines does app.log have?")
	if err != nil || !strings.HasSuffix(outcome.Answer, "\n3") {
		t.Errorf("got %q, %v", outcome.Answer, err)
	}
}

func TestAGuidedFollowUpUsesTheLastFileOrResult(t *testing.T) {
	a, dir := guided(t, nil, folder{"a.ini": "port=80\n", "b.ini": "port=80\n", "n.csv": "who,n\nAnn,1\nAnn,2\nB|o,4\n"})
	editing := func(old, replacement string) *fields {
		return replying("action", `"edit"`, "changes",
			fmt.Sprintf(`[{"file":"a.ini","line":"port=%[1]s","old":%[1]q,"new":%[2]q}]`, old, replacement))
	}
	var past agent.Conversation
	for _, turn := range []struct {
		request string
		model   *fields
	}{
		{"Set the port in a.ini to 70", editing("80", "70")},
		{"Actually make it 71", editing("70", "71")},
		{"Now move it into the old folder", replying("action", `"move"`)},
		{"Total n.csv by who", totalling()},
		{"Save that as sums.csv", replying("action", `"export"`)},
	} {
		a.Model = turn.model
		if _, err := a.Continue(t.Context(), &past, turn.request); err != nil {
			t.Fatalf("%s: %v", turn.request, err)
		}
	}
	got := contents(t, dir)
	if got["old/a.ini"] != "port=71\n" || !strings.HasSuffix(got["sums.csv"], "who,Total n\nAnn,3\nB|o,4\n") {
		t.Errorf("got %q", got)
	}
}

func TestKidgloveAndNotTheModelFindsTheCheapest(t *testing.T) {
	model := replying("action", `"answer"`, "read", `"quote"`, "answer", `"Birch"`)
	a, _ := guided(t, model, folder{"quotes/a.txt": "Alder: 1,180", "quotes/b.txt": "Birch: 950", "quotes/c.txt": "Cedar: 4620"})
	if _, err := a.Run(t.Context(), "Which quote is the cheapest?"); err != nil {
		t.Fatal(err)
	}
	last := model.requests[len(model.requests)-1].Messages[0].Text
	if !strings.Contains(last, "Birch") || strings.Contains(last, "Alder") || strings.Contains(last, "Cedar") {
		t.Errorf("the answer is written from %s", last)
	}
}
