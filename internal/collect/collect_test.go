package collect

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gochild/ifile"
	"gochild/internal/codec"
	"gochild/internal/counters"
	"gochild/internal/disk"
	"gochild/internal/disk/disktest"
	"gochild/internal/merge"
	"gochild/internal/order"
	partitioners "gochild/internal/partition"
	"gochild/internal/plan"
	"gochild/internal/record"
	"gochild/internal/stage"
	"gochild/internal/stock"
	"gochild/internal/writable"
	"gochild/jobconf"
)

type pair struct{ key, value string }

// workload is a map's output and its settings.
type workload struct {
	plan.Shuffle
	records        []pair
	lanes, threads int
	fs             disk.FS
	// beforeFinish is given the scratch directories.
	beforeFinish func(dirs []string)
}

var spillKey = []byte("0123456789abcdef")

func textWorkload(records []pair) *workload {
	return &workload{records: records, lanes: 1, threads: 2, fs: disk.OS{}, Shuffle: plan.Shuffle{
		Types: record.Types{Key: writable.Text, Value: writable.Text}, Order: order.Natural(writable.Text),
		Partitions: 3, SortBytes: 32 << 10, SortFactor: 3, CombineMinSpills: 3,
	}}
}

func (w *workload) run(t *testing.T, dir string) (*merge.Merger, error) {
	task := &stage.Task{Context: t.Context(), Threads: w.threads}
	scratch := &disk.Scratch{FS: w.fs, Dirs: []string{filepath.Join(dir, "a"), filepath.Join(dir, "b")}}
	merger, err := NewMerger(task, &w.Shuffle, scratch, spillKey)
	if err != nil {
		t.Fatal(err)
	}
	c, err := New(merger, &w.Shuffle, partitioners.Hash(w.Types.Key, w.Partitions), w.lanes, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	err = stage.Parallel(w.lanes, func(error) {}, func(i int) error {
		for n, r := range w.records[i*len(w.records)/w.lanes : (i+1)*len(w.records)/w.lanes] {
			// What follows a key in its buffer must not matter.
			key, value := []byte(r.key + "................")[:len(r.key)], []byte(r.value)
			if n%2 == 0 {
				err := c.Lane(i).WriteKeys(key, []uint32{0, uint32(len(key))}, value)
				if err != nil {
					return err
				}
			} else if err := c.Lane(i).Write(slices.Clip(key), value); err != nil {
				return err
			}
			clear(key)
			clear(value)
		}
		return c.Lane(i).Flush()
	})
	if err != nil {
		return merger, err
	}
	if w.beforeFinish != nil {
		w.beforeFinish(scratch.Dirs)
	}
	return merger, c.Finish(dir)
}

// want is the plain way: a stable sort by the comparator.
func (w *workload) want() [][]pair {
	parts, partitioner := make([][]pair, w.Partitions), partitioners.Hash(w.Types.Key, w.Partitions)
	for _, r := range w.records {
		number := partitioner([]byte(r.key))
		parts[number] = append(parts[number], r)
	}
	for _, part := range parts {
		slices.SortStableFunc(part, func(a, b pair) int { return w.Order.Compare([]byte(a.key), []byte(b.key)) })
	}
	return parts
}

func readOutput(t *testing.T, format merge.Format, dir string) (parts [][]pair) {
	t.Helper()
	stored, err := os.ReadFile(filepath.Join(dir, IndexName))
	if err != nil {
		t.Fatal(err)
	}
	index, err := ifile.ReadIndex(bytes.NewReader(stored))
	if err != nil {
		t.Fatal(err)
	}
	name, end := filepath.Join(dir, OutputName), int64(0)
	for _, at := range index {
		if at.Offset != end {
			t.Fatalf("a segment starts at %d, and the one before ends at %d", at.Offset, end)
		}
		end += at.PartLength
		stream, err := format.Open(merge.Segment{Name: name, Offset: at.Offset, Length: at.PartLength})
		if err != nil {
			t.Fatal(err)
		}
		var part []pair
		for key, value, err := stream.Next(); !record.IsEnd(err); key, value, err = stream.Next() {
			if err != nil {
				t.Fatal(err)
			}
			part = append(part, pair{string(key), string(value)})
		}
		parts = append(parts, part)
		stream.Close()
	}
	if info, err := os.Stat(name); err != nil || info.Size() != end || info.Mode() != 0o640 {
		t.Fatalf("file.out is %v (%v), want %d bytes of mode 0640", info, err, end)
	}
	return parts
}

func sameParts(t *testing.T, got, want [][]pair) {
	t.Helper()
	for number := range want {
		if !slices.Equal(got[number], want[number]) {
			t.Fatalf("partition %d differs: %d records, want %d", number, len(got[number]), len(want[number]))
		}
	}
}

func summed(parts [][]pair) [][]pair {
	sums := make([][]pair, len(parts))
	for number, part := range parts {
		for _, r := range part {
			if last := len(sums[number]) - 1; last >= 0 && sums[number][last].key == r.key {
				sum := writable.IntOf([]byte(sums[number][last].value)) + writable.IntOf([]byte(r.value))
				sums[number][last].value = intValue(uint32(sum))
			} else {
				sums[number] = append(sums[number], r)
			}
		}
	}
	return sums
}

func intValue(n uint32) string { return string(binary.BigEndian.AppendUint32(nil, n)) }

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func randomText(r *rand.Rand, alphabet string, most int) string {
	text := make([]byte, r.IntN(most+1))
	for i := range text {
		text[i] = alphabet[r.IntN(len(alphabet))]
	}
	return string(text)
}

func snappy(t *testing.T) codec.Codec {
	c, err := codec.ByClass(jobconf.New(), codec.Snappy)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func randomWorkload(t *testing.T, r *rand.Rand) *workload {
	w := textWorkload(nil)
	w.Partitions, w.threads = pick(r, 1, 2, 7, 100), 1+r.IntN(4)
	w.SortBytes, w.SortFactor = pick[int64](r, 64<<10, 256<<10, 64<<20), pick(r, 2, 3, 10)
	w.Encrypted, w.lanes = r.IntN(4) == 0, 1+r.IntN(w.threads)
	if r.IntN(4) == 0 {
		w.Codec = snappy(t)
	}
	alphabet, shared := pick(r, "\x00\x01\xff", "ab", "abcdefghijklmnopqrstuvwxyz"), strings.Repeat("p", pick(r, 0, 0, 4, 13, 150))
	keys := make([]string, pick(r, 1, 30, 3000, 20000))
	for i := range keys {
		keys[i] = shared[:pick(r, len(shared), len(shared), r.IntN(len(shared)+1))] + randomText(r, alphabet, pick(r, 3, 9, 20))
	}
	keys = append(keys, strings.Repeat("k", pick(r, 5, 2000)))
	values := pick(r, []string{"1"}, []string{"", "\x00", "1", "1", "1", "12345678", "123456789"}, nil)
	firstBytes := func(key []byte) []byte { return key[:min(len(key), 2)] }
	coarse := order.Order{Compare: func(a, b []byte) int { return bytes.Compare(firstBytes(b), firstBytes(a)) }}
	switch r.IntN(7) {
	case 0:
		w.Order = coarse
	case 1:
		w.Order = order.Order{
			Compare:       func(a, b []byte) int { return coarse.Compare(b, a) },
			AppendSortKey: func(dst, key []byte) []byte { return append(dst, firstBytes(key)...) },
		}
	case 2:
		w.Types.Key, w.Order = writable.Int, order.Natural(writable.Int)
		for i := range keys {
			keys[i] = intValue(r.Uint32())
		}
	case 3, 4:
		sum := stock.Sum(writable.Int)
		if sum.Sums = r.IntN(2) == 0; !sum.Sums {
			w.lanes, sum.Concurrent = 1, r.IntN(2) == 0
		}
		w.Combiner, w.CombineMinSpills, w.Types.Value = &sum, pick(r, 1, 3, 1000), writable.Int
		values = pick(r, []string{intValue(1)}, []string{intValue(1), intValue(1<<31 - 1), intValue(1<<32 - 5)})
	}
	w.records = make([]pair, pick(r, 0, 1, 300, 12000, 25000))
	for i := range w.records {
		w.records[i] = pair{keys[r.IntN(1+r.IntN(len(keys)))], fmt.Sprint(i)}
		if values != nil {
			w.records[i].value = pick(r, values...)
		}
		if w.Combiner == nil && r.IntN(2000) == 0 {
			w.records[i].value = strings.Repeat("v", pick(r, 200, 9000, 70000, 300000))
		}
	}
	return w
}

func TestEverySettingGivesTheStableSort(t *testing.T) {
	for seed := range uint64(120) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			w, dir := randomWorkload(t, rand.New(rand.NewPCG(seed, 1))), t.TempDir()
			merger, err := w.run(t, dir)
			if err != nil {
				t.Fatal(err)
			}
			got, want := readOutput(t, merger.Format, dir), w.want()
			if w.Combiner != nil {
				got, want = summed(got), summed(want)
			}
			sameParts(t, got, want)
			if n := merger.Task.Counters.Counter(counters.MapOutputRecords).Load(); n != int64(len(w.records)) {
				t.Errorf("MAP_OUTPUT_RECORDS is %d, want %d", n, len(w.records))
			}
		})
	}
}

