package search

import (
	"context"
	"io/fs"
	"slices"
	"sync"

	"github.com/kidglove/kidglove/internal/disk"
)

// A Found is an entry that a scan has come to.
type Found struct {
	Parent     disk.Dir // open until the visit returns
	Name, Path string   // as the disk has them
	Type       fs.FileMode
	Visibility Visibility // never Invisible
	OnlineOnly bool       // reading it would download it
	Ignored    bool       // by a rule for this entry itself; only with Rules

	Info disk.Info // only with Stats or Rules, and if there is no Err
	Err  error
}

// A Detail is how much a visitor wants to know of each entry.
type Detail int

// The levels of detail. Each includes the ones before it.
const (
	Names Detail = iota // what listing the folder tells
	Stats               // also Info and Err
	Rules               // also Ignored
)

// A Visitor is given the entries of one folder. Of all the visitors of a scan, one is called at a time.
type Visitor interface {
	// Enter is shown the folder's listing first, and returns the visitor for its entries: itself, or another.
	Enter(dir disk.Dir, entries []disk.Entry) Visitor
	// Visit returns the visitor for the entries of a folder, or nil to stay out of it.
	Visit(*Found) Visitor
	// Unreadable says that the visitor's folder could not be listed.
	Unreadable()
	// Detail says how much to find out about the entries. Unlike the other methods,
	// it may be called while another visitor runs.
	Detail() Detail
}

// Scan shows a visitor the whole workspace. A folder comes before its entries, and
// there is no other order. Ignored entries are marked, and not left out.
func Scan(ctx context.Context, scope Scope, v Visitor) error {
	root := folder{rootEntry(), scope.Root}
	entries, err := root.dir.List()
	if err != nil {
		v.Unreadable()
		return ctx.Err()
	}
	s := scanner{ctx: ctx, scope: &scope, listings: scope.Signatures.listings()}
	w := walker{scope: &scope}
	runTasks(ctx, s.visit(root, entries, v, w.rulesOutside()))
	return ctx.Err()
}

type scanner struct {
	ctx      context.Context
	scope    *Scope
	listings *listings
	visiting sync.Mutex // held while a visitor runs
}

var foundLists = sync.Pool{New: func() any { return new([]Found) }}

// visit shows v the entries of f, and returns a task for each folder that v enters.
func (s *scanner) visit(f folder, entries []disk.Entry, v Visitor, rules *ruleStack) (tasks []*task) {
	w := walker{scope: s.scope}
	s.visiting.Lock()
	v = v.Enter(f.dir, entries)
	s.visiting.Unlock()
	detail := v.Detail()
	if detail < Rules {
		rules = nil
	} else if slices.ContainsFunc(entries, isIgnoreSource) {
		rules = w.readRules(f).on(rules)
	}
	list := foundLists.Get().(*[]Found)
	defer foundLists.Put(list)
	*list = (*list)[:0]
	for _, listed := range entries {
		e := f.child(f.dir, listed.Name, listed.Type)
		found := Found{Parent: f.dir, Name: e.name, Path: e.path, Type: e.mode, Visibility: w.visibility(e.path, e.isDir())}
		if found.Visibility == Invisible {
			continue
		}
		found.OnlineOnly = listed.OnlineOnly
		found.Ignored = rules.ignores(e.path, e.isDir())
		if detail >= Stats {
			found.Info, found.Err = f.dir.Lstat(e.name)
		}
		*list = append(*list, found)
	}

	s.visiting.Lock()
	defer s.visiting.Unlock()
	for i := 0; i < len(*list) && s.ctx.Err() == nil; i++ {
		found := &(*list)[i]
		if inside := v.Visit(found); inside != nil {
			tasks = append(tasks, s.descent(f.child(f.dir, found.Name, found.Type), inside, rules))
		}
	}
	return tasks
}

func (s *scanner) descent(e entry, v Visitor, rules *ruleStack) *task {
	return &task{run: func(int) []*task {
		f, err := e.enter(s.listings)
		if err == nil {
			return append(s.visit(f.folder, f.entries, v, rules), closeTask(f))
		}
		s.visiting.Lock()
		defer s.visiting.Unlock()
		v.Unreadable()
		return nil
	}}
}
