package guide

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/kidglove/kidglove/tool"
)

// export saves a file under another name or in another format. The model retypes nothing.
func (j *job) export(ctx context.Context, part string) error {
	if j.hasTool("convert") {
		own := j.request.part(part)
		// A plain copy would lack the encoding or keep the pages, and pass for done.
		if own.recodes() || own.packs() || own.unpacks() || (j.takesPages() && len(j.created) == 0) {
			return j.convert(ctx, part)
		}
		if j.exportsSeveral(own) {
			return j.exportEach(ctx, own)
		}
		if j.joinsDocuments(own) {
			return j.exportJoined(ctx, own)
		}
	}
	original, err := j.fileToExport(ctx, part)
	if err != nil {
		return err
	}
	output, err := j.exportPath(ctx, part, original)
	if err != nil {
		return err
	}
	from := extension(original)
	to := extension(output)
	if (from == to && !j.takesTemplate(output)) || slices.Contains([]string{".bak", ".old"}, to) {
		step := arguments{"op": "copy", "file_path": original, "destination": output}
		if _, err := j.call(ctx, "apply_changes", arguments{"changes": []arguments{step}}, nil); err != nil {
			return err
		}
		j.created = append(j.created, output)
		j.report("Copied %s to %s.", "已把 %s 复制为 %s。", original, output)
		return nil
	}
	if j.hasTool("convert") {
		return j.exportWithConvert(ctx, j.request.part(part), original, output)
	}
	return j.exportText(ctx, original, output)
}

var (
	converting = lazyPattern(`(?i)\b(convert|export|(pdf|word|html) (version|copy))\b|\bpdfs? (of|from)\b|转[成为换个]|` +
		`导出|另存|(pdf|word) ?版`)
	composing = lazyPattern(`(?i)\b(report|minutes|digest|overview|slides|table|list|letter|reply|only)\b|` +
		`纪要|[周月简汇]报|报告|汇总|整理|表格|清单|提取|只`)
)

// onlyChangesFormat reports whether a part asks for documents as they are, in another format or as one.
func (j *job) onlyChangesFormat(part *request) bool {
	words := part.words()
	if rewording().MatchString(words) || composing().MatchString(words) {
		return false
	}
	sources := filter(part.existing(), func(n name) bool { return n.role != roleOutput })
	outputs := filter(part.names, func(n name) bool { return n.role == roleOutput })
	if len(sources) > 1 && len(outputs) == 1 {
		return j.joinsDocuments(part)
	}
	if !converting().MatchString(words) {
		return false
	}
	if len(sources) != 1 {
		return j.exportsSeveral(part)
	}
	format := part.targetFormat()
	if len(outputs) > 0 {
		format = extension(outputs[0].text)
	}
	return format != "" && format != extension(sources[0].path) && (isProse(format) || isTable(sources[0].path))
}

// joinsDocuments reports whether a part names several documents, to be put end to end in one Word file or PDF.
func (j *job) joinsDocuments(part *request) bool {
	outputs := filter(part.names, func(n name) bool { return n.role == roleOutput })
	sources := without(pathsOf(part.existing()), j.nonSources())
	if len(outputs) != 1 || len(sources) < 2 || slices.ContainsFunc(sources, isTable) {
		return false
	}
	words := part.words() + " " + strings.TrimSuffix(outputs[0].text, path.Ext(outputs[0].text))
	isPlain := !rewording().MatchString(words) && !composing().MatchString(words) && !periodic().MatchString(words)
	return isPlain && joining().MatchString(words) && slices.Contains([]string{".pdf", ".docx"}, extension(outputs[0].text))
}

var periodic = lazyPattern(`(?i)week|month|本周|一周|月度`)

// exportJoined puts documents end to end, with their pictures and tables.
func (j *job) exportJoined(ctx context.Context, part *request) error {
	sources := without(pathsOf(part.inJoiningOrder()), j.nonSources())
	output, err := j.chooseOutput(ctx, part.text)
	if err != nil {
		return err
	}
	if _, err := j.callConvert(ctx, j.withTemplate(j.conversion(sources, output), output)); err != nil {
		return err
	}
	j.report("Saved %s, from %s.", "已保存 %s，来源：%s。", output, shortList(sources))
	return nil
}

