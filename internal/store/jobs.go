package store

import (
	"bytes"
	"context"
	"io"
	"path"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/kidglove/kidglove/internal/disk"
	"github.com/kidglove/kidglove/internal/fault"
	"github.com/kidglove/kidglove/internal/store/capture"
)

// A file that a background job writes is the job's: it is no part of a command's change, and is never replaced
// under the job. No system says who wrote a file, so this file holds the three signs that are used. The file
// is open for writing after the command has ended, it grows like a log, or it is a database that a job uses.

// A job is a background command of this process.
type job struct {
	line  commandLine
	began time.Time
}

// runningJobs lists the jobs that run, oldest first.
type runningJobs struct {
	mu   sync.Mutex
	jobs []*job
}

// JobStarts notes that the command line is about to run in the background, until ended is called.
func (s *Store) JobStarts(line string) (ended func()) {
	j := &job{line: splitLine(line), began: s.now()}
	r := &s.jobs
	r.mu.Lock()
	defer r.mu.Unlock()
	r.jobs = append(r.jobs, j)
	return func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.jobs = slices.DeleteFunc(r.jobs, func(other *job) bool { return other == j })
	}
}

func (r *runningJobs) list() []*job {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.jobs)
}

func (r *runningJobs) any() bool { return len(r.list()) > 0 }

// sqliteCompanions end the names of the files that come and go beside an open database.
// Putting back an old one would damage the database.
var sqliteCompanions = []string{"-journal", "-wal", "-shm"}

// databaseOf returns the database that p would be a companion of, or else p.
func databaseOf(p string) string {
	for _, ending := range sqliteCompanions {
		if database, ok := strings.CutSuffix(p, ending); ok {
			return database
		}
	}
	return p
}

// isDatabase reports whether the file at p is one of SQLite.
func (s *Store) isDatabase(p string) bool {
	const magic = "SQLite format 3\x00"
	file, err := s.disk.Open(p)
	if err != nil {
		return false
	}
	defer file.Close()
	start := make([]byte, len(magic))
	_, err = io.ReadFull(disk.Content(file), start)
	return err == nil && string(start) == magic
}

// isInUse reports whether some process is writing the file at p, or the database that it belongs to.
func (s *Store) isInUse(p string) bool {
	database := databaseOf(p)
	return s.disk.BeingWritten(p) || database != p && s.disk.BeingWritten(database)
}

// findOthers notes which of the sorted paths that changed are written by something other than the command.
func (o *observation) findOthers(ctx context.Context, paths []string) {
	for _, p := range paths {
		if stateOf(o.after.Snapshot[p]).isDir() {
			continue
		}
		if o.isInUse(p) || o.growsLikeALog(ctx, p) || o.isJobsDatabase(ctx, databaseOf(p)) {
			o.others = append(o.others, rawPath(p))
		}
	}
}

func (o *observation) isAnothers(p string) bool {
	_, found := slices.BinarySearch(o.others, rawPath(p))
	return found
}

// growsLikeALog recognises the log of a job that opens it anew for each line. It is new or has only
// been added to, and git does not track it. If that is wrong, no byte is lost, and the result names the file.
func (o *observation) growsLikeALog(ctx context.Context, p string) bool {
	was, now := o.before.Snapshot[p], o.after.Snapshot[p]
	if was != nil && now != nil && now.Info.Size <= was.Info.Size {
		return false
	}
	if !o.pointsToAJob(ctx, p, was, now) || o.cache.IsTracked(p) {
		return false
	}
	if was == nil {
		return true
	}
	old, oldErr := o.cache.Load(was)
	grown, newErr := o.cache.Load(now)
	return oldErr == nil && newErr == nil && bytes.HasPrefix(grown, old)
}

// isJobsDatabase recognises the database of a server that opens it anew for each request.
// To revert it would take back what the server has told its clients that it stored.
func (o *observation) isJobsDatabase(ctx context.Context, p string) bool {
	return o.pointsToAJob(ctx, p, o.before.Snapshot[p], o.after.Snapshot[p]) && o.isDatabase(p)
}

// pointsToAJob reports whether a job is likelier than the command to have made the file at p, or written it in place.
// The command's line does not name it. Either a job's line does, or something other than kidglove
// wrote it between the job's start and the command's.
func (o *observation) pointsToAJob(ctx context.Context, p string, was, now *capture.Entry) bool {
	name := path.Base(p)
	if len(o.besideJobs) == 0 || now == nil || !now.Info.Mode.IsRegular() || o.line.mentions(name) {
		return false
	}
	if was != nil && was.Info.Inode != now.Info.Inode {
		return false
	}
	if slices.ContainsFunc(o.besideJobs, func(j *job) bool { return j.line.mentions(name) }) {
		return true
	}
	const clockTick = 20 * time.Millisecond // a file's times come from a coarser clock
	writtenSince := was != nil && was.Info.Modified >= o.besideJobs[0].began.Add(-clockTick).UnixNano()
	return writtenSince && !o.wasLogged(ctx, p, was.Hash.String())
}

// A commandLine is a command's text, with its words and the names in its paths.
type commandLine struct {
	text  string
	words map[string]bool
}

func splitLine(text string) commandLine {
	line := commandLine{text: text, words: map[string]bool{}}
	separates := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`/\<>|&;()='"`, r) }
	for word := range strings.FieldsFuncSeq(text, separates) {
		line.words[word] = true
	}
	return line
}

// mentions reports whether the line has a file's name as a word, or as the end of a path.
func (l commandLine) mentions(name string) bool {
	return l.words[name] || strings.Contains(name, " ") && strings.Contains(l.text, name)
}

// wasLogged reports whether a change since the start of the jobs gave the file at p this content.
func (o *observation) wasLogged(ctx context.Context, p, hash string) bool {
	if o.logged == nil {
		o.logged = map[[2]string]bool{}
		for change, err := range o.loggedChanges(ctx) {
			if err != nil || change.Time.Before(o.besideJobs[0].began.Add(-time.Second)) {
				break
			}
			for _, e := range change.Effects {
				if e.After != nil && !e.Shared {
					o.logged[[2]string{string(e.To), e.After.Hash}] = true
				}
			}
		}
	}
	return o.logged[[2]string{p, hash}]
}

// checkNotTheJobs refuses to replace or delete a file that is open for writing while a job runs.
// The job would go on writing to the old file, which no longer has a name. A move loses nothing, and is allowed.
func (s *Store) checkNotTheJobs(effects []effect) error {
	if !s.jobs.any() {
		return nil
	}
	for _, e := range effects {
		unlinks := e.Before != nil && e.Before.Type == disk.TypeFile && !e.Kept
		if !unlinks || !s.disk.BeingWritten(string(e.From)) {
			continue
		}
		op, done := "write", "replaced"
		if e.After == nil {
			op, done = "delete", "deleted"
		}
		return fault.At(op, e.From.shown(), fault.Busy.Errorf("a running job or another program has it open for "+
			"writing, and would not notice that it was %s; end that first", done))
	}
	return nil
}
