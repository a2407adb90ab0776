//go:build compat

package compat

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gochild/hdfsinput"
	"gochild/internal/counters"
	"gochild/internal/oracle"
)

// mapCase is one map task, to be run by both Java and gochild.
type mapCase struct {
	Props props
	// Split has one range, or any number under a CombineFileInputFormat. See wholeFile.
	Split    []hdfsinput.Range
	SpillKey []byte
	// JavaProps stand in, on Java's side, for a class that needs libhadoop.
	JavaProps props
	// Threads is gochild's GOMAXPROCS, or 0 for the machine's.
	Threads int
	// Fails says that both must fail, and MayFail that they need only agree.
	Fails, MayFail bool
	// AnyOrder compares only each partition's records, for an order that contradicts itself.
	AnyOrder bool
}

// mapRun is what one side made of a mapCase.
type mapRun struct {
	Dir      string // holds file.out, or the part file
	Counters oracle.Counters
	Stderr   string
	Err      error
}

type mapRuns struct {
	Job        oracle.Job
	Java, Ours mapRun
}

func wholeFile(path string) []hdfsinput.Range { return []hdfsinput.Range{{Path: path, Length: -1}} }

func fileRange(path string, start, length int64) []hdfsinput.Range {
	return []hdfsinput.Range{{Path: path, Start: start, Length: length}}
}

// sameMap runs the task on both sides, and requires all that "compatible" means.
func sameMap(t testing.TB, c mapCase) mapRuns {
	t.Helper()
	r := runBoth(t, c)
	fail := func(format string, args ...any) {
		t.Helper()
		t.Fatalf("%s\nsplit %v, %d threads\n%s", fmt.Sprintf(format, args...), c.Split, c.Threads, strings.Join(c.Props.Settings(), "\n"))
	}
	if failed := r.Java.Err != nil; failed != (r.Ours.Err != nil) || (failed != c.Fails && !c.MayFail) {
		fail("Java: %v\ngochild: %v: %s", r.Java.Err, r.Ours.Err, r.Ours.Stderr)
	}
	if r.Java.Err != nil {
		if _, err := os.Stat(filepath.Join(r.Ours.Dir, "file.out")); err == nil {
			fail("gochild failed, and left a file.out")
		}
		if !strings.HasSuffix(r.Ours.Err.Error(), "exit status 1") {
			fail("Java: %v\ngochild: %v: %s", r.Java.Err, r.Ours.Err, r.Ours.Stderr)
		}
		return r
	}
	if c.mapOnly() {
		sameParts(t, r.Java.Dir, r.Ours.Dir)
	} else if fault := r.outputFault(t, c); fault != "" {
		fail("%s", fault)
	}
	if found := r.Ours.Counters.Differences(r.Java.Counters); found != nil {
		fail("%s", strings.Join(found, "\n"))
	}
	// A sum comes out the same however often it is taken, so only its counters can tell.
	if got, want := r.Ours.Counters.Get(counters.CombineInputRecords), r.Java.Counters.Get(counters.CombineInputRecords); got != want &&
		!r.Java.Counters.CombinedInBatches() && !strings.HasSuffix(c.combiner(), "SumReducer") {
		fail("Java spilled once, and its combiner saw %d records; ours saw %d", want, got)
	}
	if got, want := r.Ours.Counters.Get(counters.MapOutputBytes), r.Java.Counters.Get(counters.MapOutputBytes); got != want {
		// MapOutputBuffer.spillSingleRecord miscounts a record that does not fit the buffer.
		large := func(r oracle.Record) bool { return len(r.Key)+len(r.Value) > 1<<19 }
		if c.mapOnly() || !slices.ContainsFunc(r.records(t, r.Java), large) {
			fail("MAP_OUTPUT_BYTES is %d, want %d", got, want)
		}
	}
	return r
}

func (c mapCase) mapOnly() bool {
	return c.Props["mapreduce.job.reduces"] == "0" || c.Props["mapred.reduce.tasks"] == "0"
}

func (c mapCase) combiner() string {
	return cmp.Or(c.Props["mapred.combiner.class"], c.Props["mapreduce.job.combine.class"])
}

