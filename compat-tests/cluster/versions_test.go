//go:build compat && matrix

package cluster

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// TestVersions makes every call of the umbilical on each release, and at each level of RPC protection.
func TestVersions(t *testing.T) {
	for i, release := range []struct{ version, protection string }{
		{"2.10.2", "authentication"}, {"3.3.6", "integrity"}, {"3.4.2", "privacy"}, {"3.5.0", "authentication"},
	} {
		t.Run(release.version, func(t *testing.T) {
			c := Start(t, "CLUSTER_VERSION="+release.version, fmt.Sprint("CLUSTER_PORT=", 25000+20*i),
				"CLUSTER_SITE=core hadoop.rpc.protection="+release.protection)
			line := c.TempDir() + "/line"
			c.Put(t, line, []byte("one line\n"))
			for name, test := range map[string]func(*testing.T, *Cluster, string){
				"word count": testWordCount, "install": testInstalledSwitch, "failure": testFailure, "silence": testSilence,
				"older behaviour": testOlderBehaviour,
			} {
				t.Run(name, func(t *testing.T) {
					t.Parallel()
					test(t, c, line)
				})
			}
		})
	}
}

func testWordCount(t *testing.T, c *Cluster, _ string) {
	in, java, ours := putProse(t, c), c.TempDir(), c.TempDir()
	want := c.Run(t, c.Example("wordcount", in, java).With(0, "mapreduce.job.reduces=2"))
	for _, native := range []Tasks{Maps, Reduces} {
		out := fmt.Sprint(ours, native)
		got := c.Run(t, c.Example("wordcount", in, out).With(native, "mapreduce.job.reduces=2", "mapreduce.job.encrypted-intermediate-data=true"))
		if diff := cmp.Diff(c.Parts(t, java), c.Parts(t, out)); diff != "" {
			t.Errorf("the output differs from Java's: %.2000s", diff)
		}
		compareCounters(t, got, want)
	}
}

// testOlderBehaviour meets the ways in which a release before 3.4 differs from 3.4.2.
func testOlderBehaviour(t *testing.T, c *Cluster, _ string) {
	nativeMaps, older := map[string]int64{"2.10.2": 1, "3.3.6": 3}[c.Getenv("CLUSTER_VERSION")]
	if !older {
		t.Skip("this release does as 3.4.2")
	}
	in := c.TempDir()
	packed := c.Output(t, "python3", "-c", `import bz2, sys; sys.stdout.buffer.write(bz2.compress(b"".join(b"%d\r\n" % i for i in range(60000)), 1))`)
	c.Put(t, in+"/split.bz2", []byte(packed))
	c.Put(t, in+"/plain.GZ", []byte("not compressed\n"))
	c.Put(t, in+"/text", []byte("text\n"))
	run := func(native Tasks) (*Result, string) {
		out := c.TempDir()
		job := c.Streaming("-input", in, "-output", out, "-mapper", "sh -c 'cat; printenv own'", "-reducer", "cat",
			"-outputformat", "org.apache.hadoop.mapred.SequenceFileOutputFormat").With(native, "own=${env.USER}", "mapreduce.job.maps=2")
		job.Lenient = true
		result, part := c.Run(t, job), c.Parts(t, out)["part-00000"]
		_, afterSync, _ := strings.Cut(part, "\xff\xff\xff\xff")
		return result, strings.ReplaceAll(part, afterSync[:16], "the file's random marker")
	}
	_, want := run(0)
	result, got := run(Maps | Reduces)
	if maps, reduces := result.Counters["NATIVE_MAPS"], result.Counters["NATIVE_REDUCES"]; maps != nativeMaps || reduces != 1 {
		t.Errorf("%d maps and %d reduces were native, want %d and 1", maps, reduces, nativeMaps)
	}
	if got != want {
		t.Errorf("the output differs from Java's: %.2000s", cmp.Diff(want, got))
	}
}

// testInstalledSwitch has native maps, and reduces that hand over for want of a second attempt.
// The job sets a JAVA_HOME of its own.
func testInstalledSwitch(t *testing.T, c *Cluster, in string) {
	conf, out := filepath.Join(t.TempDir(), "gochild.xml"), c.TempDir()
	must(t, os.WriteFile(conf, []byte(c.Output(t, Binary(t), "install", c.TempDir())), 0o644))
	home := filepath.Join(c.Dir, "own-jdk")
	must(t, os.Symlink(c.Dir+"/jdk", home))
	job := c.Streaming("-conf", conf, "-input", in, "-output", out, "-mapper", "printenv JAVA_HOME OWN", "-reducer", "uniq")
	job.Conf = []string{"mapreduce.reduce.maxattempts=1", "mapreduce.job.maps=1", "mapred.child.env=OWN=own value,JAVA_HOME=" + home}
	job.Lenient = true
	c.Run(t, job).MustBeNative(t, Maps)
	if got, want := c.Parts(t, out)["part-00000"], home+"\t\nown value\t\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func testFailure(t *testing.T, c *Cluster, in string) {
	job := c.Streaming("-input", in, "-output", c.TempDir(), "-mapper", "false").With(Maps, "mapreduce.map.maxattempts=1", "mapreduce.job.maps=1")
	result := mustFail(t, c, job, "subprocess failed with code 1")
	if log := result.Log(&result.Failed()[0], "syslog"); !strings.Contains(log, "Exception running child : ") || !strings.Contains(log, "\n\tat ") {
		t.Errorf("the log lacks what mrjob looks for:\n%s", log)
	}
}

// testSilence needs the task to go on asking after the master, with no progress.
func testSilence(t *testing.T, c *Cluster, in string) {
	job := c.Streaming("-input", in, "-output", c.TempDir(), "-mapper", "sleep 3001").With(Maps,
		"mapreduce.map.maxattempts=1", "mapreduce.job.maps=1", "mapreduce.task.timeout=10000", "mapreduce.task.timeout.check-interval-ms=500")
	mustFail(t, c, job, "Timed out after|taskTimedOut: true")
	await(t, "the command's end", func() bool { return !strings.Contains(c.Output(t, "ps", "-eo", "args"), "sleep 3001") })
}

func mustFail(t *testing.T, c *Cluster, job Job, diagnostic string) *Result {
	t.Helper()
	result := c.Submit(t, job).Wait(t)
	if failed := result.Failed(); result.Err == nil || len(failed) == 0 || !regexp.MustCompile(diagnostic).MatchString(failed[0].Diagnostic) {
		t.Fatalf("got %v and %+v, want a failure with %q\n%s", result.Err, failed, diagnostic, result.Output)
	}
	return result
}
