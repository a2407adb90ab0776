package seqfile

import (
	"errors"
	"io"

	"gochild/internal/writable"
)

const (
	minRead = 4 << 10
	maxRead = 256 << 10
)

// input is a buffer over a file of known size. Its reads start small, for those who want only
// the header.
type input struct {
	file           io.ReadSeeker
	size           int64
	position       int64 // of unread
	buffer, unread []byte
}

func (in *input) left() int64 { return in.size - in.position }

func (in *input) skip(n int) { in.unread, in.position = in.unread[n:], in.position+int64(n) }

// peek returns the next n bytes, which are borrowed until the next call.
func (in *input) peek(n int) ([]byte, error) {
	if n > len(in.unread) {
		if err := in.fill(n); err != nil {
			return nil, err
		}
	}
	return in.unread[:n], nil
}

func (in *input) fill(n int) error {
	if int64(n) > in.left() {
		return io.ErrUnexpectedEOF
	}
	if n > len(in.buffer) || len(in.buffer) < maxRead {
		in.buffer = make([]byte, min(int64(max(n+n/4, min(max(8*len(in.buffer), minRead), maxRead))), in.left()))
	}
	kept := copy(in.buffer, in.unread)
	filled := min(int64(max(n, min(len(in.buffer), maxRead))), in.left())
	more, err := io.ReadFull(in.file, in.buffer[kept:filled])
	in.unread = in.buffer[:kept+more]
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}

func (in *input) seek(offset int64) (err error) {
	if offset > in.size {
		return io.ErrUnexpectedEOF
	}
	if n := offset - in.position; n >= 0 && n <= int64(len(in.unread)) {
		in.skip(int(n))
		return nil
	}
	in.position, in.unread = offset, nil
	_, err = in.file.Seek(offset, io.SeekStart)
	return err
}

// count reads a VInt that may not be negative.
func (in *input) count() (int64, error) {
	data, err := in.peek(int(min(9, in.left())))
	if err != nil {
		return 0, err
	}
	n, size := writable.VLong(data)
	if size == 0 {
		return 0, io.ErrUnexpectedEOF
	}
	if n < 0 || n != int64(int32(n)) {
		return 0, errors.New("a length is out of range")
	}
	in.skip(size)
	return n, nil
}

// Read feeds a codec.
func (in *input) Read(p []byte) (int, error) {
	if _, err := in.peek(1); err != nil {
		return 0, err
	}
	n := copy(p, in.unread)
	in.skip(n)
	return n, nil
}
