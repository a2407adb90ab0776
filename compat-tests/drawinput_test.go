//go:build compat

package compat

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"

	"gochild/hdfsinput"
	"gochild/internal/writable"
)

func (d *drawnTask) setInput(oldClass, newClass string) {
	d.setClass("mapred.input.format.class", oldClass, "mapreduce.job.inputformat.class", "lib.input."+newClass)
}

// drawInput sets the input format, the split and the types that the mapper reads.
func (d *drawnTask) drawInput() {
	if d.oneIn(4) {
		size := drawOne(d, 4096, 65536)
		d.set("io.compression.codec.snappy.buffersize", size)
		d.set("io.compression.codec.lz4.buffersize", size)
	}
	d.key, d.value = writable.Long, writable.Text
	switch d.IntN(13) {
	case 0, 1, 2:
		d.addText(d.drawLines(d.drawLineEnds()...))
	case 3, 4:
		d.setInput("KeyValueTextInputFormat", "KeyValueTextInputFormat")
		d.key = writable.Text
		d.addText(d.drawLines(d.drawLineEnds()...))
	case 5:
		d.setInput("KeyValueTextInputFormat", "KeyValueTextInputFormat")
		d.set("mapreduce.input.keyvaluelinerecordreader.key.value.separator", "|")
		d.key, d.fielded = writable.Text, true
		d.addText(d.drawFieldedLines())
	case 6:
		d.setInput("lib.NLineInputFormat", "NLineInputFormat")
		d.addFile("in", d.drawLines("\n", "\r\n"), true)
	case 7:
		d.setInput("lib.CombineTextInputFormat", "CombineTextInputFormat")
		files, ends := 1+d.IntN(4), d.drawLineEnds()
		d.bytes /= files
		for range files {
			d.addText(d.drawLines(ends...))
		}
		d.bytes *= files
	case 8:
		length := drawOne(d, 7, 100, 1000)
		d.setInput("FixedLengthInputFormat", "FixedLengthInputFormat")
		d.set("fixedlengthinputformat.record.length", length)
		d.value = writable.Bytes
		d.addFile("in", d.randomBytes(d.bytes/length*length), true)
	case 9:
		d.newAPI, d.key = true, writable.Text
		d.set("mapreduce.job.inputformat.class", "org.apache.hadoop.examples.terasort.TeraInputFormat")
		d.addFile("in", d.randomBytes(d.bytes/100*100), true)
	default:
		d.drawSequenceFile()
	}
}

// addFile adds a file to the split: all of it, or sometimes a part.
func (d *drawnTask) addFile(name string, data []byte, splittable bool) {
	start, end := 0, len(data)
	if splittable && d.oneIn(2) {
		start = d.IntN(len(data)/2 + 1)
	}
	if splittable && d.oneIn(2) {
		end -= d.IntN(end - start + 1)
	}
	d.Split = append(d.Split, hdfsinput.Range{Path: tempFile(d.t, name, data), Start: int64(start), Length: int64(end - start)})
}

func (d *drawnTask) addText(text []byte) {
	if len(text) == 0 || !d.oneIn(3) {
		d.addFile("in", text, true)
		return
	}
	class, suffix := d.drawCodec()
	d.addFile("in"+suffix, javaCompress(d.t, class, d.Props, text), suffix == ".bz2")
}

func (d *drawnTask) drawLineEnds() []string {
	if d.oneIn(8) {
		d.set("mapreduce.input.linerecordreader.line.maxlength", drawOne(d, 10, 60))
	}
	if d.oneIn(6) {
		delimiter := drawOne(d, "|", "+++", "abab")
		d.set("textinputformat.record.delimiter", delimiter)
		return []string{delimiter, delimiter, "\n"}
	}
	return drawOne(d, []string{"\n"}, []string{"\n"}, []string{"\r\n"}, []string{"\n", "\r", "\r\n"})
}

func (d *drawnTask) randomBytes(n int) []byte {
	b := make([]byte, n)
	for i := range b {
		b[i] = byte(d.Uint32())
	}
	return b
}

// drawWords returns a source of words, of one of the kinds that a sort treats differently.
func (d *drawnTask) drawWords() func() []byte {
	letters := drawOne(d, "abcdefghijklmnopqrstuvwxyz0123456789", "ab", "a\x00\x01", "az\x7f\x80\xc3\xa9\xe2\x82\xac\xf0\x9f\x98\xff")
	prefix := drawOne(d, "", "", "", "http://example.org/common/prefix/")
	longest := drawOne(d, 3, 9, 9, 18, 300)
	fresh := func() []byte {
		word := []byte(prefix)
		for range 1 + d.IntN(longest) {
			word = append(word, letters[d.IntN(len(letters))])
		}
		return word
	}
	switch n := 0; d.IntN(6) {
	case 0:
		return fresh
	case 1:
		step := drawOne(d, 1, -1)
		return func() []byte { n += step; return fmt.Appendf(nil, "%s%d", prefix, 50_000_000+n) }
	}
	vocabulary := make([][]byte, drawOne(d, 1, 5, 300, 30_000))
	for i := range vocabulary {
		vocabulary[i] = fresh()
	}
	return func() []byte { return vocabulary[d.IntN(1+d.IntN(len(vocabulary)))] }
}

