package mapred_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gochild/internal/counters"
	"gochild/internal/disk"
	"gochild/internal/disk/disktest"
	"gochild/internal/gojob"
	"gochild/internal/local"
	"gochild/mapred"
	"gochild/mapred/mapredtest"
)

type (
	wordCount = mapred.Job[mapred.Long, mapred.Text, mapred.Text, mapred.Long, mapred.Text, mapred.Long]
	numbers   = mapred.Values[mapred.Long]
)

// prose returns lines with many distinct words, and their counts as a job writes them.
func prose(lineCount int) (lines []string, want string) {
	random, seen := rand.New(rand.NewPCG(1, 2)), map[string]int{}
	for range lineCount {
		words := make([]string, 10)
		for i := range words {
			words[i] = fmt.Sprint("word-", random.IntN(1+random.IntN(1_000_000)))
			seen[words[i]]++
		}
		lines = append(lines, strings.Join(words, " "))
	}
	var text strings.Builder
	for _, word := range slices.Sorted(maps.Keys(seen)) {
		fmt.Fprintf(&text, "%s\t%d\n", word, seen[word])
	}
	return lines, text.String()
}

// prepare returns a run of the job as its run command makes it, and the folder that it writes.
func prepare[KIn, VIn, K, V, KOut, VOut mapred.Writable](
	t *testing.T, job *mapred.Job[KIn, VIn, K, V, KOut, VOut], text string, args ...string,
) (*local.Job, string) {
	t.Helper()
	t.Setenv("HADOOP_CONF_DIR", "")
	in, out := filepath.Join(t.TempDir(), "in"), filepath.Join(t.TempDir(), "out")
	must(t, os.WriteFile(in, []byte(text), 0o600))
	options, err := local.ParseOptions(append([]string{"-input", in, "-output", out}, args...), false)
	must(t, err)
	spec := gojob.SpecOf(job, false)
	conf, err := spec.Conf(options)
	must(t, err)
	return &local.Job{Conf: conf, Custom: &spec.Custom}, out
}

func read(t *testing.T, dir, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(dir, name))
	must(t, err)
	return string(data)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func mustSay(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Fatalf("the error lacks %q: %v", part, err)
		}
	}
}

func withThreads(t *testing.T, n int) {
	before := runtime.GOMAXPROCS(n)
	t.Cleanup(func() { runtime.GOMAXPROCS(before) })
}

func TestEveryWayOfRunningGivesTheSameCounts(t *testing.T) {
	lines, want := prose(10_000)
	text := strings.Join(lines, "\n")
	for name, job := range map[string]*wordCount{
		"plain":               mapred.NewJob(split, sum),
		"combiner":            mapred.NewJob(split, sum).Combine(sum),
		"concurrent combiner": mapred.NewJob(split, sum).Combine(sum).Concurrent(),
		"sums":                mapred.NewJob(split, sum).CombineSums(),
		"concurrent sums":     mapred.NewJob(split, mapred.Sum).CombineSums().Concurrent(),
		"own order":           mapred.NewJob(split, sum).CombineSums().SortBy(func(a, b mapred.Text) int { return bytes.Compare(a, b) }),
		"stock Java reducer":  mapred.NewJavaReduceJob(split, "org.apache.hadoop.mapred.lib.LongSumReducer").Combine(sum),
	} {
		for _, threads := range []int{1, 3} {
			t.Run(fmt.Sprint(name, "/", threads), func(t *testing.T) {
				withThreads(t, threads)
				run, out := prepare(t, job, text, "-Dmapreduce.task.io.sort.mb=1")
				must(t, run.Run(t.Context()))
				if read(t, out, "part-00000") != want {
					t.Error("the counts are wrong")
				}
				if got := run.Counters.Counter(counters.MapOutputRecords).Load(); got != 100_000 {
					t.Errorf("MAP_OUTPUT_RECORDS is %d", got)
				}
			})
		}
	}
}

