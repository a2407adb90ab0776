//go:build compat

package cluster

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"gochild/internal/testenv"
)

const javaReduceJob = "compat-tests/cluster/testdata/javareduce"

// submitGo builds a job, into a folder whose name needs escaping, and runs its submit command.
func submitGo(t *testing.T, c *Cluster, pkg string, args ...string) *Result {
	t.Helper()
	binary, err := testenv.Build(t.Context(), pkg, filepath.Join(t.TempDir(), "my jobs,1"))
	must(t, err)
	return c.Launch(t, c.Command(t, binary, slices.Concat([]string{"submit", "-D", "mapreduce.job.maps=1"}, args)...)).Wait(t)
}

// runGo is submitGo for a job that must succeed. It returns the part files too.
func runGo(t *testing.T, c *Cluster, pkg string, native Tasks, args ...string) (*Result, map[string]string) {
	t.Helper()
	out := c.TempDir()
	result := submitGo(t, c, pkg, append(args, "-output", out)...)
	result.MustSucceed(t)
	result.MustBeNative(t, native)
	if failed := result.Failed(); len(failed) > 0 || !strings.Contains(result.Output, "map 100%") {
		t.Errorf("want progress and no failed attempt, got %+v\n%s", failed, result.Output)
	}
	return result, c.Parts(t, out)
}

// failGo is submitGo for a job that must fail with these words as its diagnostic, and commit nothing.
func failGo(t *testing.T, c *Cluster, pkg string, args []string, words ...string) {
	t.Helper()
	out := c.TempDir()
	result := submitGo(t, c, pkg, append(args, "-output", out, "-D", "mapreduce.map.maxattempts=1", "-D", "mapreduce.reduce.maxattempts=1")...)
	failed := result.Failed()
	if result.Err == nil || len(failed) == 0 {
		t.Fatalf("got %v, and no failed attempt:\n%s", result.Err, result.Output)
	}
	for _, word := range words {
		if !strings.Contains(failed[0].Diagnostic, word) {
			t.Errorf("the diagnostic lacks %q:\n%s", word, failed[0].Diagnostic)
		}
	}
	if left := c.Files(t, out, "*"); len(left) > 0 {
		t.Errorf("the output holds %.200q", left)
	}
}

func putText(t *testing.T, c *Cluster, name, text string) string {
	t.Helper()
	path := c.TempDir() + "/" + name
	c.Put(t, path, []byte(text))
	return path
}

// finalConf returns a file in which a property is final, as a site may have it.
func finalConf(t *testing.T, name, value string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "final.xml")
	must(t, os.WriteFile(path, []byte(`<configuration><property name="`+name+`" value="`+value+`" final="true"/></configuration>`), 0o644))
	return path
}

func wantGoParts(t *testing.T, got, want map[string]string) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%.2000s", diff)
	}
}

func TestGoWordCountIsIdenticalToJavas(t *testing.T) {
	t.Parallel()
	c := Shared(t)
	in, out := putProse(t, c), c.TempDir()
	c.Run(t, c.Example("wordcount", in, out).With(0, "mapreduce.job.reduces=2"))
	java := c.Parts(t, out)
	_, got := runGo(t, c, "examples/wordcount", Maps|Reduces, "-input", in, "-numReduceTasks", "2")
	wantGoParts(t, got, map[string]string{"part-00000": java["part-r-00000"], "part-00001": java["part-r-00001"]})
}

func TestGoSecondarySort(t *testing.T) {
	t.Parallel()
	c := Shared(t)
	_, got := runGo(t, c, "examples/secondarysort", Maps|Reduces, "-numReduceTasks", "2",
		"-input", putText(t, c, "a", "b 7\na -3\nab 1\na 10\n"), putText(t, c, "b", "a 9\nb 70\n"))
	wantGoParts(t, got, map[string]string{"part-00000": "a\t1\t10\na\t2\t9\na\t3\t-3\nab\t1\t1\n", "part-00001": "b\t1\t70\nb\t2\t7\n"})
}

// The job is small enough for uber mode, in which its tasks would be the master's JVM's.
func TestGoJoinWhereUberModeIsOn(t *testing.T) {
	t.Parallel()
	c := Shared(t)
	result, got := runGo(t, c, "examples/join", Maps|Reduces, "-conf", finalConf(t, "mapreduce.job.ubertask.enable", "true"),
		"-input", putText(t, c, "orders/monday", "1\ttea\n10\tjam\n7\tink\n1\toats\n"), putText(t, c, "customers/all", "1\tnorth\n10\tsouth\n2\twest\n"))
	wantGoParts(t, got, map[string]string{"part-00000": "1\tnorth\ttea\n1\tnorth\toats\n10\tsouth\tjam\n"})
	if n := result.Counters["Join:Orders with no customer"]; n != 1 || !strings.Contains(result.Output, "uber mode : false") {
		t.Errorf("counted %d orders with no customer:\n%s", n, result.Output)
	}
}

func TestGoMapperFeedsAJavaReducer(t *testing.T) {
	t.Parallel()
	c := Shared(t)
	classes, jar, bin := t.TempDir(), filepath.Join(t.TempDir(), "largest.jar"), filepath.Join(c.Getenv("JAVA_HOME"), "bin")
	c.Output(t, bin+"/javac", "-proc:none", "-cp", c.Getenv("CLUSTER_JARS")+"/lib/*", "-d", classes, "testdata/javareduce/Largest.java")
	c.Output(t, bin+"/jar", "cf", jar, "-C", classes, ".")
	_, got := runGo(t, c, javaReduceJob, Maps, "-libjars", jar, "-input", putText(t, c, "in", "be a bee\nable ant\n"))
	wantGoParts(t, got, map[string]string{"part-00000": "a\t4\nb\t3\n"})
}

// With no reduce, the map has written much of its part file by the time that it panics.
func TestGoPanicIsTheDiagnostic(t *testing.T) {
	t.Parallel()
	c := Shared(t)
	in := putText(t, c, "in", strings.Repeat("a word\n", 500_000)+"boom\n")
	failGo(t, c, javaReduceJob, []string{"-input", in, "-numReduceTasks", "0"}, "the mapper met a boom", "main.lengths", "javareduce/main.go:")
}

func TestGoMapFailsInAJVM(t *testing.T) {
	t.Parallel()
	c := Shared(t)
	failGo(t, c, "examples/wordcount", []string{
		"-conf", finalConf(t, "mapreduce.map.env.JAVA_HOME", "$JAVA_HOME"), "-input", putText(t, c, "in", "a\n"), "-numReduceTasks", "0",
	}, "ClassNotFoundException", "RunsOnlyInTheJobsOwnBinary")
}
