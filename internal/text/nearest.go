package text

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/kidglove/kidglove/internal/fault"
)

const (
	nearestLines = 12  // the most lines that Nearest shows
	nearestWidth = 200 // the most characters that it shows of each
)

// NoMatch returns the error for an old_str that is not in b.Text, which is the text of a "file" or a "document".
func (b *Buffer) NoMatch(old, kind string) error {
	// The numbers are not forgiven, since new_str may have them too, and they would then be written.
	if b.hasWithoutNumbers(old) {
		return fault.NoMatch.Errorf("old_str has line numbers, which are not part of the %s; leave each number, "+
			"and the one tab or colon after it, out of old_str and new_str", kind)
	}
	if near := b.Nearest(old); near != "" {
		return fault.NoMatch.Errorf("old_str is not in the %s; copy it exactly from the nearest lines:\n%s", kind, near)
	}
	return fault.NoMatch.Errorf("old_str is not in the %s, nor is anything like it; read the file again", kind)
}

// hasWithoutNumbers reports whether old is lines of b.Text with a number before each,
// as read_file, cat -n, grep -n and [Buffer.Nearest] show them.
func (b *Buffer) hasWithoutNumbers(old string) bool {
	for _, separator := range []string{"\t", ": ", ":"} {
		bare, ok := cutLineNumbers(old, separator)
		if !ok || strings.TrimSpace(bare) == "" {
			continue
		}
		if strings.HasPrefix(b.Text, bare) || strings.Contains(b.Text, "\n"+bare) {
			return true
		}
	}
	return false
}

// cutLineNumbers takes a number and the separator from the start of each line, and reports whether all had them.
func cutLineNumbers(s, separator string) (bare string, ok bool) {
	var out strings.Builder
	for line := range strings.Lines(s) {
		padded := strings.TrimLeft(line, " ")
		rest := strings.TrimLeft(padded, "0123456789")
		content, separated := strings.CutPrefix(rest, separator)
		isBlank := rest == "\n" || rest == "" // its separator was dropped as trailing space
		if rest == padded || !separated && !isBlank {
			return "", false
		}
		out.WriteString(content)
	}
	return out.String(), true
}

// Nearest returns the numbered lines of b.Text that are most like want, or "" if none are.
func (b *Buffer) Nearest(want string) string {
	want = strings.Trim(want, "\n")
	height := strings.Count(want, "\n") + 1
	start, line, ok := mostAlike(b.Text, want, height)
	if !ok {
		return ""
	}
	lines, _ := firstLines(b.Text[start:], height)
	wanted := strings.Split(want, "\n")
	same := 0
	for same < len(lines)-1 && strings.TrimSpace(lines[same]) == strings.TrimSpace(wanted[same]) {
		same++
	}
	// Of a long block, show the part where it starts to differ.
	from := max(0, min(same-2, len(lines)-nearestLines))
	var out []string
	for i := from; i < min(from+nearestLines, len(lines)); i++ {
		// Of a long line, show the part where the wanted line seems to begin.
		opening := strings.TrimSpace(wanted[i])
		focus := max(strings.Index(lines[i], opening[:min(len(opening), 12)]), 0)
		shown := excerpt(strings.TrimSuffix(lines[i], "\n"), focus, nearestWidth)
		out = append(out, fmt.Sprintf("%d: %s", line+i, shown))
	}
	return strings.Join(out, "\n")
}

// mostAlike slides a window of height lines over s, and returns the offset and line
// number at which it shares most trigrams with want. It must share at least a third.
func mostAlike(s, want string, height int) (start, line int, ok bool) {
	wanted := make([]bool, 1<<trigramBits)
	total := 0 // the trigrams of want
	for l := range strings.Lines(want) {
		trigrams(l, func(hash uint32) {
			wanted[hash] = true
			total++
		})
	}
	count := func(l string) (hits, all int) {
		trigrams(l, func(hash uint32) {
			all++
			if wanted[hash] {
				hits++
			}
		})
		return hits, all
	}
	var (
		hits, all int // the window's wanted trigrams, and all of its trigrams
		top       int // the offset of its first line
		number    int // the number of its last line
		best      float64
	)
	for l := range strings.Lines(s) {
		lineHits, lineAll := count(l)
		hits += lineHits
		all += lineAll
		number++
		if number > height { // the first line leaves the window
			end := lineEnd(s, top)
			lineHits, lineAll = count(s[top:end])
			hits -= lineHits
			all -= lineAll
			top = end + 1
		}
		score := float64(min(hits, total)) / float64(all+total+1)
		if 3*hits >= total && score > best {
			best = score
			start = top
			line = max(number-height, 0) + 1
		}
	}
	return start, line, best > 0
}

const trigramBits = 20

// trigrams visits a hash of each byte of line with the two before it. Spaces are skipped.
func trigrams(line string, visit func(hash uint32)) {
	var window uint32
	for i := range len(line) {
		if line[i] > ' ' {
			window = window<<8&0xffffff | uint32(line[i])
			visit(window * 2654435761 >> (32 - trigramBits))
		}
	}
}

// excerpt returns line, or at most limit characters round the byte offset focus with … for the rest.
func excerpt(line string, focus, limit int) string {
	if len(line) <= limit*utf8.UTFMax && utf8.RuneCountInString(line) <= limit {
		return line
	}
	start := min(focus, len(line))
	for range limit / 4 {
		_, size := utf8.DecodeLastRuneInString(line[:start])
		start -= size
	}
	end := start
	for range limit {
		_, size := utf8.DecodeRuneInString(line[end:])
		end += size
	}
	shown := line[start:end]
	if start > 0 {
		shown = "…" + shown
	}
	if end < len(line) {
		shown += "…"
	}
	return shown
}
