package document

import (
	"context"
	"image"
	"io"

	"github.com/kidglove/kidglove/document/internal/ooxml"
	"github.com/kidglove/kidglove/document/internal/pdf/canvas"
	"github.com/kidglove/kidglove/document/internal/pdf/pdftext"
	"github.com/kidglove/kidglove/document/internal/picture"
	"github.com/kidglove/kidglove/document/internal/pptx"
	"github.com/kidglove/kidglove/internal/docops"
	"github.com/kidglove/kidglove/internal/fault"
)

func (c operations) JoinPDFs(ctx context.Context, sources []docops.View) (data []byte, notes []string, err error) {
	defer reportPanic(&err)
	parts := make([]pdftext.Source, len(sources))
	for i, source := range sources {
		parts[i] = pdftext.Source{Name: source.Name, Data: source.Data, Pages: source.Pages}
	}
	return c.pdf.Join(ctx, parts)
}

func (c operations) PagesAsPNG(
	ctx context.Context, r docops.View, use func(page int, png []byte) error,
) (err error) {
	defer reportPanic(&err)
	const maxSide = 4000 // which a page of A2 stays under
	encode := func(page int, pixels *image.RGBA) error {
		png, err := picture.PNG(pixels)
		if err != nil {
			return err
		}
		return use(page, png)
	}
	return fault.At("read", r.Name, drawPDF(ctx, c.Converter, r, pdftext.Drawing{MaxSide: maxSide, Use: encode}))
}

func (operations) PicturesAsPDF(
	ctx context.Context, pictures []docops.View,
) (data []byte, notes []string, err error) {
	defer reportPanic(&err)
	const (
		short, long = 595.28, 841.89 // A4, in points
		longest     = 14400          // that PDF readers take
	)
	doc := canvas.New(short, long)
	for _, p := range pictures {
		if ctx.Err() != nil {
			return nil, nil, context.Cause(ctx)
		}
		img, err := doc.AddImage(p.Data)
		if err != nil {
			return nil, nil, fault.At("read", p.Name, err)
		}
		width, height := float64(img.Width), float64(img.Height)
		scale := min(short/min(width, height), long/max(width, height))
		if height > 2*width { // A long screenshot keeps the width of A4, so that it can be read.
			scale = min(short/width, longest/height)
		}
		width, height = width*scale, height*scale
		doc.AddPageOfSize(max(width, 3), max(height, 3)).Image(img, 0, 0, width, height)
		if picture.MayMove(p.Data) {
			notes = append(notes, "If "+p.Name+" is animated, only its first frame was taken.")
		}
	}
	data, err = doc.Bytes("", "")
	return data, notes, err
}

func readPDFPages(ctx context.Context, c *Converter, r docops.View, w io.Writer) error {
	return c.pdf.ReadPages(ctx, r.Data, r.Pages, w)
}

func drawPDF(ctx context.Context, c *Converter, r docops.View, d pdftext.Drawing) error {
	return c.pdf.Draw(ctx, r.Data, r.Pages, d)
}

func readSlides(ctx context.Context, c *Converter, r docops.View, w io.Writer) error {
	p, err := ooxml.Open(r.Data, c.options.UnpackedBytes)
	if err != nil {
		return err
	}
	return pptx.ReadSlides(ctx, p, r.Pages, w)
}