// exportWithConvert leaves a pair of formats that the tool lacks to another action, such as a text to make a table of.
func (j *job) exportWithConvert(ctx context.Context, part *request, original, output string) error {
	args := j.conversion([]string{original}, output)
	if pageName().MatchString(part.words()) {
		pages, err := part.pages()
		if err != nil {
			return err
		}
		args["pages"] = pages
	}
	_, err := j.callConvert(ctx, j.withTemplate(args, output))
	if failed, ok := errors.AsType[*callError](err); ok && tool.ErrorCode(failed.err) == "unsupported" {
		return unfitf("%s", tool.ErrorText(failed.err))
	}
	if err != nil {
		return err
	}
	j.report("Exported %s as %s.", "已把 %s 导出为 %s。", original, output)
	return nil
}

// exportsSeveral reports whether a part asks for a format for each of several files, and names no output.
func (j *job) exportsSeveral(part *request) bool {
	if slices.ContainsFunc(j.request.names, func(n name) bool { return n.role == roleOutput }) {
		return false
	}
	named := len(part.existing())
	described := len(part.sourceKinds()) > 0 || everyOne().MatchString(part.text)
	isPlural := len(j.inputFolders()) > 0 || everyOne().MatchString(part.text)
	makesOne := gathering().MatchString(part.words()) || oneDocument().MatchString(part.words())
	return part.targetFormat() != "" && !makesOne && (named > 1 || (named == 0 && described && isPlural))
}

var oneDocument = lazyPattern(`(?i)\b(to|into|as) (an?|one)\b|\bjoin\b|[成为]一[个份]`)

// exportEach saves each file in the format that the request mentions, beside the file or in the folder given.
func (j *job) exportEach(ctx context.Context, part *request) error {
	format := part.targetFormat()
	files, err := j.filesToConvert(ctx, part, func(file string) bool { return extension(file) != format })
	if err != nil {
		return err
	}
	var folders []string
	for _, file := range files {
		folders = append(folders, path.Dir(file))
	}
	destination := j.inOutputFolder("*" + format)
	switch {
	case destination != "*"+format:
	case newFolder().MatchString(part.words()):
		folder, err := j.destinationFolder(ctx, false)
		if err != nil {
			return err
		}
		destination = path.Join(folder, destination)
	case len(distinct(folders)) == 1:
		destination = path.Join(folders[0], destination)
	default:
		return notDone("the files are in several folders; name one to take them from, or one to save them in")
	}
	made, err := j.callConvert(ctx, j.withTemplate(arguments{"sources": files, "destination": destination}, destination))
	if err != nil {
		return err
	}
	j.report("Exported %s as %s.", "已把 %s 导出为 %s。", shortList(files), shortList(made))
	return nil
}

// newFolder matches a place to save in that comes after the format, as in "to PDF, in out/".
var newFolder = lazyPattern(`(?i)\b(to|as|into) \.?\w+\b.*\b(in|into|to|under) |[放存出][到至进在]`)

// exportText does without the tool convert: it writes the text that read_file gives.
func (j *job) exportText(ctx context.Context, original, output string) error {
	from := extension(original)
	to := extension(output)
	if !canConvert(original, output) {
		return unfitf("%s cannot be exported as %s", original, to)
	}
	sources, err := j.read(ctx, []string{original})
	if err != nil {
		return err
	}
	text := sources[0].text
	if from == ".txt" && to != ".md" {
		text = literalMarkdown(text)
	}
	if err := j.save(ctx, output, text); err != nil {
		return err
	}
	j.report("Exported %s as %s.", "已把 %s 导出为 %s。", original, output)
	if isDocument(original) {
		j.report("It has the text and the tables, without the layout and the pictures.",
			"保留了文字和表格，不含版式和图片。")
	}
	return nil
}

var punctuation = lazyPattern(`[[:punct:]]`)

