package query_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/simplifiedchinese"

	"github.com/kidglove/kidglove/document"
	"github.com/kidglove/kidglove/tool/files"
)

func TestTablesAsPeopleSaveThemGiveOneAnswer(t *testing.T) {
	const header, rows = "地区,编号,金额\n", "华东,00123,1200.5\n华南,00124,300\n华东,00125,99.5\n"
	const east, south = "华东,00123,1200.5\n华东,00125,99.5\n", "华南,00124,300\n"
	for _, c := range []struct{ name, content, note string }{
		{"clean", header + rows, ""},
		{"GBK", must(simplifiedchinese.GBK.NewEncoder().String(header + rows)), "gbk"},
		{"title", "销售表\n\n" + header + rows, "row 1 (销售表)"},
		{"form", "销售表,,\n制表人：张三,,单位：元\n" + header + rows, "row 2"},
		{"form with a date", "日期,2026-01-05\n" + header + rows, "row 1"},
		{"margin", ",,,\n," + strings.ReplaceAll(header+rows, "\n", "\n,"), ""},
		{"spaces", " 地区 ,编号,金额\n华东 ,1,\"¥1,200.50\"\n,,\n\u3000华南,2, 300\n华东,3,99.5", ""},
		{"units", header + ",,(元)\n" + rows, "units"},
		{"numbered columns", header + "1,2,3\n" + rows, "numbers of the columns: row 2"},
		{"columns numbered after a label", header + "栏次,1,2\n" + rows, "numbers of the columns: row 2"},
		{"total", header + rows + "合 计：,,1600\n", "total: row 5"},
		{"total that is out of date", header + rows + "Total,,1500\n", "total: row 5"},
		{"total without a name", header + rows + ",,1600\n", "total: row 5"},
		{"total at the top", header + "总计,,1600\n" + rows, "total: row 2"},
		{"subtotals", header + east + "华东 汇总,,1300\n" + south + "华南,小计,300\n总计,,1600\n", "row 4"},
		{"subtotals without names", header + east + ",,1300\n" + south + ",,300\n总计,,1600\n", "row 4 (1300), row 6"},
		{"subtotals above", header + "华东小计,,1300\n" + east + "华南小计,,300\n" + south, "total: row 2"},
		{"year to date", header + east + "本月合计,,1300\n本年累计,,9300\n" + south + "本月合计,,300\n本年累计,,9600\n", "row 5"},
		{"carried forward", header + east + "过次页,,1300\n承前页,,1300\n" + south, "row 5 (承前页"},
		{"footer", header + rows + "合计,,1600\n制表人：张三,,审核：李四\n以上属实\n", "below the table: row 6"},
		{"average", header + rows + "Total,,1600\n平均,,533.33\n", "average: row 6"},
		{"pages", header + east + header + south, "header again: row 4"},
		{"JSON Lines", `{"地区":"华东","金额":1300}` + "\n" + `{"金额":"300","地区":"华南"}`, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			text := inMemory(t, "t.csv", c.content).
				want("SELECT 地区, SUM(金额) FROM 't.csv' GROUP BY 1 ORDER BY 2 DESC", `[["华东",1300],["华南",300]]`, c.note)
			if c.note == "" && strings.Contains(text, "Note") {
				t.Errorf("nothing was guessed, but: %s", text)
			}
		})
	}
}

