package yarn

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gochild/internal/plan"
	"gochild/internal/token"
	"gochild/internal/wire"
	"gochild/jobconf"
)

// TestMain lets the tests start this binary as a container's process, since Main may exec.
func TestMain(m *testing.M) {
	if args := os.Args[1:]; IsJVMCommand(args) {
		var job *plan.Custom
		if os.Getenv("TEST_GO_JOB") != "" {
			job = &plan.Custom{}
		}
		os.Exit(Main(args, job))
	}
	os.Exit(m.Run())
}

const (
	firstMap    = "attempt_1_0001_m_000000_0"
	firstReduce = "attempt_1_0001_r_000000_0"
	password    = "a password that no log may show"
)

// launch describes a container. Its java prints JAVA_HOME and its arguments.
type launch struct {
	attempt, release, mainClass string
	options, env                []string
	conf                        map[string]string
	files                       map[string]string
}

type outcome struct {
	dir, stdout, stderr, syslog string
	args                        []string
	status                      int
}

func (l launch) run(t *testing.T) outcome {
	t.Helper()
	dir := t.TempDir()
	conf := map[string]string{"mapreduce.output.fileoutputformat.outputdir": dir + "/out", "mapreduce.job.dir": dir}
	for name, value := range l.conf {
		conf[name] = strings.ReplaceAll(value, "DIR", dir)
	}
	var jobXML strings.Builder
	must(t, jobconf.WriteProperties(&jobXML, maps.All(conf)))
	credentials := []byte("HDTS\x00\x01")
	for _, field := range []string{"JobToken", "job_1_0001", password, token.JobKind, ""} {
		credentials = wire.AppendText(credentials, field)
	}
	const java = "#!/bin/sh\necho \"$JAVA_HOME\" \"$@\"\n"
	files := map[string]string{
		"jdk/bin/java": java, "other/bin/java": java, "work/job.xml": jobXML.String(), "tokens": string(append(credentials, 0)),
		"lib/hadoop-mapreduce-client-app-" + cmp.Or(l.release, "3.4.2") + ".jar": "",
	}
	maps.Copy(files, l.files)
	for name, content := range files {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o755))
	}

	host, port, _ := net.SplitHostPort(refusingMaster(t))
	args := slices.Concat(l.options, []string{
		"-Dyarn.app.container.log.dir=" + dir, cmp.Or(l.mainClass, yarnChild), host, port, cmp.Or(l.attempt, firstReduce), "2",
	})
	cmd := exec.CommandContext(t.Context(), os.Args[0], append([]string{dir + "/jdk/bin/java"}, args...)...)
	cmd.Dir = dir + "/work"
	cmd.Env = append([]string{
		"JAVA_HOME=./gochild " + dir + "/jdk", "CLASSPATH=" + dir + "/conf:" + dir + "/missing/*:" + dir + "/lib/*", "LOCAL_DIRS=" + dir + "/local",
		"CONTAINER_ID=container_e07_1_0001_01_000002", "HADOOP_TOKEN_FILE_LOCATION=" + dir + "/tokens", "GOCOVERDIR=" + dir,
		"MALLOC_ARENA_MAX=1", // a test binary links the C library, whose arenas count as virtual memory
	}, l.env...)
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatal(err)
	}
	syslog, _ := os.ReadFile(dir + "/syslog")
	if all := stdout.String() + stderr.String() + string(syslog); strings.Contains(all, password) {
		t.Errorf("the job token is in the output:\n%s", all)
	}
	return outcome{dir, stdout.String(), stderr.String(), string(syslog), args, cmd.ProcessState.ExitCode()}
}

// refusingMaster answers a login with SASL's SUCCESS before any proof, which a client must refuse.
func refusingMaster(t *testing.T) (address string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { listener.Close() })
	go func() {
		if conn, err := listener.Accept(); err == nil {
			fmt.Fprint(conn, "\x00\x00\x00\x0c\x08\x08\xdf\xff\xff\xff\x0f\x10\x00\x02\x10\x00")
			<-t.Context().Done()
			conn.Close()
		}
	}()
	return listener.Addr().String()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (o outcome) mustBeJava(t *testing.T, home string) {
	t.Helper()
	if want := filepath.Join(o.dir, home) + " " + strings.Join(o.args, " ") + "\n"; o.stdout != want || o.status != 0 || o.stderr != "" {
		t.Errorf("got %+v,\nwant java to print %q", o, want)
	}
}

type props = map[string]string

