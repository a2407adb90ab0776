//go:build compat

package cluster

import (
	"archive/zip"
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const pythonMapper = `#!/usr/bin/env python3
import os, sys
stop = open("lists/stop.txt").read().split()
for line in sys.stdin:
    for word in line.split():
        if word not in stop:
            print(word, os.environ["MARK"] + os.path.basename(os.environ["map_input_file"]), sep="\t")
            print("reporter:counter:words,kept,1", file=sys.stderr)
print("mapper done", file=sys.stderr)
`

func localFile(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	must(t, os.WriteFile(path, []byte(content), 0o644))
	return path
}

func TestStreamingPythonWithShippedFilesAndAnArchive(t *testing.T) {
	t.Parallel()
	c := Shared(t)
	in, out := c.TempDir(), c.TempDir()
	c.Put(t, in+"/a", []byte("the cat\r\nthe cat dog"))
	c.Put(t, in+"/b", []byte("emu\n"))
	var archive bytes.Buffer
	zipper := zip.NewWriter(&archive)
	entry, err := zipper.Create("stop.txt")
	must(t, err)
	_, err = entry.Write([]byte("the\n"))
	must(t, err)
	must(t, zipper.Close())

	job := c.Streaming("-archives", localFile(t, "lists.zip", archive.String())+"#lists", "-input", in, "-output", out,
		"-mapper", "mapper.py", "-reducer", "reducer.sh", "-cmdenv", "MARK=@")
	job.Files = []string{localFile(t, "mapper.py", pythonMapper), localFile(t, "reducer.sh", "uniq -c | sed 's/^ *//'\n")}
	result := c.Run(t, job.With(Maps|Reduces, "mapreduce.job.maps=1"))

	if diff := cmp.Diff(map[string]string{"part-00000": "2 cat\t@a\n1 dog\t@a\n1 emu\t@b\n"}, c.Parts(t, out)); diff != "" {
		t.Error(diff)
	}
	if got := result.Counters["words:kept"]; got != 4 {
		t.Errorf("the script's counter is %d, want 4", got)
	}
	for _, a := range result.Attempts {
		if stderr := result.Log(a, "stderr"); a.IsMap() && stderr != "mapper done\n" {
			t.Errorf("the stderr of %s is %q", a.ID, stderr)
		}
	}
}

// mrjobPython returns the Python of a virtual environment that has mrjob.
var mrjobPython = sync.OnceValues(func() (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	python := filepath.Join(cache, "gochild", "mrjob", "bin", "python")
	_, err = output(exec.Command("sh", "-c", `"$0" -c 'import mrjob.job' ||
		{ python3 -m venv "${0%/bin/python}" && "$0" -m pip install -q -r testdata/mrjob-requirements.txt; }`, python))
	return python, err
})

// runMrjob runs testdata/count_words.py with native tasks, and returns what it prints on stdout too.
func runMrjob(t *testing.T, input string, conf ...string) (*Result, string) {
	t.Helper()
	c := Shared(t)
	python, err := mrjobPython()
	must(t, err)
	logs, in := t.TempDir(), c.TempDir()
	must(t, os.Symlink(filepath.Join(c.Dir, "containers"), filepath.Join(logs, "userlogs")))
	c.Put(t, in+"/words", []byte(input))

	args := []string{
		"testdata/count_words.py", "-r", "hadoop", "--no-conf", "--python-bin", python, "--no-bootstrap-mrjob", "--no-check-input-paths",
		"--hadoop-streaming-jar", c.Getenv("HADOOP_STREAMING_JAR"), "--hadoop-bin", filepath.Join(c.Dir, "bin", "hadoop"),
		"--hadoop-log-dirs", logs, "--hadoop-tmp-dir", c.TempDir(), "--local-tmp-dir", t.TempDir(), "--cleanup", "NONE",
		"--files", Binary(t), "hdfs://" + in,
	}
	for _, property := range append(append(c.Switch(Maps|Reduces), "gochild.strict=true", "mapreduce.job.maps=1"), conf...) {
		args = append(args, "-D", property)
	}
	var stdout bytes.Buffer
	cmd := c.Command(t, python, args...)
	cmd.Stdout = &stdout
	result := c.Launch(t, cmd).Wait(t)
	return result, stdout.String()
}

func TestMrjob(t *testing.T) {
	t.Parallel()
	result, got := runMrjob(t, "b a\nb é\n")
	result.MustSucceed(t)
	result.MustBeNative(t, Maps|Reduces)
	if want := "\"\\u00e9\"\t1\n\"a\"\t1\n\"b\"\t2\n"; got != want || result.Counters["words:seen"] != 4 {
		t.Errorf("got %q, want %q; counters %v", got, want, result.Counters)
	}
}

func TestMrjobShowsItsTraceback(t *testing.T) {
	t.Parallel()
	result, _ := runMrjob(t, "poison\n", "mapreduce.map.maxattempts=1")
	if result.Err == nil {
		t.Fatal("the job succeeded")
	}
	_, cause, _ := strings.Cut(result.Output, "Probable cause of failure")
	for _, want := range []string{
		"subprocess failed with code 1", "records: 1 sent, 0 received", "while reading input from lines",
		"caused by:\n\nTraceback (most recent call last):", "\nValueError: cannot digest this word",
	} {
		if !strings.Contains(cause, want) {
			t.Errorf("%q is missing from:\n%s", want, result.Output)
		}
	}
}
