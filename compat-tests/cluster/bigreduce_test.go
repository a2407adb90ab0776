//go:build compat && matrix

package cluster

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

func TestReduceOfTenTimesItsMemory(t *testing.T) {
	// Records are 100 bytes long, and nine in ten have the same key. A map's output may stay in memory.
	const heapMiB, maps, lines = 128, 80, 170_000
	c := Shared(t)
	in, out, dir := c.TempDir(), c.TempDir(), t.TempDir()
	for i := range maps {
		c.Put(t, fmt.Sprint(in, "/", i), []byte("line\n"))
	}
	scripts := map[string]string{
		"make.sh":  fmt.Sprintf(`cat >/dev/null; seq -f 'hot	%%095.0f' %d; seq -f '%%099.0f' %d`, lines/10*9, lines/10),
		"count.sh": `wc -l; awk '/VmHWM/ { print $2 }' /proc/$PPID/status`,
	}
	job := c.Streaming("-input", in, "-output", out, "-mapper", "sh make.sh", "-reducer", "sh count.sh").
		With(Maps|Reduces, fmt.Sprintf("mapreduce.reduce.java.opts=-Xmx%dm", heapMiB), "mapreduce.reduce.memory.mb=1024", "mapreduce.job.maps=1")
	for name, script := range scripts {
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(script), 0o644))
		job.Files = append(job.Files, filepath.Join(dir, name))
	}
	c.Run(t, job)
	var count, peakKiB int
	_, err := fmt.Sscan(c.Parts(t, out)["part-00000"], &count, &peakKiB)
	if must(t, err); count != maps*lines || peakKiB > heapMiB<<10 {
		t.Errorf("%d records of %d, in %d KiB", count, maps*lines, peakKiB)
	}
	t.Logf("peak memory %d KiB", peakKiB)
}
