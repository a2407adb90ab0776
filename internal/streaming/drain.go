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
	d := &decoder{outputFormat: e.output, out: out}
	pipe := &pipeReader{execution: e, pipe: &e.stdout, name: "stdout"}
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
	pipe := &pipeReader{execution: e, pipe: &e.stderr, name: "stderr"}
	// More than a pipe can hold, after the command's exit, comes from a background process.
	const largestPipe = 1 << 20
	lateBytes := 0
	return e.reporter.consume(readerFunc(func(block []byte) (int, error) {
		e.reporter.flush()
		if lateBytes > largestPipe {
			return 0, pipe.abandon()
		}
		exited := e.hasExited()
		n, err := pipe.Read(block)
		if exited {
			lateBytes += n
		}
		return n, err
	}))
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(block []byte) (int, error) { return f(block) }

// pipeReader reads stdout or stderr. A background process may hold the pipe open for ever, so
// after the command's exit it ends when it has stood empty for the command's patience in all.
type pipeReader struct {
	*execution
	pipe   *pipe
	name   string
	waited time.Duration
}

func (r *pipeReader) Read(block []byte) (int, error) {
	for {
		// Asked before the read, so that an empty pipe means that the command's own bytes are in.
		exited := r.hasExited()
		n, err := unix.Read(r.pipe.fd, block)
		switch {
		case err == nil && n == 0:
			return 0, io.EOF
		case err == nil:
			r.pipe.moved += n
			return n, nil
		case !mustWait(err):
			return 0, os.NewSyscallError("read", err)
		case exited && r.ctx.Err() != nil:
			return 0, context.Cause(r.ctx)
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

func (r *pipeReader) abandon() error {
	r.task.Log.Warn(fmt.Sprintf("The %s has exited, but a background process still holds its %s and will be killed", r.role, r.name))
	return io.EOF
}
