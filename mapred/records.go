package mapred

import (
	"errors"
	"iter"

	"gochild/internal/gojob"
	"gochild/internal/record"
	"gochild/internal/writable"
)

// Output takes the records of a mapper, a combiner or a reducer. One goroutine at a time may use it.
type Output[K, V Writable] struct {
	emitter *gojob.Emitter
	task    Task
}

// Emit writes a record. It is done with key and value when it returns.
//
// An error means that the attempt has failed or must stop. Each later call returns it too.
func (o *Output[K, V]) Emit(key K, value V) error { return gojob.Emit(o.emitter, key, value) }

// Task returns the attempt's configuration, counters and so on.
func (o *Output[K, V]) Task() *Task { return &o.task }

// Values are those of one key, or of one group of keys. They are read as the loop goes, so there
// may be more of them than fit in memory.
type Values[V Writable] struct {
	groups *record.Groups
	class  *writable.Type
	loan   gojob.Loan
	ended  bool
}

// All yields the values that have not been read yet. They can be read only once: a loop that
// starts after another has run to the end fails the attempt.
//
// An error in reading ends the loop, and is what Emit then returns.
func (v *Values[V]) All() iter.Seq[V] {
	return func(yield func(V) bool) {
		if v.ended {
			v.loan.Emitter.Fail(errReadTwice)
			return
		}
		for v.groups.NextValue() {
			value := gojob.Decode[V](v.class, v.loan.Of(v.groups.Value()))
			for again := true; again; again = !v.loan.Checked && v.groups.NextRepeat() {
				if !yield(value) {
					return
				}
			}
		}
		v.ended = true
		v.loan.Emitter.Fail(v.groups.Err())
		v.loan.End()
	}
}

var errReadTwice = errors.New("mapred: a key's values were read twice; keep copies of those that a second loop needs")

// Sum is a reducer that writes each key with the sum of its values. See also [Job.CombineSums].
func Sum[K Writable, V Int | Long | VInt | VLong | Float | Double](key K, values *Values[V], out *Output[K, V]) error {
	var total V
	for value := range values.All() {
		total += value
	}
	return out.Emit(key, total)
}
