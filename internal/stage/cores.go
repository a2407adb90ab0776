package stage

import "runtime"

var spareProcessors int

// SpareAProcessor lets Go run one goroutine more than Cores. While it has none to spare, its
// scheduler wakes thousands of times a second to take the place of threads that read or write.
// A program calls it at its start.
func SpareAProcessor() {
	runtime.GOMAXPROCS(Cores() + 1)
	spareProcessors = 1
}

// Cores is the number of goroutines that may compute at once, outside YARN.
func Cores() int { return runtime.GOMAXPROCS(0) - spareProcessors }
