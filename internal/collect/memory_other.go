//go:build !linux

package collect

func adviseHugePages([]byte) {}
