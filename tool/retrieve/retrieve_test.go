package retrieve

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/kidglove/kidglove"
	"github.com/kidglove/kidglove/backend/local"
	"github.com/kidglove/kidglove/tool"
)

const indexName = "index #1%" // awkward in a URL

type folder struct {
	testing.TB
	root, state string
}

func newFolder(t testing.TB, files map[string]string) folder {
	f := folder{t, t.TempDir(), t.TempDir()}
	for name, content := range files {
		f.put(name, content)
	}
	return f
}

func (f folder) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f folder) put(name, content string) {
	f.must(os.MkdirAll(filepath.Dir(filepath.Join(f.root, name)), 0o755))
	f.must(os.WriteFile(filepath.Join(f.root, name), []byte(content), 0o644))
}

// open is like another process on the same index.
func (f folder) open(o Options, deny ...string) func(query string) result {
	ws, err := local.Open(f.root, &kidglove.Options{StateDir: f.state, Deny: deny, Encoding: "gbk"})
	f.must(err)
	o.Dir = filepath.Join(f.state, indexName)
	r := New(ws, &o)
	f.Cleanup(func() { r.Close(); ws.Close() })
	return func(query string) result {
		args, _ := json.Marshal(arguments{Query: query})
		got, err := tool.NewSet(r.Tool()).Call(f.Context(), "retrieve", args)
		if err != nil {
			f.Error(query, err)
			return result{}
		}
		return got.Data.(result)
	}
}

func expect(t *testing.T, r result, places string) {
	t.Helper()
	var got []string
	for _, p := range r.Passages {
		got = append(got, fmt.Sprintf("%s:%d", p.File, p.Line))
	}
	if strings.Join(got, " ") != places {
		t.Errorf("got %v, want %s", got, places)
	}
}

func TestQueries(t *testing.T) {
	ask := newFolder(t, map[string]string{
		"cat.md": "\n\n小猫很可爱\n", "gbk.txt": "\xd6\xa7\xb8\xb6\xbd\xd3\xbf\xda\r\n", "utf16.txt": "\xff\xfez\x00e\x00b\x00r\x00a\x00",
		"en.md": "The scheduler retries deployments at the café.", "a.go": "func parseConfig()", "wide.txt": "型号ＸＫ２００",
		"budget.txt": "12", "blob": "\x00\x01\x02zebra\x00\x00\x03", ".gitignore": "out/", "out/x": "zebra", ".env": "zebra",
		"mac.txt": strings.Repeat("filler line\r", 40) + "\rwalrus\r",
	}).open(Options{})
	for query, want := range map[string]string{
		"猫": "cat.md:3", "猫在哪里": "cat.md:3", "支付": "gbk.txt:1", "ZEBRAS": "utf16.txt:1", "deploy": "en.md:1", "cafe": "en.md:1",
		"parse_config": "a.go:1", "parseconfig": "a.go:1", "config": "a.go:1", "xk200": "wide.txt:1", "what is the budget": "budget.txt:1",
		"walrus": "mac.txt:42", `"retry* NEAR(q:`: "en.md:1", "absent": "",
	} {
		t.Run(query, func(t *testing.T) { expect(t, ask(query), want) })
	}
	if s := ask("zebra").Skipped; s.Binary != 1 || s.Ignored != 1 || s.Hidden != 1 {
		t.Errorf("skipped %+v", s)
	}
}

func TestATermCountsAsOftenAsItOccurs(t *testing.T) {
	files := map[string]string{"other.md": strings.Repeat("net2 nets0 network ", 10)}
	for _, times := range []int{1, 2, 3, 10, 20, 21} {
		files[fmt.Sprintf("%d.md", times)] = strings.Repeat("net ", times) + strings.Repeat("x ", 30-times)
	}
	expect(t, newFolder(t, files).open(Options{})("net"), "21.md:1 20.md:1 10.md:1 3.md:1 2.md:1 1.md:1")
}

func TestSplitLosesNothingAndNamesTheLine(t *testing.T) {
	random, pieces := rand.New(rand.NewPCG(1, 2)), []string{"\n", "\r\n", "# h", "word ", "句子。", strings.Repeat("长", 300)}
	for range 200 {
		text, joined := "\n", ""
		for range 100 {
			text += pieces[random.IntN(len(pieces))]
		}
		lines := strings.Split(text, "\n")
		for _, p := range split(text) {
			if first, _, _ := strings.Cut(p.Text, "\n"); len(p.Text) > longest || !strings.Contains(lines[p.Line-1], first) {
				t.Fatalf("line %d: %q", p.Line, p.Text)
			}
			joined += p.Text
		}
		if strings.Join(strings.Fields(joined), "") != strings.Join(strings.Fields(text), "") {
			t.Fatalf("text was lost from %q", text)
		}
	}
}

