package streaming

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"gochild/internal/record"
	"gochild/internal/writable"
)

var (
	errOutputCut = errors.New("the output ends within a record")
	// errEndMarker is what RawBytesOutputReader and TypedBytesOutputReader take for the end.
	errEndMarker = errors.New("the output has a negative length or an end marker in place of a key")
)

// decodeBinary reads records with next, which returns io.EOF after the last.
func (d *decoder) decodeBinary(stdout io.Reader, next func(*window) (key, value []byte, err error)) error {
	w := &window{in: stdout, buffer: make([]byte, 0, blockSize)}
	for {
		w.start, w.offset, w.taken = w.start+w.taken, w.offset+int64(w.taken), 0
		key, value, err := next(w)
		if record.IsEnd(err) {
			return nil
		}
		if err != nil {
			return fmt.Errorf("reading %s at offset %d of stdout: %w", d.protocol, w.offset, err)
		}
		if err := d.out.Write(key, value); err != nil {
			return err
		}
		d.records++
	}
}

// window holds the record that is being read. It grows with the bytes that arrive, never by a
// length that they state.
type window struct {
	in     io.Reader
	buffer []byte
	start  int   // of the record in buffer
	offset int64 // of the record in the stream
	taken  int   // bytes of the record so far
	err    error
}

func (w *window) record() []byte { return w.buffer[w.start : w.start+w.taken] }

// take adds the next n bytes to the record. They are valid until the next call.
func (w *window) take(n int) ([]byte, error) {
	if w.taken+n > math.MaxInt32 {
		return nil, errors.New("a record is longer than 2 GiB; is the output in another protocol?")
	}
	for len(w.buffer)-w.start < w.taken+n {
		if record.IsEnd(w.err) {
			return nil, errOutputCut
		} else if w.err != nil {
			return nil, w.err
		}
		if w.start > 0 {
			w.buffer, w.start = append(w.buffer[:0], w.buffer[w.start:]...), 0
		}
		w.buffer = slices.Grow(w.buffer, 1)
		var got int
		got, w.err = w.in.Read(w.buffer[len(w.buffer):cap(w.buffer)])
		w.buffer = w.buffer[:len(w.buffer)+got]
	}
	w.taken += n
	return w.record()[w.taken-n:], nil
}

func (w *window) takeInt() (int, error) {
	b, err := w.take(4)
	if err != nil {
		return 0, err
	}
	return int(int32(binary.BigEndian.Uint32(b))), nil
}

// takeSized takes a length and so many bytes.
func (w *window) takeSized() error {
	n, err := w.takeInt()
	if err != nil {
		return err
	}
	if n < 0 {
		return errors.New("a length is negative")
	}
	_, err = w.take(n)
	return err
}

// rawRecord is RawBytesOutputReader.readKeyValue, to which a part of a key's length is the end.
func (w *window) rawRecord() (key, value []byte, err error) {
	n, err := w.takeInt()
	switch {
	case errors.Is(err, errOutputCut):
		return nil, nil, io.EOF
	case err != nil:
		return nil, nil, err
	case n < 0:
		return nil, nil, errEndMarker
	}
	if _, err := w.take(n); err != nil {
		return nil, nil, err
	}
	if err := w.takeSized(); err != nil {
		return nil, nil, err
	}
	return w.record()[4 : 4+n], w.record()[8+n:], nil
}

// typedRecord is TypedBytesOutputReader.readKeyValue.
func (w *window) typedRecord() (key, value []byte, err error) {
	found, err := w.takeTyped(0)
	switch {
	case err != nil:
		return nil, nil, err
	case !found && w.taken == 0:
		return nil, nil, io.EOF
	case !found:
		return nil, nil, errEndMarker
	}
	n := w.taken
	if err := w.requireTyped(0); err != nil {
		return nil, nil, err
	}
	return w.record()[:n], w.record()[n:], nil
}

// takeTyped is TypedBytesInput.readRaw. It finds nothing at a marker or at the end of the stream.
func (w *window) takeTyped(depth int) (found bool, err error) {
	if depth > writable.TypedMaxDepth {
		return false, fmt.Errorf("values are nested deeper than %d", writable.TypedMaxDepth)
	}
	b, err := w.take(1)
	if errors.Is(err, errOutputCut) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	switch code := b[0]; {
	case code == writable.TypedCodeMarker:
		return false, nil
	case code == writable.TypedCodeList:
		return true, w.takeList(depth + 1)
	case code == writable.TypedCodeVector || code == writable.TypedCodeMap:
		n, err := w.takeInt()
		if code == writable.TypedCodeMap {
			n *= 2
		}
		for ; err == nil && n > 0; n-- {
			err = w.requireTyped(depth + 1)
		}
		return true, err
	case writable.TypedIsSized(code):
		return true, w.takeSized()
	case writable.TypedWidth(code) > 0:
		_, err := w.take(writable.TypedWidth(code))
		return true, err
	}
	return false, errors.New("unknown type code; is the output in another protocol?")
}

func (w *window) requireTyped(depth int) error {
	before := w.taken
	found, err := w.takeTyped(depth)
	switch {
	case found || err != nil:
		return err
	case w.taken == before:
		return errOutputCut
	}
	return errors.New("an end marker stands in place of a value")
}

// takeList closes a list that the stream ends in, as TypedBytesInput.readRawList does.
func (w *window) takeList(depth int) error {
	for {
		before := w.taken
		if found, err := w.takeTyped(depth); err != nil {
			return err
		} else if found {
			continue
		}
		if w.taken == before {
			w.buffer = append(w.buffer, writable.TypedCodeMarker)
			w.taken++
		}
		return nil
	}
}
