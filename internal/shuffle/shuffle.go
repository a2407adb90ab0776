// Package shuffle brings one partition of every map's output to a reduce, as one sorted stream.
//
// Of records with equal keys, those of the earlier map come first, unless the partition is too
// large for memory. No combiner runs here: Hadoop promises none, and a result cannot depend on it.
package shuffle

import (
	"gochild/internal/counters"
	"gochild/internal/merge"
	"gochild/internal/stage"
)

// PhaseShare is the part of a reduce's progress that Hadoop gives to each of copy, sort and reduce.
const PhaseShare = 1.0 / 3

// Source is where a reduce's input comes from.
type Source interface {
	Open(m merge.Merger) (*Input, error)
}

// Input is a reduce's sorted records.
type Input struct {
	*merge.Stream
	// RawBytes is their size in IFile frames, before compression.
	RawBytes int64
	release  func()
}

// Close frees the memory that the records lie in.
func (in *Input) Close() error {
	err := in.Stream.Close()
	if in.release != nil {
		in.release()
	}
	return err
}

// Local is the Source of a reduce whose maps ran on this machine. Their segments are read where
// they lie, and equal keys always come in the segments' order.
type Local struct {
	Segments []merge.Segment
	RawBytes int64
}

// Open starts to merge the segments.
func (l *Local) Open(m merge.Merger) (*Input, error) {
	for _, segment := range l.Segments {
		countSegment(m.Task, m.Format, segment.Length)
	}
	m.Task.SetProgress(stage.Sorting, PhaseShare)
	// A pass over the disk costs far more than a wide merge, whose width only the decoders' memory limits.
	width := 256
	if m.Format.Codec != nil {
		width = 32
	}
	m.Factor = max(m.Factor, width)
	stream, err := m.Open(l.Segments)
	if err != nil {
		return nil, err
	}
	return &Input{Stream: stream, RawBytes: l.RawBytes}, nil
}

func countSegment(t *stage.Task, format merge.Format, length int64) {
	t.Counters.Add(counters.ShuffledMaps, 1)
	t.Counters.Add(counters.MergedMapOutputs, 1)
	t.Counters.Add(counters.ReduceShuffleBytes, length-format.Padding())
}
