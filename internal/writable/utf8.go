package writable

import (
	"encoding/binary"
	"unicode/utf8"
)

// Decoded returns Text.toString of text, in UTF-8: text itself if it is valid, or else a
// repaired copy in *scratch.
func Decoded(text []byte, scratch *[]byte) []byte {
	if utf8.Valid(text) {
		return text
	}
	*scratch = appendRepaired((*scratch)[:0], text)
	return *scratch
}

// AppendDecoded appends Text.toString of text, in UTF-8.
func AppendDecoded(dst, text []byte) []byte {
	if utf8.Valid(text) {
		return append(dst, text...)
	}
	return appendRepaired(dst, text)
}

func appendRepaired(dst, text []byte) []byte {
	copied := 0
	for i := 0; i < len(text); {
		if text[i] < utf8.RuneSelf {
			i++
		} else if _, size := utf8.DecodeRune(text[i:]); size > 1 {
			i += size
		} else {
			dst = append(append(dst, text[copied:i]...), "\uFFFD"...)
			i += malformedLength(text[i:])
			copied = i
		}
	}
	return append(dst, text[copied:]...)
}

// malformedLength is the number of bytes that Java's decoder replaces with one U+FFFD: the
// longest start of a valid sequence, where an encoded surrogate counts as one sequence.
func malformedLength(b []byte) int {
	width, low, high := 3, byte(0x80), byte(0xbf)
	switch lead := b[0]; {
	case lead < 0xe0 || lead > 0xf4:
		return 1
	case lead == 0xe0:
		low = 0xa0
	case lead == 0xf0:
		low = 0x90
	case lead == 0xf4:
		high = 0x8f
	}
	if b[0] >= 0xf0 {
		width = 4
	}
	n := 1
	for n < min(width, len(b)) && low <= b[n] && b[n] <= high {
		n, low, high = n+1, 0x80, 0xbf
	}
	return n
}

func isASCII(b []byte) bool {
	var seen uint64
	for ; len(b) >= 8; b = b[8:] {
		seen |= binary.LittleEndian.Uint64(b)
	}
	for _, c := range b {
		seen |= uint64(c)
	}
	return seen&0x8080808080808080 == 0
}
