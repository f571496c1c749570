// Command kidglove gives an LLM agent a confined workspace of files.
//
// This package has flags and printing, with a file for each subcommand. settings.go declares the flags that
// they share, and workspace.go turns those into the options of package toolkit, which makes the tools.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kidglove/kidglove/cmd/kidglove/internal/console"
)

// The exit statuses beside 0.
const (
	exitFailed = 1
	exitUsage  = 2
)

// A usageError is a fault in how the program was called.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// errReported fails a command that has already said why.
var errReported = errors.New("reported")

func main() {
	paceCollector()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	context.AfterFunc(ctx, stop) // a second signal ends the program at once
	os.Exit(execute(ctx))
}

func execute(ctx context.Context) int {
	s := new(settings)
	started := false // whether the flags were good, so that a command has begun its work
	root := newRoot(s)
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		// A guest's host may be a Go program, so a guest leaves the naming to its host.
		if cmd.Name() != "guest" {
			nameFlagsInHints()
		}
		err := s.configure(cmd)
		started = err == nil
		return err
	}
	cmd, err := root.ExecuteContextC(ctx)
	if errors.Is(err, errVersion) {
		_, err = fmt.Println("kidglove", version())
	}
	if err == nil {
		return 0
	}
	stderr := console.New(os.Stderr)
	if _, usage := errors.AsType[usageError](err); usage || !started {
		stderr.Printf(console.Red, "kidglove: %s\n", strings.TrimSpace(err.Error()))
		stderr.Printf(console.Plain, "See '%s --help'.\n", cmd.CommandPath())
		return exitUsage
	}
	if !errors.Is(err, errReported) {
		stderr.Printf(console.Red, "kidglove: %s\n", err)
	}
	return exitFailed
}

func newRoot(s *settings) *cobra.Command {
	root := &cobra.Command{
		Use:   "kidglove",
		Short: "A confined workspace of files for an LLM agent",
		Long: `kidglove gives an LLM agent one folder to work in, through file tools that keep
each file's encoding and line endings and never leave a change half done, and a
terminal whose commands can be undone.

Each flag can also be a variable: --max-steps is KIDGLOVE_MAX_STEPS.
Standing flags go in a config file; 'kidglove doctor' shows where.
Exit status: 0 done, 1 the call or job failed, 2 wrong usage.`,
		Example: `  kidglove run --model local "把这 3 份日报合并成一份周报,存到 reports/week.md"
  kidglove call grep pattern=TODO glob=*.go
  kidglove mcp -C ~/notes --read-only`,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	declareVersion(root.PersistentFlags())
	s.declare(root.PersistentFlags())
	root.AddCommand(
		runCommand(s), chatCommand(s), mcpCommand(s), callCommand(s), toolsCommand(s),
		convertCommand(s), queryCommand(s),
		historyCommand(s), diffCommand(s), undoCommand(s),
		sandboxCommand(s), doctorCommand(s), guestCommand(), limitsTopic(),
	)
	addCompletions(root)
	for _, cmd := range root.Commands() {
		// To find the subcommand behind one of its own flags, the root must know whether that flag takes a value.
		cmd.Flags().VisitAll(func(f *pflag.Flag) {
			if root.Flags().Lookup(f.Name) == nil {
				hidden := *f
				hidden.Hidden = true
				root.Flags().AddFlag(&hidden)
			}
		})
	}
	return root
}
