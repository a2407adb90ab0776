package streaming

import (
	"errors"
	"fmt"
	"os"
	"sync/atomic"
	"syscall"
	"time"
)

const shell = "/bin/sh"

// watchdogScript leads the command's process group, and kills it when its own input ends, which
// happens however gochild dies. A line of input names one more group to kill.
const watchdogScript = `trap '' HUP INT TERM; while read -r line; do also=$line; done; kill -s KILL -- $also 0`

// termGrace is the time from SIGTERM to SIGKILL. YARN gives us 250 ms.
const termGrace = 100 * time.Millisecond

// process is a running command and all that it starts.
//
// They share a process group, so that one command of many can be ended with its descendants. The
// session stays ours, which is how YARN finds orphans when it adds up a container's memory.
type process struct {
	stdin, stdout, stderr pipe

	watchdog *os.Process
	lifeline *os.File
	child    *os.Process

	// exited is closed once status and waitErr are set.
	exited  chan struct{}
	status  syscall.WaitStatus
	waitErr error
	// leftNoGroup says that the child's id may be another process's by now. Until then it may
	// name a group too, because programs such as timeout(1) make their own.
	leftNoGroup atomic.Bool
}

// startProcess returns a process that must be released, even beside an error.
func startProcess(l *launch) (*process, error) {
	p := &process{exited: make(chan struct{})}
	if err := errors.Join(p.stdin.open(toCommand, dataPipeSize), p.stdout.open(fromCommand, dataPipeSize), p.stderr.open(fromCommand, 0)); err != nil {
		return p, err
	}
	if err := p.startWatchdog(); err != nil {
		return p, fmt.Errorf("starting its watchdog: %v", err) //nolint:errorlint // the errno must not pass for the command's
	}
	attributes := &os.ProcAttr{
		Dir: l.dir, Env: l.env,
		Files: []*os.File{p.stdin.theirs, p.stdout.theirs, p.stderr.theirs},
		Sys:   &syscall.SysProcAttr{Setpgid: true, Pgid: p.watchdog.Pid},
	}
	var err error
	p.child, err = os.StartProcess(l.args[0], l.args, attributes)
	if errors.Is(err, syscall.ENOEXEC) { // ProcessBuilder takes a file with no #! for a shell script
		p.child, err = os.StartProcess(shell, append([]string{shell}, l.args...), attributes)
	}
	if err != nil {
		return p, err
	}
	_, _ = fmt.Fprintln(p.lifeline, -p.child.Pid) // fails only if the command has killed its own group
	// We keep the command's end of stdin, to see how much it leaves unread.
	_ = p.stdout.theirs.Close()
	_ = p.stderr.theirs.Close()
	go p.wait()
	return p, nil
}

func (p *process) startWatchdog() error {
	input, lifeline, err := os.Pipe()
	if err != nil {
		return err
	}
	defer input.Close()
	p.lifeline = lifeline
	p.watchdog, err = os.StartProcess(shell, []string{"gochild-watchdog", "-c", watchdogScript}, &os.ProcAttr{
		Env: []string{}, Files: []*os.File{input, nil, nil}, Sys: &syscall.SysProcAttr{Setpgid: true},
	})
	return err
}

func (p *process) wait() {
	defer close(p.exited)
	state, err := p.child.Wait()
	if p.waitErr = err; err == nil {
		p.status = state.Sys().(syscall.WaitStatus)
	}
	if syscall.Kill(-p.child.Pid, 0) != nil {
		p.leftNoGroup.Store(true)
		_, _ = fmt.Fprintln(p.lifeline)
	}
}

func (p *process) hasExited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

// exitCode is Process.waitFor's.
func (p *process) exitCode() int {
	if p.status.Signaled() {
		return 128 + int(p.status.Signal())
	}
	return p.status.ExitStatus()
}

// signal reaches whatever is left of the command.
func (p *process) signal(signal syscall.Signal) {
	_ = syscall.Kill(-p.watchdog.Pid, signal)
	if p.child != nil && !p.leftNoGroup.Load() {
		_ = syscall.Kill(-p.child.Pid, signal)
	}
}

// terminate ends the command, with a moment for it to clean up.
func (p *process) terminate() {
	p.signal(syscall.SIGTERM)
	select {
	case <-p.exited:
	case <-time.After(termGrace):
	}
	p.signal(syscall.SIGKILL)
}

// release kills what is left and closes the pipes, which must be out of use.
func (p *process) release() {
	if p.watchdog != nil {
		p.signal(syscall.SIGKILL)
		_, _ = p.watchdog.Wait()
	}
	_ = p.lifeline.Close()
	p.stdin.close()
	p.stdout.close()
	p.stderr.close()
}
