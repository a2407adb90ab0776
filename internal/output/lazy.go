package output

import (
	"gochild/internal/fsys"
	"gochild/internal/record"
)

// Lazy is LazyOutputFormat: the part file is made for the first record, so an empty one never is.
func Lazy(base Format) Format { return lazyFormat{base} }

type lazyFormat struct{ Format }

func (f lazyFormat) Create(files *fsys.Files, part Part, types record.Types) (Writer, error) {
	return &lazyWriter{create: func() (Writer, error) { return f.Format.Create(files, part, types) }}, nil
}

type lazyWriter struct {
	create func() (Writer, error)
	file   Writer
	err    error
}

func (w *lazyWriter) Write(key, value []byte) error {
	if w.file == nil {
		if w.err == nil {
			w.file, w.err = w.create()
		}
		if w.err != nil {
			return w.err
		}
	}
	return w.file.Write(key, value)
}

func (w *lazyWriter) Close() error {
	if w.file == nil {
		return w.err
	}
	return w.file.Close()
}

// BytesWritten is 0, as Java's tasks count bytes only for a subclass of FileOutputFormat.
func (*lazyWriter) BytesWritten() int64 { return 0 }
