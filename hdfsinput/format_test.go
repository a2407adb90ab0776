package hdfsinput

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"gochild/internal/codec"
	"gochild/internal/fsys"
	"gochild/internal/handover"
	"gochild/internal/record"
	"gochild/internal/seqfile"
	"gochild/internal/writable"
	"gochild/jobconf"
)

type constructor func(*jobconf.Conf, API) (Format, error)

var localFiles = fsys.New(jobconf.New(), fsys.Options{})

func confOf(settings ...string) *jobconf.Conf {
	conf := jobconf.New()
	for pair := range slices.Chunk(settings, 2) {
		conf.Set(pair[0], pair[1])
	}
	return conf
}

func build(t testing.TB, newFormat constructor, api API, settings ...string) Format {
	t.Helper()
	format, err := newFormat(confOf(settings...), api)
	if err != nil {
		t.Fatal(err)
	}
	return format
}

func writeFile(t testing.TB, name string, data []byte) Range {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, data, 0o644); err != nil {
		t.Fatal(err)
	}
	return Range{path, 0, int64(len(data))}
}

func splitOf(r Range) Split { return Split{Ranges: []Range{r}} }

func codecOf(t testing.TB, class string) codec.Codec {
	t.Helper()
	c, err := codec.ByClass(jobconf.New(), class)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func compressedFile(t testing.TB, class string, data []byte) Range {
	t.Helper()
	var packed bytes.Buffer
	c := codecOf(t, class)
	w := c.NewWriter(&packed)
	if _, err := w.Write(data); err != nil || w.Close() != nil {
		t.Fatal(err)
	}
	return writeFile(t, "in"+c.Suffix(), packed.Bytes())
}

func sequenceFile(t testing.TB, compression seqfile.Compression, blockSize int, text []byte) Range {
	t.Helper()
	var file bytes.Buffer
	types := record.Types{Key: writable.Text, Value: writable.Text}
	w := seqfile.NewWriter(&file, seqfile.Options{Types: types, Compression: compression, Codec: codecOf(t, codec.Snappy), BlockSize: blockSize})
	for line := range bytes.Lines(text) {
		if err := w.Write(line[:len(line)/10], line); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return writeFile(t, "in", file.Bytes())
}

type result struct {
	records   []string
	bytesRead int64
	readers   int
}

// read prints each record as key=value, with offsets in decimal.
func read(format Format, split Split, most int) (got result, err error) {
	types, err := format.Inspect(localFiles, split)
	if err != nil {
		return got, err
	}
	readers, err := format.Open(localFiles, split, most)
	if err != nil {
		return got, err
	}
	for _, r := range readers {
		for err == nil {
			var key, value []byte
			if key, value, err = r.Next(); err == nil {
				got.records = append(got.records, string(types.Key.AppendString(nil, key))+"="+string(value))
			}
		}
		if errors.Is(err, io.EOF) {
			err = nil
		}
		got.bytesRead += r.BytesRead()
		err = errors.Join(err, r.Close())
	}
	got.readers = len(readers)
	return got, err
}

func draw(random *rand.Rand, n int, pieces ...string) (text []byte) {
	for range n {
		text = append(text, pieces[random.IntN(len(pieces))]...)
	}
	return text
}

func TestLines(t *testing.T) {
	for _, c := range []struct {
		format        constructor
		api           API
		settings      []string
		text          string
		start, length int64
		want          []string
	}{
		{NewText, OldAPI, nil, "\uFEFFa\r\n\uFEFFb\rc\n\nd", 0, 15, []string{"0=a", "6=\uFEFFb", "11=c", "13=", "14=d"}},
		{NewText, OldAPI, nil, "\uFEFF", 0, 3, nil},
		{NewText, OldAPI, nil, "a\nb\nc\nd\n", 2, 2, []string{"4=c"}},
		{NewText, NewAPI, []string{delimiterProperty, "--"}, "a--b--c--", 0, 2, []string{"0=a", "3=b"}},
		{NewText, OldAPI, []string{maxLengthProperty, "4"}, "a\nlonger\nb\nlonger\nc", 0, 12, []string{"0=a", "9=b"}},
		{NewText, NewAPI, []string{maxLengthProperty, "4"}, "a\nlonger\nb\nlonger\nc", 0, 12, []string{"0=a", "2=b", "11=long"}},
		{NewKeyValueText, NewAPI, []string{separatorProperty, ":;", delimiterProperty, "b"}, "a:b:c\nd\n:e", 0, 10, []string{"a=b:c", "d=", "=e"}},
	} {
		file := writeFile(t, "in", []byte(c.text))
		got, err := read(build(t, c.format, c.api, c.settings...), splitOf(Range{file.Path, c.start, c.length}), 1)
		if err != nil || !slices.Equal(got.records, c.want) {
			t.Errorf("%q %v at %d+%d: %q, %v; want %q", c.text, c.settings, c.start, c.length, got.records, err, c.want)
		}
	}
}

func TestTakenLinesAreTheRecords(t *testing.T) {
	taken := 0
	for seed := range 200 {
		random := rand.New(rand.NewPCG(2, uint64(seed)))
		file := writeFile(t, "in", draw(random, 200, "a", "longer", "\n", "\n", "|", []string{"b", "\r"}[seed%2]))
		settings := [][]string{nil, nil, {delimiterProperty, "|"}, {delimiterProperty, "\n"}, {maxLengthProperty, "9"}}[seed%5]
		format := build(t, NewText, OldAPI, append(settings, "io.file.buffer.size", fmt.Sprint(1+random.IntN(60)))...)
		split := splitOf(Range{file.Path, random.Int64N(100), random.Int64N(file.Length)})
		want, _ := read(format, split, 1)
		readers, err := format.Open(localFiles, split, 1)
		if err != nil {
			t.Fatal(err)
		}
		var values []string
		for _, value, err := readers[0].Next(); err == nil; _, value, err = readers[0].Next() {
			values = append(values, string(value))
			text, records := record.TakeLines(readers[0])
			values, taken = append(values, strings.Split(string(text), "\n")[:records]...), taken+records
		}
		readers[0].Close()
		if !slices.EqualFunc(values, want.records, func(value, whole string) bool { return value == whole[strings.Index(whole, "=")+1:] }) {
			t.Fatalf("seed %d: got %q, want %q", seed, values, want.records)
		}
	}
	if taken < 100 {
		t.Errorf("only %d lines were taken in bulk", taken)
	}
}

func TestPartsMakeUpTheSplit(t *testing.T) {
	cut := map[int]int{}
	for seed := range 120 {
		random := rand.New(rand.NewPCG(1, uint64(seed)))
		text := draw(random, random.IntN(80), "a", "\r", "\n", "\r\n", "|", "\uFEFF", "some longer text")
		settings := []string{"io.file.buffer.size", fmt.Sprint(1 + random.IntN(12))}
		kind, file := seed%6, writeFile(t, "in", text)
		var format Format
		switch kind {
		case 0:
			format = build(t, NewText, NewAPI, settings...)
		case 1:
			format = build(t, NewText, OldAPI, append(settings, delimiterProperty, "|")...)
		case 2:
			format = build(t, NewFixedLength, OldAPI, append(settings, "fixedlengthinputformat.record.length", "5")...)
			file = writeFile(t, "in", text[:len(text)/5*5])
		case 3:
			format, file = build(t, NewSequenceFile, NewAPI, settings...), sequenceFile(t, seqfile.Block, 20, text)
		case 4:
			format, file = build(t, NewSequenceFileAsText, OldAPI), sequenceFile(t, seqfile.None, 0, draw(random, 40, strings.Repeat("x", 20_000), "\n"))
		case 5:
			format = build(t, NewCombineText, NewAPI, settings...)
		}
		format.(interface{ setMinPart(int64) }).setMinPart(1)
		for range 6 {
			split := Split{Combined: kind == 5}
			for len(split.Ranges) == 0 || split.Combined && random.IntN(5) > 0 {
				start := random.Int64N(file.Length+1) * random.Int64N(2)
				split.Ranges = append(split.Ranges, Range{file.Path, start, random.Int64N(file.Length + 9)})
			}
			most := 2 + random.IntN(9)
			want, wantErr := read(format, split, 1)
			got, err := read(format, split, most)
			if err != nil || wantErr != nil || got.readers > most || got.bytesRead != want.bytesRead || !slices.Equal(got.records, want.records) {
				t.Fatalf("seed %d, %s in %d of %d parts: %v, %v\n got %d bytes, %.20q\nwant %d bytes, %.20q",
					seed, split, got.readers, most, err, wantErr, got.bytesRead, got.records, want.bytesRead, want.records)
			}
			cut[kind] += min(got.readers-1, 1)
		}
	}
	for kind, n := range cut {
		if n < 15 {
			t.Errorf("only %d splits of kind %d were cut", n, kind)
		}
	}
}

func (b *base) setMinPart(n int64) { b.minPart = n }

func TestBzip2SplitsHoldEachLineOnce(t *testing.T) {
	var packed []byte
	for _, block := range []string{"a\nb\r", "\nc\r", "d", "e\n", "f\ng"} {
		stream, _ := os.ReadFile(compressedFile(t, codec.BZip2, []byte(block)).Path)
		packed = append(packed, stream...)
	}
	file, format := writeFile(t, "in.bz2", packed), build(t, NewText, NewAPI)
	for size := int64(1); size < file.Length; size += 1 + size/3 {
		var all string
		for start := int64(0); start < file.Length; start += size {
			got, err := read(format, splitOf(Range{file.Path, start, size}), 2)
			if err != nil {
				t.Fatal(err)
			}
			for _, line := range got.records {
				all += strings.TrimLeft(line, "0123456789")
			}
		}
		if all != "=a=b=c=de=f=g" {
			t.Errorf("splits of %d bytes give %s", size, all)
		}
	}
}

func TestCutFilesNameThemselves(t *testing.T) {
	text := []byte("some\nlines\nof text\n")
	for file, format := range map[Range]Format{
		compressedFile(t, codec.Gzip, text):      build(t, NewText, OldAPI),
		compressedFile(t, codec.BZip2, text):     build(t, NewText, OldAPI),
		compressedFile(t, codec.ZStandard, text): build(t, NewCombineText, OldAPI),
		writeFile(t, "in", make([]byte, 100)):    build(t, NewTera, NewAPI),
		sequenceFile(t, seqfile.Block, 99, text): build(t, NewSequenceFile, OldAPI),
	} {
		const header = 121 // a SequenceFile may end there
		for file.Length--; file.Length > 0 && file.Length != header; file.Length-- {
			if err := os.Truncate(file.Path, file.Length); err != nil {
				t.Fatal(err)
			}
			_, err := read(format, splitOf(file), 1)
			if !errors.Is(err, io.ErrUnexpectedEOF) || !strings.Contains(err.Error(), file.Path) || !strings.Contains(err.Error(), "offset") {
				t.Fatalf("%s: %v", file, err)
			}
		}
	}
}

func TestFilesLeftToJava(t *testing.T) {
	gzip := compressedFile(t, codec.Gzip, []byte("text"))
	for i, c := range []struct {
		format Format
		split  Split
	}{
		{build(t, NewText, OldAPI), splitOf(writeFile(t, "in.LZO", nil))},
		{build(t, NewCombineText, OldAPI), Split{Ranges: []Range{gzip, writeFile(t, "in.lzo", nil)}, Combined: true}},
		{build(t, NewFixedLength, OldAPI, "fixedlengthinputformat.record.length", "1"), splitOf(writeFile(t, "in.xz", nil))},
		{build(t, NewText, OldAPI), splitOf(Range{gzip.Path, 0, 5})},
		{build(t, NewText, OldAPI, delimiterProperty, "aab"), splitOf(gzip)},
		{build(t, NewSequenceFile, OldAPI), splitOf(writeFile(t, "in", []byte("SEQ\x05")))},
		{build(t, NewSequenceFileAsText, OldAPI), splitOf(writeFile(t, "in", []byte("SEQ\x06\x01K\x01V\x00\x00\x00\x00\x00\x000123456789abcdef")))},
		{build(t, NewSequenceFileAsBinary, OldAPI), splitOf(writeFile(t, "in", []byte("SEQ\x06\x01K\x01V\x01\x00\x01C\x00\x00\x00\x000123456789abcdef")))},
	} {
		if _, err := c.format.Inspect(localFiles, c.split); handover.Reasons(err) == nil {
			t.Errorf("case %d: %v", i, err)
		}
	}
}

func allocated(do func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	do()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestSkippedLineIsNotHeld(t *testing.T) {
	file := writeFile(t, "in", nil)
	if err := os.Truncate(file.Path, 128<<20); err != nil {
		t.Fatal(err)
	}
	for _, settings := range [][]string{nil, {delimiterProperty, "\x00\x01"}} {
		format := build(t, NewText, NewAPI, settings...)
		if n := allocated(func() {
			if got, err := read(format, splitOf(Range{file.Path, 1, 9}), 1); err != nil || got.records != nil || got.bytesRead != 128<<20-1 {
				t.Errorf("%v, %v", got, err)
			}
		}); n > 2<<20 {
			t.Errorf("%q: allocated %d bytes", settings, n)
		}
	}
}

type sample struct {
	name   string
	format Format
	split  Split
}

func samples(t testing.TB, size int) []sample {
	t.Helper()
	random := rand.New(rand.NewPCG(2, 2))
	var text []byte
	for len(text) < size {
		text = fmt.Appendf(text, "%016x\t%-82d\n", random.Uint64(), random.Uint64())
	}
	plain, lines := splitOf(writeFile(t, "in", text)), build(t, NewText, NewAPI)
	sequence := build(t, NewSequenceFile, NewAPI)
	return []sample{
		{"text", lines, plain},
		{"crlf", lines, splitOf(writeFile(t, "in", bytes.ReplaceAll(text, []byte(" \n"), []byte("\r\n"))))},
		{"delimiter", build(t, NewText, NewAPI, delimiterProperty, " \n"), plain},
		{"keyvalue", build(t, NewKeyValueText, NewAPI), plain},
		{"tera", build(t, NewTera, NewAPI), plain},
		{"snappy", lines, splitOf(compressedFile(t, codec.Snappy, text))},
		{"gzip", lines, splitOf(compressedFile(t, codec.Gzip, text))},
		{"bzip2", lines, splitOf(compressedFile(t, codec.BZip2, text))},
		{"sequence", sequence, splitOf(sequenceFile(t, seqfile.None, 0, text))},
		{"sequence-record", sequence, splitOf(sequenceFile(t, seqfile.Record, 0, text))},
		{"sequence-block", sequence, splitOf(sequenceFile(t, seqfile.Block, 1_000_000, text))},
		{"small-files", build(t, NewCombineText, NewAPI), Split{Ranges: slices.Repeat([]Range{writeFile(t, "in", text[:100_000])}, size/100_000), Combined: true}},
	}
}

func (s sample) drain(t testing.TB) (records int) {
	readers, err := s.format.Open(localFiles, s.split, 1)
	if err != nil {
		t.Fatal(err)
	}
	defer readers[0].Close()
	for ; ; records++ {
		if _, _, err := readers[0].Next(); err == io.EOF { //nolint:errorlint // it is never wrapped
			return records
		} else if err != nil {
			t.Fatal(err)
		}
	}
}

func TestNoAllocationPerRecord(t *testing.T) {
	for _, s := range samples(t, 500_000) {
		var records int
		if n := testing.AllocsPerRun(1, func() { records = s.drain(t) }); n > 300 || records != 5000 {
			t.Errorf("%s: %v allocations for %d records", s.name, n, records)
		}
	}
}

func BenchmarkFormats(b *testing.B) {
	const size = 16_000_000
	for _, s := range samples(b, size) {
		b.Run(s.name, func(b *testing.B) {
			b.SetBytes(size)
			b.ReportAllocs()
			for b.Loop() {
				s.drain(b)
			}
		})
	}
}
