package guide

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"
)

// The model only chooses this action. The files, the pages and the encoding are taken from the
// request's own words (conversion.go), and the user is told what was made of what.

// convertExamples follow actionExamples in a job that has the action.
const convertExamples = `
Join x.pdf and y.pdf into z.pdf {"action":"convert"}
把 手册.pdf 的第 4 页存成 四.pdf {"action":"convert"}
Change the files in old/ to UTF-16 {"action":"convert"}
解压 照片.zip {"action":"convert"}
Zip the folder art as art.zip {"action":"convert"}`

// hasConversion reports whether the job has work that only the tool convert can do, and that tool.
func (j *job) hasConversion() bool {
	r := &j.request
	return j.hasTool("convert") && (r.recodes() || r.unpacks() || r.packs() || j.takesPages())
}

// onlyConverts reports whether the request starts with work that no model can do by writing.
func (j *job) onlyConverts() bool {
	joinsPages := j.takesPages() && joining().MatchString(j.request.words())
	return j.hasTool("convert") && (joinsPages || j.request.part(j.request.text).packs())
}

// takesPages reports whether the request moves the pages of PDFs, or pictures, as they are.
func (j *job) takesPages() bool {
	r := &j.request
	inputs := j.inputs()
	if kinds := r.sourceKinds(); len(kinds) > 0 && len(r.existing()) == 0 {
		if len(j.inputFolders()) == 0 {
			inputs = j.files()
		}
		inputs = ofKinds(inputs, kinds)
	}
	if len(inputs) == 0 || len(filter(inputs, isPaged)) < len(inputs) || rewording().MatchString(r.words()) {
		return false
	}
	var format string
	outputs := filter(r.names, func(n name) bool { return n.role == roleOutput })
	if len(outputs) > 0 {
		format = extension(outputs[0].text)
	} else {
		format = r.pagedFormat(inputs[0])
	}
	if !isPDF(inputs[0]) {
		return format == ".pdf"
	}
	joins := len(inputs) > 1 && (len(outputs) == 1 || joining().MatchString(r.words()))
	return format == ".png" || (format == ".pdf" && (joins || pageWord().MatchString(r.words())))
}

func isPDF(file string) bool { return extension(file) == ".pdf" }

func isPaged(file string) bool {
	return isPDF(file) || slices.Contains([]string{".png", ".jpg", ".jpeg", ".gif", ".webp"}, extension(file))
}

// convert merges or cuts PDFs, changes the encoding of texts, or packs or unpacks an archive.
func (j *job) convert(ctx context.Context, part string) error {
	// In a request of several parts, each has its own kind of conversion.
	own := j.request.part(part)
	switch {
	case own.unpacks():
		return j.unpack(ctx, own)
	case own.packs():
		return j.pack(ctx, own)
	case own.recodes():
		return j.recode(ctx, own)
	case j.takesPages():
		return j.copyPages(ctx, own)
	}
	return unfitf("the request names no encoding, archive or pages to convert")
}

func (j *job) unpack(ctx context.Context, part *request) error {
	archives, err := j.filesToConvert(ctx, part, isArchive)
	if err != nil {
		return err
	}
	folder, err := j.folderToUnpackIn(ctx, part)
	if err != nil {
		return err
	}
	for _, archive := range archives {
		into := cmp.Or(folder, strings.TrimSuffix(archive, path.Ext(archive))) + "/"
		made, err := j.callConvert(ctx, arguments{"sources": []string{archive}, "destination": into})
		if err != nil {
			return err
		}
		j.report("Unpacked %s into %s: %s.", "已把 %s 解压到 %s：%s。", archive, into, shortList(made))
	}
	return nil
}

// folderToUnpackIn returns nothing if the request names no place.
func (j *job) folderToUnpackIn(ctx context.Context, part *request) (string, error) {
	switch {
	case thisFolder().MatchString(part.words()):
		return ".", nil
	case intoFolder().MatchString(part.words()):
		return j.destinationFolder(ctx, false)
	}
	return "", nil
}

