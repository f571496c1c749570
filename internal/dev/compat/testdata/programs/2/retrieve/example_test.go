package retrieve_test

import (
	"context"
	"fmt"
	"log"

	"github.com/kidglove/kidglove/backend/memory"
	"github.com/kidglove/kidglove/tool"
	"github.com/kidglove/kidglove/tool/retrieve"
)

func Example() {
	ctx := context.Background()
	ws, err := memory.New(nil)
	if err != nil {
		log.Fatal(err)
	}
	defer ws.Close()
	for name, text := range map[string]string{
		"leave.md":  "Everyone has 25 days of holiday a year.",
		"travel.md": "Book trains through the office.",
	} {
		if _, err := ws.WriteFile(ctx, name, []byte(text)); err != nil {
			log.Fatal(err)
		}
	}

	retriever := retrieve.New(ws, nil)
	defer retriever.Close()
	result, err := tool.NewSet(retriever.Tool()).Call(ctx, "retrieve", []byte(`{"query": "booking a train"}`))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Text)
	// Output:
	// [travel.md:1]
	// Book trains through the office.
}
