//go:build compat

package cluster

import (
	"strings"
	"testing"
)

func TestAnUnknownMapperFinishesOnTheJVM(t *testing.T) {
	t.Parallel()
	c := Shared(t)
	in, out := c.TempDir(), c.TempDir()
	c.Put(t, in+"/words", []byte("a bbb\nccccc ddddddd\n"))
	job := c.Example("wordmean", in, out).With(Maps | Reduces)
	job.Lenient = true
	result := c.Run(t, job)
	if got, want := c.Parts(t, out)["part-r-00000"], "count\t4\nlength\t16\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	mustHandOver(t, result, "WordMean$WordMean")
}

// mustHandOver checks that every attempt ran on the JVM, and logged the reason.
func mustHandOver(t *testing.T, result *Result, reason string) {
	t.Helper()
	result.MustBeNative(t, 0)
	for _, a := range result.Attempts {
		first, _, _ := strings.Cut(result.Log(a, "syslog"), "\n")
		if a.Status == "KILLED" { // a speculative twin may never start
			continue
		}
		if !strings.Contains(first, "Handing over to the JVM") || !strings.Contains(first, reason) {
			t.Errorf("the log of %s starts with %q, which lacks %q", a.ID, first, reason)
		}
	}
}
