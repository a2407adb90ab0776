package collect

import (
	"fmt"
	"math"

	"gochild/ifile"
	"gochild/internal/counters"
	"gochild/internal/stage"
)

// Lane takes the records of one part of the split. It is a record.Writer.
type Lane struct {
	c           *Collector
	arena       []byte
	layout      ifile.Layout
	partitioner stage.Partitioner
	partitions  []partition
	workers     []*worker

	space      space
	quota      int
	extentSize int
	buffered   int // records in closed extents
	spillFiles []*spillFile
	spilled    int64 // bytes of frames

	records, bytes                 int64
	reportedRecords, reportedBytes int64

	table table
}

func newLane(c *Collector, workers []*worker, space space) *Lane {
	l := &Lane{
		c: c, arena: c.arena, layout: c.layout, partitioner: c.partitioner, workers: workers,
		partitions: make([]partition, c.shuffle.Partitions),
		space:      space, quota: c.budget.quota, extentSize: c.budget.extent,
	}
	l.table.init(l)
	return l
}

func (l *Lane) Write(key, value []byte) error {
	size, serialized := l.layout.Size(key, value)
	l.records++
	l.bytes += int64(serialized)
	if l.records > l.table.resumeAfter {
		return l.table.add(key, value)
	}
	return l.storeSized(key, value, size, 1)
}

// WriteKeys makes the lane a record.KeysWriter.
func (l *Lane) WriteKeys(buf []byte, edges []uint32, value []byte) error {
	_, besidesKey := l.layout.Size(nil, value)
	for len(edges) > 0 {
		if l.records >= l.table.resumeAfter {
			taken, keyBytes := l.table.queueKeys(buf, edges, value)
			l.records += int64(taken)
			l.bytes += int64(taken*besidesKey + keyBytes)
			if edges = edges[2*taken:]; len(edges) == 0 {
				break
			}
		}
		if err := l.Write(buf[edges[0]:edges[1]], value); err != nil {
			return err
		}
		edges = edges[2:]
	}
	return nil
}

// Flush must follow the lane's last record.
func (l *Lane) Flush() error {
	if err := l.table.stop(); err != nil {
		return err
	}
	return l.report()
}

func (l *Lane) report() error {
	t := l.c.task
	t.Counters.Add(counters.MapOutputRecords, l.records-l.reportedRecords)
	t.Counters.Add(counters.MapOutputBytes, l.bytes-l.reportedBytes)
	l.reportedRecords, l.reportedBytes = l.records, l.bytes
	return t.Worked()
}

// reportNowAndThen keeps the master informed at little cost.
func (l *Lane) reportNowAndThen() error {
	if l.bytes-l.reportedBytes+l.records-l.reportedRecords < 256<<10 {
		return nil
	}
	return l.report()
}

// store files count copies of a record under its partition.
func (l *Lane) store(key, value []byte, count int) error {
	size, _ := l.layout.Size(key, value)
	return l.storeSized(key, value, size, count)
}

func (l *Lane) storeSized(key, value []byte, size, count int) error {
	number := l.partitioner(key)
	if uint(number) >= uint(len(l.partitions)) {
		return fmt.Errorf("illegal partition %d for a key of %d bytes: the job has %d partitions", number, len(key), len(l.partitions))
	}
	p := &l.partitions[number]
	e, need := &p.open, size
	if count > 1 {
		need += repeatSize
	}
	if need > int(e.end-e.filled) {
		var err error
		if e, err = l.extend(number, need); err != nil {
			return err
		} else if e == nil {
			return l.spillAlone(number, key, value, count)
		}
	}
	prefetchToWrite(&l.arena[min(e.filled+256, e.end-1)])
	dst := l.arena[e.filled:e.filled:e.end]
	if count > 1 {
		dst = appendRepeat(dst, count)
		p.repeatBytes += int64(size)*int64(count) - int64(need)
	}
	l.layout.Append(dst, key, value)
	e.filled += uint32(need)
	e.records++
	if e != &p.open {
		p.closedBytes += int64(need)
	}
	return nil
}

// extend returns the extent that takes a partition's next record, spilling if it must.
// It returns nil if the record is too large for the buffer.
func (l *Lane) extend(number, need int) (*extent, error) {
	if err := l.reportNowAndThen(); err != nil {
		return nil, err
	}
	p := &l.partitions[number]
	for toFree := l.quota / 16; need <= max(l.limit(), l.space.touched); toFree *= 2 {
		// So as to waste little, a large record gets an extent of its own, and what is left of the
		// open extent stays open.
		rest := extent{span: span{p.open.filled, p.open.end}, filled: p.open.filled}
		own, most := rest.size() > l.extentSize/8, max(need, l.extentSize)
		if own {
			most = need
		}
		if room, ok := l.space.take(need, most, l.limit()); ok {
			fresh := extent{span: room, filled: room.start}
			l.buffered += int(p.open.records)
			if !own {
				p.add(p.open)
				p.open = fresh
				return &p.open, nil
			}
			p.open.end = rest.start
			p.add(p.open)
			p.add(fresh)
			p.open = rest
			l.buffered++
			return &p.extents[len(p.extents)-1], nil
		}
		if spilled, err := l.spillLargest(max(toFree, need)); !spilled || err != nil {
			return nil, err
		}
	}
	return nil, nil
}

// limit is how much of the arena the lane may touch.
func (l *Lane) limit() int {
	// A combiner must run just once wherever Java's map spills just once. Java needs 16 bytes more
	// for each record; while that would fit, the lane's share has the room for what it wastes.
	const javaRecordOverhead = 16
	if l.space.share.size() > l.quota && l.bytes+javaRecordOverhead*l.records <= l.c.shuffle.SortBytes {
		return math.MaxInt
	}
	return max(l.quota-l.table.size()-sortedRecordSize*l.buffered, l.quota/4)
}
