// Package collect turns a map's records into file.out: it partitions, sorts, combines, spills and
// merges them, within io.sort.mb.
//
// Records enter through lanes, one for each part of the split that is mapped at once. A lane
// files each record under its partition, already framed for an IFile. When it is full it spills
// only its largest partitions. At the end each partition is sorted and merged with its spills,
// straight from memory. Records that compare equal stay in the order of lanes, then of arrival.
package collect

import (
	"errors"

	"gochild/crypto"
	"gochild/ifile"
	"gochild/internal/counters"
	"gochild/internal/disk"
	"gochild/internal/merge"
	"gochild/internal/offheap"
	"gochild/internal/plan"
	"gochild/internal/stage"
)

// tinyMapBytes is how much of a buffer is used before huge pages pay.
const tinyMapBytes = 1 << 20

// Collector holds one map's output.
type Collector struct {
	task        *stage.Task
	shuffle     *plan.Shuffle
	partitioner stage.Partitioner
	merger      *merge.Merger
	layout      ifile.Layout
	arena       []byte
	lanes       []*Lane
	workers     []*worker
	holding     merge.Holding
	sorters     chan *sorter
	budget      budget
}

// NewMerger returns the merger of a task's runs. It fails if the job encrypts and the key is bad.
func NewMerger(t *stage.Task, s *plan.Shuffle, scratch *disk.Scratch, spillKey []byte) (*merge.Merger, error) {
	format := merge.Format{Types: s.Types, Codec: s.Codec}
	if s.Encrypted {
		if err := crypto.CheckKey(spillKey); err != nil {
			return nil, err
		}
		format.SpillKey = spillKey
	}
	return &merge.Merger{Task: t, Format: format, Order: s.Order, Factor: s.SortFactor, Scratch: scratch}, nil
}

// MaxLanes is the most lanes that are worth having, and that keep the combiner's promises.
func MaxLanes(t *stage.Task, s *plan.Shuffle) int {
	const roomyLaneBytes = 24 << 20 // holds a full table
	if s.Combiner != nil && !foldsSums(s) {
		return 1
	}
	return max(1, min(t.Threads, maxThreads, max(2, int(s.SortBytes/roomyLaneBytes))))
}

// foldsSums reports whether the combiner only adds up the values of identical keys,
// so that it makes no difference when and how often it runs.
func foldsSums(s *plan.Shuffle) bool {
	return s.Combiner != nil && s.Combiner.Sums && s.CombineGrouping.Same == nil && s.Order.Exact
}

// New returns a collector with the given number of lanes. It leaves room for the inputBytes that
// the split takes in memory. The caller must Close it.
func New(merger *merge.Merger, s *plan.Shuffle, partitioner stage.Partitioner, lanes, inputBytes int) (*Collector, error) {
	t := merger.Task
	threads := max(1, min(t.Threads, maxThreads), lanes)
	budget := newBudget(s, lanes, threads, inputBytes)
	c := &Collector{
		task: t, shuffle: s, partitioner: partitioner, merger: merger, layout: merger.Format.Layout(),
		budget: budget, holding: merge.NewHolding(budget.heldBack), sorters: make(chan *sorter, threads),
	}
	var err error
	if c.arena, err = offheap.Map(lanes * c.budget.share); err != nil {
		return nil, err
	}
	if len(c.arena) > tinyMapBytes {
		offheap.UseHugePages(c.arena[tinyMapBytes:])
	}
	for range threads {
		c.workers = append(c.workers, new(worker))
		c.sorters <- &sorter{arena: c.arena, layout: c.layout, order: s.Order, scratchBytes: c.budget.scratch}
	}
	for i := range lanes {
		workers := c.workers[i*threads/lanes : (i+1)*threads/lanes]
		c.lanes = append(c.lanes, newLane(c, workers, newSpace(i*c.budget.share, c.budget.share)))
	}
	for _, name := range []counters.Name{
		counters.MapOutputRecords, counters.MapOutputBytes, counters.MapOutputMaterializedBytes,
		counters.CombineInputRecords, counters.SpilledRecords,
	} {
		t.Counters.Add(name, 0)
	}
	return c, nil
}

// Lane returns the way in for the i-th part of the split.
func (c *Collector) Lane(i int) *Lane { return c.lanes[i] }

// Close frees the collector's memory. Its spills go with the scratch files.
func (c *Collector) Close() (err error) {
	for _, lane := range c.lanes {
		err = errors.Join(err, lane.table.release())
	}
	for range len(c.sorters) {
		err = errors.Join(err, offheap.Unmap(&(<-c.sorters).scratch))
	}
	return errors.Join(err, offheap.Unmap(&c.arena))
}
