// Package gc suits Go's garbage collector to a task.
package gc

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
)

// A task's records live outside the heap, and most tasks end before it holds this much.
const smallHeap = 10 << 20

// roomyHeap is within what the shuffle leaves free.
const roomyHeap = 32 << 20

var state struct {
	sync.Mutex
	floor uint64 // 0 until Tune, so that a program which only tests a job keeps its own settings
}

// Tune lets the heap grow to smallHeap with no collection, and beyond that by half of what is live.
func Tune() {
	state.Lock()
	defer state.Unlock()
	state.floor = max(state.floor, smallHeap)
	setPercent()
	runtime.AddCleanup(new(*byte), func(struct{}) { Tune() }, struct{}{}) // after the next collection
}

// Relax is for a whole job, or a task with no sort buffer. They have the room and much garbage:
// the HDFS library makes two bytes of it for each that it writes.
func Relax() {
	state.Lock()
	defer state.Unlock()
	if state.floor == smallHeap {
		state.floor = roomyHeap
		setPercent()
	}
}

// setPercent stops the world. The caller holds the lock.
func setPercent() {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(percent(state.floor, live[0].Value.Uint64()))
}

// percent is the GOGC under which the next collection comes at floor, or later if much is live.
func percent(floor, live uint64) int {
	const least, leastHeap = 50, 4 << 20 // the runtime collects no sooner than at leastHeap times the percentage
	return min(max(int(100*floor/max(live, 1))-100, least), int(100*floor/leastHeap))
}
