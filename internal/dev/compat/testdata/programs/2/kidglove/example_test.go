package kidglove_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log"

	"github.com/kidglove/kidglove"
	"github.com/kidglove/kidglove/backend/memory"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func ExampleWorkspace_Update() {
	ctx := context.Background()
	ws, err := memory.New(nil)
	check(err)
	defer ws.Close()

	// The move fails, so the write does not happen either.
	_, err = ws.Update(ctx, func(tx *kidglove.Tx) error {
		if err := tx.WriteFile(ctx, "index.md", []byte("See report.md\n")); err != nil {
			return err
		}
		return tx.Move(ctx, "draft.md", "report.md")
	})
	fmt.Println("no draft:", errors.Is(err, fs.ErrNotExist))
	_, err = ws.Stat(ctx, "index.md")
	fmt.Println("no index:", errors.Is(err, fs.ErrNotExist))
	// Output:
	// no draft: true
	// no index: true
}

func ExampleTx_Savepoint() {
	ctx := context.Background()
	ws, err := memory.New(nil)
	check(err)
	defer ws.Close()

	tx := ws.Begin()
	defer tx.Rollback()
	check(tx.WriteFile(ctx, "plan.md", []byte("Keep this.\n")))
	planned := tx.Savepoint()
	check(tx.WriteFile(ctx, "attempt.md", []byte("Drop this.\n")))
	check(tx.RollbackTo(ctx, planned))

	change, err := tx.Commit(ctx)
	check(err)
	for _, file := range change.Files {
		fmt.Println(file.Action, file.Path)
	}
	// Output: created plan.md
}

func ExampleWorkspace_Undo() {
	ctx := context.Background()
	ws, err := memory.New(nil)
	check(err)
	defer ws.Close()
	show := func() {
		data, err := fs.ReadFile(kidglove.FS(ctx, ws), "note.txt")
		check(err)
		fmt.Println(string(data))
	}
	for _, content := range []string{"first", "second"} {
		_, err := ws.WriteFile(ctx, "note.txt", []byte(content))
		check(err)
	}

	undo, err := ws.Undo(ctx, kidglove.UndoOptions{})
	check(err)
	show()

	// An undo is a change too, and undoing it redoes.
	_, err = ws.Undo(ctx, kidglove.UndoOptions{ID: undo.ID})
	check(err)
	show()
	// Output:
	// first
	// second
}
