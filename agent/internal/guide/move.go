package guide

import (
	"context"
	"path"
	"slices"
	"strings"
)

// move renames a file, or puts files into a folder, as one change.
func (j *job) move(ctx context.Context, part string) error {
	files, err := j.wholeFiles(ctx, part)
	if err != nil {
		return err
	}
	destinations, err := j.destinations(ctx, part, files)
	if err != nil {
		return err
	}
	var steps []arguments
	for i, file := range files {
		// Where one file would stay, the model has taken their own folder for the destination.
		if destinations[i] == file && slices.Contains(pathsOf(j.inputFolders()), path.Dir(file)) {
			return notDone("the request does not say where %s should go", shortList(files))
		}
		if destinations[i] != file {
			steps = append(steps, arguments{"op": "move", "file_path": file, "destination": destinations[i]})
		}
	}
	switch len(steps) {
	case 0:
		return notDone("the request does not say where %s should go", shortList(files))
	case 1:
		args := arguments{"source": steps[0]["file_path"], "destination": steps[0]["destination"]}
		_, err = j.call(ctx, "move_file", args, nil)
	default:
		_, err = j.call(ctx, "apply_changes", arguments{"changes": steps}, nil)
	}
	if err != nil {
		return err
	}
	j.created = append(j.created, destinations...)
	j.followMoves(ctx, files, destinations)
	j.report("Moved %s to %s.", "已把 %s 移动为 %s。", shortList(files), shortList(destinations))
	return nil
}

// destinations pairs the files with the request's new names, or else keeps their names in its folder.
func (j *job) destinations(ctx context.Context, part string, files []string) ([]string, error) {
	isNewName := func(n name) bool { return n.role == roleOutput && !j.accountsFor(n) }
	names := filter(namedIn(part, j.request.names), isNewName)
	if len(names) > 0 && len(names) != len(files) {
		return nil, unfitf("the request does not give one new name to each of %s", shortList(files))
	}
	if match := newFolderName().FindStringSubmatch(part); match != nil && slices.Equal(files, pathsOf(j.wholeFolders())) {
		renamed := strings.TrimRight(strings.ReplaceAll(match[1], `\`, "/"), "/.")
		if len(files) > 1 {
			return nil, unfitf("the request does not give one new name to each of %s", shortList(files))
		}
		if !strings.Contains(renamed, "/") {
			renamed = path.Join(path.Dir(files[0]), renamed)
		}
		renamed, err := j.requireUnused(ctx, renamed)
		return []string{renamed}, err
	}
	folder, err := j.destinationFolder(ctx, len(names) > 0)
	if err != nil {
		return nil, err
	}
	var destinations []string
	for i, file := range files {
		base := path.Base(file)
		if len(names) > 0 {
			base, err = j.placeOutput(ctx, names[i])
			if err != nil {
				return nil, err
			}
		}
		switch {
		case strings.Contains(base, "/"):
			destinations = append(destinations, base)
		case folder != "":
			destinations = append(destinations, path.Join(folder, base))
		default:
			destinations = append(destinations, path.Join(path.Dir(file), base))
		}
		if len(names) > 0 {
			j.outputPaths[names[i].text] = destinations[i]
		}
	}
	return destinations, nil
}

var (
	folderWord    = lazyPattern(`(?i)folder|directory|文件夹|目录|/`)
	newFolderName = lazyPattern(`(?i)(?:\brename\b.* (?:to|as) |(?:改名|重命名|更名)[为成叫])[ "“\x60]*([^"”\x60,，。]+)`)
)

// destinationFolder returns the folder that the files go into, or "" if they stay in their own.
// For a folder that does not exist it asks the model, and accepts only a name that the request has.
func (j *job) destinationFolder(ctx context.Context, renames bool) (string, error) {
	for _, folder := range j.request.folders {
		if folder.role == roleOutput {
			return folder.path, nil
		}
	}
	// A folder that the named files are not in can only be where they go.
	folders, named := j.request.folders, pathsOf(j.request.existing())
	if len(folders) == 1 && len(named) > 0 && len(common(named, j.filesIn(folders))) == 0 {
		return folders[0].path, nil
	}
	if renames && (len(j.request.folders) > 0 || !folderWord().MatchString(j.request.words())) {
		return "", nil
	}
	question := "Copy from the request the name of the folder that the files go into."
	folder, err := j.askText(ctx, j.prompt("", question), "folder", choiceTokens)
	if err != nil {
		return "", err
	}
	folder = strings.TrimRight(folder, `/\ `)
	for _, word := range []string{"文件夹", "目录", " folder", " directory"} {
		folder = strings.TrimSpace(strings.TrimSuffix(folder, word))
	}
	if !containsWord(j.request.words(), folder) {
		return "", notDone("the request does not say into which folder the files go")
	}
	return strings.ReplaceAll(folder, `\`, "/"), nil
}

// followMoves makes the request's names stand for the files in their new places.
func (j *job) followMoves(ctx context.Context, files, destinations []string) {
	for i, n := range j.request.names {
		if at := slices.Index(files, n.path); at >= 0 {
			j.request.names[i].path = destinations[at]
		}
	}
	j.listWorkspace(ctx)
}
