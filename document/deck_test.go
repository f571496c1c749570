package document

import (
	"errors"
	"testing"

	"github.com/kidglove/kidglove"
	"github.com/kidglove/kidglove/internal/docops"
	"github.com/kidglove/kidglove/internal/fault"
	"github.com/kidglove/kidglove/tool/files"
)

func TestADeckWarnsOfAddedLinesAndTracksNothing(t *testing.T) {
	c := New(nil)
	defer c.Close()
	data, _, err := c.Write(t.Context(), files.DocumentWrite{Name: "a.pptx", Content: "## Fruit\n\n- apple\n"})
	if err != nil {
		t.Fatal(err)
	}
	e := docops.Edit{Name: "a.pptx", Data: data, Edit: kidglove.Edit{Old: "apple", New: "apple\n- pear"}}
	if edited, err := docops.Of(c).Revise(t.Context(), e); err != nil || len(edited.Notes) != 1 {
		t.Errorf("got %q, %v", edited.Notes, err)
	}
	e.Track = true
	if _, err := docops.Of(c).Revise(t.Context(), e); !errors.Is(err, fault.Unsupported) {
		t.Errorf("got %v", err)
	}
}
