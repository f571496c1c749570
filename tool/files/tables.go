package files

import (
	"path"
	"strings"

	"github.com/kidglove/kidglove/internal/fault"
)

func (ts *toolset) isWorkbook(name string) bool {
	return ts.ops != nil && ts.ops.HoldsSheets(name)
}

// admitRange refuses a range for text. Whether a document has sheets depends on its content.
func (ts *toolset) admitRange(name, where string) error {
	if where == "" || ts.ops != nil && ts.isDocument(name) {
		return nil
	}
	return fault.At("read", name, fault.Invalid.Errorf("range is for workbooks; use offset and limit for lines"))
}

// queryHint keeps a model from paging through a long table to add it up.
func (ts *toolset) queryHint(name string) string {
	switch ext := strings.ToLower(path.Ext(name)); {
	case !ts.options.QueryOffered:
	case ext == ".csv", ext == ".tsv", ts.isWorkbook(name):
		return "[To total, count, filter or join all the rows of this table, use query.]"
	}
	return ""
}
