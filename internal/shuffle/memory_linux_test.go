//go:build !race

package shuffle

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"gochild/internal/merge"
	"gochild/internal/record"
)

// The reduce runs in a process of its own, whose peak memory is then the test's to judge.
func TestOneKeyTenTimesTheHeap(t *testing.T) {
	const (
		heap, valueSize = 40 << 20, 1000
		trackerVariable = "SHUFFLE_TEST_TRACKER"
	)
	// Both kinds of buffer take part: the maps' outputs are small and large in turn.
	values := []int{100, 1900}
	maps := 2 * (10*heap/((values[0]+values[1])*valueSize) + 1)
	f := newFixture(t, merge.Format{})
	tracker := os.Getenv(trackerVariable)
	if tracker == "" {
		var segments [2][]byte
		for i, n := range values {
			records := make([]string, n)
			for j := range records {
				records[j] = fmt.Sprintf("key %0*d", valueSize, j)
			}
			segments[i] = f.segment(records)
		}
		f.intercept = func(w http.ResponseWriter, _ int, attempts []string) bool {
			for _, attempt := range attempts {
				number, _ := mapNumber(attempt)
				size := int64(len(segments[number%2]))
				send(w, appendHeader(nil, header{attempt, size, size, testPartition}))
				send(w, segments[number%2])
			}
			return true
		}
		cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$", "-test.v")
		cmd.Env = append(os.Environ(), trackerVariable+"="+f.server.URL)
		if output, err := cmd.CombinedOutput(); err != nil || !bytes.Contains(output, []byte("--- PASS")) {
			t.Fatalf("%v\n%s", err, output)
		}
		return
	}

	f.heap, f.maps, f.merger.Factor = heap, maps, 100
	for i := range maps {
		f.events = append(f.events, Event{Attempt: attemptOf(i, 0), Status: Succeeded, Tracker: tracker})
	}
	in, err := f.remote().Open(f.merger)
	if err != nil {
		t.Fatal(err)
	}
	defer in.Close()
	groups := record.NewGroups(in, record.Grouping{})
	for groups.NextGroup() {
		for groups.NextValue() && len(groups.Value()) == valueSize { //nolint:revive // Groups counts them
		}
	}
	if keys, got := groups.Counts(); groups.Err() != nil || keys != 1 || got != int64(maps/2*(values[0]+values[1])) {
		t.Errorf("%d keys and %d values: %v", keys, got, groups.Err())
	}
	status, _ := os.ReadFile("/proc/self/status")
	peak, _ := strconv.Atoi(strings.TrimSpace(string(regexp.MustCompile(`VmHWM:(.*)kB`).FindSubmatch(status)[1])))
	if peak<<10 > heap {
		t.Errorf("the peak memory is %d KiB", peak)
	}
}
