package collect

import "math/bits"

const (
	smallRange   = 24
	maxDigitBits = 12
	// radixCounts is enough for all levels of spread: each takes as many key bits as its digit has.
	radixCounts = ((64-numberBits)/maxDigitBits + 1) << maxDigitBits
)

// spread is a stable radix sort from the most significant digit. It leaves ranges of up to
// smallRange entries unsorted, for one pass of insertionSort.
func spread(entries, spare []uint64, counts []uint32) {
	var differing uint64
	for _, e := range entries {
		differing |= e ^ entries[0]
	}
	keyBits := bits.Len64(differing >> numberBits)
	if keyBits == 0 {
		return
	}
	digitBits := min(bits.Len(uint(len(entries)))+1, maxDigitBits, keyBits)
	shift, mask := uint(numberBits+keyBits-digitBits)&63, uint64(1)<<digitBits-1

	ends, spare := counts[:mask+1], spare[:len(entries)]
	clear(ends)
	for _, e := range entries {
		ends[e>>shift&mask]++
	}
	var total, largest uint32
	for digit, count := range ends {
		ends[digit], total, largest = total, total+count, max(largest, count)
	}
	for _, e := range entries {
		end := &ends[e>>shift&mask]
		spare[*end] = e
		*end++
	}
	copy(entries, spare)
	if largest <= smallRange {
		return
	}
	start := uint32(0)
	for _, end := range ends {
		if end-start > smallRange {
			spread(entries[start:end], spare, counts[len(ends):])
		}
		start = end
	}
}

func insertionSort(entries []uint64) {
	for i := 1; i < len(entries); i++ {
		e := entries[i]
		if e > entries[i-1] {
			continue
		}
		j := i
		for ; j > 0 && entries[j-1] > e; j-- {
			entries[j] = entries[j-1]
		}
		entries[j] = e
	}
}
