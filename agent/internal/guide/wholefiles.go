package guide

import (
	"context"
	"slices"
	"strings"
	"unicode/utf8"
)

// exception matches a word that exempts some files from being moved or deleted.
var exception = lazyPattern(`(?i)\b(except|keep|but|leave|not|other than)\b|除了|除外|保留|留[着下]|不要|别[动删]|不动`)

// keepsForm matches what only looks like an exception: it keeps the originals, or the files' names or order.
var keepsForm = lazyPattern(`(?i)\b(but )?(keep|leave|(do )?not (change|touch|alter))( (the|their|its|same|` +
	`original|file|page))* ?` +
	`(originals?|names?|filenames?|order|contents?|text|line end\w*|format\w*|layout|(every|any)thing else|the rest)\b|` +
	`(原文件|原件|文件名|名字|内容|顺序|格式|其他\p{Han}{0,2}|别的)都?(不要|别[动删]|不动|保留)|(保留|不要[改动变]+)(原|文件名|内容|顺序|格式)`)

// exception returns the place of the request's first word of exception, or nil.
func (r *request) exception() []int {
	blank := func(said string) string { return strings.Repeat(" ", len(said)) }
	return exception().FindStringIndex(keepsForm().ReplaceAllStringFunc(r.text, blank))
}

// wholeFiles returns what is to be moved or deleted: the named files, or else all of a
// named kind or folder, or else those that the model finds.
func (j *job) wholeFiles(ctx context.Context, part string) ([]string, error) {
	named := filter(j.request.existing(), func(n name) bool { return n.role != roleOutput })
	if inPart := namedIn(part, named); len(inPart) > 0 {
		named = inPart
	}
	if part == j.request.text {
		if inPart := filter(named, func(n name) bool { return n.end <= len(j.request.firstPart()) }); len(inPart) > 0 {
			named = inPart
		}
	}
	// Files that are named after "except" or "keep" are the ones to leave alone.
	var spared []name
	if at := j.request.exception(); at != nil {
		spared = filter(j.request.existing(), func(n name) bool { return j.request.spares(n, at[0], at[1]) })
	}
	if files := without(pathsOf(named), pathsOf(spared)); len(files) > 0 {
		return files, nil
	}
	if last := j.lastChanged(); len(last) > 0 && takesIt().MatchString(j.request.words()) {
		return last, nil
	}
	if folders := j.wholeFolders(); len(folders) > 0 && j.request.exception() == nil {
		return pathsOf(folders), nil
	}
	files, err := j.describedFiles(ctx)
	files = without(files, pathsOf(spared))
	if err == nil && len(files) == 0 {
		err = notDone("the files that the request speaks of were not found; name them in the request")
	}
	return files, err
}

var (
	// beforeFolder and afterFolder match the words round a folder that is itself moved, renamed or deleted.
	beforeFolder = lazyPattern(`(?i)(\b(move|rename|delete|remove)( the)?( whole| entire)?( folder| directory)?|` +
		`(^|[把将])(整个)?(文件夹|目录)?|(删掉|删除)(整个)?(文件夹|目录)?)[ "“\x60]*$`)
	afterFolder = lazyPattern(`(?i)^["”\x60/ ]*(folder|directory|这?个?文件夹|这?个?目录)? *` +
		`([.。]?$|(to|into|as|under)\b|整个|改名|重命名|更名|[移挪搬删])`)
)

// wholeFolders returns the folders that the request speaks of as such, and not for some of their files.
func (j *job) wholeFolders() []name {
	r := &j.request
	return filter(j.inputFolders(), func(n name) bool {
		return beforeFolder().MatchString(r.text[:n.start]) && afterFolder().MatchString(r.text[n.end:])
	})
}

// spares reports whether a word of exception, such as "except", applies to a name. The word spans
// start to end. An English word applies to every name after it. A Chinese word applies to the
// names in its own clause, on either side of it.
func (r *request) spares(n name, start, end int) bool {
	const clauseEnds = ",，;；。"
	isEnglish := r.text[start] < utf8.RuneSelf
	if n.start >= end {
		return isEnglish || !strings.ContainsAny(r.text[end:n.start], clauseEnds)
	}
	return !isEnglish && !strings.ContainsAny(r.text[min(n.end, start):start], clauseEnds)
}

// describedFiles returns the files that the request describes by their extension, their folder or their subject.
func (j *job) describedFiles(ctx context.Context) ([]string, error) {
	files := j.files()
	if folders := j.inputFolders(); len(folders) > 0 {
		files = j.filesIn(folders)
	}
	files = without(files, j.filesIn(filter(j.request.folders, func(n name) bool { return n.role == roleOutput })))
	if len(j.namedKinds()) == 0 {
		found, loose, err := j.findSources(ctx)
		if loose { // a file is not moved or deleted for a word that it happens to have
			return nil, err
		}
		return found, err
	}
	files = j.ofNamedKind(files)
	if j.tellsApart(files) {
		return j.narrow(ctx, files)
	}
	// A number that is in no name is a condition, such as an age or a size, and taking all the files would ignore it.
	numbers := figures(fileCount().ReplaceAllString(j.request.words(), " "))
	conditions := without(numbers, figures(strings.Join(j.paths, " ")))
	if len(conditions) > 0 {
		return nil, notDone("the guided loop picks files by their names only; name them in the request")
	}
	return files, nil
}

var namedKind = lazyPattern(`(?i)(?:\.(` + extensions + `)\b|\b(` + extensions + `) *(?:files?\b|文件[^夹]|文件$|图片|文档|格式))`)

// namedKinds returns the extensions that the request mentions, as in "all the .log files".
func (j *job) namedKinds() []string {
	var kinds []string
	for _, match := range namedKind().FindAllStringSubmatch(j.request.words(), -1) {
		if !strings.EqualFold(match[2], "old") { // the old files are not the .old files
			kinds = append(kinds, "."+strings.ToLower(match[1]+match[2]))
		}
	}
	return kinds
}

// ofNamedKind returns all the files if the request mentions no extension.
func (j *job) ofNamedKind(files []string) []string {
	kinds := j.namedKinds()
	return filter(files, func(file string) bool { return len(kinds) == 0 || slices.Contains(kinds, extension(file)) })
}
