// Package offheap gives out large buffers outside the Go heap. There they cost nothing until
// touched, do not make the garbage collector lazier, and can be given back at once.
package offheap

import (
	"fmt"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Map returns size zero bytes.
func Map(size int) ([]byte, error) {
	b, err := unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		return nil, fmt.Errorf("allocating %d bytes: %w", size, err)
	}
	return b, nil
}

// Unmap frees what Map returned, if that has not been done.
func Unmap(memory *[]byte) error {
	b := *memory
	if *memory = nil; b == nil {
		return nil
	}
	return unix.Munmap(b)
}

// Carve takes n values from the start of mapped memory. T must hold no pointers.
func Carve[T any](memory *[]byte, n int) []T {
	size := n * int(unsafe.Sizeof(*new(T)))
	taken := (*memory)[:size]
	*memory = (*memory)[size:]
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(taken))), n)
}
