package collect

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"

	"gochild/ifile"
	"gochild/internal/counters"
	"gochild/internal/disk"
	"gochild/internal/merge"
	"gochild/internal/record"
	"gochild/internal/stage"
)

// The files of a map's output.
const (
	OutputName = "file.out"
	IndexName  = "file.out.index"
)

// outputMode lets the shuffle service, which shares our group, read the output.
const outputMode = 0o640

// Finish writes the map's output to dir, once all lanes are flushed.
// file.out appears last, and only if all went well.
func (c *Collector) Finish(dir string) (err error) {
	fs, output := c.merger.Scratch.FS, filepath.Join(dir, OutputName)
	partial, indexFile := output+".partial", filepath.Join(dir, IndexName)
	defer func() {
		if err != nil {
			err = errors.Join(err, fs.RemoveAll(partial), fs.RemoveAll(indexFile))
		}
	}()
	if err := fs.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	var index []ifile.IndexRecord
	if err := create(fs, partial, func(file disk.File) (err error) {
		index, err = c.writeOutput(file)
		return err
	}); err != nil {
		return err
	}
	if err := create(fs, indexFile, func(file disk.File) error {
		_, err := file.Write(ifile.AppendIndex(nil, index))
		return err
	}); err != nil {
		return err
	}
	last := index[len(index)-1]
	c.task.Counters.Add(counters.MapOutputMaterializedBytes, last.Offset+last.PartLength)
	return fs.Rename(partial, output)
}

func create(fs disk.FS, name string, write func(disk.File) error) error {
	file, err := fs.Create(name, outputMode)
	if err != nil {
		return err
	}
	return errors.Join(write(file), file.Close())
}

func (c *Collector) writeOutput(file disk.File) ([]ifile.IndexRecord, error) {
	lengths, compress := make([]int64, c.shuffle.Partitions), c.shuffle.Codec != nil
	for number := range lengths {
		var frameBytes int64
		for _, lane := range c.lanes {
			p := &lane.partitions[number]
			p.seal()
			frameBytes += p.frameBytes() + p.spilledBytes
		}
		lengths[number] = c.storedLength(frameBytes, compress)
	}
	return c.writeSegments(file, c.workers, compress, lengths, func(w *worker, number int) error {
		c.task.SetProgress(stage.Sorting, MapShare+(1-MapShare)*float64(number)/float64(len(lengths)))
		return c.writePartition(w, number)
	})
}

// MapShare is the part of a map's progress that MapTask gives to the time before the last sort.
const MapShare = 0.667

func (c *Collector) writePartition(w *worker, number int) error {
	inputs, files, err := c.gather(w, number)
	if err != nil {
		return err
	}
	s, spills := c.shuffle, len(files)
	combine := s.Combiner != nil
	if buffered := inputs[spills:]; combine && spills > 0 && !foldsSums(s) {
		// There is one lane, and its buffer is what Java would spill last.
		total := spills + min(len(buffered), 1)
		if combine = total > 1 && total >= s.CombineMinSpills; !combine && len(buffered) > 0 {
			last, err := c.merger.Spill(func(out record.Writer) error { return c.combineRuns(buffered, out) })
			if err != nil {
				return err
			}
			inputs = append(inputs[:spills], merge.Input{Segment: last})
		}
	}
	err = c.pour(inputs, combine, w.writer.Writer)
	for _, file := range files {
		err = cmp.Or(err, file.merged(c.merger.Scratch.FS))
	}
	return err
}

// gather returns all of a partition's runs in the order of arrival, and the file of each spill.
func (c *Collector) gather(w *worker, number int) (inputs []merge.Input, spills []*spillFile, err error) {
	records := 0
	for _, lane := range c.lanes {
		records += countRecords(lane.partitions[number].extents)
	}
	// The buffers of neighbouring lanes are sorted as one, unless a spill comes between them.
	places, unsorted := w.reserve(records), []extent(nil)
	sort := func() error {
		n := countRecords(unsorted)
		runs, err := c.sortRuns(unsorted, places[:n])
		inputs, places, unsorted = append(inputs, runs...), places[n:], nil
		return err
	}
	for _, lane := range c.lanes {
		spilled, files, err := lane.spills(number)
		if err == nil && len(spilled) > 0 {
			err = sort()
		}
		if err != nil {
			return nil, nil, err
		}
		inputs, spills = append(inputs, spilled...), append(spills, files...)
		unsorted = slices.Concat(unsorted, lane.partitions[number].extents)
	}
	err = sort()
	return inputs, spills, err
}
