//go:build unix

package terminal_test

import (
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/kidglove/kidglove/tool/terminal"
)

// sh runs a line outside kidglove, and returns its output.
func (r *rig) sh(line string) string {
	r.Helper()
	cmd := exec.Command("sh", "-c", line)
	cmd.Dir = r.dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		r.Fatalf("%s: %v: %s", line, err, out)
	}
	return string(out)
}

func (r *rig) await(test string) {
	r.Helper()
	for deadline := time.Now().Add(time.Minute); r.sh(test+" && echo yes; true") == ""; time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.Fatalf("never: %s", test)
		}
	}
}

func brokenEdit(check string) args {
	return args{"changes": []args{{"op": "write", "file_path": "app.py", "content": "broken"}}, "check": check}
}

func TestFailedCheckLeavesARunningServersDatabase(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux and Windows can tell that a file is open for writing")
	}
	if _, err := exec.LookPath("python3"); err != nil && os.Getenv("CI") == "" {
		t.Skip("python3 is not installed")
	}
	for _, mode := range []string{"delete", "wal"} {
		r := open(t, terminal.Options{ApproveAll: true})
		r.put(".gitignore", "*.db*\n")
		r.put("app.py", "good")
		r.put("server.py", `import os, sqlite3, sys, time
db = sqlite3.connect("dev.db", isolation_level=None)
db.execute("pragma journal_mode=`+mode+`")
db.execute("create table t(n)")
for step in ("one", "two"):
    print("waiting", flush=True)
    while not os.path.exists("signals/" + step): time.sleep(.005)
    db.execute("insert into t values (?)", [step])
    open("signals/did-" + step, "w").close()
time.sleep(600)
`)
		r.sh("mkdir signals; echo '*' > signals/.gitignore")
		r.expect("execute_command", args{"command": "python3 server.py", "background": true})
		r.expect("job", args{"id": 1, "wait": 60}, "waiting")

		check := "touch signals/one; until [ -e signals/did-one ]; do sleep .01; done; false"
		r.expect("apply_changes", brokenEdit(check), "check_failed", "as change 2 (app.py)", "is writing there: dev.db")
		r.reads("app.py", "good")
		r.expect("write_file", args{"file_path": "dev.db", "content": "x"}, "busy: ")
		r.expect("delete_file", args{"path": "dev.db"}, "busy: ", "a running job")
		r.sh("touch signals/two")
		r.await("[ -e signals/did-two ]")
		rows := r.sh(`python3 -c 'import sqlite3; print(sqlite3.connect("dev.db").execute("select n from t").fetchall())'`)
		if rows != "[('one',), ('two',)]\n" {
			t.Errorf("in mode %s, the database has %s", mode, rows)
		}
	}
}

func TestLogThatIsOpenedForEachLineIsTheJobs(t *testing.T) {
	const loop = "n=0; while :; do n=$((n+1)); echo $n >> server.log; sleep .005; done"
	for _, job := range []string{loop, "sh serve.sh"} {
		r := open(t, terminal.Options{ApproveAll: true})
		r.put("app.py", "good")
		r.put("serve.sh", loop)
		r.expect("execute_command", args{"command": job, "background": true})
		r.await("[ -s server.log ]")
		check := `n=$(cat *.log | wc -l); until [ $(cat *.log | wc -l) -gt $n ]; do sleep .01; done; false`
		r.expect("apply_changes", brokenEdit(check), "check_failed", "(app.py)", "is writing there: server.log")
		r.reads("app.py", "good")

		// What a command appends to a file that it names is its own.
		r.put("notes", "saved by a person\n")
		r.expect("execute_command", args{"command": "echo more >> notes"}, "modified notes")
		r.expect("undo", args{}, "Undid")
		r.reads("notes", "saved by a person\n")

		r.expect("job", args{"id": 1, "kill": true})
		r.reads("server.log", r.sh("seq $(wc -l < server.log)"))
	}
}

