package convert

import (
	"context"
	"errors"
	"io/fs"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/kidglove/kidglove"
	"github.com/kidglove/kidglove/internal/display"
	"github.com/kidglove/kidglove/internal/docops"
	"github.com/kidglove/kidglove/internal/fault"
)

func allAreZips(j job) bool {
	isOther := func(s source) bool { return s.Type != kidglove.TypeFile || extension(s.Path) != ".zip" }
	return !slices.ContainsFunc(j.sources, isOther)
}

// isInside reports whether a resolved path is a folder or lies below it.
func isInside(name, folder string) bool {
	return folder == "." || name == folder || strings.HasPrefix(name, folder+"/")
}

// unpack puts the entries of zip files into a folder, which may exist.
func (c *call) unpack(ctx context.Context, j job) error {
	if err := c.tx.Mkdir(ctx, j.destination); err != nil {
		return err
	}
	folder, err := c.tx.Stat(ctx, j.destination)
	if err != nil {
		return err
	}
	made := map[string]bool{}
	place := func(entry docops.Packed) error { return c.place(ctx, entry, folder.Path, made) }
	for _, s := range j.sources {
		data, err := c.read(ctx, s.Info)
		if err != nil {
			return err
		}
		notes, err := c.documents.Unpack(ctx, data, string(c.encoding), c.tx.Limits().FileBytes, place)
		if err != nil {
			return fault.At("convert", s.Path, err)
		}
		c.notes.add(s.Path, notes...)
	}
	if len(made) == 0 {
		c.written = append(c.written, folder.Path)
		c.notes.add(folder.Path, "The archive has no files.")
	}
	return nil
}

// place stages one entry, and adds a file's resolved path to made.
func (c *call) place(ctx context.Context, entry docops.Packed, folder string, made map[string]bool) (err error) {
	name := folder + "/" + entry.Name
	if entry.Mode.IsDir() {
		err = c.tx.Mkdir(ctx, name)
	} else {
		err = c.create(ctx, name, entry.Data)
	}
	if err != nil {
		return err
	}
	// Nothing is on the disk yet, so it is not too late to see where a link in the folder led.
	placed, err := c.tx.Stat(ctx, name)
	switch {
	case err != nil:
		return err
	case !isInside(placed.Path, folder):
		return fault.Denied.Errorf("a link in %s would lead the entry %q out of it; unpack into a new folder",
			display.Quote(folder), entry.Name)
	case entry.Mode.IsDir():
		return nil
	case made[placed.Path]:
		return fault.Exists.Errorf("two entries would both become %s; for a folder from each archive, write %s/",
			display.Quote(placed.Path), path.Join(folder, "*"))
	}
	made[placed.Path] = true
	if entry.Mode&0o100 != 0 { // It is a program. Whoever may read it may run it.
		return c.tx.Chmod(ctx, name, placed.Mode.Perm()|(placed.Mode&0o444)>>2)
	}
	return nil
}

// A packing is a zip that is being filled.
type packing struct {
	*call
	top   string          // the folder that the names in the zip start from
	done  map[string]bool // paths that are in the zip, and the zip itself
	files int

	paths   []string
	entries []docops.Packed // for each of the paths, without its name and data

	hidden, gits, links []string // what was left out
}

// pack makes a zip of files and folders, named from the nearest folder that holds them all.
func (c *call) pack(ctx context.Context, j job) error {
	if err := c.admit(ctx, j.destination); err != nil {
		return err
	}
	p := packing{call: c, top: path.Dir(j.sources[0].Path), done: map[string]bool{}}
	for _, s := range j.sources {
		if s.where != "" {
			return fault.Invalid.Errorf("a zip takes whole files; leave out !%s", s.where)
		}
		for !isInside(path.Dir(s.Path), p.top) {
			p.top = path.Dir(p.top)
		}
	}
	if old, err := c.tx.Stat(ctx, j.destination); err == nil {
		if slices.ContainsFunc(j.sources, func(s source) bool { return s.Path == old.Path }) {
			return fault.Invalid.Errorf("%s is a source too; choose another destination", display.Quote(old.Path))
		}
		p.done[old.Path] = true
	}
	for _, s := range j.sources {
		if err := p.addSource(ctx, s); err != nil {
			return fault.At("convert", j.destination, err)
		}
	}
	fill := func(add func(docops.Packed) error) error { return p.fill(ctx, add) }
	data, err := c.documents.Pack(c.tx.Limits().FileBytes, fill)
	if err != nil {
		return fault.At("convert", j.destination, err)
	}
	p.noteLeftOut("Hidden paths", p.hidden)
	p.noteLeftOut("Git's own folders", p.gits)
	p.noteLeftOut("Links and special files", p.links)
	if p.files == 0 {
		c.notes.add(j.destination, "The archive has no files.")
	}
	return c.write(ctx, j.destination, data)
}

func (p *packing) noteLeftOut(what string, names []string) {
	if names != nil {
		p.notes.addf("", "%s were left out: %s.", what, display.Some(names, 5))
	}
}

func (p *packing) addSource(ctx context.Context, s source) error {
	if err := p.addPath(ctx, s.Path); err != nil || s.Type != kidglove.TypeDirectory {
		return err
	}
	listed, err := p.tx.List(ctx, kidglove.ListQuery{Path: s.Path, Depth: math.MaxInt32})
	if err != nil {
		return err
	}
	if listed.Skipped.Unreadable != nil {
		return fault.IO.Errorf("%s cannot be read; name the files and folders that can",
			display.Some(listed.Skipped.Unreadable, 3))
	}
	for _, entry := range listed.Entries {
		if err := p.addPath(ctx, path.Join(s.Path, entry.Name)); err != nil {
			return err
		}
	}
	return nil
}

func (p *packing) addPath(ctx context.Context, name string) error {
	if p.done[name] || name == "." {
		return nil
	}
	p.done[name] = true
	if slices.Contains(strings.Split(strings.ToLower(name), "/"), ".git") {
		p.gits = append(p.gits, name)
		return nil
	}
	info, err := p.tx.Lstat(ctx, name)
	entry := docops.Packed{Mode: info.Mode.Perm(), Modified: info.ModTime}
	switch {
	case errors.Is(err, fault.Denied):
		p.hidden = append(p.hidden, name)
		return nil
	case err != nil:
		return err
	case info.Type == kidglove.TypeDirectory:
		entry.Mode |= fs.ModeDir
	case info.Type != kidglove.TypeFile:
		p.links = append(p.links, name)
		return nil
	default:
		p.files++
	}
	p.paths = append(p.paths, name)
	p.entries = append(p.entries, entry)
	return nil
}

// fill passes each entry to add, with its name and data.
func (p *packing) fill(ctx context.Context, add func(docops.Packed) error) (err error) {
	names := make([]string, len(p.paths))
	for i, name := range p.paths {
		names[i] = strings.TrimPrefix(name, p.top+"/")
	}
	for i, name := range p.readable(names) {
		entry := p.entries[i]
		entry.Name = name
		if !entry.Mode.IsDir() {
			if entry.Data, err = p.tx.ReadFile(ctx, p.paths[i]); err != nil {
				return err
			}
		}
		if err := add(entry); err != nil {
			return err
		}
	}
	return nil
}