func numbered(n int) []pair {
	records := make([]pair, n)
	for i := range records {
		records[i] = pair{fmt.Sprintf("secret-%d", i*7919%n), fmt.Sprintf("value-%040d", i)}
	}
	return records
}

func TestOneHotPartitionIsSortedInSeveralRuns(t *testing.T) {
	w, dir := textWorkload(make([]pair, 300_000)), t.TempDir()
	for i := range w.records {
		w.records[i] = pair{fmt.Sprint(i * 7919 % 100_003), fmt.Sprint(i)}
	}
	w.Partitions, w.SortBytes, w.threads = 1, 64<<20, maxThreads
	merger, err := w.run(t, dir)
	if err != nil {
		t.Fatal(err)
	}
	sameParts(t, readOutput(t, merger.Format, dir), w.want())
}

func TestTheTableLeavesASmallBufferItsRoom(t *testing.T) {
	w := textWorkload(make([]pair, 100_000))
	for i := range w.records {
		w.records[i] = pair{fmt.Sprint(i % (1 + i/3)), "1"}
	}
	w.SortBytes, w.beforeFinish = 256<<10, func(dirs []string) {
		if spills, _ := filepath.Glob(filepath.Join(dirs[0], "*", "*")); len(spills) > 10 {
			t.Errorf("%d spills", len(spills))
		}
	}
	if _, err := w.run(t, t.TempDir()); err != nil {
		t.Fatal(err)
	}
}

