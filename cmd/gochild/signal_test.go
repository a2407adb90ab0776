package main

import (
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"testing"
)

func TestHangupCleansUp(t *testing.T) {
	// A program that we start inherits an ignored signal, but not one that we listen for.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
	defer signal.Reset(syscall.SIGHUP)
	mapper := "sh " + write(t, t.TempDir(), "mapper", "cat; kill -HUP $PPID; exec sleep 600")
	out := t.TempDir()
	spilling := append(largeMap(t, out, "1"), "-D", "mapred.mapper.new-api=false", "-D", "mapred.map.runner.class=org.apache.hadoop.streaming.PipeMapRunner",
		"-D", "mapred.mapper.class=org.apache.hadoop.streaming.PipeMapper", "-D", "stream.map.streamprocessor="+mapper)
	for _, args := range [][]string{spilling[1:], {"run", "-input", golden("pairs.txt"), "-output", filepath.Join(out, "job"), "-mapper", mapper}} {
		execute(t, binary, args...).wantFailure(t, 1, "hangup")
		wantEmpty(t, out)
	}
}

func TestNohupKeepsAJobRunning(t *testing.T) {
	dir := t.TempDir()
	out := filepath.Join(dir, "out")
	got := execute(t, "nohup", binary, "run", "-input", write(t, dir, "in", "a\tb\n"), "-output", out, "-mapper", `sh -c "kill -HUP $PPID; sleep 0.3; cat"`)
	if got.status != 0 || read(t, out, "part-00000") != "a\tb\n" {
		t.Errorf("got %+v", got)
	}
}
