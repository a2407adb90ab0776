//go:build compat

package compat

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gochild/hdfsinput"
	"gochild/internal/codec"
	"gochild/internal/fsys"
	"gochild/internal/record"
	"gochild/internal/seqfile"
	"gochild/internal/writable"
	"gochild/jobconf"
)

const (
	bufferSizeProperty = "io.file.buffer.size"
	delimiterProperty  = "textinputformat.record.delimiter"
	maxLineProperty    = "mapreduce.input.linerecordreader.line.maxlength"
)

// inputFormat is one of Hadoop's input formats and ours.
type inputFormat struct {
	oldClass, newClass string
	build              func(*jobconf.Conf, hdfsinput.API) (hdfsinput.Format, error)
}

func inBothAPIs(oldName string, build func(*jobconf.Conf, hdfsinput.API) (hdfsinput.Format, error)) inputFormat {
	return inputFormat{
		"org.apache.hadoop.mapred." + oldName,
		"org.apache.hadoop.mapreduce.lib.input." + strings.TrimPrefix(oldName, "lib."), build,
	}
}

var (
	textInput        = inBothAPIs("TextInputFormat", hdfsinput.NewText)
	keyValueInput    = inBothAPIs("KeyValueTextInputFormat", hdfsinput.NewKeyValueText)
	nLineInput       = inBothAPIs("lib.NLineInputFormat", hdfsinput.NewNLine)
	combineInput     = inBothAPIs("lib.CombineTextInputFormat", hdfsinput.NewCombineText)
	fixedInput       = inBothAPIs("FixedLengthInputFormat", hdfsinput.NewFixedLength)
	sequenceInput    = inBothAPIs("SequenceFileInputFormat", hdfsinput.NewSequenceFile)
	sequenceAsText   = inBothAPIs("SequenceFileAsTextInputFormat", hdfsinput.NewSequenceFileAsText)
	sequenceAsBinary = inBothAPIs("SequenceFileAsBinaryInputFormat", hdfsinput.NewSequenceFileAsBinary)
	teraInput        = inputFormat{newClass: "org.apache.hadoop.examples.terasort.TeraInputFormat", build: hdfsinput.NewTera}
)

func inputConf(p props) *jobconf.Conf {
	conf := jobconf.New()
	for name, value := range p {
		conf.Set(name, value)
	}
	return conf
}

// eachAPI calls do with Java's class and our format.
func (f inputFormat) eachAPI(t *testing.T, p props, do func(class string, ours hdfsinput.Format, files *fsys.Files)) {
	t.Helper()
	for i, class := range []string{f.oldClass, f.newClass} {
		if class == "" {
			continue
		}
		conf := inputConf(p)
		ours, err := f.build(conf, i == 1)
		if err != nil {
			t.Fatal(err)
		}
		do(class, ours, fsys.New(conf, fsys.Options{}))
	}
}

// inputCase is a file to read at several ranges.
type inputCase struct {
	format inputFormat
	props  props
	path   string
	ranges [][2]int
	// roughBytes leaves out BYTES_READ, where Java's depends on buffers that we do not model.
	roughBytes bool
}

// check requires Java's records from each range, or an error where Java has one.
func (c inputCase) check(t *testing.T) {
	t.Helper()
	args := []string{"path=" + c.path}
	for _, r := range c.ranges {
		args = append(args, fmt.Sprintf("range=%d,%d", r[0], r[1]))
	}
	c.format.eachAPI(t, c.props, func(class string, ours hdfsinput.Format, files *fsys.Files) {
		t.Helper()
		java := probeFields(t, "ReadInput", nil, jobArgs(c.props, append(args, "format="+class)...)...)
		for i, r := range c.ranges {
			want, wantBytes := java[2*i], string(java[2*i+1])
			got, gotBytes, err := readSerialized(ours, files, hdfsinput.Range{Path: c.path, Start: int64(r[0]), Length: int64(r[1])})
			where := fmt.Sprintf("%s %q on %s:%d+%d", class, c.props, filepath.Base(c.path), r[0], r[1])
			switch {
			case (err != nil) != (wantBytes == "-1"):
				t.Fatalf("%s: error %v; Java has %.200q", where, err, want)
			case err != nil:
			case !bytes.Equal(got, want):
				t.Fatalf("%s:\n got %d bytes %.300q\nwant %d bytes %.300q", where, len(got), got, len(want), want)
			case !c.roughBytes && strconv.FormatInt(gotBytes, 10) != wantBytes:
				t.Fatalf("%s: BYTES_READ is %d; Java's is %s", where, gotBytes, wantBytes)
			}
		}
	})
}

