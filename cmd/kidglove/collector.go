package main

import (
	"runtime"
	"runtime/debug"
)

// ballast is never touched, so it takes no memory. It makes the collector wait for
// some megabytes of garbage, where a walk would have it run every few milliseconds.
var ballast []byte //nolint:unused // it works by being there

// paceCollector lets a short run end without a garbage collection, which would take a sixth of its time.
// Making the ballast at once would itself start a collection. So the collector is first told to wait longer,
// and a cleanup, which runs after the first collection, makes the ballast and restores the usual setting.
func paceCollector() {
	const untilFirst = 300
	usual := debug.SetGCPercent(untilFirst)
	runtime.AddCleanup(new(*byte), func(percent int) {
		ballast = make([]byte, 6<<20)
		debug.SetGCPercent(percent)
		limitHeadroom(percent, percent)
	}, usual)
}
