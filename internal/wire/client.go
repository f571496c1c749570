package wire

import (
	"context"
	"errors"
	"io"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/kidglove/kidglove/internal/backend"
	"github.com/kidglove/kidglove/internal/fault"
	"github.com/kidglove/kidglove/internal/text"
)

// A Client is a [backend.Backend] and a [backend.Terminal] whose files are with a guest.
type Client struct {
	view
	settings backend.Settings
	shell    backend.Shell
	drafts   atomic.Uint64 // the number of the latest draft
	closing  sync.Once
}

// Dial opens the workspace of the guest at the other end of stream. The context
// bounds only the handshake. The client closes the stream, and so does a failure.
func Dial(ctx context.Context, stream io.ReadWriteCloser, o backend.Options) (*Client, error) {
	encoding, err := text.Lookup(o.Encoding)
	if err != nil {
		_ = stream.Close()
		return nil, err
	}
	if encoding == "" {
		encoding = text.FromLocale() // the user's, which the container does not have
	}
	settings := backend.Settings{ReadOnly: o.ReadOnly, Encoding: encoding, Limits: backend.OrDefaults(o.Limits)}
	c := &Client{settings: settings}
	c.conn = newConn(stream, c.settings.Limits)
	o.Encoding = string(encoding)
	// The host's paths mean nothing to the guest.
	o.StateDir = ""
	o.AllowRead, o.NeverRead = nil, nil
	o.Sandbox.AllowWrite = nil

	theirs, err := ask(ctx, c.conn, request{method: methodOpen, argument: o}, validShell)
	if err != nil {
		c.conn.abort(err)
		_ = c.conn.closeStream()
		return nil, err
	}
	c.shell = backend.Shell{OS: theirs.OS, Name: theirs.Name, Confinement: backend.Confined, Network: o.Sandbox.Network}
	c.shell.BoundsProcesses = theirs.BoundsProcesses
	c.shell.BoundsTmp = theirs.BoundsTmp
	c.shell.BoundsCache = theirs.BoundsCache
	if o.ReadOnly {
		c.shell.Confinement = backend.Unconfined
		c.shell.Reason = "a container does not keep commands from writing its workspace"
	}
	return c, nil
}

// Settings come from the host's own options.
func (c *Client) Settings() backend.Settings { return c.settings }

// Close waits for the guest to finish its commits and end its commands, and closes the stream.
func (c *Client) Close() (err error) {
	c.closing.Do(func() {
		if c.conn.alive.Err() != nil { // it has already ended, and the calls have reported why
			_ = c.conn.closeStream()
			return
		}
		ctx, cancel := context.WithTimeout(context.Background(), gracePeriod)
		defer cancel()
		c.conn.closed.Store(true)
		_, err = ask[none](ctx, c.conn, request{method: methodClose, argument: none{}}, nil)
		c.conn.abort(errClosed)
		err = errors.Join(err, c.conn.closeStream())
	})
	return err
}

// Apply commits a batch.
func (c *Client) Apply(ctx context.Context, batch backend.Batch) (backend.Change, error) {
	batch.Ops = slices.Clone(batch.Ops)
	for i := range batch.Ops {
		op := &batch.Ops[i]
		op.Path, op.Destination = c.inGuest(op.Path), c.inGuest(op.Destination)
	}
	return ask(ctx, c.conn, request{method: methodApply, argument: batch}, validChange)
}

// Seed applies a batch of the files that a new sandbox starts with. It leaves no history,
// and works on a read-only workspace too.
func (c *Client) Seed(ctx context.Context, batch backend.Batch) error {
	_, err := ask[none](ctx, c.conn, request{method: methodSeed, argument: batch}, nil)
	return err
}

// Manifest is what the guest says that [Manifest] gives. The paths are relative,
// clean, sorted and distinct; nothing more is known to be true.
func (c *Client) Manifest(ctx context.Context, also []string) ([]Entry, error) {
	return ask(ctx, c.conn, request{method: methodManifest, argument: also}, validManifest)
}

// History lists changes.
func (c *Client) History(ctx context.Context, q backend.HistoryQuery) ([]backend.Change, error) {
	q.Path = c.inGuest(q.Path)
	return ask(ctx, c.conn, request{method: methodHistory, argument: q}, func(changes []backend.Change) bool {
		return validPage(len(changes), q.Limit, false) && all(changes, validChange)
	})
}

// Diff shows a change.
func (c *Client) Diff(ctx context.Context, id int64) (backend.Diff, error) {
	return ask(ctx, c.conn, request{method: methodDiff, argument: id}, func(d backend.Diff) bool {
		return validDiff(d) && (id == 0 || d.ID == id)
	})
}

// DiffSince shows the net effect of the changes after one.
func (c *Client) DiffSince(ctx context.Context, id int64) (backend.Diff, error) {
	return ask(ctx, c.conn, request{method: methodDiffSince, argument: id}, validDiff)
}

// Undo reverts changes.
func (c *Client) Undo(ctx context.Context, o backend.UndoOptions) (backend.Diff, error) {
	o.Path = c.inGuest(o.Path)
	r := request{method: methodUndo, argument: o}
	if o.DryRun {
		r.method = methodUndoDryRun
	}
	return ask(ctx, c.conn, r, validDiff)
}

// Shell says how commands run.
func (c *Client) Shell(context.Context) backend.Shell { return c.shell }

// Run runs a command to its end. When it is cancelled it still returns what the command did.
func (c *Client) Run(ctx context.Context, command backend.Command) (backend.Ran, error) {
	if c.settings.ReadOnly {
		return backend.Ran{}, errReadOnly
	}
	if len(command.Hosts) > 0 && !c.shell.Network {
		return backend.Ran{}, errHosts
	}
	command.Dir = c.inGuest(command.Dir)
	ran, err := ask(ctx, c.conn, request{method: methodRun, argument: command, progress: command.Progress}, validRan)
	nameControls(ran.Notes)
	return ran, err
}

// nameControls rewords a command's notes, since the guest knows each setting only by its name in Go.
func nameControls(notes []string) {
	for i, note := range notes {
		notes[i] = fault.NameControls(note)
	}
}

var errHosts = fault.Unsupported.Errorf("a container has the whole network or none, so it cannot open one host")

var errReadOnly = fault.Denied.Errorf(
	"the workspace is read-only, and a container would not keep a command from changing it; " +
		"use the file tools, or open it for writing")

// Start runs a command in the background.
func (c *Client) Start(ctx context.Context, command backend.Command) (backend.Job, error) {
	if c.settings.ReadOnly {
		return backend.Job{}, errReadOnly
	}
	if len(command.Hosts) > 0 && !c.shell.Network {
		return backend.Job{}, errHosts
	}
	command.Dir = c.inGuest(command.Dir)
	job, err := ask(ctx, c.conn, request{method: methodStart, argument: command}, validJob)
	nameControls(job.Notes)
	return job, err
}

// Job acts on a background job.
func (c *Client) Job(ctx context.Context, r backend.JobRequest) (backend.Job, error) {
	call := request{method: methodJob, argument: r, progress: backend.ProgressOf(r)}
	job, err := ask(ctx, c.conn, call, func(j backend.Job) bool { return j.ID == r.ID })
	nameControls(job.Notes)
	return job, err
}

// Jobs lists the background jobs.
func (c *Client) Jobs(ctx context.Context) ([]backend.Job, error) {
	return ask(ctx, c.conn, request{method: methodJobs, argument: none{}}, func(jobs []backend.Job) bool {
		return all(jobs, validJob)
	})
}
