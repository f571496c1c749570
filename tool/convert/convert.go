// Package convert offers a tool that makes files from files, so that their content need not pass through a model.
//
//	tools := files.Tools(ws, nil).With(convert.Tool(ws, &convert.Options{Documents: documents}))
//
// A call finds its sources and gives each its destination (plan.go). For each destination it then chooses a
// maker (route.go): for documents (document.go), tables (table.go) or text in another encoding (text.go).
// The makers read and write through one transaction, so all of a call is one change.
package convert

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"sync/atomic"
	"time"

	"github.com/kidglove/kidglove"
	"github.com/kidglove/kidglove/document"
	"github.com/kidglove/kidglove/internal/display"
	"github.com/kidglove/kidglove/internal/docops"
	"github.com/kidglove/kidglove/internal/fault"
	"github.com/kidglove/kidglove/internal/text"
	"github.com/kidglove/kidglove/tool"
)

// Options configure the tool.
type Options struct {
	// Documents read and write the formats. Without them, each call uses a converter with the default options.
	Documents *document.Converter
}

const help = "Use to export, merge, split or zip files that exist, without typing them again. " +
	"The extension of destination gives the format: .pdf .docx .pptx .html .md .txt .xlsx .csv .json .png .zip. " +
	"A folder such as out/ unzips."

type arguments struct {
	Sources     []string `json:"sources" alias:"source" help:"Paths or globs, joined in order"`
	Destination string   `json:"destination,omitempty" help:"out/*.pdf makes one per source"`
	Pages       string   `json:"pages,omitempty" help:"Of a PDF: 3-5,9"`
	Template    string   `json:"template,omitempty" help:"A .docx or .pptx, as in write_file"`
	Encoding    string   `json:"encoding,omitempty" help:"Of the new text; without destination, converts in place"`
	Overwrite   bool     `json:"overwrite,omitempty"`
}

type converter struct {
	files   kidglove.Files
	options Options
}

// Tool returns the tool named convert, for a workspace or a transaction. Options may be nil.
// The tool only writes, so do not offer it where [kidglove.Workspace.ReadOnly] is true.
func Tool(files kidglove.Files, options *Options) *tool.Tool {
	c := &converter{files: files, options: *cmp.Or(options, new(Options))}
	return tool.New("convert", help, tool.Writes, c.convert)
}

// A call is one use of the tool, inside its transaction.
type call struct {
	arguments
	tx        *kidglove.Tx
	documents docops.Converter
	encoding  text.Encoding // "" if none was asked for

	written []string // resolved paths, in order
	notes   notes
	status  atomic.Pointer[string] // the line that progress shows
}

func (cv *converter) convert(ctx context.Context, in arguments) (result, error) {
	encoding, err := text.Lookup(in.Encoding)
	if err != nil {
		return result{}, err
	}
	documents := cv.options.Documents
	if documents == nil {
		documents = document.New(nil)
		defer documents.Close()
	}
	c := &call{arguments: in, documents: docops.Of(documents), encoding: encoding}
	defer c.reportProgress(tool.CallerOf(ctx).Progress)()

	var jobs []job
	change, err := cv.files.Update(ctx, func(tx *kidglove.Tx) (err error) {
		c.tx = tx
		jobs, err = c.plan(ctx)
		if err != nil {
			return err
		}
		for i, j := range jobs {
			c.status.Store(new(fmt.Sprintf("%s (%d of %d)", j.destination, i+1, len(jobs))))
			if err := c.run(ctx, j); err != nil {
				return err
			}
		}
		tx.SetLabel("convert " + jobs[0].destination)
		return nil
	})
	if err != nil {
		return result{}, err
	}
	_, pending := cv.files.(*kidglove.Tx)
	return c.result(jobs, change.ID, pending), nil
}

// reportProgress reports the status each second, until stop is called. The report may be nil.
func (c *call) reportProgress(report func(time.Duration, string)) (stop func()) {
	if report == nil {
		return func() {}
	}
	c.status.Store(new("finding the sources"))
	began := time.Now()
	done, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		ticker := time.NewTicker(time.Second)
		defer ticker.Stop()
		for {
			select {
			case <-ticker.C:
				report(time.Since(began), *c.status.Load())
			case <-done:
				return
			}
		}
	}()
	return func() {
		close(done)
		<-stopped
	}
}

// read returns a source's bytes, unless it is a document that is too large.
func (c *call) read(ctx context.Context, file kidglove.Info) ([]byte, error) {
	if err := c.documents.Admit(file.Size); err != nil && c.documents.Holds(file.Path) {
		return nil, fault.At("convert", file.Path, err)
	}
	return c.tx.ReadFile(ctx, file.Path)
}

// admit refuses a destination that exists, unless it may be replaced.
func (c *call) admit(ctx context.Context, name string) error {
	old, err := c.tx.Stat(ctx, name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case old.Type == kidglove.TypeDirectory:
		return fault.Exists.Errorf("%s is a folder; choose another destination", display.Quote(old.Path))
	case !c.Overwrite:
		return fault.Exists.Errorf("%s exists; choose another destination, or set overwrite to replace it",
			display.Quote(old.Path))
	}
	return nil
}

// create writes a file that is new, or that may be replaced.
func (c *call) create(ctx context.Context, name string, data []byte) error {
	if err := c.admit(ctx, name); err != nil {
		return err
	}
	return c.write(ctx, name, data)
}

func (c *call) write(ctx context.Context, name string, data []byte) error {
	if err := c.tx.WriteFile(ctx, name, data); err != nil {
		return err
	}
	file, err := c.tx.Stat(ctx, name)
	c.written = append(c.written, file.Path)
	return err
}
