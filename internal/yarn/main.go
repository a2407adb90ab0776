// Package yarn is gochild in the place of YarnChild: it runs one task in a YARN container, or
// becomes the JVM that the container was meant to run.
//
// The master hands a task out only once. So everything that could need the JVM is settled first,
// from job.xml and the split's files, and only then is the task asked for.
package yarn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"gochild/internal/handover"
	"gochild/internal/plan"
	"gochild/internal/stage"
	"gochild/internal/umbilical"
)

// The exit statuses. Those above 1 are the ones that Java's task has in the same case.
const (
	exitDone     = 0
	exitFailed   = 1
	exitUnwanted = 66
	exitKilled   = 143
)

// Main takes a java command line, for which IsJVMCommand holds. If the JVM must run it, Main does
// not return. The job is nil unless this binary is a job written in Go.
func Main(args []string, job *plan.Custom) int {
	restoreJavaHome(args[0])
	command := parseCommand(args[1:])
	if command.mainClass != yarnChild {
		return execJava(args)
	}
	c := &container{command: command, job: job, log: openSyslog(command.properties)}
	ctx := context.Background()

	var work work
	refusal := stage.Guard(func() (err error) {
		if err = c.load(); err != nil {
			return err
		}
		work, err = c.prepare()
		return cmp.Or(err, c.conf.Err())
	})
	if refusal != nil && !c.mustBeNative() {
		return c.handOver(args, refusal)
	}
	if c.master == nil {
		return c.failAlone(refusal)
	}
	defer c.master.Close()

	assignment, err := c.master.GetTask(ctx, c.jvmID)
	switch {
	case errors.Is(err, umbilical.ErrUnwanted):
		c.log.Info("The application master has no task for this container")
		return exitDone
	case errors.Is(err, umbilical.ErrBadAnswer):
		return c.fail(ctx, c.master.Fail, err)
	case err != nil && !c.mustBeNative():
		return c.handOver(args, err) // the fault may be ours, and the task is still to be had
	case err != nil:
		return c.failAlone(err)
	case handover.Reasons(refusal) != nil:
		return c.fail(ctx, c.master.Fail, fmt.Errorf("the task needs the JVM, and %s: %w", c.whyNative(), refusal))
	case refusal != nil:
		return c.fail(ctx, c.master.Fail, refusal)
	}
	return c.run(ctx, work, assignment)
}

// fail logs why the attempt failed, and sends it to the master as the diagnostic.
func (c *container) fail(ctx context.Context, send func(context.Context, string) error, cause error) int {
	// mrjob looks for these words, and for something shaped like a Java stack frame.
	trace := strings.TrimRight(cause.Error(), "\n") + "\n\tat gochild.task(Native Method)"
	c.log.Warn("Exception running child : " + trace)
	if err := send(ctx, trace); err != nil {
		return c.failAlone(errors.Join(cause, err))
	}
	return exitFailed
}

// failAlone is for when the master cannot be told. The node manager passes it the end of stderr.
func (c *container) failAlone(cause error) int {
	c.log.Error(cause.Error())
	fmt.Fprintln(os.Stderr, "gochild:", cause)
	if errors.Is(cause, umbilical.ErrUnwanted) {
		return exitUnwanted
	}
	return exitFailed
}
