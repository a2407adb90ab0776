// Package plan turns a job's configuration into the parts that run it, or into the reasons why
// only the JVM can.
package plan

import (
	"gochild/hdfsinput"
	"gochild/internal/codec"
	"gochild/internal/order"
	"gochild/internal/output"
	"gochild/internal/record"
	"gochild/internal/stage"
)

// Map is the plan of a job's map tasks.
type Map struct {
	Input  hdfsinput.Format
	Mapper stage.Mapper
	// Shuffle and Partitioner are set if the job has reducers, and Output if it has none.
	Shuffle     *Shuffle
	Partitioner stage.Partitioner
	Output      output.Format

	commitDir   string // the job's output folder, if this task writes to it
	mapperName  string // the property to blame when the mapper's types do not fit
	inputName   string
	inputClass  string
	older       *olderReader
	api         api
	customTypes bool
	examples    []slot
}

// Reduce is the plan of a job's reduce tasks.
type Reduce struct {
	Shuffle  *Shuffle
	Grouping record.Grouping
	Reducer  stage.Reducer
	Output   output.Format
	// OutputTypes are the types that Reducer writes.
	OutputTypes record.Types

	commitDir string
	examples  []slot
}

// Shuffle is what maps and reduces agree on about the records between them.
type Shuffle struct {
	Types      record.Types
	Partitions int
	Order      order.Order
	// Combiner is nil if the job has none. As in Java, a reduce has only an old-API combiner.
	Combiner        *stage.Reducer
	CombineGrouping record.Grouping
	// Codec is nil if map output is not compressed.
	Codec     codec.Codec
	Encrypted bool

	SortBytes        int64 // mapreduce.task.io.sort.mb
	SortFactor       int   // mapreduce.task.io.sort.factor
	CombineMinSpills int   // mapreduce.map.combine.minspills
}
