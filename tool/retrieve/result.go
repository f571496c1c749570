package retrieve

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/kidglove/kidglove/internal/display"
	"github.com/kidglove/kidglove/internal/fault"
	"github.com/kidglove/kidglove/tool/retrieve/internal/index"
)

type result struct {
	Passages   []passage `json:"passages"`
	Truncated  bool      `json:"truncated,omitempty"`  // by the limit on a result's size
	Unindexed  int       `json:"unindexed,omitempty"`  // files that there was no time for
	Unembedded int       `json:"unembedded,omitempty"` // passages, likewise
	Skipped    skipped   `json:"skipped,omitzero"`
	Notes      []string  `json:"notes,omitempty"`

	notCopied bool // the files are a container's copy, without the host's ignored paths
}

type passage struct {
	File  string  `json:"file"`
	Line  int     `json:"line_number"`
	Text  string  `json:"text"`
	Score float64 `json:"score"`
}

func (p passage) heading() string { return fmt.Sprintf("[%s:%d]\n", display.Quote(p.File), p.Line) }

type skipped struct {
	Ignored    int      `json:"ignored,omitempty"`
	Hidden     int      `json:"hidden,omitempty"`
	Binary     int      `json:"binary,omitempty"`
	OnlineOnly int      `json:"online_only,omitempty"`
	Failed     int      `json:"failed,omitempty"`
	Failures   []string `json:"failures,omitempty"` // the first few, each with its reason
}

// add notes a file's problem, if it has one.
func (s *skipped) add(path, problem string) {
	switch problem {
	case "":
	case binary:
		s.Binary++
	default:
		s.Failed++
		s.Failures = append(s.Failures, fmt.Sprintf("%.100s: %.200s", display.Quote(path), problem))
		slices.Sort(s.Failures)
		s.Failures = s.Failures[:min(len(s.Failures), 3)]
	}
}

func (r *result) add(file string, p index.Passage, score float64) {
	r.Passages = append(r.Passages, passage{File: file, Line: p.Line, Text: p.Text, Score: math.Round(score*1e4) / 1e4})
}

func (r *result) note(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}

// fit keeps the passages that fit in room characters, and at least the start of the best.
func (r *result) fit(room int) {
	for i, p := range r.Passages {
		room -= utf8.RuneCountInString(p.heading()+p.Text) + 2
		if room >= 0 {
			continue
		}
		if i == 0 {
			text := []rune(p.Text)
			r.Passages[0].Text = string(text[:max(len(text)+room, 0)])
		}
		r.Passages = r.Passages[:max(i, 1)]
		r.Truncated = true
		return
	}
}

func (r result) Text() string {
	var text strings.Builder
	for _, p := range r.Passages {
		text.WriteString(p.heading() + p.Text + "\n\n")
	}
	if len(r.Passages) == 0 {
		text.WriteString("No passage shares a word with the query. Try other words, in the language of the files.\n")
	}
	say := func(when bool, format string, args ...any) {
		if when {
			fmt.Fprintf(&text, "["+format+"]\n", args...)
		}
	}
	s := r.Skipped
	none := len(r.Passages) == 0
	say(r.Truncated, "Cut at the limit on a result's size.")
	say(r.Unindexed > 0,
		"Files not searched, for lack of time to index them: %d. Call again to go on, or give a path.", r.Unindexed)
	say(r.Unembedded > 0,
		"Passages ranked by words only, as they are not embedded yet: %d. Call again to go on.", r.Unembedded)
	say(s.Failed > 0, "Files not searched, or not in full: %d. %s", s.Failed, strings.Join(s.Failures, " | "))
	say(s.OnlineOnly > 0, "Online-only files skipped: %d. Give one as path to download and search it.", s.OnlineOnly)
	say(none && s.Ignored > 0, "Ignored paths skipped: %d. Give one as path to search it.", s.Ignored)
	say(none && r.notCopied, "The ignored paths of the user's folder are not in this container, "+
		"unless the user sends them with %s.", fault.Copy)
	say(none && s.Hidden > 0, "Hidden paths skipped: %d.", s.Hidden)
	say(none && s.Binary > 0, "Binary files skipped: %d.", s.Binary)
	for _, note := range r.Notes {
		say(true, "%s", note)
	}
	return strings.TrimRight(text.String(), "\n")
}
