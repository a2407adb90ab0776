package collect

import (
	"cmp"

	"gochild/internal/counters"
	"gochild/internal/plan"
	"gochild/internal/record"
	"gochild/internal/stage"
)

// Combine runs the job's combiner over sorted records.
func Combine(t *stage.Task, s *plan.Shuffle, in record.Reader, out record.Writer) error {
	groups, written := record.NewGroups(in, s.CombineGrouping), int64(0)
	err := s.Combiner.Run(t, s.Types, groups, record.WriterFunc(func(key, value []byte) error {
		written++
		return out.Write(key, value)
	}))
	_, read := groups.Counts()
	t.Counters.Add(counters.CombineInputRecords, read)
	t.Counters.Add(counters.CombineOutputRecords, written)
	return cmp.Or(groups.Err(), err)
}
