package document_test

import (
	"strings"
	"testing"

	"github.com/kidglove/kidglove/document"
	"github.com/kidglove/kidglove/internal/docops"
)

func TestRemadeWordFileKeepsItsMarginsAndLosesOurMarks(t *testing.T) {
	c := document.New(nil)
	defer c.Close()
	for _, from := range []string{"docx", "doc"} {
		source := docops.Source{Name: "a." + from, Data: savedAs(t, "notice.fodt", from)}
		for _, name := range []string{"b.docx", "b.pdf", "b.txt"} {
			made, err := docops.Of(c).Remake(t.Context(), docops.Remake{Name: name, Sources: []docops.Source{source}})
			if err != nil {
				t.Fatal(from, name, err)
			}
			var text strings.Builder
			if err := c.Read(t.Context(), name, made.Data, &text); err != nil {
				t.Fatal(from, name, err)
			}
			for _, kept := range []string{"差旅通知", "财务部", "内部资料", "A footnote.", "00123"} {
				if !strings.Contains(text.String(), kept) {
					t.Errorf("%s of a %s lacks %q:\n%s", name, from, kept, &text)
				}
			}
			for _, junk := range []string{"take 80", "hidden", "Check this", "[^", "←", "↑", "**", "align=", "twenty"} {
				if strings.Contains(text.String(), junk) {
					t.Errorf("%s of a %s has %q:\n%s", name, from, junk, &text)
				}
			}
			notes := strings.Join(made.Notes, "\n")
			for _, said := range []string{"made anew", "hidden text", "comments", "tracked"} {
				if !strings.Contains(notes, said) {
					t.Errorf("the notes on %s of a %s lack %q:\n%s", name, from, said, notes)
				}
			}
		}
	}
}
