package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/kidglove/kidglove/internal/backend"
	"github.com/kidglove/kidglove/internal/disk"
	"github.com/kidglove/kidglove/internal/search"
)

// readerBeside opens a second process on the rig, which shares the writer's lock and flag but not its hook.
func (r *rig) readerBeside(writer *Store) *Store {
	s, err := New(Config{Disk: r.files, State: r.logs, Lock: writer.lock, Steady: writer.steady})
	must(r.t, err)
	return s
}

const waits = "(waits)"

// outcomeOf runs a read while the commit stands still. It needs the fake clock of synctest.
func outcomeOf(read func(context.Context) (any, error)) string {
	ctx, cancel := context.WithTimeout(context.Background(), time.Millisecond)
	defer cancel()
	result, err := read(ctx)
	if errors.Is(err, context.DeadlineExceeded) {
		return waits
	}
	return fmt.Sprint(result, err)
}

func contentOf(ctx context.Context, v backend.View, p string) (string, error) {
	data, info, err := v.Read(ctx, p)
	return fmt.Sprint(string(data), info.Mode), err
}

// readAll makes every kind of read, of the paths that the scenarios change and of the folder "quiet".
func readAll(s *Store, drafts map[string]backend.Draft) map[string]string {
	found := map[string]string{}
	for _, p := range strings.Fields("a b new n/m/new d/x d/e/y d/link k/z k/moved n/d/x e/y c/x quiet/q") {
		found["read "+p] = outcomeOf(func(ctx context.Context) (any, error) { return contentOf(ctx, s, p) })
	}
	for _, p := range strings.Fields(". d k quiet") {
		found["glob "+p] = outcomeOf(func(ctx context.Context) (any, error) {
			result, err := s.Glob(ctx, search.GlobQuery{Path: p, Pattern: "**", Limit: 100})
			return result.Matches, err
		})
		found["grep "+p] = outcomeOf(func(ctx context.Context) (any, error) {
			return s.Grep(ctx, search.GrepQuery{Path: p, Pattern: "old|new", Limit: 100})
		})
	}
	for name, d := range drafts {
		found["diff "+name] = outcomeOf(func(ctx context.Context) (any, error) {
			diff, err := d.Diff(ctx)
			return diff.Revisions, err
		})
	}
	return found
}

// A pause is what the reads gave before one operation of a commit.
type pause struct {
	next  string
	reads map[string]string
}

// readAtEveryStep commits a scenario, failing its sync number failing if that is not 0.
func readAtEveryStep(t *testing.T, tr trial, failing int, sharesFlag bool) (before, after map[string]string, pauses []pause) {
	r := newRig(t, tr.noExchange)
	must(t, r.files.Mkdir("quiet", disk.Attrs{}))
	save(r.files, "quiet/q", "old q", false)
	writer := r.open()
	reader := r.readerBeside(writer)
	if !sharesFlag {
		reader.steady = new(disk.Flag)
	}
	drafts := map[string]backend.Draft{}
	for _, p := range []string{"d", "k", "quiet"} {
		drafts[p] = reader.Draft()
		must(t, drafts[p].Stage(t.Context(), backend.Op{Kind: backend.Remove, Path: p, Recursive: true}))
	}
	before = readAll(reader, drafts)
	syncs := 0
	r.hook = func(a access) error {
		if a.changes {
			pauses = append(pauses, pause{a.name, readAll(reader, drafts)})
		}
		if a.name == "sync" {
			syncs++
		}
		if a.name == "sync" && syncs == failing {
			return syscall.EIO
		}
		return nil
	}
	_, err := writer.Apply(t.Context(), tr.batch())
	if failing == 0 {
		must(t, err)
	}
	r.hook = nil
	return before, readAll(reader, drafts), pauses
}

// checkWhole checks that reads saw the state before the commit, then perhaps waited, and then saw the state
// after it. A read of the quiet folder never waits.
func checkWhole(t *testing.T, tr trial, before, after map[string]string, pauses []pause) {
	t.Helper()
	sawAfter := false
	for i, p := range pauses {
		for read, got := range p.reads {
			sawAfter = sawAfter || got == after[read] && got != before[read]
		}
		for read, got := range p.reads {
			isRight := got == after[read] || got == before[read] && !sawAfter
			if !isRight && (got != waits || strings.Contains(read, "quiet")) {
				t.Fatalf("%v, before its operation %d (%s): %s gave %s\nbefore: %s\nafter: %s",
					tr, i, p.next, read, got, before[read], after[read])
			}
		}
	}
}

