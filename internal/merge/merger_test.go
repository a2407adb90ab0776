package merge

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gochild/internal/disk"
	"gochild/internal/order"
	"gochild/internal/record"
	"gochild/internal/stage"
	"gochild/internal/writable"
)

// openCounter notes the most files that were open for reading at once.
type openCounter struct {
	disk.OS
	open, most int
}

type countedFile struct {
	disk.File
	counter *openCounter
}

func (c *openCounter) Open(name string) (disk.File, error) {
	c.open++
	c.most = max(c.most, c.open)
	file, err := c.OS.Open(name)
	return countedFile{file, c}, err
}

func (f countedFile) Close() error {
	f.counter.open--
	return f.File.Close()
}

func textMerger(t *testing.T, fs disk.FS) *Merger {
	return &Merger{
		Task: &stage.Task{Context: t.Context()}, Order: order.Natural(writable.Text), Factor: 10,
		Format:  Format{Types: record.Types{Key: writable.Text, Value: writable.Text}},
		Scratch: &disk.Scratch{FS: fs, Dirs: []string{t.TempDir()}},
	}
}

func store(t *testing.T, m *Merger, records [][2]string) Segment {
	segment, err := m.Spill(func(w record.Writer) (err error) {
		for _, r := range records {
			err = cmp.Or(err, w.Write([]byte(r[0]), []byte(r[1])))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return segment
}

func TestPassesKeepTheOrderAndTheFactor(t *testing.T) {
	byKey := func(a, b [2]string) int { return strings.Compare(a[0], b[0]) }
	keys := []string{"", "a", "a\x00", "b", "\xff\xff\xff\xff\xff\xff\xff\xff", "\xff\xff\xff\xff\xff\xff\xff\xff\xff"}
	for seed := range uint64(30) {
		r, fs := rand.New(rand.NewPCG(seed, 3)), new(openCounter)
		m := textMerger(t, fs)
		if m.Factor = 2 + r.IntN(9); r.IntN(2) == 0 {
			m.Format.SpillKey = make([]byte, 16)
		}
		var want [][2]string
		segments := make([]Segment, r.IntN(90))
		for i := range segments {
			records := make([][2]string, r.IntN(8))
			for j := range records {
				records[j] = [2]string{keys[r.IntN(len(keys))], fmt.Sprint(i)}
			}
			slices.SortFunc(records, byKey)
			if want, segments[i] = append(want, records...), store(t, m, records); r.IntN(3) == 0 {
				segments[i].Data, _ = os.ReadFile(segments[i].Name)
			}
		}
		slices.SortStableFunc(want, byKey)
		stream, err := m.Open(segments)
		if err != nil {
			t.Fatal(err)
		}
		var got [][2]string
		for key, value, err := stream.Next(); !record.IsEnd(err); key, value, err = stream.Next() {
			if got = append(got, [2]string{string(key), string(value)}); err != nil {
				t.Fatal(err)
			}
		}
		err = stream.Close()
		left, _ := filepath.Glob(filepath.Join(m.Scratch.Dirs[0], "*", "*"))
		if err != nil || !slices.Equal(got, want) || fs.most > m.Factor || fs.open != 0 || len(left) != len(segments) {
			t.Errorf("seed %d: %d records of %d, %d files open at once, %d left of %d, %v",
				seed, len(got), len(want), fs.most, len(left), len(segments), err)
		}
	}
}

func TestErrorsNameTheirCause(t *testing.T) {
	m := textMerger(t, disk.OS{})
	m.Format.SpillKey = []byte("0123456789abcdef")
	segment := store(t, m, [][2]string{{"key", "value"}})
	wrongKey, wrongType := m.Format, m.Format
	wrongKey.SpillKey, wrongType.Types.Value = make([]byte, 16), writable.Long
	for want, format := range map[string]Format{"spill key is wrong": wrongKey, "LongWritable": wrongType} {
		stream, err := format.Open(segment)
		for err == nil {
			_, _, err = stream.Next()
		}
		if !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), segment.Name+", segment at offset 0") {
			t.Errorf("got %v, want the file and %q", err, want)
		}
		stream.Close()
	}
}

func TestRecordsBeforeAMalformedOneAreRead(t *testing.T) {
	m := textMerger(t, disk.OS{})
	segment := store(t, m, [][2]string{{"a", "123"}, {"b", "456"}, {"c", "too long for a number"}})
	m.Format.Types.Value = writable.Int
	stream, err := m.Format.Open(segment)
	if err != nil {
		t.Fatal(err)
	}
	defer stream.Close()
	var keys, key []byte
	for err == nil {
		key, _, err = stream.Next()
		keys = append(keys, key...)
	}
	if string(keys) != "ab" || !strings.Contains(err.Error(), "the record at offset 16") {
		t.Errorf("read %q, and then: %v", keys, err)
	}
}
