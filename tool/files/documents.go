package files

import (
	"context"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/kidglove/kidglove"
	"github.com/kidglove/kidglove/internal/docops"
	"github.com/kidglove/kidglove/internal/fault"
)

// Documents convert between Markdown and files such as PDFs and workbooks. Package
// document implements them, and has the table of formats. This package asks through
// the interface, so that a program that passes none links none of that code.
// Several calls may use them at once.
//
// Ranges and pages in a read, images of pages, tracked changes, templates and inserted rows
// need a document.Converter, or a type that embeds one.
type Documents interface {
	// Holds reports whether a file of this name is a document.
	Holds(name string) bool
	// Admit refuses a document that is too large to read.
	Admit(size int64) error
	// Read writes a document as Markdown, a piece at a time, and stops if w fails.
	Read(ctx context.Context, name string, data []byte, w io.Writer) error
	// Write returns a document's new bytes, and sentences on what the user should know.
	Write(ctx context.Context, w DocumentWrite) (data []byte, notes []string, err error)
	// Edit returns a document with text replaced, and the number of replacements.
	Edit(ctx context.Context, name string, data []byte, edit kidglove.Edit) ([]byte, int, error)
}

// A DocumentWrite is a call of write_file on a document, or with render.
type DocumentWrite struct {
	Name, Content string // the file's path, whose extension gives the format, and the Markdown
	Range         string // where in an existing workbook the content goes; "" for the whole file
	Insert        bool   // whether it goes into new rows above the range
	Overwrite     bool   // allows replacing a file that was made or edited elsewhere
	Old           []byte // the file that is there; nil if there is none
	// Template is the file that gives the result its styles and layout; nil if there is none.
	// TemplateName is its path.
	Template     []byte
	TemplateName string
	// Image returns an image that the content names.
	Image func(source string) ([]byte, error)
}

func (ts *toolset) isDocument(name string) bool {
	return ts.options.Documents != nil && ts.options.Documents.Holds(name)
}

// isShownConverted is also true of a file that is text to a write or an edit, but is read as Markdown, such as a mail.
func (ts *toolset) isShownConverted(name string) bool {
	return ts.isDocument(name) || ts.ops != nil && ts.ops.Decodes(name)
}

// unconvertedNote warns of a move or a copy that looks like an attempt to convert a file.
func (ts *toolset) unconvertedNote(from string, to kidglove.Info) []string {
	if to.Type != kidglove.TypeFile || strings.EqualFold(path.Ext(from), path.Ext(to.Path)) {
		return nil
	}
	if !ts.isDocument(from) && !ts.isDocument(to.Path) {
		return nil
	}
	advice := "read it and give its text to write_file"
	if ts.options.ConvertOffered {
		advice = "use convert"
	}
	return []string{fmt.Sprintf("A new name converts nothing: %s has the bytes that %s had. To convert a file, %s.",
		shown(to.Path), shown(from), advice)}
}

// refusePlainDocument keeps a patch from making a text file with a document's name, which nothing would open.
func (ts *toolset) refusePlainDocument(ctx context.Context, tx *kidglove.Tx, f kidglove.PatchedFile) error {
	if f.Action != kidglove.Created || f.Type != kidglove.TypeFile || !ts.isDocument(f.Path) {
		return nil
	}
	// A PDF can be written as text, so one that starts as a PDF does is let through.
	page, err := tx.ReadText(ctx, f.Path, &kidglove.ReadOptions{Limit: 1})
	if err == nil && !strings.HasPrefix(page.Content, "%PDF") {
		return fault.At("patch", f.Path,
			fault.Unsupported.Errorf("a patch cannot make a document; use write_file, or a write step in changes"))
	}
	return nil
}

// documentBytes reads a document, unless its size rules that out.
func (ts *toolset) documentBytes(ctx context.Context, ws kidglove.Files, info kidglove.Info) ([]byte, error) {
	if err := ts.options.Documents.Admit(info.Size); err != nil {
		return nil, fault.At("read", info.Path, err)
	}
	return ws.ReadFile(ctx, info.Path)
}

