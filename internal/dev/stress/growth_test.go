//go:build linux

package stress

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// A job prepares an input of n units, and ends with the call to be measured.
type job struct {
	name  string
	usual int
	run   func(r *trial, n int)
}

func write(r *trial, name, content string) {
	r.want(ok, "write_file", args{"file_path": name, "content": content})
}

func table(rows int) string {
	return "# Sheet\n\n| Item | State |\n|---|---|\n| " + strings.ReplaceAll(strings.ReplaceAll(prose(0, rows), ",", " |"), "\n", " |\n| ") + "a | b |\n"
}

func paragraphs(n int) string { return strings.ReplaceAll(prose(0, n), "\n", "\n\n") }

func documentJobs(name string, content func(int) string) []job {
	render := func(r *trial, n int) { write(r, name, content(n)) }
	then := func(tool string, arguments args) func(*trial, int) {
		return func(r *trial, n int) {
			if strings.HasSuffix(name, ".pdf") {
				r.withPDFReader()
			}
			written(r, name, content(n))
			r.want(ok, tool, arguments)
		}
	}
	all := []job{{"write_file " + name, 200, render}, {"read_file " + name, 200, then("read_file", args{"file_path": name, "offset": -1})}}
	if !strings.HasSuffix(name, ".pdf") {
		all = append(all, job{"edit_file " + name, 200, then("edit_file", args{"file_path": name, "old_str": "Line 7 of", "new_str": "Row"})})
	}
	return all
}

// onText and onFiles make the job of one call on a file of n lines, or on n files.
func onText(outcome, tool string, arguments args) func(*trial, int) {
	return func(r *trial, n int) { r.put(r.t, "a", prose(0, n)); r.want(outcome, tool, arguments) }
}

func onFiles(tool string, arguments args) func(*trial, int) {
	return func(r *trial, n int) { r.putFiles("d", n); r.want(ok, tool, arguments) }
}

func editEach(r *trial, n int, pathOf func(i int) string) {
	var steps []args
	for i := range n {
		steps = append(steps, args{"op": "edit", "file_path": pathOf(i), "old_str": fmt.Sprintf("Line %d of", i), "new_str": "Row"})
	}
	r.want(ok, "apply_changes", args{"changes": steps})
}

func editFiles(r *trial, n int) {
	r.putFiles("d", n)
	editEach(r, n, func(i int) string { return fmt.Sprintf("d/%d.txt", i) })
}

func makeChanges(r *trial, n int) {
	for i := range n {
		write(r, "a", prose(i, 10))
	}
}