func readSerialized(format hdfsinput.Format, files *fsys.Files, r hdfsinput.Range) (all []byte, bytesRead int64, err error) {
	split := hdfsinput.Split{Ranges: []hdfsinput.Range{r}}
	types, err := format.Inspect(files, split)
	if err != nil {
		return nil, 0, err
	}
	readers, err := format.Open(files, split, 1)
	if err != nil {
		return nil, 0, err
	}
	defer readers[0].Close()
	for {
		key, value, err := readers[0].Next()
		if errors.Is(err, io.EOF) {
			return all, readers[0].BytesRead(), nil
		} else if err != nil {
			return nil, 0, err
		}
		all = types.Value.AppendSerialized(types.Key.AppendSerialized(all, key), value)
	}
}

// atBorders returns both splits of a file for each border, and those between neighbouring borders.
func atBorders(size int, borders ...int) [][2]int {
	ranges, last := [][2]int{{0, size}}, 0
	for _, border := range slices.Compact(slices.Sorted(slices.Values(borders))) {
		if border >= 0 && border <= size {
			ranges = append(ranges, [2]int{0, border}, [2]int{border, size - border}, [2]int{last, border - last})
			last = border
		}
	}
	return ranges
}

func everyBorder(size int) [][2]int {
	borders := make([]int, size+1)
	for i := range borders {
		borders[i] = i
	}
	return atBorders(size, borders...)
}

func someBorders(random *rand.Rand, size, n int) [][2]int {
	borders := make([]int, n)
	for i := range borders {
		borders[i] = random.IntN(size + 1)
	}
	return atBorders(size, borders...)
}

func drawPieces(random *rand.Rand, n int, pieces ...string) (text []byte) {
	for range n {
		text = append(text, pieces[random.IntN(len(pieces))]...)
	}
	return text
}

// inputRounds is the number of random files in a test; GOCHILD_INPUT_ROUNDS multiplies it.
func inputRounds(n int) int {
	factor, _ := strconv.Atoi(os.Getenv("GOCHILD_INPUT_ROUNDS"))
	return n * max(factor, 1)
}

func TestLinesAtEveryBorder(t *testing.T) {
	delimiters := []string{"", "", "", "|", "\n", "ab", "aab", "aba", "abac", "aaa", "\r\n", "é"}
	for seed := range inputRounds(48) {
		random := rand.New(rand.NewPCG(1, uint64(seed)))
		p := props{bufferSizeProperty: fmt.Sprint([]int{1, 2, 3, 5, 8, 4096}[random.IntN(6)])}
		format, pieces := textInput, []string{"x", "yz", "\t", "\r", "\n", "\r\n", "\uFEFF", "\xff"}
		if delimiter := delimiters[seed%len(delimiters)]; delimiter != "" {
			p[delimiterProperty] = delimiter
			pieces = []string{"a", "b", "\n", "\uFEFF", delimiter, delimiter, delimiter[:1], delimiter[:len(delimiter)-1]}
		}
		if random.IntN(8) == 0 {
			format = keyValueInput
			p["mapreduce.input.keyvaluelinerecordreader.key.value.separator"] = []string{"\t", "yz", "ÿ", "\u0178"}[random.IntN(4)]
		}
		if random.IntN(2) == 0 {
			p[maxLineProperty] = fmt.Sprint(random.IntN(9))
		}
		text := append(drawPieces(random, 1, "", "\uFEFF"), drawPieces(random, random.IntN(24), pieces...)...)
		t.Run(fmt.Sprintf("%+q", text), inputCase{format: format, props: p, path: tempFile(t, "in", text), ranges: everyBorder(len(text))}.check)
	}
}