func TestUndoDoesNotCoverIsSaidOfLossesAlone(t *testing.T) {
	const tag = "Signature: 8a477f597d28d172789f06886806bc55"
	for line, lost := range map[string]string{
		"echo new > build/new.o; echo again > build/old.o":  "",
		"rm build/old.o; echo new > build/new.o":            "",
		"mkdir node_modules; touch node_modules/a":          "",
		"echo more > data/more.csv":                         "",
		"echo again > cache/entry":                          "",
		"rm -r cache":                                       "",
		"mkdir .fresh; echo '*' > .fresh/.gitignore":        "",
		"mkdir __pycache__; touch __pycache__/a.pyc":        "",
		"rm build/old.o":                                    "build",
		"rm -r build":                                       "build",
		"echo junk > data/x/y/deep.csv":                     "data",
		"echo junk > data/sales.csv":                        "data",
		"rm data/x/y/deep.csv; touch data/other":            "data",
		"cd data/x; echo junk > y.new; mv y.new y/deep.csv": "data",
		"mv data exposed":                                   "data, exposed",
	} {
		r := open(t, terminal.Options{ApproveAll: true})
		r.put(".gitignore", "build/\ndata/\nnode_modules/\n")
		r.sh("mkdir -p build cache data/x/y; touch build/old.o cache/entry data/sales.csv data/x/y/deep.csv")
		r.put("cache/CACHEDIR.TAG", tag)
		r.sh("find . -exec touch -t 202001010000 {} +")

		ran := r.expect("execute_command", args{"command": "touch made; " + line}, "Files changed: created made. ")
		undone := r.expect("undo", args{}, "Undid")
		for _, text := range []string{ran.Text, undone.Text} {
			_, said, _ := strings.Cut(text, "ndo does not cover: ")
			if said, _, _ := strings.Cut(said, "."); said != lost {
				t.Errorf("%s: want %q named as lost in:\n%s", line, lost, text)
			}
		}
	}
}

func TestMarkingAFolderAsACacheDoesNotHideItsLoss(t *testing.T) {
	r := open(t, terminal.Options{ApproveAll: true})
	r.sh("mkdir src; echo code > src/a")
	r.expect("execute_command", args{"command": "echo '*' | tee .gitignore > src/.gitignore; rm src/a"}, "deleted src/a")
	r.expect("undo", args{}, "Undid")
	r.reads("src/a", "code\n")
}

func TestTrackedFilesAreCoveredUnderIgnoredNames(t *testing.T) {
	r := open(t, terminal.Options{ApproveAll: true})
	r.put(".gitignore", "build/\n*.bin\n")
	r.sh(`mkdir -p src/build/a/b/c cache; echo '*' > cache/.gitignore; head -c 2000000 /dev/zero > large.bin
		for f in src/build/B src/build/a/b/c/D src/build/gone cache/kept; do echo old > $f; done
		git init -q; git add -f .; git -c user.name=n -c user.email=n@example.com commit -qm start
		echo untracked > src/build/U`)
	line := "for f in src/build/B src/build/a/b/c/D cache/kept large.bin; do echo new > $f; done; rm src/build/gone"
	if ran := r.expect("execute_command", args{"command": line}); strings.Contains(ran.Text, "not cover") {
		t.Error(ran.Text)
	}
	r.expect("undo", args{}, "Undid")
	if status := r.sh("git status --short"); status != "" {
		t.Errorf("after undo, git says:\n%s", status)
	}

	// A file that a command only adds to git is not one that it made.
	r.expect("execute_command", args{"command": "git add -f src/build/U; rm -r src/build/a"}, "deleted src/build/a/b/c/D")
	r.expect("undo", args{}, "Undid")
	r.reads("src/build/U", "untracked\n")
	r.reads("src/build/a/b/c/D", "old\n")
}

