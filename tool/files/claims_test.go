package files_test

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/kidglove/kidglove"
	"github.com/kidglove/kidglove/backend/memory"
	"github.com/kidglove/kidglove/tool"
	"github.com/kidglove/kidglove/tool/files"
)

// slowBooks are documents of plain text, whose edits stand still until the gate is closed.
type slowBooks struct {
	files.Documents
	gate  chan struct{}
	edits atomic.Int32
}

func (*slowBooks) Holds(name string) bool { return strings.HasSuffix(name, ".book") }
func (*slowBooks) Admit(int64) error      { return nil }

func (*slowBooks) Read(_ context.Context, _ string, data []byte, w io.Writer) error {
	_, err := w.Write(data)
	return err
}

func (b *slowBooks) Edit(_ context.Context, _ string, data []byte, e kidglove.Edit) ([]byte, int, error) {
	b.edits.Add(1)
	<-b.gate
	return []byte(strings.Replace(string(data), e.Old, e.New, 1)), 1, nil
}

// A shelf is a workspace in memory with slow documents, inside a bubble of synctest.
type shelf struct {
	*testing.T
	ws    *kidglove.Workspace
	books *slowBooks
	tools tool.Set
}

func onShelf(t *testing.T, test func(shelf)) {
	synctest.Test(t, func(t *testing.T) {
		ws, err := memory.New(nil)
		if err != nil {
			t.Fatal(err)
		}
		defer ws.Close()
		_, err = ws.Update(t.Context(), func(tx *kidglove.Tx) (err error) {
			for _, name := range strings.Fields("d/big.book d/note.txt 1.book 2.book 3.book 4.book") {
				err = errors.Join(err, tx.WriteFile(t.Context(), name, []byte("end")))
			}
			return errors.Join(err, tx.Symlink(t.Context(), "d/big.book", "link.book"))
		})
		if err != nil {
			t.Fatal(err)
		}
		books := &slowBooks{gate: make(chan struct{})}
		test(shelf{t, ws, books, files.Tools(ws, &files.Options{Documents: books})})
	})
}

// start begins a call, and returns when that has ended or stands still.
func (s shelf) start(ctx context.Context, name string, a args) chan error {
	ended := make(chan error, 1)
	raw, _ := json.Marshal(a)
	go func() {
		_, err := s.tools.Call(ctx, name, raw)
		ended <- err
	}()
	synctest.Wait()
	return ended
}

func (s shelf) insert(name, word string) chan error {
	return s.start(s.Context(), "edit_file", args{"file_path": name, "old_str": "end", "new_str": word + " end"})
}

func (s shelf) succeed(calls ...chan error) {
	s.Helper()
	for i, ended := range calls {
		if err := <-ended; err != nil {
			s.Errorf("call %d: %v", i, err)
		}
	}
}

func (s shelf) holds(name, want string) {
	s.Helper()
	if got, err := s.ws.ReadFile(s.Context(), name); string(got) != want {
		s.Errorf("%s has %q, %v; want %q", name, got, err, want)
	}
}

func TestSmallWriteDoesNotWaitForAnotherFilesUpdate(t *testing.T) {
	onShelf(t, func(s shelf) {
		slow := s.insert("d/big.book", "slow")
		// A call that waited would leave every goroutine blocked, which synctest reports.
		s.succeed(
			s.insert("d/note.txt", "quick"),
			s.start(s.Context(), "write_file", args{"file_path": "d/new.txt", "content": "x\n"}),
			s.start(s.Context(), "apply_changes", args{"patch": "--- a/d/new.txt\n+++ b/d/new.txt\n@@ -1 +1 @@\n-x\n+y\n"}),
			s.start(s.Context(), "move_file", args{"source": "d/new.txt", "destination": "d/moved.txt"}),
			s.start(s.Context(), "delete_file", args{"file_path": "d/moved.txt"}),
		)
		stale := s.start(s.Context(), "write_file", args{"file_path": "d/note.txt", "content": "x", "if_version": "0"})
		if err := <-stale; !errors.Is(err, kidglove.ErrConflict) {
			s.Errorf("a stale write gave %v", err)
		}
		close(s.books.gate)
		s.succeed(slow)
		s.holds("d/big.book", "slow end")
		if n := s.books.edits.Load(); n != 1 {
			s.Errorf("the update was computed %d times", n)
		}
	})
}

