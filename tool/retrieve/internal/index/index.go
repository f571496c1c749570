// Package index keeps passages, their terms and their vectors in SQLite. It is a
// cache: all of it can be made again from the files.
package index

import (
	"cmp"
	"database/sql"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"
)

// Version changes with the schema, and with how text becomes passages and terms.
const Version = 3

const schema = `
CREATE TABLE IF NOT EXISTS files (id INTEGER PRIMARY KEY AUTOINCREMENT, path TEXT UNIQUE,
	stamp INTEGER, version TEXT, problem TEXT, passages INTEGER, terms INTEGER);
CREATE TABLE IF NOT EXISTS passages (id INTEGER PRIMARY KEY, line INTEGER, hash INTEGER, text TEXT);
CREATE INDEX IF NOT EXISTS passages_by_hash ON passages (hash);
CREATE TABLE IF NOT EXISTS vectors (hash INTEGER, model TEXT, vector BLOB, UNIQUE (hash, model));
CREATE VIRTUAL TABLE IF NOT EXISTS terms USING fts5 (body, content='', contentless_delete=1, detail=none,
	tokenize="ascii tokenchars '` + timesMark + `'");
CREATE VIRTUAL TABLE IF NOT EXISTS occurrences USING fts5vocab (terms, 'instance');`

const pragmas = "?_pragma=synchronous(normal)&_pragma=temp_store(memory)&_pragma=cache_size(-32768)"

// An Index is for one goroutine at a time, and its file for one process at a time.
type Index struct{ db *sql.DB }

// Open opens or makes the index in a file, or in memory if the path is empty.
func Open(path string) (*Index, error) {
	name := ":memory:"
	if path != "" {
		// The file is made here because SQLite would let other users read it.
		file, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o600)
		if err != nil {
			return nil, err
		}
		file.Close()
		if path, err = filepath.Abs(path); err != nil {
			return nil, err
		}
		name = (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String()
	}
	db, err := sql.Open("sqlite", name+pragmas)
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1)
	return &Index{db}, nil
}

// Close frees the index.
func (x *Index) Close() error { return x.db.Close() }

// Remove deletes an index that is not open.
func Remove(path string) error {
	os.Remove(path + "-journal")
	return os.Remove(path)
}

var errDamaged = errors.New("the index is damaged")

// Damaged reports whether err is the fault of the index's content, and not of its disk.
func Damaged(err error) bool {
	if e, ok := errors.AsType[*sqlite.Error](err); ok {
		switch e.Code() & 0xff {
		case codes.SQLITE_CORRUPT, codes.SQLITE_NOTADB, codes.SQLITE_ERROR, codes.SQLITE_CONSTRAINT, codes.SQLITE_READONLY:
			return true
		}
	}
	return errors.Is(err, errDamaged)
}

// A Tx is one use of an index. After its first error it does nothing, and
// [Index.Use] returns that error.
type Tx struct {
	tx         *sql.Tx
	statements map[string]*sql.Stmt
	dropped    []int64 // the hashes of passages that were removed
	err        error
}

// Use runs fn in a transaction. What fn did is kept even if it fails, so that a
// call that is cancelled has not worked in vain.
func (x *Index) Use(fn func(*Tx) error) error {
	tx, err := x.db.Begin()
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	if _, err := tx.Exec(schema); err != nil {
		return err
	}
	t := &Tx{tx: tx, statements: map[string]*sql.Stmt{}}
	err = fn(t)
	// Unused vectors go only now, because an edited file is dropped and then added
	// again with most of the same passages.
	for _, hash := range t.dropped {
		t.exec(`DELETE FROM vectors WHERE hash = ?1 AND NOT EXISTS (SELECT 1 FROM passages WHERE hash = ?1)`, hash)
	}
	if t.err != nil {
		return t.err
	}
	return cmp.Or(tx.Commit(), err)
}

// Failed reports whether the transaction has had an error, and so does nothing more.
func (t *Tx) Failed() bool { return t.err != nil }

func (t *Tx) prepare(query string) *sql.Stmt {
	if t.err == nil && t.statements[query] == nil {
		t.statements[query], t.err = t.tx.Prepare(query)
	}
	return t.statements[query]
}

// exec returns the id of the row that it inserted, if it did.
func (t *Tx) exec(query string, args ...any) (id int64) {
	statement := t.prepare(query)
	if t.err != nil {
		return 0
	}
	var result sql.Result
	result, t.err = statement.Exec(args...)
	if t.err == nil {
		id, t.err = result.LastInsertId()
	}
	return id
}

// each scans every row into columns and calls visit, which must not use t.
func (t *Tx) each(query string, args, columns []any, visit func()) {
	statement := t.prepare(query)
	if t.err != nil {
		return
	}
	rows, err := statement.Query(args...)
	if err != nil {
		t.err = err
		return
	}
	defer rows.Close()
	for rows.Next() {
		if rows.Scan(columns...) != nil {
			t.err = errDamaged
			return
		}
		visit()
	}
	t.err = rows.Err()
}
