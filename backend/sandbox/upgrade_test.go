package sandbox

import (
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kidglove/kidglove"
	"github.com/kidglove/kidglove/backend/sandbox/internal/engine"
	"github.com/kidglove/kidglove/internal/wire/guest"
)

// An agedEngine is a rig whose guests are of an earlier release, except one that has been copied in since.
type agedEngine struct {
	*rig
	greeting string // theirs
	inImage  bool   // the image has a guest
	copies   int
}

func (e *agedEngine) Exec(ctx context.Context, name string, argv ...string) (engine.Stream, error) {
	line := strings.Join(argv, " ")
	answer := strings.TrimSpace(e.greeting)
	switch {
	case strings.Contains(line, "echo present") && e.inImage:
		answer = "present"
	case strings.Contains(line, "uname"):
		answer = "x86_64"
	case strings.Contains(line, "head -c"):
		e.copies++
		answer = "done"
	case argv[0] == engine.GuestPath && (e.copies > 0 || e.greeting == greetingOfToday()):
		return e.rig.Exec(ctx, name, argv...)
	}
	in, toGuest := io.Pipe()
	fromGuest, out := io.Pipe()
	s := &pipes{fromGuest, toGuest, make(chan struct{})}
	go func() { _, _ = fmt.Fprintln(out, answer) }()
	go func() {
		_, _ = io.Copy(io.Discard, in)
		close(s.ended)
	}()
	return s, nil
}

func greetingOfToday() string {
	var greeting strings.Builder
	_ = guest.Serve(context.Background(), strings.NewReader("\n"), &greeting, "", "") // it answers, and then refuses
	return greeting.String()
}

// bareProgram writes the header of a program for linux/amd64, and returns its path.
func bareProgram(t *testing.T) string {
	header := make([]byte, 64)
	copy(header, "\x7fELF\x02\x01\x01")
	binary.LittleEndian.PutUint16(header[18:], 62) // the machine
	header[20] = 1                                 // the version
	name := filepath.Join(t.TempDir(), "guest")
	must(t, os.WriteFile(name, header, 0o600))
	return name
}

func TestSandboxWithAnOlderGuestIsTakenUp(t *testing.T) {
	for _, inImage := range []bool{false, true} {
		t.Run(fmt.Sprint("in the image ", inImage), func(t *testing.T) {
			r := newRig(t, tree{"a": "old", "b": "old"})
			s := r.start()
			_, err := s.Update(r.ctx, func(tx *kidglove.Tx) error {
				must(t, tx.WriteFile(r.ctx, "a", []byte("new")))
				return tx.WriteFile(r.ctx, "b", []byte("new"))
			})
			must(t, err)
			must(t, s.Close())

			aged := &agedEngine{rig: r, greeting: "kidglove guest protocol 2", inImage: inImage}
			findEngine = func(string) (engine.Engine, string, error) { return aged, "image", nil }
			r.options.Guest = bareProgram(t)
			must(t, r.start().Close())
			s = r.start()
			if aged.copies != 1 {
				t.Errorf("the guest was copied %d times", aged.copies)
			}
			must(t, second(s.Undo(r.ctx, kidglove.UndoOptions{Path: "a"})))
			must(t, second(s.Pull(r.ctx)))
			holds(t, r.host, tree{"a": "old", "b": "new"})
		})
	}
}
