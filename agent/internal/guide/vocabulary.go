package guide

import (
	"slices"
	"strings"
	"unicode"
)

// These lists hold the words that are known to be harmless. A word that they lack costs a question to the model,
// where one that a list of harmful words lacked would give a wrong result.

const (
	// framing are the words with which any query is asked for and saved.
	framing = `\b(please|thanks?( you)?( a lot)?|hi|hello|tell|give|show\w*|find|get|make|work out|calculate|compute|check|see|` +
		`look|need|want|like|know|help|use|using|according|based|take|pull|pick|filter|copy|extract|list\w*|summar\w+|` +
		`sav(e|ed|ing)|write|put|store|export|create|call(ed)?|names?|results?|answer|figures?|numbers?|how (much|many)|` +
		`(spread|work)?(sheet|book)s?|tables?|files?|folder|data|columns?|rows?|records?|entries|lines|everyone|people|` +
		`(in )?totals?|altogether|overall|combined?|merge|join|together|across|new (file|table|sheet))\b|` +
		`帮[我忙]|麻烦|请问|谢谢|告诉|知道|了解|看[看下]|[算查看]一?下|算[算出]|统计|计算|汇总|[一总]共|合计|总[计额数和]|多少|分别|` +
		`[筛挑]选?出?来?|[列找]出来?|列到|[导输]出|[另保]存|[存写做放][到成为入进]|生成|[根数]据|结[合果]|合并成?|文件夹?|` +
		`工作表|表格|名单|明细|记录|数字|一[下个份张]|哪些|所有|全部|那边|可以|然后|其中|以及|需要|所在|什么|情况`

	// smallWords and smallCharacters say nothing by themselves, but may stand inside a phrase that does.
	smallWords = " a an the of in on at to for from into with as and so then also by it its this that these those there " +
		"here i me my we us our you your they them their s m d ll re ve is are am was were be been do does did has have " +
		"had can could would will what which who whose where how all any just only still one up out " +
		"go goes went took takes bring brought got "
	smallCharacters = particleCharacters + "个些这那它们我你他请帮想给要有为到成共总算查看列存表里中内上下出来" +
		"人谁哪几数笔条次单行位名家张份种款还再并且也就都各每按分做所只仅您咱能"
	// particleCharacters are not shown at either end of a phrase.
	particleCharacters = "的了吗呢吧啊是在把将从和与及里中我有"
)

// A usage is a set of words, with whether a plan does what they ask for.
type usage struct {
	words  string
	isUsed bool
}

func (q *planner) usages() []usage {
	sql := q.sql()
	has := func(parts ...string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(sql, part) })
	}
	tests := func(sign string) bool {
		return slices.ContainsFunc(q.conditions, func(c condition) bool { return strings.Contains(c.label, " "+sign+" ") })
	}
	isRanked := q.sortBy.sql != ""
	isComparison := q.from.isComparison
	found := []usage{
		{framing, true},
		{formatName().String(), true},
		{tableCount().String(), true},
		{calculationWords()["sum"] + `|\btally\b`, has("SUM(", "COUNT(")},
		{calculationWords()["count"], has("SUM(", "COUNT(")},
		{calculationWords()["average"], has("AVG(")},
		{`\b(amount|size|quantity|volume)s?\b`, has("SUM(", "AVG(")},
		{differentOne().String(), has("DISTINCT ")},
		{calculationWords()["maximum"], has("MAX(")},
		{calculationWords()["minimum"], has("MIN(")},
		{direction().String() + `|` + ranking().String() + `|\b(first|selling|order)\b|[排前]`, isRanked},
		{`到[低高小大少多早晚]`, isRanked},
		{singleRow().String(), len(q.groups) == 0},
		{`\b(per|each|every|break\w*|down|group\w*|compare)\b|分组|对比|按照`, len(q.groups) > 0 || has("AVG(")},
		{money().String(), has(" * ")},
		{excluding, tests("≠")},
		{`\b(or|either)\b|或者?`, tests("/")},
		{`\bboth\b`, len(q.conditions) > 1 || isComparison},
		{openEnded().String() + `|\b(between|through|during)\b|期间`, has("substr(")},
		{`出现|对一下|对不上|找不到`, isComparison},
	}
	for _, words := range comparisonWords() {
		found = append(found, usage{`\w*(` + words + `)\w*`, isComparison})
	}
	for _, c := range comparisons() {
		words := strings.TrimSuffix(c.before+"|"+c.after, "|")
		found = append(found, usage{words, tests(c.sign)})
	}
	for _, g := range dateGroups() {
		found = append(found, usage{g.words, slices.ContainsFunc(q.groups, g.made)})
	}
	for _, t := range topics() {
		isUsed := slices.ContainsFunc(q.columnsOn(t), func(c column) bool { return has(quoteName(c.name)) })
		found = append(found, usage{`\w*(` + t.said + `)\w*`, isUsed})
	}
	return append(found, usage{`\d[\d,.]* ?(%|[千万亿]|k\b)?[元块分岁天件]?`, true}) // chooseBounds has seen to numbers
}

