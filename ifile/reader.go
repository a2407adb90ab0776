package ifile

import (
	"errors"
	"hash/crc32"
	"io"
	"sync"
)

const readBufferSize = 64 << 10

var readBuffers = sync.Pool{New: func() any { return new([readBufferSize]byte) }}

// Reader reads one segment. Records are trustworthy only once it has returned io.EOF, for the
// checksum comes last.
type Reader struct {
	summed   *summingReader // nil if all of the segment is in buf
	src      io.Reader
	unpacker io.Closer // the codec's stream, if any
	pooled   *[readBufferSize]byte
	buf      []byte
	pos      int   // of the next frame in buf
	base     int64 // offset of buf in the uncompressed segment
	limit    int64 // no record is longer
	err      error
}

// NewReader reads a segment of partLength stored bytes from r. codec may be nil.
func NewReader(r io.Reader, partLength int64, codec Codec) *Reader {
	summed := newSummingReader(r, partLength)
	reader := &Reader{summed: summed, src: summed, limit: min(max(partLength, 0), MaxRecordSize)}
	if codec != nil {
		unpacked := codec.NewReader(summed)
		reader.src, reader.unpacker, reader.limit = unpacked, unpacked, MaxRecordSize
	}
	if reader.limit < readBufferSize {
		reader.buf = make([]byte, 0, reader.limit)
	} else {
		reader.pooled = readBuffers.Get().(*[readBufferSize]byte)
		reader.buf = reader.pooled[:0]
	}
	return reader
}

// NewBytesReader reads an uncompressed segment in place.
func NewBytesReader(segment []byte) *Reader {
	end := len(segment) - checksumSize
	if end < 0 {
		return &Reader{err: newSummingReader(nil, int64(len(segment))).err}
	}
	if err := compareChecksum(segment[end:], crc32.ChecksumIEEE(segment[:end])); err != nil {
		return &Reader{err: err}
	}
	return &Reader{buf: segment[:end], limit: int64(end)}
}

// Next returns the next serialized key and value, borrowed until the next call, or io.EOF.
func (r *Reader) Next() (key, value []byte, err error) {
	frame, keyStart, valueStart, err := r.NextFrame()
	return frame[keyStart:valueStart], frame[valueStart:], err
}

// NextFrame is Next, but returns the whole frame and where its serialized key and value start.
func (r *Reader) NextFrame() (frame []byte, keyStart, valueStart int, err error) {
	for r.err == nil {
		if frame, keyStart, valueStart = r.FrameAtHand(); frame != nil {
			return frame, keyStart, valueStart, nil
		}
		rest := r.buf[r.pos:]
		switch keyLen, valueLen, header := lengths(rest); {
		case header == 0:
			r.fill(len(rest) + 1)
		case keyLen == -1 && valueLen == -1:
			r.pos += header
			r.end()
		case !r.possible(keyLen, valueLen):
			r.fail(corrupt("impossible key and value lengths %d and %d at offset %d", keyLen, valueLen, r.Offset()))
		default:
			r.fill(header + int(keyLen+valueLen))
		}
	}
	return nil, 0, 0, r.err
}

// FrameAtHand is NextFrame for a frame that has been read already, so that the earlier ones stay
// valid. It returns nil for all else, which is left to NextFrame.
func (r *Reader) FrameAtHand() (frame []byte, keyStart, valueStart int) {
	rest := r.buf[r.pos:]
	var keyLen, valueLen int64
	var header int
	if len(rest) >= 2 && rest[0]|rest[1] < 0x80 {
		keyLen, valueLen, header = int64(rest[0]), int64(rest[1]), 2
	} else if keyLen, valueLen, header = lengths(rest); header == 0 || !r.possible(keyLen, valueLen) {
		return nil, 0, 0
	}
	size := int64(header) + keyLen + valueLen
	if size > int64(len(rest)) || r.err != nil {
		return nil, 0, 0
	}
	r.pos += int(size)
	return rest[:size], header, header + int(keyLen)
}

func (r *Reader) possible(keyLen, valueLen int64) bool {
	return keyLen|valueLen >= 0 && keyLen <= r.limit && valueLen <= r.limit-keyLen
}

// SkipRepeats passes over copies of the frame that was just returned, as far as they are
// at hand, and returns their number.
func (r *Reader) SkipRepeats(frame []byte) int {
	size, rest := len(frame), r.buf[r.pos-len(frame):]
	if size+8 <= len(rest) && size >= 8 && [8]byte(rest) != [8]byte(rest[size:]) {
		return 0
	}
	// Comparing the bytes with themselves one frame later checks many copies at once.
	skipped := 0
	for step := 1; step > 0; {
		from, to := skipped*size, (skipped+step)*size
		if to+size <= len(rest) && string(rest[from:to]) == string(rest[from+size:to+size]) {
			skipped += step
			step *= 2
		} else {
			step /= 4
		}
	}
	r.pos += skipped * size
	return skipped
}

// Offset is the position of the next record in the uncompressed segment.
func (r *Reader) Offset() int64 { return r.base + int64(r.pos) }

// Close releases the buffer, with the last record, and the codec's state. It leaves the stream beneath open.
func (r *Reader) Close() error {
	if r.pooled != nil {
		readBuffers.Put(r.pooled)
		r.pooled, r.buf, r.base, r.pos = nil, nil, r.Offset(), 0
	}
	if r.err == nil {
		r.err = io.ErrClosedPipe
	}
	return r.closeCodec()
}

func (r *Reader) closeCodec() error {
	unpacker := r.unpacker
	if r.unpacker = nil; unpacker == nil {
		return nil
	}
	return unpacker.Close()
}

// fill reads more of a frame of the given size. The buffer grows only as bytes really arrive,
// so that a corrupt length allocates little.
func (r *Reader) fill(size int) {
	err := io.EOF
	if r.summed != nil {
		rest, into := r.buf[r.pos:], r.buf[:cap(r.buf)]
		if len(rest) == cap(r.buf) {
			into = make([]byte, min(size+readBufferSize, 4*len(rest)+readBufferSize))
		}
		kept := len(rest)
		if r.pos > 0 || len(into) > cap(r.buf) {
			copy(into, rest)
		}
		var n int
		n, err = io.ReadAtLeast(r.src, into[kept:], 1)
		r.base, r.pos, r.buf = r.Offset(), 0, into[:kept+n]
	}
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	if err != nil {
		r.fail(corrupt("at offset %d: %w", r.Offset(), err))
	}
}

// end checks that the end marker is the last thing in the segment.
func (r *Reader) end() {
	extra := int64(len(r.buf) - r.pos)
	if r.summed != nil {
		n, err := io.CopyN(io.Discard, r.src, 1)
		if extra += n; err != nil && !errors.Is(err, io.EOF) {
			r.fail(corrupt("after the last record: %w", err))
			return
		}
	}
	if extra > 0 {
		r.fail(corrupt("bytes after the end marker at offset %d", r.Offset()))
		return
	}
	r.fail(io.EOF)
}

// fail ends the reading. A failed read or a bad checksum explains more than what followed from it.
func (r *Reader) fail(err error) {
	_ = r.closeCodec() // what the codec had to say, its Read said
	if r.err = err; r.summed != nil {
		if cause := r.summed.finish(); cause != nil {
			r.err = cause
		}
	}
}
