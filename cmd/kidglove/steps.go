package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/kidglove/kidglove/agent"
	"github.com/kidglove/kidglove/cmd/kidglove/internal/console"
	"github.com/kidglove/kidglove/internal/display"
	"github.com/kidglove/kidglove/tool"
)

const (
	waiting = "Waiting for the model..."

	progressEvery = 10 * time.Second // in a log that has no status line
	changedShown  = 100
)

// A stepLog shows a person what the agent does, as it happens.
type stepLog struct {
	mu     sync.Mutex // calls that run together report their progress at any time
	out    *console.Writer
	stream *console.Writer // if set, it gets the model's words as they come
	// Otherwise they wait here until a call shows that they are not the answer.
	said   strings.Builder
	logged time.Duration // when the call under way last had a line of progress
}

func newStepLog(out *console.Writer) *stepLog {
	l := &stepLog{out: out}
	l.out.Status(waiting)
	return l
}

func (l *stepLog) show(e agent.Event) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.stream != nil && e.Kind == agent.TextDelta {
		l.streamText(e.Text)
		return
	}
	l.endStream()
	switch e.Kind {
	case agent.Compacting:
		l.out.Printf(console.Dim, "Summarising the conversation so far.\n")
		l.out.Status(waiting)
	case agent.TextDelta:
		l.said.WriteString(e.Text)
		text := l.said.String()
		l.out.Status(cmp.Or(text[strings.LastIndexByte(text, '\n')+1:], waiting))
	case agent.CallStarted:
		if said := strings.TrimSpace(l.said.String()); said != "" {
			l.out.Printf(console.Dim, "%s\n", said)
		}
		l.said.Reset()
		l.logged = 0
		l.line(console.Bold, "> ", e.Call.Name+" "+subject(e.Call.Arguments))
	case agent.CallFinished:
		if e.Err != nil {
			l.line(console.Red, "  ", tool.ErrorText(e.Err))
		} else {
			l.line(console.Dim, "  ", gist(e.Result))
		}
		l.out.Status(waiting)
	case agent.Retry:
		l.said.Reset()
		l.out.Printf(console.Yellow, "Trying again in %v: %v\n", e.Wait.Round(100*time.Millisecond), e.Err)
	}
}

// streamText prints the model's words, without the empty lines that models put before them.
func (l *stepLog) streamText(text string) {
	if l.said.Len() == 0 {
		text = strings.TrimLeft(text, "\r\n")
	}
	if text != "" {
		l.said.WriteString(text)
		l.out.Printf(console.Plain, "") // erases the status
		l.stream.Printf(console.Plain, "%s", text)
	}
}

func (l *stepLog) endStream() {
	if l.stream == nil || l.said.Len() == 0 {
		return
	}
	if !strings.HasSuffix(l.said.String(), "\n") {
		l.stream.Printf(console.Plain, "\n")
	}
	l.said.Reset()
}

func (l *stepLog) progress(elapsed time.Duration, line string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.out.Columns() > 0 {
		l.out.Status("  " + progressLine(elapsed, line))
	} else if elapsed-l.logged >= progressEvery {
		l.logged = elapsed
		l.line(console.Dim, "  ", progressLine(elapsed, line))
	}
}

func progressLine(elapsed time.Duration, line string) string {
	return "[" + elapsed.Round(time.Second).String() + "] " + line
}

func (l *stepLog) line(style console.Style, prefix, text string) {
	columns := max(cmp.Or(l.out.Columns(), 160), 20)
	l.out.Printf(style, "%s%s\n", prefix, display.Line(text, columns-len(prefix)-1))
}

func (l *stepLog) count(o agent.Outcome) {
	l.endStream()
	tokens := ""
	if o.Usage != (agent.Usage{}) {
		tokens = fmt.Sprintf("; %d tokens in (%d cached), %d out", o.InputTokens, o.CachedTokens, o.OutputTokens)
	}
	l.out.Printf(console.Dim, "%s%s.\n", counted(o.Steps, "step"), tokens)
}

func (l *stepLog) finish(outcome agent.Outcome) {
	l.count(outcome)
	changed := outcome.Changed
	if len(changed) == 0 {
		l.out.Printf(console.Dim, "No file was changed.\n")
		return
	}
	l.out.Printf(console.Bold, "Changed:\n")
	for _, path := range changed[:min(len(changed), changedShown)] {
		l.out.Printf(console.Green, "  %s\n", strings.ReplaceAll(path, "\n", `\n`))
	}
	if more := len(changed) - changedShown; more > 0 {
		l.out.Printf(console.Green, "  %s; see 'kidglove history'\n", display.More(more))
	}
}

// subject picks the arguments that say what a call is about.
func subject(arguments string) string {
	var args map[string]any
	if json.Unmarshal([]byte(arguments), &args) != nil {
		return arguments
	}
	var words []string
	if id, ok := args["id"]; ok {
		words = append(words, fmt.Sprint(id))
	}
	telling := []string{"command", "check", "pattern", "query", "file_path", "filePath", "path", "source", "destination"}
	for _, name := range telling {
		if value, ok := args[name].(string); ok {
			words = append(words, value)
		}
	}
	return strings.Join(words, " ")
}

// gist puts a result on one line: its first, where that sums it up, or else all of them joined by commas.
func gist(result tool.Result) string {
	first, _, _ := strings.Cut(result.Text, "\n")
	if len(result.Changed) > 0 || strings.HasPrefix(first, "[") {
		return first
	}
	return strings.NewReplacer(":\n", ": ", "\n", ", ").Replace(result.Text)
}
