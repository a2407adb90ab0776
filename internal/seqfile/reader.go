package seqfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"

	"gochild/internal/codec"
	"gochild/internal/record"
	"gochild/internal/writable"
)

var (
	errMark      = errors.New("a wrong sync mark")
	errMalformed = errors.New("a key or value is not one of its class")
)

// Reader reads a file's records. Set Codec and Types from the header before the first.
type Reader struct {
	Header
	// Codec is needed if the file is compressed.
	Codec codec.Codec
	// Types, if set, makes records bare. Otherwise they are serialized.
	Types record.Types

	in      input
	limited io.LimitedReader
	start   int64 // of the record or block, for errors
	key     []byte
	// The buffers of a block, in the file's order. A compressed value is in values too.
	keyLengths, keys, valueLengths, values bytes.Buffer
	buffered                               int64
}

// NewReader reads the header of a file of the given size.
func NewReader(file io.ReadSeeker, size int64) (*Reader, error) {
	r := &Reader{in: input{file: file, size: size}}
	if err := r.readHeader(); err != nil {
		return nil, fmt.Errorf("seqfile: in the header at offset 0: %w", err)
	}
	return r, nil
}

// Position is the offset of the first byte that has not been used.
func (r *Reader) Position() int64 { return r.in.position }

func (r *Reader) fail(err error) error {
	if err == nil || err == io.EOF { //nolint:errorlint // only our own io.EOF is the end
		return err
	}
	return fmt.Errorf("seqfile: %w at offset %d", err, r.start)
}

// Sync moves to the first sync at or after offset, or else to the end of the file.
func (r *Reader) Sync(offset int64) error {
	in := &r.in
	r.start, r.buffered = offset, 0
	if offset >= in.size-SyncSize {
		return r.fail(in.seek(in.size))
	}
	if err := in.seek(offset); err != nil {
		return r.fail(err)
	}
	for in.left() > SyncSize {
		if _, err := in.peek(SyncSize); err != nil {
			return r.fail(err)
		}
		if i := bytes.Index(in.unread[len(syncEscape):], r.mark[:]); i >= 0 {
			in.skip(i)
			return nil
		}
		in.skip(len(in.unread) - SyncSize + 1)
	}
	return r.fail(in.seek(in.size))
}

// Next returns the next record, which is borrowed until the next call, or io.EOF.
func (r *Reader) Next() (key, value []byte, err error) { return r.NextBefore(math.MaxInt64) }

// NextBefore is Next, but ends before the first sync at or after end.
func (r *Reader) NextBefore(end int64) (key, value []byte, err error) {
	if r.Compression == Block {
		key, value, err = r.nextOfBlock(end)
	} else {
		key, value, err = r.nextRecord(end)
	}
	if err != nil {
		return nil, nil, r.fail(err)
	}
	if r.Types.Key == nil {
		return key, value, nil
	}
	key, keyOK := r.Types.Key.Bare(key)
	value, valueOK := r.Types.Value.Bare(value)
	if !keyOK || !valueOK {
		return nil, nil, r.fail(errMalformed)
	}
	return key, value, nil
}

func (r *Reader) readSync() error {
	sync, err := r.in.peek(SyncSize)
	if err != nil {
		return err
	}
	if !bytes.Equal(sync[len(syncEscape):], r.mark[:]) {
		return errMark
	}
	r.in.skip(SyncSize)
	return nil
}

// readLengths reads what precedes a record's key.
func (r *Reader) readLengths(end int64) (length, keyLength int, err error) {
	in := &r.in
	for {
		if r.start = in.position; in.left() == 0 {
			return 0, 0, io.EOF
		}
		lengths, err := in.peek(8)
		if err != nil {
			return 0, 0, err
		}
		if string(lengths[:4]) != syncEscape {
			length, keyLength = int(binary.BigEndian.Uint32(lengths)), int(binary.BigEndian.Uint32(lengths[4:]))
			break
		}
		if in.position >= end {
			return 0, 0, io.EOF
		}
		if err := r.readSync(); err != nil {
			return 0, 0, err
		}
	}
	if in.skip(8); length > math.MaxInt32 || keyLength > length {
		return 0, 0, fmt.Errorf("a record of %d bytes with a key of %d", int32(length), int32(keyLength))
	}
	return length, keyLength, nil
}

