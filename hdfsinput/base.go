package hdfsinput

import (
	"errors"
	"fmt"
	"io"
	"math"
	"strings"

	"gochild/internal/codec"
	"gochild/internal/fsys"
	"gochild/internal/handover"
	"gochild/internal/record"
	"gochild/jobconf"
)

// API is one of Hadoop's two MapReduce APIs, whose formats differ in details.
type API bool

// The APIs.
const (
	OldAPI API = false // org.apache.hadoop.mapred
	NewAPI API = true  // org.apache.hadoop.mapreduce
)

// base is what the formats share.
type base struct {
	api   API
	types record.Types
	// javaBuffer is the size of Java's reads, which shows in BYTES_READ and in some of LineReader's results.
	javaBuffer int
	// minPart is the least length that is worth a reader of its own.
	minPart int64
	// codecs is nil in a format that ignores suffixes.
	codecs *codec.Finder
}

func newBase(conf *jobconf.Conf, api API, types record.Types) (base, error) {
	const property = "io.file.buffer.size"
	b := base{api: api, types: types, javaBuffer: conf.Int(property, 4096), minPart: 4 << 20}
	if b.javaBuffer <= 0 {
		return b, fmt.Errorf("%s: %d is not positive", property, b.javaBuffer)
	}
	return b, nil
}

func (b *base) Types() (record.Types, bool) { return b.types, b.types.Key != nil }

func (b *base) codecOf(path string) (codec.Codec, error) {
	if b.codecs == nil {
		return nil, nil
	}
	return b.codecs.ForPath(path)
}

// onlyRange returns the range of a FileSplit.
func onlyRange(split Split) (Range, error) {
	if split.Combined || len(split.Ranges) != 1 {
		return Range{}, handover.Because("", "the input format does not read combined splits")
	}
	return split.Ranges[0], nil
}

// openAt opens a file at an offset that lies within it.
func openAt(files *fsys.Files, path string, offset int64) (fsys.File, error) {
	file, err := files.Open(path)
	if err != nil || offset == 0 {
		return file, err
	}
	if offset < 0 || offset > file.Size() {
		err = fmt.Errorf("the file has %d bytes", file.Size())
	} else {
		_, err = file.Seek(offset, io.SeekStart)
	}
	if err != nil {
		return nil, errors.Join(errorAt(path, offset, err), file.Close())
	}
	return file, nil
}

func openRange(files *fsys.Files, r Range) (fsys.File, error) {
	if r.Length < 0 || r.Start > math.MaxInt64-r.Length {
		return nil, fmt.Errorf("the split %s has a length out of range", r)
	}
	return openAt(files, r.Path, r.Start)
}

func errorAt(path string, offset int64, err error) error {
	return fmt.Errorf("%s at offset %d: %w", path, offset, err)
}

// isLocal reports whether Java reads path through a buffer, all of which counts as read.
func isLocal(files *fsys.Files, path string) bool {
	qualified, _ := files.Qualify(path) // it was opened, so it is well formed
	return strings.HasPrefix(qualified, "file:")
}

// cut divides r, as far as it lies within a file of this size, into at most most ranges whose
// lengths, but for the last, are multiples of unit.
func (b *base) cut(r Range, size int64, most int, unit int64) []Range {
	length := min(r.end(), size) - r.Start
	count := min(int64(most), length/max(b.minPart, unit))
	var parts []Range
	for range count - 1 {
		step := length / count / unit * unit
		parts = append(parts, Range{r.Path, r.Start, step})
		r.Start, r.Length = r.Start+step, r.Length-step
	}
	return append(parts, r)
}

// openParts makes a reader for each part. The first takes over first, which is open at its start.
func openParts(files *fsys.Files, first fsys.File, parts []Range, read func(fsys.File, int) Reader) ([]Reader, error) {
	readers := []Reader{read(first, 0)}
	for i := 1; i < len(parts); i++ {
		file, err := openAt(files, parts[i].Path, parts[i].Start)
		if err != nil {
			for _, reader := range readers {
				err = errors.Join(err, reader.Close())
			}
			return nil, err
		}
		readers = append(readers, read(file, i))
	}
	return readers, nil
}

func fraction(part, whole int64) float64 {
	return min(max(float64(part)/float64(max(whole, 1)), 0), 1)
}

func roundUp(n, unit int64) int64 { return (n + unit - 1) / unit * unit }
