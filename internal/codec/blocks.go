package codec

import (
	"encoding/binary"
	"fmt"
	"io"
	"slices"
)

// blockFormat is a codec in the framing of BlockCompressorStream, with big-endian 32-bit lengths:
//
//	stream = block... [0]
//	block  = rawLength (chunkLength chunk)...
//
// Java's reader holds a chunk, and its raw bytes, in buffers of the job's size.
type blockFormat struct {
	property   string
	bufferSize int
	// overhead is the part of the buffer that Java keeps free for data that grows.
	overhead int
	// bound is the room that compress needs for n bytes.
	bound    func(n int) int
	compress func(dst, raw []byte) (int, error)
	// expand fails if dst is too short.
	expand func(dst, chunk []byte) (int, error)
}

// maxBlock is the reach of both codecs' matches, so that longer blocks gain little.
const maxBlock = 64 << 10

func (f *blockFormat) algorithm() (algorithm, error) {
	size := min(f.bufferSize-f.overhead, maxBlock)
	if size <= 0 {
		return algorithm{}, fmt.Errorf("%s: %d is too small", f.property, f.bufferSize)
	}
	return algorithm{
		newEncoder: func() (encoder, error) {
			return &blockEncoder{blockFormat: f, raw: make([]byte, 0, size), framed: make([]byte, 8+f.bound(size))}, nil
		},
		newDecoder: func() (decoder, error) { return &blockDecoder{blockFormat: f}, nil },
	}, nil
}

type blockEncoder struct {
	*blockFormat
	out         io.Writer
	raw, framed []byte
	started     bool
}

func (e *blockEncoder) Reset(w io.Writer) { e.out, e.raw, e.started = w, e.raw[:0], false }

func (e *blockEncoder) Write(p []byte) (int, error) {
	size := cap(e.raw)
	for rest := p; len(rest) > 0; {
		n := min(len(rest), size-len(e.raw))
		block := rest[:n]
		if rest = rest[n:]; n < size {
			if e.raw = append(e.raw, block...); len(e.raw) < size {
				break
			}
			block, e.raw = e.raw, e.raw[:0]
		}
		if err := e.writeBlock(block); err != nil {
			return 0, err
		}
	}
	return len(p), nil
}

func (e *blockEncoder) writeBlock(raw []byte) error {
	n, err := e.compress(e.framed[8:], raw)
	if err != nil {
		return err
	}
	binary.BigEndian.PutUint32(e.framed, uint32(len(raw)))
	binary.BigEndian.PutUint32(e.framed[4:], uint32(n))
	e.started = true
	_, err = e.out.Write(e.framed[:8+n])
	return err
}

func (e *blockEncoder) Close() (err error) {
	if len(e.raw) > 0 {
		return e.writeBlock(e.raw)
	}
	if !e.started {
		_, err = e.out.Write(binary.BigEndian.AppendUint32(e.framed[:0], 0))
	}
	return err
}

type blockDecoder struct {
	*blockFormat
	in                 io.Reader
	left               int // raw bytes of the block that are not yet expanded
	number             [4]byte
	chunk, raw, unread []byte
}

func (d *blockDecoder) Reset(r io.Reader) error {
	d.in, d.left, d.unread = r, 0, nil
	return nil
}

func (d *blockDecoder) Read(p []byte) (n int, err error) {
	if len(d.unread) == 0 {
		if err := d.readChunk(); err != nil {
			return 0, err
		}
		room := min(d.left, d.bufferSize)
		if len(p) >= room {
			return d.expandChunk(p[:room:room])
		}
		d.raw = slices.Grow(d.raw[:0], room)
		if n, err = d.expandChunk(d.raw[:room:room]); err != nil {
			return 0, err
		}
		d.unread = d.raw[:n]
	}
	n = copy(p, d.unread)
	d.unread = d.unread[n:]
	return n, nil
}

func (d *blockDecoder) readChunk() (err error) {
	if d.left == 0 {
		if d.left, err = d.readLength(); err != nil {
			return err
		}
		if d.left == 0 { // BlockDecompressorStream stops at an empty block
			return io.EOF
		}
	}
	n, err := d.readLength()
	if err != nil {
		return notAtEnd(err)
	}
	if n > d.bufferSize {
		return fmt.Errorf("a chunk of %d bytes is corrupt, or exceeds %s", n, d.property)
	}
	d.chunk = slices.Grow(d.chunk[:0], n)[:n]
	_, err = io.ReadFull(d.in, d.chunk)
	return notAtEnd(err)
}

func (d *blockDecoder) readLength() (int, error) {
	_, err := io.ReadFull(d.in, d.number[:])
	return int(binary.BigEndian.Uint32(d.number[:])), err
}

func (d *blockDecoder) expandChunk(dst []byte) (int, error) {
	n, err := d.expand(dst, d.chunk)
	if err != nil {
		return 0, fmt.Errorf("a chunk is corrupt, or exceeds %s: %w", d.property, err)
	}
	d.left -= n
	return n, nil
}
