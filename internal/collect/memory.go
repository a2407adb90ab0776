package collect

import (
	"fmt"
	"unsafe"

	"golang.org/x/sys/unix"
)

// mapMemory returns n zero values, free of pointers, outside the Go heap. There they cost
// nothing until touched, do not make the garbage collector lazier, and can be given back at once.
func mapMemory[T byte | slot](n int) ([]T, error) {
	size := n * int(unsafe.Sizeof(*new(T)))
	b, err := unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		return nil, fmt.Errorf("allocating %d bytes of mapreduce.task.io.sort.mb: %w", size, err)
	}
	// A small map should not pay for clearing a huge page.
	const smallPagesBytes = 1 << 20
	if size > 2*smallPagesBytes {
		adviseHugePages(b[smallPagesBytes:])
	}
	return carve[T](&b, n), nil
}

// carve takes n values from the start of mapped memory.
func carve[T byte | uint64 | span | slot](memory *[]byte, n int) []T {
	size := n * int(unsafe.Sizeof(*new(T)))
	taken := (*memory)[:size]
	*memory = (*memory)[size:]
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(taken))), n)
}

// unmapMemory frees what mapMemory returned, if that has not been done.
func unmapMemory[T byte | slot](values *[]T) error {
	all := (*values)[:cap(*values)]
	if *values = nil; all == nil {
		return nil
	}
	return unix.Munmap(unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(all))), len(all)*int(unsafe.Sizeof(all[0]))))
}