func TestReadsWaitOnlyForRenamesOfTheirOwnPaths(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for _, tr := range trials(t) {
			before, after, pauses := readAtEveryStep(t, tr, 0, true)
			checkWhole(t, tr, before, after, pauses)
			isStep := func(p pause) bool { return p.next == "rename" || p.next == "exchange" || p.next == "chmod" }
			// The first rename of all is the one that names the log's segment.
			segment := slices.IndexFunc(pauses, isStep)
			firstStep := segment + 1 + slices.IndexFunc(pauses[segment+1:], isStep)
			for i, p := range pauses[:firstStep] {
				for read, got := range p.reads {
					if got != before[read] {
						t.Fatalf("%v, before its operation %d (%s): %s gave %s", tr, i, p.next, read, got)
					}
				}
			}
			last := pauses[len(pauses)-1]
			if strings.Contains(string(tr.scenario), ";") && !maps.Equal(last.reads, after) {
				t.Fatalf("%v: a read during the cleaning up did not get the new files: %v", tr, last.reads)
			}
		}
	})
}

// The first release raises no flag.
func TestReadsBesideACommitThatRaisesNoFlag(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for _, tr := range trials(t) {
			before, after, pauses := readAtEveryStep(t, tr, 0, false)
			checkWhole(t, tr, before, after, pauses)
		}
	})
}

func TestReadsNeverSeeWhatIsRolledBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		rolledBack := 0
		for _, tr := range trials(t) {
			if !*long && tr.scenario != "write a; write k/z; write new" && tr.scenario != "move a k/moved" {
				continue
			}
			for failing := 1; failing <= 12; failing++ {
				before, after, pauses := readAtEveryStep(t, tr, failing, true)
				checkWhole(t, tr, before, after, pauses)
				if maps.Equal(before, after) {
					rolledBack++
				}
			}
		}
		if rolledBack == 0 {
			t.Fatal("no commit was rolled back")
		}
	})
}

func TestCrashedCommitIsRecoveredBeforeItsPathsAreRead(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, false)
		writer := r.open()
		exchanges := 0
		r.hook = func(a access) error {
			if a.name == "exchange" {
				exchanges++
			}
			return map[bool]error{true: syscall.EIO}[exchanges > 1]
		}
		if _, err := writer.Apply(t.Context(), scenario("write a; write b").batch()); err == nil {
			t.Fatal("the commit is not half done")
		}
		// Another process has the lock, and dies too before it has recovered anything.
		must(t, writer.lock.Acquire(t.Context()))
		reader := r.readerBeside(writer)
		_, _, err := reader.Read(t.Context(), "k/z")
		must(t, err)
		time.AfterFunc(time.Minute, writer.lock.Release)
		data, _, err := reader.Read(t.Context(), "a")
		if string(data) != "old a" || err != nil {
			t.Fatalf("read %q, %v", data, err)
		}
	})
}

// onOpen calls a function before each file is opened in a folder.
type onOpen struct {
	disk.Disk
	call func(name string)
}

type onOpenDir struct {
	disk.Dir
	call func(name string)
}

func (o onOpen) OpenDir(p string) (disk.Dir, error) {
	dir, err := o.Disk.OpenDir(p)
	return onOpenDir{dir, o.call}, err
}

func (o onOpenDir) Open(name string) (disk.File, error) {
	o.call(name)
	return o.Dir.Open(name)
}

func TestSearchThatACommitOvertakesStartsAgain(t *testing.T) {
	r := newRig(t, false)
	writer := r.open()
	prepared, resume, committed := make(chan struct{}), make(chan struct{}), make(chan error)
	stop := sync.OnceFunc(func() {
		close(prepared)
		<-resume
	})
	r.hook = func(a access) error {
		if a.name == "write" && writer.steady.Raised() {
			stop()
		}
		return nil
	}
	go func() {
		_, err := writer.Apply(t.Context(), scenario("write a; write b; write c").batch())
		committed <- err
	}()
	<-prepared
	reader := r.readerBeside(writer)
	finish := sync.OnceFunc(func() {
		close(resume)
		if err := <-committed; err != nil {
			t.Error(err)
		}
	})
	reader.disk = onOpen{r.files, func(name string) {
		if name == "b" { // the folder has been listed by now, without c
			finish()
		}
	}}
	result, err := reader.Grep(t.Context(), search.GrepQuery{Pattern: "new", Limit: 10})
	if err != nil || len(result.Matches) != 3 {
		t.Fatalf("found %v, %v", result.Matches, err)
	}
}

