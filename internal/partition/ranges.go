package partition

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"sort"
)

// ranges cuts the byte strings into consecutive ranges, each with a partition.
type ranges struct {
	// starts ascend from the empty string. prefixes holds the first eight bytes of each.
	starts     [][]byte
	prefixes   []uint64
	partitions []int
}

func newRanges() *ranges { return &ranges{[][]byte{nil}, []uint64{0}, []int{0}} }

// add gives partition to the keys from start on. Start is no less than any before it.
func (r *ranges) add(start []byte, partition int) {
	if r.partitions[len(r.partitions)-1] != partition {
		r.starts = append(r.starts, bytes.Clone(start))
		r.prefixes = append(r.prefixes, prefixOf(start))
		r.partitions = append(r.partitions, partition)
	}
}

func (r *ranges) find(key []byte) int {
	prefix, prefixes, at := prefixOf(key), r.prefixes, 0
	// Arithmetic in place of a branch, which random keys would make the processor mispredict.
	for n := len(prefixes); n > 1; n -= n / 2 {
		_, below := bits.Sub64(prefix, prefixes[at+n/2], 0)
		at += n / 2 & (int(below) - 1)
	}
	if prefixes[at] == prefix {
		at = sort.Search(at, func(i int) bool { return bytes.Compare(key, r.starts[i+1]) < 0 })
	}
	return r.partitions[at]
}

func prefixOf(key []byte) uint64 {
	if len(key) >= 8 {
		return binary.BigEndian.Uint64(key)
	}
	var padded [8]byte
	copy(padded[:], key)
	return binary.BigEndian.Uint64(padded[:])
}

// rangesOf gives each key the number of sorted split points that it reaches.
func rangesOf(splits [][]byte) *ranges {
	r := newRanges()
	for i, split := range splits {
		r.add(split, i+1)
	}
	return r
}
