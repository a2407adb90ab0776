package shuffle

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"time"

	"gochild/internal/counters"
	"gochild/internal/merge"
	"gochild/internal/stage"
)

// fetcher copies segments from hosts to the store. Several goroutines run it at once.
type fetcher struct {
	settings
	task      *stage.Task
	format    merge.Format
	partition int
	client    *client
	schedule  *schedule
	store     *store
}

// fetchError is a failure for which a host or its files may be to blame. Any other error is this node's.
type fetchError struct {
	error
	counter string
	blamed  []mapOutput
	// refused says that there was no connection, reading that the output could not be read,
	// and broken that the reply stopped short.
	refused, reading, broken bool
}

// run fetches until no map is left or ctx ends.
func (f *fetcher) run(ctx context.Context) error {
	for {
		h, outputs := f.schedule.take(ctx)
		if h == nil {
			return nil
		}
		left, err := f.fetchWithRetries(ctx, h, outputs)
		var pause time.Duration
		var busy *busyError
		var failure *fetchError
		switch {
		case errors.As(err, &busy):
			pause = busy.pause
		case errors.As(err, &failure):
			if ctx.Err() != nil {
				return nil //nolint:nilerr // the fetch was stopped on purpose
			}
			f.task.Log.Warn(fmt.Sprintf("Failed to fetch from %s: %v", h.url, failure.error))
			f.task.Counters.Add(errorCounter(failure.counter), 1)
			f.task.Counters.Add(counters.FailedShuffle, int64(len(failure.blamed)))
			if pause, err = f.schedule.failed(h, failure); err != nil {
				return fmt.Errorf("%w: %w; the last fetch from %s: %w", ErrFailed, err, h.url, failure.error)
			}
		case err != nil:
			return err
		}
		f.schedule.giveBack(h, left, pause)
	}
}

// fetchWithRetries gives a node manager time to restart, if the job allows that.
func (f *fetcher) fetchWithRetries(ctx context.Context, h *host, outputs []mapOutput) ([]mapOutput, error) {
	var brokenSince time.Time
	for {
		left, err := f.fetch(ctx, h, outputs)
		if brokenSince.IsZero() || len(left) < len(outputs) {
			brokenSince = time.Now()
		}
		var failure *fetchError
		if !f.retry || !errors.As(err, &failure) || !failure.broken || time.Since(brokenSince) >= f.retryTimeout {
			return left, err
		}
		select {
		case <-ctx.Done():
			return left, err
		case <-time.After(f.retryInterval):
			outputs = left
		}
	}
}

// fetch makes one request, and returns the outputs that it did not bring.
func (f *fetcher) fetch(ctx context.Context, h *host, outputs []mapOutput) ([]mapOutput, error) {
	body, err := f.client.request(ctx, h.url, outputs)
	switch unreadable := errors.Is(err, errUnreadable); {
	case errors.As(err, new(*busyError)):
		return outputs, err
	case unreadable && len(outputs) > 1:
		// Java blames them all, and may give up for that. Asking for each shows which map must run again.
		for i := range outputs {
			outputs[i].alone = true
		}
		return outputs, nil
	case err != nil:
		var op *net.OpError
		refused := errors.As(err, &op) && op.Op == "dial"
		return outputs, &fetchError{error: err, counter: ioError, blamed: outputs, refused: refused, reading: unreadable}
	}
	defer body.Close()
	reply := &watchedReader{Reader: body}
	in := bufio.NewReaderSize(reply, 32<<10)
	for left := slices.Clone(outputs); len(left) > 0; {
		o, err := f.receive(h, in, left)
		if err != nil {
			if failure := new(fetchError); errors.As(err, &failure) {
				failure.reading = true
				failure.broken = errors.Is(failure.error, reply.err) || errors.Is(failure.error, io.ErrUnexpectedEOF)
			}
			return left, err
		}
		left = slices.DeleteFunc(left, func(other mapOutput) bool { return other == o })
	}
	return nil, nil
}

// receive takes the next segment of a reply.
func (f *fetcher) receive(from *host, in *bufio.Reader, wanted []mapOutput) (mapOutput, error) {
	h, err := readHeader(in)
	i := slices.IndexFunc(wanted, func(o mapOutput) bool { return o.attempt == h.attempt })
	fail := func(counter string, err error) (mapOutput, error) {
		if i >= 0 {
			wanted, err = wanted[i:i+1], fmt.Errorf("%s: %w", h.attempt, err)
		}
		return mapOutput{}, &fetchError{error: err, counter: counter, blamed: wanted}
	}
	switch {
	case errors.Is(err, errBadID):
		return fail(badID, err)
	case err != nil:
		return fail(ioError, err)
	case i < 0:
		return fail(wrongMap, fmt.Errorf("the reply holds %q, which was not asked for", h.attempt))
	case min(h.length, h.rawLength) < f.format.Padding():
		return fail(wrongLength, fmt.Errorf("impossible lengths %d and %d", h.length, h.rawLength))
	case h.partition != int64(f.partition):
		return fail(wrongReduce, fmt.Errorf("the segment is for reduce %d", h.partition))
	}
	held, damage, err := f.store.receive(wanted[i], h, in)
	if err != nil {
		return mapOutput{}, err
	}
	if damage != nil {
		return fail(ioError, damage)
	}
	if !f.schedule.succeeded(from, wanted[i]) {
		return wanted[i], f.store.discard(held)
	}
	f.store.keep(held)
	countSegment(f.task, f.format, h.length)
	f.task.SetStatus(fmt.Sprintf("reduce > copy (%d of %d)", f.schedule.done(), len(f.schedule.finished)))
	return wanted[i], nil
}

// watchedReader remembers the first error of its reader.
type watchedReader struct {
	io.Reader
	err error
}

func (r *watchedReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	r.err = cmp.Or(r.err, err)
	return n, err
}

// The counters of Fetcher.ShuffleErrors.
const (
	errorGroup = "Shuffle Errors"

	badID       = "BAD_ID"
	connection  = "CONNECTION"
	ioError     = "IO_ERROR"
	wrongLength = "WRONG_LENGTH"
	wrongMap    = "WRONG_MAP"
	wrongReduce = "WRONG_REDUCE"
)

func errorCounter(name string) counters.Name { return counters.Name{Group: errorGroup, Counter: name} }
