package gojob

import (
	"errors"
	"fmt"
	"math"
	"runtime/debug"

	"golang.org/x/sys/cpu"

	"gochild/internal/record"
	"gochild/internal/stage"
)

// A batch stays in the nearest cache, unless it must be worth waking another goroutine for.
const (
	batchBytes        = 16 << 10
	relayedBatchBytes = 256 << 10
)

// batch holds emitted records, as runs of keys that have one value.
type batch struct {
	data  []byte
	edges []uint32 // the start and end of each key in data
	runs  []run
}

type run struct{ valueStart, valueEnd, firstEdge uint32 }

func (b *batch) size() int { return len(b.data) + 4*len(b.edges) }

// drain writes the records and empties the batch.
func (b *batch) drain(out record.Writer) (err error) {
	for i := 0; i < len(b.runs) && err == nil; i++ {
		r := b.runs[i]
		edges, value := b.edges[r.firstEdge:], b.data[r.valueStart:r.valueEnd]
		if i+1 < len(b.runs) {
			edges = b.edges[r.firstEdge:b.runs[i+1].firstEdge]
		}
		if len(edges) == 2 {
			err = out.Write(b.data[edges[0]:edges[1]], value)
		} else {
			err = record.WriteKeys(out, b.data, edges, value)
		}
	}
	b.data, b.edges, b.runs = b.data[:0], b.edges[:0], b.runs[:0]
	return err
}

// Emitter takes a job's typed records to the engine. It keeps its first error.
type Emitter struct {
	// Input is the value that a mapper was last given.
	Input []byte

	batch
	number    [16]byte
	lastValue uint64 // the bits of the last run's value, if that is a number
	limit     int
	err       error

	task  *stage.Task
	types record.Types
	out   record.Writer
	// relay starts with the first full batch, if mayRelay is set.
	mayRelay bool
	relay    *relay

	_ cpu.CacheLinePad // another part of the split is mapped on another core
}

// NewEmitter returns an emitter for one call of Serve. With mayRelay, a second goroutine feeds out.
func NewEmitter(t *stage.Task, types record.Types, out record.Writer, mayRelay bool) *Emitter {
	e := &Emitter{task: t, types: types, out: out, limit: batchBytes, mayRelay: mayRelay}
	if mayRelay {
		e.limit = relayedBatchBytes
	}
	return e
}

// Emit copies a record.
func Emit[K, V any](e *Emitter, key K, value V) error {
	if e.err != nil {
		return e.err
	}
	if IsBytes(value) || bitsOf(value) != e.lastValue || len(e.runs) == 0 {
		start := len(e.data)
		e.data, e.lastValue = Append(e.types.Value, e.data, value), bitsOf(value)
		e.runs = append(e.runs, run{uint32(start), uint32(len(e.data)), uint32(len(e.edges))})
	}
	if IsBytes(key) {
		return e.addKey(bytesOf(key))
	}
	return e.addKey(appendNumber(e.types.Key, e.number[:0], bitsOf(key)))
}

// addKey is apart from Emit because generic code, compiled in the job's package, inlines nothing of ours.
func (e *Emitter) addKey(key []byte) error {
	start := len(e.data)
	// Most keys are short pieces of the input. Copying a fixed size spares a branch on their length.
	const short = 16
	if at := offsetIn(e.Input, key); len(key) <= short && at < uintptr(max(cap(e.Input)-short, 0)) && start+short <= cap(e.data) {
		*(*[short]byte)(e.data[start : start+short]) = [short]byte(e.Input[at : at+short])
		e.data = e.data[:start+len(key)]
	} else {
		e.data = append(e.data, key...)
	}
	e.edges = append(e.edges, uint32(start), uint32(len(e.data)))
	if e.size() >= e.limit || e.task.Idle() {
		e.Fail(e.flush())
		return e.err
	}
	return nil
}

func (e *Emitter) flush() error {
	if len(e.data) > math.MaxInt32 {
		return errors.New("an emitted record is too large: Hadoop's limit is 2 GiB")
	}
	if err := e.task.Worked(); err != nil {
		return err
	}
	if e.relay == nil && e.mayRelay && e.size() >= e.limit {
		e.relay = startRelay(e.out)
	}
	if e.relay != nil {
		return e.relay.swap(&e.batch)
	}
	// The writer calls the job's partitioner and comparator, whose panic the mapper must not recover.
	return stage.Guard(func() error { return e.drain(e.out) })
}

// Fail makes err, unless it is nil, the result of each later Emit and of Serve.
func (e *Emitter) Fail(err error) {
	if e.err == nil {
		e.err = err
	}
}

// Err returns the first error.
func (e *Emitter) Err() error { return e.err }

// Serve runs the job's code, and writes what it has emitted. The engine's error comes before that
// of work, which may have ignored it or may follow from it.
func (e *Emitter) Serve(work func() error) error {
	if e.Fail(<-spawn(work)); e.err == nil {
		e.err = e.flush()
	}
	if e.relay != nil {
		e.Fail(e.relay.stop())
	}
	err := e.err
	e.Fail(errors.New("mapred: Emit was called after its task had ended"))
	return err
}

// spawn runs work on a goroutine of its own, so that it has a result however it ends.
func spawn(work func() error) <-chan error {
	result := make(chan error, 1)
	go func() {
		var err error
		returned := false
		defer func() {
			if !returned {
				err = fmt.Errorf("the job's code called runtime.Goexit\n%s", debug.Stack())
			}
			result <- err
		}()
		err, returned = stage.Guard(work), true
	}()
	return result
}
