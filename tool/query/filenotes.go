package query

import (
	"slices"
	"strings"

	"github.com/kidglove/kidglove/internal/display"
)

const (
	mostWordings = 3 // of one kind of note
	mostFiles    = 6 // that one note names
)

// A wording is a note, with the files that it holds for.
type wording struct {
	text  string
	files []string
}

func (w wording) where() string { return display.Some(w.files, mostFiles) }

// A noteKind is the notes that begin alike, up to their first colon or digit.
type noteKind struct {
	start    string
	wordings []wording
	others   []string // the files whose wording there is no room for
}

func (k *noteKind) add(text, file string) {
	switch i := slices.IndexFunc(k.wordings, func(w wording) bool { return w.text == text }); {
	case i >= 0:
		k.wordings[i].files = append(k.wordings[i].files, file)
	case len(k.wordings) < mostWordings:
		k.wordings = append(k.wordings, wording{text, []string{file}})
	default:
		k.others = append(k.others, file)
	}
}

// noteParts passes on what was guessed about the files. It says each thing once, for all the files that it holds for.
func (e *execution) noteParts(t *source) {
	var kinds []*noteKind
	byStart := map[string]*noteKind{}
	for _, p := range t.parts {
		for _, note := range p.sheet.Notes {
			start := note[:strings.IndexAny(note+":", ":0123456789")]
			if byStart[start] == nil {
				byStart[start] = &noteKind{start: start}
				kinds = append(kinds, byStart[start])
			}
			byStart[start].add(note, p.path)
		}
	}
	for _, k := range kinds {
		if joined, ok := k.joined(); ok {
			e.note("%s", joined)
		} else {
			for _, w := range k.wordings {
				e.note("%s: %s", w.where(), w.text)
			}
		}
		if k.others != nil {
			e.note("A note like %s also applies to %s.", quote(k.start), display.Some(k.others, mostFiles))
		}
	}
}

// joined makes one note of several that differ only in what follows their colon, such as the row that was left out.
func (k *noteKind) joined() (note string, ok bool) {
	if len(k.wordings) < 2 {
		return "", false
	}
	lead, end := k.start+": ", k.sharedEnd()
	var details []string
	for _, w := range k.wordings {
		detail, ok := strings.CutPrefix(strings.TrimSuffix(w.text, end), lead)
		if !ok {
			return "", false
		}
		details = append(details, "in "+w.where()+", "+detail)
	}
	return lead + strings.Join(details, "; ") + end, true
}

// sharedEnd returns the full stop that ends the details of each wording, with the advice that may follow it.
func (k *noteKind) sharedEnd() string {
	first := k.wordings[0].text
	// The details give the files' own text in brackets, and that may have full stops too.
	for at := strings.LastIndex(first, ")") + 1; at < len(first); at++ {
		end := first[at:]
		differs := func(w wording) bool { return !strings.HasSuffix(w.text, end) }
		if (end == "." || strings.HasPrefix(end, ". ")) && !slices.ContainsFunc(k.wordings, differs) {
			return end
		}
	}
	return ""
}
