package convert_test

import (
	"fmt"
	"strings"
	"testing"
)

func TestSourcesShareTheLimitsOfTheirDestination(t *testing.T) {
	var wide strings.Builder
	for i := range 5000 {
		fmt.Fprintf(&wide, "c%d,", i)
	}
	d := newDesk(t, map[string]string{
		"half.md":  strings.Repeat("x\n\n", 250_001),
		"wide.csv": wide.String() + "last\n1\n",
		"long.csv": "c1,c2\n" + strings.Repeat("1,2\n", 2000),
	})
	for _, name := range []string{"a.docx", "a.pdf", "a.txt"} {
		d.convert([]string{"half.md", "half.md"}, name, "too_large:", "lines and table cells")
		d.holds(name, "")
	}
	d.convert([]string{"half.md", "half.md"}, "a.md", "Change")
	d.convert([]string{"wide.csv", "long.csv"}, "a.json", "too_large:", "too many cells")
	for _, name := range []string{"a.pptx", "a.xlsx"} {
		table := "|a|b|\n|-|-|\n" + strings.Repeat("|1|2|\n", 250_000)
		d.want("write_file", args{"file_path": name, "content": table}, "too_large:")
		d.holds(name, "")
	}
}
