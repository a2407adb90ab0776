package umbilical

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	"gochild/internal/stage"
	"gochild/internal/task"
	"gochild/internal/wire"
	"gochild/jobconf"
)

// Reporter keeps the master informed of a running attempt. It is the attempt's task.Master and shuffle.Master.
type Reporter struct {
	*Client
	task *stage.Task
	// measure brings the counters of resources up to date.
	measure func()
	urgent  chan struct{}
	// These are read ahead, since the task sets properties as it runs.
	interval     time.Duration
	statusLength int

	mu     sync.Mutex
	status status
}

// NewReporter reports on t. It calls measure before it reads t's counters.
func NewReporter(c *Client, t *stage.Task, measure func()) *Reporter {
	return &Reporter{
		Client: c, task: t, measure: measure, urgent: make(chan struct{}, 1),
		interval: reportInterval(t.Conf), statusLength: max(0, t.Conf.Int("mapreduce.task.max.status.length", 512)),
		status: status{id: c.id, state: "RUNNING", started: time.Now().UnixMilli(), outputSize: -1},
	}
}

// reportInterval is MRJobConfUtil.getTaskProgressReportInterval, except that 0 does not mean never.
func reportInterval(conf *jobconf.Conf) time.Duration {
	millis := conf.Long("mapreduce.task.progress-report.interval", conf.Long("mapreduce.task.timeout", 600_000)/100)
	if millis <= 0 {
		millis = 3000
	}
	return time.Duration(min(millis, time.Hour.Milliseconds())) * time.Millisecond
}

// Run reports until stop is closed, or returns why the attempt must end. It sends a status only
// if the task has worked since the last, so that the master times out one that is stuck.
func (r *Reporter) Run(stop <-chan struct{}) error {
	for tick := time.Tick(r.interval); ; {
		select {
		case <-stop:
			return nil
		case <-tick:
		case <-r.urgent:
		}
		var s *status
		if r.task.TakeWorked() {
			s = r.snapshot()
		}
		if err := r.update(r.task.Context, s); err != nil {
			return fmt.Errorf("lost the application master: %w", err)
		}
	}
}

func (r *Reporter) snapshot() *status {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.measure()
	phase, fraction := r.task.Progress()
	if phase == stage.Starting {
		if phase = stage.Shuffling; r.id.Map {
			phase = stage.Mapping
		}
	}
	s, now := &r.status, time.Now().UnixMilli()
	if phase >= stage.Sorting {
		s.firstPhaseEnded = cmp.Or(s.firstPhaseEnded, now)
	}
	if phase >= stage.Reducing {
		s.sortEnded = cmp.Or(s.sortEnded, now)
	}
	s.phase = [...]string{"STARTING", "MAP", "SHUFFLE", "SORT", "REDUCE", "CLEANUP"}[phase]
	s.text = cmp.Or(r.task.Status(), [...]string{"", "map", "reduce > copy", "sort", "reduce > reduce", "cleanup"}[phase])
	s.text = fmt.Sprintf("%.*s", r.statusLength, s.text)
	s.progress, s.counters = float32(fraction), r.task.Counters.ByGroup()
	snapshot := *s
	s.failedFetches = nil
	return &snapshot
}

// FetchFailed is part of shuffle.Master.
func (r *Reporter) FetchFailed(attempt string) {
	id, err := task.ParseID(attempt)
	if err != nil {
		r.task.Log.Warn("Cannot report a failed fetch", "error", err)
		return
	}
	r.mu.Lock()
	r.status.failedFetches = append(r.status.failedFetches, id)
	r.mu.Unlock()
	_ = r.task.Worked() // the shuffle sees a cancellation by itself
	select {
	case r.urgent <- struct{}{}:
	default:
	}
}

// CanCommit waits for the master's permission. It never comes to an attempt whose twin was
// first: the master kills that one.
func (r *Reporter) CanCommit() error {
	r.mu.Lock()
	r.status.state = "COMMIT_PENDING"
	r.mu.Unlock()
	ctx := r.task.Context
	if err := r.call(ctx, nil, "commitPending", r.attempt(), r.snapshot().object(r.protocol)); err != nil {
		return err
	}
	return poll(ctx, func() (allowed bool, err error) {
		err = r.call(ctx, func(d *wire.Decoder) { allowed = d.Bool() }, "canCommit", r.attempt())
		return allowed, err
	})
}

// Done sends the final counters and tells the master that the attempt has succeeded.
// Run must have returned. The size is that of a map's file.out, or -1.
func (r *Reporter) Done(ctx context.Context, outputSize int64) error {
	s := r.snapshot()
	s.progress, s.outputSize = 1, outputSize
	if err := r.update(ctx, s); err != nil {
		return err
	}
	return r.call(ctx, nil, "done", r.attempt())
}

// Fail sends the counters so far, and ends the attempt with a diagnostic. Run must have returned.
func (r *Reporter) Fail(ctx context.Context, diagnostic string) error {
	_ = r.update(ctx, r.snapshot()) // the diagnostic matters more, and counters may be the fault
	return r.Client.Fail(ctx, diagnostic)
}
