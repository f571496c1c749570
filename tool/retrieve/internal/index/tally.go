package index

import (
	"strconv"
	"strings"
)

// The index has a term once for each passage, with the number of times if it is there more often: "net#3".
// SQL gives FTS5's own count only as a row for each time, and a common word has several in every passage.

const (
	timesMark = "#" // It is in no term, and sorts before all that is.
	afterMark = "$"
)

// A Tally is the terms of a passage or a name, as the index holds them.
type Tally string

// A Counter makes tallies. It is for one goroutine at a time, and the zero value is ready.
type Counter struct{ times map[string]int }

// Tally counts terms that have spaces between them.
func (c *Counter) Tally(terms string) Tally {
	if c.times == nil {
		c.times = map[string]int{}
	}
	defer clear(c.times)
	for term := range strings.FieldsSeq(terms) {
		c.times[term]++
	}
	tally := make([]byte, 0, len(terms))
	for term, times := range c.times {
		tally = append(tally, term...)
		if times > 1 {
			tally = strconv.AppendInt(append(tally, timesMark...), int64(times), 10)
		}
		tally = append(tally, ' ')
	}
	return Tally(tally)
}

type occurrence struct {
	id    ID
	times float64
}

// occurrences returns the passages and the names in scope that have a term.
func (t *Tx) occurrences(scope Scope, term string) (inText, inName []occurrence) {
	for entry, times := term, 1; entry != ""; entry, times = t.nextEntry(term, entry) {
		// Fetching the IDs as one value costs far less than a row for each.
		var list string
		t.each(`SELECT coalesce(group_concat(doc, ' '), '') FROM occurrences WHERE term = ?`,
			[]any{entry}, []any{&list}, func() {})
		for field := range strings.FieldsSeq(list) {
			n, _ := strconv.ParseInt(field, 10, 64)
			id := ID(n)
			switch {
			case scope[id.File()].passages == 0: // The file is out of scope, or empty.
			case id == id.name():
				inName = append(inName, occurrence{id, float64(times)})
			default:
				inText = append(inText, occurrence{id, float64(times)})
			}
		}
	}
	return inText, inName
}

// nextEntry returns the term's entry that follows another, and the number in it. After the last it returns "".
func (t *Tx) nextEntry(term, last string) (entry string, times int) {
	// With a bound that is an entry itself, SQLite would step through all its passages.
	t.each(`SELECT term FROM occurrences WHERE term >= ? AND term <= ? LIMIT 1`,
		[]any{last + " ", term + afterMark}, []any{&entry}, func() {})
	times, err := strconv.Atoi(strings.TrimPrefix(entry, term+timesMark))
	if err != nil && entry != "" {
		t.err = errDamaged
	}
	return entry, times
}
