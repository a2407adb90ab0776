package collect

import (
	"encoding/binary"
	"errors"
	"hash/maphash"
	"math"
	"math/bits"

	"gochild/internal/counters"
	"gochild/internal/merge"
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

	slots    []slot
	shift    uint // turns a hash into a slot's number
	used     int
	longKeys []byte
	seed     maphash.Seed

	// Records with a short key wait here, so that their slots can be fetched together.
	queue  [queueLength]slot
	queued int

	reviewedAt int64 // the lane's count of records
	saved      int64 // records that joined an earlier one since then
	savedInAll int64 // the same, since the slots were last emptied

	unpacked [24]byte
	fetched  uint64 // keeps the compiler from dropping the loads that warm the cache
}

// slot is a key and its pending value. A short key is its bytes in head and tail, with its length
// plus one in the top byte. For a long key, head is the hash and tail locates it in longKeys.
type slot struct {
	head, tail uint64
	value      uint64 // big-endian from the top, so that sums of any width wrap as in Java
	tally      uint64 // the count, above one byte of the value's length
}

const (
	slotSize       = 32
	queueLength    = 256
	maxShortKey    = 15
	maxLongKey     = 1 << 10
	maxValue       = 8
	longKeyMark    = 0xff << 56
	oneMore        = 1 << 8
	firstSlots     = 1 << 11
	maxSlots       = 1 << 19
	freeTableBytes = 1 << 20 // beyond io.sort.mb, so that a small buffer keeps all its room
	reviewInterval = 1 << 13
	firstPause     = 1 << 19
)

func (t *table) init(l *Lane) {
	t.lane, t.sums, t.pause, t.seed = l, foldsSums(l.c.shuffle), firstPause, maphash.MakeSeed()
	if !l.c.shuffle.Order.Exact {
		t.resumeAfter = math.MaxInt64
	}
}

// size is what the table takes of the lane's quota.
func (t *table) size() int { return max(len(t.slots)*slotSize+len(t.longKeys)-freeTableBytes, 0) }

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
	if t.lane.records-t.reviewedAt < reviewInterval && !t.crowded() {
		return nil
	}
	return t.drainAndReview()
}

func (t *table) place(key, value []byte) error {
	if len(key) > maxLongKey {
		return t.lane.store(key, value, 1)
	}
	var incoming slot
	var s *slot
	if len(key) <= maxShortKey {
		incoming.head, incoming.tail = packKey(key)
		s = t.findShort(&incoming)
	} else {
		incoming.head = maphash.Bytes(t.seed, key)
		incoming.tail = longKeyMark | uint64(len(key))<<32 | uint64(len(t.longKeys))
		s = t.findLong(incoming.head, key)
	}
	if len(value) > maxValue {
		if err := t.writeBack(s); err != nil {
			return err
		}
		return t.lane.store(key, value, 1)
	}
	if s.tail == 0 && len(key) > maxShortKey {
		t.longKeys = append(t.longKeys, key...)
	}
	incoming.value, incoming.tally = pendingValue(value)
	return t.update(s, &incoming)
}

// update gives an incoming record to the slot that its key has or takes.
func (t *table) update(s, incoming *slot) error {
	switch {
	case s.tail == 0:
		*s = *incoming
		t.used++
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
	return (high ^ low) * 0x9e3779b97f4a7c15
}

func (t *table) findShort(key *slot) *slot {
	for i := t.home(key); ; i++ {
		if s := &t.slots[i&uint64(len(t.slots)-1)]; s.tail == 0 || s.head == key.head && s.tail == key.tail {
			return s
		}
	}
}

func (t *table) findLong(hash uint64, key []byte) *slot {
	for i := t.home(&slot{head: hash}); ; i++ {
		s := &t.slots[i&uint64(len(t.slots)-1)]
		if s.tail == 0 || s.head == hash && s.tail >= longKeyMark && string(t.longKey(s)) == string(key) {
			return s
		}
	}
}

// crowded reports whether the table must grow or be emptied. Until then there is room for a
// full queue and one long key.
func (t *table) crowded() bool {
	return t.used > len(t.slots)/2 || cap(t.longKeys)-len(t.longKeys) < maxLongKey
}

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
	if !t.crowded() {
		return nil
	}
	// The partitions keep what they have touched, and at least a quarter of the quota.
	room := freeTableBytes + max(t.lane.quota-max(t.lane.space.touched, t.lane.quota/4), 0)
	for _, slots := range []int{4 * len(t.slots), 2 * len(t.slots)} {
		if keyBytes := min(room-slots*slotSize, slots*slotSize); slots <= maxSlots && keyBytes >= 2*(len(t.longKeys)+maxLongKey) {
			return t.resize(slots, keyBytes)
		}
	}
	if t.countSaved(); t.savedInAll < int64(t.used)/2 {
		return t.standAside()
	}
	return t.empty()
}

func (t *table) countSaved() {
	if t.sums { // these records have been combined
		t.lane.c.task.Counters.Add(counters.CombineInputRecords, t.saved)
	}
	t.savedInAll, t.saved, t.reviewedAt = t.savedInAll+t.saved, 0, t.lane.records
}

func (t *table) resize(n, keyBytes int) error {
	oldSlots, oldKeys := t.slots, t.longKeys
	slots, err := mapMemory[slot](n)
	if err != nil {
		return err
	}
	keys, err := mapMemory[byte](keyBytes)
	if err != nil {
		return errors.Join(err, unmapMemory(&slots))
	}
	t.slots, t.longKeys, t.shift = slots, append(keys[:0], oldKeys...), uint(64-bits.TrailingZeros(uint(n)))
	for i := range oldSlots {
		if old := &oldSlots[i]; old.tail != 0 {
			at := t.home(old)
			for slots[at].tail != 0 {
				at = (at + 1) & uint64(n-1)
			}
			slots[at] = *old
		}
	}
	return errors.Join(unmapMemory(&oldSlots), unmapMemory(&oldKeys))
}

func (t *table) empty() error {
	for i := range t.slots {
		if s := &t.slots[i]; s.tail != 0 {
			if err := t.writeBack(s); err != nil {
				return err
			}
			*s = slot{}
		}
	}
	t.countSaved()
	t.used, t.savedInAll, t.longKeys = 0, 0, t.longKeys[:0]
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
	return errors.Join(unmapMemory(&t.slots), unmapMemory(&t.longKeys))
}
