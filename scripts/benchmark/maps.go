package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"

	"gochild/hdfsinput"
	"gochild/internal/oracle"
	"gochild/internal/testenv"
)

const nativeSide = "NativeTask"

// mapTask is gochild map beside Hadoop's MapTask, on one split.
type mapTask struct {
	input input
	props props
	// javaProps stand in where Java would need libhadoop.
	javaProps props
	// native says that NativeTask can run it.
	native bool
	// alone is a shell command to be timed too, on the same input and with its output discarded.
	alone string
	// onHDFS reads the input from a cluster.
	onHDFS bool
}

func (m mapTask) prepare(b *bench) (contest, error) {
	in, err := b.generate(m.input)
	if err != nil {
		return contest{}, err
	}
	dir := in.dir
	if m.onHDFS {
		if dir, err = b.upload(in); err != nil {
			return contest{}, err
		}
	}
	var split []hdfsinput.Range
	for _, file := range in.files {
		split = append(split, hdfsinput.Range{Path: dir + "/" + filepath.Base(file), Length: -1})
	}
	job, err := b.mapJob(m.props)
	if err != nil {
		return contest{}, err
	}
	javaJob := job.With(m.javaProps.Settings()...)
	c := contest{inputBytes: in.bytes, check: b.sameMapOutput(javaJob), sides: []side{
		{ourSide, func(out string) *exec.Cmd { return b.command(b.gochild, job.MapArgs(split, out)...) }},
		{javaSide, func(out string) *exec.Cmd { return b.java.MapCommand(b.ctx, javaJob, split, out) }},
	}}
	if m.alone != "" {
		c.sides = append(c.sides, side{"The script alone", func(string) *exec.Cmd {
			return b.command("sh", "-c", m.alone+` <"$0" >/dev/null`, in.files[0])
		}})
	}
	if m.native && b.nativeTask != "" {
		java, err := b.javaWithNativeTask()
		if err != nil {
			return contest{}, err
		}
		nativeJob := job.With("mapreduce.job.map.output.collector.class=org.apache.hadoop.mapred.nativetask.NativeMapOutputCollectorDelegator",
			"mapreduce.task.local.output.class=org.apache.hadoop.mapred.YarnOutputFiles")
		c.sides = append(c.sides, side{nativeSide, func(out string) *exec.Cmd { return java.MapCommand(b.ctx, nativeJob, split, out) }})
	}
	return c, nil
}

func (b *bench) mapJob(p props) (job oracle.Job, err error) {
	if job.Conf, err = b.jobXML(p.XML()); err != nil {
		return job, err
	}
	job.SpillKeyFile, err = b.workFile("key", []byte("sixteen byte key"))
	return job, err
}

func (b *bench) sameMapOutput(job oracle.Job) func(ours, java trial) error {
	return func(ours, java trial) error {
		var ourCounters oracle.Counters
		javaCounters, err := oracle.ParseCounters(java.stdout)
		if err := errors.Join(err, json.Unmarshal(ours.stdout, &ourCounters)); err != nil {
			return err
		}
		return agreement(b.java.Compare(b.ctx, job, false,
			oracle.Result{Dir: java.out, Counters: javaCounters}, oracle.Result{Dir: ours.out, Counters: ourCounters}))
	}
}

// javaWithNativeTask adds NativeTask's jar, from Maven Central, and the user's libraries.
func (b *bench) javaWithNativeTask() (*oracle.Java, error) {
	libraries, err := filepath.Abs(b.nativeTask)
	if err != nil {
		return nil, err
	}
	for _, name := range []string{"libnativetask.so", "libhadoop.so"} {
		if _, err := os.Stat(filepath.Join(libraries, name)); err != nil {
			return nil, err
		}
	}
	version := cmp.Or(os.Getenv("CLUSTER_VERSION"), "3.4.2")
	jar := filepath.Join(b.cache, "hadoop-mapreduce-client-nativetask-"+version+".jar")
	if _, err := os.Stat(jar); err != nil {
		if _, err := testenv.Output(b.command("mvn", "-B", "-q", "dependency:copy", "-DoutputDirectory="+b.cache,
			"-Dartifact=org.apache.hadoop:hadoop-mapreduce-client-nativetask:"+version)); err != nil {
			return nil, err
		}
	}
	java, err := oracle.Compile(b.ctx, b.classPath+":"+jar)
	if err != nil {
		return nil, err
	}
	java.Options = []string{"-Djava.library.path=" + libraries}
	return java, nil
}
