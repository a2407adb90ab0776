package shuffle

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

const mapsPerRequest = 20

// mapOutput is the output of one map attempt.
type mapOutput struct {
	attempt string
	number  int
	// alone says that it needs a request of its own.
	alone bool
}

// host is one shuffle service, which serves a reduce one request at a time.
type host struct {
	url      string
	waiting  []mapOutput
	failures int
	// away says that a fetcher has the host, or that it is serving a penalty.
	away bool
}

// schedule decides which outputs to ask of which host, and when to complain or give up.
// Its rules are those of ShuffleSchedulerImpl.
type schedule struct {
	settings
	master Master

	mu        sync.Mutex
	changed   sync.Cond
	hosts     map[string]*host
	obsolete  map[string]bool
	finished  []bool
	remaining int

	failures      map[string]int // by attempt, until it is fetched
	totalFailures int
	start         time.Time
	lastSuccess   time.Time
	slowestMap    time.Duration
}

func newSchedule(s settings, master Master, maps int) *schedule {
	now := time.Now()
	sc := &schedule{
		settings: s, master: master,
		hosts: map[string]*host{}, obsolete: map[string]bool{}, failures: map[string]int{},
		finished: make([]bool, maps), remaining: maps, start: now, lastSuccess: now,
	}
	sc.changed.L = &sc.mu
	return sc
}

// note takes in events from the master.
func (s *schedule) note(events []Event, reset bool) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer s.changed.Broadcast()
	if reset {
		clear(s.hosts)
		clear(s.obsolete)
	}
	for _, e := range events {
		number, ok := mapNumber(e.Attempt)
		if !ok || number >= len(s.finished) {
			return fmt.Errorf("the master names %q, which is not one of the job's %d maps", e.Attempt, len(s.finished))
		}
		switch e.Status {
		case Succeeded:
			url := strings.TrimSuffix(e.Tracker, "/")
			if s.hosts[url] == nil {
				s.hosts[url] = &host{url: url}
			}
			s.hosts[url].waiting = append(s.hosts[url].waiting, mapOutput{attempt: e.Attempt, number: number})
			s.slowestMap = max(s.slowestMap, e.RunTime)
		case Failed, Killed, Obsolete:
			s.obsolete[e.Attempt] = true
		case TipFailed:
			s.finish(number)
		default:
			return fmt.Errorf("the master gives %s the unknown status %q", e.Attempt, e.Status)
		}
	}
	return nil
}

// mapNumber returns the 7 of attempt_1700000000000_0001_m_000007_0.
func mapNumber(attempt string) (int, bool) {
	fields := strings.Split(attempt, "_")
	if len(fields) != 6 || fields[3] != "m" {
		return 0, false
	}
	number, err := strconv.Atoi(fields[4])
	return number, err == nil && number >= 0
}

func (s *schedule) finish(number int) bool {
	if s.finished[number] {
		return false
	}
	s.finished[number] = true
	if s.remaining--; s.remaining == 0 {
		s.changed.Broadcast()
	}
	return true
}

// done returns how many maps need no more fetching.
func (s *schedule) done() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.finished) - s.remaining
}

// take waits for a free host that has outputs to fetch. The host is nil once there is no more to do.
func (s *schedule) take(ctx context.Context) (*host, []mapOutput) {
	defer context.AfterFunc(ctx, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.changed.Broadcast()
	})()
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.remaining > 0 && ctx.Err() == nil {
		var ready []*host
		for _, h := range s.hosts {
			if !h.away && len(h.waiting) > 0 {
				ready = append(ready, h)
			}
		}
		if len(ready) == 0 {
			s.changed.Wait()
			continue
		}
		h := ready[rand.IntN(len(ready))] // so that a job's reduces do not all start with the same host
		var outputs []mapOutput
		for ; len(h.waiting) > 0 && len(outputs) < mapsPerRequest; h.waiting = h.waiting[1:] {
			o := h.waiting[0]
			if len(outputs) > 0 && (o.alone || outputs[0].alone) {
				break
			}
			if !s.obsolete[o.attempt] && !s.finished[o.number] && !slices.Contains(outputs, o) {
				outputs = append(outputs, o)
			}
		}
		if len(outputs) > 0 {
			h.away = true
			return h, outputs
		}
	}
	return nil, nil
}

// giveBack frees a host after a pause, and returns to it the outputs that are still to be fetched.
func (s *schedule) giveBack(h *host, left []mapOutput, pause time.Duration) {
	time.AfterFunc(pause, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		h.waiting, h.away = append(h.waiting, left...), false
		s.changed.Broadcast()
	})
}

// succeeded notes a fetch, and reports false if another attempt of the same map came first.
func (s *schedule) succeeded(h *host, o mapOutput) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.failures, o.attempt)
	h.failures = 0
	if !s.finish(o.number) {
		return false
	}
	s.lastSuccess = time.Now()
	return true
}

// failed notes a failed fetch. It returns the host's penalty, or an error if the reduce must give up.
func (s *schedule) failed(h *host, f *fetchError) (time.Duration, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	h.failures++
	var penalty time.Duration
	for _, o := range f.blamed {
		s.failures[o.attempt]++
		n := s.failures[o.attempt]
		if f.refused || f.reading && s.reportReadErrors || n%s.reportEvery == 0 || h.failures > s.maxHostFailures {
			s.master.FetchFailed(o.attempt)
		}
		if n >= max(30, len(s.finished)/10) {
			return 0, fmt.Errorf("%d failures downloading %s", n, o.attempt)
		}
		if s.hopeless() {
			return 0, errors.New("exceeded MAX_FAILED_UNIQUE_FETCHES")
		}
		s.totalFailures++
		penalty = max(penalty, time.Duration(min(float64(10*time.Second)*math.Pow(1.3, float64(n)), float64(s.maxPenalty))))
	}
	return penalty, nil
}

// hopeless says that the fault probably lies with this node: most fetches fail, and for many maps.
func (s *schedule) hopeless() bool {
	maps := len(s.finished)
	done := maps - s.remaining
	widespread := len(s.failures) >= min(maps, 5) || len(s.failures) == s.remaining
	mostlyFailing := s.totalFailures >= done
	stalled := 2*time.Since(s.lastSuccess) >= max(s.lastSuccess.Sub(s.start), s.slowestMap)
	return widespread && mostlyFailing && (2*done < maps || stalled)
}
