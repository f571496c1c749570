package sandbox

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/kidglove/kidglove"
	"github.com/kidglove/kidglove/internal/backend"
	"github.com/kidglove/kidglove/internal/display"
	"github.com/kidglove/kidglove/internal/fault"
)

// A plan is a pull, staged in a transaction on the host.
type plan struct {
	record   *record
	guest    backend.View
	tx       *kidglove.Tx
	limits   kidglove.Limits
	raw      rawPaths
	accepted []difference // those that the host's rules let in
	leftOut  []string     // the paths of the others

	editedExtras []string // what transactions have changed in the ignored trees that were sent along

	stopAtFirst bool                // fail with errPending at the first thing to do
	done        []difference        // those of accepted that the host lacked
	split       []string            // the files that it parts from their other hard links on the host
	sums        [][sha256.Size]byte // of the files that were fetched, since a version is short enough to forge
}

var errPending = errors.New("there are changes to pull")

// stage first removes what has to go, children before their folders, and then creates the rest, folders first.
func (p *plan) stage(ctx context.Context) error {
	for _, d := range slices.Backward(p.accepted) {
		if err := p.clear(ctx, d); err != nil {
			return err
		}
	}
	for _, d := range p.accepted {
		if err := p.build(ctx, d); err != nil {
			return err
		}
	}
	// Only now is it known where a link leads.
	for _, d := range p.done {
		if d.after.Type != kidglove.TypeSymlink {
			continue
		}
		_, err := p.tx.Stat(ctx, d.path)
		if errors.Is(err, kidglove.ErrOutside) || errors.Is(err, fs.ErrPermission) {
			return refuseLink(d)
		}
	}
	return nil
}

// onHost returns what the host has at a path. The commit checks that it still does.
func (p *plan) onHost(ctx context.Context, name string) (item, error) {
	info, err := lookAt(ctx, p.tx, name)
	it := item{Type: info.Type, Mode: info.Mode.Perm(), Target: info.Target}
	if err == nil && it.Type == kidglove.TypeFile {
		it.Version, err = p.tx.Version(ctx, name)
	}
	return it, err
}

// note adds to another note the paths that are left out, and the hard links that are split.
func (p *plan) note(other string) string {
	notes := []string{other}
	if len(p.leftOut) > 0 {
		notes = append(notes, "left in the sandbox, since the host ignores or hides them: "+display.Some(p.leftOut, 5)+
			"; to pull an ignored path, take it out of the host's ignore file")
	}
	if len(p.editedExtras) > 0 {
		notes = append(notes, fmt.Sprintf("changed in the sandbox, but left there, since what %s sends is never pulled: %s; "+
			"to keep such a file, move it there to a path that is not ignored", fault.Copy, display.Some(p.editedExtras, 5)))
	}
	if len(p.split) > 0 {
		notes = append(notes, "a pull splits these hard links, whose other names keep the old content: "+
			display.Some(p.split, 5))
	}
	return strings.TrimPrefix(strings.Join(notes, "; "), "; ")
}

// digest is a hash of all that the plan does.
func (p *plan) digest() string {
	sum := sha256.New()
	for _, d := range p.done {
		fmt.Fprintf(sum, "%#v %q\n", d, p.raw[d.path])
	}
	fmt.Fprint(sum, p.sums)
	return string(sum.Sum(nil))
}

// addDone records a difference that the plan is about to stage.
func (p *plan) addDone(d difference) error {
	p.done = append(p.done, d)
	if p.stopAtFirst {
		return errPending
	}
	return nil
}

const changedOnBoth = "it has changed on the host as well as in the sandbox"

// clear removes what the sandbox deleted, or replaced in a way that writing cannot.
func (p *plan) clear(ctx context.Context, d difference) error {
	replacedInPlace := d.before.Type == d.after.Type && d.before.Type != kidglove.TypeSymlink
	if !d.before.exists() || replacedInPlace {
		return nil
	}
	if _, err := p.tx.Lstat(ctx, d.path); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	now, err := p.onHost(ctx, d.path)
	switch {
	case err != nil || now.sameContent(d.after):
		return err
	case !now.sameContent(d.before):
		return conflict(d.path, changedOnBoth)
	case now.isDir():
		// The folder stays if the host has files in it that the sandbox never saw.
		rest, err := p.tx.List(ctx, kidglove.ListQuery{Path: d.path, Limit: 1})
		if err != nil || len(rest.Entries) > 0 {
			return err
		}
	}
	if err := p.addDone(difference{path: d.path, before: d.before}); err != nil {
		return err
	}
	return p.tx.Remove(ctx, d.path, nil)
}

