package guide

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/kidglove/kidglove/tool"
)

// chooseOutput returns the path to write: the next one that the request names, or else one that the model makes up.
func (j *job) chooseOutput(ctx context.Context, part string, formats ...string) (string, error) {
	if missing := j.missingOutputs(); len(missing) > 0 {
		if inPart := namedIn(part, missing); len(inPart) > 0 {
			missing = inPart
		}
		return j.placeOutput(ctx, missing[0])
	}
	for _, n := range j.request.existing() {
		if n.role != roleOutput || slices.Contains(j.created, n.path) {
			continue
		}
		if !slices.Contains(j.Changed, n.path) {
			return "", notDone("%s exists, and the guided loop replaces no file; "+
				"delete it first, or name another", n.path)
		}
		return n.path, nil
	}
	if format := templateFormat(j.request.template.path); isDocument(format) && slices.Contains(formats, format) {
		formats = []string{format}
	}
	var reply struct{ Name, Format string }
	shape := object(property{"name", anyText}, property{"format", oneOf(formats...)})
	question := "Give the new file a short name, without a folder or an extension, and choose its format."
	if err := j.ask(ctx, j.prompt("", question), shape, choiceTokens, &reply); err != nil {
		return "", err
	}
	stem := strings.TrimSuffix(path.Base(reply.Name), path.Ext(reply.Name))
	stem = strings.Trim(unsafeInName().ReplaceAllString(stem, "-"), "-")
	if stem == "" {
		return "", notDone("the request names no file to write; add a name, such as notes.md")
	}
	return j.requireUnused(ctx, j.inOutputFolder(stem+reply.Format))
}

var unsafeInName = lazyPattern(`[^\pL\pN_]+`)

// requireUnused returns file if nothing has that path. A name that the user did not spell out must not replace a file.
func (j *job) requireUnused(ctx context.Context, file string) (string, error) {
	if found, _ := j.probe(ctx, file); found != isMissing {
		return "", notDone("%s exists; name another file to write in the request", file)
	}
	return file, nil
}

// placeOutput decides the path of a new name, and records it. If the request does not show
// where the name starts, the model chooses among the spellings.
func (j *job) placeOutput(ctx context.Context, n name) (string, error) {
	if n.refusal != nil {
		return "", notDone("%s was not made: %s", n.text, tool.ErrorText(n.refusal))
	}
	spelling := n.text
	if len(n.spellings) > 1 {
		var err error
		spelling, err = j.choose(ctx, j.prompt("", "What is the name of the new file?"), "name", n.spellings...)
		if err != nil {
			return "", err
		}
	}
	file := j.inOutputFolder(strings.ReplaceAll(spelling, `\`, "/"))
	j.outputPaths[n.text] = file
	if file == n.text {
		return file, nil
	}
	return j.requireUnused(ctx, file)
}

// inOutputFolder puts a bare name into the folder that the request gives for it, if any.
func (j *job) inOutputFolder(file string) string {
	for _, folder := range j.request.folders {
		if folder.role == roleOutput && !strings.Contains(file, "/") {
			return folder.path + "/" + file
		}
	}
	return file
}

// save writes a new file, and passes the notes of write_file on to the user.
func (j *job) save(ctx context.Context, file, content string) error {
	if !strings.HasSuffix(content, "\n") {
		content += "\n"
	}
	args := arguments{"file_path": file, "content": content}
	if extension(file) == ".html" && !strings.HasPrefix(strings.TrimSpace(content), "<") {
		args["render"] = true
	}
	var written struct {
		Path  string `json:"file_path"`
		Notes []string
	}
	if _, err := j.call(ctx, "write_file", j.withTemplate(args, file), &written); err != nil {
		return err
	}
	j.created = append(j.created, written.Path)
	j.reports = append(j.reports, written.Notes...)
	return nil
}
