// Package dump checks a map's output and prints it.
package dump

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"strings"

	"gochild/crypto"
	"gochild/ifile"
	"gochild/internal/record"
)

// Output is a map's file.out and its index.
type Output struct {
	Index []ifile.IndexRecord
	// Codec and SpillKey are nil unless the output is compressed and encrypted.
	Codec    ifile.Codec
	SpillKey []byte

	file *os.File
}

// Open opens a map output, given its folder or either of its files.
func Open(path string) (*Output, error) {
	if info, err := os.Stat(path); err != nil {
		return nil, err
	} else if info.IsDir() {
		path = filepath.Join(path, "file.out")
	}
	path = strings.TrimSuffix(path, ".index")
	indexFile, err := os.Open(path + ".index")
	if err != nil {
		return nil, err
	}
	defer indexFile.Close()
	o := new(Output)
	if o.Index, err = ifile.ReadIndex(indexFile); err != nil {
		return nil, fmt.Errorf("%s: %w", indexFile.Name(), err)
	}
	if o.file, err = os.Open(path); err != nil {
		return nil, err
	}
	return o, nil
}

// Close closes file.out.
func (o *Output) Close() error { return o.file.Close() }

// Visitor takes a serialized key and value, which it may use until it returns.
type Visitor func(partition int, key, value []byte) error

// Check tests each checksum. Damage is then called by its name, before any record is believed.
func (o *Output) Check() error {
	var end int64
	for partition, entry := range o.Index {
		stored, length, err := o.open(entry)
		if err == nil {
			err = ifile.Verify(stored, length)
		}
		if err != nil {
			if o.SpillKey != nil && errors.Is(err, ifile.ErrCorrupt) {
				err = fmt.Errorf("%w (or the spill key is wrong)", err)
			} else if o.looksEncrypted(entry) {
				err = fmt.Errorf("%w (it looks encrypted, and needs --spill-key-file)", err)
			}
			return o.locate(partition, err)
		}
		end = max(end, entry.Offset+entry.PartLength)
	}
	info, err := o.file.Stat()
	if err == nil && info.Size() != end {
		return fmt.Errorf("%s: has %d bytes, but its index ends at offset %d", o.file.Name(), info.Size(), end)
	}
	return err
}

// looksEncrypted reports whether a segment starts with its own offset, as crypto's header does.
func (o *Output) looksEncrypted(entry ifile.IndexRecord) bool {
	var offset int64
	err := binary.Read(io.NewSectionReader(o.file, entry.Offset, entry.PartLength), binary.BigEndian, &offset)
	return err == nil && offset == entry.Offset
}

// Each passes all records to visit.
func (o *Output) Each(ctx context.Context, visit Visitor) error {
	for partition := range o.Index {
		if err := o.eachIn(ctx, partition, visit); err != nil {
			return o.locate(partition, err)
		}
	}
	return nil
}

func (o *Output) eachIn(ctx context.Context, partition int, visit Visitor) error {
	entry := o.Index[partition]
	stored, length, err := o.open(entry)
	if err != nil {
		return err
	}
	if o.Codec == nil && entry.PartLength-entry.RawLength != crc32.Size {
		return errors.New("its lengths are those of compressed data; give the job's configuration with --conf")
	}
	reader := ifile.NewReader(stored, length, o.Codec)
	defer reader.Close()
	for ctx.Err() == nil {
		key, value, err := reader.Next()
		if record.IsEnd(err) {
			return nil
		} else if err != nil {
			return err
		}
		if err := visit(partition, key, value); err != nil {
			return err
		}
	}
	return context.Cause(ctx)
}

// open returns a segment, decrypted, and its length.
func (o *Output) open(entry ifile.IndexRecord) (io.Reader, int64, error) {
	stored := io.NewSectionReader(o.file, entry.Offset, entry.PartLength)
	if o.SpillKey == nil {
		return stored, entry.PartLength, nil
	}
	plain, err := crypto.NewReader(stored, o.SpillKey)
	return plain, entry.PartLength - crypto.Padding, err
}

func (o *Output) locate(partition int, err error) error {
	return fmt.Errorf("%s: partition %d at offset %d: %w", o.file.Name(), partition, o.Index[partition].Offset, err)
}
