package main

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kidglove/kidglove"
	"github.com/kidglove/kidglove/cmd/kidglove/internal/console"
	"github.com/kidglove/kidglove/internal/display"
)

const (
	filesOfChange = 5  // paths that the table names for one change
	labelColumns  = 32 // the widest that the table shows a label
)

func historyCommand(s *settings) *cobra.Command {
	var limit uint16
	cmd := &cobra.Command{
		Use:   "history [PATH]",
		Short: "List what was changed, newest first",
		Example: `  kidglove history
  kidglove history reports/week.md -n 5`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			bench, err := s.open(cmd.Context())
			if err != nil {
				return err
			}
			defer bench.Close()
			query := kidglove.HistoryQuery{Path: strings.Join(args, "")}
			if limit > 0 {
				query.Limit = int(limit) + 1 // the extra one shows that there are more
			}
			changes, err := bench.Workspace.History(cmd.Context(), query)
			if err != nil {
				return err
			}
			out := console.New(cmd.OutOrStdout())
			notes := console.New(cmd.ErrOrStderr())
			switch len(changes) {
			case 0:
				notes.Printf(console.Plain, "No change to %s is in history.\n", cmp.Or(query.Path, "this workspace"))
			case query.Limit:
				printHistory(out, changes[:limit])
				notes.Printf(console.Dim, "There are older changes; -n 0 shows all.\n")
			default:
				printHistory(out, changes)
			}
			return nil
		},
	}
	cmd.Flags().Uint16VarP(&limit, "max-changes", "n", 20, "show the newest `N` changes; 0 shows all")
	return cmd
}

func printHistory(out *console.Writer, changes []kidglove.Change) {
	table := console.Table{{Style: console.Bold, Cells: []string{"ID", "TIME", "WHAT", "FILES"}}}
	for _, c := range changes {
		what := []string{display.Line(briefLabel(c), labelColumns)}
		files := fileLines(c.Files, filesOfChange)
		style := console.Plain
		if c.UndoneBy != 0 {
			what = append(what, fmt.Sprintf("(undone by %d)", c.UndoneBy))
			style = console.Dim
		}
		if c.Note != "" {
			files = append(files, "("+display.Quote(c.Note)+")")
		}
		columns := [][]string{{strconv.FormatInt(c.ID, 10)}, {c.Time.Local().Format("2006-01-02 15:04")}, what, files}
		for i := range max(len(what), len(files)) {
			row := console.Row{Style: style, Cells: make([]string, len(columns))}
			for j, column := range columns {
				if i < len(column) {
					row.Cells[j] = column[i]
				}
			}
			table = append(table, row)
		}
	}
	table.Print(out)
}

// briefLabel leaves out a path that the next column shows anyway.
func briefLabel(c kidglove.Change) string {
	name, rest, _ := strings.Cut(c.Label, " ")
	named := func(f kidglove.FileChange) bool { return f.Path == rest || f.From == rest }
	if rest != "" && c.Undoes == nil && slices.ContainsFunc(c.Files, named) {
		return name
	}
	return c.Label
}

// fileLines says in at most so many lines what happened to which path.
func fileLines(files []kidglove.FileChange, limit int) (lines []string) {
	for i, f := range files {
		if i == limit-1 && len(files) > limit {
			return append(lines, display.More(len(files)-i))
		}
		name := display.Quote(f.Path)
		if f.Type == kidglove.TypeDirectory {
			name += "/"
		}
		if f.Action == kidglove.Moved {
			name = display.Quote(f.From) + " -> " + name
		}
		lines = append(lines, fmt.Sprintf("%-8s %s", f.Action, name))
	}
	return lines
}

// changeID reads the optional ID; 0 stands for none.
func changeID(args []string) (int64, error) {
	if len(args) == 0 {
		return 0, nil
	}
	id, err := strconv.ParseInt(args[0], 10, 64)
	if err != nil || id < 1 {
		return 0, usagef("%q is not the number of a change; 'kidglove history' lists them", args[0])
	}
	return id, nil
}
