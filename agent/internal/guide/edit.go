package guide

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/kidglove/kidglove/agent/internal/tokens"
	"github.com/kidglove/kidglove/tool"
)

const (
	maxChanges   = 8
	editAttempts = 3
)

// A change is the model's edit of one line. It names the part that changes, so that it retypes nothing else.
type change struct {
	File, Line, Old, New string
}

// edit changes lines that the model picks from the files.
func (j *job) edit(ctx context.Context, part string) error {
	sources, err := j.readFilesToEdit(ctx, part)
	if err != nil {
		return err
	}
	if len(j.request.commands) > 0 {
		return j.fix(ctx, sources)
	}
	shown, _ := j.excerpts(sources)
	question := "Make the change that the request asks for, and no other. Pick the line. " +
		"In old, copy the part of it that must change. " +
		"In new, give what replaces that part; leave new empty to remove it."
	var flaw string
	for attempt := range editAttempts {
		// No check can tell that the wrong line was removed, so a removal is narrowed from the start.
		narrowed := attempt == editAttempts-1 || removal().MatchString(j.request.words())
		choices := j.lineChoices(sources, shown, narrowed)
		if len(choices) == 0 {
			return notDone("%s has no line to edit", shortList(namesOf(sources)))
		}
		shape := object(property{"changes", listOf(anyOf(choices...), 1, maxChanges)})
		var reply struct{ Changes []change }
		if err := j.ask(ctx, j.prompt(render(shown), question), shape, j.replyTokens(nil), &reply); err != nil {
			return err
		}
		flaw, err = j.tryChanges(ctx, sources, reply.Changes)
		if err != nil || flaw == "" {
			return err
		}
		if flaw == changesNothing && len(j.reports) > 0 { // an earlier action has done this part too
			return nil
		}
		tried, _ := tokens.Split(toJSON(reply.Changes), 150)
		question += fmt.Sprintf("\nYou tried %s, but %s. Try something else.", tried, flaw)
	}
	return notDone("no edit was kept, since %s", flaw)
}

// lineChoices returns the schema of a change for each file. If narrowed, it offers only the lines that
// share words with the request, if any do.
func (j *job) lineChoices(sources, shown []source, narrowed bool) []schema {
	said := terms(j.request.words())
	var choices []schema
	for i, s := range sources {
		labels := linesOf(s.text).labels(shown[i].text)
		sharing := filter(labels, func(label string) bool { return len(common(terms(label), said)) > 0 })
		if narrowed && slices.ContainsFunc(sharing, func(label string) bool { return !isHeading(label) }) {
			labels = sharing
		}
		if len(labels) > 0 {
			choices = append(choices, object(property{"file", oneOf(s.name)}, property{"line", oneOf(labels...)},
				property{"old", anyText}, property{"new", anyText}))
		}
	}
	return choices
}

var numberSetting = lazyPattern(`([\pL_][\pL\pN_.]*)"?[ \t=:]+(-?\d[\d.]*)`)

var lineRemoval = lazyPattern(`(?i)\b(remove|delete|drop|take out) the (\w+ ){0,2}(line|row|entry|item|bullet)\b|[那这]一?[行条]`)

const changesNothing = "the edit changes nothing"

// tryChanges applies the model's changes in one commit. If they cannot be kept, it returns their flaw.
func (j *job) tryChanges(ctx context.Context, sources []source, changes []change) (flaw string, err error) {
	var steps []arguments
	var inserted, edited string
	for _, s := range sources {
		splices, flaw := j.splicesOf(s, filter(changes, func(c change) bool { return c.File == s.name }))
		if flaw != "" {
			return flaw, nil
		}
		edited += spliced(s.text, splices) + "\n"
		steps = append(steps, editSteps(s, splices)...)
		for _, sp := range splices {
			inserted += s.text[sp.start:sp.end] + "\n" + sp.text + "\n"
		}
	}
	if len(steps) == 0 {
		return changesNothing, nil
	}
	if unmet := j.unmetValues(edited); len(unmet) > 0 {
		return "the request also asks for " + shortList(unmet) + ", so give every change", nil
	}
	err = j.applyEdits(ctx, steps)
	if failure, ok := errors.AsType[*callError](err); ok && tool.ErrorCode(failure.err) == "check_failed" {
		return j.request.commands[0].text + " does not pass:\n" + lastLines(failure.err.Error()), nil
	}
	if err == nil {
		j.editedText += inserted
	}
	return "", err
}

