package shuffle

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"gochild/internal/codec"
	"gochild/internal/disk"
	"gochild/internal/disk/disktest"
	"gochild/internal/merge"
	"gochild/jobconf"
)

func formats(t *testing.T) map[string]merge.Format {
	zlib, err := codec.ByClass(jobconf.New(), "org.apache.hadoop.io.compress.DefaultCodec")
	if err != nil {
		t.Fatal(err)
	}
	key := bytes.Repeat([]byte{7}, 16)
	return map[string]merge.Format{"plain": {}, "compressed": {Codec: zlib}, "encrypted": {SpillKey: key}, "both": {Codec: zlib, SpillKey: key}}
}

func TestWhatFitsStaysInMemoryAndInMapOrder(t *testing.T) {
	for name, format := range formats(t) {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, format)
			f.addMaps(70, 20)
			slices.Reverse(f.events)
			if !f.mustShuffle() {
				t.Error("equal keys are not in map order")
			}
			if files, _ := os.ReadDir(f.merger.Scratch.Dirs[0]); len(files) > 0 {
				t.Error("something was written to disk")
			}
			var stored int64
			for _, segment := range f.segments {
				stored += int64(len(segment)) - format.Padding()
			}
			if maps, size := f.counter("SHUFFLED_MAPS"), f.counter("REDUCE_SHUFFLE_BYTES"); maps != 70 || size != stored {
				t.Errorf("counted %d maps and %d bytes, want 70 and %d", maps, size, stored)
			}
			if f.requests != 4 || f.connections >= f.requests {
				t.Errorf("%d requests on %d connections, want 4 on fewer", f.requests, f.connections)
			}
		})
	}
}

func TestWhatDoesNotFitGoesToDisk(t *testing.T) {
	for name, format := range formats(t) {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, format)
			if f.heap = 1 << 20; format.Codec != nil {
				f.heap = 8 << 20
			}
			f.addMaps(20, 1000)
			f.addMaps(2, 12000) // plain, each is more than one segment may take
			f.mustShuffle()
			if f.counter("SPILLED_RECORDS") == 0 {
				t.Error("nothing was spilled")
			}
		})
	}
}

func TestNoMaps(t *testing.T) { newFixture(t, merge.Format{}).mustShuffle() }

func TestEvents(t *testing.T) {
	wrong := []string{"00000000 must never be read"}
	for _, status := range []Status{Failed, Killed, Obsolete} {
		t.Run(string(status), func(t *testing.T) {
			f := newFixture(t, merge.Format{})
			f.addMaps(3, 5)
			f.rerun(1, f.segments[attemptOf(1, 0)])
			f.segments[attemptOf(1, 0)], f.events[3].Status = f.segment(wrong), status
			f.mustShuffle()
		})
	}
	t.Run("a map that failed for good is left out", func(t *testing.T) {
		f := newFixture(t, merge.Format{})
		f.addMaps(2, 5)
		f.events, f.maps = append(f.events, Event{Attempt: attemptOf(2, 3), Status: TipFailed}), 3
		f.mustShuffle()
	})
	t.Run("twins count once", func(t *testing.T) {
		f := newFixture(t, merge.Format{})
		f.addMaps(3, 5)
		f.segments[attemptOf(0, 1)] = f.segments[attemptOf(0, 0)]
		f.events = slices.Insert(f.events, 0, f.events[0], Event{Attempt: attemptOf(0, 1), Status: Succeeded, Tracker: f.server.URL})
		f.mustShuffle()
	})
	t.Run("reset", func(t *testing.T) {
		f := newFixture(t, merge.Format{})
		f.addMaps(4, 5)
		f.afterReset, f.events, f.resetAt = f.events, f.events[2:], 2
		f.mustShuffle()
	})
	t.Run("a map that the job lacks", func(t *testing.T) {
		f := newFixture(t, merge.Format{})
		f.addMaps(2, 5)
		f.maps = 1
		if _, err := f.read(f.remote()); !errors.Is(err, ErrFailed) {
			t.Errorf("got %v", err)
		}
	})
}

