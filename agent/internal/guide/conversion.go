package guide

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// This file reads from a request what the action convert needs: an encoding, pages, or an archive.

const (
	encodingNames = `\b(?:utf[- ]?(?:8|16(?:[lb]e)?)|gbk|gb[- ]?(?:2312|18030)|big[- ]?5|shift[-_ ]?jis|euc-?(?:jp|kr)|` +
		`windows-1252|cp(?:936|1252)|latin-?1)\b`
	pageRange = `\d+(?:\s*(?:-|–|~|to|through|到|至|页到第|页至第|到第|至第)\s*\d+)?`
	pageList  = pageRange + `(?:\s*(?:, and|,|，|and|页?[、和与及]第?)\s*` + pageRange + `)*`
	// pageNames has a group for each way of naming pages: a list in English or Chinese, or the first so many.
	pageNames = `\bpages?\s*(` + pageList + `)|第?\s*(` + pageList + `)\s*页|` +
		`\bfirst (\w+ )?pages?\b|前\s*(\d+|[两二三四五六七八九])\s*页|第([一二三四五六七八九])页|首页`
)

var (
	encodingName = lazyPattern(`(?i)` + encodingNames)
	withMark     = lazyPattern(`(?i)\b(bom|sig)\b`)
	withoutMark  = lazyPattern(`(?i)(\b(no|without( an?| the)?)|无|不带|不要|去掉) *bom\b`)
	elsewhere    = lazyPattern(`(?i)\b(copy|copies|new|original)\b|副本|另存|复制|新|原文件|[放存出][到至进在]`)
	keepsName    = lazyPattern(`(?i)\b(original|no new) (file ?)?names?|\b(overwrit|replac)\w+ the original|` +
		`new (system|server|app)\w*|` +
		`原文件名|(覆盖|直接改|替换)原文件|[在改]原文件上?|新(系统|电脑|平台)|重新|不[用要](另存|副本)`)
	intoNewFolder = lazyPattern(`(?i)[放存出][到至进在] *[^，。]+(目录|文件夹|/)|` +
		`\b(put|save|write|copies)\b.*\b(in|into|to|under) .*(folder|directory|/)`)
	// beforeSource and afterSource mark an encoding as the one that the files have now.
	beforeSource = lazyPattern(`(?i)(\b(is|are|from|were|was|currently)( in| all| still| encoded| saved| now)*|[是从把]|这些)\s*$`)
	afterSource  = lazyPattern(`(?i)^[- ]*(encoded|files?|texts?|(编码)?的?文[件本])`)

	unpacking  = lazyPattern(`(?i)\b(unzip|unpack|extract|decompress|uncompress)\b|解压|解开`)
	packing    = lazyPattern(`(?i)\b(zip|compress)\b|打包|压缩[成为到]`)
	thisFolder = lazyPattern(`(?i)\bhere\b|\b(this|the current) (folder|directory)|当前|这里`)
	intoFolder = lazyPattern(`(?i)\b(to|into|in|under)\b|[到至进]`)

	joining = lazyPattern(`(?i)\b(merge|combine|join|concatenate|together|(one|single) (pdf|file|document))\b|` +
		`合并|合成|拼|并成|一[个份] *pdf`)
	rewording  = lazyPattern(`(?i)summar|translat|\b(write|draft|compare)\b|总结|摘要|概括|翻译|对比|写`)
	asPictures = lazyPattern(`(?i)(\b(to|into|as)( an?)? |[成为] *(一张)?)(png|image|picture|图片)`)
	pageWord   = lazyPattern(`(?i)\bpages?\b|\bsplit\b|页|拆`)
	pageName   = lazyPattern(`(?i)` + pageNames)
	// otherPages are the ways of speaking of pages that pageNames would misread, or pass over.
	otherPages = lazyPattern(`(?i)\b(remove|delete|drop|without|except|last|odd|even|after|before|end|onwards?|rest)\b|` +
		`删|去[掉除]|除了|最后|[后末]\s*\S?\s*页|奇数|偶数|[之以][后前]|开始|其余|页起`)
	pageSpan = lazyPattern(`(\d+)(?:\s*(?:-|–|~|to|through|页?[到至]第?)\s*(\d+))?`)

	// conversionWords have numbers that say nothing about which files are meant.
	conversionWords = lazyPattern(`(?i)` + encodingNames + `|` + pageNames)
)

