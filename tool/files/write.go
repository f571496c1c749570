package files

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/kidglove/kidglove"
	"github.com/kidglove/kidglove/internal/fault"
)

const writeHelp = "Use when the user asks to save or create something. Writes a whole text file and makes its folders. " +
	"An existing file is replaced, keeping its encoding and line endings; to change part of one, use edit_file."

const writeDocumentsHelp = " For a PDF or Office file, name it .pdf, .docx, .xlsx or .pptx and give Markdown; " +
	"in .xlsx each table is a sheet, and a cell `=SUM(B2:B4)` in backticks is a formula. " +
	"After a table, a ```chart block with lines type: bar (or line, pie) and title: draws it."

type writeArgs struct {
	Path      string `json:"file_path" alias:"path" help:"Relative to the workspace"`
	Content   string `json:"content" help:"The full text"`
	Append    bool   `json:"append,omitempty" help:"Add to the end instead"`
	Encoding  string `json:"encoding,omitempty" help:"Only to convert, e.g. gbk"`
	IfVersion string `json:"if_version,omitempty" help:"Fail unless the file has this version from read_file"`
	Overwrite bool   `json:"overwrite,omitempty" help:"Replace a document made elsewhere"`
	Range     string `json:"range,omitempty" help:"Put the table into an existing .xlsx at e.g. Sheet1!B2; one formula fills a range"`
	Insert    bool   `json:"insert,omitempty" help:"With range: add new rows above it"`
	Render    bool   `json:"render,omitempty" help:"For .html: turn Markdown into a page"`
	Template  string `json:"template,omitempty" help:"A .docx or .pptx whose styles, header and footer to use"`
}

type writeResult struct {
	OK    bool     `json:"ok"`
	Path  string   `json:"file_path"`
	Bytes int      `json:"bytes_written"`
	Split bool     `json:"hard_link_split,omitempty"`
	Notes []string `json:"notes,omitempty"`
	outcome
}

func (ts *toolset) write(ctx context.Context, in writeArgs) (out writeResult, err error) {
	done, err := ts.update(ctx, "write_file", given(in.Path, in.Template), func(tx *kidglove.Tx) (plan, error) {
		old, err := ts.inspect(ctx, tx, in.Path, in.IfVersion != "")
		if err != nil {
			return plan{}, err
		}
		if err := old.checkOverwrite(in); err != nil {
			return plan{}, err
		}
		written, notes, err := ts.stageWrite(ctx, tx, in, old)
		if err != nil {
			return plan{}, err
		}
		p, err := ts.planRewrite(ctx, tx, in.Path, old, !in.Append && in.Range == "")
		if err != nil {
			return plan{}, err
		}
		verb := "Replaced"
		switch {
		case !old.exists():
			verb = "Created"
		case in.Append:
			verb = "Appended to"
		case in.Range != "":
			verb = "Updated"
		}
		out = writeResult{OK: true, Path: p.paths[0], Bytes: written.Bytes, Split: old.Links > 1, Notes: notes}
		size := count(out.Bytes, "byte", "bytes")
		p.summary = fmt.Sprintf("%s %s (%s, %s).", verb, shown(out.Path), size, written.Encoding)
		p.summary += old.splitNotice() + afterSentence(notes)
		return p, nil
	})
	out.outcome = done
	out.Split = out.Split && done.paths != nil // A write that changed nothing split no link.
	return out, err
}

// continuesLine reports whether appended text will join a file's last line. A large file is not read for that.
func continuesLine(ctx context.Context, tx *kidglove.Tx, file kidglove.Info, content string) bool {
	if file.Size == 0 || file.Size > 1<<20 || content == "" || strings.ContainsAny(content[:1], "\r\n") {
		return false
	}
	last, err := tx.ReadText(ctx, file.Path, &kidglove.ReadOptions{Offset: -1})
	if err != nil || last.Truncated || last.Content == "" {
		return false
	}
	return strings.TrimRight(last.Content, "\r\n") == last.Content
}

// An original is a file before a write. It is zero if there is none.
type original struct {
	kidglove.Info
	known string // the version that the model has read, if any
}

func (o original) exists() bool { return o.Path != "" }

// stale reports whether a command or someone else has changed the file since the model read it.
func (o original) stale() bool { return o.known != "" && o.known != o.Version }

// checkOverwrite refuses a write that would erase what the model has not seen.
func (o original) checkOverwrite(in writeArgs) error {
	switch {
	case in.IfVersion != "" && !o.exists():
		return fault.Conflict.Errorf(
			"%s does not exist, so it does not have version %.80q; leave out if_version to create it",
			shown(in.Path), in.IfVersion)
	case in.IfVersion != "" && in.IfVersion != o.Version:
		return fault.Conflict.Errorf(
			"%s does not have version %.80q; read it again for its present text and version",
			shown(o.Path), in.IfVersion)
	case in.IfVersion == "" && !in.Append && o.stale():
		return fault.Conflict.Errorf(
			"%s has changed since you read it, perhaps by a command that you ran; read it again, then write",
			shown(o.Path))
	}
	return nil
}

// splitNotice says that writing the file parted it from its other hard links, if it had any.
func (o original) splitNotice() string {
	if o.Links <= 1 {
		return ""
	}
	return " It was a hard link and is now a file of its own; its other names keep the old content."
}

// inspect looks at the file that is about to be written. A version costs a read
// of the file, so it is fetched only if there is one to compare it with.
func (ts *toolset) inspect(ctx context.Context, tx *kidglove.Tx, path string, wantVersion bool) (original, error) {
	info, err := tx.Stat(ctx, path)
	if errors.Is(err, fs.ErrNotExist) {
		return original{}, nil
	}
	if err != nil {
		return original{}, err
	}
	old := original{Info: info, known: ts.seen.version(info.Path)}
	if wantVersion || old.known != "" {
		old.Version, err = tx.Version(ctx, path)
	}
	return old, err
}

// planRewrite returns the plan for a file whose new content is staged. The new
// version counts as seen if the model wrote the whole file, or changed a part of
// the version that it had read.
func (ts *toolset) planRewrite(
	ctx context.Context, tx *kidglove.Tx, path string, old original, whole bool,
) (plan, error) {
	info, err := tx.Stat(ctx, path)
	if err != nil {
		return plan{}, err
	}
	p := plan{paths: []string{info.Path}, committed: func() {}}
	if ts.seen.version(info.Path) != "" && (whole || !old.stale()) {
		version, err := tx.Version(ctx, path)
		if err != nil {
			return plan{}, err
		}
		p.committed = func() { ts.seen.note(info.Path, version) }
	}
	return p, nil
}