func TestAFaultInAnyFunctionFailsTheJob(t *testing.T) {
	lines, _ := prose(6000)
	text := strings.Join(lines, "\n")
	type maker = func(fault func() error) *wordCount
	reducer := func(fault func() error) mapred.Reducer[mapred.Text, mapred.Long, mapred.Text, mapred.Long] {
		return func(mapred.Text, *numbers, *counts) error { return fault() }
	}
	// This mapper hides all that it can.
	careless := func(offset mapred.Long, line mapred.Text, out *counts) error {
		defer func() { _ = recover() }()
		_ = split(offset, line, out)
		return nil
	}
	plain := func() *wordCount { return mapred.NewJob(careless, sum).Reduces(2) }
	withErrors := map[string]maker{
		"mapper": func(fault func() error) *wordCount {
			return mapred.NewJob(func(mapred.Long, mapred.Text, *counts) error { return fault() }, sum)
		},
		"combiner": func(fault func() error) *wordCount { return plain().Combine(reducer(fault)) },
		"reducer":  func(fault func() error) *wordCount { return mapred.NewJob(split, reducer(fault)) },
		"map setup": func(fault func() error) *wordCount {
			return plain().SetupMap(func(*mapred.Task) error { return fault() })
		},
		"map-only cleanup": func(fault func() error) *wordCount {
			return mapred.NewMapJob(split).CleanupMap(func(*counts) error { return fault() })
		},
		"reduce cleanup": func(fault func() error) *wordCount {
			return plain().CleanupReduce(func(*counts) error { return fault() })
		},
	}
	withPanics := map[string]maker{
		"partitioner": func(fault func() error) *wordCount {
			return plain().PartitionBy(func(mapred.Text, int) int { _ = fault(); return 0 })
		},
		"order": func(fault func() error) *wordCount {
			return plain().SortBy(func(_, _ mapred.Text) int { _ = fault(); return 0 })
		},
		"grouping": func(fault func() error) *wordCount {
			return plain().GroupBy(func(_, _ mapred.Text) bool { return fault() == nil })
		},
	}
	maps.Copy(withPanics, withErrors)
	check := func(kind string, makers map[string]maker, fault func() error, says ...string) {
		for name, makeJob := range makers {
			for _, threads := range []int{1, 2} {
				t.Run(fmt.Sprint(kind, "/", name, "/", threads), func(t *testing.T) {
					withThreads(t, threads)
					run, out := prepare(t, makeJob(fault), text, "-Dmapreduce.task.io.sort.mb=1")
					mustSay(t, run.Run(t.Context()), says...)
					if _, err := os.Stat(out); err == nil {
						t.Error("the job left its output")
					}
				})
			}
		}
	}
	check("error", withErrors, func() error { return io.EOF }, "EOF\nreturned by", "job_test.go:")
	check("panic", withPanics, func() error { panic("out of cheese") }, "panic: out of cheese", "job_test.go:")
	check("Goexit", withErrors, func() error { runtime.Goexit(); return nil }, "Goexit", "job_test.go:")
}

func TestAnIllegalPartitionFailsTheJob(t *testing.T) {
	job := mapred.NewJob(split, sum).Reduces(2).PartitionBy(func(_ mapred.Text, n int) int { return n })
	_, err := mapredtest.Try(t.Context(), job, mapredtest.Lines("a"))
	mustSay(t, err, "illegal partition 2")
}

func TestAJobThatIgnoresDiskErrorsCannotSucceedWrongly(t *testing.T) {
	withThreads(t, 2)
	lines, want := prose(5000)
	carelessSum := func(word mapred.Text, ns *numbers, out *counts) error { _ = sum(word, ns, out); return nil }
	job := mapred.NewJob(func(offset mapred.Long, line mapred.Text, out *counts) error {
		_ = split(offset, line, out)
		return nil
	}, carelessSum).Combine(carelessSum)
	disktest.Sweep(t, func(fs disk.FS) {
		run, out := prepare(t, job, strings.Join(lines, "\n"), "-Dmapreduce.task.io.sort.mb=1")
		run.Disk = fs
		err := run.Run(t.Context())
		if err == nil && read(t, out, "part-00000") != want {
			t.Fatal("the job succeeded with wrong counts")
		} else if err != nil && !errors.Is(err, disktest.ErrInjected) {
			t.Errorf("the error does not name its cause: %v", err)
		}
	})
}

func TestCancellationReachesAMapperThatOnlyEmits(t *testing.T) {
	ctx, cancel := context.WithCancelCause(t.Context())
	job := mapred.NewJob(func(_ mapred.Long, line mapred.Text, out *counts) error {
		cancel(errors.New("enough"))
		<-out.Task().Context().Done()
		for err := error(nil); err == nil; {
			err = out.Emit(line, 1)
		}
		if out.Task().KeepAlive() == nil {
			t.Error("KeepAlive does not say that the task must stop")
		}
		return nil
	}, sum)
	_, err := mapredtest.Try(ctx, job, mapredtest.Lines("a"))
	mustSay(t, err, "enough")
}

func TestValuesCanBeResumedButNotReread(t *testing.T) {
	reading := func(firstLoopEnds bool) *wordCount {
		return mapred.NewJob(split, func(word mapred.Text, ns *numbers, out *counts) error {
			for range ns.All() {
				if !firstLoopEnds {
					break
				}
			}
			return sum(word, ns, out)
		})
	}
	if got := mapredtest.Run(t, reading(false), mapredtest.Lines("a a a b")).String(); got != "a\t2\nb\t0\n" {
		t.Errorf("got %q", got)
	}
	_, err := mapredtest.Try(t.Context(), reading(true), mapredtest.Lines("a a a b"))
	mustSay(t, err, "read twice")
}

func TestAGroupsKeyLastsForTheCall(t *testing.T) {
	job := mapred.NewJob(split, sum).GroupBy(func(a, b mapred.Text) bool { return a[0] == b[0] })
	run, out := prepare(t, job, "ab ac ad b")
	must(t, run.Run(t.Context()))
	if got := read(t, out, "part-00000"); got != "ab\t3\nb\t1\n" {
		t.Errorf("got %q", got)
	}
}