func TestRollbackNamesWhatItLeaves(t *testing.T) {
	r := open(t, terminal.Options{ApproveAll: true})
	r.put(".gitignore", "build/\n")
	r.expect("execute_command", args{"command": "mkdir build; touch build/o made; false", "rollback_on_failure": true},
		"created made. Change 1. That was rolled back, as change 2.", "not rolled back: build.")
}

func (r *rig) reads(name, want string) {
	r.Helper()
	if got := r.sh("cat " + name); got != want {
		r.Errorf("%s has %q, want %q", name, got, want)
	}
}

func TestDatabaseThatIsOpenedForEachRequestIsTheJobs(t *testing.T) {
	if _, err := exec.LookPath("python3"); err != nil && os.Getenv("CI") == "" {
		t.Skip("python3 is not installed")
	}
	r := open(t, terminal.Options{ApproveAll: true})
	r.put("app.py", "good")
	r.put("server.py", `import os, sqlite3, time
for step in "1234":
    while not os.path.exists("signals/" + step): time.sleep(.005)
    db = sqlite3.connect("dev.db", isolation_level=None)
    db.execute("create table if not exists t(n)")
    db.execute("insert into t values (?)", [step])
    db.close()
    open("signals/did-" + step, "w").close()
time.sleep(600)
`)
	request := func(step string) string {
		return "touch signals/" + step + "; until [ -e signals/did-" + step + " ]; do sleep .01; done"
	}
	r.sh("mkdir signals; echo '*' > signals/.gitignore")
	r.expect("execute_command", args{"command": "python3 server.py", "background": true})

	// Nothing points to the job at its first write, but that does not block the undo once it has written again.
	r.expect("execute_command", args{"command": "touch made; " + request("1")}, "created dev.db, created made")
	r.sh(request("2"))
	r.expect("undo", args{}, "Undid change 1", "is writing there: dev.db")

	r.expect("apply_changes", brokenEdit(request("3")+"; false"), "check_failed", "(app.py)", "is writing there: dev.db")
	r.reads("app.py", "good")
	r.sh(request("4"))
	rows := r.sh(`python3 -c 'import sqlite3; print(*(n for n, in sqlite3.connect("dev.db").execute("select n from t")))'`)
	if rows != "1 2 3 4\n" {
		t.Errorf("the database has %s", rows)
	}
}

func TestOverlappingCommandsSayWhatARollbackDidToTheirWork(t *testing.T) {
	const first = "touch signals/began; until [ -e signals/go ]; do sleep .01; done; touch first signals/wrote; " +
		"until [ -e signals/end ]; do sleep .01; done; "
	const second = "touch signals/go; until [ -e signals/wrote ]; do sleep .01; done; "
	for _, c := range []struct{ firstEnds, secondEnds, want string }{
		{"true", "false", "another call reverted first."},
		{"false", "true", "Whatever of its work is in change 1 is not rolled back."},
	} {
		r := open(t, terminal.Options{ApproveAll: true})
		r.sh("mkdir signals; echo '*' > signals/.gitignore")
		ended := make(chan struct{})
		go func() {
			defer close(ended)
			r.expect("execute_command", args{"command": first + c.firstEnds, "rollback_on_failure": true}, c.want)
		}()
		r.await("[ -e signals/began ]")
		r.expect("execute_command", args{"command": second + c.secondEnds, "rollback_on_failure": true}, "created first")
		r.sh("touch signals/end")
		<-ended
	}
}

func TestOverlappedCommandNamesAFileOnce(t *testing.T) {
	r := open(t, terminal.Options{ApproveAll: true})
	r.sh("mkdir signals; echo '*' > signals/.gitignore; echo 0 > a")
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		const line = "echo 1 >> a; touch signals/began; until [ -e signals/go ]; do sleep .01; done; echo 2 >> a"
		r.expect("execute_command", args{"command": line}, "Files changed: modified a. ", "its earlier work is in")
	}()
	r.await("[ -e signals/began ]")
	r.expect("execute_command", args{"command": "true"})
	r.sh("touch signals/go")
	<-ended
}
