package writable

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/hex"
	"math"
	"strconv"
)

const ioPackage = "org.apache.hadoop.io."

// The Writable classes.
var (
	Text = &Type{
		Class: ioPackage + "Text", Prefix: VIntPrefix, Size: Variable,
		Compare: bytes.Compare, Hash: HashBytes, AppendString: AppendDecoded,
	}
	Bytes = &Type{
		Class: ioPackage + "BytesWritable", Prefix: Int32Prefix, Size: Variable,
		Compare: bytes.Compare, Hash: HashBytes, AppendString: appendHexPairs,
	}
	Null = &Type{
		Class:        ioPackage + "NullWritable",
		Compare:      bytes.Compare,
		Hash:         func([]byte) int32 { return 0 },
		AppendString: func(dst, _ []byte) []byte { return append(dst, "(null)"...) },
	}
	Boolean = &Type{
		Class: ioPackage + "BooleanWritable", Size: 1,
		Compare: bytes.Compare, Hash: hashBoolean,
		AppendString: func(dst, v []byte) []byte { return strconv.AppendBool(dst, v[0] != 0) },
	}
	Byte = &Type{
		Class: ioPackage + "ByteWritable", Size: 1,
		Compare: func(a, b []byte) int { return cmp.Compare(int8(a[0]), int8(b[0])) }, AppendSortKey: appendSignFlipped,
		Hash:         func(v []byte) int32 { return int32(int8(v[0])) },
		AppendString: func(dst, v []byte) []byte { return strconv.AppendInt(dst, int64(int8(v[0])), 10) },
	}
	Short = &Type{
		Class: ioPackage + "ShortWritable", Size: 2,
		Compare: func(a, b []byte) int { return cmp.Compare(ShortOf(a), ShortOf(b)) }, AppendSortKey: appendSignFlipped,
		Hash:         func(v []byte) int32 { return int32(ShortOf(v)) },
		AppendString: func(dst, v []byte) []byte { return strconv.AppendInt(dst, int64(ShortOf(v)), 10) },
	}
	Int = &Type{
		Class: ioPackage + "IntWritable", Size: 4,
		Compare: func(a, b []byte) int { return cmp.Compare(IntOf(a), IntOf(b)) }, AppendSortKey: appendSignFlipped,
		Hash:         IntOf,
		AppendString: func(dst, v []byte) []byte { return strconv.AppendInt(dst, int64(IntOf(v)), 10) },
	}
	Long = &Type{
		Class: ioPackage + "LongWritable", Size: 8,
		Compare: func(a, b []byte) int { return cmp.Compare(LongOf(a), LongOf(b)) }, AppendSortKey: appendSignFlipped,
		Hash:         func(v []byte) int32 { return int32(LongOf(v)) },
		AppendString: func(dst, v []byte) []byte { return strconv.AppendInt(dst, LongOf(v), 10) },
	}
	VInt = &Type{
		Class: ioPackage + "VIntWritable", Size: Variable,
		Compare: compareVarLongs, AppendSortKey: appendVarLongSortKey, Hash: hashVarLong, AppendString: appendVarLongString,
	}
	// VarLong is VLongWritable.
	VarLong = &Type{
		Class: ioPackage + "VLongWritable", Size: Variable,
		Compare: compareVarLongs, AppendSortKey: appendVarLongSortKey, Hash: hashVarLong, AppendString: appendVarLongString,
	}
	Float = &Type{
		Class: ioPackage + "FloatWritable", Size: 4,
		Compare:       func(a, b []byte) int { return cmp.Compare(floatRank(a), floatRank(b)) },
		AppendSortKey: func(dst, v []byte) []byte { return binary.BigEndian.AppendUint32(dst, floatRank(v)) },
		Hash:          func(v []byte) int32 { return int32(floatBits(FloatOf(v))) },
		AppendString:  func(dst, v []byte) []byte { return AppendFloatString(dst, FloatOf(v)) },
	}
	Double = &Type{
		Class: ioPackage + "DoubleWritable", Size: 8,
		Compare:       func(a, b []byte) int { return cmp.Compare(doubleRank(a), doubleRank(b)) },
		AppendSortKey: func(dst, v []byte) []byte { return binary.BigEndian.AppendUint64(dst, doubleRank(v)) },
		Hash:          func(v []byte) int32 { return int32(doubleBits(DoubleOf(v))) },
		AppendString:  func(dst, v []byte) []byte { return AppendDoubleString(dst, DoubleOf(v)) },
	}
)

