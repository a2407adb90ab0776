package wire

import (
	"encoding/binary"
	"fmt"
	"io"
	"math"

	"gochild/internal/writable"
)

// Decoder reads values from a slice. After a failure every method returns its zero value.
type Decoder struct {
	data   []byte
	offset int
	err    error
}

// NewDecoder reads from data.
func NewDecoder(data []byte) *Decoder { return &Decoder{data: data} }

// Err is the first failure, which names its offset. Data cut short wraps io.ErrUnexpectedEOF.
func (d *Decoder) Err() error { return d.err }

// Offset is the number of bytes read.
func (d *Decoder) Offset() int { return d.offset }

// Len is the number of bytes left.
func (d *Decoder) Len() int { return len(d.data) - d.offset }

// Fail notes that the data makes no sense, unless an earlier failure is noted.
func (d *Decoder) Fail(format string, args ...any) {
	if d.err == nil {
		d.err = fmt.Errorf("%w at offset %d", fmt.Errorf(format, args...), d.offset)
	}
}

// Finish returns Err, or an error if bytes are left.
func (d *Decoder) Finish() error {
	if d.Len() > 0 {
		d.Fail("%d unexpected bytes", d.Len())
	}
	return d.err
}

// Bytes returns the next n bytes, which are part of the decoder's slice.
func (d *Decoder) Bytes(n int) []byte {
	if n = d.Count(n); d.err != nil {
		return nil
	}
	d.offset += n
	return d.data[d.offset-n : d.offset : d.offset]
}

// Count returns n if the data has room for that many items of a byte or more, and otherwise fails.
func (d *Decoder) Count(n int) int {
	if n < 0 {
		d.Fail("negative length %d", n)
	} else if n > d.Len() {
		d.Fail("%w", io.ErrUnexpectedEOF)
	}
	if d.err != nil {
		return 0
	}
	return n
}

func (d *Decoder) unsigned(size int) uint64 {
	var padded [8]byte
	copy(padded[8-size:], d.Bytes(size))
	return binary.BigEndian.Uint64(padded[:])
}

// Byte is DataInput.readUnsignedByte.
func (d *Decoder) Byte() byte { return byte(d.unsigned(1)) }

// Bool is DataInput.readBoolean.
func (d *Decoder) Bool() bool { return d.Byte() != 0 }

// Int is DataInput.readInt.
func (d *Decoder) Int() int { return int(int32(d.unsigned(4))) }

// Long is DataInput.readLong.
func (d *Decoder) Long() int64 { return int64(d.unsigned(8)) }

// Float is DataInput.readFloat.
func (d *Decoder) Float() float32 { return math.Float32frombits(uint32(d.unsigned(4))) }

// VLong is WritableUtils.readVLong.
func (d *Decoder) VLong() int64 {
	n, size := writable.VLong(d.data[d.offset:])
	if size == 0 {
		d.Fail("%w", io.ErrUnexpectedEOF)
	}
	if d.Bytes(size); d.err != nil {
		return 0
	}
	return n
}

// VInt is WritableUtils.readVInt.
func (d *Decoder) VInt() int {
	n := d.VLong()
	if n != int64(int32(n)) {
		d.Fail("%d does not fit an int", n)
		return 0
	}
	return int(n)
}

// Text is Text.readString and WritableUtils.readEnum.
func (d *Decoder) Text() string { return string(d.Bytes(d.VInt())) }

// NullableString is WritableUtils.readString, with null as the empty string.
func (d *Decoder) NullableString() string {
	n := d.Int()
	if n == -1 {
		return ""
	}
	return string(d.Bytes(n))
}

// UTF8 is UTF8.readString, for text within the Basic Multilingual Plane, such as class names.
func (d *Decoder) UTF8() string { return string(d.Bytes(int(d.unsigned(2)))) }
