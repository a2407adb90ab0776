//go:build compat

package compat

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"gochild/internal/counters"
	"gochild/internal/local"
	"gochild/jobconf"
)

// runInputs writes a folder of "WORD.N TAB number" lines. No two keys are equal, so that the
// order of a reducer's input is settled.
func runInputs(t *testing.T) string {
	dir, random, serial := t.TempDir(), rand.New(rand.NewPCG(6, 0)), 0
	words := []string{"pear", "fig", "é", "caf\xe9", "", "Zed"}
	for i, lines := range []int{900, 0, 40, 300} {
		var text strings.Builder
		for range lines {
			serial++
			fmt.Fprintf(&text, "%s.%d\t%d\n", words[random.IntN(len(words))], serial, random.IntN(1000))
		}
		if err := os.WriteFile(filepath.Join(dir, fmt.Sprint("in", i)), []byte(text.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func defines(pairs ...string) (args []string) {
	for _, pair := range pairs {
		args = append(args, "-D", pair)
	}
	return args
}

func TestRunWritesWhatTheLocalRunnerWrites(t *testing.T) {
	const (
		mapred   = "org.apache.hadoop.mapred."
		codecs   = "org.apache.hadoop.io.compress."
		compress = "mapreduce.output.fileoutputformat.compress"
	)
	type words = []string
	in, empty := runInputs(t), tempFile(t, "empty", "")
	cat := words{"-mapper", "cat", "-reducer", "cat"}
	byFields := defines("mapreduce.job.output.key.comparator.class="+mapred+"lib.KeyFieldBasedComparator", "mapreduce.map.output.key.field.separator=.")
	sequence := slices.Concat(cat, words{"-outputformat", mapred + "SequenceFileOutputFormat"})
	side := `sh -c 'd=${mapreduce_task_output_dir#file:}; mkdir -p $d; cat > $d/side-$mapreduce_task_ismap-$mapreduce_task_partition; echo $mapreduce_job_maps'`
	cases := map[string][]words{
		"no options":         {{"-input", in + "/in0"}},
		"word count":         {{"-mapper", "cut -d. -f1", "-reducer", "uniq -c", "-numReduceTasks", "3"}},
		"reducer, no input":  {{"-input", empty, "-mapper", "cat", "-reducer", "wc -l"}},
		"combiner, 2 fields": {defines("stream.num.map.output.key.fields=2"), {"-mapper", `sed "s/$/\tv/"`, "-combiner", "cat", "-reducer", "cat"}},
		"reducer's fields":   {defines("stream.reduce.output.field.separator=.", "stream.num.reduce.output.key.fields=1", "stream.reduce.input.field.separator=:", "mapreduce.output.textoutputformat.separator=|"), cat},
		"reducer exits 1":    {defines("stream.non.zero.exit.is.failure=false"), {"-mapper", "cat", "-reducer", `sh -c "cat; exit 1"`}},
		"aggregate":          {{"-mapper", "sed s/^\\([^.]*\\)[.0-9]*/LongValueSum:k\\1/", "-reducer", "aggregate"}},
		"map only":           {defines("fs.file.impl.disable.cache=true", "fs.local.block.size=4000", "mapreduce.job.maps=40"), {"-mapper", "cat", "-reducer", "NONE"}},
		"side files":         {{"-mapper", "cat", "-reducer", side, "-numReduceTasks", "2"}},
		"maps' side files":   {{"-mapper", side, "-reducer", "cat"}},
		"glob":               {cat, {"-input", in + "/in{0,2}," + in + "/in3"}},
		"raw bytes":          {{"-io", "rawbytes", "-inputformat", "KeyValueTextInputFormat"}, cat},
		"typed bytes":        {{"-io", "typedbytes", "-inputformat", "KeyValueTextInputFormat"}, sequence},
		"lazy":               {{"-mapper", "sed -n 1p", "-lazyOutput", "-numReduceTasks", "6"}},
		"null":               {cat, {"-outputformat", mapred + "lib.NullOutputFormat"}},
		"secondary sort": {byFields, defines("mapreduce.partition.keycomparator.options=-k1,1r -k2,2n", "mapreduce.partition.keypartitioner.options=-k1,1"),
			cat, {"-partitioner", mapred + "lib.KeyFieldBasedPartitioner", "-numReduceTasks", "2"}},
		"encrypted spills": {defines("mapreduce.job.encrypted-intermediate-data=true", "mapreduce.map.output.compress=true"), cat},
		"sequence":         {sequence},
		"sequence, record": {defines(compress + "=true"), sequence},
		"sequence, block":  {defines(compress+"=true", compress+".type=BLOCK", compress+".codec="+codecs+"SnappyCodec", "io.seqfile.compress.blocksize=3000"), sequence},
		"sequence, none":   {defines(compress+"=true", compress+".type=NONE"), sequence},
		"default codec":    {defines(compress + "=true"), cat},
	}
	for _, name := range []string{"Gzip", "BZip2", "Snappy", "Lz4"} {
		cases[name] = []words{defines(compress+"=true", compress+".codec="+codecs+name+"Codec"), cat}
	}
	for name, parts := range cases {
		t.Run(name, func(t *testing.T) {
			args := slices.Concat(parts...)
			if !slices.Contains(args, "-input") {
				args = append(args, "-input", in)
			}
			javaDir, ourDir := filepath.Join(t.TempDir(), "java"), filepath.Join(t.TempDir(), "ours")
			want, err := javaStreaming(t, append(args, "-output", javaDir)...)
			if err != nil {
				t.Fatal(err)
			}
			options, err := local.ParseOptions(append(args, "-output", ourDir), true)
			if err != nil {
				t.Fatal(err)
			}
			conf, err := options.Conf()
			if err != nil {
				t.Fatal(err)
			}
			sameJob(t, conf, want, javaDir, ourDir)
		})
	}
}

// Streaming has only the old API, so these jobs are given as properties.
func TestLocalJobsOfBothAPIs(t *testing.T) {
	const (
		mapred    = "org.apache.hadoop.mapred."
		mapreduce = "org.apache.hadoop.mapreduce."
		text      = "org.apache.hadoop.io.Text"
	)
	in := runInputs(t)
	newAPI := props{
		"mapred.mapper.new-api": "true", "mapred.reducer.new-api": "true", "mapreduce.job.output.key.class": text,
		"mapreduce.job.inputformat.class": mapreduce + "lib.input.KeyValueTextInputFormat",
	}
	oldAPI := props{"mapred.input.format.class": mapred + "KeyValueTextInputFormat", "mapreduce.job.output.key.class": text}
	format := func(class string) props { return newAPI.With(props{"mapreduce.job.outputformat.class": class}) }
	sums := props{
		"mapreduce.job.output.value.class":          "org.apache.hadoop.io.LongWritable",
		"mapreduce.job.output.key.comparator.class": mapred + "lib.KeyFieldBasedComparator", "mapreduce.partition.keycomparator.options": "-k1,1r",
		"mapreduce.job.output.group.comparator.class": mapred + "lib.KeyFieldBasedComparator", "mapred.mapper.class": mapred + "lib.TokenCountMapper",
		"mapred.reducer.class": mapred + "lib.LongSumReducer",
	}
	for name, p := range map[string]props{
		"text":     newAPI.With(props{"mapreduce.output.basename": "pairs", "mapreduce.job.reduces": "2"}),
		"map only": newAPI.With(props{"mapreduce.job.reduces": "0", "mapreduce.output.fileoutputformat.compress": "true"}),
		"sequence": format(mapreduce + "lib.output.SequenceFileOutputFormat"),
		"tera":     format("org.apache.hadoop.examples.terasort.TeraOutputFormat"),
		"lazy": format(mapreduce + "lib.output.LazyOutputFormat").With(props{
			"mapreduce.output.lazyoutputformat.outputformat": mapreduce + "lib.output.TextOutputFormat", "mapreduce.job.reduces": "0",
		}),
		"old identity": oldAPI,
		"old sums":     oldAPI.With(sums),
		"new sums": newAPI.With(props{
			"mapreduce.job.output.value.class": "org.apache.hadoop.io.IntWritable",
			"mapreduce.job.map.class":          mapreduce + "lib.map.TokenCounterMapper", "mapreduce.job.reduce.class": mapreduce + "lib.reduce.IntSumReducer",
		}),
	} {
		t.Run(name, func(t *testing.T) { sameJobOfProps(t, p, in) })
	}

	// The old API groups by the keys' own equality, and the new one by the comparator.
	fields := props{
		"mapreduce.job.output.group.comparator.class": mapred + "lib.KeyFieldBasedComparator",
		"mapreduce.partition.keycomparator.options":   "-k1,1", "mapreduce.map.output.key.field.separator": ".",
	}
	tied := tempFile(t, "tied", "b.3\tu\na.1\tv\na.1\tv\na.2\tx\nb.1\ty\nb.2\tz\n")
	t.Run("old grouping", func(t *testing.T) { sameJobOfProps(t, oldAPI.With(fields), tied) })
	t.Run("new grouping", func(t *testing.T) { sameJobOfProps(t, newAPI.With(fields), tied) })
}

func sameJobOfProps(t *testing.T, p props, in string) {
	const output = "mapreduce.output.fileoutputformat.outputdir"
	p = p.With(props{"mapreduce.input.fileinputformat.inputdir": in})
	javaDir, ourDir := filepath.Join(t.TempDir(), "java"), filepath.Join(t.TempDir(), "ours")
	want, err := javaJob(t, p.With(props{output: javaDir}))
	if err != nil {
		t.Fatal(err)
	}
	conf, err := jobconf.Load(tempFile(t, "job.xml", p.With(props{output: ourDir}).XML()))
	if err != nil {
		t.Fatal(err)
	}
	sameJob(t, conf, want, javaDir, ourDir)
}

func sameJob(t *testing.T, conf *jobconf.Conf, want map[string]map[string]int64, javaDir, ourDir string) {
	t.Helper()
	job := &local.Job{Conf: conf}
	if err := job.Run(t.Context()); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(visibleNames(javaDir), visibleNames(ourDir)); diff != "" {
		t.Fatal(diff)
	}
	sameParts(t, javaDir, ourDir)
	got := job.Counters.ByGroup()
	for name, value := range want[counters.TaskGroup] {
		switch name {
		case "SPILLED_RECORDS", "GC_TIME_MILLIS", "COMMITTED_HEAP_BYTES":
		case "REDUCE_SHUFFLE_BYTES", "MAP_OUTPUT_MATERIALIZED_BYTES":
			if conf.Bool("mapreduce.map.output.compress", false) {
				continue
			}
			fallthrough
		default:
			if got[counters.TaskGroup][name] != value {
				t.Errorf("%s is %d, and Java's %d", name, got[counters.TaskGroup][name], value)
			}
		}
	}
}

// visibleNames leaves out checksum files.
func visibleNames(dir string) []string {
	names, _ := filepath.Glob(filepath.Join(dir, "[^.]*"))
	for i, name := range names {
		names[i] = filepath.Base(name)
	}
	return names
}

func TestOptionsGiveStreamJobsProperties(t *testing.T) {
	for _, args := range [][]string{
		{"-mapper", `map.py -x "a b" ~*é`, "-combiner", "sort", "-reducer", "uniq -c", "-cmdenv", "A=1", "-cmdenv", "B=x=y"},
		{"-D", "stream.map.output=keyonlytext", "-Dmapred.reduce.tasks=0", "-mapper", "org.apache.hadoop.mapred.lib.IdentityMapper", "-reducer", "cat"},
		{"-io", "typedbytes", "-reducer", "Aggregate", "-lazyOutput", "-inputformat", "SequenceFileAsTextInputFormat", "-numReduceTasks", "4"},
	} {
		want := streamingProps(t, args...)
		options, err := local.ParseOptions(append(args, "-input", "unused", "-output", "unused"), true)
		if err != nil {
			t.Fatal(err)
		}
		conf, err := options.Conf()
		if err != nil {
			t.Fatal(err)
		}
		for name, value := range want {
			// The paths differ, and the rest describes the Java client.
			if strings.HasSuffix(name, "dir") || strings.HasSuffix(name, ".jar") || strings.HasSuffix(name, ".used") {
				continue
			}
			if got, _ := conf.Raw(name); got != value {
				t.Errorf("%q: %s is %q, and Java's %q", args, name, got, value)
			}
		}
	}
}