// splicesOf locates the changes in a file. It returns a flaw if one cannot be located, or was not asked for.
func (j *job) splicesOf(s source, changes []change) (splices []splice, flaw string) {
	lines := linesOf(s.text)
	for _, c := range changes {
		if c.Old == c.New {
			continue
		}
		l := lines.find(c.Line, c.Old)
		if c.New == "" && !strings.Contains(c.Old, "\n") && lineRemoval().MatchString(j.request.words()) {
			c.Old = strings.TrimSpace(l.text)
		}
		words := j.request.words()
		if strings.Contains(l.text, "[ ]") && ticking().MatchString(words) && !removal().MatchString(words) {
			c.Old, c.New = "[ ]", "[x]"
		}
		// A model that puts a number in place of a setting's name means its value.
		if set := numberSetting().FindStringSubmatch(l.text); set != nil && set[1] == c.Old && numeral().MatchString(c.New) {
			c.Old = set[2]
		}
		sp, flaw := l.splice(c.Old, c.New)
		found := []splice{sp}
		if flaw != "" {
			found = splicesAcrossLines(s.text, c.Old, c.New)
		}
		if len(found) == 0 {
			return nil, flaw
		}
		if len(j.request.commands) == 0 { // where there is a check, it alone judges the edit
			if unknown := invented(c.New, j.knownText([]source{s})); len(unknown) > 0 {
				return nil, "neither the request nor the file says " + shortList(unknown)
			}
			if flaw := j.ungrounded(c.Old, c.New); flaw != "" {
				return nil, flaw
			}
			for _, sp := range found {
				if flaw := j.otherSetting(lines.at(sp.start).text); flaw != "" && !isProse(s.name) {
					return nil, flaw
				}
			}
		}
		splices = append(splices, filter(found, func(sp splice) bool { return !slices.ContainsFunc(splices, sp.overlaps) })...)
	}
	splices = j.extendToOtherLines(s, splices)
	if json.Valid([]byte(s.text)) && extension(s.name) == ".json" && !json.Valid([]byte(spliced(s.text, splices))) {
		return nil, s.name + " would no longer be valid JSON"
	}
	return splices, ""
}

// applyEdits makes edits in one commit. If the request asks for nothing after them, its first
// command is the commit's check, so that edits which fail it are reverted.
func (j *job) applyEdits(ctx context.Context, steps []arguments) error {
	toolName := "apply_changes"
	args := arguments{"changes": steps}
	isLast := !slices.ContainsFunc(j.request.laterParts(), func(part string) bool { return !j.needsNoAction(part) })
	checked := len(j.request.commands) > 0 && isLast && j.hasTool(toolName)
	if checked {
		args["check"] = j.request.commands[0].text
	} else if len(steps) == 1 {
		toolName = "edit_file"
		args = steps[0]
		delete(args, "op")
	}
	if _, err := j.call(ctx, toolName, args, nil); err != nil {
		return err
	}
	if checked {
		j.passedChecks = []string{j.request.commands[0].text}
	}
	j.reportEdits(steps)
	return nil
}

func (j *job) reportEdits(steps []arguments) {
	var files []string
	for _, step := range steps {
		files = append(files, fmt.Sprint(step["file_path"]))
	}
	j.report("Edited %s:", "已修改 %s：", shortList(distinct(files)))
	var shown []string
	for _, step := range steps {
		shown = append(shown, fmt.Sprintf("  %.80q → %.80q", step["old_str"], step["new_str"]))
	}
	j.reports = append(j.reports, first(distinct(shown), maxChanges)...)
}

// readFilesToEdit reads the files that are named, or else those that the check
// mentions, or else those that the model finds.
func (j *job) readFilesToEdit(ctx context.Context, part string) ([]source, error) {
	named := j.request.existing()
	if inPart := namedIn(part, named); len(inPart) > 0 {
		named = inPart
	}
	files := pathsOf(named)
	for _, c := range j.request.commands {
		if len(files) == 0 && c.script != "" {
			files = j.mentionedBy(ctx, c.script)
		}
	}
	if len(files) == 0 {
		if missing := j.missingOutputs(); len(missing) > 0 {
			return nil, notDone("there is no file %s; check its name", missing[0].text)
		}
		var err error
		files, err = j.unnamedFilesToEdit(ctx)
		if err != nil {
			return nil, err
		}
	}
	if len(files) == 0 {
		return nil, notDone("the file to change was not found; name it in the request")
	}
	return j.read(ctx, files)
}

// unnamedFilesToEdit returns the files that the request describes. A follow-up that describes none means the last one changed.
func (j *job) unnamedFilesToEdit(ctx context.Context) ([]string, error) {
	files, loose, err := j.findSources(ctx)
	last := j.lastChanged()
	meansLast := loose || len(files) == 0 || len(common(files, last)) > 0 || refersBack().MatchString(j.request.words())
	if len(last) > 0 && meansLast {
		return last, err
	}
	return files, err
}

// mentionedBy returns the files that a script names. One in the script's own language may be
// named without its extension, as in an import.
func (j *job) mentionedBy(ctx context.Context, script string) []string {
	text := j.firstLines(ctx, script, 200)
	mentioned := filter(j.files(), func(file string) bool {
		stem := strings.TrimSuffix(path.Base(file), path.Ext(file))
		isImported := extension(file) == extension(script) && containsWord(text, stem)
		return file != script && (isImported || containsWord(text, path.Base(file)))
	})
	return first(mentioned, maxUnasked)
}
