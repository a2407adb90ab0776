//go:build compat

package compat

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"gochild/internal/codec"
	"gochild/internal/counters"
	"gochild/internal/writable"
)

var (
	firstSeed = flag.Uint64("seed", 1, "the first seed of TestDifferential")
	caseCount = flag.Uint64("cases", 200, "how many seeds TestDifferential tries")
	drawFor   = flag.Duration("for", 0, "try seeds for this long, in place of -cases")
)

// TestDifferential draws whole map tasks at random, and compares each with Java's.
//
//	go test -tags compat ./compat-tests -run TestDifferential -seed 17 -cases 1
//	go test -tags compat ./compat-tests -run TestDifferential -seed 1000 -for 3h -timeout 0
func TestDifferential(t *testing.T) {
	start := time.Now()
	for n := uint64(0); time.Since(start) < *drawFor || *drawFor == 0 && n < *caseCount; n++ {
		t.Run(fmt.Sprint("seed=", *firstSeed+n), func(t *testing.T) {
			d := drawTask(t, *firstSeed+n)
			ours := sameMap(t, d.mapCase).Ours.Counters
			// As in Java, a record that is larger than the buffer may pass the combiner by.
			if seen, all := ours.Get(counters.CombineInputRecords), ours.Get(counters.MapOutputRecords); d.combiner() != "" && seen < all-d.oversizedCount {
				t.Errorf("the combiner saw %d of %d records", seen, all)
			}
			for _, dir := range d.localDirs {
				if left, err := os.ReadDir(dir); err != nil || len(left) > 0 {
					t.Errorf("left in a local directory: %v, %v", left, err)
				}
			}
		})
	}
}

// drawnTask is a map task in the making. Each step picks among what suits the earlier ones.
type drawnTask struct {
	mapCase
	*rand.Rand
	t      *testing.T
	newAPI bool
	// bytes is about the size of the input.
	bytes      int
	key, value *writable.Type
	// fielded says that each key has three fields, of which the second is a number in its
	// shortest form. KeyFieldBasedComparator is consistent on those.
	fielded        bool
	localDirs      []string
	oversizedCount int64
}

func drawTask(t *testing.T, seed uint64) *drawnTask {
	d := &drawnTask{t: t, Rand: rand.New(rand.NewPCG(seed, 0)), mapCase: mapCase{Props: props{}}}
	d.newAPI = d.oneIn(2)
	d.bytes = drawOne(d, 0, 30, 2000, 2000, 40_000, 40_000, 300_000, 1_500_000, 3_000_000)
	d.Threads = drawOne(d, 1, 2, 2, 3, 8)
	d.drawInput()
	d.drawMapper()
	d.set("mapred.mapper.new-api", d.newAPI)
	d.set("mapreduce.job.output.key.class", d.key.Class)
	d.set("mapreduce.job.output.value.class", d.value.Class)
	if d.oneIn(15) {
		d.set("mapreduce.job.reduces", 0)
		return d
	}
	d.drawPartitions()
	d.drawCombiner(d.drawOrder())
	d.drawBuffer()
	d.drawStorage()
	return d
}

func drawOne[T any](d *drawnTask, choices ...T) T { return choices[d.IntN(len(choices))] }

func (d *drawnTask) oneIn(n int) bool { return d.IntN(n) == 0 }

func (d *drawnTask) set(property string, value any) { d.Props[property] = fmt.Sprint(value) }

// setClass names a stock class, given below org.apache.hadoop.mapred and below org.apache.hadoop.mapreduce.
func (d *drawnTask) setClass(oldProperty, oldClass, newProperty, newClass string) {
	if d.newAPI {
		d.set(newProperty, "org.apache.hadoop.mapreduce."+newClass)
	} else {
		d.set(oldProperty, "org.apache.hadoop.mapred."+oldClass)
	}
}

func (d *drawnTask) setMapper(oldClass, newClass string) {
	d.setClass("mapred.mapper.class", oldClass, "mapreduce.job.map.class", newClass)
}

func (d *drawnTask) drawMapper() {
	text := d.value == writable.Text
	switch choice := d.IntN(10); {
	case d.fielded:
	case choice < 3 && text:
		d.setMapper("lib.TokenCountMapper", "lib.map.TokenCounterMapper")
		d.key, d.value = writable.Text, writable.Long
		if d.newAPI {
			d.value = writable.Int
			if d.oneIn(2) {
				d.set("mapreduce.job.map.class", "org.apache.hadoop.examples.WordCount$TokenizerMapper")
			}
		}
	case choice == 3 && text:
		d.setMapper("lib.RegexMapper", "lib.map.RegexMapper")
		d.set("mapreduce.mapper.regex", drawOne(d, "[a-m]+", "a[b-z]", "([0-9])[0-9]+", "no such thing"))
		d.key, d.value = writable.Text, writable.Long
	case choice == 4 && text:
		d.setMapper("lib.FieldSelectionMapReduce", "lib.fieldsel.FieldSelectionMapper")
		d.set("mapreduce.fieldsel.data.field.separator", drawOne(d, "\t", " "))
		d.set("mapreduce.fieldsel.map.output.key.value.fields.spec", drawOne(d, "1:0", "0,2:1-", "1-2:0,3"))
		d.key, d.value = writable.Text, writable.Text
	case choice == 5 && text && !d.newAPI:
		d.set("mapred.mapper.class", "org.apache.hadoop.streaming.PipeMapper")
		d.set("mapred.map.runner.class", "org.apache.hadoop.streaming.PipeMapRunner")
		d.set("stream.map.streamprocessor", "cat")
		d.set("stream.num.map.output.key.fields", 1+d.IntN(2))
		d.key, d.value = writable.Text, writable.Text
	case choice < 8:
		d.setMapper("lib.InverseMapper", "lib.map.InverseMapper")
		d.key, d.value = d.value, d.key
	}
}

