package guide

import (
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// A request is the user's sentence, with the files and commands that it names.
//
// What a sentence asks for is the model's to say. This file knows only the little grammar of English
// and Chinese that small models get wrong: whether a name stands after "from" or after "to".
type request struct {
	text     string
	names    []name
	folders  []name // those that it calls folders, or ends with a slash
	commands []command
	template name // its path is empty if there is none
}

// A role says whether the words around a name mark it as something to read or something to write.
type role int

const (
	roleUnclear role = iota
	roleInput
	roleOutput
)

// A name is a file or folder as the request spells it.
type name struct {
	text       string
	start, end int    // its place in the request
	path       string // empty if nothing has that name
	refusal    error  // why the tools may not touch it
	role       role
	inside     bool // the request speaks of something in it, as in "the total in a.csv"

	// spellings are the candidates for a new file's name when the request does not show
	// where the name starts. The first is the likeliest, and equals text.
	spellings []string
}

// A command is one that the request names, such as a check.
type command struct {
	text   string
	script string // the file that it runs, if any
}

// extensions tell a file's name from a host's, a version or a sentence without its space.
const extensions = `txt|md|markdown|rst|log|csv|tsv|json|jsonl|ya?ml|toml|ini|cfg|conf|properties|xml|html?|css|sql|tex|` +
	`pdf|doc[xm]?|xls[xm]?|pptx?|[pd]otx|od[tsp]|rtf|wps|et|dps|eml|ics|srt|png|jpe?g|gif|svg|webp|zip|gz|tar|` +
	`bin|dat|bak|old|tmp|env|sha256|py|go|[jt]sx?|mjs|vue|java|kt|rs|rb|php|cs|c|h|cpp|hpp|sh|bat|cmd|ps1`

var (
	fileName = lazyPattern(`(?i)(?:[a-z]:[\\/])?[\pL\pN_.~+@#%/\\-]*?\.(?:` + extensions + `)\b(?:\.[a-z0-9]+\b)*`)
	quoted   = lazyPattern("\"([^\"]+)\"|“([^”]+)”|「([^」]+)」|‘([^’]+)’|《([^》]+)》|(?:^|\\s)'([^']+)'")
	// libraryName matches the names of JavaScript libraries, which look like files.
	libraryName = lazyPattern(`(?i)^(node|vue|next|nuxt|react|express|three|d3|chart)\.js$`)
)

// These match the text that comes before or after a name, and so tell its role.
var (
	beforeOutput = lazyPattern(`(?i)(\b(to|into|as|named?|called|create|write|make|produce|generate)` +
		`|[到为成至入进叫作存写]|新建|创建|命名|输出|名字?是|改名)` + toName)
	beforeInput = lazyPattern(`(?i)(\b(from|of|on|about|using|(according|reply|response|respond|answer|` +
		`refer\w*) to|summari[sz]e|translate|read|convert|` +
		`export|turn|merge|combine|compare|copy|move|rename|delete)` +
		`|[把将从读按]|根据|按照|依据|读取|参考|参照|基于|总结|翻译|查看|看看|对比|比较|合并|删除|删掉|[找收提]到)` + toName)
	beforeInside = lazyPattern(`(?i)\b(in|inside|from|out of)` + toName)
	afterInside  = lazyPattern(`^["”」’》'\x60\s]*(文件|文档|表格?)?(里|中|内|的)`)
	savesAs      = lazyPattern(`(?i)\b(save|call|name) (it|that|the \w+)( as| to| in)? $|(另存|保存|存|命名)[为成到] *$`)
	betweenPeers = lazyPattern(`(?i)^["“”'\x60\s]*(,|，|、|和|与|及|跟|and|, and|&)["“”'\x60\s]*$`)
)

var (
	// partBreak matches the words that start a later part of a request, such as "and then".
	partBreak = lazyPattern(`(?i)[,;.] +(and +)?(then|also|afterwards|after that|finally)\b|\band then\b|, and\b|; |` +
		`\band (?:delete|remove|move|rename|add|append|export|copy|e-?mail|send|upload)\b|并(发[给送到邮]|上传|删)|` +
		`[，,。；]\s*(然后|接着|再|并且?|同时|另外|之后|最后|顺便)|然后|；`)
	// fileCount matches a number of files, as in "the three reports".
	fileCount = lazyPattern(`(?i)([2-9两三四五六七八九])\s*(?:份|篇|个文件)|` +
		`\b(?:the|these|those|all) ([2-9]|two|three|four|five|six|seven|eight|nine) \pL`)
)

// toName is what may stand between a name and the word that governs it.
const toName = `(\s+(the|a|an|new|file|folder|directory))*(一下|一个|一份|文件夹?|目录)*[\s:："“「‘《'\x60]*$`

// particles are the Chinese words after which a new file's name can start.
const particles = "到为成至入进叫作把将从建和与写存出据是个份"

// unspacedSpellings returns the names that a run of letters may end in, the likeliest first.
// Chinese has no spaces, so "保存为周报.md" is all one run.
func unspacedSpellings(run string) []string {
	var spellings []string
	stem := strings.TrimSuffix(run, path.Ext(run))
	for i, r := range stem {
		if r == '/' || r == '\\' {
			break
		}
		after := i + len(string(r))
		if strings.ContainsRune(particles, r) && after < len(stem) {
			spellings = append(spellings, run[after:])
		}
	}
	slices.Reverse(spellings)
	return append(spellings, run)
}

// assignRoles sorts the names by their place in the request, and gives each the role that the words around it show.
func (r *request) assignRoles() {
	slices.SortFunc(r.names, func(a, b name) int { return a.start - b.start })
	for i := range r.names {
		n := &r.names[i]
		n.role, n.inside = r.roleOf(*n)
		if i > 0 && r.arePeers(r.names[i-1], *n) {
			n.role = r.names[i-1].role
		}
	}
	// A missing file is an output unless it is plainly read, or another one is plainly the output.
	hasOutput := slices.ContainsFunc(r.names, func(n name) bool { return n.role == roleOutput })
	for i, n := range r.names {
		if n.path != "" || n.role != roleUnclear {
			continue
		}
		r.names[i].role = roleOutput
		isSaved := n.refusal != nil && saving().MatchString(r.text[:n.start])
		if hasOutput && n.inside && !isSaved {
			r.names[i].role = roleInput
		}
	}
	// In "add a.pdf to b.pdf and save it as c.pdf", b.pdf is only read.
	for i, n := range r.names[:max(0, len(r.names)-1)] {
		next := r.names[i+1]
		between := r.text[n.end:max(n.end, next.start)]
		if n.path != "" && n.role == roleOutput && next.path == "" && savesAs().MatchString(between) {
			r.names[i].role = roleInput
		}
	}
	for i := range r.folders {
		r.folders[i].role, r.folders[i].inside = r.roleOf(r.folders[i])
	}
}

// arePeers reports whether two names are joined as in "a.txt and b.txt", and so have the same role.
// A comma may start a new clause, so it does not join them if a space follows it, or if only the second file exists.
func (r *request) arePeers(previous, next name) bool {
	between := r.text[min(previous.end, next.start):next.start]
	startsClause := strings.Contains(between, ", ") || (strings.Contains(between, "，") && previous.path == "" && next.path != "")
	return betweenPeers().MatchString(between) && !startsClause
}

func (r *request) roleOf(n name) (found role, inside bool) {
	before := r.text[:n.start]
	after := r.text[n.end:]
	inside = beforeInside().MatchString(before) || afterInside().MatchString(after)
	switch {
	case beforeInput().MatchString(before):
		return roleInput, inside
	case beforeOutput().MatchString(before):
		return roleOutput, inside
	case afterInside().MatchString(after):
		return roleInput, inside
	}
	return roleUnclear, inside
}

// mayBeText reports whether a name may be a word inside a file that the request also names,
// as in "change logo.png to logo.svg in index.html".
func (r *request) mayBeText(n name) bool {
	return !n.inside && slices.ContainsFunc(r.names, func(other name) bool { return other.path != "" && other.inside })
}

// existing returns the named files that are there, except those that its commands run.
func (r *request) existing() []name {
	return filter(r.names, func(n name) bool { return n.path != "" && !r.runs(n.path) })
}

// firstOutput returns the name of the first file that the request asks to have made, or nothing.
func (r *request) firstOutput() string {
	for _, n := range r.names {
		if n.role == roleOutput {
			return n.text
		}
	}
	return ""
}

// runs reports whether one of the request's commands runs a file as its script.
func (r *request) runs(file string) bool {
	return slices.ContainsFunc(r.commands, func(c command) bool { return c.script == file })
}

// namedIn returns the names that occur in a part of the request.
func namedIn(part string, names []name) []name {
	return filter(names, func(n name) bool { return strings.Contains(part, n.text) })
}

func pathsOf(names []name) []string {
	var paths []string
	for _, n := range names {
		paths = append(paths, n.path)
	}
	return distinct(paths)
}

// words returns the request without its files and commands, for searching.
func (r *request) words() string {
	text := r.text
	for _, c := range r.commands {
		text = strings.ReplaceAll(text, c.text, " ")
	}
	return r.withoutNames(text)
}

// withoutNames blanks the request's files out of a text, the longest first, since one may end in another.
func (r *request) withoutNames(text string) string {
	names := filter(append(slices.Clone(r.names), r.template), func(n name) bool { return n.text != "" })
	slices.SortStableFunc(names, func(a, b name) int { return len(b.text) - len(a.text) })
	for _, n := range names {
		text = strings.ReplaceAll(text, n.text, " ")
	}
	return text
}

// quotes returns the texts that stand in quotation marks.
func (r *request) quotes() []string {
	var found []string
	for _, match := range quoted().FindAllStringSubmatch(r.text, -1) {
		found = append(found, strings.Join(match[1:], ""))
	}
	return found
}

// isQuoted reports whether a span lies in a quotation that holds more than it.
func (r *request) isQuoted(start, end int) bool {
	return slices.ContainsFunc(quoted().FindAllStringIndex(r.text, -1), func(q []int) bool {
		inner := strings.Trim(r.text[q[0]:q[1]], " \"'“”「」‘’《》")
		return q[0] <= start && end <= q[1] && len(inner) > end-start
	})
}

// firstPart returns the request up to its first "then" or "并".
func (r *request) firstPart() string {
	later := r.laterParts()
	if len(later) == 0 {
		return r.text
	}
	return r.text[:strings.Index(r.text, later[0])]
}

// laterParts returns what follows each "then" or "并" of the request.
func (r *request) laterParts() []string {
	joints := filter(partBreak().FindAllStringIndex(r.text, -1), func(span []int) bool {
		return !r.isQuoted(span[0], span[1]) && !r.joinsNames(span[0], span[1])
	})
	var parts []string
	for i, joint := range joints {
		end := len(r.text)
		if i+1 < len(joints) {
			end = joints[i+1][0]
		}
		parts = append(parts, strings.TrimLeft(r.text[joint[0]:end], ",;.，。； "))
	}
	return filter(parts, func(part string) bool { return len(terms(part)) > 0 })
}

var (
	beforeListed = lazyPattern(`(?i)^[ ,]*(是|加上|接上?|the|then|finally|last|comes)? *$`)
	afterListed  = lazyPattern(`(?i)^ *([,.，。；;]|$|(and|into|to|as|in|last|together)\b|[合拼])`)
)

// joinsNames reports whether a word such as "then" only stands between two files of a list, as in "a.pdf, then b.pdf".
func (r *request) joinsNames(start, end int) bool {
	follows := slices.ContainsFunc(r.names, func(n name) bool {
		return n.start >= end && beforeListed().MatchString(r.text[end:n.start]) && afterListed().MatchString(r.text[n.end:])
	})
	return follows && slices.ContainsFunc(r.names, func(n name) bool { return n.end <= start }) &&
		!joinsWithVerb().MatchString(r.text[start:end])
}

var joinsWithVerb = lazyPattern(`(?i)delete|remove|move|rename|add|append|export|copy|mail|send|upload|发|上传|删`)

// count returns how many files the request says that there are, or zero.
func (r *request) count() int {
	match := fileCount().FindStringSubmatch(r.words())
	if match == nil {
		return 0
	}
	word := strings.ToLower(match[1] + match[2])
	if n, err := strconv.Atoi(word); err == nil {
		return n
	}
	return 1 + slices.IndexFunc(spelledNumbers[:], func(spellings string) bool {
		return slices.Contains(strings.Fields(spellings), word)
	})
}

var (
	questionMark = lazyPattern(`[?？]|哪|(?i)\bwhich (one|of)\b`)
	// politeOrder matches the ways of putting an order as a question, such as "could you".
	politeOrder = lazyPattern(`(?i)\b(you|could we|can we)\b|帮|给我|替我|麻烦|能不能|能否|可不可以|可以吗|[行好]吗`)
)

// isQuestion is true of a request that looks for something among files, and so does not want them all.
func (r *request) isQuestion() bool {
	return questionMark().MatchString(r.text) && !politeOrder().MatchString(r.text)
}

var (
	changeOrder = lazyPattern(`(?i)(^|[,.;:?] +|\b(and|please|then|you) )(fix|repair|change|update|correct|` +
		`replace|rename|remove|delete|set)\b|` +
		`(并|帮我|帮忙|请|然后|再|给我)(修|改|删)|[修改]好|[修改]一下|(改[成为]|换成|删掉|去掉)[^了]`)
	howTo   = lazyPattern(`(?i)\b(how|should|would happen|what if)\b|怎[么样]|如何|会不会|要不要|是否|如果`)
	seeking = lazyPattern(`(?i)\b(find|look up|search)\b|^(what|when|who|where|which)\b|[找查搜](一?下|出|到|找|查|一)`)
)

// ordersChange reports whether the request tells kidglove to change something, which no answer would do.
func (r *request) ordersChange() bool {
	words := strings.TrimSpace(r.words())
	return changeOrder().MatchString(words) && !howTo().MatchString(words)
}

// seeksFact reports whether the request asks for something that it does not say itself.
func (r *request) seeksFact() bool {
	words := strings.TrimSpace(quoted().ReplaceAllString(r.words(), " "))
	return (r.isQuestion() && questionMark().MatchString(words)) || seeking().MatchString(words)
}

// isChinese reports whether a text is mostly Chinese. Any kana marks it as Japanese.
func isChinese(text string) bool {
	han, others := 0, 0
	for _, r := range text {
		switch {
		case unicode.In(r, unicode.Hiragana, unicode.Katakana):
			return false
		case unicode.Is(unicode.Han, r):
			han++
		case unicode.IsLetter(r):
			others++
		}
	}
	return han > 0 && han*5 >= others // a character says about as much as five letters
}

// localized returns whichever of two texts is in the language of the request.
func (r *request) localized(english, chinese string) string {
	if isChinese(r.words()) {
		return chinese
	}
	return english
}

// language tells the model which language to write in. Small models need its name.
func (r *request) language() string {
	if isChinese(r.words()) {
		return "Write in Chinese (中文), unless the request names another language."
	}
	return "Write in the language of the request, unless it names another."
}
