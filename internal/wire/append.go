// Package wire encodes and decodes the values of Java's DataOutput and Hadoop's WritableUtils.
// Encoders append to a slice. The Decoder remembers its first failure, for one check at the end.
package wire

import (
	"encoding/binary"
	"math"
	"unicode/utf16"

	"gochild/internal/writable"
)

// AppendBool appends what DataOutput.writeBoolean writes.
func AppendBool(dst []byte, v bool) []byte {
	if v {
		return append(dst, 1)
	}
	return append(dst, 0)
}

// AppendInt appends what DataOutput.writeInt writes.
func AppendInt(dst []byte, v int) []byte { return binary.BigEndian.AppendUint32(dst, uint32(v)) }

// AppendLong appends what DataOutput.writeLong writes.
func AppendLong(dst []byte, v int64) []byte { return binary.BigEndian.AppendUint64(dst, uint64(v)) }

// AppendFloat appends what DataOutput.writeFloat writes.
func AppendFloat(dst []byte, v float32) []byte {
	return binary.BigEndian.AppendUint32(dst, math.Float32bits(v))
}

// AppendVInt appends what WritableUtils.writeVInt writes.
func AppendVInt(dst []byte, v int) []byte { return writable.AppendVLong(dst, int64(v)) }

// AppendText appends what Text.writeString and WritableUtils.writeEnum write.
func AppendText(dst []byte, s string) []byte { return append(AppendVInt(dst, len(s)), s...) }

// AppendString appends what WritableUtils.writeString writes.
func AppendString(dst []byte, s string) []byte { return append(AppendInt(dst, len(s)), s...) }

// MaxUTF8 is the number of UTF-16 units to which the class UTF8 cuts a string.
const MaxUTF8 = 0xffff / 3

// AppendUTF8 appends what UTF8.writeString writes: each UTF-16 unit is encoded by itself.
func AppendUTF8(dst []byte, s string) []byte {
	units := utf16.Encode([]rune(s))
	dst = append(dst, 0, 0)
	start := len(dst)
	for _, u := range units[:min(len(units), MaxUTF8)] {
		switch {
		case u < 0x80:
			dst = append(dst, byte(u))
		case u < 0x800:
			dst = append(dst, 0xc0|byte(u>>6), 0x80|byte(u&0x3f))
		default:
			dst = append(dst, 0xe0|byte(u>>12), 0x80|byte(u>>6&0x3f), 0x80|byte(u&0x3f))
		}
	}
	binary.BigEndian.PutUint16(dst[start-2:], uint16(len(dst)-start))
	return dst
}
