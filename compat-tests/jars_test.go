//go:build compat

package compat

import (
	"archive/zip"
	"bytes"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"gochild/internal/testenv"
)

// releasedJar returns the jar of a Hadoop artifact on the tests' class path.
func releasedJar(t *testing.T, artifact string) string {
	t.Helper()
	classPath, err := testenv.ClassPath(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range filepath.SplitList(classPath) {
		matches, _ := filepath.Glob(entry)
		for _, path := range matches {
			if strings.HasPrefix(filepath.Base(path), artifact+"-") {
				return path
			}
		}
	}
	t.Fatalf("%s is not in %s", artifact, classPath)
	return ""
}

// repack copies a jar, and adds a byte to the entry whose name ends in edit.
func repack(t *testing.T, path, edit string) string {
	t.Helper()
	in, err := zip.OpenReader(path)
	if err != nil {
		t.Fatal(err)
	}
	defer in.Close()
	var data bytes.Buffer
	out := zip.NewWriter(&data)
	for _, file := range in.File {
		if !strings.HasSuffix(file.Name, edit) {
			err = out.Copy(file)
		} else if r, openErr := file.Open(); openErr != nil {
			err = openErr
		} else {
			w, _ := out.Create(file.Name)
			_, err = io.Copy(w, io.MultiReader(r, strings.NewReader("!")))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := out.Close(); err != nil {
		t.Fatal(err)
	}
	return tempFile(t, "job.jar", data.Bytes())
}

func TestOnlyReleasedClassesAreNative(t *testing.T) {
	conf := tempFile(t, "job.xml", props{
		"mapred.mapper.new-api":            "true",
		"mapreduce.job.map.class":          "org.apache.hadoop.examples.WordCount$TokenizerMapper",
		"mapreduce.job.combine.class":      "org.apache.hadoop.examples.WordCount$IntSumReducer",
		"mapreduce.job.output.key.class":   "org.apache.hadoop.io.Text",
		"mapreduce.job.output.value.class": "org.apache.hadoop.io.IntWritable",
	}.XML())
	examples, streaming, core := releasedJar(t, "hadoop-mapreduce-examples"), releasedJar(t, "hadoop-streaming"), releasedJar(t, "hadoop-mapreduce-client-core")
	for _, c := range []struct {
		jar, libjar string
		status      int
	}{
		{examples, streaming + "," + core, 0},
		{repack(t, examples, "/Grep.class"), "", 0},
		{repack(t, examples, "/WordCount$TokenizerMapper.class"), "", 3},
		{repack(t, examples, "/WordCount$IntSumReducer.class"), "", 3},
		{examples, repack(t, streaming, "/PipeMapRed.class"), 3},
		{examples, repack(t, core, "/mapred/IFile.class"), 3},
		{"/no/such/job.jar", "", 3},
	} {
		cmd := gochildCommand(t, "map", "--conf", conf, "-D", "mapreduce.job.jar="+c.jar, "-D", "tmpjars="+c.libjar, "--split", conf, "--out", t.TempDir())
		if output, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != c.status {
			t.Errorf("%s with %s: %v: %s", c.jar, c.libjar, cmd.ProcessState, output)
		}
	}
}
