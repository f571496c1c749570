// Package files offers a workspace to a model as tools that read, write, edit,
// move, delete, list and search files, and that show and undo changes.
// Start at [Tools].
//
// Each tool is in a source file of its name, with its description, its arguments
// and its result. To add one, write such a file and list the tool in Tools. A tool
// that changes files stages them inside update (in update.go), which commits them
// as one change and tries again after a conflict. A tool that lists things pages
// them with paginate (in page.go).
package files

import (
	"cmp"
	"strings"

	"github.com/kidglove/kidglove"
	"github.com/kidglove/kidglove/internal/docops"
	"github.com/kidglove/kidglove/tool"
)

// Options configure the tools. A zero field takes its default.
type Options struct {
	ResultChars   int // characters of a result's text; 30,000
	ArgumentBytes int // size of the arguments' JSON; 16 MiB
	ReadLines     int // lines that read_file returns; 2,000
	ListEntries   int // entries that ls returns; 1,000
	GlobPaths     int // paths that glob returns; 1,000
	GrepHits      int // lines or files that grep returns; 100
	ImageBytes    int // size of an image that read_file returns; 5 MiB. With Documents, images are scaled to fit

	// Documents make PDF, Word and Excel files readable and writable. Without them,
	// those are binary files.
	Documents Documents
	// Checker runs the check of apply_changes. Without one, a check is unsupported.
	Checker Checker
	// QueryOffered says that the model has the tool query too, so that read_file points to it on a long table.
	QueryOffered bool
	// ConvertOffered says the same of the tool convert, so that no note advises typing a file out again.
	ConvertOffered bool
}

func (o *Options) orDefaults() Options {
	if o == nil {
		o = new(Options)
	}
	or := func(value, fallback int) int { return cmp.Or(max(value, 0), fallback) }
	return Options{
		ResultChars:    or(o.ResultChars, 30_000),
		ArgumentBytes:  or(o.ArgumentBytes, 16<<20),
		ReadLines:      or(o.ReadLines, 2000),
		ListEntries:    or(o.ListEntries, 1000),
		GlobPaths:      or(o.GlobPaths, 1000),
		GrepHits:       or(o.GrepHits, 100),
		ImageBytes:     or(o.ImageBytes, 5<<20),
		Documents:      o.Documents,
		Checker:        o.Checker,
		QueryOffered:   o.QueryOffered,
		ConvertOffered: o.ConvertOffered,
	}
}

// A toolset is what the tools of one set share.
type toolset struct {
	ws          kidglove.Files
	options     Options
	ops         docops.Converter // nil unless the documents are those of package document
	seen        seen
	conversions conversions
	claims      claims
}

// Tools returns the file tools of a workspace or of a transaction; for one that
// is read-only, just those that change nothing. A transaction has neither
// history nor undo. Options may be nil.
//
// The set remembers which version of a file it has read, so that write_file does
// not erase what someone else saved since. Give each agent a set of its own.
func Tools(ws kidglove.Files, options *Options) tool.Set {
	ts := &toolset{ws: ws, options: options.orDefaults()}
	ts.ops = docops.Of(ts.options.Documents)
	reading, writing := readHelp, writeHelp
	if ts.options.Documents != nil {
		reading, writing = reading+readDocumentsHelp, writing+writeDocumentsHelp
	}
	if folders := ws.AllowRead(); len(folders) > 0 {
		reading += " This tool, ls, glob and grep can also read in: " + strings.Join(folders, ", ")
	}
	set := tool.NewSet(tool.New("read_file", reading, tool.Reads, ts.read))
	if !ws.ReadOnly() {
		set = set.With(
			tool.New("write_file", writing, tool.Writes, ts.write),
			tool.New("edit_file", editHelp, tool.Writes, ts.edit),
			tool.New("move_file", moveHelp, tool.Writes, ts.move),
			tool.New("delete_file", deleteHelp, tool.Writes, ts.delete),
			tool.New("apply_changes", applyHelp, tool.Writes, ts.apply),
		)
	}
	set = set.With(
		tool.New("ls", listHelp, tool.Reads, ts.list),
		tool.New("glob", globHelp, tool.Reads, ts.glob),
		tool.New("grep", grepHelp, tool.Reads, ts.grep),
	)
	if workspace, ok := ws.(*kidglove.Workspace); ok {
		h := historyTools{toolset: ts, workspace: workspace}
		set = set.With(tool.New("history", historyHelp, tool.Reads, h.history))
		if !ws.ReadOnly() {
			set = set.With(tool.New("undo", undoHelp, tool.Writes, h.undo))
		}
	}
	return set.WithLimits(tool.Limits{ResultChars: ts.options.ResultChars, ArgumentBytes: ts.options.ArgumentBytes})
}
