package query_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/kidglove/kidglove"
	"github.com/kidglove/kidglove/backend/local"
	"github.com/kidglove/kidglove/backend/memory"
	"github.com/kidglove/kidglove/document"
	"github.com/kidglove/kidglove/tool"
	"github.com/kidglove/kidglove/tool/query"
)

type object = map[string]any

// A bench is a workspace with the tool.
type bench struct {
	*testing.T
	ws    *kidglove.Workspace
	tools tool.Set
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// inMemory takes names and contents in turn.
func inMemory(t *testing.T, files ...string) *bench {
	b := &bench{T: t, ws: must(memory.New(nil))}
	t.Cleanup(func() { b.ws.Close() })
	for i := 0; i < len(files); i += 2 {
		b.put(files[i], files[i+1])
	}
	return b.with(b.ws, query.Options{})
}

func onDisk(t *testing.T, dir string, options kidglove.Options) *bench {
	options.StateDir = t.TempDir()
	b := &bench{T: t, ws: must(local.Open(dir, &options))}
	t.Cleanup(func() { b.ws.Close() })
	return b.with(b.ws, query.Options{})
}

func (b *bench) with(files kidglove.Files, options query.Options) *bench {
	options.Documents = document.New(nil)
	return &bench{T: b.T, ws: b.ws, tools: tool.NewSet(query.Tool(files, &options))}
}

func (b *bench) put(name, content string) { must(b.ws.WriteFile(b.Context(), name, []byte(content))) }
func (b *bench) get(name string) string   { return string(must(b.ws.ReadFile(b.Context(), name))) }

func (b *bench) call(arguments object) (tool.Result, error) {
	return b.tools.Call(b.Context(), "query", must(json.Marshal(arguments)))
}

func field(result tool.Result, name string) string {
	var data map[string]json.RawMessage
	if err := json.Unmarshal(must(json.Marshal(result.Data)), &data); err != nil {
		panic(err)
	}
	return string(data[name])
}

// want checks the rows, given as JSON, and that the text has each phrase. It returns the text.
func (b *bench) want(sql, rows string, phrases ...string) string {
	b.Helper()
	result, err := b.call(object{"sql": sql})
	if err != nil {
		b.Errorf("%s: %v", sql, err)
		return ""
	}
	if got := field(result, "rows"); got != rows {
		b.Errorf("%s\n got %s\nwant %s\n%s", sql, got, rows, result.Text)
	}
	b.has(result.Text, phrases...)
	return result.Text
}

func (b *bench) has(text string, phrases ...string) {
	b.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			b.Errorf("%q is missing from:\n%s", phrase, text)
		}
	}
}

func (b *bench) fails(code string, arguments object, phrases ...string) {
	b.Helper()
	result, err := b.call(arguments)
	if tool.ErrorCode(err) != code {
		b.Errorf("%v: got %v %s, want %s", arguments, err, result.Text, code)
		return
	}
	b.has(err.Error(), phrases...)
}

func sql(text string) object { return object{"sql": text} }

func TestATablesDigitsAreNoNoise(t *testing.T) {
	b := inMemory(t, "t.csv", "id,n\n00123,121.4737012345678\n7,0.10\n", "long.csv", "n\n1234567890123.4567\n")
	b.want("SELECT * FROM 't.csv'", `[["00123",121.4737012345678],["7",0.1]]`, "| 121.4737012345678 |")
	b.want("SELECT MAX(n), MIN(n) + 0.2 FROM 't.csv'", `[[121.4737012345678,0.3]]`)
	b.want("SELECT n FROM 'long.csv'", `[[1234567890123.4568]]`, `"1234567890123.4567" became 1234567890123.4568`)
}

