package store

import (
	"cmp"
	"context"
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/kidglove/kidglove/internal/backend"
	"github.com/kidglove/kidglove/internal/disk"
)

// diffBytes is the most content that one diff holds.
const diffBytes = 64 << 20

// describe returns the effect as users see it, and false if there is nothing to see.
func (e effect) describe() (backend.FileChange, bool) {
	switch {
	case e.Before == nil:
		return backend.FileChange{Path: e.To.shown(), Action: backend.Created, Type: e.After.Type}, true
	case e.After == nil:
		return backend.FileChange{Path: e.From.shown(), Action: backend.Deleted, Type: e.Before.Type}, true
	case e.From != e.To:
		return backend.FileChange{Path: e.To.shown(), Action: backend.Moved, Type: e.After.Type, From: e.From.shown()}, true
	}
	differs := e.modeChanged() || !e.Before.sameContent(e.After)
	return backend.FileChange{Path: e.To.shown(), Action: backend.Modified, Type: e.After.Type}, differs
}

// actionOrder sorts the changes to one path, so that a deletion comes before a creation.
var actionOrder = []backend.Action{backend.Deleted, backend.Moved, backend.Created, backend.Modified}

// described walks the effects that users can see, sorted by path. It gives each one's index too.
func described(effects []effect) iter.Seq2[int, backend.FileChange] {
	files := make([]backend.FileChange, len(effects))
	var order []int
	for i, e := range effects {
		if file, shown := e.describe(); shown {
			files[i] = file
			order = append(order, i)
		}
	}
	rank := func(i int) int { return slices.Index(actionOrder, files[i].Action) }
	slices.SortStableFunc(order, func(a, b int) int {
		return cmp.Or(strings.Compare(files[a].Path, files[b].Path), rank(a)-rank(b))
	})
	return func(yield func(int, backend.FileChange) bool) {
		for _, i := range order {
			if !yield(i, files[i]) {
				return
			}
		}
	}
}

func (in *intent) change() backend.Change {
	change := backend.Change{ID: in.id, Time: in.Time, Label: in.Label, Author: in.Author, Undoes: in.Undoes}
	change.ByCommand = in.isObserved()
	for _, file := range described(in.Effects) {
		change.Files = append(change.Files, file)
	}
	notes := in.notes()
	if slices.ContainsFunc(in.Effects, effect.losesContent) {
		notes = append(notes, "no copy was saved, so it cannot be undone")
	}
	change.Note = strings.Join(notes, "; ")
	return change
}

// A contentLoader returns the content of a file's image, which belongs to the effect of this index.
type contentLoader func(index int, img *image) ([]byte, error)

// revisions describes the effects together with their content.
func (s *Store) revisions(effects []effect, load contentLoader) (all []backend.Revision) {
	remaining := int64(diffBytes)
	// content returns one side of an effect, or the reason why it is withheld.
	content := func(index int, p rawPath, img *image) (data []byte, withheld string) {
		switch {
		case img == nil || effects[index].Kept || img.Type == disk.TypeDirectory:
			return nil, ""
		case s.rules.hiddenAnywhere(string(p), false):
			return nil, "hidden"
		case img.Unsaved:
			return nil, "not saved"
		case img.Type == disk.TypeSymlink:
			return []byte(img.Target), ""
		case img.Size > remaining:
			return nil, "too large"
		}
		remaining -= img.Size
		data, err := load(index, img)
		if err != nil {
			return nil, "damaged"
		}
		return data, ""
	}
	for index, file := range described(effects) {
		e := effects[index]
		r := backend.Revision{FileChange: file}
		if e.modeChanged() {
			r.ModeBefore, r.ModeAfter = *e.Before.mode(), *e.After.mode()
		}
		r.Before, r.Withheld = content(index, e.From, e.Before)
		if r.Withheld == "" {
			r.After, r.Withheld = content(index, e.To, e.After)
		}
		if r.Withheld != "" { // one side alone would look like a deletion
			r.Before = nil
		}
		all = append(all, r)
	}
	return all
}

// diff shows what committing the tree would change.
func (t *tree) diff(ctx context.Context) (backend.Diff, error) {
	p, err := t.plan(ctx)
	if err != nil {
		return backend.Diff{}, err
	}
	nodeOf := func(index int, img *image) *node {
		if img == p.effects[index].After {
			return p.made[index]
		}
		return &node{origin: string(p.effects[index].From)}
	}
	// The hashes tell which files are modified. A commit gets them when it saves the contents.
	for index, e := range p.effects {
		if e.From == e.To && !e.Kept && e.After.Type == disk.TypeFile {
			e.Before.Hash, _ = t.hash(nodeOf(index, e.Before))
			if e.After.Hash, err = t.hash(nodeOf(index, e.After)); err != nil {
				return backend.Diff{}, err
			}
		}
	}
	revisions := t.store.revisions(p.effects, func(index int, img *image) ([]byte, error) {
		file, err := t.open(nodeOf(index, img))
		if err != nil {
			return nil, err
		}
		defer file.Close()
		data := make([]byte, file.Info().Size)
		_, err = io.ReadFull(disk.Content(file), data)
		return data, err
	})
	return backend.Diff{Change: (&intent{Effects: p.effects}).change(), Revisions: revisions}, nil
}
