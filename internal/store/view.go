package store

import (
	"cmp"
	"context"
	"errors"
	"io"
	"path"
	"path/filepath"
	"time"
	"unicode/utf8"

	"github.com/kidglove/kidglove/internal/backend"
	"github.com/kidglove/kidglove/internal/disk"
	"github.com/kidglove/kidglove/internal/fault"
	"github.com/kidglove/kidglove/internal/search"
	"github.com/kidglove/kidglove/internal/text"
)

// A view implements [backend.View] on a tree. The store's view reads each time
// through a fresh tree, and a draft's view through the draft's own.
type view struct {
	store *Store
	draft *draft // nil in the store's view
}

// A placeFunc is one part of a read of a path that exists.
type placeFunc func(*tree, place) error

// withPlace resolves name, which must exist, and calls open while the workspace is as whole commits have left it.
// If a commit gets in the way, it calls open again. The slow part, use, runs once after that, and holds up no
// commit. Errors name the operation op.
func (v view) withPlace(ctx context.Context, op, name string, mode resolveMode, open, use placeFunc) error {
	defer v.store.signatures.Pause()()
	var t *tree
	var p place
	find := func(start *tree) (err error) {
		if t, p, err = start.resolveToRead(ctx, name, mode); err != nil {
			return err
		}
		// Isolation depends on this coming before the test for absence: a transaction
		// that found nothing here must conflict with someone who creates the path.
		t.noteRead(p, "")
		if p.node() == nil {
			return t.notFound(p)
		}
		return open(t, p)
	}
	var err error
	if v.draft == nil {
		err = v.store.withCommitted(ctx, func(w *witness) error {
			start := v.store.newTree(nil)
			start.witness = w
			return find(start)
		})
	} else {
		start, release, ended := v.draft.lockTree()
		if ended != nil {
			return ended
		}
		defer release()
		err = v.store.withLock(ctx, func() error { return find(start) })
	}
	if err == nil {
		err = use(t, p)
	}
	return fault.At(op, text.Name(cmp.Or(name, ".")), err)
}

func doNothing(*tree, place) error { return nil }

// withFile opens a file and calls read on it. The version that read returns goes
// into the Info and the read set.
func (v view) withFile(ctx context.Context, name string, read func(disk.File) (string, error)) (backend.Info, error) {
	var file disk.File
	var info backend.Info
	closeFile := func() {
		if file != nil {
			file.Close()
			file = nil
		}
	}
	defer closeFile()
	open := func(t *tree, p place) (err error) {
		if err := checkIsFile(p.node()); err != nil {
			return err
		}
		if t.witness != nil {
			t.witness.discard = closeFile
		}
		file, err = t.open(p.node())
		return err
	}
	use := func(t *tree, p place) (err error) {
		info = t.describe(p, file.Info())
		info.Mode = p.node().stat().Mode
		if info.Version, err = read(file); err != nil {
			return err
		}
		t.noteRead(p, info.Version)
		return nil
	}
	err := v.withPlace(ctx, "read", name, followLinks, open, use)
	return info, err
}

func checkIsFile(n *node) error {
	switch {
	case n.isFile():
		return nil
	case n.isDir():
		return fault.Invalid.Errorf("it is a folder; list it, and name a file in it")
	}
	return errSpecial
}

var errSpecial = fault.Unsupported.Errorf("it is a pipe, socket or device, not a regular file")

func (t *tree) describe(p place, info disk.Info) backend.Info {
	described := backend.Info{
		Path: t.store.shown(p.path()), Type: disk.TypeOf(info.Mode), Mode: info.Mode, Links: info.Links,
	}
	if raw := p.path(); !utf8.ValidString(raw) {
		described.RawPath = path.Join(t.store.prefix, raw)
	}
	if info.Mode.IsRegular() {
		described.Size = info.Size
	}
	if info.Modified != 0 {
		described.ModTime = time.Unix(0, info.Modified)
	}
	return described
}

func (v view) Stat(ctx context.Context, name string, query backend.StatQuery) (info backend.Info, err error) {
	if query.Version {
		return v.withFile(ctx, name, v.store.version)
	}
	mode := followLinks
	if query.NoFollow {
		mode = keepLastLink
	}
	err = v.withPlace(ctx, "stat", name, mode, func(t *tree, p place) error {
		info = t.describe(p, p.node().stat())
		if !p.node().isLink() {
			return nil
		}
		target, err := t.readlink(p.node())
		info.Target = text.Name(target)
		if info.Target != target {
			info.RawTarget = target
		}
		return err
	}, doNothing)
	return info, err
}

