package collect

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math/bits"
	"slices"

	"gochild/ifile"
	"gochild/internal/merge"
	"gochild/internal/offheap"
	"gochild/internal/order"
)

// A sort entry is one number: 5 bytes of the key, how many are left there (6 for more than 5),
// and the record's number, which makes the sort stable.
const (
	numberBits = 21
	numberMask = 1<<numberBits - 1
	chunkBytes = 5
	continues  = chunkBytes + 1

	// sortedRecordSize is what a sorted record costs beside its bytes: its place in the arena.
	sortedRecordSize = 4
	// sortingRecordSize is what it costs in a sorter.
	sortingRecordSize = 24

	fetchLength = 64
	// cachedKeys is how many keys are likely still in the cache after they were loaded.
	cachedKeys = 2048
)

// sorter sorts a batch of buffered records, and keeps its scratch memory for the next.
type sorter struct {
	arena  []byte
	layout ifile.Layout
	order  order.Order

	scratchBytes int
	scratch      []byte // holds keys, entries, spare and the sort keys
	huge         bool
	keyBytes     []byte // the arena, or the sort keys
	keys         []span // by number
	entries      []uint64
	spare        []uint64
	counts       []uint32
}

// sort writes the places of the extents' records to sorted, in the order of their keys.
func (s *sorter) sort(extents []extent, sorted []uint32) (err error) {
	if s.scratch == nil {
		if s.scratch, err = offheap.Map(s.scratchBytes); err != nil {
			return err
		}
	}
	if s.counts == nil && len(sorted) > smallRange {
		s.counts = make([]uint32, radixCounts)
	}
	if !s.huge && sortingRecordSize*len(sorted) > tinyMapBytes/4 {
		offheap.UseHugePages(s.scratch)
		s.huge = true
	}
	rest := s.scratch
	s.keys, s.entries, s.spare = offheap.Carve[span](&rest, len(sorted)), offheap.Carve[uint64](&rest, len(sorted)), offheap.Carve[uint64](&rest, len(sorted))
	if depth := s.scan(extents, sorted, rest[:0]); s.order.Bytewise || s.order.AppendSortKey != nil {
		s.sortLoaded(s.entries, depth)
	} else {
		s.sortByComparator()
	}
	for i, entry := range s.entries {
		s.spare[i] = uint64(sorted[entry&numberMask])
	}
	for i, place := range s.spare {
		sorted[i] = uint32(place)
	}
	return nil
}

// scan numbers the records, and notes the place, the key and the first entry of each.
// The entries start at depth, after the bytes that all keys share.
func (s *sorter) scan(extents []extent, places []uint32, sortKeys []byte) (depth int) {
	var shared []byte
	tooDeep := 0 // entries that were made while more seemed to be shared
	arena, layout, encode, number := s.arena, s.layout, s.order.AppendSortKey, 0
	keys, entries := s.keys[:len(places)], s.entries[:len(places)]
	for _, e := range extents {
		for at := int(e.start); at < int(e.filled); number++ {
			places[number] = uint32(at)
			prefetch(&arena[min(at+2048, len(arena)-1)])
			if arena[at] == repeatMark {
				at += repeatSize
			}
			keyStart, keyEnd, end := layout.Bounds(arena[at:])
			key, where := arena[at+keyStart:at+keyEnd], span{uint32(at + keyStart), uint32(at + keyEnd)}
			if encode != nil {
				where.start = uint32(len(sortKeys))
				sortKeys = encode(sortKeys, key)
				key, where.end = sortKeys[where.start:], uint32(len(sortKeys))
			}
			if number == 0 {
				shared = key
			} else if len(shared) > 0 && !bytes.HasPrefix(key, shared) {
				shared, tooDeep = shared[:sharedLength(shared, key)], number
			}
			keys[number], entries[number] = where, entry(key[len(shared):], uint64(number))
			at += end
		}
	}
	if s.keyBytes = arena; encode != nil {
		s.keyBytes = sortKeys
	}
	s.load(entries[:tooDeep], len(shared))
	return len(shared)
}

