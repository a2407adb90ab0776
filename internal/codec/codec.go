// Package codec holds Hadoop's compression codecs, in Hadoop's framing.
package codec

import "io"

// Codec is one CompressionCodec with a job's settings. It is safe for concurrent use.
// Closing a stream ends it and keeps its state for reuse; the stream beneath stays open.
type Codec interface {
	Class() string
	Suffix() string
	NewWriter(w io.Writer) io.WriteCloser
	NewReader(r io.Reader) io.ReadCloser
}
