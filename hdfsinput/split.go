package hdfsinput

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"gochild/internal/fsys"
	"gochild/internal/handover"
	"gochild/internal/wire"
	"gochild/jobconf"
)

func (r Range) end() int64 { return r.Start + r.Length }

// String is FileSplit.toString.
func (r Range) String() string { return fmt.Sprintf("%s:%d+%d", r.Path, r.Start, r.Length) }

// Length is the sum of the ranges' lengths.
func (s Split) Length() (sum int64) {
	for _, r := range s.Ranges {
		sum += r.Length
	}
	return sum
}

// String is the split as a Java task prints it.
func (s Split) String() string {
	texts := make([]string, len(s.Ranges))
	for i, r := range s.Ranges {
		if path, err := fsys.ParsePath(r.Path); err == nil && s.Combined {
			r.Path = path.Name
		}
		texts[i] = r.String()
	}
	if s.Combined && len(texts) > 0 {
		texts[0] = "Paths:" + texts[0]
	}
	return strings.Join(texts, ",")
}

// ReadSplit reads the entry at offset in a job.split. A class of split that we lack is a handover.Reason.
func ReadSplit(files *fsys.Files, _ *jobconf.Conf, location string, offset int64) (split Split, err error) {
	err = decodeFrom(files, location, offset, func(d *wire.Decoder) (err error) {
		split, err = decodeSplit(d)
		return err
	})
	return split, err
}

// SplitOfTask finds a map's split without asking the master.
func SplitOfTask(files *fsys.Files, conf *jobconf.Conf, task int) (Split, error) {
	dir := conf.Get("mapreduce.job.dir", "")
	if dir == "" {
		return Split{}, errors.New("mapreduce.job.dir is not set")
	}
	var offset int64
	err := decodeFrom(files, fsys.Join(dir, "job.splitmetainfo"), 0, func(d *wire.Decoder) error {
		offset = decodeSplitOffset(d, task)
		return d.Err()
	})
	if err != nil {
		return Split{}, err
	}
	return ReadSplit(files, conf, fsys.Join(dir, "job.split"), offset)
}

// maxEntry bounds what is read of job.split or job.splitmetainfo for one task.
const maxEntry = 64 << 20

// decodeFrom offers decode more and more of a file, until it no longer runs out of bytes.
func decodeFrom(files *fsys.Files, path string, offset int64, decode func(*wire.Decoder) error) error {
	file, err := openAt(files, path, offset)
	if err != nil {
		return err
	}
	defer file.Close()
	var data []byte
	for most := min(file.Size()-offset, maxEntry); ; {
		more := make([]byte, min(int64(3*len(data)+4096), most-int64(len(data))))
		if _, err = io.ReadFull(file, more); err != nil {
			break
		}
		data = append(data, more...)
		if err = decode(wire.NewDecoder(data)); !errors.Is(err, io.ErrUnexpectedEOF) || int64(len(data)) == most {
			break
		}
	}
	if err != nil {
		return fmt.Errorf("%s, from offset %d: %w", path, offset, err)
	}
	return nil
}

func decodeSplitOffset(d *wire.Decoder, task int) (offset int64) {
	if string(d.Bytes(8)) != "META-SPL" || d.VInt() != 1 {
		d.Fail("not version 1 of job.splitmetainfo")
	}
	if count := d.VInt(); task < 0 || task >= count {
		d.Fail("there is no map %d among %d", task, count)
	}
	for i := 0; i <= task && d.Err() == nil; i++ {
		for range d.Count(d.VInt()) {
			d.Bytes(d.VInt()) // a host
		}
		offset = d.VLong()
		d.VLong() // the length of the data
	}
	return offset
}

func decodeSplit(d *wire.Decoder) (split Split, err error) {
	switch class := d.Text(); class {
	case "org.apache.hadoop.mapred.FileSplit", "org.apache.hadoop.mapreduce.lib.input.FileSplit":
		split.Ranges = []Range{{d.Text(), d.Long(), d.Long()}}
	case "org.apache.hadoop.mapred.lib.CombineFileSplit", "org.apache.hadoop.mapreduce.lib.input.CombineFileSplit":
		split.Ranges, split.Combined = decodeCombined(d), true
	default:
		if d.Err() == nil {
			return Split{}, handover.Because("", "the split's class %.200q has no native implementation", class)
		}
	}
	split.RawBytes = int64(d.Offset())
	return split, d.Err()
}

func decodeCombined(d *wire.Decoder) []Range {
	d.Long() // the sum of the lengths
	var ranges []Range
	for n := d.Count(d.Int()); len(ranges) < n && d.Err() == nil; {
		ranges = append(ranges, Range{Length: d.Long()})
	}
	if d.Int() != len(ranges) {
		d.Fail("the numbers of paths and lengths differ")
	}
	for i := range ranges {
		ranges[i].Path = d.Text()
	}
	if d.Int() != len(ranges) {
		d.Fail("the numbers of offsets and lengths differ")
	}
	for i := range ranges {
		ranges[i].Start = d.Long()
	}
	return ranges
}
