package document

import (
	"context"
	"io"

	"github.com/kidglove/kidglove/document/internal/archive"
	"github.com/kidglove/kidglove/internal/docops"
	"github.com/kidglove/kidglove/internal/text"
)

func listZip(ctx context.Context, _ *Converter, data []byte, w io.Writer) error {
	return archive.List(ctx, data, text.Hint{Prefer: text.FromLocale()}, w)
}

func (c operations) Unpack(
	ctx context.Context, data []byte, encoding string, fileBytes int64, visit func(docops.Packed) error,
) (notes []string, err error) {
	defer reportPanic(&err)
	force, err := text.Lookup(encoding)
	if err != nil {
		return nil, err
	}
	limits := archive.Limits{File: fileBytes, Total: c.options.UnpackedBytes}
	return archive.Unpack(ctx, data, text.Hint{Force: force, Prefer: text.FromLocale()}, limits, visit)
}

func (operations) Pack(limit int64, fill func(add func(docops.Packed) error) error) ([]byte, error) {
	return archive.Pack(limit, fill)
}
