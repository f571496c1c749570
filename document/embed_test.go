package document_test

import (
	"context"
	"errors"
	"io/fs"
	"strings"
	"testing"

	"github.com/kidglove/kidglove"
	"github.com/kidglove/kidglove/backend/memory"
	"github.com/kidglove/kidglove/document"
	"github.com/kidglove/kidglove/tool"
	"github.com/kidglove/kidglove/tool/files"
)

// noEdits is a program's converter that replaces one method.
type noEdits struct{ *document.Converter }

func (noEdits) Edit(context.Context, string, []byte, kidglove.Edit) ([]byte, int, error) {
	return nil, 0, fs.ErrPermission
}

// toolsWithWorkbook returns file tools on a workspace that has a.xlsx and a.docx.
func toolsWithWorkbook(t *testing.T, documents files.Documents) tool.Set {
	ws, err := memory.New(nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { ws.Close() })
	tools := files.Tools(ws, &files.Options{Documents: documents})
	for _, name := range []string{"a.xlsx", "a.docx"} {
		arguments := `{"file_path": "` + name + `", "content": "| item |\n|---|\n| pen |\n| ink |"}`
		if _, err := tools.Call(t.Context(), "write_file", []byte(arguments)); err != nil {
			t.Fatal(err)
		}
	}
	return tools
}

func TestAnEmbeddedConverterKeepsItsOwnEditAndHasRanges(t *testing.T) {
	tools := toolsWithWorkbook(t, noEdits{document.New(nil)})
	for _, more := range []string{"", `, "track": true`} {
		arguments := `{"file_path": "a.docx", "old_str": "pen", "new_str": "nib"` + more + `}`
		_, err := tools.Call(t.Context(), "edit_file", []byte(arguments))
		if more == "" && !errors.Is(err, fs.ErrPermission) || more != "" && err != nil {
			t.Errorf("%s: %v", arguments, err)
		}
	}
	result, err := tools.Call(t.Context(), "read_file", []byte(`{"file_path": "a.xlsx", "range": "A1:A2"}`))
	if err != nil || !strings.Contains(result.Text, "pen") || strings.Contains(result.Text, "ink") {
		t.Errorf("a range gives %q, %v", result.Text, err)
	}
}

func TestOtherDocumentsAreNotAskedWhatTheyWouldIgnore(t *testing.T) {
	tools := toolsWithWorkbook(t, struct{ files.Documents }{document.New(nil)})
	for _, arguments := range []string{
		`{"file_path": "a.xlsx", "content": "| cap |", "range": "A2", "insert": true}`,
		`{"file_path": "b.docx", "content": "text", "template": "a.docx"}`,
	} {
		if _, err := tools.Call(t.Context(), "write_file", []byte(arguments)); !errors.Is(err, errors.ErrUnsupported) {
			t.Errorf("%s: %v", arguments, err)
		}
	}
}
