//go:build compat

package cluster

import (
	"fmt"
	"strings"
	"testing"
)

func TestTeraValidateAcceptsNativeMapsAndReduces(t *testing.T) {
	t.Parallel()
	c, dir := Shared(t), Shared(t).TempDir()
	const rows = 100_000
	generated := c.Run(t, c.Example("teragen", fmt.Sprint(rows), dir+"/in").With(0, "mapreduce.job.maps=2"))
	sorted := c.Run(t, c.Example("terasort", dir+"/in", dir+"/out").With(Maps|Reduces, "mapreduce.job.reduces=2", "mapreduce.task.io.sort.mb=2"))
	if got := sorted.Counters["REDUCE_OUTPUT_RECORDS"]; got != rows {
		t.Errorf("sorted %d rows, want %d", got, rows)
	}
	c.Run(t, c.Example("teravalidate", dir+"/out", dir+"/report"))
	report := c.Parts(t, dir+"/report")["part-r-00000"]
	if want := fmt.Sprintf("checksum\t%x", generated.Counters["CHECKSUM"]); strings.TrimSpace(report) != want {
		t.Errorf("teravalidate reports %q, want %q", report, want)
	}
}
