package collect

import (
	"fmt"
	"unsafe"

	"golang.org/x/sys/unix"
)

// mapMemory returns zeroed bytes outside the Go heap. There they cost nothing until touched, do
// not make the garbage collector lazier, and can be given back at once.
func mapMemory(size int) ([]byte, error) {
	b, err := unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		return nil, fmt.Errorf("allocating %d bytes for sorting: %w", size, err)
	}
	return b, nil
}

// unmapMemory frees what mapMemory returned, if that has not been done.
func unmapMemory(memory *[]byte) error {
	b := *memory
	if *memory = nil; b == nil {
		return nil
	}
	return unix.Munmap(b)
}

// carve takes n values, which hold no pointers, from the start of mapped memory.
func carve[T uint32 | uint64 | span | slot](memory *[]byte, n int) []T {
	size := n * int(unsafe.Sizeof(*new(T)))
	taken := (*memory)[:size]
	*memory = (*memory)[size:]
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(taken))), n)
}
