package collect

import (
	"math"

	"gochild/internal/codec"
	"gochild/internal/plan"
	"gochild/internal/writable"
)

// What the threads may hold beyond io.sort.mb, all of them together.
const (
	sortScratchBytes = 10 << 20
	// freeBytes is for reading, writing and holding bytes back. What those take beyond it comes
	// out of the buffer.
	freeBytes  = 7 << 20
	maxThreads = 8
)

// budget is how a map's memory is divided, in bytes.
type budget struct {
	scratch  int // of each sorter
	heldBack int
	// A lane fills its quota, in extents, within its share of the arena.
	quota, extent, share int
}

func newBudget(s *plan.Shuffle, lanes, threads, inputBytes int) budget {
	buffer, forSortKeys := int(s.SortBytes), 0
	if hasLongSortKeys(s) {
		forSortKeys = min(buffer/6, 16<<20)
	}
	heldBack := 2 << 20
	if s.Codec != nil || s.Combiner != nil {
		heldBack *= 2 // a segment waits for all of the one before it
	}
	forThreads := min(max(threads*threadBytes(s)+heldBack+inputBytes-freeBytes, 0), buffer/2)
	lent := forSortKeys + forThreads

	b := budget{scratch: (sortScratchBytes + forSortKeys) / threads, heldBack: heldBack, quota: (buffer - lent) / lanes}
	b.extent = extentSize(b.quota, s.Partitions)
	b.quota = max(b.quota, 2*s.Partitions*b.extent)
	b.share = b.quota
	if s.Combiner != nil && !foldsSums(s) {
		b.share = min((b.quota+lent)*5/4+s.Partitions*b.extent, math.MaxUint32) // see Lane.limit
	}
	return b
}

// threadBytes is about what one more thread takes to read and write.
func threadBytes(s *plan.Shuffle) int {
	if s.Codec == nil || s.Codec.Class() == codec.Snappy || s.Codec.Class() == codec.Lz4 {
		return 2 << 20
	}
	return 6 << 20
}

// hasLongSortKeys reports whether a record's sort key may take as much room as the record.
func hasLongSortKeys(s *plan.Shuffle) bool {
	return s.Order.AppendSortKey != nil && s.Types.Key.Prefix != writable.NoPrefix
}
