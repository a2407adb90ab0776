package collect

import "golang.org/x/sys/unix"

// useHugePages makes mapped memory cheaper to touch and to reach. Clearing a huge page takes
// long, so it is for memory of which much will be used.
func useHugePages(b []byte) { _ = unix.Madvise(b, unix.MADV_HUGEPAGE) }
