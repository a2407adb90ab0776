//go:build compat

package cluster

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestRunReadsAndWritesHDFS(t *testing.T) {
	t.Parallel()
	c := Shared(t)
	dir := c.TempDir()
	c.Put(t, dir+"/in/a.txt", []byte("b a\nb\n"))
	c.Put(t, dir+"/in/b.txt", []byte("c b\n"))
	c.Put(t, dir+"/in/c.log", []byte("unread\n"))
	c.Put(t, dir+"/split.sh", []byte("#!/bin/sh\ntr ' ' '\\n'\n"))
	// The paths with no scheme, and the namenode's address, come from the cluster's site files.
	job := func(reducer string) []string {
		return []string{"run", "-files", "hdfs://" + dir + "/split.sh", "-input", dir + "/in/*.txt", "-output", dir + "/out", "-mapper", "split.sh", "-reducer", reducer}
	}
	if log, err := c.Command(t, Binary(t), job("false")...).CombinedOutput(); err == nil {
		t.Fatalf("a failing reducer succeeded:\n%s", log)
	}
	c.Output(t, Binary(t), job("uniq -c")...) // it would refuse a folder that the failure had left
	want := map[string]string{"_SUCCESS": "", "part-00000": "      1 a\t\n      3 b\t\n      1 c\t\n"}
	if diff := cmp.Diff(want, c.Files(t, dir+"/out", "*")); diff != "" {
		t.Error(diff)
	}
}
