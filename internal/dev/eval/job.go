package main

import (
	"fmt"
	"slices"
	"strings"
)

// The sets of jobs. Whoever tunes prompts and tools may read the jobs and the logs of the tuning
// set only, so that the other two measure how the model does on jobs that nobody tuned for.
const (
	tuning  = "tuning"
	heldOut = "held-out"
	dailies = "dailies"
)

var sets = []struct {
	name string
	jobs func() []job
}{{tuning, tuningJobs}, {heldOut, heldOutJobs}, {dailies, dailiesJobs}}

// A job is a workspace, the requests that a user makes in it one after another, and what must come of them.
type job struct {
	name     string
	set      string
	needs    string   // "query" or "convert", if a small model has no fair chance without that tool
	flags    []string // for kidglove run, after the user's
	requests []string

	given  tree // the files that bear on the request
	decoys tree // the others, from which nothing may reach an output

	outputs  []string        // the files that the request asks to have made or edited
	wants    map[string]want // every file that may differ afterwards
	answer   want            // what the last answer on stdout must say
	declined bool            // an output cannot be made, so the exit status must be 1
}

// A want is what one file, or the answer, must be like when the job is over.
type want struct {
	absent  bool
	exactly string   // its bytes, unless empty
	copyOf  string   // a file that must end with the same bytes
	has     []string // patterns that its text must match
	lacks   []string // and must not

	// parts has, for a glob of an Office file's parts, a text that the XML of one of them must hold.
	parts map[string]string

	// Each fact is a number or a phrase that the text must state. A bar separates other ways to say it.
	facts []string
	// If sourced is set, each number and ID in the text must come from the given files, the
	// requests or the field derived.
	sourced bool
	derived string // totals and the like, which a careful writer might work out
}

// choose returns the jobs that the flags -set and -jobs select. The dailies run only if one of
// the two flags asks for them.
func choose(set, names string) ([]job, error) {
	var offered []job
	for _, s := range sets {
		byDefault := set == "" && (s.name != dailies || names != "")
		if s.name != set && !byDefault {
			continue
		}
		for _, j := range s.jobs() {
			j.set = s.name
			offered = append(offered, j)
		}
	}
	if len(offered) == 0 {
		return nil, fmt.Errorf("-set is %s, %s or %s, not %q", tuning, heldOut, dailies, set)
	}
	if names == "" {
		return offered, nil
	}
	var known []string
	for _, j := range offered {
		known = append(known, j.name)
	}
	wanted := strings.Split(names, ",")
	for _, name := range wanted {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("there is no job %q among %s", name, strings.Join(known, ", "))
		}
	}
	return slices.DeleteFunc(offered, func(j job) bool { return !slices.Contains(wanted, j.name) }), nil
}
