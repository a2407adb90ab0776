package umbilical

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"gochild/internal/counters"
	"gochild/internal/ipc"
	"gochild/internal/shuffle"
	"gochild/internal/wire"
	"gochild/jobconf"
)

func TestOnlyKnownReleasesHaveAProtocol(t *testing.T) {
	for release, want := range map[string]Protocol{
		"2.10.2": Hadoop2, "3.3.6": Hadoop3, "3.4.2": Hadoop3, "3.5.0": Hadoop3,
		"2.9.2": 0, "2.10.1": 0, "3.2.4": 0, "3.6.0": 0, "3.4": 0, "3.4.": 0, "": 0, "3.5.0-SNAPSHOT": 0, "3.3.6.7.1-5": 0, "3.3.6-amzn-1": 0,
	} {
		parsed, _ := jobconf.ParseRelease(release)
		if got, known := ProtocolOf(parsed); got != want || known != (want != 0) {
			t.Errorf("%q: got %d, %t", release, got, known)
		}
	}
}

func TestGetTask(t *testing.T) {
	notYet := ipc.Null(mapred + "JvmTask")
	for name, c := range map[string]struct {
		answers []ipc.Object
		want    Assignment
		err     error
	}{
		"before the launch is registered": {answers: []ipc.Object{notYet, notYet, jvmTask(aReduce, "\x00")}, want: Assignment{Maps: 40}},
		"over a dropped connection":       {answers: []ipc.Object{drop, drop, jvmTask(aReduce, "key")}, want: Assignment{40, []byte("key")}},
		"told to die":                     {answers: []ipc.Object{object("JvmTask", []byte{1, 0})}, err: ErrUnwanted},
		"another task":                    {answers: []ipc.Object{jvmTask(aMap, "\x00")}, err: ErrBadAnswer},
		"a longer task than we know":      {answers: []ipc.Object{append(jvmTask(aReduce, "\x00"), 0)}, err: ErrBadAnswer},
	} {
		got, err := fakeMaster(t, Hadoop3, aReduce, inTurn(c.answers...)).GetTask(t.Context(), 2)
		if !errors.Is(err, c.err) || err == nil && !cmp.Equal(got, c.want) {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
	}
}

func TestAnExceptionIsNotRetried(t *testing.T) {
	err := fakeMaster(t, Hadoop3, aMap, inTurn(throw, found)).update(t.Context(), nil)
	if err == nil || err.Error() != "statusUpdate: java.io.IOException: no" {
		t.Errorf("got %v", err)
	}
}

func TestASilentOrAbsentMasterIsGivenUp(t *testing.T) {
	for want, answer := range map[string]ipc.Object{"no answer in": stall, "EOF": drop} {
		client := fakeMaster(t, Hadoop3, aMap, inTurn(answer))
		if client.rpc.Patience = 20 * time.Millisecond; want != "EOF" {
			client.rpc.Timeout = 10 * time.Millisecond
		}
		if err := client.update(t.Context(), nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestCancellingEndsAStalledCall(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	client := fakeMaster(t, Hadoop3, aMap, func(call) ipc.Object { cancel(); return stall })
	if err := client.update(ctx, nil); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func oneEvent() []byte {
	b := wire.AppendText(append(appendAttempt(wire.AppendInt([]byte{0}, 1), aMap), 5, 1), "OBSOLETE")
	return append(wire.AppendString(b, "http://node:13562"), 100, 0)
}

func TestMapEvents(t *testing.T) {
	client := fakeMaster(t, Hadoop3, aReduce, inTurn(object("MapTaskCompletionEventsUpdate", oneEvent())))
	got, reset, err := client.MapEvents(t.Context(), 0, 10)
	want := []shuffle.Event{{
		Attempt: "attempt_17_0003_m_000005_0", Status: shuffle.Obsolete, Tracker: "http://node:13562", RunTime: 100 * time.Millisecond,
	}}
	if diff := cmp.Diff(want, got); diff != "" || reset || err != nil {
		t.Error(diff, reset, err)
	}
}

func TestCountersKeepToTheMastersEnums(t *testing.T) {
	sent := map[string]map[string]int64{
		counters.TaskGroup:       {"SPILLED_RECORDS": 1 << 40, "MAP_PHYSICAL_MEMORY_BYTES_MAX": 2, "INVENTED": 3},
		counters.FileSystemGroup: {"HDFS_READ_OPS": 4, "INVENTED": 5},
		"user's":                 {"naïve": -6},
	}
	want := map[string]map[string]int64{
		counters.TaskGroup:       {"SPILLED_RECORDS": 1 << 40},
		counters.FileSystemGroup: {"HDFS_BYTES_READ": 0, "HDFS_BYTES_WRITTEN": 0, "HDFS_READ_OPS": 4, "HDFS_LARGE_READ_OPS": 0, "HDFS_WRITE_OPS": 0},
		"user's":                 {"naïve": -6},
	}
	for _, protocol := range []Protocol{Hadoop2, Hadoop3} {
		if protocol == Hadoop3 {
			want[counters.TaskGroup]["MAP_PHYSICAL_MEMORY_BYTES_MAX"] = 2
		}
		d := wire.NewDecoder(appendCounters(nil, protocol, sent))
		if diff := cmp.Diff(want, readCounters(d)); diff != "" || d.Finish() != nil {
			t.Error(protocol, diff, d.Err())
		}
	}
}

func FuzzAssignment(f *testing.F) {
	f.Add(taskFields(aReduce, "key"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if a := (&Client{id: aReduce}).readAssignment(wire.NewDecoder(data)); len(a.SpillKey) > len(data) {
			t.Errorf("a key of %d bytes", len(a.SpillKey))
		}
	})
}

func FuzzEvents(f *testing.F) {
	f.Add(oneEvent())
	f.Fuzz(func(t *testing.T, data []byte) {
		if events, _ := readEvents(wire.NewDecoder(data)); len(events) > len(data) {
			t.Errorf("%d events", len(events))
		}
	})
}
