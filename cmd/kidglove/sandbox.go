package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/kidglove/kidglove/backend/sandbox"
	"github.com/kidglove/kidglove/cmd/kidglove/internal/console"
	"github.com/kidglove/kidglove/internal/display"
)

func sandboxCommand(s *settings) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "sandbox",
		Short: "List, review, pull and remove containers and pods",
		Long: `With --backend docker://IMAGE, podman://IMAGE or k8s://NAMESPACE/IMAGE, the tools
work on a copy of the workspace in a container or a pod. Nothing reaches your
folder until you pull it, and a sandbox with changes not yet pulled is kept.`,
		Example: `  kidglove --backend podman://debian --sandbox try call write_file file_path=a.txt content=hi
  kidglove sandbox diff try
  kidglove sandbox pull try`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	named := func(verb, short string, run func(*cobra.Command) error) *cobra.Command {
		return &cobra.Command{
			Use:   verb + " NAME",
			Short: short,
			RunE: func(cmd *cobra.Command, args []string) error {
				if len(args) != 1 || args[0] == "" {
					return usagef("sandbox %s needs the name of one sandbox; 'kidglove sandbox ls' lists them", verb)
				}
				// A sandbox knows its engine and its workspace, whatever the variables say.
				s.container.name = args[0]
				s.backend = ""
				s.dir = ""
				s.container.managing = true
				return run(cmd)
			},
		}
	}
	cmd.AddCommand(
		&cobra.Command{Use: "ls", Short: "List the sandboxes of all workspaces", Args: cobra.NoArgs, RunE: s.listSandboxes},
		named("diff", "Show what a pull would change", s.diffSandbox),
		named("pull", "Apply a sandbox's changes to its workspace, as one change that can be undone", s.pullSandbox),
		named("rm", "Remove a sandbox; asks first if it has changes not yet pulled, unless --yes", s.removeSandbox),
	)
	return cmd
}

func (s *settings) listSandboxes(cmd *cobra.Command, _ []string) error {
	boxes, err := sandbox.List(cmd.Context(), s.workspace.StateDir)
	if len(boxes) > 0 {
		sandboxTable(boxes, time.Now()).Print(console.New(cmd.OutOrStdout()))
	} else if err == nil {
		console.New(cmd.ErrOrStderr()).Printf(console.Plain, "There is no sandbox.\n")
	}
	return err
}

func sandboxTable(boxes []sandbox.Info, now time.Time) console.Table {
	minute := func(t time.Time) string {
		if t.IsZero() {
			return "-"
		}
		return t.Local().Format("2006-01-02 15:04")
	}
	table := console.Table{{Style: console.Bold, Cells: []string{"NAME", "STATE", "CREATED", "EXPIRES", "BACKEND", "WORKSPACE"}}}
	for _, box := range boxes {
		state := "not running"
		if box.Running {
			state = "running"
		} else if !box.Expires.IsZero() && box.Expires.Before(now) {
			state = "expired"
		}
		cells := []string{box.Name, state, minute(box.Created), minute(box.Expires), box.Address, box.Dir}
		for i, cell := range cells {
			cells[i] = display.Line(cell, 1000)
		}
		table = append(table, console.Row{Cells: cells})
	}
	return table
}

func (s *settings) diffSandbox(cmd *cobra.Command) error {
	bench, err := s.open(cmd.Context())
	if err != nil {
		return err
	}
	defer bench.Close()
	_, err = bench.showUnpulled(cmd.Context(), console.New(cmd.OutOrStdout()))
	return err
}

func (s *settings) pullSandbox(cmd *cobra.Command) error {
	bench, err := s.open(cmd.Context())
	if err != nil {
		return err
	}
	defer bench.Close()
	return bench.box.pull(cmd.Context(), console.New(cmd.OutOrStdout()))
}

func (s *settings) removeSandbox(cmd *cobra.Command) error {
	ctx := cmd.Context()
	name := s.container.name
	remove := func() error { return sandbox.Remove(ctx, s.workspace.StateDir, name) }
	if !s.commands.ApproveAll {
		var risk string
		s.workspace.Deny = nil // a rule that the sandbox was made without would hide work from the count
		bench, err := s.open(ctx)
		if err == nil {
			defer bench.Close()
			bench.box.named = false // its removal is reported below
			remove = func() error { return bench.box.Remove(ctx) }
			console.New(cmd.ErrOrStderr()).Printf(console.Yellow, "%s", bench.box.leftBehind(ctx))
			risk, err = unpulled(ctx, bench.box)
		} else if _, known := s.findSandbox(ctx, name); !known {
			return err
		}
		if err != nil {
			risk = fmt.Sprintf("may have changes not yet pulled (%v)", err)
		}
		if risk != "" {
			if err := confirmLoss(cmd, "sandbox "+name+" "+risk); err != nil {
				return err
			}
		}
	}
	if err := remove(); err != nil {
		return err
	}
	console.New(cmd.OutOrStdout()).Printf(console.Plain, "Removed the sandbox %s.\n", name)
	return nil
}

// unpulled says what removing a sandbox would lose, or "".
func unpulled(ctx context.Context, box *container) (string, error) {
	d, err := box.Diff(ctx)
	switch {
	case err != nil:
		return "", err
	case len(d.Files) > 0:
		return "has changes to " + counted(len(d.Files), "path") + " not yet pulled", nil
	case d.Note != "":
		return "has changes that a pull leaves out (" + display.Line(d.Note, 2000) + ")", nil
	}
	return "", nil
}

func confirmLoss(cmd *cobra.Command, risk string) error {
	ask := askAt(cmd.InOrStdin(), console.New(cmd.ErrOrStderr()))
	if ask == nil {
		return fmt.Errorf("the %s; add --yes to remove it all the same", risk)
	}
	yes, err := ask(cmd.Context(), "The "+risk+". Remove it?")
	switch {
	case err != nil:
		return console.ErrInterrupted
	case !yes:
		return errors.New("nothing was removed")
	}
	return nil
}

func (s *settings) findSandbox(ctx context.Context, name string) (sandbox.Info, bool) {
	boxes, _ := sandbox.List(ctx, s.workspace.StateDir) // another sandbox's engine may be down
	if i := slices.IndexFunc(boxes, func(box sandbox.Info) bool { return box.Name == name }); i >= 0 {
		return boxes[i], true
	}
	return sandbox.Info{}, false
}
