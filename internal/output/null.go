package output

import (
	"gochild/internal/fsys"
	"gochild/internal/record"
)

// Null is NullOutputFormat.
func Null() Format { return discard{} }

type discard struct{}

func (discard) Accepts(record.Types) error                             { return nil }
func (discard) Create(*fsys.Files, Part, record.Types) (Writer, error) { return discard{}, nil }
func (discard) Write(_, _ []byte) error                                { return nil }
func (discard) Close() error                                           { return nil }
func (discard) BytesWritten() int64                                    { return 0 }
