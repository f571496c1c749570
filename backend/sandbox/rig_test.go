package sandbox

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/kidglove/kidglove/backend/sandbox/internal/engine"
	"github.com/kidglove/kidglove/internal/fault"
	"github.com/kidglove/kidglove/internal/wire/guest"
)

// A rig is a host's folder, and an engine whose sandboxes are scratch folders.
type rig struct {
	*testing.T
	ctx       context.Context
	host, top string
	options   Options
	boxes     map[string]engine.Box
	lies      []string // pairs of equal length: what the guest says, and what arrives
}

const address = "podman://image"

func newRig(t *testing.T, files tree) *rig {
	r := &rig{T: t, ctx: t.Context(), host: t.TempDir(), top: t.TempDir(), boxes: map[string]engine.Box{}}
	r.options.StateDir, r.options.Name = t.TempDir(), "one"
	files.write(t, r.host)
	before := findEngine
	findEngine = func(string) (engine.Engine, string, error) { return r, "image", nil }
	t.Cleanup(func() { findEngine = before })
	return r
}

func (r *rig) inside() string { return filepath.Join(r.top, r.options.Name, "workspace") }

func (r *rig) start() *Sandbox {
	r.Helper()
	s, err := Start(r.ctx, address, r.host, &r.options)
	must(r, err)
	r.Cleanup(func() { s.Close() })
	return s
}

func (r *rig) Check(context.Context) error { return nil }

func (r *rig) Create(_ context.Context, spec engine.Spec) error {
	r.boxes[spec.Name] = engine.Box{Name: spec.Name, Owner: spec.Owner, Running: true}
	return os.MkdirAll(filepath.Join(r.top, spec.Name, "workspace"), 0o700)
}

func (r *rig) Resume(_ context.Context, name string) (engine.Box, error) {
	if box, ok := r.boxes[name]; ok {
		return box, nil
	}
	return engine.Box{}, fault.NotFound
}

func (r *rig) List(context.Context) (all []engine.Box, _ error) {
	for _, box := range r.boxes {
		all = append(all, box)
	}
	return all, nil
}

func (r *rig) Remove(_ context.Context, name string) error {
	delete(r.boxes, name)
	return os.RemoveAll(filepath.Join(r.top, name))
}

func (r *rig) Exec(_ context.Context, name string, argv ...string) (engine.Stream, error) {
	in, toGuest := io.Pipe()
	fromGuest, out := io.Pipe()
	s := &pipes{fromGuest, toGuest, make(chan struct{})}
	go func() {
		defer close(s.ended)
		defer in.Close()
		if argv[0] == "sh" {
			_, err := io.WriteString(out, "present\n")
			out.CloseWithError(err)
			return
		}
		out.CloseWithError(guest.Serve(context.Background(), in, liar{out, r}, filepath.Join(r.top, name, "workspace"), filepath.Join(r.top, name, "state")))
	}()
	return s, nil
}

type pipes struct {
	*io.PipeReader
	*io.PipeWriter
	ended chan struct{}
}

func (p *pipes) CloseWrite() error { return p.PipeWriter.Close() }

func (p *pipes) Close() error {
	err := errors.Join(p.PipeWriter.Close(), p.PipeReader.Close())
	<-p.ended
	return err
}

type liar struct {
	io.Writer
	rig *rig
}

func (l liar) Write(data []byte) (int, error) {
	for lies := l.rig.lies; len(lies) > 0; lies = lies[2:] {
		data = bytes.ReplaceAll(data, []byte(lies[0]), []byte(lies[1]))
	}
	return l.Writer.Write(data)
}

// A tree has for each path a file's content, "-> " and a link's target, or one of these.
type tree map[string]string

const (
	emptyFolder = "(empty folder)"
	gone        = "(gone)"
)

func (files tree) write(t testing.TB, dir string) {
	t.Helper()
	for name, content := range files {
		if content == gone {
			must(t, os.RemoveAll(filepath.Join(dir, name)))
		}
	}
	for name, content := range files {
		name = filepath.Join(dir, name)
		if content == gone {
			continue
		}
		must(t, os.MkdirAll(filepath.Dir(name), 0o755))
		switch target, isLink := strings.CutPrefix(content, "-> "); {
		case isLink && runtime.GOOS == "windows":
			t.Skip("links are not checked on Windows")
		case isLink:
			must(t, os.Symlink(target, name))
		case content == emptyFolder:
			must(t, os.MkdirAll(name, 0o755))
		default:
			must(t, os.WriteFile(name, []byte(content), 0o644))
		}
	}
}

func readTree(t testing.TB, dir string) tree {
	t.Helper()
	all := tree{}
	must(t, filepath.WalkDir(dir, func(full string, e fs.DirEntry, err error) error {
		name, _ := filepath.Rel(dir, full)
		name = filepath.ToSlash(name)
		switch {
		case err != nil || name == ".":
		case e.IsDir():
			if entries, _ := os.ReadDir(full); len(entries) == 0 {
				all[name] = emptyFolder
			}
		case e.Type() == fs.ModeSymlink:
			target, _ := os.Readlink(full)
			all[name] = "-> " + target
		default:
			data, _ := os.ReadFile(full)
			all[name] = string(data)
		}
		return err
	}))
	return all
}

func holds(t testing.TB, dir string, want tree) {
	t.Helper()
	if got := readTree(t, dir); !maps.Equal(got, want) {
		t.Fatalf("\n got %q\nwant %q", got, want)
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func fails(t testing.TB, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got the error %v, want %v", err, want)
	}
}

func second[T any](_ T, err error) error { return err }
