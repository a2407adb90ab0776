package offheap

import "golang.org/x/sys/unix"

// UseHugePages makes mapped memory cheaper to touch and to reach. Clearing a huge page takes
// long, so it is for memory of which much will be used.
func UseHugePages(b []byte) { _ = unix.Madvise(b, unix.MADV_HUGEPAGE) }
