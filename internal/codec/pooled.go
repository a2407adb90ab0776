package codec

import (
	"bytes"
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

func (c *pooled) startEncoder(w io.Writer) (state encoder, err error) {
	state, ok := c.encoders.Get().(encoder)
	if !ok {
		if state, err = c.newEncoder(); err != nil {
			return nil, err
		}
	}
	state.Reset(w)
	return state, nil
}

func (c *pooled) startDecoder(r io.Reader) (state decoder, err error) {
	state, ok := c.decoders.Get().(decoder)
	if !ok {
		if state, err = c.newDecoder(); err != nil {
			return nil, err
		}
	}
	return state, c.explain(notAtEnd(state.Reset(r)))
}

func (c *pooled) explain(err error) error {
	if err == nil || err == io.EOF { //nolint:errorlint // io.Reader's contract
		return err
	}
	return fmt.Errorf("decompressing %s: %w", c.suffix, err)
}

func (c *pooled) NewWriter(w io.Writer) io.WriteCloser {
	state, err := c.startEncoder(w)
	return &writer{c, state, err}
}

func (c *pooled) NewReader(r io.Reader) io.ReadCloser {
	state, err := c.startDecoder(r)
	return &reader{c, state, err}
}

func (c *pooled) Compress(w io.Writer, data []byte) error {
	state, err := c.startEncoder(w)
	if err == nil {
		_, err = state.Write(data)
	}
	return (&writer{c, state, err}).Close()
}

func (c *pooled) Decompress(dst *bytes.Buffer, r io.Reader) error {
	state, err := c.startDecoder(r)
	if err != nil {
		return err
	}
	defer c.decoders.Put(state)
	_, err = dst.ReadFrom(state)
	return c.explain(err)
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
		n, err = r.state.Read(p)
		r.err = r.codec.explain(err)
	}
	return n, r.err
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
