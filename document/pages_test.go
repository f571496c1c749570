package document

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/kidglove/kidglove/document/internal/picture"
	"github.com/kidglove/kidglove/internal/docops"
	"github.com/kidglove/kidglove/tool/files"
)

// pagesConverter is shared, since starting the PDF reader takes seconds.
var pagesConverter = sync.OnceValue(func() *Converter { return New(nil) })

// judge runs qpdf or one of poppler's programs on a PDF, whose path takes the place of FILE.
func judge(t *testing.T, pdf []byte, command string) []byte {
	t.Helper()
	args := strings.Fields(command)
	if _, err := exec.LookPath(args[0]); err != nil && os.Getenv("CI") != "true" {
		t.Skip("needs " + args[0])
	}
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "FILE"), pdf, 0o600); err != nil {
		t.Fatal(err)
	}
	program := exec.CommandContext(t.Context(), args[0], args[1:]...)
	program.Dir = dir
	out, err := program.Output()
	if err != nil {
		t.Fatal(command, err)
	}
	return out
}

func madeOf(t *testing.T, name, content string) docops.View {
	t.Helper()
	data, _, err := pagesConverter().Write(t.Context(), files.DocumentWrite{Name: name, Content: content})
	if err != nil {
		t.Fatal(err)
	}
	return docops.View{Name: name, Data: data}
}

func TestJoinAndCut(t *testing.T) {
	c := pagesConverter()
	sources := []docops.View{madeOf(t, "a.pdf", "# 甲"), madeOf(t, "b.pdf", "乙"), madeOf(t, "c.pdf", "丙")}
	all, notes, err := docops.Of(c).JoinPDFs(t.Context(), sources)
	if err != nil || len(notes) != 1 || !strings.Contains(notes[0], "a.pdf were taken, without its bookmarks") {
		t.Fatal(notes, err)
	}
	choice := docops.View{Name: "all.pdf", Data: all, Pages: "3,1"}
	var text strings.Builder
	err = docops.Of(c).ReadView(t.Context(), choice, &text)
	if got := text.String(); err != nil || !strings.HasPrefix(got, "<!-- page 3 of 3 -->\n丙") || strings.Contains(got, "乙") {
		t.Errorf("got %q, %v", got, err)
	}
	_, _, err = docops.Of(c).JoinPDFs(t.Context(), append(sources, docops.View{Name: "bad.pdf", Data: all[:40]}))
	if err == nil || !strings.Contains(err.Error(), "bad.pdf") || !strings.Contains(err.Error(), "damaged") {
		t.Errorf("a damaged source gives %v", err)
	}
	cut, _, err := docops.Of(c).JoinPDFs(t.Context(), []docops.View{choice})
	if err != nil {
		t.Fatal(err)
	}
	pages := strings.Split(string(judge(t, cut, "pdftotext FILE -")), "\f")
	if len(pages) != 3 || !strings.Contains(pages[0], "丙") || !strings.Contains(pages[1], "甲") {
		t.Errorf("got %q", pages)
	}
}

func TestChosenSlides(t *testing.T) {
	deck := madeOf(t, "a.pptx", "# One\n\n## Two\n\n## Three\n")
	deck.Pages = "2"
	var text strings.Builder
	err := docops.Of(pagesConverter()).ReadView(t.Context(), deck, &text)
	got := text.String()
	if err != nil || !strings.HasPrefix(got, "<!-- slide 2 of 3 -->") || strings.Count(got, "<!-- slide") != 1 ||
		!strings.Contains(got, "Two") {
		t.Errorf("got %q, %v", got, err)
	}
}

// photo is a wide white JPEG with one red corner, and an Exif orientation.
func photo(t *testing.T, orientation byte) []byte {
	pixels := image.NewRGBA(image.Rect(0, 0, 80, 48))
	draw.Draw(pixels, pixels.Rect, image.White, image.Point{}, draw.Src)
	draw.Draw(pixels, image.Rect(0, 0, 40, 24), image.NewUniform(color.RGBA{R: 255, A: 255}), image.Point{}, draw.Src)
	var file bytes.Buffer
	if err := jpeg.Encode(&file, pixels, nil); err != nil {
		t.Fatal(err)
	}
	exif := "\xff\xd8\xff\xe1\x00\x22Exif\x00\x00MM\x00\x2a\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00" +
		string(rune(orientation)) + "\x00\x00\x00\x00\x00\x00"
	return append([]byte(exif), file.Bytes()[2:]...)
}