func TestLinesAcrossChunks(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 0))
	text := drawPieces(random, 6000, "word ", "\n", "\r\n", "\r", strings.Repeat("long", 200))
	text = slices.Concat(text, bytes.Repeat([]byte("x"), 600<<10), []byte("\nlast"))
	path := tempFile(t, "in", text)
	for _, p := range []props{{}, {bufferSizeProperty: "300000"}, {bufferSizeProperty: "1000", delimiterProperty: "\r\n"}, {maxLineProperty: "1500"}} {
		inputCase{format: textInput, props: p, path: path, ranges: someBorders(random, len(text), 3)}.check(t)
	}
}

func TestFixedLengthInput(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 0))
	for _, c := range [][2]int{{1, 9}, {7, 70}, {7, 73}, {100, 600_000}, {5000, 50_000}, {300_000, 900_000}} {
		data := drawPieces(random, c[1], "a", "\n", "\xff", "\x00")
		p, path := props{"fixedlengthinputformat.record.length": fmt.Sprint(c[0])}, tempFile(t, "in", data)
		// Java cannot seek to where a partial record would end.
		ranges := someBorders(random, len(data)/c[0]*c[0], 5)
		inputCase{format: fixedInput, props: p, path: path, ranges: append(ranges, [2]int{0, len(data)})}.check(t)
		if c[0] == 100 {
			inputCase{format: teraInput, path: path, ranges: ranges}.check(t)
			packed := javaCompress(t, codec.Gzip, nil, data)
			inputCase{format: fixedInput, props: p, path: tempFile(t, "in.gz", packed), ranges: atBorders(len(packed))}.check(t)
		}
	}
}

func TestJoinedCompressedInput(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 0))
	for class, name := range map[string]string{codec.Default: "in.deflate", codec.Gzip: "in.GZ", codec.Snappy: "in.snappy", codec.Lz4: "in.lz4", codec.BZip2: "in.bz2"} {
		var packed []byte
		for range 3 {
			packed = append(packed, javaCompress(t, class, nil, drawPieces(random, 30_000, "some", " ", "words ", "\n", "\r"))...)
		}
		inputCase{format: textInput, path: tempFile(t, name, packed), ranges: atBorders(len(packed))}.check(t)
	}
}

// Each stream is a block, so that blocks end within line ends and delimiters.
func TestBzip2AtEveryBorder(t *testing.T) {
	bzip2, err := codec.ByClass(jobconf.New(), codec.BZip2)
	if err != nil {
		t.Fatal(err)
	}
	for seed := range inputRounds(8) {
		random := rand.New(rand.NewPCG(5, uint64(seed)))
		p := props{bufferSizeProperty: fmt.Sprint([]int{2, 4096}[random.IntN(2)])}
		pieces := []string{"x", "\r", "\r", "\n", "\uFEFF"}
		if delimiter := []string{"", "ab", "", "aab"}[seed%4]; delimiter != "" {
			p[delimiterProperty], pieces = delimiter, []string{"a", "a", "b", "x", delimiter}
		}
		if random.IntN(4) == 0 {
			p[maxLineProperty] = "4"
		}
		var packed []byte
		borders := []int{1, 4, 5}
		for range 4 {
			borders = append(borders, len(packed)+4, len(packed)+5)
			packed = append(packed, ourCompress(t, bzip2, drawPieces(random, random.IntN(6), pieces...))...)
		}
		inputCase{format: textInput, props: p, path: tempFile(t, "in.bz2", packed), ranges: atBorders(len(packed), borders...), roughBytes: true}.check(t)
	}
}

