package oracle

import (
	"context"
	"fmt"
	"os/exec"
	"slices"
	"strconv"

	"gochild/hdfsinput"
)

// Job is a job's configuration, as gochild map takes it.
type Job struct {
	Conf string
	// Settings, each key=value, override Conf.
	Settings     []string
	SpillKeyFile string
}

// With returns the job with further settings.
func (j Job) With(settings ...string) Job {
	j.Settings = slices.Concat(j.Settings, settings)
	return j
}

// WritingTo returns the job with its part files sent to dir, where a task's commit puts them.
func (j Job) WritingTo(dir string) Job {
	return j.With("mapreduce.output.fileoutputformat.outputdir=file:"+dir, "mapreduce.fileoutputcommitter.algorithm.version=2")
}

// Args returns the job as OracleArgs.java reads it, followed by more.
func (j Job) Args(more ...string) []string {
	var args []string
	if j.Conf != "" {
		args = append(args, "conf="+j.Conf)
	}
	for _, setting := range j.Settings {
		args = append(args, "set="+setting)
	}
	if j.SpillKeyFile != "" {
		args = append(args, "key="+j.SpillKeyFile)
	}
	return append(args, more...)
}

// MapArgs returns the arguments with which gochild runs the same task as Server.Map.
func (j Job) MapArgs(split []hdfsinput.Range, out string) []string {
	args := []string{"map", "--json", "--conf", j.Conf, "--out", out}
	for _, setting := range j.Settings {
		args = append(args, "-D", setting)
	}
	if j.SpillKeyFile != "" {
		args = append(args, "--spill-key-file", j.SpillKeyFile)
	}
	for _, r := range split {
		if r.Length < 0 {
			args = append(args, "--split", r.Path)
		} else {
			args = append(args, "--split", fmt.Sprintf("%s:%d+%d", r.Path, r.Start, r.Length))
		}
	}
	return args
}

func (j Job) javaMapArgs(split []hdfsinput.Range, out string) []string {
	args := j.Args("out=" + out)
	for _, r := range split {
		args = append(args, fmt.Sprintf("range=%d,%d,%s", r.Start, r.Length, r.Path))
	}
	return args
}

// Map runs Hadoop's MapTask, and leaves file.out and file.out.index in out.
// A range with a negative length is a whole file.
func (s *Server) Map(job Job, split []hdfsinput.Range, out string) (c Counters, stderr []byte, err error) {
	stdout, stderr, err := s.Call(javaPackage+"OracleMap", nil, job.javaMapArgs(split, out)...)
	if err != nil {
		return nil, stderr, err
	}
	c, err = ParseCounters(stdout)
	return c, stderr, err
}

// MapCommand is Server.Map in a JVM of its own, whose output ParseCounters reads.
func (j *Java) MapCommand(ctx context.Context, job Job, split []hdfsinput.Range, out string) *exec.Cmd {
	return j.Command(ctx, javaPackage+"OracleMap", job.javaMapArgs(split, out)...)
}

// Record is a record of a map output, with its key and value serialized.
type Record struct {
	Partition  int
	Key, Value []byte
}

// Read returns the records of the map output in dir, as Hadoop's IFile.Reader sees them.
func (s *Server) Read(job Job, dir string) ([]Record, error) {
	stdout, _, err := s.Call(javaPackage+"OracleOutput", nil, job.Args("dir="+dir)...)
	if err != nil {
		return nil, err
	}
	return ParseRecords(stdout)
}

// ParseRecords reads fields that come in threes: partition, key and value.
func ParseRecords(data []byte) ([]Record, error) {
	fields, err := SplitFields(data)
	if err != nil {
		return nil, err
	}
	var records []Record
	for ; len(fields) >= 3; fields = fields[3:] {
		partition, err := strconv.Atoi(string(fields[0]))
		if err != nil {
			return nil, err
		}
		records = append(records, Record{partition, fields[1], fields[2]})
	}
	return records, nil
}