// build makes what the sandbox has.
func (p *plan) build(ctx context.Context, d difference) error {
	if !d.after.exists() {
		return nil
	}
	now, err := p.onHost(ctx, d.path)
	if err != nil {
		return err
	}
	expected := item{}
	if d.before.Type == kidglove.TypeFile && d.after.Type == kidglove.TypeFile {
		expected = d.before
	}
	write := !now.sameContent(d.after)
	mode := modeFor(d, now)
	switch {
	case write && !now.sameContent(expected):
		return conflict(d.path, changedOnBoth)
	case !write && (mode == 0 || mode == now.Mode):
		return nil
	}
	if err := p.addDone(d); err != nil {
		return err
	}
	switch {
	case d.after.isDir():
		return p.tx.Mkdir(ctx, p.raw.onHost(d.path))
	case d.after.Type == kidglove.TypeSymlink && !staysInside(d.path, d.after.Target):
		return refuseLink(d)
	case d.after.Type == kidglove.TypeSymlink:
		return p.tx.Symlink(ctx, cmp.Or(p.raw[d.path].target, d.after.Target), p.raw.onHost(d.path))
	}
	if mode != 0 && now.exists() && now.Mode&0o200 == 0 { // a read-only file must be made writable first
		err = p.tx.Chmod(ctx, d.path, now.Mode|0o200)
	}
	if write && err == nil {
		err = p.fetch(ctx, d)
	}
	if mode != 0 && err == nil {
		err = p.tx.Chmod(ctx, d.path, mode)
	}
	return err
}

// modeFor returns the mode to give a file, or 0 to leave that to the host.
func modeFor(d difference, now item) fs.FileMode {
	mode := d.after.Mode&^0o002 | 0o400 // never writable by all, and always readable by its owner
	unchanged := d.after.Mode == d.before.Mode || (!now.exists() && mode == usualMode)
	if d.after.Type != kidglove.TypeFile || unchanged || runtime.GOOS == "windows" {
		return 0
	}
	return mode
}

// fetch stages a file of the sandbox, having checked it against the sandbox's manifest.
func (p *plan) fetch(ctx context.Context, d difference) error {
	if d.after.Size > p.limits.FileBytes {
		return fault.At("pull", d.path, fault.TooLarge.Errorf("it has %d bytes, and the limit is %d; "+
			"delete it in the sandbox, or ignore it on the host", d.after.Size, p.limits.FileBytes))
	}
	data, _, err := p.guest.Read(ctx, d.path)
	if err != nil {
		return err
	}
	if int64(len(data)) != d.after.Size || versionOf(data) != d.after.Version {
		return fault.At("pull", d.path, fault.Conflict.Errorf("it is not what the sandbox listed; "+
			"end what is writing it there, and try again"))
	}
	p.sums = append(p.sums, sha256.Sum256(data))
	if info, err := p.tx.Lstat(ctx, d.path); err == nil && info.Links > 1 {
		p.split = append(p.split, d.path)
	}
	return p.tx.WriteFile(ctx, p.raw.onHost(d.path), data)
}

// staysInside reports whether a link's target is sure to be in the workspace, and not in .git.
// It accepts ".." only at the start of a target: after a name, which may become a link in
// a later pull, there is no telling where it goes.
func staysInside(link, target string) bool {
	absolute := path.IsAbs(target) || filepath.VolumeName(target) != ""
	if absolute || strings.Contains(target, "\\") || len(target) > maxPathBytes {
		return false
	}
	named := false
	for part := range strings.SplitSeq(target, "/") {
		if part == ".." && named {
			return false
		}
		if part != ".." && part != "." && part != "" {
			named = true
		}
	}
	end := path.Join(path.Dir(link), target)
	return fs.ValidPath(end) && !inGit(end)
}

func refuseLink(d difference) error {
	return fault.At("pull", d.path, fault.Outside.Errorf("it is a link to %.200q, which is absolute, "+
		"hidden or may lead out of the workspace; delete it in the sandbox, or ignore it on the host", d.after.Target))
}