// oversized returns more bytes than the smallest sort buffer holds, now and then in a large input.
func (d *drawnTask) oversized(records int) []byte {
	if d.bytes < 1_000_000 || !d.oneIn(2*records) {
		return nil
	}
	d.oversizedCount++
	return bytes.Repeat([]byte("large"), drawOne(d, 110_000, 220_000))
}

func (d *drawnTask) drawLines(ends ...string) []byte {
	var text []byte
	if d.oneIn(8) {
		text = []byte("\uFEFF")
	}
	word, mostWords := d.drawWords(), drawOne(d, 2, 4, 20)
	for len(text) < d.bytes {
		for i := range d.IntN(mostWords + 1) {
			if i > 0 {
				text = append(text, drawOne(d, " ", " ", "\t", "\t", "  ", "\f")...)
			}
			text = append(text, word()...)
		}
		text = append(append(text, d.oversized(30_000)...), drawOne(d, ends...)...)
	}
	if d.oneIn(4) {
		text = append(text, word()...)
	}
	return text
}

func (d *drawnTask) drawFieldedLines() []byte {
	var text []byte
	word, numbers := d.drawWords(), drawOne(d, 3, 1000, math.MaxInt32)
	for n := 0; len(text) < d.bytes; n++ {
		text = fmt.Appendf(text, "%s\t%d\t%s|%d\n", word(), d.IntN(numbers)-numbers/3, word(), n)
	}
	return text
}

func (d *drawnTask) drawSequenceFile() {
	types := []*writable.Type{
		writable.Text, writable.Text, writable.Bytes, writable.Null, writable.Boolean, writable.Byte, writable.Short,
		writable.Int, writable.Long, writable.VInt, writable.VarLong, writable.Float, writable.Double,
	}
	d.key, d.value = drawOne(d, types...), drawOne(d, append(types, writable.Int, writable.Long, writable.Long)...)
	file := sequenceFile{
		KeyClass: d.key.Class, ValueClass: d.value.Class, Compression: drawOne(d, "NONE", "NONE", "RECORD", "BLOCK"),
		SyncEvery: drawOne(d, 0, 20, 1000), Props: d.Props,
	}
	// Gzip needs libhadoop in a SequenceFile of some releases, and bzip2 is slow to start for each record.
	file.Codec = "org.apache.hadoop.io.compress." + drawOne(d, "DefaultCodec", "SnappyCodec", "Lz4Codec")
	size := d.bytes
	if file.Compression == "RECORD" {
		size = min(size, 40_000)
	}
	key, value := d.drawValues(d.key), d.drawValues(d.value)
	var records [][]byte
	for size > 0 {
		k, v := d.key.AppendSerialized(nil, key()), d.value.AppendSerialized(nil, value())
		records, size = append(records, k, v), size-len(k)-len(v)-16
	}
	d.addFile("in", file.bytes(d.t, records), true)

	format := drawOne(d, "", "", "", "", "AsText", "AsBinary")
	switch format {
	case "AsText":
		d.key, d.value = writable.Text, writable.Text
	case "AsBinary":
		d.key, d.value = writable.Bytes, writable.Bytes
	}
	class := "SequenceFile" + format + "InputFormat"
	d.setInput(class, class)
}

// drawValues returns a source of bare values.
func (d *drawnTask) drawValues(t *writable.Type) func() []byte {
	shift := drawOne(d, 0, 32, 50, 61)
	number := func() int64 { return int64(d.Uint64()) >> shift }
	decimal := func() float64 {
		return drawOne(d, float64(number()), float64(number())/8, 0, math.Copysign(0, -1), math.Inf(1), math.Inf(-1), math.NaN())
	}
	switch t {
	case writable.Text, writable.Bytes:
		word := d.drawWords()
		return func() []byte {
			if large := d.oversized(60_000); large != nil || d.oneIn(50) {
				return large
			}
			return word()
		}
	case writable.Boolean:
		return func() []byte { return []byte{byte(d.IntN(2))} }
	case writable.VInt:
		return func() []byte { return writable.AppendVLong(nil, int64(int32(number()))) }
	case writable.VarLong:
		return func() []byte { return writable.AppendVLong(nil, number()) }
	case writable.Float:
		return func() []byte { return writable.AppendFloat(nil, float32(decimal())) }
	case writable.Double:
		return func() []byte { return writable.AppendDouble(nil, decimal()) }
	}
	return func() []byte { return binary.BigEndian.AppendUint64(nil, uint64(number()))[8-t.Size:] }
}
