//go:build compat

package cluster

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// putProse writes three files of seeded words, some of them not UTF-8, and returns their folder.
func putProse(t *testing.T, c *Cluster) string {
	t.Helper()
	dir, random := c.TempDir(), rand.New(rand.NewPCG(1, 2))
	stems := []string{"w", "é", "caf\xe9", "😀", "\xf0\x9f"}
	for i, words := range []int{200_000, 1, 5_000} {
		var text strings.Builder
		for range words {
			fmt.Fprint(&text, stems[random.IntN(len(stems))], random.IntN(1+random.IntN(9000)), []string{" ", " ", "\t", "\n", "\r\n"}[random.IntN(5)])
		}
		c.Put(t, fmt.Sprint(dir, "/", i), []byte(text.String()))
	}
	return dir
}

func TestWordCountIsIdenticalToJavas(t *testing.T) {
	t.Parallel()
	c := Shared(t)
	in := putProse(t, c)
	run := func(t *testing.T, native Tasks, conf ...string) (*Result, map[string]string) {
		out := c.TempDir()
		result := c.Run(t, c.Example("wordcount", in, out).With(0, "mapreduce.job.reduces=2").With(native, conf...))
		return result, c.Parts(t, out)
	}
	java, want := run(t, 0)

	secret := []string{
		"mapreduce.job.encrypted-intermediate-data=true", "mapreduce.task.io.sort.mb=1",
		"mapreduce.map.output.compress=true",
	}
	for name, variant := range map[string]struct {
		native Tasks
		conf   []string
	}{
		"native maps":                       {Maps, nil},
		"encrypted and compressed spills":   {Maps, secret},
		"native reduces of the same spills": {Reduces, secret},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			result, got := run(t, variant.native, variant.conf...)
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("the output differs from Java's: %.2000s", diff)
			}
			compareCounters(t, result, java)
			for _, a := range result.Attempts {
				if a.Native() {
					checkNativeAttempt(t, result, a)
				}
			}
		})
	}
}

func checkNativeAttempt(t *testing.T, result *Result, a *Attempt) {
	t.Helper()
	t.Logf("%s took %v", a.ID, a.Time)
	if log := result.Log(a, "syslog"); a.IsMap() && !strings.Contains(log, "MapTask: Processing split: hdfs://") {
		t.Errorf("%s does not log its split:\n%s", a.ID, log)
	}
	for _, name := range []string{"PHYSICAL_MEMORY_BYTES", "VIRTUAL_MEMORY_BYTES"} {
		if a.Counters[name] == 0 {
			t.Errorf("%s has no %s", a.ID, name)
		}
	}
}

func compareCounters(t *testing.T, result, java *Result) {
	t.Helper()
	for _, name := range []string{
		"MAP_INPUT_RECORDS", "MAP_OUTPUT_RECORDS", "MAP_OUTPUT_BYTES", "SPLIT_RAW_BYTES", "BYTES_READ",
		"REDUCE_INPUT_GROUPS", "REDUCE_OUTPUT_RECORDS", "SHUFFLED_MAPS", "BYTES_WRITTEN", "HDFS_BYTES_WRITTEN",
	} {
		if got, want := result.Counters[name], java.Counters[name]; got != want || want == 0 {
			t.Errorf("%s is %d, and Java's %d", name, got, want)
		}
	}
}
