package task

import (
	"errors"
	"math"
	"path/filepath"
	"strconv"
	"sync/atomic"

	"gochild/hdfsinput"
	"gochild/internal/collect"
	"gochild/internal/counters"
	"gochild/internal/plan"
	"gochild/internal/record"
	"gochild/internal/stage"
)

// RunMap maps a split. It leaves file.out and file.out.index in outDir or, if the job has no
// reducers, commits a part file. A Go mapper's reader is an hdfsinput.Reader.
func RunMap(a *Attempt, p *plan.Map, split hdfsinput.Split, outDir string) error {
	in, out, err := p.Inspect(a.Files, split)
	if err != nil {
		return err
	}
	a.SetProgress(stage.Mapping, 0)
	a.Counters.Add(counters.SplitRawBytes, split.RawBytes)
	if len(split.Ranges) > 0 { // MapTask.updateJobWithSplit, or CombineFileRecordReader for its first file
		a.Conf.Set("mapreduce.map.input.file", split.Ranges[0].Path)
		a.Conf.Set("mapreduce.map.input.start", strconv.FormatInt(split.Ranges[0].Start, 10))
		a.Conf.Set("mapreduce.map.input.length", strconv.FormatInt(split.Ranges[0].Length, 10))
	}
	m := &mapping{Attempt: a, plan: p, split: split, types: in}
	if p.Shuffle == nil {
		return a.Run(true, func() error { return m.toPart(out) })
	}
	// The user's code may leave side files, which are committed even if the job has reducers.
	usersCode := !p.Mapper.Stateless || p.Shuffle.Combiner != nil && !p.Shuffle.Combiner.Sums
	collected := false
	err = a.Run(usersCode && a.Master != nil, func() error {
		err := m.toCollector(outDir)
		collected = err == nil
		return err
	})
	if err != nil && collected {
		err = errors.Join(err, removeOutput(a, outDir))
	}
	return err
}

func removeOutput(a *Attempt, outDir string) error {
	return errors.Join(
		a.Scratch.FS.RemoveAll(filepath.Join(outDir, collect.OutputName)),
		a.Scratch.FS.RemoveAll(filepath.Join(outDir, collect.IndexName)))
}

type mapping struct {
	*Attempt
	plan  *plan.Map
	split hdfsinput.Split
	types record.Types
}

func (m *mapping) toPart(types record.Types) error {
	return m.WritePart(m.plan.Output, types, counters.MapOutputRecords, func(out record.Writer) error {
		return m.withReaders(1, 1, func(readers []*countingReader) error { return m.mapAll(readers[0], out) })
	})
}

// rangeBytes is about the memory that each file of a split costs.
const rangeBytes = 768

func (m *mapping) toCollector(outDir string) (err error) {
	merger, err := collect.NewMerger(m.Task, m.plan.Shuffle, m.Scratch, m.SpillKey)
	if err != nil {
		return err
	}
	lanes := 1
	if m.plan.Mapper.Stateless {
		lanes = collect.MaxLanes(m.Task, m.plan.Shuffle)
	}
	var collector *collect.Collector
	err = m.withReaders(lanes, collect.MapShare, func(readers []*countingReader) (err error) {
		if collector, err = collect.New(merger, m.plan.Shuffle, m.plan.Partitioner, len(readers), rangeBytes*len(m.split.Ranges)); err != nil {
			return err
		}
		return m.mapLanes(readers, collector)
	})
	if collector == nil {
		return err
	}
	if err == nil {
		err = collector.Finish(outDir)
	}
	return errors.Join(err, collector.Close())
}

func (m *mapping) mapLanes(readers []*countingReader, collector *collect.Collector) error {
	stop := func(cause error) {
		for _, r := range readers {
			r.stopped.Store(&cause)
		}
	}
	return stage.Parallel(len(readers), stop, func(i int) error {
		if err := m.mapAll(readers[i], collector.Lane(i)); err != nil {
			return err
		}
		return collector.Lane(i).Flush()
	})
}

func (m *mapping) mapAll(in *countingReader, out record.Writer) error {
	err := m.plan.Mapper.Run(m.Task, m.types, in, out)
	if err == nil && !record.IsEnd(in.err) {
		return in.err
	}
	return err
}

// withReaders opens the split in up to most parts, whose reading is share of the task's progress.
func (m *mapping) withReaders(most int, share float64, use func([]*countingReader) error) (err error) {
	parts, err := m.plan.Input.Open(m.Files, m.split, most)
	if err != nil {
		return err
	}
	readers, done := make([]*countingReader, len(parts)), make([]atomic.Uint64, len(parts))
	for i, part := range parts {
		readers[i] = &countingReader{Reader: part, tally: newTally(m.Task, counters.MapInputRecords), progress: func(fraction float64) {
			done[i].Store(math.Float64bits(fraction))
			sum := 0.0
			for j := range done {
				sum += math.Float64frombits(done[j].Load())
			}
			m.SetProgress(stage.Mapping, share*sum/float64(len(done)))
		}}
	}
	defer func() {
		for _, r := range readers {
			r.flush()
			m.Counters.Add(counters.BytesRead, r.BytesRead())
			err = errors.Join(err, r.Close())
		}
	}()
	return use(readers)
}
