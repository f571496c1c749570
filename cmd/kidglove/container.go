package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/kidglove/kidglove"
	"github.com/kidglove/kidglove/backend/sandbox"
	"github.com/kidglove/kidglove/cmd/kidglove/internal/console"
	"github.com/kidglove/kidglove/internal/display"
	"github.com/kidglove/kidglove/internal/fault"
	"github.com/kidglove/kidglove/internal/text"
)

// containerFlags describe the container or pod that holds a copy of the workspace.
type containerFlags struct {
	name, guest, runtimeClass, podTemplate string
	copy                                   []string
	managing                               bool // a 'kidglove sandbox' command is running, so its user needs no pointer to them
}

func (c *containerFlags) declare(flags *pflag.FlagSet) {
	flags.StringVar(&c.name, "sandbox", "", "`NAME` the container or pod, or take that one up again")
	flags.StringArrayVar(&c.copy, "copy", nil, "copy ignored paths that match `GLOB` into the container too; may repeat")
	flags.StringVar(&c.guest, "guest", "", "the Linux build of kidglove, a `FILE`, to run in the container")
	flags.StringVar(&c.runtimeClass, "runtime-class", "", "run the container or pod under the runtime `NAME`, such as gVisor's")
	flags.StringVar(&c.podTemplate, "pod-template", "", "build the pod on the one in `FILE`, in YAML or JSON")
}

// A containerEngine is a scheme of --backend, and the program that it drives.
type containerEngine struct{ scheme, program, rest string }

func containerEngines() []containerEngine {
	return []containerEngine{
		{scheme: "docker://", program: "docker", rest: "IMAGE"},
		{scheme: "podman://", program: "podman", rest: "IMAGE"},
		{scheme: "k8s://", program: "kubectl", rest: "NAMESPACE/IMAGE"},
	}
}

func (e containerEngine) holds(address string) bool { return strings.HasPrefix(address, e.scheme) }

// contained reports whether the flags put the workspace in a container.
func (s *settings) contained() bool {
	for _, engine := range containerEngines() {
		if engine.holds(s.backend) {
			return true
		}
	}
	return s.backend == "" && s.container.name != ""
}

// A container is an open sandbox, with the folder that it holds a copy of.
type container struct {
	*sandbox.Sandbox
	dir   string
	named bool // the user gave it a name, and so may expect to find it again
	quiet bool // do not say that it is kept
	told  bool // the user has been told what is left behind
}

// startContainer makes a sandbox, or takes up the one that --sandbox names. If dir is "", it finds that one's folder.
func (s *settings) startContainer(ctx context.Context, dir string, options kidglove.Options, l limits) (*container, error) {
	stderr := console.New(os.Stderr)
	o := l.container
	o.Options = options
	o.Progress = copyProgress(stderr)
	o.Name = s.container.name
	o.Copy = s.container.copy
	o.RuntimeClass = s.container.runtimeClass
	o.Guest = expandHome(s.container.guest)
	if s.container.podTemplate != "" {
		var err error
		if o.PodTemplate, err = readPodTemplate(expandHome(s.container.podTemplate)); err != nil {
			return nil, usagef("--pod-template: %w", err)
		}
	}
	stderr.Status("Starting the sandbox...")
	defer stderr.Printf(console.Plain, "") // erases the status
	// The current folder is tried first, as a look-up waits for every sandbox's engine.
	box, err := sandbox.Start(ctx, s.backend, cmp.Or(dir, "."), &o)
	if dir == "" && errors.Is(err, fault.Exists) {
		if info, ok := s.findSandbox(ctx, o.Name); ok {
			dir = info.Dir
			box, err = sandbox.Start(ctx, s.backend, dir, &o)
		}
	}
	switch {
	case err == nil:
		if err := s.config.checkPlace(cmp.Or(dir, ".")); err != nil { // a named sandbox's folder is known only now
			return nil, errors.Join(err, box.Close())
		}
		return &container{Sandbox: box, dir: dir, named: o.Name != "", quiet: s.container.managing}, nil
	case ctx.Err() != nil:
		return nil, console.ErrInterrupted
	}
	return nil, err
}

// readPodTemplate returns UTF-8, however the file was saved.
func readPodTemplate(path string) ([]byte, error) {
	const largest = 1 << 20
	if info, err := os.Stat(path); err == nil && info.Size() > largest {
		return nil, fault.TooLarge.Errorf("%s is over 1 MiB; name a file with one pod", path)
	}
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fault.NotFound.Errorf("there is no file %s", path)
	}
	if err != nil {
		return nil, err
	}
	decoded, _, err := text.Decode(data, text.Hint{})
	return []byte(decoded), err
}

// copyProgress keeps a status line on a terminal. A log gets a line at each
// quarter, and only of a large copy.
func copyProgress(out *console.Writer) func(done, total int64) {
	const large = 32 << 20
	var logged int64
	var shown time.Time
	return func(done, total int64) {
		line := func() string {
			return fmt.Sprintf("Copying the workspace: %.1f of %.1f MiB", float64(done)/(1<<20), float64(total)/(1<<20))
		}
		switch {
		case out.Columns() > 0:
			if time.Since(shown) >= 100*time.Millisecond {
				shown = time.Now()
				out.Status(line())
			}
		case total >= large && 4*done/total > logged:
			logged = 4 * done / total
			out.Printf(console.Dim, "%s\n", line())
		}
	}
}

// leave closes the sandbox, and says what is left behind.
func (box *container) leave(out *console.Writer) {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	behind := box.leftBehind(ctx)
	if err := box.Close(); err != nil {
		out.Printf(console.Yellow, "Closing the sandbox %s: %v\n", box.Name(), err)
	}
	switch kept := box.Kept(); {
	case kept && !box.quiet:
		out.Printf(console.Yellow, "The sandbox %[1]s is kept. "+
			"Bring its changes home with 'kidglove sandbox pull %[1]s', "+
			"or drop them with 'kidglove sandbox rm %[1]s'.\n", box.Name())
	case !kept && box.named:
		out.Printf(console.Dim, "The sandbox %s has nothing left to pull, and is removed.\n", box.Name())
	}
	if !box.Kept() {
		out.Printf(console.Yellow, "%s", behind)
	}
}

// leftBehind returns, the first time only, a line on what no pull brings.
// It is "" if the sandbox does not answer, since the step that this line goes with reports that.
func (box *container) leftBehind(ctx context.Context) string {
	if box.told {
		return ""
	}
	box.told = true
	sentence, err := box.LeftBehind(ctx)
	if err != nil || sentence == "" {
		return ""
	}
	return display.Line(sentence, 2000) + "\n"
}
