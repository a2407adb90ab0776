package umbilical

import (
	"gochild/internal/ipc"
	"gochild/internal/task"
	"gochild/internal/wire"
)

// status is a MapTaskStatus or a ReduceTaskStatus. Times are in milliseconds, and 0 until reached.
type status struct {
	id                 task.ID
	progress           float32
	state, text, phase string
	started            int64
	outputSize         int64
	counters           map[string]map[string]int64
	// firstPhaseEnded is the map's finish time, or the shuffle's.
	firstPhaseEnded int64
	sortEnded       int64
	failedFetches   []task.ID
}

const (
	statusClass = mapred + "TaskStatus"
	rangeBytes  = 16 // a SortedRanges.Range
)

func (s *status) object(protocol Protocol) ipc.Object {
	if s.id.Map {
		return ipc.Writable(statusClass, mapred+"MapTaskStatus", s.append(nil, protocol))
	}
	return ipc.Writable(statusClass, mapred+"ReduceTaskStatus", s.append(nil, protocol))
}

func (s *status) append(b []byte, protocol Protocol) []byte {
	const slots, diagnostic, unfinished, allCounters = 1, "", 0, true
	b = wire.AppendInt(wire.AppendFloat(appendAttempt(b, s.id), s.progress), slots)
	for _, text := range []string{s.state, diagnostic, s.text, s.phase} {
		b = wire.AppendText(b, text)
	}
	b = wire.AppendBool(wire.AppendLong(wire.AppendLong(b, s.started), unfinished), allCounters)
	b = appendCounters(wire.AppendLong(b, s.outputSize), protocol, s.counters)
	b = wire.AppendLong(append(b, make([]byte, rangeBytes)...), s.firstPhaseEnded)
	if s.id.Map {
		return b
	}
	b = wire.AppendInt(wire.AppendLong(b, s.sortEnded), len(s.failedFetches))
	for _, id := range s.failedFetches {
		b = appendAttempt(b, id)
	}
	return b
}

func readStatus(d *wire.Decoder) status {
	s := status{id: readAttempt(d), progress: d.Float()}
	d.Int() // slots
	s.state = d.Text()
	d.Text() // diagnostic
	s.text, s.phase, s.started = d.Text(), d.Text(), d.Long()
	d.Long() // finish time
	d.Bool() // whether all counters are included
	s.outputSize, s.counters = d.Long(), readCounters(d)
	d.Bytes(rangeBytes)
	s.firstPhaseEnded = d.Long()
	if !s.id.Map {
		s.sortEnded = d.Long()
		for range d.Count(d.Int()) {
			s.failedFetches = append(s.failedFetches, readAttempt(d))
		}
	}
	return s
}
