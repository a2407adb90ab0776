package streaming

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"gochild/internal/record"
	"gochild/internal/stage"
)

// javaSlack is the most that Java's buffers and pipe hold. PipeMapRed ignores a broken pipe at
// its last flush, so a command may leave this much unread and still succeed.
const javaSlack = (128 + 8 + 64) << 10

var errInputUnread = errors.New("subprocess exited before it had read its input (Broken pipe)")

// execution is one run of a command.
type execution struct {
	*command
	*process
	task *stage.Task
	// ctx ends with the task, or with the first error on any pipe.
	ctx  context.Context
	fail context.CancelCauseFunc

	// undelivered counts the input bytes that came after the command's exit.
	undelivered int64
	received    int64
	// outputCut waits for the exit code, which is the better news if the command died.
	outputCut error
	// outputEnded says that stdout is no longer read.
	outputEnded atomic.Bool
	reporter    *reporter
}

// run starts the command, gives it the records that feed writes, and writes its records to out.
// Its counters and status count only if reports is set.
func (c *command) run(t *stage.Task, types record.Types, out record.Writer, reports bool, feed func(*encoder) error) error {
	if err := context.Cause(t.Context); err != nil {
		return err
	}
	l, err := c.launchFor(t)
	if err != nil {
		return c.startFailure(t, nil, err)
	}
	p, err := startProcess(l)
	defer p.release()
	if err != nil {
		return c.startFailure(t, l, err)
	}
	e := &execution{command: c, process: p, task: t, reporter: newReporter(t, c.report, reports)}
	e.ctx, e.fail = context.WithCancelCause(t.Context)
	defer e.fail(nil)

	stdin := newEncoder(c.input, types, e.send)
	e.pump(stdin, out, feed)
	if cause := context.Cause(t.Context); cause != nil {
		return cause
	}
	if err := e.outcome(); err != nil {
		return e.failure(l, stdin.records, err)
	}
	t.Log.Info(fmt.Sprintf("R/W=%d/%d, exit code %d", stdin.records, e.received, p.exitCode()))
	return nil
}

// pump serves the three pipes, and returns when the command has exited.
func (e *execution) pump(stdin *encoder, out record.Writer, feed func(*encoder) error) {
	terminated := make(chan struct{})
	stop := context.AfterFunc(e.ctx, func() {
		defer close(terminated)
		e.terminate()
	})
	var draining sync.WaitGroup
	draining.Go(func() { e.check(stage.Guard(func() error { return e.drainOutput(out) })) })
	draining.Go(func() { e.check(stage.Guard(e.drainErrors)) })

	err := stage.Guard(func() error { return feed(stdin) })
	if err == nil {
		err = stdin.flush()
	}
	// After a failure stdin stays open, so that the command cannot take a part for the whole.
	if err == nil {
		err = e.stdin.ours.Close()
	}
	if !errors.Is(err, errInputUnread) {
		e.check(err)
	}
	e.awaitExit()
	draining.Wait()
	if !stop() {
		<-terminated
	}
}

// awaitExit counts it as work if the command reads what is left in its pipe, which holds more than Java's.
func (e *execution) awaitExit() {
	ticker := time.NewTicker(pollPeriod)
	defer ticker.Stop()
	before, _ := e.stdin.unread()
	for {
		select {
		case <-e.exited:
			return
		case <-ticker.C:
			if now, err := e.stdin.unread(); err == nil && now < before {
				before = now
				_ = e.task.Worked()
			}
		}
	}
}

func (e *execution) check(err error) {
	if err != nil {
		e.fail(err)
	}
}

// outcome judges a command that has exited.
func (e *execution) outcome() error {
	if err := context.Cause(e.ctx); err != nil {
		return err
	}
	if e.exitCodeMatters && e.exitCode() != 0 {
		return exitError{e.process}
	}
	unread, err := e.stdin.unread()
	if err := errors.Join(err, e.waitErr, e.outputCut); err != nil {
		return err
	}
	if int64(unread)+e.undelivered > javaSlack && e.received < e.enoughOutput {
		return fmt.Errorf("%w, with code %s", errInputUnread, e.describeExit())
	}
	return nil
}

// send writes to the command's stdin.
func (e *execution) send(block []byte) error {
	for len(block) > 0 {
		if err := context.Cause(e.ctx); err != nil {
			return err
		}
		n, err := unix.Write(e.stdin.fd, block)
		switch {
		case err == nil:
			block = block[n:]
			e.stdin.moved += n
			err = e.task.Worked()
		case !mustWait(err):
			err = os.NewSyscallError("write", err)
		case e.hasExited():
			return e.discard(block)
		default:
			err = e.stdin.await()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// discard drops input that comes after the command's exit, for as long as it may yet succeed.
func (e *execution) discard(block []byte) error {
	e.undelivered += int64(len(block))
	if e.undelivered > javaSlack && e.enoughOutput == math.MaxInt64 {
		return errInputUnread
	}
	return e.task.Worked()
}
