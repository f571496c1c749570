package retrieve

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"time"

	"github.com/kidglove/kidglove/internal/fault"
	"github.com/kidglove/kidglove/tool/retrieve/internal/index"
	"github.com/kidglove/kidglove/tool/retrieve/internal/words"
)

// Of a document that passes either of these limits, only the start is indexed.
const (
	documentTime = 30 * time.Second
	documentText = 32 << 20
)

// binary is the problem of a file that is not text. Those are counted, not named.
const binary = "binary"

// content is what reading a file gave. If the version is the one that the index
// has, the name and the passages are left empty.
type content struct {
	job
	version  string
	name     index.Tally // the terms of the path
	passages []index.Passage
	problem  string // a failure that lasts as long as the content does, so the index remembers it
	err      error  // a failure that may pass, so the next call tries again
}

func (r *Retriever) checkSize(j job) error {
	if j.document {
		return r.options.Documents.Admit(j.stamp.Size)
	}
	if j.stamp.Size > r.options.FileBytes {
		return fault.TooLarge.Errorf("it has %d bytes, and the limit index-file-bytes is %d; use grep",
			j.stamp.Size, r.options.FileBytes)
	}
	return nil
}

func (r *Retriever) read(ctx context.Context, j job, splitter *words.Splitter) content {
	c := content{job: j}
	read := r.readText
	if j.document {
		read = r.readDocument
	}
	text := read(ctx, &c)
	if c.err != nil || c.version == j.old.Version {
		return c
	}
	var counter index.Counter
	name, _ := splitter.Terms(j.path)
	c.name = counter.Tally(name)
	c.passages = split(text)
	for i := range c.passages {
		p := &c.passages[i]
		terms, length := splitter.Terms(p.Text)
		p.Terms, p.Length = counter.Tally(terms), length
	}
	return c
}

func (r *Retriever) readText(ctx context.Context, c *content) string {
	page, err := r.ws.ReadText(ctx, c.path, nil)
	if errors.Is(err, fault.NotText) {
		c.version = binary
		c.problem = binary
		return ""
	}
	c.version = digest([]byte(page.Content))
	c.err = err
	return page.Content
}

func (r *Retriever) readDocument(ctx context.Context, c *content) string {
	data, err := r.ws.ReadFile(ctx, c.path)
	c.version = digest(data)
	c.err = err
	if err != nil || c.version == c.old.Version {
		return ""
	}
	ctx, cancel := context.WithTimeout(ctx, documentTime)
	defer cancel()
	text := cappedText{full: cancel}
	err = r.options.Documents.Read(ctx, c.path, data, &text)
	switch {
	case err == nil && ctx.Err() == nil: // All of it was read.
	case ctx.Err() != nil && len(text.kept) > 0:
		c.problem = "it is so long that only its start is indexed; use grep with its path"
	case ctx.Err() != nil:
		c.problem = "converting it takes too long"
	case errors.Is(err, fault.Unsupported):
		c.problem = err.Error()
	default:
		c.err = err
	}
	return string(text.kept)
}

func digest(data []byte) string { return fmt.Sprintf("%.12x", sha256.Sum256(data)) }

// cappedText calls full when it can take no more.
type cappedText struct {
	kept []byte
	full func()
}

func (t *cappedText) Write(p []byte) (int, error) {
	n := min(len(p), documentText-len(t.kept))
	t.kept = append(t.kept, p[:n]...)
	if n < len(p) {
		t.full()
		return n, fault.TooLarge
	}
	return n, nil
}
