package local_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/kidglove/kidglove"
	"github.com/kidglove/kidglove/backend/local"
)

func ExampleOpen() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)

	// Without a StateDir, history goes to the user's state folder.
	ws, err := local.Open(dir, &kidglove.Options{StateDir: filepath.Join(dir, ".state")})
	if err != nil {
		log.Fatal(err)
	}
	defer ws.Close()

	if _, err := ws.WriteFile(ctx, "notes/today.md", []byte("Ship it.")); err != nil {
		log.Fatal(err)
	}
	data, err := os.ReadFile(filepath.Join(dir, "notes", "today.md"))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(string(data))
	// Output: Ship it.
}
