package store

import (
	"errors"
	"strings"
	"sync"

	"golang.org/x/text/unicode/norm"

	"github.com/kidglove/kidglove/internal/store/journal"
)

// A footprint is where a change's renames can be seen. Its paths have the form of footprintKey.
type footprint struct {
	change  int64
	entries map[string]bool // those that come, go or change, with all that is below them
	folders map[string]bool // those that such an entry is in
}

// footprintKey gives one form to the spellings that a disk may take for the same path.
func footprintKey(p string) string { return pathKey(rawPath(norm.NFC.String(p))) }

// A sighting is one look at the disk: at an entry, or at the entries of a folder too.
type sighting struct {
	path   string
	listed bool
}

// disturbs reports whether a look during the change's renames may have seen them half done.
func (f *footprint) disturbs(at sighting) bool {
	p := footprintKey(at.path)
	if at.listed && f.folders[p] {
		return true
	}
	for ; p != "."; p = parentOf(p) {
		// A short name of Windows, such as REPORT~1.TXT, may stand for any entry of its folder.
		mayBeShort := strings.Contains(p[strings.LastIndexByte(p, '/')+1:], "~")
		if f.entries[p] || mayBeShort && f.folders[parentOf(p)] {
			return true
		}
	}
	return false
}

func (in *intent) footprint() *footprint {
	f := &footprint{change: in.id, entries: map[string]bool{}, folders: map[string]bool{}}
	if len(in.Waves) == 0 { // it renames nothing, as a command's change, which is logged after it happened
		return f
	}
	for _, e := range in.Effects {
		f.add(e.From)
		if e.To != e.From {
			f.add(e.To)
		}
	}
	for _, folder := range in.Unlocked {
		f.add(folder.From)
	}
	return f
}

func (f *footprint) add(p rawPath) {
	if p != "" {
		key := footprintKey(string(p))
		f.entries[key] = true
		f.folders[parentOf(key)] = true
	}
}

// A footprintCache holds the last footprint that was read, since all the reads beside a long commit need the same one.
type footprintCache struct {
	mu        sync.Mutex
	intent    journal.Record
	footprint *footprint
}

// put spares the readers of this process the decoding of an intent that it has just logged.
func (c *footprintCache) put(intent journal.Record, f *footprint) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.intent, c.footprint = intent, f
}

func (c *footprintCache) get(intent journal.Entry) (*footprint, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.intent != intent.Record {
		in, err := readIntent(intent)
		if err != nil {
			return nil, err
		}
		c.intent, c.footprint = intent.Record, in.footprint()
	}
	return c.footprint, nil
}

var errLogMoved = errors.New("the log has lost changes since the read began")

// footprintsBetween returns those of the changes after settled and up to begun, newest first. It needs no lock.
func (s *Store) footprintsBetween(settled, begun int64) (found []*footprint, err error) {
	if begun == settled {
		return nil, nil
	}
	if begun < settled {
		return nil, errLogMoved
	}
	for entry, err := range journal.New(s.state).Backward(begun) {
		if err != nil || entry.Change <= settled {
			return found, err
		}
		if entry.Kind != journal.Intent {
			continue
		}
		f, err := s.footprints.get(entry)
		if err != nil {
			return nil, err
		}
		found = append(found, f)
		if entry.Change == settled+1 { // stopping here spares a walk over the change's blobs
			return found, nil
		}
	}
	return nil, errLogMoved
}
