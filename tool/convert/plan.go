package convert

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/kidglove/kidglove"
	"github.com/kidglove/kidglove/internal/display"
	"github.com/kidglove/kidglove/internal/fault"
	"github.com/kidglove/kidglove/internal/text"
)

// A source is a file or a folder that the call names.
type source struct {
	kidglove.Info
	kind    string // the extension of what it is, which its name may not have
	where   string // the sheet or range after "!"
	matched bool   // whether a glob found it
}

// A job makes one destination.
type job struct {
	sources     []source
	destination string
}

func extension(name string) string { return strings.ToLower(path.Ext(name)) }

// stem returns a file's name without its folder and its extension.
func stem(name string) string {
	return cmp.Or(strings.TrimSuffix(path.Base(name), path.Ext(name)), path.Base(name))
}

// plan finds the sources, and gives each its destination.
func (c *call) plan(ctx context.Context) ([]job, error) {
	switch {
	case len(c.Sources) == 0:
		return nil, fault.Invalid.Errorf("sources is empty; name the files to convert")
	case c.Destination == "" && c.encoding == "":
		return nil, fault.Invalid.Errorf("give a destination such as out.pdf, or an encoding to save text in")
	}
	var sources []source
	for _, name := range c.Sources {
		found, err := c.find(ctx, name)
		if err != nil {
			return nil, err
		}
		sources = append(sources, found...)
	}
	destination := strings.ReplaceAll(c.Destination, `\`, "/")
	if destination != "" && !strings.Contains(destination, "*") {
		return c.planOne(ctx, sources, destination)
	}
	if strings.Count(destination, "*") > 1 {
		return nil, fault.Invalid.Errorf("destination may have only one *, which stands for a source's name, as in out/*.pdf")
	}
	return c.planEach(ctx, sources, destination)
}

// planOne joins all the sources. A glob does not take in what an earlier call made.
func (c *call) planOne(ctx context.Context, sources []source, destination string) ([]job, error) {
	old, err := c.tx.Stat(ctx, destination)
	isOutput := func(s source) bool { return s.matched && s.Path == old.Path }
	if err == nil && len(sources) > 1 && slices.ContainsFunc(sources, isOutput) {
		sources = slices.DeleteFunc(sources, isOutput)
		c.notes.addf("", "The glob also matches the destination %s, which was not read.", display.Quote(old.Path))
	}
	return []job{{sources: sources, destination: destination}}, nil
}

// planEach makes a job for each source: in place if the pattern is "".
func (c *call) planEach(ctx context.Context, sources []source, pattern string) (jobs []job, err error) {
	isSource := map[string]bool{}
	for _, s := range sources {
		isSource[s.Path] = true
	}
	makers := map[string]source{} // by destination
	var stems []string
	if pattern != "" {
		for _, s := range sources {
			stems = append(stems, stem(s.Path))
		}
		stems = c.readable(stems)
	}
	for i, s := range sources {
		destination, key := s.Path, s.Path
		if pattern != "" {
			destination = strings.Replace(pattern, "*", stems[i], 1)
			key = strings.ToLower(text.Fold(destination)) // Some disks take such names for one.
		}
		if other, taken := makers[key]; taken {
			if other.Path == s.Path && other.where == s.where {
				continue
			}
			return nil, fault.Invalid.Errorf("%s and %s would both become %s; "+
				"convert them in separate calls, to different folders",
				display.Quote(other.Path), display.Quote(s.Path), display.Quote(destination))
		}
		makers[key] = s
		if pattern != "" {
			if old, err := c.tx.Stat(ctx, destination); err == nil && old.Path != s.Path && isSource[old.Path] {
				return nil, fault.Invalid.Errorf("%s would replace %s, which is a source too; choose another folder",
					display.Quote(s.Path), display.Quote(old.Path))
			}
		}
		jobs = append(jobs, job{sources: []source{s}, destination: destination})
	}
	return jobs, nil
}

// find takes a name for a path, with perhaps a sheet after "!", and else for a glob.
func (c *call) find(ctx context.Context, name string) ([]source, error) {
	info, missing := c.tx.Stat(ctx, name)
	if missing == nil {
		return []source{{Info: info, kind: extension(info.Path)}}, nil
	}
	if !errors.Is(missing, fs.ErrNotExist) && !errors.Is(missing, fs.ErrInvalid) { // Windows has no name with *
		return nil, missing
	}
	for i, r := range name {
		if r == '!' && c.documents.Holds(name[:i]) {
			sources, err := c.find(ctx, name[:i])
			for j := range sources {
				sources[j].where = name[i+1:]
			}
			return sources, err
		}
	}
	if !strings.ContainsAny(name, "*?[{") {
		return nil, missing
	}
	return c.glob(ctx, name)
}

// glob returns the files that match, in the order in which a person would count them.
func (c *call) glob(ctx context.Context, pattern string) (sources []source, err error) {
	// What git ignores is often another program's, and is taken only if the glob can mean nothing else.
	all, err := c.tx.Glob(ctx, kidglove.GlobQuery{Pattern: pattern, IncludeIgnored: true})
	if err != nil {
		return nil, err
	}
	found, err := c.tx.Glob(ctx, kidglove.GlobQuery{Pattern: pattern})
	if err != nil {
		return nil, err
	}
	if len(found.Matches) == 0 {
		found = all
	}
	if ignored := len(all.Matches) - len(found.Matches); ignored > 0 {
		c.notes.addf("", "'%s' also matches ignored paths (%d), which were left out; name them to convert them.",
			pattern, ignored)
	}
	if found.Skipped.Unreadable != nil {
		return nil, fault.IO.Errorf("'%s' may match files in %s, which cannot be read; write a narrower glob",
			pattern, display.Some(found.Skipped.Unreadable, 3))
	}
	if found.Skipped.Hidden > 0 {
		c.notes.addf("", "'%s' does not include hidden paths, of which it met %d.", pattern, found.Skipped.Hidden)
	}
	slices.SortStableFunc(found.Matches, compareNames)
	seen := map[string]bool{}
	for _, match := range found.Matches {
		// Office keeps ~$ files beside those that are open, and macOS leaves ._ files on foreign disks.
		if base := path.Base(match); strings.HasPrefix(base, "~$") || strings.HasPrefix(base, "._") {
			continue
		}
		info, err := c.tx.Stat(ctx, match)
		if err != nil {
			return nil, err
		}
		if info.Type == kidglove.TypeFile && !seen[info.Path] {
			seen[info.Path] = true
			sources = append(sources, source{Info: info, kind: extension(info.Path), matched: true})
		}
	}
	if sources == nil {
		return nil, fault.NotFound.Errorf("no file has the name or matches the glob '%s'", pattern)
	}
	return sources, nil
}

// compareNames orders names with their numbers by value, so that 2.pdf comes before 10.pdf.
func compareNames(a, b string) int {
	const digits = "0123456789"
	for a != "" && b != "" {
		restA, restB := strings.TrimLeft(a, digits), strings.TrimLeft(b, digits)
		order := cmp.Compare(a[0], b[0])
		if restA == a || restB == b {
			restA, restB = a[1:], b[1:]
		} else {
			x, y := strings.TrimLeft(a[:len(a)-len(restA)], "0"), strings.TrimLeft(b[:len(b)-len(restB)], "0")
			order = cmp.Or(cmp.Compare(len(x), len(y)), cmp.Compare(x, y))
		}
		if order != 0 {
			return order
		}
		a, b = restA, restB
	}
	return cmp.Compare(a, b)
}
