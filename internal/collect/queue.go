package collect

import (
	"bytes"
	"encoding/binary"
)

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
	if t.queued += taken; taken > 0 {
		t.varied |= packed ^ t.queue[0].value | (tally ^ t.queue[0].tally)
	}
	return taken, keyBytes
}

// drain takes the queued records into the slots.
func (t *table) drain() error {
	if t.slots == nil {
		if err := t.allocate(); err != nil {
			return err
		}
	}
	queue := t.queue[:t.queued]
	var numbers [queueLength]uint32
	// Most records find their key at its first place in the index, and join its slot in a first
	// round. But a change of value ends a run of repeats, so then each record must wait its turn.
	if t.sums || t.varied == 0 {
		t.lookUp(queue, &numbers)
	}
	t.queued, t.varied = 0, 0
	var missed [queueLength]uint8
	t.join(queue, &numbers, &missed)
	t.saved += int64(len(queue))
	for i := 0; ; i++ {
		skip := bytes.IndexByte(missed[i:], 1)
		if skip < 0 {
			return nil
		}
		i += skip
		t.saved--
		if err := t.update(t.findShort(&queue[i]), &queue[i]); err != nil {
			return err
		}
	}
}

// lookUp notes the slot that each record most likely belongs to. Neither here nor in join does a
// branch depend on the data, so the processor waits for many loads at once.
func (t *table) lookUp(queue []slot, numbers *[queueLength]uint32) {
	index, shift := (*[maxIndex]uint32)(t.index[:maxIndex]), t.shift&63
	found := numbers[:len(queue)]
	for i := range queue {
		found[i] = uint32(mix(queue[i].head, queue[i].tail) >> shift)
	}
	prefetchEach(t.memory, found, 4)
	for i, home := range found {
		found[i] = index[home%maxIndex]
	}
	prefetchEach(t.memory[4*maxIndex:], found, slotSize)
}

// join is the common case of update. It marks the records that did not belong to their slot.
func (t *table) join(queue []slot, numbers *[queueLength]uint32, missed *[queueLength]uint8) {
	slots := (*[maxSlots]slot)(t.slots[:maxSlots])
	if t.sums {
		for i := range queue {
			in, s := &queue[i], &slots[numbers[uint8(i)]%maxSlots]
			miss := nonZero(s.head ^ in.head | (s.tail ^ in.tail))
			s.value += in.value & (miss - 1)
			missed[uint8(i)] = uint8(miss)
		}
		return
	}
	for i := range queue {
		in, s := &queue[i], &slots[numbers[uint8(i)]%maxSlots]
		miss := nonZero(s.head ^ in.head | (s.tail ^ in.tail) | (s.value ^ in.value) | (s.tally^in.tally)%oneMore)
		s.tally += oneMore & (miss - 1)
		missed[uint8(i)] = uint8(miss)
	}
}

func nonZero(x uint64) uint64 {
	if x != 0 {
		return 1
	}
	return 0
}
