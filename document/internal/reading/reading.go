// Package reading turns what a reader shows of a document into Markdown that a new document can be made from.
//
// A reading is written for a model. It has marks such as <!-- page 2 of 5 --> and [hidden: …], and most readers
// do not escape the text. [Restore] takes the marks out (marks.go), says what they stood for, and makes sure that
// each line is parsed as what it was (lines.go).
package reading

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kidglove/kidglove/internal/display"
)

// Options say what a reading is like, and what it is for.
type Options struct {
	Escaped    bool // the reader has escaped the text, so that each bare sign is a mark
	Footnotes  bool // footnotes stay in Markdown's form, which no renderer lays out
	Paged      bool // page breaks stay, and so does the centring of a heading
	SlideBreak bool // each slide begins a page
}

// A Document is a reading without its marks.
type Document struct {
	Body, Header, Footer string // Markdown
	Notes                []string
}

// A restorer gathers what is left out of one reading.
type restorer struct {
	Options
	leftOut []string
	notes   []string
	// unclosed is set once a mark has no end, so that the rest of the text is searched only once.
	unclosed bool
}

// Restore returns the document that a reading shows.
func Restore(text string, o Options) Document {
	r := restorer{Options: o}
	body, header, footer := r.split(text)
	d := Document{Body: r.lines(r.unmark(body)), Header: r.lines(r.unmark(header)), Footer: r.lines(r.unmark(footer))}
	if r.leftOut != nil {
		const most = 8
		list := strings.Join(r.leftOut[:min(len(r.leftOut), most)], "; ")
		if len(r.leftOut) > most {
			list += "; and more"
		}
		d.Notes = []string{fmt.Sprintf("Left out: %s.", list)}
	}
	d.Notes = append(d.Notes, r.notes...)
	return d
}

const mostRemarks = 20

func (r *restorer) leaveOut(what string) {
	what = display.Line(what, 100)
	if len(r.leftOut) < mostRemarks && !slices.Contains(r.leftOut, what) {
		r.leftOut = append(r.leftOut, what)
	}
}

func (r *restorer) note(sentence string) {
	if len(r.notes) < mostRemarks && !slices.Contains(r.notes, sentence) {
		r.notes = append(r.notes, sentence)
	}
}

// split parts the body from the comments, headers and footers that follow it.
// A file has a header for each section and kind of page, so a paragraph that they repeat is kept once.
func (r *restorer) split(text string) (body, header, footer string) {
	var bodies, comments, headers, footers []string
	into := &bodies
	seen := map[string]bool{}
	for block := range strings.SplitSeq(strings.TrimRight(text, "\n"), "\n\n") {
		switch {
		case strings.HasPrefix(block, "[Header]"):
			into, block = &headers, strings.TrimPrefix(block, "[Header]")
		case strings.HasPrefix(block, "[Footer]"):
			into, block = &footers, strings.TrimPrefix(block, "[Footer]")
		case strings.HasPrefix(block, "[^c") && strings.Contains(block, "]: Comment"):
			into = &comments
			r.leaveOut("comments")
		}
		if into == &headers || into == &footers {
			block = strings.TrimSpace(block)
			key := fmt.Sprint(into == &headers, block)
			if seen[key] {
				continue
			}
			seen[key] = true
		}
		*into = append(*into, block)
	}
	return strings.Join(bodies, "\n\n"), strings.Join(headers, "\n\n"), strings.Join(footers, "\n\n")
}
