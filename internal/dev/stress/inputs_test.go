//go:build linux

package stress

import (
	"archive/zip"
	"bufio"
	"bytes"
	"compress/flate"
	"compress/zlib"
	"encoding/binary"
	"fmt"
	"image"
	"image/png"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"
)

// The files here are built without kidglove, and to an exact size.

// A part is an entry of a zip file. Its content is made while it is written, since some are huge.
type part struct {
	name  string
	write func(w io.Writer)
}

func fixed(name, content string) part { return repeated(name, content, "", 0, "") }

func repeated(name, head, piece string, times int, tail string) part {
	return numbered(name, head, func(int) string { return piece }, times, tail)
}

// numbered makes a part of pieces, which count from 1.
func numbered(name, head string, piece func(i int) string, times int, tail string) part {
	return part{name, func(w io.Writer) {
		_, _ = io.WriteString(w, head) // putZip sees any error when it flushes
		for i := range times {
			_, _ = io.WriteString(w, piece(i+1))
		}
		_, _ = io.WriteString(w, tail)
	}}
}

// padded makes a part of exactly this size, with as many pieces as fit and then spaces.
func padded(name, head, piece string, size int, tail string) part {
	room := size - len(head) - len(tail)
	return repeated(name, head, piece, room/len(piece), strings.Repeat(" ", room%len(piece))+tail)
}

func (r *trial) putZip(name string, parts ...part) {
	file, err := os.Create(r.path(name))
	must(r.t, err)
	defer file.Close()
	archive := zip.NewWriter(file)
	deflate, _ := flate.NewWriter(nil, flate.BestSpeed) // the level is valid
	archive.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) {
		deflate.Reset(w)
		return deflate, nil
	})
	buffered := bufio.NewWriterSize(nil, 64*kib)
	for _, p := range parts {
		w, err := archive.Create(p.name)
		must(r.t, err)
		buffered.Reset(w)
		p.write(buffered)
		must(r.t, buffered.Flush())
	}
	must(r.t, archive.Close())
}

// lines joins n pieces, which count from 1.
func lines(n int, format string) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format, i+1)
	}
	return text.String()
}

// sales is a table whose amounts add up to [salesTotal].
func sales(rows int) string { return "item,region,amount\n" + lines(rows, "item%[1]d,华东,%[1]d\n") }

func salesTotal(rows int) string { return fmt.Sprint(rows * (rows + 1) / 2) }

const (
	officeSchemas = "http://schemas.openxmlformats.org/"
	relationTypes = officeSchemas + "officeDocument/2006/relationships"
	sheetHead     = `<worksheet xmlns="` + officeSchemas + `spreadsheetml/2006/main"><sheetData>`
	sheetTail     = `</sheetData></worksheet>`
	sheetPart     = "xl/worksheets/sheet1.xml"
	wordHead      = `<w:document xmlns:w="` + officeSchemas + `wordprocessingml/2006/main"><w:body>`
	wordTail      = `</w:body></w:document>`
	wordPart      = "word/document.xml"
	slidePart     = "ppt/slides/slide1.xml"
	slideSpaces   = ` xmlns:p="` + officeSchemas + `presentationml/2006/main" xmlns:a="` + officeSchemas +
		`drawingml/2006/main" xmlns:r="` + relationTypes + `"`
	slideHead = `<p:sld` + slideSpaces + `><p:cSld><p:spTree><p:sp><p:txBody>`
	slideTail = `</p:txBody></p:sp></p:spTree></p:cSld></p:sld>`
)

func relation(name, kind, target string) part {
	return fixed(name, `<Relationships xmlns="`+officeSchemas+`package/2006/relationships">`+
		`<Relationship Id="r" Type="`+relationTypes+`/`+kind+`" Target="`+target+`"/></Relationships>`)
}

func (r *trial) putOffice(name, main string, parts ...part) {
	types := fixed("[Content_Types].xml", `<Types xmlns="`+officeSchemas+`package/2006/content-types">`+
		`<Default Extension="xml" ContentType="application/xml"/></Types>`)
	r.putZip(name, append([]part{types, relation("_rels/.rels", "officeDocument", main)}, parts...)...)
}

func (r *trial) putWordOf(name string, body part) { r.putOffice(name, wordPart, body) }

func paragraph(text string) string { return `<w:p><w:r><w:t>` + text + `</w:t></w:r></w:p>` }

func (r *trial) putWorkbookOf(name string, sheet part) {
	book := fixed("xl/workbook.xml", `<workbook xmlns="`+officeSchemas+`spreadsheetml/2006/main" xmlns:r="`+
		relationTypes+`"><sheets><sheet name="S" sheetId="1" r:id="r"/></sheets></workbook>`)
	r.putOffice(name, book.name, book, sheet, relation("xl/_rels/workbook.xml.rels", "worksheet", "worksheets/sheet1.xml"))
}

