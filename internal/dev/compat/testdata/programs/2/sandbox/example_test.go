package sandbox_test

import (
	"context"
	"fmt"
	"log"

	"github.com/kidglove/kidglove"
	"github.com/kidglove/kidglove/backend/sandbox"
)

// A command runs on a copy of the folder, which changes only with the pull. This needs Podman.
func ExampleStart() {
	ctx := context.Background()
	box, err := sandbox.Start(ctx, "podman://golang", "project", nil)
	if err != nil {
		log.Fatal(err)
	}
	defer box.Close()

	ran, err := box.Terminal().Run(ctx, kidglove.Command{Line: "gofmt -w ."})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(ran.Output)

	change, err := box.Pull(ctx)
	if err != nil {
		log.Fatal(err)
	}
	for _, file := range change.Files {
		fmt.Println(file.Action, file.Path)
	}
}
