package streaming

import (
	"fmt"
	"sync/atomic"

	"gochild/internal/counters"
	"gochild/internal/stage"
	"gochild/jobconf"
)

const (
	maxCounters = "mapreduce.job.counters.max"
	maxGroups   = "mapreduce.job.counters.groups.max"
)

// counterLimits is mapreduce.counters.Limits.
type counterLimits struct{ counters, groups, nameLength, groupLength int }

func newCounterLimits(conf *jobconf.Conf) counterLimits {
	return counterLimits{
		counters:    conf.Int(maxCounters, 120),
		groups:      conf.Int(maxGroups, 50),
		nameLength:  conf.Int("mapreduce.job.counters.counter.name.max", 64),
		groupLength: conf.Int("mapreduce.job.counters.group.name.max", 128),
	}
}

// find returns the counter that a command names, if the task has it or has room for it.
func (l counterLimits) find(t *stage.Task, name counters.Name) (*atomic.Int64, error) {
	name = counters.Name{Group: shorten(name.Group, l.groupLength), Counter: shorten(name.Counter, l.nameLength)}
	count, groups := 1, map[string]bool{name.Group: true}
	for _, other := range t.Counters.Snapshot() {
		if other.Name == name {
			return t.Counters.Counter(name), nil
		}
		if !isFrameworkGroup(other.Group) && other.Group != counters.OwnGroup {
			count, groups[other.Group] = count+1, true
		}
	}
	switch {
	case isFrameworkGroup(name.Group): // the master knows these by number, so a new name cannot be sent
		t.Log.Warn(fmt.Sprintf("Ignoring the counter %s in Hadoop's own group %s", name.Counter, name.Group))
		return new(atomic.Int64), nil
	case count > l.counters:
		return nil, fmt.Errorf("too many counters: %d max=%d (%s)", count, l.counters, maxCounters)
	case len(groups) > l.groups:
		return nil, fmt.Errorf("too many counter groups: %d max=%d (%s)", len(groups), l.groups, maxGroups)
	}
	return t.Counters.Counter(name), nil
}

func isFrameworkGroup(group string) bool {
	return group == counters.TaskGroup || group == counters.FileSystemGroup || group == "org.apache.hadoop.mapreduce.JobCounter"
}

// shorten is Limits.filterName, which cuts a long name to one char less than the limit.
func shorten(name string, limit int) string {
	if javaLength(name) > limit {
		return javaPrefix(name, limit-1)
	}
	return name
}
