package files

import (
	"bytes"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/kidglove/kidglove"
	"github.com/kidglove/kidglove/internal/docops"
	"github.com/kidglove/kidglove/internal/fault"
	"github.com/kidglove/kidglove/tool"
)

// fitBytes is the most that the images of one result have together. In Base64 and with
// the result's text, that stays under the 1 MB that some clients take.
const fitBytes = 720_000

// admitPages refuses a list of pages for text. Whether a document has pages depends on its content.
func (ts *toolset) admitPages(name, list string) error {
	if list == "" || ts.ops != nil && ts.isDocument(name) {
		return nil
	}
	return fault.At("read", name, fault.Invalid.Errorf("pages is for PDFs and decks; use offset and limit for lines"))
}

// readPageImages returns a document's pages as images.
func (ts *toolset) readPageImages(ctx context.Context, in readArgs) (readResult, error) {
	if ts.ops == nil {
		return readResult{}, fault.Unsupported.Errorf("these tools cannot show pages as images; leave out image")
	}
	info, err := ts.ws.Stat(ctx, in.Path)
	if err != nil {
		return readResult{}, err
	}
	if err := ts.options.Documents.Admit(info.Size); err != nil {
		return readResult{}, fault.At("read", info.Path, err)
	}
	data, err := ts.readVersioned(ctx, &info)
	if err != nil {
		return readResult{}, err
	}
	r := docops.View{Name: info.Path, Data: data, Pages: in.Pages}
	pictures, err := ts.ops.DrawPages(ctx, r, min(fitBytes, ts.options.ImageBytes))
	if err != nil {
		return readResult{}, fault.At("read", info.Path, err)
	}
	return ts.imageResult(info, count(len(pictures.Pages), "page as an image", "pages as images"), pictures), nil
}

// readImage returns a file that is not text as an image, or else fails with notText.
func (ts *toolset) readImage(ctx context.Context, name string, notText error) (readResult, error) {
	info, err := ts.ws.Stat(ctx, name)
	if err != nil {
		return readResult{}, err
	}
	scales := ts.ops != nil
	switch {
	case info.Size <= int64(ts.options.ImageBytes):
	case !scales || !hasImageName(info.Path): // Any other large file is not worth reading to find out.
		return readResult{}, fault.NotText.Errorf("%w (an image is shown only up to %d bytes)", notText, ts.options.ImageBytes)
	default:
		if err := ts.options.Documents.Admit(info.Size); err != nil {
			return readResult{}, fault.At("read", info.Path, err)
		}
	}
	data, err := ts.readVersioned(ctx, &info)
	if err != nil {
		return readResult{}, err
	}
	mediaType := imageType(data)
	if mediaType == "" {
		return readResult{}, notText
	}
	pictures := docops.Pictures{Images: []tool.Image{{MediaType: mediaType, Data: data}}}
	if scales {
		pictures, err = ts.ops.FitImage(data, min(fitBytes, ts.options.ImageBytes))
		if err != nil {
			return readResult{}, fault.At("read", info.Path, err)
		}
	}
	return ts.imageResult(info, fmt.Sprintf("%s, %d bytes", mediaType, len(data)), pictures), nil
}

// readVersioned reads a file, and sets the version in its info.
func (ts *toolset) readVersioned(ctx context.Context, info *kidglove.Info) (data []byte, err error) {
	// The version comes first: if the file changes in between, a later write is refused.
	if info.Version, err = ts.ws.Version(ctx, info.Path); err != nil {
		return nil, err
	}
	return ts.ws.ReadFile(ctx, info.Path)
}

func (ts *toolset) imageResult(info kidglove.Info, what string, p docops.Pictures) readResult {
	ts.seen.note(info.Path, info.Version)
	text := []string{fmt.Sprintf("[%s: %s, version %s]", shown(info.Path), what, info.Version)}
	for _, note := range p.Notes {
		text = append(text, "["+note+"]")
	}
	if p.NextPages != "" {
		text = append(text, fmt.Sprintf("[More pages follow. To see them, call read_file with image=true and pages=%q.]",
			p.NextPages))
	}
	return readResult{
		Path: info.Path, Version: info.Version, MediaType: p.Images[0].MediaType, Notes: p.Notes,
		Pages: p.Pages, NextPages: p.NextPages, Truncated: p.NextPages != "",
		images: p.Images, text: strings.Join(text, "\n"),
	}
}

func hasImageName(name string) bool {
	return slices.Contains([]string{".png", ".jpg", ".jpeg", ".gif", ".webp"}, strings.ToLower(path.Ext(name)))
}

// imageType recognises the four formats that models take.
func imageType(data []byte) string {
	at := func(offset int, magic string) bool {
		return len(data) > offset && bytes.HasPrefix(data[offset:], []byte(magic))
	}
	switch {
	case at(0, "\x89PNG\r\n\x1a\n"):
		return "image/png"
	case at(0, "\xff\xd8\xff"):
		return "image/jpeg"
	case at(0, "GIF87a"), at(0, "GIF89a"):
		return "image/gif"
	case at(0, "RIFF") && at(8, "WEBP"):
		return "image/webp"
	}
	return ""
}
