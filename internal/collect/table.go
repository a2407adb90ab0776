package collect

import (
	"encoding/binary"
	"errors"
	"hash/maphash"
	"math"
	"math/bits"

	"gochild/internal/counters"
	"gochild/internal/merge"
	"gochild/internal/offheap"
)

// table is a write-back cache in front of a lane's partitions. For each key it holds the latest
// value and how often that has come in a row, or under a sum combiner the sum. What it holds of
// a key is newer than what the partitions hold, so the order of arrival is kept. It needs an
// order in which only identical keys are equal, and stands aside while it saves too little.
type table struct {
	lane *Lane
	sums bool
	// resumeAfter is the lane's count of records after which the table is in use.
	resumeAfter int64
	pause       int64

	// Slots are in the order of their keys' first coming, so the common keys lie close together
	// and stay in the processor's caches. Slot 0 is blank, and is what an empty place in index names.
	memory   []byte
	slots    []slot
	index    []uint32
	shift    uint // turns a hash into a place in index
	longKeys []byte
	seed     maphash.Seed

	// Records with a short key wait here, so that their slots can be fetched together.
	queue  [queueLength]slot
	queued int
	varied uint64 // not 0 if the queued values differ

	reviewedAt int64 // the lane's count of records
	saved      int64 // records that joined an earlier one since then
	savedInAll int64 // the same, since the slots were last emptied

	unpacked [24]byte
}

// slot is a key and its pending value. A short key is its bytes in head and tail, with its length
// plus one in the top byte. For a long key, head is the hash and tail locates it in longKeys.
type slot struct {
	head, tail uint64
	value      uint64 // big-endian from the top, so that sums of any width wrap as in Java
	tally      uint64 // the count, above one byte of the value's length
}

const (
	slotSize        = 32
	queueLength     = 256
	maxShortKey     = 15
	maxLongKey      = 1 << 10
	maxValue        = 8
	longKeyMark     = 0xff << 56
	oneMore         = 1 << 8
	maxSlots        = 1 << 18
	firstIndex      = 1 << 12
	maxIndex        = 4 * maxSlots
	maxLongKeyBytes = 12 << 20
	freeTableBytes  = 1 << 20 // beyond io.sort.mb, so that a small buffer keeps all its room
	reviewInterval  = 1 << 13
	firstPause      = 1 << 19
)

func (t *table) init(l *Lane) {
	t.lane, t.sums, t.pause, t.seed = l, foldsSums(l.c.shuffle), firstPause, maphash.MakeSeed()
	if !l.c.shuffle.Order.Exact {
		t.resumeAfter = math.MaxInt64
	}
}

// size is what the table takes of the lane's quota.
func (t *table) size() int {
	return max(slotSize*len(t.slots)+4*len(t.index)+len(t.longKeys)-freeTableBytes, 0)
}

func pendingValue(value []byte) (packed, tally uint64) {
	return merge.Prefix(value), oneMore | uint64(len(value))
}

func (t *table) add(key, value []byte) error {
	if len(key) > maxShortKey || len(value) > maxValue {
		return t.addWide(key, value)
	}
	s := &t.queue[t.queued%queueLength]
	s.head, s.tail = packKey(key)
	s.value, s.tally = pendingValue(value)
	t.varied |= s.value ^ t.queue[0].value | (s.tally ^ t.queue[0].tally)
	if t.queued++; t.queued < queueLength {
		return nil
	}
	return t.drainAndReview()
}

// addWide takes a record that the queue cannot hold.
func (t *table) addWide(key, value []byte) error {
	// A queued record may have the same key only if that is short.
	if len(key) <= maxShortKey || t.slots == nil {
		if err := t.drain(); err != nil {
			return err
		}
	}
	if err := t.place(key, value); err != nil {
		return err
	}
	if t.lane.records-t.reviewedAt < reviewInterval && !t.crowded() && !t.full() {
		return nil
	}
	return t.drainAndReview()
}

func (t *table) place(key, value []byte) error {
	if len(key) > maxLongKey {
		return t.lane.store(key, value, 1)
	}
	var incoming slot
	var place *uint32
	if len(key) <= maxShortKey {
		incoming.head, incoming.tail = packKey(key)
		place = t.findShort(&incoming)
	} else {
		incoming.head = maphash.Bytes(t.seed, key)
		incoming.tail = longKeyMark | uint64(len(key))<<32 | uint64(len(t.longKeys))
		place = t.findLong(incoming.head, key)
	}
	if len(value) > maxValue {
		if err := t.writeBack(&t.slots[*place]); err != nil {
			return err
		}
		return t.lane.store(key, value, 1)
	}
	if *place == 0 && len(key) > maxShortKey {
		t.longKeys = append(t.longKeys, key...)
	}
	incoming.value, incoming.tally = pendingValue(value)
	return t.update(place, &incoming)
}

// update gives an incoming record to the slot at its key's place in the index, or to a new one.
func (t *table) update(place *uint32, incoming *slot) error {
	switch s := &t.slots[*place]; {
	case *place == 0:
		*place, t.slots = uint32(len(t.slots)), append(t.slots, *incoming)
	case t.sums:
		s.value += incoming.value
		t.saved++
	case s.value == incoming.value && uint8(s.tally) == uint8(incoming.tally):
		s.tally += oneMore
		t.saved++
	default:
		if err := t.writeBack(s); err != nil {
			return err
		}
		s.value, s.tally = incoming.value, incoming.tally
	}
	return nil
}

