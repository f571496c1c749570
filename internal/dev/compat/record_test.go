package compat

import (
	"bytes"
	"flag"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
)

var (
	record   = flag.String("record", "", "add to testdata/stored/`NAME` the parts that it lacks")
	recorder = flag.String("program", "", "the `FILE` of a release's binary, to record with in place of today's")
)

// work makes one change of each kind, and a conversation with one message of each kind.
func (r *rig) work() {
	r.script(
		calling("A report is wanted.", "write_file", `{"file_path": "reports/week.md", "content": "# 周报\n"}`),
		saying("It is written."),
		saying("The user had the weekly report started."),
		calling("Both files matter.", "read_file", `{"file_path": "gbk.txt"}`, `{"file_path": "missing.txt"}`, `{"file_path": "dot.png"}`),
		saying("一切正常。"),
	)
	chat := r.command("chat", "--unconfined", "--model", "openai/scripted", "--conversation", "周报")
	chat.Stdin = strings.NewReader("Start the report.\n/compact\n看看进展。\n")
	_, err := output(chat)
	must(r.t, err)

	r.run("call", "edit_file", "file_path=gbk.txt", "old_str=正在进行", "new_str=已经完成")
	r.run("call", "move_file", "source=draft.md", "destination=final.md")
	r.run("call", "delete_file", "file_path=old", "recursive=true")
	r.shell("echo built>build.txt&& echo signed>>final.md")
	r.run("call", "write_file", "file_path=final.md", "content=a mistake")
	r.run("undo")
}

func firstFiles(t *testing.T) fstest.MapFS {
	var dot bytes.Buffer
	must(t, png.Encode(&dot, image.NewGray(image.Rect(0, 0, 1, 1))))
	return fstest.MapFS{
		// 今天的工作正在进行。
		"gbk.txt":       {Data: []byte("\xbd\xf1\xcc\xec\xb5\xc4\xb9\xa4\xd7\xf7\xd5\xfd\xd4\xda\xbd\xf8\xd0\xd0\xa1\xa3\r\n")},
		"draft.md":      {Data: []byte("A draft.\n")},
		"old/100% 旧.md": {Data: []byte("An old note.\n")},
		"dot.png":       {Data: dot.Bytes()},
	}
}

// TestRecord needs Linux, strace and Podman. It leaves out config.yaml, which a user writes:
// copy the last one, and add the new keys.
func TestRecord(t *testing.T) {
	if *record == "" {
		t.Skip("-record names no folder")
	}
	// The first part is the folder itself, and the others are folders in it.
	for _, part := range []struct {
		name   string
		record func(r *rig, dir string)
	}{
		{".", (*rig).recordWork},
		{"renaming", (*rig).recordCrashWhileRenaming},
		{"committed", (*rig).recordCrashAfterCommit},
		{"stranded", (*rig).recordStranded},
		{"overlapped", (*rig).recordOverlaps},
		{"guided", (*rig).recordGuided},
		{"indexed", (*rig).recordIndex},
		{"sandbox", (*rig).recordSandbox},
	} {
		t.Run(part.name, func(t *testing.T) {
			dir := filepath.Join("testdata", "stored", *record, part.name)
			if _, err := os.Stat(dir); err == nil {
				t.Skip("it exists, and is never rewritten")
			}
			r, made := newRig(t), t.TempDir()
			must(t, os.CopyFS(r.workspace, firstFiles(t)))
			part.record(r, made)
			must(t, os.CopyFS(dir, os.DirFS(made)))
		})
	}
}

func (r *rig) recordWork(dir string) {
	r.work()
	must(r.t, os.CopyFS(filepath.Join(dir, "first"), firstFiles(r.t)))
	r.keep(dir)
}

// keep copies the workspace and its state into a fixture.
func (r *rig) keep(dir string) {
	must(r.t, os.CopyFS(filepath.Join(dir, "last"), os.DirFS(r.workspace)))
	must(r.t, os.CopyFS(filepath.Join(dir, "state"), os.DirFS(r.ownState())))
}
