package guide

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// append adds lines to the end of a file. Any other files that the request names are the sources of those lines.
func (j *job) append(ctx context.Context, part string) error {
	sources, err := j.readFilesToEdit(ctx, part)
	if err != nil {
		return err
	}
	file, err := j.choose(ctx, j.prompt("", "To which file is the text added?"), "file", namesOf(sources)...)
	if err != nil {
		return err
	}
	at := slices.IndexFunc(sources, func(s source) bool { return s.name == file })
	old := sources[at].text
	if isDocument(file) {
		old = strings.TrimSpace(afterBody().Split(old, 2)[0])
		if extension(file) == ".xlsx" && strings.Count("\n"+old, "\n## ") == 1 {
			return j.appendRow(ctx, sources[at])
		}
		if old == "" || extension(file) != ".docx" {
			return notDone("nothing can be added to the end of %s; only text in it can be changed", file)
		}
	}
	others, err := j.condense(ctx, slices.Delete(slices.Clone(sources), at, at+1))
	if err != nil {
		return err
	}
	question := fmt.Sprintf("That is how %s ends. "+
		"Give only the new text to add after it, in the style of its lines.", file)
	shown := append(others, source{name: file, text: lastLines(old)})
	reply, err := j.askText(ctx, j.prompt(render(shown), question), "text", j.replyTokens(others))
	if err != nil {
		return err
	}
	text := newLines(old, reply)
	if quotes := j.request.quotes(); len(quotes) == 1 && quotes[0] != file && !strings.Contains(text, quotes[0]) {
		text = quotes[0] // the user's own words are surer than the model's copy of them
	}
	if said := j.request.dictatedLine(); said != "" && !isTable(file) && len(others) == 0 {
		text = inStyleOf(old, said)
	}
	addsNothing := text == "" || strings.HasSuffix(strings.TrimSpace(old), text)
	if j.reports != nil && addsNothing { // an earlier action has done this part too
		return nil
	}
	if flaw := j.flawOf(".txt", text, sources); flaw != "" {
		return notDone("nothing was added to %s, since the model's text %s", file, flaw)
	}
	if isDocument(file) {
		err = j.appendToDocument(ctx, sources[at], old, text)
	} else {
		err = j.appendToText(ctx, file, old, text)
	}
	if err != nil {
		return err
	}
	j.editedText += text + "\n"
	j.report("Added to %s:\n%s", "已在 %s 末尾添加：\n%s", file, text)
	return nil
}

var (
	// dictatedText matches a line after a colon, or one word with a sign in it, as in "add *.log to".
	dictatedText = lazyPattern(`(?i)(?:[加添写补]上?一[条行句]话?|\b(?:this|the following) (?:line|item|sentence)[^:]*)[:：] *(.+)$|` +
		`\b(?:add|append) (\S*[*/=_]\S*) to\b`)
	bullet = lazyPattern(`^[-*+] (\[[ x]\] )?`)
)

// dictatedLine returns the text that the request spells out without quotation marks, if it does.
func (r *request) dictatedLine() string {
	match := dictatedText().FindStringSubmatch(r.text)
	if match == nil || len(r.quotes())+len(r.laterParts()) > 0 || len(namedIn(match[1], r.existing())) > 0 {
		return ""
	}
	return strings.TrimSpace(match[1] + match[2])
}

// inStyleOf gives a line the bullet or the next number of the list that a text ends in.
func inStyleOf(old, line string) string {
	old = strings.TrimSpace(old)
	last := old[strings.LastIndexByte(old, '\n')+1:]
	if isListEntry(line) || !isListEntry(last) {
		return line
	}
	if digits := number().FindString(last); digits != "" && strings.HasPrefix(last, digits) {
		n, _ := strconv.Atoi(digits)
		return strconv.Itoa(n+1) + strings.TrimSuffix(last[len(digits):], withoutMarks(last)) + line
	}
	return strings.Replace(bullet().FindString(last), "x", " ", 1) + line
}

func (j *job) appendToText(ctx context.Context, file, old, text string) error {
	if old != "" && !strings.HasSuffix(old, "\n") {
		text = "\n" + text
	}
	_, err := j.call(ctx, "write_file", arguments{"file_path": file, "content": text + "\n", "append": true}, nil)
	return err
}

// afterBody matches the start of what read_file shows below a document's body.
var afterBody = lazyPattern(`(?m)^\[(Header|Footer|Comment|\^)`)

// appendToDocument adds paragraphs or rows by an edit of the last line of the body.
func (j *job) appendToDocument(ctx context.Context, s source, body, text string) error {
	last := body[strings.LastIndexByte(body, '\n')+1:]
	isRow := func(line string) bool { return strings.HasPrefix(line, "|") && strings.HasSuffix(line, "|") }
	joint := "\n\n"
	if (isRow(last) && isRow(text)) || (isListEntry(last) && isListEntry(text)) {
		joint = "\n"
	}
	end := strings.Index(s.text, body) + len(body)
	args := editSteps(s, []splice{{start: end - len(last), end: end, text: last + joint + text}})[0]
	delete(args, "op")
	_, err := j.call(ctx, "edit_file", args, nil)
	return err
}

// appendRow adds a row below those of a workbook's only sheet, whose first row is taken for its header.
func (j *job) appendRow(ctx context.Context, s source) error {
	const above = 2 // the lines with the columns' letters
	rows := filter(strings.Split(s.text, "\n"), func(line string) bool { return strings.HasPrefix(line, "|") })
	if len(rows) <= above {
		return notDone("%s has no table to add a row to", s.name)
	}
	header := cellsOf(rows[above])[1:]
	if slices.Contains(header, "") || len(distinct(header)) < len(header) {
		return notDone("nothing was added to %s, since its first row does not name each column", s.name)
	}
	var properties []property
	for _, column := range header {
		properties = append(properties, property{column, anyText})
	}
	shown := source{s.name, rows[above] + "\n" + lastLines(strings.Join(rows[above+1:], "\n"))}
	question := "Give the cells of the new row. Leave one empty if the request does not say."
	var reply map[string]string
	if err := j.ask(ctx, j.prompt(shown.String(), question), object(properties...), choiceTokens, &reply); err != nil {
		return err
	}
	row := "|  |" // a new row has no number
	for _, column := range header {
		row += " " + strings.ReplaceAll(oneLine(reply[column]), "|", `\|`) + " |"
	}
	if flaw := j.flawOf(".txt", strings.Trim(row, "| "), nil); flaw != "" {
		return notDone("nothing was added to %s, since the model's row %s", s.name, flaw)
	}
	last := rows[len(rows)-1]
	if err := j.appendToDocument(ctx, s, s.text[:strings.LastIndex(s.text, last)+len(last)], row); err != nil {
		return err
	}
	j.report("Added to %s:\n%s", "已在 %s 末尾添加：\n%s", s.name, row[len("|  "):])
	return nil
}

// newLines drops the lines at the start of text that only repeat the file.
func newLines(old, text string) string {
	present := strings.Split(old, "\n")
	lines := strings.Split(strings.TrimRight(text, "\n"), "\n")
	for len(lines) > 0 && (strings.TrimSpace(lines[0]) == "" || slices.Contains(present, lines[0])) {
		lines = lines[1:]
	}
	return strings.Join(lines, "\n")
}
