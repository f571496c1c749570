package files

import (
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/kidglove/kidglove"
	"github.com/kidglove/kidglove/internal/fault"
)

// page is the part that the results of ls, glob and grep have in common.
type page struct {
	Truncated  bool    `json:"truncated"`
	NextOffset int     `json:"next_offset,omitempty"`
	Skipped    skipped `json:"skipped,omitzero"`

	text string
}

func (p page) Text() string { return p.text }

// A listing is sorted results from an offset on.
type listing struct {
	offset, length int
	more           bool               // the search stopped at its limit
	row            func(i int) string // the text of a result
	none           string             // the text if there is no result at all
	skipped        kidglove.Skipped
}

// paginate renders as many results as fit the character limit, and returns how
// many that is, so that the data can end where the text does. It is at least one,
// so that paging always makes progress.
func (ts *toolset) paginate(l listing) (page, int) {
	var rows []string
	room := ts.options.ResultChars
	for i := range l.length {
		row := l.row(i)
		room -= utf8.RuneCountInString(row) + 1
		if room < 0 && len(rows) > 0 {
			break
		}
		rows = append(rows, row)
	}
	n := len(rows)
	p := page{Truncated: l.more || n < l.length, Skipped: skipped(l.skipped), text: strings.Join(rows, "\n")}
	switch {
	case p.Truncated:
		p.NextOffset = l.offset + n
		p.text += fmt.Sprintf("\n[Results %d-%d; more follow. To see them, repeat the call with offset=%d.]",
			l.offset+1, p.NextOffset, p.NextOffset)
	case n == 0 && l.offset > 0:
		p.text = fmt.Sprintf("No results from offset %d on.", l.offset)
	case n == 0:
		p.text = l.none
	}
	p.text = lines(p.text, p.Skipped.notice())
	return p, n
}

// skipped is [kidglove.Skipped] as a result's data.
type skipped struct {
	Ignored    int      `json:"ignored,omitempty"`
	Hidden     int      `json:"hidden,omitempty"`
	Binary     int      `json:"binary,omitempty"`
	Unreadable []string `json:"unreadable,omitempty"`
	OnlineOnly int      `json:"online_only,omitempty"`
	NotCopied  bool     `json:"not_copied,omitempty"`
}

func (s skipped) notice() string {
	var parts []string
	if s.Ignored > 0 {
		ignored := count(s.Ignored, "ignored path", "ignored paths")
		parts = append(parts, ignored+" (set include_ignored=true to search there)")
	}
	if s.NotCopied {
		parts = append(parts, fmt.Sprintf("the ignored paths of the user's folder, which are not in this container "+
			"unless the user sends them with %s", fault.Copy))
	}
	if s.Hidden > 0 {
		parts = append(parts, count(s.Hidden, "hidden path", "hidden paths"))
	}
	if s.Binary > 0 {
		parts = append(parts, count(s.Binary, "binary file", "binary files"))
	}
	if s.OnlineOnly > 0 {
		online := count(s.OnlineOnly, "online-only file", "online-only files")
		parts = append(parts, online+" (give one as path to download and search it)")
	}
	if len(s.Unreadable) > 0 {
		examples := s.Unreadable[:min(3, len(s.Unreadable))]
		parts = append(parts, fmt.Sprintf("what could not be read, such as %.100q", examples))
	}
	if parts == nil {
		return ""
	}
	return "[Skipped: " + strings.Join(parts, "; ") + ".]"
}

// atMost returns asked, or limit if asked is zero or greater than limit.
func atMost(asked, limit int) int { return min(cmp.Or(asked, limit), limit) }

func notNegative(name string, value int) error {
	if value < 0 {
		return fault.Invalid.Errorf("%s must be 0 or more, not %d", name, value)
	}
	return nil
}
