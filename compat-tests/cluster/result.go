//go:build compat

package cluster

import (
	"encoding/json"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// Result is what a client printed, and what the master recorded of its jobs.
type Result struct {
	// Err is the client's failure, if any.
	Err    error
	Output string
	// Jobs are the ids of the client's jobs.
	Jobs []string
	// Counters are summed over the jobs that succeeded.
	Counters Counters
	Attempts []*Attempt

	cluster *Cluster
}

// Counters holds each counter under its name, such as MAP_INPUT_RECORDS, and as "group:name".
type Counters map[string]int64

// Attempt is one attempt at a task.
type Attempt struct {
	ID, Container string
	// Status is SUCCEEDED, FAILED or KILLED.
	Status     string
	Diagnostic string
	// Time is the attempt's time as the master counts it.
	Time     time.Duration
	Counters Counters

	started int64
}

// IsMap tells a map from a reduce.
func (a *Attempt) IsMap() bool { return strings.Contains(a.ID, "_m_") }

// Native reports whether gochild ran the attempt.
func (a *Attempt) Native() bool { return a.Counters["NATIVE_MAPS"]+a.Counters["NATIVE_REDUCES"] == 1 }

// Failed returns the attempts that failed.
func (r *Result) Failed() []Attempt {
	var failed []Attempt
	for _, a := range r.Attempts {
		if a.Status == "FAILED" {
			failed = append(failed, *a)
		}
	}
	return failed
}

// Log returns a container's syslog, stdout or stderr.
func (r *Result) Log(a *Attempt, name string) string {
	paths, _ := filepath.Glob(filepath.Join(r.cluster.Dir, "containers", "*", a.Container, name))
	if len(paths) == 0 {
		return ""
	}
	log, _ := os.ReadFile(paths[0])
	return string(log)
}

// MustSucceed ends the test if the client failed.
func (r *Result) MustSucceed(t testing.TB) {
	t.Helper()
	if r.Err == nil {
		return
	}
	if failed := r.Failed(); len(failed) > 0 {
		t.Logf("%s:\n%s%s", failed[0].ID, r.Log(&failed[0], "syslog"), r.Log(&failed[0], "stderr"))
	}
	t.Fatalf("the job failed: %v\n%s", r.Err, r.Output)
}

// MustBeNative checks that gochild ran the successful attempts of the given kinds, and no others.
func (r *Result) MustBeNative(t testing.TB, native Tasks) {
	t.Helper()
	if len(r.Attempts) == 0 {
		t.Fatalf("the history holds no attempt:\n%s", r.Output)
	}
	for _, a := range r.Attempts {
		want := a.IsMap() && native&Maps != 0 || !a.IsMap() && native&Reduces != 0
		if a.Status == "SUCCEEDED" && a.Native() != want {
			t.Fatalf("%s: native is %t, want %t\n%s", a.ID, a.Native(), want, r.Log(a, "syslog"))
		}
	}
}

// historyEvent has the fields that we read from any event of a .jhist file.
type historyEvent struct {
	AttemptID, ContainerID, TaskStatus, Status, Error string
	StartTime, FinishTime                             int64
	Counters, TotalCounters                           historyCounters
}

type historyCounters struct {
	Groups []struct {
		Name   string
		Counts []struct {
			Name  string
			Value int64
		}
	}
}

func (h historyCounters) addTo(counters Counters) {
	for _, group := range h.Groups {
		for _, count := range group.Counts {
			counters[count.Name] += count.Value
			counters[group.Name+":"+count.Name] += count.Value
		}
	}
}

// readHistory reads the file that the master leaves for the history server.
func (r *Result) readHistory(t testing.TB, job string) {
	t.Helper()
	me, err := user.Current()
	must(t, err)
	for _, history := range r.cluster.Files(t, "/history/"+me.Username, job+"-*.jhist") {
		for line := range strings.Lines(history) {
			if !strings.HasPrefix(line, `{"type":"`) && !strings.HasPrefix(line, ` {"type":"`) {
				continue
			}
			var entry struct {
				Type  string
				Event map[string]historyEvent
			}
			must(t, json.Unmarshal([]byte(line), &entry))
			for _, event := range entry.Event {
				r.record(entry.Type, event)
			}
		}
	}
}

func (r *Result) record(kind string, event historyEvent) {
	if kind == "JOB_FINISHED" {
		event.TotalCounters.addTo(r.Counters)
	}
	_, step, ok := strings.Cut(kind, "_ATTEMPT_")
	if !ok {
		return
	}
	i := slices.IndexFunc(r.Attempts, func(a *Attempt) bool { return a.ID == event.AttemptID })
	if i < 0 {
		i, r.Attempts = len(r.Attempts), append(r.Attempts, &Attempt{ID: event.AttemptID})
	}
	a := r.Attempts[i]
	if step == "STARTED" {
		a.Container, a.started = event.ContainerID, event.StartTime
		return
	}
	a.Status, a.Diagnostic = event.TaskStatus+event.Status, event.Error
	a.Time, a.Counters = time.Duration(event.FinishTime-a.started)*time.Millisecond, Counters{}
	event.Counters.addTo(a.Counters)
}
