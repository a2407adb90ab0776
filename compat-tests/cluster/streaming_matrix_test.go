//go:build compat && matrix

package cluster

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// failingStream runs a script as the only attempt of a map that must fail, checks that the
// processes that it lists in $PIDS end, and returns the diagnostic.
func failingStream(t *testing.T, script string, conf ...string) string {
	t.Helper()
	c := Shared(t)
	in, pids := c.TempDir(), filepath.Join(t.TempDir(), "pids")
	c.Put(t, in+"/a", []byte("a\n"))
	job := c.Streaming("-input", in, "-output", c.TempDir(), "-mapper", "script", "-reducer", "NONE", "-cmdenv", "PIDS="+pids)
	job.Files = []string{localFile(t, "script", script)}
	result := c.Submit(t, job.With(Maps, append(conf, "mapreduce.job.maps=1", "mapreduce.map.maxattempts=1")...)).Wait(t)
	if result.Err == nil || len(result.Failed()) != 1 {
		t.Fatalf("want one failed attempt:\n%s", result.Output)
	}
	listed, err := os.ReadFile(pids)
	must(t, err)
	for pid := range strings.FieldsSeq(string(listed)) {
		await(t, "the end of process "+pid, func() bool {
			stat, err := os.ReadFile("/proc/" + pid + "/stat")
			return err != nil || strings.Contains(string(stat), ") Z ")
		})
	}
	return result.Failed()[0].Diagnostic
}

func TestSilentCommandIsTimedOutAndLeavesNoProcess(t *testing.T) {
	t.Parallel()
	diagnostic := failingStream(t, `trap '' TERM; sleep 1000 & echo $PPID $$ $! >$PIDS; wait`,
		"mapreduce.task.timeout=8000", "mapreduce.task.timeout.check-interval-ms=500")
	if !strings.Contains(diagnostic, "taskTimedOut: true") && !strings.Contains(diagnostic, "Timed out after") {
		t.Error(diagnostic)
	}
}

func TestYARNCountsTheMemoryOfACommandsDescendants(t *testing.T) {
	t.Parallel()
	diagnostic := failingStream(t, `python3 -c 'import time; held = b"x" * (900 << 20); time.sleep(1000)' & echo $$ $! >$PIDS; wait`,
		"mapreduce.map.memory.mb=768")
	if !strings.Contains(diagnostic, "memory limit") { // physical or virtual: gochild alone is within both
		t.Error(diagnostic)
	}
}

func TestStreamingEnvironmentOnYARNIsJavas(t *testing.T) {
	t.Parallel()
	c := Shared(t)
	in := c.TempDir()
	c.Put(t, in+"/a", []byte("a\n"))
	numbers := regexp.MustCompile(`\d+`)
	// The switch itself, and an old name that only YarnConfiguration knows.
	mayDiffer := regexp.MustCompile(`^[^=]*(gochild|cache_files|_env_JAVA_HOME|resourcemanager_system_metrics)|/gochild\s|^(reduce:)?_=`)
	variables := func(native Tasks) map[string]string {
		out := c.TempDir()
		job := c.Streaming("-input", in, "-output", out, "-mapper", "env", "-reducer", `sh -c "cat; env | sed s/^/reduce:/"`)
		c.Run(t, job.With(native, "mapreduce.job.maps=1"))
		all := map[string]string{}
		for line := range strings.Lines(strings.ReplaceAll(c.Parts(t, out)["part-00000"], out, "OUT")) {
			if name, value, ok := strings.Cut(line, "="); ok && !mayDiffer.MatchString(line) {
				all[name] = numbers.ReplaceAllString(value, "N")
			}
		}
		return all
	}
	if diff := cmp.Diff(variables(0), variables(Maps|Reduces)); diff != "" {
		t.Errorf("(-Java +gochild)\n%s", diff)
	}
}
