// Package search lists folders, finds paths and finds lines. It is the only
// search engine: every backend, and a transaction, hands it a [disk.Dir].
//
// # Where to start
//
// The entry points are [List], [Glob], [Grep] and [Scan]. This file has the
// queries and results of the first three.
//
// Those three share a walker (walk.go), which visits entries in sorted order. A
// selector tells it which entries are wanted (pattern.go compiles a glob into
// one), and the ignore rules (rules.go) take some away. The slow parts of a walk
// run in parallel as tasks (queue.go), and a full page of results ends it.
//
// A grep reads a file in up to two passes. It first counts the matching lines, a
// block at a time (count.go). Only if some of them are on the requested page does
// it read the file again, line by line (match.go, lines.go).
//
// Two caches speed up repeated searches: the entries of each folder (listings.go),
// and beside each entry a Bloom filter of the file (signatures.go, bloom.go). Those
// are made in the background, while no call runs (signer.go).
//
// # Terms
//
// A shown path is a path as results have it: in UTF-8, whatever bytes the disk
// has (see [text.Name]). The stat key of a file is its size, times, inode and
// mode, which is all that a cache compares to decide that the file is unchanged.
package search

import (
	"time"

	"github.com/kidglove/kidglove/internal/disk"
	"github.com/kidglove/kidglove/internal/text"
)

// A Scope is where a search runs.
type Scope struct {
	Root disk.Dir // the workspace's root; the caller closes it
	// Folder is the root's absolute path, without links. If it is set, the ignore
	// files above it apply, up to the root of its git repository.
	Folder string
	// Path is the file or folder to search: resolved, existing and visible. It
	// stands for the query's Path, which is what the user wrote.
	Path string
	// Visibility is asked about each entry of a visible folder, concurrently.
	Visibility func(path string, isDir bool) Visibility
	Prefer     text.Encoding // the legacy encoding for ambiguous bytes
	// Signatures, if set, let later searches skip the files that cannot match.
	Signatures *Signatures
}

// Visibility is how much of an entry a search may show.
type Visibility int

// The visibilities, from the most visible to the least.
const (
	Visible   Visibility = iota
	NameOnly             // List shows its name; nothing opens it or enters it
	Invisible            // as if it were not there
)

// A ListQuery asks for the entries of a folder. No ignore rules apply.
type ListQuery struct {
	Path   string // empty for the workspace's root
	Depth  int    // levels to list; 0 is 1
	Offset int    // sorted entries to skip
	Limit  int    // 0 for no limit
}

// A ListResult is one page of entries, sorted by name.
type ListResult struct {
	Path      string // what was listed, as the disk spells it
	Entries   []Entry
	Truncated bool // more entries follow
	Skipped   Skipped
}

// An Entry is a file, folder or link in a listing.
type Entry struct {
	Name string    `json:"name"` // relative to the listed folder
	Type disk.Type `json:"type"`
	Size int64     `json:"size"` // 0 for all but files
	// Modified is in UTC. It is zero if unknown, as for what a transaction has not yet committed.
	Modified time.Time `json:"modified,omitzero"`
}

// A GlobQuery asks for the files and folders whose paths match a pattern.
type GlobQuery struct {
	Pattern        string // with *, **, ?, [a-z] and {a,b}, relative to Path
	Path           string // empty for the workspace's root
	IncludeIgnored bool   // disregard .gitignore and .ignore
	Offset         int    // sorted paths to skip
	Limit          int    // 0 for no limit
	// Stamps asks for regular files only, each with its stamp. Path may then be a
	// file, which is the one match. In a folder, online-only files are skipped.
	Stamps bool
}

// A GlobResult is one page of sorted paths, relative to the workspace.
type GlobResult struct {
	Matches   []string
	Stamps    []Stamp // one for each match, if the query asked
	Truncated bool    // more paths follow
	Skipped   Skipped
}

// A Stamp tells whether a file has changed, without reading it.
type Stamp struct {
	// Key changes when the file does. It is 0 if that cannot be promised, as for a
	// file that changed in the last two seconds.
	Key  int64
	Size int64
}

// A GrepQuery asks for the lines that match a pattern.
type GrepQuery struct {
	Pattern        string // RE2 syntax
	Path           string // a file or folder; empty for the workspace's root
	Glob           string // only files that match; without a slash, by name at any depth
	IgnoreCase     bool
	Literal        bool // Pattern is plain text
	Context        int  // lines to show before and after each match
	Output         Output
	IncludeIgnored bool // disregard .gitignore and .ignore
	Offset         int  // sorted matches or files to skip
	Limit          int  // 0 for no limit
}

// Output selects what a grep returns.
type Output int

// The outputs of a grep.
const (
	Lines Output = iota // fills Matches
	Files               // fills Files
	Count               // fills Total
)

// A GrepResult is one page of matches, sorted by path and line.
type GrepResult struct {
	Matches   []Match
	Files     []string
	Total     int  // matching lines
	Truncated bool // more matches or files follow
	Skipped   Skipped
	// BinaryExtensions are those of the binary files that were skipped, such as ".pdf": the first hundred, in lower case.
	BinaryExtensions []string
}

// A Match is a line that matches, without its line ending.
type Match struct {
	File    string   `json:"file"`
	Line    int      `json:"line_number"`
	Column  int      `json:"column"` // of the first match in the whole line, in characters from 1
	Content string   `json:"line_content"`
	Cut     bool     `json:"cut,omitempty"`    // Content is a window on a longer line
	Before  []string `json:"before,omitempty"` // the context lines, as far as the file has them
	After   []string `json:"after,omitempty"`
}

// Skipped counts what a search left out, in the part that it went through.
type Skipped struct {
	Ignored    int      // by ignore rules
	Hidden     int      // by the workspace's rules
	Binary     int      // files that are not text
	Unreadable []string // the first few paths that could not be read
	OnlineOnly int      // files that reading would download, as from OneDrive
	// NotCopied is set when a search in a container finds nothing, and the host has ignored paths, which the copy lacks.
	// A glob with stamps sets it whatever it finds, since its caller has yet to search the files.
	NotCopied bool
}
