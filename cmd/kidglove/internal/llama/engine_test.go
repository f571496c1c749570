package llama

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"
)

// What real builds of llama-server print.
const (
	plainBuild  = "I system_info: n_threads = 2 (n_threads_batch = 2) / 2 | CPU : SSE3 = 1 | LLAMAFILE = 1 | OPENMP = 1 |"
	vectorBuild = "I cmn  common_param: system_info: n_threads = 2 / 2 | CPU : SSE3 = 1 | AVX = 1 | AVX2 = 1 | F16C = 1 |"
	onlyBLAS    = "\nAvailable devices:\n  BLAS: MKL (0 MiB, 0 MiB free)"
	withGPU     = "\nAvailable devices:\n  Vulkan0: Radeon 780M (8192 MiB, 8000 MiB free)"
)

func TestChoosesTheFastestEngine(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the scripts need sh")
	}
	original := hasAVX2
	hasAVX2 = true
	t.Cleanup(func() { hasAVX2 = original })
	for name, c := range map[string]struct {
		server, variable     string
		ollama, ownFile      bool
		wantOllama, wantSlow bool
	}{
		"vector instructions":   {server: vectorBuild + onlyBLAS, ollama: true},
		"a GPU":                 {server: plainBuild + withGPU, ollama: true},
		"a silent server":       {server: "usage", ollama: true},
		"a slow server":         {server: plainBuild + onlyBLAS, ollama: true, wantOllama: true},
		"only a slow server":    {server: plainBuild + onlyBLAS, wantSlow: true},
		"only Ollama":           {ollama: true, ownFile: true, wantOllama: true},
		"an unknown template":   {server: plainBuild, ollama: true, ownFile: true, wantSlow: true},
		"a slow server by name": {server: plainBuild, ollama: true, variable: serverVariable, wantSlow: true},
		"Ollama by name":        {server: vectorBuild, ollama: true, ownFile: true, variable: ollamaVariable, wantOllama: true},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			t.Setenv("PATH", dir)
			for variable, program := range map[string]string{serverVariable: "llama-server", ollamaVariable: "ollama"} {
				t.Setenv(variable, "")
				if variable == c.variable {
					t.Setenv(variable, program)
				}
			}
			if c.server != "" {
				must(t, os.WriteFile(filepath.Join(dir, "llama-server"), []byte("#!/bin/sh\necho '"+c.server+"'\nexit 1\n"), 0o755))
			}
			if c.ollama {
				must(t, os.WriteFile(filepath.Join(dir, "ollama"), []byte("#!/bin/sh\n"), 0o755))
			}
			m := shortNames[defaultModel]
			if c.ownFile {
				m = model{}
			}
			engine, err := engineFor(t.Context(), m)
			must(t, err)
			if engine.Ollama != c.wantOllama || engine.Slow != c.wantSlow || strings.Contains(engine.Warning(), "AVX2") != c.wantSlow {
				t.Errorf("chose %+v, with the warning %q", engine, engine.Warning())
			}
		})
	}
}

// playOllama finds the model where Ollama would, and behaves as that file tells it to.
func playOllama() {
	time.AfterFunc(time.Minute, func() { os.Exit(1) }) // leave nothing behind if a test fails
	var script []byte
	http.HandleFunc("/api/version", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "{}") })
	http.HandleFunc("/api/create", func(w http.ResponseWriter, r *http.Request) {
		var request struct{ Files map[string]string }
		_ = json.NewDecoder(r.Body).Decode(&request)
		blob := strings.Replace(request.Files["model.gguf"], ":", "-", 1)
		script, _ = os.ReadFile(filepath.Join(os.Getenv("OLLAMA_MODELS"), "blobs", blob))
		fmt.Fprint(w, "{}")
	})
	http.HandleFunc("/api/show", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"template":"{{ .Prompt }}","model_info":{"general.architecture":"x","x.context_length":%d}}`, trainedTokens)
	})
	http.HandleFunc("/api/generate", func(w http.ResponseWriter, _ *http.Request) {
		if string(script) != "GGUF" {
			w.WriteHeader(http.StatusInternalServerError)
		}
		fmt.Fprint(w, `{"error":"needs more memory"}`)
	})
	panic(http.ListenAndServe(strings.TrimPrefix(os.Getenv("OLLAMA_HOST"), "http://"), nil))
}

func ollamaStandIn(t *testing.T, script string) string {
	file := standIn(t, script)
	t.Setenv(ollamaVariable, os.Getenv(serverVariable))
	t.Setenv(serverVariable, "")
	useCache(t)
	return file
}

func wantNoOllamaHome(t *testing.T) {
	t.Helper()
	homes, err := cacheFolder("ollama")
	must(t, err)
	if exists(filepath.Join(homes, "1")) {
		t.Error("Ollama's folder was left")
	}
}

func TestEachOllamaIsPrivate(t *testing.T) {
	file := ollamaStandIn(t, "GGUF")
	own := t.TempDir()
	t.Setenv("OLLAMA_MODELS", own)
	var said strings.Builder
	first, second := start(t, Options{Model: file, Progress: &said}), start(t, Options{Model: file, ContextTokens: 4096})
	if first.ContextTokens != trainedTokens || second.ContextTokens != 4096 || !ollamaName().MatchString(first.Model) {
		t.Errorf("servers %+v and %+v", first, second)
	}
	if !strings.Contains(said.String(), "does not recognise the chat template") {
		t.Errorf("said %q", &said)
	}
	must(t, first.Close())
	wantNoOllamaHome(t)
	if status(first.origin+"/api/version", "") != 0 || status(second.origin+"/api/version", "") != http.StatusOK {
		t.Error("want only the second to answer")
	}
	if entries, _ := os.ReadDir(own); len(entries) > 0 || !exists(file) {
		t.Error("the user's files were touched")
	}
}

func TestOllamaThatCannotLoadSaysWhy(t *testing.T) {
	_, err := Start(t.Context(), Options{Model: ollamaStandIn(t, "GGUF large")})
	wantError(t, err, "Ollama could not load", "needs more memory")
	wantNoOllamaHome(t)
}
