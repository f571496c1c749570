package guide

import (
	"cmp"
	"context"
	"fmt"
	"strings"
)

// answer replies to a question from the files that share most words with it.
func (j *job) answer(ctx context.Context, _ string) error {
	sources, err := j.evidence(ctx)
	if err != nil {
		return err
	}
	sources, err = j.withExtreme(ctx, sources)
	if err != nil {
		return err
	}
	shown, cut := j.excerpts(sources)
	words := j.request.words()
	if cut && (measuring().MatchString(words) || (isTable(sources[0].name) && asksCalculation(words))) {
		return notDone("%s is too long for the model to read whole, and a part would give wrong figures",
			sources[0].name)
	}
	question := "Answer the request briefly, from the facts above. If they do not hold the answer, say so. " +
		j.request.language()
	var unknown []string
	for range 2 {
		answer, err := j.askText(ctx, j.prompt(render(shown), question), "answer", j.replyTokens(nil))
		if err != nil {
			return err
		}
		unknown = invented(answer, j.knownText(sources))
		if len(unknown) == 0 && strings.TrimSpace(answer) != "" {
			j.reports = append(j.reports, strings.TrimSpace(answer))
			if cut {
				j.report("(From the parts of %s that best match the question.)",
					"（依据 %s 中与问题最相关的部分。）", shortList(namesOf(sources)))
			}
			return nil
		}
		question += fmt.Sprintf("\nYour last answer had figures that the files do not: %s. Answer again.",
			shortList(unknown))
	}
	return notDone("the model gave no answer that the files bear out (they do not have %s)", shortList(unknown))
}

// evidence returns what to answer from: the output of commands, or else the named files, or else those
// that retrieval finds. It falls back on a list of the files, which answers a question about the workspace itself.
func (j *job) evidence(ctx context.Context) ([]source, error) {
	const mostFiles = 4
	if len(j.commandOutputs) > 0 {
		return j.commandOutputs, nil
	}
	files := pathsOf(filter(j.request.names, func(n name) bool { return n.path != "" }))
	if len(files) > 0 {
		return j.read(ctx, files)
	}
	if j.request.seeksExtreme() { // each file counts, and not only those that match best
		files, _, err := j.findMaterial(ctx)
		if err != nil || len(files) > 1 {
			sources, readErr := j.read(ctx, files)
			return sources, cmp.Or(err, readErr)
		}
	}
	names := j.files()
	var scope []string
	if len(j.request.folders) > 0 {
		scope = j.filesIn(j.request.folders)
		names = scope
	}
	files, err := j.relevantFiles(ctx, j.request.words(), scope)
	if err != nil {
		return nil, err
	}
	if len(files) == 0 && len(j.Changed) > 0 {
		files = common(j.Changed, names)
	}
	sources, err := j.read(ctx, first(files, mostFiles))
	if len(files) == 0 || scope != nil {
		listing := fmt.Sprintf("%d files: %s", len(names), shortList(names))
		sources = append(sources, source{name: "the names of the files", text: listing})
	}
	return sources, err
}