// Each fault spoils the first reply. The reduce must reject it, and fetch again.
func TestFaultyReplies(t *testing.T) {
	first := attemptOf(0, 0)
	lying := func(h header) func(*fixture, http.ResponseWriter, []byte) {
		return func(f *fixture, w http.ResponseWriter, _ []byte) {
			send(w, append(appendHeader(nil, h), f.segments[first]...))
		}
	}
	withHeader := func(name, value string) func(*fixture, http.ResponseWriter, []byte) {
		return func(_ *fixture, w http.ResponseWriter, body []byte) { w.Header().Set(name, value); send(w, body) }
	}
	faults := map[string]struct {
		answer   func(f *fixture, w http.ResponseWriter, body []byte)
		counter  string
		reported bool
	}{
		"checksum":     {func(_ *fixture, w http.ResponseWriter, b []byte) { send(w, flipped(b)) }, ioError, true},
		"cut short":    {func(_ *fixture, w http.ResponseWriter, b []byte) { send(w, b[:len(b)/2]) }, ioError, true},
		"empty":        {func(*fixture, http.ResponseWriter, []byte) {}, ioError, true},
		"error page":   {func(_ *fixture, w http.ResponseWriter, _ []byte) { fmt.Fprintf(w, "HTTP/1.1 500 %100s", "") }, badID, true},
		"status 500":   {func(_ *fixture, w http.ResponseWriter, _ []byte) { w.WriteHeader(500) }, ioError, true},
		"status 404":   {func(_ *fixture, w http.ResponseWriter, _ []byte) { w.WriteHeader(404) }, ioError, false},
		"redirect":     {func(_ *fixture, w http.ResponseWriter, _ []byte) { w.Header().Set("Location", "/"); w.WriteHeader(302) }, ioError, false},
		"reply hash":   {withHeader("ReplyHash", sign([]byte("other"), "")), ioError, false},
		"version":      {withHeader("version", "2.0.0"), ioError, false},
		"other map":    {lying(header{attemptOf(9, 0), 9, 9, testPartition}), wrongMap, true},
		"other reduce": {lying(header{first, 9, 9, 0}), wrongReduce, true},
		"negative":     {lying(header{first, -1, 9, testPartition}), wrongLength, true},
		"no length":    {lying(header{first, 0, 0, testPartition}), ioError, true},
		"huge":         {lying(header{first, 1<<63 - 1, 1<<63 - 1, testPartition}), ioError, true},
		"huge raw":     {lying(header{first, 9, 1<<63 - 1, testPartition}), ioError, true},
	}
	for name, fault := range faults {
		for _, share := range []string{"0.25", "0"} { // in memory, and on disk
			t.Run(name+"/"+share, func(t *testing.T) {
				f := newFixture(t, merge.Format{}, "memory.limit.percent="+share)
				f.addMaps(7, 50)
				// The first map has a host to itself, so that no other shares its blame.
				f.events[0], f.events[6] = f.events[6], f.events[0]
				f.events[6].Tracker = strings.Replace(f.server.URL, "127.0.0.1", "localhost", 1)
				spoiled := false
				f.intercept = func(w http.ResponseWriter, _ int, attempts []string) bool {
					if attempts[0] != first || spoiled {
						return false
					}
					spoiled = true
					fault.answer(f, w, f.body(attempts))
					return true
				}
				f.events[0].RunTime = 1 << 50
				f.mustShuffle()
				if f.counter(fault.counter) != 1 || f.counter("FAILED_SHUFFLE") != 1 {
					t.Errorf("want one %s: %v", fault.counter, f.merger.Task.Counters.Snapshot())
				}
				if slices.Equal(f.reported, []string{first}) != fault.reported {
					t.Errorf("reported %v", f.reported)
				}
			})
		}
	}
}

func TestCorruptOutputIsReplacedByTheMaster(t *testing.T) {
	for name, format := range formats(t) {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, format, "retry-delay.max.ms=50")
			f.addMaps(8, 50)
			f.events[0].RunTime = 1 << 50
			good := f.segments[attemptOf(7, 0)]
			f.segments[attemptOf(7, 0)] = flipped(good)
			f.onFailure = func(string) { f.rerun(7, good) }
			f.mustShuffle()
			if len(f.reported) == 0 || f.reported[0] != attemptOf(7, 0) {
				t.Errorf("reported %v", f.reported)
			}
		})
	}
}

func TestOnlyTheLostOutputIsBlamed(t *testing.T) {
	f := newFixture(t, merge.Format{})
	f.addMaps(4, 5)
	f.events[0].RunTime = 1 << 50
	lost := attemptOf(1, 0)
	f.intercept = func(w http.ResponseWriter, _ int, attempts []string) bool {
		if slices.Contains(attempts, lost) {
			w.WriteHeader(http.StatusInternalServerError)
		}
		return slices.Contains(attempts, lost)
	}
	f.merger.Task.Conf.Set("mapreduce.reduce.shuffle.retry-delay.max.ms", "50")
	f.onFailure = func(string) { f.rerun(1, f.segments[lost]) }
	if f.mustShuffle(); !slices.Equal(slices.Compact(f.reported), []string{lost}) {
		t.Errorf("reported %v", f.reported)
	}
}

