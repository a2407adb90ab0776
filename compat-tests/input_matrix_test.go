//go:build compat && matrix

package compat

import (
	"bytes"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gochild/internal/bzip2"
)

// GOCHILD_HADOOP_TEST_DATA names a folder with the inputs of Hadoop's own TestLineRecordReader
// and TestConcatenatedCompressedInput.
func TestHadoopsOwnInputs(t *testing.T) {
	dir := os.Getenv("GOCHILD_HADOOP_TEST_DATA")
	if dir == "" {
		t.Skip("GOCHILD_HADOOP_TEST_DATA is not set")
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		name, data := entry.Name(), readFile(t, dir, entry.Name())
		c := inputCase{format: textInput, props: props{}, path: filepath.Join(dir, name), roughBytes: strings.HasSuffix(name, ".bz2")}
		switch {
		case strings.HasSuffix(name, ".gz"):
			c.ranges = atBorders(len(data))
		case len(data) < 250:
			c.ranges = everyBorder(len(data))
		default:
			c.ranges = append(atBorders(len(data), blockBorders(data)...), someBorders(rand.New(rand.NewPCG(9, 0)), len(data), 8)...)
		}
		if strings.Contains(name, "MultibyteDelimiter") {
			c.props[delimiterProperty] = "<E-LINE>\r\r\n"
		}
		t.Run(name, c.check)
	}
}

func blockBorders(data []byte) (borders []int) {
	var blocks bzip2.Scanner
	blocks.Reset(bytes.NewReader(data), 0)
	for {
		block, err := blocks.Next()
		if err != nil {
			return borders
		}
		start := int(block.Start)
		borders = append(borders, start-1, start, start+1, start+2, start+6)
	}
}

// Java skips up to 2 GiB, and fails beyond that unless lines have a maximum length.
func TestGigabytesBeforeTheFirstLine(t *testing.T) {
	const hole = 2<<30 + 1<<20
	path := tempFile(t, "in", "")
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := file.WriteAt([]byte("\nfirst\nsecond"), hole); err != nil || file.Close() != nil {
		t.Fatal(err)
	}
	oldOnly := inputFormat{oldClass: textInput.oldClass, build: textInput.build}
	inputCase{format: oldOnly, path: path, ranges: [][2]int{{2 << 20, hole}, {1, hole}}}.check(t)
	inputCase{format: oldOnly, props: props{maxLineProperty: "100"}, path: path, ranges: [][2]int{{1, 1 << 20}}}.check(t)
}
