//go:build compat

package cluster

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// Tasks is a set of kinds of task.
type Tasks int

// The kinds.
const (
	Maps Tasks = 1 << iota
	Reduces
)

// Job is a command line that takes Hadoop's generic options.
type Job struct {
	// Command comes before the generic options, and Args after them.
	Command, Args []string
	// Native are the tasks for which gochild is switched on.
	Native Tasks
	// Lenient allows a hand-over to the JVM. Without it the job is strict.
	Lenient bool
	// Conf holds properties as NAME=VALUE.
	Conf []string
	// Files are shipped with the job.
	Files []string
}

// Example is a job of Hadoop's examples jar.
func (c *Cluster) Example(name string, args ...string) Job {
	return Job{Command: []string{"hadoop", "jar", c.Getenv("HADOOP_EXAMPLES_JAR"), name}, Args: args}
}

// Streaming is a job of the stock streaming jar.
func (c *Cluster) Streaming(args ...string) Job {
	return Job{Command: []string{"mapred", "streaming"}, Args: args}
}

// With returns the job with gochild switched on for some tasks, and with more properties.
func (j Job) With(native Tasks, conf ...string) Job {
	j.Native, j.Conf = native, slices.Concat(j.Conf, conf)
	return j
}

// Switch returns the properties that start ./gochild in place of the JVM of the given tasks.
func (c *Cluster) Switch(native Tasks) []string {
	const format = "mapreduce.%s.env.JAVA_HOME=./gochild $JAVA_HOME"
	var conf []string
	if native&Maps != 0 {
		conf = append(conf, fmt.Sprintf(format, "map"))
	}
	if native&Reduces != 0 {
		conf = append(conf, fmt.Sprintf(format, "reduce"))
	}
	return conf
}

// Run runs a job that must succeed with no failed attempt. Unless the job is lenient, the
// counters must show that just the tasks asked for were native.
func (c *Cluster) Run(t testing.TB, job Job) *Result {
	t.Helper()
	result := c.Submit(t, job).Wait(t)
	result.MustSucceed(t)
	if failed := result.Failed(); len(failed) > 0 {
		t.Fatalf("attempts failed: %+v", failed)
	}
	if !job.Lenient {
		result.MustBeNative(t, job.Native)
	}
	return result
}

// Submit starts a job.
func (c *Cluster) Submit(t testing.TB, job Job) *Running {
	t.Helper()
	conf, files := job.Conf, job.Files
	if job.Native != 0 {
		conf = slices.Concat(c.Switch(job.Native), []string{fmt.Sprint("gochild.strict=", !job.Lenient)}, conf)
		files = append(slices.Clone(files), Binary(t))
	}
	args := slices.Clone(job.Command[1:])
	for _, property := range conf {
		args = append(args, "-D", property)
	}
	if len(files) > 0 {
		args = append(args, "-files", strings.Join(files, ","))
	}
	return c.Launch(t, c.Command(t, job.Command[0], append(args, job.Args...)...))
}

// Running is a client that has submitted jobs, or is about to.
type Running struct {
	cluster *Cluster
	logFile string
	wait    func() error
}

// Launch starts any client that prints the ids of its jobs, when the cluster has room for it.
func (c *Cluster) Launch(t testing.TB, cmd *exec.Cmd) *Running {
	t.Helper()
	log, err := os.Create(filepath.Join(t.TempDir(), "client.log"))
	must(t, err)
	defer log.Close()
	if cmd.Stdout == nil {
		cmd.Stdout = log
	}
	cmd.Stderr = log
	c.jobs <- struct{}{}
	if err := cmd.Start(); err != nil {
		<-c.jobs
		t.Fatal(err)
	}
	wait := sync.OnceValue(func() error {
		defer func() { <-c.jobs }()
		return cmd.Wait()
	})
	go wait() //nolint:errcheck // Wait reports it
	return &Running{cluster: c, logFile: log.Name(), wait: wait}
}

var jobID = regexp.MustCompile(`job_\d+_\d+`)

func (r *Running) log() string {
	log, _ := os.ReadFile(r.logFile)
	return string(log)
}

// ID waits until the client has printed a job's id, and returns the first.
func (r *Running) ID(t testing.TB) (id string) {
	t.Helper()
	await(t, "the job's id", func() bool {
		id = jobID.FindString(r.log())
		return id != ""
	})
	return id
}

// Wait waits for the client, and reads the history of each job that it ran.
func (r *Running) Wait(t testing.TB) *Result {
	t.Helper()
	result := &Result{Err: r.wait(), Counters: Counters{}, cluster: r.cluster}
	result.Output = r.log()
	result.Jobs = slices.Compact(slices.Sorted(slices.Values(jobID.FindAllString(result.Output, -1))))
	for _, id := range result.Jobs {
		result.readHistory(t, id)
	}
	return result
}

func await(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(5 * time.Minute); !done(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}
