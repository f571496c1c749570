package archive

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/kidglove/kidglove/internal/docops"
	"github.com/kidglove/kidglove/internal/fault"
	"github.com/kidglove/kidglove/internal/text"
)

// A File is a file or a folder in an archive.
type File = docops.Packed

// Limits bound the bytes that an archive unpacks to.
type Limits struct{ File, Total int64 }

// Unpack visits the entries of a zip, once all their names and sizes have been checked.
// It returns sentences on what it guessed or left out.
func Unpack(ctx context.Context, data []byte, hint text.Hint, limits Limits, visit func(File) error) ([]string, error) {
	entries, guessed, err := open(data, hint)
	if err != nil {
		return nil, err
	}
	var notes []string
	if guessed != "" {
		notes = append(notes, fmt.Sprintf("The names in the archive were taken to be %s.", guessed))
	}
	all := len(entries)
	entries = slices.DeleteFunc(entries, func(e entry) bool { return strings.HasPrefix(e.name, "__MACOSX/") })
	if len(entries) < all {
		notes = append(notes, "The folder __MACOSX, in which macOS keeps the attributes of files, was left out.")
	}
	entries = slices.DeleteFunc(entries, entry.isTopFolder)
	if err := check(entries, limits); err != nil {
		return nil, err
	}
	for _, e := range entries {
		file := File{Name: path.Clean(e.name), Mode: e.Mode().Perm(), Modified: e.Modified}
		if e.isFolder() {
			file.Mode |= fs.ModeDir
		} else if file.Data, err = e.inflate(); err != nil {
			return nil, err
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if err := visit(file); err != nil {
			return nil, err
		}
	}
	return notes, nil
}

// check refuses entries that cannot all be unpacked. The sizes that they declare
// bound what is inflated, since reading past them fails.
func check(entries []entry, limits Limits) error {
	room := uint64(limits.Total)
	isFolder := map[string]bool{} // by a key that is the same for names that some disk takes as one
	for _, e := range entries {
		if err := e.check(); err != nil {
			return err
		}
		if e.UncompressedSize64 > room {
			return fault.TooLarge.Errorf("it unpacks to more than %d bytes; "+
				"split it, or raise the limit unpacked-bytes", limits.Total)
		}
		if e.UncompressedSize64 > uint64(limits.File) {
			return fault.TooLarge.Errorf("the entry %q has over %d bytes; raise the limit file-bytes", e.name, limits.File)
		}
		room -= e.UncompressedSize64
		folder := e.isFolder()
		for key := strings.ToLower(text.Fold(path.Clean(e.name))); key != "."; key = path.Dir(key) {
			wasFolder, seen := isFolder[key]
			if seen && wasFolder && folder {
				break
			}
			if seen {
				return fault.Unsupported.Errorf("the entry %q has the name of another, or nearly, "+
					"so one would replace the other; pack the files again under different names", e.name)
			}
			isFolder[key] = folder
			folder = true
		}
	}
	return nil
}

func (e entry) isTopFolder() bool {
	return (e.name == "/" || e.name == "./") && e.UncompressedSize64 == 0
}

// maxName is the most bytes that a path has on Linux.
const maxName = 4096

func (e entry) check() error {
	onDrive := len(e.name) > 1 && e.name[1] == ':'
	// Windows drops the dots and spaces at the end of a name, so ".. " is ".." there.
	goesUp := func(part string) bool { return strings.HasPrefix(part, "..") && strings.Trim(part, ". ") == "" }
	switch {
	case len(e.name) > maxName:
		return damaged(errors.New("an entry's name is too long"))
	case path.IsAbs(e.name), onDrive, slices.ContainsFunc(strings.Split(e.name, "/"), goesUp):
		return fault.Denied.Errorf("the entry %q would leave the folder, so nothing was unpacked", e.name)
	case strings.ContainsFunc(e.name, func(r rune) bool { return unicode.IsControl(r) || r == unicode.ReplacementChar }):
		return fault.Unsupported.Errorf("the name of the entry %q cannot be decoded; set encoding to that of the names", e.name)
	case e.isLink():
		return fault.Denied.Errorf("the entry %q is a link or a device, so nothing was unpacked", e.name)
	case e.isFolder() && e.UncompressedSize64 > 0, !e.isFolder() && path.Clean(e.name) == ".":
		return damaged(fmt.Errorf("the entry %q has content, and no file name", e.name))
	case e.isFolder():
	case e.isEncrypted():
		return fault.Unsupported.Errorf("the entry %q is encrypted; unpack it in a program that takes its password", e.name)
	case e.Method != zip.Store && e.Method != zip.Deflate:
		return fault.Unsupported.Errorf("the entry %q is compressed by method %d, and only Deflate is read; "+
			"unpack it with the program that made it", e.name, e.Method)
	}
	return nil
}

func (e entry) inflate() ([]byte, error) {
	r, err := e.Open()
	if err != nil {
		return nil, damaged(err)
	}
	defer r.Close()
	var content bytes.Buffer
	content.Grow(int(e.UncompressedSize64) + bytes.MinRead)
	if _, err := io.Copy(&content, r); err != nil {
		return nil, damaged(fmt.Errorf("%q: %w", e.name, err))
	}
	return content.Bytes(), nil
}
