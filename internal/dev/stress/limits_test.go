//go:build linux

package stress

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// refusedIf is the outcome of a call that is past its limit by so much.
func refusedIf(past int) string { return map[bool]string{false: ok, true: "too_large"}[past > 0] }

// A limit is tried at its value when past is 0, and just beyond when it is 1.
// Its name is the one in the tables of docs/cli.md. After a colon, it says how this trial differs from another.
type limit struct {
	name string
	try  func(r *trial, past int)
}

// waitingLimits take long, and use no processor.
var waitingLimits = []limit{
	{"command-seconds", func(r *trial, past int) {
		got := r.want(ok, "execute_command", args{"command": fmt.Sprint("sleep ", 115+10*past)})
		r.expect("timed_out", got.data.TimedOut, past > 0)
	}},
}

var fileLimits = []limit{
	{"result-chars", func(r *trial, past int) {
		r.put(r.t, "a", sized(30_000+past))
		r.expect("truncated", r.want(ok, "read_file", args{"file_path": "a"}).data.Truncated, past > 0)
	}},
	{"read-lines", func(r *trial, past int) {
		r.put(r.t, "a", strings.Repeat("x\n", 2000+past))
		got := r.want(ok, "read_file", args{"file_path": "a"}).data
		r.expect("the page", fmt.Sprint(len(got.Content)/2, got.Truncated), fmt.Sprint(2000, past > 0))
	}},
	{"ls-entries", func(r *trial, past int) {
		r.putFiles("d", 1000+past)
		got := r.want(ok, "ls", args{"path": "d"}).data
		r.expect("the page", fmt.Sprint(len(got.Entries), got.Truncated), fmt.Sprint(1000, past > 0))
	}},
	{"glob-paths", func(r *trial, past int) {
		r.putFiles("d", 1000+past)
		got := r.want(ok, "glob", args{"pattern": "d/*"}).data
		r.expect("the page", fmt.Sprint(len(got.Matches), got.Truncated), fmt.Sprint(1000, past > 0))
	}},
	{"grep-hits", func(r *trial, past int) {
		r.put(r.t, "a", prose(0, 100+past))
		got := r.want(ok, "grep", args{"pattern": "Line"}).data
		r.expect("the page", fmt.Sprint(len(got.Matches), got.Truncated), fmt.Sprint(100, past > 0))
	}},
	{"argument-bytes", tryArguments},
	{"argument-bytes: over HTTP", func(r *trial, past int) { r.overHTTP = true; tryArguments(r, past) }},
	{"file-bytes", func(r *trial, past int) {
		r.put(r.t, "a", sized(256*mib+past))
		r.want(refusedIf(past), "edit_file", args{"file_path": "a", "old_str": "END", "new_str": "FIN"})
	}},
	{"file-bytes: undo", func(r *trial, past int) {
		r.put(r.t, "a", sized(256*mib-1+past))
		r.want(refusedIf(past), "write_file", args{"file_path": "a", "content": "!", "append": true})
		if past == 0 {
			r.stop()
			r.want(ok, "undo", args{})
		}
		r.expect("the size", sizeOf(r.path("a")), int64(256*mib-1+past))
	}},
	{"file-bytes: not for reading", func(r *trial, past int) {
		r.put(r.t, "a", sized(256*mib+past))
		r.expect("the last line's end", strings.HasSuffix(r.want(ok, "read_file", args{"file_path": "a", "offset": -1}).data.Content, "END"), true)
		r.expect("hits", len(r.want(ok, "grep", args{"pattern": "END"}).data.Matches), 1)
		r.expect("streaming", r.cost.peak < 128*mib, true)
	}},
	{"document-bytes", func(r *trial, past int) {
		r.putWord("a.docx", mib, 0)
		r.putWord("a.docx", mib, 100*mib+past-int(sizeOf(r.path("a.docx"))))
		r.want(refusedIf(past), "read_file", args{"file_path": "a.docx"})
	}},
	{"unpacked-bytes", func(r *trial, past int) {
		r.putWord("a.docx", gib-mib, mib+past-r.putWord("a.docx", 0, 0))
		r.want(refusedIf(past), "read_file", args{"file_path": "a.docx"})
		r.want("too_large", "read_file", args{"file_path": "a.docx", "offset": -1}) // a reader holds 256 MiB of text at most
		r.want("too_large", "edit_file", args{"file_path": "a.docx", "old_str": "x", "new_str": "y"})
	}},
	{"tx-ops", func(r *trial, past int) {
		var steps []args
		for i := range 100_000 + past {
			steps = append(steps, args{"op": "write", "file_path": fmt.Sprintf("d/%d/%d", i/1000, i), "content": "x"})
		}
		r.want(refusedIf(past), "apply_changes", args{"changes": steps})
		r.expect("the last file", r.exists("d/99/99999"), past == 0)
	}},
	{"tx-bytes", func(r *trial, past int) {
		r.putNoise("a", 256*mib)
		steps := []args{{"op": "write", "file_path": "b", "content": strings.Repeat("x", past)}}
		for i := range 4 {
			steps = append(steps, args{"op": "copy", "file_path": "a", "destination": fmt.Sprint("copy", i)})
		}
		r.want(refusedIf(past), "apply_changes", args{"changes": steps})
		r.expect("the copies", sizeOf(r.path("copy*")), int64(gib*(1-past)))
	}},
	{"max-command-seconds", func(r *trial, past int) {
		r.want(refusedIf(past), "execute_command", args{"command": "true", "timeout": 3600 + past})
	}},
	{"jobs", func(r *trial, past int) {
		for i := range 32 + past {
			r.want(refusedIf(i-31), "execute_command", args{"command": "sleep 600", "background": true})
		}
	}},
	{"capture-file-bytes", func(r *trial, past int) {
		r.putNoise("a", 32*mib+past)
		r.expect("uncovered", len(r.want(ok, "execute_command", args{"command": "rm a"}).data.Uncovered), past)
		r.want([]string{ok, "not_found"}[past], "undo", args{})
		r.expect("the file", r.exists("a"), past == 0)
	}},
	{"capture-bytes", func(r *trial, past int) {
		for i := range 64 {
			r.putNoise(fmt.Sprint("f", i), 32*mib)
		}
		r.putNoise("g", past)
		r.expect("uncovered", len(r.want(ok, "execute_command", args{"command": "touch *"}).data.Uncovered), past)
	}},
	{"history-bytes", func(r *trial, past int) {
		for i := range 4 {
			r.putNoise("a", (255+2*past)*mib)
			r.expect("the change", r.want(ok, "delete_file", args{"file_path": "a"}).data.Change, i+1)
		}
		r.expect("history within its limit", sizeOf(r.state+"/workspaces/*/*.log") <= gib, true)
		r.want([]string{ok, "not_found"}[past], "undo", args{"id": 1})
	}},
	{"history-days", func(r *trial, past int) {
		r.want(ok, "write_file", args{"file_path": "a", "content": "a"})
		r.stop()
		// A segment's name holds its age, and it takes changes for a day.
		logs, _ := filepath.Glob(r.state + "/workspaces/*/*.log")
		born := time.Now().Add(-31*24*time.Hour + time.Duration(1-2*past)*time.Hour)
		must(r.t, os.Rename(logs[0], fmt.Sprintf("%s/%012d-%d.log", filepath.Dir(logs[0]), 1, born.Unix())))
		r.want(ok, "write_file", args{"file_path": "b", "content": "b"})
		r.want([]string{ok, "not_found"}[past], "undo", args{"id": 1})
	}},
	{"history-bytes: a delete", func(r *trial, past int) {
		r.putNoise("a", gib+past)
		r.want(refusedIf(past), "delete_file", args{"file_path": "a"})
		if past > 0 {
			r.want(ok, "delete_file", args{"file_path": "a", "permanent": true})
			return
		}
		r.want(ok, "undo", args{})
		r.expect("the size", sizeOf(r.path("a")), int64(gib))
	}},
}

