package collect

// prefetch has the processor start loading the three cache lines from at on, and returns at once.
//
//go:noescape
func prefetch(at *byte)

// prefetchEach does that for one line of each numbered element of an array.
//
//go:noescape
func prefetchEach(array []byte, numbers []uint32, size int)
