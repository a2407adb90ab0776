package dump

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
)

// Printer prints a map output a line at a time: fields between tabs, or a JSON object.
// It prints nothing until the whole output has proved sound.
type Printer struct {
	Keys, Values *Column
	JSON         bool
}

// check returns the number of records in each partition.
func (p Printer) check(ctx context.Context, o *Output) ([]int64, error) {
	if err := o.Check(); err != nil {
		return nil, err
	}
	counts := make([]int64, len(o.Index))
	return counts, o.Each(ctx, func(partition int, key, value []byte) error {
		counts[partition]++
		return errors.Join(p.Keys.learn(key), p.Values.learn(value))
	})
}

// Records prints each record's partition, key and value.
func (p Printer) Records(ctx context.Context, w io.Writer, o *Output) error {
	if _, err := p.check(ctx, o); err != nil {
		return err
	}
	out := bufio.NewWriterSize(w, 64<<10)
	err := o.Each(ctx, func(partition int, key, value []byte) error {
		_, err := out.Write(p.appendRecord(out.AvailableBuffer(), partition, key, value))
		return err
	})
	if err := out.Flush(); err != nil {
		return err
	}
	return err
}

func (p Printer) appendRecord(line []byte, partition int, key, value []byte) []byte {
	if p.JSON {
		line = strconv.AppendInt(append(line, `{"partition":`...), int64(partition), 10)
		line = p.Keys.appendJSON(append(line, `,"key":`...), key)
		line = p.Values.appendJSON(append(line, `,"value":`...), value)
		return append(line, "}\n"...)
	}
	line = strconv.AppendInt(line, int64(partition), 10)
	line = p.Keys.appendText(append(line, '\t'), key)
	line = p.Values.appendText(append(line, '\t'), value)
	return append(line, '\n')
}

// Index prints each partition's number, offset, raw length, stored length and count of records.
func (p Printer) Index(ctx context.Context, w io.Writer, o *Output) error {
	counts, err := p.check(ctx, o)
	if err != nil {
		return err
	}
	format := "%d\t%d\t%d\t%d\t%d\n"
	if p.JSON {
		format = `{"partition":%d,"offset":%d,"rawLength":%d,"partLength":%d,"records":%d}` + "\n"
	}
	out := bufio.NewWriter(w)
	for partition, entry := range o.Index {
		fmt.Fprintf(out, format, partition, entry.Offset, entry.RawLength, entry.PartLength, counts[partition])
	}
	return out.Flush()
}
