package xlsx

import (
	"errors"
	"slices"
	"testing"

	"github.com/kidglove/kidglove/internal/fault"
	cells "github.com/kidglove/kidglove/internal/table"
)

func TestAllSheetsShareTheLimitOnCells(t *testing.T) {
	half := cells.Grid{Rows: slices.Repeat([][]cells.Cell{make([]cells.Cell, 1000)}, maxCells/2/1000+1)}
	if _, _, err := RenderRows(t.Context(), []cells.Grid{half, half}); !errors.Is(err, fault.TooLarge) {
		t.Errorf("writing: %v", err)
	}
	const twoCells = `<worksheet><sheetData><row><c/><c/></row></sheetData></worksheet>`
	for before, want := range map[int]error{maxCells - 2: nil, maxCells - 1: fault.TooLarge} {
		if err := new(sheet).parse(t.Context(), []byte(twoCells), &before); !errors.Is(err, want) {
			t.Errorf("opening: %v, want %v", err, want)
		}
	}
}

func TestWorkGrowsWithTheSheetsAndNoFaster(t *testing.T) {
	allocations := func(sheets int) float64 {
		grids := slices.Repeat([]cells.Grid{{Rows: [][]cells.Cell{{{Kind: cells.Text, Text: "a"}}}}}, sheets)
		return testing.AllocsPerRun(1, func() {
			if _, _, err := RenderRows(t.Context(), grids); err != nil {
				t.Fatal(err)
			}
		})
	}
	if few, many := allocations(20), allocations(200); many > 12*few {
		t.Errorf("%.0f allocations for 20 sheets, and %.0f for 200", few, many)
	}
}
