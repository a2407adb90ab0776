package plan

import (
	"fmt"

	"gochild/internal/fsys"
	"gochild/internal/stage"
	"gochild/jobconf"
)

// ForReduce plans a job's reduce tasks. Its errors are those of ForMap.
func ForReduce(conf *jobconf.Conf, options Options) (*Reduce, error) {
	b := newBuilder(conf, options, false)
	if b.partitions == 0 {
		return nil, fmt.Errorf("%s: the job has no reduce tasks", reducesName)
	}
	r := &Reduce{Shuffle: b.shuffle()}
	if b.overridden(groupingSlot, b.custom.Grouping != nil) {
		r.Grouping.Same, r.Grouping.KeyFollowsValues = b.custom.Grouping, true
	} else {
		r.Grouping = b.grouping(groupingSlot, b.api, b.custom.Reducer != nil)
	}
	s := reducerSlots.in(b.api)
	r.Reducer = b.reducer(b.api, s, b.custom.Reducer)
	r.Output, r.commitDir = b.outputFormat()
	if len(b.errs) == 0 {
		var err error
		if r.OutputTypes, err = r.Reducer.Output(b.types); b.ok(blame(s.property, err)) {
			b.ok(b.checkOutput(r.Output, r.OutputTypes))
		}
	}
	if err := b.finish(); err != nil {
		return nil, err
	}
	r.examples = b.examples()
	return r, nil
}

// Inspect is the plan's second stage: it looks at the output folder.
func (r *Reduce) Inspect(files *fsys.Files) error { return checkWritable(files, r.commitDir) }

// reducer returns a reducer or a combiner. Its functions are nil if the builder has an error.
func (b *builder) reducer(a api, s slot, custom *stage.Reducer) (reducer stage.Reducer) {
	if b.overridden(s, custom != nil) {
		return *custom
	}
	rows := append(reducerRows(), streamingReducerRows()...)
	if b.hasTypes() {
		reducer, _ = choose(b, rows, a, s)
	} else {
		find(b, rows, a, s)
	}
	return reducer
}
