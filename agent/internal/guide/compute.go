package guide

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/kidglove/kidglove/agent/internal/tokens"
)

// An execution is the data of execute_command.
type execution struct {
	ExitCode *int `json:"exit_code"`
	Output   string
	Files    []string `json:"changed_files"`
	Change   int64
}

func (e execution) succeeded() bool { return e.ExitCode != nil && *e.ExitCode == 0 }

// lastLines returns the end of a text. In a command's output, that is where a failure gives its cause.
func lastLines(output string) string {
	lines := strings.Split(strings.TrimSpace(output), "\n")
	text, _ := tokens.Split(strings.Join(lines[max(0, len(lines)-8):], "\n"), 300)
	return text
}

func (j *job) execute(ctx context.Context, line string) (execution, error) {
	var ran execution
	_, err := j.call(ctx, "execute_command", arguments{"command": line}, &ran)
	return ran, err
}

// runChecks runs each of the request's commands that has not passed on the files as they are now.
func (j *job) runChecks(ctx context.Context) error {
	var passed []string
	for _, c := range j.request.commands {
		if !slices.Contains(j.passedChecks, c.text) {
			ran, err := j.execute(ctx, c.text)
			if err != nil {
				return fmt.Errorf("%w; so %s was not checked", err, c.text)
			}
			if !ran.succeeded() {
				return notDone("%s does not pass. Its output ends:\n%s", c.text, lastLines(ran.Output))
			}
		}
		passed = append(passed, c.text)
	}
	if len(passed) > 0 {
		j.report("%s passes.", "%s 已通过。", shortList(passed))
	}
	return nil
}

// compute runs a command, and then writes or answers from what it printed.
func (j *job) compute(ctx context.Context, part string) error {
	var err error
	if len(j.request.commands) > 0 {
		err = j.runNamedCommands(ctx)
	} else {
		err = j.runModelCommand(ctx)
	}
	if err != nil {
		return err
	}
	if missing := j.missingOutputs(); len(missing) > 0 {
		words := j.request.words()
		isVerbatim := len(j.request.commands) == 1 && printing().MatchString(words) && !rewordsOutput().MatchString(words)
		if isVerbatim && isPlainText(missing[0].text) {
			return j.savePrinted(ctx, part)
		}
		return j.write(ctx, part)
	}
	for _, result := range j.commandOutputs {
		j.reports = append(j.reports, "$ "+result.name+"\n"+strings.TrimSpace(result.text))
	}
	return nil
}

var (
	printing      = lazyPattern(`(?i)\b(prints?|printed|output|results?|stdout)\b|输出|打印|结果`)
	rewordsOutput = lazyPattern(`(?i)summar|translat|explain|\b(only|just|last|first)\b|总结|摘要|概括|翻译|解释|只|最后|第一`)
)

// savesWhatRuns reports whether the request starts with a command, and goes on to an output that needs what it prints.
func (j *job) savesWhatRuns() bool {
	r := &j.request
	missing := j.missingOutputs()
	if len(r.commands) == 0 || len(missing) == 0 || r.ordersChange() || !j.canCompute() {
		return false
	}
	line := r.commands[0].text
	isElsewhere := func(n name) bool { return !strings.Contains(line, n.text) }
	return !slices.ContainsFunc(r.existing(), isElsewhere) && strings.Index(r.text, line) < missing[0].start
}

// savePrinted saves a command's output as it is, so that the model retypes nothing.
func (j *job) savePrinted(ctx context.Context, part string) error {
	printed := j.commandOutputs[0]
	output, err := j.chooseOutput(ctx, part)
	if err != nil {
		return err
	}
	if strings.Contains(printed.text, ") cut here ...]") {
		return notDone("%s was not made, since %s printed more than a result holds",
			output, printed.name)
	}
	if err := j.save(ctx, output, printed.text); err != nil {
		return err
	}
	j.report("Saved %s, from %s.", "已保存 %s，来源：%s。", output, printed.name)
	return nil
}

// runNamedCommands runs the commands that the request spells out, and keeps what they print.
func (j *job) runNamedCommands(ctx context.Context) error {
	for _, c := range j.request.commands {
		ran, err := j.execute(ctx, c.text)
		if err != nil {
			return err
		}
		if !ran.succeeded() {
			return notDone("%s does not pass. Its output ends:\n%s", c.text, lastLines(ran.Output))
		}
		for _, file := range ran.Files {
			j.outputPaths[file] = file
		}
		j.passedChecks = append(j.passedChecks, c.text)
		j.commandOutputs = append(j.commandOutputs, source{c.text, ran.Output})
	}
	return nil
}

// arithmetic marks a command that prints a number even when it is wrong, as with the wrong column or separator.
var arithmetic = lazyPattern(`\+ ?[=$]|\b(bc|expr|datamash)\b|\bsum\(`)

// runModelCommand has the model write a command that only prints. One that changes files is undone.
func (j *job) runModelCommand(ctx context.Context) error {
	var starts []source
	for _, file := range pathsOf(j.request.existing()) {
		starts = append(starts, source{file, j.firstLines(ctx, file, 4) + "\n..."})
	}
	question := fmt.Sprintf("Give one short shell command that prints what the request asks for. "+
		"It must not write any file. %s", j.shellNote())
	for range 2 {
		reply, err := j.askText(ctx, j.prompt(render(starts), question), "command", choiceTokens)
		if err != nil {
			return err
		}
		line := j.withoutRedirection(reply)
		if arithmetic().MatchString(line) {
			return unfitf("the guided loop does no arithmetic, since a small model's sums are often wrong")
		}
		ran, err := j.execute(ctx, line)
		if err != nil {
			return err
		}
		if len(ran.Files) > 0 {
			if _, err := j.call(ctx, "undo", arguments{"id": ran.Change}, nil); err != nil {
				return err
			}
		}
		if ran.succeeded() && len(ran.Files) == 0 && strings.TrimSpace(ran.Output) != "" {
			j.commandOutputs = append(j.commandOutputs, source{line, ran.Output})
			return nil
		}
		question += fmt.Sprintf("\nThe command %q failed, wrote a file or printed nothing: %s",
			line, lastLines(ran.Output))
	}
	return unfitf("the model found no command that computes this")
}

// withoutRedirection drops a final "> output", which models add whatever they are told.
func (j *job) withoutRedirection(line string) string {
	at := strings.LastIndexByte(line, '>')
	for _, n := range j.missingOutputs() {
		if at > 0 && strings.Trim(line[at+1:], ` "'`) == n.text {
			return strings.TrimRight(line[:at], "> ")
		}
	}
	return line
}

// shellNote names cmd.exe where that is the shell, since a model assumes sh.
func (j *job) shellNote() string {
	for _, t := range j.Tools.All() {
		if t.Name() == "execute_command" && strings.Contains(t.Description(), "cmd.exe") {
			return "The shell is cmd.exe on Windows."
		}
	}
	return ""
}
