package main

import (
	"path/filepath"
	"strings"
	"testing"

	"gochild/jobconf"
)

// golden returns the path of a file that real Hadoop wrote. See scripts/golden.
func golden(name ...string) string {
	return filepath.Join(append([]string{"testdata", "golden"}, name...)...)
}

func dumpOf(t *testing.T, job, dir string) string {
	t.Helper()
	return succeed(t, "dump", "--conf", golden(job, "job.xml"), "--spill-key-file", golden("key"), dir)
}

func TestMapWritesWhatHadoopWrote(t *testing.T) {
	jobs, _ := filepath.Glob(golden("*", "job.xml"))
	if len(jobs) == 0 {
		t.Fatal("there are no golden files")
	}
	for _, file := range jobs {
		job := filepath.Base(filepath.Dir(file))
		t.Run(job, func(t *testing.T) {
			conf, err := jobconf.Load(file)
			if err != nil {
				t.Fatal(err)
			}
			out := t.TempDir()
			succeed(t, "map", "--conf", file, "--spill-key-file", golden("key"), "--out", out,
				"--split", golden(conf.Get("mapreduce.input.fileinputformat.inputdir", "")))

			// A name such as pairs-gzip is that of the job pairs with other storage, whose bytes may differ.
			if plain, _, stored := strings.Cut(job, "-"); stored {
				want := dumpOf(t, plain, golden(plain))
				if hadoops, ours := dumpOf(t, job, golden(job)), dumpOf(t, job, out); hadoops != want || ours != want {
					t.Errorf("Hadoop's output reads as\n%s\nand ours as\n%s\nwant\n%s", hadoops, ours, want)
				}
				return
			}
			for _, name := range []string{"file.out", "file.out.index"} {
				if got, want := read(t, out, name), read(t, golden(job, name)); got != want {
					t.Errorf("%s is\n%q, want\n%q", name, got, want)
				}
			}
		})
	}
}