// part returns the request narrowed to one of its parts. Given the whole text, it takes the first part,
// unless that leaves its output to the next, as in "merge a.pdf and b.pdf, and save it as c.pdf".
func (r *request) part(text string) *request {
	start := strings.Index(r.text, text)
	if text == r.text {
		text = r.firstPart()
		later := r.laterParts()
		isOutput := func(n name) bool { return n.role == roleOutput }
		if len(later) > 0 && !slices.ContainsFunc(namedIn(text, r.names), isOutput) && onlySaves().MatchString(later[0]) {
			text = r.text[:strings.Index(r.text, later[0])+len(later[0])]
		}
	}
	within := func(names []name) []name {
		names = filter(names, func(n name) bool { return start <= n.start && n.end <= start+len(text) })
		for i := range names {
			names[i].start -= start
			names[i].end -= start
		}
		return names
	}
	return &request{
		text: text, names: within(r.names), folders: within(r.folders), commands: r.commands, template: r.template,
	}
}

var onlySaves = lazyPattern(`(?i)^(and |then |然后|再|并)*(save|name|call|保存|存|命名)`)

// recodes reports whether the request names an encoding, other than as text inside a file.
func (r *request) recodes() bool {
	asText := slices.ContainsFunc(r.existing(), func(n name) bool {
		return n.inside && !strings.HasPrefix(strings.TrimSpace(r.text[n.end:]), "的编码")
	})
	return !asText && encodingName().MatchString(r.words())
}

// targetEncoding returns the encoding that stands after a word such as "to", or else the last one, unless
// the request says that the files have it now.
func (r *request) targetEncoding() string {
	words := r.words()
	var plain, other string
	for _, at := range encodingName().FindAllStringIndex(words, -1) {
		before := strings.TrimRight(markFirst().ReplaceAllString(words[:at[0]], ""), " ") + " "
		said := strings.ToLower(words[at[0]:at[1]])
		switch {
		case beforeOutput().MatchString(before):
			plain = said
		case !beforeSource().MatchString(before) && !afterSource().MatchString(words[at[1]:]):
			other = said
		}
	}
	target := cmp.Or(plain, other)
	if strings.HasSuffix(target, "8") && withMark().MatchString(words) && !withoutMark().MatchString(words) {
		return "utf-8-bom"
	}
	return target
}

// markFirst matches the Chinese way of asking for a byte order mark, which comes before the encoding's name.
var markFirst = lazyPattern(`(?i)(不?带|无) *bom *的? *$`)

func isArchive(file string) bool { return extension(file) == ".zip" }

// isPlainText goes by the name alone.
func isPlainText(file string) bool {
	return !isDocument(file) && !slices.Contains(binaryFormats, extension(file))
}

func (r *request) unpacks() bool {
	named := slices.ContainsFunc(r.existing(), func(n name) bool { return isArchive(n.path) && !n.inside })
	described := len(r.names) == 0 && archiveWord().MatchString(r.text)
	return (named || described) && unpacking().MatchString(r.words())
}

var archiveWord = lazyPattern(`(?i)zip|archive|压缩包|解压`)

func (r *request) packs() bool {
	outputs := filter(r.names, func(n name) bool { return n.role == roleOutput })
	if len(outputs) > 0 {
		isRenamed := slices.ContainsFunc(r.existing(), func(n name) bool { return isArchive(n.path) && n.role != roleOutput })
		return slices.ContainsFunc(outputs, func(n name) bool { return isArchive(n.text) }) && !isRenamed
	}
	return packing().MatchString(r.words())
}

// pagedFormat is the format that pages are to be saved in, when no output is named.
func (r *request) pagedFormat(source string) string {
	if asPictures().MatchString(r.words()) {
		return ".png"
	}
	if r.isQuestion() {
		return ""
	}
	return cmp.Or(r.targetFormat(), extension(source))
}

// targetFormat returns the format that stands after a word such as "to", or nothing.
func (r *request) targetFormat() string {
	said := strings.Join(targetKind().FindAllString(r.words(), -1), " ")
	targets := request{text: pluralKind().ReplaceAllString(said, "$1")}
	return targets.format("")
}

var (
	pluralKind = lazyPattern(`(?i)\b(pdf|csv|png|jpg|zip)s\b`)
	targetKind = lazyPattern(`(?i)(\b(to|into|as)( an?| one)?( single)?|[成为](一个|一份)?|导出|转一?[个份下]?)\s*\.?[a-z]+|` +
		`\b(make|create|need|want|generate|produce)( me)?( an?)? pdfs?( cop\w+| versions?)? (of|from)\b`)
)

