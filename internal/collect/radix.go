package collect

import "math/bits"

const (
	smallRange   = 24
	largeRange   = 1024
	maxDigitBits = 12
	// radixCounts is enough for all levels of spread: each takes as many key bits as its digit has.
	radixCounts = ((64-numberBits)/maxDigitBits + 1) << maxDigitBits
)

// sortEntries sorts entries, of which those with the same key bits must be in order.
// spare is at least as long.
func sortEntries(entries, spare []uint64, counts []uint32) {
	if len(entries) > largeRange {
		sweep(entries, spare, counts)
		return
	}
	if len(entries) > smallRange {
		spread(entries, spare, counts)
	}
	insertionSort(entries)
}

// sweep is a stable radix sort from the least significant digit. No branch in it depends on a
// single key, but its counts take long to add up.
func sweep(entries, spare []uint64, counts []uint32) {
	const digitBits, mask = 11, 1<<11 - 1
	var ends [4]*[mask + 1]uint32
	for d := range ends {
		ends[d] = (*[mask + 1]uint32)(counts[d<<digitBits:])
		clear(ends[d][:])
	}
	for _, e := range entries {
		ends[0][e>>numberBits&mask]++
		ends[1][e>>(numberBits+digitBits)&mask]++
		ends[2][e>>(numberBits+2*digitBits)&mask]++
		ends[3][e>>(numberBits+3*digitBits)&mask]++
	}
	from, to := entries, spare[:len(entries)]
	for d, ends := range ends {
		shift := uint(numberBits+d*digitBits) & 63
		if int(ends[from[0]>>shift&mask]) == len(from) {
			continue
		}
		var total uint32
		for digit, count := range ends {
			ends[digit], total = total, total+count
		}
		for _, e := range from {
			end := &ends[e>>shift&mask]
			to[*end] = e
			*end++
		}
		from, to = to, from
	}
	if &from[0] != &entries[0] {
		copy(entries, from)
	}
}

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
