package guide

import (
	"context"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/kidglove/kidglove/agent/internal/tokens"
)

const formExamples = `The forms of a new file:
- report: a new report, overview or digest, by topic, of all that the files say
- join: no new document; the files' texts are only put end to end, in order
- other: something particular, such as one fact, a list, a table, a letter or a translation
Examples:
Merge the team's updates into a monthly report {"document":"monthly report","form":"report"}
把上下两篇按顺序拼接起来 {"document":"全文","form":"join"}
从这些简历里找出每个人的电话 {"document":"电话清单","form":"other"}
把各组的简报合成一份月度总结 {"document":"月度总结","form":"report"}`

// chooseForm asks how several files become one: "report", "join" or "other". The model first
// names the document, which makes its choice more reliable.
func (j *job) chooseForm(ctx context.Context) (string, error) {
	if j.request.isQuestion() {
		return "other", nil
	}
	var reply struct{ Form string }
	shape := object(property{"document", anyText}, property{"form", oneOf("report", "join", "other")})
	prompt := j.prompt(formExamples, "What document does the request ask for, and in which form?")
	err := j.ask(ctx, prompt, shape, choiceTokens, &reply)
	return reply.Form, err
}

var (
	date     = lazyPattern(`(?i)\d{1,2}[-/.月]\d{1,2}|\d{4}|(周|星期)[一二三四五六日天]|\b(mon|tue|wed|thu|fri)`)
	endToEnd = lazyPattern(`(?i)顺序|拼接|原样|原封|concatenate|in order|end to end|one after|unchanged|verbatim`)
)

// areDated reports whether every source has a date or a day in its name or its first line.
func areDated(sources []source) bool {
	return !slices.ContainsFunc(sources, func(s source) bool {
		title, _, _ := strings.Cut(strings.TrimSpace(s.text), "\n")
		return !date().MatchString(path.Base(s.name) + " " + title)
	})
}

// draft returns the content of a new file.
func (j *job) draft(ctx context.Context, output string, sources []source) (string, error) {
	if isTable(output) {
		return j.draftTable(ctx, output, sources)
	}
	sources, err := j.withExtreme(ctx, sources)
	if err != nil {
		return "", err
	}
	form := "other"
	if len(sources) > 1 && extension(output) != ".json" {
		form, err = j.chooseForm(ctx)
		if err != nil {
			return "", err
		}
	}
	// A small model chooses "join" for any word that means merging. So dated records become
	// a report unless the request asks for them end to end.
	takesMarkdown := formatAdvice[extension(output)] != ""
	if form == "join" && takesMarkdown && areDated(sources) && !endToEnd().MatchString(j.Request) {
		form = "report"
	}
	switch form {
	case "report":
		return j.merge(ctx, sources)
	case "join":
		return join(sources), nil
	}
	return j.draftText(ctx, output, sources)
}

// draftText has the model write the text, and sends it back once if it has a flaw.
func (j *job) draftText(ctx context.Context, output string, sources []source) (string, error) {
	shown, err := j.condense(ctx, sources)
	if err != nil {
		return "", err
	}
	question := fmt.Sprintf("Write the whole content of %s: just what the request asks for, "+
		"with the exact names and figures. %s%s", output, formatAdvice[extension(output)], j.request.language())
	if len(sources) == 0 && extension(output) == ".txt" {
		question = fmt.Sprintf("What does the request ask to have in %s? Give just that. %s",
			output, j.request.language())
		if j.Earlier != "" {
			question = "Look at what the user said earlier. " + question
		}
	}
	if len(j.sections) > 0 {
		question += " Use the headings " + toJSON(j.sections) + "."
	}
	var complaint string
	for attempt := 1; ; attempt++ {
		content, err := j.askText(ctx, j.prompt(render(shown), question+complaint), "content", j.replyTokens(shown))
		if err != nil {
			return "", err
		}
		flaw := j.flawOf(output, content, sources)
		if flaw != "" && attempt == 2 {
			return "", notDone("%s was not written, since the model's text %s", output, flaw)
		}
		// An omission is worth a second attempt, but does not keep the text from being saved.
		if flaw == "" {
			flaw = omissions(content, sources)
		}
		if flaw == "" || attempt == 2 {
			j.reportAdditions(content, sources)
			if len(j.sections) > 0 && strings.HasPrefix(content, "## ") { // the template's title went with its body
				content = "# " + strings.TrimSuffix(path.Base(output), path.Ext(output)) + "\n\n" + content
			}
			return strings.TrimSpace(content) + j.leftOut(output, content, sources), nil
		}
		complaint = fmt.Sprintf("\nYour last text %s. Write it again.", flaw)
	}
}