// stageWrite writes text, or renders it if the file is a document.
func (ts *toolset) stageWrite(
	ctx context.Context, tx *kidglove.Tx, in writeArgs, old original,
) (_ kidglove.Written, notes []string, err error) {
	w := DocumentWrite{Name: in.Path, Content: in.Content, Range: in.Range, Insert: in.Insert, Overwrite: in.Overwrite}
	if old.exists() {
		w.Name = old.Path
	}
	defer func() { err = fault.At("write", in.Path, err) }()
	// The extensions here are those that write_file's own schema promises for render
	// and range. All else about formats is asked of Documents.
	kind := strings.ToLower(strings.TrimPrefix(path.Ext(w.Name), "."))
	isPage := in.Render && (kind == "html" || kind == "htm")
	switch {
	case ts.options.Documents == nil && (in.Render || in.Range != "" || in.Template != ""):
		return kidglove.Written{}, nil, fault.Unsupported.Errorf(
			"these tools were made without documents; leave out render, range and template")
	case ts.ops == nil && (in.Insert || in.Template != ""): // Documents that do not know these would ignore them.
		return kidglove.Written{}, nil, fault.Unsupported.Errorf("these tools take neither insert nor template")
	case in.Template != "" && !ts.isDocument(w.Name):
		return kidglove.Written{}, nil, fault.Invalid.Errorf("template is for .docx and .pptx files; leave it out")
	case in.Insert && in.Range == "":
		return kidglove.Written{}, nil, fault.Invalid.Errorf(
			"insert adds rows to an .xlsx, and needs range to say above which row, such as Sheet1!A5")
	case in.Range != "" && kind != "xlsx":
		return kidglove.Written{}, nil, fault.Invalid.Errorf(
			"range is for .xlsx files; leave it out, or use convert to make an .xlsx of a table in another format")
	case !isPage && !ts.isDocument(w.Name):
		if in.Append && continuesLine(ctx, tx, old.Info, in.Content) {
			notes = []string{"The file did not end in a line break, so the text continues its last line."}
		}
		options := &kidglove.WriteOptions{Append: in.Append, Encoding: in.Encoding}
		written, err := tx.WriteText(ctx, in.Path, in.Content, options)
		return written, notes, err
	case in.Append:
		return kidglove.Written{}, nil, fault.Unsupported.Errorf(
			"a document cannot be appended to; write all of it again, or use edit_file, or range for a workbook")
	case old.exists():
		if w.Old, err = ts.documentBytes(ctx, tx, old.Info); err != nil {
			return kidglove.Written{}, nil, err
		}
	}
	if in.Template != "" {
		w.TemplateName = in.Template
		if w.Template, err = ts.template(ctx, tx, in.Template); err != nil {
			return kidglove.Written{}, nil, err
		}
	}
	w.Image = func(source string) ([]byte, error) { return ts.image(ctx, tx, path.Dir(w.Name), source) }
	data, notes, err := ts.options.Documents.Write(ctx, w)
	if err == nil {
		err = tx.WriteFile(ctx, in.Path, data)
	}
	return kidglove.Written{Bytes: len(data), Encoding: kind}, notes, err
}

// template reads the file that a document takes its styles and layout from.
func (ts *toolset) template(ctx context.Context, tx *kidglove.Tx, name string) ([]byte, error) {
	info, err := tx.Stat(ctx, name)
	if err != nil {
		return nil, err
	}
	data, err := ts.documentBytes(ctx, tx, info)
	if err == nil && len(data) == 0 {
		return nil, fault.Invalid.Errorf("the template %s is empty; name one that was saved from Office", shown(name))
	}
	return data, err
}

// image finds a document's image beside it, or else from the workspace's root.
func (ts *toolset) image(ctx context.Context, tx *kidglove.Tx, dir, source string) ([]byte, error) {
	info, err := docops.FindImage(ctx, dir, source, tx.Stat)
	if err != nil {
		return nil, err
	}
	return ts.documentBytes(ctx, tx, info)
}
