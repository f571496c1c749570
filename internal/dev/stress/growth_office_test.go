//go:build linux

package stress

import (
	"fmt"
	"os"
	"strings"

	"github.com/kidglove/kidglove/internal/dev/office"
)

func slides(n int) string {
	return lines(n, "## Slide %[1]d\n\n- Point %[1]d of the plan\n- 本周进展\n\n")
}

// written makes an input with kidglove, and does not count that.
func written(r *trial, name, content string) {
	write(r, name, content)
	r.prepared()
}

func converting(source string, content func(int) string, destination string) func(*trial, int) {
	return func(r *trial, n int) {
		written(r, source, content(n))
		r.convert(ok, source, destination)
	}
}

func putTables(r *trial, n int) {
	for i := range n {
		r.put(r.t, fmt.Sprintf("d/%d.csv", i), sales(10))
	}
}

func totalOf(r *trial, table string, want string) {
	r.expect("the total", r.queryOne(ok, "SELECT SUM(amount) FROM "+table), want)
}

func fillFormula(formula string, last func(n int) int) func(*trial, int) {
	return func(r *trial, n int) {
		r.putWorkbook("a.xlsx", n)
		r.want(ok, "write_file", args{"file_path": "a.xlsx", "range": fmt.Sprint("C1:C", n), "content": asFormula(formula)})
		r.expectIn(r.content("a.xlsx"), fmt.Sprintf("\n%d,%d,%d\n", n, n, last(n)), true)
	}
}

func editWord(arguments func(n int) args, want func(n int) string) func(*trial, int) {
	return func(r *trial, n int) {
		written(r, "a.docx", paragraphs(n))
		call := arguments(n)
		call["file_path"] = "a.docx"
		r.want(ok, "edit_file", call)
		r.expectIn(r.content("a.docx"), want(n), true)
	}
}

func lastLine(n int) string { return fmt.Sprintf("Line %d of", n-1) }

