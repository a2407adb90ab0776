//go:build !linux

package collect

func useHugePages([]byte) {}
