// Package partition holds Hadoop's partitioners.
//
// Where Java's partitioner would throw, ours returns -1, and the task fails.
package partition

import (
	"math"
	"math/bits"

	"gochild/internal/stage"
	"gochild/internal/writable"
)

const illegal = -1

// Hash is HashPartitioner.
func Hash(key *writable.Type, partitions int) stage.Partitioner {
	m := newModulus(partitions)
	if key.Prefix != writable.NoPrefix {
		return func(key []byte) int { return m.of(writable.HashBytes(key)) }
	}
	hash := key.Hash
	return func(key []byte) int { return m.of(hash(key)) }
}

// modulus takes remainders by two multiplications, in place of a division (Lemire's method).
type modulus struct{ divisor, inverse uint64 }

func newModulus(divisor int) modulus {
	d := uint64(max(divisor, 1))
	return modulus{d, math.MaxUint64/d + 1}
}

// of is (hash & Integer.MAX_VALUE) % divisor.
func (m modulus) of(hash int32) int {
	remainder, _ := bits.Mul64(m.inverse*uint64(hash&math.MaxInt32), m.divisor)
	return int(remainder)
}
