// Package prune takes out of a PDF the resources that none of its pages uses.
//
// Many programs, LibreOffice among them, list all of a file's pictures for each page, and PDFium copies whatever
// a page lists. So a page that is cut from a file would bring along the pictures of the others.
package prune

import (
	"context"
	"maps"
	"slices"
)

// Unused returns a PDF, which PDFium has just made, without what its pages do not use. Their content keeps its bytes.
// It fails if it cannot tell what is used.
func Unused(ctx context.Context, saved []byte) ([]byte, error) {
	f, err := parse(saved)
	if err != nil {
		return nil, err
	}
	w := walker{file: f, ctx: ctx, wanted: map[*value]uses{}}
	w.visit(f.trailer)
	for i := 0; i < len(w.pages); i++ { // A page may lead to further ones.
		w.visitDictionary(w.pages[i])
	}
	if w.err != nil {
		return nil, w.err
	}
	return f.write(), nil
}

// A walker marks the objects and the entries that are needed.
type walker struct {
	*file
	ctx      context.Context
	err      error
	pages    []*value
	wanted   map[*value]uses // what visit returned
	depth    int
	unpacked int64
}

// visit marks a value and all that it needs. It returns what the drawings in it use and do not list
// themselves, since readers look for that in the resources of whatever shows them.
func (w *walker) visit(v *value) uses {
	v = w.resolve(v)
	if v.visited || w.err != nil {
		return w.wanted[v]
	}
	v.reached, v.visited = true, true
	if w.depth > maxDepth {
		w.err = errSyntax
		return nil
	}
	w.depth++
	wanted := uses{}
	switch {
	case string(w.get(v, "Type").text) == "/Page": // Put off, or links from page to page would nest without end.
		w.pages = append(w.pages, v)
	case v.kind == dictionary:
		wanted = w.visitDictionary(v)
	case v.kind == reference: // an object that only names another
		wanted = w.visit(v)
	default:
		for _, item := range v.items {
			maps.Copy(wanted, w.visit(item))
		}
	}
	w.depth--
	if len(wanted) > 0 {
		w.wanted[v] = wanted
	}
	return wanted
}

func (w *walker) visitDictionary(v *value) uses {
	wanted, err := w.usesOf(w.contentOf(v))
	if err == nil {
		err = context.Cause(w.ctx)
	}
	if err != nil {
		w.err = err
		return nil
	}
	wanted.addFrom(w.get(v, "DA").text) // the font of a form's field
	var lists []*value
	for _, e := range v.entries {
		e.kept = true
		switch string(e.key) {
		case "/Resources", "/DR":
			lists = append(lists, w.resolve(e.value))
		case "/PieceInfo": // An editor's private data can be the whole document.
			e.kept = false
		case "/Parent", "/Prev", "/First": // PDFium does not renumber these, so they may name any object.
		default:
			maps.Copy(wanted, w.visit(e.value))
		}
	}
	for _, resources := range lists {
		wanted = w.supply(resources, wanted)
	}
	return wanted
}

// contentOf returns the streams that draw a page, a form, a pattern or a Type 3 font.
func (w *walker) contentOf(v *value) (streams []*value) {
	switch {
	case string(w.get(v, "Type").text) == "/Page":
		return w.list(w.get(v, "Contents"))
	case v.stream == nil:
		for _, glyph := range w.get(v, "CharProcs").entries {
			streams = append(streams, w.resolve(glyph.value))
		}
	case string(w.get(v, "Subtype").text) == "/Image":
	case string(w.get(v, "Subtype").text) == "/Form", v.byKey["BBox"] != nil, v.byKey["Resources"] != nil:
		return []*value{v}
	}
	return streams
}

// isNamed reports whether a category's resources take effect only where content names them.
// That is not so of colour spaces, which can be defaults.
func isNamed(category string) bool {
	switch category {
	case "XObject", "Pattern", "Shading", "ExtGState", "Properties", "Font":
		return true
	}
	return false
}

// supply keeps the resources that are wanted, and those that they want in turn. It returns the uses that it lacks.
func (w *walker) supply(resources *value, wanted uses) (lacking uses) {
	resources.reached = true
	named := map[string]*value{}
	for category, e := range resources.byKey {
		e.kept = true
		if isNamed(category) {
			named[category] = w.resolve(e.value)
			named[category].reached = true
		} else {
			w.visit(e.value)
		}
	}
	lacking = uses{}
	queue := slices.Collect(maps.Keys(wanted))
	for i := 0; i < len(queue); i++ {
		u := queue[i]
		lacking[u] = true
		for category, list := range named {
			e := list.byKey[u.name]
			if e == nil || (u.category != "" && u.category != category) {
				continue
			}
			delete(lacking, u)
			e.kept = true
			for further := range w.visit(e.value) {
				if !wanted[further] {
					wanted[further] = true
					queue = append(queue, further)
				}
			}
		}
	}
	return lacking
}
