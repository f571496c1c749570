package document_test

import (
	"context"
	"log"
	"os"

	"github.com/kidglove/kidglove/document"
	"github.com/kidglove/kidglove/tool/files"
)

// Markdown becomes a Word file, and comes back.
func ExampleConverter() {
	ctx := context.Background()
	documents := document.New(nil)
	defer documents.Close()

	data, _, err := documents.Write(ctx, files.DocumentWrite{Name: "week.docx", Content: "# 周报\n\nAll is done."})
	if err != nil {
		log.Fatal(err)
	}
	if err := documents.Read(ctx, "week.docx", data, os.Stdout); err != nil {
		log.Fatal(err)
	}
	// Output:
	// # 周报
	//
	// All is done.
}
