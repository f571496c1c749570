package patch

import "strings"

const (
	beginPatch = "*** Begin Patch"
	endPatch   = "*** End Patch"
	addFile    = "*** Add File:"
	updateFile = "*** Update File:"
	deleteFile = "*** Delete File:"
	moveTo     = "*** Move to:"
	endOfFile  = "*** End of File"
)

func opensEnvelope(l string) bool { return hasPrefix(l, beginPatch, addFile, updateFile, deleteFile) }

// envelope reads the "*** Begin Patch" format.
func (s *scanner) envelope() (files []File, err error) {
	var f *File // the file that the next hunk belongs to
	begun, ended := false, false
	for s.more() {
		l := s.peek(0)
		_, name, _ := strings.Cut(l, ":")
		name = strings.TrimSpace(name)
		open := func(op Op) {
			files = append(files, File{Op: op, Path: name})
			f = &files[len(files)-1]
			ended = false
		}
		switch {
		case hasPrefix(l, beginPatch):
			f = nil
			begun, ended = true, false
		case hasPrefix(l, endPatch):
			f = nil
			ended = true
		case hasPrefix(l, addFile):
			open(Add)
		case hasPrefix(l, updateFile):
			open(Update)
		case hasPrefix(l, deleteFile):
			open(Delete)
		case ended, isFence(l) && !begun:
			// This is text round the patch.
		case l == "" && (f == nil || f.Op != Add):
			// An empty line here only sets things apart. In a new file it is content.
		case f == nil:
			return nil, s.invalid(`belongs to no file; put "*** Update File: NAME" before it`)
		case hasPrefix(l, moveTo) && f.Op == Update:
			f.Op = Move
			f.Destination = name
		case hasPrefix(l, endOfFile):
			if f.HasHunks() {
				f.hunks[len(f.hunks)-1].atEnd = true
			}
		default:
			if err := s.envelopeHunk(f); err != nil {
				return nil, err
			}
			continue
		}
		s.at++
	}
	if begun && !ended {
		s.at-- // the error is about the last line
		return nil, s.invalid(`is the last, so the patch may be cut short; end it with "*** End Patch"`)
	}
	return files, nil
}

// envelopeHunk reads a hunk, which may have any number of "@@" lines or none, and adds it to f.
func (s *scanner) envelopeHunk(f *File) error {
	h := hunk{first: true}
	from := s.at
	for ; hasPrefix(s.peek(0), "@@"); s.at++ {
		h.readHeader(s.peek(0))
	}
	s.body(&h, unstatedCounts, func(lineCounts) bool { return false })
	if s.at == from {
		return s.errUnmarked()
	}
	if len(h.lines) > 0 {
		f.hunks = append(f.hunks, h)
	}
	return nil
}
