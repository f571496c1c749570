package query_test

import (
	"context"
	"fmt"
	"log"

	"github.com/kidglove/kidglove/backend/memory"
	"github.com/kidglove/kidglove/document"
	"github.com/kidglove/kidglove/tool"
	"github.com/kidglove/kidglove/tool/query"
)

func ExampleTool() {
	ctx := context.Background()
	ws, err := memory.New(nil)
	check(err)
	defer ws.Close()
	_, err = ws.WriteFile(ctx, "sales.csv", []byte("region,amount\neast,7\neast,5\n"))
	check(err)

	documents := document.New(nil) // for workbooks
	defer documents.Close()
	tools := tool.NewSet(query.Tool(ws, &query.Options{Documents: documents}))
	result, err := tools.Call(ctx, "query", []byte(`{"sql": "SELECT SUM(amount) AS total FROM 'sales.csv'"}`))
	check(err)
	fmt.Println(result.Text)
	// Output:
	// | total |
	// | --- |
	// | 12 |
	//
	// 1 row.
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