func TestWhatJavaSpillsOnceIsCombinedOnce(t *testing.T) {
	for _, valueSize := range []int{1, 100, 700, 5000, 40000} {
		w := textWorkload(nil)
		w.SortBytes, w.Partitions = 1<<20, 40
		for i := range int(w.SortBytes) / (16 + 7 + 3 + valueSize) {
			w.records = append(w.records, pair{fmt.Sprintf("%06d", i), strings.Repeat("v", valueSize)})
		}
		identity := stock.IdentityReducer()
		w.Combiner = &identity
		merger, err := w.run(t, t.TempDir())
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range []counters.Name{counters.CombineInputRecords, counters.SpilledRecords} {
			if n := merger.Task.Counters.Counter(name).Load(); n != int64(len(w.records)) {
				t.Errorf("values of %d bytes: %s is %d, want %d", valueSize, name.Counter, n, len(w.records))
			}
		}
	}
}

func TestNoFaultEndsInAWrongOutput(t *testing.T) {
	w := textWorkload(numbered(900))
	w.threads, w.SortBytes, w.SortFactor = 1, 16<<10, 2
	w.sweepFaults(t)
}

func TestAFaultEndsTheEmptyingOfAFullTable(t *testing.T) {
	w := textWorkload(make([]pair, 50_000))
	for i := range w.records {
		w.records[i] = pair{fmt.Sprint(i / 2), "1"}
	}
	w.threads, w.SortBytes, w.Partitions = 1, 512<<10, 1
	w.sweepFaults(t)
}

