package document

import (
	"context"
	"io"

	"github.com/kidglove/kidglove/document/internal/compound"
	"github.com/kidglove/kidglove/document/internal/doc"
	"github.com/kidglove/kidglove/document/internal/odt"
	"github.com/kidglove/kidglove/document/internal/ooxml"
	"github.com/kidglove/kidglove/document/internal/ppt"
	"github.com/kidglove/kidglove/document/internal/pptx"
	"github.com/kidglove/kidglove/internal/docops"
)

// A translation turns a file of another format into a .docx or a .pptx, for their readers.
type translation func(ctx context.Context, c *Converter, data []byte) (*ooxml.Package, error)

func (t translation) read(read func(context.Context, *ooxml.Package, io.Writer) error) readFunc {
	return func(ctx context.Context, c *Converter, data []byte, w io.Writer) error {
		p, err := t(ctx, c, data)
		if err != nil {
			return err
		}
		return read(ctx, p, w)
	}
}

func (t translation) notes(ctx context.Context, c *Converter, r docops.View) ([]string, error) {
	p, err := t(ctx, c, r.Data)
	if err != nil {
		return nil, err
	}
	return trackedNotes(ctx, p, r.Revisions, "")
}

func (t translation) slides(ctx context.Context, c *Converter, r docops.View, w io.Writer) error {
	p, err := t(ctx, c, r.Data)
	if err != nil {
		return err
	}
	return pptx.ReadSlides(ctx, p, r.Pages, w)
}

func fromDoc(ctx context.Context, c *Converter, data []byte) (*ooxml.Package, error) {
	return translateDoc(ctx, c, data, false)
}

func fromDocWithPictures(ctx context.Context, c *Converter, data []byte) (*ooxml.Package, error) {
	return translateDoc(ctx, c, data, true)
}

func translateDoc(ctx context.Context, c *Converter, data []byte, withPictures bool) (*ooxml.Package, error) {
	file, err := compound.Open(data)
	if err != nil {
		return nil, err
	}
	draft, err := doc.Translate(ctx, file, withPictures)
	if err != nil {
		return nil, err
	}
	return draft.Open(c.options.UnpackedBytes)
}

func fromPpt(ctx context.Context, c *Converter, data []byte) (*ooxml.Package, error) {
	file, err := compound.Open(data)
	if err != nil {
		return nil, err
	}
	draft, err := ppt.Translate(ctx, file)
	if err != nil {
		return nil, err
	}
	return draft.Open(c.options.UnpackedBytes)
}

func fromOdt(ctx context.Context, c *Converter, data []byte) (*ooxml.Package, error) {
	file, err := ooxml.Open(data, c.options.UnpackedBytes)
	if err != nil {
		return nil, err
	}
	draft, err := odt.Translate(ctx, file)
	if err != nil {
		return nil, err
	}
	return draft.Open(c.options.UnpackedBytes)
}
