package mapred

import (
	"fmt"
	"reflect"
	"runtime"

	"gochild/hdfsinput"
	"gochild/internal/gojob"
	"gochild/internal/record"
	"gochild/internal/stage"
)

// hooks surround the records of a task that writes K and V. Either may be nil.
type hooks[K, V Writable] struct {
	setup   func(*Task) error
	cleanup func(*Output[K, V]) error
}

func (h hooks[K, V]) hasHooks() bool { return h.setup != nil || h.cleanup != nil }

// around runs the hooks and, between them, the loop over the records.
func (h hooks[K, V]) around(out *Output[K, V], loop func() error) error {
	return out.emitter.Serve(func() error {
		if h.setup != nil {
			if err := h.setup(out.Task()); err != nil {
				return returnedBy(h.setup, err)
			}
		}
		if err := loop(); err != nil || h.cleanup == nil || out.emitter.Err() != nil {
			return err
		}
		return returnedBy(h.cleanup, h.cleanup(out))
	})
}

// returnedBy adds to an error of the job's what is known of its stack: the function that returned
// it, and with %+v whatever frames the error itself has kept.
func returnedBy(function any, err error) error {
	if err == nil {
		return nil
	}
	f := runtime.FuncForPC(reflect.ValueOf(function).Pointer())
	file, line := f.FileLine(f.Entry())
	return fmt.Errorf("%+w\nreturned by %s\n\t%s:%d", err, f.Name(), file, line)
}

type mapping[KIn, VIn, K, V Writable] struct {
	hooks[K, V]
	each Mapper[KIn, VIn, K, V]
}

func (m mapping[KIn, VIn, K, V]) stage(concurrent, checked bool) *stage.Mapper {
	reads, writes := typesOf[KIn, VIn](), typesOf[K, V]()
	return &stage.Mapper{
		Stateless: concurrent,
		Output: func(in record.Types) (record.Types, error) {
			if in != reads {
				return writes, fmt.Errorf("the input has %s and %s, but the mapper takes %s and %s",
					in.Key.Class, in.Value.Class, reads.Key.Class, reads.Value.Class)
			}
			return writes, nil
		},
		Run: func(t *stage.Task, _ record.Types, in record.Reader, w record.Writer) error {
			out := &Output[K, V]{
				emitter: gojob.NewEmitter(t, writes, w, t.Threads > 1 && !concurrent),
				task:    Task{attempt: t, input: in.(hdfsinput.Reader)},
			}
			if err := m.around(out, func() error { return m.mapAll(reads, in, out, checked) }); err != nil {
				return fmt.Errorf("mapping %s: %w", out.task.Split().Path, err)
			}
			return nil
		},
	}
}

func (m mapping[KIn, VIn, K, V]) mapAll(types record.Types, in record.Reader, out *Output[K, V], checked bool) error {
	keys := gojob.Loan{Checked: checked, Emitter: out.emitter}
	values := keys
	for out.emitter.Err() == nil {
		key, value, err := in.Next()
		if record.IsEnd(err) {
			break
		} else if err != nil {
			return err
		}
		out.emitter.Input = value
		err = m.each(gojob.Decode[KIn](types.Key, keys.Of(key)), gojob.Decode[VIn](types.Value, values.Of(value)), out)
		if err != nil {
			return returnedBy(m.each, err)
		}
		keys.End()
		values.End()
	}
	return nil
}

type reducing[K, V, KOut, VOut Writable] struct {
	hooks[KOut, VOut]
	each Reducer[K, V, KOut, VOut]
}

func (r reducing[K, V, KOut, VOut]) stage(concurrent, checked bool) *stage.Reducer {
	writes := typesOf[KOut, VOut]()
	return &stage.Reducer{
		Concurrent: concurrent,
		Output:     func(record.Types) (record.Types, error) { return writes, nil },
		Run: func(t *stage.Task, types record.Types, in *record.Groups, w record.Writer) error {
			out := &Output[KOut, VOut]{emitter: gojob.NewEmitter(t, writes, w, false), task: Task{attempt: t}}
			return r.around(out, func() error { return r.reduceAll(types, in, out, checked) })
		},
	}
}

func (r reducing[K, V, KOut, VOut]) reduceAll(types record.Types, in *record.Groups, out *Output[KOut, VOut], checked bool) error {
	keys := gojob.Loan{Checked: checked, Emitter: out.emitter}
	values := &Values[V]{groups: in, class: types.Value, loan: keys}
	var first []byte // the group's own key follows its values
	for out.emitter.Err() == nil && in.NextGroup() {
		first, values.ended = append(first[:0], in.Key()...), false
		if err := r.each(gojob.Decode[K](types.Key, keys.Of(first)), values, out); err != nil {
			return returnedBy(r.each, err)
		}
		keys.End()
		values.loan.End()
	}
	values.ended = true
	return in.Err()
}
