package patch

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
)

const devNull = "/dev/null"

// A name is one side of a file's header.
type name struct {
	path   string
	absent bool // the file does not exist on this side
}

// spacedTime matches a timestamp whose tab has become spaces.
var spacedTime = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(` +(\d{4}-\d\d-\d\d \d\d:\d\d:\d\d[.\d]*( [-+]\d{4})?)$`)
})

// readName reads what follows "--- " or "+++ ": a path, and perhaps a timestamp.
func readName(s string) name {
	path, stamp, tabbed := strings.Cut(s, "\t")
	if !tabbed {
		if m := spacedTime().FindStringSubmatch(s); m != nil {
			path, stamp = strings.TrimSuffix(s, m[0]), m[1]
		}
		path = strings.TrimSpace(path)
	}
	// diff -N dates a missing file at the epoch.
	date, err := time.Parse("2006-01-02 15:04:05 -0700", stamp)
	atEpoch := err == nil && date.Unix() == 0
	return name{path: unquote(path), absent: path == devNull || atEpoch}
}

// unquote undoes the C quoting that git and diff give an unusual name.
func unquote(s string) string {
	if plain, err := strconv.Unquote(s); err == nil && s[0] == '"' {
		return plain
	}
	return s
}

// commonPath returns the path that two have in common, if at most their first folders differ.
func commonPath(a, b string) (path string, ok bool) {
	if a == b {
		return a, true
	}
	_, a, _ = strings.Cut(a, "/")
	_, b, _ = strings.Cut(b, "/")
	return a, a == b && a != ""
}

// related reports whether two names look like the header of one file.
func related(before, after name) bool {
	_, ok := commonPath(before.path, after.path)
	return ok || before.absent || after.absent || (hasPrefix(before.path, "a/") && hasPrefix(after.path, "b/"))
}

// gitName returns the one file that "a/x b/x" names, or "". A name may hold spaces, but
// the two are equally long, so the space between them is in the middle.
func gitName(pair string) string {
	half := len(pair) / 2
	if len(pair)%2 == 0 || pair[half] != ' ' {
		return ""
	}
	if path, ok := commonPath(unquote(pair[:half]), unquote(pair[half+1:])); ok {
		return path
	}
	return ""
}

// plainFile works out what the "---" and "+++" lines mean.
func plainFile(before, after name) (f File) {
	from, to := before.path, after.path
	path, same := commonPath(from, to)
	switch {
	case from == devNull && to == devNull:
	case from == devNull:
		f.Path = strings.TrimPrefix(to, "b/")
	case to == devNull:
		f.Path = strings.TrimPrefix(from, "a/")
	case from == to && hasPrefix(from, "a/", "b/"):
		f.Path, f.Others = from, []string{from[2:]}
	case from == to, same && hasPrefix(from, "a/") && hasPrefix(to, "b/"):
		f.Path = path
	case same:
		f.Path, f.Others = path, []string{from, to}
	case strings.HasPrefix(from, to): // a backup, such as x.orig
		f.Path = to
	case hasPrefix(from, "a/") && hasPrefix(to, "b/"):
		f.Op, f.Path, f.Destination = Move, from[2:], to[2:]
	default:
		f.Path, f.Others = from, []string{to}
	}
	switch {
	case before.absent:
		f.Op, f.Others = Add, nil
	case after.absent:
		f.Op = Delete
	}
	return f
}