func tryArguments(r *trial, past int) {
	content := strings.Repeat("x", 16*mib+past-len(`{"content":"","file_path":"a"}`))
	r.want(refusedIf(past), "write_file", args{"file_path": "a", "content": content})
	r.expect("the file", r.exists("a"), past == 0)
}

func allLimits() []limit {
	return slices.Concat(waitingLimits, fileLimits, tableLimits, documentLimits, formatLimits, commandLimits, serverLimits)
}

func TestLimits(t *testing.T) {
	needLong(t)
	limits, crew := allLimits(), newCrew(t)
	costs := make([][2]cost, len(limits))
	for i, limit := range limits {
		for past, side := range []string{"at", "past"} {
			crew.run(limit.name+"/"+side, i < len(waitingLimits), func(t *testing.T) {
				r := newTrial(t, t.TempDir())
				limit.try(r, past)
				costs[i][past] = r.most
				t.Log(r.most)
			})
		}
	}
	crew.all.Wait()
	report := "| Limit | At it | Just past it |\n"
	for i, limit := range limits {
		if costs[i] != [2]cost{} {
			report += fmt.Sprintf("| %s | %s | %s |\n", limit.name, costs[i][0].brief(), costs[i][1].brief())
		}
	}
	t.Logf("CPU time of the slowest call, and peak memory:\n%s", report)
}

// untried are the documented limits that have no trial here, with the reason. docs/performance.md names them.
var untried = map[string]string{
	"sandbox-minutes":                "it needs a container",
	"sandbox-bytes":                  "it needs a container",
	"sandbox-processes":              "it needs a container",
	"signature-bytes":                "passing it changes only the speed",
	"Time for converting a document": "it takes minutes of processor time",
	"Time for one page of a PDF":     "what is drawn in a time depends on the machine",
}

func TestEachDocumentedLimitHasATrial(t *testing.T) {
	page, err := os.ReadFile("../../../docs/cli.md")
	must(t, err)
	_, section, _ := strings.Cut(string(page), "\n## Limits\n")
	section, _, _ = strings.Cut(section, "\n## ")
	documented := map[string]bool{}
	for line := range strings.Lines(strings.ReplaceAll(section, "`", "")) {
		cells := strings.Split(line, " | ")
		if len(cells) > 1 && cells[0] != "| Name" && cells[0] != "| What" {
			documented[strings.TrimPrefix(cells[0], "| ")] = true
		}
	}
	known := slices.Collect(maps.Keys(untried))
	for _, limit := range allLimits() {
		name, _, _ := strings.Cut(limit.name, ":")
		known = append(known, name)
	}
	for _, name := range known {
		if !documented[name] {
			t.Errorf("%q is not in the tables of limits", name)
		}
	}
	for name := range documented {
		if !slices.Contains(known, name) {
			t.Errorf("%q has no trial", name)
		}
	}
}
