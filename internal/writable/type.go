// Package writable holds Java's encoding, order, hashCode and toString for Hadoop's Writables.
//
// The engine passes keys and values in their bare form: the serialized bytes, less the length
// prefix that Text and BytesWritable put first. A word cut from a line is thus a Text with no
// copy. Only file formats add and strip the prefix.
package writable

import "encoding/binary"

// Prefix is the way in which a type's serialized form states its length.
type Prefix uint8

const (
	NoPrefix    Prefix = iota // numbers and NullWritable
	VIntPrefix                // Text
	Int32Prefix               // BytesWritable
)

// Variable is the Size of a type whose values differ in length.
const Variable = -1

// Type is one Writable class. Its functions take bare values and are safe for concurrent use.
type Type struct {
	Class  string
	Prefix Prefix
	// Size is the length of each bare value, or Variable.
	Size int
	// Compare is the class's registered raw comparator.
	Compare func(a, b []byte) int
	// AppendSortKey appends bytes whose unsigned order is that of Compare.
	// It is nil if the bare values themselves sort that way.
	AppendSortKey func(dst, v []byte) []byte
	// Hash is hashCode.
	Hash func(v []byte) int32
	// AppendString appends toString, in UTF-8.
	AppendString func(dst, v []byte) []byte
}

// PrefixSize is the length of the prefix of a bare value of n bytes.
func (p Prefix) PrefixSize(n int) int {
	switch p {
	case VIntPrefix:
		return VLongSize(int64(n))
	case Int32Prefix:
		return 4
	}
	return 0
}

// AppendPrefix appends the prefix of a bare value of n bytes.
func (p Prefix) AppendPrefix(dst []byte, n int) []byte {
	switch p {
	case VIntPrefix:
		return AppendVLong(dst, int64(n))
	case Int32Prefix:
		return binary.BigEndian.AppendUint32(dst, uint32(n))
	}
	return dst
}

// AppendSerialized appends the bare value v as Writable.write does.
func (t *Type) AppendSerialized(dst, v []byte) []byte {
	return append(t.Prefix.AppendPrefix(dst, len(v)), v...)
}

// Bare returns the bare part of one serialized value, and whether that is well formed.
func (t *Type) Bare(serialized []byte) ([]byte, bool) {
	switch t.Prefix {
	case VIntPrefix:
		if len(serialized) > 0 && int(int8(serialized[0])) == len(serialized)-1 {
			return serialized[1:], true
		}
		n, size := VLong(serialized)
		return serialized[size:], size > 0 && n == int64(len(serialized)-size)
	case Int32Prefix:
		if len(serialized) < 4 {
			return nil, false
		}
		return serialized[4:], int(binary.BigEndian.Uint32(serialized)) == len(serialized)-4
	}
	if t.Size == Variable {
		return serialized, len(serialized) > 0 && VLongWidth(serialized[0]) == len(serialized)
	}
	return serialized, len(serialized) == t.Size
}
