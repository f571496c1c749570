//go:build linux

package stress

import (
	"fmt"
	"strings"
)

const (
	sheetRows    = 1 << 20
	sheetColumns = 1 << 14
	noValue      = "no value"
)

// invalidIf is like [refusedIf], for what is not too large for kidglove but wrong for its purpose.
func invalidIf(past int) string { return []string{ok, "invalid_argument"}[past] }

func (r *trial) convert(outcome, source, destination string) reply {
	r.t.Helper()
	got := r.want(outcome, "convert", args{"sources": []string{source}, "destination": destination})
	if outcome != ok {
		r.expect("the destination", r.exists(destination), false)
	}
	return got
}

// queryOne returns the first value of a query's result.
func (r *trial) queryOne(outcome, sql string) string {
	r.t.Helper()
	rows := r.want(outcome, "query", args{"sql": sql}).data.Rows
	if len(rows) == 0 {
		return ""
	}
	if number, isNumber := rows[0][0].(float64); isNumber {
		return fmt.Sprintf("%.0f", number)
	}
	return fmt.Sprint(rows[0][0])
}

// ifAt is what a call gives at its limit; past it, it gives nothing.
func ifAt(past int, value string) string { return []string{value, ""}[past] }

// tryCell writes one cell, and returns the result and the value that was stored.
func tryCell(r *trial, outcome, content string) (reply, string) {
	r.putWorkbookOf("a.xlsx", fixed(sheetPart, sheetHead+sheetTail))
	got := r.want(outcome, "write_file", args{"file_path": "a.xlsx", "range": "A1", "content": content})
	return got, strings.TrimSpace(r.content("a.xlsx"))
}

func asFormula(text string) string { return "`" + text + "`" }

func tryFormula(r *trial, outcome, formula string) (reply, string) {
	return tryCell(r, outcome, asFormula(formula))
}

func endless(rows string) string {
	return "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i+1 FROM n LIMIT " + rows + ") "
}

func wideTable(columns int) string {
	return "first" + lines(columns-1, ",c%d") + "\n7" + strings.Repeat(",1", columns-1) + "\n"
}

