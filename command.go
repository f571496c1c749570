package kidglove

import (
	"context"

	"github.com/kidglove/kidglove/internal/backend"
	"github.com/kidglove/kidglove/internal/fault"
)

// A Terminal runs commands in a workspace, inside whatever sandbox the system
// offers. It runs any command that it is given: package tool/terminal adds the
// policy and the approval that a model's commands need.
type Terminal struct{ backend backend.Terminal }

// Terminal returns the workspace's terminal, or nil if it has none, as one in memory does not.
func (w *Workspace) Terminal() *Terminal {
	if t, ok := w.backend.(backend.Terminal); ok {
		return &Terminal{t}
	}
	return nil
}

// Shell says how commands run. The first call finds that out.
func (t *Terminal) Shell(ctx context.Context) Shell { return t.backend.Shell(ctx) }

// Missing returns those needs that the sandbox does not meet already, with their paths resolved,
// to be set in a [Command]. It fails if one of them can never be granted, as in a container.
func (t *Terminal) Missing(ctx context.Context, needs Needs) (Needs, error) {
	if needs.IsZero() {
		return Needs{}, nil
	}
	if granter, ok := t.backend.(backend.Granter); ok {
		return granter.Missing(ctx, needs)
	}
	if !needs.Git && len(needs.Write) == 0 && t.Shell(ctx).Network {
		return Needs{}, nil
	}
	err := fault.Unsupported.Errorf("needs cannot be granted here, for a container is not opened for one command")
	return Needs{}, fault.WithHint(err, "leave out needs, since commands may already write the whole copy; "+
		"for a host, the user can make a container with %s", fault.Network)
}

// Run runs a command with no input, and records what it changed as one change. It
// returns when the shell exits, and ends whatever that left running. A non-zero
// status and a timeout are results, not errors.
func (t *Terminal) Run(ctx context.Context, command Command) (Ran, error) {
	return t.backend.Run(ctx, command)
}

// Start runs a command in the background, until it ends or the workspace is
// closed. It has no timeout, and undo does not cover it.
func (t *Terminal) Start(ctx context.Context, command Command) (Job, error) {
	return t.backend.Start(ctx, command)
}

// Job gives a job input or a signal, waits for it or ends it, and returns its new output.
func (t *Terminal) Job(ctx context.Context, request JobRequest) (Job, error) {
	return t.backend.Job(ctx, request)
}

// Jobs lists the background jobs, without their output.
func (t *Terminal) Jobs(ctx context.Context) ([]Job, error) { return t.backend.Jobs(ctx) }
