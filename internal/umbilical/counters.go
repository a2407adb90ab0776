package umbilical

import (
	"maps"
	"slices"
	"strings"

	"gochild/internal/counters"
	"gochild/internal/wire"
	"gochild/internal/writable"
)

// Hadoop sends the counters of these two enums by ordinal.
var (
	taskCounters = []string{
		"MAP_INPUT_RECORDS", "MAP_OUTPUT_RECORDS", "MAP_SKIPPED_RECORDS", "MAP_OUTPUT_BYTES",
		"MAP_OUTPUT_MATERIALIZED_BYTES", "SPLIT_RAW_BYTES", "COMBINE_INPUT_RECORDS", "COMBINE_OUTPUT_RECORDS",
		"REDUCE_INPUT_GROUPS", "REDUCE_SHUFFLE_BYTES", "REDUCE_INPUT_RECORDS", "REDUCE_OUTPUT_RECORDS",
		"REDUCE_SKIPPED_GROUPS", "REDUCE_SKIPPED_RECORDS", "SPILLED_RECORDS", "SHUFFLED_MAPS", "FAILED_SHUFFLE",
		"MERGED_MAP_OUTPUTS", "GC_TIME_MILLIS", "CPU_MILLISECONDS", "PHYSICAL_MEMORY_BYTES", "VIRTUAL_MEMORY_BYTES",
		"COMMITTED_HEAP_BYTES", "MAP_PHYSICAL_MEMORY_BYTES_MAX", "MAP_VIRTUAL_MEMORY_BYTES_MAX",
		"REDUCE_PHYSICAL_MEMORY_BYTES_MAX", "REDUCE_VIRTUAL_MEMORY_BYTES_MAX",
	}
	fileSystemCounters = []string{"BYTES_READ", "BYTES_WRITTEN", "READ_OPS", "LARGE_READ_OPS", "WRITE_OPS"}
)

const (
	taskCountersOfHadoop2 = 23
	countersVersion       = 1
	// AbstractCounters.GroupType, and TaskCounter's number among the framework's groups.
	frameworkGroup, fileSystemGroup = 0, 1
	taskGroupID                     = 0
)

// appendCounters is AbstractCounters.write. Like Java, it drops a name that its enum lacks.
func appendCounters(dst []byte, protocol Protocol, groups map[string]map[string]int64) []byte {
	known := taskCounters
	if protocol == Hadoop2 {
		known = known[:taskCountersOfHadoop2]
	}
	const enumGroups = 2
	dst = append(dst, countersVersion, enumGroups, frameworkGroup, taskGroupID)
	dst = appendByOrdinal(dst, known, groups[counters.TaskGroup])
	dst = appendFileSystems(append(dst, fileSystemGroup), groups[counters.FileSystemGroup])

	others := slices.DeleteFunc(slices.Sorted(maps.Keys(groups)), func(group string) bool {
		return group == counters.TaskGroup || group == counters.FileSystemGroup
	})
	dst = wire.AppendVInt(dst, len(others))
	for _, group := range others {
		dst = wire.AppendText(wire.AppendText(dst, group), groupTitle(group))
		dst = wire.AppendVInt(dst, len(groups[group]))
		for name, value := range groups[group] {
			dst = wire.AppendBool(wire.AppendText(dst, name), true)
			dst = writable.AppendVLong(wire.AppendText(dst, counterTitle(counters.Name{Group: group, Counter: name})), value)
		}
	}
	return dst
}

func appendByOrdinal(dst []byte, names []string, values map[string]int64) []byte {
	var entries []byte
	count := 0
	for ordinal, name := range names {
		if value, ok := values[name]; ok {
			entries = writable.AppendVLong(wire.AppendVInt(entries, ordinal), value)
			count++
		}
	}
	return append(wire.AppendVInt(dst, count), entries...)
}

// appendFileSystems gives each scheme in use all its counters, as Task.FileSystemStatisticUpdater does.
func appendFileSystems(dst []byte, values map[string]int64) []byte {
	schemes := map[string]bool{}
	for name := range values {
		if scheme, counter, _ := strings.Cut(name, "_"); slices.Contains(fileSystemCounters, counter) {
			schemes[scheme] = true
		}
	}
	dst = wire.AppendVInt(dst, len(schemes))
	for scheme := range schemes {
		dst = wire.AppendVInt(wire.AppendString(dst, scheme), len(fileSystemCounters))
		for ordinal, counter := range fileSystemCounters {
			dst = writable.AppendVLong(wire.AppendVInt(dst, ordinal), values[scheme+"_"+counter])
		}
	}
	return dst
}

// groupTitle and counterTitle are the display names, which Java takes from resource bundles.
func groupTitle(group string) string {
	switch group {
	case counters.InputGroup:
		return "File Input Format Counters "
	case counters.OutputGroup:
		return "File Output Format Counters "
	}
	return group
}

func counterTitle(name counters.Name) string {
	switch name {
	case counters.BytesRead:
		return "Bytes Read"
	case counters.BytesWritten:
		return "Bytes Written"
	}
	return name.Counter
}

// readCounters is AbstractCounters.readFields. It keeps the counters whose names we know.
func readCounters(d *wire.Decoder) map[string]map[string]int64 {
	var set counters.Set
	byOrdinal := func(group, prefix string, names []string) {
		for range d.Count(d.VInt()) {
			if ordinal, value := d.VInt(), d.VLong(); ordinal >= 0 && ordinal < len(names) {
				set.Add(counters.Name{Group: group, Counter: prefix + names[ordinal]}, value)
			}
		}
	}
	if version := d.VInt(); version != countersVersion {
		d.Fail("counters of version %d", version)
	}
	for range d.Count(d.VInt()) {
		switch {
		case d.VInt() == fileSystemGroup:
			for range d.Count(d.VInt()) {
				byOrdinal(counters.FileSystemGroup, d.NullableString()+"_", fileSystemCounters)
			}
		case d.VInt() == taskGroupID:
			byOrdinal(counters.TaskGroup, "", taskCounters)
		default:
			byOrdinal("", "", nil)
		}
	}
	for range d.Count(d.VInt()) {
		group, _ := d.Text(), d.Text()
		for range d.Count(d.VInt()) {
			name := d.Text()
			if hasTitle := d.Bool(); hasTitle {
				d.Text()
			}
			set.Add(counters.Name{Group: group, Counter: name}, d.VLong())
		}
	}
	return set.ByGroup()
}
