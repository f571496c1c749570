package xlsx

import (
	"errors"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/kidglove/kidglove/document/internal/xlsx/xlsxtext"
	"github.com/kidglove/kidglove/internal/dev/office"
	"github.com/kidglove/kidglove/internal/fault"
	cells "github.com/kidglove/kidglove/internal/table"
	"github.com/kidglove/kidglove/internal/text"
)

var movedBooks = flag.Int("moved-books", 5, "how many workbooks of about 300 formulas to move rows in")

// A randomBook makes a workbook with data in columns A to D and formulas in F to I, and moves its rows.
type randomBook struct {
	*rand.Rand
	data  []byte
	basic strings.Builder // the same moves, for LibreOffice
}

const randomRows = 40

func randomSheets() []string { return []string{"Sheet1", "销售 2"} }

func (r *randomBook) value(col int) any {
	switch n := r.IntN(20); {
	case n < 2:
		return nil
	case col == 1:
		return []string{"east", "west", "华南"}[r.IntN(3)]
	case col == 2:
		return time.Date(2026, 1, 1+r.IntN(90), 0, 0, 0, 0, time.UTC)
	case n == 2:
		return "none"
	}
	return float64(r.IntN(4000)-500) / 4
}

// formula returns one for a column. Single cells are in every fifth row, so that the other rows can be deleted.
func (r *randomBook) formula(col int) string {
	shapes := []string{
		"SUM({C})", "SUM({D})", "AVERAGE({C})", "COUNT({C})", "COUNTA({A})", "COUNTBLANK({C})", "MAX({B})", "MIN({C})",
		"ROWS({C})", "ROW()", "ROW({c})", "{c}*2", "{c}+{d}", `{a}&"!"`, `IF(ISNUMBER({c}),{c},"no")`, "IFERROR({d}/{c},-1)",
		`SUMIF({A},"east",{C})`, `COUNTIF({C},">100")`, `SUMIFS({C},{A},"west",{B},">="&DATE(2026,2,1))`,
		`SUMPRODUCT(({A}="华南")*1,{C})`, "SUBTOTAL(109,{C})", "SUBTOTAL(103,{A})", "INDEX({C},2)", `MATCH("west",{A},0)`,
		`VLOOKUP("east",{T},3,FALSE)`, "SUM({S}C:C)", `MATCH("华南",{S}A:A,0)`, "INDEX({S}C:C,17)", "SUM(amounts)", "rate*3",
		"ROUND(SUM({C})/7,2)", "MEDIAN({C})", "COUNT({P})", "{p}",
		"1*ISERROR({p})", // LibreOffice counts a truth value as a number, and Excel does not
	}
	sheet := []string{"", "", "Sheet1!", "'销售 2'!"}[r.IntN(4)]
	top := 1 + r.IntN(randomRows-6)
	bottom := top + 5 + r.IntN(randomRows-top-4)
	fixed := func() string { return []string{"", "$"}[r.IntN(2)] }
	at := func(col string, row int) string { return fixed() + col + fixed() + strconv.Itoa(row) }
	pairs := []string{"{S}", sheet, "{T}", sheet + at("A", top) + ":" + at("C", bottom)}
	for key, name := range map[string]string{"A": "A", "B": "B", "C": "C", "D": "D", "P": cells.ColumnName(col - 1)} {
		style := []string{"%s%s%d:%[2]s%[4]d", "%s$%s$%d:$%[2]s$%[4]d"}[top%2]
		pairs = append(pairs, "{"+key+"}", fmt.Sprintf(style, sheet, name, top, bottom),
			"{"+strings.ToLower(key)+"}", sheet+name+strconv.Itoa(bottom/5*5))
	}
	return strings.NewReplacer(pairs...).Replace(shapes[r.IntN(len(shapes))])
}

func (r *randomBook) generate(t *testing.T) {
	f := excelize.NewFile()
	for _, sheet := range randomSheets() {
		must(f.NewSheet(sheet))
		for row := 1; row <= randomRows; row++ {
			for col := 1; col <= 4; col++ {
				check(f.SetCellValue(sheet, point{row, col}.String(), r.value(col)))
			}
			if r.IntN(25) == 0 {
				at := point{row, 4}.String()
				check(f.SetCellValue(sheet, at, nil), f.SetCellFormula(sheet, at, "1/0"))
			}
			for col := 6; col <= 9; col++ {
				check(f.SetCellFormula(sheet, point{row, col}.String(), r.formula(col)))
			}
			check(f.SetRowVisible(sheet, row, r.IntN(10) > 0))
		}
	}
	check(f.SetDefinedName(&excelize.DefinedName{Name: "amounts", RefersTo: "Sheet1!$C$4:$C$30"}),
		f.SetDefinedName(&excelize.DefinedName{Name: "rate", RefersTo: "'销售 2'!$C$20"}))
	var err error // this write stores every value, so that one can go stale
	if r.data, _, err = Put(t.Context(), pack(must(f.WriteToBuffer()).Bytes()), "K1", "x"); err != nil {
		t.Fatal(err)
	}
}

