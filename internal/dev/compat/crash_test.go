package compat

import (
	"bytes"
	endian "encoding/binary"
	"hash/crc32"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
)

const crashedChanges = `{"changes": [
	{"op": "edit", "file_path": "gbk.txt", "old_str": "正在进行", "new_str": "已经完成"},
	{"op": "move", "file_path": "draft.md", "destination": "final.md"},
	{"op": "delete", "file_path": "old"},
	{"op": "write", "file_path": "new.txt", "content": "new\n"}]}`

// crash has strace kill the binary in the middle of a commit, when it is about to make a system call.
func (r *rig) crash(call string, filter ...string) {
	args := []string{"-f", "-qq", "-e", "trace=" + call, "-e", "inject=" + call + ":signal=KILL"}
	args = slices.Concat(args, filter, []string{r.program(), "call", "apply_changes", crashedChanges})
	cmd := exec.CommandContext(r.t.Context(), "strace", args...)
	cmd.Dir, cmd.Env = r.workspace, r.env
	if _, err := output(cmd); err == nil || !strings.Contains(err.Error(), "killed by SIGKILL") {
		r.t.Fatal("the commit was not cut short:", err)
	}
}

func (r *rig) recordCrashWhileRenaming(dir string) {
	r.crash("renameat2", "-P", "new.txt")
	r.keep(dir)
}

func (r *rig) recordCrashAfterCommit(dir string) {
	r.crash("unlinkat", "-P", "100% 旧.md")
	r.keep(dir)
}

// recordStranded lets another folder take the path of one in which a commit was cut short.
func (r *rig) recordStranded(dir string) {
	r.crash("renameat2", "-P", "new.txt")
	must(r.t, os.Rename(r.workspace, filepath.Join(dir, "last")))
	must(r.t, os.Mkdir(r.workspace, 0o755))
	r.run("call", "ls")
	must(r.t, os.CopyFS(filepath.Join(dir, "state"), os.DirFS(r.ownState())))
}

// claimCrash makes a stored crash one of the rig's folder. An intent names its folder
// by the inode, and nothing is recovered in a copy, which a fixture always is.
func (r *rig) claimCrash() {
	if runtime.GOOS == "windows" {
		r.t.Skip("the stored crashes have Unix's modes")
	}
	for path := range contents(r.t, r.workspace) {
		mode := os.FileMode(0o644) // whatever the umask
		if strings.HasSuffix(path, "/") {
			mode = 0o755
		}
		must(r.t, os.Chmod(filepath.Join(r.workspace, path), mode))
	}
	claim := func(intent []byte) []byte {
		return regexp.MustCompile(`"root":"[^"]*"`).ReplaceAll(intent, []byte(`"root":"`+r.identity()+`"`))
	}
	for path, data := range contents(r.t, r.ownState()) {
		file := filepath.Join(r.ownState(), path)
		switch {
		case strings.HasPrefix(path, "stranded-"):
			must(r.t, os.WriteFile(file, claim([]byte(data)), 0o600))
		case strings.HasSuffix(path, ".log"):
			must(r.t, os.WriteFile(file, withLastIntent([]byte(data), claim), 0o600))
		}
	}
}

// withLastIntent returns a log with its last intent changed. It follows docs/storage.md, and not the code under test.
func withLastIntent(log []byte, change func([]byte) []byte) []byte {
	const trailerSize, kindAndNumber = 21, 9
	le := endian.LittleEndian
	trailer := log[len(log)-trailerSize:]
	start := len(log) - trailerSize - int(le.Uint32(trailer[kindAndNumber:]))
	before, payload := bytes.Clone(log[:start]), log[start:len(log)-trailerSize]
	if trailer[0] == 'I' {
		payload = change(payload)
	} else {
		before = withLastIntent(before, change)
	}
	trailer = le.AppendUint32(bytes.Clone(trailer[:kindAndNumber]), uint32(len(payload)))
	trailer = le.AppendUint32(trailer, crc32.ChecksumIEEE(payload))
	end := uint32(len(before) + len(payload) + trailerSize)
	trailer = le.AppendUint32(trailer, crc32.Update(end, crc32.IEEETable, trailer))
	return slices.Concat(before, payload, trailer)
}

func TestStoredCrashWhileRenamingIsRolledBack(t *testing.T) {
	eachPart(t, "renaming", func(_ *testing.T, r *rig, dir string) {
		r.claimCrash()
		r.run("call", "ls")
		r.wantFilesOf(filepath.Join(dir, "..", "first"))
	})
}

func TestStoredCrashAfterCommitIsFinished(t *testing.T) {
	eachPart(t, "committed", func(t *testing.T, r *rig, dir string) {
		r.claimCrash()
		wantInOrder(t, r.run("call", "read_file", "file_path=gbk.txt"), "今天的工作已经完成。")
		paths := slices.Sorted(maps.Keys(contents(t, r.workspace)))
		if !slices.Equal(paths, []string{"./", "dot.png", "final.md", "gbk.txt", "new.txt"}) {
			t.Errorf("BREAK: the workspace has %q", paths)
		}
		r.run("undo")
		r.wantFilesOf(filepath.Join(dir, "..", "first"))
	})
}

func TestStoredStrandedCrashIsRolledBack(t *testing.T) {
	eachPart(t, "stranded", func(t *testing.T, r *rig, dir string) {
		r.claimCrash()
		formerPath := filepath.Join(filepath.Dir(r.ownState()), strings.Repeat("0", 24))
		must(t, os.Rename(r.ownState(), formerPath))
		r.run("call", "ls")
		r.wantFilesOf(filepath.Join(dir, "..", "first"))
	})
}
