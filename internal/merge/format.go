// Package merge stores sorted runs of records and merges them. Maps and reduces share it.
package merge

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"gochild/crypto"
	"gochild/ifile"
	"gochild/internal/disk"
	"gochild/internal/order"
	"gochild/internal/record"
)

// Format says how a job's segments are stored.
type Format struct {
	Types record.Types
	// Codec is nil if they are not compressed.
	Codec ifile.Codec
	// SpillKey is nil if they are not encrypted.
	SpillKey []byte
}

// Segment is one sorted run as it is stored or fetched, with its header and checksum.
// It lies in Data, or else at Offset in the file Name.
type Segment struct {
	Name           string
	Data           []byte
	Offset, Length int64
}

// Layout frames the format's bare records.
func (f Format) Layout() ifile.Layout {
	return ifile.Layout{Key: f.Types.Key.Prefix, Value: f.Types.Value.Prefix}
}

// Compressing returns the format as it is, or else without its codec.
func (f Format) Compressing(on bool) Format {
	if !on {
		f.Codec = nil
	}
	return f
}

// Padding is what encryption adds to a segment.
func (f Format) Padding() int64 {
	if f.SpillKey == nil {
		return 0
	}
	return crypto.Padding
}

// Verify reads a stored segment and checks its checksum.
func (f Format) Verify(name string, r io.Reader, length int64) error {
	r, err := f.decrypt(r)
	if err == nil {
		err = ifile.Verify(r, length-f.Padding())
	}
	if err != nil {
		return f.explain(name, err)
	}
	return nil
}

// Open reads one segment.
func (f Format) Open(segment Segment) (*Stream, error) {
	run, err := f.open(disk.OS{}, segment)
	if err != nil {
		return nil, err
	}
	return &Stream{tree: newTree([]Run{run}, order.Order{}), segments: []*segmentRun{run}}, nil
}

func (f Format) open(fs disk.FS, segment Segment) (*segmentRun, error) {
	run := &segmentRun{format: f, name: segment.Name, offset: segment.Offset}
	if f.readsInPlace(segment) {
		run.reader = ifile.NewBytesReader(segment.Data)
		return run, nil
	}
	var stored io.Reader = bytes.NewReader(segment.Data)
	length := int64(len(segment.Data))
	if segment.Data == nil {
		var err error
		if run.file, err = fs.Open(segment.Name); err != nil {
			return nil, err
		}
		stored, length = io.NewSectionReader(run.file, segment.Offset, segment.Length), segment.Length
	}
	plain, err := f.decrypt(stored)
	if err != nil {
		return nil, errors.Join(run.explain(err), run.close())
	}
	run.reader = ifile.NewReader(plain, length-f.Padding(), f.Codec)
	return run, nil
}

func (f Format) readsInPlace(segment Segment) bool {
	return segment.Data != nil && f.Codec == nil && f.SpillKey == nil
}

func (f Format) decrypt(r io.Reader) (io.Reader, error) {
	if f.SpillKey == nil {
		return r, nil
	}
	return crypto.NewReader(r, f.SpillKey)
}

func (f Format) explain(where string, err error) error {
	if f.SpillKey != nil && errors.Is(err, ifile.ErrCorrupt) {
		return fmt.Errorf("%s: %w (or the spill key is wrong)", where, err)
	}
	return fmt.Errorf("%s: %w", where, err)
}