// reportAdditions tells the user of what the checks cannot judge: blanks to fill, and sentences of the model's own.
func (j *job) reportAdditions(content string, sources []source) {
	if blanks := placeholder().FindAllString(content, -1); len(blanks) > 0 {
		j.report("Still to be filled in: %s.", "尚待填写：%s。", shortList(distinct(blanks)))
	}
	isTranslation := len(sources) > 0 && isChinese(content) != isChinese(sources[0].text)
	known := j.knownText(sources)
	own := filter(statements(content), func(s string) bool { return len(terms(s)) > 3 && overlap(s, known) < 0.3 })
	if len(own) > 0 && !isTranslation {
		j.report("The model added sentences of its own, such as %q. Check them.",
			"模型自行补写了一些句子，如“%s”，请核对。", own[0])
	}
}

// formatAdvice is what the model is told about the syntax of each kind of output.
var formatAdvice = map[string]string{
	".md":   "Use Markdown. ",
	".docx": "Use Markdown. ",
	".pptx": "Use Markdown, with a ## heading and a few short bullets for each slide. ",
	".pdf":  "Use Markdown. ",
	".html": "Use Markdown. ",
	".json": "It must be valid JSON. ",
}

// replyTokens lets a text be somewhat longer than its sources, and stops a model that repeats itself.
func (j *job) replyTokens(sources []source) int {
	return 900 + tokens.Count(render(sources)+j.Request)*3/2
}

// knownText is all the text that a figure may come from. The number of sources counts as known too.
func (j *job) knownText(sources []source) string {
	return fmt.Sprintln(j.Request, j.Earlier, render(sources), len(sources))
}

var noAnswer = lazyPattern(`(?i)\b(not (found|specified|mentioned|provided|available|stated)|no (information|` +
	`mention)|unknown)\b|` +
	`[未没]有?(找到|提[供到及]|查到|记[录载])|找不到|查不到|无法|未知`)

// flawOf says what keeps a text from being saved, if anything does.
func (j *job) flawOf(output, content string, sources []source) string {
	if strings.TrimSpace(content) == "" {
		return "is empty"
	}
	isDictated := slices.Contains(j.request.quotes(), strings.TrimSpace(content))
	if (onlyAnnounces(output, content) || j.repeatsRequest(output, content)) && !isDictated {
		return "only speaks of the file, where it should be what goes in the file"
	}
	onlyGivesUp := len(statements(content)) == 1 && noAnswer().MatchString(content) && !noAnswer().MatchString(render(sources))
	if onlyGivesUp && j.request.seeksFact() {
		return "says that the files do not have the answer"
	}
	if extension(output) == ".json" && !json.Valid([]byte(content)) {
		return "is not valid JSON"
	}
	isChecked := slices.Contains([]string{".md", ".txt", ".docx", ".pptx", ".pdf", ".json"}, extension(output)) || isTable(output)
	if unknown := invented(content, j.knownText(sources)); len(unknown) > 0 && isChecked {
		return "has what neither the request nor the files say: " + shortList(unknown)
	}
	return ""
}

// onlyAnnounces is true of a text such as "Saved a.txt.", which a small model gives when it imitates earlier answers.
func onlyAnnounces(output, content string) bool {
	const fewTerms = 3
	name := path.Base(output)
	if name == extension(output) || !strings.Contains(content, name) {
		return false
	}
	rest := strings.NewReplacer(output, " ", name, " ").Replace(content)
	return len(terms(rest)) <= fewTerms
}

// repeatsRequest is true of a text that is mostly the request's own words, with the name of its output among them.
func (j *job) repeatsRequest(output, content string) bool {
	name := path.Base(output)
	return name != extension(output) && strings.Contains(content, name) && overlap(content, j.Request) > 0.7
}

