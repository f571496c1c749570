package retrieve

import (
	"database/sql"
	"os"
	"testing"

	"github.com/kidglove/kidglove/internal/disk"
	"github.com/kidglove/kidglove/tool/retrieve/internal/index"
)

func TestAnOlderIndexGoesOnlyWhenItsVectorsAreTakenOver(t *testing.T) {
	must := folder{TB: t}.must
	call := func(s *storage) error {
		_, err := s.use(t.Context(), func(*index.Tx) error { return nil })
		return err
	}
	// Each obstacle is met by one call, and is gone when it returns. It gives the number of vectors that can be kept.
	for name, meet := range map[string]func(s *storage) int{
		"the older index is in use": func(s *storage) int {
			must(os.WriteFile(s.path, nil, 0o600)) // as a first call leaves it that has waited in vain
			lock, err := disk.OpenLock(s.older[0] + ".lock")
			must(err)
			defer lock.Close()
			must(lock.Acquire(t.Context()))
			must(call(s))
			_, err = os.Stat(s.older[0])
			must(err)
			return 1
		},
		"the new index cannot be written": func(s *storage) int {
			must(os.Mkdir(s.path, 0o700))
			if call(s) == nil {
				t.Error("a folder served as the index")
			}
			must(os.Remove(s.path))
			return 1
		},
		"the new index is damaged": func(s *storage) int {
			must(os.WriteFile(s.path, []byte("no database"), 0o600))
			return 1
		},
		"the older index is damaged": func(s *storage) int {
			must(os.WriteFile(s.older[0], []byte("no database"), 0o600))
			return 0
		},
	} {
		s := newStorage(t.TempDir(), "gbk", true)
		older, err := index.Open(s.older[0])
		must(err)
		must(older.Use(func(tx *index.Tx) error {
			tx.SetVector("model", "text", index.Vector{1, 2})
			return nil
		}))
		must(older.Close())
		want := meet(s)
		must(call(s))

		db, err := sql.Open("sqlite", s.path)
		must(err)
		var got int
		must(db.QueryRow(`SELECT count(*) FROM vectors WHERE model = 'model' AND vector = x'0102'`).Scan(&got))
		must(db.Close())
		if _, err := os.Stat(s.older[0]); got != want || err == nil {
			t.Errorf("when %s, %d of %d vectors are kept, and looking for the older file gives %v", name, got, want, err)
		}
	}
}
