package ifile

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
)

// Verify reads a segment of partLength bytes and checks its checksum.
func Verify(r io.Reader, partLength int64) error {
	return newSummingReader(r, partLength).finish()
}

// summingReader yields a segment's stored bytes, less the checksum.
type summingReader struct {
	src    io.Reader
	length int64
	offset int64
	sum    uint32
	err    error // of src, and thus not the codec's
}

func newSummingReader(src io.Reader, partLength int64) *summingReader {
	s := &summingReader{src: src, length: partLength - checksumSize}
	if s.length < 0 {
		s.err = corrupt("a segment of %d bytes is too short for its checksum", partLength)
	}
	return s
}

func (s *summingReader) Read(b []byte) (int, error) {
	if s.err != nil {
		return 0, s.err
	}
	if s.offset == s.length {
		return 0, io.EOF
	}
	b = b[:min(int64(len(b)), s.length-s.offset)]
	n := s.readFull(b)
	s.sum = crc32.Update(s.sum, crc32.IEEETable, b[:n])
	return n, s.err
}

func (s *summingReader) readFull(b []byte) int {
	n, err := io.ReadFull(s.src, b)
	s.offset += int64(n)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = corrupt("cut short after %d of %d bytes: %w", s.offset, s.length+checksumSize, io.ErrUnexpectedEOF)
	}
	s.err = err
	return n
}

// finish reads what is left and compares the checksum.
func (s *summingReader) finish() error {
	if _, err := io.Copy(io.Discard, s); err != nil {
		return err
	}
	var stored [checksumSize]byte
	if s.readFull(stored[:]); s.err != nil {
		return s.err
	}
	return compareChecksum(stored[:], s.sum)
}

func compareChecksum(stored []byte, sum uint32) error {
	if want := binary.BigEndian.Uint32(stored); want != sum {
		return corrupt("checksum mismatch: stored %08x, computed %08x", want, sum)
	}
	return nil
}