func TestTaskKnowsItsSettingsFilesAndSplit(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"second", "table"} {
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(name), 0o600))
	}
	job := mapred.NewMapJob(func(_ mapred.Long, line mapred.Text, out *mapred.Output[mapred.Text, mapred.Text]) error {
		task := out.Task()
		table, err := os.ReadFile(task.Shipped("lookup"))
		_ = out.Emit(line, fmt.Append(nil, filepath.Base(task.Split().Path), " ", task.Conf().Get("a", ""), task.Conf().Get("b", ""), " ", string(table)))
		return err
	}).Set("a", "job").Set("b", "job").InputFormat("org.apache.hadoop.mapred.lib.CombineTextInputFormat")
	run, out := prepare(t, job, "first", "-input", filepath.Join(dir, "second"), "-D", "b=user", "-files", filepath.Join(dir, "table#lookup"))
	must(t, run.Run(t.Context()))
	got := slices.Sorted(strings.Lines(read(t, out, "part-00000")))
	if want := []string{"first\tin jobuser table\n", "second\tsecond jobuser table\n"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestFormatsOfTheNewAPIRunLocally(t *testing.T) {
	job := mapred.NewMapJob(func(key, value mapred.Text, out *mapred.Output[mapred.Text, mapred.Text]) error {
		return out.Emit(key, value)
	}).Reduces(1).InputFormat("org.apache.hadoop.examples.terasort.TeraInputFormat").OutputFormat("org.apache.hadoop.examples.terasort.TeraOutputFormat")
	a, b := strings.Repeat("a", 100), strings.Repeat("b", 100)
	run, out := prepare(t, job, b+a)
	must(t, run.Run(t.Context()))
	if got := read(t, out, "part-r-00000"); got != a+b {
		t.Errorf("got %q", got)
	}
}

func TestContradictionsAreNamed(t *testing.T) {
	plain := func() *wordCount { return mapred.NewJob(split, sum) }
	const text = "org.apache.hadoop.io.Text"
	for says, job := range map[string]*wordCount{
		"mapreduce.map.output.value.class: is " + text: plain().Set("mapred.mapoutput.value.class", text),
		"mapreduce.job.output.value.class: is " + text: plain().Set("mapreduce.job.output.value.class", text),
		"mapred.reducer.class: names x.Y":              plain().Set("mapred.reducer.class", "x.Y"),
		"mapred.combiner.class: names x.Y":             plain().Combine(sum).Set("mapred.combiner.class", "x.Y"),
		"a Java reducer cannot sort":                   mapred.NewJavaReduceJob(split, "x.Y").SortBy(func(_, _ mapred.Text) int { return 0 }),
		"no reducer in Go":                             mapred.NewMapJob(split).SetupReduce(func(*mapred.Task) error { return nil }),
	} {
		_, err := mapredtest.Try(t.Context(), job, mapredtest.Lines("a"))
		mustSay(t, err, says)
	}
	run, _ := prepare(t, plain(), "a", "-inputformat", "KeyValueTextInputFormat")
	mustSay(t, run.Run(t.Context()), "mapred.input.format.class", "the mapper takes org.apache.hadoop.io.LongWritable")
}

func TestRecordsAllocateNothing(t *testing.T) {
	// A rare allocation by the engine, for a batch or an extent, rounds down to none for each run.
	const runs = 20_000
	measured := map[string]float64{}
	job := mapred.NewJob(func(_ mapred.Long, line mapred.Text, out *counts) error {
		n := mapred.Long(0)
		measured["map"] = testing.AllocsPerRun(runs, func() {
			_ = split(0, line, out)
			for word := range line.Words() {
				_ = out.Emit(word, 1)
			}
			var onStack [16]byte
			_ = out.Emit(strconv.AppendInt(onStack[:0], int64(n), 10), n)
			n++
		})
		return nil
	}, sum)
	run, _ := prepare(t, job, "one two")
	must(t, run.Run(t.Context()))

	// A whole job's allocations do not grow with its keys and values.
	whole := func(lineCount int) float64 {
		lines, _ := prose(lineCount)
		text := strings.Join(lines, "\n")
		job := mapred.NewJob(split, sum).Combine(sum).Reduces(2).
			PartitionBy(mapred.HashPartition).SortBy(func(a, b mapred.Text) int { return bytes.Compare(a, b) })
		return testing.AllocsPerRun(1, func() {
			run, _ := prepare(t, job, text)
			must(t, run.Run(t.Context()))
		})
	}
	measured["job"] = float64(int(whole(5000)-whole(10)) / 500)
	if want := map[string]float64{"map": 0, "job": 0}; !maps.Equal(measured, want) {
		t.Errorf("allocations for each line, and for each hundred records: %v", measured)
	}
}
