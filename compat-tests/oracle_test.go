//go:build compat

package compat

import (
	"path/filepath"
	"strings"
	"testing"

	"gochild/internal/counters"
	"gochild/internal/oracle"
)

// The comparison must itself be able to fail, so it is tried on pairs of Java's own outputs.
func TestOracleTellsOutputsApart(t *testing.T) {
	pairs := props{
		"mapred.input.format.class":      "org.apache.hadoop.mapred.KeyValueTextInputFormat",
		"mapreduce.job.output.key.class": "org.apache.hadoop.io.Text",
		"mapreduce.task.io.sort.mb":      "1",
	}
	secret := props{"mapreduce.job.encrypted-intermediate-data": "true", "mapreduce.map.output.compress": "true"}
	sums := props{
		"mapred.mapper.class":              "org.apache.hadoop.mapred.lib.TokenCountMapper",
		"mapred.combiner.class":            "org.apache.hadoop.mapred.lib.LongSumReducer",
		"mapreduce.map.combine.minspills":  "100",
		"mapreduce.job.output.value.class": "org.apache.hadoop.io.LongWritable",
	}
	xs, ys := strings.Repeat("k\tx\n", 40000), strings.Repeat("k\ty\n", 40000)
	for _, c := range []struct {
		extra      props
		java, ours string
		want       oracle.Comparison
	}{
		{nil, "a\t1\nb\t2\n", "b\t2\na\t1\n", oracle.Comparison{Verdict: oracle.Identical}},
		{nil, "a\t1\na\t2\n", "a\t2\na\t1\n", oracle.Comparison{Verdict: oracle.SameRecords}},
		{secret, "a\t1\n", "a\t1\n", oracle.Comparison{Verdict: oracle.SameRecords}},
		{sums, xs + ys, strings.Repeat("k\tx\nk\ty\n", 40000), oracle.Comparison{Verdict: oracle.SameRecords}},
		{sums, xs + ys, xs + ys[4:], oracle.Comparison{Verdict: oracle.Different, Where: `partition 0 after combining, record 1: Java has ("y", "40000"), gochild ("y", "39999")`}},
		{secret, "a\t1\nb\t2\n", "a\t2\nb\t1\n", oracle.Comparison{Verdict: oracle.Different, Where: `partition 0, record 0: Java has ("a", "1"), gochild ("a", "2")`}},
		{nil, "a\t1\nb\t2\n", "a\t1\n", oracle.Comparison{Verdict: oracle.Different, Where: `partition 0, record 1: Java has ("b", "2"), gochild no more records`}},
	} {
		job := oracle.Job{Conf: tempFile(t, "job.xml", pairs.With(c.extra).XML()), SpillKeyFile: tempFile(t, "key", "0123456789abcdef")}
		javaDir, ourDir := t.TempDir(), t.TempDir()
		counts, _, err := jvm(t).Map(job, wholeFile(tempFile(t, "in", c.java)), javaDir)
		if err != nil {
			t.Fatal(err)
		}
		if _, _, err := jvm(t).Map(job, wholeFile(tempFile(t, "in", c.ours)), ourDir); err != nil {
			t.Fatal(err)
		}
		if got, err := jvm(t).CompareOutputs(job, javaDir, ourDir, counts); err != nil || got != c.want {
			t.Errorf("%.20q against %.20q: %v, %v; want %v", c.java, c.ours, got, err, c.want)
		}
	}
}

func TestOracleTellsPartFilesApart(t *testing.T) {
	const text, gzip = "org.apache.hadoop.io.Text", "org.apache.hadoop.io.compress.GzipCodec"
	sequence := func(value string) []byte {
		return sequenceFile{KeyClass: text, ValueClass: text, Compression: "BLOCK"}.bytes(t, [][]byte{[]byte("\x01k"), []byte("\x01" + value)})
	}
	for _, c := range []struct {
		name       string
		java, ours []byte
		want       oracle.Verdict
	}{
		{"part", []byte("a"), []byte("a"), oracle.Identical},
		{"part", []byte("a"), []byte("ab"), oracle.Different},
		{"part", sequence("a"), sequence("a"), oracle.SameRecords},
		{"part", sequence("a"), sequence("b"), oracle.Different},
		{"part.gz", javaCompress(t, gzip, nil, []byte("ab")), append(javaCompress(t, gzip, nil, []byte("a")), javaCompress(t, gzip, nil, []byte("b"))...), oracle.SameRecords},
	} {
		got, err := jvm(t).CompareParts(oracle.Job{}, filepath.Dir(tempFile(t, c.name, c.java)), filepath.Dir(tempFile(t, c.name, c.ours)))
		if err != nil || got.Verdict != c.want {
			t.Errorf("%q against %q: %v, %v; want %v", c.java, c.ours, got, err, c.want)
		}
	}
}

func TestOracleRunsStreaming(t *testing.T) {
	in, out := tempFile(t, "in", "b a\nb\n"), filepath.Join(t.TempDir(), "out")
	counts, err := javaStreaming(t, "-input", in, "-output", out, "-mapper", "cat", "-reducer", "wc -l")
	if err != nil {
		t.Fatal(err)
	}
	if got := string(readFile(t, out, "part-00000")); got != "2\t\n" || counts.Get(counters.MapInputRecords) != 2 {
		t.Errorf("whole job: %q, %v", got, counts)
	}

	out = t.TempDir()
	job := oracle.Job{Conf: tempFile(t, "job.xml", streamingProps(t, "-mapper", "tr a-z A-Z", "-numReduceTasks", "0").XML())}
	if _, _, err := jvm(t).Map(job.WritingTo(out), wholeFile(in), t.TempDir()); err != nil {
		t.Fatal(err)
	}
	if got := string(readFile(t, out, "part-00000")); got != "B A\t\nB\t\n" {
		t.Errorf("map with no reducer: %q", got)
	}
}
