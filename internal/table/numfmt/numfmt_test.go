package numfmt

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestShow(t *testing.T) {
	const accounting = `_("$"* #,##0.00_);_("$"* \(#,##0.00\);_("$"* "-"??_);_(@_)`
	const scaled = `[>=1000000]0.0,,"M";[>=1000]0.0,"K";0`
	for _, c := range []struct {
		code  string
		value float64
		want  string
	}{
		{"0.00", 1.005, "1.01"},
		{"0.00", 0.999, "1.00"},
		{"0.00", -0.004, "0.00"},
		{"0", 0.5, "1"},
		{"0", 1e21, "1000000000000000000000"},
		{"#.##", 12, "12"},
		{".00", 12.5, "12.50"},
		{"#,##0.00", -9876543.219, "-9,876,543.22"},
		{"0,000", 5, "0,005"},
		{"0.0%", 0.07549, "7.5%"},
		{`0.0"%"`, 7.5, "7.5%"},
		{"000-0000-0000", 13812345678, "138-1234-5678"},
		{`0\.0,"万"`, 123456, "12.3万"},
		{`0\.00,,"亿"`, 123456789, "1.23亿"},
		{"[$¥-804]#,##0", -1200, "-¥1,200"},
		{accounting, 1234.5, "$1,234.50"},
		{accounting, -1234.5, "$(1,234.50)"},
		{accounting, 0, "$-"},
		{"0;[Red]0", -5, "5"},
		{"0;-0;;@", 0, ""},
		{"0.00;@", -1, "-1.00"},
		{scaled, 2500000, "2.5M"},
		{scaled, 1000, "1.0K"},
		{scaled, -1234.5, "-1235"},
		{`[<=-1000]-0.0,"K";0`, -1250, "-1.3K"},
		{`[=1]"男";[=0]"女"`, 0, "女"},
		{`[=1]"男";[=0]"女"`, 2, ""},
		{`[>=60]"及格";0`, -3, "-3"},
		{"0.00E+00", 12345, "1.23E+04"},
		{"0.00E+00", 0.00099999, "1.00E-03"},
		{"0.0e-0", 150, "1.5e2"},
		{"##0.0E+0", 0.5, "500.0E-3"},
		{"##0.0E+0", 999999, "1.0E+6"},
		{"#E+0", 0, "0E+0"},
		{"# ?/?", -1.75, "-1 3/4"},
		{"# ?/?", 0.999, "1"},
		{"# ?/?", 0, "0"},
		{"# ???/???", math.Pi, "3  16/113"},
		{"?/?", 2.5, "5/2"},
		{"# ??/16", 0.5, "8/16"},
		{`General"元"`, 1234.5, "1234.5元"},
		{"[DBNum1][$-804]General", 10010, "一万〇一十"},
		{"[DBNum2][$-804]General", 100000001, "壹亿零壹"},
		{"[DBNum2][$-804]General", 1203000.5, "壹佰贰拾万叁仟.伍"},
		{"[DBNum2][$-404]General", 20000, "貳萬"},
		{"[DBNum1][$-804]0", 2026, "二〇二六"},
		{"[DBNum3]0", 12, "１２"},
		{"[DBNum1][$-411]General", 12, "12"},
		{"0;yyyy", -1, ""},
	} {
		if got := strings.TrimSpace(Parse(c.code).Show(c.value)); got != c.want {
			t.Errorf("%s shows %v as %q, want %q", c.code, c.value, got, c.want)
		}
	}
}

func TestNoFractionIsNearer(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		x := random.Float64()
		numerator, denominator := nearest(x, "??")
		for d := 1.0; d < 100; d++ {
			if denominator > 99 || math.Abs(math.Round(x*d)/d-x) < math.Abs(numerator/denominator-x) {
				t.Fatalf("%v became %v/%v, and not a fraction over %v", x, numerator, denominator, d)
			}
		}
	}
}

// A file can hold any code, and an odd one must not cost the workbook.
func TestAnyCodeShowsBoundedText(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	words := strings.Fields(`0 0 # ? . , % / ; " \ _ * [ ] [>1] [<0] [DBNum2] [$ E+ e- General @ 8 万 İ K y ` + "\xff")
	values := []float64{0, -1, 0.5, 0.9999999, 1234.5678, 1e16, math.MaxFloat64, -math.SmallestNonzeroFloat64}
	for range 20000 {
		var code strings.Builder
		for range random.IntN(9) {
			code.WriteString(words[random.IntN(len(words))])
		}
		for _, x := range values {
			format := Parse(code.String())
			if shown := format.Show(x); len(shown) > 2000 {
				t.Fatalf("%q shows %v in %d bytes", code.String(), x, len(shown))
			}
			if whole, fraction := format.Zeros(x); whole+fraction > code.Len() {
				t.Fatalf("%q pads %v to %d and %d digits", code.String(), x, whole, fraction)
			}
		}
	}
}
