package guide

import (
	"cmp"
	"context"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/kidglove/kidglove/tool"
)

// maxPages bounds the listing of the workspace, at up to a thousand paths a page.
// Beyond it, files are still found by their whole path and by retrieval.
const maxPages = 30

// survey lists the workspace, and finds what the request's names stand for.
func (j *job) survey(ctx context.Context) error {
	j.request = request{text: j.Request}
	j.listWorkspace(ctx)
	if err := j.findFiles(ctx); err != nil {
		return err
	}
	j.findFolders(ctx)
	j.request.findCommands()
	j.request.assignRoles()
	j.request.findNewFolder()
	if err := j.findTemplate(ctx); err != nil {
		return err
	}
	j.describedTables = j.findTables(ctx)
	return ctx.Err()
}

// listWorkspace fills j.paths. If the listing fails, the job goes on with the paths that it has.
func (j *job) listWorkspace(ctx context.Context) {
	j.paths = nil
	offset := 0
	for range maxPages {
		var page struct {
			Matches []string
			Next    int `json:"next_offset"`
		}
		if j.callQuietly(ctx, "glob", arguments{"pattern": "**/*", "offset": offset}, &page) != nil {
			break
		}
		j.paths = append(j.paths, page.Matches...)
		offset = page.Next
		if offset == 0 {
			break
		}
	}
}

// files returns the listed paths that have nothing below them.
func (j *job) files() []string {
	var folders []string
	for _, p := range j.paths {
		folders = append(folders, path.Dir(p))
	}
	return without(j.paths, folders)
}

// A kind is what a path turns out to be.
type kind int

const (
	isMissing kind = iota
	isFile
	isFolder
)

// probe asks the tools about one path, which may be one that the listing leaves out.
// Its error is a refusal, as for a hidden path or one outside the workspace.
func (j *job) probe(ctx context.Context, name string) (kind, error) {
	var page struct{}
	err := j.callQuietly(ctx, "read_file", arguments{"file_path": name, "limit": 1}, &page)
	switch tool.ErrorCode(err) {
	case "not_found":
		return isMissing, nil
	case "denied", "outside_workspace", "ambiguous":
		return isMissing, err
	case "invalid_argument":
		if j.callQuietly(ctx, "ls", arguments{"path": name}, &page) == nil {
			return isFolder, nil
		}
		return isMissing, nil
	}
	return isFile, nil
}

// isEmptyFolder tells such a folder from a file, which the listing does not.
func (j *job) isEmptyFolder(ctx context.Context, listedPath string) bool {
	if path.Ext(listedPath) != "" {
		return false
	}
	found, _ := j.probe(ctx, listedPath)
	return found == isFolder
}