func TestHeaders(t *testing.T) {
	for _, c := range []struct{ content, header, rows string }{
		{"a,A,,a_2\n1,2,3,4\n", "| a | A_3 | C | a_2 |", `[[1,2,3,4]]`},
		{"地区,销售,,成本,\n,Q1,Q2,Q1,Q2\n华东,1,2,3,4\n", "| 地区 | 销售_Q1 | 销售_Q2 | 成本_Q1 | 成本_Q2 |", `[["华东",1,2,3,4]]`},
		{",2025,,2026,\nk,in,out,in,out\nx,1,2,3,4\n", "| k | 2025_in | 2025_out | 2026_in |", `[["x",1,2,3,4]]`},
		{"Report\nk,2025,2026\nx,1,2\n", "| k | 2025 | 2026 |", `[["x",1,2]]`},
		{"x,15\ny,20\n", "| A | B |", `[["x",15],["y",20]]`},
		{",n\n0,5\n1,6\n", "| A | n |", `[[0,5],[1,6]]`},
		{"name,,job\nAnn,Oslo,cook\n", "| name | B | job |", `[["Ann","Oslo","cook"]]`},
		{"k,a,b\nx,n/a,n/a\ny,1,2\nz,3,5\n", "| k | a | b |", `[["x","n/a","n/a"],["y",1,2],["z",3,5]]`},
		{"k,n\nTotal,5\nShell,7\nTotal Energies,9\n", "Kept as data", `[["Total",5],["Shell",7],["Total Energies",9]]`},
		{"k,n\nx,1\ny,2\nz,4\nSumme,7\n", "is the sum of the rows above: row 5", `[["x",1],["y",2],["z",4],["Summe",7]]`},
		{"k,n\nx,5\n,5\ny,1\n", "is the sum of the rows above: row 3", `[["x",5],[null,5],["y",1]]`},
		{"k,n\n本月,5\n本年累计,50\n", "named like a total", `[["本月",5],["本年累计",50]]`},
		{"k,n\nx,1\n\nitem,price\ny,7\n", "header of another table: row 4", `[["x",1],["item","price"],["y",7]]`},
		{"a,b,c\n1,2,3\n4,5,6\n", "| a | b | c |", `[[1,2,3],[4,5,6]]`},
		{"k,n\n收入,3\n其中：主营,2\n", "counts it twice: row 3", `[["收入",3],["其中：主营",2]]`},
		{"k,n\nGood,5\nAverage,3\n", "may be the average", `[["Good",5],["Average",3]]`},
		{"k,n\nx,1\ny,\n", "| k | n |", `[["x",1],["y",null]]`},
		{"\"unit\nprice\",\"销售\n金额\"\n", "| unit price | 销售金额 |", `[]`},
	} {
		inMemory(t, "t.csv", c.content).want("SELECT * FROM 't.csv'", c.rows, c.header)
	}
}

// workbook has another library write a sheet. A text that begins with = is a formula without a value.
func workbook(t *testing.T, rows [][]any, merged ...string) string {
	book := excelize.NewFile()
	defer book.Close()
	check := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	for i, row := range rows {
		for j, value := range row {
			address := must(excelize.CoordinatesToCellName(j+1, i+1))
			if formula, ok := strings.CutPrefix(fmt.Sprint(value), "="); ok {
				check(book.SetCellFormula("Sheet1", address, formula))
			} else if value != nil {
				check(book.SetCellValue("Sheet1", address, value))
			}
		}
	}
	for _, area := range merged {
		first, last, _ := strings.Cut(area, ":")
		check(book.MergeCell("Sheet1", first, last))
	}
	must(book.NewSheet("Other"))
	return must(book.WriteToBuffer()).String()
}

func TestMergedCells(t *testing.T) {
	b := inMemory(t, "b.xlsx", workbook(t, [][]any{
		{"Sales"},
		{"region", "sold", nil, "freight"},
		{nil, "Q1", "Q2"},
		{"East", 1, "1,000", 50},
		{nil, 3, 4},
		{"West", 5, 6, 70},
	}, "A1:D1", "A2:A3", "B2:C2", "D2:D3", "A4:A5", "D4:D5"))
	b.want("SELECT * FROM 'b.xlsx'", `[["East",1,1000,50],["East",3,4,50],["West",5,6,70]]`,
		"| region | sold_Q1 | sold_Q2 | freight |", "b.xlsx!Other")
	b.want("SELECT region, SUM(sold_Q1), SUM(freight) FROM 'b.xlsx!Sheet1' GROUP BY 1", `[["East",4,50],["West",5,70]]`,
		"counted once")
	b.want("SELECT * FROM 'b.xlsx!Sheet1!B3:C5'", `[[1,1000],[3,4]]`, "| Q1 | Q2 |")
	b.fails("not_found", sql("SELECT * FROM 'b.xlsx!Nope'"), "Other")
}

func TestAFormulaWithoutAValueIsNoBlank(t *testing.T) {
	b := inMemory(t, "b.xlsx", workbook(t, [][]any{{"k", "n"}, {"a", 1}, {"b", `=WEBSERVICE("x")`}, {"c", 2}}))
	b.fails("unsupported", sql("SELECT SUM(n) FROM 'b.xlsx'"), "B3")
	b.fails("unsupported", sql("SELECT k FROM 'b.xlsx' WHERE n > 1"), "B3")
	b.want("SELECT SUM(n) FROM 'b.xlsx' WHERE k <> 'b'", `[[3]]`, "without a value")
	b.want("SELECT * FROM 'b.xlsx'", `[["a",1],["b",null],["c",2]]`, "without a value", "B3")
}

