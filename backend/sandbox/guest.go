package sandbox

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/kidglove/kidglove"
	"github.com/kidglove/kidglove/backend/sandbox/internal/engine"
	"github.com/kidglove/kidglove/internal/backend"
	"github.com/kidglove/kidglove/internal/disk"
	"github.com/kidglove/kidglove/internal/fault"
	"github.com/kidglove/kidglove/internal/wire"
)

const guestPackage = "github.com/kidglove/kidglove/cmd/kidglove"

// machines are the processors that a sandbox can have, by what uname calls them.
var machines = map[string]machine{
	"x86_64":  {"amd64", elf.EM_X86_64},
	"aarch64": {"arm64", elf.EM_AARCH64},
	"ppc64le": {"ppc64le", elf.EM_PPC64},
	"riscv64": {"riscv64", elf.EM_RISCV},
	"s390x":   {"s390x", elf.EM_S390},
}

type machine struct {
	arch string
	elf  elf.Machine
}

// dial starts the guest and connects to it.
func (s *Sandbox) dial(ctx context.Context, r *record, host *kidglove.Workspace) error {
	stream, err := s.engine.Exec(ctx, s.Name(), r.Guest, "guest", engine.Workspace, engine.StateDir)
	if err != nil {
		return err
	}
	o := s.options
	o.StateDir = ""
	o.Sandbox = backend.SandboxOptions{Network: r.Network}
	o.Encoding = host.Encoding() // the default comes from the user's locale, which the guest lacks
	if s.guest, err = wire.Dial(ctx, stream, o); err != nil {
		stream.Close()
		return err
	}
	s.guest.SetOrigin(wire.Origin{
		Roots: s.roots, GuestRoot: engine.Workspace, Ignored: r.Ignored,
		WhyNotCopied: func(ctx context.Context, p string) string { return s.whyNotCopied(ctx, r, p) },
	})
	return nil
}

// connect starts a guest that speaks this release's protocol, and puts one into the sandbox if need be.
// It notes in r where that is. The files and the history there are kept, whichever release made them.
func (s *Sandbox) connect(ctx context.Context, r *record, host *kidglove.Workspace, given string) error {
	if r.Guest != "" && s.dial(ctx, r, host) == nil {
		return nil
	}
	// There is no guest yet, or it is damaged, or of another release.
	const probe = "if [ -x " + engine.ImageGuest + " ]; then echo present; else uname -m; fi"
	answer, err := s.script(ctx, probe, bytes.NewReader(nil))
	if err != nil {
		return err
	}
	var refusal error
	if answer == "present" {
		r.Guest = engine.ImageGuest
		refusal = s.dial(ctx, r, host)
		if !errors.Is(refusal, fault.Unsupported) {
			return refusal
		}
		// The image's guest is of another release.
		if answer, err = s.script(ctx, "uname -m", bytes.NewReader(nil)); err != nil {
			return err
		}
	}
	if err := s.install(ctx, given, answer); err != nil {
		return errors.Join(refusal, err)
	}
	r.Guest = engine.GuestPath
	return s.dial(ctx, r, host)
}

// install copies a guest into the sandbox, whose processor uname calls by this name.
func (s *Sandbox) install(ctx context.Context, given, processor string) error {
	m, known := machines[processor]
	if !known {
		return fault.Unsupported.Errorf("the sandbox's processor is %q; use an image with kidglove at %s",
			processor, engine.ImageGuest)
	}
	file, err := openGuest(given, m)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	// To head, a connection that is cut looks like the end of the file, so the bytes are counted.
	receive := fmt.Sprintf("head -c %[2]d > %[1]s.new && [ $(wc -c < %[1]s.new) -eq %[2]d ] && "+
		"chmod 755 %[1]s.new && mv %[1]s.new %[1]s && echo done", engine.GuestPath, info.Size())
	answer, err := s.script(ctx, receive, file)
	if err == nil && answer != "done" {
		err = fault.IO.Errorf("it did not arrive whole; try again")
	}
	if err != nil {
		return fmt.Errorf("copying the guest into the sandbox: %w", err)
	}
	return nil
}

// script runs a line in the sandbox's shell, and returns its answer of one line. The shell
// lives until that is read, because engines can drop the last output of a program that exits.
func (s *Sandbox) script(ctx context.Context, line string, input io.Reader) (string, error) {
	stream, err := s.engine.Exec(ctx, s.Name(), "sh", "-c", "{ "+line+"; } && read -r _")
	if err != nil {
		return "", err
	}
	defer stream.Close()
	stopWatching := context.AfterFunc(ctx, func() { stream.Close() })
	defer stopWatching()
	_, sendErr := io.Copy(stream, input)
	if sendErr != nil {
		_ = stream.CloseWrite() // or the script would wait for the rest
	}
	answer, err := bufio.NewReader(io.LimitReader(stream, 100)).ReadString('\n')
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return strings.TrimSpace(answer), cmp.Or(ctx.Err(), err, sendErr)
}

// openGuest finds, on the host, a guest that is built for the sandbox's processor.
func openGuest(given string, m machine) (*os.File, error) {
	howToGet := fmt.Sprintf("in kidglove's source, run "+
		"CGO_ENABLED=0 GOOS=linux GOARCH=%s go build -o kidglove-linux-%[1]s ./cmd/kidglove, "+
		"and put that file beside this program or name it in KIDGLOVE_GUEST; or use an image with kidglove at %s",
		m.arch, engine.ImageGuest)
	name := cmp.Or(given, os.Getenv("KIDGLOVE_GUEST"), nearbyGuest(m.arch))
	if name == "" {
		return nil, fault.Unsupported.Errorf("the sandbox needs kidglove for linux/%s: %s", m.arch, howToGet)
	}
	file, err := os.Open(name)
	if err != nil {
		return nil, fault.Invalid.Errorf("the guest cannot be read (%v): %s", err, howToGet)
	}
	if program, err := elf.NewFile(file); err != nil || program.Machine != m.elf {
		file.Close()
		return nil, fault.Invalid.Errorf("the guest %s is not a program for linux/%s: %s", name, m.arch, howToGet)
	}
	return file, nil
}

// nearbyGuest returns a guest beside this program, or this program if it can be one, or "".
func nearbyGuest(arch string) string {
	self, err := os.Executable()
	if err == nil {
		self, err = disk.RealPath(self) // macOS names the link that was run
	}
	if err != nil {
		return ""
	}
	beside := filepath.Join(filepath.Dir(self), "kidglove-linux-"+arch)
	if _, err := os.Stat(beside); err == nil {
		return beside
	}
	build, ok := debug.ReadBuildInfo()
	if ok && build.Path == guestPackage && runtime.GOOS == "linux" && runtime.GOARCH == arch {
		return self
	}
	return ""
}
