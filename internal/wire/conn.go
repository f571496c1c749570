package wire

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/kidglove/kidglove/internal/backend"
	"github.com/kidglove/kidglove/internal/fault"
)

const (
	gracePeriod         = 30 * time.Second // how long the guest may take to answer a cancelled call
	maxMissedHeartbeats = 12               // after that many, the guest is taken for lost
)

// A conn is the host's end of the stream. It ends for good if the guest breaks the protocol.
type conn struct {
	limits      backend.Limits
	origin      Origin
	outgoing    chan []byte
	closeStream func() error
	alive       context.Context         // its cause is why the connection ended
	abort       context.CancelCauseFunc // ends the connection
	silence     atomic.Int32            // heartbeat intervals since the last byte came
	closed      atomic.Bool             // the guest has been told to close, and takes no further call

	mu      sync.Mutex
	lastID  uint64
	waiting map[uint64]*call
}

// A call is a request that waits for its reply.
type call struct {
	method   kind
	reply    chan []byte
	progress chan progress
}

func newConn(stream io.ReadWriteCloser, limits backend.Limits) *conn {
	c := &conn{
		limits:      limits,
		outgoing:    make(chan []byte),
		closeStream: sync.OnceValue(stream.Close),
		waiting:     map[uint64]*call{},
	}
	c.alive, c.abort = context.WithCancelCause(context.Background())
	in := bufio.NewReaderSize(activityReader{stream, &c.silence}, 64<<10)
	go func() { c.abort(c.receive(in)) }()
	go func() { c.abort(c.transmit(stream)) }()
	go c.watch()
	return c
}

// An activityReader resets the count of silence after each read.
type activityReader struct {
	io.Reader
	silence *atomic.Int32
}

func (r activityReader) Read(b []byte) (int, error) {
	defer r.silence.Store(0)
	return r.Reader.Read(b)
}

// watch ends a connection that has gone silent, and closes the stream of one that has
// ended. It counts intervals instead of reading the clock, so that a host that was
// suspended does not blame the guest for the time that has passed.
func (c *conn) watch() {
	for {
		select {
		case <-time.After(heartbeatInterval):
			if c.silence.Add(1) >= maxMissedHeartbeats {
				c.abort(fmt.Errorf("it has been silent for %v", maxMissedHeartbeats*heartbeatInterval))
			}
		case <-c.alive.Done():
			_ = c.closeStream()
			return
		}
	}
}

// transmit writes the greeting and then the outgoing frames, until the connection ends.
func (c *conn) transmit(w io.Writer) error {
	err := greet(w)
	for err == nil {
		select {
		case frame := <-c.outgoing:
			_, err = w.Write(frame)
		case <-c.alive.Done():
			return nil
		}
	}
	// What the guest last sent may explain more than a broken pipe does, so give receive
	// a moment to end the connection with its own error.
	select {
	case <-c.alive.Done():
	case <-time.After(200 * time.Millisecond):
	}
	return err
}

// receive hands each frame to the call that waits for it, until there is an error.
func (c *conn) receive(r *bufio.Reader) error {
	if err := readGreeting(r); err != nil {
		return err
	}
	for {
		var to *call
		f, err := readFrame(r, func(k kind, id uint64) (int64, error) {
			c.mu.Lock()
			defer c.mu.Unlock()
			to = c.waiting[id]
			switch {
			case k == kindAlive:
				return 0, nil
			case to != nil && k == kindProgress && (to.method == methodRun || to.method == methodJob):
				return smallBytes, nil
			case to != nil && k == kindReply:
				delete(c.waiting, id)
				return replyLimit(to.method, c.limits), nil
			}
			return 0, errors.New("it sent a message that nothing asked for")
		})
		if err != nil {
			return err
		}
		switch f.kind {
		case kindReply:
			to.reply <- f.body
		case kindProgress:
			var p progress
			if err := decode(f.body, &p); err != nil {
				return err
			}
			select {
			case to.progress <- p:
			default: // dropped, because the caller has not yet taken the previous one
			}
		}
	}
}

// post sends a frame that has no answer, and does not wait.
func (c *conn) post(k kind, id uint64) {
	go func() {
		select {
		case c.outgoing <- pack(k, id):
		case <-c.alive.Done():
		}
	}()
}

// A request is a call as its caller sees it.
type request struct {
	method   kind
	draft    uint64 // 0 for a call on the backend itself
	argument any
	progress func(time.Duration, string)
}

