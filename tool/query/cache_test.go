package query_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/kidglove/kidglove"
	"github.com/kidglove/kidglove/tool/query"
)

// counted counts how often files are read.
type counted struct {
	kidglove.Files
	reads int
}

func (c *counted) ReadFile(ctx context.Context, path string) ([]byte, error) {
	c.reads++
	return c.Files.ReadFile(ctx, path)
}

func TestTheCache(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	b := onDisk(t, dir, kidglove.Options{})
	for _, name := range []string{"a.csv", "b.csv"} {
		b.put(name, "n\n"+strings.Repeat("1\n", 10_000))
	}
	// A file gets a stamp once its times are too old for another write to share them.
	for must(b.ws.Glob(t.Context(), kidglove.GlobQuery{Pattern: "b.csv", Stamps: true})).Stamps[0].Key == 0 {
		time.Sleep(100 * time.Millisecond)
	}
	files := &counted{Files: b.ws}
	b = b.with(files, query.Options{Bytes: 4 << 20}) // The cache has room for one of the files.
	sum := func(name, want string, reads int) {
		t.Helper()
		files.reads = 0
		b.want("SELECT SUM(n) FROM '"+name+"'", "[["+want+"]]")
		if files.reads != reads {
			t.Errorf("%s was read %d times, want %d", name, files.reads, reads)
		}
	}
	sum("a.csv", "10000", 1)
	sum("./a.csv", "10000", 0)
	sum("b.csv", "10000", 1)
	sum("a.csv", "10000", 1)
	sum("a.csv", "10000", 0)

	// Another program writes as many bytes, and puts the time back where the system records that it did.
	path := filepath.Join(dir, "a.csv")
	modified := must(os.Stat(path)).ModTime()
	for _, digit := range []string{"2", "3"} {
		err := os.WriteFile(path, []byte("n\n"+strings.Repeat(digit+"\n", 10_000)), 0o600)
		if err == nil && runtime.GOOS != "windows" {
			err = os.Chtimes(path, modified, modified)
		}
		if err != nil {
			t.Fatal(err)
		}
		sum("a.csv", digit+"0000", 1)
	}
}

// interrupted runs a function after each read of a file.
type interrupted struct {
	kidglove.Files
	after func()
}

func (i interrupted) ReadFile(ctx context.Context, path string) ([]byte, error) {
	defer i.after()
	return i.Files.ReadFile(ctx, path)
}

func TestACommitBetweenTwoFilesIsSeenWhole(t *testing.T) {
	t.Parallel()
	for _, sql := range []string{
		"SELECT SUM(n) FROM '*.csv'",
		"SELECT (SELECT n FROM 'a.csv') + (SELECT n FROM 'b.csv')",
	} {
		b := onDisk(t, t.TempDir(), kidglove.Options{})
		b.put("a.csv", "n\n10\n")
		b.put("b.csv", "n\n10\n")
		transfer := sync.OnceFunc(func() {
			must(b.ws.Update(t.Context(), func(tx *kidglove.Tx) error {
				return errors.Join(
					tx.WriteFile(t.Context(), "a.csv", []byte("n\n1\n")),
					tx.WriteFile(t.Context(), "b.csv", []byte("n\n19\n")))
			}))
		})
		b.with(interrupted{b.ws, transfer}, query.Options{}).want(sql, "[[20]]")
	}
}

func TestFilesThatKeepChangingGetANote(t *testing.T) {
	t.Parallel()
	b := onDisk(t, t.TempDir(), kidglove.Options{})
	log := "n\n1\n"
	grow := func() {
		log += "0\n"
		b.put("log.csv", log)
	}
	grow()
	b.with(interrupted{b.ws, grow}, query.Options{}).want("SELECT SUM(n) FROM '*.csv'", "[[1]]", "kept changing")
}
