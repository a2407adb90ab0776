// Package counters holds a task's counters under Hadoop's names.
package counters

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"
)

// Name identifies a counter.
type Name struct{ Group, Counter string }

// Set is a set of counters, safe for concurrent use. The zero value is empty and ready.
type Set struct {
	mu     sync.Mutex
	values map[Name]*atomic.Int64
}

// Counter returns the named counter, which is reported from then on even if it stays 0.
// A hot loop counts in a local variable and adds now and then.
func (s *Set) Counter(name Name) *atomic.Int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	counter := s.values[name]
	if counter == nil {
		if s.values == nil {
			s.values = map[Name]*atomic.Int64{}
		}
		counter = new(atomic.Int64)
		s.values[name] = counter
	}
	return counter
}

// Add adds n to the named counter.
func (s *Set) Add(name Name, n int64) { s.Counter(name).Add(n) }

// Value is a counter at one moment.
type Value struct {
	Name
	Value int64
}

// Snapshot returns the counters, sorted by group and name.
func (s *Set) Snapshot() []Value {
	s.mu.Lock()
	defer s.mu.Unlock()
	all := make([]Value, 0, len(s.values))
	for name, counter := range s.values {
		all = append(all, Value{name, counter.Load()})
	}
	slices.SortFunc(all, func(a, b Value) int {
		return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.Counter, b.Counter))
	})
	return all
}

// ByGroup returns the counters as group, then name, then value.
func (s *Set) ByGroup() map[string]map[string]int64 {
	groups := map[string]map[string]int64{}
	for _, v := range s.Snapshot() {
		if groups[v.Group] == nil {
			groups[v.Group] = map[string]int64{}
		}
		groups[v.Group][v.Counter] = v.Value
	}
	return groups
}
