package store

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kidglove/kidglove/internal/disk"
	"github.com/kidglove/kidglove/internal/fault"
	"github.com/kidglove/kidglove/internal/text"
)

// lookup finds a name in a folder, and returns the entry's true name. If there is
// no such entry it returns the name as given.
func (t *tree) lookup(dir *node, name string, exact bool) (string, *node, error) {
	found, child, err := t.child(dir, name)
	if err != nil || child != nil {
		return found, child, err
	}
	// Even an exact name may be the shown form, with %XX, of one that is not UTF-8.
	if exact && !strings.Contains(name, "%") {
		return found, nil, nil
	}
	candidates, err := t.lookAlikes(dir, name)
	if exact {
		candidates = slices.DeleteFunc(candidates, func(c string) bool { return text.Name(c) != name })
	}
	switch {
	case err != nil || len(candidates) == 0:
		return name, nil, err
	case len(candidates) == 1:
		return t.child(dir, candidates[0])
	}
	for i, c := range candidates {
		candidates[i] = fmt.Sprintf("%+q", c)
	}
	return "", nil, fault.Ambiguous.Errorf("several names look like %q: %s; give one exactly",
		name, strings.Join(candidates, ", "))
}

// child finds the entry that the disk itself would take name for.
func (t *tree) child(dir *node, name string) (string, *node, error) {
	if child, known := dir.children[name]; known || dir.origin == "" {
		return name, child, nil
	}
	info, err := t.lstat(dir.origin, name)
	if disk.Absent(err) {
		return name, nil, nil
	}
	if err != nil {
		return "", nil, err
	}
	stored, err := t.storedName(dir, name)
	if err != nil {
		return "", nil, err
	}
	child, known := dir.children[stored]
	if !known {
		child = &node{origin: join(dir.origin, stored), info: info}
		dir.remember(stored, child)
	}
	if child == nil {
		return name, nil, nil
	}
	return stored, child, nil
}

// storedName gives the name under which the disk holds an entry that it found.
// Rules must judge that one: many disks disregard case, and Windows has short
// names such as ENV~1.
func (t *tree) storedName(dir *node, name string) (string, error) {
	// Listing the folder is slow. It is not needed if the name cannot be a short one,
	// and the disk does not also find it in another case.
	other := strings.ToUpper(name)
	if other == name {
		other = strings.ToLower(name)
	}
	if !strings.Contains(name, "~") {
		if other == name {
			return name, nil
		}
		if _, err := t.lstat(dir.origin, other); err != nil {
			return name, nil
		}
	}
	// The slash keeps these keys apart from the exact names in the same map.
	caseless := func(name string) string { return "/" + strings.ToUpper(text.Fold(name)) }
	find := func() string { return cmp.Or(dir.stored[name], dir.stored[caseless(name)]) }
	if find() == "" { // the folder is listed once, and again only for an entry that is newer
		// Only this one entry matters, which the witness has noted, so a commit of the others is no reason to wait.
		entries, err := disk.List(t.store.disk, dir.origin)
		if err != nil {
			return "", err
		}
		dir.stored = make(map[string]string, 2*len(entries))
		for _, e := range entries {
			dir.stored[e.Name] = e.Name
			dir.stored[caseless(e.Name)] = e.Name
		}
	}
	if stored := find(); stored != "" {
		return stored, nil
	}
	return "", fault.Invalid.Errorf("%s is a short name, or has just been removed; use the full name that ls shows", name)
}

func foldedName(name string) string { return text.Fold(text.Name(name)) }

// lookAlikes returns the names in dir that equal name after folding. The folder is
// listed once, for the few names that folding changes.
func (t *tree) lookAlikes(dir *node, name string) ([]string, error) {
	if dir.byFoldedName == nil {
		entries, _ := t.list(dir) // a folder that cannot be listed has only exact names
		dir.byFoldedName = map[string][]string{}
		for _, e := range entries {
			dir.indexName(e.Name)
		}
	}
	var found []string
	key := foldedName(name)
	for _, candidate := range append([]string{key}, dir.byFoldedName[key]...) {
		// Folding can give something that is not a single name, and could lead out of the folder.
		isName := candidate != "" && candidate != "." && candidate != ".." && !strings.Contains(candidate, "/")
		if candidate == name || !isName {
			continue
		}
		stored, child, err := t.child(dir, candidate)
		if err != nil {
			return nil, err
		}
		if child != nil && !slices.Contains(found, stored) {
			found = append(found, stored)
		}
	}
	slices.Sort(found)
	return found, nil
}

// indexName lets lookAlikes find a name of the folder n by its folded form.
func (n *node) indexName(name string) {
	if key := foldedName(name); key != name && !slices.Contains(n.byFoldedName[key], name) {
		n.byFoldedName[key] = append(n.byFoldedName[key], name)
	}
}
