package partition

import (
	"bytes"
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gochild/internal/fsys"
	"gochild/internal/handover"
	"gochild/internal/order"
	"gochild/internal/record"
	"gochild/internal/seqfile"
	"gochild/internal/stage"
	"gochild/internal/writable"
	"gochild/internal/writable/keytest"
	"gochild/jobconf"
)

func keysOf(list string) [][]byte { return bytes.Fields([]byte(list)) }

func TestModulus(t *testing.T) {
	s := keytest.New(1)
	for range 20000 {
		divisor, hash := max(1, int(s.Int32()>>s.IntN(31))), int32(s.Uint32())
		if got, want := newModulus(divisor).of(hash), int(hash&math.MaxInt32)%divisor; got != want {
			t.Fatalf("%d modulo %d: got %d, want %d", hash, divisor, got, want)
		}
	}
}

func TestRangesCountTheSplitPointsReached(t *testing.T) {
	s := keytest.New(2)
	draw := func() []byte { return []byte(s.OneOf("", "1234567") + s.Join(3, "\x00", "a", "\xff")) }
	for n := range 40 {
		splits := make([][]byte, n)
		for i := range splits {
			splits[i] = draw()
		}
		slices.SortFunc(splits, bytes.Compare)
		r := rangesOf(splits)
		for range 100 {
			key, want := draw(), 0
			for want < n && bytes.Compare(splits[want], key) <= 0 {
				want++
			}
			if got := r.find(key); got != want {
				t.Fatalf("%q among %q: got %d, want %d", key, splits, got, want)
			}
		}
	}
}

func TestTrieSkipsSplitPointsThatStartWithFF(t *testing.T) {
	for natural, want := range map[string]int{"true": 1, "false": 2} {
		conf := jobconf.New()
		conf.Set("mapreduce.totalorderpartitioner.naturalorder", natural)
		partition, err := TotalOrder(conf, writable.Bytes, order.Natural(writable.Bytes), keysOf("a \xff\x01"))
		if err != nil || partition([]byte("\xff\x02")) != want {
			t.Errorf("naturalorder=%s: %v, or the partition is not %d", natural, err, want)
		}
	}
}

func TestKeyFieldsHashTheDecodedKey(t *testing.T) {
	partition, err := KeyFields(jobconf.New(), writable.Text, math.MaxInt32)
	if err != nil {
		t.Fatal(err)
	}
	for key, want := range map[string]int{"ab": 97*31 + 98, "\xe9": 0xfffd, "😀": 0xd83d*31 + 0xde00} {
		if got := partition([]byte(key)); got != want {
			t.Errorf("%q: got %d, want %d", key, got, want)
		}
	}
}

func writeSplitPoints(t *testing.T, dir, list string) {
	t.Helper()
	var file bytes.Buffer
	w := seqfile.NewWriter(&file, seqfile.Options{Types: record.Types{Key: writable.Text, Value: writable.Null}})
	var err error
	for _, key := range keysOf(list) {
		err = errors.Join(err, w.Write(key, nil))
	}
	if err := errors.Join(err, w.Close(), os.WriteFile(filepath.Join(dir, shippedList), file.Bytes(), 0o644)); err != nil {
		t.Fatal(err)
	}
}

func TestSplitPointsUnderTheDefaultName(t *testing.T) {
	for _, c := range []struct {
		shipped, stored, problem string
		forJava                  bool
	}{
		{shipped: "g p"},
		{stored: "g p"},
		{shipped: "g p", stored: "g p"},
		{shipped: "g p", stored: "g q", problem: "is not the one", forJava: true},
		{problem: "no such file"},
		{stored: "g", problem: "3 reducers need 2 keys"},
		{stored: "g p x y", problem: "3 reducers need 2 keys"},
	} {
		conf, workDir, home := jobconf.New(), t.TempDir(), t.TempDir()
		conf.Set("mapreduce.job.working.dir", home)
		for dir, list := range map[string]string{workDir: c.shipped, home: c.stored} {
			if list != "" {
				writeSplitPoints(t, dir, list)
			}
		}
		got, err := SplitPoints{conf, fsys.New(conf, fsys.Options{}), workDir, writable.Text, 3}.Read()
		if c.problem == "" && !slices.EqualFunc(got, keysOf("g p"), bytes.Equal) ||
			c.problem != "" && (err == nil || !strings.Contains(err.Error(), c.problem)) || (handover.Reasons(err) != nil) != c.forJava {
			t.Errorf("%+v: got %q, %v", c, got, err)
		}
	}
}

func TestTeraSortNamesWhereItsFileIsCorrupt(t *testing.T) {
	for _, rest := range []string{"", "\x05ab", "\xff", "\x8c\x7f\xff\xff\xff", "\x8c"} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, shippedList), []byte("\x01a"+rest), 0o644); err != nil {
			t.Fatal(err)
		}
		if _, err := TeraSort(dir, 3); err == nil || !strings.Contains(err.Error(), shippedList) || !strings.HasSuffix(err.Error(), "offset 2") {
			t.Errorf("%q: %v", rest, err)
		}
	}
}

func FuzzTeraSortSplitPoints(f *testing.F) {
	f.Add([]byte("\x01a\x02bc"), uint8(2), []byte("b"))
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, file []byte, points uint8, key []byte) {
		if err := os.WriteFile(filepath.Join(dir, shippedList), file, 0o644); err != nil {
			t.Fatal(err)
		}
		if find, err := TeraSort(dir, int(points)+1); err == nil && (find(key) < 0 || find(key) > int(points)) {
			t.Errorf("partition %d, with %d split points", find(key), points)
		}
	})
}

func BenchmarkPartitioners(b *testing.B) {
	s, keys := keytest.New(3), make([][]byte, 1<<12)
	for i := range keys {
		keys[i] = append(writable.AppendDouble(nil, math.Float64frombits(s.Uint64())), 0, 0)
	}
	for name, partition := range map[string]stage.Partitioner{
		"hash":   Hash(writable.Text, 16),
		"ranges": rangesOf(slices.SortedFunc(slices.Values(keys[:15]), bytes.Compare)).find,
	} {
		b.Run(name, func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				partition(keys[i%(1<<12)])
			}
		})
	}
}
