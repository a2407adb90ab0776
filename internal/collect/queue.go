package collect

import "encoding/binary"

// keyMasks holds, for each length of a short key, the bits of its head and tail.
var keyMasks = [maxShortKey + 1]struct{ head, tail uint64 }{
	{0, 0}, {1<<8 - 1, 0}, {1<<16 - 1, 0}, {1<<24 - 1, 0}, {1<<32 - 1, 0}, {1<<40 - 1, 0}, {1<<48 - 1, 0}, {1<<56 - 1, 0},
	{1<<64 - 1, 0}, {1<<64 - 1, 1<<8 - 1}, {1<<64 - 1, 1<<16 - 1}, {1<<64 - 1, 1<<24 - 1},
	{1<<64 - 1, 1<<32 - 1}, {1<<64 - 1, 1<<40 - 1}, {1<<64 - 1, 1<<48 - 1}, {1<<64 - 1, 1<<56 - 1},
}

// packKey returns the head and tail of a short key.
func packKey(key []byte) (head, tail uint64) {
	if cap(key) >= 16 {
		return packPadded((*[16]byte)(key[:16]), uint32(len(key)))
	}
	var padded [16]byte
	return packPadded(&padded, uint32(copy(padded[:], key)))
}

func packPadded(b *[16]byte, length uint32) (head, tail uint64) {
	mask := &keyMasks[length&maxShortKey]
	return binary.LittleEndian.Uint64(b[:]) & mask.head, binary.LittleEndian.Uint64(b[8:])&mask.tail | uint64(length+1)<<56
}

// queueKeys queues the first keys, as far as they are short and leave one place in the queue,
// whose filling is left to add. It returns their number and their bytes.
func (t *table) queueKeys(buf []byte, edges []uint32, value []byte) (taken, keyBytes int) {
	if len(value) > maxValue {
		return 0, 0
	}
	packed, tally := pendingValue(value)
	buf = buf[:cap(buf)]
	places := t.queue[t.queued : queueLength-1]
	places = places[:min(len(edges)/2, len(places))]
	for ; taken < len(places); taken++ {
		start, length := int(edges[2*taken]), edges[2*taken+1]-edges[2*taken]
		if length > maxShortKey || start+16 > len(buf) {
			break
		}
		s := &places[taken]
		s.head, s.tail = packPadded((*[16]byte)(buf[start:start+16]), length)
		s.value, s.tally = packed, tally
		keyBytes += int(length)
	}
	t.queued += taken
	return taken, keyBytes
}

// drain takes the queued records into the slots.
func (t *table) drain() error {
	if t.slots == nil {
		if err := t.resize(firstSlots, firstSlots*slotSize); err != nil {
			return err
		}
	}
	queue := t.queue[:t.queued]
	t.queued = 0
	var homes [queueLength]uint32
	t.fetchSlots(queue, &homes)
	// Most records find their key in its home slot. The others, and so all later records with
	// their keys, are taken in a second round.
	var missed [queueLength]uint8
	for _, i := range missed[:t.joinAtHome(queue, &homes, &missed)] {
		if err := t.update(t.findShort(&queue[i]), &queue[i]); err != nil {
			return err
		}
	}
	return nil
}

// fetchSlots finds each record's home, and has the processor load them all side by side.
func (t *table) fetchSlots(queue []slot, homes *[queueLength]uint32) {
	slots, shift, fetched := t.slots, t.shift&63, uint64(0)
	for i := range queue {
		home := mix(queue[i].head, queue[i].tail) >> shift
		homes[uint8(i)] = uint32(home)
		fetched += slots[home].tail
	}
	t.fetched = fetched
}

// joinAtHome is the common case of update, with no branch that depends on the key.
func (t *table) joinAtHome(queue []slot, homes *[queueLength]uint32, missed *[queueLength]uint8) (misses int) {
	slots := t.slots
	if t.sums {
		for i := range queue {
			in, s := &queue[i], &slots[homes[uint8(i)]]
			miss := nonZero(s.head ^ in.head | (s.tail ^ in.tail))
			s.value += in.value & (miss - 1)
			missed[uint8(misses)] = uint8(i)
			misses += int(miss)
		}
	} else {
		// With a change of value, the order within the queue matters, and all must take their turn.
		changed := uint64(0)
		for i := range queue {
			changed |= queue[i].value ^ queue[0].value | (queue[i].tally ^ queue[0].tally)
		}
		for i := range queue {
			in, s := &queue[i], &slots[homes[uint8(i)]]
			miss := nonZero(s.head ^ in.head | (s.tail ^ in.tail) | (s.value ^ in.value) | (s.tally^in.tally)%oneMore | changed)
			s.tally += oneMore & (miss - 1)
			missed[uint8(misses)] = uint8(i)
			misses += int(miss)
		}
	}
	t.saved += int64(len(queue) - misses)
	return misses
}

func nonZero(x uint64) uint64 { return (x | -x) >> 63 }
