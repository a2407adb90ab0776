package shuffle

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/cenkalti/backoff/v5"
	"golang.org/x/sync/errgroup"

	"gochild/internal/merge"
	"gochild/internal/stage"
)

// ErrFailed marks a shuffle that gave up on the master or on the shuffle services.
var ErrFailed = errors.New("error in shuffle")

// Remote is the Source of a reduce on a cluster: the node managers' shuffle services.
type Remote struct {
	Master Master
	// Job is the job id, as Java prints it.
	Job       string
	Partition int
	// Maps is the number of maps in the job.
	Maps int
	// Secret is the shuffle secret: the credentials' secret key MapReduceShuffleToken,
	// or else the job token's password.
	Secret []byte
	// Heap is the task's -Xmx in bytes, or 0 if it has none.
	Heap int64
}

// Open fetches every map's segment, and starts to merge them.
func (r *Remote) Open(m merge.Merger) (*Input, error) {
	t := m.Task
	s, err := readSettings(t.Conf, r.Heap)
	if err != nil {
		return nil, err
	}
	t.Conf.Set("mapreduce.job.maps", strconv.Itoa(r.Maps)) // ReduceTask.localizeConfiguration
	for _, name := range []string{badID, connection, ioError, wrongLength, wrongMap, wrongReduce} {
		t.Counters.Add(errorCounter(name), 0)
	}
	f := &fetcher{
		settings: s, task: t, format: m.Format, partition: r.Partition,
		client: newClient(r, s), schedule: newSchedule(s, r.Master, r.Maps), store: newStore(m, s),
	}
	defer f.client.transport.CloseIdleConnections()
	if err = r.fetchAll(f); err == nil {
		t.SetProgress(stage.Sorting, PhaseShare)
		var in *Input
		if in, err = f.store.open(); err == nil {
			return in, nil
		}
	}
	f.store.release()
	return nil, err
}

func (r *Remote) fetchAll(f *fetcher) error {
	ctx, stop := context.WithCancel(f.task.Context)
	defer stop()
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return r.followEvents(ctx, f) })
	for range f.copies {
		group.Go(func() error {
			err := stage.Guard(func() error { return f.run(ctx) }) // a merge may call a Go job's comparator
			if err == nil {
				stop() // whatever the others still fetch is a duplicate
			}
			return err
		})
	}
	err := group.Wait()
	if cause := context.Cause(f.task.Context); cause != nil {
		return cause
	}
	return err
}

// followEvents passes the master's events to the schedule, until ctx ends.
func (r *Remote) followEvents(ctx context.Context, f *fetcher) error {
	for from := 0; ; {
		var reset bool
		events, err := backoff.Retry(ctx, func() (events []Event, err error) {
			events, reset, err = r.Master.MapEvents(ctx, from, f.eventBatch)
			return events, err
		}, backoff.WithBackOff(backoff.NewConstantBackOff(5*f.eventPause)), backoff.WithMaxTries(10))
		if ctx.Err() != nil {
			return nil //nolint:nilerr // whoever ended ctx has the cause
		}
		if err != nil {
			return fmt.Errorf("%w: asking the master for finished maps: %w", ErrFailed, err)
		}
		if from += len(events); reset {
			from, events = 0, nil
		}
		if err := f.schedule.note(events, reset); err != nil {
			return fmt.Errorf("%w: %w", ErrFailed, err)
		}
		// As in Java, a reduce that waits for maps counts as alive.
		f.task.SetProgress(stage.Shuffling, PhaseShare*float64(f.schedule.done())/float64(max(r.Maps, 1)))
		if len(events) < f.eventBatch {
			select {
			case <-ctx.Done():
			case <-time.After(f.eventPause):
			}
		}
	}
}
