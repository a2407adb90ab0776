// Package hdfsinput reads a job's splits, from HDFS or local files, as Hadoop's input formats do.
package hdfsinput

import (
	"gochild/internal/fsys"
	"gochild/internal/record"
	"gochild/jobconf"
)

// Range is a part of one file.
type Range struct {
	Path          string
	Start, Length int64
}

// Split is the input of one map: one range for a FileSplit, any number for a CombineFileSplit.
type Split struct {
	Ranges   []Range
	Combined bool
	// RawBytes is the length of the split's entry in job.split.
	RawBytes int64
}

// Format is an InputFormat with a job's settings.
type Format interface {
	// Splits divides the job's input paths as getSplits does, and orders them as the job's maps are.
	Splits(conf *jobconf.Conf, files *fsys.Files) ([]Split, error)
	// Types returns the types of all splits, or false if each file's header states them.
	Types() (record.Types, bool)
	// Inspect looks at a split's files. It returns the types of their records,
	// or a handover.Reason if only Java can read them.
	Inspect(files *fsys.Files, split Split) (record.Types, error)
	// Open returns between 1 and most readers, which may be used at once. Their records, taken
	// in the readers' order, are exactly those of the split.
	Open(files *fsys.Files, split Split, most int) ([]Reader, error)
}

// Reader reads records from a split.
type Reader interface {
	record.Reader
	// Current is the range that the last record came from.
	Current() Range
	// Progress is the part that has been read, from 0 to 1.
	Progress() float64
	// BytesRead is this reader's share of the counter BYTES_READ.
	BytesRead() int64
	Close() error
}
