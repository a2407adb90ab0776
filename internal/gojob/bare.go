package gojob

import (
	"encoding/binary"
	"math"
	"sync"
	"unsafe"

	"gochild/internal/writable"
)

// The type parameters here stand for package mapred's Writables: byte slices, and numbers of up to
// eight bytes. They are told apart by size, which the compiler knows, so that only one branch of
// each function is left in a job's binary.

// IsBytes reports whether a T is a byte slice, which is its own bare form.
func IsBytes[T any](v T) bool { return unsafe.Sizeof(v) == unsafe.Sizeof([]byte(nil)) }

func bytesOf[T any](v T) []byte { return *(*[]byte)(unsafe.Pointer(&v)) }

// offsetIn returns where part starts in whole, or else a number beyond its capacity.
func offsetIn(whole, part []byte) uintptr {
	return uintptr(unsafe.Pointer(unsafe.SliceData(part))) - uintptr(unsafe.Pointer(unsafe.SliceData(whole)))
}

// bitsOf returns a number's bits, with zeros above them.
func bitsOf[T any](v T) uint64 {
	switch p := unsafe.Pointer(&v); unsafe.Sizeof(v) {
	case 8:
		return *(*uint64)(p)
	case 4:
		return uint64(*(*uint32)(p))
	case 2:
		return uint64(*(*uint16)(p))
	case 1:
		return uint64(*(*uint8)(p))
	}
	return 0
}

// Append appends the bare form of v, whose class is given.
func Append[T any](class *writable.Type, dst []byte, v T) []byte {
	if IsBytes(v) {
		return append(dst, bytesOf(v)...)
	}
	return appendNumber(class, dst, bitsOf(v))
}

// Hash returns the hashCode of v, whose class is given.
func Hash[T any](class *writable.Type, v T) int32 {
	if IsBytes(v) {
		return writable.HashBytes(bytesOf(v))
	}
	// A buffer on the stack would move to the heap, since the class's function is not known here.
	buffer := hashBuffers.Get().(*[16]byte)
	defer hashBuffers.Put(buffer)
	return class.Hash(appendNumber(class, buffer[:0], bitsOf(v)))
}

var hashBuffers = sync.Pool{New: func() any { return new([16]byte) }}

func appendNumber(class *writable.Type, dst []byte, bits uint64) []byte {
	switch class {
	case writable.Double:
		return writable.AppendDouble(dst, math.Float64frombits(bits))
	case writable.Float:
		return writable.AppendFloat(dst, math.Float32frombits(uint32(bits)))
	case writable.VInt:
		return writable.AppendVLong(dst, int64(int32(bits)))
	case writable.VarLong:
		return writable.AppendVLong(dst, int64(bits))
	}
	return binary.BigEndian.AppendUint64(dst, bits<<(64-8*uint(class.Size)))[:len(dst)+class.Size]
}

// Decode returns the value of a bare form. A byte slice shares its bytes, but has no room beyond
// them, so that an append by the job cannot reach the next record.
func Decode[T any](class *writable.Type, bare []byte) (v T) {
	switch p := unsafe.Pointer(&v); {
	case IsBytes(v):
		*(*[]byte)(p) = bare[:len(bare):len(bare)]
	case unsafe.Sizeof(v) == 8 && class.Size == 8:
		*(*uint64)(p) = binary.BigEndian.Uint64(bare)
	case unsafe.Sizeof(v) == 8:
		*(*int64)(p), _ = writable.VLong(bare)
	case unsafe.Sizeof(v) == 4 && class.Size == 4:
		*(*uint32)(p) = binary.BigEndian.Uint32(bare)
	case unsafe.Sizeof(v) == 4:
		n, _ := writable.VLong(bare)
		*(*int32)(p) = int32(n)
	case unsafe.Sizeof(v) == 2:
		*(*uint16)(p) = binary.BigEndian.Uint16(bare)
	case unsafe.Sizeof(v) == 1 && class == writable.Boolean:
		*(*bool)(p) = bare[0] != 0
	case unsafe.Sizeof(v) == 1:
		*(*uint8)(p) = bare[0]
	}
	return v
}
