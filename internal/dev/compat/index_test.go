package compat

import (
	"crypto/sha256"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	_ "modernc.org/sqlite"
)

// retrieve asks with the help of an embedding model, and returns the answer and the texts that were embedded.
func (r *rig) retrieve(query string) (answer string, embedded []string) {
	var mu sync.Mutex
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		var asked struct{ Input []string }
		_ = json.NewDecoder(request.Body).Decode(&asked) // the call fails for want of vectors
		var vectors []any
		for i, text := range asked.Input {
			vector := []float64{0, 1}
			if strings.Contains(text, "工作") || strings.Contains(text, "progress") {
				vector = []float64{1, 0}
			}
			vectors = append(vectors, map[string]any{"index": i, "embedding": vector})
		}
		mu.Lock()
		defer mu.Unlock()
		embedded = append(embedded, asked.Input...)
		_ = json.NewEncoder(w).Encode(map[string]any{"data": vectors})
	}))
	r.moveEmbeddings(server.URL)
	answer = r.run("--embed-model", "openai/scripted", "--embed-url", server.URL, "call", "retrieve", "query="+query)
	server.Close()
	return answer, embedded
}

// moveEmbeddings files the stored vectors under the address of this test's endpoint, whose port is new in each run.
func (r *rig) moveEmbeddings(url string) {
	for _, path := range r.indexes() {
		db, err := sql.Open("sqlite", path)
		must(r.t, err)
		_, err = db.Exec(`UPDATE vectors SET model = ?`, fmt.Sprintf("%.12x", sha256.Sum256([]byte(url+"\nscripted"))))
		must(r.t, errors.Join(err, db.Close()))
	}
}

func (r *rig) indexes() []string {
	paths, err := filepath.Glob(filepath.Join(r.ownState(), "index", "*.db"))
	must(r.t, err)
	return paths
}

func (r *rig) recordIndex(dir string) {
	r.retrieve("progress")
	r.keep(dir)
}

func TestStoredIndexKeepsItsVectors(t *testing.T) {
	eachPart(t, "indexed", func(t *testing.T, r *rig, _ string) {
		must(t, os.RemoveAll(filepath.Join(r.workspace, "old")))
		answer, embedded := r.retrieve("progress")
		wantInOrder(t, answer, "gbk.txt", "今天的工作正在进行。")
		if !slices.Equal(embedded, []string{"progress"}) {
			t.Errorf("BREAK: %q were embedded, and only the query is new", embedded)
		}
		if answer, _ := r.retrieve("note"); strings.Contains(answer, "An old note.") {
			t.Errorf("a deleted file is found: %s", answer)
		}
		if indexes := r.indexes(); len(indexes) != 1 {
			t.Errorf("the indexes are %q", indexes)
		}
	})
}
