package collect

import (
	"errors"
	"sync/atomic"

	"gochild/ifile"
	"gochild/internal/counters"
	"gochild/internal/disk"
	"gochild/internal/merge"
	"gochild/internal/record"
	"gochild/internal/stage"
)

// worker is what one thread needs to write segments.
type worker struct {
	writer *merge.SegmentWriter
	// compresses says which kind of writer that is.
	compresses bool
	places     []uint32
}

// reserve returns room for the places of n records, valid until the next call.
func (w *worker) reserve(n int) []uint32 {
	if cap(w.places) < n {
		w.places = make([]uint32, n+n/8)
	}
	return w.places[:n]
}

const unknownLength = -1

// storedLength is the length of a segment with so many bytes of frames, if that can be foreseen.
func (c *Collector) storedLength(frameBytes int64, compress bool) int64 {
	if compress || c.shuffle.Combiner != nil {
		return unknownLength
	}
	return c.merger.Format.Padding() + frameBytes + ifile.EmptySize
}

// writeSegments fills file with one segment for each of the lengths, in order. The workers call
// write for several at once.
func (c *Collector) writeSegments(
	file disk.File, workers []*worker, compress bool, lengths []int64, write func(w *worker, i int) error,
) ([]ifile.IndexRecord, error) {
	if c.shuffle.Combiner != nil && !c.shuffle.Combiner.Concurrent {
		workers = workers[:1]
	}
	index, offsets := make([]ifile.IndexRecord, len(lengths)), newOffsets(lengths)
	if total, known, _ := offsets.of(len(lengths), false); known && total > 1<<20 {
		disk.Reserve(file, 0, total)
	}
	shared := &sharedFile{file: file}
	writeOne := func(w *worker, i int) (err error) {
		if w.writer == nil || w.compresses != compress {
			w.writer, w.compresses = c.merger.Format.Compressing(compress).NewWriter(c.holding), compress
		}
		w.writer.Start(merge.Place{File: shared, Offset: func(wait bool) (int64, bool, error) {
			offset, known, err := offsets.of(i, wait)
			return offset, known && (wait || !shared.busy()), err
		}})
		if err := write(w, i); err != nil {
			return err
		}
		if index[i], err = w.writer.Finish(); err != nil {
			return err
		}
		c.task.Counters.Add(counters.SpilledRecords, w.writer.Records())
		return offsets.settle(i, index[i].PartLength)
	}
	var next atomic.Int64
	return index, stage.Parallel(min(len(workers), len(lengths)), offsets.fail, func(thread int) error {
		for i := int(next.Add(1)) - 1; i < len(lengths); i = int(next.Add(1)) - 1 {
			if err := writeOne(workers[thread], i); err != nil {
				return err
			}
		}
		return nil
	})
}

// pour merges the inputs into w, through the combiner if combine is set.
func (c *Collector) pour(inputs []merge.Input, combine bool, w *ifile.Writer) error {
	if combine {
		return c.combineRuns(inputs, w)
	}
	if len(inputs) == 1 {
		if run, ok := inputs[0].Run.(*memoryRun); ok {
			return run.copyTo(w, c.task)
		}
	}
	return c.merged(inputs, func(stream *merge.Stream) error { return stream.CopyTo(w) })
}

func (c *Collector) combineRuns(inputs []merge.Input, out record.Writer) error {
	return c.merged(inputs, func(stream *merge.Stream) error { return Combine(c.task, c.shuffle, stream, out) })
}

// merged gives the merged inputs to use, unless there are none.
func (c *Collector) merged(inputs []merge.Input, use func(*merge.Stream) error) error {
	if len(inputs) == 0 {
		return nil
	}
	stream, err := c.merger.OpenInputs(inputs)
	if err != nil {
		return err
	}
	return errors.Join(use(stream), stream.Close())
}

func countRecords(extents []extent) (n int) {
	for _, e := range extents {
		n += int(e.records)
	}
	return n
}
