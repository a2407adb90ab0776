//go:build !linux

package streaming

const fionread = 0x4004667f

func resizePipe(int, int) bool { return false }
