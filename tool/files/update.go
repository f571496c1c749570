package files

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/kidglove/kidglove"
	"github.com/kidglove/kidglove/internal/fault"
)

const (
	retryTime = 20 * time.Second       // how long to try again on a file that others keep changing
	maxPause  = 100 * time.Millisecond // the longest wait between two tries
)

// A plan is what a tool has staged.
type plan struct {
	summary   string   // one sentence for the model
	paths     []string // the resolved paths of what it changes
	label     string   // for history; by default the tool's name and the first path
	committed func()   // brings the seen versions up to date; may be nil
	check     *check   // decides whether the commit is kept; may be nil
}

// historyLabel names the change that the tool of this name makes with the plan.
func (p plan) historyLabel(tool string) string {
	switch {
	case p.label != "":
		return p.label
	case len(p.paths) == 0:
		return tool
	}
	return tool + " " + p.paths[0]
}

// subject names what the plan is about.
func (p plan) subject() string {
	switch len(p.paths) {
	case 0:
		return "the workspace"
	case 1:
		return shown(p.paths[0])
	}
	return shown(p.paths[0]) + " (and the rest)"
}

// outcome is the part that the results of all writing tools have in common.
type outcome struct {
	Change int64 `json:"change"`

	text  string
	paths []string
}

func (o outcome) Text() string      { return o.text }
func (o outcome) Changed() []string { return o.paths }

// errAliased says that a call reached, by a name of its own, a file that another call of the set has claimed.
var errAliased = errors.New("another call has claimed the same file")

// update is the one way that a tool stages changes. It waits for the set's earlier calls on the same paths,
// which are given as the model named them. If another program gets in between stage and the commit, stage runs
// again on the files as they then are.
func (ts *toolset) update(
	ctx context.Context, name string, paths []string, stage func(*kidglove.Tx) (plan, error),
) (outcome, error) {
	if _, isWorkspace := ts.ws.(*kidglove.Workspace); !isWorkspace {
		paths = []string{wholeWorkspace} // the updates of one transaction cannot be interleaved
	}
	c, err := ts.claims.take(ctx, paths)
	if err != nil {
		return outcome{}, err
	}
	defer ts.claims.release(c)
	deadline := time.Now().Add(retryTime)
	for pause := time.Millisecond; ; pause = min(2*pause, maxPause) {
		var p plan
		staged := false
		change, err := ts.ws.Update(ctx, func(tx *kidglove.Tx) (err error) {
			p, err = stage(tx)
			resolved := p.paths
			if err != nil { // it may be for want of what an earlier call does under another name
				resolved = resolve(ctx, tx, paths)
			}
			if !ts.claims.widen(c, resolved) {
				return errAliased
			}
			if err != nil {
				return err
			}
			tx.SetLabel(p.historyLabel(name))
			if p.check != nil {
				tx.AwaitCheck()
			}
			staged = true
			return nil
		})
		switch {
		case err == nil:
			return ts.afterCommit(ctx, p, change)
		case errors.Is(err, errAliased):
			if err := c.wait(ctx); err != nil {
				return outcome{}, err
			}
			deadline = time.Now().Add(retryTime)
			continue
		case !staged || !errors.Is(err, kidglove.ErrConflict):
			// Only a conflict at the commit can pass. One from stage is for the model to resolve.
			return outcome{}, err
		case time.Now().After(deadline):
			return outcome{}, fault.Busy.Errorf(
				"another program keeps changing %s, so nothing was done; try again later", p.subject())
		}
		select {
		case <-time.After(rand.N(pause)):
		case <-ctx.Done():
			return outcome{}, ctx.Err()
		}
	}
}

// given leaves out the paths that a call has not given.
func given(paths ...string) []string {
	return slices.DeleteFunc(paths, func(p string) bool { return p == "" })
}

// resolve returns the resolved forms of those paths that exist.
func resolve(ctx context.Context, tx *kidglove.Tx, paths []string) (resolved []string) {
	for _, p := range paths {
		if info, err := tx.Stat(ctx, p); err == nil {
			resolved = append(resolved, info.Path)
		}
	}
	return resolved
}

// afterCommit runs the plan's check, and reports the change if it is kept.
func (ts *toolset) afterCommit(ctx context.Context, p plan, change kidglove.Change) (outcome, error) {
	if p.check != nil {
		if err := p.check.verify(ctx, change.ID); err != nil {
			return outcome{}, err
		}
	}
	if p.committed != nil {
		p.committed()
	}
	return ts.outcomeOf(p, change), nil
}

func (ts *toolset) outcomeOf(p plan, change kidglove.Change) outcome {
	if _, pending := ts.ws.(*kidglove.Tx); pending {
		return outcome{text: p.summary, paths: p.paths}
	}
	if change.ID == 0 {
		return outcome{text: fmt.Sprintf("Nothing changed: %s is already as asked.", p.subject())}
	}
	return outcome{Change: change.ID, text: fmt.Sprintf("%s Change %d.", p.summary, change.ID), paths: p.paths}
}