func (w *workload) sweepFaults(t *testing.T) {
	want := w.want()
	disktest.Sweep(t, func(faulty disk.FS) {
		dir := t.TempDir()
		w.fs = faulty
		merger, err := w.run(t, dir)
		if err == nil { // another directory took the spill
			sameParts(t, readOutput(t, merger.Format, dir), want)
		} else if left, _ := filepath.Glob(filepath.Join(dir, "file.*")); len(left) > 0 || !errors.Is(err, disktest.ErrInjected) {
			t.Errorf("failed with %v, and left %v", err, left)
		}
	})
}

func eachSpill(t *testing.T, dirs []string, visit func(name string, data []byte)) {
	for _, dir := range dirs {
		names, _ := filepath.Glob(filepath.Join(dir, "*", "spill*"))
		if len(names) == 0 {
			t.Errorf("no spill in %s", dir)
		}
		for _, name := range names {
			data, err := os.ReadFile(name)
			if err != nil {
				t.Fatal(err)
			}
			visit(name, data)
		}
	}
}

func TestACorruptSpillIsNamed(t *testing.T) {
	for _, fromEnd := range []int{1, 20, 300} {
		w, dir := textWorkload(numbered(3000)), t.TempDir()
		w.beforeFinish = func(dirs []string) {
			eachSpill(t, dirs, func(name string, data []byte) {
				data[len(data)-fromEnd] ^= 1
				if err := os.WriteFile(name, data, 0o600); err != nil {
					t.Fatal(err)
				}
			})
		}
		_, err := w.run(t, dir)
		if !errors.Is(err, ifile.ErrCorrupt) || !strings.Contains(err.Error(), "spill-") || !strings.Contains(err.Error(), "checksum") {
			t.Errorf("got %v, want a checksum error that names the spill", err)
		}
		if _, err := os.Stat(filepath.Join(dir, OutputName)); !errors.Is(err, fs.ErrNotExist) {
			t.Error("file.out exists")
		}
	}
}

func TestNoPlainTextReachesTheDisk(t *testing.T) {
	w := textWorkload(numbered(3000))
	w.Encrypted = true
	w.beforeFinish = func(dirs []string) {
		eachSpill(t, dirs, func(name string, data []byte) {
			if bytes.Contains(data, []byte("secret")) {
				t.Errorf("%s holds plain text", name)
			}
		})
	}
	if _, err := w.run(t, t.TempDir()); err != nil {
		t.Fatal(err)
	}
}

func TestEncryptionNeedsAKey(t *testing.T) {
	if _, err := NewMerger(nil, &plan.Shuffle{Encrypted: true}, nil, nil); err == nil || !strings.Contains(err.Error(), "no spill key") {
		t.Errorf("got %v", err)
	}
}

func TestOnlyABuffersWorthOfSpillsIsLeftUncompressed(t *testing.T) {
	w := textWorkload(numbered(40_000))
	w.SortBytes, w.Codec = 256<<10, snappy(t)
	w.beforeFinish = func(dirs []string) {
		plain := 0
		eachSpill(t, dirs, func(_ string, data []byte) {
			if bytes.Count(data, []byte("value-000000")) > 100 {
				plain += len(data)
			}
		})
		if plain == 0 || plain > int(w.SortBytes) {
			t.Errorf("%d bytes of spills are not compressed", plain)
		}
	}
	if _, err := w.run(t, t.TempDir()); err != nil {
		t.Fatal(err)
	}
}

func TestMergedSpillsAreRemoved(t *testing.T) {
	w, dir := textWorkload(numbered(20_000)), t.TempDir()
	spills := func() []string {
		names, _ := filepath.Glob(filepath.Join(dir, "*", "*", "spill-*"))
		return names
	}
	before := 0
	w.lanes, w.beforeFinish = 2, func([]string) { before = len(spills()) }
	if _, err := w.run(t, dir); err != nil || before == 0 || len(spills()) > 0 {
		t.Errorf("%d of %d spills are left, %v", len(spills()), before, err)
	}
}
