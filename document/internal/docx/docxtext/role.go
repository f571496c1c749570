package docxtext

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/kidglove/kidglove/document/internal/chart"
)

// A role is the kind of a line: a row, a heading, a list item, a new chart or, if it is zero, a plain paragraph.
type role struct {
	row     bool
	chart   bool
	heading int
	depth   int    // of a list item
	shape   string // of its number, such as "1." or "第一条"; "-" for a bullet
}

func (r role) isItem() bool { return r.heading == 0 && r.shape != "" }

// is reports whether two roles are the same, apart from the number that a heading may have.
func (r role) is(other role) bool { return r == other || (r.heading > 0 && r.heading == other.heading) }

func roleOfLabel(label string) (r role) {
	number := strings.TrimLeft(label, "#")
	r.heading = len(label) - len(number)
	r.shape = shapeOf(strings.TrimSpace(number))
	if r.isItem() {
		r.depth = (len(label) - len(strings.TrimLeft(label, " "))) / len("   ")
	}
	return r
}

var numeralPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(\d{1,3})|([〇零一二三四五六七八九十百]+)|([①-⑳])|\b([a-z]|[ivx]+)\b|\b([A-Z]|[IVX]+)\b`)
})

// shapeOf returns a label with each number in it set to the first of its kind.
func shapeOf(number string) string {
	if number == "" || number == "-" {
		return number
	}
	return numeralPattern().ReplaceAllStringFunc(number, func(numeral string) string {
		groups := numeralPattern().FindStringSubmatch(numeral)
		for i, first := range []string{"1", "一", "①", "a", "A"} {
			if groups[i+1] != "" {
				return first
			}
		}
		return numeral
	})
}

func isRuleLine(s string) bool {
	return strings.HasPrefix(s, "|") && strings.Contains(s, "---") && strings.Trim(s, "|-: ") == ""
}

var shortRule = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`((?:^|\n)(?:[^|\n].*)?\n\|.*\n)\|(?::?--?:?\|| (?:--|:--?:?|--?:) \|)+(\n|$)`)
})

// withFullRules turns a short rule such as |-|-| under a table's first row into one that
// [isRuleLine] knows. Anywhere else such a line is a row of dashes.
func withFullRules(markdown string) string {
	return shortRule().ReplaceAllString(markdown, "${1}|---|${2}")
}

// An entry is a paragraph or a row of the edited Markdown.
type entry struct {
	role
	number  string // as it is written
	body    string
	rule    string       // the line under a row that heads a table
	drawing *chart.Chart // of a chart block, whose body is its settings
}

// entryOf reads a line. Beside Markdown's own marks it knows the numbers that the document's lists have.
func (ed *editor) entryOf(line string) entry {
	bare := strings.TrimSpace(line)
	if len(bare) > 1 && bare[0] == '|' && strings.HasSuffix(bare, "|") {
		return entry{role: role{row: true}, body: bare}
	}
	e := entry{body: line}
	if prefix := markdownPrefix(line); strings.HasPrefix(prefix, "#") {
		e.heading, e.body = len(prefix)-1, line[len(prefix):]
	}
	indented := strings.TrimLeft(e.body, " \t")
	number, rest, found := strings.Cut(indented, " ")
	if !found || len(number) > maxPattern {
		return e
	}
	r := role{heading: e.heading, shape: shapeOf(number)}
	if number == "*" || number == "+" {
		r.shape = "-"
	}
	isMarkdown := e.heading == 0 && (r.shape == "-" || r.shape == "1.")
	isWord := r.shape == "a" || r.shape == "A"
	if !isMarkdown && (isWord || !ed.shapes[r]) {
		return e
	}
	if e.heading == 0 {
		indent := strings.ReplaceAll(line[:len(line)-len(indented)], "\t", "   ")
		r.depth = min((len(indent)+1)/len("   "), levels-1) // two spaces and four are one level too
	}
	return entry{role: r, number: number, body: rest}
}

// entries divides the new text of a window. The units near it say how to read what is ambiguous.
func (ed *editor) entries(markdown string, old, near []*unit) (all []entry) {
	markdown = withFullRules(markdown)
	typed := map[role]bool{} // the marks that people have typed as text here, as in a list numbered by hand
	for _, u := range near {
		if u.role == (role{}) {
			typed[ed.entryOf(ed.body(u)).role] = true
		}
	}
	for _, u := range old {
		if u.role != (role{}) {
			delete(typed, u.role)
		}
	}
	breaks := map[role]int{} // the line breaks inside the old paragraphs
	for _, u := range old {
		breaks[u.role] += strings.Count(strings.Trim(ed.body(u), "\n"), "\n")
	}
	inTable := old[0].row && near[0] != old[0] && near[0].table == old[0].table
	// A chart block that the document has as text stays text.
	quotesChart := slices.ContainsFunc(old, func(u *unit) bool { return hasChart(ed.body(u)) })
	follows := false // whether the line comes straight after another
	for lines := strings.Split(markdown, "\n"); len(lines) > 0; {
		line := lines[0]
		lines = lines[1:]
		if opensChart(line) && !quotesChart {
			e, taken := chartEntry(lines)
			all, lines, follows = append(all, e), lines[taken:], false
			continue
		}
		e := ed.entryOf(line)
		if typed[e.role] {
			e = entry{body: line}
		}
		// With spaces in it, a rule could be a row of dashes, unless it follows a header.
		n := len(all)
		afterHeader := n > 0 && all[n-1].row && ((n > 1 && !all[n-2].row) || (n == 1 && !inTable))
		isRule := isRuleLine(e.body) && (afterHeader || !strings.Contains(e.body, " "))
		if isRule && n > 0 && all[n-1].row {
			all[n-1].rule = e.body
		}
		if isRule || (strings.TrimSpace(e.body) == "" && !e.isItem()) {
			follows = false
			continue
		}
		if follows && e.role == (role{}) && breaks[all[len(all)-1].role] > 0 {
			last := &all[len(all)-1]
			last.body += "\n" + line
			if last.heading > 0 {
				breaks[last.role]--
			}
			continue
		}
		all = append(all, e)
		follows = true
	}
	return all
}

// cellsOf divides a row at the bars that are not escaped.
func cellsOf(row string) (cells []string) {
	for from := 1; from < len(row); {
		end := index(row, "|", from)
		if end < 0 {
			end = len(row)
		}
		cells = append(cells, strings.TrimSpace(row[from:end]))
		from = end + 1
	}
	return cells
}
