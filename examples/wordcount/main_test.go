package main

import (
	"testing"

	"gochild/mapred/mapredtest"
)

func TestCountsWordsAsJavaCutsThem(t *testing.T) {
	got := mapredtest.Run(t, job, mapredtest.Lines("to be\tor", "", " not to\fbe"), mapredtest.Lines("to\vbe caf\xe9")).String()
	if want := "be\t2\ncaf\ufffd\t1\nnot\t1\nor\t1\nto\t2\nto\vbe\t1\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
