package disk

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"path/filepath"
	"testing"
	"time"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func create(t *testing.T, d Disk, path, content string, sync bool) {
	w, err := d.Create(path, Attrs{})
	must(t, err)
	defer w.Close()
	_, err = w.WriteAt([]byte(content), 0)
	must(t, err)
	if sync {
		must(t, w.Sync())
	}
}

func content(d Disk, path string) string {
	f, err := d.Open(path)
	if err != nil {
		return "absent"
	}
	defer f.Close()
	data, _ := io.ReadAll(Content(f))
	return string(data)
}

func TestBothDisksAgree(t *testing.T) {
	folder, err := OpenFolder(t.TempDir())
	must(t, err)
	defer folder.Close()
	for name, d := range map[string]Disk{"folder": folder, "memory": NewMemory()} {
		t.Run(name, func(t *testing.T) {
			must(t, d.Mkdir("d", Attrs{}))
			create(t, d, "d/a", "A", true)
			create(t, d, "b", "B", true)
			_, recreate := d.Create("b", Attrs{})
			for what, err := range map[string]error{"create": recreate, "mkdir": d.Mkdir("d", Attrs{}), "rename": d.Rename("b", "d/a"), "remove": d.Remove("d")} {
				if !errors.Is(err, fs.ErrExist) {
					t.Errorf("%s over an entry: %v", what, err)
				}
			}
			if _, err := d.Lstat("b/below"); !Absent(err) {
				t.Errorf("below a file: %v", err)
			}
			if _, err := d.Open("d"); !errors.Is(err, ErrNotRegular) {
				t.Errorf("opening a folder: %v", err)
			}
			if _, err := d.Lstat("../x"); err == nil {
				t.Error("a path went above the root")
			}
			want := "AB"
			if err := d.Exchange("b", "d/a"); !errors.Is(err, errors.ErrUnsupported) {
				must(t, err)
				want = "BA"
			}
			must(t, d.Rename("d", "e"))
			must(t, d.SyncDir("e"))
			if got := content(d, "e/a") + content(d, "b"); got != want {
				t.Errorf("got %q, want %q", got, want)
			}
			if entries, err := List(d, "."); err != nil || len(entries) != 2 || entries[0] != (Entry{Name: "b", Type: 0}) || entries[1] != (Entry{Name: "e", Type: fs.ModeDir}) {
				t.Errorf("listed %v, %v", entries, err)
			}
		})
	}
}

func TestClosedFolderRefuses(t *testing.T) {
	d, err := OpenFolder(t.TempDir())
	must(t, err)
	must(t, d.Close())
	other, err := OpenFolder(t.TempDir()) // likely gets the same descriptor
	must(t, err)
	defer other.Close()
	if err := d.Mkdir("x", Attrs{}); !errors.Is(err, fs.ErrClosed) {
		t.Errorf("got %v", err)
	}
}

func TestCrashLosesWhatWasNotSynced(t *testing.T) {
	d := NewCrashable()
	must(t, d.Mkdir("d", Attrs{}))
	create(t, d, "both", "x", true)
	create(t, d, "name only", "x", false)
	create(t, d, "moved", "x", true)
	must(t, d.SyncDir("."))
	create(t, d, "bytes only", "x", true)
	must(t, d.Rename("moved", "d/moved"))
	must(t, d.SyncDir("d"))
	d.Crash(func() bool { return false })
	for path, want := range map[string]string{"both": "x", "name only": "", "bytes only": "absent", "moved": "x", "d/moved": "absent"} {
		if got := content(d, path); got != want {
			t.Errorf("%s: got %q, want %q", path, got, want)
		}
	}
}

func TestLockExcludesAnotherHolder(t *testing.T) {
	path := filepath.Join(t.TempDir(), "lock")
	first, err := OpenLock(path)
	must(t, err)
	defer first.Close()
	second, err := OpenLock(path)
	must(t, err)
	defer second.Close()

	must(t, first.Acquire(t.Context()))
	brief, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if err := second.Acquire(brief); !errors.Is(err, context.DeadlineExceeded) {
		t.Fatalf("got %v while the lock was held", err)
	}
	first.Release()
	for _, l := range []*Lock{second, first} { // the wait that was given up holds nothing
		must(t, l.Acquire(t.Context()))
		l.Release()
	}
}

func openLocks(t *testing.T, n int) []*Lock {
	path := filepath.Join(t.TempDir(), "lock")
	locks := make([]*Lock, n)
	for i := range locks {
		l, err := OpenLock(path)
		must(t, err)
		t.Cleanup(func() { l.Close() })
		locks[i] = l
	}
	return locks
}

func TestSharedLockExcludesUntilTheLastSharerCloses(t *testing.T) {
	locks := openLocks(t, 3)
	sharers, other := locks[:2], locks[2]
	for _, l := range sharers {
		must(t, l.AcquireShared())
	}
	for _, l := range sharers {
		if acquired, err := other.TryAcquire(); acquired || err != nil {
			t.Fatalf("got %v, %v while the lock was shared", acquired, err)
		}
		must(t, l.Close())
		must(t, l.Close())
	}
	if acquired, err := other.TryAcquire(); !acquired {
		t.Fatalf("the lock was not freed: %v", err)
	}
}

func TestLockClosesDuringAnAbandonedWait(t *testing.T) {
	locks := openLocks(t, 3)
	holder, waiter, next := locks[0], locks[1], locks[2]
	must(t, holder.Acquire(t.Context()))
	brief, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if err := waiter.Acquire(brief); !errors.Is(err, context.DeadlineExceeded) {
		t.Fatalf("got %v while the lock was held", err)
	}
	must(t, waiter.Close())
	holder.Release()
	waiter.turn <- struct{}{} // the abandoned wait has ended
	must(t, next.Acquire(t.Context()))
}

func TestFlagIsSeenByOthersUntilItIsLoweredOrClosed(t *testing.T) {
	path := filepath.Join(t.TempDir(), "flag")
	first, err := OpenFlag(path)
	must(t, err)
	second, err := OpenFlag(path)
	must(t, err)
	defer second.Close()
	if first.Raised() || second.Raised() {
		t.Fatal("a look at the flag raised it")
	}
	must(t, first.Raise(t.Context()))
	if !first.Raised() || !second.Raised() || second.Try() {
		t.Fatal("a raised flag is not seen, or was raised twice")
	}
	first.Lower()
	if second.Raised() {
		t.Fatal("a lowered flag is seen")
	}
	must(t, first.Raise(t.Context()))
	must(t, first.Close())
	must(t, second.Raise(t.Context()))
}