func TestWritesOfOneFileLandInTheOrderOfTheirStart(t *testing.T) {
	onShelf(t, func(s shelf) {
		calls := []chan error{s.insert("d/big.book", "1"), s.insert("./d/big.book", "2")}
		ctx, cancel := context.WithCancel(s.Context())
		cancelled := s.start(ctx, "delete_file", args{"file_path": "d/big.book"})
		calls = append(calls,
			s.insert("d/big.book", "3"),
			s.start(s.Context(), "move_file", args{"source": "d", "destination": "e"}),
			s.insert("e/big.book", "4"),
			s.insert("e/note.txt", "undone"),
			s.start(s.Context(), "undo", args{"path": "e/note.txt"}),
		)
		cancel()
		if err := <-cancelled; err == nil {
			s.Error("a cancelled call succeeded")
		}
		close(s.books.gate)
		s.succeed(calls...)
		s.holds("e/big.book", "1 2 3 4 end")
		s.holds("e/note.txt", "end")
		if n := s.books.edits.Load(); n != 4 {
			s.Errorf("4 updates were computed %d times", n)
		}
	})
}

func TestEditsOfOneFileByTwoNamesAllLand(t *testing.T) {
	onShelf(t, func(s shelf) {
		s.succeed(s.start(s.Context(), "read_file", args{"file_path": "d/big.book"}))
		var calls []chan error
		for range 10 {
			calls = append(calls, s.insert("link.book", "x"), s.insert("d/big.book", "x"))
		}
		close(s.books.gate)
		s.succeed(calls...)
		s.holds("d/big.book", strings.Repeat("x ", 20)+"end")
	})
}

func TestLaterCallsByOtherNamesKeepTheirTurn(t *testing.T) {
	for _, name := range []string{"link.book", "d/报告.book"} {
		onShelf(t, func(s shelf) {
			file := "d/big.book"
			if name != "link.book" {
				file = "d/报 告.book"
				s.succeed(s.start(s.Context(), "move_file", args{"source": "d/big.book", "destination": file}))
			}
			calls := []chan error{
				s.insert(file, "1"),
				s.insert(name, "2"),
				s.insert(name, "undone"),
				s.start(s.Context(), "undo", args{}),
			}
			close(s.books.gate)
			s.succeed(calls...)
			s.holds(file, "1 2 end")
		})
	}
}

func TestCallByAnAbsolutePathWaitsForOneByARelativePath(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "a.book"), []byte("end"), 0o600); err != nil {
		t.Fatal(err)
	}
	synctest.Test(t, func(t *testing.T) {
		ws, err := memory.Load(dir, nil)
		if err != nil {
			t.Fatal(err)
		}
		defer ws.Close()
		books := &slowBooks{gate: make(chan struct{})}
		s := shelf{t, ws, books, files.Tools(ws, &files.Options{Documents: books})}
		slow := s.insert(filepath.Join(dir, "a.book"), "1")
		moved := s.start(s.Context(), "move_file", args{"source": "a.book", "destination": "b.book"})
		last := s.insert(filepath.Join(dir, "b.book"), "2")
		s.succeed(s.start(s.Context(), "write_file", args{"file_path": filepath.Join(dir, "other.txt"), "content": "x"}))
		close(books.gate)
		s.succeed(slow, moved, last)
		s.holds("b.book", "1 2 end")
	})
}

// gatedCheck fails once the gate is closed, and leaves the reverting to the tool.
type gatedCheck struct{ begun, gate chan struct{} }

func (c gatedCheck) AdmitCheck(context.Context, string) (func(context.Context, int64) (kidglove.Ran, error), error) {
	return func(context.Context, int64) (kidglove.Ran, error) {
		close(c.begun)
		<-c.gate
		return kidglove.Ran{ExitCode: 1}, nil
	}, nil
}

func TestNoWriteOfTheSetRunsBesideACheck(t *testing.T) {
	check := gatedCheck{make(chan struct{}), make(chan struct{})}
	d := newDesk(t, &files.Options{Checker: check})
	d.put("a.txt", "old")
	checked := make(chan error)
	go func() {
		steps := []args{{"op": "write", "file_path": "a.txt", "content": "new"}}
		_, err := d.call("apply_changes", args{"changes": steps, "check": "false"})
		checked <- err
	}()
	<-check.begun
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		_, err := d.tools.Call(ctx, "write_file", json.RawMessage(`{"file_path": "b.txt", "content": "x"}`))
		if !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("a write beside the check gave %v", err)
		}
	})
	close(check.gate)
	if err := <-checked; err == nil || d.get("a.txt") != "old" {
		t.Errorf("the failed check gave %v, and left %q", err, d.get("a.txt"))
	}
}

func TestOnlyAFewUpdatesAreComputedAtOnce(t *testing.T) {
	onShelf(t, func(s shelf) {
		var calls []chan error
		for _, name := range strings.Fields("1.book 2.book 3.book 4.book d/big.book") {
			calls = append(calls, s.insert(name, "x"))
		}
		if n := s.books.edits.Load(); n != 4 {
			s.Errorf("%d updates run at once", n)
		}
		close(s.books.gate)
		s.succeed(calls...)
	})
}
