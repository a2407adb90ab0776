package fsys

import (
	"io"
	"strings"
	"sync/atomic"

	"gochild/internal/counters"
)

// The names in Hadoop's FileSystemCounter.
const (
	bytesRead       = "BYTES_READ"
	bytesWritten    = "BYTES_WRITTEN"
	readOperations  = "READ_OPS"
	writeOperations = "WRITE_OPS"
)

// Counters returns the totals so far, with names such as HDFS_BYTES_READ.
func (f *Files) Counters() []counters.Value { return f.usage.Snapshot() }

func (f *Files) counter(p Path, name string) *atomic.Int64 {
	return f.usage.Counter(counters.Name{Group: counters.FileSystemGroup, Counter: strings.ToUpper(p.Scheme) + "_" + name})
}

// countOperation leaves out local operations, as LocalFileSystem does.
func (f *Files) countOperation(p Path, name string) {
	if p.Scheme != "file" {
		f.counter(p, name).Add(1)
	}
}

type countedFile struct {
	File
	total *atomic.Int64
}

func (c *countedFile) Read(b []byte) (int, error) {
	n, err := c.File.Read(b)
	c.total.Add(int64(n))
	return n, err
}

type countedWriter struct {
	io.WriteCloser
	total *atomic.Int64
}

func (c *countedWriter) Write(b []byte) (int, error) {
	n, err := c.WriteCloser.Write(b)
	c.total.Add(int64(n))
	return n, err
}
