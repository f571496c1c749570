package search

import (
	"slices"
	"strings"
	"sync/atomic"

	"github.com/kidglove/kidglove/internal/disk"
)

// A listing is the cached entries of a folder, with the signatures of its files.
// The entries are valid while the folder's stat key is unchanged. A signature has
// its own file's stat key, and so passes from one listing of a folder to the next.
type listing struct {
	info     disk.Info    // zero if the folder's stat key cannot be relied on
	entries  []disk.Entry // sorted by name
	slots    []slot       // one for each entry
	lastWalk atomic.Int64 // the number of the last walk that came to the folder
}

// A slot holds one file's signature. It is written under the lock of the Signatures, and read without.
type slot struct {
	signature atomic.Pointer[signature]
	wanted    atomic.Bool // a search has read the file for want of a current signature
}

// size estimates the memory that l takes as an entry of the map, with its signatures.
func (l *listing) size(path string) int64 {
	if l == nil {
		return 0
	}
	const perListing, perEntry = 250, 48
	size := int64(perListing + len(path))
	for i, e := range l.entries {
		size += int64(perEntry+len(e.Name)) + l.slots[i].signature.Load().size()
	}
	return size
}

// slotOf returns the slot of the entry with this name, or nil if there is none.
func (l *listing) slotOf(name string) *slot {
	if l == nil {
		return nil
	}
	byName := func(e disk.Entry, name string) int { return strings.Compare(e.Name, name) }
	if i, found := slices.BinarySearchFunc(l.entries, name, byName); found {
		return &l.slots[i]
	}
	return nil
}

// listings is one walk's access to the cached listings. If it is nil, every folder
// is listed from the disk.
type listings struct {
	*Signatures
	walk   int64 // the number of this walk
	cutoff int64 // only the stat key of a folder that last changed before this time is relied on
}

// listings starts a walk. The first walk caches nothing, so that a process that
// searches only once does not pay for the cache.
func (s *Signatures) listings() *listings {
	if s == nil {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.walks++
	if s.walks == 1 {
		s.folders = map[string]*listing{}
		return nil
	}
	if s.crowded || s.nearlyFull() {
		s.crowded = false
		s.evictOld()
	}
	return &listings{Signatures: s, walk: s.walks, cutoff: s.cutoff()}
}

// evictOld drops the folders that no recent walk came to, which is the only way that
// deleted ones leave the cache. The caller holds s.mu.
func (s *Signatures) evictOld() {
	const life = 64 // in walks
	for path, old := range s.folders {
		if s.walks-old.lastWalk.Load() > life {
			s.used.Add(-old.size(path))
			delete(s.folders, path)
		}
	}
}

// list returns f with its entries.
func (l *listings) list(f folder) (*listedFolder, error) {
	info, cacheable := l.statKey(f)
	var known *listing
	if cacheable {
		l.mu.RLock()
		known = l.folders[f.path]
		l.mu.RUnlock()
	}
	if known == nil || known.info != info || info == (disk.Info{}) {
		entries, err := f.dir.List()
		if err != nil {
			return nil, err
		}
		if cacheable {
			known = l.renew(f.path, info, entries)
		}
		if known == nil {
			return &listedFolder{folder: f, entries: entries}, nil
		}
	}
	known.lastWalk.Store(l.walk)
	return &listedFolder{folder: f, entries: known.entries, slots: known.slots}, nil
}

// statKey returns f's stat key, or a zero one if that cannot be relied on. Such a folder
// is still cached for the sake of its files' signatures, unless they can have none.
func (l *listings) statKey(f folder) (info disk.Info, cacheable bool) {
	if l == nil {
		return disk.Info{}, false
	}
	if f.parent == nil { // the root
		return disk.Info{}, true
	}
	info, err := f.parent.Lstat(f.name)
	if err != nil || !trusted(info, l.cutoff) {
		return disk.Info{}, info.Changed != 0
	}
	return info, true
}

// renew replaces a folder's listing, and returns the new one, or nil if there is no room for it.
func (l *listings) renew(path string, info disk.Info, entries []disk.Entry) *listing {
	slices.SortFunc(entries, func(a, b disk.Entry) int { return strings.Compare(a.Name, b.Name) })
	fresh := &listing{info: info, entries: entries, slots: make([]slot, len(entries))}
	fresh.lastWalk.Store(l.walk)
	l.mu.Lock()
	defer l.mu.Unlock()
	old := l.folders[path]
	for i, e := range entries {
		if before := old.slotOf(e.Name); before != nil {
			fresh.slots[i].signature.Store(before.signature.Load())
			fresh.slots[i].wanted.Store(before.wanted.Load())
		}
	}
	more := fresh.size(path) - old.size(path)
	if l.used.Load()+more > l.Bytes {
		l.crowded = true
		return nil
	}
	l.folders[path] = fresh
	l.used.Add(more)
	return fresh
}
