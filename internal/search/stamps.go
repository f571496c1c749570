package search

import (
	"context"
	"encoding/binary"
	"hash/fnv"
	"math"

	"github.com/kidglove/kidglove/internal/disk"
	"github.com/kidglove/kidglove/internal/fault"
)

// stampFiles is a glob for regular files that also takes their stamps.
func stampFiles(ctx context.Context, s Scope, t *target, sel selector, page page, useIgnores bool) (GlobResult, error) {
	// A scope without signatures does not rely on stat keys, so no file gets a key.
	cutoff := int64(math.MinInt64)
	if s.Signatures != nil {
		cutoff = s.Signatures.cutoff()
	}
	found := GlobResult{Matches: []string{}}
	w := walker{scope: &s, useIgnores: useIgnores}
	w.examine = func(_ int, file candidate) examined {
		info, err := file.parent.Lstat(file.name)
		return examined{stamp: stampOf(info, cutoff), err: err}
	}
	w.visit = func(e entry, seen examined) bool {
		if seen.err != nil {
			w.failed(e, seen.err)
		} else if page.take() {
			found.Matches = append(found.Matches, e.shown)
			found.Stamps = append(found.Stamps, seen.stamp)
		}
		return !page.truncated
	}
	switch {
	case t.mode.IsRegular():
		w.visit(t.entry, w.examine(0, t.candidate()))
	case !t.isDir():
		return GlobResult{}, fault.Invalid.Errorf("%s is neither a file nor a folder", t.shown)
	default:
		if err := w.walk(ctx, t, regularFiles{sel}); err != nil {
			return GlobResult{}, err
		}
	}
	found.Truncated = page.truncated
	found.Skipped = w.skipped
	return found, nil
}

// stampOf hashes a file's stat key, and sets the low bit so that the hash is never 0.
// Unlike a signature, a stamp is made even where there is no change time, because on
// Windows the only other way is to read every file at every call.
func stampOf(info disk.Info, cutoff int64) Stamp {
	if max(info.Changed, info.Modified) >= cutoff {
		return Stamp{Size: info.Size}
	}
	key := make([]byte, 0, 40)
	for _, n := range []int64{info.Size, info.Modified, info.Changed, int64(info.Inode), int64(info.Mode)} {
		key = binary.LittleEndian.AppendUint64(key, uint64(n))
	}
	hash := fnv.New64a()
	hash.Write(key)
	return Stamp{Key: int64(hash.Sum64() | 1), Size: info.Size}
}
