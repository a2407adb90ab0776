package shuffle

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"gochild/internal/disk"
	"gochild/internal/merge"
	"gochild/internal/order"
	"gochild/internal/record"
	"gochild/internal/stage"
	"gochild/internal/writable"
	"gochild/jobconf"
)

const (
	testJob       = "job_1700000000000_0001"
	testPartition = 3
)

var (
	testSecret = []byte("secret")
	texts      = record.Types{Key: writable.Text, Value: writable.Text}
)

func attemptOf(number, try int) string {
	return fmt.Sprintf("attempt_1700000000000_0001_m_%06d_%d", number, try)
}

// fixture is a master, a shuffle service and a reduce, all in this process.
type fixture struct {
	t      *testing.T
	merger merge.Merger
	server *httptest.Server
	heap   int64
	// intercept may answer a request in the service's place, and reports whether it did.
	intercept func(w http.ResponseWriter, request int, attempts []string) bool
	// onFailure is the master's reaction to a report.
	onFailure func(attempt string)

	mu          sync.Mutex
	maps        int
	segments    map[string][]byte
	events      []Event
	resetAt     int // the master starts again when asked for this event, if it is not 0
	afterReset  []Event
	reported    []string
	requests    int
	connections int
	want        []string
}

func newFixture(t *testing.T, format merge.Format, properties ...string) *fixture {
	conf := jobconf.New()
	for _, p := range append([]string{"retry-delay.max.ms=1", "fetch.retry.interval-ms=1"}, properties...) {
		name, value, _ := strings.Cut(p, "=")
		conf.Set("mapreduce.reduce.shuffle."+name, value)
	}
	format.Types = texts
	f := &fixture{t: t, segments: map[string][]byte{}, merger: merge.Merger{
		Task:   &stage.Task{Context: t.Context(), Conf: conf, Log: slog.New(slog.DiscardHandler)},
		Format: format, Order: order.Natural(writable.Text), Factor: 3, Scratch: disk.NewScratch(t.TempDir()),
	}}
	f.server = httptest.NewUnstartedServer(f)
	f.server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			f.locked(func() { f.connections++ })
		}
	}
	f.server.Start()
	t.Cleanup(f.server.Close)
	return f
}

func (f *fixture) locked(do func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	do()
}

// segment stores sorted records, each given as "key value".
func (f *fixture) segment(records []string) []byte {
	m := f.merger
	m.Task, m.Scratch = new(stage.Task), disk.NewScratch(f.t.TempDir())
	segment, err := m.Spill(func(w record.Writer) (err error) {
		for _, r := range records {
			key, value, _ := strings.Cut(r, " ")
			err = errors.Join(err, w.Write([]byte(key), []byte(value)))
		}
		return err
	})
	data, readErr := os.ReadFile(segment.Name)
	if err = errors.Join(err, readErr); err != nil {
		f.t.Fatal(err)
	}
	return data
}

// addMaps finishes maps that all wrote the same keys.
func (f *fixture) addMaps(maps, keys int) {
	for range maps {
		var records []string
		for key := range keys {
			records = append(records, fmt.Sprintf("%08d from map %04d", key, f.maps))
		}
		f.want = append(f.want, records...)
		f.segments[attemptOf(f.maps, 0)] = f.segment(records)
		f.events = append(f.events, Event{Attempt: attemptOf(f.maps, 0), Status: Succeeded, Tracker: f.server.URL})
		f.maps++
	}
	slices.Sort(f.want)
}

// rerun makes a map's first attempt obsolete, and finishes a second with the given output.
func (f *fixture) rerun(number int, segment []byte) {
	f.segments[attemptOf(number, 1)] = segment
	f.events = append(f.events,
		Event{Attempt: attemptOf(number, 0), Status: Obsolete},
		Event{Attempt: attemptOf(number, 1), Status: Succeeded, Tracker: f.server.URL + "/"})
}

