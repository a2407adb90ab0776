package crypto

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"encoding/binary"
	"io"
	"testing"
)

func TestSegmentsComeBackUnderNewIVs(t *testing.T) {
	plain := bytes.Repeat([]byte("secret"), 100_000)
	for _, size := range []int{16, 32} {
		key, ivs := bytes.Repeat([]byte{7}, size), map[string]bool{}
		for _, offset := range []int64{0, 7, 8, 1 << 40} {
			var stored bytes.Buffer
			w, err := NewWriter(&stored, key, offset)
			if err != nil {
				t.Fatal(err)
			}
			if _, err := w.Write(plain); err != nil {
				t.Fatal(err)
			}
			iv := string(stored.Bytes()[8:Padding])
			if stored.Len() != Padding+len(plain) || ivs[iv] || bytes.Contains(stored.Bytes(), []byte("secret")) {
				t.Fatalf("offset %d: a wrong length, an old IV or plain text", offset)
			}
			ivs[iv] = true
			r, err := NewReader(&stored, key)
			if err != nil {
				t.Fatal(err)
			}
			if got, err := io.ReadAll(r); err != nil || !bytes.Equal(got, plain) {
				t.Fatalf("offset %d: other bytes came back (%v)", offset, err)
			}
		}
	}
}

// The key stream of a segment is that of the whole file, even where the counter carries.
func FuzzKeyStream(f *testing.F) {
	f.Add(uint16(1001), bytes.Repeat([]byte{0xff}, aes.BlockSize))
	f.Fuzz(func(t *testing.T, offset uint16, iv []byte) {
		key, header := make([]byte, 16), binary.BigEndian.AppendUint64(nil, uint64(offset))
		r, err := NewReader(bytes.NewReader(append(header, iv...)), key)
		if (err != nil) != (len(iv) < aes.BlockSize) {
			t.Fatalf("an IV of %d bytes gave %v", len(iv), err)
		}
		if len(iv) != aes.BlockSize {
			return
		}
		got, want := make([]byte, 40), make([]byte, int(offset)+Padding+40)
		r.(cipher.StreamReader).S.XORKeyStream(got, got)
		block, _ := aes.NewCipher(key)
		cipher.NewCTR(block, iv).XORKeyStream(want, want)
		if !bytes.HasSuffix(want, got) {
			t.Error("the key streams differ")
		}
	})
}
