// Package codec holds Hadoop's compression codecs, in Hadoop's framing.
package codec

import (
	"bytes"
	"io"
)

// Codec is one CompressionCodec with a job's settings. It is safe for concurrent use.
// Closing a stream ends it and keeps its state for reuse; the stream beneath stays open.
type Codec interface {
	Class() string
	Suffix() string
	NewWriter(w io.Writer) io.WriteCloser
	NewReader(r io.Reader) io.ReadCloser
	// Compress writes data as a whole stream, and Decompress appends all that r holds.
	// They suit a stream for each record, since they add no allocation.
	Compress(w io.Writer, data []byte) error
	Decompress(dst *bytes.Buffer, r io.Reader) error
}
