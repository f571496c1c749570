package files

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"iter"
	"slices"
	"sync"
	"time"

	"github.com/kidglove/kidglove"
	"github.com/kidglove/kidglove/internal/fault"
	"github.com/kidglove/kidglove/internal/text"
)

const (
	keptConversions = 4                // paused conversions that one set of tools keeps
	conversionIdle  = 10 * time.Minute // how long a paused conversion is kept
	conversionTime  = 2 * time.Minute  // how long one call may spend converting
	maxDocumentText = 256 << 20        // bytes of Markdown from one document
)

// A conversion is the Markdown of a document, as far as any call has needed it.
//
// [Documents.Read] pushes a whole document into a writer, but read_file wants one
// page now and perhaps the next in a later call. So Read runs as a coroutine, made
// with [iter.Pull], and the writer pauses it after each write. The first page of a
// long document is then quick, and each later page costs only what is new.
//
// The coroutine runs only inside resume and stop, while their caller waits, and a
// conversion is used by one call at a time. So its fields need no lock.
type conversion struct {
	key   string   // the document's version, path and view
	notes []string // what the reader said of the document
	text  []byte   // what the reader has written so far
	done  bool     // the reader has returned, and text is complete

	// pageNotes says more of one page of the text. It may be nil.
	pageNotes func(page string) []string

	// resume runs the reader until its next write, its failure or its end. At the end, more is false.
	resume func() (err error, more bool)
	// stop makes the paused write fail, and waits for the reader to return.
	stop func()
	// cancel interrupts the reader between writes. Any goroutine may call it.
	cancel context.CancelCauseFunc

	expiry *time.Timer // drops the conversion if it stays paused for too long
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

// newConversion prepares a conversion, which starts at the first resume.
func newConversion(key string, read func(context.Context, io.Writer) error) *conversion {
	// The reader outlives the call that starts it, so it has a context of its own.
	ctx, cancel := context.WithCancelCause(context.Background())
	c := &conversion{key: key, cancel: cancel}

	// pause hands its argument to the caller of resume, and blocks. It returns true
	// at the next resume, and false at stop.
	coroutine := func(pause func(error) bool) {
		write := func(p []byte) (int, error) {
			if len(c.text)+len(p) > maxDocumentText {
				cancel(fault.TooLarge.Errorf("its text is over %d bytes; split the file", maxDocumentText))
				return len(p), context.Cause(ctx)
			}
			c.text = append(c.text, p...)
			if resumed := pause(nil); !resumed {
				cancel(nil)
			}
			return len(p), context.Cause(ctx)
		}
		err := read(ctx, writerFunc(write))
		if ctx.Err() != nil {
			// A reader that was cut short has failed, whatever it returns.
			err = context.Cause(ctx)
		}
		if err != nil {
			pause(err)
		}
	}
	c.resume, c.stop = iter.Pull(coroutine)
	return c
}

// advance converts until there are size bytes or the document ends. It returns the
// text so far, without a last line that is still incomplete.
func (c *conversion) advance(ctx context.Context, size int) ([]byte, error) {
	// While this call waits for the reader, cancelling the call cancels the reader.
	detach := context.AfterFunc(ctx, func() { c.cancel(context.Cause(ctx)) })
	defer detach()
	for !c.done && len(c.text) < size {
		err, more := c.resume()
		c.done = !more
		if err != nil {
			return nil, err
		}
	}
	if c.done {
		return c.text, nil
	}
	return c.text[:bytes.LastIndexByte(c.text, '\n')+1], nil
}

// page returns a window of the text. It converts half as much again each time, until
// there is text beyond the window or the document ends.
func (c *conversion) page(ctx context.Context, w text.Window) (text.Page, error) {
	for size := max(len(c.text), 32<<10); ; size += size / 2 {
		if w.Offset < 0 { // Counting from the end needs the whole text.
			size = maxDocumentText + 1
		}
		lines, err := c.advance(ctx, size)
		if err != nil {
			return text.Page{}, err
		}
		page, err := text.ReadPage(ctx, bytes.NewReader(lines), int64(len(lines)), w, text.Hint{Force: text.UTF8})
		if c.done || page.Truncated || ctx.Err() != nil {
			return page, err
		}
	}
}

// conversions is a cache of the latest few conversions, oldest first. A call takes
// one out while it uses it, so no two calls share one.
type conversions struct {
	mu   sync.Mutex
	idle []*conversion
}

// take removes and returns the oldest conversion that matches, or nil. It calls match with the lock held.
func (cs *conversions) take(match func(*conversion) bool) *conversion {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	i := slices.IndexFunc(cs.idle, match)
	if i < 0 {
		return nil
	}
	c := cs.idle[i]
	cs.idle = slices.Delete(cs.idle, i, i+1)
	c.expiry.Stop()
	return c
}

// drop ends the oldest conversion that matches, if there is one.
func (cs *conversions) drop(match func(*conversion) bool) {
	if c := cs.take(match); c != nil {
		c.stop()
	}
}

// keep puts a conversion into the cache, in place of the oldest if the cache is full.
func (cs *conversions) keep(c *conversion) {
	cs.drop(func(*conversion) bool { return len(cs.idle) >= keptConversions })
	cs.mu.Lock()
	defer cs.mu.Unlock()
	c.expiry = time.AfterFunc(conversionIdle, func() {
		cs.drop(func(other *conversion) bool { return other == c })
	})
	cs.idle = append(cs.idle, c)
}

var errSlowDocument = fault.TooLarge.Errorf(
	"reading it took over %v; read it from its start, a page at a time, or split the file", conversionTime)

// withConversion calls use with a document's conversion, and returns the document's version.
func (ts *toolset) withConversion(
	ctx context.Context, info kidglove.Info, v view, use func(context.Context, *conversion) error,
) (version string, err error) {
	if err := ts.options.Documents.Admit(info.Size); err != nil {
		return "", fault.At("read", info.Path, err)
	}
	// The version comes first: if the file changes in between, a later write is refused.
	if version, err = ts.ws.Version(ctx, info.Path); err != nil {
		return "", err
	}
	key := fmt.Sprintf("%s %q %#v", version, info.Path, v)
	c := ts.conversions.take(func(c *conversion) bool { return c.key == key })
	if c == nil {
		data, err := ts.ws.ReadFile(ctx, info.Path)
		if err != nil {
			return "", err
		}
		c = newConversion(key, func(ctx context.Context, w io.Writer) error {
			note := func(notes ...string) { c.notes = notes }
			return ts.convert(ctx, info.Path, data, v, note, w)
		})
		if ts.ops != nil {
			c.pageNotes = ts.ops.PageNotes(info.Path, data)
		}
	}
	ctx, cancel := context.WithTimeoutCause(ctx, conversionTime, errSlowDocument)
	defer cancel()
	if err := use(ctx, c); err != nil || ctx.Err() != nil {
		c.stop()
		return "", fault.At("read", info.Path, cmp.Or(context.Cause(ctx), err))
	}
	ts.conversions.keep(c)
	return version, nil
}

// readText reads a page of a text file or of a document, with the notes on it.
func (ts *toolset) readText(
	ctx context.Context, name string, v view, o kidglove.ReadOptions,
) (page kidglove.Page, notes []string, err error) {
	wantsSource := o.Encoding != "" && !ts.isDocument(name)
	if wantsSource || !ts.isShownConverted(name) {
		page, err = ts.ws.ReadText(ctx, name, &o)
		return page, nil, err
	}
	info, err := ts.ws.Stat(ctx, name)
	if err != nil || info.Type != kidglove.TypeFile {
		page, err = ts.ws.ReadText(ctx, name, &o) // This fails too, with the usual message.
		return page, nil, err
	}
	var p text.Page
	info.Version, err = ts.withConversion(ctx, info, v, func(ctx context.Context, c *conversion) (err error) {
		p, err = c.page(ctx, text.Window{Offset: o.Offset, Column: o.Column, Limit: o.Limit, MaxChars: o.MaxChars})
		notes = slices.Clone(c.notes)
		if c.pageNotes != nil {
			notes = append(notes, c.pageNotes(p.Content)...)
		}
		return err
	})
	return kidglove.Page{
		Info: info, Content: p.Content, Encoding: "markdown", FirstLine: p.FirstLine, LastLine: p.LastLine,
		Truncated: p.Truncated, NextOffset: p.NextOffset, NextColumn: p.NextColumn,
	}, notes, err
}
