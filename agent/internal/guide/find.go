package guide

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/kidglove/kidglove/agent/internal/tokens"
)

const (
	maxSeries  = 60 // the most series whose titles are read
	maxChoice  = 24 // the most files that the model is asked to choose among
	maxUnasked = 7  // the most files that are taken together without asking the model
)

// nonSources returns the files that are never read as sources: the request's outputs, checks and template.
func (j *job) nonSources() []string {
	names := filter(j.request.names, func(n name) bool { return n.role == roleOutput || j.request.runs(n.path) })
	return pathsOf(append(names, j.request.template))
}

// inputFolders are the named folders that nothing is to be put into.
func (j *job) inputFolders() []name {
	return filter(j.request.folders, func(n name) bool { return n.role != roleOutput })
}

// findSources returns the files that a request speaks of without naming them; none if there are none.
//
// A small model cannot judge whether a file is one of them: it says yes to all, or to none. It can say what
// the request calls them. So it gives that word, the subject, and the files are taken that have the subject in
// their name or title. Failing that, those that merely mention the request's words are returned, and loose is true.
func (j *job) findSources(ctx context.Context) (files []string, loose bool, err error) {
	return j.find(ctx, func(matches, _ []series) []series { return matches })
}

// findMaterial is findSources for files that will only be read. Since nothing is lost if it takes
// a wrong file, it also lets the request's own words overrule the model's subject.
func (j *job) findMaterial(ctx context.Context) (files []string, loose bool, err error) {
	return j.find(ctx, j.preferNamed)
}

// A reviser corrects the choice of the series that match the subject. It is also given all the candidates.
type reviser func(matches, candidates []series) []series

// find is the search behind findSources and findMaterial.
func (j *job) find(ctx context.Context, revise reviser) (files []string, loose bool, err error) {
	all := without(j.files(), j.nonSources())
	var scope []string
	if folders := j.inputFolders(); len(folders) > 0 {
		scope = without(j.filesIn(folders), j.nonSources())
		all = scope
	}
	if len(all) == 0 {
		return nil, false, nil
	}
	subject, err := j.subject(ctx)
	if err != nil {
		return nil, false, err
	}
	hits, err := j.relevantFiles(ctx, j.request.words(), scope)
	if err != nil {
		return nil, false, err
	}
	mentions, err := j.relevantFiles(ctx, subject, scope)
	if err != nil {
		return nil, false, err
	}
	named := filter(all, func(file string) bool { return overlap(subject, file) > 0 })
	candidates := first(seriesOf(slices.Concat(hits, mentions, named, all), all), maxSeries)
	candidates = filter(candidates, func(s series) bool { return !j.isEmptyFolder(ctx, s.files[0]) })
	for i, s := range candidates {
		candidates[i].title = j.title(ctx, s.files[0])
	}
	found, err := j.chooseSeries(ctx, revise(j.matchSubject(subject, candidates), candidates))
	switch {
	case err != nil:
		return nil, false, err
	case len(found) > 0: // no fallback is needed
	case scope != nil:
		found = inOrder(scope)
	case len(hits) > 0:
		return first(hits, maxUnasked), true, nil
	}
	isSearch := (len(found) > maxChoice || j.request.isQuestion()) && !j.request.seeksExtreme()
	if best := common(hits, found); len(best) > 0 && isSearch {
		return first(best, maxUnasked), false, nil
	}
	files, err = j.narrow(ctx, found)
	return files, false, err
}

const subjectExamples = `Examples:
Put the totals of last month's invoices in sum.md {"read":"invoices"}
根据各部门的采购申请做一份汇总，写到 a.md {"read":"采购申请"}
Draft a newsletter from the team's status updates {"read":"status updates"}
把这几份简历整理成名单 {"read":"简历"}`

// subject lets the model pick among the request's own phrases, since it cannot be trusted to copy one.
func (j *job) subject(ctx context.Context) (string, error) {
	const most = 300
	options := first(phrases(j.request.words()), most)
	if len(options) == 0 {
		return "", nil
	}
	prompt := j.prompt(subjectExamples, "What does the request call the documents that must be read?")
	return j.choose(ctx, prompt, "read", options...)
}

var wordRun = lazyPattern(`\p{Han}+|[^\P{L}\p{Han}][^\P{L}\p{Han}]+`)

// phrases returns each word of a text and each pair of words, and in Chinese each run of two to four characters.
func phrases(text string) []string {
	var found []string
	var previous string
	for _, run := range wordRun().FindAllString(text, -1) {
		letters := []rune(run)
		switch {
		case unicode.Is(unicode.Han, letters[0]):
			for length := 2; length <= 4; length++ {
				for i := 0; i+length <= len(letters); i++ {
					found = append(found, string(letters[i:i+length]))
				}
			}
			previous = ""
		case len(terms(run)) == 0:
			previous = ""
		default:
			found = append(found, run, strings.TrimSpace(previous+" "+run))
			previous = run
		}
	}
	return distinct(found)
}

// aboutOthers marks a file that bears the subject's name without being one, such as the template of a report.
var aboutOthers = lazyPattern(`(?i)模[板版]|范[本文例]|示例|样例|说明|须知|规范|制度|指南|template|sample|example|readme|guide|how.to`)

