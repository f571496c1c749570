package llama

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/cpu"
)

const (
	serverVariable = "KIDGLOVE_LLAMA_SERVER"
	ollamaVariable = "KIDGLOVE_OLLAMA"
)

// An Engine is a program that runs models: llama.cpp's llama-server, or Ollama.
type Engine struct {
	Program string
	Ollama  bool
	// Slow is set for a llama-server that uses neither a GPU nor the vector instructions that this processor has.
	Slow bool

	named bool // an environment variable names it, so no other engine may be used in its place
}

// Name returns the engine's usual name, whatever its program is called.
func (e Engine) Name() string {
	if e.Ollama {
		return "Ollama"
	}
	return "llama-server"
}

// Warning says that the engine is slow and what to do about it. It is empty for a fast engine.
func (e Engine) Warning() string {
	if !e.Slow {
		return ""
	}
	text := e.Program + " does not use this processor's vector instructions (AVX2), which makes it several times slower.\n"
	if e.named {
		text += "Unset " + serverVariable + ", or point it to a faster build. "
	}
	return text + "To get a faster engine:\n  " + installCommand(runtime.GOOS)
}

// FindEngine returns the engine that an environment variable names, or else the fastest one
// on PATH. If there is none, the error says how to install one.
func FindEngine(ctx context.Context) (Engine, error) {
	if named := os.Getenv(serverVariable); named != "" {
		program, err := exec.LookPath(named)
		if err != nil {
			return Engine{}, fmt.Errorf("%s must be the path of the llama-server program: %w", serverVariable, err)
		}
		return Engine{Program: program, Slow: isSlow(ctx, program), named: true}, nil
	}
	if named := os.Getenv(ollamaVariable); named != "" {
		program, err := exec.LookPath(named)
		if err != nil {
			return Engine{}, fmt.Errorf("%s must be the path of the ollama program: %w", ollamaVariable, err)
		}
		return Engine{Program: program, Ollama: true, named: true}, nil
	}
	server, serverErr := exec.LookPath("llama-server")
	if serverErr == nil && !isSlow(ctx, server) {
		return Engine{Program: server}, nil
	}
	if ollama, err := exec.LookPath("ollama"); err == nil {
		return Engine{Program: ollama, Ollama: true}, nil
	}
	if serverErr == nil {
		return Engine{Program: server, Slow: true}, nil
	}
	return Engine{}, fmt.Errorf("the local model needs llama.cpp or Ollama, and neither llama-server nor ollama is on PATH. "+
		"Install one:\n  %s\nor set %s or %s to the program's path",
		installCommand(runtime.GOOS), serverVariable, ollamaVariable)
}

// engineFor returns the engine to run m on. For a model of an unknown family it prefers even
// a slow llama-server to Ollama, which would have to guess the chat template.
func engineFor(ctx context.Context, m model) (Engine, error) {
	engine, err := FindEngine(ctx)
	if err != nil {
		return engine, err
	}
	mustGuessTemplate := engine.Ollama && m.family == nil
	if !mustGuessTemplate || engine.named {
		return engine, nil
	}
	// FindEngine chose Ollama, so a llama-server on PATH is a slow one.
	if server, err := exec.LookPath("llama-server"); err == nil {
		return Engine{Program: server, Slow: true}, nil
	}
	return engine, nil
}

func installCommand(goos string) string {
	switch goos {
	case "windows":
		return "winget install llama.cpp    (then open a new terminal)"
	case "darwin":
		return "brew install llama.cpp"
	default:
		return "conda install -c conda-forge 'ollama=*=cpu*'    (or: brew install llama.cpp)"
	}
}

// hasAVX2 is false on Arm, where every build uses the vector instructions.
var hasAVX2 = cpu.X86.HasAVX2

var (
	processorFeatures = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`system_info:.*\bCPU : .*`)
	})
	// gpuDevice matches only a device with memory, since --list-devices also lists a BLAS library, with none.
	gpuDevice = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?m)^\s+\w+: .*\([1-9]\d* MiB`)
	})
)

// isSlow reports whether a llama-server uses neither a GPU nor this processor's AVX2.
// A server that does not say what it was built for counts as fast.
func isSlow(ctx context.Context, program string) bool {
	if !hasAVX2 {
		return false
	}
	port, err := freePort()
	if err != nil {
		return false
	}
	// No flag prints the features. The server logs them as it starts, and then exits because it has no model.
	log := output(ctx, program, "--verbose", "--model", os.DevNull, "--host", loopback, "--port", port)
	features := processorFeatures().FindString(log)
	if features == "" || strings.Contains(features, "AVX2 = 1") {
		return false
	}
	return !gpuDevice().MatchString(output(ctx, program, "--list-devices"))
}

// output returns what a program printed, however it ended.
func output(ctx context.Context, program string, args ...string) string {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.WaitDelay = time.Second
	text, _ := cmd.CombinedOutput()
	return string(text)
}
