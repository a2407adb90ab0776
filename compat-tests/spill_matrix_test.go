//go:build compat && matrix

package compat

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gochild/internal/oracle"
)

// longLine writes a key and a value of that many zero bytes, in a sparse file.
func longLine(t *testing.T, length int64) string {
	path := tempFile(t, "in", "a\t1\nz\t2\nk\t")
	if err := os.Truncate(path, 10+length); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestSpillValueAboveOneGiB(t *testing.T) {
	split := wholeFile(longLine(t, 1<<30+1000))
	job := oracle.Job{Conf: tempFile(t, "job.xml", keyValueJob().With(props{"io.file.buffer.size": "67108864"}).XML())}
	javaDir := t.TempDir()
	counts, _, err := jvm(t).Map(job, split, javaDir)
	if err != nil {
		t.Fatal(err)
	}
	for _, megabytes := range []string{"100", "2047"} {
		ourDir := t.TempDir()
		if printed, err := gochildCommand(t, job.With("mapreduce.task.io.sort.mb="+megabytes).MapArgs(split, ourDir)...).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, printed)
		}
		if got, err := jvm(t).CompareOutputs(job, javaDir, ourDir, counts); err != nil || got.Verdict != oracle.Identical {
			t.Errorf("with %s MiB: %v, %v", megabytes, got, err)
		}
	}
}

func TestSpillRecordTooLongForJava(t *testing.T) {
	out := t.TempDir()
	job := oracle.Job{Conf: tempFile(t, "job.xml", keyValueJob().XML())}
	printed, err := gochildCommand(t, job.MapArgs(wholeFile(longLine(t, 1<<31+1000)), out)...).CombinedOutput()
	if err == nil || !strings.HasSuffix(err.Error(), "exit status 1") || bytes.Count(printed, []byte("\n")) != 1 {
		t.Errorf("%v: %.500s", err, printed)
	}
	if _, err := os.Stat(filepath.Join(out, "file.out")); err == nil {
		t.Error("file.out is left")
	}
}
