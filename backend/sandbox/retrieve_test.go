package sandbox

import (
	"strings"
	"testing"

	"github.com/kidglove/kidglove/tool"
	"github.com/kidglove/kidglove/tool/retrieve"
)

func TestRetrieveFollowsTheGuestsFiles(t *testing.T) {
	box := newRig(t, tree{"a.txt": "apple"}).start()
	retriever := retrieve.New(box.Workspace, nil)
	defer retriever.Close()
	for _, want := range []string{"[a.txt:1]\napple", "[a.txt:2]\napples"} {
		got, err := tool.NewSet(retriever.Tool()).Call(t.Context(), "retrieve", []byte(`{"query": "apple"}`))
		must(t, err)
		if !strings.HasPrefix(got.Text, want) {
			t.Errorf("got %q, want %q", got.Text, want)
		}
		must(t, second(box.WriteFile(t.Context(), "a.txt", []byte("\napples"))))
	}
}

func TestEmptyRetrieveSaysThatIgnoredPathsWereNotCopied(t *testing.T) {
	box := newRig(t, tree{".gitignore": "out", "a.txt": "apple", "out/b.txt": "pear"}).start()
	retriever := retrieve.New(box.Workspace, nil)
	defer retriever.Close()
	for query, want := range map[string]bool{"apple": false, "pear": true} {
		got, err := tool.NewSet(retriever.Tool()).Call(t.Context(), "retrieve", []byte(`{"query": "`+query+`"}`))
		if err != nil || strings.Contains(got.Text, "sandbox.Options.Copy") != want {
			t.Errorf("%s: got %q, %v", query, got.Text, err)
		}
	}
}
