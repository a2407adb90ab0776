package main

import (
	"fmt"
	"os"
	"os/exec"
	"slices"

	"gochild/hdfsinput"
	"gochild/internal/oracle"
	"gochild/internal/testenv"
)

// streamingJob is gochild run beside Hadoop Streaming on Hadoop's local runner.
type streamingJob struct {
	input   input
	options []string
	// pipeline is a shell command that does like work, from standard input to standard output.
	pipeline string
}

func (j streamingJob) prepare(b *bench) (contest, error) {
	in, err := b.generate(j.input)
	if err != nil {
		return contest{}, err
	}
	options := func(out string) []string { return slices.Concat(j.options, []string{"-input", in.dir, "-output", out}) }
	c := contest{inputBytes: in.bytes, check: b.sameParts, sides: []side{
		{ourSide, func(out string) *exec.Cmd { return b.command(b.gochild, append([]string{"run"}, options(out)...)...) }},
		{javaSide, func(out string) *exec.Cmd {
			return b.localRunner("org.apache.hadoop.streaming.HadoopStreaming", options(out)...)
		}},
	}}
	if j.pipeline != "" {
		c.sides = append(c.sides, side{"A shell pipeline", func(out string) *exec.Cmd {
			return b.command("sh", "-c", `export LC_ALL=C; (`+j.pipeline+`) <"$0" >"$1"`, in.files[0], out)
		}})
	}
	return c, nil
}

// goWordCount is examples/wordcount beside Hadoop's own example on the local runner.
type goWordCount struct{ input input }

func (j goWordCount) prepare(b *bench) (contest, error) {
	in, err := b.generate(j.input)
	if err != nil {
		return contest{}, err
	}
	binary, err := testenv.Build(b.ctx, "examples/wordcount", b.work)
	check := func(ours, java trial) error {
		// Go jobs name their parts as the old API does.
		if err := os.Rename(java.out+"/part-r-00000", java.out+"/part-00000"); err != nil {
			return err
		}
		return b.sameParts(ours, java)
	}
	return contest{inputBytes: in.bytes, check: check, sides: []side{
		{ourSide, func(out string) *exec.Cmd { return b.command(binary, "run", "-input", in.dir, "-output", out) }},
		{javaSide, func(out string) *exec.Cmd { return b.localRunner("org.apache.hadoop.examples.WordCount", in.dir, out) }},
	}}, err
}

// goMap is the map of examples/wordcount, beside the built-in task that does the same.
type goMap struct{ builtIn mapTask }

func (m goMap) prepare(b *bench) (contest, error) {
	c, err := m.builtIn.prepare(b)
	if err != nil {
		return c, err
	}
	in, err := b.generate(m.builtIn.input)
	if err != nil {
		return c, err
	}
	job, err := b.mapJob(props{"mapreduce.job.reduces": fmt.Sprint(partitions)})
	if err != nil {
		return c, err
	}
	binary, err := testenv.Build(b.ctx, "examples/wordcount", b.work)
	c.sides = append(c.sides, side{"The built-in map", c.sides[0].command})
	c.sides[0].command = func(out string) *exec.Cmd {
		return b.command(binary, job.MapArgs([]hdfsinput.Range{{Path: in.files[0], Length: -1}}, out)...)
	}
	return c, err
}

func (b *bench) localRunner(class string, args ...string) *exec.Cmd {
	return b.java.Command(b.ctx, class, append([]string{
		"-Dhadoop.tmp.dir=" + b.work + "/outputs/hadoop", "-Dmapreduce.jobtracker.staging.root.dir=" + b.work + "/outputs/staging",
	}, args...)...)
}

func (b *bench) sameParts(ours, java trial) error {
	return agreement(b.java.Compare(b.ctx, oracle.Job{}, true, oracle.Result{Dir: java.out}, oracle.Result{Dir: ours.out}))
}