// All returns every class.
func All() []*Type {
	return []*Type{Text, Bytes, Null, Boolean, Byte, Short, Int, Long, VInt, VarLong, Float, Double, TypedBytes}
}

// ByClass returns the type with the given Java name.
func ByClass(class string) (*Type, bool) {
	for _, t := range All() {
		if t.Class == class {
			return t, true
		}
	}
	return nil, false
}

// ShortOf decodes a ShortWritable.
func ShortOf(v []byte) int16 { return int16(binary.BigEndian.Uint16(v)) }

// IntOf decodes an IntWritable.
func IntOf(v []byte) int32 { return int32(binary.BigEndian.Uint32(v)) }

// LongOf decodes a LongWritable.
func LongOf(v []byte) int64 { return int64(binary.BigEndian.Uint64(v)) }

// FloatOf decodes a FloatWritable.
func FloatOf(v []byte) float32 { return math.Float32frombits(binary.BigEndian.Uint32(v)) }

// DoubleOf decodes a DoubleWritable.
func DoubleOf(v []byte) float64 { return math.Float64frombits(binary.BigEndian.Uint64(v)) }

// AppendFloat appends a FloatWritable.
func AppendFloat(dst []byte, f float32) []byte {
	return binary.BigEndian.AppendUint32(dst, floatBits(f))
}

// AppendDouble appends a DoubleWritable.
func AppendDouble(dst []byte, f float64) []byte {
	return binary.BigEndian.AppendUint64(dst, doubleBits(f))
}

// floatBits is Float.floatToIntBits, which knows only one NaN.
func floatBits(f float32) uint32 {
	if math.IsNaN(float64(f)) {
		return 0x7fc00000
	}
	return math.Float32bits(f)
}

func doubleBits(f float64) uint64 {
	if math.IsNaN(f) {
		return 0x7ff8000000000000
	}
	return math.Float64bits(f)
}

// floatRank orders as Float.compare does: -0.0 before 0.0, and NaN last.
func floatRank(v []byte) uint32 {
	bits := floatBits(FloatOf(v))
	return bits ^ (uint32(int32(bits)>>31) | 1<<31)
}

func doubleRank(v []byte) uint64 {
	bits := doubleBits(DoubleOf(v))
	return bits ^ (uint64(int64(bits)>>63) | 1<<63)
}

func appendSignFlipped(dst, v []byte) []byte {
	dst = append(dst, v...)
	dst[len(dst)-len(v)] ^= 0x80
	return dst
}

// hashBoolean is BooleanWritable.hashCode, which gives 0 for true.
func hashBoolean(v []byte) int32 {
	if v[0] != 0 {
		return 0
	}
	return 1
}

func varLongOf(v []byte) int64 {
	n, _ := VLong(v)
	return n
}

func compareVarLongs(a, b []byte) int { return cmp.Compare(varLongOf(a), varLongOf(b)) }
func hashVarLong(v []byte) int32      { return int32(varLongOf(v)) }

func appendVarLongString(dst, v []byte) []byte { return strconv.AppendInt(dst, varLongOf(v), 10) }

func appendVarLongSortKey(dst, v []byte) []byte {
	return binary.BigEndian.AppendUint64(dst, uint64(varLongOf(v))^1<<63)
}

func appendHexPairs(dst, v []byte) []byte {
	for i := range v {
		if i > 0 {
			dst = append(dst, ' ')
		}
		dst = hex.AppendEncode(dst, v[i:i+1])
	}
	return dst
}
