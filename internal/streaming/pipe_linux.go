package streaming

import "golang.org/x/sys/unix"

const fionread = unix.TIOCINQ

// resizePipe fails once the user's pipes together pass fs.pipe-user-pages-soft.
func resizePipe(fd, size int) bool {
	_, err := unix.FcntlInt(uintptr(fd), unix.F_SETPIPE_SZ, size)
	return err == nil
}
