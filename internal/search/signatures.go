package search

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/kidglove/kidglove/internal/disk"
	"github.com/kidglove/kidglove/internal/search/prefilter"
	"github.com/kidglove/kidglove/internal/text"
)

// Signatures remember which trigrams each file has, so that a later search can pass
// over a file without opening it. They only ever exclude a file whose stat key is
// unchanged, and hits are always read from the disk.
//
// A search only marks the files that it had to read, and those are signed in the
// background afterwards. The first search marks none, so a process that searches once
// pays nothing. Signatures lie in the cached listings of folders, within one limit of memory.
type Signatures struct {
	Disk   disk.Disk        // the workspace, from which files are read to sign them
	Prefer text.Encoding    // as in the scope of every search
	Bytes  int64            // the most memory to use
	Now    func() time.Time // the disk's clock

	mu       sync.RWMutex
	folders  map[string]*listing
	used     atomic.Int64 // bytes of memory, roughly; it changes only under mu
	crowded  bool         // a listing has found no room since the last walk began
	searches int          // how many greps have begun, less those with too short a literal
	walks    int64        // how many walks of any kind have begun
	signer   signer
}

// A signature never changes.
type signature struct {
	info     disk.Info
	trigrams bloom // nil if the file is not text
}

// A file that changed this shortly before it was read may change again without
// its times showing it, on a disk with a coarse clock.
const racyWindow = 2 * time.Second

// cutoff returns the time, in Unix nanoseconds, before which an entry must have last
// changed for its stat key to be relied on.
func (s *Signatures) cutoff() int64 { return s.Now().Add(-racyWindow).UnixNano() }

// trusted reports whether an entry's stat key will change when it does. Without a
// change time, as on Windows, a file can be rewritten under the same key.
func trusted(info disk.Info, cutoff int64) bool {
	return info.Changed != 0 && max(info.Changed, info.Modified) < cutoff
}

// size estimates the memory that s takes.
func (s *signature) size() int64 {
	if s == nil {
		return 0
	}
	return int64(96 + 8*len(s.trigrams))
}

// nearlyFull reports whether the memory is so far used that no further file is signed.
func (s *Signatures) nearlyFull() bool { return s.used.Load() > s.Bytes-s.Bytes/16 }

// A signatureFilter is one search's use of the signatures. A nil one reads every file.
type signatureFilter struct {
	*Signatures
	literals [][]uint32  // a matching line has one of these literals, each given as its trigrams
	cutoff   int64       // only files that last changed before this time are marked
	marked   atomic.Bool // some file was marked for signing
}

// begin starts a search. It returns nil for the first search, and for a pattern that
// does not require a literal of at least three bytes.
func (s *Signatures) begin(filter *prefilter.Filter) *signatureFilter {
	if s == nil {
		return nil
	}
	f := &signatureFilter{Signatures: s, cutoff: s.cutoff()}
	for _, literal := range filter.Literals() {
		if len(literal) < 3 {
			return nil
		}
		f.literals = append(f.literals, trigramsOf(literal))
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.searches++
	if s.searches == 1 || f.literals == nil {
		return nil
	}
	return f
}

// end has the files signed that the search marked.
func (f *signatureFilter) end() {
	if f != nil && f.marked.Load() {
		f.signSoon()
	}
}

// excluder returns a slot's signature if that shows that no line of its file can match, and otherwise nil.
func (f *signatureFilter) excluder(s *slot) *signature {
	known := s.signature.Load()
	if known == nil || known.trigrams == nil {
		return known
	}
	for _, literal := range f.literals {
		if known.trigrams.hasAll(literal) {
			return nil
		}
	}
	return known
}

// isExcluded reports whether the file has an excluder, and still has the stat key that it was made with.
func (c *candidate) isExcluded() bool {
	if c.excluder == nil {
		return false
	}
	info, err := c.parent.Lstat(c.name)
	return err == nil && info == c.excluder.info
}

// noteRead marks a file for signing, unless it has a current signature or could get none.
// Only a file that a search reads is marked, so nothing hidden or ignored is read in the background.
func (f *signatureFilter) noteRead(file candidate, info disk.Info) {
	if f == nil || file.slot == nil || !trusted(info, f.cutoff) {
		return
	}
	known := file.slot.signature.Load()
	missing := known == nil && !f.nearlyFull()
	if stale := known != nil && known.info != info; missing || stale {
		file.slot.wanted.Store(true)
		if !f.marked.Load() { // a store for each file would make the processors fight for the flag
			f.marked.Store(true)
		}
	}
}
