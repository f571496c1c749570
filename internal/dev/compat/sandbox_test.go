package compat

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// recordSandbox keeps both sides of a sandbox with unpulled work. Package backend/sandbox takes it up in its tests.
func (r *rig) recordSandbox(dir string) {
	address := os.Getenv("KIDGLOVE_TEST_BACKEND")
	if !strings.HasPrefix(address, "podman://") {
		r.t.Fatal("a sandbox is recorded with Podman: run the test through scripts/engine.sh podman")
	}
	podman := func(args ...string) string {
		out, err := output(exec.CommandContext(r.t.Context(), "podman", args...))
		must(r.t, err)
		return out
	}
	r.env = append(os.Environ(), "KIDGLOVE_STATE_DIR="+r.state, "KIDGLOVE_CONFIG=off") // Podman needs its own variables
	inside := func(args ...string) { r.run(append([]string{"--sandbox", "one"}, args...)...) }
	inside("--backend", address, "--deny", "dot.png",
		"call", "edit_file", "file_path=gbk.txt", "old_str=正在进行", "new_str=已经完成")
	defer r.run("sandbox", "rm", "--yes", "one")
	inside("call", "execute_command", "command=echo built>build.txt; rm -r old")
	inside("call", "write_file", "file_path=draft.md", "content=a mistake")

	record := []byte(contents(r.t, r.state)["sandboxes/one.json"])
	must(r.t, os.WriteFile(filepath.Join(dir, "one.json"), record, 0o644))
	var guest struct{ Guest string }
	must(r.t, json.Unmarshal(record, &guest))
	// A guest answers any greeting with its own, and then fails.
	greeting := podman("exec", "kidglove-one", "sh", "-c", "echo | "+guest.Guest+" guest /workspace /tmp | head -1")
	must(r.t, os.WriteFile(filepath.Join(dir, "greeting"), []byte(greeting), 0o644))
	podman("cp", "kidglove-one:/workspace", filepath.Join(dir, "last"))
	state := strings.TrimSpace(podman("exec", "kidglove-one", "sh", "-c", "echo /kidglove/state/workspaces/*"))
	podman("cp", "kidglove-one:"+state, filepath.Join(dir, "state"))
}
