package guide

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// A small model that does not see how to make an edit makes a different one. So an edit is kept only
// if the request has the words that it adds, and is repeated on the other lines that the request covers.

var (
	unit    = lazyPattern(`\p{Han}|[^\P{L}\p{Han}]+|\d+`)
	removal = lazyPattern(`(?i)\b(remove|delete|drop|take|strike|cut|clear|erase|strip|rid|left|no longer|cancel\w*)\b|` +
		`删|去掉|去除|移除|拿掉|清空|划掉|不要了?|取消|离职`)
	ticking = lazyPattern(`(?i)\b(done|tick|check off|completed?|finished)\b|完成|做完|勾`)
	toggle  = lazyPattern(`(?i)\b((en|dis)able|on|off|(un)?comment|tick|mark|done|completed?|finished)\b|做完|开启|` +
		`打开|关闭|关掉|启用|禁用|注释|勾|完成`)
	misspelt  = lazyPattern(`(?i)typo|spell|错别?字|笔误|拼写`)
	singleOut = lazyPattern(`(?i)\b(first|second|third|last|only|line)\b|第|最后|只|仅`)
)

// units returns the words and numbers of a text, and each Chinese character by itself.
func units(text string) []string { return unit().FindAllString(strings.ToLower(text), -1) }

// ungrounded says why the request does not bear out a change from old to replacement, if it does not.
func (j *job) ungrounded(old, replacement string) string {
	said := j.Request + "\n" + j.Earlier
	added := without(units(replacement), units(old))
	removed := without(units(old), units(replacement))
	// Figures have a check of their own, which knows that "three" may become 3.
	unasked := filter(without(added, units(said)), func(word string) bool {
		return !unicode.IsDigit(rune(word[0])) && !slices.Contains(terms(said), stem(word))
	})
	if toggle().MatchString(said) {
		unasked = without(unasked, strings.Fields("true false on off yes no x"))
	}
	if misspelt().MatchString(said) {
		unasked = filter(unasked, func(word string) bool {
			return !slices.ContainsFunc(removed, func(other string) bool { return spelledAlike(word, other) })
		})
	}
	if len(unasked) > 0 {
		return "the request does not ask for " + shortList(unasked)
	}
	onlyRemoves := len(added) == 0 && len(removed) > 0
	isSpelledOut := len(units(replacement)) > 0 && len(common(removed, units(said))) > 0 && !toggle().MatchString(said)
	if onlyRemoves && !removal().MatchString(said) && !isSpelledOut {
		return "the request does not ask to remove " + shortList(removed)
	}
	return ""
}

// spelledAlike is true of words that differ in at most two letters, in whatever order those stand.
func spelledAlike(a, b string) bool {
	balance := map[rune]int{}
	for _, r := range a {
		balance[r]++
	}
	for _, r := range b {
		balance[r]--
	}
	differences := 0
	for _, n := range balance {
		differences += max(n, -n)
	}
	return differences <= 2
}

// extendToOtherLines repeats a change of one word that the request names in all the file's other lines with that word,
// unless the request singles a line out. Asked to change USD to EUR, a small model changes the first.
func (j *job) extendToOtherLines(s source, splices []splice) []splice {
	if len(splices) == 0 || singleOut().MatchString(j.request.words()) {
		return splices
	}
	old, replacement := j.changedPhrase(s.text, splices[0])
	// A number is too common to be the same thing wherever it stands.
	if !strings.ContainsFunc(old, unicode.IsLetter) {
		return splices
	}
	everywhere := wordSplices(s.text, old, replacement)
	others := filter(everywhere, func(sp splice) bool { return !slices.ContainsFunc(splices, sp.overlaps) })
	all := linesOf(s.text)
	// If the first line has words of the request that another lacks, the request meant that line alone.
	cues := common(terms(j.request.words()), terms(all.at(splices[0].start).label))
	for _, other := range others {
		if len(without(cues, terms(all.at(other.start).label))) > 0 {
			return splices
		}
	}
	return append(splices, others...)
}