// putWorkbook writes a sheet S that has each row's number in its columns A and B.
func (r *trial) putWorkbook(name string, rows int) {
	row := func(i int) string {
		return fmt.Sprintf(`<row r="%[1]d"><c r="A%[1]d"><v>%[1]d</v></c><c r="B%[1]d"><v>%[1]d</v></c></row>`, i)
	}
	r.putWorkbookOf(name, numbered(sheetPart, sheetHead, row, rows, sheetTail))
}

func (r *trial) putDeckOf(name string, slide part) {
	deck := fixed("ppt/presentation.xml",
		`<p:presentation`+slideSpaces+`><p:sldIdLst><p:sldId id="256" r:id="r"/></p:sldIdLst></p:presentation>`)
	r.putOffice(name, deck.name, deck, slide, relation("ppt/_rels/presentation.xml.rels", "slide", "slides/slide1.xml"))
}

const (
	openSpaces = `<office:document-content xmlns:office="urn:oasis:names:tc:opendocument:xmlns:office:1.0"` +
		` xmlns:text="urn:oasis:names:tc:opendocument:xmlns:text:1.0"` +
		` xmlns:table="urn:oasis:names:tc:opendocument:xmlns:table:1.0"><office:body>`
	odtHead  = openSpaces + `<office:text>`
	odtTail  = `</office:text></office:body></office:document-content>`
	odsHead  = openSpaces + `<office:spreadsheet><table:table table:name="S">`
	odsTail  = `</table:table></office:spreadsheet></office:body></office:document-content>`
	openPart = "content.xml"
)

func (r *trial) putODT(name string, content part) {
	r.putZip(name, fixed("mimetype", "application/vnd.oasis.opendocument.text"), content)
}

func (r *trial) putODS(name string, content part) {
	r.putZip(name, fixed("mimetype", "application/vnd.oasis.opendocument.spreadsheet"), content)
}

func littleEndian(fields ...any) (data []byte) {
	for _, field := range fields {
		data, _ = binary.Append(data, binary.LittleEndian, field) // each has a fixed size
	}
	return data
}

// putXLS writes a sheet of Excel 4, which is a bare stream of records. Each cell has its row's number.
func (r *trial) putXLS(name string, rows, columns int) {
	const begin, number, end = 0x409, 0x203, 0x0A
	data := littleEndian([]uint16{begin, 6, 0, 0x10, 0})
	for row := range rows {
		for column := range columns {
			data = append(data, littleEndian([]uint16{number, 14, uint16(row), uint16(column), 0}, float64(row+1))...)
		}
	}
	r.put(r.t, name, string(append(data, littleEndian([]uint16{end, 0})...)))
}

// putDoc writes a Word 97 file that has nothing but this text, which is ASCII with \r after each paragraph.
func (r *trial) putDoc(name, text string) {
	const textAt, lengthAt, directoryAt, pieceTable, narrow = 2048, 76, 154, 33, 1 << 30
	pieces := littleEndian(uint8(2), []uint32{16, 0, uint32(len(text))}, uint16(0), uint32(2*textAt|narrow), uint16(0))
	main := append(make([]byte, textAt), text...)
	copy(main, littleEndian([]uint16{0xA5EC, 193}))
	copy(main[lengthAt:], littleEndian(uint32(len(text))))
	copy(main[directoryAt-2:], littleEndian(uint16(93)))
	copy(main[directoryAt+8*pieceTable:], littleEndian([]uint32{0, uint32(len(pieces))}))
	r.put(r.t, name, string(compoundFile([]string{"0Table", "WordDocument"}, pieces, main)))
}

// compoundFile lays streams out in whole sectors, and after them its directory and its allocation table.
func compoundFile(names []string, streams ...[]byte) []byte {
	const sector, last, none = 4096, 0xFFFFFFFE, 0xFFFFFFFF
	var body []byte
	var next []uint32 // for each sector, the one that follows it
	store := func(data []byte) (first uint32, size uint64) {
		first = uint32(len(next))
		for chunk := range slices.Chunk(data, sector) {
			body = append(append(body, chunk...), make([]byte, sector-len(chunk))...)
			next = append(next, uint32(len(next)+1))
		}
		next[len(next)-1] = last
		return first, uint64(len(next)-int(first)) * sector
	}
	entry := func(name string, kind uint8, right, child, first uint32, size uint64) []byte {
		var wide [32]uint16
		copy(wide[:], utf16.Encode([]rune(name)))
		return littleEndian(wide, uint16(2*len(name)+2), kind, uint8(1), []uint32{none, right, child}, [36]byte{}, first, size)
	}
	directory := entry("Root Entry", 5, none, 1, last, 0)
	for i, data := range streams {
		right := uint32(i + 2)
		if i == len(streams)-1 {
			right = none
		}
		first, size := store(data)
		directory = append(directory, entry(names[i], 2, right, none, first, size)...)
	}
	directoryAt, _ := store(directory)
	tableAt := len(next)
	tableSectors := tableAt/(sector/4-1) + 1
	store(littleEndian(next, slices.Repeat([]uint32{none}, tableSectors*sector/4-tableAt)))
	places := slices.Repeat([]uint32{none}, 109)
	for i := range tableSectors {
		places[i] = uint32(tableAt + i)
	}
	header := littleEndian([]byte("\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"), [16]byte{}, []uint16{0x3E, 4, 0xFFFE, 12, 6}, [6]byte{},
		[]uint32{1, uint32(tableSectors), directoryAt, 0, sector, last, 0, last, 0}, places)
	return slices.Concat(header, make([]byte, sector-len(header)), body)
}

