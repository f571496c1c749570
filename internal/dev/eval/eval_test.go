package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestMain(m *testing.M) {
	if len(os.Args) > 4 && os.Args[1] == "run" {
		os.Exit(playKidglove(os.Args[3], os.Args[4:]))
	}
	os.Exit(m.Run())
}

// playKidglove lets the test binary stand in for kidglove. It does a few jobs, or misbehaves as a flag says.
func playKidglove(workspace string, args []string) (status int) {
	request := args[len(args)-1]
	fmt.Fprintln(os.Stderr, "flags:", args[:len(args)-1])
	switch {
	case slices.Contains(args, "--unknown"):
		return usageStatus
	case slices.Contains(args, "--offline"):
		fmt.Println(`{"type":"done","steps":0}`)
		return 1
	case slices.Contains(args, "--fail"):
		fmt.Println(`{"type":"done","steps":2,"answer":"165 euros"}`)
		return 1
	case strings.Contains(request, "note.txt"):
	case slices.Contains(args, "--hang"):
		time.Sleep(time.Minute)
	case strings.Contains(request, "hotel"):
		fmt.Println("165 euros")
	case strings.Contains(request, "day.txt"):
		_ = tree{"day.txt": "Thursday"}.write(workspace)
	case slices.Contains(args, "--continue"):
		_ = tree{"room.txt": "B417"}.write(workspace)
	}
	return 0
}

func TestChoose(t *testing.T) {
	for _, c := range []struct {
		set, names string
		want       int // 0 for an error
	}{
		{"", "", 41},
		{tuning, "", 26},
		{heldOut, "", 15},
		{dailies, "", 10},
		{"", "pdf,dailies-2", 2},
		{"", "pdf,weekly", 2},
		{heldOut, "pdf", 0},
		{"", "weakly", 0},
		{"all", "", 0},
	} {
		chosen, err := choose(c.set, c.names)
		if len(chosen) != c.want || (err != nil) != (c.want == 0) {
			t.Errorf("%+v: %d jobs, error %v", c, len(chosen), err)
		}
	}
}

func TestRunAll(t *testing.T) {
	self, err := os.Executable()
	must(t, err)
	jobs, err := choose(tuning, "setting,move,question,follow-up,export,no-dailies")
	must(t, err)
	jobs[1].set = heldOut
	for _, c := range []struct {
		flag  string
		limit time.Duration
		want  []string
	}{
		{"--fine", time.Minute, []string{
			"FAIL: config.ini has the wrong bytes", "answered | FAIL |", "held-out: 0 of 2 passed\n",
			"tuning: 4 of 10 passed; 4 of 8 without", "status 0): 8", "(must be 0): 6", "an error): 0",
		}},
		{"--fail", time.Minute, []string{"exit status 1 | pass", "tuning: 4 of 10", "status 0): 0", "an error): 2"}},
		{"--hang", time.Nanosecond, []string{"out of time | FAIL", "tuning: 0 of 10"}},
		{"--unknown", time.Minute, []string{"refused to start", "flags: [--unknown"}},
		{"--offline", time.Minute, []string{"the model gave no reply", "flags: [--offline"}},
	} {
		e := evaluation{kidglove: self, flags: []string{c.flag}, scratch: t.TempDir(), repeats: 2, limit: c.limit}
		var out strings.Builder
		err := e.runAll(t.Context(), jobs, &out, &out)
		fmt.Fprint(&out, err)
		for _, part := range c.want {
			if !strings.Contains(out.String(), part) {
				t.Errorf("%s: no %q in\n%s", c.flag, part, &out)
			}
		}
	}
}

func TestLogHasBothStreamsAndTheFlaw(t *testing.T) {
	self, err := os.Executable()
	must(t, err)
	j, dir := question(), t.TempDir()
	j.flags = []string{"--context-tokens", "4096"}
	j.answer.facts = []string{"110"}
	e := evaluation{kidglove: self, flags: []string{"--fine"}, limit: time.Minute}
	_, err = e.try(t.Context(), j, dir)
	must(t, err)
	log, err := os.ReadFile(filepath.Join(dir, "log.txt"))
	must(t, err)
	for _, part := range []string{"[--fine --context-tokens 4096]", "165 euros", "FAIL: the answer leaves out 110"} {
		if !strings.Contains(string(log), part) {
			t.Errorf("no %q in\n%s", part, log)
		}
	}
}
