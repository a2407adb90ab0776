package submit

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"gochild/internal/local"
	"gochild/jobconf"
)

// fakeClient prints its arguments, keeps the last -conf file as sent.xml, and exits with $STATUS.
const fakeClient = `#!/bin/sh
for arg; do
  case $arg in */gochild-job-*.xml) /bin/cp "$arg" sent.xml; arg=PROPERTIES ;; esac
  printf '%s\n' "$arg"
done
exit ${STATUS:-0}
`

// enterClient builds a binary "my job,1", and leaves on PATH only the given files of a Hadoop.
func enterClient(t *testing.T, files ...string) (dir string) {
	t.Helper()
	enterModule(t)
	shell(t, "CGO_ENABLED=0 GOOS=linux GOARCH=amd64 go build -o 'my job,1' .")
	dir, err := filepath.EvalSymlinks(os.Getenv("PWD"))
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(dir)
	for _, file := range files {
		write(t, file, fakeClient)
	}
	t.Setenv("PATH", filepath.Join(dir, "bin"))
	t.Setenv("HADOOP_CONF_DIR", "")
	t.Setenv("HADOOP_STREAMING_JAR", "")
	return dir
}

func jobOf(t *testing.T, args ...string) *Job {
	t.Helper()
	options, err := local.ParseOptions(append([]string{"-input", "in", "-output", "out"}, args...), false)
	if err != nil {
		t.Fatal(err)
	}
	conf, err := options.Conf()
	if err != nil {
		t.Fatal(err)
	}
	return &Job{Name: "job", Binary: "my job,1", Arch: "amd64", Options: options, Conf: conf, Classes: map[string]string{"mapred.mapper.class": "none.Such"}}
}

// submitted returns the client's arguments, and a getter of the properties in its file.
func submitted(t *testing.T, job *Job) (args []string, property func(string) string) {
	t.Helper()
	var stdout strings.Builder
	if err := job.Run(t.Context(), &stdout, io.Discard); err != nil {
		t.Fatal(err)
	}
	sent, err := jobconf.Load("sent.xml")
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSuffix(stdout.String(), "\n"), "\n"), func(name string) string {
		value, _ := sent.Raw(name)
		return value
	}
}

func TestOptionsReachTheClient(t *testing.T) {
	dir := enterClient(t, "bin/mapred")
	write(t, "own.xml", "<configuration/>")
	const text = `"a" <b> & é ${user.name}`
	args, property := submitted(t, jobOf(t, "-numReduceTasks", "3", "-input", "-odd", "-lazyOutput", "-conf", "own.xml", "-libjars", "r.jar",
		"-D", "secret="+text, "-D", "mapred.job.queue.name=old", "-D", "mapreduce.job.queuename=new", "-files", "words#stop", "-archives", "a.zip"))
	if diff := cmp.Diff([]string{
		"streaming", "-conf", "own.xml", "-conf", "PROPERTIES", "-D", "mapreduce.job.ubertask.enable=false", "-D", "mapred.mapper.class=none.Such",
		"-libjars", "file://" + dir + "/r.jar", "-input", "in", "-input", "./-odd", "-output", "out", "-numReduceTasks", "3", "-lazyOutput",
	}, args); diff != "" {
		t.Error(diff)
	}
	const home = `JAVA_HOME=$JAVA_HOME \$(command -v ./gochild-job) $JAVA_HOME`
	for name, want := range map[string]string{
		"secret": text, "mapreduce.job.queuename": "new", "mapreduce.job.name": "job",
		"mapreduce.map.env.JAVA_HOME": home, "mapreduce.reduce.env.JAVA_HOME": home,
		"tmpfiles":    "file://" + dir + "/words#stop,file://" + dir + "/my%20job%2C1#gochild-job",
		"tmparchives": "file://" + dir + "/a.zip",
	} {
		if got := property(name); got != want {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
}

func TestJavaReducesAreLeftAlone(t *testing.T) {
	enterClient(t, "bin/mapred")
	job := jobOf(t)
	job.JavaReduces = true
	if _, property := submitted(t, job); property("mapreduce.map.env.JAVA_HOME") == "" || property("mapreduce.reduce.env.JAVA_HOME") != "" {
		t.Error("the switch is not on the maps alone")
	}
}

func TestAnInstallationsJarIsPreferred(t *testing.T) {
	const jar = "share/hadoop/tools/lib/hadoop-streaming-2.10.2.jar"
	dir := enterClient(t, "bin/hadoop", "bin/mapred", jar)
	for variable, want := range map[string]string{"": filepath.Join(dir, jar), "own.jar": "own.jar"} {
		t.Setenv("HADOOP_STREAMING_JAR", variable)
		if args, _ := submitted(t, jobOf(t)); args[0] != "jar" || args[1] != want {
			t.Errorf("got %q, want the jar %s", args, want)
		}
	}
}

func TestFailuresAreNamed(t *testing.T) {
	enterClient(t)
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	wantError := func(job *Job, want string) {
		t.Helper()
		if err := job.Run(t.Context(), io.Discard, io.Discard); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	wantError(jobOf(t), "no Hadoop client")

	write(t, "bin/mapred", fakeClient)
	job := jobOf(t)
	job.Arch = "arm64"
	wantError(job, "GOARCH=arm64 go build")
	wantError(jobOf(t, "-D", "mapreduce.admin.user.env=JAVA_HOME=/jdk"), "mapreduce.admin.user.env")
	t.Setenv("HADOOP_CONF_DIR", t.TempDir())
	wantError(jobOf(t), "mapreduce.framework.name is local")
	if _, err := os.Stat("sent.xml"); err == nil {
		t.Error("a job that was refused reached the client")
	}

	t.Setenv("STATUS", "1")
	wantError(jobOf(t, "-D", "mapreduce.framework.name=yarn"), "the job did not succeed")
	if left, _ := os.ReadDir(temp); len(left) > 0 {
		t.Errorf("the properties are left in %v", left)
	}
}
