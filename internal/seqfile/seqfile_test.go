package seqfile

import (
	"bytes"
	"errors"
	"io"
	"runtime"
	"slices"
	"strings"
	"testing"

	"gochild/internal/codec"
	"gochild/internal/record"
	"gochild/internal/writable"
	"gochild/jobconf"
)

var types = record.Types{Key: writable.Text, Value: writable.Bytes}

func zlib(t testing.TB) codec.Codec {
	t.Helper()
	c, err := codec.ByClass(jobconf.New(), codec.Default)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func write(t testing.TB, c codec.Codec, compression Compression, keysAndValues []string) []byte {
	t.Helper()
	var file bytes.Buffer
	w := NewWriter(&file, Options{Types: types, Compression: compression, Codec: c, BlockSize: 20})
	for pair := range slices.Chunk(keysAndValues, 2) {
		if err := w.Write([]byte(pair[0]), []byte(pair[1])); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

// read returns the position after each record too.
func read(c codec.Codec, file []byte) (keysAndValues []string, borders []int64, err error) {
	r, err := NewReader(bytes.NewReader(file), int64(len(file)))
	if err != nil {
		return nil, nil, err
	}
	r.Codec, r.Types = c, types
	for {
		borders = append(borders, r.Position())
		key, value, err := r.Next()
		if errors.Is(err, io.EOF) {
			return keysAndValues, borders, nil
		} else if err != nil {
			return nil, nil, err
		}
		keysAndValues = append(keysAndValues, string(key), string(value))
	}
}

var small = []string{"one", "first value", "", "", "three", "third value", "four", "last"}

func TestRoundTrip(t *testing.T) {
	c, long := zlib(t), strings.Repeat("long", maxRead)
	want := slices.Concat(small, []string{long, "x", "y", long}, small)
	for compression := range Block + 1 {
		if got, _, err := read(c, write(t, c, compression, want)); err != nil || !slices.Equal(got, want) {
			t.Errorf("compression %d: %.20q, %v", compression, got, err)
		}
	}
}

func TestCutShort(t *testing.T) {
	c := zlib(t)
	for compression := range Block + 1 {
		file := write(t, c, compression, small)
		_, borders, _ := read(c, file)
		for n := range file {
			_, _, err := read(c, file[:n])
			if !slices.Contains(borders, int64(n)) && (err == nil || !strings.Contains(err.Error(), "offset")) {
				t.Errorf("compression %d, cut to %d bytes: %v", compression, n, err)
			}
		}
	}
}

func TestCorruptByteLosesNoRecord(t *testing.T) {
	c := zlib(t)
	for compression := range Block + 1 {
		file := write(t, c, compression, small)
		for i := range file {
			for _, flip := range []byte{1, 2, 0x80} {
				corrupt := slices.Clone(file)
				corrupt[i] ^= flip
				if got, _, err := read(c, corrupt); err == nil && len(got) != len(small) {
					t.Errorf("compression %d, byte %d ^ %d: %q and no error", compression, i, flip, got)
				}
			}
		}
	}
}

func TestCorruptLengthAllocatesNothing(t *testing.T) {
	file := write(t, nil, None, small)
	_, borders, _ := read(nil, file)
	file[borders[0]+1] = 0xf0
	file = append(file, make([]byte, 16<<20)...)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, _, err := read(nil, file)
	if runtime.ReadMemStats(&after); err == nil || after.TotalAlloc-before.TotalAlloc > 1<<20 {
		t.Errorf("allocated %d bytes: %v", after.TotalAlloc-before.TotalAlloc, err)
	}
}

func FuzzReader(f *testing.F) {
	c := zlib(f)
	for compression := range Block + 1 {
		f.Add(write(f, c, compression, small))
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		if _, borders, err := read(c, file); err == nil && (!slices.IsSorted(borders) || slices.Max(borders) > int64(len(file))) {
			t.Errorf("positions %v in %d bytes", borders, len(file))
		}
	})
}
