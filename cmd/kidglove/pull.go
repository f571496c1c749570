package main

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/kidglove/kidglove/cmd/kidglove/internal/console"
	"github.com/kidglove/kidglove/internal/display"
)

// offerPull ends a job in a container. With nobody to ask, the changes stay there.
func (s *settings) offerPull(ctx context.Context, bench *workbench, out *console.Writer, ask asker) error {
	changed, err := bench.showUnpulled(ctx, out)
	if err != nil || !changed {
		return err
	}
	yes := s.commands.ApproveAll
	if !yes && ask != nil {
		if yes, err = ask(ctx, "Pull these changes into your folder?"); err != nil {
			return console.ErrInterrupted
		}
	}
	if !yes {
		return nil
	}
	return bench.box.pull(ctx, out)
}

// showUnpulled prints what a pull would change, and reports whether that is anything.
func (b *workbench) showUnpulled(ctx context.Context, out *console.Writer) (bool, error) {
	d, err := b.box.Diff(ctx)
	if err != nil {
		return false, err
	}
	if len(d.Files) == 0 {
		out.Printf(console.Plain, "The sandbox %s has nothing to pull.\n", b.box.Name())
	} else {
		out.Printf(console.Yellow, "The sandbox %s has changes to %s:\n", b.box.Name(), counted(len(d.Files), "path"))
	}
	printNote(out, d.Note)
	out.Printf(console.Yellow, "%s", b.box.leftBehind(ctx))
	return len(d.Files) > 0, b.printDiff(ctx, out, d.Revisions)
}

func (box *container) pull(ctx context.Context, out *console.Writer) error {
	change, err := box.Pull(ctx)
	if err != nil {
		return err
	}
	if change.ID == 0 {
		out.Printf(console.Plain, "The sandbox %s has nothing to pull.\n", box.Name())
		printNote(out, change.Note)
		out.Printf(console.Yellow, "%s", box.leftBehind(ctx))
		return nil
	}
	out.Printf(console.Bold, "Pulled from the sandbox %s:\n", box.Name())
	for _, line := range fileLines(change.Files, filesOfUndo) {
		out.Printf(console.Plain, "  %s\n", line)
	}
	printNote(out, change.Note)
	out.Printf(console.Yellow, "%s", box.leftBehind(ctx))
	out.Printf(console.Plain, "To undo: kidglove undo %d%s\n", change.ID, box.hostFlags())
	return nil
}

// hostFlags returns what a command needs to reach the host's workspace. Anywhere else, the same ID is another change.
func (box *container) hostFlags() (flags string) {
	if backend, _ := environment("backend"); backend != "" {
		flags = " --backend local"
	}
	dir, _ := filepath.Abs(box.dir)
	if needsQuotes(dir) {
		return flags + ", in the folder " + dir
	}
	return flags + " -C " + dir
}

func printNote(out *console.Writer, note string) {
	if note != "" {
		out.Printf(console.Yellow, "Note: %s.\n", display.Line(note, 2000))
	}
}

func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