// omissions names the statements with figures that a text lacks, if it has most of the others.
// A text that has few of them is an extract or a summary, and leaves them out on purpose.
func omissions(content string, sources []source) string {
	hasFigure := func(statement string) bool { return len(figures(statement)) > 0 }
	var facts []string
	for _, s := range sources {
		facts = append(facts, filter(statements(s.text), hasFigure)...)
	}
	written := figures(content)
	missing := filter(facts, func(fact string) bool { return len(common(figures(fact), written)) == 0 })
	if len(missing) == 0 || len(missing) > len(facts)/2 || len(facts) < 3 {
		return ""
	}
	return "leaves these out, which belong in it unless the request excludes them: " + toJSON(first(missing, 6))
}

var (
	wholeRecord = lazyPattern(`(?i)\b(minutes|report|write[- ]up|write \w* ?up|notice|memo)\b|纪要|报告|[周月简]报|通知|整理`)
	extracting  = lazyPattern(`(?i)\b(only|just|extract|list|without|except|leave|omit|one|letter|reply|` +
		`sentences?|words|translat\w+)\b|` +
		`[只仅]|提取|摘|列出|清单|不要|不用|除了|去掉|一句|字以?内|翻译`)
)

// leftOut returns a section with the statements that a write-up of one file has lost, word for word. It
// returns nothing if the request asks for only some of the file, or if the text has little of it anyway.
func (j *job) leftOut(output, content string, sources []source) string {
	words := j.request.words()
	isWhole := wholeRecord().MatchString(words+" "+path.Base(output)) || j.request.template.path != ""
	if len(sources) != 1 || !isProse(output) || !isWhole || extracting().MatchString(words) {
		return ""
	}
	all := statements(sources[0].text)
	lost := filter(all, func(s string) bool {
		return len(invented(s, content)) > 0 || (overlap(s, content) < 0.25 && len(figures(s)) == 0)
	})
	if len(lost) == 0 || len(lost) > len(all)*2/3 || len(lost) > maxChoice || isChinese(content) != isChinese(sources[0].text) {
		return ""
	}
	j.report("The model's text lacked some of %s, so that part follows it word for word.",
		"模型的文字漏掉了 %s 的部分内容，已按原文附在文末。", sources[0].name)
	heading := j.request.localized("Also in the notes", "原始记录中的其他内容")
	if extension(output) != ".txt" {
		heading = "## " + heading
	}
	return "\n\n" + heading + "\n\n- " + strings.Join(lost, "\n- ")
}

// condense replaces sources that do not fit in one prompt by the model's notes on them, part by part.
func (j *job) condense(ctx context.Context, sources []source) ([]source, error) {
	if tokens.Count(render(sources)) <= j.sourceBudget() {
		return sources, nil
	}
	const minNoteTokens = 80
	var parts []source
	for _, s := range sources {
		if isTable(s.name) {
			return nil, notDone("the table %s is too long for the model to read whole, "+
				"and a part would give wrong figures", s.name)
		}
		for _, text := range chunks(s.text, j.sourceBudget()) {
			parts = append(parts, source{s.name, text})
		}
	}
	noteTokens := j.sourceBudget()/len(parts) - 20
	if noteTokens < minNoteTokens {
		return nil, notDone("the files are too long for a context of %d tokens; "+
			"ask about fewer, or give the model a larger one", j.ContextTokens)
	}
	question := fmt.Sprintf("This is one part of the material. Note the facts in it that the request needs, "+
		"with their exact names and figures, in at most %d words. %s", noteTokens/3, j.request.language())
	for i, part := range parts {
		notes, err := j.askText(ctx, j.prompt(part.String(), question), "notes", j.sourceBudget())
		if err != nil {
			return nil, err
		}
		parts[i].text = notes
	}
	j.report("The files were too long to read at once, so this was written from notes on them.",
		"文件太长，无法一次读完，以下结果依据分段笔记写成。")
	return parts, nil
}

// chunks cuts a text into parts of at most so many tokens, at the ends of lines where it can.
func chunks(text string, room int) []string {
	var parts []string
	for strings.TrimSpace(text) != "" {
		head, rest := tokens.Split(text, max(room, 1))
		if end := strings.LastIndexByte(head, '\n'); end > 0 && rest != "" {
			head = head[:end]
		}
		parts = append(parts, head)
		text = text[len(head):]
	}
	return parts
}
