// Package ifile reads and writes a map's output: IFile segments and their SpillRecord index.
//
// file.out holds one segment for each partition:
//
//	record*  end  checksum
//	└─compressed─┘
//	└───summed───┘
//	└──────encrypted──────┘     after a header of 24 bytes; see package crypto
//
//	record:    key length (VInt), value length (VInt), key, value
//	end:       two VInts of -1
//	checksum:  CRC-32 (IEEE) of the bytes as stored, big-endian, 4 bytes
//
// file.out.index holds three big-endian 64-bit numbers for each partition (see IndexRecord),
// and then the CRC-32 of all of them, in 8 bytes.
//
// Readers and writers are for one goroutine at a time.
package ifile

import (
	"errors"
	"fmt"
	"io"
)

// ErrCorrupt marks an error in the data, as opposed to one in reading it.
var ErrCorrupt = errors.New("corrupt map output")

// Codec compresses segments. Closing one of its streams leaves the stream beneath open.
type Codec interface {
	NewWriter(w io.Writer) io.WriteCloser
	NewReader(r io.Reader) io.ReadCloser
}

const (
	checksumSize = 4
	endMarker    = "\xff\xff"

	// EndSize is the length of the end marker.
	EndSize = 2
	// EmptySize is the length of an uncompressed segment, less its records.
	EmptySize = EndSize + checksumSize
)

func corrupt(format string, args ...any) error {
	return fmt.Errorf("%w: %w", ErrCorrupt, fmt.Errorf(format, args...))
}
