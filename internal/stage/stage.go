package stage

import "gochild/internal/record"

// Mapper turns a split's records into a map's output.
type Mapper struct {
	// Output returns the types that Run writes when it reads the given ones,
	// or a handover.Reason if it cannot read them.
	Output func(in record.Types) (record.Types, error)
	// Run maps all of in. When it returns, it has stopped using in and out.
	Run func(t *Task, types record.Types, in record.Reader, out record.Writer) error
	// Stateless says that each record is mapped by itself, so that several calls of Run may
	// work on parts of one split at once.
	Stateless bool
}

// Reducer turns groups into output. It serves as a combiner too, with one Run for each
// partition of each spill.
type Reducer struct {
	// Output is as in Mapper.
	Output func(in record.Types) (record.Types, error)
	// Run reduces all of in. When it returns, it has stopped using in and out.
	Run func(t *Task, types record.Types, in *record.Groups, out record.Writer) error
	// Sums says that Run writes each key once with the wrapping sum of its IntWritable or
	// LongWritable values, so that a map may add them up as they arrive.
	Sums bool
	// Concurrent says that several calls of Run may be under way at once.
	Concurrent bool
}

// Partitioner returns a bare key's partition. It is safe for concurrent use.
type Partitioner func(key []byte) int
