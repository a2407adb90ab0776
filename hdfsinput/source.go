package hdfsinput

import (
	"errors"
	"io"
	"sync"

	"gochild/internal/fsys"
)

// source is the uncompressed bytes from the start of a range to the end of its file.
type source interface {
	// next returns at least one byte, or an error such as io.EOF. The bytes are borrowed until the next call.
	next() ([]byte, error)
	// past reports whether Java's position in the file would now be beyond the range.
	past() bool
	Progress() float64
	BytesRead() int64
	Close() error
}

// A chunk is small enough to be still in the cache when its records are used.
const chunkSize = 256 << 10

type chunk [chunkSize]byte

var chunks sync.Pool

func newChunk() *chunk {
	if c, ok := chunks.Get().(*chunk); ok {
		return c
	}
	return new(chunk)
}

// plainSource reads a file that is not compressed. It reads in chunks, and hands them on in the
// pieces in which UncompressedSplitLineReader reads: one ends where the range does.
type plainSource struct {
	file  fsys.File
	part  Range
	piece int64
	// anyPieces says that within the range it makes no difference where a piece ends.
	anyPieces bool
	// The split's last part counts what Java reads beyond it: whole units from origin.
	last         bool
	origin, unit int64

	pooled         *chunk
	buffer, unread []byte
	position       int64 // of unread
}

func (s *plainSource) next() ([]byte, error) {
	if len(s.unread) == 0 {
		if err := s.read(); err != nil {
			return nil, err
		}
	}
	size := s.piece
	if s.anyPieces && s.position < s.part.end() {
		size = chunkSize / 8 // stays in the first-level cache
	}
	piece := s.unread[:min(int64(len(s.unread)), size)]
	s.unread, s.position = s.unread[len(piece):], s.position+int64(len(piece))
	return piece, nil
}

func (s *plainSource) read() error {
	size := max(chunkSize/s.piece, 1) * s.piece
	if left := s.part.end() - s.position; left > 0 {
		size = min(size, left)
	} else {
		size = min(size, roundUp(1-left, s.piece)) // as much again as the last line has needed so far
	}
	if size = min(size, s.file.Size()-s.position); size <= 0 {
		return io.EOF
	}
	if s.buffer == nil {
		s.pooled = newChunk()
		s.buffer = s.pooled[:]
	}
	if size > int64(len(s.buffer)) {
		s.buffer = make([]byte, size)
	}
	if n, err := io.ReadFull(s.file, s.buffer[:size]); err != nil {
		if errors.Is(err, io.EOF) {
			err = io.ErrUnexpectedEOF
		}
		return errorAt(s.part.Path, s.position+int64(n), err)
	}
	s.unread = s.buffer[:size]
	return nil
}

func (s *plainSource) past() bool        { return s.position > s.part.end() }
func (s *plainSource) Progress() float64 { return fraction(s.position-s.part.Start, s.part.Length) }

func (s *plainSource) BytesRead() int64 {
	if !s.last {
		return min(s.position, s.part.end()) - s.part.Start
	}
	return min(s.origin+roundUp(s.position-s.origin, s.unit), s.file.Size()) - s.part.Start
}

func (s *plainSource) Close() error {
	if s.pooled != nil {
		chunks.Put(s.pooled)
	}
	s.pooled, s.buffer, s.unread = nil, nil, nil
	return s.file.Close()
}
