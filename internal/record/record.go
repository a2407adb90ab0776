// Package record defines how records pass between the stages of a task.
// Keys and values are in the bare form that package writable describes.
package record

import (
	"io"

	"gochild/internal/writable"
)

// Types are the classes of a stream's keys and values.
type Types struct{ Key, Value *writable.Type }

// Reader yields records, and io.EOF after the last.
// The bytes are borrowed until the next call, and must not be changed.
type Reader interface {
	Next() (key, value []byte, err error)
}

// Repeater is a Reader that knows when a record comes several times in a row.
type Repeater interface {
	// Repeat moves on to a copy of the last record, whose bytes stay valid. It may decline.
	Repeat() bool
}

// IsEnd reports whether a Reader's error is its regular end. An error that merely wraps io.EOF,
// such as that of a cut connection, is not.
func IsEnd(err error) bool { return err == io.EOF } //nolint:errorlint // see above

// Writer takes records. It is done with the bytes when Write returns.
// One goroutine at a time may use it.
type Writer interface {
	Write(key, value []byte) error
}

// WriterFunc is a function that serves as a Writer.
type WriterFunc func(key, value []byte) error

func (f WriterFunc) Write(key, value []byte) error { return f(key, value) }

// KeysWriter is a Writer that can take many keys with one value in a single call.
type KeysWriter interface {
	WriteKeys(buf []byte, edges []uint32, value []byte) error
}

// WriteKeys writes a record for each key in buf, all with the same value.
// edges holds the start and the end of each key in turn.
func WriteKeys(w Writer, buf []byte, edges []uint32, value []byte) error {
	if batched, ok := w.(KeysWriter); ok {
		return batched.WriteKeys(buf, edges, value)
	}
	for ; len(edges) > 0; edges = edges[2:] {
		if err := w.Write(buf[edges[0]:edges[1]], value); err != nil {
			return err
		}
	}
	return nil
}

// LinesReader is a Reader whose values are lines of text, and which can hand over many at once.
type LinesReader interface {
	// TakeLines returns the values of the next records, each followed by a line feed, as far as they
	// are at hand. If there is none, Next has the rest. The bytes are borrowed as Next's are.
	TakeLines() (text []byte, records int)
}

// TakeLines is for a stage that ignores the keys. It returns nothing if r is no LinesReader.
func TakeLines(r Reader) (text []byte, records int) {
	if lines, ok := r.(LinesReader); ok {
		return lines.TakeLines()
	}
	return nil, 0
}
