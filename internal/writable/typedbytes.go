package writable

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"slices"
	"unicode/utf16"
)

// TypedBytes is Streaming's TypedBytesWritable: a BytesWritable that holds a type code and a value.
var TypedBytes = &Type{
	Class: "org.apache.hadoop.typedbytes.TypedBytesWritable", Prefix: Int32Prefix, Size: Variable,
	Compare: bytes.Compare, Hash: HashBytes,
	AppendString: func(dst, v []byte) []byte {
		dst, _ = appendTyped(dst, v, 0)
		return dst
	},
}

// The type codes of typed bytes.
const (
	TypedCodeBytes = iota
	TypedCodeByte
	TypedCodeBool
	TypedCodeInt
	TypedCodeLong
	TypedCodeFloat
	TypedCodeDouble
	TypedCodeString
	TypedCodeVector
	TypedCodeList
	TypedCodeMap
	TypedCodeWritable = 50
	TypedCodeMarker   = 255
)

// TypedMaxDepth limits the nesting of vectors, lists and maps, about where Java's stack does.
const TypedMaxDepth = 5000

// TypedIsSized reports whether a length and so many bytes follow the code.
func TypedIsSized(code byte) bool {
	return code == TypedCodeBytes || code == TypedCodeString || TypedCodeWritable <= code && code <= 200
}

// TypedWidth is the length of the number that follows the code, or 0 for other codes.
func TypedWidth(code byte) int {
	if t := typedNumber(code); t != nil {
		return t.Size
	}
	return 0
}

func typedNumber(code byte) *Type {
	if code > TypedCodeDouble {
		return nil
	}
	return [...]*Type{nil, Byte, Boolean, Int, Long, Float, Double}[code]
}

// appendTyped appends toString of what TypedBytesInput.read makes of the first value in v, and
// returns the rest of v. Where Java would throw, the text ends.
func appendTyped(dst, v []byte, depth int) (text, rest []byte) {
	if len(v) == 0 || depth > TypedMaxDepth {
		return dst, nil
	}
	code, v := v[0], v[1:]
	if t := typedNumber(code); t != nil && len(v) >= t.Size {
		return t.AppendString(dst, v[:t.Size]), v[t.Size:]
	}
	switch {
	case code == TypedCodeMarker:
		return append(dst, "null"...), v
	case code == TypedCodeList:
		dst = append(dst, '[')
		for i := 0; len(v) > 0 && v[0] != TypedCodeMarker; i++ {
			dst, v = appendTyped(appendComma(dst, i), v, depth+1)
		}
		return append(dst, ']'), v[min(1, len(v)):]
	case len(v) < 4:
		return dst, nil
	}
	n, v := int(IntOf(v)), v[4:]
	switch {
	case code == TypedCodeVector:
		dst = append(dst, '[')
		for i := 0; i < n && len(v) > 0; i++ {
			dst, v = appendTyped(appendComma(dst, i), v, depth+1)
		}
		return append(dst, ']'), v
	case code == TypedCodeMap:
		return appendTypedMap(dst, v, n, depth+1)
	case !TypedIsSized(code) || n < 0 || n > len(v):
		return dst, nil
	case code == TypedCodeString:
		return AppendDecoded(dst, v[:n]), v[n:]
	}
	return hex.AppendEncode(dst, v[:n]), v[n:]
}

func appendComma(dst []byte, i int) []byte {
	if i > 0 {
		return append(dst, ", "...)
	}
	return dst
}

// appendTypedMap prints as a TreeMap does: in the keys' order, with the last value of each.
func appendTypedMap(dst, v []byte, n, depth int) (text, rest []byte) {
	type entry struct{ key, text []byte }
	var entries []entry
	for ; n > 0 && len(v) > 0; n-- {
		text, rest := appendTyped(nil, v, depth)
		key := v[:len(v)-len(rest)]
		text, v = appendTyped(append(text, '='), rest, depth)
		entries = append(entries, entry{key, text})
	}
	slices.Reverse(entries)
	slices.SortStableFunc(entries, func(a, b entry) int { return compareTypedKeys(a.key, b.key) })
	entries = slices.CompactFunc(entries, func(a, b entry) bool { return compareTypedKeys(a.key, b.key) == 0 })
	dst = append(dst, '{')
	for i, e := range entries {
		dst = append(appendComma(dst, i), e.text...)
	}
	return append(dst, '}'), v
}

// compareTypedKeys is compareTo for keys of one class. Java throws on any others.
func compareTypedKeys(a, b []byte) int {
	const head = 5
	sized := len(a) >= head && len(b) >= head && TypedIsSized(a[0]) && TypedIsSized(b[0])
	switch t := typedNumber(a[0]); {
	case sized && a[0] == TypedCodeString && b[0] == TypedCodeString:
		chars := func(v []byte) []uint16 { return utf16.Encode(bytes.Runes(AppendDecoded(nil, v[head:]))) }
		return slices.Compare(chars(a), chars(b))
	case sized:
		return bytes.Compare(a[head:], b[head:])
	case t == nil || a[0] != b[0] || len(a) != 1+t.Size || len(b) != len(a):
		return bytes.Compare(a, b)
	case t == Boolean:
		return cmp.Compare(min(a[1], 1), min(b[1], 1))
	default:
		return t.Compare(a[1:], b[1:])
	}
}
