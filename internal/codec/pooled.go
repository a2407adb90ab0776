package codec

import (
	"fmt"
	"io"
	"io/fs"
	"sync"
)

// algorithm makes the state of a codec's streams.
type algorithm struct {
	newEncoder func() (encoder, error)
	newDecoder func() (decoder, error)
}

type encoder interface {
	io.WriteCloser
	Reset(w io.Writer)
}

type decoder interface {
	io.Reader
	Reset(r io.Reader) error
}

// pooled is a Codec that hands the state of a closed stream to the next.
type pooled struct {
	row
	algorithm
	encoders, decoders sync.Pool
}

func (c *pooled) Class() string  { return c.class }
func (c *pooled) Suffix() string { return c.suffix }

func (c *pooled) NewWriter(w io.Writer) io.WriteCloser {
	state, ok := c.encoders.Get().(encoder)
	if !ok {
		var err error
		if state, err = c.newEncoder(); err != nil {
			return &writer{err: err}
		}
	}
	state.Reset(w)
	return &writer{codec: c, state: state}
}

func (c *pooled) NewReader(r io.Reader) io.ReadCloser {
	state, ok := c.decoders.Get().(decoder)
	if !ok {
		var err error
		if state, err = c.newDecoder(); err != nil {
			return &reader{err: err}
		}
	}
	stream := &reader{codec: c, state: state}
	if err := state.Reset(r); err != nil {
		stream.fail(notAtEnd(err))
	}
	return stream
}

type writer struct {
	codec *pooled
	state encoder
	err   error
}

func (w *writer) Write(p []byte) (n int, err error) {
	if w.err == nil {
		n, w.err = w.state.Write(p)
	}
	return n, w.err
}

func (w *writer) Close() error {
	if w.err != nil {
		return w.err
	}
	if w.err = w.state.Close(); w.err != nil {
		return w.err
	}
	w.codec.encoders.Put(w.state)
	w.state, w.err = nil, fs.ErrClosed
	return nil
}

type reader struct {
	codec *pooled
	state decoder
	err   error
}

func (r *reader) Read(p []byte) (n int, err error) {
	for n == 0 && len(p) > 0 && r.err == nil {
		if n, err = r.state.Read(p); err != nil {
			r.fail(err)
		}
	}
	return n, r.err
}

func (r *reader) fail(err error) {
	if r.err = err; err != io.EOF { //nolint:errorlint // io.Reader's contract
		r.err = fmt.Errorf("decompressing %s: %w", r.codec.suffix, err)
	}
}

func (r *reader) Close() error {
	if r.state != nil {
		r.codec.decoders.Put(r.state)
	}
	r.state, r.err = nil, fs.ErrClosed
	return nil
}

// notAtEnd is for a place where the data may not end.
func notAtEnd(err error) error {
	if err == io.EOF { //nolint:errorlint // io.Reader's contract
		return io.ErrUnexpectedEOF
	}
	return err
}
