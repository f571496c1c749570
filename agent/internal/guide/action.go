package guide

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// An action is something that the model can choose to do. To add one, give it a row in [actions].
type action struct {
	name      string
	help      string // one short line; a small model reads them all before each choice
	tool      string // the tool that it cannot do without
	makesFile bool   // it can make a file that the request names

	// listed reports whether the job's menu has the action at all. It is nil for those that every menu has.
	listed func(*job) bool
	// applies reports whether the action is worth offering for the job as it stands.
	applies func(*job) bool
	// take carries the action out. Its last argument is the part of the request to serve.
	take func(*job, context.Context, string) error
}

// actions returns every action, in the order of the menu that the model reads.
func actions() []action {
	always := func(*job) bool { return true }
	return []action{
		{
			name: "write", help: "make a new file, such as a report, summary, letter, table or list",
			tool: "write_file", makesFile: true, applies: always, take: (*job).write,
		},
		{
			name: "export", help: "save an unchanged copy of one file, in another format or place",
			tool: "write_file", makesFile: true, applies: (*job).canExport, take: (*job).export,
		},
		{
			name: "edit", help: "change, fix or remove something inside a file",
			tool: "edit_file", applies: (*job).canEdit, take: (*job).edit,
		},
		{
			name: "replace", help: "replace or rename a word everywhere in the files",
			tool: "edit_file", applies: (*job).canEdit, take: (*job).replace,
		},
		{
			name: "append", help: "add text at the end of a file",
			tool: "write_file", applies: (*job).canEdit, take: (*job).append,
		},
		{
			name: "move", help: "move or rename whole files",
			tool: "move_file", makesFile: true, applies: (*job).canTakeWhole, take: (*job).move,
		},
		{
			name: "delete", help: "delete whole files",
			tool: "delete_file", applies: (*job).canTakeWhole, take: (*job).delete,
		},
		{
			name: "compute", help: "get a checksum or a count with a shell command",
			tool: "execute_command", makesFile: true, applies: (*job).canCompute, take: (*job).compute,
		},
		{
			name: "query", help: "total, count, average, rank, filter or compare the rows of tables, and show or save that",
			tool: "query", makesFile: true, listed: (*job).hasTables, applies: always, take: (*job).query,
		},
		{
			name: "convert", help: "merge PDFs, take pages out of one, change the encoding of files, zip or unzip",
			tool: "convert", makesFile: true, listed: (*job).hasConversion, applies: always, take: (*job).convert,
		},
		{
			name: "answer", help: "answer a question, and change nothing",
			tool: "read_file", applies: always, take: (*job).answer,
		},
		{
			name: "send", help: "email, print or upload a file",
			tool: "read_file", applies: always, take: (*job).decline,
		},
	}
}

// menu returns the actions that the model reads of in this job.
func (j *job) menu() []action {
	return filter(actions(), func(a action) bool { return a.listed == nil || a.listed(j) })
}

// actionExamples teach the distinctions that a line of help does not.
const actionExamples = `Examples:
Draft a memo from idea.txt {"action":"write"}
把 座位.md 里的张三去掉 {"action":"edit"}
Rename the class Foo to Bar throughout {"action":"replace"}
删掉 旧版.md {"action":"delete"}
Set the font size in ui.css to 12 {"action":"edit"}
查一下 菜单.txt 里咖啡多少钱 {"action":"answer"}`

// queryExamples follow actionExamples in a job that has tables.
const queryExamples = `
Put each team's hours from time.csv in hours.docx {"action":"query"}
成绩.xlsx 里有多少人及格 {"action":"query"}
把 库存.csv 里缺货的挑出来，存到 缺货.xlsx {"action":"query"}
Which names in a.csv are not in b.csv? {"action":"query"}
Save parts.csv as parts.xlsx {"action":"export"}`

// A need says what is expected of the next action, and so which actions are offered.
type need int

const (
	mustAct   need = iota // the job's first action
	mustMake              // an output is missing
	mayFinish             // a later part of the request, which may be done already
)

// finish is the choice with which the model says that a part needs no action.
const finish = "finish"

// An unfitError says that an action has changed nothing, and that another should be chosen.
type unfitError struct{ reason string }

func (u unfitError) Error() string { return u.reason }

func unfitf(format string, args ...any) error { return unfitError{fmt.Sprintf(format, args...)} }

// takeAction has the model choose an action for a part of the request, takes it, and returns its name.
// If the action turns out not to fit, the model chooses once more among its substitutes.
func (j *job) takeAction(ctx context.Context, part string, need need) (string, error) {
	offered := j.offer(need)
	var firstReason error
	for range 2 {
		if len(offered) == 0 {
			break
		}
		chosen, err := j.chooseAction(ctx, part, offered, need)
		if err != nil || chosen == finish {
			return chosen, err
		}
		if firstReason == nil {
			chosen = j.overrule(ctx, part, chosen, offered)
		}
		i := slices.IndexFunc(offered, func(a action) bool { return a.name == chosen })
		if !j.hasTool(offered[i].tool) {
			return chosen, notDone("it needs the tool %s, which is not offered here", offered[i].tool)
		}
		placed := maps.Clone(j.outputPaths)
		err = offered[i].take(j, ctx, part)
		if _, isUnfit := errors.AsType[unfitError](err); !isUnfit {
			return chosen, err
		}
		j.outputPaths = placed
		firstReason = cmp.Or(firstReason, err)
		offered = filter(offered, func(a action) bool { return slices.Contains(substitutes[chosen], a.name) })
	}
	if firstReason == nil {
		return "", notDone("no action fits the request")
	}
	return "", notDone("%v", firstReason)
}

