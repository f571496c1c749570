// Bench times kidglove beside ripgrep, the official MCP filesystem server, pandas, DuckDB, pandoc,
// LibreOffice and markitdown, and prints Markdown tables. It fails on a wrong result. scripts/bench.sh runs it.
package main

import (
	"errors"
	"flag"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"sync"
)

// The patterns find the same lines in both tools, although kidglove also reads
// GBK and UTF-16, hides keys, and stops at a different point in a binary file.
var patterns = []struct{ kind, pattern string }{
	{"rare literal", rareLiteral},
	{"common literal", `return err`},
	{"case-insensitive", `(?i)deadlock`},
	{"alternation", `TODO|FIXME|HACK`},
	{"whole word", `\bmutex\b`},
	{"literal in the middle", `\w+alloc\w+\(`},
	{"literal at the end", `[A-Z]+_SUSPEND`},
	{"no literal", `[0-9]{3}[A-Z]{3}[0-9]{3}`},
	{"Chinese", `世界`},
}

const (
	rareLiteral = `ETOOMANYREFS`
	glob        = `**/*.pl` // few enough matches for one page, so both walk the whole tree
)

// A bench holds the flags: the programs to compare, and which rows to run how often.
type bench struct {
	kidglove, ripgrep, peer, python string
	markitdown                      string
	runs                            int
	only                            *regexp.Regexp
}

func main() {
	b := bench{only: regexp.MustCompile("")}
	flag.StringVar(&b.kidglove, "kidglove", "bin/kidglove", "the `program` to time")
	flag.StringVar(&b.ripgrep, "rg", "rg", "ripgrep's `program`")
	flag.StringVar(&b.peer, "peer", "", "the MCP filesystem server's `script`, for Node.js")
	flag.StringVar(&b.python, "python", "", "a Python `program` that has pandas, duckdb, openpyxl and xlsxwriter")
	flag.StringVar(&b.markitdown, "markitdown", "", "its `program`; needs -python, pandoc, soffice and pdftotext too")
	flag.IntVar(&b.runs, "runs", 9, "pairs of runs for each row")
	const onlyUsage = "run the rows whose \"TREE TOOL KIND\" matches `regexp`, " +
		"such as 'linux grep rare', version, waiting, peer, query, retrieve or documents"
	flag.Func("only", onlyUsage, func(s string) (err error) {
		b.only, err = regexp.Compile(s)
		return err
	})
	flag.Parse()
	if err := b.run(flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func (b bench) run(trees []string) error {
	nothingToRun := len(trees) == 0 && b.peer == "" && b.python == ""
	if nothingToRun || b.runs < 1 {
		return errors.New("usage: bench [-runs N] [-only REGEXP] [-peer SCRIPT] [-python PROGRAM] " +
			"[-markitdown PROGRAM] [TREE...], with N at least 1")
	}
	state, err := os.MkdirTemp("", "kidglove-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(state)
	if b.kidglove, err = filepath.Abs(b.kidglove); err != nil {
		return err
	}
	if err := errors.Join(os.Setenv("KIDGLOVE_STATE_DIR", state), os.Setenv("KIDGLOVE_CONFIG", "off")); err != nil {
		return err
	}
	fmt.Printf("Pairs of runs in a row: %d. Times and ratios are medians.\n", b.runs)
	if b.only.MatchString("version") {
		err = b.versionTable()
	}
	if b.only.MatchString("waiting") {
		err = errors.Join(err, b.waitingTable())
	}
	if b.peer != "" && b.only.MatchString("peer") {
		err = errors.Join(err, b.peerTable())
	}
	if b.python != "" && b.only.MatchString("query") {
		err = errors.Join(err, b.queryTable())
	}
	if b.python != "" && b.only.MatchString("retrieve") {
		err = errors.Join(err, b.retrieveTable())
	}
	if b.python != "" && b.markitdown != "" && b.only.MatchString("documents") {
		err = errors.Join(err, b.documentTable())
	}
	for _, tree := range trees {
		err = errors.Join(err, b.table(tree))
	}
	return err
}

// table prints the comparison with ripgrep on one tree. It goes on after a row fails, so
// that one run shows every failure.
func (b bench) table(tree string) (failures error) {
	heading := sync.OnceFunc(func() {
		fmt.Printf("\n### %s\n\n| Work | Found | kidglove | ripgrep | Ratio | Peak memory |\n|---|--:|--:|--:|--:|--:|\n", tree)
	})
	wanted := func(work string) bool {
		matches := b.only.MatchString(filepath.Base(tree) + " " + work)
		if matches {
			heading()
		}
		return matches
	}
	report := func(work string, pairs []pair, err error) (ratio float64) {
		if err != nil {
			failures = errors.Join(failures, fmt.Errorf("%s: %s: %w", tree, work, err))
			return math.NaN()
		}
		return printRow(work, pairs)
	}

	var logSum, rows float64
	for _, p := range patterns {
		if wanted("grep " + p.kind) {
			ours := b.call(tree, "grep", "output=count", "pattern="+p.pattern)
			pairs, err := alternate(b.runs, ours, b.ripgrepCount(tree, p.pattern))
			ratio := report(fmt.Sprintf("grep, %s: `%s`", p.kind, p.pattern), pairs, err)
			logSum += math.Log(ratio)
			rows++
		}
	}
	if rows > 1 {
		fmt.Printf("| **grep, geometric mean** | | | | **%.2f** | |\n", math.Exp(logSum/rows))
	}
	if wanted("glob") {
		pairs, err := alternate(b.runs, b.call(tree, "glob", "pattern="+glob), b.ripgrepFiles(tree, glob))
		report("glob `"+glob+"`", pairs, err)
	}
	if wanted("server") {
		searches, err := b.serve(tree, rareLiteral)
		if err != nil {
			return errors.Join(failures, fmt.Errorf("%s: server: %w", tree, err))
		}
		printRow("server, first search", searches.first)
		printRow("server, second search", searches.second)
		printRow("server, third search, with no pause before it", searches.third)
		printRow("server, the pause in which it makes signatures", searches.signing)
		printRow("server, later searches, after that pause", searches.later)
	}
	return failures
}
