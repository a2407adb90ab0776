package commit

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"

	"gochild/internal/disk"
	"gochild/internal/disk/disktest"
	"gochild/internal/fsys"
	"gochild/internal/handover"
	"gochild/jobconf"
)

func confWith(properties ...string) *jobconf.Conf { return jobconf.New().Define(properties...) }

func tree(t *testing.T, dir string) map[string]string {
	t.Helper()
	all := map[string]string{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(dir + "/" + name)
		all[name] = string(data)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return all
}

// attempt writes its id into a part file and a side file, and then ends as told.
func attempt(conf *jobconf.Conf, files *fsys.Files, id string, end func(*Committer) error) error {
	c, err := New(conf, files, "attempt_7_0001_r_00000"+id)
	if err != nil {
		return err
	}
	for _, name := range []string{"part-" + id[:1], "side/" + id[:1]} {
		file, err := files.Create(fsys.Join(c.WorkDir(), name))
		if err != nil {
			return err
		}
		_, err = io.WriteString(file, id)
		if err := errors.Join(err, file.Close()); err != nil {
			return err
		}
	}
	return end(c)
}

func TestTaskCommitUsesJavasPaths(t *testing.T) {
	for algorithm, prefix := range map[string]string{"1": "_temporary/2/task_7_0001_r_000003/", "2": ""} {
		out := t.TempDir()
		conf := confWith(outputProperty+"="+out, settings+"algorithm.version="+algorithm, "mapreduce.job.application.attempt.id=2")
		err := attempt(conf, fsys.New(conf, fsys.Options{}), "3_1000", func(c *Committer) error {
			needed, err := c.NeedsCommit()
			if !needed || c.WorkDir() != "file:"+out+"/_temporary/2/_temporary/attempt_7_0001_r_000003_1000" {
				t.Errorf("commit needed: %t; work directory %s", needed, c.WorkDir())
			}
			return errors.Join(err, c.Commit())
		})
		if diff := cmp.Diff(map[string]string{prefix + "part-3": "3_1000", prefix + "side/3": "3_1000"}, tree(t, out)); diff != "" || err != nil {
			t.Errorf("algorithm %s: %v\n%s", algorithm, err, diff)
		}
	}
}

func TestAJobIsWholeOrNotMarked(t *testing.T) {
	for _, algorithm := range []string{"1", "2"} {
		disktest.Sweep(t, func(failing disk.FS) {
			out := t.TempDir()
			conf := confWith(outputProperty+"="+out, settings+"algorithm.version="+algorithm)
			files := fsys.New(conf, fsys.Options{Disk: failing})
			job, err := NewJob(conf, files)
			if err == nil {
				err = errors.Join(job.SetupJob(),
					attempt(conf, files, "0_0", (*Committer).Commit),
					attempt(conf, files, "0_1", (*Committer).Commit), // after the first was lost
					attempt(conf, files, "1_0", (*Committer).Abort),
					attempt(conf, files, "1_1", (*Committer).Commit),
					attempt(conf, files, "1_2", func(*Committer) error { return nil })) // killed
			}
			if err == nil {
				err = job.CommitJob()
			}
			got := tree(t, out)
			if _, marked := got[successName]; err != nil {
				if marked || !errors.Is(err, disktest.ErrInjected) {
					t.Errorf("algorithm %s: %v left %v", algorithm, err, got)
				}
			} else if diff := cmp.Diff(map[string]string{"part-0": "0_1", "side/0": "0_1", "part-1": "1_1", "side/1": "1_1", successName: ""}, got); diff != "" {
				t.Errorf("algorithm %s: %s", algorithm, diff)
			}
		})
	}
}

func TestNothingToCommit(t *testing.T) {
	for _, conf := range []*jobconf.Conf{confWith(), confWith(outputProperty + "=" + t.TempDir())} {
		c, err := New(conf, fsys.New(conf, fsys.Options{}), "attempt_local1_0001_m_000000_0")
		if err != nil {
			t.Fatal(err)
		}
		if needed, err := c.NeedsCommit(); needed || errors.Join(err, c.Abort(), c.SetupJob(), c.AbortJob()) != nil {
			t.Errorf("commit needed: %t, %v", needed, err)
		}
	}
}

func TestCheck(t *testing.T) {
	for property, toJava := range map[string]struct{ oldAPI, newAPI bool }{
		"mapred.output.committer.class=org.apache.hadoop.mapred.FileOutputCommitter": {},
		"mapred.output.committer.class=my.Committer":                                 {oldAPI: true},
		"mapreduce.outputcommitter.factory.class=my.Factory":                         {newAPI: true},
		"mapreduce.outputcommitter.factory.scheme.file=my.Factory":                   {newAPI: true},
		"mapreduce.outputcommitter.factory.scheme.hdfs=my.Factory":                   {},
		outputProperty + "=s3a://bucket/out":                                         {true, true},
	} {
		for newAPI, want := range map[bool]bool{false: toJava.oldAPI, true: toJava.newAPI} {
			if err := Check(confWith(outputProperty+"=/out", property), newAPI); (len(handover.Reasons(err)) > 0) != want || (err != nil) != want {
				t.Errorf("%s, new API %t: got %v", property, newAPI, err)
			}
		}
	}
	if err := Check(confWith(settings+"algorithm.version=3"), true); err == nil {
		t.Error("algorithm 3 was accepted")
	}
}
