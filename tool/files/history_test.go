package files_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/kidglove/kidglove"
	"github.com/kidglove/kidglove/backend/memory"
	"github.com/kidglove/kidglove/tool"
	"github.com/kidglove/kidglove/tool/files"
)

func TestOverwriteGuardAfterUndo(t *testing.T) {
	for story, want := range map[string]string{
		"read edit undo":           "",
		"read edit undo redo":      "",
		"edit read undo":           "",
		"read other undo":          "",
		"read move undo":           "",
		"read move undo save":      "conflict",
		"read edit undo save":      "conflict",
		"read save edit undo":      "conflict",
		"read save move undo":      "conflict",
		"read edit move rollback":  "",
		"read other other undo":    "conflict",
		"read edit rehearse":       "",
		"read edit rehearse other": "conflict",
	} {
		t.Run(story, func(t *testing.T) {
			d, file := newDesk(t, nil), "d/f.txt"
			d.put(file, "x\n")
			edit := args{"file_path": file, "old_str": "x", "new_str": "x+"}
			steps := map[string]func(){
				"read":     func() { d.ok("read_file", args{"file_path": file}) },
				"edit":     func() { d.ok("edit_file", edit) },
				"other":    func() { d.again(nil).ok("edit_file", edit) },
				"save":     func() { d.put(file, "x mine\n") },
				"move":     func() { d.ok("move_file", args{"source": "d", "destination": "e"}) },
				"undo":     func() { d.ok("undo", nil, "Undid change") },
				"redo":     func() { d.ok("undo", args{"id": 2}, "+x+") },
				"rollback": func() { d.ok("undo", args{"id": 1, "and_later": true}, "changes 1 to 2") },
				"rehearse": func() { d.ok("undo", args{"dry_run": true}, "Dry run", "-x+") },
			}
			for step := range strings.FieldsSeq(story) {
				steps[step]()
			}
			write := args{"file_path": file, "content": "new"}
			if want == "" {
				d.ok("write_file", write)
			} else {
				d.fails(want, "write_file", write)
			}
		})
	}
}

func TestHistoryOfAHugeChangeIsBounded(t *testing.T) {
	ws, err := memory.New(nil)
	d := desk{T: t, ws: ws}
	d.must(err)
	d.tools = files.Tools(ws, &files.Options{ResultChars: 2000})
	_, err = ws.Update(t.Context(), func(tx *kidglove.Tx) error {
		for i := range 2000 {
			d.must(tx.WriteFile(t.Context(), fmt.Sprintf("%d.txt", i), []byte("x\n")))
		}
		return nil
	})
	d.must(err)
	for _, result := range []data{
		d.ok("history", nil, " and 1990 more"),
		d.ok("history", args{"id": 1}, "created 0.txt: +1 -0\n", "2000 paths is too long"),
		d.ok("history", args{"id": 1, "path": "./999.txt"}, "+++ b/999.txt"),
		d.ok("undo", nil, "2000 paths", "deleted 0.txt: +0 -1\n", "more paths]"),
	} {
		if raw, _ := json.Marshal(result.Data); len(raw) > 4000 || len(result.Text) > 2000 {
			t.Errorf("%d bytes of data, %d of text", len(raw), len(result.Text))
		}
	}
	d.ok("history", args{"limit": 1}, "undo 1", "older changes")
	d.ok("history", nil, "[undone by 2]")
	d.fails("not_found", "undo", nil)
	d.fails("invalid_argument", "history", args{"id": -1})
}

func TestWhoHasHistory(t *testing.T) {
	ws, err := memory.New(&kidglove.Options{ReadOnly: true})
	if err != nil {
		t.Fatal(err)
	}
	tx := newDesk(t, nil).ws.Begin()
	defer tx.Rollback()
	has := func(set tool.Set, name string) bool { _, err := set.Only(name); return err == nil }
	if set := files.Tools(ws, nil); !has(set, "history") || has(set, "undo") {
		t.Error("a read-only workspace must offer history and no undo")
	}
	if set := files.Tools(tx, nil); has(set, "history") || has(set, "undo") {
		t.Error("a transaction must offer neither history nor undo")
	}
}
