// Package order holds the sort orders of keys.
package order

import (
	"encoding/binary"
	"math"

	"gochild/internal/writable"
)

// Order is a total preorder on bare keys. Its functions are safe for concurrent use.
// Compare is the reference; the other fields allow shortcuts that must agree with it.
type Order struct {
	Compare func(a, b []byte) int
	// Bytewise says that Compare is bytes.Compare.
	Bytewise bool
	// AppendSortKey, if not nil, appends bytes that bytes.Compare orders as Compare orders the keys.
	AppendSortKey func(dst, key []byte) []byte
	// Exact says that only identical keys compare equal.
	Exact bool
	// Same, if not nil, says whether Java's comparator gives 0. It is set where that comparator
	// contradicts itself, so that no order can agree with it. Reducers group by it.
	Same func(a, b []byte) bool
}

// Natural is the order of a class's own comparator.
func Natural(t *writable.Type) Order {
	bytewise := t.AppendSortKey == nil
	return Order{
		Compare: t.Compare, Bytewise: bytewise, AppendSortKey: t.AppendSortKey,
		Exact: t != writable.Float && t != writable.Double, // all NaNs are equal
	}
}

// DecreasingLongs is LongWritable.DecreasingComparator.
func DecreasingLongs() Order {
	return Order{
		Exact:   true,
		Compare: func(a, b []byte) int { return writable.Long.Compare(b, a) },
		AppendSortKey: func(dst, key []byte) []byte {
			return binary.BigEndian.AppendUint64(dst, uint64(writable.LongOf(key)^math.MaxInt64))
		},
	}
}