// substitutes are the actions that may serve when one turns out not to fit. No other is
// tried, since a job that answers or deletes when it cannot edit would pass for done.
var substitutes = map[string][]string{
	"export":  {"write"},
	"move":    {"write"},
	"replace": {"edit"},
	"append":  {"edit"},
	"compute": {"query", "write", "answer"},
	"query":   {"export", "write", "answer"},
	"convert": {"export", "write"},
}

// offer returns the actions that can apply now. It includes those whose tool is missing, so that
// the job is declined: the model would otherwise take a wrong action in their place. The exception
// is running a command, since other actions can do without one.
func (j *job) offer(need need) []action {
	mustCreate := need == mustMake || (need == mustAct && j.onlyCreates())
	return filter(j.menu(), func(a action) bool {
		if mustCreate && !a.makesFile {
			return false
		}
		if j.request.template.path != "" && len(j.created) == 0 && !j.canUseTemplate(a) {
			return false
		}
		// Pages and archives that are retyped would only look like the result.
		if a.name == "write" && len(j.reports) == 0 && j.onlyConverts() {
			return false
		}
		if a.name == "answer" && (len(j.missingOutputs()) > 0 || (need == mustAct && j.request.ordersChange())) {
			return false
		}
		if a.name != "compute" && need == mustAct && j.savesWhatRuns() && j.hasTool("execute_command") {
			return false
		}
		return a.applies(j) && (a.tool != "execute_command" || j.hasTool(a.tool))
	})
}

var saving = lazyPattern(`(?i)\b(save|store|write|put|export|extract)\b|存|写[到入进成]|输出|导出|生成|提取|整理[到成]|汇总`)

// onlyCreates reports whether the request starts with a new file, so that no file it reads may be edited.
// A missing name may also be text for an edit, as in "add debug.log to the list in ignore.txt".
func (j *job) onlyCreates() bool {
	r := &j.request
	if len(r.existing()) == 0 {
		return len(j.missingOutputs()) > 0
	}
	mayEditFile := slices.ContainsFunc(r.existing(), func(n name) bool { return n.inside || n.role == roleOutput })
	return slices.ContainsFunc(j.missingOutputs(), func(n name) bool {
		if n.end > len(r.firstPart()) {
			return false
		}
		return !mayEditFile || n.inside || saving().MatchString(r.text[:n.start])
	})
}

// chooseAction always shows the whole menu, and lets the schema limit the reply to the offered actions.
func (j *job) chooseAction(ctx context.Context, part string, offered []action, need need) (string, error) {
	var menu strings.Builder
	menu.WriteString("Actions:\n")
	for _, a := range j.menu() {
		fmt.Fprintf(&menu, "- %s: %s\n", a.name, a.help)
	}
	var names []string
	for _, a := range offered {
		names = append(names, a.name)
	}
	question := "Which action does the request ask for first?"
	if len(j.request.laterParts()) == 0 {
		question = "Which action does the request ask for?"
	}
	done := strings.Join(j.reports, " ")
	switch need {
	case mustMake:
		question = fmt.Sprintf("Done so far: %s\nWhich action makes %s?", done, j.missingOutputs()[0].text)
	case mayFinish:
		names = append(names, finish)
		question = fmt.Sprintf("Done so far: %s\nThe request goes on: %q. "+
			"Which action does that part ask for? If it needs no further action, say finish.", done, part)
	}
	examples := actionExamples
	if j.hasTables() {
		examples += queryExamples
	}
	if j.hasConversion() {
		examples += convertExamples
	}
	return j.choose(ctx, j.prompt(menu.String()+"\n"+examples, question), "action", names...)
}

// decline is the action for what the guided loop cannot do. Without it the model would take
// the nearest other action, and the job would pass for done.
func (j *job) decline(context.Context, string) error {
	return notDone("the guided loop has no action that sends, prints or orders; it works only on the workspace's files")
}

// canEdit is false while the request names only files that do not exist.
func (j *job) canEdit() bool { return len(j.paths) > 0 || len(j.request.existing()) > 0 }

// canTakeWhole reports whether whole files may be moved or deleted. They may not if the
// request speaks only of what is inside its files.
func (j *job) canTakeWhole() bool {
	named := j.request.existing()
	if len(named) == 0 {
		return len(j.missingOutputs()) == 0 || len(j.request.folders) > 0 || len(j.Changed) > 0
	}
	return len(j.reports) > 0 || slices.ContainsFunc(named, func(n name) bool { return !n.inside })
}

// canExport is false if the request names a new file and there is no known file to copy to it.
func (j *job) canExport() bool {
	return len(j.request.existing()) > 0 || len(j.created) > 0 || len(j.Changed) > 0 || len(j.missingOutputs()) == 0
}

// canCompute is true if there is something to count or to run.
func (j *job) canCompute() bool {
	return len(j.commandOutputs) == 0 && len(j.request.existing())+len(j.request.commands) > 0
}