func TestSQLitesTrapsAreClosed(t *testing.T) {
	b := inMemory(t, "t.csv", "a,b,c,d\n7,2,0.1,12箱\n8,暂无,0.2,3箱\n9,4,-0.3,\n")
	b.want("SELECT a / b, a || 'x' FROM 't.csv' LIMIT 1", `[[3.5,"7x"]]`, "| a / b |")
	b.want("SELECT SUM(a > 7) / COUNT(*) * 3, '1/2' /* 1/2 */ FROM 't.csv';", `[[2,"1/2"]]`)
	b.want("SELECT SUM(c), SUM(c) = 0, 0.1 + 0.2, ROUND(1.005, 2), ROUND(-1250, -2) FROM 't.csv'", `[[0,1,0.3,1.01,-1300]]`)
	b.want("SELECT SUM(c) OVER (ROWS 1 PRECEDING) FROM 't.csv'", `[[0.1],[0.3],[-0.1]]`)
	b.want("SELECT SUM(b), AVG(b), MAX(b) FROM 't.csv'", `[[6,3,4]]`, `"暂无" in B3`)
	b.want("SELECT a FROM 't.csv' WHERE b > 3", `[[9]]`, "took as NULL")
	b.want("SELECT x * 2 FROM (SELECT b AS x FROM 't.csv')", `[[4],[null],[8]]`)
	b.want("SELECT b FROM 't.csv' WHERE b = '暂无' OR b = '2'", `[[2],["暂无"]]`)
	b.want("SELECT SUM(d) FROM 't.csv'", `[[null]]`, "12箱")
	b.want("SELECT d * 2 FROM 't.csv' LIMIT 1", `[[24]]`, "only the first digits")
	b.want("SELECT SUM(REPLACE(d, '箱', '')) FROM 't.csv'", `[[15]]`)
	b.want("SELECT SUM('a') FROM 't.csv'", `[[null]]`, "single quotes is text")
	b.want("SELECT 1 WHERE 'x' NOT IN (SELECT d FROM 't.csv')", `[]`, "IS NOT NULL")
	b.fails("invalid_argument", sql(`SELECT SUM("amount") FROM 't.csv'`), "amount", "| a | b | c | d |", "0.1")
	b.fails("invalid_argument", sql(`SELECT a b c FROM 't.csv'`), "syntax error", "| a | b | c | d |")
	b.fails("invalid_argument", sql(`SELECT * FROM t.csv`), "single quotes")
	b.fails("invalid_argument", sql(`SELECT * FROM 't.csv', 'T.csv'`), "cannot tell")
	b.fails("invalid_argument", sql(`SELECT * FROM 't.csv' WHERE a = ?`), "parameter")
	b.fails("invalid_argument", sql(`SELECT 1e999`), "too large")

	b.fails("invalid_argument", sql(`SELECT a，b FROM 't.csv'`), "full-width")

	b.put("u.csv", "a,b,paid\n1200.5,1200.4,2026-01-31 08:30\n")
	b.want("SELECT a FROM 'u.csv' WHERE paid BETWEEN '2026-01-01' AND '2026-01-31'", `[]`, `date("paid")`)
	b.want("SELECT a - b, SUM(a) - SUM(b) FROM 'u.csv'", `[[0.1,0.1]]`)
}

func TestColumnsGetOneType(t *testing.T) {
	b := inMemory(t, "t.csv", "code,id,day,rate,version,net\n"+
		"00123,110101199003071234,2026/1/5,12%,beta,(4)\n456,110101199003071235,2026年2月5日,,1.10,5-\n7,,,0.5,rc,10\n")
	b.want("SELECT * FROM 't.csv' LIMIT 2", `[["00123","110101199003071234","2026-01-05",0.12,"beta",-4],`+
		`["456","110101199003071235","2026-02-05",null,"1.10",-5]]`)
	b.want("SELECT code FROM 't.csv' WHERE code = 456 AND day > '2026-01-31'", `[["456"]]`)
	b.want("SELECT MAX(day) FROM 't.csv' WHERE day > 20260101", `[[null]]`, "holds dates")
}

