//go:build !amd64

package collect

func prefetch(*byte) {}

func prefetchToWrite(*byte) {}

func prefetchEach([]byte, []uint32, int) {}
