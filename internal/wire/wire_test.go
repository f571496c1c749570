package wire

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"net"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/kidglove/kidglove/internal/backend"
	"github.com/kidglove/kidglove/internal/disk"
	"github.com/kidglove/kidglove/internal/fault"
	"github.com/kidglove/kidglove/internal/search"
)

func admitAll(kind, uint64) (int64, error) { return listBytes, nil }

// dialLiar connects to a guest that shakes hands well, and then answers as told. It hangs up at a nil answer.
func dialLiar(t *testing.T, answer func(id uint64) []byte) *Client {
	host, guest := net.Pipe()
	go func() {
		defer guest.Close()
		r := bufio.NewReader(guest)
		_, _ = readGreeting(r), greet(guest)
		for {
			f, err := readFrame(r, admitAll)
			if err != nil {
				return
			}
			reply := pack(kindReply, f.id, failure{}, backend.Shell{OS: "linux", Name: "sh"})
			if f.kind != methodOpen {
				reply = answer(f.id)
				if reply == nil {
					return
				}
			}
			_, _ = guest.Write(reply)
		}
	}()
	c, err := Dial(t.Context(), host, backend.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { host.Close() })
	return c
}

func claim(id, size uint64) []byte {
	b := make([]byte, headerSize)
	putHeader(b, kindReply, id, size)
	return b
}

func TestLiesAreErrors(t *testing.T) {
	for name, lie := range map[string]func(uint64) []byte{
		"hang up":      func(uint64) []byte { return nil },
		"noise":        func(uint64) []byte { return []byte("panic: something went very wrong\n") },
		"oversized":    func(id uint64) []byte { return claim(id, 1<<63) },
		"unsolicited":  func(id uint64) []byte { return pack(kindReply, id+9, failure{}) },
		"a call":       func(id uint64) []byte { return pack(methodApply, id) },
		"progress":     func(id uint64) []byte { return pack(kindProgress, id, progress{}) },
		"no result":    func(id uint64) []byte { return pack(kindReply, id, failure{}) },
		"unknown code": func(id uint64) []byte { return pack(kindReply, id, failure{Code: "fine"}) },
		"endless list": func(id uint64) []byte { return pack(kindReply, id, failure{}, 1<<40) },
		"path outside": func(id uint64) []byte {
			return pack(kindReply, id, failure{}, []Entry{{Path: "../x", Type: disk.TypeFile}})
		},
		"path twice": func(id uint64) []byte {
			return pack(kindReply, id, failure{}, []Entry{{Path: "x", Type: disk.TypeFile}, {Path: "x", Type: disk.TypeSymlink}})
		},
	} {
		t.Run(name, func(t *testing.T) {
			c := dialLiar(t, lie)
			if got, err := c.Manifest(t.Context(), nil); !errors.Is(err, fault.IO) || got != nil {
				t.Errorf("a read: %v, %v", got, err)
			}
			if _, err := c.Apply(t.Context(), backend.Batch{}); !errors.Is(err, fault.IO) {
				t.Errorf("a commit that was never sent: %v", err)
			}
			if _, err := dialLiar(t, lie).Apply(t.Context(), backend.Batch{}); !errors.Is(err, fault.UnknownOutcome) {
				t.Errorf("a commit: %v", err)
			}
		})
	}
}

func TestOtherVersionNamesTheFix(t *testing.T) {
	host, guest := net.Pipe()
	go func() { _, _ = io.WriteString(guest, greeting+"0\n"); guest.Close() }()
	if _, err := Dial(t.Context(), host, backend.Options{}); !errors.Is(err, fault.Unsupported) || !strings.Contains(err.Error(), "same release") {
		t.Error(err)
	}
}

// slowCommit reports whether its commit was cancelled while the guest wound down.
type slowCommit struct {
	backend.Backend
	outcome chan error
}

func (s slowCommit) Close() error { close(s.outcome); return nil }

func (s slowCommit) Apply(ctx context.Context, _ backend.Batch) (backend.Change, error) {
	time.Sleep(50 * time.Millisecond)
	s.outcome <- ctx.Err()
	return backend.Change{}, nil
}