func (j *job) pack(ctx context.Context, part *request) error {
	sources, err := j.filesToConvert(ctx, part, func(string) bool { return true })
	if err != nil {
		return err
	}
	// A whole folder is packed as such, so that its files keep their places.
	folders := filter(part.folders, func(n name) bool { return n.role != roleOutput })
	if inside := j.filesIn(folders); len(inside) > 0 && len(without(inside, sources)) == 0 {
		sources = append(pathsOf(folders), without(sources, inside)...)
	}
	output, err := j.conversionOutput(ctx, part, sources, ".zip")
	if err != nil {
		return err
	}
	if _, err := j.callConvert(ctx, j.conversion(sources, output)); err != nil {
		return err
	}
	j.report("Packed %s into %s.", "已把 %s 打包为 %s。", shortList(sources), output)
	return nil
}

func (j *job) recode(ctx context.Context, part *request) error {
	encoding := part.targetEncoding()
	if encoding == "" {
		return notDone(`the request does not say which encoding the files should get; write, for example, "to UTF-8"`)
	}
	files, err := j.filesToConvert(ctx, part, isPlainText)
	if err != nil {
		return err
	}
	args := arguments{"sources": files}
	switch {
	case slices.ContainsFunc(part.names, func(n name) bool { return n.role == roleOutput }):
		output, err := j.chooseOutput(ctx, part.text)
		if err != nil {
			return err
		}
		args = j.conversion(files, output)
	case len(files) == 1 && slices.Contains([]string{".csv", ".json", ".txt"}, part.format(extension(files[0]))):
		output, err := j.exportPath(ctx, part.text, files[0])
		if err != nil {
			return err
		}
		args = j.conversion(files, output)
	case j.inOutputFolder("*") != "*" || intoNewFolder().MatchString(part.words()):
		folder, err := j.destinationFolder(ctx, false)
		if err != nil {
			return err
		}
		if len(distinct(extensionsOf(files))) > 1 {
			return notDone("files of several kinds can be converted only in place; name one kind, such as .txt")
		}
		args["destination"] = path.Join(folder, "*"+path.Ext(files[0]))
	case elsewhere().MatchString(keepsName().ReplaceAllString(part.words(), " ")):
		return notDone("the request asks for a copy, and names no new file or folder for it")
	}
	args["encoding"] = encoding
	if _, err := j.callConvert(ctx, args); err != nil {
		return err
	}
	j.report("Saved %s in %s.", "已把 %s 保存为 %s 编码。", cmp.Or(destinationOf(args), shortList(files)), encoding)
	return nil
}

func destinationOf(args arguments) string {
	destination, _ := args["destination"].(string)
	return destination
}

func (j *job) copyPages(ctx context.Context, part *request) error {
	pages, err := part.pages()
	if err != nil {
		return err
	}
	files, err := j.filesToConvert(ctx, part, isPaged)
	if err != nil {
		return err
	}
	if pages != "" && len(files) > 1 {
		return notDone("the guided loop takes pages from one PDF at a time; ask for each by itself")
	}
	output, err := j.conversionOutput(ctx, part, files, cmp.Or(part.pagedFormat(files[0]), ".pdf"))
	if err != nil {
		return err
	}
	args := j.conversion(files, output)
	from := shortList(files)
	if pages != "" {
		args["pages"] = pages
		from += j.request.localized(", pages "+pages, " 第 "+pages+" 页")
	}
	made, err := j.callConvert(ctx, args)
	if err != nil {
		return err
	}
	j.report("Saved %s, from %s.", "已保存 %s，来源：%s。", shortList(made), from)
	return nil
}