// A draft that went on would find the old entries and then the new contents, and its commit would not notice.
func TestDraftWaitsForTheCommitUnderWay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, false)
		writer := r.open()
		d := r.readerBeside(writer).Draft()
		glob := func(ctx context.Context) (any, error) {
			found, err := d.Glob(ctx, search.GlobQuery{Pattern: "{a,new}", Limit: 10})
			return found.Matches, err
		}
		read := func(ctx context.Context) (any, error) { return contentOf(ctx, d, "a") }
		r.hook = func(a access) error {
			if listed, content := outcomeOf(glob), outcomeOf(read); listed != waits || content != waits {
				t.Fatalf("before %s, the draft found %s and read %s", a.name, listed, content)
			}
			return nil
		}
		_, err := writer.Apply(t.Context(), scenario("write a; write new").batch())
		must(t, err)
		if listed := outcomeOf(glob); listed != "[a new] <nil>" {
			t.Errorf("the draft found %s", listed)
		}
		_, err = read(t.Context())
		must(t, err)
		r.hook = nil
		_, err = d.Commit(t.Context(), backend.Purpose{})
		must(t, err)
	})
}

// A countedDisk counts the files that are open, and calls a function after each opening.
type countedDisk struct {
	disk.Disk
	open   *atomic.Int32
	opened func()
}

type countedFile struct {
	disk.File
	open *atomic.Int32
}

func (c countedDisk) Open(p string) (disk.File, error) {
	file, err := c.Disk.Open(p)
	if err != nil {
		return nil, err
	}
	c.open.Add(1)
	c.opened()
	return countedFile{file, c.open}, nil
}

func (f countedFile) Close() error {
	f.open.Add(-1)
	return f.File.Close()
}

// On Windows the file would keep the commit, for which the read waits, from moving its folder.
func TestReadClosesItsFileBeforeItWaits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, false)
		writer := r.open()
		reader := r.readerBeside(writer)
		var open atomic.Int32
		isOpen, isRenaming, read := make(chan struct{}), make(chan struct{}), make(chan error)
		reader.disk = countedDisk{r.files, &open, func() {
			close(isOpen)
			<-isRenaming
		}}
		startRead := sync.OnceFunc(func() {
			go func() {
				_, _, err := reader.Read(t.Context(), "d/x")
				read <- err
			}()
			<-isOpen
		})
		resumeRead := sync.OnceFunc(func() { close(isRenaming) })
		r.hook = func(a access) error {
			startRead()
			if a.name == "rename" && !writer.steady.Raised() {
				resumeRead()
				synctest.Wait()
				if open.Load() != 0 {
					t.Error("the file is open during a rename")
				}
			}
			return nil
		}
		_, err := writer.Apply(t.Context(), scenario("move d moved").batch())
		if readErr := <-read; err != nil || !errors.Is(readErr, fs.ErrNotExist) {
			t.Errorf("the commit gave %v, and the read %v", err, readErr)
		}
	})
}

// Each commit gives all the files its number. Those with an odd one fail at a random sync, and are rolled back.
func TestConcurrentReadersSeeWholeCommitsInOrder(t *testing.T) {
	files := []string{"a", "b", "d/x", "d/e/y", "k/z"}
	for seed := range uint64(2) {
		r := newRig(t, seed%2 == 0)
		writer := r.open()
		commit := func(number int) error {
			var batch backend.Batch
			for _, p := range files {
				batch.Ops = append(batch.Ops, backend.Op{Kind: backend.Write, Path: p, Data: fmt.Append(nil, number)})
			}
			_, err := writer.Apply(t.Context(), batch)
			return err
		}
		must(t, commit(0))
		var acknowledged atomic.Int64
		var done atomic.Bool
		var readers sync.WaitGroup
		for n := range uint64(3) {
			random := rand.New(rand.NewPCG(seed, n))
			reader := r.readerBeside(writer)
			readers.Go(func() {
				for least := int64(0); !done.Load(); runtime.Gosched() {
					view := []backend.View{reader, reader.Draft()}[random.IntN(2)]
					least = max(least, acknowledged.Load())
					data, _, err := view.Read(t.Context(), files[random.IntN(len(files))])
					var number int64
					_, _ = fmt.Sscan(string(data), &number)
					if err != nil || number < least || number%2 == 1 {
						t.Errorf("seed %d: read %q, %v, after %d", seed, data, err, least)
						return
					}
					least = number
				}
			})
		}
		random := rand.New(rand.NewPCG(seed, 99))
		for number := 1; number <= 60; number++ {
			failing := number % 2 * (1 + random.IntN(len(files)+6))
			r.hook = func(a access) error {
				runtime.Gosched()
				if a.name != "sync" {
					return nil
				}
				failing--
				return map[bool]error{true: fs.ErrInvalid}[failing == 0]
			}
			if err := commit(number); (err != nil) != (number%2 == 1) {
				t.Errorf("seed %d: commit %d: %v", seed, number, err)
			}
			acknowledged.Store(int64(number - number%2))
		}
		done.Store(true)
		readers.Wait()
	}
}
