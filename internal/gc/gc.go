// Package gc suits Go's garbage collector to a task.
package gc

import (
	"runtime"
	"runtime/debug"
)

// Tune lets a process start with no collection, and then keeps its garbage small. A task's
// records live outside the heap, and most tasks end before it holds the first 10 MiB.
func Tune() {
	const first, later = 250, 50 // the least heap is 4 MiB times this percentage
	debug.SetGCPercent(first)
	runtime.AddCleanup(new(*byte), func(percent int) { debug.SetGCPercent(percent) }, later)
}
