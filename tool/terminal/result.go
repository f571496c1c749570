package terminal

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/kidglove/kidglove"
	"github.com/kidglove/kidglove/internal/display"
)

// maxListed is the most paths that a list in a structured result holds.
const maxListed = 1000

type executeResult struct {
	ExitCode    *int     `json:"exit_code,omitempty"` // nil unless it ran to its end
	Output      string   `json:"output"`
	TimedOut    bool     `json:"timed_out"`
	Interrupted bool     `json:"interrupted,omitempty"`
	Files       []string `json:"changed_files"`
	Omitted     int      `json:"changed_files_omitted,omitempty"`
	Change      int64    `json:"change,omitempty"`
	Rollback    int64    `json:"rolled_back_by,omitempty"`
	Uncovered   []string `json:"uncovered,omitempty"`
	Job         int      `json:"job,omitempty"`
	Notes       []string `json:"notes,omitempty"`

	text    string
	changed []string // every path that stays changed
}

func (r executeResult) Text() string      { return r.text }
func (r executeResult) Changed() []string { return r.changed }

func started(job kidglove.Job, hadTimeout bool) executeResult {
	if hadTimeout {
		job.Notes = append(job.Notes, "A job has no timeout; end it with kill.")
	}
	head := fmt.Sprintf("Started job %d. Call job with that id for its output, to give it input or to end it. "+
		"Undo does not cover what it changes.", job.ID)
	return executeResult{
		Job:    job.ID,
		Output: job.Output,
		Notes:  job.Notes,
		text:   lines(head, job.Output, lines(job.Notes...)),
	}
}

func (r *Runner) interrupted(ran kidglove.Ran, cause error) executeResult {
	out := r.finished(ran, fmt.Sprintf("Command was interrupted (%v). Output:", cause))
	out.ExitCode = nil
	out.Interrupted = true
	return out
}

func (r *Runner) finished(ran kidglove.Ran, status string) executeResult {
	var paths []string
	for _, f := range filesOf(ran) {
		if f.Action == kidglove.Moved {
			paths = append(paths, f.From)
		}
		paths = append(paths, f.Path)
	}
	if len(ran.Earlier) > 0 {
		slices.Sort(paths)
		paths = slices.Compact(paths)
	}
	out := executeResult{
		ExitCode:  &ran.ExitCode,
		Output:    ran.Output,
		TimedOut:  ran.TimedOut,
		Files:     paths[:min(len(paths), maxListed)],
		Omitted:   max(len(paths)-maxListed, 0),
		Change:    ran.Change.ID,
		Rollback:  ran.Rollback.ID,
		Uncovered: ran.Uncovered[:min(len(ran.Uncovered), maxListed)],
		Job:       ran.Job,
		Notes:     ran.Notes,
		text:      lines(status, ran.Output, r.changes(ran), lines(ran.Notes...)),
	}
	// A rollback leaves the files that something else is writing.
	reverted := map[string]bool{}
	for _, f := range ran.Rollback.Files {
		reverted[f.Path] = true
	}
	if ran.Rollback.ID == 0 || ran.Rollback.Note != "" {
		out.changed = slices.DeleteFunc(slices.Clone(paths), func(p string) bool { return reverted[p] })
	}
	return out
}

// filesOf returns what a command did, in all of its changes.
func filesOf(ran kidglove.Ran) (files []kidglove.FileChange) {
	seen := map[kidglove.FileChange]bool{}
	for _, part := range append(slices.Clone(ran.Earlier), ran.Change) {
		for _, f := range part.Files {
			if !seen[f] {
				seen[f] = true
				files = append(files, f)
			}
		}
	}
	return files
}

// status says how a command ended that was given timeout, which is 0 for the default.
func (r *Runner) status(ran kidglove.Ran, timeout time.Duration) string {
	switch {
	case ran.TimedOut:
		return "Command timed out and was ended; " + r.wayToRunLonger(timeout) + ". Output:"
	case ran.ExitCode != 0:
		return fmt.Sprintf("Command failed (Exit Code: %d). Output:", ran.ExitCode)
	case strings.TrimSpace(ran.Output) == "":
		return "Command executed successfully."
	}
	return ""
}

func (r *Runner) wayToRunLonger(timeout time.Duration) string {
	limits := r.ws.Limits()
	if cmp.Or(timeout, limits.CommandTime) < limits.MaxCommandTime {
		return "raise timeout if it needs longer"
	}
	if r.options.NoJobs {
		return "no longer timeout is allowed, so do the work in parts"
	}
	return "no longer timeout is allowed, so run it with background if it needs longer"
}

func (r *Runner) changes(ran kidglove.Ran) string {
	files := filesOf(ran)
	if len(files) == 0 {
		return ""
	}
	list := listOf(len(files), r.options.ResultChars/15, func(i int) string {
		if files[i].Action == kidglove.Moved {
			return "moved " + display.Quote(files[i].From) + " to " + display.Quote(files[i].Path)
		}
		return string(files[i].Action) + " " + display.Quote(files[i].Path)
	})
	text := fmt.Sprintf("Files changed: %s. Change %d.", list, ran.Change.ID)
	switch {
	case ran.Rollback.ID == 0:
	case ran.Rollback.Note == "":
		text += fmt.Sprintf(" That was rolled back, as change %d.", ran.Rollback.ID)
	default:
		text += fmt.Sprintf(" That was rolled back, as change %d, except as noted.", ran.Rollback.ID)
	}
	return text
}

// listOf names as many of n items as fit in room characters, and counts the rest.
func listOf(n, room int, item func(int) string) string {
	var items []string
	for i := range n {
		word := item(i)
		room -= utf8.RuneCountInString(word) + len(", ")
		if room < 0 {
			break
		}
		items = append(items, word)
	}
	return display.Join(items, n-len(items))
}

// lines joins the parts that are not empty, each starting on a line of its own.
func lines(parts ...string) (text string) {
	for _, part := range parts {
		if part != "" && text != "" && !strings.HasSuffix(text, "\n") {
			text += "\n"
		}
		text += part
	}
	return text
}
