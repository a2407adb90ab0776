package umbilical

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/cenkalti/backoff/v5"

	"gochild/internal/ipc"
	"gochild/internal/shuffle"
	"gochild/internal/task"
	"gochild/internal/wire"
)

var (
	// ErrUnwanted says that the master has no use for the attempt, or has forgotten it.
	ErrUnwanted = errors.New("the application master does not want this attempt")
	// ErrBadAnswer marks an answer that arrived, but makes no sense.
	ErrBadAnswer = errors.New("cannot read the application master's answer")
)

// Client makes one attempt's calls. It is safe for concurrent use.
type Client struct {
	rpc      *ipc.Client
	protocol Protocol
	id       task.ID
}

// NewClient returns a client, which connects at its first call.
func NewClient(dial ipc.Dialer, protocol Protocol, id task.ID) *Client {
	return &Client{protocol: protocol, id: id, rpc: &ipc.Client{
		Dial: dial, Protocol: mapred + "TaskUmbilicalProtocol", Version: int64(protocol),
		// Java's task gives a silent master three calls of two minutes, and an absent one about 30 seconds.
		Timeout: 6 * time.Minute, Patience: 30 * time.Second,
	}}
}

// Close closes the connection.
func (c *Client) Close() { c.rpc.Close() }

// call passes a result that is not null to read.
func (c *Client) call(ctx context.Context, read func(*wire.Decoder), method string, args ...ipc.Object) error {
	result, err := c.rpc.Call(ctx, method, args...)
	if err != nil {
		return err
	}
	d := wire.NewDecoder(result)
	if ipc.Open(d) && read != nil {
		read(d)
	}
	if err := d.Finish(); err != nil {
		return fmt.Errorf("%w to %s: %w", ErrBadAnswer, method, err)
	}
	return nil
}

func (c *Client) attempt() ipc.Object { return object("TaskAttemptID", appendAttempt(nil, c.id)) }

// poll asks until the answer is yes. Java waits half a second or more between tries, which is
// longer than a small task.
func poll(ctx context.Context, ask func() (bool, error)) error {
	pause := &backoff.ExponentialBackOff{InitialInterval: 2 * time.Millisecond, Multiplier: 1.3, MaxInterval: time.Second}
	notYet := errors.New("not yet")
	_, err := backoff.Retry(ctx, func() (bool, error) {
		yes, err := ask()
		if err == nil && !yes {
			return false, notYet
		}
		return yes, backoff.Permanent(err)
	}, backoff.WithBackOff(pause), backoff.WithMaxElapsedTime(0))
	return err
}

// GetTask waits for the master to hand out the task, which it does only once.
func (c *Client) GetTask(ctx context.Context, jvmID int64) (Assignment, error) {
	const unusedPID = "-1000"
	jvm := wire.AppendText(wire.AppendBool(appendJob(wire.AppendLong(nil, jvmID), c.id), c.id.Map), unusedPID)
	var assignment Assignment
	var answered, shouldDie bool
	err := poll(ctx, func() (bool, error) {
		err := c.call(ctx, func(d *wire.Decoder) {
			answered, shouldDie = true, d.Bool()
			if hasTask := d.Bool(); hasTask {
				d.Bool() // whether it is a map, which its id repeats
				assignment = c.readAssignment(d)
			} else {
				shouldDie = true
			}
		}, "getTask", object("JvmContext", jvm))
		return answered, err
	})
	if err == nil && shouldDie {
		err = ErrUnwanted
	}
	return assignment, err
}

// update sends a status. Nil only asks whether the master is there, and does not count as progress.
func (c *Client) update(ctx context.Context, s *status) error {
	method, args := "statusUpdate", []ipc.Object{c.attempt()}
	switch {
	case s != nil:
		args = append(args, s.object(c.protocol))
	case c.protocol == Hadoop2:
		method = "ping"
	default:
		args = append(args, ipc.Null(statusClass))
	}
	var found bool
	err := c.call(ctx, func(d *wire.Decoder) {
		if found = d.Bool(); c.protocol == Hadoop3 {
			d.Bool() // a request to checkpoint, which only user code acts on
		}
	}, method, args...)
	if err == nil && !found {
		return ErrUnwanted
	}
	return err
}

// Fail ends the attempt with a diagnostic.
func (c *Client) Fail(ctx context.Context, diagnostic string) error {
	args := []ipc.Object{c.attempt(), ipc.String(diagnostic)}
	if c.protocol == Hadoop3 {
		const failWholeJob = false
		args = append(args, ipc.Bool(failWholeJob))
	}
	return c.call(ctx, nil, "fatalError", args...)
}

// MapEvents is part of shuffle.Master.
func (c *Client) MapEvents(ctx context.Context, from, limit int) (events []shuffle.Event, reset bool, err error) {
	err = c.call(ctx, func(d *wire.Decoder) { events, reset = readEvents(d) },
		"getMapCompletionEvents", object("JobID", appendJob(nil, c.id)), ipc.Int(from), ipc.Int(limit), c.attempt())
	return events, reset, err
}

// readEvents is MapTaskCompletionEventsUpdate.readFields.
func readEvents(d *wire.Decoder) (events []shuffle.Event, reset bool) {
	reset = d.Bool()
	for n := d.Count(d.Int()); n > 0 && d.Err() == nil; n-- {
		attempt := readAttempt(d)
		d.VInt() // the map's number
		d.Bool() // whether it is a map
		events = append(events, shuffle.Event{
			Attempt: attempt.String(), Status: shuffle.Status(d.Text()), Tracker: d.NullableString(),
			RunTime: time.Duration(d.VInt()) * time.Millisecond,
		})
		d.VInt() // the event's number
	}
	return events, reset
}
