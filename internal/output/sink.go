package output

import (
	"errors"
	"fmt"
	"io"
	"sync"

	"gochild/internal/codec"
	"gochild/internal/fsys"
)

const bufferSize = 512 << 10

var buffers = sync.Pool{New: func() any { return new([bufferSize]byte) }}

// sink is a part file with two buffers. One is filled while the other is compressed and written.
type sink struct {
	// filling may be appended to, within its capacity.
	filling []byte
	writing []byte
	// result has the outcome of the write that is under way, if writing is not empty.
	result chan error
	err    error

	path       string
	file       countingFile
	compressor io.WriteCloser
}

type countingFile struct {
	io.WriteCloser
	count int64
}

func (f *countingFile) Write(p []byte) (int, error) {
	n, err := f.WriteCloser.Write(p)
	f.count += int64(n)
	return n, err
}

// newSink creates a file. The codec may be nil.
func newSink(files *fsys.Files, path string, c codec.Codec, options fsys.CreateOptions) (*sink, error) {
	file, err := files.CreateWith(path, options)
	if err != nil {
		return nil, err
	}
	s := &sink{filling: newBuffer(), result: make(chan error, 1), path: path, file: countingFile{WriteCloser: file}}
	if c != nil {
		s.compressor = c.NewWriter(&s.file)
	}
	return s, nil
}

func newBuffer() []byte { return buffers.Get().(*[bufferSize]byte)[:0] }

func (s *sink) room() int { return cap(s.filling) - len(s.filling) }

func (s *sink) Write(p []byte) (int, error) {
	size := len(p)
	for len(p) > s.room() {
		n := s.room()
		s.filling, p = append(s.filling, p[:n]...), p[n:]
		if err := s.swap(); err != nil {
			return size - len(p), err
		}
	}
	s.filling = append(s.filling, p...)
	return size, nil
}

func (s *sink) writeAll(pieces ...[]byte) error {
	for _, p := range pieces {
		if _, err := s.Write(p); err != nil {
			return err
		}
	}
	return nil
}

// swap starts to write the full buffer, and takes up the other.
func (s *sink) swap() error {
	if err := s.wait(); err != nil {
		return err
	}
	if s.writing == nil {
		s.writing = newBuffer()
	}
	s.filling, s.writing = s.writing, s.filling
	go func(full []byte) { s.result <- s.drain(full) }(s.writing)
	return nil
}

func (s *sink) wait() error {
	if len(s.writing) > 0 {
		s.err, s.writing = <-s.result, s.writing[:0]
	}
	return s.err
}

func (s *sink) drain(p []byte) (err error) {
	if s.compressor != nil {
		_, err = s.compressor.Write(p)
	} else {
		_, err = s.file.Write(p)
	}
	if err != nil {
		return fmt.Errorf("writing %s: %w", s.path, err)
	}
	return nil
}

// Close writes what is left and closes the file. Calling it again returns the same error.
func (s *sink) Close() error {
	if s.filling == nil {
		return s.err
	}
	if s.wait() == nil && len(s.filling) > 0 {
		s.err = s.drain(s.filling)
	}
	var err error
	if s.compressor != nil {
		err = s.compressor.Close()
	}
	if err = errors.Join(err, s.file.Close()); err != nil && s.err == nil {
		s.err = fmt.Errorf("closing %s: %w", s.path, err)
	}
	for _, buffer := range [][]byte{s.filling, s.writing} {
		if buffer != nil {
			buffers.Put((*[bufferSize]byte)(buffer[:bufferSize]))
		}
	}
	s.filling, s.writing = nil, nil
	return s.err
}

// BytesWritten is the file's size, once it is closed.
func (s *sink) BytesWritten() int64 { return s.file.count }