// excluding are the words that leave rows out.
const excluding = `\b(not|non?|except|exclud\w+|without|other than|but|apart|ignor\w+|leav\w+ out|yet|counting)\b|\w+n't|` +
	`不[算含是计要]|不包[括含]|[排剔扣]除|除[了去]|去掉|[以之除]外|[非没未]`

// usedNames returns the names of the table, and those of the columns and values that the plan accounts for.
// A column that a figure leaves aside is not among them, unless it only numbers the rows.
func (q *planner) usedNames() string {
	names := []string{q.from.label}
	for _, c := range q.from.columns {
		if strings.Contains(q.sql(), quoteName(c.name)) || q.from.isKey(c) {
			names = append(append(names, c.name), c.nouns...)
		}
	}
	for _, c := range q.conditions {
		names = append(names, c.label)
	}
	return strings.ToLower(strings.Join(names, " "))
}

var (
	// wordOrCharacter matches the units in which a request is accounted for.
	wordOrCharacter = lazyPattern(`\p{Han}|[^\P{L}\p{Han}]+(n't)?`)
	// stretch matches what stands between accounted words and punctuation.
	stretch = lazyPattern(`[\pL'’-]+( [\pL'’-]+)*`)
)

// unaccounted returns the request's words, with those blanked that the plan accounts for.
func (q *planner) unaccounted(names string) string {
	rest := []byte(q.words)
	blank := func(start, end int) { copy(rest[start:end], strings.Repeat("|", end-start)) }
	for _, u := range filter(q.usages(), func(u usage) bool { return u.isUsed }) {
		for _, at := range lazyPattern(u.words)().FindAllStringIndex(q.words, -1) {
			splitsWord := (at[0] > 0 && isWordByte(q.words[at[0]-1]) && isWordByte(q.words[at[0]])) ||
				(at[1] < len(q.words) && isWordByte(q.words[at[1]]) && isWordByte(q.words[at[1]-1]))
			if !splitsWord {
				blank(at[0], at[1])
			}
		}
	}
	known := append(terms(names), wordOrCharacter().FindAllString(names, -1)...)
	units := wordOrCharacter().FindAllStringIndex(q.words, -1)
	for i, at := range units {
		word := q.words[at[0]:at[1]]
		switch {
		case !isChinese(word):
			root := strings.TrimSuffix(strings.TrimSuffix(word, "ing"), "ed")
			if len(common(known, []string{word, stem(word), root})) > 0 {
				blank(at[0], at[1])
			}
		case i > 0 && slices.Contains(known, q.words[units[i-1][0]:at[1]]): // one character may be part of any word
			blank(units[i-1][0], at[1])
		}
	}
	return string(rest)
}

// leftOver returns the phrases of the request that the plan does not account for.
func (q *planner) leftOver() []string {
	names := q.usedNames()
	rest := q.unaccounted(names)
	var phrases []string
	for _, at := range stretch().FindAllStringIndex(rest, -1) {
		text := rest[at[0]:at[1]]
		words := filter(wordOrCharacter().FindAllStringIndex(text, -1), func(word []int) bool {
			return !isSmall(text[word[0]:word[1]], names)
		})
		if len(words) == 0 {
			continue
		}
		start, end := at[0]+words[0][0], at[0]+words[len(words)-1][1]
		if isChinese(text) { // a small character may be half of a word, as in 上海
			trimmed := strings.TrimFunc(text, func(r rune) bool {
				return unicode.IsSpace(r) || strings.ContainsRune(particleCharacters, r)
			})
			start = at[0] + strings.Index(text, trimmed)
			end = start + len(trimmed)
		}
		phrases = append(phrases, q.withContext(start, end, names))
	}
	return distinct(phrases)
}

// isSmall reports whether a word means too little to be left over by itself, as 店 does beside a column 门店.
func isSmall(word, names string) bool {
	return strings.Contains(smallWords, " "+word+" ") || (isChinese(word) && strings.Contains(smallCharacters+names, word))
}

var (
	nextNoun   = lazyPattern(`^(( of)? [a-z]+|\p{Han}{2,4})`)
	linkBefore = lazyPattern(`\b(is|are|was|were) $`)
)

// withContext returns a phrase with the "were" before it, and with a noun of the table that follows it.
// The model cannot judge 老 without 客户, or "escalated" without "tickets".
func (q *planner) withContext(start, end int, names string) string {
	noun := []rune(nextNoun().FindString(q.words[end:]))
	for len(noun) > 0 && overlap(string(noun), names) < 1 {
		if !isChinese(string(noun)) {
			noun = nil
			break
		}
		noun = noun[:len(noun)-1]
	}
	return linkBefore().FindString(q.words[:start]) + q.words[start:end] + string(noun)
}
