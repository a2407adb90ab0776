//go:build compat

package compat

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gochild/internal/testenv"
)

// verify runs gochild verify on a Hadoop whose hadoop command knows only its class path.
func verify(t *testing.T, p props, input string, more ...string) (stdout, stderr string, status int) {
	t.Helper()
	classPath, err := testenv.ClassPath(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	home := t.TempDir()
	if err := errors.Join(os.Mkdir(filepath.Join(home, "bin"), 0o755),
		os.WriteFile(filepath.Join(home, "bin", "hadoop"), []byte("#!/bin/sh\necho \"$JARS\"\n"), 0o755)); err != nil {
		t.Fatal(err)
	}
	var out, errs bytes.Buffer
	cmd := gochildCommand(t, slices.Concat([]string{"verify", "--conf", tempFile(t, "job.xml", p.XML()), "--split", tempFile(t, "in", input)}, more)...)
	cmd.Env = append(cmd.Environ(), "HADOOP_HOME="+home, "JARS="+classPath, "HADOOP_CONF_DIR=")
	cmd.Stdout, cmd.Stderr = &out, &errs
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return out.String(), errs.String(), cmd.ProcessState.ExitCode()
}

func TestVerifyFindsTheSameRecords(t *testing.T) {
	out := t.TempDir()
	stdout, stderr, status := verify(t, encryptedJob(), "b\t1\na\t2\n", "--json", "--out", out, "--spill-key-file", tempFile(t, "key", "sixteen byte key"))
	var got struct {
		Verdict                     string
		JavaSeconds, GochildSeconds float64
	}
	if err := json.Unmarshal([]byte(stdout), &got); err != nil || status != 0 || got.Verdict != "the same records" || got.JavaSeconds == 0 || got.GochildSeconds == 0 {
		t.Fatalf("status %d: %s%s", status, stdout, stderr)
	}
	if len(readFile(t, out, "java", "file.out")) != len(readFile(t, out, "gochild", "file.out")) {
		t.Error("--out does not hold both outputs")
	}
}

func TestVerifyLeavesTheJobsOutputAlone(t *testing.T) {
	own := filepath.Join(t.TempDir(), "own")
	stdout, stderr, status := verify(t, props{"mapreduce.job.reduces": "0", "mapreduce.output.fileoutputformat.outputdir": own}, "a\n")
	if status != 0 || !strings.HasPrefix(stdout, "identical\nJava ") {
		t.Errorf("status %d: %s%s", status, stdout, stderr)
	}
	if _, err := os.Stat(own); err == nil {
		t.Error("the job's output folder was made")
	}
}

func TestVerifyNamesTheFirstDifference(t *testing.T) {
	// The mapper gives another answer on each run.
	mapper := tempFile(t, "mapper", `cat; echo x >>"$0.runs"; printf 'z\t%d\n' $(wc -l <"$0.runs")`)
	stdout, stderr, status := verify(t, streamingProps(t, "-mapper", "sh "+mapper), "a\n")
	if want := `different: partition 0, record 1: Java has ("z", "2"), gochild ("z", "1")`; status != 1 || !strings.HasPrefix(stdout, want) {
		t.Errorf("status %d: %s%s", status, stdout, stderr)
	}
}

func TestVerifySaysWhyItCannotCompare(t *testing.T) {
	if _, stderr, status := verify(t, props{"mapred.mapper.class": "com.example.Mine"}, "a\n"); status != 3 {
		t.Errorf("with an unknown mapper, status %d: %s", status, stderr)
	}
	if _, stderr, status := verify(t, nil, "a\n", "--classpath", t.TempDir()); status != 1 || !strings.Contains(stderr, "lacks Hadoop's MapReduce jars") {
		t.Errorf("with no Hadoop, status %d: %s", status, stderr)
	}
	once := tempFile(t, "mapper", `cat; mkdir "$0.ran"`)
	_, stderr, status := verify(t, streamingProps(t, "-mapper", "sh "+once), "a\n")
	if status != 1 || !strings.Contains(stderr, "Java failed") || !strings.Contains(stderr, "subprocess failed with code 1") {
		t.Errorf("when only Java fails, status %d: %s", status, stderr)
	}
}