// writeBack stores a slot's pending records in their partition.
func (t *table) writeBack(s *slot) error {
	count := int(s.tally / oneMore)
	if count == 0 {
		return nil
	}
	s.tally %= oneMore
	unpacked := t.unpacked[:]
	binary.LittleEndian.PutUint64(unpacked, s.head)
	binary.LittleEndian.PutUint64(unpacked[8:], s.tail)
	binary.BigEndian.PutUint64(unpacked[16:], s.value)
	var key []byte
	if s.tail >= longKeyMark {
		key = t.longKey(s)
	} else {
		key = unpacked[:s.tail>>56-1]
	}
	return t.lane.store(key, unpacked[16:16+s.tally], count)
}

func (t *table) longKey(s *slot) []byte {
	return t.longKeys[uint32(s.tail):][:uint16(s.tail>>32)]
}

func (t *table) home(s *slot) uint64 {
	tail := s.tail
	if tail >= longKeyMark {
		tail = 0
	}
	return mix(s.head, tail) >> (t.shift & 63)
}

func mix(head, tail uint64) uint64 {
	high, low := bits.Mul64(head^0xa0761d6478bd642f, tail^0xe7037ed1a0b428db)
	return high ^ low
}

func (t *table) findShort(key *slot) *uint32 {
	for i := mix(key.head, key.tail) >> (t.shift & 63); ; i++ {
		place := &t.index[i&uint64(len(t.index)-1)]
		if s := &t.slots[*place]; *place == 0 || s.head == key.head && s.tail == key.tail {
			return place
		}
	}
}

func (t *table) findLong(hash uint64, key []byte) *uint32 {
	for i := t.home(&slot{head: hash}); ; i++ {
		place := &t.index[i&uint64(len(t.index)-1)]
		if s := &t.slots[*place]; *place == 0 || s.head == hash && s.tail >= longKeyMark && string(t.longKey(s)) == string(key) {
			return place
		}
	}
}

// full reports whether the table must be emptied. Until then there is room for a full queue and
// one long key. The partitions keep what they have touched, and at least a quarter of the quota.
func (t *table) full() bool {
	return len(t.slots) >= maxSlots-queueLength-1 || len(t.longKeys) > maxLongKeyBytes-maxLongKey ||
		t.size() > max(t.lane.quota-max(t.lane.space.touched, t.lane.quota/4), 0)
}

func (t *table) crowded() bool { return len(t.slots) > len(t.index)/4 }

func (t *table) drainAndReview() error {
	if err := t.drain(); err != nil {
		return err
	}
	if seen := t.lane.records - t.reviewedAt; seen >= reviewInterval {
		if t.saved < seen/128 {
			return t.standAside()
		}
		t.countSaved()
		if err := t.lane.reportNowAndThen(); err != nil {
			return err
		}
	}
	if !t.full() {
		if t.crowded() {
			t.reindex(4 * len(t.index))
		}
		return nil
	}
	if t.countSaved(); t.savedInAll < int64(len(t.slots))/2 {
		return t.standAside()
	}
	if err := t.empty(); err != nil {
		return err
	}
	t.reindex(firstIndex)
	return nil
}

func (t *table) countSaved() {
	if t.sums { // these records have been combined
		t.lane.c.task.Counters.Add(counters.CombineInputRecords, t.saved)
	}
	t.savedInAll, t.saved, t.reviewedAt = t.savedInAll+t.saved, 0, t.lane.records
}

func (t *table) allocate() (err error) {
	if t.memory, err = offheap.Map(4*maxIndex + slotSize*maxSlots + maxLongKeyBytes); err != nil {
		return err
	}
	rest := t.memory
	t.index, t.slots = offheap.Carve[uint32](&rest, maxIndex), offheap.Carve[slot](&rest, maxSlots)[:1]
	t.longKeys = rest[:0]
	t.reindex(firstIndex)
	return nil
}

func (t *table) reindex(size int) {
	if 4*size == tinyMapBytes/4 {
		offheap.UseHugePages(t.memory)
	}
	t.index, t.shift = t.index[:size], uint(64-bits.TrailingZeros(uint(size)))
	clear(t.index)
	for number := 1; number < len(t.slots); number++ {
		i := t.home(&t.slots[number])
		for t.index[i] != 0 {
			i = (i + 1) & uint64(size-1)
		}
		t.index[i] = uint32(number)
	}
}

func (t *table) empty() error {
	for i := range t.slots {
		if err := t.writeBack(&t.slots[i]); err != nil {
			return err
		}
	}
	t.countSaved()
	t.slots, t.longKeys, t.savedInAll = t.slots[:min(len(t.slots), 1)], t.longKeys[:0], 0
	return nil
}

// standAside lets records pass the table for a time, which doubles at each try.
func (t *table) standAside() error {
	err := t.stop()
	t.resumeAfter, t.pause = t.lane.records+t.pause, 2*t.pause
	t.reviewedAt = t.resumeAfter
	return err
}

// stop stores all that the table holds, and frees it.
func (t *table) stop() error {
	if t.queued > 0 {
		if err := t.drain(); err != nil {
			return err
		}
	}
	return errors.Join(t.empty(), t.release())
}

func (t *table) release() error {
	t.slots, t.index, t.longKeys = nil, nil, nil
	return offheap.Unmap(&t.memory)
}
