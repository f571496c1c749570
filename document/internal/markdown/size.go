package markdown

import (
	"strings"

	"github.com/kidglove/kidglove/internal/fault"
)

// A document is held in memory while it is written. A paragraph or a cell then takes over
// a thousand bytes, and in a PDF a character takes about a hundred.
const (
	MaxBytes  = 16 << 20
	maxPieces = 500_000
)

// CheckSize refuses sources that are together too large to parse and lay out.
// It counts a piece for each line that is not blank, and in a table one for each cell.
func CheckSize(sources ...string) error {
	size, pieces := 0, 0
	for _, source := range sources {
		size += len(source)
		if size > MaxBytes {
			return fault.TooLarge.Errorf("the text is over %d MiB, which is too much to lay out; split it", MaxBytes>>20)
		}
		columns := 1 // of the table that the line is in, to which a short row is filled out
		for line := range strings.Lines(source) {
			line = strings.Trim(line, " \t\r\n>")
			cells := 1 + strings.Count(strings.Trim(line, "|"), "|")
			switch {
			case line == "":
				columns = 1
			case strings.Contains(line, "-") && strings.Trim(line, "|-: \t") == "":
				columns = max(columns, cells)
			default:
				pieces += max(columns, cells)
			}
		}
	}
	if pieces > maxPieces {
		return fault.TooLarge.Errorf("the text has over %d lines and table cells, which are too many to lay out; "+
			"split it, or make an .xlsx from CSV", maxPieces)
	}
	return nil
}
