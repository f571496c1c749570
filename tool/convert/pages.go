package convert

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/kidglove/kidglove"
	"github.com/kidglove/kidglove/internal/display"
	"github.com/kidglove/kidglove/internal/docops"
	"github.com/kidglove/kidglove/internal/fault"
)

// The sources of one file are all in memory at once. Those of a PDF are there several times:
// also in the PDF reader, and as the new file.
const (
	maxJoinedBytes    = 256 << 20
	maxJoinedPDFBytes = 128 << 20
)

func isPDF(s source) bool { return s.Type == kidglove.TypeFile && s.kind == ".pdf" }

func isPicture(s source) bool {
	kinds := []string{".png", ".jpg", ".jpeg", ".gif", ".webp"}
	return s.Type == kidglove.TypeFile && slices.Contains(kinds, extension(s.Path))
}

func isPDFOrPicture(s source) bool { return isPDF(s) || isPicture(s) }

// joinPages makes a PDF of the pages of PDFs as they are, and of a page for each picture.
func (c *call) joinPages(ctx context.Context, j job) error {
	if err := c.admit(ctx, j.destination); err != nil {
		return err
	}
	parts, err := c.readParts(ctx, j.sources)
	if err != nil {
		return err
	}
	join := c.documents.PicturesAsPDF
	if slices.ContainsFunc(j.sources, isPDF) {
		join = c.documents.JoinPDFs
		if err := c.makePDFsOfParts(ctx, j.sources, parts); err != nil {
			return err
		}
	}
	data, notes, err := join(ctx, parts)
	if err != nil {
		return err
	}
	c.notes.add("", notes...)
	if c.Pages != "" && len(j.sources) > 1 {
		c.notes.addf("", "Pages %s were taken from each PDF.", c.Pages)
	}
	return c.write(ctx, j.destination, data)
}

func checkJoinedSize(sources []source, limit int64) error {
	var size int64
	for _, s := range sources {
		size += s.Size
	}
	if size > limit && len(sources) > 1 { // one source has the limit of its kind of file
		return fault.TooLarge.Errorf("the sources have more than %d MiB together; join fewer", limit>>20)
	}
	return nil
}

func (c *call) readParts(ctx context.Context, sources []source) ([]docops.View, error) {
	if err := checkJoinedSize(sources, maxJoinedPDFBytes); err != nil {
		return nil, err
	}
	parts := make([]docops.View, len(sources))
	for i, s := range sources {
		data, err := c.read(ctx, s.Info)
		if err != nil {
			return nil, err
		}
		parts[i] = docops.View{Name: s.Path, Data: data}
		if isPDF(s) {
			parts[i].Pages = c.Pages
		}
	}
	return parts, nil
}

// makePDFsOfParts replaces each picture among parts by a PDF of one page.
func (c *call) makePDFsOfParts(ctx context.Context, sources []source, parts []docops.View) error {
	for i, s := range sources {
		if !isPicture(s) {
			continue
		}
		data, notes, err := c.documents.PicturesAsPDF(ctx, parts[i:i+1])
		if err != nil {
			return err
		}
		parts[i].Data = data
		c.notes.add("", notes...)
	}
	return nil
}

// makePNGs draws a PDF's pages. One page becomes the destination; several have their numbers added to its name.
func (c *call) makePNGs(ctx context.Context, j job) error {
	if len(j.sources) > 1 {
		return fault.Invalid.Errorf("several PDFs cannot become one .png; write the destination as %s",
			display.Quote(path.Join(path.Dir(j.destination), "*.png")))
	}
	parts, err := c.readParts(ctx, j.sources)
	if err != nil {
		return err
	}
	// Each page is held until the next comes, since only then is it known that there are several.
	var held []byte
	var heldPage int
	var unwritten error
	drawn := map[int]bool{}
	writeHeld := func() error {
		ext := path.Ext(j.destination)
		return c.create(ctx, fmt.Sprintf("%s-%d%s", strings.TrimSuffix(j.destination, ext), heldPage, ext), held)
	}
	err = c.documents.PagesAsPNG(ctx, parts[0], func(page int, png []byte) error {
		if drawn[page] {
			return nil
		}
		if held != nil {
			unwritten = writeHeld()
		}
		held, heldPage, drawn[page] = png, page, true
		return unwritten
	})
	switch {
	case unwritten != nil: // It is no fault of the source, which err names.
		return unwritten
	case err != nil:
		return err
	case len(drawn) == 1:
		return c.create(ctx, j.destination, held)
	}
	return writeHeld()
}
