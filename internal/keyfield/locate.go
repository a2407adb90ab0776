package keyfield

import "bytes"

// Missing is the start of a part that a key lacks.
const Missing = -1

// Locate returns where p lies in key. Unless start is Missing, key[start] exists.
// End is at most len(key), but may lie before start.
func (p *Part) Locate(key []byte) (start, end int) {
	// KeyFieldHelper.getWordLengths steps over one byte of a separator, but the offsets add all of
	// them. So under a longer separator, each field lies further right than the one before.
	drift := len(p.Separator) - 1
	first := p.skip(key, 0, p.FirstField-1)
	start = first + (p.FirstField-1)*drift + p.FirstChar - 1
	if first == Missing || start >= len(key) {
		return Missing, 0
	}
	var last int
	switch {
	case p.LastField == 0:
		return start, len(key)
	case p.LastField >= p.FirstField:
		last = p.skip(key, first, p.LastField-p.FirstField)
	default:
		last = p.skip(key, 0, p.LastField-1)
	}
	if last == Missing {
		return start, len(key)
	}
	length := p.LastChar
	if length == 0 {
		if length = p.index(key[last:]); length < 0 {
			return start, len(key)
		}
	}
	return start, min(last+(p.LastField-1)*drift+length, len(key))
}

func (p *Part) skip(key []byte, at, fields int) int {
	for range fields {
		i := p.index(key[at:])
		if i < 0 {
			return Missing
		}
		at += i + 1
	}
	return at
}

func (p *Part) index(b []byte) int {
	if len(p.Separator) == 1 {
		return bytes.IndexByte(b, p.Separator[0])
	}
	return bytes.Index(b, p.Separator)
}
