package compat

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/kidglove/kidglove/agent"
	"github.com/kidglove/kidglove/internal/disk"
)

// ownState is the workspace's part of the state folder. The rule is part of the
// format, so it is written out here and not taken from the code under test.
func (r *rig) ownState() string {
	key := r.workspace
	if runtime.GOOS == "windows" || runtime.GOOS == "darwin" {
		key = strings.ToLower(key)
	}
	return filepath.Join(r.state, "workspaces", fmt.Sprintf("%.12x", sha256.Sum256([]byte(key))))
}

// eachStored runs a test on a copy of each folder that an earlier binary wrote.
func eachStored(t *testing.T, test func(t *testing.T, r *rig, dir string)) {
	eachPart(t, ".", test)
}

// eachPart is like eachStored for a part of those folders, where they have it.
func eachPart(t *testing.T, part string, test func(t *testing.T, r *rig, dir string)) {
	dirs, err := filepath.Glob(filepath.Join("testdata", "stored", "*", part))
	if err != nil || len(dirs) == 0 {
		t.Fatalf("no folder has the part %s: %v", part, err)
	}
	for _, dir := range dirs {
		t.Run(strings.Join(strings.Split(filepath.ToSlash(dir), "/")[2:], "-"), func(t *testing.T) {
			dir, err := filepath.Abs(dir)
			must(t, err)
			r := newRig(t)
			r.env = append(r.env, "KIDGLOVE_LIMIT=history-days=36500") // or the first commit would drop it as too old
			must(t, os.CopyFS(r.workspace, os.DirFS(filepath.Join(dir, "last"))))
			must(t, os.CopyFS(r.ownState(), os.DirFS(filepath.Join(dir, "state"))))
			r.claimFolder()
			test(t, r, dir)
		})
	}
}

func (r *rig) identity() string {
	folder, err := disk.OpenFolder(r.workspace)
	must(r.t, err)
	defer folder.Close()
	return folder.Identity()
}

// claimFolder makes the stored state that of the rig's folder, which would otherwise be taken for a copy.
func (r *rig) claimFolder() {
	if stored, ok := contents(r.t, r.ownState())["folder.json"]; ok {
		stored = regexp.MustCompile(`"identity":"[^"]*"`).ReplaceAllLiteralString(stored, `"identity":"`+r.identity()+`"`)
		must(r.t, os.WriteFile(filepath.Join(r.ownState(), "folder.json"), []byte(stored), 0o600))
	}
}

// contents maps each file to its bytes, and each folder, with a slash, to none.
func contents(t *testing.T, dir string) map[string]string {
	all, files := map[string]string{}, os.DirFS(dir)
	must(t, fs.WalkDir(files, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			all[path+"/"] = ""
			return err
		}
		data, err := fs.ReadFile(files, path)
		all[path] = string(data)
		return err
	}))
	return all
}

func (r *rig) wantFilesOf(dir string) {
	r.t.Helper()
	if got, want := contents(r.t, r.workspace), contents(r.t, dir); !maps.Equal(got, want) {
		r.t.Errorf("BREAK: the workspace has %q, want %q", got, want)
	}
}

func wantInOrder(t *testing.T, text string, parts ...string) {
	t.Helper()
	rest, found := text, false
	for _, part := range parts {
		_, rest, found = strings.Cut(rest, part)
		if !found {
			t.Errorf("BREAK: %q is missing or out of place in:\n%s", part, text)
			return
		}
	}
}

// history has a line for each change: its number, its label, its files and the change that undid it.
func (r *rig) history() (lines []string) {
	type change struct {
		ID       int
		Label    string
		Files    []string
		UndoneBy int `json:"undone_by"`
	}
	listed := decode[struct{ Data struct{ Changes []change } }](r.t, r.run("call", "--json", "history"))
	for _, c := range listed.Data.Changes {
		lines = append(lines, fmt.Sprint(c))
	}
	return lines
}

