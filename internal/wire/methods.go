package wire

import (
	"context"
	"io/fs"
	"time"

	"github.com/kidglove/kidglove/internal/backend"
	"github.com/kidglove/kidglove/internal/disk"
	"github.com/kidglove/kidglove/internal/text"
)

// The methods. A request's message is the number of a draft, or 0, and then the method's
// argument. The order matters: each group has the properties of those before it too.
const (
	methodOpen = firstMethod + iota
	methodClose
	methodStat
	methodRead
	methodReadText
	methodList
	methodGlob
	methodGrep
	methodHistory
	methodDiff
	methodDiffSince
	methodManifest
	methodJobs
	methodDraftDiff

	// These change something, so their caller waits for the answer even if it is cancelled.
	methodStage
	methodRewind
	methodSeed
	methodUndoDryRun

	// These change the workspace, so without an answer the outcome is unknown.
	methodRun
	methodStart
	methodJob

	// These are commits, which the guest finishes even if the host has gone.
	methodApply
	methodCommit
	methodUndo
)

func (k kind) mustBeAwaited() bool    { return k >= methodStage }
func (k kind) changesWorkspace() bool { return k >= methodRun }
func (k kind) isCommit() bool         { return k >= methodApply }

const (
	smallBytes = 1 << 20   // the limit of a message that holds a few names
	listBytes  = 256 << 20 // the limit of one that holds many, not counting the content of files
)

// requestLimit is the size of the largest request that a guest takes.
func requestLimit(l backend.Limits) int64 { return messageLimit(max(l.FileBytes, l.TxBytes, 1<<30), 1) }

// replyLimit is the size of the largest reply to a method that a host takes.
func replyLimit(k kind, l backend.Limits) int64 {
	switch k {
	case methodOpen, methodClose, methodStat, methodStage, methodRewind, methodSeed:
		return smallBytes
	case methodRead, methodReadText:
		return messageLimit(l.FileBytes, 1)
	case methodDiff, methodDiffSince, methodDraftDiff, methodUndo, methodUndoDryRun:
		return messageLimit(l.TxBytes, 2) // before and after
	}
	return listBytes
}

// messageLimit is the limit of a message with so many copies of content bytes, and any
// names. The content is capped so that the product cannot overflow.
func messageLimit(content, copies int64) int64 { return min(max(content, 0), 1<<50)*copies + listBytes }

// These are the arguments and results of methods that have no single type for them.
type (
	none         struct{}
	statArgument struct {
		Path  string
		Query backend.StatQuery
	}
	textArgument struct {
		Path   string
		Window text.Window
		Force  text.Encoding
	}
	readResult struct {
		Info backend.Info
		Data []byte
	}
	textResult struct {
		Info backend.Info
		Page text.Page
	}
	progress struct {
		Elapsed time.Duration
		Line    string
	}
)

// A Seeder is a backend that can take its first files without a trace in history.
type Seeder interface {
	Seed(ctx context.Context, batch backend.Batch) error
}

// An Entry is a file, folder or link in a manifest.
type Entry struct {
	Path    string
	Type    disk.Type
	Mode    fs.FileMode // as Stat gives it
	Size    int64       // of a file
	Version string      // of a file
	Target  string      // of a link

	RawPath, RawTarget string // as Stat gives them
}