func TestRowsThatABlankLosesAreNamed(t *testing.T) {
	b := inMemory(t, "t.csv", "name,pay,bonus,state\nx,1,,\ny,2,3,void\nz,4,5,paid\n")
	b.want("SELECT SUM(pay + t.bonus) FROM 't.csv' t", `[[14]]`, `IFNULL("bonus", 0)`)
	b.want("SELECT SUM(pay) FROM 't.csv' WHERE state <> 'void'", `[[4]]`, `OR "state" IS NULL`)
	b.want("SELECT SUM(pay) FROM 't.csv' WHERE state NOT IN ('void')", `[[4]]`, `OR "state" IS NULL`)
	for query, rows := range map[string]string{
		"SELECT SUM(pay + IFNULL(bonus, 0)) FROM 't.csv'":                     `[[15]]`,
		"SELECT SUM(pay) + SUM(bonus) FROM 't.csv'":                           `[[15]]`,
		"SELECT SUM(pay) FROM 't.csv' WHERE state <> 'void' OR state IS NULL": `[[5]]`,
		"SELECT SUM(pay) FROM 't.csv' WHERE state <> ''":                      `[[6]]`,
	} {
		if text := b.want(query, rows); strings.Contains(text, "Note") {
			t.Errorf("%s loses no row by mistake, but: %s", query, text)
		}
	}
}

func TestACodeKeepsTheZerosOfItsFormat(t *testing.T) {
	f := excelize.NewFile()
	padded := must(f.NewStyle(&excelize.Style{CustomNumFmt: new("000000")}))
	err := errors.Join(f.SetSheetCol("Sheet1", "A1", &[]any{"code", 1, 600519}), f.SetCellStyle("Sheet1", "A2", "A3", padded))
	if err != nil {
		t.Fatal(err)
	}
	inMemory(t, "t.xlsx", must(f.WriteToBuffer()).String()).want("SELECT * FROM 't.xlsx'", `[["000001"],["600519"]]`)
}

func TestAMissingColumnGetsASuggestion(t *testing.T) {
	b := inMemory(t, "t.csv", "区 域,销售_金额（含税）\n华东,3\n")
	b.fails("invalid_argument", sql(`SELECT t.区域 FROM 't.csv' t`), `did you mean "区 域"?`)
	b.fails("invalid_argument", sql(`SELECT SUM(金额) FROM 't.csv'`), `did you mean "销售_金额（含税）"?`)
	b.fails("invalid_argument", sql(`SELECT "销售_金额(含税)" FROM 't.csv'`), `(含税)"; did you mean "销售_金额（含税）"?`)
	b.fails("invalid_argument", sql(`SELECT "利润" FROM 't.csv'`), `no such column: "利润". A column's name`)
}

func TestOnlyASheetInUseIsPointedTo(t *testing.T) {
	content := "## 明细\n\n| a |\n|---|\n| 1 |\n\n## Sheet2\n\n|  |\n|---|\n\n## Sheet3\n\n| b |\n|---|\n| 2 |\n"
	data, _, err := document.New(nil).Write(t.Context(), files.DocumentWrite{Name: "b.xlsx", Content: content})
	b := inMemory(t, "b.xlsx", string(must(data, err)))
	b.want("SELECT a FROM 'b.xlsx'", `[[1]]`, "The others are Sheet3;")
	b.fails("invalid_argument", sql("SELECT * FROM 'b.xlsx!Sheet2'"), "empty")
}

func TestANoteOnSeveralFilesIsSaidOnce(t *testing.T) {
	b := inMemory(t)
	for i := 1; i <= 5; i++ {
		b.put(fmt.Sprintf("%d.csv", i), fmt.Sprintf("Sales,\nk,n\na,%d\n其中：b,0\n合计,%[1]d\n", max(i, 2)))
	}
	text := b.want(`SELECT SUM(n) FROM '*.csv'`, `[[16]]`,
		"1.csv, 2.csv, 3.csv, 4.csv, 5.csv: Left out above the table: row 1 (Sales).",
		"Left out as a total: in 1.csv, 2.csv, row 5 (合计, 2); in 3.csv, row 5 (合计, 3); in 4.csv, row 5 (合计, 4).\n",
		"also applies to 5.csv.")
	if strings.Count(text, "Note: ") != 4 {
		t.Errorf("want four notes:\n%s", text)
	}
}
