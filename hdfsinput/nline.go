package hdfsinput

import (
	"gochild/internal/fsys"
	"gochild/internal/lines"
	"gochild/jobconf"
)

type nLine struct{ *text }

// NewNLine returns NLineInputFormat, which has no custom delimiter.
func NewNLine(conf *jobconf.Conf, api API) (Format, error) {
	f, err := newLines(conf, api)
	return nLine{f}, err
}

func (f nLine) Splits(conf *jobconf.Conf, files *fsys.Files) ([]Split, error) {
	inputs, err := listInputs(conf, files)
	if err != nil {
		return nil, err
	}
	perMap := conf.Int("mapreduce.input.lineinputformat.linespermap", 1)
	var splits []Split
	for _, input := range inputs {
		if input.IsDir {
			return nil, notAFile(input.Path)
		}
		if splits, err = appendLineSplits(splits, files, input.Path, perMap); err != nil {
			return nil, err
		}
	}
	return inTaskOrder(splits), conf.Err()
}

func appendLineSplits(splits []Split, files *fsys.Files, path string, perMap int) ([]Split, error) {
	file, err := files.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	scanner := lines.New(file)
	var begin, end int64
	for count := 1; ; count++ {
		_, size, err := scanner.Scan(0, lines.Unlimited)
		if err != nil {
			return nil, errorAt(path, end, err)
		}
		if end += int64(size); end > begin && (size == 0 || count == perMap) {
			// The borders lie a byte before the lines', so that LineRecordReader skips only a line end.
			start := max(begin-1, 0)
			splits = append(splits, Split{Ranges: []Range{{path, start, end - 1 - start}}})
			begin, count = end, 0
		}
		if size == 0 {
			return splits, nil
		}
	}
}
