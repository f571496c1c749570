package document

import (
	"bytes"
	"image"
	"image/png"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/kidglove/kidglove/backend/memory"
	"github.com/kidglove/kidglove/internal/docops"
	"github.com/kidglove/kidglove/tool"
	"github.com/kidglove/kidglove/tool/files"
)

// noise is a PNG that no encoding makes small.
func noise(t *testing.T, seed byte, width, height int) []byte {
	pixels := image.NewGray(image.Rect(0, 0, width, height))
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(pixels.Pix)
	var file bytes.Buffer
	if err := png.Encode(&file, pixels); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

// readFile calls read_file on a workspace that has one file, and checks the images against what clients accept.
func readFile(t *testing.T, name string, data []byte, arguments string) (tool.Result, error) {
	t.Helper()
	ws, err := memory.New(nil)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := ws.WriteFile(t.Context(), name, data); err != nil {
		t.Fatal(err)
	}
	tools := files.Tools(ws, &files.Options{Documents: pagesConverter()})
	result, err := tools.Call(t.Context(), "read_file", []byte(`{"file_path":"`+name+`"`+arguments+`}`))
	total := 0
	for _, shown := range result.Images() {
		total += len(shown.Data)
		size, format, err := image.DecodeConfig(bytes.NewReader(shown.Data))
		if err != nil || "image/"+format != shown.MediaType || max(size.Width, size.Height) >= 2000 || total*4/3 >= 1e6 {
			t.Errorf("%s: %s of %d×%d, %d bytes so far, %v", name, shown.MediaType, size.Width, size.Height, total, err)
		}
	}
	return result, err
}

func TestAScanIsSeenAsPictures(t *testing.T) {
	var sheets []docops.View
	for seed := range byte(5) {
		sheets = append(sheets, docops.View{Data: noise(t, seed, 150, 200)})
	}
	scan, _, err := docops.Of(pagesConverter()).PicturesAsPDF(t.Context(), sheets)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := readFile(t, "a.pdf", scan, ""); err == nil || !strings.Contains(err.Error(), "image=true") {
		t.Errorf("a scan gives %v", err)
	}
	result, err := readFile(t, "a.pdf", scan, `,"image":true`)
	if err != nil || len(result.Images()) != 4 || !strings.Contains(result.Text, `pages="5"`) {
		t.Errorf("got %d images, %q, %v", len(result.Images()), result.Text, err)
	}
	cut, _, err := docops.Of(pagesConverter()).JoinPDFs(t.Context(), []docops.View{{Data: scan, Pages: "2"}})
	if got := bytes.Count(cut, []byte("/Subtype/Image")); err != nil || got != 1 {
		t.Errorf("one page takes %d images along, %v", got, err)
	}
}

func TestImageFilesAreFitted(t *testing.T) {
	small := noise(t, 0, 9, 9)
	result, err := readFile(t, "a.png", small, "")
	if err != nil || !slices.Equal(result.Image.Data, small) {
		t.Errorf("a small image was changed: %q, %v", result.Text, err)
	}
	result, err = readFile(t, "a.png", noise(t, 0, 2900, 1900), "")
	if err != nil || result.Image == nil || !strings.Contains(result.Text, "2900×1900 pixels, and is shown scaled down") {
		t.Errorf("got %q, %v", result.Text, err)
	}
	for want, data := range map[string]string{
		"damaged":        string(small[:60]),
		"million pixels": "GIF89a\xff\xff\xff\xff\x00\x00\x00",
	} {
		if _, err := readFile(t, "a.png", []byte(data), ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
