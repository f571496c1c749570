package command

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/kidglove/kidglove/internal/command/launch"
	"github.com/kidglove/kidglove/internal/disk"
	"github.com/kidglove/kidglove/internal/display"
	"github.com/kidglove/kidglove/internal/fault"
)

// A cache keeps what a workspace's commands store between runs under its limit. Every running
// command, of any process, shares its lock, and it is trimmed only by someone who has that lock alone.
type cache struct {
	dir   string // commands see only launch.CacheFiles in it
	limit int64
}

// A cacheUsage is the last measurement of a cache. It is only a hint of when to take the next.
type cacheUsage struct {
	Bytes   int64
	Entries int64
	Ran     time.Duration // how long commands have run since
}

// due reports whether measuring again is cheap, or cheap beside the time that commands have run.
func (u cacheUsage) due() bool {
	const few, runPerEntry = 100, 100 * time.Microsecond
	return u.Entries <= few || u.Ran >= time.Duration(u.Entries)*runPerEntry
}

// A cachePart is an entry at the top of the cache, which is one tool's. It is removed
// whole or not at all, since a tool may take a package with files missing for a complete one.
type cachePart struct {
	name  string
	bytes int64
}

// use keeps the cache whole until leave is called, which trims it if need be and says what it did.
func (c cache) use() (leave func() []string, err error) {
	lock, err := disk.OpenLock(filepath.Join(c.dir, "lock"))
	if err != nil {
		return nil, err
	}
	if err := lock.AcquireShared(); err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	began := time.Now()
	return func() []string {
		lock.Release()
		notes := c.check(lock, time.Since(began))
		_ = lock.Close()
		// This is slow, so it is done without the lock. It also clears up after a crash.
		if err := removeTree(c.trash()); err != nil {
			notes = append(notes, fmt.Sprintf("What was dropped from the cache is still on the disk: %v.", err))
		}
		return notes
	}, nil
}

func (c cache) trash() string { return filepath.Join(c.dir, "trash") }

// check measures the cache if that is due, and trims it if it is too large and nobody uses it.
func (c cache) check(lock *disk.Lock, ran time.Duration) (notes []string) {
	record := filepath.Join(c.dir, "usage")
	var usage cacheUsage
	content, _ := os.ReadFile(record)
	_ = json.Unmarshal(content, &usage) // without a record, a measurement is due
	before := usage
	usage.Ran += ran
	if usage.due() {
		usage, _ = c.measure()
	}
	switch {
	case usage.Bytes <= c.limit:
	case lock.Try():
		notes = c.trim()
		lock.Release()
		usage, _ = c.measure()
	case before.Bytes <= c.limit:
		notes = []string{fmt.Sprintf("The cache ($XDG_CACHE_HOME) is past its limit of %s, and will be trimmed once "+
			"no command or job is running. The user can raise %s.", display.Size(c.limit), fault.CacheBytes)}
	}
	if usage != before {
		content, _ = json.Marshal(usage)
		overwrite(record, content)
	}
	return notes
}

// overwrite pads a short record to a fixed length, because truncating a file makes some file systems flush it.
func overwrite(path string, content []byte) {
	if file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o600); err == nil {
		_, _ = fmt.Fprintf(file, "%-127s\n", content)
		_ = file.Close()
	}
}

// measure returns the cache's size, and its parts with the largest first. It follows no link.
func (c cache) measure() (usage cacheUsage, parts []cachePart) {
	const block = 4096 // a file takes up whole ones
	files := filepath.Join(c.dir, launch.CacheFiles)
	entries, _ := os.ReadDir(files)
	for _, top := range entries {
		part := cachePart{name: top.Name()}
		_ = filepath.WalkDir(filepath.Join(files, part.name), func(_ string, entry fs.DirEntry, err error) error {
			if err != nil {
				return nil //nolint:nilerr // a running command may have removed it
			}
			usage.Entries++
			if info, err := entry.Info(); err == nil {
				part.bytes += (min(info.Size(), 1<<50) + block - 1) / block * block
			}
			return nil
		})
		usage.Bytes += part.bytes
		parts = append(parts, part)
	}
	slices.SortStableFunc(parts, func(a, b cachePart) int { return cmp.Compare(b.bytes, a.bytes) })
	return usage, parts
}

// trim moves the largest parts to the trash until the rest fit. It needs the lock.
func (c cache) trim() (notes []string) {
	usage, parts := c.measure()
	var dropped []string
	for _, part := range parts {
		if usage.Bytes <= c.limit {
			break
		}
		if err := c.drop(part.name); err != nil {
			notes = append(notes, fmt.Sprintf("The cache could not be brought under %s: %v.", fault.CacheBytes, err))
			break
		}
		usage.Bytes -= part.bytes
		dropped = append(dropped, part.name)
	}
	if dropped == nil {
		return notes
	}
	return append(notes, fmt.Sprintf("The cache ($XDG_CACHE_HOME) was past its limit of %s, so this was removed "+
		"from it, and must be built or downloaded again: %s. The user can raise %s.",
		display.Size(c.limit), display.Some(dropped, 5), fault.CacheBytes))
}

// drop takes a part out of the cache in one step, so that a crash cannot leave half of it there.
func (c cache) drop(name string) error {
	path := filepath.Join(c.dir, launch.CacheFiles, name)
	if info, err := os.Lstat(path); err == nil && info.IsDir() {
		_ = os.Chmod(path, 0o700) // a read-only folder cannot be moved
	}
	if err := os.MkdirAll(c.trash(), 0o700); err != nil {
		return err
	}
	return os.Rename(path, filepath.Join(c.trash(), rand.Text()))
}

// removeTree also removes read-only folders, such as those of Go's module cache.
func removeTree(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700) // if this fails, so does the removal
		}
		return nil
	})
	return os.RemoveAll(dir)
}
