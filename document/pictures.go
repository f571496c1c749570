package document

import (
	"bytes"
	"context"
	"fmt"
	"image"

	"github.com/kidglove/kidglove/document/internal/pagelist"
	"github.com/kidglove/kidglove/document/internal/pdf/pdftext"
	"github.com/kidglove/kidglove/document/internal/picture"
	"github.com/kidglove/kidglove/internal/docops"
	"github.com/kidglove/kidglove/internal/fault"
	"github.com/kidglove/kidglove/tool"
)

const (
	maxShownSide  = 1999 // pixels; providers refuse a request that has many images of over 2,000
	maxShownPages = 4    // in one result, whose bytes they share
)

func (c operations) DrawPages(ctx context.Context, r docops.View, maxBytes int) (p docops.Pictures, err error) {
	defer reportPanic(&err)
	f := formatOfFile(r.Name, r.Data)
	if f.draw == nil {
		return p, fault.Unsupported.Errorf("only a PDF's pages come as images; " +
			"leave out image, or save the file as a PDF in its own program")
	}
	count := 0
	choose := func(listed []int, all int) []int {
		count = all
		p.Pages = listed[:min(len(listed), maxShownPages)]
		p.NextPages = pagelist.Format(listed[len(p.Pages):])
		return p.Pages
	}
	var drawn []*image.RGBA
	use := func(_ int, pixels *image.RGBA) error {
		drawn = append(drawn, pixels)
		return nil
	}
	if err := f.draw(ctx, c.Converter, r, pdftext.Drawing{MaxSide: maxShownSide, Choose: choose, Use: use}); err != nil {
		return p, err
	}
	fitted, err := picture.FitAll(drawn, maxBytes)
	for i, page := range fitted {
		p.Images = append(p.Images, tool.Image{MediaType: page.MediaType, Data: page.Data})
		note := fmt.Sprintf("Image %d is page %d of %d, at %s", i+1, p.Pages[i], count, inPixels(page.Size))
		if page.Size != drawn[i].Rect.Size() {
			note += ", scaled down to fit"
			if len(fitted) > 1 {
				note += "; ask for it alone to see more detail"
			}
		}
		p.Notes = append(p.Notes, note+".")
	}
	return p, err
}

func (operations) FitImage(data []byte, maxBytes int) (p docops.Pictures, err error) {
	defer reportPanic(&err)
	fitted, was, err := picture.FitFile(data, maxShownSide, maxBytes)
	if err != nil {
		return p, err
	}
	p.Images = []tool.Image{{MediaType: fitted.MediaType, Data: fitted.Data}}
	switch {
	case fitted.Size != was:
		p.Notes = []string{fmt.Sprintf("It has %s, and is shown scaled down to %s, so fine detail may be lost.",
			inPixels(was), inPixels(fitted.Size))}
	case !bytes.Equal(fitted.Data, data):
		p.Notes = []string{"It is shown upright and compressed anew, at its own size of " + inPixels(was) + "."}
	}
	if picture.MayMove(data) {
		p.Notes = append(p.Notes, "If it is animated, you see only its first frame.")
	}
	return p, nil
}

func inPixels(size image.Point) string { return fmt.Sprintf("%d×%d pixels", size.X, size.Y) }
