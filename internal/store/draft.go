package store

import (
	"context"
	"sync"

	"github.com/kidglove/kidglove/internal/backend"
	"github.com/kidglove/kidglove/internal/fault"
)

// A draft is a transaction: a list of operations, and the tree that they give. The tree
// only serves the draft's own reads. A commit runs the list again, under the lock.
type draft struct {
	view
	mu    sync.Mutex
	list  *opList
	tree  *tree
	ended error // once it is set, every call fails with it
}

var errEnded = fault.Invalid.Errorf("the transaction has ended; begin another")

// Draft starts an empty draft.
func (s *Store) Draft() backend.Draft {
	d := &draft{list: newOpList(), tree: s.newTree(readSet{})}
	d.view = view{store: s, draft: d}
	return d
}

// lockTree takes the draft's mutex and returns its tree, unless the draft has ended.
func (d *draft) lockTree() (t *tree, release func(), err error) {
	d.mu.Lock()
	if err := d.ended; err != nil {
		d.mu.Unlock()
		return nil, nil, err
	}
	return d.tree, d.mu.Unlock, nil
}

func (d *draft) Stage(ctx context.Context, op backend.Op) error {
	t, release, err := d.lockTree()
	if err != nil {
		return err
	}
	defer release()
	return d.store.withLock(ctx, func() error {
		resolved, err := t.stage(op, false)
		if err == nil {
			t.written -= d.list.add(resolved)
		}
		return err
	})
}

func (d *draft) Rewind(ctx context.Context, n int) error {
	t, release, err := d.lockTree()
	if err != nil {
		return err
	}
	defer release()
	if n >= len(d.list.ops) {
		return nil
	}
	// What the dropped operations read still counts: it may have decided the others.
	d.list.truncate(n)
	d.tree = d.store.newTree(t.reads)
	d.ended = d.store.withLock(ctx, func() error { return d.tree.replay(ctx, d.list.ops) })
	d.tree.written += d.list.deltaBytes()
	return d.ended
}

// replay stages operations that worked before, so one that fails now is a conflict.
func (t *tree) replay(ctx context.Context, ops []backend.Op) error {
	for _, op := range ops {
		if err := ctx.Err(); err != nil {
			return err
		}
		if _, err := t.stage(op, true); err != nil {
			if fault.CodeOf(err) == fault.IO {
				return err
			}
			// The cause is not wrapped, so that the error has no code but that of a conflict.
			return fault.Conflict.Errorf("the workspace changed meanwhile, so that %v", err)
		}
	}
	return nil
}

func (d *draft) Diff(ctx context.Context) (diff backend.Diff, err error) {
	t, release, err := d.lockTree()
	if err != nil {
		return diff, err
	}
	defer release()
	read := func(w *witness) (err error) {
		t.witness = w
		defer func() { t.witness = nil }()
		diff, err = t.diff(ctx)
		return err
	}
	if t.isQuickToDiff() {
		err = d.store.withCommitted(ctx, read)
	} else {
		err = d.store.besideCommits(ctx, read) // it adds nothing to the tree, and must not hold up commits
	}
	return diff, err
}

// isQuickToDiff reports whether the tree changes so little that its diff may hold the lock, which is the cheaper way.
func (t *tree) isQuickToDiff() bool {
	const mostOps, mostBytes = 20, 256 << 10
	size := t.written
	for _, n := range t.removed {
		if n.isDir() {
			return false
		}
		size += n.info.Size
	}
	return t.ops <= mostOps && size <= mostBytes
}

func (d *draft) Commit(ctx context.Context, purpose backend.Purpose) (backend.Change, error) {
	t, release, err := d.lockTree()
	if err != nil {
		return backend.Change{}, err
	}
	defer release()
	d.ended = errEnded
	return d.store.apply(ctx, headerFor(purpose), t.reads, func(t *tree) error { return t.replay(ctx, d.list.ops) })
}

func (d *draft) Discard() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.list = nil
	d.tree = nil
	d.ended = errEnded
}
