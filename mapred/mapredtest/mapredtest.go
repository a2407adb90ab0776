// Package mapredtest runs a job in a unit test, through the engine that runs it on a cluster: the
// real serialization, partitioning, sort, spill and merge. It needs no Java.
//
// It also looks for the mistakes that a small input hides:
//   - Borrowed bytes turn into question marks as soon as their time is up, and changing them is an error.
//   - A job with a combiner runs twice, and must give the same output without it.
package mapredtest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"gochild/internal/gojob"
	"gochild/internal/local"
	"gochild/jobconf"
	"gochild/mapred"
)

// Pair is a record.
type Pair[K, V mapred.Writable] struct {
	Key   K
	Value V
}

// Input is a file, and so at least one map task. It takes the place of the job's input format.
type Input[K, V mapred.Writable] struct {
	// Name ends the path that [mapred.Task.Split] gives. It may be empty, and may hold slashes.
	Name  string
	Pairs []Pair[K, V]
}

// Named returns the input with a name.
func (in Input[K, V]) Named(name string) Input[K, V] {
	in.Name = name
	return in
}

// Lines returns the records of a text file with these lines.
func Lines(lines ...string) (in Input[mapred.Long, mapred.Text]) {
	offset := 0
	for _, line := range lines {
		in.Pairs = append(in.Pairs, Pair[mapred.Long, mapred.Text]{mapred.Long(offset), mapred.Text(line)})
		offset += len(line) + 1
	}
	return in
}

// Result is what a job has written and counted.
type Result[K, V mapred.Writable] struct {
	// Parts holds the records of each part file, and Pairs those of all in turn.
	Parts [][]Pair[K, V]
	Pairs []Pair[K, V]
	// Counters holds Hadoop's counters and the job's own, by group and name.
	Counters map[string]map[string]int64
}

// String returns a line for each record, with a tab between key and value.
func (r *Result[K, V]) String() string {
	var text strings.Builder
	for _, pair := range r.Pairs {
		fmt.Fprintf(&text, "%v\t%v\n", pair.Key, pair.Value)
	}
	return text.String()
}

// Run runs the job, and ends the test if it fails. Set its properties with [mapred.Job.Set].
// Shipped files are looked for in the current folder.
func Run[KIn, VIn, K, V, KOut, VOut mapred.Writable](
	t testing.TB, job *mapred.Job[KIn, VIn, K, V, KOut, VOut], inputs ...Input[KIn, VIn],
) *Result[KOut, VOut] {
	t.Helper()
	result, err := Try(t.Context(), job, inputs...)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// Try is Run for a job that may fail.
func Try[KIn, VIn, K, V, KOut, VOut mapred.Writable](
	ctx context.Context, job *mapred.Job[KIn, VIn, K, V, KOut, VOut], inputs ...Input[KIn, VIn],
) (*Result[KOut, VOut], error) {
	dir, err := os.MkdirTemp("", "mapredtest-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	spec := gojob.SpecOf(job, true)
	paths, err := writeInputs(dir, spec.In, inputs)
	if err != nil {
		return nil, err
	}
	result, err := run[KOut, VOut](ctx, spec, paths, filepath.Join(dir, "output"))
	if err != nil || spec.Combiner == nil {
		return result, err
	}
	spec.Combiner = nil
	plain, err := run[KOut, VOut](ctx, spec, paths, filepath.Join(dir, "uncombined"))
	if err != nil {
		return nil, fmt.Errorf("without its combiner: %w", err)
	}
	if diff := cmp.Diff(plain.String(), result.String()); diff != "" {
		return nil, fmt.Errorf("the combiner changes the output (-without +with):\n%s", diff)
	}
	return result, nil
}

func run[K, V mapred.Writable](ctx context.Context, spec *gojob.Spec, inputs []string, output string) (*Result[K, V], error) {
	conf := jobconf.New()
	// A small buffer makes a modest input spill, and the combiner meet its own output.
	conf.Set("mapreduce.task.io.sort.mb", "1")
	conf.Set("mapreduce.map.combine.minspills", "2")
	conf.Define(spec.Properties...)
	conf.Set(gojob.InputFormat, "org.apache.hadoop.mapred.SequenceFileInputFormat")
	conf.Set(gojob.OutputFormat, "org.apache.hadoop.mapred.SequenceFileOutputFormat")
	conf.Set("mapreduce.input.fileinputformat.inputdir", strings.Join(inputs, ","))
	conf.Set("mapreduce.output.fileoutputformat.outputdir", "file:"+output)
	conf.Set("mapreduce.output.fileoutputformat.compress", "false")
	if err := spec.Configure(conf); err != nil {
		return nil, err
	}
	if spec.Written(conf) != spec.Out {
		return nil, errors.New("with no reduce task the job does not write its reducer's types; test the mapper with NewMapJob")
	}
	job := &local.Job{Conf: conf, Custom: &spec.Custom}
	if err := job.Run(ctx); err != nil {
		return nil, err
	}
	parts, err := readParts[K, V](output, spec.Out)
	return &Result[K, V]{Parts: parts, Pairs: slices.Concat(parts...), Counters: job.Counters.ByGroup()}, err
}
