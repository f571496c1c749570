package openai

import (
	"errors"
	"regexp"
	"strings"
	"sync"

	"github.com/kidglove/kidglove/agent/internal/endpoint"
	"github.com/kidglove/kidglove/internal/provider"
)

// A dialect is where one service or model departs from the protocol that the others share.
type dialect struct {
	provider.Quirks
	toolsNeedNoReasoning bool // the model refuses tools unless reasoning_effort is "none"
	ollama               bool // the server is an Ollama, so its own routes are tried first
}

var reasoningModel = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(gpt-[5-9]|o[1-9]\b)`)
})

// dialectOf is the first guess at a server's dialect, before it has refused anything.
func dialectOf(p provider.Provider, e *endpoint.Endpoint) *dialect {
	d := &dialect{
		Quirks:               p.Quirks,
		toolsNeedNoReasoning: strings.HasPrefix(e.Model, "gpt-5.6"),
		ollama:               p.Protocol == provider.Ollama,
	}
	// The name openai also stands for any other service, so the address and the model say which one it is.
	if p.Name == "openai" && !reasoningModel().MatchString(e.Model) {
		owner, _ := provider.AtHost(e.Host())
		d.Quirks = owner.Quirks
	}
	return d
}

// corrected returns the dialect that a refusal asks for, which is d if it asks for no other.
// Gateways and new models have names from which their demands cannot be told beforehand.
func (d dialect) corrected(err error) dialect {
	refusal, ok := errors.AsType[*endpoint.StatusError](err)
	if !ok || refusal.Status/100 != 4 {
		return d
	}
	said := refusal.Error()
	switch {
	case strings.Contains(said, "reasoning_effort to 'none'"):
		d.toolsNeedNoReasoning = true
	case strings.Contains(said, "'max_completion_tokens' instead"):
		d.CompletionTokens = true
	case strings.Contains(said, "response_format") && strings.Contains(said, `type: "object"`):
		d.ObjectSchemas = true
	case strings.Contains(said, "response_format type is unavailable"):
		d.NoSchemas = true
	}
	return d
}
