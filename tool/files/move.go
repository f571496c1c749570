package files

import (
	"cmp"
	"context"
	"fmt"

	"github.com/kidglove/kidglove"
)

const moveHelp = "Use to rename or move a file or folder. Makes missing folders and never overwrites."

type moveArgs struct {
	Source      string `json:"source" alias:"path,file_path"`
	Destination string `json:"destination" help:"The whole new path, name included"`
}

type moveResult struct {
	Source      string   `json:"source"`
	Destination string   `json:"destination"`
	Notes       []string `json:"notes,omitempty"`
	outcome
}

func (ts *toolset) move(ctx context.Context, in moveArgs) (out moveResult, err error) {
	done, err := ts.update(ctx, "move_file", given(in.Source, in.Destination), func(tx *kidglove.Tx) (plan, error) {
		from, statErr := tx.Lstat(ctx, in.Source)
		if err := cmp.Or(tx.Move(ctx, in.Source, in.Destination), statErr); err != nil {
			return plan{}, err
		}
		to, err := tx.Lstat(ctx, in.Destination)
		out = moveResult{Source: from.Path, Destination: to.Path, Notes: ts.unconvertedNote(from.Path, to)}
		return plan{
			summary:   fmt.Sprintf("Moved %s to %s.%s", shown(from.Path), shown(to.Path), afterSentence(out.Notes)),
			paths:     []string{from.Path, to.Path},
			committed: func() { ts.seen.move(from.Path, to.Path) },
		}, err
	})
	out.outcome = done
	return out, err
}
