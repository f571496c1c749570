package pdftext

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"

	"github.com/kidglove/kidglove/document/internal/pdf/prune"
	"github.com/kidglove/kidglove/internal/fault"
)

// A Source is a PDF, and the list of its pages to take.
type Source struct {
	Name, Pages string
	Data        []byte
}

// Join returns a PDF of the sources' pages as they are, and sentences on what did not come along.
func (r *Reader) Join(ctx context.Context, sources []Source) (data []byte, notes []string, err error) {
	size := 0
	for _, source := range sources {
		size += len(source.Data)
	}
	if size > maxMemory/2 {
		return nil, nil, fault.TooLarge.Errorf("the PDFs have more than %d MiB together; join fewer", maxMemory/2>>20)
	}
	err = r.with(ctx, size, maxPageTime, func(f *file) error {
		data, notes, err = f.join(sources)
		return err
	})
	return data, notes, err
}

func (f *file) join(sources []Source) (data []byte, notes []string, err error) {
	var joined references.FPDF_DOCUMENT
	err = f.timed("starting the new file", func() error {
		made, err := f.pdfium.FPDF_CreateNewDocument(&requests.FPDF_CreateNewDocument{})
		if err == nil {
			joined = made.Document
		}
		return err
	})
	if err != nil {
		return nil, nil, err
	}
	count, cut := 0, false
	for _, source := range sources {
		numbers, err := f.chooseSome(source.Data, source.Pages)
		if err != nil {
			return nil, nil, fault.At("read", source.Name, err)
		}
		cut = cut || len(slices.Compact(slices.Sorted(slices.Values(numbers)))) < f.pages
		var lost []string
		err = f.timed("copying its pages", func() error {
			lost = f.beyondPages()
			return f.moveInto(joined, count, numbers)
		})
		if err != nil {
			return nil, nil, fault.At("read", source.Name, err)
		}
		count += len(numbers)
		if lost != nil {
			notes = append(notes, fmt.Sprintf("Only the pages of %s were taken, without %s.",
				source.Name, strings.Join(lost, ", ")))
		}
	}
	var saved bytes.Buffer
	err = f.timed("saving the new file", func() error {
		_, err := f.pdfium.FPDF_SaveAsCopy(&requests.FPDF_SaveAsCopy{Document: joined, FileWriter: &saved})
		return err
	})
	if err != nil {
		return nil, nil, err
	}
	data = saved.Bytes()
	if cut {
		pruned, err := prune.Unused(f.ctx, data)
		switch {
		case f.ctx.Err() != nil:
			return nil, nil, context.Cause(f.ctx)
		case err == nil:
			data = pruned
		case bytes.Contains(data, []byte("/XObject")), bytes.Contains(data, []byte("/Pattern")):
			notes = append(notes, "The file may still hold, unseen, pictures and drawings of the pages that were left out. "+
				"If those are confidential, convert the pages to .png, and the pictures to .pdf.")
		}
	}
	return data, append(notes, looseEnds(data)...), nil
}

// chooseSome is like choose, for work that needs a page.
func (f *file) chooseSome(data []byte, list string) ([]int, error) {
	numbers, err := f.choose(data, list)
	if err == nil && len(numbers) == 0 {
		err = fault.Unsupported.Errorf("the PDF has no pages; get a fresh copy, or export it again")
	}
	return numbers, err
}

// moveInto copies pages to the end of a document that has count of them, and closes the file.
func (f *file) moveInto(joined references.FPDF_DOCUMENT, count int, numbers []int) error {
	indexes := make([]int, len(numbers))
	for i, number := range numbers {
		indexes[i] = number - 1
	}
	_, err := f.pdfium.FPDF_ImportPagesByIndex(&requests.FPDF_ImportPagesByIndex{
		Source: f.document, Destination: joined, PageIndices: indexes, Index: count,
	})
	if err != nil {
		return err
	}
	_, err = f.pdfium.FPDF_CloseDocument(&requests.FPDF_CloseDocument{Document: f.document})
	return err
}

// beyondPages names what the file has that belongs to no page. A question that fails is one
// about something that the file lacks.
func (f *file) beyondPages() (parts []string) {
	bookmark, err := f.pdfium.FPDFBookmark_GetFirstChild(&requests.FPDFBookmark_GetFirstChild{Document: f.document})
	if err == nil && bookmark.Bookmark != nil {
		parts = append(parts, "its bookmarks")
	}
	for _, tag := range []string{"Title", "Author"} {
		meta, err := f.pdfium.FPDF_GetMetaText(&requests.FPDF_GetMetaText{Document: f.document, Tag: tag})
		if err == nil && meta.Value != "" {
			parts = append(parts, "the "+strings.ToLower(tag)+" in its properties")
		}
	}
	if f.isForm {
		parts = append(parts, "its form (the fields may no longer work or show their values)")
	}
	signatures, err := f.pdfium.FPDF_GetSignatureCount(&requests.FPDF_GetSignatureCount{Document: f.document})
	if err == nil && signatures.Count > 0 {
		parts = append(parts, "its digital signatures (a seal that still shows proves nothing)")
	}
	attached, err := f.pdfium.FPDFDoc_GetAttachmentCount(&requests.FPDFDoc_GetAttachmentCount{Document: f.document})
	if err == nil && attached.AttachmentCount > 0 {
		parts = append(parts, "its attached files")
	}
	tags, err := f.pdfium.FPDFCatalog_IsTagged(&requests.FPDFCatalog_IsTagged{Document: f.document})
	if err == nil && tags.IsTagged {
		parts = append(parts, "its tags for screen readers")
	}
	security, err := f.pdfium.FPDF_GetSecurityHandlerRevision(
		&requests.FPDF_GetSecurityHandlerRevision{Document: f.document})
	if err == nil && security.SecurityHandlerRevision > 0 {
		parts = append(parts, "its encryption and its limits on printing and copying")
	}
	return parts
}

// looseEnds warns of what the pages refer to in their old files. PDFium saves dictionaries
// uncompressed and without spaces, so they can be searched for.
func looseEnds(saved []byte) (notes []string) {
	if bytes.Count(saved, []byte("/Subtype/Link")) > bytes.Count(saved, []byte("/S/URI")) {
		notes = append(notes, "Links from one page to another may no longer work.")
	}
	if bytes.Contains(saved, []byte("/Type/OCG")) {
		notes = append(notes, "The pages have layers, and those that were hidden may now show.")
	}
	return notes
}