func TestEndOfInputFinishesCommits(t *testing.T) {
	in := bytes.NewBufferString(greeting + version + "\n")
	in.Write(pack(methodOpen, 1, 0, backend.Options{}))
	in.Write(pack(methodApply, 2, 0, backend.Batch{}))
	b := slowCommit{outcome: make(chan error, 1)}
	err := Serve(t.Context(), in, io.Discard, func(backend.Options) (backend.Backend, error) { return b, nil })
	if outcome, finished := <-b.outcome; err != nil || outcome != nil || !finished {
		t.Error(err, outcome, finished)
	}
}

func TestErrorsSurvive(t *testing.T) {
	named := fault.At("read", "\xc4\xe3", fault.NotFound.Errorf("no \xff"))
	for _, sent := range []error{named, fmt.Errorf("step 2: %w", named)} {
		var f failure
		if err := decode(encode(nil, failureOf(sent)), &f); err != nil {
			t.Fatal(err)
		}
		got := f.err(t.Context())
		if p, ok := errors.AsType[*fs.PathError](got); !ok || p.Path != "\xc4\xe3" || got.Error() != sent.Error() || !errors.Is(got, fs.ErrNotExist) {
			t.Errorf("%q became %q", sent, got)
		}
	}
}

func TestClaimedSizeAllocatesLittle(t *testing.T) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := readFrame(bytes.NewReader(claim(1, listBytes)), admitAll)
	runtime.ReadMemStats(&after)
	if used := after.TotalAlloc - before.TotalAlloc; err == nil || used > 1<<20 {
		t.Error(err, used)
	}
}

func messages() []any {
	return []any{
		new(failure), new(progress), new(statArgument), new(textArgument), new(readResult), new(textResult), new([]Entry),
		new(backend.Options), new(backend.Shell), new(backend.Batch), new(backend.Diff), new(backend.HistoryQuery), new(backend.UndoOptions),
		new(backend.Command), new(backend.Ran), new(backend.JobRequest), new(backend.Job),
		new(search.ListQuery), new(search.ListResult), new(search.GlobQuery), new(search.GlobResult), new(search.GrepQuery), new(search.GrepResult),
	}
}

func shape(t reflect.Type) string {
	s := t.Kind().String()
	switch {
	case t.Kind() == reflect.Slice:
		s += shape(t.Elem())
	case t.Kind() == reflect.Struct && t != reflect.TypeFor[time.Time]():
		for f := range t.Fields() {
			s += "(" + f.Name + " " + shape(f.Type) + ")"
		}
	}
	return s
}

func TestVersionFollowsTheMessages(t *testing.T) {
	shapes := fmt.Sprint(methodUndo)
	for _, m := range messages() {
		shapes += shape(reflect.TypeOf(m).Elem())
	}
	if got := fmt.Sprintf("%s %08x", version, crc32.ChecksumIEEE([]byte(shapes))); got != "3 db5e1efd" {
		t.Errorf("the messages have changed: raise version, and record the new pair here (now %q)", got)
	}
}

func FuzzFrame(f *testing.F) {
	for _, m := range messages() {
		f.Add(pack(kindReply, 1, reflect.ValueOf(m).Elem().Interface()))
	}
	f.Add(pack(kindReply, 1, []Entry{{Path: "a/\xff", Type: disk.TypeFile, Size: 3}}))
	f.Fuzz(func(t *testing.T, data []byte) {
		if got, err := readFrame(bytes.NewReader(data), admitAll); err == nil && !bytes.HasPrefix(data[headerSize:], got.body) {
			t.Fatal("the body is not what was sent")
		}
		// Few mutations pass the checksum, so the rest also goes behind a sound header.
		body := data[min(len(data), headerSize):]
		got, err := readFrame(bytes.NewReader(append(claim(1, uint64(len(body))), body...)), admitAll)
		if err != nil || !bytes.Equal(got.body, body) {
			t.Fatal("a sound frame was misread:", err)
		}
		for _, m := range messages() {
			if decode(body, m) != nil {
				continue
			}
			first, again := encode(nil, reflect.ValueOf(m).Elem().Interface()), reflect.New(reflect.TypeOf(m).Elem())
			if err := decode(first, again.Interface()); err != nil || !bytes.Equal(first, encode(nil, again.Elem().Interface())) {
				t.Fatalf("%T does not survive: %v", m, err)
			}
		}
	})
}