func TestAGlobJoinsFilesByColumnName(t *testing.T) {
	b := inMemory(t, "y/1.csv", "k,n\na,1\nTotal,1\n", "y/2.csv", "N;x;k\n2;z;b\n", "y/3.csv", "", "y/~$1.csv", "\x00",
		".gitignore", "2.csv\n", "y[1]!.csv", "k\nown\n")
	b.want("SELECT * FROM 'y/*.csv'", `[["a",1,null,"y/1.csv"],["b",2,"z","y/2.csv"]]`, "is not in y/1.csv")
	b.want("SELECT * FROM 'y[1]!.csv'", `[["own"]]`)
	b.fails("not_found", sql("SELECT * FROM 'z/*.csv'"))
	b.fails("invalid_argument", sql("SELECT * FROM 'y'"), "y/*.csv")

	save := object{"sql": "SELECT k, n FROM 'y/*.csv'", "output": "y/all.csv", "overwrite": true}
	must(b.call(save))
	b.has(must(b.call(save)).Text, "Nothing changed", "was not read")
}

func TestRowsAreBounded(t *testing.T) {
	b := inMemory(t, "t.csv", "n\n"+strings.Repeat("some words\n", 300))
	result := must(b.call(sql("SELECT * FROM 't.csv'")))
	if field(result, "total_rows") != "300" || field(result, "truncated") != "true" {
		t.Errorf("got %+v", result.Data)
	}
	b.has(result.Text, "first 100 of 300")
	b.with(b.ws, query.Options{ResultChars: 50}).
		want("SELECT * FROM 't.csv'", `[["some words"],["some words"]]`, "first 2 of 300")
}

func TestOutputSavesAllRowsAsOneChange(t *testing.T) {
	b := inMemory(t, "t.csv", "name,code,n,day\n=1+1,00123,-1.5,2026/1/5\na|*b,00124,,\n")
	save := func(name string) object { return object{"sql": "SELECT * FROM 't.csv'", "output": name, "limit": 1} }
	for name, want := range map[string]string{
		"o.csv": "\ufeffname,code,n,day\r\n'=1+1,00123,-1.5,2026-01-05\r\na|*b,00124,,\r\n",
		"o.md": "| name | code | n | day |\n| --- | --- | --- | --- |\n| =1+1 | 00123 | -1.5 | 2026-01-05 |\n" +
			"| a\\|\\*b | 00124 |  |  |\n",
		"o.json": "[\n" + `  {"name": "=1+1", "code": "00123", "n": -1.5, "day": "2026-01-05"},` + "\n" +
			`  {"name": "a|*b", "code": "00124", "n": null, "day": null}` + "\n]\n",
	} {
		if result := must(b.call(save(name))); b.get(name) != want || fmt.Sprint(result.Changed) != "["+name+"]" {
			t.Errorf("%s is %q, and the call changed %v", name, b.get(name), result.Changed)
		}
	}
	must(b.call(save("o.xlsx")))
	b.want("SELECT * FROM 'o.xlsx'", `[["=1+1","00123",-1.5,"2026-01-05"],["a|*b","00124",null,null]]`)
	b.fails("exists", save("o.xlsx"))
	b.fails("invalid_argument", save("o.pdf"))
	b.fails("invalid_argument", object{"sql": "SELECT n, n FROM 't.csv'", "output": "two.json"}, "AS")
	must(b.ws.Undo(t.Context(), kidglove.UndoOptions{}))
	b.fails("not_found", sql("SELECT * FROM 'o.xlsx'"))
}

func TestInATransaction(t *testing.T) {
	b := inMemory(t, "a.csv", "n\n1\n")
	tx := b.ws.Begin()
	defer tx.Rollback()
	if err := tx.WriteFile(t.Context(), "b.csv", []byte("n\n2\n")); err != nil {
		t.Fatal(err)
	}
	inside := b.with(tx, query.Options{})
	must(inside.call(object{"sql": "SELECT SUM(n) AS s FROM '*.csv'", "output": "sum.json"}))
	inside.want("SELECT s FROM 'sum.json'", `[[3]]`)
	b.fails("not_found", sql("SELECT s FROM 'sum.json'"))
	b.put("a.csv", "n\n5\n")
	if _, err := tx.Commit(t.Context()); !errors.Is(err, kidglove.ErrConflict) {
		t.Errorf("a sum of a file that has changed since was committed: %v", err)
	}
}

