package anthropic_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"

	"github.com/kidglove/kidglove/agent"
	"github.com/kidglove/kidglove/agent/anthropic"
)

func ExampleNew() {
	// This server stands in for Anthropic's, for which an empty Config is enough.
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprint(w, `data: {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": "Hello."}}

data: {"type": "content_block_stop", "index": 0}

data: {"type": "message_delta", "delta": {"stop_reason": "end_turn"}}

data: {"type": "message_stop"}

`)
	}))
	defer server.Close()

	model, err := anthropic.New(anthropic.Config{BaseURL: server.URL, Key: "my-key"})
	if err != nil {
		log.Fatal(err)
	}
	a := agent.Agent{Model: model}
	outcome, err := a.Run(context.Background(), "Say hello.")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(outcome.Answer)
	// Output: Hello.
}
