package merge

import (
	"errors"
	"slices"

	"gochild/internal/counters"
	"gochild/internal/disk"
	"gochild/internal/order"
	"gochild/internal/record"
	"gochild/internal/stage"
)

// Merger merges a task's runs. It is safe for concurrent use.
type Merger struct {
	Task   *stage.Task
	Format Format
	Order  order.Order
	// Factor is io.sort.factor: the most files that one merge reads at once.
	Factor  int
	Scratch *disk.Scratch
}

// Input is a stored segment, or else a run that is already open.
type Input struct {
	Segment
	Run Run
	// Uncompressed says that the segment was stored without the format's codec.
	Uncompressed bool

	fromPass bool
}

// Open merges any number of segments. Of records that compare equal, those of the earlier
// segment come first.
func (m *Merger) Open(segments []Segment) (*Stream, error) {
	inputs := make([]Input, len(segments))
	for i, segment := range segments {
		inputs[i].Segment = segment
	}
	return m.OpenInputs(inputs)
}

// OpenInputs is Open, for runs of both kinds.
func (m *Merger) OpenInputs(inputs []Input) (*Stream, error) {
	// A pass merges neighbours, to keep the order of equal keys, and no more of them than it must.
	capacity, excess := max(m.Factor, 2)*fileWeight, 0
	for _, input := range inputs {
		excess += m.weight(input)
	}
	for start := 0; excess > capacity; {
		end, weight := start, 0
		for end < len(inputs) && weight+m.weight(inputs[end]) <= capacity && excess-weight+fileWeight > capacity {
			weight += m.weight(inputs[end])
			end++
		}
		if weight <= fileWeight {
			start = (start + 1) % len(inputs)
			continue
		}
		merged, err := m.pass(inputs[start:end])
		if err != nil {
			return nil, err
		}
		inputs = slices.Concat(inputs[:start], []Input{merged}, inputs[end:])
		excess -= weight - fileWeight
		start = (start + 1) % len(inputs)
	}
	return m.open(inputs)
}

// fileWeight is a file's share of a merge. A segment in memory that needs a decoder counts too,
// but less, so that up to this many of them merge with no pass over the disk.
const fileWeight = 64

func (m *Merger) weight(input Input) int {
	switch {
	case input.Run != nil || m.Format.readsInPlace(input.Segment):
		return 0
	case input.Data != nil:
		return min(max(m.Factor, 2), fileWeight)
	}
	return fileWeight
}

func (m *Merger) pass(inputs []Input) (Input, error) {
	stream, err := m.open(inputs)
	if err != nil {
		return Input{}, err
	}
	segment, err := m.spill(func(w *SegmentWriter) error { return stream.CopyTo(w.Writer) })
	return Input{Segment: segment, fromPass: true}, errors.Join(err, stream.Close())
}

func (m *Merger) open(inputs []Input) (*Stream, error) {
	stream := &Stream{task: m.Task, fs: m.Scratch.FS}
	runs := make([]Run, len(inputs))
	for i, input := range inputs {
		if runs[i] = input.Run; input.Run != nil {
			continue
		}
		if input.fromPass {
			stream.passes = append(stream.passes, input.Name)
		}
		segment, err := m.Format.Compressing(!input.Uncompressed).open(m.Scratch.FS, input.Segment)
		if err != nil {
			return nil, errors.Join(err, stream.Close())
		}
		runs[i], stream.segments = segment, append(stream.segments, segment)
	}
	stream.tree = newTree(runs, m.Order)
	return stream, nil
}

// Spill stores the sorted records that write gives it, in a new scratch file.
// They count as SPILLED_RECORDS.
func (m *Merger) Spill(write func(record.Writer) error) (Segment, error) {
	return m.spill(func(w *SegmentWriter) error { return write(w) })
}

func (m *Merger) spill(write func(*SegmentWriter) error) (segment Segment, err error) {
	file, err := m.Scratch.Create("merge")
	if err != nil {
		return Segment{}, err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	w := m.Format.NewWriter(nil)
	w.Start(At(file, 0))
	if err := write(w); err != nil {
		return Segment{}, err
	}
	stored, err := w.Finish()
	m.Task.Counters.Add(counters.SpilledRecords, w.Records())
	return Segment{Name: file.Name(), Length: stored.PartLength}, err
}
