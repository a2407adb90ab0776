package writable

import (
	"encoding/binary"
	"unicode/utf16"
)

var powersOf31 = [8]uint32{1, 31, 961, 29791, 923521, 28629151, 887503681, 27512614111 % (1 << 32)}

// HashBytes is WritableComparator.hashBytes, the hashCode of Text and BytesWritable.
func HashBytes(v []byte) int32 { return ContinueHash(1, v) }

// ContinueHash computes hash = 31*hash + b for each signed byte b of v, eight at a time.
func ContinueHash(hash int32, v []byte) int32 {
	const eighthPower = 852891037441 % (1 << 32)
	h, n := uint32(hash), len(v)
	// The last n%8 bytes go to the top of a word. The zeros before them add nothing.
	var tail uint64
	switch {
	case n >= 8:
		tail = binary.LittleEndian.Uint64(v[n-8:]) &^ (^uint64(0) >> (8 * uint(n&7)))
		for i := 0; i <= n-8; i += 8 {
			h = h*eighthPower + hashWord(binary.LittleEndian.Uint64(v[i:i+8]))
		}
	case n >= 4:
		tail = uint64(binary.LittleEndian.Uint32(v))<<((64-8*n)&63) | uint64(binary.LittleEndian.Uint32(v[n-4:]))<<32
	case n > 0:
		tail = (uint64(v[0])|uint64(v[n>>1])<<(8*(n>>1)&63))<<((64-8*n)&63) | uint64(v[n-1])<<56
	}
	return int32(h*powersOf31[n&7] + hashWord(tail))
}

// hashWord hashes the eight bytes of a little-endian word. It raises each by 128 so that the
// lanes are unsigned, and takes the excess off at the end.
func hashWord(w uint64) uint32 {
	const (
		byteLanes = 0x00ff00ff00ff00ff
		pairLanes = 0x0000ffff0000ffff
		excess    = 128 * (852891037441 - 1) / 30 % (1 << 32)
	)
	w ^= 0x8080808080808080
	even := w & byteLanes
	w = even*31 + (w-even)>>8
	even = w & pairLanes
	w = even*961 + (w-even)>>16
	return uint32(w)*923521 + uint32(w>>32) - excess
}

// HashString is String.hashCode, which adds UTF-16 units, of the valid UTF-8 s.
func HashString(s []byte) int32 {
	if isASCII(s) {
		return ContinueHash(0, s)
	}
	var hash int32
	for _, r := range string(s) {
		if r > 0xffff {
			var high rune
			high, r = utf16.EncodeRune(r)
			hash = 31*hash + high
		}
		hash = 31*hash + r
	}
	return hash
}