// insert adds rows, but not where a total would take them in, which LibreOffice's does not.
func (r *randomBook) insert(t *testing.T, sheet, row, count int) bool {
	if must(open(t.Context(), pack(r.data))).sheets[sheet].dataBeside(row, nil) != nil {
		return false
	}
	data, _, err := Insert(t.Context(), pack(r.data), fmt.Sprintf("'%s'!C%d", randomSheets()[sheet], row), strings.Repeat("125\n", count))
	if err != nil {
		t.Fatal(err)
	}
	r.data = data
	fmt.Fprintf(&r.basic, "AddRows(book.Sheets.getByIndex(%d), %d, %d)\n", sheet, row-1, count)
	return true
}

// remove deletes rows as they are read, unless a formula needs one of them.
func (r *randomBook) remove(t *testing.T, sheet, row, count int) bool {
	var shown strings.Builder
	check(xlsxtext.Read(t.Context(), pack(r.data), &shown))
	var old string
	for line := range strings.Lines(strings.Split(shown.String(), "## ")[1+sheet]) {
		if (span{row, row + count - 1}).has(rowNumber(line)) {
			old += line
		}
	}
	data, _, _, err := Edit(t.Context(), pack(r.data), text.Edit{Old: old})
	if errors.Is(err, fault.Unsupported) && strings.Contains(err.Error(), "#REF!") {
		return false
	}
	if err != nil && strings.Contains(err.Error(), "the name rate") {
		return false
	}
	if err != nil {
		t.Fatal(err)
	}
	r.data = data
	fmt.Fprintf(&r.basic, "book.Sheets.getByIndex(%d).Rows.removeByIndex(%d, %d)\n", sheet, row-1, count)
	return true
}

const moveMacros = `
Function Load(file)
	Dim options(0) As New com.sun.star.beans.PropertyValue
	options(0).Name = "Hidden"
	options(0).Value = True
	Load = StarDesktop.loadComponentFromURL(Folder & file, "_blank", 0, options())
End Function

Sub Finish(book)
	book.calculateAll()
	book.store()
	book.close(True)
End Sub

Sub AddRows(sheet, first, count)
	sheet.Rows.insertByIndex(first, count)
	For i = first To first + count - 1
		sheet.Rows.getByIndex(i).IsVisible = True
		sheet.getCellByPosition(2, i).Value = 125
	Next
End Sub
`

// storedResults returns the value that each formula has in a file, or "?" if it has none.
func storedResults(t *testing.T, data []byte) (values, texts map[string]string) {
	values, texts = map[string]string{}, map[string]string{}
	for _, s := range must(open(t.Context(), pack(data))).sheets {
		for c := range s.within(everywhere()) {
			if c.formula == nil {
				continue
			}
			values[s.address(c.point)], texts[s.address(c.point)] = "?", c.formula.text
			if c.hasValue() {
				values[s.address(c.point)] = unescape(c.value)
			}
		}
	}
	return values, texts
}

func sameResult(a, b string) bool {
	x, errX := strconv.ParseFloat(a, 64)
	y, errY := strconv.ParseFloat(b, 64)
	return a == b || (errX == nil && errY == nil && math.Abs(x-y) <= 1e-12*max(1, math.Abs(x)))
}

func TestMovedRowsGiveLibreOfficesValues(t *testing.T) {
	files, ours := map[string][]byte{}, map[int][]byte{}
	basic := moveMacros + "Sub Main\n"
	for seed := range *movedBooks {
		r := &randomBook{Rand: rand.New(rand.NewPCG(uint64(seed), 16))}
		r.generate(t)
		files[fmt.Sprint("theirs", seed, ".xlsx")] = r.data
		for moves := 0; moves < 4; {
			move := []func(*testing.T, int, int, int) bool{r.insert, r.remove}[(seed+moves)%2]
			if move(t, r.IntN(2), 1+r.IntN(randomRows-6), 1+r.IntN(3)) {
				moves++
			}
		}
		ours[seed], files[fmt.Sprint("ours", seed, ".xlsx")] = r.data, r.data
		basic += fmt.Sprintf("book = Load(\"theirs%d.xlsx\")\n%sFinish(book)\nFinish(Load(\"ours%[1]d.xlsx\"))\n", seed, &r.basic)
	}
	files = office.Macro(t, basic+"End Sub\n", files)
	var all, computed int
	for seed, data := range ours {
		stored, texts := storedResults(t, data)
		recalculated, _ := storedResults(t, files[fmt.Sprint("ours", seed, ".xlsx")])
		theirs, theirTexts := storedResults(t, files[fmt.Sprint("theirs", seed, ".xlsx")])
		if len(stored) != len(theirs) {
			t.Errorf("seed %d: %d formulas are left, and LibreOffice has %d", seed, len(stored), len(theirs))
		}
		for at, want := range theirs {
			all++
			if stored[at] != "?" {
				computed++
			}
			if !sameResult(recalculated[at], want) || (stored[at] != "?" && !sameResult(stored[at], want)) {
				t.Errorf("seed %d: %s =%s stores %q and recalculates to %q; LibreOffice has =%s, %q",
					seed, at, texts[at], stored[at], recalculated[at], theirTexts[at], want)
			}
		}
	}
	t.Logf("%d of %d formulas have a value", computed, all)
	if computed*10 < all*9 {
		t.Error("that is fewer than nine in ten")
	}
}
