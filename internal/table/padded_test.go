package table

import "testing"

func TestACSVKeepsTheZerosOfAFormat(t *testing.T) {
	for _, c := range []struct {
		number       float64
		format, want string
	}{
		{0.1, "0.00", "0.10"},
		{0.125, "0.00", "0.125"},
		{-12, `_ "¥"* #,##0.00_ ;[Red]\-0.0`, "-12.00"},
		{1200.5, `[$€-407]#,##0.000" in %"`, "1200.500"},
		{1.5, "0.0#", "1.5"},
		{3, `"No.000 "0`, "3"},
		{0.5, "0.00%", "0.5"},
		{1200, "0.00E+00", "1200"},
		{1e30, "0.00", "1E+30"},
		{123, "00000", "00123"},
		{1.5, "000", "1.5"},
		{0.1, "", "0.1"},
	} {
		data, _ := WriteCSV([][]Cell{{{Kind: Number, Number: c.number, Format: c.format}}})
		if got := string(data); got != "\ufeff"+c.want+"\r\n" {
			t.Errorf("%v as %s gives %q, want %s", c.number, c.format, got, c.want)
		}
	}
}
