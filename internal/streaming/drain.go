package streaming

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"golang.org/x/sys/unix"

	"gochild/internal/record"
)

func (e *execution) drainOutput(out record.Writer) error {
	defer e.outputEnded.Store(true)
	d := &decoder{outputFormat: e.output, out: out}
	pipe := &pipeReader{execution: e, pipe: &e.stdout, name: "stdout", over: e.hasExited, essential: !e.hasJoinDelay}
	stdout := readerFunc(func(block []byte) (int, error) {
		e.reporter.showRecords(d.records)
		n, err := pipe.Read(block)
		if err := cmp.Or(err, context.Cause(e.ctx)); err != nil {
			return 0, err
		}
		_ = e.task.Worked() // e.ctx ends with the task
		return n, nil
	})
	err := d.decode(stdout)
	e.received = d.records
	if errors.Is(err, errOutputCut) {
		e.outputCut = err
		return nil
	}
	if !errors.Is(err, errEndMarker) {
		return err
	}
	// Java stops reading here, and the command dies of it unless the rest fits in the buffers.
	if _, readErr := io.CopyN(io.Discard, stdout, javaSlack); !record.IsEnd(readErr) {
		return errors.Join(err, readErr)
	}
	e.task.Log.Warn(err.Error() + "; the rest is ignored")
	return nil
}

func (e *execution) drainErrors() error {
	// A background process that still writes records must not block on its stderr.
	over := func() bool { return e.hasExited() && e.outputEnded.Load() }
	pipe := &pipeReader{execution: e, pipe: &e.stderr, name: "stderr", over: over}
	// More than a pipe can hold, after the command's exit, comes from a background process.
	const largestPipe = 1 << 20
	lateBytes := 0
	return e.reporter.consume(readerFunc(func(block []byte) (int, error) {
		e.reporter.flush()
		if lateBytes > largestPipe {
			return 0, pipe.abandon()
		}
		exited := over()
		n, err := pipe.Read(block)
		if exited {
			lateBytes += n
		}
		return n, err
	}))
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(block []byte) (int, error) { return f(block) }

// pipeReader reads stdout or stderr. A background process may hold the pipe open for ever, so once
// the command is over it ends when it has stood empty for the command's patience in all. An
// essential pipe is never cut short: it fails when it has stood empty for the timeout on end.
type pipeReader struct {
	*execution
	pipe      *pipe
	name      string
	over      func() bool
	essential bool

	waited time.Duration
	warned bool
}

func (r *pipeReader) Read(block []byte) (int, error) {
	for {
		// Asked before the read, so that an empty pipe means that the command's own bytes are in.
		exited := r.over()
		n, err := unix.Read(r.pipe.fd, block)
		switch {
		case err == nil && n == 0:
			return 0, io.EOF
		case err == nil:
			if r.pipe.moved += n; r.essential {
				r.waited = 0
			}
			return n, nil
		case !mustWait(err):
			return 0, os.NewSyscallError("read", err)
		case exited && r.ctx.Err() != nil:
			return 0, context.Cause(r.ctx)
		case exited && r.essential:
			if err := r.keepWaiting(); err != nil {
				return 0, err
			}
		case exited && r.waited >= r.patience:
			return 0, r.abandon()
		}
		start := time.Now()
		if err := r.pipe.await(); err != nil {
			return 0, err
		}
		if exited {
			r.waited += time.Since(start)
		}
	}
}

// keepWaiting tells the user what a long wait is for, and ends it at the timeout.
func (r *pipeReader) keepWaiting() error {
	if r.exitCodeMatters && r.exitCode() != 0 {
		return io.EOF // the task fails in any case
	}
	if r.waited < r.timeout && (r.warned || r.waited < r.patience) {
		return nil
	}
	held := fmt.Sprintf("the %s has exited, but a background process still holds its %s", r.role, r.name)
	if r.waited >= r.timeout {
		return fmt.Errorf("%s, and wrote nothing for %v (%s); start it with >/dev/null if it writes no records", held, r.timeout, timeoutProperty)
	}
	r.warned = true
	r.task.Log.Warn("Waiting for more records: " + held)
	return nil
}

func (r *pipeReader) abandon() error {
	r.task.Log.Warn(fmt.Sprintf("The %s has exited, but a background process still holds its %s and will be killed", r.role, r.name))
	return io.EOF
}