func TestSequenceFileInput(t *testing.T) {
	random := rand.New(rand.NewPCG(6, 0))
	var records [][]byte
	for i := range 300 {
		records = append(records, writable.VarLong.AppendSerialized(nil, writable.AppendVLong(nil, int64(i*i-500))),
			writable.Text.AppendSerialized(nil, drawPieces(random, random.IntN(60), "a", "é", "\xff", "text")))
	}
	for _, c := range [][2]string{
		{"NONE", ""}, {"RECORD", codec.Default}, {"RECORD", codec.Snappy}, {"BLOCK", codec.Gzip}, {"BLOCK", codec.Lz4}, {"BLOCK", codec.BZip2},
	} {
		file := sequenceFile{KeyClass: writable.VarLong.Class, ValueClass: writable.Text.Class, Compression: c[0], Codec: c[1], SyncEvery: 60}
		data := file.bytes(t, records)
		sync := data[len(data)-seqfile.SyncSize:]
		if c[0] == "BLOCK" {
			sync = data[bytes.Index(data, []byte("\x00\x00\x00\x00"))+4:][:16]
			sync = append([]byte("\xff\xff\xff\xff"), sync...)
		}
		header := bytes.Index(data, sync[4:]) + 16
		second := header + 1 + bytes.Index(data[header+1:], sync)
		ranges := atBorders(len(data), 1, header, header+1, second, second+1, len(data)-seqfile.SyncSize, len(data)/2)
		path := tempFile(t, "in", data)
		inputCase{format: sequenceInput, path: path, ranges: ranges}.check(t)
		for _, format := range []inputFormat{sequenceInput, sequenceAsText, sequenceAsBinary} {
			inputCase{format: format, path: path, ranges: [][2]int{{0, len(data)}, {0, second}}}.check(t)
		}
	}
}

func TestJavaReadsOurSequenceFiles(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 0))
	types := record.Types{Key: writable.Text, Value: writable.Bytes}
	var bare, serialized [][]byte
	for i := range 200 {
		key, value := drawPieces(random, i%5, "k", "é"), drawPieces(random, i*i%1000, "some", "\x00")
		bare = append(bare, key, value)
		serialized = append(serialized, types.Key.AppendSerialized(nil, key), types.Value.AppendSerialized(nil, value))
	}
	write := func(options seqfile.Options) []byte {
		var file bytes.Buffer
		options.Types, options.BlockSize = types, 50_000
		w := seqfile.NewWriter(&file, options)
		for pair := range slices.Chunk(bare, 2) {
			if err := w.Write(pair[0], pair[1]); err != nil {
				t.Fatal(err)
			}
		}
		if err := w.Close(); err != nil {
			t.Fatal(err)
		}
		return file.Bytes()
	}

	withoutMark := func(file []byte) []byte {
		return bytes.ReplaceAll(file, file[bytes.Index(file, make([]byte, 6))+6:][:16], []byte("mark"))
	}
	java := sequenceFile{KeyClass: types.Key.Class, ValueClass: types.Value.Class}.bytes(t, serialized)
	if !bytes.Equal(withoutMark(write(seqfile.Options{})), withoutMark(java)) {
		t.Error("an uncompressed file differs from Java's in more than its mark")
	}
	for _, class := range []string{codec.Default, codec.Gzip, codec.Snappy, codec.Lz4, codec.BZip2} {
		for _, compression := range []seqfile.Compression{seqfile.Record, seqfile.Block} {
			c, _ := codec.ByClass(jobconf.New(), class)
			file := write(seqfile.Options{Compression: compression, Codec: c})
			got := probeFields(t, "ReadInput", nil, "format="+sequenceInput.oldClass, "path="+tempFile(t, "in", file), fmt.Sprint("range=0,", len(file)))
			if !bytes.Equal(got[0], slices.Concat(serialized...)) {
				t.Errorf("%s, compression %d: Java reads %.200q", class, compression, got[0])
			}
		}
	}
}

