package backend

import (
	"io/fs"
	"time"

	"github.com/kidglove/kidglove/internal/disk"
)

// A StatQuery says how closely to look at a path.
type StatQuery struct {
	NoFollow bool // describe a link itself
	Version  bool // fill in the version, which reads the file
}

// Info describes a file, folder or link.
type Info struct {
	Path    string // the true name, after links and look-alike names are resolved
	Type    disk.Type
	Size    int64
	Mode    fs.FileMode
	ModTime time.Time
	Links   int    // how many hard links the file has
	Target  string // of a link
	Version string // changes whenever the file's content does; empty unless the file was read
	// RawPath and RawTarget are the bytes that the disk has, if those are not UTF-8.
	// Path or Target then has %XX for them.
	RawPath, RawTarget string
}

// A Purpose is what history says of a change beside its files.
type Purpose struct {
	Label       string
	AwaitsCheck bool // it shows as unchecked until a [Command] that checks it succeeds
}

// A Batch is operations that happen together or not at all.
type Batch struct {
	Purpose
	Ops []Op // each sees the ones before it
	// Exact takes the paths as they are, with no links and no look-alike names, as a copy of a tree needs.
	Exact bool
}

// An Op is one operation of a batch.
type Op struct {
	Kind        OpKind
	Path        string
	Destination string      // of Move and Copy
	Data        []byte      // of Write; the target of Symlink
	Mode        fs.FileMode // of Chmod
	Recursive   bool        // Remove a folder that is not empty
	Permanent   bool        // Remove without saving a copy
	IfVersion   string      // if set, the version that Path must have
}

// An OpKind is what an [Op] does.
type OpKind string

// The operations. Those that make an entry also make its parents.
const (
	Write   OpKind = "write"
	Mkdir   OpKind = "mkdir"
	Symlink OpKind = "symlink"
	Chmod   OpKind = "chmod"
	Move    OpKind = "move"
	Copy    OpKind = "copy"
	Remove  OpKind = "delete"
)

// A Change is a committed transaction.
type Change struct {
	ID     int64 // from 1; 0 if there was nothing to change
	Time   time.Time
	Label  string
	Author string       // as in the Options of the workspace that made it
	Files  []FileChange // sorted by path

	ByCommand bool    // a command made it, and not a transaction or an undo
	Undoes    []int64 // the changes that it reverts, newest first
	UndoneBy  int64   // the change that reverts it, if that one still holds
	Note      string  // what is unusual about it, such as that it cannot be undone
}

// A FileChange is what a change did to one file, folder or link.
type FileChange struct {
	Path   string    `json:"file_path"`
	Action Action    `json:"action"`
	Type   disk.Type `json:"type"`
	From   string    `json:"from,omitempty"` // where it was before a move
}

// An Action is what happened to a path.
type Action string

// The actions. A file that was moved and modified is Moved.
const (
	Created  Action = "created"
	Modified Action = "modified"
	Moved    Action = "moved"
	Deleted  Action = "deleted"
)