func TestOnlyReadingIsPossible(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"a.csv", "secret.csv"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte("k\n"+name+"\n"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	b := onDisk(t, dir, kidglove.Options{Deny: []string{"secret.csv"}, ReadOnly: true})
	b.fails("denied", sql("SELECT * FROM 'secret.csv'"))
	b.fails("denied", sql("SELECT * FROM 'secret.csv!A1:B2'"))
	b.fails("outside_workspace", sql("SELECT * FROM '../a.csv'"))
	b.fails("denied", object{"sql": "SELECT 1", "output": "o.csv"})
	b.want("SELECT k FROM '*.csv'", `[["a.csv"]]`, "hidden")
	b.want("SELECT SUM(value) FROM json_each('[1,2]')", `[[3]]`)
	target := filepath.Join(dir, "x.db")
	for _, text := range []string{
		"", "ATTACH '" + target + "' AS x", "SELECT 1; VACUUM INTO '" + target + "'", "PRAGMA temp_store = FILE",
		"WITH x AS (SELECT 1) DELETE FROM 'a.csv'", "SELECT load_extension('" + target + "')",
		"SELECT * FROM pragma_temp_store", "SELECT * FROM sqlite_dbpage",
	} {
		b.fails("invalid_argument", sql(text))
	}
	if _, err := os.Stat(target); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a file was made: %v", err)
	}
}

func TestLimits(t *testing.T) {
	const endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) "
	b := inMemory(t, "big.csv", "a,b\n"+strings.Repeat("x,1\n", 100_000))
	b.with(b.ws, query.Options{Time: 50 * time.Millisecond}).
		fails("too_large", sql(endless+"SELECT MAX(i) FROM n"), "query-seconds")
	small := b.with(b.ws, query.Options{Bytes: 4 << 20})
	for _, arguments := range []object{
		// A sort that could spill into a file would run until the time was up.
		sql(endless + "SELECT i, printf('%500d', i) FROM n ORDER BY -i"),
		sql(endless + "SELECT COUNT(DISTINCT printf('%500d', i)) FROM n"),
		sql("SELECT length(randomblob(100000000))"),
		sql("SELECT COUNT(*) FROM 'big.csv'"),
		{"sql": endless + "SELECT i FROM n", "output": "o.csv"},
	} {
		small.fails("too_large", arguments, "query-bytes")
	}
	small.want("SELECT 1", `[[1]]`)
}

func TestACancelledQueryEndsAndSavesNothing(t *testing.T) {
	b := inMemory(t, "t.csv", "n\n1\n")
	tools := tool.NewSet(query.Tool(b.ws, nil))
	ctx, cancel := context.WithCancel(t.Context())
	defer time.AfterFunc(50*time.Millisecond, cancel).Stop()
	const endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT MAX(i) FROM n"
	_, err := tools.Call(ctx, "query", []byte(`{"output": "o.csv", "sql": "`+endless+`"}`))
	if !errors.Is(err, context.Canceled) {
		t.Errorf("the query ended with %v", err)
	}
	b.fails("not_found", sql("SELECT * FROM 'o.csv'"))
	b.want("SELECT n FROM 't.csv'", `[[1]]`)
}

func TestCallsAtTheSameTimeKeepTheirOwnLimits(t *testing.T) {
	b := inMemory(t, "t.csv", "k,n\n"+strings.Repeat("x,1\ny,2\n", 1000))
	b = b.with(b.ws, query.Options{Bytes: 4 << 20})
	var calls sync.WaitGroup
	for range 8 {
		calls.Go(func() { b.want("SELECT k, SUM(n) FROM 't.csv' GROUP BY k", `[["x",1000],["y",2000]]`) })
		calls.Go(func() { b.fails("too_large", sql("SELECT length(randomblob(5000000))")) })
	}
	calls.Wait()
}
