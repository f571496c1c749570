package main

import (
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

//go:embed retrieve.py
var retrieveScript string

// retrieveTable prints the time for ranking 100,000 passages, beside the FTS5 of Python's SQLite.
func (b bench) retrieveTable() error {
	dir, err := os.MkdirTemp("", "kidglove-bench-retrieve")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	folder, database := filepath.Join(dir, "workspace"), filepath.Join(dir, "peer.db")
	if err := writePassages(folder); err != nil {
		return err
	}
	time.Sleep(2100 * time.Millisecond) // kidglove reads a file again at each call until it is two seconds old

	fmt.Print("\n### Ranking 100,000 passages\n\n| Work | kidglove | FTS5 | Ratio |\n|---|--:|--:|--:|\n")
	ours, err := b.retrieve(folder, "word1")()
	_, theirs, peerErr := timed(exec.Command(b.python, "-c", retrieveScript, "index", database, folder))
	if err := errors.Join(err, peerErr); err != nil {
		return err
	}
	printPeerRow("Indexing, timed once", "s", []pair{{ours, sample{wall: theirs}}},
		func(s sample) float64 { return s.wall.Seconds() })
	for _, row := range []struct{ work, query string }{
		{"Three usual words", "word30 word200 word4000"},
		{"The three commonest words", "word0 word1 word2"},
	} {
		pairs, err := alternate(b.runs, b.retrieve(folder, row.query), b.peerRetrieve(database, row.query))
		if err != nil {
			return fmt.Errorf("retrieving %s: %w", row.query, err)
		}
		printPeerRow(row.work, "ms", pairs, sample.milliseconds)
	}
	return nil
}

// writePassages makes 10,000 files of ten passages, each of 60 words that follow
// Zipf's law. A quarter of the files are Chinese.
func writePassages(folder string) error {
	zipf := rand.NewZipf(rand.New(rand.NewPCG(1, 2)), 1.1, 3, 50_000)
	for i := range 10_000 {
		var text []byte
		for range 10 {
			text = append(text, "# "...)
			for range 60 {
				n := zipf.Uint64()
				if i%4 == 0 {
					text = fmt.Appendf(text, "%c%c", 0x4e00+n%3001, 0x4e00+n*7%2003)
				} else {
					text = fmt.Appendf(text, "word%d ", n)
				}
			}
			text = append(text, "\n\n"...)
		}
		file := filepath.Join(folder, fmt.Sprintf("%d/%d.md", i%100, i))
		if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o755), os.WriteFile(file, text, 0o644)); err != nil {
			return err
		}
	}
	return nil
}

type passage struct{ Text string }

// relevant counts the passages that have a word of the query. The two programs need not
// choose the same ones, since FTS5 gives almost no weight to a word that most passages have.
func relevant(passages []passage, query string) (n int) {
	isSought := func(word string) bool { return slices.Contains(strings.Fields(query), word) }
	for _, p := range passages {
		if slices.ContainsFunc(strings.Fields(p.Text), isSought) {
			n++
		}
	}
	return n
}

func (b bench) retrieve(folder, query string) trial {
	return func() (sample, error) {
		out, wall, err := timed(exec.Command(b.kidglove, "call", "--json", "-C", folder, "--limit", "index-seconds=3600",
			"retrieve", "query="+query))
		if err != nil {
			return sample{}, fmt.Errorf("kidglove: %w: %s", err, out)
		}
		var reply struct{ Data struct{ Passages []passage } }
		err = json.Unmarshal(out, &reply)
		return sample{found: relevant(reply.Data.Passages, query), wall: wall}, err
	}
}

func (b bench) peerRetrieve(database, query string) trial {
	return func() (sample, error) {
		out, wall, err := timed(exec.Command(b.python, "-c", retrieveScript, "ask", database, query))
		if err != nil {
			return sample{}, err
		}
		var passages []passage
		err = json.Unmarshal(out, &passages)
		return sample{found: relevant(passages, query), wall: wall}, err
	}
}