// matchSubject returns the series that have most of the subject in their name or title. Among
// equals, it prefers those that agree with the rest of the request.
func (j *job) matchSubject(subject string, candidates []series) []series {
	words := j.request.words()
	before, after, _ := strings.Cut(words, subject)
	candidates = filter(candidates, func(s series) bool {
		return subject != "" && (!aboutOthers().MatchString(s.label) || aboutOthers().MatchString(words))
	})
	matches := best(candidates, func(s series) float64 {
		share := overlap(subject, s.heading())
		// Half of "daily reports" also matches the weekly reports. If the words after the
		// subject mention such a series, it is the document to be written, and not a source.
		mentionedLater := share < 1 && len(common(terms(after), terms(s.heading()))) > 0
		if mentionedLater || share < 0.3 {
			return 0
		}
		return share
	})
	if len(matches) == 0 {
		return j.onlyLikelySeries(candidates)
	}
	if j.request.isQuestion() {
		return matches
	}
	if sized := filter(matches, func(s series) bool { return len(s.files) == j.request.count() }); len(sized) == 1 {
		return sized
	}
	matches = sharingMost(matches, terms(before))
	// A lone file beside a series belongs to it only if it is dated too.
	if slices.ContainsFunc(matches, func(s series) bool { return len(s.files) > 1 }) {
		matches = filter(matches, func(s series) bool {
			return len(s.files) > 1 || numberOrDay().MatchString(path.Base(s.label))
		})
	}
	return matches
}

// onlyLikelySeries is the fallback when no series has the subject. It returns the one series that is named
// by dates alone or has as many files as the request says, and nothing if there are several such.
func (j *job) onlyLikelySeries(candidates []series) []series {
	likely := filter(candidates, func(s series) bool {
		return len(s.files) > 1 && (s.hasOnlyDate() || len(s.files) == j.request.count())
	})
	if len(likely) != 1 {
		return nil
	}
	return likely
}

// sharingMost returns the series whose name and title have most of the sought terms, or all if none has any.
func sharingMost(candidates []series, sought []string) []series {
	return best(candidates, func(s series) float64 { return float64(1 + len(common(sought, terms(s.heading())))) })
}

// best returns the items with the highest score, if that is above zero.
func best[T any](items []T, score func(T) float64) []T {
	var top float64
	for _, item := range items {
		top = max(top, score(item))
	}
	return filter(items, func(item T) bool { return top > 0 && score(item) == top })
}

// chooseSeries returns the files of the series that the request means. It asks the model only if
// several options have more than one file, such as this year's reports and an archived year's.
func (j *job) chooseSeries(ctx context.Context, options []series) ([]string, error) {
	var list strings.Builder
	var labels, files []string
	for _, s := range options {
		labels = append(labels, s.label)
		files = append(files, s.files...)
		fmt.Fprintf(&list, "- %s (%d files), which starts: %q\n", s.label, len(s.files), s.title)
	}
	long := filter(options, func(s series) bool { return len(s.files) > 1 })
	if len(long) < 2 || len(files) == j.request.count() || len(options) > maxUnasked {
		return inOrder(files), nil
	}
	picked, err := j.chooseSome(ctx, j.prompt(list.String(), "Which of these does the request speak of?"), 1, labels)
	files = nil
	for _, s := range options {
		if slices.Contains(picked, s.label) {
			files = append(files, s.files...)
		}
	}
	return files, err
}

// title is the first line of a file that has any text.
func (j *job) title(ctx context.Context, file string) string {
	line, _, _ := strings.Cut(j.firstLines(ctx, file, 3), "\n")
	head, _ := tokens.Split(line, 25)
	return head
}

var everyOne = lazyPattern(`(?i)\b(all|every|each)\b|所有|全部|每|各|都`)

// narrow lets the model pick among files only if the request gives a reason to leave some out.
func (j *job) narrow(ctx context.Context, files []string) ([]string, error) {
	count := j.request.count()
	if len(files) <= max(count, 1) {
		return files, nil
	}
	if len(files) > maxChoice {
		return nil, notDone("%d files could be meant, such as %s; name the files in the request", len(files), files[0])
	}
	if count == 0 && !j.tellsApart(files) && (len(files) <= maxUnasked || everyOne().MatchString(j.Request)) {
		return files, nil
	}
	var list strings.Builder
	for _, file := range files {
		fmt.Fprintf(&list, "- %s, which starts: %q\n", file, j.title(ctx, file))
	}
	prompt := j.prompt(list.String(), "Which of these files does the request speak of? List every one.")
	return j.chooseSome(ctx, prompt, max(count, 1), files)
}

// tellsApart reports whether the request has a word or a number that is in the names of some files and not of all.
func (j *job) tellsApart(files []string) bool {
	return tellApart(j.request.words(), files)
}

func tellApart(words string, files []string) bool {
	words = fileCount().ReplaceAllString(words, " ")
	for _, term := range slices.Concat(terms(words), figures(words)) {
		matching := filter(files, func(file string) bool {
			return slices.Contains(terms(file), term) || slices.Contains(figures(file), term)
		})
		if len(matching) > 0 && len(matching) < len(files) {
			return true
		}
	}
	return false
}