// findFiles first looks for the names of listed files, which may hold spaces, and then for any other name.
func (j *job) findFiles(ctx context.Context) error {
	r := &j.request
	if err := j.findListedFiles(); err != nil {
		return err
	}
	rest := []byte(r.text)
	for _, n := range r.names {
		copy(rest[n.start:n.end], strings.Repeat(" ", n.end-n.start))
	}
	for _, span := range fileName().FindAllIndex(rest, -1) {
		n := r.newName(span[0], span[1])
		if n.text == "" {
			continue
		}
		var found kind
		found, n.refusal = j.probe(ctx, n.text)
		if found == isFile {
			n.path = path.Clean(strings.ReplaceAll(n.text, `\`, "/"))
		}
		r.names = append(r.names, n)
	}
	return nil
}

// newName makes a name of a span that fileName matched and that is no listed file. The name may
// start before or after the span does. Its text is empty if the span only looks like a file's name.
func (r *request) newName(start, end int) name {
	run := r.text[start:end]
	for _, quote := range r.quotes() {
		wholeQuote := strings.HasSuffix(r.text[:end], quote) && strings.Count(quote, " ") < 4
		if wholeQuote && beforeOutput().MatchString(r.text[:end-len(quote)]) {
			return name{text: quote, start: end - len(quote), end: end}
		}
	}
	isExtension := namedExtension().FindString(run) == run && !strings.HasPrefix(run, ".env")
	isPattern := strings.HasSuffix(r.text[:start], "*") || isExtension
	isAddress := strings.HasPrefix(run, "//")
	if isPattern || isAddress || libraryName().MatchString(run) || r.isQuoted(start, end) {
		return name{}
	}
	longer, sure := spacedStart(r.text[:start])
	if sure {
		return name{text: r.text[longer:end], start: longer, end: end}
	}
	if longer < start {
		return name{text: run, start: start, end: end, spellings: []string{run, r.text[longer:end]}}
	}
	spellings := []string{run}
	if !beforeOutput().MatchString(r.text[:start]) && !beforeInput().MatchString(r.text[:start]) {
		spellings = unspacedSpellings(run)
	}
	// A name that turns from Chinese to Latin letters after a particle can start nowhere else.
	if initial := spellings[0][0]; initial < utf8.RuneSelf && initial > '9' {
		spellings = spellings[:1]
	}
	return name{text: spellings[0], start: end - len(spellings[0]), end: end, spellings: spellings}
}

// namedExtension matches an extension that stands alone, as in "all the .log files".
var namedExtension = lazyPattern(`(?i)^[\p{Han}]*的\.\w+$|^\.\w+$`)

// findListedFiles finds the listed files that the request names, by their whole path or by its end.
// It takes the longest match at each place: daily/a.txt and not a.txt.
func (j *job) findListedFiles() error {
	r := &j.request
	text := strings.ReplaceAll(r.text, `\`, "/")
	meanings := map[string][]string{} // the files that each spelling can stand for
	for _, file := range j.files() {
		base := path.Base(file)
		if !strings.Contains(text, base) || !looksLikeFile(base) {
			continue
		}
		for spelling := file; spelling != ""; _, spelling, _ = strings.Cut(spelling, "/") {
			meanings[spelling] = append(meanings[spelling], file)
		}
	}
	longestFirst := func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) }
	spellings := slices.SortedFunc(maps.Keys(meanings), longestFirst)
	for _, spelling := range spellings {
		for _, start := range wordPositions(text, spelling) {
			n := name{text: r.text[start : start+len(spelling)], start: start, end: start + len(spelling)}
			if !r.standsAlone(n) {
				continue
			}
			files := r.closest(spelling, meanings[spelling])
			isNew := files[0] != spelling && beforeOutput().MatchString(r.text[:start]) && len(files) > 1
			if isNew {
				continue
			}
			if len(files) > 1 {
				return notDone("%s could be any of %s; give the whole path", n.text, shortList(files))
			}
			n.path = files[0]
			r.names = append(r.names, n)
		}
	}
	return nil
}

// closest prefers the file whose whole path the spelling is, and then one in a folder that the request mentions.
func (r *request) closest(spelling string, files []string) []string {
	if slices.Contains(files, spelling) {
		return []string{spelling}
	}
	near := filter(files, func(file string) bool { return containsWord(r.text, path.Base(path.Dir(file))) })
	if len(near) > 0 {
		return near
	}
	return files
}

// looksLikeFile keeps a file named "notes" from being found in every sentence with that word.
func looksLikeFile(base string) bool {
	hasExtension := strings.Contains(base, ".")
	likeMakefile := strings.HasSuffix(base, "file") && len(base) > len("profile")
	inCapitals := len(base) > 3 && base == strings.ToUpper(base) && base != strings.ToLower(base)
	return hasExtension || likeMakefile || inCapitals
}

var (
	pathGoesOnBefore = lazyPattern(`([\w-]|[^\s.][/\\]|\.\.[/\\]|\w\.)$`)
	pathGoesOnAfter  = lazyPattern(`^[./\\-]\w`)
	chineseWordEnd   = lazyPattern(`[\p{Han}\w-]*\p{Han}$`)
)

// standsAlone reports whether a match is a whole name, and not the end of a longer one.
func (r *request) standsAlone(n name) bool {
	taken := slices.ContainsFunc(r.names, func(other name) bool { return other.start < n.end && n.start < other.end })
	before := r.text[:n.start]
	if taken || pathGoesOnBefore().MatchString(before) || pathGoesOnAfter().MatchString(r.text[n.end:]) {
		return false
	}
	// In "save it as Site Plan.docx" the name is not Plan.docx.
	// In "edit the Q3 Plan.docx" it may well be.
	if start, sure := spacedStart(before); sure && !beforeMention().MatchString(before[:start]) {
		return false
	}
	// In "存为 新名单.txt" the name is not 名单.txt.
	prefix := chineseWordEnd().FindString(before)
	if prefix == "" || n.text[0] < utf8.RuneSelf {
		return true
	}
	if beforeInput().MatchString(before) || beforeOutput().MatchString(before) {
		return true
	}
	for _, spelling := range unspacedSpellings(prefix + n.text) {
		if len(spelling) > len(n.text) && beforeOutput().MatchString(r.text[:n.end-len(spelling)]) {
			return false
		}
	}
	return true
}

// folderForms are the ways of saying that a word, NAME, is a folder.
const folderForms = `(?i)(?:folder|directory|目录|文件夹) *["“\x60]?(NAME)|` +
	`(NAME)["”\x60]? *(?:/(?:\s|$|[^\w])|folder|directory|目录|文件夹|下|里|中)|` +
	`\b(?:in|into|to|from|under) +(NAME)(?:[,.]?$|[,.] | (?:in|into|to|and|as)\b)`

// findFolders finds the folders that exist and that the request calls folders.
func (j *job) findFolders(ctx context.Context) {
	r := &j.request
	// Each name that is found is blanked out of text, so that no part of it is found again.
	text := []byte(strings.ReplaceAll(r.text, `\`, "/"))
	for _, n := range r.names {
		copy(text[n.start:n.end], strings.Repeat("\x00", n.end-n.start))
	}
	files := j.files()
	folders := without(j.paths, files)
	for _, file := range files {
		if path.Ext(file) != "" || !containsWord(string(text), path.Base(file)) {
			continue
		}
		if found, _ := j.probe(ctx, file); found == isFolder { // an empty one
			folders = append(folders, file)
		}
	}
	slices.SortStableFunc(folders, func(a, b string) int { return len(b) - len(a) })
	// Whole paths are looked for first, and then last names alone.
	for _, spell := range []func(string) string{path.Clean, path.Base} {
		for _, folder := range folders {
			spelling := spell(folder)
			if !containsWord(string(text), spelling) {
				continue
			}
			form := regexp.MustCompile(strings.ReplaceAll(folderForms, "NAME", regexp.QuoteMeta(spelling)))
			span := form.FindIndex(text)
			if span == nil && strings.Contains(spelling, "/") {
				span = []int{0}
			}
			if span == nil {
				continue
			}
			start := span[0] + strings.Index(strings.ToLower(string(text[span[0]:])), strings.ToLower(spelling))
			r.folders = append(r.folders, name{text: spelling, path: folder, start: start, end: start + len(spelling)})
			copy(text[start:start+len(spelling)], strings.Repeat("\x00", len(spelling)))
		}
	}
}

// filesIn returns the listed files at any depth below the folders.
func (j *job) filesIn(folders []name) []string {
	return filter(j.files(), func(file string) bool {
		return slices.ContainsFunc(folders, func(folder name) bool { return strings.HasPrefix(file, folder.path+"/") })
	})
}

var (
	newFolderForms = lazyPattern(`(?i)[放存移挪出制][到至进在] *(?:一个|新建?的?)* *["“]?([\pL\pN_/-]+?)["”]? *(?:文件夹|目录|/(?:$|[ ，。]))|` +
		`(?:\b(?:to|into)|\b(?:save|put|place|store)\b[^,.;]* (?:in|under)) (?:the |an? )?(?:new )?` +
		`(?:(?:folder|directory) (?:called |named )?"?([\w/-]+)|"?([\w/-]+)"? (?:folder|directory)|([\w/-]+)/(?:$|[ ,.]))`)
	notAFolder = lazyPattern(`(?i)^(same|this|that|current|new|the|an?|one|separate|own|its|of|with|and|as|` +
		`同一?个?|相同的?|当前|这个|那个|原来?的?|新|一个|根|单独的?)$`)
)

// findNewFolder adds a folder that does not exist yet, if the request says to put something into it.
func (r *request) findNewFolder() {
	match := newFolderForms().FindStringSubmatch(r.words())
	if match == nil || slices.ContainsFunc(r.folders, func(n name) bool { return n.role == roleOutput }) {
		return
	}
	folder := strings.TrimRight(strings.Join(match[1:], ""), "/")
	start := strings.Index(r.text, match[0])
	isKnown := slices.ContainsFunc(r.folders, func(n name) bool { return n.text == folder })
	if start < 0 || isKnown || notAFolder().MatchString(folder) {
		return
	}
	start += strings.Index(match[0], folder)
	r.folders = append(r.folders, name{text: folder, path: folder, start: start, end: start + len(folder), role: roleOutput})
}
