// Package stage defines what a task offers to the code that it runs, and what it asks of
// mappers and reducers.
package stage

import (
	"context"
	"io"
	"log/slog"
	"math"
	"sync/atomic"

	"gochild/internal/counters"
	"gochild/internal/fsys"
	"gochild/jobconf"
)

// Task is one attempt's surroundings. The runner, on YARN or local, fills the fields and
// watches the state. All methods are safe for concurrent use.
type Task struct {
	// Context ends when the attempt must stop.
	Context context.Context
	// Conf is the attempt's own copy of the configuration, with its task and split properties.
	Conf  *jobconf.Conf
	Files *fsys.Files
	// Threads is the number of goroutines that may compute at once.
	Threads int
	// WorkDir holds the job's shipped files, and is where commands start.
	WorkDir string
	Log     *slog.Logger
	// Stderr takes what the user's commands print there.
	Stderr   io.Writer
	Counters counters.Set

	worked   atomic.Bool
	phase    atomic.Int32
	fraction atomic.Uint64
	status   atomic.Pointer[string]
}

// Phase is TaskStatus.Phase.
type Phase int32

// The phases, in Java's order.
const (
	Starting Phase = iota
	Mapping
	Shuffling
	Sorting
	Reducing
	CleaningUp
)

// Worked notes that the attempt is alive, and returns the cause if it must stop.
// A loop calls it every few thousand records or every buffer.
func (t *Task) Worked() error {
	if t.Idle() {
		t.worked.Store(true)
	}
	if t.Context.Err() == nil {
		return nil
	}
	return context.Cause(t.Context)
}

// Idle reports whether the runner has heard of no work since it last asked. It is cheap enough
// for each record, so that a loop which calls the user's code reports even if that is slow.
func (t *Task) Idle() bool { return !t.worked.Load() }

// TakeWorked reports whether work was done since the last call.
func (t *Task) TakeWorked() bool { return t.worked.Swap(false) }

// SetProgress notes the phase and how much of the whole attempt is done, from 0 to 1.
func (t *Task) SetProgress(phase Phase, fraction float64) {
	t.phase.Store(int32(phase))
	t.fraction.Store(math.Float64bits(fraction))
	t.worked.Store(true)
}

// Progress returns what SetProgress noted.
func (t *Task) Progress() (Phase, float64) {
	return Phase(t.phase.Load()), math.Float64frombits(t.fraction.Load())
}

// SetStatus sets the line that the master shows for the attempt.
func (t *Task) SetStatus(status string) {
	t.status.Store(&status)
	t.worked.Store(true)
}

// Status returns what SetStatus set.
func (t *Task) Status() string {
	if status := t.status.Load(); status != nil {
		return *status
	}
	return ""
}
