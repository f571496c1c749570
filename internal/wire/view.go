package wire

import (
	"context"
	"sync"

	"github.com/kidglove/kidglove/internal/backend"
	"github.com/kidglove/kidglove/internal/fault"
	"github.com/kidglove/kidglove/internal/search"
	"github.com/kidglove/kidglove/internal/text"
)

// A view reads the guest's files, or those of a draft.
type view struct {
	conn  *conn
	draft *draft // nil for the files themselves
}

// askIn makes a call in the view's draft, if it has one.
func askIn[R any](ctx context.Context, v view, method kind, argument any, plausible func(R) bool) (R, error) {
	r := request{method: method, argument: argument}
	if d := v.draft; d != nil {
		d.mu.Lock()
		defer d.mu.Unlock()
		if d.discarded {
			var zero R
			return zero, fault.Invalid.Errorf("the transaction has ended; begin another")
		}
		r.draft = d.id
		d.used = true
	}
	return ask(ctx, v.conn, r, plausible)
}

func (v view) inGuest(path string) string { return v.conn.origin.inGuest(path) }

func (v view) Stat(ctx context.Context, path string, q backend.StatQuery) (backend.Info, error) {
	return askIn(ctx, v, methodStat, statArgument{v.inGuest(path), q}, validInfo)
}

func (v view) Read(ctx context.Context, path string) ([]byte, backend.Info, error) {
	r, err := askIn(ctx, v, methodRead, v.inGuest(path), func(r readResult) bool {
		return validInfo(r.Info) && int64(len(r.Data)) <= v.conn.limits.FileBytes
	})
	return r.Data, r.Info, err
}

func (v view) ReadText(
	ctx context.Context, path string, w text.Window, force text.Encoding,
) (text.Page, backend.Info, error) {
	r, err := askIn(ctx, v, methodReadText, textArgument{v.inGuest(path), w, force}, func(r textResult) bool {
		return validInfo(r.Info) && validText(r.Page)
	})
	return r.Page, r.Info, err
}

func (v view) List(ctx context.Context, q search.ListQuery) (search.ListResult, error) {
	q.Path = v.inGuest(q.Path)
	return askIn(ctx, v, methodList, q, func(r search.ListResult) bool {
		return validPath(r.Path) && validPage(len(r.Entries), q.Limit, r.Truncated) && all(r.Entries, validEntry)
	})
}

func (v view) Glob(ctx context.Context, q search.GlobQuery) (search.GlobResult, error) {
	q.Path = v.inGuest(q.Path)
	if pattern := v.inGuest(q.Pattern); pattern != q.Pattern { // an absolute pattern is matched from the root
		q.Path, q.Pattern = "", pattern
	}
	found, err := askIn(ctx, v, methodGlob, q, func(r search.GlobResult) bool {
		return validPage(len(r.Matches), q.Limit, r.Truncated) && all(r.Matches, validPath) &&
			(!q.Stamps || len(r.Stamps) == len(r.Matches))
	})
	found.Skipped.NotCopied = v.conn.origin.Ignored && (len(found.Matches) == 0 || q.Stamps)
	return found, err
}

func (v view) Grep(ctx context.Context, q search.GrepQuery) (search.GrepResult, error) {
	q.Path = v.inGuest(q.Path)
	found, err := askIn(ctx, v, methodGrep, q, func(r search.GrepResult) bool {
		return validPage(len(r.Matches)+len(r.Files), q.Limit, r.Truncated) && r.Total >= 0 &&
			all(r.Files, validPath) && all(r.Matches, validMatch)
	})
	found.Skipped.NotCopied = v.conn.origin.Ignored && len(found.Matches)+len(found.Files)+found.Total == 0
	return found, err
}

// A draft is the host's handle on a transaction in the guest. It is only a number, and
// the guest makes the transaction when it gets the first call with that number.
type draft struct {
	view
	id        uint64
	mu        sync.Mutex // held through each call, so that none follows the discard
	used      bool       // the guest may have heard of it
	discarded bool
}

// Draft starts an empty draft.
func (c *Client) Draft() backend.Draft {
	d := &draft{id: c.drafts.Add(1)}
	d.view = view{conn: c.conn, draft: d}
	return d
}

func (d *draft) Stage(ctx context.Context, op backend.Op) error {
	op.Path, op.Destination = d.inGuest(op.Path), d.inGuest(op.Destination)
	_, err := askIn[none](ctx, d.view, methodStage, op, nil)
	return err
}

// Rewind is sent even if ctx has ended. Otherwise a later commit would apply the
// operations that were taken back.
func (d *draft) Rewind(ctx context.Context, n int) error {
	_, err := askIn[none](context.WithoutCancel(ctx), d.view, methodRewind, n, nil)
	return err
}

func (d *draft) Diff(ctx context.Context) (backend.Diff, error) {
	return askIn(ctx, d.view, methodDraftDiff, none{}, validDiff)
}

func (d *draft) Commit(ctx context.Context, p backend.Purpose) (backend.Change, error) {
	return askIn(ctx, d.view, methodCommit, p, validChange)
}

func (d *draft) Discard() {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.used && !d.discarded {
		d.conn.post(kindDiscard, d.id)
	}
	d.discarded = true
}
