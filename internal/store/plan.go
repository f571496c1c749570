package store

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"

	"github.com/kidglove/kidglove/internal/disk"
	"github.com/kidglove/kidglove/internal/fault"
	"github.com/kidglove/kidglove/internal/store/journal"
	"github.com/kidglove/kidglove/internal/text"
)

// A plan is the net difference between the disk and a tree.
type plan struct {
	tree    *tree
	effects []effect
	made    map[int]*node   // the new nodes, by the index of their effect
	leaving map[string]bool // the paths on the disk whose entries are deleted, replaced or moved
}

// A locatedNode is a node together with its position in the tree.
type locatedNode struct {
	node *node
	path string
	// diskPath is the path that the same name in the same folder has on the disk. It
	// differs from path if a folder above has moved, and is empty if the folder is new.
	diskPath string
}

// plan finds the difference. The images of files get their hashes when they are saved.
func (t *tree) plan(ctx context.Context) (*plan, error) {
	p := &plan{tree: t, made: map[int]*node{}, leaving: map[string]bool{}}
	deleted := maps.Clone(t.removed)
	var arrivals []locatedNode // the nodes that are new, moved, or folders with a new mode
	for _, at := range t.root.appendKnown(nil, ".") {
		n := at.node
		isNew := n.origin == ""
		isMoved := !isNew && n.origin != at.diskPath
		if isNew || isMoved || n.stat() != n.info {
			arrivals = append(arrivals, at)
		}
		if isMoved {
			p.leaving[n.origin] = true
		}
		delete(deleted, n.origin) // it is still in the tree
	}

	// A file that is replaced by an identical one is no change.
	arrivals = slices.DeleteFunc(arrivals, func(at locatedNode) bool {
		same := ctx.Err() == nil && t.isIdentical(at.node, deleted[at.diskPath])
		if same {
			delete(deleted, at.diskPath)
		}
		return same
	})

	for origin := range deleted {
		p.leaving[origin] = true
	}
	for _, origin := range slices.Sorted(maps.Keys(deleted)) {
		if err := p.addDeletion(ctx, deleted[origin]); err != nil {
			return nil, fault.At("delete", text.Name(origin), err)
		}
	}
	return p, p.addArrivals(arrivals)
}

// appendKnown appends the nodes below n that the tree has looked at, a folder before
// its entries. dir is n's own path.
func (n *node) appendKnown(found []locatedNode, dir string) []locatedNode {
	for _, name := range slices.Sorted(maps.Keys(n.children)) {
		child := n.children[name]
		if child == nil {
			continue
		}
		at := locatedNode{node: child, path: path.Join(dir, name)}
		if n.origin != "" {
			at.diskPath = path.Join(n.origin, name)
		}
		found = append(found, at)
		found = child.appendKnown(found, at.path)
	}
	return found
}

// isIdentical reports whether n is a new file that was written over old, with the same content and mode.
func (t *tree) isIdentical(n, old *node) bool {
	replacesOld := old.isFile() && n.origin == "" && n.attrs.Like == old.origin
	if !replacesOld || n.info.Size != old.info.Size || n.stat().Mode != old.info.Mode {
		return false
	}
	was, oldErr := t.hash(old)
	now, newErr := t.hash(n)
	return was == now && oldErr == nil && newErr == nil // a file that cannot be read fails when it is saved
}

func (t *tree) hash(n *node) (string, error) {
	file, err := t.open(n)
	if err != nil {
		return "", err
	}
	defer file.Close()
	return journal.Hash(disk.Content(file))
}

// addDeletion adds the effects of deleting n and everything in it, except the entries
// that are moved or deleted separately.
func (p *plan) addDeletion(ctx context.Context, n *node) error {
	d := p.tree.disk()
	add := func(origin string, info disk.Info) error {
		before, err := imageOf(d, origin, info)
		before.Unsaved = n.unsaved
		if before.Type == disk.TypeOther && !n.unsaved {
			return fault.Unsupported.Errorf("%s is a pipe, socket or device, which undo could not bring back; "+
				"set permanent to delete it", text.Name(origin))
		}
		p.effects = append(p.effects, effect{From: rawPath(origin), Before: before})
		return cmp.Or(err, ctx.Err())
	}
	if err := add(n.origin, n.info); err != nil {
		return err
	}
	if !n.isDir() || n.unsaved {
		return nil
	}
	dir, err := d.OpenDir(n.origin)
	if err != nil {
		return err
	}
	return walk(dir, n.origin, func(dir disk.Dir, origin string, e disk.Entry) (bool, error) {
		if p.leaving[origin] {
			return false, nil
		}
		if n.onlyEmpty {
			return false, changedMeanwhile(n.origin)
		}
		info, err := dir.Lstat(e.Name)
		if err != nil {
			return false, err
		}
		return true, add(origin, info)
	})
}

// imageOf describes an entry of the disk. It leaves a file's hash empty.
func imageOf(d disk.Disk, p string, info disk.Info) (*image, error) {
	img := &image{Type: disk.TypeOf(info.Mode)}
	if img.Type == disk.TypeSymlink {
		target, err := d.Readlink(p)
		img.Target = rawPath(target)
		return img, err
	}
	img.Mode = new(octal(info.Mode & disk.ModeBits))
	img.Owner = &info.Owner
	if img.Type == disk.TypeFile {
		img.Size = info.Size
		img.Encrypted = info.Encrypted
	}
	return img, nil
}

// addArrivals adds the effects of the nodes that are new, moved, or have a new mode.
// The deletions must have been added.
func (p *plan) addArrivals(arrivals []locatedNode) error {
	deletions := map[string]int{} // indexes into p.effects, by path
	for i, e := range p.effects {
		deletions[string(e.From)] = i
	}
	for _, at := range arrivals {
		if at.node.origin == "" {
			p.addNew(at, deletions)
		} else if err := p.addKept(at); err != nil {
			return err
		}
	}
	return nil
}

// addKept adds the effect of an entry of the disk that has moved or has a new mode.
func (p *plan) addKept(at locatedNode) error {
	n := at.node
	before, err := imageOf(p.tree.disk(), n.origin, n.info)
	if err != nil {
		return err
	}
	after := *before
	if n.attrs.Mode != nil {
		after.Mode = (*octal)(n.attrs.Mode)
	}
	p.effects = append(p.effects, effect{
		From: rawPath(n.origin), To: rawPath(at.path), Before: before, After: &after, Kept: true,
	})
	return nil
}

// addNew adds a new entry. It shares the effect of the deleted entry that it was made
// from, or else of the one that had its path, so that the two show as one modification.
func (p *plan) addNew(at locatedNode, deletions map[string]int) {
	n := at.node
	after := &image{Type: disk.TypeOf(n.info.Mode), Mode: (*octal)(n.attrs.Mode), Encrypted: n.attrs.Encrypted}
	if n.isLink() {
		after.Target = rawPath(n.data)
	} else {
		after.Size = n.info.Size
	}
	index := len(p.effects)
	for _, origin := range []string{n.attrs.Like, at.path} {
		i, deleted := deletions[origin]
		if deleted && p.effects[i].After == nil && p.effects[i].Before.Type == after.Type {
			index = i
			break
		}
	}
	if index == len(p.effects) {
		p.effects = append(p.effects, effect{})
	}
	p.effects[index].To = rawPath(at.path)
	p.effects[index].After = after
	p.made[index] = n
}
