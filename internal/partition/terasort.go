package partition

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"

	"gochild/internal/handover"
	"gochild/internal/stage"
	"gochild/internal/writable"
)

// shippedList is the name under which a job ships its split points.
const shippedList = "_partition.lst"

// TeraSort is TeraSort.TotalOrderPartitioner. Its split points are plain Texts, in a shipped file.
func TeraSort(workDir string, partitions int) (stage.Partitioner, error) {
	name := filepath.Join(workDir, shippedList)
	data, err := os.ReadFile(name)
	if err != nil {
		return nil, fmt.Errorf("reading the split points: %w", err)
	}
	var splits [][]byte
	for offset := 0; len(splits) < partitions-1; {
		length, size := writable.VLong(data[offset:])
		if size == 0 || length < 0 || length > int64(len(data)-offset-size) {
			return nil, fmt.Errorf("%s: split point %d of %d is cut short or corrupt at offset %d", name, len(splits)+1, partitions-1, offset)
		}
		offset += size + int(length)
		splits = append(splits, data[offset-int(length):offset])
	}
	if !slices.IsSortedFunc(splits, bytes.Compare) {
		return nil, handover.Because("", "the split points in %s are out of order", name)
	}
	return rangesOf(splits).find, nil
}

// TeraSimple is TeraSort.SimplePartitioner, which deals out the first three bytes evenly.
func TeraSimple(partitions int) stage.Partitioner {
	perPartition := uint32(math.Ceil(float64(float32(1<<24) / float32(partitions))))
	return func(key []byte) int {
		var prefix uint32
		for _, c := range key[:min(3, len(key))] {
			prefix = prefix<<8 | uint32(c)
		}
		return int(prefix / perPartition)
	}
}
