package llama

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

type object = map[string]any

// ollamaName matches the names that Ollama accepts for a model.
var ollamaName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\w[\w.-]{0,79}$`)
})

// startOllama runs an Ollama that shares nothing with the user's own: not its port, its models or its account.
func (s *Server) startOllama(ctx context.Context, m model, o Options) error {
	home, err := claimOllamaHome()
	if err != nil {
		return fmt.Errorf("cannot make a folder for Ollama: %w", err)
	}
	s.cleanUp = home.release
	digest, err := home.addModel(ctx, m.path, o.Progress)
	if err != nil {
		return fmt.Errorf("cannot hand %s to Ollama: %w", m.name, err)
	}

	cmd := exec.Command(s.Engine.Program, "serve")
	cmd.Env = append(os.Environ(),
		"HOME="+home.dir, "USERPROFILE="+home.dir,
		"OLLAMA_MODELS="+home.models(),
		"OLLAMA_NOPRUNE=1", // or Ollama would delete the model's file, which nothing refers to yet
		"OLLAMA_HOST="+s.origin,
		"OLLAMA_ORIGINS=",
		"OLLAMA_NO_CLOUD=1",
		"OLLAMA_KEEP_ALIVE=-1",
		"OLLAMA_NUM_PARALLEL=1",
		"OLLAMA_CONTEXT_LENGTH="+strconv.Itoa(o.ContextTokens),
	)
	s.process, err = startProcess(cmd)
	if err != nil {
		return fmt.Errorf("cannot start %s: %w", s.Engine.Program, err)
	}
	if err := s.await(ctx, "/api/version", &object{}); err != nil {
		return err
	}
	if !ollamaName().MatchString(s.Model) {
		s.Model = "model"
	}
	err = s.loadIntoOllama(ctx, m, digest, o)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case err != nil:
		return s.errorWithLog(fmt.Sprintf("could not load %s (%v); %s", m.name, err, loadAdvice))
	}
	return nil
}

// loadIntoOllama registers the model, notes what Ollama makes of it, and loads it into memory.
func (s *Server) loadIntoOllama(ctx context.Context, m model, digest string, o Options) error {
	if err := s.call(ctx, loadTimeout, "/api/create", ollamaModel(s.Model, m, digest, o), &object{}); err != nil {
		return err
	}
	var shown struct {
		Template     string   `json:"template"`
		Capabilities []string `json:"capabilities"`
		Info         object   `json:"model_info"`
	}
	if err := s.call(ctx, loadTimeout, "/api/show", object{"model": s.Model}, &shown); err != nil {
		return err
	}
	s.lacksTemplate = shown.Template == "{{ .Prompt }}"
	s.lacksTools = shown.Capabilities != nil && !slices.Contains(shown.Capabilities, "tools")
	s.ContextTokens = o.ContextTokens
	contextKey := fmt.Sprint(shown.Info["general.architecture"], ".context_length")
	if trained, ok := shown.Info[contextKey].(float64); ok {
		s.ContextTokens = min(s.ContextTokens, int(trained))
	}
	// A request without a prompt only loads the model. These settings must match those of later
	// requests, or Ollama would load the model again.
	load := object{"model": s.Model, "stream": false, "shift": false, "options": object{"num_ctx": s.ContextTokens}}
	return s.call(ctx, loadTimeout, "/api/generate", load, &object{})
}

// ollamaModel returns the request that creates a model from the file with that digest.
func ollamaModel(name string, m model, digest string, o Options) object {
	parameters := object{
		"num_ctx": o.ContextTokens,
		// Ollama's default penalises tokens that came shortly before, which keeps the model from
		// copying a name or a number exactly.
		"repeat_penalty": 1,
	}
	for setting, value := range m.sampling(o.Guided) {
		parameters[setting] = value
	}
	request := object{
		"model":      name,
		"stream":     false,
		"files":      object{"model.gguf": "sha256:" + digest},
		"parameters": parameters,
	}
	if m.family != nil {
		request["template"] = strings.ReplaceAll(chatMLTemplate, "NO_THINKING", m.family.noThinking)
	}
	return request
}
