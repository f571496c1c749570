package local_test

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/kidglove/kidglove"
)

// Two processes commit generations, and are killed now and then, while this one reads.
func TestReadsBesideOtherProcessesSeeWholeCommits(t *testing.T) {
	base, random := t.TempDir(), rand.New(rand.NewPCG(2, 2))
	ws := openIn(t, base)
	defer ws.Close()
	seen := 0
	for range 5 {
		writers := []writer{startWriter(t, base), startWriter(t, base)}
		for _, w := range writers {
			go func() { _, _ = io.Copy(io.Discard, w.output) }()
		}
		for _, w := range writers {
			for until := seen + 2 + random.IntN(8); seen < until; {
				seen = checkGeneration(t, ws, seen, random)
			}
			_ = w.Process.Kill()
			_ = w.Wait()
		}
	}
}

// checkGeneration reads a file between two reads of the count, which it returns. If that has not moved, the
// file is as that generation has it. The count never falls below least.
func checkGeneration(t *testing.T, ws *kidglove.Workspace, least int, random *rand.Rand) int {
	tx := ws.Begin()
	defer tx.Rollback()
	first, err := count(t.Context(), []kidglove.Files{ws, tx}[random.IntN(2)])
	must(t, err)
	name := fmt.Sprintf("moved-%d/%d", first+random.IntN(2), random.IntN(4))
	data, readErr := []kidglove.Files{ws, tx}[random.IntN(2)].ReadFile(t.Context(), name)
	second, err := count(t.Context(), ws)
	must(t, err)
	want, exists := generation(first)[name]
	isRight := string(data) == want && (exists && readErr == nil || !exists && errors.Is(readErr, fs.ErrNotExist))
	if first < least || second < first || first == second && !isRight {
		t.Fatalf("after %d, the count was %d and %d, and between them %s had %.12q, %v", least, first, second, name, data, readErr)
	}
	if readErr != nil && strings.Contains(readErr.Error(), ".kidglove-tmp") {
		t.Fatalf("a read named a temporary entry: %v", readErr)
	}
	return second
}