// send returns once the request is on its way. If it fails, the guest has seen nothing.
func (c *conn) send(ctx context.Context, r request) (id uint64, _ *call, err error) {
	if err := ctx.Err(); err != nil {
		return 0, nil, err
	}
	if c.closed.Load() && r.method != methodClose {
		return 0, nil, errClosed
	}
	if c.alive.Err() != nil {
		return 0, nil, c.lost(false)
	}
	waiter := &call{method: r.method, reply: make(chan []byte, 1), progress: make(chan progress, 1)}
	c.mu.Lock()
	c.lastID++
	id = c.lastID
	c.waiting[id] = waiter
	c.mu.Unlock()

	frame := pack(r.method, id, r.draft, r.argument)
	if limit := requestLimit(c.limits); int64(len(frame)) > limit {
		err = fault.TooLarge.Errorf("the request is past the %d MiB that a sandbox takes; split it", limit>>20)
	} else {
		select {
		case c.outgoing <- frame:
			return id, waiter, nil
		case <-ctx.Done():
			err = ctx.Err()
		case <-c.alive.Done():
			err = c.lost(false)
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.waiting, id)
	return 0, nil, err
}

// roundTrip sends a request and returns the body of the reply.
func (c *conn) roundTrip(ctx context.Context, r request) ([]byte, error) {
	id, waiter, err := c.send(ctx, r)
	if err != nil {
		return nil, err
	}
	var overdue <-chan time.Time
	cancelled := ctx.Done()
	for {
		select {
		case body := <-waiter.reply:
			return body, nil
		case p := <-waiter.progress:
			if r.progress != nil {
				r.progress(p.Elapsed, p.Line)
			}
		case <-cancelled:
			c.post(kindCancel, id)
			if !r.method.mustBeAwaited() {
				return nil, ctx.Err()
			}
			cancelled = nil // a nil channel is never ready, so this case runs only once
			overdue = time.After(gracePeriod)
		case <-overdue:
			c.abort(fmt.Errorf("it did not end a cancelled call within %v", gracePeriod))
		case <-c.alive.Done():
			// A reply that came just before the end still counts, and the next turn takes it.
			if len(waiter.reply) == 0 {
				return nil, c.lost(r.method.changesWorkspace())
			}
		}
	}
}

// ask makes a call, and ends the connection if the answer is not plausible. A nil
// plausible accepts any result. A result may come with an error, as that of a
// cancelled command does.
func ask[R any](ctx context.Context, c *conn, r request, plausible func(R) bool) (R, error) {
	var zero R
	body, err := c.roundTrip(ctx, r)
	if err != nil {
		return zero, err
	}
	result, f, err := readReply(body, r.method, plausible)
	if err != nil {
		c.abort(err)
		return zero, c.lost(r.method.changesWorkspace())
	}
	return result, c.origin.explained(ctx, f).err(ctx)
}

// readReply decodes and checks a reply. The failure is what the guest reports, and the
// error is what is wrong with the reply itself.
func readReply[R any](body []byte, method kind, plausible func(R) bool) (R, failure, error) {
	var (
		f            failure
		result, zero R
	)
	if err := decode(body, &f, &result); err != nil {
		// A guest that refuses a call sends a failure and no result.
		f = failure{}
		if decode(body, &f) != nil || f.Code == "" {
			return zero, failure{}, err
		}
		result = zero
	}
	failed := f.Code != ""
	// Only commands and jobs have a result even when they fail.
	if failed && method != methodRun && method != methodJob {
		result = zero
	}
	mustCheck := plausible != nil && (!failed || method == methodRun)
	if (mustCheck && !plausible(result)) || !f.valid() {
		return zero, failure{}, errInconsistent
	}
	return result, f, nil
}

var errInconsistent = errors.New("it sent an answer that cannot be true")

// lost explains the end of the connection to a caller.
func (c *conn) lost(mayHaveChanged bool) error {
	why := context.Cause(c.alive)
	if errors.Is(why, io.EOF) || errors.Is(why, io.ErrUnexpectedEOF) {
		why = errors.New("its guest has ended")
	}
	switch {
	case mayHaveChanged:
		// The cause is not wrapped, so that its code cannot be taken for the outcome.
		return fault.UnknownOutcome.Errorf("the connection to the sandbox was lost (%v) "+
			"before it said what became of this; take the sandbox up again, and its history tells", why)
	case errors.Is(why, errClosed), errors.Is(why, fault.Unsupported):
		return why
	}
	return fault.IO.Errorf("the connection to the sandbox was lost (%v); take the sandbox up again", why)
}
