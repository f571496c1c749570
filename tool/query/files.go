package query

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/kidglove/kidglove"
	"github.com/kidglove/kidglove/internal/display"
	"github.com/kidglove/kidglove/internal/fault"
)

// A selection is what a table's name stands for.
type selection struct {
	name  string
	files []kidglove.Info
	where string // the sheet, the range or both
	glob  bool
}

// find takes a name for a file's, with perhaps a sheet after "!", and else for a glob.
func (e *execution) find(ctx context.Context, name string) (selection, error) {
	var missing error
	for end := range len(name) + 1 {
		if end < len(name) && (name[end] != '!' || end == 0) {
			continue
		}
		info, err := e.files.Stat(ctx, name[:end])
		switch {
		case err == nil && info.Type == kidglove.TypeFile:
			return selection{name: name, files: []kidglove.Info{info}, where: strings.TrimPrefix(name[end:], "!")}, nil
		case err == nil:
			err = fault.Invalid.Errorf("%s is not a file; for the files of a folder, write a glob such as '%s'",
				display.Quote(name[:end]), path.Join(name[:end], "*.csv"))
		case !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrInvalid): // Windows has no name with * or :
			return selection{}, err
		}
		if missing == nil {
			missing = err
		}
	}
	pattern, where := cutPattern(name)
	if !strings.ContainsAny(pattern, "*?[{") {
		return selection{}, missing
	}
	files, err := e.glob(ctx, pattern)
	return selection{name: name, files: files, where: where, glob: true}, err
}

// changedTable returns a table's name that no longer stands for the files as they were found, or "".
func (e *execution) changedTable(ctx context.Context) string {
	if len(e.found) == 1 && !e.found[0].glob { // one file is read in one piece
		return ""
	}
	same := func(a, b kidglove.Info) bool {
		return a.Path == b.Path && a.Size == b.Size && a.ModTime.Equal(b.ModTime)
	}
	for _, then := range e.found {
		now, err := e.find(ctx, then.name)
		if err != nil || !slices.EqualFunc(then.files, now.files, same) {
			return then.name
		}
	}
	return ""
}

// cutPattern splits a name at the first "!" that is not a glob's "[!".
func cutPattern(name string) (pattern, where string) {
	for i := 1; i < len(name); i++ {
		if name[i] == '!' && name[i-1] != '[' {
			return name[:i], name[i+1:]
		}
	}
	return name, ""
}

func (e *execution) glob(ctx context.Context, pattern string) (files []kidglove.Info, err error) {
	// Data is often ignored by git, and a total that missed it would be wrong.
	found, err := e.files.Glob(ctx, kidglove.GlobQuery{Pattern: pattern, IncludeIgnored: true})
	if err != nil {
		return nil, err
	}
	if found.Skipped.Unreadable != nil {
		return nil, fault.IO.Errorf("'%s' may match files in %s, which cannot be read; write a narrower glob",
			pattern, display.Some(found.Skipped.Unreadable, 3))
	}
	if found.Skipped.Hidden > 0 {
		e.note("'%s' does not include hidden paths, of which it met %d.", pattern, found.Skipped.Hidden)
	}
	seen := map[string]bool{}
	for _, match := range found.Matches {
		// Office keeps ~$ files beside those that are open, and macOS leaves ._ files on foreign disks.
		if base := path.Base(match); strings.HasPrefix(base, "~$") || strings.HasPrefix(base, "._") {
			continue
		}
		info, err := e.files.Stat(ctx, match)
		switch {
		case err != nil:
			return nil, err
		case info.Type != kidglove.TypeFile:
		case info.Path == e.output:
			e.note("'%s' also matches the output %s, which was not read.", pattern, display.Quote(match))
		case seen[info.Path]:
			e.note("'%s' matches %s again through a link; it was read once.", pattern, display.Quote(info.Path))
		default:
			seen[info.Path] = true
			files = append(files, info)
		}
	}
	if files == nil {
		return nil, fault.NotFound.Errorf("no file has the name or matches the glob '%s'", pattern)
	}
	return files, nil
}
