// Package gc suits Go's garbage collector to a task.
package gc

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"sync/atomic"
)

// A task's records live outside the heap, and most tasks end before it holds this much.
const smallHeap = 10 << 20

// roomyHeap is within what the shuffle leaves free.
const roomyHeap = 32 << 20

var tuned atomic.Bool

var state struct {
	sync.Mutex
	floor uint64
}

// Tune lets the heap grow to smallHeap with no collection, and beyond that by half of what is live.
func Tune() {
	tuned.Store(true)
	raiseFloor(smallHeap)
	var afterCollection func(struct{})
	afterCollection = func(struct{}) {
		raiseFloor(smallHeap)
		runtime.AddCleanup(new(*byte), afterCollection, struct{}{})
	}
	runtime.AddCleanup(new(*byte), afterCollection, struct{}{})
}

// Relax is for a whole job, or a task with no sort buffer. They have the room and much garbage:
// the HDFS library makes two bytes of it for each that it writes.
func Relax() {
	if tuned.Load() { // a program that only tests a job keeps its own settings
		raiseFloor(roomyHeap)
	}
}

func raiseFloor(floor uint64) {
	state.Lock()
	defer state.Unlock()
	state.floor = max(state.floor, floor)
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(percent(state.floor, live[0].Value.Uint64()))
}

// percent is the GOGC under which the next collection comes at floor, or later if much is live.
func percent(floor, live uint64) int {
	const least, leastHeap = 50, 4 << 20 // the runtime collects no sooner than at leastHeap times the percentage
	return min(max(int(100*floor/max(live, 1))-100, least), int(100*floor/leastHeap))
}