func (f *fixture) MapEvents(_ context.Context, from, limit int) (events []Event, reset bool, _ error) {
	f.locked(func() {
		if reset = f.resetAt > 0 && from >= f.resetAt; reset {
			f.events, f.resetAt = f.afterReset, 0
		} else {
			events = slices.Clone(f.events[from:min(from+limit, len(f.events))])
		}
	})
	return events, reset, nil
}

func (f *fixture) FetchFailed(attempt string) {
	f.locked(func() {
		if f.reported = append(f.reported, attempt); f.onFailure != nil {
			f.onFailure(attempt)
		}
	})
}

func (f *fixture) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	_, port, _ := net.SplitHostPort(r.Host)
	query, hash := r.URL.Query(), r.Header.Get("UrlHash")
	attempts := strings.Split(query.Get("map"), ",")
	if hash != sign(testSecret, port+r.RequestURI) || r.Header.Get("name") != "mapreduce" || r.Header.Get("version") != "1.0.0" ||
		query.Get("job") != testJob || query.Get("reduce") != fmt.Sprint(testPartition) || len(attempts) > 20 {
		http.Error(w, "refused", http.StatusUnauthorized)
		return
	}
	w.Header().Set("ReplyHash", sign(testSecret, hash))
	w.Header().Set("name", "mapreduce")
	w.Header().Set("version", "1.0.0")
	var request int
	f.locked(func() { request = f.requests; f.requests++ })
	if f.intercept == nil || !f.intercept(w, request, attempts) {
		body := f.body(attempts)
		w.Header().Set("Content-Length", fmt.Sprint(len(body)))
		send(w, body)
	}
}

func (f *fixture) body(attempts []string) (body []byte) {
	f.locked(func() {
		for _, attempt := range attempts {
			size := int64(len(f.segments[attempt]))
			body = append(appendHeader(body, header{attempt, size, size, testPartition}), f.segments[attempt]...)
		}
	})
	return body
}

func appendHeader(dst []byte, h header) []byte {
	dst = writable.Text.AppendSerialized(dst, []byte(h.attempt))
	for _, n := range []int64{h.length, h.rawLength, h.partition} {
		dst = writable.AppendVLong(dst, n)
	}
	return dst
}

func (f *fixture) remote() *Remote {
	return &Remote{Master: f, Job: testJob, Partition: testPartition, Maps: f.maps, Secret: testSecret, Heap: f.heap}
}

func (f *fixture) read(source Source) (records []string, err error) {
	in, err := source.Open(f.merger)
	if err != nil {
		return nil, err
	}
	for {
		key, value, err := in.Next()
		if record.IsEnd(err) {
			return records, in.Close()
		} else if err != nil {
			return nil, errors.Join(err, in.Close())
		}
		records = append(records, string(key)+" "+string(value))
	}
}

// mustShuffle checks that each record arrives once, with its keys sorted, and reports whether
// equal keys came in the order of their maps.
func (f *fixture) mustShuffle() (inMapOrder bool) {
	f.t.Helper()
	got, err := f.read(f.remote())
	if err != nil {
		f.t.Fatal(err)
	}
	f.check(got)
	return slices.Equal(got, f.want)
}

func (f *fixture) check(got []string) {
	f.t.Helper()
	if !slices.IsSortedFunc(got, func(a, b string) int { return strings.Compare(a[:8], b[:8]) }) {
		f.t.Error("the keys are not sorted")
	}
	if !slices.Equal(slices.Sorted(slices.Values(got)), f.want) {
		f.t.Errorf("got %d records, which are not the %d of the maps", len(got), len(f.want))
	}
}

func (f *fixture) counter(name string) int64 {
	for _, v := range f.merger.Task.Counters.Snapshot() {
		if v.Counter == name {
			return v.Value
		}
	}
	return 0
}

func flipped(data []byte) []byte {
	data = bytes.Clone(data)
	data[len(data)/2] ^= 1
	return data
}

// send ignores a reduce that has hung up.
func send(w http.ResponseWriter, data []byte) { _, _ = w.Write(data) }
