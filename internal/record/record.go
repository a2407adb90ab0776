// Package record defines how records pass between the stages of a task.
// Keys and values are in the bare form that package writable describes.
package record

import "gochild/internal/writable"

// Types are the classes of a stream's keys and values.
type Types struct{ Key, Value *writable.Type }

// Reader yields records, and io.EOF after the last.
// The bytes are borrowed until the next call, and must not be changed.
type Reader interface {
	Next() (key, value []byte, err error)
}

// Writer takes records. It is done with the bytes when Write returns.
// One goroutine at a time may use it.
type Writer interface {
	Write(key, value []byte) error
}

// WriterFunc is a function that serves as a Writer.
type WriterFunc func(key, value []byte) error

func (f WriterFunc) Write(key, value []byte) error { return f(key, value) }
