package mapred

import (
	"context"
	"log/slog"
	"path/filepath"
	"sync/atomic"

	"gochild/hdfsinput"
	"gochild/internal/counters"
	"gochild/internal/stage"
	"gochild/jobconf"
)

// Task is the attempt in which a job's function runs. Any goroutine may call its methods, but for Split.
type Task struct {
	attempt *stage.Task
	input   hdfsinput.Reader // nil outside a mapper
}

// Context ends when the attempt must stop. Pass it to whatever may wait for long.
func (t *Task) Context() context.Context { return t.attempt.Context }

// Conf returns the job's configuration, with the task's own properties, for reading.
// A value that a getter cannot parse fails the attempt.
func (t *Task) Conf() *jobconf.Conf { return t.attempt.Conf }

// Split returns the file that the mapper's current record comes from, and the range of it that is
// being read. In a combiner or a reducer it is empty.
func (t *Task) Split() hdfsinput.Range {
	if t.input == nil {
		return hdfsinput.Range{}
	}
	return t.input.Current()
}

// Counter returns one of the job's counters. Keep it, in a setup hook, if most records add to it.
func (t *Task) Counter(group, name string) *Counter {
	return (*Counter)(t.attempt.Counters.Counter(counters.Name{Group: group, Counter: name}))
}

// SetStatus sets the line that Hadoop shows for the attempt.
func (t *Task) SetStatus(status string) { t.attempt.SetStatus(status) }

// KeepAlive tells Hadoop that the attempt is not stuck, as reading and emitting do.
// It returns an error if the attempt must stop.
func (t *Task) KeepAlive() error { return t.attempt.Worked() }

// Shipped returns the local path of what -files or -archives shipped under name.
func (t *Task) Shipped(name string) string { return filepath.Join(t.attempt.WorkDir, name) }

// Log writes to the container's syslog, or in a local run to stderr, where Info needs -verbose.
func (t *Task) Log() *slog.Logger { return t.attempt.Log }

// Counter is a number that Hadoop adds up over the job's successful attempts.
type Counter atomic.Int64

// Add adds n. It is safe for concurrent use.
func (c *Counter) Add(n int64) { (*atomic.Int64)(c).Add(n) }