var jobs = []job{
	{"read_file", 2000, onText(ok, "read_file", args{"file_path": "a", "offset": -10})},
	{"write_file", 2000, func(r *trial, n int) { r.put(r.t, "a", prose(1, n)); write(r, "a", prose(0, n)) }},
	{"edit_file", 2000, onText(ok, "edit_file", args{"file_path": "a", "old_str": "Line 7 of", "new_str": "Row"})},
	{"edit_file everywhere", 2000, onText(ok, "edit_file", args{"file_path": "a", "old_str": "weekly", "new_str": "daily", "replace_all": true})},
	{"edit_file without a match", 2000, func(r *trial, n int) {
		onText("no_match", "edit_file", args{"file_path": "a", "old_str": prose(n/2, n/100) + "absent", "new_str": ""})(r, n)
	}},
	{"move_file", 100, onFiles("move_file", args{"source": "d", "destination": "e"})},
	{"delete_file", 100, onFiles("delete_file", args{"file_path": "d", "recursive": true})},
	{"apply_changes on many files", 20, editFiles},
	{"apply_changes on one file", 10, func(r *trial, n int) {
		r.put(r.t, "a", prose(0, 2000))
		editEach(r, n, func(int) string { return "a" })
	}},
	{"apply_changes with a patch", 20, func(r *trial, n int) {
		r.put(r.t, "a", prose(0, 50*n))
		patch := "--- a/a\n+++ b/a\n"
		for i := range n {
			patch += "@@ -1,2 +1,2 @@\n " + prose(50*i, 1) + "-" + prose(50*i+1, 1) + "+new\n"
		}
		r.want(ok, "apply_changes", args{"patch": patch})
	}},
	{"ls", 200, onFiles("ls", args{"depth": 2})},
	{"glob", 200, onFiles("glob", args{"pattern": "**/*77.txt"})},
	{"grep", 200, onFiles("grep", args{"pattern": `item\d*77\.`, "output": "count"})},
	{"retrieve", 50, onFiles("retrieve", args{"query": "weekly 进展"})},
	{"execute_command's output", 10_000, func(r *trial, n int) { r.want(ok, "execute_command", args{"command": fmt.Sprint("seq ", n)}) }},
	{"execute_command's changes", 100, onFiles("execute_command", args{"command": "mv d e"})},
	{"job", 100, func(r *trial, n int) {
		id := r.want(ok, "execute_command", args{"command": "cat", "background": true}).data.Job
		r.want(ok, "job", args{"id": id, "stdin": prose(0, n), "wait": 10})
	}},
	{"job on a terminal", 100, func(r *trial, n int) {
		id := r.startJob("wc -l", true)
		r.want(ok, "job", args{"id": id, "stdin": prose(0, n), "eof": true, "until": "exit"})
	}},
	{"execute_command on a terminal", 2000, func(r *trial, n int) {
		got := r.want(ok, "execute_command", args{"command": fmt.Sprint("seq ", n), "tty": true})
		r.expectIn(got.data.Output, fmt.Sprintf("\n%d", n), true)
	}},
	{"execute_command through the proxy", 5, func(r *trial, n int) {
		mirror := newMirror(r.t)
		r.flags = []string{"--allow-domain", mirror}
		loop := fmt.Sprintf("for ((i = 0; i < %d; i++)); do %s; exec {fd}>&-; done", n, fetchThroughProxy(mirror, "a"))
		r.expect("the answers", r.run(loop+" | grep -c served").data.Output, fmt.Sprintln(n))
	}},
	{"write_file below new folders", 10, func(r *trial, n int) { write(r, strings.Repeat("d/", n)+"a", "a") }},
	{"history of a path", 20, func(r *trial, n int) { makeChanges(r, n); r.want(ok, "history", args{"path": "b"}) }},
	{"history of a change", 20, func(r *trial, n int) { editFiles(r, n); r.want(ok, "history", args{"id": 1}) }},
	{"undo of many files", 20, func(r *trial, n int) { editFiles(r, n); r.want(ok, "undo", args{}) }},
	{"undo of many changes", 20, func(r *trial, n int) { makeChanges(r, n); r.want(ok, "undo", args{"id": 1, "and_later": true}) }},
}

// TestGrowth goes on to a hundred times the usual input, where fixed costs no longer hide a curve.
// Times are only logged, since they depend on the machine.
func TestGrowth(t *testing.T) {
	needLong(t)
	all := slices.Concat(documentJobs("a.pdf", paragraphs), documentJobs("a.docx", paragraphs),
		documentJobs("a.xlsx", table), jobs, officeJobs)
	crew, rows := newCrew(t), make([]string, len(all))
	for i, j := range all {
		crew.run(j.name, false, func(t *testing.T) {
			var costs []cost
			for _, times := range []int{1, 10, 100} {
				r := newTrial(t, t.TempDir())
				j.run(r, times*j.usual)
				r.stop()
				costs = append(costs, r.cost)
			}
			rows[i] = fmt.Sprintf("| %s | %d | %s | %s | %s | %.1f |\n", j.name, j.usual,
				costs[0].brief(), costs[1].brief(), costs[2].brief(), costs[2].cpu.Seconds()/costs[1].cpu.Seconds())
			t.Log(j.name, costs)
			if first, second := costs[1].peak-costs[0].peak, costs[2].peak-costs[1].peak; second > 20*max(first, 4*mib) {
				t.Errorf("memory grew by %d MiB and then by %d MiB, faster than the input", first/mib, second/mib)
			}
		})
	}
	crew.all.Wait()
	t.Logf("%d cases:\n| Case | Usual size | Once | 10 times | 100 times | CPU time of the last over the second |\n%s",
		len(all), strings.Join(rows, ""))
}