func runBoth(t testing.TB, c mapCase) mapRuns {
	t.Helper()
	dir := t.TempDir()
	r := mapRuns{Job: oracle.Job{Conf: tempFile(t, "job.xml", c.Props.XML())}}
	r.Java.Dir, r.Ours.Dir = filepath.Join(dir, "java"), filepath.Join(dir, "ours")
	if c.SpillKey != nil {
		r.Job.SpillKeyFile = tempFile(t, "key", c.SpillKey)
	}
	ourJob, ourOut := r.Job, r.Ours.Dir
	r.Job = r.Job.With(c.JavaProps.Settings()...)
	javaJob := r.Job
	if c.mapOnly() {
		javaJob, ourJob = r.Job.WritingTo(r.Java.Dir), ourJob.WritingTo(r.Ours.Dir)
		ourOut = filepath.Join(dir, "unused")
	} else if c.combiner() == "" && !c.AnyOrder {
		javaJob = r.Job.With("mapreduce.job.map.output.collector.class=RecordingBuffer", "test.stable.file="+r.Java.Dir+".stable")
	}

	var stderr []byte
	r.Java.Counters, stderr, r.Java.Err = jvm(t).Map(javaJob, c.Split, r.Java.Dir)
	r.Java.Stderr = string(stderr)

	var stdout, ourStderr bytes.Buffer
	cmd := gochildCommand(t, ourJob.MapArgs(c.Split, ourOut)...)
	cmd.Stdout, cmd.Stderr = &stdout, &ourStderr
	if c.Threads > 0 {
		cmd.Env = append(cmd.Environ(), fmt.Sprint("GOMAXPROCS=", c.Threads))
	}
	if r.Ours.Err = cmd.Run(); r.Ours.Err == nil {
		if err := json.Unmarshal(stdout.Bytes(), &r.Ours.Counters); err != nil {
			t.Fatalf("gochild map --json printed %q: %v", &stdout, err)
		}
	}
	r.Ours.Stderr = ourStderr.String()
	return r
}

// records returns one side's map output, as Hadoop's reader sees it.
func (r mapRuns) records(t testing.TB, side mapRun) []oracle.Record {
	t.Helper()
	records, err := jvm(t).Read(r.Job, side.Dir)
	if err != nil {
		t.Fatalf("Java cannot read %s: %v", side.Dir, err)
	}
	return records
}

func (r mapRuns) outputFault(t testing.TB, c mapCase) string {
	t.Helper()
	if got, want := r.Ours.uncountedBytes(t), r.Java.uncountedBytes(t); got != want {
		return fmt.Sprintf("MAP_OUTPUT_MATERIALIZED_BYTES leaves out %d bytes of file.out, and Java's %d", got, want)
	}
	if c.AnyOrder {
		return firstDifference(slices.SortedFunc(slices.Values(r.records(t, r.Java)), compareRecords),
			slices.SortedFunc(slices.Values(r.records(t, r.Ours)), compareRecords))
	}
	got, err := jvm(t).CompareOutputs(r.Job, r.Java.Dir, r.Ours.Dir, r.Java.Counters)
	switch {
	case err != nil:
		return err.Error()
	case got.Verdict == oracle.Different:
		return got.Where
	case got.Verdict == oracle.Identical && !bytes.Equal(readFile(t, r.Java.Dir, "file.out.index"), readFile(t, r.Ours.Dir, "file.out.index")):
		return "the indexes of identical outputs differ"
	case c.combiner() != "":
		return ""
	}
	stable, err := oracle.ParseRecords(readFile(t, r.Java.Dir+".stable"))
	if err != nil {
		return err.Error()
	}
	if fault := firstDifference(stable, r.records(t, r.Ours)); fault != "" {
		return "equal keys are not in the order of emission: " + fault
	}
	return ""
}

func compareRecords(a, b oracle.Record) int {
	if a.Partition != b.Partition {
		return a.Partition - b.Partition
	}
	if c := bytes.Compare(a.Key, b.Key); c != 0 {
		return c
	}
	return bytes.Compare(a.Value, b.Value)
}

func firstDifference(want, got []oracle.Record) string {
	for i := range min(len(want), len(got)) {
		if w, g := want[i], got[i]; compareRecords(w, g) != 0 {
			return fmt.Sprintf("record %d is %d %.80q %.80q, want %d %.80q %.80q", i, g.Partition, g.Key, g.Value, w.Partition, w.Key, w.Value)
		}
	}
	if len(want) != len(got) {
		return fmt.Sprintf("%d records, want %d", len(got), len(want))
	}
	return ""
}

func readFile(t testing.TB, path ...string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func (r mapRun) uncountedBytes(t testing.TB) int64 {
	t.Helper()
	info, err := os.Stat(filepath.Join(r.Dir, "file.out"))
	if err != nil {
		t.Fatal(err)
	}
	return info.Size() - r.Counters.Get(counters.MapOutputMaterializedBytes)
}