var piece = lazyPattern(`(?s)\p{Han}|[^\P{L}\p{Han}]+|\d+|.`)

// changedPhrase returns the words of the request that a splice changes, and what they become, as "3 May" and "17 May"
// where only the 3 differs. It returns nothing if the request does not spell out both.
func (j *job) changedPhrase(text string, sp splice) (old, replacement string) {
	l := linesOf(text).at(sp.start)
	if sp.end > l.start+len(l.text) {
		return "", ""
	}
	before := piece().FindAllString(l.text, -1)
	after := piece().FindAllString(text[l.start:sp.start]+sp.text+text[sp.end:l.start+len(l.text)], -1)
	head, tail := commonEnds(before, after)
	phrase := func(pieces []string, head, tail int) string {
		return strings.TrimSpace(strings.Join(pieces[head:len(pieces)-tail], ""))
	}
	areSaid := func(head, tail int) bool {
		return containsWord(j.Request, phrase(before, head, tail)) && containsWord(j.Request, phrase(after, head, tail))
	}
	if !areSaid(head, tail) {
		return "", ""
	}
	for head > 0 && areSaid(head-1, tail) {
		head--
	}
	for tail > 0 && areSaid(head, tail-1) {
		tail--
	}
	return phrase(before, head, tail), phrase(after, head, tail)
}

var newValue = lazyPattern(`(?i)(?:\bto |[改换调设][成为到至]|[置整新]为) *["“]?([\w.:-]*\d[\w.,:-]*)`)

// unmetValues returns the values with a figure that the request asks for, as in "to 25", and that the edited
// files lack. Asked for two changes, a small model often makes one.
func (j *job) unmetValues(edited string) []string {
	if len(j.request.laterParts())+len(j.request.commands) > 0 {
		return nil // a later action may bring them, or the check judges
	}
	var unmet []string
	for _, match := range newValue().FindAllStringSubmatch(j.request.words(), -1) {
		if value := strings.TrimRight(match[1], ".,:"); len(invented(value, edited)) > 0 {
			unmet = append(unmet, value)
		}
	}
	return unmet
}

var setting = lazyPattern(`(?m)^[ \t]*(?:#define +(\w+) |"?([\pL_][\pL\pN_.-]*)"? *[=:] *\S)`)

// settingWords has, for common settings, the words that requests and files use for each.
const settingWords = `time.?out|wait|超时|等待
port|端口
host|server|addr|url|\bip\b|主机|地址|服务器
retr[yi]|attempt|tries|重试
debug|调试
log|verbos|日志
user|login|account|用户|账号
pass|secret|密码
version|release|版本
thread|worker|concurren|线程|并发
lang|locale|语言
path|dir|folder|路径|目录
size|limit|max|大小|上限|最大
interval|every|period|间隔
name|title|call|名|标题`

// otherSetting says why a line is not the one that the request means, if it sets something that the request does not
// speak of. Asked for a setting that the file lacks, a small model changes another.
func (j *job) otherSetting(line string) string {
	match := setting().FindStringSubmatch(line)
	said := strings.ToLower(j.request.words() + " " + j.earlier())
	own := strings.ToLower(wordBoundary().ReplaceAllString(line, "$1 $2"))
	isShared := func(word string) bool { return strings.Contains(said, stem(word)) }
	if match == nil || slices.ContainsFunc(terms(own), isShared) || containsWord(said, strings.ToLower(match[1]+match[2])) {
		return ""
	}
	isKnown := false
	for words := range strings.SplitSeq(settingWords, "\n") {
		pattern := regexp.MustCompile(words)
		if pattern.MatchString(said) && pattern.MatchString(own) {
			return ""
		}
		isKnown = isKnown || pattern.MatchString(said)
	}
	if !isKnown { // the request may have its own word for the setting
		return ""
	}
	return fmt.Sprintf("the request does not speak of %s", match[1]+match[2])
}
