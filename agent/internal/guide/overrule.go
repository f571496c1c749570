package guide

import (
	"context"
	"slices"
	"strings"
)

// overrule returns the action to take in place of a chosen one that would only look like the
// result: a guessed figure, a retyped document, or a file with a new name and its old format.
func (j *job) overrule(ctx context.Context, part, chosen string, offered []action) string {
	isOffered := func(name string) bool {
		return slices.ContainsFunc(offered, func(a action) bool { return a.name == name })
	}
	own := j.request.part(part)
	mayPassFor := slices.Contains([]string{"write", "move", "edit", "replace"}, chosen) && j.hasTool("convert")
	makesNeedlessFile := (chosen == "write" || chosen == "export") && j.changesInPlace()
	switch {
	case isOffered("write") && chosen == "export" && j.keepsLastTable():
		return "write"
	case isOffered("append") && makesNeedlessFile && adding().MatchString(own.words()):
		return "append"
	case isOffered("edit") && makesNeedlessFile && j.request.ordersChange():
		return "edit"
	case isOffered("send") && chosen == "answer" && errand().MatchString(own.words()) && !own.isQuestion():
		return "send"
	case isOffered("edit") && chosen == "send" && j.request.ordersChange() && !sending().MatchString(j.request.words()):
		return "edit"
	case isOffered("query") && j.needsQuery(ctx, part, chosen):
		return "query"
	case isOffered("convert") && mayPassFor && own.recodes() && own.targetEncoding() != "" && len(j.created) == 0 &&
		!rewording().MatchString(own.words()):
		return "convert"
	case isOffered("export") && mayPassFor && j.onlyChangesFormat(own):
		return "export"
	case isOffered("compute") && (chosen == "answer" || chosen == "write") && j.needsCommand(part):
		return "compute"
	}
	return chosen
}

// changesInPlace reports whether the request names one file, and has no word of a new one.
func (j *job) changesInPlace() bool {
	r := &j.request
	return len(r.names) == 1 && len(r.existing()) == 1 && len(j.reports) == 0 &&
		!anotherFile().MatchString(r.words()) && !r.recodes() && r.targetFormat() == ""
}

var (
	// errand matches an order for something outside the workspace, which an answer would only pretend to carry out.
	errand = lazyPattern(`(?i)^\W*(please )?(book|order|buy|pay|call|phone|schedule|e-?mail|upload|download|install)\b|` +
		`^(请|帮我)*(订|预[订约]|买|转账|打电话|下载|安装|上传)(一|个|张|下|给| )|发邮件|发给`)
	anotherFile = lazyPattern(`(?i)\b(save|copy|new (file|doc\w*|version)|back ?up|draft|write|export)\b|存|副本|备份|新[文建的]|写|导出|生成`)
	adding      = lazyPattern(`(?i)^\W*(please )?(add|append) ([^u]|u[^p])|添加|追加|新增|[加补]上?一[条行句个]`)
)

var sending = lazyPattern(`(?i)\b(e-?mail|mail|send|print|upload|post|fax)\b|发[给送到邮]|打印|上传|邮件`)

var selecting = lazyPattern(`(?i)\b(only|where|whose|that|which|with|rows|filter|pull|from)\b|[筛挑只的]`)

// needsQuery reports whether a query must take the place of the action that the model chose. That one would copy
// every row, or guess a figure from a part of the table, and the job would pass for done.
func (j *job) needsQuery(ctx context.Context, part, chosen string) bool {
	inputs := j.inputs()
	mayMiss := slices.Contains([]string{"export", "write", "answer", "compute"}, chosen)
	if len(j.describedTables) > 0 && chosen != "compute" && len(j.files()) > len(filter(j.files(), isTable)) {
		// The request may well mean a document, which the model's action will find.
		best, _ := j.relevantFiles(ctx, j.request.words(), nil)
		mayMiss = mayMiss && (len(best) == 0 || isTable(best[0]))
	}
	if !mayMiss || !j.hasTables() || len(j.created)+len(j.queries) > 0 || len(filter(inputs, isTable)) < len(inputs) {
		return false
	}
	words := strings.ToLower(j.request.withoutNames(part))
	if asksCalculation(words) || (len(inputs) > 1 && joining().MatchString(words)) {
		return true
	}
	if chosen != "write" && (chosen != "export" || !selecting().MatchString(words)) {
		return false
	}
	words = conversionWords().ReplaceAllString(formatName().ReplaceAllString(words, " "), " ")
	table, err := j.profile(ctx, inputs[0], quoteText(inputs[0]))
	if err != nil {
		return false // the action will say what is wrong with the file
	}
	if chosen == "write" {
		const readableRows = 40
		q := &planner{plan: plan{from: table}, words: words}
		return table.rows > readableRows && (len(q.groupedThings()) > 0 || !isProse(j.request.firstOutput()))
	}
	values, _ := (&planner{job: j, plan: plan{from: table}, words: words}).mentionedValues(ctx)
	namesValue := slices.ContainsFunc(values, func(m mention) bool { return containsWord(words, strings.ToLower(m.value)) })
	hasBound := slices.ContainsFunc(bound().FindAllStringIndex(words, -1), func(at []int) bool {
		return signOf(words[:at[0]], words[at[1]:]) != ""
	})
	return namesValue || hasBound || len(spansIn(words)) > 0
}

var measuring = lazyPattern(`(?i)\b(how many|number of|count( the)?) (\w+ )?(lines|words|characters|bytes|times)\b|` +
	`\b(line|word) count|checksum|\b(md5|sha-?\d+)|(多少|几)个?(行|字|次)|[行字次]数|校验[和值码]|哈希`)

// needsCommand reports whether a part asks for a count or a checksum of a named file, which a model cannot get by reading.
// How many times something may be done is another question, so a Word file or a PDF is left to be read.
func (j *job) needsCommand(part string) bool {
	words := j.request.withoutNames(part)
	isRead := slices.ContainsFunc(j.request.existing(), func(n name) bool { return isProse(n.path) || isDocument(n.path) })
	match := measuring().FindString(words)
	countsTimes := strings.Contains(match, "times") || strings.Contains(match, "次")
	return match != "" && (!isRead || !countsTimes)
}
