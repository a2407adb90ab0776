//go:build compat

package cluster

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// The job is encrypted and compressed, and its partitioner decodes keys that are not valid UTF-8.
func TestEveryMixOfJavaAndGoGivesTheSameOutput(t *testing.T) {
	t.Parallel()
	c := Shared(t)
	in, random := c.TempDir(), rand.New(rand.NewPCG(6, 6))
	stems := []string{"k", "é", "\xe9", "\xf0\x9f", "\xed\xa0\x80", "😀", "\xc0\x80"}
	// gochild leaves the .lzo file to the JVM, which has no such codec and reads it as text.
	for _, name := range []string{"a.txt", "b.txt", "c.lzo"} {
		var text strings.Builder
		for range 30_000 {
			fmt.Fprintf(&text, "%s%s%d\n", stems[random.IntN(len(stems))], stems[random.IntN(len(stems))], random.IntN(400))
		}
		if c.Put(t, in+"/mixed/"+name, []byte(text.String())); name == "c.lzo" {
			name = "c.txt"
		}
		c.Put(t, in+"/plain/"+name, []byte(text.String()))
	}
	job := func(folder, out string) Job {
		return c.Streaming("-input", in+"/"+folder, "-output", out, "-mapper", "cat", "-reducer", "uniq -c", "-cmdenv", "LC_ALL=C",
			"-numReduceTasks", "2", "-partitioner", "org.apache.hadoop.mapred.lib.KeyFieldBasedPartitioner",
		).With(0, "mapreduce.partition.keypartitioner.options=-k1,1", "mapreduce.job.encrypted-intermediate-data=true",
			"mapreduce.map.output.compress=true", "mapreduce.map.output.compress.codec=org.apache.hadoop.io.compress.SnappyCodec")
	}
	javaOut := c.TempDir()
	java := c.Run(t, job("plain", javaOut))
	want := c.Parts(t, javaOut)
	check := func(t *testing.T, result *Result, out string) {
		t.Helper()
		if diff := cmp.Diff(want, c.Parts(t, out)); diff != "" {
			t.Errorf("the output differs from Java's: %.2000s", diff)
		}
		for _, name := range []string{
			"REDUCE_INPUT_GROUPS", "REDUCE_INPUT_RECORDS", "REDUCE_OUTPUT_RECORDS", "SHUFFLED_MAPS", "MERGED_MAP_OUTPUTS", "BYTES_WRITTEN",
		} {
			if got, want := result.Counters[name], java.Counters[name]; got != want || want == 0 {
				t.Errorf("%s is %d, and Java's %d", name, got, want)
			}
		}
		// Both count the segments as stored, but only the maps count the 24 bytes of padding in each.
		if got, want := result.Counters["REDUCE_SHUFFLE_BYTES"], result.Counters["MAP_OUTPUT_MATERIALIZED_BYTES"]-24*result.Counters["SHUFFLED_MAPS"]; got != want {
			t.Errorf("REDUCE_SHUFFLE_BYTES is %d, want %d", got, want)
		}
	}
	for name, native := range map[string]Tasks{"Go maps": Maps, "Go reduces": Reduces, "Go maps and reduces": Maps | Reduces} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			out := c.TempDir()
			check(t, c.Run(t, job("plain", out).With(native)), out)
		})
	}
	t.Run("some maps in each, shuffled to disk", func(t *testing.T) {
		t.Parallel()
		out := c.TempDir()
		mixed := job("mixed", out).With(Maps|Reduces, "mapreduce.reduce.shuffle.memory.limit.percent=0")
		mixed.Lenient = true
		result := c.Run(t, mixed)
		if maps, reduces := result.Counters["NATIVE_MAPS"], result.Counters["NATIVE_REDUCES"]; maps != 2 || reduces != 2 {
			t.Errorf("%d maps and %d reduces were native, want 2 of 3 and 2", maps, reduces)
		}
		check(t, result, out)
	})
}

func TestMapOnlyJobCommitsItsSideFiles(t *testing.T) {
	t.Parallel()
	c := Shared(t)
	in, out, script := c.TempDir(), c.TempDir(), filepath.Join(t.TempDir(), "side.sh")
	c.Put(t, in+"/words", []byte("b\t1\na\t2\n"))
	must(t, os.WriteFile(script, []byte(`#!/bin/sh
tee copy
exec "$JAVA_HOME/bin/java" -Xmx64m -XX:TieredStopAtLevel=1 org.apache.hadoop.fs.FsShell -D dfs.replication=1 -put copy "$mapreduce_task_output_dir/side" >&2
`), 0o755))
	job := c.Streaming("-input", in, "-output", out, "-mapper", "side.sh", "-reducer", "NONE").
		With(Maps, "mapreduce.job.maps=1", "mapreduce.map.memory.mb=2048") // room for the script's JVM
	job.Files = []string{script}
	c.Run(t, job)
	want := map[string]string{"_SUCCESS": "", "part-00000": "b\t1\na\t2\n", "side": "b\t1\na\t2\n"}
	if diff := cmp.Diff(want, c.Files(t, out, "*")); diff != "" {
		t.Error(diff)
	}
}
