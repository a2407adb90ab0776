package hdfsinput

import (
	"errors"
	"io"

	"gochild/internal/fsys"
	"gochild/internal/record"
	"gochild/jobconf"
)

type combineText struct{ *text }

// NewCombineText returns CombineTextInputFormat.
func NewCombineText(conf *jobconf.Conf, api API) (Format, error) {
	f, err := newText(conf, api)
	return combineText{f}, err
}

// Splits is CombineFileInputFormat.getSplits for blocks that all lie on one node.
func (f combineText) Splits(conf *jobconf.Conf, files *fsys.Files) ([]Split, error) {
	inputs, err := listInputs(conf, files)
	if err != nil {
		return nil, err
	}
	maxSize := max(conf.Long(maxSizeProperty, 0), 0)
	var blocks []Range
	for _, input := range inputs {
		if !input.IsDir {
			blocks = f.appendBlocks(blocks, input, isLocal(files, input.Path), maxSize)
		}
	}
	var splits []Split
	var size int64
	// An empty file lies on no node, and so is left for the last split.
	var onNode, leftOver []Range
	placed := 0
	for i, block := range blocks {
		if block.Length > 0 {
			onNode, size = append(onNode, block), size+block.Length
		}
		if maxSize > 0 && size >= maxSize {
			splits, onNode, size, placed = append(splits, Split{Ranges: onNode, Combined: true}), nil, 0, i+1
		}
	}
	if least := conf.Long(fileInput+"split.minsize.per.node", 0); least > 0 && size >= least && splits == nil {
		splits, placed = []Split{{Ranges: onNode, Combined: true}}, len(blocks)
	}
	for i, block := range blocks {
		if block.Length == 0 || i >= placed {
			leftOver = append(leftOver, block)
		}
	}
	if leftOver != nil {
		splits = append(splits, Split{Ranges: leftOver, Combined: true})
	}
	return inTaskOrder(splits), conf.Err()
}

// appendBlocks is CombineFileInputFormat.OneFileInfo. A local file is one block.
func (f combineText) appendBlocks(blocks []Range, input fsys.Status, local bool, maxSize int64) []Range {
	if input.Size == 0 || !f.splittable(input.Path) {
		return append(blocks, Range{input.Path, 0, input.Size})
	}
	for start := int64(0); start < input.Size; {
		length := input.Size - start
		if !local {
			length = min(length, input.BlockSize-start%input.BlockSize)
		}
		if maxSize > 0 && length > maxSize {
			length = min(length/2, maxSize)
		}
		blocks, start = append(blocks, Range{input.Path, start, length}), start+length
	}
	return blocks
}

func (f combineText) Inspect(files *fsys.Files, split Split) (record.Types, error) {
	for _, r := range split.Ranges {
		if err := f.inspect(files, r); err != nil {
			return f.types, err
		}
	}
	return f.types, nil
}

// openCost is the number of bytes that take as long to map as a file takes to open.
const openCost = 4 << 10

func (f combineText) Open(files *fsys.Files, split Split, most int) ([]Reader, error) {
	ranges := split.Ranges
	cost := split.Length() + openCost*int64(len(ranges))
	var readers []Reader
	for count := max(min(int64(most), cost/f.minPart), 1); len(readers) == 0 || len(ranges) > 0; count-- {
		reader := &combineReader{text: f.text, files: files}
		n := 0
		for ; n < len(ranges) && (n == 0 || count == 1 || reader.cost < cost/count); n++ {
			reader.cost += ranges[n].Length + openCost
		}
		reader.ranges, ranges, cost = ranges[:n], ranges[n:], cost-reader.cost
		if n > 0 {
			reader.current = reader.ranges[0]
		}
		readers = append(readers, reader)
	}
	return readers, nil
}

// combineReader reads one range after another.
type combineReader struct {
	text       *text
	files      *fsys.Files
	ranges     []Range // not yet opened
	current    Range
	reader     Reader
	cost, done int64
}

func (r *combineReader) Next() (key, value []byte, err error) {
	for {
		if r.reader != nil {
			if key, value, err = r.reader.Next(); err == nil || !errors.Is(err, io.EOF) {
				return key, value, err
			}
			r.done += r.current.Length + openCost
			if err := r.Close(); err != nil {
				return nil, nil, err
			}
		}
		if len(r.ranges) == 0 {
			return nil, nil, io.EOF
		}
		readers, err := r.text.open(r.files, r.ranges[0], 1)
		if err != nil {
			return nil, nil, err
		}
		r.reader, r.current, r.ranges = readers[0], r.ranges[0], r.ranges[1:]
	}
}

func (r *combineReader) Current() Range { return r.current }

func (r *combineReader) Progress() float64 {
	done := r.done
	if r.reader != nil {
		done += int64(r.reader.Progress() * float64(r.current.Length))
	}
	return fraction(done, r.cost)
}

// BytesRead is 0, since MapTask counts only what it reads of a FileSplit.
func (r *combineReader) BytesRead() int64 { return 0 }

func (r *combineReader) Close() (err error) {
	if r.reader != nil {
		err, r.reader = r.reader.Close(), nil
	}
	return err
}
