//go:build unix

package memory_test

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/kidglove/kidglove"
	"github.com/kidglove/kidglove/backend/memory"
)

func TestLoadKeepsPipesAndHardLinks(t *testing.T) {
	ctx, dir := t.Context(), t.TempDir()
	at := func(name string) string { return filepath.Join(dir, name) }
	err := errors.Join(os.WriteFile(at("a"), nil, 0o644), os.Link(at("a"), at("b")), syscall.Mkfifo(at("pipe"), 0o644))
	if err != nil {
		t.Fatal(err)
	}
	ws, err := memory.Load(dir, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer ws.Close()
	if info, err := ws.Lstat(ctx, "a"); err != nil || info.Links != 2 {
		t.Errorf("the hard link: %+v, %v", info, err)
	}
	if info, err := ws.Lstat(ctx, "pipe"); err != nil || info.Type != kidglove.TypeOther {
		t.Errorf("the pipe: %+v, %v", info, err)
	}
	if _, err := ws.ReadFile(ctx, "pipe"); err == nil {
		t.Error("the pipe was read")
	}
	if _, err := ws.WriteFile(ctx, "pipe", nil); err == nil {
		t.Error("the pipe was replaced")
	}
}
