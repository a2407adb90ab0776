// Package output writes a job's part files as Hadoop's output formats do.
package output

import (
	"gochild/internal/fsys"
	"gochild/internal/record"
)

// Format is an OutputFormat with a job's settings.
type Format interface {
	// Accepts returns a handover.Reason if records of these types cannot be written.
	Accepts(types record.Types) error
	// Create starts a task's part file in the attempt's work directory.
	Create(files *fsys.Files, part Part, types record.Types) (Writer, error)
}

// Part identifies a task's part file.
type Part struct {
	Dir    string
	Map    bool
	Number int
}

// Writer writes one part file. The file is whole only if Close returns nil.
type Writer interface {
	record.Writer
	Close() error
	// BytesWritten is the counter BYTES_WRITTEN.
	BytesWritten() int64
}
