package collect

// prefetch has the processor start loading the three cache lines from at on, and returns at once.
//
//go:noescape
func prefetch(at *byte)
