package store

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kidglove/kidglove/internal/backend"
	"github.com/kidglove/kidglove/internal/disk"
	"github.com/kidglove/kidglove/internal/fault"
	"github.com/kidglove/kidglove/internal/statedir"
	"github.com/kidglove/kidglove/internal/text"
)

// A readable is a folder outside the workspace that Options.AllowRead names. The resolver
// goes through it as through a workspace, on a tree that is never staged on or committed.
type readable struct {
	disk          disk.Disk
	roots         []string    // its absolute paths, the one without links first
	was           fs.FileInfo // of the first root, when the disk was opened
	fromWorkspace string      // its path from the workspace, such as ../lib
}

// openReadable opens the folders of Options.AllowRead. After an error, closeReadable frees what it opened.
func (s *Store) openReadable(dirs []string) error {
	if len(dirs) > 0 && s.private == nil {
		err := fault.Unsupported.Errorf("%s works only on a folder of this machine, not in memory", fault.AllowRead)
		return fault.WithHint(err, "leave it out, or use the local backend")
	}
	for _, dir := range dirs {
		if err := s.addReadable(dir); err != nil {
			return fault.At(fault.AllowRead.String(), dir, err)
		}
	}
	// The outermost folder comes first, since fewer links leave it.
	slices.SortStableFunc(s.readable, func(a, b *readable) int { return len(a.roots[0]) - len(b.roots[0]) })
	return nil
}

func (s *Store) addReadable(given string) error {
	if given == "" {
		return fault.Invalid.Errorf("the path is empty; name a folder")
	}
	workspace := s.workspacePath()
	if !filepath.IsAbs(given) {
		given = filepath.Join(workspace, given)
	}
	given = filepath.Clean(given)
	f := new(readable)
	root, err := disk.RealPath(given)
	if err == nil {
		f.was, err = os.Stat(root)
	}
	_, _, notInWorkspace := s.relative(given)
	switch {
	case disk.Absent(err):
		return fault.NotFound.Errorf("no such folder; create it first")
	case err != nil:
		return err
	case !f.was.IsDir():
		return fault.Invalid.Errorf("it is a file; name the folder that it is in")
	case statedir.Inside(workspace, root) != "":
		return nil // the workspace is read anyway, and by its own rules
	case notInWorkspace == nil:
		return fault.Invalid.Errorf("it leads through a link in the workspace, which a command could have made; "+
			"name %s if that is meant", root)
	}
	f.roots = slices.Compact([]string{root, given})
	if f.fromWorkspace, err = filepath.Rel(workspace, root); err != nil {
		f.fromWorkspace = ".." + root[len(filepath.VolumeName(root)):] // it is on another drive
	}
	f.fromWorkspace = filepath.ToSlash(f.fromWorkspace)
	if _, err := s.treeOf(f); err != nil {
		return err
	}
	if f.disk, err = disk.OpenFolder(root); err != nil {
		return err
	}
	s.readable = append(s.readable, f)
	s.settings.Readable = append(s.settings.Readable, text.Name(filepath.ToSlash(root)))
	return nil
}

func (s *Store) closeReadable() {
	for _, f := range s.readable {
		_ = f.disk.Close() // nothing was written
	}
}

// inReadable is the resolver's error for a path that leaves the workspace for a readable folder.
// To all but [tree.resolveToRead] it is a refusal like any other.
type inReadable struct {
	folder *readable
	path   string // absolute
}

var (
	errOnlyReadable = fault.Outside.Errorf("the path is outside the workspace, in a folder that only " +
		"read_file, ls, glob and grep may read; nothing there can be changed")
	errLeavesReadable = fault.Outside.Errorf("the path, or a link in it, leads out of the folder that may be read")
	errPrivate        = fault.Denied.Errorf("it holds credentials, or is kidglove's or the system's own, and is never read")
)

func (inReadable) Error() string { return errOnlyReadable.Error() }
func (inReadable) Unwrap() error { return errOnlyReadable }

// leaving returns the error for an absolute path that is not in the workspace.
func (s *Store) leaving(absolute string) error {
	for _, f := range s.readable {
		if _, _, err := relativeTo(f.roots, absolute); err == nil {
			return inReadable{folder: f, path: absolute}
		}
	}
	return errOutside
}

