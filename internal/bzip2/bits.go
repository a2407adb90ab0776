package bzip2

import (
	"encoding/binary"
	"errors"
	"io"
)

// bitReader reads bits, high ones first. Past the end it yields zeros, and err reports that.
type bitReader struct {
	in      io.Reader
	buffer  []byte
	unread  []byte
	word    uint64 // the next bits, at the top
	count   uint   // how many of them are counted as loaded
	loaded  int64  // the file offset of the next byte to load
	padding uint   // the zero bits that were loaded past the end
	readErr error
}

// load makes at least 56 bits ready.
func (b *bitReader) load() {
	if len(b.unread) >= 8 {
		n := (63 - b.count) / 8
		b.word |= binary.BigEndian.Uint64(b.unread) >> b.count
		b.unread, b.loaded, b.count = b.unread[n:], b.loaded+int64(n), b.count+8*n
		return
	}
	for ; b.count < 56; b.count += 8 {
		for len(b.unread) == 0 && b.readErr == nil {
			var n int
			n, b.readErr = b.in.Read(b.buffer)
			b.unread = b.buffer[:n]
		}
		if len(b.unread) == 0 {
			b.padding += 8
			continue
		}
		b.word |= uint64(b.unread[0]) << (56 - b.count)
		b.unread = b.unread[1:]
		b.loaded++
	}
}

func (b *bitReader) peek(n uint) uint64 {
	if b.count < n {
		b.load()
	}
	return b.word >> (64 - n)
}

func (b *bitReader) skip(n uint) { b.word, b.count = b.word<<n, b.count-n }

func (b *bitReader) read(n uint) uint64 {
	v := b.peek(n)
	b.skip(n)
	return v
}

// has reports whether the file holds n more bits.
func (b *bitReader) has(n uint) bool {
	b.peek(n)
	return b.count >= b.padding+n
}

// position is the number of bits before the next one, from the start of the file.
func (b *bitReader) position() int64 { return 8*b.loaded + int64(b.padding) - int64(b.count) }

// err says why bits were read that the file does not hold.
func (b *bitReader) err() error {
	switch {
	case b.count >= b.padding:
		return nil
	case errors.Is(b.readErr, io.EOF):
		return io.ErrUnexpectedEOF
	}
	return b.readErr
}
