// Package seqfile reads and writes version 6 of Hadoop's SequenceFile.
//
//	file   = header (record | sync)...  or  header (sync block)...
//	header = "SEQ" 6 keyClass valueClass compressed inBlocks [codecClass] metadata mark
//	sync   = int32(-1) mark
//	record = int32(length of both) int32(length of key) key value
//	block  = vint(records) buffer(key lengths) buffer(keys) buffer(value lengths) buffer(values)
//	buffer = vint(length) a codec's stream
//
// The mark is 16 random bytes. Under record compression each value is a codec's stream.
package seqfile

import (
	"errors"
	"io"

	"gochild/internal/handover"
	"gochild/internal/wire"
)

// Compression is SequenceFile.CompressionType.
type Compression uint8

// The kinds of compression.
const (
	None Compression = iota
	Record
	Block
)

const (
	magic      = "SEQ"
	version    = 6
	syncEscape = "\xff\xff\xff\xff"
	markSize   = 16
	// SyncSize is the length of a sync.
	SyncSize = 4 + markSize
	// SyncInterval is the least distance between the syncs among records.
	SyncInterval = 5 * 1024 * SyncSize
	// maxHeader bounds the class names and the metadata.
	maxHeader = 16 << 20
)

// Header describes a file.
type Header struct {
	KeyClass, ValueClass string
	Compression          Compression
	CodecClass           string
	mark                 [markSize]byte
}

func (h *Header) appendTo(dst []byte) []byte {
	dst = wire.AppendText(wire.AppendText(append(append(dst, magic...), version), h.KeyClass), h.ValueClass)
	dst = wire.AppendBool(wire.AppendBool(dst, h.Compression != None), h.Compression == Block)
	if h.Compression != None {
		dst = wire.AppendText(dst, h.CodecClass)
	}
	return append(wire.AppendInt(dst, 0), h.mark[:]...)
}

func (h *Header) decode(d *wire.Decoder) error {
	if string(d.Bytes(len(magic))) != magic {
		return errors.New("not a SequenceFile")
	}
	if v := d.Byte(); v > version {
		d.Fail("unknown version %d", v)
	} else if v < version && d.Err() == nil {
		return handover.Because("", "only Java reads version %d of SequenceFile", v)
	}
	h.KeyClass, h.ValueClass = d.Text(), d.Text()
	switch compressed, inBlocks := d.Bool(), d.Bool(); {
	case compressed && inBlocks:
		h.Compression, h.CodecClass = Block, d.Text()
	case compressed:
		h.Compression, h.CodecClass = Record, d.Text()
	case inBlocks:
		d.Fail("blocks without a codec")
	}
	for range 2 * d.Count(d.Int()) { // the metadata
		d.Bytes(d.VInt())
	}
	copy(h.mark[:], d.Bytes(markSize))
	return d.Err()
}

func (r *Reader) readHeader() error {
	for size := int64(4096); ; size *= 4 {
		data, err := r.in.peek(int(min(size, r.in.left())))
		if err != nil {
			return err
		}
		d := wire.NewDecoder(data)
		if err = r.decode(d); !errors.Is(err, io.ErrUnexpectedEOF) || size >= min(r.in.left(), maxHeader) {
			r.in.skip(d.Offset())
			return err
		}
	}
}
