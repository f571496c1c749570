// Package guide does a job with a model that is too small to drive tools by itself.
//
// The model never sees a tool. It is asked one narrow question a step, and a JSON schema
// holds its reply to the choices that can apply. This package finds and reads the files,
// turns the replies into calls of the ordinary tools, and judges whether the job is done.
//
// # Where to start
//
// [Run] lists the workspace and finds the files that the request names (survey.go and
// request.go). It has the model choose an action (action.go), takes that action, and then
// checks that the request's commands pass and that its output files exist.
//
// Each action that does any work has a file of its name, such as write.go. Actions reach
// the model through ask.go and the tools through tools.go. The checks on what the model
// writes are in facts.go and grounds.go. A request's template is found in template.go.
//
// # Terms
//
//   - A name is a file or folder as the request spells it. It may not exist.
//   - An output is a file that the request asks to have made.
//   - A source is a text that the model is shown: a file, or what a command printed.
//   - A template is a file that gives an output its look or its form, and none of its facts.
//   - A series is a group of files whose names differ only in a number or a day.
//   - A part is one clause of a request that asks for several things: "do this, then that".
//   - A check is a command that the request says must pass, such as "go test".
//   - A flaw is the reason why a reply cannot be used, worded so that it can be sent back to the model.
//
// # Adding an action
//
//  1. In a new file, write a method of job that takes a context and the part of the request
//     to serve. It asks the model with job.ask or job.choose, changes files with job.call,
//     and tells the user what it did with job.report.
//  2. Have it return notDone to end the job, or unfitf if it has changed nothing and another
//     action might serve. The map substitutes lists the actions that are then tried.
//  3. Add a row to actions in action.go. If a small model confuses the new action with
//     another, add a line to actionExamples.
//  4. Test it in agent/guided_test.go, with scripted replies.
//
// Every row is part of the menu that the model reads before each choice, so a new action
// can change how well the others are chosen. Run the evaluation again after adding one,
// and after changing any other text that the model sees. An action that suits only some
// jobs sets listed, which keeps it out of the menu of the others.
package guide

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/kidglove/kidglove/tool"
)

var (
	// ErrNotDone means that the request was declined, or that its result did not pass the checks.
	ErrNotDone = errors.New("the job is not done")
	// ErrCutOff is what [Host.Ask] returns for a reply that reached its limit of tokens, or that repeats itself.
	ErrCutOff = errors.New("the model's reply did not come to an end")
)

func notDone(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrNotDone, fmt.Sprintf(format, args...))
}

// A Host is the agent, which owns the model, the events and the conversation.
type Host interface {
	// Ask takes one step, and returns the reply's text.
	Ask(ctx context.Context, q Question) (string, error)
	// Call runs a tool, and shows the call to the user. It returns the tool's own error as
	// failure. An error that must end the job, such as a cancellation, is returned as stop.
	Call(ctx context.Context, name string, arguments json.RawMessage) (result tool.Result, failure, stop error)
}

// A Question is all that the model sees in one step.
type Question struct {
	System, Prompt string
	Schema         json.RawMessage
	MaxTokens      int
}

// A Task is a request, with the conversation and the tools that go with it.
type Task struct {
	Request       string
	Instructions  string   // the calling program's system prompt, which every step repeats
	Earlier       string   // the conversation so far
	Changed       []string // the paths that the conversation has changed, oldest first
	Tools         tool.Set
	ContextTokens int
}

// A job is the state of one task.
type job struct {
	Task
	host    Host
	request request
	paths   []string // the workspace's files and folders, as far as they were listed

	describedTables []string // the tables that the request speaks of, if it names no file to read

	commandOutputs []source          // what commands printed, and what queries found
	queries        []string          // the SQL that has been run for the user
	outputPaths    map[string]string // the path that each of the request's new names was given
	created        []string          // the files that this job created
	editedText     string            // the text that its edits took out or put in
	passedChecks   []string          // the request's commands that have passed since the last change
	sections       []string          // the headings that the template gives a new document
	reports        []string          // a line for the user on each thing that was done
}

