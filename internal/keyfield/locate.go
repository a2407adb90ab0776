package keyfield

import "bytes"

// Missing is the start of a part that a key lacks.
const Missing = -1

// Starts holds where a key's fields start.
type Starts []int32

// Room holds the Starts of most jobs' keys, and fits on the stack.
type Room [32]int32

// Split finds as many of key's fields as the parts need.
func Split(room *Room, parts []Part, key []byte) Starts {
	separators := 0
	for i := range parts {
		separators = max(separators, parts[i].FirstField-1, parts[i].LastField)
	}
	room[0] = 0
	starts, separator := room[:1], parts[0].Separator
	for at := 0; len(starts) <= separators; {
		var i int
		if len(separator) == 1 {
			i = bytes.IndexByte(key[at:], separator[0])
		} else {
			i = bytes.Index(key[at:], separator)
		}
		if i < 0 {
			break
		}
		at += i + 1
		starts = append(starts, int32(at))
	}
	return starts
}

// Locate returns where p lies in a key of that length. Unless start is Missing, key[start] exists.
// End is at most length, but may lie before start.
func (p *Part) Locate(starts Starts, length int) (start, end int) {
	if p.FirstField > len(starts) {
		return Missing, 0
	}
	// KeyFieldHelper.getWordLengths steps over one byte of a separator, but the offsets add all of
	// them. So under a longer separator, each field lies further right than the one before.
	drift := len(p.Separator) - 1
	start = int(starts[p.FirstField-1]) + (p.FirstField-1)*drift + p.FirstChar - 1
	switch last := p.LastField; {
	case start >= length:
		return Missing, 0
	case last == 0 || last > len(starts) || last == len(starts) && p.LastChar == 0:
		return start, length
	case p.LastChar == 0:
		end = int(starts[last]) - 1
	default:
		end = int(starts[last-1]) + p.LastChar
	}
	return start, min(end+(p.LastField-1)*drift, length)
}
