package markdown

import (
	"errors"
	"strings"
	"testing"

	"github.com/kidglove/kidglove/internal/fault"
)

func TestSourcesAreMeasuredTogether(t *testing.T) {
	header := "|" + strings.Repeat("a|", 1000) + "\n|" + strings.Repeat("-|", 1000) + "\n"
	for name, half := range map[string]string{
		"text":       strings.Repeat("x", MaxBytes/2),
		"paragraphs": strings.Repeat("x\n\n", maxPieces/2),
		"short rows": header + strings.Repeat("| x |\n", maxPieces/2/1000-1),
	} {
		if err := CheckSize(half, half); err != nil {
			t.Errorf("%s at the limit: %v", name, err)
		}
		if err := CheckSize(half, half, "x"); !errors.Is(err, fault.TooLarge) {
			t.Errorf("%s past the limit: %v", name, err)
		}
	}
}