var tableLimits = []limit{
	{"query-seconds", func(r *trial, past int) {
		r.lower("query-seconds=3")
		sql := endless([]string{"100000", "-1"}[past]) + "SELECT COUNT(*) FROM n"
		r.expect("the count", r.queryOne(refusedIf(past), sql), ifAt(past, "100000"))
		r.expect("the next query", r.queryOne(ok, "SELECT 1"), "1")
	}},
	{"query-bytes: sorting", func(r *trial, past int) {
		rows := fmt.Sprint(450 + 100*past) // of 1 MiB each, which SQLite holds in twice that
		sql := endless(rows) + "SELECT COUNT(*) FROM (SELECT DISTINCT i || zeroblob(1 << 20) FROM n)"
		r.expect("the count", r.queryOne(refusedIf(past), sql), ifAt(past, rows))
	}},
	{"query-bytes: saving", func(r *trial, past int) {
		sql := endless([]string{"1000000", "-1"}[past]) + "SELECT i, 'item ' || i AS name, i * 0.5 AS half FROM n"
		r.want(refusedIf(past), "query", args{"sql": sql, "output": "a.csv"})
		r.expect("the file", r.exists("a.csv"), past == 0)
	}},
	{"query-bytes: a table", func(r *trial, past int) {
		rows := 1_000_000 * (4 + 8*past)
		r.put(r.t, "a.csv", "a,b,c,d,e,f,g,h\n"+strings.Repeat("1,2,3,4,5,6,7,8\n", rows))
		got := r.queryOne(refusedIf(past), "SELECT SUM(a+b+c+d+e+f+g+h) FROM 'a.csv'")
		r.expect("the total", got, ifAt(past, fmt.Sprint(36*rows)))
	}},
	{"Columns of a table in query", func(r *trial, past int) {
		r.put(r.t, "a.csv", wideTable(1999+past))
		r.expect("the value", r.queryOne(refusedIf(past), "SELECT first FROM (SELECT * FROM 'a.csv')"), ifAt(past, "7"))
	}},
	{"Keys of JSON rows", func(r *trial, past int) {
		r.put(r.t, "a.json", `[{"first":7`+lines(sheetColumns-1+past, `,"c%d":1`)+"}]")
		r.convert(refusedIf(past), "a.json", "a.csv")
	}},
	{"Cells of the tables that convert makes into one file", func(r *trial, past int) {
		const header, row = "a,b,c,d,e,f,g,h,i,j\r\n", "1,2,3,4,5,6,7,8,9,x\r\n"
		r.put(r.t, "in/a.csv", header+strings.Repeat(row, 499_999))
		r.put(r.t, "in/b.csv", header+strings.Repeat(row, 499_999+past))
		r.convert(refusedIf(past), "in/*", "a.csv")
		r.expect("the size", sizeOf(r.path("a.csv")), int64((len("\ufeff")+999_999*len(row))*(1-past)))
	}},
	{"Cells of the tables that convert makes into one file: with blanks", func(r *trial, past int) {
		r.put(r.t, "a.tsv", strings.Repeat("1\t", 9999)+"1\n"+strings.Repeat("1\t2\n", 999+past))
		r.convert(refusedIf(past), "a.tsv", "a.csv")
	}},
	{"Cells of a workbook that is written or changed: writing", func(r *trial, past int) {
		r.put(r.t, "a.csv", lines(500_000, "%[1]d,item%[1]d,华东,2026-01-05,12.50,1,2,3,4,5\n")+strings.Repeat("1\n", past))
		r.convert(refusedIf(past), "a.csv", "a.xlsx")
	}},
	{"Cells of a workbook that is written or changed: changing", func(r *trial, past int) {
		row := "<row>" + strings.Repeat("<c><v>7</v></c>", 10) + "</row>"
		r.putWorkbookOf("a.xlsx", repeated(sheetPart, sheetHead, row, 500_000+past, sheetTail))
		r.want(refusedIf(past), "write_file", args{"file_path": "a.xlsx", "range": "B1", "content": asFormula("=SUM(A:A)")})
		r.expectIn(r.want(ok, "read_file", args{"file_path": "a.xlsx", "range": "B1"}).text, "3500000", past == 0)
	}},
	{"XML of the sheets of a workbook that is changed", func(r *trial, past int) {
		row := `<row><c t="inlineStr"><is><t>` + sentence + "</t></is></c></row>"
		r.putWorkbookOf("a.xlsx", padded(sheetPart, sheetHead, row, 256*mib+past, sheetTail))
		r.want(refusedIf(past), "write_file", args{"file_path": "a.xlsx", "range": "A1", "content": "new"})
	}},
	{"Rows of a sheet: writing", func(r *trial, past int) {
		r.put(r.t, "a.csv", lines(sheetRows+past, "%d\n"))
		r.convert(refusedIf(past), "a.csv", "a.xlsx")
		if past == 0 {
			got := r.want(ok, "read_file", args{"file_path": "a.xlsx", "range": "A1048576"})
			r.expectIn(got.text, "| 1048576 | 1048576 |", true)
		}
	}},
	{"Rows of a sheet: inserting", func(r *trial, past int) {
		r.putWorkbook("a.xlsx", sheetRows-1+past)
		r.want(refusedIf(past), "write_file", args{"file_path": "a.xlsx", "range": "A2", "content": "7,7\n", "insert": true})
		r.expectIn(r.want(ok, "read_file", args{"file_path": "a.xlsx", "range": "A2"}).text, "| 2 | 7 |", past == 0)
	}},
	{"Columns of a sheet", func(r *trial, past int) {
		r.want(refusedIf(past), "write_file", args{"file_path": "a.xlsx", "content": wideTable(sheetColumns + past)})
		if past == 0 {
			r.expect("the cells", r.content("a.xlsx") == wideTable(sheetColumns), true)
		}
	}},
	{"Characters in a cell", func(r *trial, past int) {
		text := strings.Repeat("字", 32767+past)
		_, stored := tryCell(r, refusedIf(past), text)
		r.expect("the cell is whole", stored == text, past == 0)
	}},
	{"Cells that one formula fills", func(r *trial, past int) {
		r.putWorkbook("a.xlsx", 500_001)
		area := fmt.Sprint("C1:C", 500_000+past)
		got := r.want(refusedIf(past), "write_file", args{"file_path": "a.xlsx", "range": area, "content": asFormula("=A1+B1")})
		if past == 0 && !strings.Contains(got.text, noValue) { // on a busy machine, its ten seconds may run out
			r.expectIn(r.content("a.xlsx"), "\n500000,500000,1000000\n", true)
		}
	}},
	{"Places where one edit adds rows", func(r *trial, past int) {
		r.putWorkbook("a.xlsx", 20_000)
		const row = "| %[1]d | %[1]d | %[1]d |\n"
		edited := lines(20+past, row+"| | new | new |\n")
		r.want(refusedIf(past), "edit_file", args{"file_path": "a.xlsx", "old_str": lines(20+past, row), "new_str": edited})
		r.expect("the new rows", strings.Count(r.content("a.xlsx"), "new,new"), 20*(1-past))
	}},
	{"Old rows times new rows in one edit", func(r *trial, past int) {
		r.putWorkbook("a.xlsx", 3000)
		const row = "| %[1]d | %[1]d | %[1]d |\n"
		old := lines(2000+past, row)
		edited := strings.Replace(old, "| 7 | 7 | 7 |\n", "", 1)
		r.want(refusedIf(past), "edit_file", args{"file_path": "a.xlsx", "old_str": old, "new_str": edited})
		r.expectIn(r.content("a.xlsx"), "\n6,6\n8,8\n", past == 0)
	}},
	{"Characters of a formula", func(r *trial, past int) {
		_, stored := tryFormula(r, invalidIf(past), "="+strings.Repeat("0", 1+past)+"1"+strings.Repeat("+1", 4095))
		r.expect("the value", stored, ifAt(past, "4096"))
	}},
	{"Functions inside one another", func(r *trial, past int) {
		_, stored := tryFormula(r, invalidIf(past), "="+strings.Repeat("ABS(", 65+past)+"-7"+strings.Repeat(")", 65+past))
		r.expect("the value", stored, ifAt(past, "7"))
	}},
	{"Arrays of one formula", func(r *trial, past int) {
		columns := 1 + 11*past
		got, stored := tryFormula(r, ok, fmt.Sprintf("=SUM(SEQUENCE(1000000,%d))", columns))
		r.expect("the value", stored, ifAt(past, salesTotal(1_000_000)))
		r.expectIn(got.text, noValue, past > 0)
	}},
	{"Time for calculating formulas", func(r *trial, past int) {
		r.putWorkbook("a.xlsx", 100_000)
		area := fmt.Sprint("C1:C", []int{20, 100_000}[past])
		formula := asFormula("=SUMPRODUCT(--(A$1:A$100000>A1))")
		got := r.want(ok, "write_file", args{"file_path": "a.xlsx", "range": area, "content": formula})
		r.expectIn(got.text, noValue, past > 0)
		r.expectIn(r.content("a.xlsx"), "\n2,2,99998\n", true)
	}},
	{"Sheets whose formulas are calculated on reading", func(r *trial, past int) {
		head := sheetHead + `<row><c><f>6*7</f></c></row>`
		row := "<row>" + strings.Repeat("<c><v>12345.678</v></c>", 20) + "</row>"
		r.putWorkbookOf("a.xlsx", padded(sheetPart, head, row, 128*mib+past, sheetTail))
		r.expectIn(r.want(ok, "read_file", args{"file_path": "a.xlsx", "range": "A1"}).text, "42", past == 0)
	}},
	{"Rows of a chart", func(r *trial, past int) {
		tryChart(r, invalidIf(past), chartOf(4000+past, 20))
	}},
	{"Series of a chart", func(r *trial, past int) {
		tryChart(r, invalidIf(past), chartOf(3, 20+past))
	}},
	{"Charts in a file", func(r *trial, past int) {
		tryChart(r, refusedIf(past), strings.Repeat(chartOf(10, 2), 200+past))
	}},
}

func chartOf(rows, series int) string {
	return "| Name |" + lines(series, " s%d |") + "\n|---|" + strings.Repeat("---|", series) + "\n" +
		lines(rows, "| n%[1]d |"+strings.Repeat(" %[1]d |", series)+"\n") + "\n```chart\ntype: line\n```\n\n"
}

func tryChart(r *trial, outcome, markdown string) {
	for _, name := range []string{"a.xlsx", "a.docx", "a.pptx", "a.pdf"} {
		r.want(outcome, "write_file", args{"file_path": name, "content": markdown})
		r.expect(name, r.exists(name), outcome == ok)
	}
}
