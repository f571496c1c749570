package main

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/kidglove/kidglove"
	"github.com/kidglove/kidglove/backend/sandbox"
	"github.com/kidglove/kidglove/document"
	"github.com/kidglove/kidglove/tool/files"
	"github.com/kidglove/kidglove/tool/query"
	"github.com/kidglove/kidglove/tool/retrieve"
)

// limits are the bounds of a workspace and of each call on it.
type limits struct {
	workspace kidglove.Limits
	call      files.Options
	document  document.Options
	container sandbox.Options
	httpCalls int
	retrieval retrieve.Options
	query     query.Options
}

// A limit is a name for --limit.
type limit struct {
	name     string
	standard string                  // the default, as a user would write it
	bounds   string                  // what it limits, for the help
	set      func(value string) bool // false if the value is no good
}

func (l *limits) table() []limit {
	seconds := units{"": int64(time.Second)}
	return []limit{
		{"result-chars", "30000", "characters of one result", amount(&l.call.ResultChars, nil)},
		{"read-lines", "2000", "lines that read_file returns", amount(&l.call.ReadLines, nil)},
		{"ls-entries", "1000", "entries that ls returns", amount(&l.call.ListEntries, nil)},
		{"glob-paths", "1000", "paths that glob returns", amount(&l.call.GlobPaths, nil)},
		{"grep-hits", "100", "lines or files that grep returns", amount(&l.call.GrepHits, nil)},
		{"argument-bytes", "16MiB", "arguments of one call", amount(&l.call.ArgumentBytes, byteUnits())},
		{"image-bytes", "5MiB", "the images of one read_file", amount(&l.call.ImageBytes, byteUnits())},
		{"file-bytes", "256MiB", "a file that is edited or written", amount(&l.workspace.FileBytes, byteUnits())},
		{"document-bytes", "100MiB", "a document that is read", amount(&l.document.FileBytes, byteUnits())},
		{
			"unpacked-bytes", "1GiB", "what an Office file or a .zip unpacks to",
			amount(&l.document.UnpackedBytes, byteUnits()),
		},
		{
			"signature-bytes", "128MiB", "memory for making repeated searches faster",
			amount(&l.workspace.SignatureBytes, byteUnits()),
		},
		{"index-file-bytes", "32MiB", "a text file that retrieve indexes", amount(&l.retrieval.FileBytes, byteUnits())},
		{
			"index-seconds", "20", "indexing in one call of retrieve, and again embedding",
			amount(&l.retrieval.IndexTime, seconds),
		},
		{"query-seconds", "60", "one call of query", amount(&l.query.Time, seconds)},
		{"query-bytes", "1GiB", "memory for one call of query", amount(&l.query.Bytes, byteUnits())},
		{"tx-ops", "100000", "operations in one transaction", amount(&l.workspace.TxOps, nil)},
		{"tx-bytes", "1GiB", "bytes that one transaction writes or replaces", amount(&l.workspace.TxBytes, byteUnits())},
		{"history-bytes", "1GiB", "history on disk", amount(&l.workspace.HistoryBytes, byteUnits())},
		{
			"history-days", "30", "age of the oldest change kept",
			amount(&l.workspace.HistoryAge, units{"": int64(24 * time.Hour)}),
		},
		{"command-seconds", "120", "a command that names no timeout", amount(&l.workspace.CommandTime, seconds)},
		{
			"max-command-seconds", "3600", "the longest timeout that a command may name",
			amount(&l.workspace.MaxCommandTime, seconds),
		},
		{"jobs", "32", "background jobs running at once", amount(&l.workspace.Jobs, nil)},
		{"command-bytes", "16GiB", "memory of one command or job", amount(&l.workspace.CommandBytes, byteUnits())},
		{"command-processes", "4096", "processes of one command or job", amount(&l.workspace.CommandProcesses, nil)},
		{"tmp-bytes", "8GiB", "the sandbox's /tmp and /dev/shm", amount(&l.workspace.TmpBytes, byteUnits())},
		{"cache-bytes", "10GiB", "the workspace's cache for commands", amount(&l.workspace.CacheBytes, byteUnits())},
		{
			"capture-file-bytes", "32MiB", "a file that is saved for undoing commands",
			amount(&l.workspace.CaptureFileBytes, byteUnits()),
		},
		{
			"capture-bytes", "2GiB", "all files that are saved for undoing commands",
			amount(&l.workspace.CaptureBytes, byteUnits()),
		},
		{
			"sandbox-minutes", "1440", "how long a container or pod runs",
			amount(&l.container.Lifetime, units{"": int64(time.Minute)}),
		},
		{"sandbox-bytes", "2GiB", "memory of a container or pod", amount(&l.container.MemoryBytes, byteUnits())},
		{"sandbox-processes", "512", "processes in a container", amount(&l.container.Processes, nil)},
		{"http-calls", "64", "calls that an HTTP server runs at once", amount(&l.httpCalls, nil)},
	}
}

// parseLimits starts from the table's defaults; a later assignment wins.
func parseLimits(assignments []string) (limits, error) {
	var l limits
	table := l.table()
	var names []string
	for _, row := range table {
		row.set(row.standard)
		names = append(names, row.name)
	}
	for _, assignment := range assignments {
		name, value, _ := strings.Cut(assignment, "=")
		i := slices.Index(names, name)
		if i < 0 {
			return l, usagef("there is no limit %q; the limits are: %s", name, strings.Join(names, ", "))
		}
		if !table[i].set(value) {
			return l, usagef("the limit %s needs a whole number above 0, "+
				"as in --limit %s=%s, not %q", name, name, table[i].standard, value)
		}
	}
	return l, nil
}

// units are the suffixes of a number, in lower case, with their factors.
type units map[string]int64

func byteUnits() units {
	return units{"": 1, "kib": 1 << 10, "mib": 1 << 20, "gib": 1 << 30, "kb": 1e3, "mb": 1e6, "gb": 1e9}
}

// amount returns a setter that reads a number above 0, with one of the units, into target.
func amount[T ~int | ~int64](target *T, u units) func(string) bool {
	if u == nil {
		u = units{"": 1}
	}
	return func(value string) bool {
		suffix := strings.TrimLeft(value, "0123456789")
		n, err := strconv.ParseInt(strings.TrimSuffix(value, suffix), 10, 64)
		factor := u[strings.ToLower(strings.TrimSpace(suffix))]
		// Half the range is left free, for sums of limits.
		if err != nil || n < 1 || factor == 0 || n > math.MaxInt64/2/factor {
			return false
		}
		*target = T(n * factor)
		return int64(*target) == n*factor
	}
}

// limitsTopic is a page of help and not a command.
func limitsTopic() *cobra.Command {
	var text strings.Builder
	text.WriteString("Set a limit with --limit NAME=VALUE, or with KIDGLOVE_LIMIT=NAME=VALUE,NAME=VALUE.\n" +
		"Sizes take KiB, MiB and GiB. The names, with their defaults:\n")
	for _, row := range new(limits).table() {
		fmt.Fprintf(&text, "\n  %-19s %7s  %s", row.name, row.standard, row.bounds)
	}
	return &cobra.Command{Use: "limits", Short: "The names that --limit takes", Long: text.String()}
}