// sourceKinds returns the extensions of the files to convert, which the request may give by their format's name.
func (r *request) sourceKinds() []string {
	words := targetKind().ReplaceAllString(strings.ToLower(r.words()), " ")
	var kinds []string
	for _, match := range namedKind().FindAllStringSubmatch(words, -1) {
		kinds = append(kinds, "."+match[1]+match[2])
	}
	for _, match := range pluralKind().FindAllStringSubmatch(words, -1) {
		kinds = append(kinds, "."+match[1])
	}
	for _, word := range formatName().FindAllString(words, -1) {
		kinds = append(kinds, "."+cmp.Or(formatAliases[word], word))
	}
	for current, older := range map[string]string{".docx": ".doc", ".xlsx": ".xls"} {
		if slices.Contains(kinds, current) && !strings.Contains(words, current[1:]) { // "Word files" are both
			kinds = append(kinds, older)
		}
	}
	return without(kinds, []string{".old"}) // the old files are not the .old files
}

// pages returns the pages that the request names, as in "2-4,7", or nothing if it means them all.
func (r *request) pages() (string, error) {
	words := r.words()
	if !pageWord().MatchString(words) || (asPictures().MatchString(words) && !pageName().MatchString(words)) {
		return "", nil
	}
	var spans []string
	for _, match := range pageName().FindAllStringSubmatch(words, -1) {
		list := match[1] + match[2]
		count := strings.TrimSpace(match[3] + match[4])
		switch {
		case list != "":
			for _, span := range pageSpan().FindAllStringSubmatch(list, -1) {
				spans = append(spans, strings.TrimSuffix(span[1]+"-"+span[2], "-"))
			}
		case count != "":
			spans = append(spans, "1-"+inDigits(count))
		default:
			spans = append(spans, inDigits(cmp.Or(match[5], "1")))
		}
	}
	rest := pageName().ReplaceAllString(words, " ")
	if len(spans) == 0 || otherPages().MatchString(words) || len(figures(rest)) > 0 || strings.Contains(rest, "页到") {
		return "", notDone(`the guided loop takes pages only by their numbers; name those to keep, as in "pages 2-5"`)
	}
	return strings.Join(spans, ","), nil
}

// inDigits rewrites a small number that is spelled out.
func inDigits(word string) string {
	at := slices.IndexFunc(spelledNumbers[:], func(spellings string) bool {
		return slices.Contains(strings.Fields(spellings), strings.ToLower(word))
	})
	if at < 0 {
		return word
	}
	return fmt.Sprint(at + 1)
}

var (
	// placedAfter matches what stands between two names of which the first comes second.
	placedAfter = lazyPattern(`(?i)\b((to|at|onto|on) the (end|back) of|after|behind)( the)? *$`)
	appending   = lazyPattern(`(?i)\b(append|attach|add) *$`)
	plainTo     = lazyPattern(`(?i)^ *(to|onto) *$`)
	placing     = lazyPattern(`[在到至] *$`)
	placedBack  = lazyPattern(`^ *的?([之最]?后|末尾|结尾)`)
	placedFirst = lazyPattern(`(?i)^ *((goes|comes|should be|must be) )?(first\b|at the (front|start|beginning)\b|` +
		`in front\b|on top\b|` +
		`要?[放排]?在?(最前|开头|第一)|[作做当]为?封面)`)
	placedLast = lazyPattern(`(?i)^ *((goes|comes|should be|must be) )?(last\b|at the (end|back)( *[,.]|$| and)|要?[放排]在?(最后|末尾))`)
)

// inJoiningOrder returns the named files as the request lists them, except where it gives one a
// place, as in "a.pdf after b.pdf" or "b.pdf first".
func (r *request) inJoiningOrder() []name {
	named := r.existing()
	order := pathsOf(named)
	moveTo := func(file string, place func() int) {
		order = without(order, []string{file})
		order = slices.Insert(order, place(), file)
	}
	for i, n := range named {
		after := r.text[n.end:]
		if placedFirst().MatchString(after) {
			moveTo(n.path, func() int { return 0 })
		}
		if placedLast().MatchString(after) {
			moveTo(n.path, func() int { return len(order) })
		}
		if i+1 == len(named) || named[i+1].path == n.path {
			continue
		}
		next := named[i+1]
		between := r.text[n.end:next.start]
		follows := placedAfter().MatchString(between) ||
			(appending().MatchString(r.text[:n.start]) && plainTo().MatchString(between)) ||
			(placing().MatchString(between) && placedBack().MatchString(r.text[next.end:]))
		if follows {
			moveTo(n.path, func() int { return slices.Index(order, next.path) + 1 })
		}
	}
	slices.SortStableFunc(named, func(a, b name) int { return slices.Index(order, a.path) - slices.Index(order, b.path) })
	return named
}
