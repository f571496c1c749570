package memory_test

import (
	"context"
	"fmt"
	"log"

	"github.com/kidglove/kidglove"
	"github.com/kidglove/kidglove/backend/memory"
)

func ExampleNew() {
	ctx := context.Background()
	ws, err := memory.New(nil)
	if err != nil {
		log.Fatal(err)
	}
	defer ws.Close()

	if _, err := ws.WriteFile(ctx, "plan.md", []byte("# Plan\nTODO: write it\n")); err != nil {
		log.Fatal(err)
	}
	found, err := ws.Grep(ctx, kidglove.GrepQuery{Pattern: "TODO"})
	if err != nil {
		log.Fatal(err)
	}
	for _, match := range found.Matches {
		fmt.Println(match.File, match.Line, match.Content)
	}
	// Output: plan.md 2 TODO: write it
}
