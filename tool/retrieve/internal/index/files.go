package index

import (
	"crypto/sha256"
	"encoding/binary"
)

// A File is what the index knows of a path.
type File struct {
	ID      int64 // never used again once the content changes
	Path    string
	Stamp   int64
	Version string
	Problem string // why some or all of it has no passages

	passages, terms int // how many of each the file has
}

// A Passage is a few lines of a file.
type Passage struct {
	Line   int
	Text   string
	Terms  Tally // set only for [Tx.Add]
	Length int   // the number of terms
}

// An ID names a passage. From the top, its bits hold the file, the passage's
// number from 1, and its length, so that ranking reads nothing but lists of IDs.
// Number 0 stands for the file's name.
type ID int64

const (
	fileShift   = 32
	numberShift = 10
	maxLength   = 1<<numberShift - 1
)

func idOf(file int64, number, length int) ID {
	return ID(file<<fileShift | int64(number)<<numberShift | int64(min(length, maxLength)))
}

// File returns the ID of the passage's file.
func (id ID) File() int64 { return int64(id >> fileShift) }

func (id ID) name() ID    { return idOf(id.File(), 0, 0) }
func (id ID) length() int { return int(id & maxLength) }

func hashOf(text string) int64 {
	sum := sha256.Sum256([]byte(text))
	return int64(binary.LittleEndian.Uint64(sum[:]))
}

// Files returns all files by their paths.
func (t *Tx) Files() map[string]File {
	files := map[string]File{}
	var f File
	t.each(`SELECT id, path, stamp, version, problem, passages, terms FROM files`, nil,
		[]any{&f.ID, &f.Path, &f.Stamp, &f.Version, &f.Problem, &f.passages, &f.terms}, func() { files[f.Path] = f })
	return files
}

// Add stores a file whose path is not in the index, with the terms of its name.
func (t *Tx) Add(f File, name Tally, passages []Passage) File {
	f.passages = len(passages)
	f.terms = 0
	for _, p := range passages {
		f.terms += p.Length
	}
	f.ID = t.exec(`INSERT INTO files VALUES (NULL, ?, ?, ?, ?, ?, ?)`,
		f.Path, f.Stamp, f.Version, f.Problem, f.passages, f.terms)
	const addTerms = `INSERT INTO terms (rowid, body) VALUES (?, ?)`
	t.exec(addTerms, idOf(f.ID, 0, 0), string(name))
	for i, p := range passages {
		id := idOf(f.ID, i+1, p.Length)
		t.exec(`INSERT INTO passages VALUES (?, ?, ?, ?)`, id, p.Line, hashOf(p.Text), p.Text)
		t.exec(addTerms, id, string(p.Terms))
	}
	return f
}

// Restamp stores the stamp of a file whose content is as it was.
func (t *Tx) Restamp(f File) { t.exec(`UPDATE files SET stamp = ? WHERE id = ?`, f.Stamp, f.ID) }

// Drop removes a file.
func (t *Tx) Drop(f File) {
	first, end := idOf(f.ID, 0, 0), idOf(f.ID+1, 0, 0)
	var id ID
	var hash int64
	ids := []ID{first}
	t.each(`SELECT id, hash FROM passages WHERE id > ? AND id < ?`, []any{first, end}, []any{&id, &hash}, func() {
		ids = append(ids, id)
		t.dropped = append(t.dropped, hash)
	})
	for _, id := range ids {
		t.exec(`DELETE FROM terms WHERE rowid = ?`, id)
		t.exec(`DELETE FROM passages WHERE id = ?`, id)
	}
	t.exec(`DELETE FROM files WHERE id = ?`, f.ID)
}

// Passage returns a passage's line and text.
func (t *Tx) Passage(id ID) (p Passage) {
	var hash int64
	t.each(`SELECT line, hash, text FROM passages WHERE id = ?`, []any{id}, []any{&p.Line, &hash, &p.Text}, func() {})
	if t.err == nil && hash != hashOf(p.Text) {
		t.err = errDamaged
	}
	return p
}
