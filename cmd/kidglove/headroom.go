package main

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// limitHeadroom keeps a large heap from doubling before it is collected, so that a huge document or table
// takes little more memory than it needs. It looks at the heap after each collection.
// usual is the collector's percentage for a small heap, and current the one that is set.
func limitHeadroom(usual, current int) {
	runtime.AddCleanup(new(*byte), func(current int) {
		live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(live)
		percent := headroomPercent(usual, live[0].Value.Uint64())
		if percent != current {
			debug.SetGCPercent(percent)
		}
		limitHeadroom(usual, percent)
	}, current)
}

// headroomPercent returns by how much a heap may grow before the next collection.
func headroomPercent(usual int, liveBytes uint64) int {
	const (
		headroom = 256 << 20
		least    = 25 // a share of the heap keeps the collector's work in proportion to the program's
	)
	return min(usual, max(least, int(100*headroom/max(liveBytes, 1<<20))))
}
