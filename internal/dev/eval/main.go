// Eval gives the built kidglove a set of jobs and judges each by its files, its answer
// and its exit status. Arguments after -- go to kidglove run. See "Evaluation" in docs/models.md.
//
// job.go defines a job, trial.go runs one, judge.go decides whether it passed, and report.go
// prints the rates. The jobs themselves are in files named after their set.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"time"
)

// An evaluation is a program, its flags, and where to keep what it does.
type evaluation struct {
	kidglove string
	flags    []string
	scratch  string
	repeats  int
	limit    time.Duration
}

func main() {
	var e evaluation
	flag.StringVar(&e.kidglove, "kidglove", "bin/kidglove", "the `program` to evaluate")
	flag.StringVar(&e.scratch, "dir", "", "make the folder for workspaces and logs in `folder` (default the temporary one)")
	flag.IntVar(&e.repeats, "repeats", 1, "runs of each job")
	flag.DurationVar(&e.limit, "timeout", 15*time.Minute, "time limit for one run of a job")
	set := flag.String("set", "", "run only the `set` tuning, held-out or dailies (default the first two)")
	names := flag.String("jobs", "", "run only the jobs `a,b`")
	flag.Parse()
	e.flags = flag.Args()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	chosen, err := choose(*set, *names)
	if err == nil {
		err = e.runAll(ctx, chosen, os.Stdout, os.Stderr)
	}
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "eval:", err)
		os.Exit(1)
	}
}

// runAll prints a Markdown table, a row as soon as it is known, and then the rates.
func (e evaluation) runAll(ctx context.Context, chosen []job, stdout, stderr io.Writer) error {
	if err := e.prepare(); err != nil {
		return err
	}
	if err := e.warmUp(ctx, stderr); err != nil {
		return err
	}
	fmt.Fprintf(stdout, "Workspaces and logs: %s\n\n%s", e.scratch, tableHeader)
	var trials []trial
	for run := 1; run <= e.repeats; run++ {
		for _, j := range chosen {
			dir := filepath.Join(e.scratch, fmt.Sprintf("%s-%d", j.name, run))
			t, err := e.try(ctx, j, dir)
			if err != nil {
				return err
			}
			t.run = run
			printRow(stdout, t)
			trials = append(trials, t)
		}
	}
	printRates(stdout, trials)
	return nil
}

// prepare checks the flags, and makes a new folder for this evaluation.
func (e *evaluation) prepare() (err error) {
	if e.repeats < 1 || e.limit <= 0 {
		return errors.New("-repeats and -timeout must be positive")
	}
	e.kidglove, err = exec.LookPath(e.kidglove)
	if err != nil {
		return fmt.Errorf("%w; run make build, or name the program with -kidglove", err)
	}
	if e.scratch != "" {
		if err := os.MkdirAll(e.scratch, 0o755); err != nil {
			return err
		}
	}
	e.scratch, err = os.MkdirTemp(e.scratch, "kidglove-eval-")
	return err
}