func TestStoredHistoryIsListed(t *testing.T) {
	eachStored(t, func(t *testing.T, r *rig, _ string) {
		got := r.history()
		want := []string{
			"{7 undo 6 [final.md] 0}",
			"{6 write_file final.md [final.md] 7}",
			"{5 execute_command: echo built>build.txt&& echo signed>>final.md [build.txt final.md] 0}",
			"{4 delete_file old [old old/100% 旧.md] 0}",
			"{3 move_file draft.md [final.md] 0}",
			"{2 edit_file gbk.txt [gbk.txt] 0}",
			"{1 write_file reports/week.md [reports reports/week.md] 0}",
		}
		if !slices.Equal(got, want) {
			t.Errorf("BREAK: history is\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
		}
		for id, parts := range map[string][]string{
			"1": {"reports/week.md", "+# 周报"},
			"2": {"gbk.txt", "-今天的工作正在进行。", "+今天的工作已经完成。"},
			"3": {"draft.md", "final.md"},
			"4": {"old/100% 旧.md", "-An old note."},
			"5": {"build.txt", "+built", "final.md", "+signed"},
			"6": {"-A draft.", "+a mistake"},
			"7": {"-a mistake", "+A draft."},
		} {
			wantInOrder(t, r.run("diff", id), parts...)
		}
	})
}

func TestStoredHistoryIsUndone(t *testing.T) {
	t.Run("at once", func(t *testing.T) {
		eachStored(t, func(_ *testing.T, r *rig, dir string) {
			r.run("undo", "1", "--and-later")
			r.wantFilesOf(filepath.Join(dir, "first"))
			r.run("undo", "8")
			r.wantFilesOf(filepath.Join(dir, "last"))
		})
	})
	t.Run("step by step", func(t *testing.T) {
		eachStored(t, func(_ *testing.T, r *rig, dir string) {
			r.shell("echo later>>final.md") // meets the stored capture
			for range 5 {
				r.run("undo")
			}
			r.run("undo", "--run") // finds change 1 by its author
			r.wantFilesOf(filepath.Join(dir, "first"))
		})
	})
}

func TestStoredConversationIsSentWhole(t *testing.T) {
	for _, flag := range []string{"--continue", "--conversation=周报"} {
		t.Run(flag, func(t *testing.T) {
			eachStored(t, func(t *testing.T, r *rig, _ string) {
				requests := r.script(saying("Done."))
				r.run("run", flag, "--model", "openai/scripted", "--tools", "read_file", "Go on.")
				// Printed maps are sorted, so the order of JSON fields does not matter.
				sent := decode[struct{ Messages []any }](t, string(<-requests)).Messages
				wantInOrder(t, fmt.Sprint(sent[1:]),
					"The user had the weekly report started.", "reports/week.md", "看看进展。", "role:user",
					"reasoning_content:Both files matter.", "role:assistant",
					"gbk.txt", "name:read_file", "id:read_file-0", "missing.txt", "id:read_file-1", "dot.png", "id:read_file-2",
					"今天的工作正在进行。", "role:tool tool_call_id:read_file-0",
					"not_found:", "role:tool tool_call_id:read_file-1",
					"role:tool tool_call_id:read_file-2",
					"一切正常。", "role:assistant", "Go on.", "role:user")
			})
		})
	}
}

// A Chat Completions endpoint is sent neither a result's image nor its mark of failure.
func TestStoredConversationOpensInTheLibrary(t *testing.T) {
	eachStored(t, func(t *testing.T, r *rig, _ string) {
		for path, data := range contents(t, r.ownState()) {
			if strings.HasPrefix(path, "conversations/") && strings.HasSuffix(path, ".json") {
				m, dot := decode[agent.Conversation](t, data).Messages, contents(t, r.workspace)["dot.png"]
				if len(m) != 6 || !m[3].Failed || m[4].Image == nil || m[4].Image.MediaType != "image/png" || string(m[4].Image.Data) != dot {
					t.Errorf("BREAK: the messages are %+v", m)
				}
				return
			}
		}
		t.Error("no conversation is stored")
	})
}

func TestStoredConfigIsRead(t *testing.T) {
	eachStored(t, func(t *testing.T, r *rig, dir string) {
		r.env = append(r.env, "KIDGLOVE_CONFIG="+filepath.Join(dir, "config.yaml"))
		requests := r.script(
			calling("", "read_file", `{"file_path": "build.txt"}`, `{"file_path": "final.md"}`),
			calling("", "execute_command", `{"command": "echo forbidden"}`, `{"command": "echo allowed>allowed.txt"}`),
		)
		events, _ := output(r.command("run", "--json", "Try the rules."))
		wantInOrder(t, events, `"code":"denied"`, `"code":"denied"`, `"changed_files":["allowed.txt"]`, `"steps":2`)
		wantInOrder(t, events, `"next_offset":2`)
		wantInOrder(t, events, "--max-steps")
		if len(requests) == 0 {
			t.Fatal("BREAK: the model was not asked")
		}
		request := decode[struct {
			Model string
			Tools []any
		}](t, string(<-requests))
		if request.Model != "from-config" || len(request.Tools) != 2 {
			t.Errorf("BREAK: the model is %q, with %d tools", request.Model, len(request.Tools))
		}
	})
}

// A file of a new kind fails this test until it has a version, and a row here.
func TestStoredFilesCarryVersions(t *testing.T) {
	formats := map[string]string{ // from a file's path to how it starts
		`^\d+-\d+\.log$`:             `^kidglove log \d\d\n`,
		`^conversations/.*\.json$`:   `^\{"version":\d+,`,
		`^folder\.json$`:             `^\{"version":\d+,`,
		`^capture/index$`:            `^kidglove capture \d\d`,
		`^capture/blobs$`:            ``, // read only through its index
		`^index/\d+-[a-z0-9-]+\.db$`: `^SQLite`,
	}
	r := newRig(t)
	must(t, os.CopyFS(r.workspace, firstFiles(t)))
	r.work()
	r.run("call", "retrieve", "query=draft")
	stored := contents(t, r.ownState())
	maps.DeleteFunc(stored, func(_, data string) bool { return data == "" }) // folders and locks
	for name, start := range formats {
		before := len(stored)
		maps.DeleteFunc(stored, func(path, data string) bool {
			return regexp.MustCompile(name).MatchString(path) && regexp.MustCompile(start).MatchString(data)
		})
		if len(stored) == before {
			t.Errorf("no file matches %s and starts with %s", name, start)
		}
	}
	for path, data := range stored {
		t.Errorf("%s has no known version: %.40q", path, data)
	}
}
