package mapred

import (
	"iter"
	"math"
	"math/bits"

	"gochild/internal/gojob"
	"gochild/internal/record"
	"gochild/internal/stock"
	"gochild/internal/writable"
)

// Writable is the type of a key or a value. Each has the encoding, the order and the hashCode of
// its Hadoop class, so Java reads what a Go job writes and puts it in the same partition.
type Writable interface {
	Text | Bytes | Null | Bool | Byte | Short | Int | Long | VInt | VLong | Float | Double
}

type (
	// Text is org.apache.hadoop.io.Text. As there, its bytes need not be valid UTF-8.
	Text []byte
	// Bytes is BytesWritable.
	Bytes []byte
	// Null is NullWritable.
	Null struct{}
	// Bool is BooleanWritable.
	Bool bool
	// Byte is ByteWritable.
	Byte int8
	// Short is ShortWritable.
	Short int16
	// Int is IntWritable.
	Int int32
	// Long is LongWritable.
	Long int64
	// VInt is VIntWritable.
	VInt int32
	// VLong is VLongWritable.
	VLong int64
	// Float is FloatWritable.
	Float float32
	// Double is DoubleWritable.
	Double float64
)

func classOf[T Writable]() *writable.Type {
	switch any((*T)(nil)).(type) {
	case *Text:
		return writable.Text
	case *Bytes:
		return writable.Bytes
	case *Bool:
		return writable.Boolean
	case *Byte:
		return writable.Byte
	case *Short:
		return writable.Short
	case *Int:
		return writable.Int
	case *Long:
		return writable.Long
	case *VInt:
		return writable.VInt
	case *VLong:
		return writable.VarLong
	case *Float:
		return writable.Float
	case *Double:
		return writable.Double
	}
	return writable.Null
}

func typesOf[K, V Writable]() record.Types {
	return record.Types{Key: classOf[K](), Value: classOf[V]()}
}

// HashPartition returns the partition that Hadoop's HashPartitioner gives to key. A job's own
// partitioner can call it with a part of its key.
func HashPartition[K Writable](key K, partitions int) int {
	return int(gojob.Hash(classOf[K](), key)&math.MaxInt32) % partitions
}

// String returns a copy of the bytes.
func (t Text) String() string { return string(t) }

// Words yields the words that Java finds with new StringTokenizer(t.toString()): they are parted
// by spaces, tabs, line feeds, form feeds and returns, and have U+FFFD for what is not UTF-8.
// It is several times faster than bytes.FieldsSeq.
func (t Text) Words() iter.Seq[Text] {
	return func(yield func(Text) bool) {
		var repaired []byte
		text, start, inWord := writable.Decoded(t, &repaired), -1, uint64(0)
		for at := 0; at <= len(text); at += stock.WordBlock {
			letters := stock.Letters(text[at:])
			for edges := letters ^ (letters<<1 | inWord); edges != 0; edges &= edges - 1 {
				if start < 0 {
					start, edges = at+bits.TrailingZeros64(edges), edges&(edges-1)
					if edges == 0 {
						break
					}
				}
				end := at + bits.TrailingZeros64(edges)
				if !yield(text[start:end:end]) {
					return
				}
				start = -1
			}
			inWord = letters >> (stock.WordBlock - 1)
		}
	}
}
