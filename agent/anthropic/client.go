// Package anthropic is an [agent.Model] for Anthropic's Messages API, and for
// other endpoints that speak it.
package anthropic

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"regexp"
	"sync"
	"time"

	"github.com/kidglove/kidglove/agent"
	"github.com/kidglove/kidglove/agent/internal/endpoint"
	"github.com/kidglove/kidglove/internal/provider"
)

// Config says which model to use and where it is.
type Config struct {
	// Model is the provider's name for the model; claude-sonnet-5-5 by default.
	Model string
	// BaseURL is the address that /v1/messages is added to. It defaults to
	// ANTHROPIC_BASE_URL, and then to Anthropic's.
	BaseURL string
	// Key defaults to ANTHROPIC_API_KEY. Only Anthropic's own address requires one.
	Key string
	// HTTPClient defaults to one that follows no redirects.
	HTTPClient *http.Client
	// IdleTimeout is how long the server may stay silent. It defaults to an hour,
	// because nothing is sent while the model writes a call.
	IdleTimeout time.Duration
	// ReplyTokens is the most that one reply may take, with its thinking; 32,000 by default.
	ReplyTokens int
}

// A Client is a model at an endpoint. It is safe for concurrent use.
type Client struct{ endpoint *endpoint.Endpoint }

// New checks config and returns a client. It contacts nothing.
func New(config Config) (*Client, error) {
	p, _ := provider.Named("anthropic")
	e, err := endpoint.New(p, endpoint.Config(config))
	if err != nil {
		return nil, err
	}
	return &Client{e}, nil
}

// String names the model and its address, and never the key.
func (c *Client) String() string { return c.endpoint.String() }

var thinkingRefused = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("Invalid `?(signature|data)`? in `?(redacted_)?thinking")
})

// Reply implements [agent.Model]; onText may be nil. If the server echoes the
// key, in a reply or in an error, the key is replaced by a mark.
//
// A thinking block's signature covers all that came before it, so it becomes invalid after
// a summary, a change of tools or a change of service. If the server says so, Reply sends
// the request again without thinking blocks, and later requests leave those blocks out too.
func (c *Client) Reply(ctx context.Context, request agent.Request, onText func(string)) (agent.Reply, error) {
	limit := cmp.Or(c.endpoint.ReplyTokens, defaultReplyTokens)
	if request.MaxTokens <= 0 || request.MaxTokens > limit {
		request.MaxTokens = limit
	}
	if len(request.Schema) > 0 {
		schema, err := supportedSchema(request.Schema)
		if err != nil {
			return agent.Reply{}, fmt.Errorf("the schema of the reply: %w", err)
		}
		request.Schema = schema
	}
	ask := func(thinkingFrom int, restarts bool) (agent.Reply, error) {
		d := &draft{text: c.endpoint.NewText(onText), restarts: restarts}
		return c.endpoint.Ask(ctx, body(c.endpoint.Model, request, thinkingFrom), d)
	}
	reply, err := ask(lastRestart(request.Messages), false)
	if err != nil && thinkingRefused().MatchString(err.Error()) {
		return ask(len(request.Messages), true)
	}
	return reply, err
}
