package main

import "testing"

func TestOnlyALargeHeapIsCollectedSooner(t *testing.T) {
	for live, want := range map[uint64]int{0: 100, 256 << 20: 100, 512 << 20: 50, 1 << 30: 25, 8 << 30: 25} {
		if got := headroomPercent(100, live); got != want {
			t.Errorf("a heap of %d MiB may grow by %d%%, want %d%%", live>>20, got, want)
		}
	}
	if got := headroomPercent(-1, 8<<30); got != -1 {
		t.Errorf("GOGC=off became %d", got)
	}
}
