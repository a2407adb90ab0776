package writable_test

import (
	"bytes"
	"cmp"
	"math"
	"strconv"
	"testing"
	"unicode/utf8"

	"gochild/internal/writable"
	"gochild/internal/writable/keytest"
)

func TestSortKeysAgreeWithCompare(t *testing.T) {
	s := keytest.New(1)
	for _, class := range keytest.Keyed() {
		sortKey := func(v []byte) []byte {
			if class.AppendSortKey == nil {
				return v
			}
			return class.AppendSortKey([]byte("kept"), v)
		}
		for range 5000 {
			a, b := s.Value(class), s.Value(class)
			if got, want := bytes.Compare(sortKey(a), sortKey(b)), cmp.Compare(class.Compare(a, b), 0); got != want {
				t.Fatalf("%s: %x against %x gives %d, want %d", class.Class, a, b, got, want)
			}
		}
	}
}

func TestSerializedValuesComeBackBare(t *testing.T) {
	s := keytest.New(2)
	for _, class := range keytest.Keyed() {
		if found, _ := writable.ByClass(class.Class); found != class {
			t.Errorf("ByClass(%s) = %v", class.Class, found)
		}
		for range 200 {
			v := s.Value(class)
			serialized := class.AppendSerialized(nil, v)
			if bare, ok := class.Bare(serialized); !ok || !bytes.Equal(bare, v) {
				t.Fatalf("%s: %x came back as %x, %v", class.Class, v, bare, ok)
			}
			if _, ok := class.Bare(append(serialized, 0)); ok {
				t.Fatalf("%s: %x and one more byte is accepted", class.Class, serialized)
			}
		}
	}
}

func TestHashOfEachLength(t *testing.T) {
	s, want := keytest.New(3), int32(1)
	for text := []byte{}; len(text) < 100; {
		if got := writable.HashBytes(text); got != want {
			t.Fatalf("%x: got %d, want %d", text, got, want)
		}
		c := byte(s.Uint32())
		text, want = append(text, c), 31*want+int32(int8(c))
	}
}

func TestStringsAsJavaPrintsThem(t *testing.T) {
	double := func(f float64) []byte { return writable.AppendDouble(nil, f) }
	for _, c := range []struct {
		class *writable.Type
		value []byte
		want  string
	}{
		{writable.Double, double(2e23), "1.9999999999999998E23"},
		{writable.Double, double(1e7), "1.0E7"},
		{writable.Double, double(1e6), "1000000.0"},
		{writable.Double, double(0.001), "0.001"},
		{writable.Double, double(-0.0001), "-1.0E-4"},
		{writable.Double, double(5e-324), "4.9E-324"},
		{writable.Double, double(math.Copysign(0, -1)), "-0.0"},
		{writable.Float, writable.AppendFloat(nil, 0.1), "0.1"},
		{writable.Float, writable.AppendFloat(nil, math.MaxFloat32), "3.4028235E38"},
		{writable.Bytes, []byte{0, 0xab}, "00 ab"},
		{writable.Null, nil, "(null)"},
		{writable.Text, []byte("caf\xe9\xe9"), "caf\uFFFD\uFFFD"},
		{writable.Text, []byte("\xed\xa0\x80|\xf0\x9f\x98|\xe0\x80|\xf4\x90"), "\uFFFD|\uFFFD|\uFFFD\uFFFD|\uFFFD\uFFFD"},
	} {
		if got := c.class.AppendString(nil, c.value); string(got) != c.want {
			t.Errorf("%s %x: got %q, want %q", c.class.Class, c.value, got, c.want)
		}
	}
}

func FuzzDecoded(f *testing.F) {
	f.Add([]byte("a\xed\xa0\x80\xf0\x9f😀\xc2"))
	f.Fuzz(func(t *testing.T, text []byte) {
		got := writable.Decoded(text, new([]byte))
		kept := func(b []byte) []byte { return bytes.ReplaceAll(bytes.ToValidUTF8(b, nil), []byte("\uFFFD"), nil) }
		if !utf8.Valid(got) || !bytes.Equal(kept(got), kept(text)) {
			t.Errorf("%q became %q", text, got)
		}
	})
}

func BenchmarkHashBytes(b *testing.B) {
	for _, size := range []int{3, 10, 60} {
		b.Run(strconv.Itoa(size), func(b *testing.B) {
			key := make([]byte, size)
			b.SetBytes(int64(size))
			for b.Loop() {
				writable.HashBytes(key)
			}
		})
	}
}

func BenchmarkDoubleString(b *testing.B) {
	for _, f := range []float64{1234, 12.5, 12.34, math.Pi} {
		b.Run(strconv.FormatFloat(f, 'g', -1, 64), func(b *testing.B) {
			b.ReportAllocs()
			for dst := []byte{}; b.Loop(); {
				dst = writable.AppendDoubleString(dst[:0], f)
			}
		})
	}
}
