package task

import (
	"sync/atomic"

	"golang.org/x/sys/cpu"

	"gochild/hdfsinput"
	"gochild/internal/counters"
	"gochild/internal/record"
	"gochild/internal/stage"
)

// tally counts records, and now and then adds them to a counter.
type tally struct {
	task    *stage.Task
	counter *atomic.Int64
	pending int64
}

func newTally(t *stage.Task, name counters.Name) tally {
	return tally{task: t, counter: t.Counters.Counter(name)}
}

// due counts a record, and reports whether it is time to tell the task. Slow records are told at once.
func (t *tally) due() bool {
	t.pending++
	return t.pending >= 1024 || t.task.Idle()
}

func (t *tally) flush() {
	t.counter.Add(t.pending)
	t.pending = 0
}

// countingWriter counts a task's output. It keeps the first error, in case its user does not.
type countingWriter struct {
	tally
	dst record.Writer
	err error
}

func (w *countingWriter) Write(key, value []byte) error {
	if w.err != nil {
		return w.err
	}
	if w.err = w.dst.Write(key, value); w.err == nil && w.due() {
		w.flush()
		w.err = w.task.Worked()
	}
	return w.err
}

// countingReader counts a map's input. It keeps the first error, in case its user does not.
type countingReader struct {
	hdfsinput.Reader
	tally
	// progress is told how much of this reader's part is done.
	progress func(float64)
	// stopped is set when another part of the split has failed.
	stopped atomic.Pointer[error]
	err     error
	_       cpu.CacheLinePad // the next part's reader is busy on another core
}

func (r *countingReader) Next() (key, value []byte, err error) {
	if r.err != nil {
		return nil, nil, r.err
	}
	if key, value, err = r.Reader.Next(); err == nil && r.due() {
		r.flush()
		r.progress(r.Progress())
		err = r.task.Worked()
		if cause := r.stopped.Load(); cause != nil {
			err = *cause
		}
	}
	if err != nil {
		r.err = err
	}
	return key, value, err
}

// TakeLines makes the reader a record.LinesReader. The next call of Next reports these records.
func (r *countingReader) TakeLines() (text []byte, records int) {
	if r.err == nil {
		text, records = record.TakeLines(r.Reader)
		r.pending += int64(records)
	}
	return text, records
}