// pdfOf numbers the objects from 1, and takes the first for the catalog.
func pdfOf(objects ...string) string {
	var file, index strings.Builder
	file.WriteString("%PDF-1.4\n")
	for i, object := range objects {
		fmt.Fprintf(&index, "%010d 00000 n \n", file.Len())
		fmt.Fprintf(&file, "%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	start, size := file.Len(), len(objects)+1
	fmt.Fprintf(&file, "xref\n0 %d\n0000000000 65535 f \n%s", size, &index)
	fmt.Fprintf(&file, "trailer\n<</Size %d/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF\n", size, start)
	return file.String()
}

func pdfStream(keys, content string) string {
	return fmt.Sprintf("<<%s/Length %d>>\nstream\n%s\nendstream", keys, len(content), content)
}

// pdfPages is a PDF whose pages say their numbers. Each lists a picture of this many bytes, and does not show it.
func pdfPages(pages, pictureBytes int) string {
	picture := fmt.Sprintf("/Subtype/Image/Width %d/Height 1/ColorSpace/DeviceGray/BitsPerComponent 8", pictureBytes)
	objects := []string{
		"<</Type/Catalog/Pages 2 0 R>>", "", "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
		pdfStream(picture, strings.Repeat("x", pictureBytes)),
	}
	var kids strings.Builder
	for i := range pages {
		fmt.Fprintf(&kids, "%d 0 R ", len(objects)+1)
		page := fmt.Sprintf("<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Contents %d 0 R"+
			"/Resources<</Font<</F 3 0 R>>/XObject<</P 4 0 R>>>>>>", len(objects)+2)
		objects = append(objects, page, pdfStream("", fmt.Sprintf("BT/F 12 Tf 72 400 Td(Sheet number %d.)Tj ET", i+1)))
	}
	objects[1] = fmt.Sprintf("<</Type/Pages/Count %d/Kids[%s]>>", pages, &kids)
	return pdfOf(objects...)
}

// pdfThatInflates is a PDF of one page, whose content has this many spaces before its text.
func pdfThatInflates(t *testing.T, spaces int) string {
	var content bytes.Buffer
	w, _ := zlib.NewWriterLevel(&content, zlib.BestSpeed) // the level is valid
	repeated("", "", strings.Repeat(" ", mib), spaces/mib, "BT/F 12 Tf 72 400 Td(The end.)Tj ET").write(w)
	must(t, w.Close())
	return pdfOf("<</Type/Catalog/Pages 2 0 R>>", "<</Type/Pages/Count 1/Kids[3 0 R]>>",
		"<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Contents 4 0 R/Resources<</Font<</F 5 0 R>>>>>>",
		pdfStream("/Filter/FlateDecode", content.String()), "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>")
}

// pdfOfSize is a PDF of one page and exactly this many bytes.
func pdfOfSize(size int) string {
	const rest = 2 * kib
	file := pdfPages(1, size-rest)
	return file + strings.Repeat("\n", size-len(file))
}

// putPicture writes a PNG in colour, of which this many bytes are noise.
func (r *trial) putPicture(name string, width, height, noiseBytes int) {
	picture := image.NewNRGBA(image.Rect(0, 0, width, height))
	_, err := io.ReadFull(r.noise, picture.Pix[:noiseBytes])
	must(r.t, err)
	for pixel := range slices.Chunk(picture.Pix, 4) {
		pixel[3] = 0xFF
	}
	var file bytes.Buffer
	must(r.t, (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&file, picture))
	r.put(r.t, name, file.String())
}

func mailOf(parts int) string {
	return "From: a@example.com\nSubject: s\nContent-Type: multipart/mixed; boundary=b\n\n" +
		lines(parts, "--b\nContent-Type: text/plain\n\nPart %d.\n") + "--b--\n"
}