// look names a picture's shape and its red corners.
func look(t *testing.T, file []byte) string {
	t.Helper()
	pixels, err := png.Decode(bytes.NewReader(file))
	if err != nil {
		t.Fatal(err)
	}
	size := pixels.Bounds().Size()
	seen := "wide"
	if size.Y > size.X {
		seen = "tall"
	}
	for i, corner := range []string{" NW", " NE", " SW", " SE"} {
		red, _, blue, _ := pixels.At(size.X*(1+i%2*2)/4, size.Y*(1+i/2*2)/4).RGBA()
		if red > 0xc000 && blue < 0x4000 {
			seen += corner
		}
	}
	return seen
}

func TestPhotosStandUpright(t *testing.T) {
	wants := []string{"wide NW", "wide NE", "wide SE", "wide SW", "tall NW", "tall NE", "tall SE", "tall SW"}
	for i, want := range wants {
		data := photo(t, byte(i+1))
		pdf, _, err := docops.Of(pagesConverter()).PicturesAsPDF(t.Context(), []docops.View{{Name: "a.jpg", Data: data}})
		if err != nil {
			t.Fatal(err)
		}
		seen := map[string][]byte{"poppler": judge(t, pdf, "pdftoppm -png -r 10 FILE")}
		err = docops.Of(pagesConverter()).PagesAsPNG(t.Context(), docops.View{Data: pdf}, func(_ int, png []byte) error {
			seen["page"] = png
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
		fitted, _, err := picture.FitFile(data, 50, 1<<20)
		if err != nil {
			t.Fatal(err)
		}
		seen["scaled"] = fitted.Data
		for _, name := range []string{"poppler", "page", "scaled"} {
			if got := look(t, seen[name]); got != want {
				t.Errorf("orientation %d, %s: got %s, want %s", i+1, name, got, want)
			}
		}
	}
}

// sealedPage is a square page whose top left quarter is a red field.
const sealedPage = `%PDF-1.4
1 0 obj <</Type/Catalog/Pages 2 0 R/AcroForm<</Fields[4 0 R]>>>> endobj
2 0 obj <</Type/Pages/Count 1/Kids[3 0 R]>> endobj
3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 100 100]/Annots[4 0 R]>> endobj
4 0 obj <</Type/Annot/Subtype/Widget/FT/Sig/T(seal)/F 4/Rect[0 50 50 100]/AP<</N 5 0 R>>>> endobj
5 0 obj <</Subtype/Form/BBox[0 0 1 1]/Length 21>> stream
1 0 0 rg 0 0 1 1 re f
endstream endobj
trailer <</Root 1 0 R>>
`

func TestASealShowsBeforeAndAfterAJoin(t *testing.T) {
	c := pagesConverter()
	signed := docops.View{Name: "a.pdf", Data: []byte(sealedPage)}
	joined, notes, err := docops.Of(c).JoinPDFs(t.Context(), []docops.View{signed})
	if said := fmt.Sprint(notes); err != nil || !strings.Contains(said, "its form") || !strings.Contains(said, "signatures") {
		t.Fatal(notes, err)
	}
	for name, data := range map[string][]byte{"before": signed.Data, "after": joined} {
		p, err := docops.Of(c).DrawPages(t.Context(), docops.View{Name: "a.pdf", Data: data}, 1<<20)
		if err != nil {
			t.Fatal(err)
		}
		if got := look(t, p.Images[0].Data); got != "wide NW" {
			t.Errorf("%s: got %s", name, got)
		}
	}
	if got := look(t, judge(t, joined, "pdftoppm -png -r 20 FILE")); got != "wide NW" {
		t.Errorf("poppler: got %s", got)
	}
	judge(t, joined, "qpdf --check FILE")
}
