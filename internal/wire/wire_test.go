package wire

import (
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const sample = "\x01" + "\xff\xff\xff\xfe" + "\x00\x00\x01\x00\x00\x00\x00\x00" + "\x3f\x00\x00\x00" +
	"\x8e\x01\x2c" + "\x02é" + "\x00\x00\x00\x02ab" + "\x00\x03€"

func decodeSample(d *Decoder) []any {
	return []any{d.Bool(), d.Int(), d.Long(), d.Float(), d.VInt(), d.Text(), d.NullableString(), d.UTF8()}
}

func TestValuesHaveJavasEncoding(t *testing.T) {
	got := AppendFloat(AppendLong(AppendInt(AppendBool(nil, true), -2), 1<<40), 0.5)
	got = AppendUTF8(AppendString(AppendText(AppendVInt(got, 300), "é"), "ab"), "€")
	if string(got) != sample {
		t.Errorf("encoded %q, want %q", got, sample)
	}
	d := NewDecoder([]byte(sample))
	want := []any{true, -2, int64(1 << 40), float32(0.5), 300, "é", "ab", "€"}
	if diff := cmp.Diff(want, decodeSample(d)); diff != "" || d.Finish() != nil {
		t.Error(diff, d.Err())
	}
}

func TestDataCutShortIsAnError(t *testing.T) {
	for n := range len(sample) {
		d := NewDecoder([]byte(sample[:n]))
		if decodeSample(d); !errors.Is(d.Err(), io.ErrUnexpectedEOF) {
			t.Errorf("%d bytes: %v", n, d.Err())
		}
	}
}

func TestUTF8EncodesSurrogatesAndCutsLongText(t *testing.T) {
	if got, want := string(AppendUTF8(nil, "😀")), "\x00\x06\xed\xa0\xbd\xed\xb8\x80"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if got := NewDecoder(AppendUTF8(nil, strings.Repeat("€", 30000))).UTF8(); got != strings.Repeat("€", MaxUTF8) {
		t.Errorf("kept %d bytes", len(got))
	}
}

func FuzzDecoder(f *testing.F) {
	f.Add([]byte(sample))
	f.Fuzz(func(t *testing.T, data []byte) {
		d := NewDecoder(data)
		if decodeSample(d); d.Len() < 0 || d.Offset() > len(data) {
			t.Errorf("read %d of %d bytes", d.Offset(), len(data))
		}
	})
}