// literalMarkdown escapes a plain text, since Markdown would join its lines and read its punctuation as markup.
func literalMarkdown(text string) string {
	lines := strings.Split(punctuation().ReplaceAllString(text, `\$0`), "\n")
	for i, line := range lines {
		words := strings.TrimLeft(line, " \t")
		if words != "" {
			lines[i] = strings.Repeat("\u00a0", len(line)-len(words)) + words + "  "
		}
	}
	return strings.Join(lines, "\n")
}

// canConvert reports whether write_file makes the output from the text that read_file gives.
func canConvert(original, output string) bool {
	isDelimited := isTable(original) && !isDocument(original)
	switch extension(output) {
	case ".xlsx":
		return isDelimited || extension(original) == ".json"
	case ".pdf", ".docx", ".pptx", ".html", ".md":
		return isDocument(original) || slices.Contains([]string{".md", ".markdown", ".txt"}, extension(original))
	}
	return extension(output) == ".txt"
}

// fileToExport returns the file to export: the one that is named, the one just made, or one that the model finds.
func (j *job) fileToExport(ctx context.Context, part string) (string, error) {
	named := filter(j.request.existing(), func(n name) bool { return n.role != roleOutput })
	files := pathsOf(namedIn(part, named))
	if len(j.created) > 0 && (len(files) == 0 || part == j.request.text) {
		files = j.created[:1]
	}
	if len(files) == 0 {
		files = pathsOf(named)
	}
	if len(files) == 0 && len(j.Changed) > 0 && len(j.inputFolders()) == 0 {
		files = j.Changed[len(j.Changed)-1:]
	}
	if len(files) == 0 {
		var err error
		files, _, err = j.findSources(ctx)
		if err != nil {
			return "", err
		}
	}
	if len(files) != 1 {
		return "", unfitf("an export takes one file; name it in the request")
	}
	return files[0], nil
}

var (
	backup     = lazyPattern(`(?i)back ?up|\bback\b.* up\b|备份`)
	formatName = lazyPattern(`(?i)\b(pdf|docx|word|xlsx|excel|workbook|spreadsheet|html|md|markdown|txt|plain text|` +
		`csv|json|pptx?|powerpoint)\b|纯文本|网页|工作簿`)
)

var formatAliases = map[string]string{
	"word": "docx", "excel": "xlsx", "workbook": "xlsx", "spreadsheet": "xlsx", "工作簿": "xlsx",
	"powerpoint": "pptx", "ppt": "pptx", "网页": "html", "markdown": "md", "plain text": "txt", "纯文本": "txt",
}

// format returns the extension of the last format that the request mentions, other than the given one.
func (r *request) format(other string) string {
	for _, word := range slices.Backward(formatName().FindAllString(strings.ToLower(r.words()), -1)) {
		if found := "." + cmp.Or(formatAliases[word], word); found != other {
			return found
		}
	}
	return ""
}

// exportPath keeps the original's name if the request gives only a folder or a format.
func (j *job) exportPath(ctx context.Context, part, original string) (string, error) {
	isOtherOutput := func(n name) bool { return n.role == roleOutput && n.path != original }
	if len(j.missingOutputs()) > 0 || slices.ContainsFunc(j.request.existing(), isOtherOutput) {
		return j.chooseOutput(ctx, part)
	}
	output := original
	format := j.request.format(extension(original))
	if made := templateFormat(j.request.template.path); format == "" && isDocument(made) {
		format = made
	}
	namesFolder := j.inOutputFolder(path.Base(original)) != path.Base(original)
	switch {
	case format != "":
		output = strings.TrimSuffix(original, path.Ext(original)) + format
	case namesFolder: // the copy keeps its name
	case backup().MatchString(j.request.words()):
		output += ".bak"
	default:
		return "", notDone("the request gives no name, format or folder for a copy of %s", original)
	}
	if moved := j.inOutputFolder(path.Base(output)); moved != path.Base(output) {
		output = moved
	}
	return j.requireUnused(ctx, output)
}
