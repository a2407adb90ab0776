package disk

import "golang.org/x/sys/unix"

// Reserve allocates a range of f ahead of writing it, which spares the kernel work on each page.
// It is a hint: a full disk shows in the writes.
func Reserve(f File, offset, length int64) {
	if file, ok := f.(interface{ Fd() uintptr }); ok {
		_ = unix.Fallocate(int(file.Fd()), unix.FALLOC_FL_KEEP_SIZE, offset, length)
	}
}
