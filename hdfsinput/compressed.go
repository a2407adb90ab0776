package hdfsinput

import (
	"errors"
	"io"
	"sync/atomic"

	"gochild/internal/codec"
	"gochild/internal/fsys"
	"gochild/internal/handover"
)

// ahead runs produce in a goroutine, a few results before the one in use.
type ahead[T any] struct {
	results chan T
	stop    chan struct{}
	err     error // set before results is closed
	stopped bool
}

func runAhead[T any](produce func() (T, error)) *ahead[T] {
	a := &ahead[T]{results: make(chan T, 1), stop: make(chan struct{})}
	go func() {
		defer close(a.results)
		for {
			var result T
			if result, a.err = produce(); a.err != nil {
				return
			}
			select {
			case a.results <- result:
			case <-a.stop:
				return
			}
		}
	}()
	return a
}

func (a *ahead[T]) next() (T, error) {
	result, ok := <-a.results
	if !ok {
		return result, a.err
	}
	return result, nil
}

// close returns when produce is no longer running.
func (a *ahead[T]) close() {
	if !a.stopped {
		a.stopped = true
		close(a.stop)
	}
	for range a.results { //nolint:revive // draining
	}
}

// checkWhole refuses a part of a file whose codec cannot be split. Java fails on most such
// splits, and what it reads of the others depends on its buffers.
func checkWhole(r Range, size int64) error {
	if r.Start != 0 || r.Length < size {
		return handover.Because("", "the split %s is only a part of a compressed file of %d bytes", r, size)
	}
	return nil
}

// streamSource decompresses a whole file.
type streamSource struct {
	file     fsys.File
	path     string
	consumed atomic.Int64
	stream   io.ReadCloser
	chunks   *ahead[[]byte]
	current  []byte
}

func newStreamSource(file fsys.File, r Range, c codec.Codec) (source, error) {
	if err := checkWhole(r, file.Size()); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	s := &streamSource{file: file, path: r.Path}
	s.stream = c.NewReader(s)
	s.chunks = runAhead(s.decompress)
	return s, nil
}

// Read feeds the codec.
func (s *streamSource) Read(p []byte) (int, error) {
	n, err := s.file.Read(p)
	s.consumed.Add(int64(n))
	return n, err
}

func (s *streamSource) decompress() ([]byte, error) {
	buffer := newChunk()
	n, err := 0, error(nil)
	for n < chunkSize && err == nil {
		var more int
		more, err = s.stream.Read(buffer[n:])
		n += more
	}
	if err != nil && err != io.EOF { //nolint:errorlint // io.Reader's contract
		return nil, errorAt(s.path, s.consumed.Load(), err)
	}
	if n == 0 {
		chunks.Put(buffer)
		return nil, io.EOF
	}
	return buffer[:n], nil
}

func (s *streamSource) next() (_ []byte, err error) {
	s.release()
	s.current, err = s.chunks.next()
	return s.current, err
}

func (s *streamSource) release() {
	if s.current != nil {
		chunks.Put((*chunk)(s.current[:chunkSize]))
	}
	s.current = nil
}

func (s *streamSource) past() bool        { return false }
func (s *streamSource) Progress() float64 { return fraction(s.consumed.Load(), s.file.Size()) }
func (s *streamSource) BytesRead() int64  { return s.consumed.Load() }

func (s *streamSource) Close() error {
	s.chunks.close()
	s.release()
	return errors.Join(s.stream.Close(), s.file.Close())
}

// inspectWhole checks a range that is to be read by a streamSource.
func (b *base) inspectWhole(files *fsys.Files, r Range) error {
	if c, err := b.codecOf(r.Path); c == nil {
		return err
	}
	status, err := files.Stat(r.Path)
	if err != nil {
		return err
	}
	return checkWhole(r, status.Size)
}
