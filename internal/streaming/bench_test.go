package streaming

import (
	"bytes"
	"io"
	"testing"

	"gochild/internal/record"
)

// repeated yields one record many times.
type repeated struct {
	key, value []byte
	left       int
}

func (r *repeated) Next() (key, value []byte, err error) {
	if r.left--; r.left < 0 {
		return nil, nil, io.EOF
	}
	return r.key, r.value, nil
}

var discard = record.WriterFunc(func(_, _ []byte) error { return nil })

func BenchmarkMapper(b *testing.B) {
	line := append([]byte("0123456789\t"), bytes.Repeat([]byte("v"), 88)...)
	for name, size := range map[string]int{"start": 100, "128MiB": 128 << 20} {
		b.Run(name, func(b *testing.B) {
			r := newTrial(b, "cat")
			b.SetBytes(int64(size))
			for b.Loop() {
				if err := r.mapTo(&repeated{value: line, left: size / 100}, discard); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkReducerInput(b *testing.B) {
	r := newTrial(b, "wc -c")
	reducer, err := NewReducer(r.Conf)
	if err == nil {
		err = reducer.Run(r.Task, textTypes, record.NewGroups(&repeated{key: []byte("word"), left: b.N}, record.Grouping{}), discard)
	}
	if err != nil {
		b.Fatal(err)
	}
}