func (r *Reader) nextRecord(end int64) (key, value []byte, err error) {
	length, keyLength, err := r.readLengths(end)
	if err != nil {
		return nil, nil, err
	}
	if length <= maxRead && r.Compression == None {
		both, err := r.in.peek(length)
		if err != nil {
			return nil, nil, err
		}
		r.in.skip(length)
		return both[:keyLength], both[keyLength:], nil
	}
	if key, err = r.take(r.Types.Key, keyLength); err != nil {
		return nil, nil, err
	}
	r.key = append(r.key[:0], key...)
	if r.Compression == None {
		value, err = r.take(r.Types.Value, length-keyLength)
		return r.key, value, err
	}
	err = r.expand(&r.values, int64(length-keyLength))
	return r.key, r.values.Bytes(), err
}

// take reads a serialized value of n bytes. It makes room for a long one only if the value's own
// prefix bears out its length.
func (r *Reader) take(t *writable.Type, n int) ([]byte, error) {
	if n > maxRead && t != nil {
		start, err := r.in.peek(9)
		if err != nil {
			return nil, err
		}
		stated, width := writable.VLong(start)
		if t.Prefix == writable.Int32Prefix {
			stated, width = int64(binary.BigEndian.Uint32(start)), 4
		}
		if t.Prefix == writable.NoPrefix || stated != int64(n-width) {
			return nil, errMalformed
		}
	}
	data, err := r.in.peek(n)
	r.in.skip(len(data))
	return data, err
}

// expand decompresses the next n bytes.
func (r *Reader) expand(dst *bytes.Buffer, n int64) error {
	if n > r.in.left() {
		return io.ErrUnexpectedEOF
	}
	dst.Reset()
	r.limited = io.LimitedReader{R: &r.in, N: n}
	if err := r.Codec.Decompress(dst, &r.limited); err != nil {
		return err
	}
	return r.in.seek(r.in.position + r.limited.N)
}

func (r *Reader) nextOfBlock(end int64) (key, value []byte, err error) {
	for r.buffered == 0 {
		if r.keys.Len() > 0 || r.values.Len() > 0 {
			return nil, nil, errors.New("a block holds more records than it states")
		}
		if r.start = r.in.position; r.start >= min(end, r.in.size) {
			return nil, nil, io.EOF
		}
		if err := r.readBlock(); err != nil {
			return nil, nil, err
		}
	}
	r.buffered--
	key, keyOK := cut(&r.keyLengths, &r.keys)
	value, valueOK := cut(&r.valueLengths, &r.values)
	if !keyOK || !valueOK {
		return nil, nil, errors.New("a block's lengths do not match its data")
	}
	return key, value, nil
}

func cut(lengths, data *bytes.Buffer) ([]byte, bool) {
	n, size := writable.VLong(lengths.Bytes())
	if size == 0 || n < 0 || n > int64(data.Len()) {
		return nil, false
	}
	lengths.Next(size)
	return data.Next(int(n)), true
}

func (r *Reader) readBlock() error {
	if err := r.readSync(); err != nil {
		return err
	}
	records, err := r.in.count()
	for _, buffer := range [...]*bytes.Buffer{&r.keyLengths, &r.keys, &r.valueLengths, &r.values} {
		var n int64
		if err == nil {
			n, err = r.in.count()
		}
		if err == nil {
			err = r.expand(buffer, n)
		}
	}
	if err == nil {
		r.buffered = records
	}
	return err
}

// SkipRecord moves, after NextBefore has ended, as far as Java does to find that the next record
// is another split's. Of a block it may need only the keys.
func (r *Reader) SkipRecord(keysOnly bool) error {
	in := &r.in
	if r.start = in.position; in.left() == 0 {
		return nil
	}
	if r.Compression != Block {
		length, _, err := r.readLengths(math.MaxInt64)
		if err != nil {
			return r.fail(err)
		}
		return r.fail(in.seek(in.position + int64(length)))
	}
	if err := r.readSync(); err != nil {
		return r.fail(err)
	}
	buffers := 4
	if keysOnly {
		buffers = 2
	}
	_, err := in.count()
	for ; buffers > 0 && err == nil; buffers-- {
		var n int64
		if n, err = in.count(); err == nil {
			err = in.seek(in.position + n)
		}
	}
	return r.fail(err)
}
