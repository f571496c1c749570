package files

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/kidglove/kidglove"
	"github.com/kidglove/kidglove/internal/fault"
	"github.com/kidglove/kidglove/internal/text/patch"
)

const applyHelp = "Use to change several files together, or to apply a patch: " +
	"all of it happens or none. Give changes or patch."

type applyArgs struct {
	Changes []step  `json:"changes,omitempty" help:"Steps in order; each sees the ones before"`
	Patch   string  `json:"patch,omitempty" alias:"diff" help:"A unified diff, or the *** Begin Patch format"`
	Check   string  `json:"check,omitempty" help:"A command, e.g. the tests, run afterwards; if it fails, all is reverted"`
	Timeout float64 `json:"timeout,omitempty" help:"Seconds for check"`
	DryRun  bool    `json:"dry_run,omitempty" help:"Only show the diff"`
}

// paths returns those that the steps or the patch name.
func (in applyArgs) paths() (paths []string) {
	for _, s := range in.Changes {
		paths = append(paths, s.Path, s.Destination)
	}
	if in.Patch != "" {
		files, _ := patch.Parse(in.Patch) // staging reports the error
		for _, f := range files {
			paths = append(append(paths, f.Path, f.Destination), f.Others...)
		}
	}
	return given(paths...)
}

type applyResult struct {
	Files       []string `json:"files"`
	Diff        string   `json:"diff"`
	DiffCut     bool     `json:"diff_truncated,omitempty"`
	Checked     bool     `json:"check_passed,omitempty"`
	CheckChange int64    `json:"check_change,omitempty"`
	Notes       []string `json:"notes,omitempty"`
	outcome
}

func (r applyResult) Text() string {
	if r.DiffCut {
		return lines(r.text, r.Diff, "[The diff is too long to show in full.]")
	}
	return lines(r.text, r.Diff)
}

// errDryRun makes the transaction drop what was staged.
var errDryRun = errors.New("dry run")

func (ts *toolset) apply(ctx context.Context, in applyArgs) (out applyResult, err error) {
	if (len(in.Changes) == 0) == (in.Patch == "") {
		return out, fault.Invalid.Errorf("give either changes, a list of at least one step, or patch, but not both")
	}
	check, err := ts.admitCheck(ctx, in)
	if err != nil {
		return out, err
	}
	var notices string
	paths := in.paths()
	if check != nil {
		paths = []string{wholeWorkspace} // the check must judge no other call's changes, nor any be built on its own
	}
	done, err := ts.update(ctx, "apply_changes", paths, func(tx *kidglove.Tx) (plan, error) {
		b := ts.newBatch(tx)
		if err := b.stage(ctx, in); err != nil {
			return plan{}, err
		}
		if out, err = ts.effect(ctx, b, in.DryRun); err != nil {
			return plan{}, err
		}
		out.Notes = b.notes()
		notices = afterSentence(out.Notes)
		if in.DryRun {
			return plan{}, errDryRun
		}
		return plan{
			label:     "apply_changes: " + b.size,
			summary:   fmt.Sprintf("Applied %s, changing %s.%s", b.size, count(len(out.Files), "path", "paths"), notices),
			paths:     out.Files,
			committed: func() { b.replaySeen(&ts.seen) },
			check:     check,
		}, nil
	})
	if errors.Is(err, errDryRun) {
		if in.Check != "" {
			notices += " The check was not run."
		}
		paths := count(len(out.Files), "path", "paths")
		out.outcome = outcome{text: fmt.Sprintf("Dry run: nothing was changed. This would change %s.%s", paths, notices)}
		return out, nil
	}
	out.outcome = done
	if err == nil && check != nil {
		check.passed(&out)
	}
	return out, err
}

// effect returns the paths that a staged batch changes, and its diff.
func (ts *toolset) effect(ctx context.Context, b *batch, dryRun bool) (out applyResult, err error) {
	diff, err := b.tx.Diff(ctx)
	if err != nil {
		return out, err
	}
	if _, pending := ts.ws.(*kidglove.Tx); pending {
		diff.Revisions = concerning(diff.Revisions, b.touched)
	}
	out.Files = []string{}
	for _, r := range diff.Revisions {
		out.Files = append(out.Files, r.Path)
		if r.From != "" {
			out.Files = append(out.Files, r.From)
		}
	}
	slices.Sort(out.Files)
	out.Files = slices.Compact(out.Files)
	out.Diff, out.DiffCut = ts.diff(ctx, diff.Revisions, dryRun)
	return out, nil
}

// concerning keeps the revisions at or below some paths, and so leaves out what
// else the caller's transaction has pending.
func concerning(revisions []kidglove.Revision, paths []string) []kidglove.Revision {
	roots := map[string]bool{}
	for _, p := range paths {
		roots[p] = true
	}
	return slices.DeleteFunc(revisions, func(r kidglove.Revision) bool {
		p := r.Path
		for !roots[p] && strings.Contains(p, "/") {
			p = path.Dir(p)
		}
		return !roots[p]
	})
}
