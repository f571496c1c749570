package files

import (
	"cmp"
	"context"
	"fmt"

	"github.com/kidglove/kidglove"
)

const deleteHelp = "Use when the user asks to delete a file or folder."

type deleteArgs struct {
	Path      string `json:"file_path" alias:"path"`
	Recursive bool   `json:"recursive,omitempty" help:"Needed for a folder that is not empty"`
	Permanent bool   `json:"permanent,omitempty" help:"Keep no copy; only if too large to save"`
}

type deleteResult struct {
	Path string `json:"file_path"`
	outcome
}

func (ts *toolset) delete(ctx context.Context, in deleteArgs) (out deleteResult, err error) {
	done, err := ts.update(ctx, "delete_file", given(in.Path), func(tx *kidglove.Tx) (plan, error) {
		info, statErr := tx.Lstat(ctx, in.Path)
		err := tx.Remove(ctx, in.Path, &kidglove.RemoveOptions{Recursive: in.Recursive, Permanent: in.Permanent})
		out.Path = info.Path
		summary := fmt.Sprintf("Deleted the %s %s.", info.Type, shown(info.Path))
		if in.Permanent {
			summary += " No copy was kept, so this cannot be undone."
		}
		return plan{
			summary:   summary,
			paths:     []string{info.Path},
			committed: func() { ts.seen.forget(info.Path) },
		}, cmp.Or(err, statErr)
	})
	out.outcome = done
	return out, err
}
