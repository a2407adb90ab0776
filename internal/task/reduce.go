package task

import (
	"errors"

	"gochild/internal/collect"
	"gochild/internal/counters"
	"gochild/internal/plan"
	"gochild/internal/record"
	"gochild/internal/shuffle"
	"gochild/internal/stage"
)

// RunReduce reduces one partition of the maps' output, and commits a part file.
func RunReduce(a *Attempt, p *plan.Reduce, source shuffle.Source) error {
	a.SetProgress(stage.Shuffling, 0)
	// Java reports these even if they stay 0.
	for _, name := range []counters.Name{
		counters.ShuffledMaps, counters.FailedShuffle, counters.MergedMapOutputs, counters.ReduceShuffleBytes,
		counters.SpilledRecords, counters.CombineInputRecords, counters.CombineOutputRecords,
	} {
		a.Counters.Add(name, 0)
	}
	return a.Run(true, func() (err error) {
		merger, err := collect.NewMerger(a.Task, p.Shuffle, a.Scratch, a.SpillKey)
		if err != nil {
			return err
		}
		sorted, err := source.Open(*merger)
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, sorted.Close()) }()
		a.SetStatus("reduce > reduce")
		in := &reduceInput{task: a.Task, Input: sorted}
		in.groups = record.NewGroups(in, p.Grouping)
		in.report()
		return a.WritePart(p.Output, p.OutputTypes, counters.ReduceOutputRecords, func(out record.Writer) error {
			err := p.Reducer.Run(a.Task, p.Shuffle.Types, in.groups, out)
			if in.report(); err == nil {
				err = in.groups.Err()
			}
			return err
		})
	})
}

// reduceInput keeps a reduce's progress and input counters.
type reduceInput struct {
	*shuffle.Input
	task       *stage.Task
	groups     *record.Groups
	nextReport int64
}

func (r *reduceInput) Next() (key, value []byte, err error) {
	if r.BytesRead() >= r.nextReport || r.task.Idle() {
		r.report()
		if err := r.task.Worked(); err != nil {
			return nil, nil, err
		}
	}
	return r.Input.Next()
}

func (r *reduceInput) report() {
	r.nextReport = r.BytesRead() + 256<<10
	groups, values := r.groups.Counts()
	r.task.Counters.Counter(counters.ReduceInputGroups).Store(groups)
	r.task.Counters.Counter(counters.ReduceInputRecords).Store(values)
	done := min(float64(r.BytesRead())/float64(max(r.RawBytes, 1)), 1)
	r.task.SetProgress(stage.Reducing, (2+done)*shuffle.PhaseShare)
}
