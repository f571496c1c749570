package store

import (
	"errors"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/kidglove/kidglove/internal/disk"
	"github.com/kidglove/kidglove/internal/fault"
	"github.com/kidglove/kidglove/internal/text"
)

// A place is a resolved path: inside the workspace, visible, and free of links.
type place struct {
	names []string
	nodes []*node // the root, then one for each name; nil from the first that is absent
}

func (p place) node() *node   { return p.nodes[len(p.names)] }
func (p place) parent() *node { return p.nodes[len(p.names)-1] }
func (p place) name() string  { return p.names[len(p.names)-1] }
func (p place) isRoot() bool  { return len(p.names) == 0 }

func (p place) path() string {
	if p.isRoot() {
		return "."
	}
	return strings.Join(p.names, "/")
}

// existing returns the longest part of p that exists.
func (p place) existing() place {
	for p.node() == nil {
		p = p.up()
	}
	return p
}

// up returns the folder that p is in.
func (p place) up() place {
	return place{names: p.names[:len(p.names)-1], nodes: p.nodes[:len(p.names)]}
}

// A resolveMode says how links and look-alike names in a path are treated. A look-alike
// is a name that equals the given one after [text.Fold].
type resolveMode int

const (
	followLinks     resolveMode = iota // links are followed and look-alike names found
	keepLastLink                       // likewise, but a link at the end is not followed
	exactLastName                      // like keepLastLink, and the last name has no look-alikes
	alreadyResolved                    // the path was resolved before: no links, no look-alikes
)

const (
	maxLinks    = 40
	maxMadeUp   = 4 // how many leading folders of an outside path a suggestion may drop
	maxPathSize = 4096
)

var errOutside = fault.Outside.Errorf(`the path leads out of the workspace; ` +
	`give one relative to the workspace, with no "/" in front. ` +
	`For the workspace itself, omit the path or give "."`)

// outside returns the error for an absolute path that is not in the workspace. Models
// often put a made-up root, such as /workspace, before a good path, so it suggests
// the rest of the path if that exists.
func (t *tree) outside(name string) error {
	parts := strings.FieldsFunc(name, func(r rune) bool { return r == '/' || r == '\\' })
	for i := range min(len(parts), maxMadeUp+1) {
		if slices.Contains(parts[i:], "..") || filepath.VolumeName(parts[i]) != "" {
			continue
		}
		if p, err := t.resolve(strings.Join(parts[i:], "/"), alreadyResolved); err == nil && p.node() != nil {
			return fault.Outside.Errorf("the path leads out of the workspace; give one relative to the workspace. "+
				"Did you mean %s?", text.Name(p.path()))
		}
	}
	return errOutside
}

// meansElsewhere reports whether a path's first part is a home folder or a Windows
// drive, which nobody means as the name of something new.
func meansElsewhere(part string, last bool) bool {
	if part == "~" {
		return true
	}
	if len(part) < 2 || part[1] != ':' {
		return false
	}
	afterColon := part[2:]
	if afterColon == "" { // as in C:/Users
		return !last
	}
	return afterColon[0] == '\\' // as in C:\Users
}

// resolve is the one resolver. What it returns is confined, since every part of it
// is an entry of the folder before it, and the disk follows no links.
func (t *tree) resolve(name string, mode resolveMode) (place, error) {
	if len(name) > maxPathSize {
		return place{}, fault.Invalid.Errorf("the path is longer than %d bytes", maxPathSize)
	}
	r := resolver{tree: t, given: name, mode: mode}
	r.goTo(place{nodes: []*node{t.root}})
	switch err := r.push(name); {
	case errors.Is(err, errOnlyReadable):
		return place{}, err
	case err != nil:
		return place{}, t.outside(name)
	}
	if t.cursor == nil {
		t.cursor = new(cursor)
		defer func() {
			t.cursor.close()
			t.cursor = nil
		}()
	}
	for len(r.rest) > 0 {
		part := r.rest[0]
		r.rest = r.rest[1:]
		var err error
		switch part {
		case ".":
		case "..":
			err = r.goUp()
		default:
			err = r.goDown(part)
		}
		if err != nil {
			return place{}, err
		}
	}
	return r.at, nil
}

// A resolver is the state of one call of [tree.resolve].
type resolver struct {
	tree  *tree
	given string // the path as the caller gave it
	mode  resolveMode

	at    place    // how far it has come
	path  string   // of at, kept so that no step has to join all the names
	rest  []string // the names still to be taken
	jumps int      // links followed and returns from above the root, against maxLinks
}

func (r *resolver) goTo(p place) { r.at, r.path = p, p.path() }

