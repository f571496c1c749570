package document

import (
	"bytes"
	"encoding/ascii85"
	"fmt"
	"strings"
	"testing"

	"github.com/kidglove/kidglove/internal/docops"
)

// sharingPDF returns two pages that have one list of resources. Each picture's four pixels spell a word.
// The first page's content is stored with the filter given.
func sharingPDF(filter, content string) []byte {
	stream := func(entries, data string) string {
		return fmt.Sprintf("<<%s/Length %d>>stream\n%s\nendstream", entries, len(data), data)
	}
	picture := func(word string) string {
		const entries = "/Subtype/Image/Width 4/Height 1/ColorSpace/DeviceGray/BitsPerComponent 8/Filter/ASCIIHexDecode"
		return stream(entries, fmt.Sprintf("%x>", word))
	}
	const page = "<</Type/Page/Parent 2 0 R/MediaBox[0 0 40 40]/Resources 5 0 R"
	objects := []string{
		1: "<</Type/Catalog/Pages 2 0 R>>",
		2: "<</Type/Pages/Kids[3 0 R 4 0 R]/Count 2>>",
		3: page + "/Contents[6 0 R 7 0 R]/PieceInfo<</Editor<</Private 14 0 R>>>>/Annots[" +
			"<</Subtype/Link/Rect[0 0 1 1]/Border[0 0 0]/Dest[4 0 R/Fit]/DR 5 0 R/Contents(a \\) (b) >>)>>]>>",
		4: page + "/Contents 8 0 R>>",
		5: "<</XObject<</A#31 9 0 R/Form 10 0 R/B 11 0 R/C 12 0 R/0 14 0 R>>/Pattern<</P 13 0 R>>" +
			"/Font<</0<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>",
		6:  stream(filter, content),
		7:  stream("", "Do Q /Form Do /Pattern cs /P scn 0 20 10 10 re f 0 g BT /0 9 Tf 20 20 Td (x) Tj ET"),
		8:  stream("", "40 0 0 40 0 0 cm /0 Do"),
		9:  picture("page"),
		10: stream("/Subtype/Form/BBox[0 0 40 40]", "10 0 0 10 10 0 cm /B Do"), // It takes the page's resources.
		11: picture("form"),
		12: picture("tile"),
		13: stream("/PatternType 1/PaintType 1/TilingType 1/BBox[0 0 9 9]/XStep 9/YStep 9/Resources 5 0 R",
			"9 0 0 9 0 0 cm /C % a comment\nDo"),
		14: picture("gone"),
	}
	out := bytes.NewBufferString("%PDF-1.4\n")
	table := fmt.Sprintf("xref\n0 %d\n0000000000 65535 f \n", len(objects))
	for i, object := range objects[1:] {
		table += fmt.Sprintf("%010d 00000 n \n", out.Len())
		fmt.Fprintf(out, "%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	fmt.Fprintf(out, "%strailer\n<</Size %d/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF\n", table, len(objects), out.Len())
	return out.Bytes()
}

func TestACutPageTakesOnlyItsOwnPictures(t *testing.T) {
	const content = "q 10 0 0 10 0 0 cm /A1"
	in85 := make([]byte, ascii85.MaxEncodedLen(len(content)))
	in85 = in85[:ascii85.Encode(in85, []byte(content))]
	for _, c := range []struct {
		name, filter, content string
		leaks                 bool
	}{
		{"plain", "", content, false},
		{"ASCII85", "/Filter[/ASCII85Decode]", string(in85) + "~>", false},
		{"a filter that is not read", "/Filter/RunLengthDecode", string(rune(len(content)-1)) + content + "\x80", true},
	} {
		t.Run(c.name, func(t *testing.T) {
			whole := sharingPDF(c.filter, c.content)
			cut, notes, err := docops.Of(pagesConverter()).JoinPDFs(t.Context(),
				[]docops.View{{Name: "a.pdf", Data: whole, Pages: "1"}})
			if err != nil {
				t.Fatal(err)
			}
			if warned := strings.Contains(strings.Join(notes, " "), "may still hold"); warned != c.leaks {
				t.Errorf("the notes are %q", notes)
			}
			for word, want := range map[string]bool{"page": true, "form": true, "tile": true, "gone": c.leaks} {
				if got := bytes.Contains(cut, fmt.Appendf(nil, "%x>", word)); got != want {
					t.Errorf("the picture %q is there: %v", word, got)
				}
			}
			judge(t, cut, "qpdf --check FILE")
			const draw = "pdftoppm -l 1 -gray FILE"
			if !bytes.Equal(judge(t, cut, draw), judge(t, whole, draw)) {
				t.Error("the page looks different")
			}
		})
	}
}
