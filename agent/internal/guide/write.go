package guide

import (
	"context"
	"slices"
	"strings"
)

// writable lists the formats in which a new file can be written.
var writable = []string{".md", ".txt", ".docx", ".xlsx", ".pdf", ".csv", ".pptx"}

// write makes a new file from the files that the request speaks of, or from its own words.
func (j *job) write(ctx context.Context, part string) error {
	if j.keepsLastTable() {
		return j.saveLastTable(ctx, part)
	}
	sources, err := j.readMaterial(ctx)
	if err != nil {
		return err
	}
	output, err := j.chooseOutput(ctx, part, writable...)
	if err != nil {
		return err
	}
	if slices.Contains(binaryFormats, extension(output)) {
		return notDone("%s was not made, since the guided loop cannot write %s files", output, extension(output))
	}
	if template := j.request.template.path; template != "" {
		form, err := j.read(ctx, []string{template})
		if err != nil {
			return err
		}
		fields, err := j.fieldsOf(form[0].text, output)
		if err != nil {
			return err
		}
		if len(fields) > 0 {
			return j.fill(ctx, form[0], fields, output, sources)
		}
		j.sections = sectionsOf(form[0].text)
	}
	content, err := j.draft(ctx, output, sources)
	if err != nil {
		return err
	}
	if err := j.save(ctx, output, content); err != nil {
		return err
	}
	if len(sources) == 0 {
		j.report("Saved %s.", "已保存 %s。", output)
		return nil
	}
	j.report("Saved %s, from %s.", "已保存 %s，来源：%s。", output, shortList(namesOf(sources)))
	return nil
}

// binaryFormats are those that write_file does not make from text. A text saved under such a
// name would only look like the result.
var binaryFormats = strings.Fields(".doc .xls .ppt .odt .ods .odp .wps .et .dps " +
	".png .jpg .jpeg .gif .webp .zip .gz .tar .bin")

const basisQuestion = `Where do the facts for the new file come from?
- files: from documents or records that must be read first
- request: the request itself says what to write, or asks for something made up
Examples:
Put the totals of the invoices in sum.md {"from":"files"}
记一下：明早九点开会，存到 备忘.txt {"from":"request"}
把各部门的计划汇总到 总表.md {"from":"files"}
The code is 4471 and the door is blue. Save the colour in door.txt {"from":"request"}`

var (
	gathering = lazyPattern(`(?i)\b(merge|combine|consolidate|compile|summari[sz]e|based on|(turn|roll) .* (into|up))\b|` +
		`合并|汇总|整合|汇编|合成|根据|整理成`)
	reworking = lazyPattern(`(?i)\b(translate|extract|proofread|rewrite|shorten|condense)\b|翻译|译成|提取|摘要|概括|润色|改写|缩写`)
	drawingOn = lazyPattern(`(?i)(?:\b(?:from|using)\b|[把将用从])[^,.，。]*`)
	dictation = lazyPattern(`: |：|以下|下面|\bfollowing\b`)
)

// drawsOnFiles reports whether the request plainly draws on files. The model is not asked
// then, because if it wrongly says no, it goes on to make the whole document up.
func (j *job) drawsOnFiles() bool {
	words := j.request.words()
	if dictation().MatchString(words) {
		return false
	}
	if j.request.seeksFact() && j.Earlier == "" {
		return true
	}
	if reworking().MatchString(words) && j.Earlier == "" && len(j.request.quotes()) == 0 {
		return true
	}
	drawnOn := terms(strings.Join(drawingOn().FindAllString(words, -1), " "))
	return gathering().MatchString(words) || len(common(drawnOn, terms(strings.Join(j.paths, " ")))) > 0
}

// readMaterial reads what a new file is written from. It declines if the request needs files that are not there.
func (j *job) readMaterial(ctx context.Context) ([]source, error) {
	if len(j.commandOutputs) > 0 {
		return j.commandOutputs, nil
	}
	files := without(pathsOf(j.request.existing()), j.nonSources())
	if len(files) > 0 && len(j.inputFolders()) == 0 {
		return j.read(ctx, files)
	}
	pointsAtFiles := len(files) > 0 || len(j.inputFolders()) > 0 || j.request.count() > 0
	if !pointsAtFiles && !j.drawsOnFiles() {
		basis, err := j.choose(ctx, j.prompt("", basisQuestion), "from", "files", "request")
		if err != nil {
			return nil, err
		}
		if basis == "request" {
			return j.overlookedSources(ctx)
		}
	}
	found, loose, err := j.findMaterial(ctx)
	if err != nil {
		return nil, err
	}
	if loose { // such files may hold a fact, but a report on them would be a report on something else
		form, err := j.chooseForm(ctx)
		if err != nil {
			return nil, err
		}
		if form != "other" {
			found = nil
		}
	}
	files = distinct(append(files, found...))
	if len(files) == 0 {
		return nil, notDone("the files that the request speaks of were not found, so nothing was written; " +
			"name them in the request")
	}
	if len(files) < j.request.count() {
		return nil, notDone("the request speaks of %d files, and only %s could be found; name them in the request",
			j.request.count(), shortList(files))
	}
	return j.read(ctx, files)
}

// overlookedSources is called when the model says that no file needs reading. It overrules the model
// if the request asks for a report, and the workspace has several files that match its subject.
func (j *job) overlookedSources(ctx context.Context) ([]source, error) {
	if len(j.files()) < 2 || dictation().MatchString(j.request.words()) {
		return nil, nil
	}
	form, err := j.chooseForm(ctx)
	if err != nil || form == "other" {
		return nil, err
	}
	files, loose, err := j.findMaterial(ctx)
	if err != nil || loose || len(files) < 2 {
		return nil, err
	}
	return j.read(ctx, files)
}
