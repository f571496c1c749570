package main

import (
	"archive/zip"
	"bytes"
	"context"
	"embed"
	"errors"
	"io/fs"

	"github.com/kidglove/kidglove"
)

// sampleTemplate is a Word file, unzipped so that it can be read here.
//
//go:embed all:template
var sampleTemplate embed.FS

// readTemplate returns the workspace's template. The first run puts the sample there;
// replace it with your company's.
func readTemplate(ctx context.Context, tx *kidglove.Tx) ([]byte, error) {
	template, err := tx.ReadFile(ctx, templatePath)
	if !errors.Is(err, fs.ErrNotExist) {
		return template, err
	}
	parts, err := fs.Sub(sampleTemplate, "template")
	if err != nil {
		return nil, err
	}
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	if err := errors.Join(archive.AddFS(parts), archive.Close()); err != nil {
		return nil, err
	}
	return file.Bytes(), tx.WriteFile(ctx, templatePath, file.Bytes())
}
