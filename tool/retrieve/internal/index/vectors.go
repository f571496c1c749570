package index

import (
	"database/sql"
	"math"
)

// A Vector is an embedding's direction, in a signed byte for each dimension.
type Vector []byte

// NewVector scales an embedding to fill the bytes' range.
func NewVector(embedding []float64) Vector {
	largest := math.SmallestNonzeroFloat64
	for _, x := range embedding {
		largest = max(largest, math.Abs(x))
	}
	v := make(Vector, len(embedding))
	for i, x := range embedding {
		v[i] = byte(int8(math.Round(x / largest * 127)))
	}
	return v
}

// Cosine is 1 for vectors of the same direction. They must have the same length.
func (v Vector) Cosine(w Vector) float64 {
	var vw, vv, ww int64
	for i := range v {
		a, b := int64(int8(v[i])), int64(int8(w[i]))
		vw += a * b
		vv += a * a
		ww += b * b
	}
	return float64(vw) / max(math.Sqrt(float64(vv)*float64(ww)), 1)
}

// Similarities compares a query with every passage in scope. Those that have no
// vector of this model and length are missing, and grouped if their text is the same.
func (t *Tx) Similarities(scope Scope, model string, query Vector) (scores map[ID]float64, missing [][]ID) {
	scores = map[ID]float64{}
	groups := map[int64]int{} // from a text's hash to its place in missing
	var id ID
	var hash int64
	var vector sql.RawBytes
	t.each(`SELECT p.id, p.hash, v.vector FROM passages p LEFT JOIN vectors v ON v.hash = p.hash AND v.model = ?`,
		[]any{model}, []any{&id, &hash, &vector}, func() {
			i, seen := groups[hash]
			switch {
			case scope[id.File()].passages == 0: // The file is out of scope.
			case len(vector) == len(query):
				scores[id] = query.Cosine(Vector(vector))
			case seen:
				missing[i] = append(missing[i], id)
			default:
				groups[hash] = len(missing)
				missing = append(missing, []ID{id})
			}
		})
	return scores, missing
}

// SetVector stores a model's vector for every passage that has this text.
func (t *Tx) SetVector(model, text string, v Vector) {
	t.exec(`INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)`, hashOf(text), model, []byte(v))
}

// CopyVectors adds to the index at path the vectors of an older one. They go by their text, so they hold in any version.
// Of a damaged older index it takes those before the damage, so without an error there is nothing more to be had.
func CopyVectors(path, older string) error {
	from, err := Open(older)
	if err != nil {
		return err
	}
	defer from.Close()
	to, err := Open(path)
	if err != nil {
		return err
	}
	defer to.Close()
	return to.Use(func(t *Tx) error {
		if err := t.addVectors(from); !Damaged(err) {
			return err
		}
		return nil
	})
}

// addVectors returns only the errors of the index that it reads.
func (t *Tx) addVectors(from *Index) error {
	rows, err := from.db.Query(`SELECT hash, model, vector FROM vectors`)
	if err != nil {
		return err
	}
	defer rows.Close()
	for !t.Failed() && rows.Next() {
		var hash, model, vector any
		if err := rows.Scan(&hash, &model, &vector); err != nil {
			return err
		}
		t.exec(`INSERT OR IGNORE INTO vectors VALUES (?, ?, ?)`, hash, model, vector)
	}
	return rows.Err()
}
