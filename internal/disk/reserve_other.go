//go:build !linux

package disk

// Reserve is a hint that only Linux takes.
func Reserve(File, int64, int64) {}
