package collect

// prefetch has the processor start loading the three cache lines from at on, and returns at once.
//
//go:noescape
func prefetch(at *byte)

// prefetchToWrite also takes them from the other cores.
//
//go:noescape
func prefetchToWrite(at *byte)

// prefetchEach does as prefetch for one line of each numbered element of an array.
//
//go:noescape
func prefetchEach(array []byte, numbers []uint32, size int)
