package plan

import (
	"fmt"
	"strings"

	"gochild/hdfsinput"
	"gochild/internal/writable"
)

// SplitOf returns the split that the job's input format would hand a map for these ranges, whose
// paths are qualified.
func (m *Map) SplitOf(ranges []hdfsinput.Range) (hdfsinput.Split, error) {
	split := hdfsinput.Split{Ranges: ranges, Combined: strings.Contains(m.inputClass, ".Combine")}
	if !split.Combined && len(ranges) != 1 {
		return split, fmt.Errorf("%s: only a combining input format takes several files in one split", m.inputName)
	}
	// The entry in job.split: the split's class, and each range's path, start and length.
	class := map[api]string{oldAPI: mapred + "FileSplit", newAPI: mapreduce + "lib.input.FileSplit"}[m.api]
	if split.Combined {
		class = map[api]string{oldAPI: mapred + "lib.CombineFileSplit", newAPI: mapreduce + "lib.input.CombineFileSplit"}[m.api]
		split.RawBytes = 8 + 3*4 // the total length, and the sizes of three arrays
	}
	split.RawBytes += textSize(class)
	for _, r := range ranges {
		split.RawBytes += textSize(r.Path) + 2*8
	}
	return split, nil
}

func textSize(s string) int64 { return int64(writable.VLongSize(int64(len(s))) + len(s)) }