func TestHandOver(t *testing.T) {
	const reachedMaster = "getTask: authentication failed"
	unknown := props{"mapred.reducer.class": "com.example.Mine"}
	finalSite := `<configuration><property><name>gochild.enabled</name><value>false</value><final>true</final></property></configuration>`
	small := props{"mapreduce.reduce.memory.mb": "256", "yarn.scheduler.minimum-allocation-mb": "128"}
	for name, c := range map[string]struct {
		launch
		reason string
	}{
		"a master that refuses us":         {launch{}, reachedMaster},
		"a first attempt of a new master":  {launch{attempt: "attempt_1_0001_r_000000_1000"}, reachedMaster},
		"Hadoop 2":                         {launch{release: "2.10.2"}, reachedMaster},
		"the default container":            {launch{options: []string{"-Xmx820m"}}, reachedMaster},
		"an unknown class":                 {launch{conf: unknown}, "com.example.Mine"},
		"a class from a system property":   {launch{conf: props{"mapred.reducer.class": "${mine}"}, options: []string{"-Dmine=a.B"}}, "a.B"},
		"a class named after the task":     {launch{conf: props{"mapred.reducer.class": "a.B${mapreduce.task.partition}"}}, "a.B0"},
		"an unknown release":               {launch{release: "3.9.0"}, "Hadoop 3.9.0"},
		"a release before 2.10.2":          {launch{release: "2.10.1"}, "Hadoop 2.10.1"},
		"Hadoop 2's variables":             {launch{release: "2.10.2", conf: props{"mapred.reducer.class": "a.${env.CLASSPATH}"}}, "a.${env.CLASSPATH}"},
		"no Hadoop on the class path":      {launch{options: []string{"-cp", "none"}}, "Hadoop's version"},
		"a second attempt":                 {launch{attempt: "attempt_1_0001_r_000000_1"}, "first attempt"},
		"no second attempt allowed":        {launch{conf: props{"mapreduce.reduce.maxattempts": "1"}}, "mapreduce.reduce.maxattempts"},
		"switched off, though strict":      {launch{conf: props{"gochild.enabled": "false", "gochild.strict": "true"}}, "gochild.enabled"},
		"a final value of the node's site": {launch{conf: props{"gochild.enabled": "true"}, files: props{"conf/mapred-site.xml": finalSite}}, "gochild.enabled"},
		"a malformed job.xml":              {launch{files: props{"work/job.xml": "<configuration><a>"}}, "job.xml"},
		"a cut token file":                 {launch{files: props{"tokens": "HDTS"}}, "tokens"},
		"no split":                         {launch{attempt: firstMap}, "job.splitmetainfo"},
		"a small container":                {launch{conf: small}, "vmem-check-enabled"},
		"a Go job's Java reducer":          {launch{conf: unknown, env: []string{"TEST_GO_JOB=1"}}, "com.example.Mine"},
	} {
		t.Run(name, func(t *testing.T) {
			if c.reason == "vmem-check-enabled" && processMemory()["VmSize"] == 0 {
				t.Skip("this system does not tell a process's virtual size")
			}
			o := c.run(t)
			o.mustBeJava(t, "jdk")
			line := `^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d,\d{3} INFO \[main\] gochild: Handing over to the JVM: .*` + regexp.QuoteMeta(c.reason) + ".*\n$"
			if !regexp.MustCompile(line).MatchString(o.syslog) {
				t.Errorf("the log lacks %q:\n%s", c.reason, o.syslog)
			}
			if job, _ := os.ReadFile(o.dir + "/work/job.xml"); bytes.Contains(job, []byte("mapreduce.task.attempt.id")) {
				t.Error("job.xml was changed")
			}
		})
	}
}

func TestAJobKeepsItsOwnJVM(t *testing.T) {
	for _, property := range []string{"mapreduce.reduce.env", "mapred.child.env"} {
		launch{conf: props{property: "A=b,JAVA_HOME=DIR/other"}}.run(t).mustBeJava(t, "other")
	}
	launch{conf: props{"mapreduce.reduce.env": "JAVA_HOME=./gochild $JAVA_HOME"}}.run(t).mustBeJava(t, "jdk")
}

func TestOtherProgramsPassThrough(t *testing.T) {
	for _, l := range []launch{{mainClass: "com.example.Main"}, {options: []string{"-jar", "wrapper.jar"}}, {options: []string{"a.Wrapper"}}} {
		l.conf = props{"gochild.strict": "true"}
		o := l.run(t)
		if o.mustBeJava(t, "jdk"); o.syslog != "" {
			t.Errorf("logged %q", o.syslog)
		}
	}
}

func TestStrictAndGoJobsNeverReachTheJVM(t *testing.T) {
	strict := props{"gochild.strict": "true", "mapreduce.reduce.maxattempts": "1"}
	for want, l := range map[string]launch{
		"Hadoop 3.9.0":          {conf: strict, release: "3.9.0"},
		"authentication failed": {conf: strict, attempt: "attempt_1_0001_r_000000_1"},
		"job.xml":               {attempt: firstMap, env: []string{"TEST_GO_JOB=1"}, files: props{"work/job.xml": "<"}},
	} {
		if o := l.run(t); o.status != exitFailed || o.stdout != "" || !strings.Contains(o.stderr, want) {
			t.Errorf("got %+v, want a failure with %q", o, want)
		}
	}
}