// load gives entries their keys' bytes from depth.
func (s *sorter) load(entries []uint64, depth int) {
	for i, old := range entries {
		if i%fetchLength == 0 && len(entries) > fetchLength {
			s.fetch(entries[i:], depth)
		}
		entries[i] = entry(s.key(old, depth), old&numberMask)
	}
}

// fetch asks memory for the keys of the first entries all at once, rather than wait for each.
// It returns their number.
func (s *sorter) fetch(entries []uint64, depth int) int {
	var starts [fetchLength]uint32
	entries = entries[:min(len(entries), fetchLength)]
	for i, entry := range entries {
		starts[i] = s.keys[entry&numberMask].start + uint32(depth)
	}
	prefetchEach(s.keyBytes, starts[:len(entries)], 1)
	return len(entries)
}

func entry(key []byte, number uint64) uint64 {
	const chunkMask = 1<<64 - 1<<(64-8*chunkBytes)
	return merge.Prefix(key)&chunkMask | uint64(min(len(key), continues))<<numberBits | number
}

// key returns an entry's key from depth on.
func (s *sorter) key(entry uint64, depth int) []byte {
	key := s.keys[entry&numberMask]
	return s.keyBytes[int(key.start)+depth : key.end]
}

// sortByComparator is the reference, and serves the orders that have no sort key.
func (s *sorter) sortByComparator() {
	slices.SortFunc(s.entries, func(a, b uint64) int {
		return cmp.Or(s.order.Compare(s.key(a, 0), s.key(b, 0)), cmp.Compare(a&numberMask, b&numberMask))
	})
}

// sortLoaded sorts entries that hold their keys' bytes from depth, which agree before that.
func (s *sorter) sortLoaded(entries []uint64, depth int) {
	sortEntries(entries, s.spare, s.counts)
	for start, fetched := 0, 0; start+1 < len(entries); {
		chunk, end := entries[start]>>numberBits, start+1
		for end < len(entries) && entries[end]>>numberBits == chunk {
			end++
		}
		if end-start > 1 && chunk&7 == continues {
			if start+fetchLength/2 >= fetched && len(entries) > cachedKeys {
				fetched = max(fetched, start)
				fetched += s.fetch(entries[fetched:], depth+chunkBytes)
			}
			s.sortTied(entries[start:end], depth+chunkBytes)
		}
		start = end
	}
}

// sortTied sorts entries whose keys agree up to depth.
func (s *sorter) sortTied(entries []uint64, depth int) {
	s.load(entries, depth)
	// If these two still agree, all may share much more, which is faster to skip than to sort.
	if first, last := entries[0]>>numberBits, entries[len(entries)-1]>>numberBits; first == last && first&7 == continues {
		if shared := s.skipShared(entries, depth); shared > depth {
			depth = shared
			s.load(entries, depth)
		}
	}
	s.sortLoaded(entries, depth)
}

// skipShared returns the depth at which the keys part ways.
func (s *sorter) skipShared(entries []uint64, depth int) int {
	// A window at a time, so that keys which part ways late in the list are not read again and again.
	const window = 64
	for shared := window; shared == window; depth += shared {
		first := s.key(entries[0], depth)
		shared = min(len(first), window)
		for i := 1; i < len(entries) && shared > 0; i++ {
			shared = sharedLength(first[:shared], s.key(entries[i], depth))
		}
	}
	return depth
}

func sharedLength(a, b []byte) int {
	n, most := 0, min(len(a), len(b))
	for ; n+8 <= most; n += 8 {
		if diff := binary.LittleEndian.Uint64(a[n:]) ^ binary.LittleEndian.Uint64(b[n:]); diff != 0 {
			return n + bits.TrailingZeros64(diff)/8
		}
	}
	return min(most, n+bits.LeadingZeros64(merge.Prefix(a[n:])^merge.Prefix(b[n:]))/8)
}
