//go:build linux

package stress

import (
	"bytes"
	"fmt"
	"image"
	_ "image/jpeg" // for the size of a scaled picture
	"io"
	"strings"
)

// sentence has 1 KiB with the blank line that follows a paragraph.
var sentence = strings.Repeat("A sentence. ", 86)[:1021] + "."

// putWordText writes a Word file that reads as exactly this many bytes, and has "END" once, at its end.
func (r *trial) putWordText(name string, size int) {
	last := strings.Repeat("x", (size-4)%kib) + "END"
	r.putWordOf(name, repeated(wordPart, wordHead, paragraph(sentence), (size-4)/kib, paragraph(last)+wordTail))
}

func zeros(name string, size int) part {
	return repeated(name, "", string(make([]byte, kib)), size/kib, string(make([]byte, size%kib)))
}

func (r *trial) expectShownPictures(got reply, count int) {
	size := 0
	for _, data := range got.images {
		config, _, err := image.DecodeConfig(bytes.NewReader(data))
		must(r.t, err)
		r.expect("the sides are under 2,000 pixels", max(config.Width, config.Height) < 2000, true)
		size += len(data)
	}
	r.expect("the pictures", len(got.images), count)
	r.expect("their bytes are within 720,000", size <= 720_000, true)
}

// documentLimits bind the formats that kidglove also writes.
var documentLimits = []limit{
	{"Text of a document that is read", func(r *trial, past int) {
		r.putWordText("a.docx", 256*mib+past)
		r.expectIn(r.want(refusedIf(past), "read_file", args{"file_path": "a.docx", "offset": -1}).text, "END", past == 0)
	}},
	{"Text of a Word file that is edited", func(r *trial, past int) {
		r.putWordText("a.docx", 128*mib-kib+2*kib*past)
		r.want(refusedIf(past), "edit_file", args{"file_path": "a.docx", "old_str": "END", "new_str": "FIN"})
	}},
	{"Text that one edit adds to a Word file", func(r *trial, past int) {
		r.putWordOf("a.docx", repeated(wordPart, wordHead, paragraph("old"), 1024, wordTail))
		text := strings.Repeat("x", 64*kib+past)
		r.want(refusedIf(past), "edit_file", args{"file_path": "a.docx", "old_str": "old", "new_str": text, "replace_all": true})
		r.expect("the new paragraphs", strings.Count(r.content("a.docx"), text), 1024*(1-past))
	}},
	{"Old lines times new lines in one edit of a Word file", func(r *trial, past int) {
		old := func(i int) string { return paragraph(fmt.Sprintf("Old line %d a", i)) }
		r.putWordOf("a.docx", numbered(wordPart, wordHead, old, 1024, wordTail))
		r.want(refusedIf(past), "edit_file", args{
			"file_path": "a.docx",
			"old_str":   strings.TrimSpace(lines(1024, "Old line %d a\n\n")),
			"new_str":   strings.TrimSpace(lines(4096+past, "New line %d b\n\n")),
		})
		r.expect("the paragraphs", r.content("a.docx") == lines(4096, "New line %d b\n"), past == 0)
	}},
	{"Elements of one paragraph or table row", func(r *trial, past int) {
		runs := 249_990 + 20*past // of two elements each
		r.putWordOf("a.docx", repeated(wordPart, wordHead+"<w:p>", "<w:r><w:t>x</w:t></w:r>", runs, "</w:p>"+wordTail))
		r.want(refusedIf(past), "read_file", args{"file_path": "a.docx"})
	}},
	{"Elements of a Word template", func(r *trial, past int) {
		paragraphs := (1<<20-2)/3 + past
		r.putWordOf("t.docx", repeated(wordPart, wordHead, paragraph("Some prose."), paragraphs, wordTail))
		r.want(refusedIf(past), "write_file", args{"file_path": "a.docx", "content": "New.", "template": "t.docx"})
		if past == 0 {
			r.expect("the body", r.content("a.docx"), "New.\n")
		}
	}},
	{"XML of one slide, chart or diagram: bytes", func(r *trial, past int) {
		r.putDeckOf("a.pptx", padded(slidePart, slideHead+slideParagraph("END"), " ", 32*mib+past, slideTail))
		r.expectIn(r.want(refusedIf(past), "read_file", args{"file_path": "a.pptx"}).text, "END", past == 0)
	}},
	{"XML of one slide, chart or diagram: elements", func(r *trial, past int) {
		r.putDeckOf("a.pptx", repeated(slidePart, slideHead, slideParagraph("x"), 166_660+10*past, slideTail))
		r.want(refusedIf(past), "read_file", args{"file_path": "a.pptx"})
	}},
	{"Text of one slide", func(r *trial, past int) {
		r.putDeckOf("a.pptx", repeated(slidePart, slideHead, slideParagraph(sentence), 16*kib-32+96*past, slideTail))
		r.want(refusedIf(past), "read_file", args{"file_path": "a.pptx"})
	}},
	{"Text that one edit adds to a deck", func(r *trial, past int) {
		write(r, "a.pptx", "## Plan\n\n- old\n")
		r.prepared()
		text := strings.Repeat("x", mib+len("old")+past)
		r.want(refusedIf(past), "edit_file", args{"file_path": "a.pptx", "old_str": "old", "new_str": text})
		r.expectIn(r.content("a.pptx"), text, past == 0)
	}},
	{"Text of a document in convert", func(r *trial, past int) {
		r.putWordText("a.docx", 64*mib+past)
		r.convert(refusedIf(past), "a.docx", "a.md")
	}},
	{"Text that is laid out", func(r *trial, past int) {
		r.put(r.t, "a.md", strings.Repeat(sentence+"\n\n", 16*kib)+strings.Repeat("x", past))
		r.convert(refusedIf(past), "a.md", "a.pdf")
	}},
	{"Lines and table cells that are laid out: cells", func(r *trial, past int) {
		r.put(r.t, "a.csv", "a,b,c,d,e,f,g,h,i,j\n"+strings.Repeat("1,2,3,4,5,6,7,8,9,10\n", 49_999+past))
		r.convert(refusedIf(past), "a.csv", "a.docx")
	}},
	{"Lines and table cells that are laid out: paragraphs", func(r *trial, past int) {
		r.want(refusedIf(past), "write_file", args{"file_path": "a.pdf", "content": lines(500_000+past, "Line %d.\n\n")})
	}},
	{"Sources that are joined into a document", func(r *trial, past int) {
		r.put(r.t, "in/a.txt", sized(128*mib))
		r.put(r.t, "in/b.txt", sized(128*mib-2+3*past)) // a blank line goes between them
		r.convert(refusedIf(past), "in/*", "a.txt")
	}},
	{"Pictures in one web page", func(r *trial, past int) {
		r.putPicture("p.png", 1000, 1000, 4_000_000)
		fit := 128 * mib / (int(sizeOf(r.path("p.png")))*4/3 + 32)
		r.put(r.t, "a.md", strings.Repeat("![p](p.png)\n\n", fit+past))
		r.expectIn(r.convert(ok, "a.md", "a.html").text, "128 MiB", past > 0)
	}},
	{"Pixels of a picture", func(r *trial, past int) {
		r.withPDFReader()
		r.putPicture("a.png", 8000, 6500+past, mib)
		r.expectShownPictures(r.want(refusedIf(past), "read_file", args{"file_path": "a.png"}), 1-past)
		r.convert(refusedIf(past), "a.png", "a.pdf")
	}},
	{"image-bytes", func(r *trial, past int) {
		r.putPicture("a.png", 400, 400, 400*400*4)
		file := r.content("a.png")
		r.put(r.t, "a.png", file+string(make([]byte, 720_000+past-len(file))))
		got := r.want(ok, "read_file", args{"file_path": "a.png"})
		r.expectShownPictures(got, 1)
		r.expect("the picture is as it was", string(got.images[0]) == r.content("a.png"), past == 0)
	}},
	{"Pages that one read_file draws", func(r *trial, past int) {
		r.withPDFReader()
		r.put(r.t, "a.pdf", pdfPages(4+past, 1))
		got := r.want(ok, "read_file", args{"file_path": "a.pdf", "image": true})
		r.expectShownPictures(got, 4)
		r.expect("next_pages", got.data.NextPages, []string{"", "5"}[past])
	}},
	{"Pages that pages chooses", func(r *trial, past int) {
		r.withPDFReader()
		r.put(r.t, "a.pdf", pdfPages(100, 1))
		pages := strings.Repeat("1-100,", 999) + "1-100" + strings.Repeat(",1", past)
		r.want(refusedIf(past), "read_file", args{"file_path": "a.pdf", "pages": pages})
	}},
	{"Memory for reading a PDF", func(r *trial, past int) {
		r.withPDFReader()
		r.put(r.t, "a.pdf", pdfThatInflates(r.t, (100+500*past)*mib))
		got := r.want([]string{ok, "unsupported"}[past], "read_file", args{"file_path": "a.pdf"})
		r.expectIn(got.text, []string{"The end.", "512 MiB"}[past], true)
	}},
	{"Sources that are joined into a PDF", func(r *trial, past int) {
		r.withPDFReader()
		for i := range 4 {
			r.put(r.t, fmt.Sprintf("in/%d.pdf", i), pdfOfSize(32*mib+past*(i/3)))
		}
		r.convert(refusedIf(past), "in/*.pdf", "a.pdf")
	}},
	{"unpacked-bytes: an archive", func(r *trial, past int) {
		const size = 256 * mib
		r.putZip("a.zip", zeros("a", size), zeros("b", size), zeros("c", size), zeros("d", size), zeros("e", past))
		r.convert(refusedIf(past), "a.zip", "out/")
		r.expect("the bytes", sizeOf(r.path("out/*")), int64(gib*(1-past)))
	}},
	{"file-bytes: an entry of an archive", func(r *trial, past int) {
		r.putZip("a.zip", zeros("a", 256*mib+past))
		r.convert(refusedIf(past), "a.zip", "out/")
	}},
	{"file-bytes: packing", func(r *trial, past int) {
		r.putNoise("in/a", 128*mib)
		r.putNoise("in/b", 127*mib+past*mib)
		r.convert(refusedIf(past), "in", "a.zip")
	}},
	{"file-bytes: re-encoding", func(r *trial, past int) {
		const line = "本周进展，以及下周的工作计划。\n" // has 46 bytes, and 31 in GBK
		count := 256*mib/len(line) + past
		r.put(r.t, "a.txt", strings.Repeat(line, count))
		r.want(refusedIf(past), "convert", args{"sources": []string{"a.txt"}, "encoding": "gbk"})
		r.expect("the size", sizeOf(r.path("a.txt")), int64(count*[]int{31, 46}[past]))
	}},
	{"tx-ops: an archive", func(r *trial, past int) {
		r.lower("tx-ops=2000")
		r.putZip("a.zip", smallParts(1999+past)...) // the folder takes one too
		r.convert(refusedIf(past), "a.zip", "out/")
	}},
	{"index-seconds", func(r *trial, past int) {
		if past > 0 {
			r.lower("index-seconds=1")
		}
		text := prose(0, 20_000)
		for i := range 1 + 199*past {
			r.put(r.t, fmt.Sprint(i, ".txt"), text)
		}
		r.expect("some files are unindexed", r.want(ok, "retrieve", args{"query": "weekly"}).data.Unindexed > 0, past > 0)
	}},
	{"index-file-bytes", func(r *trial, past int) {
		r.lower("index-seconds=600") // so that a busy machine does not end the indexing
		r.put(r.t, "a.txt", sized(32*mib+past))
		r.expectIn(r.want(ok, "retrieve", args{"query": "thirty"}).text, "a line of thirty", past == 0)
	}},
}

