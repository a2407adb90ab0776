package ifile

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
	"testing/iotest"

	"gochild/internal/codec"
	"gochild/internal/writable"
	"gochild/jobconf"
)

func segment(t testing.TB, c Codec, fields ...[]byte) []byte {
	var stored bytes.Buffer
	w := NewWriter(&stored, c, Layout{})
	for i := 0; i < len(fields); i += 2 {
		if err := w.Write(fields[i], fields[i+1]); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	if _, part := w.Lengths(); part != int64(stored.Len()) {
		t.Fatalf("the part length is %d, and %d bytes were written", part, stored.Len())
	}
	return stored.Bytes()
}

func readAll(r *Reader) (fields [][]byte, err error) {
	for {
		frame, keyStart, valueStart, err := r.NextFrame()
		if err != nil {
			return fields, err
		}
		for range 1 + r.SkipRepeats(frame) {
			fields = append(fields, bytes.Clone(frame[keyStart:valueStart]), bytes.Clone(frame[valueStart:]))
		}
	}
}

func codecs(t *testing.T) []Codec {
	zlib, err := codec.ByClass(jobconf.New(), codec.Default)
	if err != nil {
		t.Fatal(err)
	}
	return []Codec{nil, zlib}
}

func TestRecordsComeBack(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	var fields [][]byte
	for range 150 {
		key := bytes.Repeat([]byte{byte(r.Int())}, []int{0, 1, 127, 128}[r.IntN(4)])
		value := bytes.Repeat([]byte{byte(r.Int())}, []int{0, 3, 123, 124, 300}[r.IntN(5)])
		for range []int{1, 1, 2, 100}[r.IntN(4)] {
			fields = append(fields, key, value)
		}
	}
	fields = append(fields, []byte("k"), make([]byte, 3*writeBufferSize), nil, nil)
	for _, c := range codecs(t) {
		stored := segment(t, c, fields...)
		readers := []*Reader{NewReader(iotest.HalfReader(bytes.NewReader(stored)), int64(len(stored)), c)}
		if c == nil {
			readers = append(readers, NewBytesReader(stored))
		}
		for _, reader := range readers {
			if got, err := readAll(reader); !errors.Is(err, io.EOF) || !slices.EqualFunc(got, fields, bytes.Equal) {
				t.Errorf("read %d fields and %v, want %d", len(got), err, len(fields))
			}
		}
	}
}

func TestLayoutsAgreeWithSerializedRecords(t *testing.T) {
	types := []*writable.Type{writable.Text, writable.Bytes, writable.Long}
	lengths := []int{0, 1, 122, 123, 124, 126, 127, 128, 255, 256, 70000}
	for i := range len(types) * len(types) * len(lengths) * len(lengths) {
		keyType, valueType := types[i%3], types[i/3%3]
		key, value := bytes.Repeat([]byte("k"), lengths[i/9%len(lengths)]), bytes.Repeat([]byte("v"), lengths[i/9/len(lengths)])
		layout := Layout{keyType.Prefix, valueType.Prefix}
		frame := layout.Append(nil, key, value)
		want := Layout{}.Append(nil, keyType.AppendSerialized(nil, key), valueType.AppendSerialized(nil, value))
		size, _ := layout.Size(key, value)
		start, keyEnd, end := layout.Bounds(frame)
		if !bytes.Equal(frame, want) || size != len(want) || end != size || !bytes.Equal(frame[start:keyEnd], key) {
			t.Fatalf("%s of %d bytes, %s of %d", keyType.Class, len(key), valueType.Class, len(value))
		}
	}
}

func TestEveryCutAndFlipIsCorruption(t *testing.T) {
	for _, c := range codecs(t) {
		stored := segment(t, c, []byte("key"), []byte("value"), []byte("k"), bytes.Repeat([]byte("v"), 130))
		for at := range stored {
			flipped := bytes.Clone(stored)
			flipped[at] ^= 0x84
			for _, r := range []*Reader{
				NewReader(bytes.NewReader(stored[:at]), int64(len(stored)), c),
				NewReader(bytes.NewReader(stored[:at]), int64(at), c),
				NewReader(bytes.NewReader(flipped), int64(len(stored)), c),
				NewBytesReader(stored[:at]), NewBytesReader(flipped),
			} {
				if _, err := readAll(r); !errors.Is(err, ErrCorrupt) || errors.Is(err, io.EOF) {
					t.Fatalf("damage at %d gave %v", at, err)
				}
			}
		}
	}
}

func TestAFailedReadIsNotCorruption(t *testing.T) {
	failure := errors.New("disk failure")
	if _, err := readAll(NewReader(iotest.ErrReader(failure), 100, nil)); !errors.Is(err, failure) || errors.Is(err, ErrCorrupt) {
		t.Errorf("got %v", err)
	}
}

func TestACorruptLengthAllocatesLittle(t *testing.T) {
	stored := append(writable.AppendVLong([]byte{1}, 1<<30), make([]byte, 200<<10)...)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := readAll(NewReader(bytes.NewReader(stored), 1<<31, nil))
	if runtime.ReadMemStats(&after); !errors.Is(err, ErrCorrupt) || after.TotalAlloc-before.TotalAlloc > 4<<20 {
		t.Errorf("got %v after allocating %d bytes", err, after.TotalAlloc-before.TotalAlloc)
	}
}

func TestIndex(t *testing.T) {
	want := []IndexRecord{{0, 2, 6}, {6, 1 << 33, 1 << 32}}
	stored := AppendIndex(nil, want)
	if got, err := ReadIndex(bytes.NewReader(stored)); err != nil || !slices.Equal(got, want) {
		t.Fatalf("got %v, %v", got, err)
	}
	for at := range stored {
		flipped := bytes.Clone(stored)
		flipped[at] ^= 1
		for _, damaged := range [][]byte{flipped, stored[:at]} {
			// The first 8 bytes are zeros, which is the index of no partitions.
			if _, err := ReadIndex(bytes.NewReader(damaged)); !errors.Is(err, ErrCorrupt) && len(damaged) != 8 {
				t.Errorf("damage at %d gave %v", at, err)
			}
		}
	}
}

func FuzzReader(f *testing.F) {
	f.Add(segment(f, nil, []byte("key"), []byte("value"), []byte("key"), []byte("value")))
	f.Fuzz(func(t *testing.T, stored []byte) {
		streamed, streamErr := readAll(NewReader(iotest.OneByteReader(bytes.NewReader(stored)), int64(len(stored)), nil))
		inPlace, err := readAll(NewBytesReader(stored))
		if whole := errors.Is(err, io.EOF); whole != errors.Is(streamErr, io.EOF) || whole && !slices.EqualFunc(streamed, inPlace, bytes.Equal) {
			t.Errorf("the readers disagree: %v and %v", streamErr, err)
		}
	})
}

func FuzzIndex(f *testing.F) {
	f.Add(AppendIndex(nil, []IndexRecord{{0, 2, 6}}))
	f.Fuzz(func(t *testing.T, stored []byte) {
		if index, err := ReadIndex(bytes.NewReader(stored)); err == nil && !bytes.Equal(AppendIndex(nil, index), stored) {
			t.Error("the index is written differently")
		}
	})
}
