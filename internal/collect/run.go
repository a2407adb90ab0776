package collect

import (
	"gochild/ifile"
	"gochild/internal/merge"
	"gochild/internal/stage"
)

// sortRuns sorts buffered records, in as many runs as the sorters' memory demands.
// places must have one element for each record.
func (c *Collector) sortRuns(extents []extent, places []uint32) ([]merge.Input, error) {
	var batches [][]extent
	var runs []merge.Input
	var sorted [][]uint32
	for len(extents) > 0 {
		batch := extents[:c.batchLength(extents)]
		records := countRecords(batch)
		batches, sorted = append(batches, batch), append(sorted, places[:records])
		runs = append(runs, merge.Input{Run: &memoryRun{arena: c.arena, layout: c.layout, places: places[:records]}})
		extents, places = extents[len(batch):], places[records:]
	}
	return runs, stage.Parallel(len(batches), func(error) {}, func(i int) error {
		s := <-c.sorters
		defer func() { c.sorters <- s }()
		if err := c.task.Worked(); err != nil {
			return err
		}
		return s.sort(batches[i], sorted[i])
	})
}

// batchLength is how many of the extents one sorter can take.
func (c *Collector) batchLength(extents []extent) int {
	const longestNumber = 9
	scratch := 0
	for i, e := range extents {
		if scratch += sortingRecordSize * int(e.records); hasLongSortKeys(c.shuffle) {
			scratch += e.size()
		} else if c.shuffle.Order.AppendSortKey != nil {
			scratch += longestNumber * int(e.records)
		}
		if i > 0 && scratch > c.budget.scratch {
			return i
		}
	}
	return len(extents)
}

// memoryRun yields sorted records from the arena.
type memoryRun struct {
	arena  []byte
	layout ifile.Layout
	places []uint32
	next   int
}

func (r *memoryRun) Read(batch []merge.Record) (int, error) {
	batch = batch[:min(len(batch), len(r.places)-r.next)]
	for i := range batch {
		frame, count := cutRepeat(r.from(r.next + i))
		keyStart, keyEnd, end := r.layout.Bounds(frame)
		batch[i].Set(frame[:end], keyStart, keyEnd, keyEnd+r.layout.Value.Skip(frame[keyEnd:end]), count)
	}
	r.next += len(batch)
	return len(batch), nil
}

// copyTo writes a run that is merged with no other, so that its keys are not needed.
func (r *memoryRun) copyTo(w *ifile.Writer, t *stage.Task) error {
	for i := range r.places {
		frame, count := cutRepeat(r.from(i))
		_, _, end := r.layout.Bounds(frame)
		if err := w.WriteFrame(frame[:end], count); err != nil {
			return err
		}
		if i%1024 == 0 || t.Idle() {
			if err := t.Worked(); err != nil {
				return err
			}
		}
	}
	return nil
}

// from returns the arena from the i-th record on, and asks memory for a later one.
func (r *memoryRun) from(i int) []byte {
	const ahead = 16
	prefetch(&r.arena[r.places[min(i+ahead, len(r.places)-1)]])
	return r.arena[r.places[i]:]
}
