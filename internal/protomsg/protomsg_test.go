package protomsg

import (
	"bytes"
	"testing"
)

func FuzzMessages(f *testing.F) {
	f.Add([]byte("\x08\x01\x12\x01a\x1d1234"), uint64(1)<<63)
	f.Add([]byte("\x12\xff\xff\xff\xff\x0f"), uint64(0))
	f.Fuzz(func(t *testing.T, data []byte, number uint64) {
		if _, err := Parse(data); err != nil {
			return
		}
		m, rest, err := ParseDelimited(append(Builder(bytes.Clone(data)).Uint(1, number).Bytes(2, data).AppendDelimited(nil), 7))
		if err != nil || m.Uint(1) != number || !bytes.Equal(m.Bytes(2), data) || !bytes.Equal(rest, []byte{7}) {
			t.Errorf("the last fields of %q were not read back: %v", data, err)
		}
	})
}
