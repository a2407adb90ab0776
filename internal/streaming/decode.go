package streaming

import (
	"bytes"
	"io"

	"gochild/internal/lines"
	"gochild/internal/record"
	"gochild/internal/writable"
)

// outputFormat is an OutputReader with its settings.
type outputFormat struct {
	protocol  protocol
	separator []byte
	keyFields int
}

// types returns the classes that the reader makes, whatever the command was given.
func (f outputFormat) types(record.Types) (record.Types, error) {
	switch f.protocol {
	case keyOnlyText:
		return record.Types{Key: writable.Text, Value: writable.Null}, nil
	case rawBytes:
		return record.Types{Key: writable.Bytes, Value: writable.Bytes}, nil
	case typedBytes:
		return record.Types{Key: writable.TypedBytes, Value: writable.TypedBytes}, nil
	}
	return record.Types{Key: writable.Text, Value: writable.Text}, nil
}

// decoder turns a command's stdout into records.
type decoder struct {
	outputFormat
	out     record.Writer
	records int64
}

func (d *decoder) decode(stdout io.Reader) error {
	switch d.protocol {
	case rawBytes:
		return d.decodeBinary(stdout, (*window).rawRecord)
	case typedBytes:
		return d.decodeBinary(stdout, (*window).typedRecord)
	}
	return d.decodeLines(stdout)
}

func (d *decoder) decodeLines(stdout io.Reader) error {
	scanner := lines.New(stdout)
	hasValues := d.protocol == text
	for {
		key, err := scanner.Next()
		if err != nil {
			return ignoreEOF(err)
		}
		var value []byte
		if hasValues {
			key, value = d.cut(key)
		}
		if err := d.out.Write(key, value); err != nil {
			return err
		}
		d.records++
	}
}

// cut is TextOutputReader.splitKeyVal. A line with too few separators is all key.
func (f *outputFormat) cut(line []byte) (key, value []byte) {
	start := 0
	for field := 1; ; field++ {
		var i int
		if len(f.separator) == 1 {
			i = bytes.IndexByte(line[start:], f.separator[0])
		} else {
			i = bytes.Index(line[start:], f.separator)
		}
		if i < 0 {
			return line, nil
		}
		end := start + i
		start = end + len(f.separator)
		if field >= f.keyFields {
			return line[:end], line[start:]
		}
	}
}

func ignoreEOF(err error) error {
	if record.IsEnd(err) {
		return nil
	}
	return err
}
