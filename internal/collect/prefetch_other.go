//go:build !amd64

package collect

func prefetch(*byte) {}
