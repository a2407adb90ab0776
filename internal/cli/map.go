package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"gochild/internal/collect"
	"gochild/internal/counters"
	"gochild/internal/disk"
	"gochild/internal/fsys"
	"gochild/internal/plan"
	"gochild/internal/stage"
	"gochild/internal/task"
	"gochild/jobconf"
)

// Job is what a job written in Go adds to the map command.
type Job struct {
	Custom *plan.Custom
	// Properties come before those of -D, and Configure after them.
	Properties []string
	Configure  func(*jobconf.Conf) error
}

// MapCommand returns the map command of a program. The job is nil for gochild itself.
func MapCommand(program string, job *Job) *cobra.Command {
	options := mapOptions{job: job}
	cmd := &cobra.Command{
		Use:   "map --conf job.xml --split URI[:START+LENGTH] --out DIR",
		Short: "Run one map task, with no cluster manager",
		Long: `map runs one map task and writes DIR/file.out and DIR/file.out.index, as Java's MapTask does.
A job with no reducers writes its part file to the job's output folder, or to DIR if it has none.`,
		Example: `  ` + program + ` map --conf job.xml --split file:///data/books.txt --out out
  ` + program + ` map --conf job.xml -D mapreduce.job.reduces=4 --split hdfs:///logs/day1:0+134217728 --out out --json`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			result, err := options.run(cmd.Context(), options.out, cmd.ErrOrStderr())
			if err != nil {
				return err
			}
			if options.json {
				return json.NewEncoder(cmd.OutOrStdout()).Encode(result.counters.ByGroup())
			}
			return result.print(cmd.OutOrStdout())
		},
	}
	options.register(cmd)
	_ = cmd.MarkFlagRequired("out")
	return cmd
}

type mapResult struct {
	summary  string
	counters *counters.Set
}

// run runs the map task into the folder out.
func (o *mapOptions) run(ctx context.Context, out string, stderr io.Writer) (*mapResult, error) {
	if out == "" {
		return nil, usageErrorf("--out needs a folder")
	}
	conf, custom, err := o.loadJob()
	if errors.As(err, new(usageError)) {
		return nil, err
	}
	// From here on, a failure must not leave an earlier run's output to be taken for this one's.
	if err := errors.Join(err, removeMapOutput(out)); err != nil {
		return nil, err
	}
	warnOfIgnoredMapper(conf, stderr)
	if out, err = filepath.Abs(out); err != nil {
		return nil, err
	}
	if _, ok := conf.Lookup(outputDir); !ok && conf.Int("mapreduce.job.reduces", 1) == 0 {
		conf.Set(outputDir, "file:"+out)
	}
	files := fsys.New(conf, fsys.Options{Patience: ctx})
	defer files.Close()
	workDir, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	p, err := plan.ForMap(conf, plan.Options{Files: files, WorkDir: workDir, Job: custom})
	if err != nil {
		return nil, err
	}
	ranges, err := o.splits.resolve(files)
	if err != nil {
		return nil, err
	}
	split, err := p.SplitOf(ranges)
	if err != nil {
		return nil, usageError{err}
	}
	attempt := &task.Attempt{
		Task: &stage.Task{
			Context: ctx, Conf: conf, Files: files, Threads: stage.Cores(), WorkDir: workDir, Stderr: stderr,
			Log: slog.New(slog.NewTextHandler(stderr, &slog.HandlerOptions{Level: slog.LevelWarn})),
		},
		ID:      task.ID{Cluster: "local", Job: 1, Map: true},
		Scratch: disk.NewScratch(localDirs(conf, out)...),
	}
	if p.Shuffle != nil && p.Shuffle.Encrypted {
		if attempt.SpillKey, err = o.spillKey(); err != nil {
			return nil, err
		}
	}
	if err := os.MkdirAll(out, 0o777); err != nil {
		return nil, err
	}
	if err := task.RunMap(attempt, p, split, out); err != nil {
		return nil, err
	}
	result := &mapResult{counters: &attempt.Counters}
	if p.Shuffle == nil {
		result.summary = fmt.Sprintf("Mapped %s into %s.", split, conf.Get(outputDir, ""))
	} else {
		result.summary = fmt.Sprintf("Mapped %s into %s. Partitions: %d.", split, filepath.Join(out, collect.OutputName), p.Shuffle.Partitions)
	}
	return result, nil
}

func (o *mapOptions) loadJob() (*jobconf.Conf, *plan.Custom, error) {
	if o.job == nil {
		conf, err := o.load()
		return conf, nil, err
	}
	o.defines = slices.Concat(o.job.Properties, o.defines)
	conf, err := o.load()
	if err == nil {
		err = o.job.Configure(conf)
	}
	return conf, o.job.Custom, err
}

const outputDir = "mapreduce.output.fileoutputformat.outputdir"

func removeMapOutput(dir string) error {
	for _, name := range []string{collect.OutputName, collect.IndexName} {
		if err := os.Remove(filepath.Join(dir, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// localDirs returns the folders for spills: those that the job has chosen, or else the output's.
func localDirs(conf *jobconf.Conf, out string) []string {
	const property = "mapreduce.cluster.local.dir"
	if raw, _ := conf.Raw(property); raw == "" || strings.HasPrefix(raw, "${hadoop.tmp.dir}") {
		return []string{out}
	}
	return conf.TrimmedStrings(property)
}

// warnOfIgnoredMapper catches the usual slip in a job.xml written by hand. Job.submit sets the flag.
func warnOfIgnoredMapper(conf *jobconf.Conf, stderr io.Writer) {
	if _, named := conf.Lookup("mapreduce.job.map.class"); named && !conf.Bool("mapred.mapper.new-api", false) {
		fmt.Fprintln(stderr, "warning: as in Java, mapreduce.job.map.class is ignored unless mapred.mapper.new-api is true")
	}
}

func (r *mapResult) print(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, r.summary)
	for _, counter := range r.counters.Snapshot() {
		name := counter.Counter
		if !strings.HasPrefix(counter.Group, "org.apache.hadoop.") {
			name = counter.Group + ": " + name
		}
		fmt.Fprintf(table, "  %s\t%d\n", name, counter.Value)
	}
	return table.Flush()
}
