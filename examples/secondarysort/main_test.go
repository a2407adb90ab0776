package main

import (
	"strings"
	"testing"

	"gochild/mapred/mapredtest"
)

func TestRanksEachPlayersScores(t *testing.T) {
	got := mapredtest.Run(t, job.Reduces(2), mapredtest.Lines("b 7", "a -3", "ab 1", "a 10"), mapredtest.Lines("a 9", "b 70")).String()
	if want := "a\t1\t10\na\t2\t9\na\t3\t-3\nab\t1\t1\nb\t1\t70\nb\t2\t7\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestRefusesALineWithNoScore(t *testing.T) {
	if _, err := mapredtest.Try(t.Context(), job, mapredtest.Lines("a 1", "b")); err == nil || !strings.Contains(err.Error(), "offset 4") {
		t.Errorf("got %v", err)
	}
}
