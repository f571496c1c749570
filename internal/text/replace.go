package text

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/kidglove/kidglove/internal/fault"
)

const (
	maxPlaces = 20      // listed when a match is ambiguous
	maxGrowth = 1 << 30 // bytes that one edit may add
)

// An Edit replaces Old, which must occur once unless All is set, with the literal New.
type Edit struct {
	Old, New string
	All      bool
}

// Edited is the outcome of an [Edit].
type Edited struct {
	Data      []byte
	Count     int
	Tolerance string // what the match had to ignore, such as "indentation"; "" if it was exact
	Form      Form
}

// Replace carries out e on a file's bytes, in time linear in their number.
// If h.Force is plainly not the file's encoding, it fails with [fault.Encoding].
func Replace(data []byte, e Edit, h Hint) (Edited, error) {
	if e.Old == "" {
		return Edited{}, fault.Invalid.Errorf("old_str is empty; give the text to replace, or write the whole file")
	}
	if !utf8.ValidString(e.Old) {
		return Edited{}, fault.Invalid.Errorf("old_str is not valid UTF-8; give it as text, whatever the file's encoding")
	}
	b, err := NewBuffer(data, h)
	if err != nil {
		return Edited{}, err
	}
	edited, err := b.replace(e)
	if h.Force == "" {
		return edited, err
	}
	// A wrong encoding is also the likeliest cause of a failure, so its error comes first.
	if wrong := b.refuseMixedEdit(h.Force, edited.Data); wrong != nil {
		return Edited{}, wrong
	}
	return edited, err
}

func (b *Buffer) replace(e Edit) (Edited, error) {
	old, replacement := b.Normalize(e.Old), b.Normalize(e.New)
	if old == replacement && e.Old != e.New {
		return Edited{}, fault.Invalid.Errorf("old_str and new_str differ only in line endings, which an edit keeps; " +
			"to change them, write the whole file and name its encoding")
	}
	if !strings.Contains(b.Text, "\n") && uniformEnding(e.New) == "\r\n" {
		replacement = e.New // there is no neighbour to take an ending from
	}
	found := occurrences(b.Text, old)
	switch {
	case len(found) == 0:
		return b.replaceTolerantly(old, replacement)
	case len(found) > 1 && !e.All:
		return Edited{}, fault.Ambiguous.Errorf(
			"old_str matches %s; include more of the text around the one you mean, or set replace_all",
			describePlaces(b.Text, found))
	}
	edited := Edited{Count: strings.Count(b.Text, old), Form: b.Form}
	if int64(edited.Count)*int64(len(replacement)-len(old)) > maxGrowth {
		return Edited{}, fault.TooLarge.Errorf(
			"%d replacements would add more than 1 GiB to the file; make old_str more specific", edited.Count)
	}
	var err error
	edited.Data, err = b.Splice(b.replacements(old, replacement, edited.Count))
	return edited, err
}

// replacements yields the spans that replace the first count occurrences of old. They
// cover only the characters that change, so that the others keep their bytes.
func (b *Buffer) replacements(old, replacement string, count int) iter.Seq[Span] {
	changes := charChanges(old, replacement)
	return func(yield func(Span) bool) {
		at := 0
		for range count {
			at += strings.Index(b.Text[at:], old)
			for _, c := range changes {
				if !yield(Span{Start: at + c.Start, End: at + c.End, New: c.New}) {
					return
				}
			}
			at += len(old)
		}
	}
}

// replaceTolerantly replaces the one match of old under the first tolerance that finds any.
func (b *Buffer) replaceTolerantly(old, replacement string) (Edited, error) {
	for _, t := range tolerances {
		start, end, err := t.find(b.Text, old)
		if err != nil {
			return Edited{}, err
		}
		if start < end {
			spans := b.Narrow(start, end, t.restyle(b.Text, start, end, old, replacement))
			data, err := b.Splice(slices.Values(spans))
			return Edited{Data: data, Count: 1, Tolerance: t.name, Form: b.Form}, err
		}
	}
	return Edited{}, b.NoMatch(old, "file")
}

// occurrences returns where part starts in s, overlaps included, up to one more than maxPlaces.
func occurrences(s, part string) (found []int) {
	for at := 0; len(found) <= maxPlaces; at++ {
		i := strings.Index(s[at:], part)
		if i < 0 {
			break
		}
		at += i
		found = append(found, at)
	}
	return found
}

// LinesAt names the lines of s that hold the offsets, as in "line 3" or "lines 3, 8".
// There must be at least one offset, and they must be in order.
func LinesAt(s string, offsets []int) string {
	var numbers []string
	previous, line := 0, 1
	for _, at := range offsets {
		line += strings.Count(s[previous:at], "\n")
		numbers = append(numbers, fmt.Sprint(line))
		previous = at
	}
	numbers = slices.Compact(numbers)
	if len(numbers) == 1 {
		return "line " + numbers[0]
	}
	return "lines " + strings.Join(numbers, ", ")
}

// describePlaces describes offsets in s by their line numbers, as in "2 places, at lines 3, 8".
func describePlaces(s string, offsets []int) string {
	where := LinesAt(s, offsets[:min(len(offsets), maxPlaces)])
	if len(offsets) > maxPlaces {
		return fmt.Sprintf("more than %d places, first at %s", maxPlaces, where)
	}
	return fmt.Sprintf("%d places, at %s", len(offsets), where)
}