func (v view) Read(ctx context.Context, name string) (data []byte, info backend.Info, err error) {
	info, err = v.withFile(ctx, name, func(f disk.File) (string, error) {
		if err := v.store.checkFileSize(f.Info().Size); err != nil {
			return "", err
		}
		data = make([]byte, f.Info().Size)
		n, err := f.ReadAt(data, 0)
		data = data[:n]
		if err != nil && !errors.Is(err, io.EOF) {
			return "", err
		}
		return versionOf(section(data))
	})
	return data, info, err
}

func (s *Store) checkFileSize(size int64) error {
	if limit := s.settings.Limits.FileBytes; size > limit {
		return fault.TooLarge.Errorf("it has %d bytes, and the limit for changing a file or reading it whole is %d; "+
			"it can still be searched, and read in pages", size, limit)
	}
	return nil
}

func (v view) ReadText(
	ctx context.Context, name string, window text.Window, force text.Encoding,
) (page text.Page, info backend.Info, err error) {
	info, err = v.withFile(ctx, name, func(f disk.File) (string, error) {
		// The version is taken first. If the file changes before the page is read, the
		// version is the older of the two, and a write that relies on it is a conflict.
		version, err := v.store.version(f)
		if err != nil {
			return version, err
		}
		hint := text.Hint{Force: force, Prefer: v.store.settings.Encoding}
		page, err = text.ReadPage(ctx, f, f.Info().Size, window, hint)
		return version, err
	})
	return page, info, err
}

// workspacePath returns the workspace's absolute path without links, or "" if it has none.
func (s *Store) workspacePath() string {
	if len(s.roots) == 0 {
		return ""
	}
	return s.roots[0]
}

func (s *Store) scope(root disk.Dir, path string) search.Scope {
	return search.Scope{
		Root:       root,
		Folder:     s.workspacePath(),
		Path:       path,
		Visibility: s.rules.visibility,
		Prefer:     s.settings.Encoding,
		Signatures: s.signatures,
	}
}

// searchIn runs a search without the lock, so that a long one delays no commit. One that has not waited for
// the lock runs before a witness, so that it sees a commit that is already under way whole or not at all.
// paths returns the paths in a result, which a readable folder's own path must be put before.
func searchIn[Q, R any](
	ctx context.Context, v view, op, name string, query Q, run func(context.Context, search.Scope, Q) (R, error),
	paths func(*R) []*string,
) (result R, err error) {
	searchAt := func(t *tree, p place) error {
		root, err := t.openDir(t.root)
		if err != nil {
			return err
		}
		defer root.Close()
		scope := t.store.scope(root, p.path())
		if t.changed {
			// Signatures are cached by a file's size and times, which do not tell pending contents apart.
			scope.Signatures = nil
		}
		result, err = run(ctx, scope, query)
		if t.store.prefix != "" && paths != nil {
			for _, name := range paths(&result) {
				*name = t.store.prefixed(*name)
			}
		}
		return err
	}
	witnessed := false
	ifWitnessed := func(t *tree, p place) error {
		witnessed = t.witness != nil
		if !witnessed {
			return nil
		}
		t.witness.searched = p.path()
		return searchAt(t, p)
	}
	otherwise := func(t *tree, p place) error {
		if witnessed {
			return nil
		}
		return searchAt(t, p)
	}
	err = v.withPlace(ctx, op, name, followLinks, ifWitnessed, otherwise)
	return result, err
}

func (v view) List(ctx context.Context, query search.ListQuery) (search.ListResult, error) {
	return searchIn(ctx, v, "list", query.Path, query, search.List, func(r *search.ListResult) []*string {
		return append(pointersInto(r.Skipped.Unreadable), &r.Path)
	})
}

func pointersInto(lists ...[]string) (pointers []*string) {
	for _, list := range lists {
		for i := range list {
			pointers = append(pointers, &list[i])
		}
	}
	return pointers
}

func (v view) Glob(ctx context.Context, query search.GlobQuery) (search.GlobResult, error) {
	// An absolute pattern that lies inside the workspace is matched from the root.
	inside, absolute, err := v.store.relative(query.Pattern)
	if absolute && err == nil && filepath.IsAbs(query.Pattern) {
		query.Path, query.Pattern = "", "."+inside
	} else if folder, rest, ok := v.store.splitReadable(query.Path, query.Pattern); ok {
		query.Path, query.Pattern = folder, rest
	}
	return searchIn(ctx, v, "glob", query.Path, query, search.Glob, func(r *search.GlobResult) []*string {
		return pointersInto(r.Matches, r.Skipped.Unreadable)
	})
}

func (v view) Grep(ctx context.Context, query search.GrepQuery) (search.GrepResult, error) {
	return searchIn(ctx, v, "grep", query.Path, query, search.Grep, func(r *search.GrepResult) []*string {
		paths := pointersInto(r.Files, r.Skipped.Unreadable)
		for i := range r.Matches {
			paths = append(paths, &r.Matches[i].File)
		}
		return paths
	})
}
