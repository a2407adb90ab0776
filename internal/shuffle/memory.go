package shuffle

import "golang.org/x/sys/unix"

// mappedSize is the size from which a segment lies outside Go's heap. Its pages then go back the
// moment it is freed, and do not raise the amount of garbage that the collector allows.
const mappedSize = 256 << 10

func allocate(size int) ([]byte, error) {
	if size < mappedSize {
		return make([]byte, size), nil
	}
	return unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
}

func free(data []byte) {
	if len(data) >= mappedSize {
		_ = unix.Munmap(data) // fails only for memory that allocate did not return
	}
}