func (d *drawnTask) drawPartitions() {
	d.set("mapreduce.job.reduces", drawOne(d, 1, 1, 2, 3, 7, 16, 16, 61))
	setPartitioner := func(class string) {
		d.setClass("mapred.partitioner.class", "lib."+class, "mapreduce.job.partitioner.class", "lib.partition."+class)
	}
	switch choice := d.IntN(8); {
	case choice == 0 && d.key == writable.Text, choice < 4 && d.fielded:
		setPartitioner("KeyFieldBasedPartitioner")
		d.set("mapreduce.partition.keypartitioner.options", drawOne(d, "-k1,1", "-k1.1,1.2", "-k2", "-k3,3 -k1,1"))
	case choice == 1 && (d.key == writable.Text || d.key == writable.Bytes):
		setPartitioner("BinaryPartitioner")
		d.set("mapreduce.partition.binarypartitioner.left.offset", d.IntN(3))
		d.MayFail = true // on an empty key
	case choice == 2 && d.key == writable.Text:
		setPartitioner("TotalOrderPartitioner")
		var borders [][]byte
		for _, border := range []string{"c", "http://example.org/common/prefix/m", "m", "\xc3"} {
			borders = append(borders, writable.Text.AppendSerialized(nil, []byte(border)), nil)
		}
		file := sequenceFile{KeyClass: d.key.Class, ValueClass: writable.Null.Class}.bytes(d.t, borders)
		d.set("mapreduce.totalorderpartitioner.path", tempFile(d.t, "borders", file))
		d.set("mapreduce.job.reduces", len(borders)/2+1)
	}
}

// drawOrder reports whether keys that differ may compare equal.
func (d *drawnTask) drawOrder() bool {
	const property = "mapreduce.job.output.key.comparator.class"
	switch {
	case d.key == writable.Long && d.oneIn(3):
		d.set(property, "org.apache.hadoop.io.LongWritable$DecreasingComparator")
	case d.fielded && !strings.Contains(d.Props["mapred.partitioner.class"]+d.Props["mapreduce.job.partitioner.class"], "TotalOrder"):
		d.setClass(property, "lib.KeyFieldBasedComparator", property, "lib.partition.KeyFieldBasedComparator")
		d.set("mapreduce.partition.keycomparator.options", drawOne(d, "-k2,2n", "-k2,2nr -k1,1", "-k3,3r -k2,2n", "-k1.1,1.1", "-k1,2", "-r"))
		return true
	}
	return false
}

func (d *drawnTask) drawCombiner(ties bool) {
	setCombiner := func(oldClass, newClass string) {
		d.setClass("mapred.combiner.class", oldClass, "mapreduce.job.combine.class", newClass)
	}
	switch {
	case d.oneIn(3):
	case d.value == writable.Long && !ties:
		setCombiner("lib.LongSumReducer", "lib.reduce.LongSumReducer")
	case d.value == writable.Int && d.newAPI && !ties:
		setCombiner("", "lib.reduce.IntSumReducer")
	case d.oneIn(4):
		setCombiner("lib.IdentityReducer", "Reducer")
	}
}

func (d *drawnTask) drawBuffer() {
	d.set("mapreduce.task.io.sort.mb", drawOne(d, 1, 1, 1, 1, 2, 5, 100))
	if d.oneIn(2) {
		d.set("mapreduce.task.io.sort.factor", drawOne(d, 2, 3, 100))
	}
	if d.oneIn(2) {
		d.set("mapreduce.map.combine.minspills", drawOne(d, 0, 1, 2, 100))
	}
	if d.oneIn(3) {
		d.set("mapreduce.task.index.cache.limit.bytes", drawOne(d, 0, 100))
	}
	if d.oneIn(5) {
		d.set("mapreduce.map.sort.spill.percent", drawOne(d, 0.5, 0.95))
	}
	for range d.IntN(4) {
		d.localDirs = append(d.localDirs, d.t.TempDir())
		d.set("mapreduce.cluster.local.dir", strings.Join(d.localDirs, ","))
	}
}

// drawCodec returns a codec's class and suffix.
func (d *drawnTask) drawCodec() (class, suffix string) {
	codecs := [][2]string{{"DefaultCodec", ".deflate"}, {"GzipCodec", ".gz"}, {"SnappyCodec", ".snappy"}, {"Lz4Codec", ".lz4"}, {"BZip2Codec", ".bz2"}}
	if d.bytes > 500_000 {
		codecs = slices.Delete(codecs, 4, 5) // bzip2 would take most of the test's time
	}
	drawn := drawOne(d, codecs...)
	return "org.apache.hadoop.io.compress." + drawn[0], drawn[1]
}

func (d *drawnTask) drawStorage() {
	if d.oneIn(2) {
		class, _ := d.drawCodec()
		d.set("mapreduce.map.output.compress", true)
		d.set("mapreduce.map.output.compress.codec", class)
		if d.oneIn(6) {
			d.set("mapreduce.map.output.compress.codec", codec.ZStandard)
			d.JavaProps = props{"mapreduce.map.output.compress.codec": "io.airlift.compress.zstd.ZstdCodec"}
		}
	}
	if d.oneIn(3) {
		d.SpillKey = d.randomBytes(drawOne(d, 16, 32))
		d.set("mapreduce.job.encrypted-intermediate-data", true)
		d.set("mapreduce.job.encrypted-intermediate-data-key-size-bits", 8*len(d.SpillKey))
	}
}
