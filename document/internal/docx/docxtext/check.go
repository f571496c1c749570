package docxtext

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/kidglove/kidglove/document/internal/markdown"
	"github.com/kidglove/kidglove/internal/fault"
)

// check compares the edited file with what should be read in it, in the parts that were edited.
func (ed *editor) check(got *outline, want []expectation) error {
	var read []expectation
	for _, u := range got.units {
		read = append(read, expectation{u.part, entry{role: u.role, body: got.body(u)}})
	}
	irrelevant := func(e expectation) bool {
		return ed.patches[e.part] == nil || (!e.row && !e.chart && !e.isItem() && essence(e.body) == "")
	}
	read, want = slices.DeleteFunc(read, irrelevant), slices.DeleteFunc(asRead(want), irrelevant)
	for i := range max(len(read), len(want)) {
		var is, should entry
		if i < len(read) {
			is = read[i].entry
		}
		if i < len(want) {
			should = want[i].entry
		}
		if should.chart && strings.HasPrefix(is.body, "[chart") {
			continue
		}
		sameRole := is.row == should.row && is.heading == should.heading && is.isItem() == should.isItem()
		if !sameRole || (is.body != should.body && essence(is.body) != essence(should.body)) {
			return fault.Unsupported.Errorf("the document would read %.80q where the edit has %.80q, so it is unchanged; "+
				"edit a smaller piece, or change this in Word", is.body, should.body)
		}
	}
	ed.checkNumbers(got, want)
	return nil
}

// checkNumbers says if Word counts an item otherwise than the edit does.
func (ed *editor) checkNumbers(got *outline, want []expectation) {
	labels := map[string][]string{} // by body
	for _, u := range got.units {
		if u.label != "" {
			key := essence(got.body(u))
			labels[key] = append(labels[key], strings.Trim(u.label, "# "))
		}
	}
	for _, e := range want {
		if e.number == "" || e.shape == "-" {
			continue
		}
		if shown := labels[essence(e.body)]; len(shown) > 0 && !slices.Contains(shown, e.number) {
			ed.note(fmt.Sprintf("Word numbers the items itself: the one written as %q has %q.", e.number, shown[0]))
			return
		}
	}
}

// An expectation is an entry that the edited file must have in a part.
type expectation struct {
	part string
	entry
}

// essence returns a body without what may rightly differ from the edit: spacing,
// escapes, empty cells at a row's end, marks around nothing, and the marks of notes.
func essence(body string) string {
	if strings.Contains(body, "[") {
		body = passingMarks().ReplaceAllString(body, "")
	}
	body = markdown.BareSigns(body)
	for _, s := range []string{"<br>", `\`, "^^", "~~"} {
		body = strings.ReplaceAll(body, s, "")
	}
	return strings.TrimRight(strings.Join(strings.Fields(body), ""), "|")
}

var (
	passingMarks = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\[\^[ec]?\d+\]`) })
	// objectMarks stand for what an edit cannot make.
	objectMarks = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\[\^[ec]?\d+\]|!\[[^]]*\]\(`) })
	// formatMarks are those that read as formatting, even where they are only characters.
	formatMarks = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\*\*[^*]+\*\*|~~[^~]+~~|\^[^\s^]+\^|~\w+~|<su[bp]>|\$[^$]*[\\^_=][^$]*\$|\]\([^)]+\)`)
	})
)

// noteLiteral says if new text has marks that the old text lacks, since they are written as they stand.
func (ed *editor) noteLiteral(old, text string) {
	marks := formatMarks().FindAllString(text, -1)
	if len(marks) <= len(formatMarks().FindAllString(old, -1)) {
		return
	}
	i := slices.IndexFunc(marks, func(m string) bool { return !strings.Contains(old, m) })
	ed.note(fmt.Sprintf("The marks in %.40q are written as characters, and not as formatting.", marks[max(i, 0)]))
}
