// Package journal is an append-only log of checksummed records in numbered
// segments. It is both the write-ahead log that makes a commit recoverable and
// the history that makes it undoable.
//
// All of a change's records lie in one segment, so dropping the oldest segments
// leaves whole changes. The caller holds the workspace's lock round every use but
// [Peek] and [Log.Backward].
package journal

import (
	"errors"
	"io/fs"
	"time"

	"github.com/kidglove/kidglove/internal/disk"
)

const private fs.FileMode = 0o600

// A Log appends to the newest segment, and reads all of them.
type Log struct {
	disk  disk.Disk
	floor int64 // the newest change of a segment that was deleted, whose numbers are not to be used again

	segment    segment
	file       disk.Writer // nil if there is no segment, or it must be opened afresh
	inode      uint64      // of the file
	last       Record
	nameSynced bool // the segment's name is known to be durable
	pruned     bool // the older segments have been pruned to leave this one room

	change  int64           // the number of the change that is being written
	begun   Record          // the last record before that change
	pending []byte          // its records that are not yet in the file
	blobs   map[string]Blob // by hash, what this process has saved in the segment
}

// New returns the log in the root of d. Call Refresh before anything else.
func New(d disk.Disk) *Log { return &Log{disk: d} }

// Refresh catches up with other processes, and drops a torn tail. It reads only
// the end of the log, so its cost does not grow with history.
func (l *Log) Refresh() error {
	if l.file != nil && l.last.Kind != seal {
		// The size is asked for by name, because what is appended to a deleted file is lost.
		info, err := l.disk.Lstat(l.segment.path())
		switch {
		case disk.Absent(err), err == nil && info.Inode != l.inode:
			l.floor = l.Newest()
		case err != nil || info.Size == l.last.end:
			return err
		default:
			if err := l.readTail(info.Size); err != nil || l.last.Kind != seal {
				return err
			}
		}
	}
	// No segment is open, or the open one is sealed or gone, so look for the newest.
	l.Close()
	all, err := segments(l.disk)
	if err != nil || len(all) == 0 {
		return err
	}
	return l.open(all[len(all)-1])
}

func (l *Log) open(s segment) (err error) {
	l.Close()
	file, err := l.disk.Reopen(s.path())
	if err != nil {
		return err
	}
	l.segment = s
	l.file = file
	l.blobs = map[string]Blob{}
	defer func() {
		if err != nil {
			l.Close()
		}
	}()
	if err := checkHeader(file); err != nil {
		return err
	}
	info, err := l.disk.Lstat(s.path())
	if err != nil {
		return err
	}
	l.inode = info.Inode
	return l.readTail(info.Size)
}

// readTail finds the last intact record in the file's first size bytes, and cuts off what follows it.
func (l *Log) readTail(size int64) error {
	end := size
	for {
		last, err := recordBefore(l.file, end)
		if err == nil && last.Kind != 0 {
			_, err = last.payload(l.file)
		}
		if errors.Is(err, ErrDamaged) {
			end = last.start()
			continue
		}
		if err != nil {
			return err
		}
		if size != last.end {
			if err := l.file.Truncate(last.end); err != nil {
				return err
			}
		}
		l.last = last
		return nil
	}
}

// Last returns the newest record. It has no kind if the newest segment is empty.
func (l *Log) Last() Record { return l.last }

// Newest returns the number of the last change that was begun, or 0.
func (l *Log) Newest() int64 { return max(l.last.Change, l.segment.first-1, l.floor) }

// Begin starts the next change and returns its number.
func (l *Log) Begin(b Budget, now time.Time) (int64, error) {
	next := l.Newest() + 1
	if l.full(b, now) && l.last.Kind != 0 && l.last.Kind != seal {
		// The seal is how other processes learn to look for a newer segment.
		if err := l.Append(seal, l.last.Change, nil); err != nil {
			return 0, err
		}
	}
	if l.file == nil || l.last.Kind == seal {
		fresh := segment{first: next, created: now.Unix()}
		if err := fresh.create(l.disk); err != nil {
			return 0, err
		}
		if err := l.open(fresh); err != nil {
			return 0, err
		}
	}
	if !l.nameSynced && next == l.segment.first {
		// Whoever made the segment may have died before syncing its name.
		if err := l.disk.SyncDir("."); err != nil {
			return 0, err
		}
	}
	l.nameSynced = true
	l.change = next
	l.begun = l.last
	return next, nil
}

// Cancel drops what was written since Begin. It is for a change that has not
// touched the workspace.
func (l *Log) Cancel() {
	if l.file != nil {
		_ = l.file.Truncate(l.begun.end) // if this fails, the next call recovers as after a crash
	}
	l.Close()
}

// Append writes a record. It is durable after the next Sync.
func (l *Log) Append(kind Kind, change int64, payload []byte) error {
	l.add(kind, change, payload)
	return l.flush()
}

func (l *Log) add(kind Kind, change int64, payload []byte) {
	l.pending, l.last = appendRecord(l.pending, l.last.end, kind, change, payload)
}

// flush writes the pending records. After a failure the next ones take their
// place, and the remains are a torn tail.
func (l *Log) flush() error {
	pending := l.pending
	start := l.last.end - int64(len(pending))
	l.pending = nil
	if l.file == nil {
		return fs.ErrClosed
	}
	_, err := l.file.WriteAt(pending, start)
	if err != nil {
		l.rewind(start)
	}
	return err
}

// rewind goes back to an offset after a failed write. If it cannot, it closes the
// segment, and the next Refresh drops the torn tail.
func (l *Log) rewind(offset int64) {
	clear(l.blobs)
	err := l.file.Truncate(offset)
	if err == nil {
		err = l.readTail(offset)
	}
	if err != nil {
		l.Close()
	}
}

// Sync makes every record so far durable.
func (l *Log) Sync() error {
	if l.file == nil {
		return fs.ErrClosed
	}
	return l.file.Sync()
}

// Close lets go of the segment. Refresh opens it again.
func (l *Log) Close() {
	if l.file != nil {
		l.file.Close()
	}
	*l = Log{disk: l.disk, floor: l.floor}
}
