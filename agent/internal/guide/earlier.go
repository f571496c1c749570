package guide

import (
	"context"
	"slices"
	"strings"
)

// This file serves requests that go on from the conversation so far.

var (
	refersBack = lazyPattern(`(?i)\b(it|(same|that) file)\b|它|刚才|刚刚|[那这]个文件`)
	takesIt    = lazyPattern(`(?i)\b(move|rename|delete|remove|put|call) (it|that|this)( file)?( *$|[.,]| (to|` +
		`into|in|under|as)\b)|` +
		`把(它|这个文件|刚才(的|那个)文件)|(删掉|删除)它`)
	// savesResult matches a request that only keeps the last answer.
	savesResult = lazyPattern(`(?i)\b(save|put|write|export|store) (that|this|it|those|these|the (results?|table|answer))\b|` +
		`(这个|这些|上面的?|刚才的?|以上)(结果|表|数据)|把(结果|它)|^结果`)
)

// lastChanged returns the newest file of the conversation that is still there, if there is one.
func (j *job) lastChanged() []string {
	changed := common(j.Changed, j.files())
	return changed[max(0, len(changed)-1):]
}

// lastAnswer returns what kidglove said last.
func (j *job) lastAnswer() string {
	const speaker = "\nassistant: "
	at := strings.LastIndex(j.Earlier, speaker)
	if at < 0 {
		return ""
	}
	return j.Earlier[at+len(speaker):]
}

// keepsLastTable reports whether the request asks to save the table that the last answer showed.
func (j *job) keepsLastTable() bool {
	r := &j.request
	onlySaves := savesResult().MatchString(r.words()) && !rewordsOutput().MatchString(r.words())
	return onlySaves && len(r.existing())+len(j.created) == 0 && strings.Contains(j.lastAnswer(), "|\n|---")
}

var shortened = lazyPattern(`\(The first \d+ of|（前 \d+ 行，共`)

// saveLastTable saves the last answer's table, so that the model retypes none of its figures.
func (j *job) saveLastTable(ctx context.Context, part string) error {
	answer := j.lastAnswer()
	if shortened().MatchString(answer) {
		return notDone("the last answer shows only some of the rows; ask again, and name the file in the same request")
	}
	output, err := j.chooseOutput(ctx, part, ".xlsx", ".csv", ".md", ".docx")
	if err != nil {
		return err
	}
	lines := filter(strings.Split(answer, "\n"), func(line string) bool { return strings.HasPrefix(line, "|") })
	content := strings.Join(lines, "\n")
	switch {
	case slices.Contains([]string{".xlsx", ".csv", ".tsv"}, extension(output)):
		var table [][]string
		for _, line := range slices.Delete(lines, 1, 2) {
			table = append(table, cellsOf(line))
		}
		content = formatTable(output, table)
	case !isProse(output):
		return notDone("%s was not made, since a table cannot be saved as %s", output, extension(output))
	}
	if err := j.save(ctx, output, content); err != nil {
		return err
	}
	j.report("Saved the last result as %s.", "已把上一个结果保存为 %s。", output)
	return nil
}