// conversionOutput returns the output that the request names, or else one named after the only source.
func (j *job) conversionOutput(ctx context.Context, part *request, sources []string, format string) (string, error) {
	namesOutput := slices.ContainsFunc(part.names, func(n name) bool { return n.role == roleOutput })
	if namesOutput || len(j.missingOutputs()) > 0 || len(sources) > 1 || extension(sources[0]) == format {
		return j.chooseOutput(ctx, part.text, format)
	}
	output := strings.TrimSuffix(sources[0], path.Ext(sources[0])) + format
	if moved := j.inOutputFolder(path.Base(output)); moved != path.Base(output) {
		output = moved
	}
	return j.requireUnused(ctx, output)
}

// plainException matches an exception that cannot be just a turn of phrase, as "but" and "not" can.
var plainException = lazyPattern(`(?i)\b(except|other than|leave|not (the|those|any)|keep (the|those|any))\b|` +
	`^but (the|those) \w+ ones?|` +
	`除了|除外|保留|留[着下]|不要|别[动删]|不动`)

// filesToConvert returns the files that a part names, in its order, or else those that it describes and that are wanted.
func (j *job) filesToConvert(ctx context.Context, part *request, wanted func(string) bool) ([]string, error) {
	var spared []string
	namesAll := len(part.existing()) > 0 && len(part.folders)+len(part.sourceKinds()) == 0 && !everyOne().MatchString(part.text)
	if at := j.request.exception(); at != nil && !namesAll {
		spared = pathsOf(filter(j.request.existing(), func(n name) bool { return j.request.spares(n, at[0], at[1]) }))
		if len(spared) == 0 && plainException().MatchString(j.request.text[at[0]:]) {
			return nil, notDone("the guided loop leaves out only files that are named; name them in the request")
		}
	}
	unwanted := slices.Concat(spared, j.nonSources())
	files := without(pathsOf(part.inJoiningOrder()), unwanted)
	folders := filter(part.folders, func(n name) bool { return n.role != roleOutput })
	kinds := part.sourceKinds()
	var described []string
	switch {
	case len(folders) > 0:
		// The folder of a named file only says where that file is.
		if len(common(files, j.filesIn(folders))) == 0 {
			described = j.filesIn(folders)
		}
	case len(files) > 0:
	case len(j.created) > 0:
		files = filter(j.created, wanted)
	case len(kinds) > 0 || everyOne().MatchString(part.text):
		described = j.files()
	default:
		found, loose, err := j.findSources(ctx)
		if err != nil {
			return nil, err
		}
		if !loose {
			files = filter(found, wanted)
		}
	}
	described = inOrder(filter(without(described, unwanted), wanted))
	if len(kinds) > 0 {
		described = ofKinds(described, kinds)
	}
	if tellApart(conversionWords().ReplaceAllString(part.words(), " "), described) {
		var err error
		described, err = j.narrow(ctx, described)
		if err != nil {
			return nil, err
		}
	}
	files = append(files, described...)
	if len(files) < max(1, j.request.count()) {
		return nil, notDone("the files that the request speaks of were not found; name them in the request")
	}
	return files, nil
}

// conversion returns the arguments that make one output. Only a file of this conversation's making is replaced.
func (j *job) conversion(sources []string, output string) arguments {
	return arguments{"sources": sources, "destination": output, "overwrite": slices.Contains(j.Changed, output)}
}

// callConvert returns the files that were written, and passes the tool's notes on to the user.
func (j *job) callConvert(ctx context.Context, args arguments) ([]string, error) {
	var converted struct{ Files, Notes []string }
	if _, err := j.call(ctx, "convert", args, &converted); err != nil {
		return nil, err
	}
	j.created = append(j.created, converted.Files...)
	j.reports = append(j.reports, converted.Notes...)
	j.listWorkspace(ctx)
	return converted.Files, nil
}

func ofKinds(files, kinds []string) []string {
	return filter(files, func(file string) bool { return slices.Contains(kinds, extension(file)) })
}

func extensionsOf(files []string) []string {
	var found []string
	for _, file := range files {
		found = append(found, extension(file))
	}
	return found
}
