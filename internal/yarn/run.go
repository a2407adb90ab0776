package yarn

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"runtime/debug"
	"sync"
	"syscall"
	"time"

	"gochild/internal/disk"
	"gochild/internal/stage"
	"gochild/internal/task"
	"gochild/internal/umbilical"
)

// timeToStop is how long an attempt has to clean up once it must end. A Go job's own loop may
// never notice, and with the master gone nobody else ends the process.
const timeToStop = 20 * time.Second

// run does the work under the master's eye, and reports how it ended.
func (c *container) run(ctx context.Context, work work, assignment umbilical.Assignment) int {
	killed, release := signal.NotifyContext(ctx, syscall.SIGTERM, os.Interrupt)
	defer release()
	ctx, cancel := context.WithCancelCause(killed)
	defer cancel(nil)
	defer c.files.Close()

	if c.command.heap > 0 {
		debug.SetMemoryLimit(c.command.heap)
	}
	if dir, ok := c.command.properties["java.io.tmpdir"]; ok {
		os.Setenv("TMPDIR", dir)
	}
	t := &stage.Task{
		Context: ctx, Conf: c.conf, Files: c.files, Threads: c.vcores(), WorkDir: c.workDir, Log: c.log, Stderr: os.Stderr,
	}
	meter := &meter{task: t, isMap: c.id.Map}
	reporter := umbilical.NewReporter(c.master, t, meter.measure)
	scratch := &disk.Scratch{FS: meteredFS{meter: meter}, Dirs: localDirs()}
	attempt := &task.Attempt{Task: t, ID: c.id, Scratch: scratch, SpillKey: assignment.SpillKey, Master: reporter}
	c.log.Info("Running " + c.id.String() + " with no JVM")

	var reporting sync.WaitGroup
	var outputSize int64
	finished := make(chan struct{})
	reporting.Go(func() {
		if err := reporter.Run(finished); err != nil {
			cancel(err)
		}
	})
	err := withinGrace(ctx, timeToStop, func() (err error) {
		if err = c.writeJobFile(); err == nil {
			outputSize, err = work(attempt, reporter, assignment)
		}
		return err
	})
	close(finished)
	reporting.Wait()

	if err == nil && ctx.Err() == nil {
		if err = reporter.Done(ctx, outputSize); err == nil {
			c.log.Info("Task '" + c.id.String() + "' done.")
			return exitDone
		}
	}
	switch {
	case killed.Err() != nil:
		c.log.Info("Stopped by a signal")
		return exitKilled
	case errors.Is(err, umbilical.ErrUnwanted):
		return c.failAlone(err)
	case ctx.Err() != nil:
		// The master may yet hear a diagnostic, if what it refused was the status.
		brief, stop := context.WithTimeout(killed, timeToStop)
		defer stop()
		return c.fail(brief, c.master.Fail, context.Cause(ctx))
	}
	return c.fail(ctx, reporter.Fail, err)
}

// withinGrace runs f, and gives up on it if it outlasts ctx by more than grace.
func withinGrace(ctx context.Context, grace time.Duration, f func() error) error {
	result := make(chan error, 2)
	go func() { result <- stage.Guard(f) }()
	defer context.AfterFunc(ctx, func() {
		time.Sleep(grace)
		result <- context.Cause(ctx)
	})()
	return <-result
}