func slideParagraph(text string) string { return "<a:p><a:r><a:t>" + text + "</a:t></a:r></a:p>" }

func smallParts(n int) (parts []part) {
	for i := range n {
		parts = append(parts, part{fmt.Sprint(i, ".txt"), func(w io.Writer) { _, _ = io.WriteString(w, prose(i, 10)) }})
	}
	return parts
}

func readEnd(r *trial, outcome, name string) string {
	r.t.Helper()
	return r.want(outcome, "read_file", args{"file_path": name, "offset": -5}).text
}

func odsRows(rows int, cells string) string {
	return fmt.Sprintf(`<table:table-row table:number-rows-repeated="%d">%s</table:table-row>`, rows, cells)
}

func odsNumbers(columns int) string {
	const format = `<table:table-cell table:number-columns-repeated="%d" office:value-type="float" office:value="7"/>`
	return fmt.Sprintf(format, columns)
}

// formatLimits bind the formats that kidglove only reads.
var formatLimits = []limit{
	{"document-bytes: an .xls file", func(r *trial, past int) {
		r.putXLS("a.xls", 65536, 88+past) // a column has 1.125 MiB
		r.expectIn(r.want(refusedIf(past), "read_file", args{"file_path": "a.xls", "range": "A65536"}).text, "65536", past == 0)
	}},
	{"Characters and paragraphs of a .doc file: characters", func(r *trial, past int) {
		r.putDoc("a.doc", strings.Repeat(sentence+" \r", 32*kib)+strings.Repeat("\r", past))
		r.expectIn(readEnd(r, refusedIf(past), "a.doc"), "A sentence.", past == 0)
	}},
	{"Characters and paragraphs of a .doc file: paragraphs", func(r *trial, past int) {
		r.putDoc("a.doc", lines(1<<20+past, "%d\r"))
		r.expectIn(readEnd(r, refusedIf(past), "a.doc"), "\n1048576", past == 0)
	}},
	{"XML of an .odt file: bytes", func(r *trial, past int) {
		r.putODT("a.odt", padded(openPart, odtHead, "<text:p>"+sentence+"</text:p>", 64*mib+past, odtTail))
		r.want(refusedIf(past), "read_file", args{"file_path": "a.odt"})
	}},
	{"XML of an .odt file: nodes", func(r *trial, past int) {
		r.putODT("a.odt", repeated(openPart, odtHead, "<text:p>x</text:p>", 999_997+past, odtTail))
		r.want(refusedIf(past), "read_file", args{"file_path": "a.odt"})
	}},
	{"XML that an older Word file or deck is translated to", func(r *trial, past int) {
		text := "<text:p>" + strings.Repeat(`"`, 1000) + "</text:p>" // each takes five bytes in the translation
		r.putODT("a.odt", repeated(openPart, odtHead, text, 26_000+1000*past, odtTail))
		r.want(refusedIf(past), "read_file", args{"file_path": "a.odt"})
	}},
	{"Memory for the cells of an .ods file", func(r *trial, past int) {
		cell := `<table:table-cell office:value-type="string"><text:p>x<text:s text:c="32000"/>x</text:p></table:table-cell>`
		r.putODS("a.ods", repeated(openPart, odsHead, odsRows(1, cell), 16_500+500*past, odsTail))
		r.want(refusedIf(past), "read_file", args{"file_path": "a.ods"})
	}},
	{"Cells over which an .ods file repeats values", func(r *trial, past int) {
		r.putODS("a.ods", fixed(openPart, odsHead+odsRows(1_000_000, odsNumbers(16+past))+odsTail))
		r.want(refusedIf(past), "read_file", args{"file_path": "a.ods"})
		if past == 0 {
			r.expect("the total", r.queryOne(ok, "SELECT COUNT(*) >= 999999 FROM 'a.ods'"), "1")
		}
	}},
	{"Cells that the rows of an .ods file span", func(r *trial, past int) {
		row := odsRows(1, `<table:table-cell table:number-columns-repeated="16383"/>`+odsNumbers(1))
		r.putODS("a.ods", repeated(openPart, odsHead, row, sheetColumns+past, odsTail))
		r.want(refusedIf(past), "read_file", args{"file_path": "a.ods"})
	}},
	{"Cells of HTML or XML that is read as sheets", func(r *trial, past int) {
		row := "<tr>" + strings.Repeat("<td>7", 16)
		r.put(r.t, "a.xls", "<html><table>"+strings.Repeat(row, 1<<18)+strings.Repeat("<tr><td>7", past)+"</table></html>")
		r.want(refusedIf(past), "read_file", args{"file_path": "a.xls"})
	}},
	{"Tables of HTML or XML that is read as sheets", func(r *trial, past int) {
		r.put(r.t, "a.xls", "<html>"+lines(4096+past, "<table><tr><td>v%d</table>")+"</html>")
		r.expectIn(readEnd(r, refusedIf(past), "a.xls"), "v4096", past == 0)
	}},
	{"Tags of HTML that is read as Markdown", func(r *trial, past int) {
		r.put(r.t, "a.doc", "<html>"+lines(1<<20-1+past, "<p>Line %d."))
		r.expectIn(readEnd(r, refusedIf(past), "a.doc"), "Line 1048575.", past == 0)
	}},
	{"Cells of HTML that is read as Markdown", func(r *trial, past int) {
		r.put(r.t, "a.doc", "<html><table><tr>"+strings.Repeat("<td>x", 1024)+strings.Repeat("<tr><td>y", 8191+past))
		r.want(refusedIf(past), "read_file", args{"file_path": "a.doc"})
	}},
	{"Parts of a mail", func(r *trial, past int) {
		r.put(r.t, "a.eml", mailOf(4999+past)) // the whole is one too
		r.expectIn(readEnd(r, refusedIf(past), "a.eml"), "Part 4999.", past == 0)
	}},
}
