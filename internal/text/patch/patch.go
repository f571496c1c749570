// Package patch reads unified diffs and the "*** Begin Patch" format, and applies
// their hunks to a file's bytes. It never touches a file system.
//
// [Parse] reads a patch (unified.go, envelope.go) into one [File] for each file.
// [File.Apply] then finds where each hunk belongs (locate.go) and makes its changes.
// Both are lenient, because models write patches with wrong line numbers, counts and
// spacing. But a hunk that could equally mean two places is an error, unless its format
// says that the first is meant.
package patch

import (
	"slices"
	"strings"

	"github.com/kidglove/kidglove/internal/fault"
)

// An Op is what a patch does to a file.
type Op int

// The operations. Move and Copy may have hunks too.
const (
	Update Op = iota
	Add
	Delete
	Move
	Copy
)

// A Mode is what git records of a file's type and permissions.
type Mode int

// The modes.
const (
	Unstated Mode = iota
	Plain
	Executable
	Link
)

// A File is the part of a patch that is about one file.
type File struct {
	Step        int // its place in the patch, from 1
	Op          Op
	Path        string
	Others      []string // what else the header may mean, if Path does not exist
	Destination string   // of Move and Copy
	Mode        Mode
	hunks       []hunk
}

// HasHunks reports whether the patch says anything about the file's content.
func (f File) HasHunks() bool { return len(f.hunks) > 0 }

// MayCreate reports whether an Update starts from nothing, as diff -N shows a new file.
func (f File) MayCreate() bool {
	if f.Op != Update || len(f.hunks) != 1 {
		return false
	}
	h := f.hunks[0]
	return h.numbered && h.start == 0 && len(h.side('-')) == 0
}

// Content returns the bytes of a new file.
func (f File) Content() []byte {
	var data []byte
	for _, h := range f.hunks {
		for _, text := range h.side('+') {
			data = append(data, text...)
			data = append(data, '\n')
		}
		if h.newNoEOL && len(data) > 0 {
			data = data[:len(data)-1]
		}
	}
	return data
}

// A hunk is one run of changed lines with their context, and what the patch says about its place.
type hunk struct {
	lines    []line
	numbered bool     // its header has a line number
	start    int      // how many lines come before it, if it is numbered
	anchors  []string // lines that come before it, in order, as given after "@@"
	first    bool     // if it fits several places, the first is meant
	atEnd    bool     // it must end where the file does
	oldNoEOL bool     // the file's last line has no ending before the change
	newNoEOL bool     // and after it
}

type line struct {
	kind byte // ' ', '-' or '+'
	text string
}

// side returns the hunk's lines before the change for '-', and after it for '+'.
func (h hunk) side(kind byte) (texts []string) {
	for _, l := range h.lines {
		if l.kind == ' ' || l.kind == kind {
			texts = append(texts, l.text)
		}
	}
	return texts
}

// Parse reads a patch in either format, and returns its files in the order to apply them.
func Parse(patch string) ([]File, error) {
	patch = strings.TrimPrefix(patch, "\ufeff")
	// Where only some lines end in CRLF, the CRs belong to the files.
	if strings.Count(patch, "\r\n") == strings.Count(patch, "\n") {
		patch = strings.ReplaceAll(patch, "\r\n", "\n")
	}
	s := &scanner{lines: strings.Split(strings.TrimSuffix(patch, "\n"), "\n")}

	// The first line that is typical of either format decides which one this is.
	parse := s.unified
	first := slices.IndexFunc(s.lines, func(l string) bool { return opensEnvelope(l) || hasPrefix(l, "@@", gitHeader) })
	if first >= 0 && opensEnvelope(s.lines[first]) {
		s.at = first
		parse = s.envelope
	}
	files, err := parse()
	if err != nil {
		return nil, err
	}
	if len(files) == 0 {
		return nil, fault.Invalid.Errorf(`the patch names no file; start it with "--- a/NAME" and "+++ b/NAME", ` +
			`or with "*** Begin Patch" and "*** Update File: NAME"`)
	}
	for i := range files {
		files[i].Step = i + 1
		if err := files[i].check(); err != nil {
			return nil, err
		}
	}
	return copiesFirst(files), nil
}

// check refuses a file that the patch describes incompletely or inconsistently.
func (f File) check() error {
	needsDestination := f.Op == Move || f.Op == Copy
	switch {
	case f.Path == "" || (needsDestination && f.Destination == ""):
		return fault.Invalid.Errorf("file %d of the patch has no name; give it in the header", f.Step)
	case f.Op == Update && !f.HasHunks() && f.Mode == Unstated:
		return fault.Invalid.Errorf(`the patch has no hunk for %.200q; start each with a line "@@"`, f.Path)
	case f.Op == Add && f.anyLine(line.needsOldFile):
		return fault.Invalid.Errorf(`%.200q is a new file, so each of its lines must start with "+"`, f.Path)
	}
	return nil
}

// anyLine reports whether a line of any hunk passes the test.
func (f File) anyLine(test func(line) bool) bool {
	return slices.ContainsFunc(f.hunks, func(h hunk) bool { return slices.ContainsFunc(h.lines, test) })
}

// needsOldFile reports whether l is removed or is context. An empty line is not counted
// as context, since it may be an added line whose "+" was left out.
func (l line) needsOldFile() bool { return l.kind == '-' || (l.kind == ' ' && l.text != "") }

// copiesFirst puts copies before the changes to their sources, since git means the source as it was.
func copiesFirst(files []File) []File {
	var copies, rest []File
	made := map[string]bool{} // the files that the patch itself has made so far
	for _, f := range files {
		if f.Op == Copy && !made[f.Path] {
			copies = append(copies, f)
			continue
		}
		rest = append(rest, f)
		made[f.Destination] = true
		made[f.Path] = made[f.Path] || f.Op == Add
	}
	return append(copies, rest...)
}
