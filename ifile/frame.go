package ifile

import (
	"fmt"
	"math"

	"gochild/internal/writable"
)

// MaxRecordSize is the longest key and value, together, that Java's IFile.Reader can hold.
const MaxRecordSize = math.MaxInt32 - 8

// Layout frames records: it puts the lengths before a key and a value.
// The zero Layout is for keys and values that are already serialized. The engine's are bare,
// and its layouts add the length prefix of their class as well.
type Layout struct{ Key, Value writable.Prefix }

// A frame whose key and value are both under this length has only one-byte VInts.
const shortField = 124

var shortPrefixSize = [4]int{writable.VIntPrefix: 1, writable.Int32Prefix: 4}

// Size returns the length of a record's frame, and the part of that which is key and value.
func (l Layout) Size(key, value []byte) (frame, serialized int) {
	if len(key) < shortField && len(value) < shortField {
		serialized = shortPrefixSize[l.Key&3] + len(key) + shortPrefixSize[l.Value&3] + len(value)
		return 2 + serialized, serialized
	}
	k, v := l.Key.PrefixSize(len(key))+len(key), l.Value.PrefixSize(len(value))+len(value)
	return writable.VLongSize(int64(k)) + writable.VLongSize(int64(v)) + k + v, k + v
}

// Append appends a record's frame.
func (l Layout) Append(dst, key, value []byte) []byte {
	dst = append(l.appendHeader(dst, len(key), len(value)), key...)
	if l.Value == writable.VIntPrefix && len(value) < shortField {
		return append(append(dst, byte(len(value))), value...)
	}
	return append(l.Value.AppendPrefix(dst, len(value)), value...)
}

// appendHeader appends all that comes before the bare key.
func (l Layout) appendHeader(dst []byte, keyLen, valueLen int) []byte {
	if l.Key == writable.VIntPrefix && keyLen < shortField && valueLen < shortField {
		return append(dst, byte(keyLen+1), byte(valueLen+shortPrefixSize[l.Value&3]), byte(keyLen))
	}
	dst = writable.AppendVLong(dst, int64(l.Key.PrefixSize(keyLen)+keyLen))
	dst = writable.AppendVLong(dst, int64(l.Value.PrefixSize(valueLen)+valueLen))
	return l.Key.AppendPrefix(dst, keyLen)
}

// Bounds locates the parts of the frame that Append wrote at the start of b: the bare key is
// b[keyStart:keyEnd], and the serialized value runs from there to end.
func (l Layout) Bounds(b []byte) (keyStart, keyEnd, end int) {
	if k, v := b[0], b[1]; k|v < 0x80 {
		return 2 + shortPrefixSize[l.Key&3], 2 + int(k), 2 + int(k) + int(v)
	}
	k, v, header := lengths(b)
	return header + l.Key.Skip(b[header:]), header + int(k), header + int(k+v)
}

// lengths decodes the two lengths that start a frame. header is 0 if b is too short for them.
func lengths(b []byte) (key, value int64, header int) {
	key, n := writable.VLong(b)
	value, m := writable.VLong(b[n:])
	if n == 0 || m == 0 {
		return 0, 0, 0
	}
	return key, value, n + m
}

// CheckSize returns an error if Java could not read a record of this serialized size.
func CheckSize(serialized int) error {
	if serialized > MaxRecordSize {
		return fmt.Errorf("a record of %d bytes is too long: Hadoop's limit is %d", serialized, MaxRecordSize)
	}
	return nil
}
