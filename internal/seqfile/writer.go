package seqfile

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"io"
	"math"

	"gochild/internal/codec"
	"gochild/internal/record"
	"gochild/internal/wire"
	"gochild/internal/writable"
)

// Options describes a file to write.
type Options struct {
	Types       record.Types
	Compression Compression
	// Codec is needed unless Compression is None.
	Codec codec.Codec
	// BlockSize is io.seqfile.compress.blocksize, the bytes of keys and values that fill a block.
	BlockSize int
	// Hadoop2 asks for that release's shorter distance between syncs.
	Hadoop2 bool
}

// Writer writes bare records as SequenceFile.Writer does. It buffers.
type Writer struct {
	options Options
	header  Header
	out     io.Writer
	pending []byte
	// flushed and lastSync are offsets in the file: of pending, and after the last sync.
	flushed, lastSync int64
	compressed        bytes.Buffer

	keyLengths, keys, valueLengths, values []byte
	buffered                               int
}

// NewWriter starts a file on w.
func NewWriter(w io.Writer, options Options) *Writer {
	header := Header{KeyClass: options.Types.Key.Class, ValueClass: options.Types.Value.Class, Compression: options.Compression}
	if options.Compression != None {
		header.CodecClass = options.Codec.Class()
	}
	rand.Read(header.mark[:])
	return &Writer{options: options, header: header, out: w, pending: header.appendTo(nil)}
}

// Write appends a record.
func (w *Writer) Write(key, value []byte) error {
	types := w.options.Types
	keyLength := types.Key.Prefix.PrefixSize(len(key)) + len(key)
	valueLength := types.Value.Prefix.PrefixSize(len(value)) + len(value)
	if keyLength+valueLength > math.MaxInt32 {
		return fmt.Errorf("seqfile: a record of %d bytes is longer than Java can hold", keyLength+valueLength)
	}
	switch w.options.Compression {
	case None:
		w.startRecord(key, keyLength, valueLength)
		w.pending = types.Value.AppendSerialized(w.pending, value)
	case Record:
		w.values = types.Value.AppendSerialized(w.values[:0], value)
		if err := w.compress(w.values); err != nil {
			return err
		}
		w.startRecord(key, keyLength, w.compressed.Len())
		w.pending = append(w.pending, w.compressed.Bytes()...)
	case Block:
		w.keyLengths, w.keys = writable.AppendVLong(w.keyLengths, int64(keyLength)), types.Key.AppendSerialized(w.keys, key)
		w.valueLengths, w.values = writable.AppendVLong(w.valueLengths, int64(valueLength)), types.Value.AppendSerialized(w.values, value)
		if w.buffered++; len(w.keys)+len(w.values) >= w.options.BlockSize {
			if err := w.endBlock(); err != nil {
				return err
			}
		}
	}
	if len(w.pending) < maxRead {
		return nil
	}
	return w.flush()
}

func (w *Writer) startRecord(key []byte, keyLength, valueLength int) {
	interval := int64(SyncInterval)
	if w.options.Hadoop2 {
		interval = 100 * SyncSize
	}
	if w.flushed+int64(len(w.pending)) >= w.lastSync+interval {
		w.sync()
	}
	w.pending = wire.AppendInt(wire.AppendInt(w.pending, keyLength+valueLength), keyLength)
	w.pending = w.options.Types.Key.AppendSerialized(w.pending, key)
}

func (w *Writer) sync() {
	w.pending = append(append(w.pending, syncEscape...), w.header.mark[:]...)
	w.lastSync = w.flushed + int64(len(w.pending))
}

func (w *Writer) compress(data []byte) error {
	w.compressed.Reset()
	return w.options.Codec.Compress(&w.compressed, data)
}

func (w *Writer) endBlock() error {
	w.sync()
	w.pending, w.buffered = wire.AppendVInt(w.pending, w.buffered), 0
	for _, buffer := range [...]*[]byte{&w.keyLengths, &w.keys, &w.valueLengths, &w.values} {
		if err := w.compress(*buffer); err != nil {
			return err
		}
		w.pending = append(wire.AppendVInt(w.pending, w.compressed.Len()), w.compressed.Bytes()...)
		*buffer = (*buffer)[:0]
	}
	return nil
}

func (w *Writer) flush() error {
	n, err := w.out.Write(w.pending)
	w.flushed, w.pending = w.flushed+int64(n), w.pending[:0]
	return err
}

// Close ends the file, and leaves the writer beneath open.
func (w *Writer) Close() error {
	if w.buffered > 0 {
		if err := w.endBlock(); err != nil {
			return err
		}
	}
	return w.flush()
}
