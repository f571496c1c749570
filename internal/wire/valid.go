package wire

import (
	"io/fs"
	"slices"
	"strings"

	"github.com/kidglove/kidglove/internal/backend"
	"github.com/kidglove/kidglove/internal/disk"
	"github.com/kidglove/kidglove/internal/search"
	"github.com/kidglove/kidglove/internal/text"
)

// The functions of this file report whether an answer from the guest keeps the promises
// that the host's code counts on.

func all[T any](items []T, valid func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !valid(item) })
}

// validPath accepts a clean path inside the workspace, which need not be UTF-8.
func validPath(p string) bool {
	return fs.ValidPath(strings.ToValidUTF8(p, "?")) && !strings.ContainsRune(p, 0)
}

func validName(p string) bool { return p != "." && validPath(p) }

// validRaw holds a path's bytes to its shown form, which is what the host checks.
func validRaw(raw, shown string) bool { return raw == "" || text.Name(raw) == shown }

func validType(t disk.Type) bool {
	return t == disk.TypeFile || t == disk.TypeDirectory || t == disk.TypeSymlink || t == disk.TypeOther
}

// validPage refuses an empty page with more to come, which would be asked for forever.
func validPage(n, limit int, truncated bool) bool {
	return (limit <= 0 || n <= limit) && (n > 0 || !truncated)
}

func validInfo(i backend.Info) bool { return validPath(i.Path) && validType(i.Type) && i.Size >= 0 }

func validEntry(e search.Entry) bool { return validName(e.Name) && validType(e.Type) && e.Size >= 0 }

func validMatch(m search.Match) bool { return validPath(m.File) && m.Line > len(m.Before) }

func validText(p text.Page) bool {
	_, err := text.Lookup(string(p.Encoding))
	return err == nil && min(p.FirstLine, p.NextOffset, p.NextColumn, p.Lines) >= 0 &&
		p.LastLine >= p.FirstLine && p.LastLine-p.FirstLine <= len(p.Content)
}

func validFile(f backend.FileChange) bool {
	return validPath(f.Path) && (f.From == "" || validPath(f.From)) && validType(f.Type) &&
		slices.Contains([]backend.Action{backend.Created, backend.Modified, backend.Moved, backend.Deleted}, f.Action)
}

func validChange(c backend.Change) bool { return c.ID >= 0 && all(c.Files, validFile) }

func validDiff(d backend.Diff) bool {
	return validChange(d.Change) && len(d.Revisions) == len(d.Files) &&
		all(d.Revisions, func(r backend.Revision) bool { return validFile(r.FileChange) })
}

func validJob(j backend.Job) bool { return j.ID > 0 }

func validRan(r backend.Ran) bool {
	return r.Job >= 0 && validChange(r.Change) && validChange(r.Rollback) && all(r.Earlier, validChange)
}

// validShell accepts only a known shell and one short word for the OS, since both are
// shown to the model.
func validShell(s backend.Shell) bool {
	knownName := slices.Contains([]string{"", "bash", "sh", "cmd.exe"}, s.Name)
	return knownName && len(s.OS) <= 10 && strings.Trim(s.OS, "abcdefghijklmnopqrstuvwxyz") == ""
}

func validManifest(entries []Entry) bool {
	for i, e := range entries {
		inOrder := i == 0 || entries[i-1].Path < e.Path
		rawAgrees := validRaw(e.RawPath, e.Path) && validRaw(e.RawTarget, e.Target)
		if !validName(e.Path) || !validType(e.Type) || e.Size < 0 || !inOrder || !rawAgrees {
			return false
		}
	}
	return true
}
