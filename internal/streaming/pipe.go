package streaming

import (
	"errors"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// dataPipeSize leaves room for over 100 tasks in the 64 MiB that Linux allows one user's pipes.
	// Beyond that, all new pipes shrink to two pages.
	dataPipeSize = 256 << 10
	// blockSize is how much input is gathered for one write.
	blockSize = 128 << 10
	// pollPeriod is how soon a goroutine that waits for a pipe notices an exit or a cancellation.
	pollPeriod = 50 * time.Millisecond
	// A command that moves a few bytes at a time would wake us for each. Once a pipe has been
	// waited for eagerWaits times, a wait that follows a trickle starts with a nap.
	trickle    = 16 << 10
	eagerWaits = 16
	nap        = 100 * time.Microsecond
)

type direction bool

const (
	toCommand   direction = true
	fromCommand direction = false
)

// pipe is one of a command's three. Our end does not block and stays out of Go's poller, which
// would be woken by the command's every read and write.
type pipe struct {
	ours, theirs *os.File
	fd           int // of ours
	event        int16
	large        bool
	waits        int
	moved        int // bytes since the last wait
}

// open makes the pipe, with the given size if that is not 0 and the system allows it.
func (p *pipe) open(d direction, size int) error {
	var fds [2]int
	syscall.ForkLock.RLock()
	err := unix.Pipe(fds[:])
	if err == nil {
		unix.CloseOnExec(fds[0])
		unix.CloseOnExec(fds[1])
	}
	syscall.ForkLock.RUnlock()
	if err != nil {
		return os.NewSyscallError("pipe", err)
	}
	p.event = unix.POLLIN
	if d == toCommand {
		p.event, fds[0], fds[1] = unix.POLLOUT, fds[1], fds[0]
	}
	p.fd, p.ours, p.theirs = fds[0], os.NewFile(uintptr(fds[0]), "pipe"), os.NewFile(uintptr(fds[1]), "pipe")
	p.large = size > 0 && resizePipe(p.fd, size)
	return os.NewSyscallError("fcntl", unix.SetNonblock(p.fd, true))
}

// await returns when the pipe may be ready, and after pollPeriod at the latest.
func (p *pipe) await() error {
	if p.waits++; p.large && p.waits > eagerWaits && p.moved < trickle {
		timeout := unix.NsecToTimeval(int64(nap))
		_, _ = unix.Select(0, nil, nil, nil, &timeout) // time.Sleep rounds up to a millisecond
	}
	p.moved = 0
	_, err := unix.Poll([]unix.PollFd{{Fd: int32(p.fd), Events: p.event}}, int(pollPeriod.Milliseconds()))
	if mustWait(err) {
		return nil
	}
	return os.NewSyscallError("poll", err)
}

func mustWait(err error) bool { return errors.Is(err, unix.EAGAIN) || errors.Is(err, unix.EINTR) }

// unread is the number of bytes in a pipe to the command.
func (p *pipe) unread() (int, error) {
	n, err := unix.IoctlGetInt(int(p.theirs.Fd()), fionread)
	return n, os.NewSyscallError("ioctl", err)
}

// close closes whichever ends are open.
func (p *pipe) close() {
	_ = p.ours.Close()
	_ = p.theirs.Close()
}
