package search

import (
	"context"
	"errors"
	"io"
	"maps"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/kidglove/kidglove/internal/disk"
	"github.com/kidglove/kidglove/internal/fault"
	"github.com/kidglove/kidglove/internal/text"
)

const (
	// quietTime is how long no call must have run before signing goes on. It also lets
	// a process that ends after its searches end without having begun.
	quietTime = 20 * time.Millisecond
	// closeWait is how long Close waits for a read of the signer, which may hang on a lost mount.
	closeWait = time.Second
)

// A signer is the state of the one goroutine that signs marked files. It runs only while there are some.
type signer struct {
	calls atomic.Int64 // that are running now
	busy  atomic.Bool  // a call has run since the goroutine last looked

	mu     sync.Mutex
	more   bool // files were marked since the goroutine began its round
	closed bool
	cancel context.CancelFunc
	done   chan struct{} // nil while no goroutine runs; closed when it ends
}

// Pause holds back signing for the time of a call, which then invokes resume. It does
// not wait: the signer stops before its next read.
func (s *Signatures) Pause() (resume func()) {
	if s == nil {
		return func() {}
	}
	s.signer.calls.Add(1)
	return func() {
		s.signer.busy.Store(true)
		s.signer.calls.Add(-1)
	}
}

// Close ends signing for good.
func (s *Signatures) Close() {
	g := &s.signer
	g.mu.Lock()
	g.closed = true
	cancel, done := g.cancel, g.done
	g.mu.Unlock()
	if done == nil {
		return
	}
	cancel()
	select {
	case <-done:
	case <-time.After(closeWait):
	}
}

// signSoon has the marked files signed in the background.
func (s *Signatures) signSoon() {
	g := &s.signer
	g.mu.Lock()
	defer g.mu.Unlock()
	g.more = true
	if g.closed || g.done != nil {
		return
	}
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	g.cancel, g.done = cancel, done
	go func() {
		defer close(done)
		defer cancel()
		for g.beginRound() {
			s.signMarked(ctx)
		}
	}()
}

// beginRound reports whether the goroutine has more to do. If not, it must end.
func (g *signer) beginRound() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	more := g.more && !g.closed
	g.more = false
	if !more {
		g.done = nil
	}
	return more
}

// awaitQuiet returns once no call has run for a while, or with an error when ctx ends.
func (g *signer) awaitQuiet(ctx context.Context) error {
	for g.calls.Load() > 0 || g.busy.Swap(false) {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(quietTime):
		}
	}
	return ctx.Err()
}

// A round is one pass of the signer over the marked files, with its buffers.
type round struct {
	*Signatures
	ctx    context.Context
	buffer []byte
	writer bloomWriter
}

func (s *Signatures) signMarked(ctx context.Context) {
	// No caller could be told of a panic, and it must not end the process. The
	// search that marked the file has read it too, and reports any fault in that.
	defer func() { _ = recover() }()
	if s.signer.awaitQuiet(ctx) != nil {
		return
	}
	s.mu.RLock()
	folders := maps.Clone(s.folders)
	s.mu.RUnlock()
	r := &round{Signatures: s, ctx: ctx, buffer: make([]byte, blockSize)}
	for path, l := range folders {
		r.signFolder(path, l)
	}
}

// signFolder signs the marked files of one folder. A file that cannot be read goes without a signature.
func (r *round) signFolder(path string, l *listing) {
	var dir disk.Dir
	for i, e := range l.entries {
		slot := &l.slots[i]
		if !slot.wanted.Swap(false) || (slot.signature.Load() == nil && r.nearlyFull()) {
			continue
		}
		err := r.signer.awaitQuiet(r.ctx)
		if err != nil {
			return
		}
		if dir == nil {
			if dir, err = r.Disk.OpenDir(path); err != nil {
				return
			}
			defer dir.Close()
		}
		r.keep(path, e.Name, r.sign(dir, e.Name))
	}
}

// sign returns a file's signature, or nil if it can have none.
func (r *round) sign(dir disk.Dir, name string) *signature {
	cutoff := r.cutoff()
	file, err := dir.Open(name)
	if err != nil {
		return nil
	}
	defer file.Close()
	info := file.Info()
	if !trusted(info, cutoff) {
		return nil
	}
	source := yielding{r, file}
	form, err := text.Detect(source, info.Size, text.Hint{Prefer: r.Prefer})
	if errors.Is(err, fault.NotText) {
		return &signature{info: info}
	}
	if err != nil {
		return nil
	}
	var decoded io.Reader = io.NewSectionReader(source, 0, info.Size)
	if plain := (text.Form{Encoding: text.UTF8}); form != plain {
		decoded = form.NewReader(source, info.Size)
	}
	r.writer = bloomWriter{}
	if _, err := io.CopyBuffer(&r.writer, decoded, r.buffer); err != nil {
		return nil
	}
	return &signature{info: info, trigrams: r.writer.finish()}
}

// keep drops a file's old signature, and stores the fresh one, which may be nil, if there is room.
// It looks the slot up anew, because a walk may have replaced the folder's listing meanwhile.
func (s *Signatures) keep(folder, name string, fresh *signature) {
	s.mu.Lock()
	defer s.mu.Unlock()
	slot := s.folders[folder].slotOf(name)
	if slot == nil {
		return
	}
	others := s.used.Load() - slot.signature.Load().size()
	if others+fresh.size() > s.Bytes {
		fresh = nil
	}
	slot.signature.Store(fresh)
	slot.wanted.Store(false)
	s.used.Store(others + fresh.size())
}

// yielding is a file whose reads wait until no call runs, and fail once the signer is ended.
type yielding struct {
	round *round
	file  io.ReaderAt
}

func (y yielding) ReadAt(p []byte, offset int64) (int, error) {
	if runtime.GOMAXPROCS(0) == 1 {
		runtime.Gosched() // a request that has just come in would otherwise wait for the one processor
	}
	if err := y.round.signer.awaitQuiet(y.round.ctx); err != nil {
		return 0, err
	}
	return y.file.ReadAt(p, offset)
}
