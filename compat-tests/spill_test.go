//go:build compat

package compat

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"gochild/internal/counters"
	"gochild/internal/writable"
)

func keyValueJob() props {
	return props{
		"mapred.input.format.class":      "org.apache.hadoop.mapred.KeyValueTextInputFormat",
		"mapreduce.job.output.key.class": writable.Text.Class,
		"mapreduce.job.reduces":          "3",
	}
}

func encryptedJob() props {
	return keyValueJob().With(props{"mapreduce.job.encrypted-intermediate-data": "true", "mapreduce.task.io.sort.mb": "1"})
}

func distinctLines(n int) []byte {
	var text []byte
	for i := range n {
		text = fmt.Appendf(text, "%d\tplain text of record %d\n", i*7919%n, i)
	}
	return text
}

func TestSpillLargestBuffer(t *testing.T) {
	// Java would fill 2 GiB of heap to say the same, so it runs with its default.
	in := wholeFile(tempFile(t, "in", distinctLines(1000)))
	r := sameMap(t, mapCase{Props: keyValueJob(), Split: in})
	out := t.TempDir()
	if printed, err := gochildCommand(t, r.Job.With("mapreduce.task.io.sort.mb=2047").MapArgs(in, out)...).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, printed)
	}
	if !bytes.Equal(readFile(t, out, "file.out"), readFile(t, r.Java.Dir, "file.out")) {
		t.Error("io.sort.mb of 2047 gives other bytes")
	}
	sameMap(t, mapCase{Props: keyValueJob().With(props{"mapreduce.task.io.sort.mb": "2048"}), Split: in, Fails: true})
}

func TestSpillBlocksThatDoNotCompress(t *testing.T) {
	noise := make([]byte, 3_000_000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise) // it never fails
	in := wholeFile(tempFile(t, "in", noise))
	for _, codec := range []string{"SnappyCodec", "Lz4Codec"} {
		for _, buffer := range []string{"1024", "262144"} {
			sameMap(t, mapCase{Split: in, Props: props{
				"mapred.input.format.class":              "org.apache.hadoop.mapred.FixedLengthInputFormat",
				"fixedlengthinputformat.record.length":   "300000",
				"mapreduce.job.output.value.class":       writable.Bytes.Class,
				"mapreduce.task.io.sort.mb":              "1",
				"mapreduce.map.output.compress":          "true",
				"mapreduce.map.output.compress.codec":    "org.apache.hadoop.io.compress." + codec,
				"io.compression.codec.snappy.buffersize": buffer,
				"io.compression.codec.lz4.buffersize":    buffer,
			}})
		}
	}
}

func TestSpillEncryptedThroughMergePasses(t *testing.T) {
	const lines = 200_000
	r := sameMap(t, mapCase{
		Props: encryptedJob().With(props{"mapreduce.task.io.sort.factor": "2"}), SpillKey: []byte("sixteen byte key"),
		Split: wholeFile(tempFile(t, "in", distinctLines(lines))),
	})
	if spilled := r.Ours.Counters.Get(counters.SpilledRecords); spilled <= 2*lines {
		t.Errorf("%d records were spilled, so the merge had one pass", spilled)
	}
	if bytes.Contains(readFile(t, r.Ours.Dir, "file.out"), []byte("plain text")) {
		t.Error("file.out holds plain text")
	}
}

func TestSpillEncryptedWithNoKey(t *testing.T) {
	r := runBoth(t, mapCase{Props: encryptedJob(), Split: wholeFile(tempFile(t, "in", "a\tb\n"))})
	if r.Java.Err == nil || r.Ours.Err == nil {
		t.Errorf("Java: %v; gochild: %v", r.Java.Err, r.Ours.Err)
	}
	if left, _ := os.ReadDir(r.Ours.Dir); len(left) > 0 {
		t.Errorf("gochild wrote %s", filepath.Join(r.Ours.Dir, left[0].Name()))
	}
}

func TestSpillRecordsLargerThanTheBuffer(t *testing.T) {
	large := bytes.Repeat([]byte("x"), 1_200_000)
	text := fmt.Appendf(nil, "a\t1\na\t%s\na\t2\n%[1]s\t3\n%sa\t%[1]s\n", large, distinctLines(50_000))
	for _, job := range []props{keyValueJob(), encryptedJob().With(props{"mapred.combiner.class": "org.apache.hadoop.mapred.lib.IdentityReducer"})} {
		sameMap(t, mapCase{
			Props: job.With(props{"mapreduce.task.io.sort.mb": "1"}), SpillKey: []byte("sixteen byte key"),
			Split: wholeFile(tempFile(t, "in", text)),
		})
	}
}
