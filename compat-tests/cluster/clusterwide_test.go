//go:build compat && matrix

package cluster

import (
	"encoding/xml"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// TestClusterWide runs jobs that know nothing of gochild on a cluster whose mapred-site.xml switches it on.
func TestClusterWide(t *testing.T) {
	nodePath := filepath.Join(t.TempDir(), "gochild")
	must(t, os.Symlink(Binary(t), nodePath))
	var installed struct {
		Properties []struct {
			Name  string `xml:"name"`
			Value string `xml:"value"`
		} `xml:"property"`
	}
	must(t, xml.Unmarshal([]byte((&Cluster{}).Output(t, nodePath, "install", "--node-path", nodePath)), &installed))
	site := "yarn yarn.nodemanager.container-monitor.interval-ms=500"
	for _, property := range installed.Properties {
		site += fmt.Sprintf("\nmapred %s=%s", property.Name, property.Value)
	}
	c := Start(t, "CLUSTER_PORT=24100", "CLUSTER_SITE="+site)
	line := c.TempDir() + "/line"
	c.Put(t, line, []byte("one line\n"))

	t.Run("cache", func(t *testing.T) { testCacheAndEnvironment(t, c, line) })
	t.Run("retry", func(t *testing.T) { testRetryOnTheJVM(t, c, line) })
	t.Run("as many counters as Java allows", func(t *testing.T) {
		// Hadoop adds one for the input, one for the output and six for the shuffle.
		runUnaware(t, c, c.Streaming("-input", line, "-output", c.TempDir(), "-reducer", "cat",
			"-mapper", "sh -c 'cat; seq -f reporter:counter:own,%g,1 112 >&2'").With(0, "mapreduce.job.maps=1")).MustBeNative(t, Maps|Reduces)
	})
	t.Run("strict", func(t *testing.T) {
		job := c.Example("wordmean", line, c.TempDir()).With(0, "gochild.strict=true", "mapreduce.map.maxattempts=2")
		mustFail(t, c, job, "WordMeanMapper")
	})
	t.Run("small containers", func(t *testing.T) { testSmallContainers(t, c, line) })
	t.Run("examples", func(t *testing.T) { testExamples(t, c) })
	t.Run("no binary", func(t *testing.T) {
		must(t, os.Remove(nodePath))
		out := c.TempDir()
		c.Run(t, c.Example("wordcount", line, out))
		wantPart(t, c, out, "line\t1\none\t1\n")
	})
}

func runUnaware(t *testing.T, c *Cluster, job Job) *Result {
	t.Helper()
	job.Lenient = true
	return c.Run(t, job)
}

func wantPart(t *testing.T, c *Cluster, dir, want string) {
	t.Helper()
	for name, got := range c.Parts(t, dir) {
		if got != want {
			t.Errorf("%s holds %q, want %q", name, got, want)
		}
	}
}

func testCacheAndEnvironment(t *testing.T, c *Cluster, in string) {
	uri, out := "hdfs://127.0.0.1:24100"+in+"#linked", c.TempDir()
	runUnaware(t, c, c.Streaming("-input", in, "-output", out, "-cacheFile", uri, "-reducer", "uniq",
		"-mapper", `sh -c 'cat linked; printenv OWN; printenv mapreduce_job_cache_local_files | sed s,.*/,,'`,
	).With(0, "mapred.child.env=OWN=value", "mapreduce.job.maps=1")).MustBeNative(t, Maps|Reduces)
	wantPart(t, c, out, "linked\t\none line\t\nvalue\t\n")

	classes, bin := t.TempDir(), filepath.Join(c.Getenv("JAVA_HOME"), "bin")
	jar, out := filepath.Join(t.TempDir(), "job.jar"), c.TempDir()
	c.Output(t, bin+"/javac", "-proc:none", "-cp", c.Getenv("CLUSTER_JARS")+"/lib/*", "-d", classes, "testdata/FirstCacheFile.java")
	c.Output(t, bin+"/jar", "cf", jar, "-C", classes, ".")
	runUnaware(t, c, Job{Command: []string{"hadoop", "jar", jar, "FirstCacheFile", in, out, uri}}).MustBeNative(t, Reduces)
	wantPart(t, c, out, "0\t"+uri+"\n")
}

// testRetryOnTheJVM has the first attempt's command kill gochild, as a crash of ours would.
func testRetryOnTheJVM(t *testing.T, c *Cluster, in string) {
	out := c.TempDir()
	result := c.Submit(t, c.Streaming("-input", in, "-output", out, "-numReduceTasks", "0",
		"-mapper", `sh -c 'case $mapreduce_task_attempt_id in *_0) kill -SEGV $JVM_PID; sleep 60;; esac; cat'`,
	).With(0, "mapreduce.job.maps=1")).Wait(t)
	result.MustSucceed(t)
	result.MustBeNative(t, 0)
	wantPart(t, c, out, "one line\t\n")
	if failed := result.Failed(); len(failed) != 1 || !strings.Contains(result.Log(&failed[0], "syslog"), "with no JVM") {
		t.Errorf("the failed attempts are %+v, want a native one", failed)
	}
}

// testSmallContainers goes down to a size in which the node manager kills Java. The commands
// outlast several of its checks.
func testSmallContainers(t *testing.T, c *Cluster, in string) {
	job := func(mebibytes int, conf ...string) Job {
		return c.Streaming("-input", in, "-output", c.TempDir(), "-numReduceTasks", "1", "-reducer", "sh -c 'sleep 3; cat'", "-mapper", "sh -c 'sleep 3; cat'").With(0,
			fmt.Sprint("mapreduce.map.memory.mb=", mebibytes), fmt.Sprint("mapreduce.reduce.memory.mb=", mebibytes),
			"mapred.child.java.opts=-Xmx64m", "mapreduce.task.io.sort.mb=8", "mapreduce.job.maps=1").With(0, conf...)
	}
	runUnaware(t, c, job(704)).MustBeNative(t, Maps|Reduces)
	for size := 640; size > 0; size -= 128 {
		java := c.Submit(t, job(size, "mapreduce.map.maxattempts=1", "mapreduce.reduce.maxattempts=1")).Wait(t)
		if java.Err != nil {
			if size == 640 || !strings.Contains(fmt.Sprint(java.Failed()), "memory limit") {
				t.Errorf("Java failed in %d MiB:\n%s", size, java.Output)
			}
			return
		}
		t.Logf("%d MiB: %d native maps", size, runUnaware(t, c, job(size)).Counters["NATIVE_MAPS"])
	}
	t.Error("the node manager never killed Java, so it does not check memory")
}

// testExamples runs all but dbcount, which needs a database, distbbp, which needs a history server,
// and sudoku, which runs no job.
func testExamples(t *testing.T, c *Cluster) {
	prose, dir := putProse(t, c), c.TempDir()
	c.Put(t, dir+"/pairs/0", []byte("3 4\n1 9\n-2 5\n1 2\n"))
	small := []string{
		"mapreduce.job.maps=1", "mapreduce.randomwriter.totalbytes=1000000", "mapreduce.randomwriter.bytespermap=1000000",
		"mapreduce.randomtextwriter.totalbytes=100000", "mapreduce.randomtextwriter.bytespermap=100000",
	}
	const bytesWritable = "org.apache.hadoop.io.BytesWritable"
	// An example may read the output of one in an earlier round.
	for round, examples := range [][]struct {
		line   string
		native Tasks
	}{{
		{"randomwriter OUT", 0}, {"randomtextwriter OUT", 0}, {"teragen 10000 OUT", 0}, {"wordcount PROSE OUT", Maps | Reduces},
		{"wordmean PROSE OUT", 0}, {"wordmedian PROSE OUT", 0}, {"wordstandarddeviation PROSE OUT", 0}, {"multifilewc PROSE OUT", 0},
		{"aggregatewordcount PROSE OUT 1 textinputformat", 0}, {"grep PROSE OUT w1[0-9]+", Reduces}, {"secondarysort DIR/pairs OUT", 0},
		{"pi 1 100", 0}, {"bbp 1 8 1 OUT", 0}, {"pentomino OUT -depth 1 -height 3 -width 3", 0},
	}, {
		{"sort -r 2 DIR/randomwriter OUT", Maps | Reduces}, {"terasort DIR/teragen OUT", Maps | Reduces},
		{"aggregatewordhist DIR/aggregatewordcount OUT 1 textinputformat", 0},
	}, {
		{"teravalidate DIR/terasort OUT", 0}, {"join -r 1 -outKey " + bytesWritable + " DIR/sort DIR/sort OUT", 0},
	}} {
		t.Run(fmt.Sprint(round), func(t *testing.T) {
			for _, example := range examples {
				name := strings.Fields(example.line)[0]
				t.Run(name, func(t *testing.T) {
					t.Parallel()
					run := func(out string, conf ...string) *Result {
						line := strings.NewReplacer("PROSE", prose, "DIR", dir, "OUT", out).Replace(example.line)
						return runUnaware(t, c, c.Example(name, strings.Fields(line)[1:]...).With(0, slices.Concat(small, conf)...))
					}
					result := run(dir + "/" + name)
					maps, reduces := result.Counters["NATIVE_MAPS"], result.Counters["NATIVE_REDUCES"]
					t.Logf("%d attempts: %d native maps, %d native reduces", len(result.Attempts), maps, reduces)
					if len(result.Attempts) == 0 || example.native&Maps != 0 && maps == 0 || example.native&Reduces != 0 && reduces == 0 {
						t.Error("too few attempts were native")
					}
					if maps+reduces > 0 {
						java := c.TempDir()
						mustHandOver(t, run(java, "gochild.enabled=false"), "gochild.enabled")
						if diff := cmp.Diff(readable(t, c, name, java), readable(t, c, name, dir+"/"+name)); diff != "" {
							t.Errorf("the output differs from Java's: %.2000s", diff)
						}
					}
				})
			}
		})
	}
}

// readable returns an example's output without what differs from run to run.
func readable(t *testing.T, c *Cluster, example, dir string) any {
	switch example {
	case "sort": // a SequenceFile has a random marker
		return c.Output(t, "hadoop", "fs", "-text", dir+"/part-*")
	case "grep": // matches with equal counts come in any order
		return slices.Sorted(strings.Lines(c.Parts(t, dir)["part-r-00000"]))
	}
	return c.Parts(t, dir)
}
