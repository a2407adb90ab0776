package ifile

import (
	"encoding/binary"
	"hash/crc32"
	"io"
)

// writeBufferSize keeps the bytes in the second-level cache from copy to checksum to kernel.
const writeBufferSize = 256 << 10

// Writer writes segments, one after another. An error is sticky until Reset.
type Writer struct {
	layout  Layout
	codec   Codec
	summed  summingWriter
	packer  io.WriteCloser // the codec's stream, if any
	buf     []byte
	raw     int64
	records int64
	err     error
}

// NewWriter starts a segment on w. codec may be nil.
func NewWriter(w io.Writer, codec Codec, layout Layout) *Writer {
	writer := &Writer{layout: layout, codec: codec, buf: make([]byte, 0, writeBufferSize)}
	writer.Reset(w)
	return writer
}

// Reset starts another segment, on dst.
func (w *Writer) Reset(dst io.Writer) {
	*w = Writer{layout: w.layout, codec: w.codec, summed: summingWriter{dst: dst}, buf: w.buf[:0]}
}

// Write adds a record.
func (w *Writer) Write(key, value []byte) error {
	size, serialized := w.layout.Size(key, value)
	if size > cap(w.buf)-len(w.buf) {
		w.flush()
	}
	w.records++
	if size <= cap(w.buf) {
		w.buf = w.layout.Append(w.buf, key, value)
		return w.err
	}
	if w.err == nil {
		w.err = CheckSize(serialized)
	}
	w.emit(w.layout.appendHeader(w.buf, len(key), len(value)))
	w.emit(key)
	w.emit(w.layout.Value.AppendPrefix(w.buf, len(value)))
	w.emit(value)
	return w.err
}

// WriteFrame adds count copies of a record that is already framed.
func (w *Writer) WriteFrame(frame []byte, count int) error {
	w.records += int64(count)
	if count == 1 && len(frame) <= cap(w.buf)-len(w.buf) {
		w.buf = append(w.buf, frame...)
		return w.err
	}
	for count > 0 && w.err == nil {
		fit := min(count, (cap(w.buf)-len(w.buf))/len(frame))
		switch {
		case fit > 0:
			copies := w.buf[len(w.buf):][:fit*len(frame)]
			for n := copy(copies, frame); n < len(copies); {
				n += copy(copies[n:], copies[:n])
			}
			w.buf = w.buf[:len(w.buf)+len(copies)]
			count -= fit
		case len(w.buf) > 0:
			w.flush()
		default:
			w.emit(frame)
			count--
		}
	}
	return w.err
}

// Close ends the segment. It leaves the stream beneath open.
func (w *Writer) Close() error {
	if cap(w.buf)-len(w.buf) < EmptySize {
		w.flush()
	}
	w.buf = append(w.buf, endMarker...)
	if w.codec == nil { // the checksum shares the last write
		w.raw += int64(len(w.buf))
	} else if w.flush(); w.err == nil {
		w.err = w.packer.Close()
	}
	if w.err == nil {
		sum := crc32.Update(w.summed.sum, crc32.IEEETable, w.buf)
		var n int
		n, w.err = w.summed.dst.Write(binary.BigEndian.AppendUint32(w.buf, sum))
		w.summed.count += int64(n)
	}
	return w.err
}

// Lengths returns a closed segment's length before compression, and as stored.
func (w *Writer) Lengths() (raw, part int64) { return w.raw, w.summed.count }

// Records is the number of records written to this segment.
func (w *Writer) Records() int64 { return w.records }

func (w *Writer) flush() {
	w.emit(w.buf)
	w.buf = w.buf[:0]
}

func (w *Writer) emit(b []byte) {
	if w.err != nil || len(b) == 0 {
		return
	}
	w.raw += int64(len(b))
	if w.codec == nil {
		_, w.err = w.summed.Write(b)
		return
	}
	if w.packer == nil {
		w.packer = w.codec.NewWriter(&w.summed)
	}
	_, w.err = w.packer.Write(b)
}

type summingWriter struct {
	dst   io.Writer
	sum   uint32
	count int64
}

func (s *summingWriter) Write(b []byte) (int, error) {
	s.sum = crc32.Update(s.sum, crc32.IEEETable, b)
	s.count += int64(len(b))
	return s.dst.Write(b)
}
