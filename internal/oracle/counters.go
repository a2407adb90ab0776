package oracle

import (
	"fmt"
	"slices"
	"strconv"

	"gochild/internal/counters"
)

// Counters are a task's counters by group and name, as gochild map --json prints them.
type Counters map[string]map[string]int64

// ParseCounters reads what OracleMap.java prints.
func ParseCounters(stdout []byte) (Counters, error) {
	fields, err := SplitFields(stdout)
	if err != nil {
		return nil, err
	}
	var set counters.Set
	for ; len(fields) >= 3; fields = fields[3:] {
		value, err := strconv.ParseInt(string(fields[2]), 10, 64)
		if err != nil {
			return nil, err
		}
		set.Add(counters.Name{Group: string(fields[0]), Counter: string(fields[1])}, value)
	}
	return set.ByGroup(), nil
}

// Get returns a counter, or 0.
func (c Counters) Get(name counters.Name) int64 { return c[name.Group][name.Counter] }

// CombinedInBatches reports whether a combiner ran in a map that spilled more than once.
func (c Counters) CombinedInBatches() bool {
	// A map has this counter only if it has a combiner.
	combined, ok := c[counters.TaskGroup][counters.CombineOutputRecords.Counter]
	return ok && (c.Get(counters.SpilledRecords) != combined || c.Get(counters.CombineInputRecords) > c.Get(counters.MapOutputRecords))
}

// Differences lists the counters that must equal Java's, and do not. Those that depend on
// the machine, on buffering or on where spills fall are left out. So is MAP_OUTPUT_BYTES:
// for a record that is larger than its buffer, Java counts what has reached the file.
func (c Counters) Differences(java Counters) []string {
	names := []counters.Name{counters.MapInputRecords, counters.MapOutputRecords, counters.SplitRawBytes}
	if !java.CombinedInBatches() && !c.CombinedInBatches() {
		names = append(names, counters.CombineInputRecords, counters.CombineOutputRecords)
		names = append(names, c.userCounters()...)
		names = append(names, java.userCounters()...)
	}
	var found []string
	for _, name := range names {
		if c.Get(name) != java.Get(name) {
			found = append(found, fmt.Sprintf("counter %s: Java has %d, gochild %d", name.Counter, java.Get(name), c.Get(name)))
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

func (c Counters) userCounters() []counters.Name {
	var names []counters.Name
	for group, values := range c {
		switch group {
		case counters.TaskGroup, counters.FileSystemGroup, counters.InputGroup, counters.OutputGroup, counters.OwnGroup:
		default:
			for counter := range values {
				names = append(names, counters.Name{Group: group, Counter: counter})
			}
		}
	}
	return names
}