// push puts a path, as a user or a link gave it, before the names still to be taken.
func (r *resolver) push(target string) error {
	inside, absolute, err := r.tree.store.relative(target)
	if err != nil {
		return r.tree.store.leaving(strings.Join(append([]string{target}, r.rest...), "/"))
	}
	if absolute {
		r.goTo(place{nodes: []*node{r.tree.root}})
	}
	names := strings.FieldsFunc(inside, func(c rune) bool { return c == '/' })
	r.rest = append(names, r.rest...)
	return nil
}

// goUp takes a "..".
func (r *resolver) goUp() error {
	if !r.at.isRoot() {
		r.goTo(r.at.up())
		return nil
	}
	// The path leaves the workspace, but may come back in by the workspace's own name.
	roots := r.tree.store.roots
	r.jumps++
	if len(roots) == 0 || r.jumps > maxLinks {
		return errOutside
	}
	absolute := filepath.Join(roots[0], "..", path.Join(r.rest...))
	r.rest = nil
	return r.push(absolute)
}

// goDown takes a name, and follows it if it is a link that the mode follows.
func (r *resolver) goDown(name string) (err error) {
	last := len(r.rest) == 0
	resolved := r.mode == alreadyResolved
	exact := resolved || (last && r.mode == exactLastName)
	if err = r.descend(name, !last, exact); err != nil {
		return err
	}
	if resolved {
		return nil
	}
	found := r.at.node()
	if found == nil && len(r.at.names) == 1 && meansElsewhere(name, last) {
		return r.tree.outside(r.given)
	}
	follows := !last || r.mode == followLinks
	if !found.isLink() || !follows {
		return nil
	}

	r.jumps++
	if r.jumps > maxLinks {
		return fault.Invalid.Errorf("its links form a loop")
	}
	target, err := r.tree.readlink(found)
	if err != nil {
		return err
	}
	r.goTo(r.at.up())
	return r.push(target)
}

// descend goes one name down, if the rules allow it. asDir has the rules judge a name
// that is absent as a folder, and exact turns look-alike names off.
func (r *resolver) descend(name string, asDir, exact bool) error {
	if err := checkName(name); err != nil {
		return err
	}
	var child *node
	if dir := r.at.node(); dir.isDir() {
		var err error
		if name, child, err = r.tree.lookup(dir, name, exact); err != nil {
			return err
		}
	}
	r.at = place{names: append(r.at.names, name), nodes: append(r.at.nodes, child)}
	r.path = join(r.path, name)
	isDir := child.isDir() || (child == nil && asDir)
	return r.tree.store.rules.check(r.path, isDir)
}

// relative turns an absolute path into one from the workspace's root.
func (s *Store) relative(name string) (rel string, absolute bool, err error) {
	return relativeTo(s.roots, name)
}

// relativeTo turns an absolute path into one from the folder that has these paths.
func relativeTo(roots []string, name string) (rel string, absolute bool, err error) {
	if runtime.GOOS == "windows" {
		name = strings.TrimPrefix(filepath.ToSlash(name), "//?/")
	}
	if !strings.HasPrefix(name, "/") && filepath.VolumeName(name) == "" {
		return name, false, nil
	}
	if rest, ok := disk.CutRoot(roots, name); ok {
		return rest, true, nil
	}
	return "", true, errOutside
}

// checkName refuses a name that the system cannot hold, or would take for another.
func checkName(name string) error {
	size := len(name)
	if runtime.GOOS != "linux" {
		size = len([]rune(name))
	}
	switch {
	case strings.ContainsRune(name, 0):
		return fault.Invalid.Errorf("a name cannot contain a NUL character")
	case size > 255 && !strings.Contains(name, "%"): // the shown form of a name that is not UTF-8 is longer
		return fault.Invalid.Errorf("a name in the path is too long; use a shorter one")
	case runtime.GOOS == "windows" && !windowsAllows(name):
		return fault.Invalid.Errorf(`Windows does not allow the name %q: no device names such as NUL or COM1, `+
			`none of <>:"|?*, and no dot or space at the end`, text.Name(name))
	}
	return nil
}

func windowsAllows(name string) bool {
	stem, _, _ := strings.Cut(name, ".")
	stem = strings.TrimRight(stem, " ")
	isDevice := stem != "" && !filepath.IsLocal(stem)
	endsBadly := strings.TrimRight(name, ". ") != name
	isForbidden := func(r rune) bool { return r < ' ' || strings.ContainsRune(`<>:"|?*`, r) }
	return !isDevice && !endsBadly && !strings.ContainsFunc(name, isForbidden)
}
