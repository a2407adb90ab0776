package mapredtest_test

import (
	"bytes"
	"strings"
	"testing"

	"gochild/mapred"
	"gochild/mapred/mapredtest"
)

type (
	texts  = mapred.Output[mapred.Text, mapred.Text]
	values = mapred.Values[mapred.Text]
)

func cut(_ mapred.Long, line mapred.Text, out *texts) error {
	key, value, _ := bytes.Cut(line, []byte(" "))
	return out.Emit(key, value)
}

func TestKeptBytesAreSpoiled(t *testing.T) {
	var line, lastKey mapred.Text
	job := mapred.NewJob(func(offset mapred.Long, text mapred.Text, out *texts) error {
		line = text
		return cut(offset, text, out)
	}, func(key mapred.Text, all *values, out *texts) error {
		var value mapred.Text
		for each := range all.All() {
			value = each
		}
		lastKey = key
		return out.Emit(key, value)
	})
	got := mapredtest.Run(t, job, mapredtest.Lines("k one", "k two")).String() + line.String() + " " + lastKey.String()
	if want := "k\t???\n????? ?"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestChangingBorrowedBytesIsAnError(t *testing.T) {
	job := mapred.NewMapJob(func(offset mapred.Long, line mapred.Text, out *texts) error {
		line[0] = 'x'
		return cut(offset, line, out)
	})
	if _, err := mapredtest.Try(t.Context(), job, mapredtest.Lines("k one")); err == nil || !strings.Contains(err.Error(), "changed the bytes") {
		t.Errorf("got %v", err)
	}
}

func TestACombinerThatChangesTheOutputIsAnError(t *testing.T) {
	count := func(key mapred.Text, all *values, out *texts) error {
		var marks mapred.Text
		for range all.All() {
			marks = append(marks, '|')
		}
		return out.Emit(key, marks)
	}
	_, err := mapredtest.Try(t.Context(), mapred.NewJob(cut, count).Combine(count), mapredtest.Lines("k one", "k two"))
	if err == nil || !strings.Contains(err.Error(), "the combiner changes the output") {
		t.Errorf("got %v", err)
	}
}

func TestAnEmptyInputGivesAnEmptyPart(t *testing.T) {
	if result := mapredtest.Run(t, mapred.NewMapJob(cut), mapredtest.Lines()); len(result.Parts) != 1 || len(result.Pairs) != 0 {
		t.Errorf("got %v", result.Parts)
	}
}
