//go:build !linux

package offheap

// UseHugePages is a hint that only Linux takes.
func UseHugePages([]byte) {}
