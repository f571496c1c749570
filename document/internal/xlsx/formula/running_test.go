package formula

import (
	"context"
	"fmt"
	"testing"
	"time"
)

// A lookCounter counts how often a recalculation looks at its context, which it does after each batch of work.
type lookCounter struct {
	context.Context
	looks int
}

func (c *lookCounter) Err() error {
	c.looks++
	return nil
}

func TestRunningTotalsTakeUpTheOneAbove(t *testing.T) {
	const rows = 3000
	b, s := emptyBook("")
	for row := 1; row <= rows; row++ {
		enter(t, s, row, 1, "ROW()")
		enter(t, s, row, 2, fmt.Sprintf("SUM(A$1:A%d)", row))
		s.Set(row, 3, number(float64((row-1)/2)))
		enter(t, s, row, 4, fmt.Sprintf("COUNTIF(C$1:C%[1]d,C%[1]d)", row))
	}
	run := &run{Book: b, ctx: t.Context(), deadline: time.Now().Add(time.Hour)}
	if err := run.markStale(); err != nil {
		t.Fatal(err)
	}
	run.reset()
	counter := &lookCounter{Context: t.Context()}
	run.ctx = counter
	for _, f := range b.formulas {
		run.calculate(f)
	}
	if counter.looks > 30 { // starting each total anew takes over 500
		t.Errorf("the work took %d batches", counter.looks)
	}
	for row := 1; row <= rows; row++ {
		if got := s.Value(row, 2); got.Kind != Number || got.Number != float64(row)*float64(row+1)/2 {
			t.Fatalf("row %d has %v", row, got)
		}
		if got := s.Value(row, 4); got.Number != float64(2-row%2) {
			t.Fatalf("row %d counts %v", row, got)
		}
	}
}

func TestTotalsFromOneCellInAnyOrder(t *testing.T) {
	b, s := emptyBook("")
	for row := 1; row <= 100; row++ {
		s.Set(row, 1, number(1))
	}
	s.Set(90, 1, failure(errMissing))
	enter(t, s, 101, 1, "NOW()")
	ends := []int{50, 60, 60, 40, 95, 89, 101, 70}
	for i, end := range ends {
		enter(t, s, i+1, 2, fmt.Sprintf("SUM(A1:A%d)", end))
	}
	recalculate(t, b)
	for i, end := range ends {
		got := s.Value(i+1, 2)
		want := map[int]Kind{95: Error, 101: Unknown}[end]
		if end < 90 && got.Number != float64(end) || end > 90 && got.Kind != want {
			t.Errorf("the sum down to row %d is %v", end, got)
		}
	}
}