// resolveToRead is [tree.resolve], except that it goes on in a readable folder if ctx
// allows that. It returns the tree that has the place.
func (t *tree) resolveToRead(ctx context.Context, name string, mode resolveMode) (*tree, place, error) {
	p, err := t.resolve(name, mode)
	beyond, ok := errors.AsType[inReadable](err)
	if !ok || !backend.MayReadBeyond(ctx) {
		return t, p, err
	}
	outer, err := t.store.treeOf(beyond.folder)
	if err != nil {
		return nil, place{}, err
	}
	p, err = outer.resolve(beyond.path, mode)
	if errors.Is(err, fault.Outside) {
		err = errLeavesReadable
	}
	outer.witness = t.witness
	if t.witness != nil {
		// A folder above the workspace leads into it.
		found := filepath.Join(beyond.folder.roots[0], p.path())
		workspace := t.store.workspacePath()
		if statedir.Inside(found, workspace) != "" || statedir.Inside(workspace, found) != "" {
			t.witness.everything = true
		}
	}
	return outer, p, err
}

// treeOf returns a tree on a readable folder, whose rules know the credentials that exist now.
func (s *Store) treeOf(f *readable) (*tree, error) {
	if now, err := os.Lstat(f.roots[0]); err != nil || !os.SameFile(f.was, now) {
		return nil, fault.IO.Errorf("the folder %s was moved, deleted or replaced; kidglove must be started again to read it",
			f.roots[0])
	}
	outer := &outerRules{
		workspace:     filepath.ToSlash(s.workspacePath()),
		rules:         s.rules,
		root:          filepath.ToSlash(f.roots[0]),
		fromWorkspace: f.fromWorkspace,
		private:       map[string]bool{},
	}
	for _, p := range s.private() {
		outer.private[ruleForm(filepath.ToSlash(p))] = true
	}
	if err := outer.checkRoot(); err != nil {
		return nil, err
	}
	folder := &Store{disk: f.disk, roots: f.roots, rules: &rules{outer: outer}, settings: s.settings, prefix: outer.root}
	return folder.newTree(nil), nil
}

// shown returns a path from the root as results have it. That of a readable folder is absolute.
func (s *Store) shown(p string) string { return s.prefixed(text.Name(p)) }

// prefixed is [Store.shown] for a path that has the form of [text.Name] already.
func (s *Store) prefixed(name string) string {
	if s.prefix == "" {
		return name
	}
	if name == "." {
		return text.Name(s.prefix)
	}
	// This is not path.Join, which would take a slash from the start of a Windows share.
	return strings.TrimSuffix(text.Name(s.prefix), "/") + "/" + name
}

// outerRules say which entries of a readable folder are hidden. Its paths have slashes.
type outerRules struct {
	rules           *rules          // the workspace's
	workspace, root string          // absolute
	fromWorkspace   string          // the root's path
	private         map[string]bool // absolute paths, in the form of rules
}

// checkRoot refuses a folder that is hidden, or lies in one that is.
func (o *outerRules) checkRoot() error {
	for dir := range o.private {
		if strings.HasPrefix(ruleForm(o.root)+"/", dir+"/") {
			return errPrivate
		}
	}
	for p := o.fromWorkspace; path.Base(p) != ".."; p = path.Dir(p) {
		if err := o.rules.check(p, true); err != nil {
			return err
		}
	}
	return nil
}

// check is [rules.check] for a path from the folder's root.
func (o *outerRules) check(p string, isDir bool) error {
	absolute := strings.TrimSuffix(o.root, "/") + "/" + p
	form := ruleForm(absolute)
	if o.private[form] {
		return errPrivate
	}
	// A folder above the workspace leads into it, and its rules start at its own root.
	if strings.HasPrefix(form, ruleForm(o.workspace)+"/") {
		depth := strings.Count(o.workspace, "/") + 1
		return o.rules.check(strings.SplitN(absolute, "/", depth+1)[depth], isDir)
	}
	if err := o.rules.check(p, isDir); err != nil {
		return err
	}
	// The root's own name can count too, as that of .ssh does.
	return o.rules.check(o.fromWorkspace+"/"+p, isDir)
}

// splitReadable splits a glob that starts in a readable folder into that folder and the rest.
func (s *Store) splitReadable(dir, pattern string) (folder, rest string, ok bool) {
	if strings.HasPrefix(pattern, "../") && (dir == "" || dir == ".") {
		// A slash at the end asks for folders, and joining would drop it.
		folders := pattern[len(strings.TrimRight(pattern, "/")):]
		pattern = path.Join(filepath.ToSlash(s.workspacePath()), pattern) + folders
	}
	for _, f := range s.readable {
		if rest, absolute, err := relativeTo(f.roots, pattern); absolute && err == nil {
			return f.roots[0], "." + rest, true
		}
	}
	return "", "", false
}
