package collect

import (
	"math"

	"gochild/internal/plan"
	"gochild/internal/writable"
)

// What the threads may hold beyond io.sort.mb, all of them together.
const (
	sortScratchBytes = 10 << 20
	heldBackBytes    = 4 << 20
	maxThreads       = 8
	// freeThreads have their own buffers beyond io.sort.mb too. Those of the others come out of it.
	freeThreads = 2
)

// budget is how a map's memory is divided, in bytes.
type budget struct {
	scratch int // of each sorter
	// A lane fills its quota, in extents, within its share of the arena.
	quota, extent, share int
}

func newBudget(s *plan.Shuffle, lanes, threads int) budget {
	buffer, forSortKeys := int(s.SortBytes), 0
	if hasLongSortKeys(s) {
		forSortKeys = min(buffer/6, 16<<20)
	}
	forThreads := min(max(threads-freeThreads, 0)*threadBytes(s), buffer/3)
	lent := forSortKeys + forThreads

	b := budget{scratch: (sortScratchBytes + forSortKeys) / threads, quota: (buffer - lent) / lanes}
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
	if s.Codec != nil {
		return 5 << 20
	}
	return 2 << 20
}

// hasLongSortKeys reports whether a record's sort key may take as much room as the record.
func hasLongSortKeys(s *plan.Shuffle) bool {
	return s.Order.AppendSortKey != nil && s.Types.Key.Prefix != writable.NoPrefix
}
