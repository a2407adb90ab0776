package umbilical

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"gochild/internal/counters"
	"gochild/internal/ipc"
	"gochild/internal/stage"
	"gochild/jobconf"
)

func newTask(t *testing.T, interval string) *stage.Task {
	conf := jobconf.New()
	conf.Set("mapreduce.task.progress-report.interval", interval)
	return &stage.Task{Context: t.Context(), Conf: conf}
}

func TestOnlyWorkCountsAsProgress(t *testing.T) {
	for protocol, want := range map[Protocol][]string{
		Hadoop3: {"statusUpdate", "statusUpdate SORT 0.5 512", "statusUpdate"},
		Hadoop2: {"ping", "statusUpdate SORT 0.5 512", "ping"},
	} {
		task := newTask(t, "1")
		var got []string
		client := fakeMaster(t, protocol, aMap, func(c call) ipc.Object {
			if s := c.status(); s != nil {
				c.method += fmt.Sprint(" ", s.phase, " ", s.progress, " ", len(s.text))
			}
			if got = append(got, c.method); len(got) == 1 {
				task.SetProgress(stage.Sorting, 0.5)
				task.SetStatus(strings.Repeat("x", 600))
			}
			switch wanted := len(got) < 3; {
			case protocol == Hadoop2:
				return ipc.Bool(wanted)
			case wanted:
				return found
			}
			return notFound
		})
		err := NewReporter(client, task, func() {}).Run(nil)
		if diff := cmp.Diff(want, got); diff != "" || !errors.Is(err, ErrUnwanted) {
			t.Error(protocol, diff, err)
		}
	}
}

func TestAFailedFetchIsReportedAtOnceAndOnce(t *testing.T) {
	var got []string
	var reporter *Reporter
	reporter = NewReporter(fakeMaster(t, Hadoop3, aReduce, func(c call) ipc.Object {
		if got = append(got, fmt.Sprint(c.status().failedFetches)); len(got) == 1 {
			reporter.FetchFailed("attempt_17_0003_m_000006_1")
			return found
		}
		return notFound
	}), newTask(t, "3600000"), func() {})
	reporter.FetchFailed(aMap.String())
	err := reporter.Run(nil)
	if diff := cmp.Diff([]string{"[attempt_17_0003_m_000005_0]", "[attempt_17_0003_m_000006_1]"}, got); diff != "" {
		t.Error(diff, err)
	}
}

func TestCommitWaitsForPermissionAndDoneSendsTheLastCounters(t *testing.T) {
	task := newTask(t, "3600000")
	var methods []string
	var last *status
	answers := inTurn(void, ipc.Bool(false), ipc.Bool(false), ipc.Bool(true), found, void)
	reporter := NewReporter(fakeMaster(t, Hadoop3, aMap, func(c call) ipc.Object {
		if methods = append(methods, c.method); c.method == "statusUpdate" {
			last = c.status()
		}
		return answers(c)
	}), task, func() { task.Counters.Counter(counters.SpilledRecords).Store(int64(len(methods))) })
	if err := errors.Join(reporter.CanCommit(), reporter.Done(t.Context(), 99)); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff([]string{"commitPending", "canCommit", "canCommit", "canCommit", "statusUpdate", "done"}, methods); diff != "" {
		t.Error(diff)
	}
	if last.progress != 1 || last.outputSize != 99 || last.counters[counters.TaskGroup]["SPILLED_RECORDS"] != 4 {
		t.Errorf("the last status is %+v", last)
	}
}
