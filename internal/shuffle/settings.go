package shuffle

import (
	"errors"
	"fmt"
	"time"

	"gochild/jobconf"
)

const (
	// defaultHeap is what Hadoop gives the JVM in a reduce container of the default size.
	defaultHeap = 820 << 20
	// otherMemory is the part of the heap that the merge, the reducer and the output need.
	otherMemory = 48 << 20
)

// settings are a job's limits on fetching.
type settings struct {
	// memory bounds all segments held in memory, and single each one.
	memory, single int64
	// mergeAt is the least that is worth merging to disk while more is arriving.
	mergeAt int64
	copies  int

	connectTimeout, readTimeout time.Duration
	// retry says that a node manager may restart, so that a broken transfer is not yet a failure.
	retry                       bool
	retryInterval, retryTimeout time.Duration

	reportEvery      int
	reportReadErrors bool
	maxHostFailures  int
	maxPenalty       time.Duration

	eventBatch int
	eventPause time.Duration
}

func readSettings(conf *jobconf.Conf, heap int64) (settings, error) {
	const prefix = "mapreduce.reduce.shuffle."
	var invalid error
	share := func(name string, def float32) float64 {
		value := conf.Float(prefix+name, def)
		if !(value >= 0 && value <= 1) {
			invalid = errors.Join(invalid, fmt.Errorf("%s%s is %v, but must be from 0 to 1", prefix, name, value))
		}
		return float64(value)
	}
	millis := func(name string, def int64) time.Duration {
		return time.Duration(conf.Long(prefix+name, def)) * time.Millisecond
	}
	if heap <= 0 {
		heap = defaultHeap
	}
	memory := int64(float64(conf.Long("mapreduce.reduce.memory.totalbytes", heap)) * share("input.buffer.percent", 0.7))
	memory = max(min(memory, max(heap-otherMemory, heap/4)), 0)
	reduces := max(conf.Int("mapreduce.job.reduces", 1), 1)
	s := settings{
		memory:  memory,
		single:  int64(float64(memory) * share("memory.limit.percent", 0.25)),
		mergeAt: int64(float64(memory) * float64(conf.Float(prefix+"merge.percent", 0.66))),
		copies:  max(conf.Int(prefix+"parallelcopies", 5), 1),

		connectTimeout: millis("connect.timeout", 180_000),
		readTimeout:    millis("read.timeout", 180_000),
		retry:          conf.Bool(prefix+"fetch.retry.enabled", conf.Bool("yarn.nodemanager.recovery.enabled", false)),
		retryInterval:  millis("fetch.retry.interval-ms", 1000),
		retryTimeout:   millis("fetch.retry.timeout-ms", 180_000),

		reportEvery:      max(conf.Int(prefix+"maxfetchfailures", 10), 1),
		reportReadErrors: conf.Bool(prefix+"notify.readerror", true),
		maxHostFailures:  conf.Int(prefix+"max-host-failures", 5),
		maxPenalty:       millis("retry-delay.max.ms", 60_000),

		eventBatch: min(max(3_000_000/reduces, 100), 10_000),
		// Java asks once a second. The reduces of a small job can ask sooner without loading the master.
		eventPause: min(max(time.Duration(reduces)*10*time.Millisecond, 100*time.Millisecond), time.Second),
	}
	return s, errors.Join(invalid, conf.Err())
}