var officeJobs = []job{
	{"query", 5000, func(r *trial, n int) {
		r.put(r.t, "a.csv", sales(n))
		totalOf(r, "'a.csv'", salesTotal(n))
	}},
	{"query with a join", 1000, func(r *trial, n int) {
		r.put(r.t, "a.csv", sales(n))
		r.put(r.t, "b.csv", "item,owner\n"+lines(n, "item%[1]d,o%[1]d\n"))
		totalOf(r, "'a.csv' JOIN 'b.csv' USING (item)", salesTotal(n))
	}},
	{"query of many files", 20, func(r *trial, n int) {
		putTables(r, n)
		totalOf(r, "'d/*.csv'", fmt.Sprint(55*n))
	}},
	{"query of a workbook", 1000, func(r *trial, n int) {
		written(r, "a.xlsx", sales(n))
		totalOf(r, "'a.xlsx'", salesTotal(n))
	}},
	{"query that saves", 1000, func(r *trial, n int) {
		r.put(r.t, "a.csv", sales(n))
		r.want(ok, "query", args{"sql": "SELECT * FROM 'a.csv' ORDER BY amount", "output": "a.xlsx"})
		r.expect("the rows are the same", r.content("a.xlsx") == sales(n), true)
	}},
	{"convert Word to PDF", 200, converting("a.docx", paragraphs, "a.pdf")},
	{"convert a table in Word to HTML", 200, converting("a.docx", table, "a.html")},
	{"convert a table to a deck", 50, converting("a.md", table, "a.pptx")},
	{"convert a deck to Word", 10, converting("a.pptx", slides, "a.docx")},
	{"convert a workbook to JSON", 1000, converting("a.xlsx", sales, "a.json")},
	{"convert many texts to one", 20, func(r *trial, n int) {
		r.putFiles("d", n)
		r.convert(ok, "d/*.txt", "a.docx")
		r.expectIn(r.content("a.docx"), strings.TrimSpace(prose(n+8, 1)), true)
	}},
	{"convert many tables to one", 20, func(r *trial, n int) {
		putTables(r, n)
		r.convert(ok, "d/*.csv", "a.csv")
		r.expect("the rows", strings.Count(r.content("a.csv"), "\n"), 10*n+1)
	}},
	{"convert many tables to sheets", 10, func(r *trial, n int) {
		putTables(r, n)
		r.convert(ok, "d/*.csv", "a.xlsx")
	}},
	{"convert many tables each", 10, func(r *trial, n int) {
		putTables(r, n)
		r.convert(ok, "d/*.csv", "out/*.xlsx")
		r.expect("the last", r.content(fmt.Sprintf("out/%d.xlsx", n-1)), sales(10))
	}},
	{"convert encodings", 20, func(r *trial, n int) {
		r.putFiles("d", n)
		r.want(ok, "convert", args{"sources": []string{"d/*"}, "encoding": "gbk"})
		r.expectIn(r.content(fmt.Sprintf("d/%d.txt", n-1)), "\xb1\xbe\xd6\xdc", true)
	}},
	{"convert to an archive", 50, func(r *trial, n int) {
		r.putFiles("d", n)
		r.convert(ok, "d", "a.zip")
		r.expect("the entries", strings.Count(r.content("a.zip"), ".txt\x00"), n)
	}},
	{"convert from an archive", 20, func(r *trial, n int) {
		r.putZip("a.zip", smallParts(n)...)
		r.convert(ok, "a.zip", "out/")
		r.expect("the last", r.content(fmt.Sprintf("out/%d.txt", n-1)), prose(n-1, 10))
	}},
	{"convert many PDFs to one", 5, func(r *trial, n int) {
		r.withPDFReader()
		for i := range n {
			r.put(r.t, fmt.Sprintf("d/%d.pdf", i), pdfPages(2, 1))
		}
		r.convert(ok, "d/*.pdf", "a.pdf")
	}},
	{"convert some pages of a PDF", 20, func(r *trial, n int) {
		r.withPDFReader()
		r.put(r.t, "a.pdf", pdfPages(n, 1))
		r.want(ok, "convert", args{"sources": []string{"a.pdf"}, "destination": "b.pdf", "pages": "2-"})
	}},
	{"convert pages to pictures", 1, func(r *trial, n int) {
		r.withPDFReader()
		r.put(r.t, "a.pdf", pdfPages(n, 1))
		r.convert(ok, "a.pdf", "out/a.png")
	}},
	{"convert pictures to a PDF", 2, func(r *trial, n int) {
		r.withPDFReader()
		for i := range n {
			r.putPicture(fmt.Sprintf("d/%d.png", i), 300, 200, 10*kib)
		}
		r.convert(ok, "d/*.png", "a.pdf")
	}},
	{"read_file of a picture", 100, func(r *trial, n int) {
		r.putPicture("a.png", 2000, n, 64*kib)
		r.expectShownPictures(r.want(ok, "read_file", args{"file_path": "a.png"}), 1)
	}},
	{"read_file of a range", 1000, func(r *trial, n int) {
		r.putWorkbook("a.xlsx", n)
		got := r.want(ok, "read_file", args{"file_path": "a.xlsx", "range": fmt.Sprint("A", n)})
		r.expectIn(got.text, fmt.Sprintf("| %d | %d |", n, n), true)
	}},
	{"write_file of a cell", 1000, func(r *trial, n int) {
		r.putWorkbook("a.xlsx", n)
		r.want(ok, "write_file", args{"file_path": "a.xlsx", "range": "C1", "content": asFormula("=SUM(A:A)")})
		r.expectIn(r.content("a.xlsx"), "1,1,"+salesTotal(n)+"\n", true)
	}},
	{"write_file of rows above formulas", 500, func(r *trial, n int) {
		written(r, "a.xlsx", lines(n, "| %[1]d | `=A%[1]d*2` |\n"))
		r.want(ok, "write_file", args{"file_path": "a.xlsx", "range": "A2", "content": lines(n/10, "%d,7\n"), "insert": true})
		r.expectIn(r.content("a.xlsx"), fmt.Sprintf("\n%d,%d\n", n, 2*n), true)
	}},
	{"formulas that look up", 500, fillFormula("=VLOOKUP(A1,A:B,2,FALSE)", func(n int) int { return n })},
	{"formulas that total by a key", 500, fillFormula("=SUMIF(A:A,A1,B:B)", func(n int) int { return n })},
	{"formulas of a running total", 500, fillFormula("=SUM(A$1:A1)", func(n int) int { return n * (n + 1) / 2 })},
	{"formulas of a running count", 500, fillFormula("=COUNTIF(A$1:A1,A1)", func(int) int { return 1 })},
	{"formulas of a rank", 500, fillFormula("=RANK(A1,A:A)", func(int) int { return 1 })},
	{"edit_file of Word everywhere", 200, editWord(
		func(int) args { return args{"old_str": "weekly", "new_str": "daily", "replace_all": true} },
		func(n int) string { return lastLine(n) + " the daily" },
	)},
	{"edit_file of Word with tracking", 200, editWord(
		func(int) args {
			return args{"old_str": "weekly", "new_str": "daily", "replace_all": true, "track": true}
		},
		func(n int) string { return lastLine(n) + " the daily" },
	)},
	{"edit_file that adds to Word", 100, editWord(
		func(n int) args {
			return args{"old_str": "Line 7 of", "new_str": lines(n, "New %d.\n\n") + "Line 7 of"}
		},
		func(n int) string { return fmt.Sprintf("New %d.\nLine 7 of", n) },
	)},
	{"write_file in a Word template", 200, func(r *trial, n int) {
		written(r, "t.docx", paragraphs(n))
		r.want(ok, "write_file", args{"file_path": "a.docx", "content": lines(n, "New %d.\n\n"), "template": "t.docx"})
		r.expect("the body is the new one", r.content("a.docx") == lines(n, "New %d.\n"), true)
	}},
	{"write_file a.pptx", 10, func(r *trial, n int) { write(r, "a.pptx", slides(n)) }},
	{"write_file in a deck's template", 10, func(r *trial, n int) {
		written(r, "t.pptx", slides(n))
		r.want(ok, "write_file", args{"file_path": "a.pptx", "content": slides(n), "template": "t.pptx"})
	}},
	{"read_file a.pptx", 10, func(r *trial, n int) {
		written(r, "a.pptx", slides(n))
		r.expectIn(readEnd(r, ok, "a.pptx"), fmt.Sprint("Point ", n), true)
	}},
	{"edit_file of a deck everywhere", 10, func(r *trial, n int) {
		written(r, "a.pptx", slides(n))
		r.want(ok, "edit_file", args{"file_path": "a.pptx", "old_str": "plan", "new_str": "year", "replace_all": true})
		r.expectIn(r.content("a.pptx"), "Point 1 of the year", true)
	}},
	{"read_file a.xls", 500, readingOld("a.xls", "a.xlsx", table, lastLine)},
	{"read_file a.ods", 200, readingOld("a.ods", "a.xlsx", table, lastLine)},
	{"read_file a.doc", 100, readingOld("a.doc", "a.docx", paragraphs, lastLine)},
	{"read_file a.odt", 100, readingOld("a.odt", "a.docx", paragraphs, lastLine)},
	{"read_file a.ppt", 3, readingOld("a.ppt", "a.pptx", slides, func(n int) string { return fmt.Sprint("Point ", n) })},
	{"read_file of HTML named a.xls", 500, func(r *trial, n int) {
		r.put(r.t, "a.xls", "<html><table>"+lines(n, "<tr><td>item%[1]d<td>%[1]d")+"</table></html>")
		r.expectIn(readEnd(r, ok, "a.xls"), fmt.Sprint("item", n), true)
	}},
	{"read_file a.eml", 40, func(r *trial, n int) {
		r.put(r.t, "a.eml", mailOf(n))
		r.expectIn(readEnd(r, ok, "a.eml"), fmt.Sprint("Part ", n), true)
	}},
	{"read_file a.zip", 200, func(r *trial, n int) {
		r.putZip("a.zip", smallParts(n)...)
		r.expectIn(readEnd(r, ok, "a.zip"), fmt.Sprint(n-1, ".txt"), true)
	}},
}

// readingOld has LibreOffice save a file in an older format, and reads that to its end.
func readingOld(name, source string, content, last func(n int) string) func(*trial, int) {
	return func(r *trial, n int) {
		written(r, source, content(n))
		data, err := os.ReadFile(r.path(source))
		must(r.t, err)
		_, format, _ := strings.Cut(name, ".")
		r.put(r.t, name, string(office.Convert(r.t, format, map[string][]byte{source: data})[source]))
		r.expectIn(readEnd(r, ok, name), last(n), true)
	}
}
