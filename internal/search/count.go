package search

import (
	"bytes"
	"context"
	"errors"
	"io"
	"sync"

	"github.com/kidglove/kidglove/internal/disk"
	"github.com/kidglove/kidglove/internal/fault"
	"github.com/kidglove/kidglove/internal/search/prefilter"
	"github.com/kidglove/kidglove/internal/text"
)

const (
	// blockSize holds most files whole, and stays in the processor's cache.
	blockSize = 128 << 10
	// maxBlock is how far a block grows for a long line. A longer one is streamed.
	maxBlock = 4 << 20
	// A file larger than this gets a task of its own, so that several such are read at once.
	largeFile = 1 << 20
)

// A counter is a matcher with the buffers of one goroutine.
type counter struct {
	*matcher
	scanner *prefilter.Scanner
	block   *[]byte
	lines   *lineReader
	// These read the current file. They are fields so that a file costs no allocation.
	source cancellable
	reader io.SectionReader
}

func (m *matcher) newCounter() *counter {
	return &counter{matcher: m, scanner: m.filter.Scanner()}
}

// blocks holds the buffers of counters. Each is as large as its longest line has made it.
var blocks = sync.Pool{New: func() any { return new(make([]byte, blockSize)) }}

func (c *counter) close() {
	if c != nil && c.block != nil {
		blocks.Put(c.block)
	}
}

var (
	errNotPlain = errors.New("the file is not plain UTF-8")
	errNoBlocks = errors.New("a line is longer than a block, or ends in CR alone")
)

// examine counts a file's matching lines, up to enough, unless its signature says that it has none.
func (c *counter) examine(ctx context.Context, file candidate, signatures *signatureFilter, enough int) examined {
	if file.isExcluded() {
		if file.excluder.trigrams == nil {
			return examined{err: fault.NotText}
		}
		return examined{noMatch: true}
	}
	opened, err := file.parent.Open(file.name)
	if err != nil {
		return examined{err: err}
	}
	defer opened.Close()
	info := opened.Info()
	if file.shared && info.Size > largeFile {
		return examined{large: true}
	}
	signatures.noteRead(file, info)
	lines, err := c.count(ctx, opened, info.Size, enough)
	return examined{lines: lines, err: err, noMatch: lines == 0 && err == nil}
}

// count counts a file's matching lines, up to enough, by the quickest way that suits it.
func (c *counter) count(ctx context.Context, file disk.File, size int64, enough int) (int, error) {
	source := &c.source
	c.source = cancellable{ctx, file}
	c.reader = *io.NewSectionReader(source, 0, size)

	// Most files are plain UTF-8, which is checked while they are counted.
	lines, err := c.countBlocks(&c.reader, enough, true)
	// Any other file is counted again through a decoder.
	if errors.Is(err, errNotPlain) {
		var form text.Form
		if form, err = text.Detect(source, size, c.hint); err == nil {
			lines, err = c.countBlocks(form.NewReader(source, size), enough, false)
		}
	}
	if !errors.Is(err, errNoBlocks) {
		return lines, err
	}
	// A text that cannot be cut into blocks of whole lines is read line by line.
	found, err := c.readLines(ctx, file, "", request{skip: enough - 1})
	return found.count, err
}

// countBlocks counts the matching lines of a text, which it reads in blocks of whole
// lines. If the text is a file's raw bytes, it must be plain UTF-8, or the error is
// errNotPlain. It is then read to its end even when enough lines were counted,
// because the last bytes can show that it has another encoding.
func (c *counter) countBlocks(r io.Reader, enough int, raw bool) (lines int, err error) {
	if c.block == nil {
		c.block = blocks.Get().(*[]byte)
	}
	block := (*c.block)[:blockSize]
	held := 0 // bytes of an unfinished line, kept at the start of the block
	first := true
	for lines < enough || raw {
		n, err := io.ReadFull(r, block[held:])
		atEnd := errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF)
		if err != nil && !atEnd {
			return 0, err
		}
		filled := block[:held+n]
		if raw && first && !text.PlainHead(filled) {
			return 0, errNotPlain
		}
		whole := filled
		switch {
		case atEnd:
			if first && bytes.IndexByte(filled, '\n') < 0 && bytes.IndexByte(filled, '\r') >= 0 {
				return 0, errNoBlocks
			}
		case bytes.IndexByte(filled[len(filled)/2:], '\n') >= 0:
			whole = filled[:bytes.LastIndexByte(filled, '\n')+1]
		case len(block) >= maxBlock:
			return 0, errNoBlocks
		default: // a line fills half of the block
			block = c.doubled(block)
			held = len(filled)
			continue
		}
		if raw && !prefilter.ValidUTF8(whole) {
			return 0, errNotPlain
		}
		lines += c.countLines(whole, enough-lines)
		if atEnd {
			break
		}
		held = copy(block, filled[len(whole):])
		first = false
	}
	return lines, nil
}

// doubled returns a block of twice the size that begins with the same bytes. A new buffer has room
// for the whole file, so that it is seldom made twice: a page of it takes memory only once it is used.
func (c *counter) doubled(block []byte) []byte {
	if size := 2 * len(block); size > len(*c.block) {
		for size < maxBlock && int64(size) <= c.reader.Size() {
			size *= 2
		}
		*c.block = make([]byte, size)
		copy(*c.block, block)
	}
	return (*c.block)[:2*len(block)]
}

func (c *counter) countLines(block []byte, enough int) (lines int) {
	for len(block) > 0 && lines < enough {
		start, end, sure := c.scanner.Next(block)
		if start < 0 {
			break
		}
		line := block[start:end]
		if end < len(block) {
			line = bytes.TrimSuffix(line, []byte("\r"))
		}
		if sure || c.pattern.Match(line) {
			lines++
		}
		block = block[min(end+1, len(block)):]
	}
	return lines
}