// Run does a task, and returns what to tell the user. It returns that text with an error
// too, since part of the job may have been done.
func Run(ctx context.Context, host Host, task Task) (string, error) {
	j := &job{Task: task, host: host, outputPaths: map[string]string{}}
	err := j.run(ctx)
	return strings.Join(j.reports, "\n"), err
}

func (j *job) run(ctx context.Context) error {
	if err := j.survey(ctx); err != nil {
		return err
	}
	if err := j.checkSources(); err != nil {
		return err
	}
	taken, err := j.takeAction(ctx, j.request.text, mustAct)
	if err != nil {
		return err
	}
	if err := j.takeLaterActions(ctx); err != nil {
		return err
	}
	if taken != "answer" {
		if err := j.runChecks(ctx); err != nil {
			return err
		}
	}
	return j.checkOutputs(ctx)
}

// checkSources declines a request to read what is not there, since the model would make it up.
func (j *job) checkSources() error {
	for _, n := range j.request.names {
		if n.refusal != nil && (n.role == roleInput || len(j.request.names) == 1) {
			return notDone("%s", tool.ErrorText(n.refusal))
		}
		if n.path == "" && n.role == roleInput && !j.request.mayBeText(n) {
			return notDone("there is no file %s; check its name", n.text)
		}
	}
	return j.checkTemplate()
}

// takeLaterActions serves a request for several things. Each later part of it, and each
// output that is still missing, gets one chance.
func (j *job) takeLaterActions(ctx context.Context) error {
	for _, part := range j.request.laterParts() {
		if j.needsNoAction(part) {
			continue
		}
		if _, err := j.takeAction(ctx, part, mayFinish); err != nil {
			return err
		}
	}
	for range j.missingOutputs() {
		missing := j.missingOutputs()
		if len(missing) == 0 {
			break
		}
		if _, err := j.takeAction(ctx, j.request.text, mustMake); err != nil {
			return err
		}
		if len(j.missingOutputs()) == len(missing) {
			break
		}
	}
	return nil
}

var onlyForbids = lazyPattern(`(?i)^(and |also |并且?|同时|另外)*(don't|do not|leave|keep|nothing|不要|别|保持|保留)`)

// needsNoAction reports whether a part of the request only names a check, forbids something, or names outputs
// that are made already.
func (j *job) needsNoAction(part string) bool {
	for _, command := range j.request.commands {
		if strings.Contains(part, command.text) {
			return true
		}
	}
	if onlyForbids().MatchString(part) {
		return true
	}
	named := namedIn(part, j.request.names)
	if len(named) == 0 && j.request.template.path != "" && len(j.created) > 0 {
		return strings.Contains(part, j.request.template.text) || templateWord().MatchString(part)
	}
	isOpen := func(n name) bool { return n.role != roleOutput || !j.accountsFor(n) }
	return len(named) > 0 && !slices.ContainsFunc(named, isOpen)
}

// missingOutputs returns the files that the request names, and that are still to be made.
func (j *job) missingOutputs() []name {
	return filter(j.request.names, func(n name) bool { return n.path == "" && !j.accountsFor(n) })
}

// accountsFor reports whether a name has turned out to be a new file, or text inside a file.
func (j *job) accountsFor(n name) bool {
	return strings.Contains(j.editedText, n.text) || j.outputPaths[n.text] != ""
}

// checkOutputs confirms in the workspace that each output exists, whatever the actions have reported.
func (j *job) checkOutputs(ctx context.Context) error {
	for _, n := range j.request.names {
		if n.path != "" || strings.Contains(j.editedText, n.text) {
			continue
		}
		found, _ := j.probe(ctx, cmp.Or(j.outputPaths[n.text], n.text))
		if found != isFile {
			return notDone("the request names %s, which was not made", n.text)
		}
	}
	return nil
}

// report adds a line for the user, in Chinese if the request is.
func (j *job) report(english, chinese string, args ...any) {
	j.reports = append(j.reports, fmt.Sprintf(j.request.localized(english, chinese), args...))
}
