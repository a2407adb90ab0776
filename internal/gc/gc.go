// Package gc suits Go's garbage collector to a task.
package gc

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// A task's records live outside the heap, and most tasks end before it holds this much.
const smallHeap = 10 << 20

// Tune lets the heap grow to smallHeap with no collection, and beyond that by half of what is live.
func Tune() {
	const least, most = 50, 100 * smallHeap / (4 << 20) // the least heap is 4 MiB times the percentage
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	var afterCollection func(struct{})
	set := func(percent int) {
		debug.SetGCPercent(min(max(percent, least), most))
		runtime.AddCleanup(new(*byte), afterCollection, struct{}{})
	}
	afterCollection = func(struct{}) {
		metrics.Read(live)
		set(int(100*smallHeap/max(live[0].Value.Uint64(), 1)) - 100)
	}
	set(most)
}
