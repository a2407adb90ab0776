// Package bzip2 reads bzip2 a block at a time, from any offset, as Hadoop's splits need.
// It also reads the randomised blocks that Hadoop's Java writer makes of repetitive data, which
// Go's bzip2 libraries refuse.
//
//	file   = stream...
//	stream = "BZh" level block... endMarker crc padding
//	block  = blockMarker crc randomised origin tables symbols
//
// Only streams start on a byte.
package bzip2

import (
	"errors"
	"fmt"
	"io"
	"math/bits"
)

const (
	markerBits  = 48
	blockMarker = 0x314159265359
	endMarker   = 0x177245385090
	signature   = 'B'<<16 | 'Z'<<8 | 'h'
)

// Scanner yields the blocks of a file.
type Scanner struct {
	bits      bitReader
	expects   expectation
	whole     bool // the stream was read from its start
	streamCRC uint32
	tables    [maxTables]huffmanTable
	selectors []byte
}

type expectation uint8

const (
	aStream expectation = iota
	aMarker
	anything
)

// Reset starts on r, which is at the given offset of its file. From any offset but 0, the first
// block is the next whose marker is found.
func (s *Scanner) Reset(r io.Reader, offset int64) {
	if s.bits.buffer == nil {
		s.bits.buffer = make([]byte, 32<<10)
	}
	s.bits = bitReader{in: r, buffer: s.bits.buffer, loaded: offset}
	s.expects, s.whole = anything, false
	if offset == 0 {
		s.expects = aStream
	}
}

// Next returns the next block, or io.EOF.
func (s *Scanner) Next() (*Block, error) {
	block, err := s.next()
	if cut := s.bits.err(); cut != nil {
		err = cut
	}
	if err != nil && err != io.EOF { //nolint:errorlint // only our own io.EOF is the end
		return nil, fmt.Errorf("bzip2: %w at offset %d", err, min(s.bits.position()/8, s.bits.loaded))
	}
	return block, err
}

func (s *Scanner) next() (*Block, error) {
	b := &s.bits
	for {
		switch s.expects {
		case aStream:
			if !b.has(8) {
				return nil, b.readErr
			}
			if b.read(32)>>8 != signature {
				return nil, errors.New("no stream header")
			}
			s.whole, s.streamCRC = true, 0
		case anything:
			for b.has(markerBits) && b.peek(markerBits) != blockMarker {
				b.skip(1)
			}
			if !b.has(markerBits) {
				return nil, b.readErr
			}
		}
		s.expects = aMarker
		offset := b.position() / 8
		switch b.read(markerBits) {
		case blockMarker:
			return s.readBlock(offset)
		case endMarker:
			if err := s.endStream(); err != nil {
				return nil, err
			}
		default:
			return nil, errors.New("no block marker")
		}
	}
}

func (s *Scanner) endStream() error {
	b := &s.bits
	if crc := uint32(b.read(32)); s.whole && crc != s.streamCRC {
		return errors.New("wrong stream checksum")
	}
	b.skip(b.count % 8)
	// CBZip2InputStream passes over whatever lies between streams.
	s.expects, s.whole = anything, false
	if b.peek(24) == signature || !b.has(24) && b.peek(8) == 'B' {
		s.expects = aStream
	}
	return b.err()
}

func (s *Scanner) readBlock(offset int64) (*Block, error) {
	block := newBlock()
	block.Start = offset
	block.wantCRC = uint32(s.bits.read(32))
	block.randomised = s.bits.read(1) == 1
	block.origin = int(s.bits.read(24))
	s.streamCRC = bits.RotateLeft32(s.streamCRC, 1) ^ block.wantCRC
	if err := s.readSymbols(block); err != nil {
		return nil, err
	}
	if block.origin >= len(block.data) {
		return nil, errors.New("the origin lies outside its block")
	}
	block.End = (s.bits.position() + 7) / 8
	return block, nil
}
