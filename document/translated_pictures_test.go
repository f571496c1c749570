package document_test

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	"image/png"
	"strings"
	"testing"

	"github.com/kidglove/kidglove/document"
	"github.com/kidglove/kidglove/document/internal/ooxml"
	"github.com/kidglove/kidglove/internal/dev/office"
	"github.com/kidglove/kidglove/internal/docops"
)

func TestAnOldWordFilesPicturesComeAlong(t *testing.T) {
	frame := func(anchor, content string) string {
		return `<text:p><draw:frame text:anchor-type="` + anchor + `" svg:width="1cm" svg:height="1cm">` + content +
			`</draw:frame>text</text:p>`
	}
	picture := func(width int) string {
		var data bytes.Buffer
		_ = png.Encode(&data, image.NewGray(image.Rect(0, 0, width, 8)))
		return "<draw:image><office:binary-data>" + base64.StdEncoding.EncodeToString(data.Bytes()) +
			"</office:binary-data></draw:image>"
	}
	const space = "urn:oasis:names:tc:opendocument:xmlns:"
	source := `<?xml version="1.0"?><office:document xmlns:office="` + space + `office:1.0" xmlns:text="` + space +
		`text:1.0" xmlns:draw="` + space + `drawing:1.0" xmlns:svg="` + space + `svg-compatible:1.0" ` +
		`office:mimetype="application/vnd.oasis.opendocument.text"><office:body><office:text>` +
		frame("as-char", picture(11)) + frame("paragraph", picture(12)) + frame("paragraph", picture(13)) +
		`</office:text></office:body></office:document>`
	data := office.Convert(t, "doc", map[string][]byte{"a.fodt": []byte(source)})["a.fodt"]

	sources := []docops.Source{{Name: "a.doc", Data: data}}
	made, err := docops.Of(document.New(nil)).Remake(t.Context(), docops.Remake{Name: "a.md", Sources: sources})
	if err != nil || strings.Contains(strings.Join(made.Notes, ""), "Left out") {
		t.Fatal(made.Notes, err)
	}
	for i, width := range []int{11, 12, 13} {
		name := fmt.Sprintf("a_files/image%d.png", i+1)
		got, err := png.Decode(bytes.NewReader(made.Pictures[name]))
		if err != nil || got.Bounds().Dx() != width {
			t.Errorf("%s is not the picture of %d pixels: %v\n%s", name, width, err, made.Data)
		}
	}
}

func TestALinkedPictureInAGroupIsNotLostUnsaid(t *testing.T) {
	relations := func(id, kind, target string) []byte {
		const form = `<Relationships><Relationship Id="%s" Type="%s" Target="%s"/></Relationships>`
		return fmt.Appendf(nil, form, id, kind, target)
	}
	data, err := ooxml.Build(map[string][]byte{
		"_rels/.rels":                  relations("main", "officeDocument", "word/document.xml"),
		"word/_rels/document.xml.rels": relations("held", "image", "a.png"),
		"word/a.png":                   []byte("held"),
		"word/document.xml": []byte(
			`<document><body><p><r><drawing><blip embed="held"/><blip link="far"/></drawing></r></p></body></document>`),
	})
	if err != nil {
		t.Fatal(err)
	}
	sources := []docops.Source{{Name: "a.docx", Data: data}}
	made, err := docops.Of(document.New(nil)).Remake(t.Context(), docops.Remake{Name: "a.md", Sources: sources})
	if len(made.Pictures) != 1 || !strings.Contains(strings.Join(made.Notes, ""), "Left out: pictures") {
		t.Errorf("got %d pictures and the notes %q, %v", len(made.Pictures), made.Notes, err)
	}
}