func TestBusyOrRestartingServiceIsNoFailure(t *testing.T) {
	f := newFixture(t, merge.Format{}, "fetch.retry.enabled=true")
	f.addMaps(4, 500)
	f.intercept = func(w http.ResponseWriter, request int, attempts []string) bool {
		switch body := f.body(attempts); request {
		case 0, 1:
			w.Header().Set("Retry-After", "2")
			w.WriteHeader(http.StatusTooManyRequests)
		case 2, 3:
			w.Header().Set("Content-Length", fmt.Sprint(len(body)))
			send(w, body[:len(body)*2/5])
		}
		return request < 4
	}
	if f.mustShuffle(); f.requests != 5 || len(f.reported) > 0 || f.counter("FAILED_SHUFFLE") > 0 {
		t.Errorf("%d requests, and reported %v", f.requests, f.reported)
	}
}

func TestGivingUp(t *testing.T) {
	mustFail := func(t *testing.T, f *fixture, remote *Remote, words ...string) {
		t.Helper()
		_, err := f.read(remote)
		for _, word := range words {
			if !errors.Is(err, ErrFailed) || !strings.Contains(err.Error(), word) {
				t.Errorf("got %v, want %q", err, word)
			}
		}
	}
	t.Run("wrong secret", func(t *testing.T) {
		f := newFixture(t, merge.Format{})
		f.addMaps(6, 5)
		remote := f.remote()
		remote.Secret = []byte("other")
		mustFail(t, f, remote, "MAX_FAILED_UNIQUE_FETCHES", "401")
	})
	t.Run("service gone", func(t *testing.T) {
		f := newFixture(t, merge.Format{}, "connect.timeout=20")
		f.addMaps(1, 5)
		f.server.Close()
		if mustFail(t, f, f.remote(), "dial"); len(f.reported) != 1 {
			t.Errorf("reported %v", f.reported)
		}
	})
	t.Run("silent service", func(t *testing.T) {
		f := newFixture(t, merge.Format{}, "read.timeout=20")
		f.addMaps(1, 5)
		f.intercept = func(http.ResponseWriter, int, []string) bool { <-t.Context().Done(); return true }
		mustFail(t, f, f.remote(), "timeout")
	})
	t.Run("one output never arrives whole", func(t *testing.T) {
		f := newFixture(t, merge.Format{})
		f.addMaps(4, 5)
		f.events[0].RunTime = 1 << 50
		f.segments[attemptOf(3, 0)] = flipped(f.segments[attemptOf(3, 0)])
		mustFail(t, f, f.remote(), "30 failures downloading "+attemptOf(3, 0), "checksum")
	})
}

func TestKilledWhileFetching(t *testing.T) {
	f := newFixture(t, merge.Format{})
	f.addMaps(2, 5)
	killed := errors.New("killed")
	ctx, kill := context.WithCancelCause(t.Context())
	f.merger.Task.Context = ctx
	f.intercept = func(http.ResponseWriter, int, []string) bool { kill(killed); <-t.Context().Done(); return true }
	if _, err := f.read(f.remote()); !errors.Is(err, killed) || len(f.reported) > 0 {
		t.Errorf("got %v, and reported %v", err, f.reported)
	}
}

func TestEachLocalFileOperationFails(t *testing.T) {
	f := newFixture(t, merge.Format{})
	f.heap = 200 << 10
	f.addMaps(12, 300)
	f.addMaps(2, 1000)
	disktest.Sweep(t, func(fs disk.FS) {
		f.merger.Scratch = &disk.Scratch{FS: fs, Dirs: []string{t.TempDir()}}
		if got, err := f.read(f.remote()); err == nil {
			f.check(got)
		} else if !errors.Is(err, disktest.ErrInjected) {
			t.Errorf("the error does not name its cause: %v", err)
		}
		if len(f.reported) > 0 {
			t.Errorf("a local fault was blamed on %v", f.reported)
		}
	})
}

func TestBadShare(t *testing.T) {
	f := newFixture(t, merge.Format{}, "input.buffer.percent=70")
	if _, err := f.read(f.remote()); err == nil || !strings.Contains(err.Error(), "input.buffer.percent") {
		t.Errorf("got %v", err)
	}
}

func FuzzReadHeader(f *testing.F) {
	f.Add(appendHeader(nil, header{attemptOf(1, 0), 1 << 40, 300, 7}))
	f.Fuzz(func(t *testing.T, data []byte) {
		h, err := readHeader(bufio.NewReader(bytes.NewReader(data)))
		if err != nil {
			return
		}
		if again, err := readHeader(bufio.NewReader(bytes.NewReader(appendHeader(nil, h)))); again != h || err != nil {
			t.Errorf("%v came back as %v, %v", h, again, err)
		}
	})
}