func TestSplitsOfAJob(t *testing.T) {
	dir := t.TempDir()
	for name, lines := range map[string]int{
		"a": 1000, "b,c": 111, "empty": 0, "d.gz": 500, "e.bz2": 600, "big": 40_000, "_hidden": 5, ".hidden": 5, "sub/data": 70, "sub/_logs/f": 9, "sub/deep/g": 3,
	} {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, bytes.Repeat([]byte("a line\r\n"), lines), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	const prefix = "mapreduce.input.fileinputformat."
	named := props{prefix + "inputdir": fmt.Sprintf(`%[1]s/a,%[1]s/b\,c,%[1]s/{e*\,d.gz},%[1]s/sub/deep,%[1]s/[_a]*,`, dir)}
	whole := props{prefix + "inputdir": dir, "fixedlengthinputformat.record.length": "8", "mapreduce.input.lineinputformat.linespermap": "4000"}
	small := props{prefix + "split.maxsize": "3000", "mapreduce.job.maps": "90"}
	recursive := props{prefix + "input.dir.recursive": "true"}
	for _, c := range []struct {
		format inputFormat
		props  props
	}{
		{textInput, named},
		{textInput, named.With(small, props{prefix + "split.minsize": "810"})},
		{textInput, whole.With(small, recursive)},
		{textInput, whole.With(props{prefix + "input.dir.nonrecursive.ignore.subdirs": "true"})},
		{fixedInput, whole.With(small, recursive)},
		{sequenceInput, whole.With(small)},
		{nLineInput, whole.With(recursive)},
		{nLineInput, named.With(props{"mapreduce.input.lineinputformat.linespermap": "111"})},
		{combineInput, named},
		{combineInput, named.With(small)},
		{combineInput, named.With(props{prefix + "split.minsize.per.node": "10"})},
	} {
		c.format.eachAPI(t, c.props, func(class string, ours hdfsinput.Format, files *fsys.Files) {
			conf := inputConf(c.props.With(props{"mapreduce.job.dir": t.TempDir()}))
			java := probeFields(t, "ReadInput", nil, jobArgs(c.props, "format="+class, "submit="+conf.Get("mapreduce.job.dir", ""))...)
			var want, got []string
			for task, text := range java {
				want = append(want, string(text))
				if split, err := hdfsinput.SplitOfTask(files, conf, task); err != nil || split.String() != want[task] {
					t.Fatalf("%s: the split of map %d is %s, %v; want %s", class, task, split, err, text)
				}
			}
			splits, err := ours.Splits(conf, files)
			for _, split := range splits {
				got = append(got, split.String())
			}
			// Java lists a local folder in the file system's own order.
			slices.Sort(got)
			if slices.Sort(want); err != nil || !slices.Equal(got, want) {
				t.Errorf("%s %v: %v\n got %q\nwant %q", class, c.props, err, got, want)
			}
		})
	}
}

func TestCombinedSplitInAMap(t *testing.T) {
	plain := tempFile(t, "plain", "\uFEFFone\r\ntwo\nthree\nfour")
	split := slices.Concat(fileRange(plain, 9, 5), wholeFile(tempFile(t, "empty", "")), fileRange(plain, 0, 9),
		wholeFile(tempFile(t, "packed.bz2", javaCompress(t, codec.BZip2, nil, []byte("five\nsix")))))
	for _, p := range []props{
		{"mapred.input.format.class": combineInput.oldClass},
		{"mapreduce.job.inputformat.class": combineInput.newClass, "mapred.mapper.new-api": "true"},
		// A command sees the first range.
		streamingProps(t, "-inputformat", combineInput.oldClass, "-mapper", "sh -c 'cat; echo at $map_input_file $map_input_start $map_input_length'"),
	} {
		sameMap(t, mapCase{Props: p, Split: split})
	}
}

func TestSplitReadInParts(t *testing.T) {
	var text []byte
	for i := range 3000 {
		text = fmt.Appendf(text, "%3000d\r\n", i)
	}
	sameMap(t, mapCase{Split: fileRange(tempFile(t, "in", text), 1234, 8_500_000), Threads: 2})
}