func TestFollowsTheFiles(t *testing.T) {
	f := newFolder(t, map[string]string{"a": "apple", "b": "apple pear"})
	ask := f.open(Options{})
	expect(t, ask("apple"), "a:1 b:1")
	f.put("a", "melon")
	f.must(os.Remove(filepath.Join(f.root, "b")))
	expect(t, ask("apple"), "")
	time.Sleep(2100 * time.Millisecond) // so that its stamp is trusted
	expect(t, ask("melon"), "a:1")
	f.put("a", "lemon")
	expect(t, ask("lemon"), "a:1")
}

func TestHiddenFilesAffectNothing(t *testing.T) {
	f := newFolder(t, map[string]string{"a": "salary review", "b": "lunch", "hr/pay": "salary salary"})
	restricted := f.open(Options{}, "hr/")
	before := restricted("salary")
	expect(t, f.open(Options{})("salary"), "hr/pay:1 a:1")
	if after := restricted("salary"); len(after.Passages) != 1 || !slices.Equal(before.Passages, after.Passages) {
		t.Errorf("%v became %v", before.Passages, after.Passages)
	}
}

func TestSharedAndDamagedIndex(t *testing.T) {
	f := newFolder(t, map[string]string{"a": "apple"})
	var callers sync.WaitGroup
	for range 4 {
		ask := f.open(Options{})
		callers.Go(func() { expect(t, ask("apple"), "a:1") })
	}
	callers.Wait()
	paths, _ := filepath.Glob(filepath.Join(f.state, "index*", "*.db"))
	sound, err := os.ReadFile(paths[0])
	f.must(err)
	for _, damaged := range []string{"not a database, however long", string(sound[:len(sound)/2]), strings.ReplaceAll(string(sound), "apple", "ample")} {
		f.must(os.WriteFile(paths[0], []byte(damaged), 0o600))
		got := f.open(Options{})("apple")
		expect(t, got, "a:1")
		if !strings.Contains(got.Text(), "damaged") {
			t.Error(got.Text())
		}
	}
}

func TestLimitsAreStated(t *testing.T) {
	f := newFolder(t, map[string]string{"a": strings.Repeat("fig ", 50), "b": strings.Repeat("fig ", 60), "c": strings.Repeat("fig ", 999)})
	got := f.open(Options{IndexTime: 1, FileBytes: 1000, ResultChars: 50})("fig")
	expect(t, got, "a:1")
	if got.Unindexed != 1 || got.Skipped.Failed != 1 || !got.Truncated || len(got.Passages[0].Text) > 50 {
		t.Errorf("%+v", got)
	}
}

func TestEmbeddings(t *testing.T) {
	var sent []string
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var in struct{ Input []string }
		if json.NewDecoder(r.Body).Decode(&in) != nil || in.Input[0] == "bread" {
			http.Error(w, "bad "+r.Header.Get("Authorization"), http.StatusInternalServerError)
			return
		}
		var data []any
		for _, text := range in.Input {
			data = append(data, map[string]any{"embedding": map[string][]int{"cat": {9, 1}, "猫": {8, 2}, "bread": {1, 9}, "a bread": {1, 9}}[text]})
		}
		sent = append(sent, in.Input...)
		_ = json.NewEncoder(w).Encode(map[string]any{"data": data})
	}))
	defer server.Close()
	f := newFolder(t, map[string]string{"x": "a bread", "y": "猫", "z": "secret"})
	f.open(Options{})("secret")
	ask := f.open(Options{Embeddings: &Embeddings{server.URL, "m", "sk-123"}}, "z")
	expect(t, ask("cat"), "y:1 x:1")
	expect(t, ask("cat"), "y:1 x:1")
	slices.Sort(sent)
	if !slices.Equal(sent, []string{"a bread", "cat", "cat", "猫"}) {
		t.Errorf("sent %q", sent)
	}
	got := ask("bread")
	expect(t, got, "x:1")
	if !strings.Contains(got.Text(), "words only") || strings.Contains(got.Text(), "sk-123") {
		t.Error(got.Text())
	}
}
