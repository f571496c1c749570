package search

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/kidglove/kidglove/internal/disk"
)

// A watchedDisk notes what the signer opens, and calls onRead before each of its reads.
type watchedDisk struct {
	disk.Disk
	onRead func()

	mu     sync.Mutex
	opened []string
}

type watchedDir struct {
	disk.Dir
	disk *watchedDisk
}

type watchedFile struct {
	disk.File
	disk *watchedDisk
}

func (d *watchedDisk) OpenDir(path string) (disk.Dir, error) {
	dir, err := d.Disk.OpenDir(path)
	return watchedDir{dir, d}, err
}

func (d *watchedDisk) names() string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return strings.Join(slices.Sorted(slices.Values(d.opened)), " ")
}

func (d watchedDir) Open(name string) (disk.File, error) {
	d.disk.mu.Lock()
	defer d.disk.mu.Unlock()
	d.disk.opened = append(d.disk.opened, name)
	file, err := d.Dir.Open(name)
	return watchedFile{file, d.disk}, err
}

func (f watchedFile) ReadAt(p []byte, offset int64) (int, error) {
	f.disk.onRead()
	return f.File.ReadAt(p, offset)
}

var needle = GrepQuery{Pattern: "needle", Output: Count}

// watchedBench has three old files that one search has read, so that the next marks them.
func watchedBench(t *testing.T) (*bench, *watchedDisk) {
	b := newBench(t, 1<<20)
	watched := &watchedDisk{Disk: b.disk, onRead: func() {}}
	b.signatures.Disk = watched
	for _, name := range []string{"a", "d/b", "d/c"} {
		b.put(name, []byte("hay\n"))
	}
	b.now = b.now.Add(time.Minute)
	b.grep(needle)
	equal(t, "signed after the first search", watched.names(), "")
	return b, watched
}

func TestSignerWaitsWhileACallRuns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b, watched := watchedBench(t)
		resume := b.signatures.Pause()
		b.grepOnly(needle)
		time.Sleep(time.Second)
		equal(t, "signed during the first call", watched.names(), "")

		reads := 0
		next := make(chan func(), 1)
		watched.onRead = func() {
			reads++
			if reads == 1 {
				next <- b.signatures.Pause()
			}
		}
		resume()
		time.Sleep(time.Second)
		synctest.Wait()
		equal(t, "reads until the second call ends", reads, 1)

		(<-next)()
		b.awaitSigner()
		_, opened := b.grep(needle)
		equal(t, "afterwards", []any{watched.names(), opened}, []any{"a b c", int64(0)})
	})
}

func TestCloseEndsTheSigner(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b, watched := watchedBench(t)
		resume := b.signatures.Pause()
		b.grepOnly(needle)
		b.signatures.Close()
		resume()
		b.grep(needle)
		time.Sleep(time.Second)
		equal(t, "signed", watched.names(), "")
	})
}

func TestAHungSignerStopsNeitherSearchesNorClose(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b, watched := watchedBench(t)
		mount := make(chan struct{})
		watched.onRead = func() { <-mount }
		b.grepOnly(needle)
		synctest.Wait()
		_, opened := b.grepOnly(needle)
		equal(t, "files read by a search", opened, int64(3))
		b.signatures.Close()
		close(mount)
		b.awaitSigner()
		equal(t, "files opened by the signer", len(watched.opened), 1)
	})
}

func TestSignerReadsOnlyWhatASearchRead(t *testing.T) {
	b, watched := watchedBench(t)
	b.put("d/.gitignore", []byte("b\n"))
	b.put("d/hidden", []byte("hay\n"))
	b.put("d/other.md", []byte("hay\n"))
	b.now = b.now.Add(time.Minute)
	root, _ := b.disk.OpenDir(".")
	hide := func(path string, _ bool) Visibility { return map[string]Visibility{"d/hidden": NameOnly}[path] }
	scope := Scope{Root: root, Visibility: hide, Signatures: b.signatures}
	_, err := Grep(t.Context(), scope, GrepQuery{Pattern: "needle", Glob: "{?,hidden}"})
	b.awaitSigner()
	equal(t, "signed", []any{watched.names(), err}, []any{"a c", nil})
}

func TestAWriteWhileAFileIsSignedHidesNothing(t *testing.T) {
	b, watched := watchedBench(t)
	watched.onRead = sync.OnceFunc(func() {
		for _, name := range []string{"a", "d/b", "d/c"} {
			b.put(name, []byte("pin\n")) // of the same size
		}
	})
	b.grep(needle)
	for range 3 {
		found, _ := b.grep(GrepQuery{Pattern: "pin", Output: Count})
		equal(t, "lines", found.Total, 3)
		b.now = b.now.Add(time.Minute)
	}
}

// Files come, go, change and move between searches, in folders of every size and with little or much memory.
func TestSignaturesFollowAChangingTree(t *testing.T) {
	for seed, memory := range []int64{1 << 20, 1 << 20, 20_000} {
		random, b := rand.New(rand.NewPCG(uint64(seed), 1)), newBench(t, memory)
		words := map[string]string{}
		anyName := func() string {
			return fmt.Sprint([]string{"", "big/", "big/", "big/", "a/b/"}[random.IntN(5)], random.IntN(150))
		}
		anyWord := func() string { return fmt.Sprintf("<%c>", 'a'+random.IntN(8)) }
		put := func(name string) {
			words[name] = anyWord()
			lead := []string{"", "\r", strings.Repeat("-", blockSize-1), strings.Repeat("-\n", largeFile/2)}[max(0, random.IntN(100)-96)]
			b.put(name, []byte(lead+words[name]))
		}
		for range 400 {
			put(anyName())
		}
		for range 60 {
			from, to := anyName(), anyName()
			switch random.IntN(4) {
			case 0:
				put(to)
			case 1:
				_ = b.disk.Remove(from)
				delete(words, from)
			case 2:
				if b.disk.Rename(from, to) == nil && from != to {
					words[to] = words[from]
					delete(words, from)
				}
			default:
				b.now = b.now.Add(time.Minute)
			}
			word, want := anyWord(), []string{}
			for name := range words {
				if words[name] == word {
					want = append(want, name)
				}
			}
			slices.Sort(want)
			found, _ := b.grep(GrepQuery{Pattern: word, Output: Files})
			equal(t, word, found.Files, want)
		}
		var size int64
		for path, l := range b.signatures.folders {
			size += l.size(path)
		}
		equal(t, "memory", []any{b.signatures.used.Load(), size <= memory}, []any{size, true})
	}
}

func TestFoldersThatAreGoneMakeRoom(t *testing.T) {
	b := newBench(t, 7000)
	for i := range 30 {
		b.put(fmt.Sprint("old/", i), []byte("hay\n"))
	}
	var opened int64
	for round := range 80 {
		if round == 5 {
			equal(t, "rename", b.disk.Rename("old", "new"), nil)
		}
		b.now = b.now.Add(time.Minute)
		_, opened = b.grep(needle)
	}
	equal(t, "files opened in the end", opened, int64(0))
}
