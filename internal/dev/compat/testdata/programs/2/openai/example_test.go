package openai_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"

	"github.com/kidglove/kidglove/agent"
	"github.com/kidglove/kidglove/agent/openai"
)

func ExampleNew() {
	// This server stands in for a provider. For a real one, Config{Provider: "deepseek"} is enough.
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprint(w, `data: {"choices": [{"delta": {"content": "Hello."}, "finish_reason": "stop"}]}`+"\n\n")
	}))
	defer server.Close()

	model, err := openai.New(openai.Config{BaseURL: server.URL, Model: "my-model", Key: "my-key"})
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
