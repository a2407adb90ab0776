package writable

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"strconv"
)

// The Writable classes.
var (
	Text = &Type{
		Class: "org.apache.hadoop.io.Text", Prefix: VIntPrefix, Size: Variable,
		Compare: bytes.Compare, Hash: hashBytes,
		AppendString: func(dst, v []byte) []byte { return append(dst, bytes.ToValidUTF8(v, []byte("\uFFFD"))...) },
	}
	Int = &Type{
		Class: "org.apache.hadoop.io.IntWritable", Size: 4,
		Compare: func(a, b []byte) int { return cmp.Compare(int32Of(a), int32Of(b)) }, AppendSortKey: appendSignFlipped,
		Hash:         int32Of,
		AppendString: func(dst, v []byte) []byte { return strconv.AppendInt(dst, int64(int32Of(v)), 10) },
	}
	Long = &Type{
		Class: "org.apache.hadoop.io.LongWritable", Size: 8,
		Compare: func(a, b []byte) int { return cmp.Compare(int64Of(a), int64Of(b)) }, AppendSortKey: appendSignFlipped,
		Hash:         func(v []byte) int32 { return int32(int64Of(v)) },
		AppendString: func(dst, v []byte) []byte { return strconv.AppendInt(dst, int64Of(v), 10) },
	}
)

func int32Of(v []byte) int32 { return int32(binary.BigEndian.Uint32(v)) }
func int64Of(v []byte) int64 { return int64(binary.BigEndian.Uint64(v)) }

func appendSignFlipped(dst, v []byte) []byte { return append(append(dst, v[0]^0x80), v[1:]...) }

// hashBytes is WritableComparator.hashBytes, which adds signed bytes.
func hashBytes(v []byte) int32 {
	hash := int32(1)
	for _, c := range v {
		hash = 31*hash + int32(int8(c))
	}
	return hash
}
