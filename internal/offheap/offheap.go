// Package offheap gives out large buffers outside the Go heap. There they cost nothing until
// touched, do not make the garbage collector lazier, and can be given back at once.
package offheap

import "golang.org/x/sys/unix"

// Map returns size zero bytes.
func Map(size int) ([]byte, error) {
	b, err := unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	// A user of only the first bytes should not pay for clearing a huge page.
	const smallPagesBytes = 1 << 20
	if err == nil && size > 2*smallPagesBytes {
		adviseHugePages(b[smallPagesBytes:])
	}
	return b, err
}

// Unmap frees what Map returned.
func Unmap(b []byte) error { return unix.Munmap(b) }
