package convert

import (
	"context"
	"maps"
	"path"
	"slices"

	"github.com/kidglove/kidglove"
	"github.com/kidglove/kidglove/internal/display"
	"github.com/kidglove/kidglove/internal/docops"
	"github.com/kidglove/kidglove/internal/fault"
)

// isReadable reports whether a source may be a document or text.
func (c *call) isReadable(s source) bool {
	unreadable := []string{".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".tif", ".tiff", ".zip"}
	return s.Type == kidglove.TypeFile && !slices.Contains(unreadable, extension(s.Path))
}

func (c *call) makeDocument(ctx context.Context, j job) (err error) {
	if err := c.admit(ctx, j.destination); err != nil {
		return err
	}
	if err := checkJoinedSize(j.sources, maxJoinedBytes); err != nil {
		return err
	}
	r := docops.Remake{Name: j.destination, TemplateName: c.Template}
	if c.Template != "" {
		r.Template, err = c.template(ctx)
		if err != nil {
			return err
		}
	}
	cells := 0
	for _, s := range j.sources {
		content, err := c.content(ctx, s, &cells)
		if err != nil {
			return err
		}
		r.Sources = append(r.Sources, content)
	}
	made, err := c.documents.Remake(ctx, r)
	if err != nil {
		return fault.At("convert", j.destination, err)
	}
	c.notes.addFrom(j.sources, j.destination, made.Notes)
	data, err := c.encode(j.destination, made.Data)
	if err != nil {
		return err
	}
	if err := c.write(ctx, j.destination, data); err != nil {
		return err
	}
	for _, name := range slices.SortedFunc(maps.Keys(made.Pictures), compareNames) {
		if err := c.create(ctx, path.Join(path.Dir(j.destination), name), made.Pictures[name]); err != nil {
			return err
		}
	}
	return nil
}

func (c *call) content(ctx context.Context, s source, cells *int) (docops.Source, error) {
	content := docops.Source{Name: s.Path}
	content.Image = func(name string) ([]byte, error) { return c.image(ctx, path.Dir(s.Path), name) }
	data, err := c.read(ctx, s.Info)
	if err != nil {
		return content, err
	}
	switch kind := s.kind; {
	case c.documents.HoldsSheets(kind), kind == ".csv", kind == ".tsv":
		content.Tables, err = c.grids(ctx, s, data, true, cells)
	case c.documents.Holds(s.Path), c.documents.Decodes(s.Path), kind == ".html", kind == ".htm":
		content.Data = append([]byte{}, data...)
	default:
		content.Text, err = c.text(s, data)
	}
	return content, err
}

func (c *call) template(ctx context.Context) ([]byte, error) {
	info, err := c.tx.Stat(ctx, c.Template)
	if err != nil {
		return nil, err
	}
	data, err := c.read(ctx, info)
	if err == nil && len(data) == 0 {
		return nil, fault.Invalid.Errorf("the template %s is empty; name one that was saved from Office",
			display.Quote(info.Path))
	}
	return data, err
}

// image finds a picture beside the file that names it, or else from the workspace's root.
func (c *call) image(ctx context.Context, folder, name string) ([]byte, error) {
	info, err := docops.FindImage(ctx, folder, name, c.tx.Stat)
	if err != nil {
		return nil, err
	}
	if err := c.documents.Admit(info.Size); err != nil {
		return nil, err
	}
	return c.read(ctx, info)
}
